// With `even`, a blank page may follow, so that the next version starts a fresh sheet of paper.
#let sheet(title, version, even: false, body) = {
  set page(header: text(9pt)[#title #h(1fr) #version])
  counter(page).update(1)
  body
  pagebreak(weak: true, to: if even { "odd" })
}

#let problem(number, title, points) = block(sticky: true, above: 1.7em, width: 100%)[
  #text(12pt, strong[#number.#h(0.5em)#title]) #h(1fr) #text(10pt, points)
]

// A problem's only part has no letter, and is not indented. Points stand in the margin.
#let part(letter, points: none, continued: false, body, ..layout) = block(
  width: 100%,
  inset: (left: if letter == "" { 0em } else { 2em }),
  ..layout,
  {
    if letter != "" and not continued { place(dx: -2em, strong[(#letter)]) }
    if letter != "" and points != none { place(dx: 100% + 0.8em, text(10pt)[\[#points\]]) }
    body
  },
)

#let tick(letter) = [#box(width: 0.7em, height: 0.7em, stroke: 0.4pt)#h(0.5em)#letter]
#let option(letter, body) = roomy(par(hanging-indent: 2.6em, box(width: 2.6em, tick(letter)) + body))
#let short-options(..options) = roomy(grid(
  columns: (1fr,) * calc.max(4, options.pos().len()),
  align: horizon,
  ..options,
))
#let answer(body) = block(fill: luma(93%), inset: 0.55em, radius: 2pt, roomy[*Answer:* #body])
