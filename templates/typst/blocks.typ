<% macro paragraph(body) %>
<< body >>
<% endmacro %>

<% macro heading(level, body) %>
#heading(level: << level >>)[<< body >>]
<% endmacro %>

<% macro em(body) %>#emph[<< body >>];<% endmacro %>

<% macro strong(body) %>#strong[<< body >>];<% endmacro %>

<% macro code(text) %>#raw(<< text|string >>);<% endmacro %>

<% macro link(address, body) %>#link(<< (address or "#")|string >>)[<< body >>];<% endmacro %>

<% macro line_break() %>#linebreak();<% endmacro %>

<% macro blank() %>#blank(4em);<% endmacro %>

<% macro rule() %>
#line(length: 100%, stroke: 0.4pt)
<% endmacro %>

<% macro code_block(text) %>
#block(breakable: << "true" if text.splitlines()|length > 20 else "false" >>, inset: (left: 0.8em), text(10pt, raw(<< text|string >>, block: true)))
<% endmacro %>

<% macro quote(body) %>
#pad(x: 2em)[<< body >>]
<% endmacro %>

<% macro list(entries, start) %>
#<% if start is none %>list(<% else %>enum(start: << start >>, <% endif %>tight: false, spacing: 0.8em,
<% for entry in entries %>
[<< entry >>],
<% endfor %>
)
<% endmacro %>

<% macro display(rows) %>
<< steps(rows) >>
<% endmacro %>

<% macro steps(rows) %>
#steps(<< (rows|map(attribute="left")|map("width")|max + 0.8)|round(1) >>em,
<% for row in rows %>
<% set right = math(row.spaced if row.continues else row.right, true) %>
  (<% if row.left %><< math(row.left, true) >><% else %>none<% endif %>, << 1 if row.continues else 0.28 >>em,
  <%- if row.shrink_to %> box(width: << row.shrink_to >> * 100%, fit(<< right >>))<% else %> << right >><% endif %>
  <%- if row.blank %> + h(0.3em) + blank(14em)<% endif %>,
  <%- if row.why %> [<< inline(row.why) >>], << (row.why_share * 100 + 2)|round|int >>%<% else %> none, 0%<% endif %>),
<% endfor %>
)
<% endmacro %>

<% macro cells(row) %>
<% for cell in row %>[<< cell >>], <% endfor %>
<% endmacro %>

<% macro table(columns, header, rows, total, shrinks) %>
#align(center, <% if shrinks %>fit(<% else %>block(breakable: << "true" if rows|length > 20 else "false" >>, <% endif %>table(
  columns: (<% for column in columns %><% if column.width %><< column.width + 1.2 >>em<% else %>auto<% endif %>, <% endfor %>),
  align: (<% for column in columns %><< column.align >> + horizon, <% endfor %>),
  table.hline(stroke: 0.8pt),
  table.header(<< cells(header) >>),
  table.hline(stroke: 0.4pt),
<% for row in rows %>
  << cells(row) >>
<% endfor %>
<% if total %>
  table.hline(stroke: 0.4pt),
  << cells(total) >>
<% endif %>
  table.hline(stroke: 0.8pt),
)))
<% endmacro %>

<% macro figure(picture) %>
#align(center)[<< picture >>]
<% endmacro %>
