<% macro picture(drawing) %>
#drawing(<< drawing.width|round(1) >>pt, << drawing.height|round(1) >>pt, << drawing.scale >>, {
<% for pen, lines in drawing.by_pen() %>
  trace(<< pen.weight >>pt, (<% for length in pen.dash %><< length >>pt,<% endfor %>), << pen.shade >>%, <% if pen.fill is none %>none<% else %><< pen.fill >>%<% endif %>
  <%- for line in lines %>, "<< line|points(" ", "{},{}") >>"<% endfor %>)
<% endfor %>
<% for x, y in drawing.dots %>
  place(dx: << (x - 2.2)|number >>pt, dy: << (y - 2.2)|number >>pt, circle(radius: 2.2pt, fill: black))
<% endfor %>
<% set origins = {"left": 0, "center": drawing.width / 2, "right": drawing.width} %>
<% for label in drawing.labels %>
  place(horizon + << label.anchor >>, dx: << (label.x - origins[label.anchor])|number >>pt, dy: << (label.y - drawing.height / 2)|number >>pt)[<< inline(label.text) >>]
<% endfor %>
})
<% endmacro %>
