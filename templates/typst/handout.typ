#text(17pt, strong[<< inline(title) >>])

<< byline >>
#line(length: 100%, stroke: 0.4pt)

<% for passage in passages %>
<< items(passage.items, passage.blanks) >>

<% endfor %>
