"""A whole distribution, and what sums it up: its mean, variance, central interval and mode."""

from fractions import Fraction
from functools import partial
from itertools import accumulate

from symbayes import derivation
from symbayes.derivation import Answer, Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import TRUTHS, Fact, Facts, fixed_by, negated, written
from symbayes.engine.discrete.odds import log_weight
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.sheet import is_short_enough
from symbayes.engine.discrete.sites import YES, Endless
from symbayes.engine.discrete.weights import Scene, Weight, numeric
from symbayes.engine.discrete.wording import percentage
from symbayes.engine.discrete.workings import Working
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, close, real
from symbayes.notation.build import ONE, ZERO, relation
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Dist, Name, Node

Result = tuple[Answer, str]
"""With the claim that its closing sentence makes."""

_LARGEST_EXACT_TABLE_BITS = 100_000


class Quantity:
    """What a query is about: one random quantity or several, as written and in terms of sites."""

    def __init__(self, working: Working, shown: tuple[Node, ...], grounded: tuple[Node, ...]) -> None:
        self.working, self.shown, self.grounded = working, shown, grounded
        sites = working.network.sites
        self.keys = tuple(name for name in tree.names_in(*grounded) if name in sites)
        self.is_plain = grounded == tuple(map(Name, self.keys))
        self.name = " and ".join(map(working.wording.name, shown))

    def distribution(self, given: Facts, whole: bool = True) -> dict[Value, Weight]:
        """Several quantities have tuples as outcomes. Unless it must be `whole`, events may lump a tail."""
        found: dict[Value, Weight] = {}
        network = self.working.network
        for cell in self.working.cells(self.keys, given):
            state = fixed_by(cell.facts)
            for key, value in state.items():
                if network.sites[key].stands_for_rest(value) and (whole or Name(key) in self.grounded):
                    raise Endless(network.sites[key])
            parts = tuple(map(Scene(network.numbers, state).outcome, self.grounded))
            outcome = parts if parts[1:] else parts[0]
            found[outcome] = found[outcome] + cell.weight if outcome in found else cell.weight
        ordered = not self.is_plain and all(isinstance(x, Fraction) for x in found)
        return dict(sorted(found.items())) if ordered else found

    def chance_of(self, outcome: Value, given: Facts, sign: str = "=") -> Ask:
        parts = outcome if self.shown[1:] else (outcome,)
        return Ask(
            "P", tuple(map(partial(self._event, sign), self.shown, self.grounded, parts)), written(given)
        )

    def _event(self, sign: str, shown: Node, grounded: Node, outcome: Value) -> Node:
        site = self.working.network.sites.get(grounded.text) if isinstance(grounded, Name) else None
        if isinstance(grounded, TRUTHS) or (site and site.yes_no and sign == "="):
            return shown if outcome else negated(shown)
        return relation(shown, sign, self.working.numbers.spelling(outcome))


def tabulate(solver: Solver, quantity: Quantity, given: Facts) -> dict[Value, Weight]:
    """Write the distribution on the sheet, as a Bayes table if evidence has changed it."""
    found, start = quantity.distribution(given), len(solver.sheet.items)
    solver.update_first(quantity.keys, given)
    if len(solver.sheet.items) == start or not quantity.is_plain:
        outcomes, weights = list(found), list(found.values())
        if quantity.is_plain:
            solver.chance(solver.cells(quantity.keys, given)[0].facts, given)
        rows = (
            ()
            if k is None
            else (
                math(solver.numbers.spelling(outcomes[k])),
                tables.entry(solver, weights[k], quantity.chance_of(outcomes[k], given)),
            )
            for k in tables.telling_rows(weights)
        )
        header = (", ".join(map(math, quantity.shown)), "Probability")
        solver.sheet.items.append(Table(header, tuple(rows), ("Total", derivation.Cell(ONE))))
    return found


def _peaks(found: dict[Value, Weight]) -> list[Value]:
    """The outcomes with the largest weight."""
    values = {outcome: numeric(weight) for outcome, weight in found.items()}
    if None in values.values():
        raise Refusal("which outcome comes first depends on the symbols", "Give them numbers.")
    highest = max(values.values(), key=real)
    return [outcome for outcome, value in values.items() if close(value, highest)]


def _value(outcome: Value) -> derivation.Numeric | None:
    parts = outcome if isinstance(outcome, tuple) else (outcome,)
    if any(isinstance(part, str | Node) for part in parts):
        return None
    return tuple(_value(part) or 0.0 for part in parts) if isinstance(outcome, tuple) else float(outcome)


