"""The likelihood of each value of a discrete unknown, and the best values by it or by the posterior."""

from fractions import Fraction

from symbayes.answer import Answer, Numeric
from symbayes.engine.discrete.distributions import maxima, modes_of, table_answer
from symbayes.engine.discrete.facts import Fact, Facts, event_of, without, written
from symbayes.engine.discrete.quantity import Masses, Quantity
from symbayes.engine.discrete.tables import excerpt
from symbayes.engine.discrete.weights import largest
from symbayes.errors import Refusal, Unsupported
from symbayes.expr.build import ONE
from symbayes.expr.tree import Ask, Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete import estimates as rules
from symbayes.plan.discrete.calculations import Row
from symbayes.plan.discrete.probability import FromModel
from symbayes.plan.rule import Solution


def _as_floats(outcome: Value) -> Numeric | None:
    if not isinstance(outcome, tuple):
        return None if isinstance(outcome, str | Node) else float(outcome)
    parts = tuple(value for part in outcome if (value := _as_floats(part)) is not None)
    return parts if len(parts) == len(outcome) else None


def _with_answer(rule: rules.Maximum, masses: Masses) -> Solution:
    best = maxima(masses)[0]
    if len(rule.best) > 1:
        return Solution((rule,), Answer(rule.best[0], _as_floats(best), kind="tied", ties=rule.best))
    possible = [outcome for outcome, weight in masses.items() if weight]
    is_at_an_end = all(isinstance(x, Fraction) for x in possible) and best in (min(possible), max(possible))
    return Solution(
        (rule,), Answer(rule.best[0], _as_floats(best), kind="boundary" if is_at_an_end else "interior")
    )


def maximum_posterior(quantity: Quantity, given: Facts) -> Solution:
    masses, plan = quantity.tabulate(given)
    modes, ask = modes_of(quantity, masses, given), Ask("map", quantity.shown, written(given))
    if len(modes.outcomes) > 1:
        plan += (rules.LargestPosterior((), modes.probability, True),)
    rule = rules.MaximumPosterior(plan, event_of(given), quantity.shown, ask, modes.outcomes, modes)
    return _with_answer(rule, masses)


def _tabulate_likelihoods(quantity: Quantity, given: Facts) -> tuple[Masses, rules.LikelihoodTable]:
    """The likelihood of each value that the prior allows, and their table."""
    working, keys = quantity.working, quantity.keys
    if not quantity.is_plain:
        raise Refusal(
            "a likelihood is a function of the variables themselves", "Name them without a formula."
        )
    following = working.network.downstream((Fact(keys, None, ONE, ONE),), given)
    data = tuple(fact for fact in following if not set(fact.scope) <= set(keys))
    if not data or not working.network.has_likelihood(data):
        raise Refusal("there is no data with a known likelihood here", "Put what was observed after the bar.")
    context = without(given, data)
    outcomes, cases = quantity.masses(context), working.cases(keys, context)
    working.partition(keys, given)  # refuses impossible evidence
    joints = working.joint_weights(data, cases, context)
    weights = [joint / case.weight for case, joint in zip(cases, joints, strict=True)]
    example = working.probability(data, (*cases[largest(weights)].facts, *context))
    if not example.plan:
        example = working.calculate(FromModel, example.term.name, example)

    def row(k: int) -> Row:
        return Row(event_of(cases[k].facts), (working.entry(data, (*cases[k].facts, *context), weights[k]),))

    table = rules.LikelihoodTable(event_of(data), example.plan, excerpt(working, row, weights))
    return dict(zip(outcomes, weights, strict=True)), table


def maximum_likelihood(quantity: Quantity, given: Facts) -> Solution:
    likelihoods, table = _tabulate_likelihoods(quantity, given)
    best, ask = (
        tuple(map(quantity.numbers.spelling, maxima(likelihoods))),
        Ask("mle", quantity.shown, written(given)),
    )
    return _with_answer(
        rules.MaximumLikelihood((table,), event_of(given), quantity.shown, ask, best), likelihoods
    )


def likelihood(quantity: Quantity, given: Facts, in_logs: bool = False) -> Solution:
    (likelihoods, table), numbers = _tabulate_likelihoods(quantity, given), quantity.numbers
    if numbers.is_cut_short:
        raise Unsupported(
            "this likelihood has no last value to list", "Ask for mle(...), or remove the prior."
        )
    if in_logs:
        likelihoods = {
            outcome: numbers.logarithm(weight) for outcome, weight in likelihoods.items() if weight
        }
    entries = [numbers.evaluate(quantity.working.query.ask, weight) for weight in likelihoods.values()]
    answer = table_answer(tuple(map(numbers.spelling, likelihoods)), entries, numbers.conditions)
    return Solution((rules.Likelihood((table,), event_of(given), quantity.shown, in_logs),), answer)
