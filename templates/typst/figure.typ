<% macro picture(drawing) %>
#drawing(<< drawing.width|round(1) >>pt, << drawing.height|round(1) >>pt, << drawing.scale >>, {
<% for stroke in drawing.strokes %>
  trace((<< stroke.points|points(",", "({},{})") >>), << stroke.weight >>pt, (<% for length in stroke.dash %><< length >>pt,<% endfor %>), << stroke.shade >>%, <% if stroke.fill is none %>none<% else %><< stroke.fill >>%<% endif %>)
<% endfor %>
<% for x, y in drawing.dots %>
  place(dx: << (x - 2.2)|number >>pt, dy: << (y - 2.2)|number >>pt, circle(radius: 2.2pt, fill: black))
<% endfor %>
<% for label in drawing.labels %>
<% set origin = {"left": 0, "center": drawing.width / 2, "right": drawing.width}[label.anchor] %>
  place(horizon + << label.anchor >>, dx: << (label.x - origin)|number >>pt, dy: << (label.y - drawing.height / 2)|number >>pt)[<< inline(label.text) >>]
<% endfor %>
})
<% endmacro %>
