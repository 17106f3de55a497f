<# `text` and `solution` are each HTML with its figures by file name. #>
<% macro category(path) %>
<question type="category"><category><text>$course$/top/<< path >></text></category></question>
<% endmacro %>

<% macro with_files(tag, html, files) %>
<< "<"|safe >><< tag >> format="html"><text><< html|forceescape >></text>
<% for name, svg in files.items() %>
<file name="<< name >>" path="/" encoding="base64"><< svg|base64 >></file>
<% endfor %>
</<< tag >>>
<%- endmacro %>

<% macro opening(name, parts, text, solution) %>
<name><text><< name >></text></name>
<< with_files("questiontext", *text) >>
<< with_files("generalfeedback", *solution) >>
<defaultgrade><< parts|sum(attribute="points") >></defaultgrade>
<penalty>0.3333333</penalty>
<hidden>0</hidden>
<% for part in parts if part.kind != "written" %>
<% for hint in part.hints %>
<hint format="html"><text><< as_xml(hint) >></text></hint>
<% endfor %>
<% endfor %>
<% endmacro %>

<% macro numerical(name, parts, text, solution) %>
<% set part = parts[0] %>
<% set places = part.decimals %>
<% set tolerance = part.tolerance|decimal(places) %>
<question type="numerical">
<< opening(name, parts, text, solution) ->>
<answer fraction="100"><text><< part.blanks[0].value|decimal(places) >></text><tolerance><< tolerance >></tolerance><feedback format="html"><text></text></feedback></answer>
<% for wrong in part.wrong_answers %>
<answer fraction="0"><text><< wrong.values[0]|decimal(places) >></text><tolerance><< tolerance >></tolerance><feedback format="html"><text><< as_xml(wrong.feedback) >></text></feedback></answer>
<% endfor %>
<unitgradingtype>0</unitgradingtype>
<showunits>3</showunits>
</question>
<% endmacro %>

<% macro multichoice(name, parts, text, solution) %>
<question type="multichoice">
<< opening(name, parts, text, solution) ->>
<single>true</single>
<# The options are shuffled already, and the solution names them by letter. #>
<shuffleanswers>false</shuffleanswers>
<answernumbering>ABCD</answernumbering>
<% for choice in parts[0].choices %>
<answer fraction="<< 100 if choice.correct else 0 >>" format="html"><text><< as_xml(choice.text) >></text><feedback format="html"><text><< as_xml(choice.feedback) >></text></feedback></answer>
<% endfor %>
</question>
<% endmacro %>

<% macro cloze(name, parts, text, solution) %>
<question type="cloze">
<< opening(name, parts, text, solution) ->>
</question>
<% endmacro %>

<% macro essay(name, parts, text, solution) %>
<question type="essay">
<< opening(name, parts, text, solution) ->>
<responseformat>editor</responseformat>
<responserequired>0</responserequired>
<responsefieldlines>15</responsefieldlines>
<attachments>1</attachments>
<attachmentsrequired>0</attachmentsrequired>
<< with_files("graderinfo", *solution) >>
</question>
<% endmacro %>
