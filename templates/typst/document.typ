#set document(title: << title|string >>, date: none)
#set page(paper: "<< "us-letter" if paper == "letter" else paper >>", margin: (x: 2.2cm, top: 2.5cm, bottom: 2.2cm))
#set page(numbering: "1")
#set text(font: ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math"), size: 11pt)
#set par(leading: 0.6em, spacing: 1.05em)
#set table(stroke: none, inset: (x: 0.6em, y: 0.5em))
#set list(indent: 1em)
#set enum(indent: 1em)
#show heading: set block(above: 1.5em, below: 0.9em)
#show link: underline

// Keeps tall formulas out of the gap between lines.
#let roomy(body) = {
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  body
}
#show table: roomy

#let soft = luma(28%)

// Shrinks what is too wide.
#let fit(body) = layout(room => {
  let factor = calc.min(100%, 100% * (room.width / measure(body).width))
  scale(factor, reflow: true, box(width: measure(body).width + 1pt, body))
})

#let blank(width) = box(width: width, height: 1.5em, baseline: 0.25em, stroke: (bottom: 0.4pt))

// Each row is a paragraph, so that a reason drops under its step where there is no room beside it.
#let steps(indent, ..rows) = block(width: 100%, spacing: 1.2em, {
  show: roomy
  set align(right)
  set par(leading: 0.55em, spacing: 0.85em)
  for (side, gap, rest, why, share) in rows.pos() {
    par({
      if side != none { box(width: indent, side) }
      h(if side == none { indent + gap } else { gap })
      rest
      h(1fr)
      if why != none { box(width: share, inset: (left: 0.8em), align(left, text(9pt, fill: soft, why))) }
    })
  }
})

#let drawing(width, height, factor, body) = {
  let picture = box(width: width, height: height, align(top + left, text(9pt, body)))
  if factor < 1 { scale(factor * 100%, reflow: true, picture) } else { picture }
}

// A line is a string, "x,y x,y ...", so that one that recurs is read only once.
#let segments(line, closed) = {
  let (first, ..rest) = line.split(" ").map(point => point.split(",").map(at => float(at) * 1pt))
  (curve.move(first), ..rest.map(curve.line), ..if closed { (curve.close(mode: "straight"),) })
}

#let trace(weight, dash, shade, fill, ..lines) = place(curve(
  stroke: (thickness: weight, paint: luma(100% - shade), join: "round", dash: if dash != () { dash }),
  fill: if fill != none { luma(100% - fill) },
  ..lines.pos().map(line => segments(line, fill != none)).join(),
))
<% if sheets is defined %>

<% include "sheet-commands.typ" %>
<% endif %>

<< body >>
