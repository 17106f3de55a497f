"""The likelihood of each value of a discrete unknown, and the best values by it or by the posterior."""

from fractions import Fraction

from symbayes.answer import Answer, Numeric
from symbayes.derivation import Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Fact, Facts, written
from symbayes.engine.discrete.odds import log_weight
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.quantity import Quantity, Result, Spread, peaks
from symbayes.errors import Refusal
from symbayes.notation.arithmetic import Value
from symbayes.notation.build import ONE
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Node


def _value(outcome: Value) -> Numeric | None:
    if not isinstance(outcome, tuple):
        return None if isinstance(outcome, str | Node) else float(outcome)
    parts = tuple(value for part in outcome if (value := _value(part)) is not None)
    return parts if len(parts) == len(outcome) else None


def _maximum(solver: Solver, quantity: Quantity, given: Facts, found: Spread) -> Answer:
    best, head = peaks(found), solver.sheet.query.kind
    nodes, column = tuple(map(solver.numbers.spelling, best)), "posterior" if head == "map" else "likelihood"
    if best[1:]:
        solver.sheet.note(f"The largest {column} is shared by {len(best):,} values.")
        return Answer(nodes[0], _value(best[0]), kind="tied", ties=nodes)
    solver.sheet.step(
        Ask(head, quantity.shown, written(given)), "=", nodes[0], f"it has the largest {column}"
    )
    possible = [outcome for outcome, weight in found.items() if weight]
    at_an_end = all(isinstance(x, Fraction) for x in possible) and best[0] in (min(possible), max(possible))
    return Answer(nodes[0], _value(best[0]), kind="boundary" if at_an_end else "interior")


def mode(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    found = quantity.tabulated(given)
    first, *tied = peaks(found)
    if tied:
        largest = solver.sheet.named(quantity.chance_of(first, given), found[first])
        solver.state(largest, "the largest posterior", final=True)
    return _maximum(solver, quantity, given, found), quantity.most_probable(found)


def _likelihoods(solver: Solver, quantity: Quantity, given: Facts) -> Spread:
    """For each value that the prior allows."""
    network, sheet, keys = solver.network, solver.sheet, quantity.keys
    if not quantity.is_plain:
        raise Refusal(
            "a likelihood is a function of the variables themselves", "Name them without a formula."
        )
    data = tuple(
        f for f in network.downstream((Fact(keys, None, ONE, ONE),), given) if not set(f.scope) <= set(keys)
    )
    context = tuple(fact for fact in given if fact not in data)
    if not data or not solver.has_likelihood(data):
        raise Refusal("there is no data with a known likelihood here", "Put what was observed after the bar.")
    outcomes, cells = quantity.distribution(context), solver.cells(keys, context)
    solver.partition(keys, given)  # refuses impossible evidence
    weights = [
        path / cell.weight
        for cell, path in zip(cells, tables.paths(solver, data, context, cells), strict=True)
    ]
    sheet.note(
        f"The likelihood is the probability of {solver.wording.notation(data)} under each value. "
        "The prior's weights play no part."
    )
    start, example = len(sheet.items), solver.chance(data, (*cells[tables.largest(weights)].facts, *context))
    if len(sheet.items) == start:
        sheet.evaluate(example.rule, example, "from the model")

    def row(k: int) -> tables.Row:
        ask = network.ask(data, (*cells[k].facts, *context))
        return solver.wording.label(cells[k].facts), tables.entry(solver, weights[k], ask)

    sheet.items.append(Table(("Hypothesis", "Likelihood"), tables.shortened(solver, row, weights)))
    return dict(zip(outcomes, weights, strict=True))


def maximum_likelihood(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    answer = _maximum(solver, quantity, given, _likelihoods(solver, quantity, given))
    best = " or ".join(map(math, answer.ties[:3])) or math(answer.exact or ONE)
    return answer, f"no value of {quantity.name} makes the data more probable than {best}"


def likelihood(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    found = _likelihoods(solver, quantity, given)
    if solver.numbers.cut_short:
        raise Refusal("this likelihood has no last value to list", "Ask for mle(...), or remove the prior.")
    if solver.sheet.query.kind == "log_likelihood":
        found = {outcome: log_weight(solver, weight) for outcome, weight in found.items() if weight}
        solver.sheet.note("Take the natural logarithm of each. A value whose likelihood is 0 has none.")
    claim = f"these say how well each value of {quantity.name} predicts the data; they need not add up to 1"
    return quantity.as_table(found), claim
