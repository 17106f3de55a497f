"""A whole posterior, and its central interval."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate

from symbayes.answer import Answer
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Facts, written
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.quantity import Quantity, Result
from symbayes.engine.discrete.sites import YES
from symbayes.engine.discrete.weights import numeric
from symbayes.engine.discrete.wording import percentage
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, close, less
from symbayes.notation.build import ONE, ZERO
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Dist

_FINITE = ("Choice", "Categorical", "Binomial", "Hypergeometric", "BetaBinomial")
_USUAL_LEVEL = tree.Num(Fraction(95, 100))


def _hypotheses(quantity: Quantity) -> Iterable[Value]:
    """Those that a prior lists, each of which keeps its row though the data rule it out."""
    site = quantity.sites[quantity.keys[0]] if quantity.is_plain and not quantity.keys[1:] else None
    law = site.distribution if site and not site.parents and site.ceiling is None else None
    is_listed = isinstance(law, Dist) and law.family in _FINITE and not tree.names_in(law)
    return quantity.distribution(()) if is_listed else ()


def posterior(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    ask = Ask("posterior", quantity.shown, written(given))
    if quantity.is_plain and not quantity.keys[1:] and quantity.sites[quantity.keys[0]].yes_no:
        return _bernoulli(solver, (solver.network.fact(quantity.keys[0], YES),), given, ask)
    if (law := quantity.stated_law(given)) and law.family != "Choice":
        solver.sheet.step(ask, "~", law, "from the model")
        return Answer(law, None), f"{quantity.name} has the distribution that the model states"
    found = quantity.tabulated(given)
    if solver.numbers.cut_short:
        cause = "this distribution has no last outcome and no closed form"
        raise Refusal(cause, "Ask for P(...), E(...) or map(...).")
    best = list(found)[tables.largest(list(found.values()))]
    answer = quantity.as_table(dict.fromkeys(_hypotheses(quantity), 0 * solver.numbers.one) | found)
    solver.state(
        solver.sheet.named(quantity.chance_of(best, given), found[best]), "from the table", final=True
    )
    return answer, "" if answer.value is None else quantity.most_probable(found)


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


def interval(solver: Solver, quantity: Quantity, given: Facts) -> Result:
    level, found = (
        solver.numbers.plain(solver.sheet.query.options.get("level", _USUAL_LEVEL)),
        quantity.tabulated(given),
    )
    if not all(isinstance(x, Fraction) and numeric(weight) is not None for x, weight in found.items()):
        raise Refusal("an interval needs outcomes and probabilities that are numbers", "Give numbers.")
    outcomes, ends = sorted(found), []
    running = dict(zip(outcomes, accumulate(found[x] for x in outcomes), strict=True))
    for tail in ((1 - level) / 2, (1 + level) / 2):
        values = ((x, numeric(weight)) for x, weight in running.items())
        ends.append(end := next(x for x, below in values if less(tail, below) or close(below, tail)))
        why = f"the first value at which the running total reaches {percentage(tail)}"
        solver.state(solver.sheet.named(quantity.chance_of(end, given, "<="), running[end]), why, final=True)
    low, high = map(solver.numbers.spelling, ends)
    held = solver.numbers.total(weight for x, weight in found.items() if ends[0] <= x <= ends[1])
    claim = f"{quantity.name} is from {math(low)} to {math(high)} with probability {percentage(held)}"
    return Answer(tree.Vector((low, high)), (float(ends[0]), float(ends[1]))), claim
