"""The natural-frequency tree, or a probability tree where no round population makes the counts whole."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from symbayes.engine.discrete.facts import Facts, scope_of
from symbayes.engine.discrete.sheet import Sheet
from symbayes.engine.discrete.terms import Term, quotient, summed
from symbayes.engine.discrete.weights import Weight
from symbayes.engine.discrete.wording import percentage, whole
from symbayes.engine.discrete.workings import Working
from symbayes.figures import Branch, TreeFigure
from symbayes.notation import latex
from symbayes.notation.tree import Ask

_MOST_BRANCHES = 6
_MOST_LEVELS = 3
_POWERS = [10**k for k in range(2, 8)]
_ROUND = (*_POWERS, *sorted(m * power for m in range(2, 100) for power in _POWERS if m * power < _POWERS[-1]))


@lru_cache(maxsize=256)
def _round_multiple(least: int, stated: int | None) -> int | None:
    """The author's population if it will do, else a power of ten, else a small multiple of one."""
    return next((size for size in (stated, *_ROUND) if size and size % least == 0), None)


@dataclass(frozen=True)
class _Outline:
    """A tree without its numbers. Cases branch by hypothesis, and then by each piece of evidence in turn.

    `counting` says which hypotheses count towards the answer; None if it is the chance of the evidence.
    """

    ask: Ask
    hypotheses: tuple[str, ...]
    levels: tuple[tuple[str, str], ...]
    counting: tuple[bool, ...] | None
    cases: str
    population: int | None
    among: str
    highlighted: str

    def write(self, sheet: Sheet, *chances: Term) -> Term:
        """`chances` has, for each hypothesis in turn, its own and then one for each level."""
        step = len(self.levels) + 1
        edges = [[term.weight for term in chances[k : k + step]] for k in range(0, len(chances), step)]
        drawing = _Drawing(self, sheet, edges)
        if size := drawing.population:
            sheet.note(f"Imagine {whole(size)} {self.cases}{self.among}, and follow them down the tree.")
        else:
            sheet.note("Multiply the probabilities along each path of the tree.")
        sheet.items.append(drawing.figure())
        everything = drawing.total((True,) * len(edges))
        if self.counting is not None:
            part = drawing.total(self.counting)
            sheet.counted = (int(part.weight), int(everything.weight)) if size else None
            return sheet.evaluate(
                self.ask, quotient(part, everything), "its share of the highlighted ends", final=True
            )
        if size:
            share = quotient(everything, sheet.named(self.ask, Fraction(size)))
            return sheet.evaluate(self.ask, share, "the highlighted ends, out of all", final=True)
        return sheet.evaluate(self.ask, everything, "add the highlighted ends", final=True)


class _Drawing:
    def __init__(self, outline: _Outline, sheet: Sheet, edges: list[list[Weight]]) -> None:
        self.outline, self.sheet, self.edges = outline, sheet, edges
        paths: list[list[Weight]] = [
            [math.prod(row[1 : k + 1], start=row[0]) for k in range(len(row))] for row in edges
        ]
        weights = [weight for path in paths for weight in path]
        exact = all(type(weight) is Fraction for weight in weights)
        self.population = size = (
            _round_multiple(math.lcm(*[w.denominator for w in weights]), outline.population)
            if exact
            else None
        )
        self.paths = (
            [[w.numerator * size // w.denominator for w in path] for path in paths] if size else paths
        )

    def _amount(self, weight: Weight) -> str:
        return whole(weight) if self.population else latex.math(self.sheet.numbers.shown(weight)[0])

    def _edge(self, weight: Weight) -> str:
        if self.sheet.numbers.decimals and self.population and (text := percentage(weight))[0].isdigit():
            return text
        return latex.math(self.sheet.numbers.shown(weight)[0])

    def _split(self, row: int, depth: int) -> tuple[Branch, ...]:
        path, levels = self.paths[row], self.outline.levels
        if depth == len(levels) or not path[depth]:
            return ()
        (seen, unseen), chance, last = levels[depth], self.edges[row][depth + 1], depth + 1 == len(levels)
        return (
            Branch(
                seen, self._amount(path[depth + 1]), self._edge(chance), last, self._split(row, depth + 1)
            ),
            Branch(unseen, self._amount(path[depth] - path[depth + 1]), self._edge(1 - chance)),
        )

    def figure(self) -> TreeFigure:
        outline, size = self.outline, self.population
        branches = tuple(
            Branch(
                label,
                self._amount(self.paths[row][0]),
                self._edge(self.edges[row][0]),
                False,
                self._split(row, 0),
            )
            for row, label in enumerate(outline.hypotheses)
        )
        kind = f"How {whole(size)} {outline.cases} divide" if size else "A probability tree"
        root = Branch(outline.cases if size else "all cases", whole(size or 1), branches=branches)
        return TreeFigure(f"{kind}. The highlighted ends are where {outline.highlighted}.", root)

    def total(self, counting: tuple[bool, ...]) -> Term:
        """The highlighted ends below some of the hypotheses, added up."""
        ends = [path[-1] for path, counts in zip(self.paths, counting, strict=True) if counts and path[-1]]
        weights = (Fraction(end) if isinstance(end, int) else end for end in ends or [0])
        return summed(*(self.sheet.named(self.outline.ask, weight) for weight in weights))


def by_tree(working: Working, event: Facts, given: Facts) -> Term | None:
    """None where there is no hypothesis to branch on, or the tree would be too bushy to read."""
    network, wording, sites = working.network, working.wording, working.network.sites
    evidence = network.downstream(event, given)
    data, context = evidence or event, tuple(fact for fact in given if fact not in evidence)
    causes = {
        p: None for key in scope_of(event) for p in sites[key].parents if p not in scope_of((*event, *given))
    }
    keys = scope_of(event) if evidence else tuple(causes)
    drawable = all(sites[key].discrete and sites[key].shown for key in (*keys, *scope_of(data)))
    if (
        not (keys and drawable and working.has_likelihood(data))
        or len(cells := working.cells(keys, context)) > _MOST_BRANCHES
    ):
        return None
    levels, chances = [(fact,) for fact in data] if len(data) <= _MOST_LEVELS else [data], []
    for cell in cells:
        seen = (*cell.facts, *context)
        chances.append(working.chance(cell.facts, context))
        for level in levels:
            chances.append(working.chance(level, seen) if chances[-1].weight else chances[-1])
            seen = (*seen, *level)
    outline = _Outline(
        network.ask(event, given),
        tuple(wording.group(cell.facts) for cell in cells),
        tuple((wording.group(level), wording.group(network.opposite(level))) for level in levels),
        tuple(working.satisfies(cell, event) for cell in cells) if evidence else None,
        wording.cases,
        wording.population,
        f" where {wording.holds(context)}" if context else "",
        wording.holds(data),
    )
    return working.sheet.perform(outline.write, *chances)
