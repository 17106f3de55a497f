<% macro options(part) %>
<% if part.choices and part.choices[0].figure %>
#grid(columns: (1fr, 1fr), row-gutter: 0.8em,
<% for choice in part.choices %>
  [#tick[<< choice.letter >>] \ << figure(choice.figure, small=true) >>],
<% endfor %>
)
<% elif part is with_short_options %>
#short-options(
<% for choice in part.choices %>
  option[<< choice.letter >>][<< option(choice.text) >>],
<% endfor %>
)
<% else %>
<% for choice in part.choices %>
#option[<< choice.letter >>][<< option(choice.text) >>]
<% endfor %>
<% endif %>
<% endmacro %>

<% macro opening(question) %>
#problem[<< question.number >>][<< question.title|curly >>][<< question.points|in_points >>]

<% if question.story %>
#block(sticky: true, width: 100%)[
<< items(question.story) >>
]
<% endif %>
<% endmacro %>

<% macro problems(quiz, version) %>
<% for question in version.questions %>
<< opening(question) >>
<% for part in question.parts %>
#part(<< part.letter|string >>, points: [<< part.points|amount >>], breakable: false)[
<< items(part.prompt) >>

<% if part.instruction %>
#block(above: 0.7em, text(10pt, emph[<< part.instruction >>]))
<% endif %>
<% for hint in part.hints if quiz.print_hints %>

#text(10pt)[_Hint:_ << inline(hint) >>]
<% endfor %>
<% if part.table %>
<< table(part.table, blanks=true) >>
<% endif %>
<< options(part) ->>
#v(<< part|room >> * 1.6em)
<% if part|answer_width %>
#align(right)[Answer: #blank(<< part|answer_width >>em)]
<% endif %>
]
<% endfor %>
<% endfor %>
<% endmacro %>

<% macro solutions(quiz, version) %>
<% for question in version.questions %>
<< opening(question) >>
<% for part in question.parts %>
#part(<< part.letter|string >>, points: [<< part.points|amount >>], breakable: false, sticky: true)[
<< items(part.prompt) >>

<< options(part) >>

_Solution._
]
#part(<< part.letter|string >>, continued: true)[
<< items(part.solution) >>

<% if part.key %>
#answer[<< option(part.key) >>]
<% endif %>

<< markdown(part.meaning) >>
]
<% endfor %>
<% endfor %>
<% endmacro %>

<% macro key(quiz, version) %>
<% for question in version.questions %>
<% for part in question.parts %>
#box[*<< part.label >>:* << inline(part|short_key) >>]#h(1em)
<% endfor %>
<% endfor %>
<% endmacro %>

<% macro title(quiz, suffix="") %>
#text(17pt, strong[<< quiz.title|curly >><< suffix >>])

<% if quiz.course or quiz.date %>
<< quiz.course|curly >> #h(1fr) << quiz.date >>

<% endif %>
<% endmacro %>

<% macro problem_sheet(quiz, paper, last) %>
#sheet([<< quiz.title|curly >>], [<< paper.label >>], even: << "false" if last else "true" >>)[
<< title(quiz) >>
Name: <% if paper.name %><< paper.name >><% else %>#blank(20em)<% endif %> #h(1fr) Score: #blank(3em) \/ << paper.points|amount >>

#line(length: 100%, stroke: 0.4pt)

<< markdown(quiz.instructions) >>

<< paper.problems >>
]
<% endmacro %>

<% macro solution_sheet(quiz, paper, last) %>
#sheet([<< quiz.title|curly >>: solutions], [<< paper.label >>], even: << "false" if last else "true" >>)[
<< title(quiz, ": solutions") >>
<< paper.name >>

#line(length: 100%, stroke: 0.4pt)

<< paper.solutions >>
]
<% endmacro %>

<% macro key_sheet(quiz, papers) %>
#sheet([<< quiz.title|curly >>: answers], [For the grader])[
<< title(quiz, ": answers") >>
#set text(10pt)
<% for paper in papers %>
#block(breakable: false, width: 100%, stroke: (top: 0.4pt), inset: (top: 0.6em))[
#strong[<< paper.label >>] #h(1em) << paper.name >> \
<< paper.key >>
]
<% endfor %>
]
<% endmacro %>