def posterior(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    if quantity.is_plain and not quantity.keys[1:]:
        (key,), ask = quantity.keys, Ask("posterior", quantity.shown, written(given))
        if solver.network.sites[key].yes_no:
            return _bernoulli(solver, (solver.network.fact(key, YES),), given, ask)
        if (law := stated_law(solver, key, given)) and law.family != "Choice":
            solver.sheet.step(ask, "~", law, "from the model")
            return Answer(law, None), f"{quantity.name} has the distribution that the model states"
    return _listed(solver, quantity, given)


def _bernoulli(solver: Solver, event: Facts, given: Facts, ask: Ask) -> Result:
    term = solver.answer(event, given)
    chance, value = solver.sheet.answer(term), numeric(term.weight)
    that = solver.wording.that(event, again=bool(given))
    claim = "" if value is None else f"the probability {that} is {percentage(value)}"
    if chance.exact is None:
        return Answer(None, (float(term.weight), float(1 - term.weight)), outcomes=(ONE, ZERO)), claim
    law = Dist("Bernoulli", (chance.exact,))
    if not term.rounded:
        solver.sheet.step(ask, "~", law, "a yes/no variable is Bernoulli")
    return Answer(law, None, chance.conditions), claim


def _listed(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    sheet = solver.sheet
    found = tabulate(solver, quantity, given)
    if solver.numbers.cut_short:
        raise Refusal(
            "this distribution has no last outcome and no closed form", "Ask for P(...), E(...) or map(...)."
        )
    values = [numeric(weight) for weight in found.values()]
    best = next(iter(found)) if None in values else _peaks(found)[0]
    solver.state(sheet.named(quantity.chance_of(best, given), found[best]), "from the table", True)
    bits = sum(w.denominator.bit_length() for w in found.values() if isinstance(w, Fraction))
    forms = (
        [solver.numbers.exact_form(w) for w in found.values()] if bits < _LARGEST_EXACT_TABLE_BITS else [None]
    )
    exact = (
        tree.Vector(tuple(filter(None, forms)))
        if all(x and (None in values or is_short_enough(x)) for x in forms)
        else None
    )
    answer = Answer(
        exact,
        None if None in values else tuple(map(float, values)),
        solver.numbers.conditions,
        outcomes=tuple(map(solver.numbers.spelling, found)),
    )
    if None in values or len(_peaks(found)) == len(found) > 1:
        return (
            answer,
            "" if None in values else f"every value of {quantity.name} that is left is equally probable",
        )
    return answer, _most_probable(solver, quantity, _peaks(found), found)


def stated_law(working: Working, key: str, given: Facts) -> Dist | None:
    """The site's distribution, if the conditions fix its parents and say nothing else about it."""
    site, bearing = working.network.sites[key], working.network.bearing_on((key,), given)
    state = fixed_by(bearing)
    if len(state) != len(bearing) or state.keys() != set(site.parents) or not site.follows_its_law:
        return None
    scene = Scene(working.numbers, state)
    law = scene.filled(site.law(scene))
    return law if isinstance(law, Dist) else None


def _most_probable(
    working: Working, quantity: Quantity, peaks: list[Value], found: dict[Value, Weight]
) -> str:
    listed = " and ".join(math(working.numbers.spelling(peak)) for peak in peaks[:3]) + " and others" * bool(
        peaks[3:]
    )
    if peaks[1:]:
        return f"the most probable values of {quantity.name} are {listed}, each with probability {percentage(found[peaks[0]])}"
    return f"the most probable value of {quantity.name} is {listed}, with probability {percentage(found[peaks[0]])}"


def _maximum(
    working: Working,
    head: str,
    quantity: Quantity,
    given: Facts,
    found: dict[Value, Weight],
    outcomes: list[Value],
) -> Answer:
    peaks = _peaks(found)
    nodes = tuple(map(working.numbers.spelling, peaks))
    column = "posterior" if head == "map" else "likelihood"
    if peaks[1:]:
        working.sheet.note(f"{len(peaks):,} values tie for the largest {column}.")
        return Answer(nodes[0], _value(peaks[0]), kind="tied", ties=nodes)
    working.sheet.step(
        Ask(head, quantity.shown, written(given)), "=", nodes[0], f"it has the largest {column}"
    )
    at_an_end = all(isinstance(x, Fraction) for x in outcomes) and peaks[0] in (min(outcomes), max(outcomes))
    return Answer(nodes[0], _value(peaks[0]), kind="boundary" if at_an_end else "interior")


def mode(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    found = tabulate(solver, quantity, given)
    peaks = _peaks(found)
    if peaks[1:]:
        solver.state(
            solver.sheet.named(quantity.chance_of(peaks[0], given), found[peaks[0]]),
            "the largest posterior",
            True,
        )
    return _maximum(solver, "map", quantity, given, found, list(found)), _most_probable(
        solver, quantity, peaks, found
    )


def _likelihoods(solver: Solver, quantity: Quantity, given: Facts) -> dict[Value, Weight]:
    """For each value that the prior allows."""
    if not quantity.is_plain:
        raise Refusal(
            "a likelihood is a function of the variables themselves", "Name them without a formula."
        )
    network, keys = solver.network, quantity.keys
    data = network.downstream((Fact(keys, None, ONE, ONE),), given)
    data = tuple(fact for fact in data if not set(fact.scope) <= set(keys))
    context = tuple(fact for fact in given if fact not in data)
    if not data or not solver.has_likelihood(data):
        raise Refusal("there is no data with a known likelihood here", "Put what was observed after the bar.")
    quantity.distribution(context)
    solver.partition(keys, given)
    cells = solver.cells(keys, context)
    weights = [
        path / cell.weight
        for cell, path in zip(cells, tables.paths(solver, data, context, cells), strict=True)
    ]
    asks = {
        k: network.ask(data, (*cells[k].facts, *context))
        for k in tables.telling_rows(weights)
        if k is not None
    }
    solver.sheet.note(
        f"The likelihood is the probability of {solver.wording.notation(data)} under each value. The prior's weights play no part."
    )
    best = tables.largest(weights)
    start = len(solver.sheet.items)
    example = solver.chance(data, (*cells[best].facts, *context))
    if len(solver.sheet.items) == start:
        solver.sheet.evaluate(example.rule, example, "from the model")
    rows = (
        () if k is None else (solver.wording.label(cells[k].facts), tables.entry(solver, weights[k], asks[k]))
        for k in tables.telling_rows(weights)
    )
    solver.sheet.items.append(Table(("Hypothesis", "Likelihood"), tuple(rows)))
    outcomes = [tuple(fact.outcome for fact in cell.facts) for cell in cells]
    return {x if x[1:] else x[0]: weight for x, weight in zip(outcomes, weights, strict=True)}


def maximum_likelihood(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    found = _likelihoods(solver, quantity, given)
    answer = _maximum(solver, "mle", quantity, given, found, [x for x, weight in found.items() if weight])
    best = " and ".join(map(math, answer.ties[:3])) if answer.ties else math(answer.exact or ONE)
    return answer, f"no value of {quantity.name} makes the data more probable than {best}"


def likelihood(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    found = _likelihoods(solver, quantity, given)
    if solver.numbers.cut_short:
        raise Refusal("this likelihood has no last value to list", "Ask for mle(...), or remove the prior.")
    if solver.sheet.query.kind == "log_likelihood":
        found = {x: log_weight(solver, weight) for x, weight in found.items() if weight}
        solver.sheet.note("Take the natural logarithm of each. A value whose likelihood is 0 has none.")
    forms, values = [solver.numbers.exact_form(w) for w in found.values()], list(map(numeric, found.values()))
    exact = None if None in forms else tree.Vector(tuple(filter(None, forms)))
    answer = Answer(
        exact,
        None if None in values else tuple(map(float, values)),
        outcomes=tuple(map(solver.numbers.spelling, found)),
    )
    return (
        answer,
        f"these say how well each value of {quantity.name} predicts the data; they need not add up to 1",
    )


def interval(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    level = solver.numbers.plain(solver.sheet.query.options.get("level", tree.Num(Fraction(95, 100))))
    found = tabulate(solver, quantity, given)
    values = [numeric(weight) for weight in found.values()]
    if None in values or not all(isinstance(x, Fraction) for x in found):
        raise Refusal("an interval needs outcomes and probabilities that are numbers", "Give numbers.")
    if not all(isinstance(value, Fraction) for value in values):
        values = list(map(real, values))
    running = dict(zip(found, accumulate(values), strict=True))
    ends = []
    for tail in ((1 - level) / 2, (1 + level) / 2):
        ends.append(
            end := next(x for x, below in running.items() if real(below) >= real(tail) or close(below, tail))
        )
        why = f"the first value at which the running total reaches {percentage(tail)}"
        solver.state(solver.sheet.named(quantity.chance_of(end, given, "<="), running[end]), why, True)
    low, high = map(solver.numbers.spelling, ends)
    held = solver.numbers.total(weight for x, weight in found.items() if ends[0] <= x <= ends[1])
    claim = f"{quantity.name} is from {math(low)} to {math(high)} with probability {percentage(held)}"
    return Answer(tree.Vector((low, high)), (float(ends[0]), float(ends[1]))), claim
