"""The natural-frequency tree, or a probability tree where no round population makes the counts whole."""

import math
from dataclasses import replace
from fractions import Fraction

from symbayes.engine.discrete.facts import Facts, scope_of, written
from symbayes.engine.discrete.terms import Term, quotient, summed
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.engine.discrete.wording import percentage, whole
from symbayes.engine.discrete.workings import Cell, Working, impossible
from symbayes.figures import Branch, TreeFigure
from symbayes.notation import latex
from symbayes.notation.build import number

_MOST_BRANCHES = 6
_MOST_LEVELS = 3
_LARGEST_POPULATION = 10**7


def _population(weights: list[Weight]) -> int | None:
    """A power of ten if one will do, and otherwise a small multiple of one."""
    if not all(isinstance(weight, Fraction) for weight in weights):
        return None
    least = math.lcm(*(weight.denominator for weight in weights))
    powers = [10**k for k in range(2, 8)]
    rounds = [*powers, *sorted(m * power for m in range(2, 100) for power in powers)]
    return next((size for size in rounds if size % least == 0 and size <= _LARGEST_POPULATION), None)


class _Tree:
    """Cases branch by hypothesis, and then by each piece of evidence in turn."""

    def __init__(self, working: Working, cells: list[Cell], data: Facts, context: Facts) -> None:
        self.working, self.cells = working, cells
        self.levels = [(fact,) for fact in data] if len(data) <= _MOST_LEVELS else [data]
        self.paths = [self._path(cell, context) for cell in cells]
        self.population = _population([weight for path in self.paths for weight in path])

    def _path(self, cell: Cell, context: Facts) -> list[Weight]:
        path, seen = [cell.weight], (*cell.facts, *context)
        for level in self.levels:
            path.append(path[-1] and path[-1] * self.working.chance(level, seen).weight)
            seen = (*seen, *level)
        return path

    def _amount(self, weight: Weight) -> str:
        if self.population:
            return whole(int(weight * self.population))
        return latex.math(self.working.numbers.shown(weight)[0])

    def _edge(self, weight: Weight) -> str:
        numbers = self.working.numbers
        if (
            numbers.decimals
            and self.population
            and not (text := percentage(weight)).startswith(("about", "over"))
        ):
            return text
        return latex.math(numbers.shown(weight)[0])

    def _split(self, path: list[Weight], depth: int) -> tuple[Branch, ...]:
        if depth == len(self.levels) or not path[depth]:
            return ()
        level, group = self.levels[depth], self.working.wording.group
        yes, no = path[depth + 1], path[depth] - path[depth + 1]
        last = depth + 1 == len(self.levels)
        return (
            Branch(
                group(level),
                self._amount(yes),
                self._edge(yes / path[depth]),
                last,
                self._split(path, depth + 1),
            ),
            Branch(
                group(self.working.network.opposite(level)), self._amount(no), self._edge(no / path[depth])
            ),
        )

    def figure(self, data: Facts) -> TreeFigure:
        wording = self.working.wording
        branches = tuple(
            Branch(
                wording.group(cell.facts),
                self._amount(path[0]),
                self._edge(path[0]),
                False,
                self._split(path, 0),
            )
            for cell, path in zip(self.cells, self.paths, strict=True)
        )
        kind = (
            f"How {whole(self.population)} {wording.cases} divide"
            if self.population
            else "A probability tree"
        )
        root = Branch(
            wording.cases if self.population else "all cases", self._amount(Fraction(1)), branches=branches
        )
        return TreeFigure(
            f"{kind}. The highlighted ends are where {wording.holds(data)}.",
            root,
        )

    def total(self, positions: list[int]) -> Term:
        """The highlighted ends below some of the hypotheses, added up."""
        ends = [self.paths[k][-1] * (self.population or 1) for k in positions]
        kept = [end for end in ends if end] or [Fraction(0)]
        return summed(*(self.working.sheet.named(number(0), end) for end in kept))


def by_tree(working: Working, event: Facts, given: Facts) -> Term | None:
    """None where there is no hypothesis to branch on, or the tree would be too bushy to read."""
    network, sheet = working.network, working.sheet
    evidence = network.downstream(event, given)
    data, context = evidence or event, tuple(fact for fact in given if fact not in evidence)
    causes = tuple(
        {
            p: None
            for key in scope_of(event)
            for p in network.sites[key].parents
            if p not in scope_of((*event, *given))
        }
    )
    keys = scope_of(event) if evidence else causes
    if (
        not keys
        or not working.has_likelihood(data)
        or not all(
            network.sites[key].discrete and network.sites[key].shown for key in (*keys, *scope_of(data))
        )
    ):
        return None
    cells = working.cells(keys, context)
    if len(cells) > _MOST_BRANCHES or any(
        fact.test is None and not isinstance(fact.outcome, Fraction | str) for fact in data
    ):
        return None
    drawn, ask = _Tree(working, cells, data, context), network.ask(event, given)
    everything = drawn.total(list(range(len(cells))))
    if drawn.population:
        among = f" where {working.wording.holds(context)}" if context else ""
        sheet.note(
            f"Imagine {whole(drawn.population)} {working.wording.cases}{among}, and follow them down the tree."
        )
    else:
        sheet.note("Multiply the probabilities along each path of the tree.")
    sheet.items.append(drawn.figure(data))
    if not evidence:
        share = (
            quotient(everything, sheet.named(ask, Fraction(drawn.population)))
            if drawn.population
            else everything
        )
        return sheet.evaluate(
            ask,
            share,
            "the highlighted ends, out of all" if drawn.population else "add the highlighted ends",
            final=True,
        )
    if not everything.weight:
        raise impossible(written(given))
    part = drawn.total([k for k, cell in enumerate(cells) if working.satisfies(cell, event)])
    if drawn.population and numeric(part.weight) is not None:
        working.counted = (int(part.weight), int(everything.weight))
    return sheet.evaluate(
        ask, replace(quotient(part, everything), rule=ask), "its share of the highlighted ends", final=True
    )
