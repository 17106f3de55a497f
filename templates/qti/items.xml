<% macro html(body) %>
<material><mattext texttype="text/html"><< body|forceescape >></mattext></material>
<%- endmacro %>

<% macro feedback(ident, body) %>
<itemfeedback ident="<< ident >>"><flow_mat><< html(body) >></flow_mat></itemfeedback>
<%- endmacro %>

<% macro opening(ident, title, type, part) %>
<item ident="<< ident >>" title="<< title >>">
<itemmetadata><qtimetadata>
<qtimetadatafield><fieldlabel>question_type</fieldlabel><fieldentry><< type >></fieldentry></qtimetadatafield>
<qtimetadatafield><fieldlabel>points_possible</fieldlabel><fieldentry><< part.points >></fieldentry></qtimetadatafield>
</qtimetadata></itemmetadata>
<%- endmacro %>

<% macro outcomes() %>
<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
<respcondition continue="Yes"><conditionvar><other/></conditionvar><displayfeedback feedbacktype="Response" linkrefid="general_fb"/></respcondition>
<%- endmacro %>

<# Canvas gives full credit to every number that it imports, so the known mistakes are left out. #>
<% macro numerical(ident, title, part, text, solution) %>
<% set key, low, high = part|margin %>
<< opening(ident, title, "numerical_question", part) >>
<presentation><< html(text) >>
<response_str ident="response1" rcardinality="Single"><render_fib fibtype="Decimal"><response_label ident="answer1"/></render_fib></response_str>
</presentation>
<resprocessing><< outcomes() >>
<respcondition continue="No"><conditionvar><or><varequal respident="response1"><< key >></varequal><and><vargte respident="response1"><< low >></vargte><varlte respident="response1"><< high >></varlte></and></or></conditionvar><setvar action="Set" varname="SCORE">100</setvar></respcondition>
</resprocessing>
<< feedback("general_fb", solution) >>
</item>
<% endmacro %>

<% macro choice(ident, title, part, text, solution) %>
<< opening(ident, title, "multiple_choice_question", part) >>
<presentation><< html(text) >>
<response_lid ident="response1" rcardinality="Single"><render_choice>
<% for one in part.choices %>
<response_label ident="option<< one.letter >>"><< html("(" ~ one.letter ~ ") " ~ inline(one.text)) >></response_label>
<% endfor %>
</render_choice></response_lid>
</presentation>
<resprocessing><< outcomes() >>
<% for one in part.choices if one.feedback %>
<respcondition continue="Yes"><conditionvar><varequal respident="response1">option<< one.letter >></varequal></conditionvar><displayfeedback feedbacktype="Response" linkrefid="option<< one.letter >>_fb"/></respcondition>
<% endfor %>
<% for one in part.choices if one.correct %>
<respcondition continue="No"><conditionvar><varequal respident="response1">option<< one.letter >></varequal></conditionvar><setvar action="Set" varname="SCORE">100</setvar></respcondition>
<% endfor %>
</resprocessing>
<< feedback("general_fb", solution) >>
<% for one in part.choices if one.feedback %>
<< feedback("option" ~ one.letter ~ "_fb", inline(one.feedback)) >>
<% endfor %>
</item>
<% endmacro %>

<% macro blanks(ident, title, part, text, solution) %>
<< opening(ident, title, "fill_in_multiple_blanks_question", part) >>
<presentation><< html(text) >>
<% for blank in part.blanks %>
<% set name = "blank" ~ loop.index %>
<response_lid ident="response_<< name >>"><material><mattext><< name >></mattext></material><render_choice>
<% for spelling in blank|spellings(part.decimals) %>
<response_label ident="<< name >>_<< loop.index >>"><material><mattext texttype="text/plain"><< spelling >></mattext></material></response_label>
<% endfor %>
</render_choice></response_lid>
<% endfor %>
</presentation>
<resprocessing><< outcomes() >>
<% for blank in part.blanks %>
<respcondition><conditionvar><varequal respident="response_blank<< loop.index >>">blank<< loop.index >>_1</varequal></conditionvar><setvar varname="SCORE" action="Add"><< (100 / loop.length)|round(2) >></setvar></respcondition>
<% endfor %>
</resprocessing>
<< feedback("general_fb", solution) >>
</item>
<% endmacro %>

<% macro essay(ident, title, part, text, solution) %>
<< opening(ident, title, "essay_question", part) >>
<presentation><< html(text) >>
<response_str ident="response1" rcardinality="Single"><render_fib><response_label ident="answer1" rshuffle="No"/></render_fib></response_str>
</presentation>
<resprocessing><< outcomes() >>
</resprocessing>
<< feedback("general_fb", solution) >>
</item>
<% endmacro %>
