"""What a query such as E(...) or posterior(...) is about, and its distribution."""

from fractions import Fraction
from functools import partial

from symbayes import derivation
from symbayes.answer import Answer
from symbayes.derivation import Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import TRUTHS, Facts, fixed_by, negated, written
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.sheet import is_short_enough
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.weights import Scene, Weight, numeric
from symbayes.engine.discrete.wording import percentage
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, close, real
from symbayes.notation.build import ONE, relation
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Dist, Name, Node

Result = tuple[Answer, str]
"""With the claim that its closing sentence makes."""
Spread = dict[Value, Weight]
"""A weight for each outcome. Several quantities have tuples as outcomes."""

_LARGEST_EXACT_TABLE_BITS = 100_000


class Quantity:
    """One random quantity or several, as `shown` and in terms of sites. A plain one is just its sites."""

    def __init__(self, solver: Solver, shown: tuple[Node, ...], grounded: tuple[Node, ...]) -> None:
        self.solver, self.shown, self.grounded = solver, shown, grounded
        self.sites, self.numbers = solver.network.sites, solver.numbers
        self.keys = tuple(name for name in tree.names_in(*grounded) if name in self.sites)
        self.is_plain = grounded == tuple(map(Name, self.keys))
        self.name = " and ".join(map(solver.wording.name, shown))

    def distribution(self, given: Facts, whole: bool = True) -> Spread:
        """Unless it must be `whole`, an event may lump the tail of a site together."""
        found: Spread = {}
        for cell in self.solver.cells(self.keys, given):
            state = fixed_by(cell.facts)
            for key, value in state.items():
                if self.sites[key].stands_for_rest(value) and (whole or Name(key) in self.grounded):
                    raise Endless(self.sites[key])
            parts = tuple(map(Scene(self.numbers, state).outcome, self.grounded))
            outcome = parts if parts[1:] else parts[0]
            found[outcome] = found[outcome] + cell.weight if outcome in found else cell.weight
        ordered = not self.is_plain and all(isinstance(x, Fraction) for x in found)
        return dict(sorted(found.items())) if ordered else found

    def stated_law(self, given: Facts) -> Dist | None:
        """A site's distribution, if the conditions fix its parents and say nothing else about it."""
        if not self.is_plain or self.keys[1:]:
            return None
        site, bearing = self.sites[self.keys[0]], self.solver.network.bearing_on(self.keys, given)
        state = fixed_by(bearing)
        if len(state) != len(bearing) or state.keys() != set(site.parents) or not site.follows_its_law:
            return None
        scene = Scene(self.numbers, state)
        law = scene.filled(site.law(scene))
        return law if isinstance(law, Dist) else None

    def chance_of(self, outcome: Value, given: Facts, sign: str = "=") -> Ask:
        parts = outcome if self.shown[1:] else (outcome,)
        return Ask(
            "P", tuple(map(partial(self._event, sign), self.shown, self.grounded, parts)), written(given)
        )

    def _event(self, sign: str, shown: Node, grounded: Node, outcome: Value) -> Node:
        site = self.sites.get(grounded.text) if isinstance(grounded, Name) else None
        if sign == "=" and (isinstance(grounded, TRUTHS) or (site and site.yes_no)):
            return shown if outcome else negated(shown)
        return relation(shown, sign, self.numbers.spelling(outcome))

    def tabulated(self, given: Facts) -> Spread:
        """The distribution, written on the sheet: as a Bayes table if evidence has changed it."""
        solver, found, start = self.solver, self.distribution(given), len(self.solver.sheet.items)
        solver.update_first(self.keys, given)
        if len(solver.sheet.items) > start and self.is_plain:
            return found
        outcomes, weights = list(found), list(found.values())
        if self.is_plain:
            solver.chance(solver.cells(self.keys, given)[tables.largest(weights)].facts, given)

        def row(k: int) -> tables.Row:
            return math(self.numbers.spelling(outcomes[k])), tables.entry(
                solver, weights[k], self.chance_of(outcomes[k], given)
            )

        header = (", ".join(map(math, self.shown)), "Probability")
        solver.sheet.items.append(
            Table(header, tables.shortened(solver, row, weights), ("Total", derivation.Cell(ONE)))
        )
        return found

    def as_table(self, found: Spread) -> Answer:
        """It is exact unless that would take pages."""
        values = [numeric(weight) for weight in found.values()]
        floats = tuple(float(value) for value in values if value is not None)
        symbolic, exact = len(floats) < len(values), None
        if (
            sum(w.denominator.bit_length() for w in found.values() if isinstance(w, Fraction))
            < _LARGEST_EXACT_TABLE_BITS
        ):
            forms = [form for weight in found.values() if (form := self.numbers.exact_form(weight))]
            if len(forms) == len(found) and (symbolic or all(map(is_short_enough, forms))):
                exact = tree.Vector(tuple(forms))
        outcomes = tuple(map(self.numbers.spelling, found))
        return Answer(exact, None if symbolic else floats, self.numbers.conditions, outcomes=outcomes)

    def most_probable(self, found: Spread) -> str:
        best = peaks(found)
        listed = " and ".join(math(self.numbers.spelling(x)) for x in best[:3]) + " and others" * bool(
            best[3:]
        )
        chance = f"with probability {percentage(found[best[0]])}"
        if len(best) == len(found) > 1:
            return f"every value of {self.name} that is left is equally probable"
        if best[1:]:
            return f"the most probable values of {self.name} are {listed}, each {chance}"
        return f"the most probable value of {self.name} is {listed}, {chance}"


def peaks(found: Spread) -> list[Value]:
    """The outcomes with the largest weight."""
    values = {outcome: numeric(weight) for outcome, weight in found.items()}
    if None in values.values():
        raise Refusal("which outcome comes first depends on the symbols", "Give them numbers.")
    highest = max(values.values(), key=real)
    return [outcome for outcome, value in values.items() if close(value, highest)]
