#text(17pt, strong[<< inline(title) >>])

<< byline >>
#line(length: 100%, stroke: 0.4pt)

<% for passage in passages %>
<< items(passage.items, passage.blanks) >>
<% if passage.plots %>

#grid(columns: (1fr, 1fr), row-gutter: 0.8em,
<% for choice in passage.plots %>
  [#strong[<< choice.letter >>.] \ << figure(choice.figure, small=true) >>],
<% endfor %>
)
<% endif %>

<% endfor %>
