#let sheet(title, version, body) = page(
  header: text(9pt)[#title #h(1fr) #version, page #context counter(page).display()],
  {
    counter(page).update(1)
    body
  },
)

// Ends on an even page, so that the next version starts a fresh sheet when printed on both sides.
#let finish-sheet(note) = context if calc.odd(counter(page).get().first()) {
  colbreak()
  text(9pt, fill: soft, note)
}

#let problem(number, title, points) = block(sticky: true, above: 1.7em, width: 100%)[
  #text(12pt, strong[#number.#h(0.5em)#title]) #h(1fr) #text(10pt, points)
]

#let part(label, body, together: false) = block(breakable: not together, width: 100%, inset: (left: 2em), {
  if label != none { place(dx: -2em, strong(label)) }
  body
})

#let tick(letter) = [#box(width: 0.7em, height: 0.7em, stroke: 0.4pt)#h(0.5em)#letter]
#let option(letter, body) = par(hanging-indent: 2.6em, box(width: 2.6em, tick(letter)) + body)
#let answer(body) = block(fill: luma(93%), inset: 0.55em, radius: 2pt)[*Answer:* #body]
