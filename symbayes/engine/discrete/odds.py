"""The odds form of Bayes' rule: each piece of evidence multiplies the odds by its likelihood ratio."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from symbayes.engine.discrete.facts import Fact, Facts, event_of, fixed_by, scope_of, without, written
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.terms import Worked, combine, product, quotient, stated, total
from symbayes.engine.discrete.weights import Assignment
from symbayes.engine.discrete.working import Working, result_of
from symbayes.errors import Refusal
from symbayes.expr import tree
from symbayes.expr.build import ONE, conjunction, div
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Dist, Node
from symbayes.plan.discrete import odds as rules
from symbayes.plan.discrete.terms import Operation

_MOST_RATIOS = 6


class Certain(Refusal):
    """The odds are infinite, or their logarithm is."""

    def __init__(self, event: Facts, verdict: str) -> None:
        cause = f"{source(conjunction(written(event)))} is {verdict} here, so this has no finite value"
        super().__init__(cause, "Ask for its probability instead.")


def _ask(head: str, event: Facts, given: Facts) -> Ask:
    return Ask(head, (conjunction(written(event)),), written(given))


def _plain_odds(working: Working, event: Facts, given: Facts, final: bool = False) -> Worked:
    """The odds as the model states them, or else from the probabilities for and against."""
    ask, site = _ask("odds", event, given), working.network.sites[event[0].scope[0]]
    is_own_prior = len(event) == 1 and event[0].outcome == 1 and not (given or site.parents)
    match site.distribution:
        case Dist(written=(tree.Keyword("odds", formula),)) if is_own_prior:
            return working.calculate(
                rules.StatedOdds, ask, stated(ask, formula, working.numbers.plain), final
            )
    favouring = working.probability(event, given)
    against = working.probability(working.network.opposite(event), given)
    if not against.weight:
        raise Certain(event, "certain")
    law = rules.OddsDefinition if final else rules.PriorOdds
    return working.apply(law, ask, quotient(favouring, against), final)


def _stated_ratio(working: Working, event: Facts, fact: Fact) -> Node | None:
    """The ratio of an `Evidence`, if the event is its hypothesis or the opposite of that."""
    site, keys = working.network.sites[fact.scope[0]], scope_of(event)
    if not set(site.parents) <= set(keys):
        return None
    sides: dict[bool, set[Node]] = {True: set(), False: set()}
    for case in working.cases(keys, ()):
        state = fixed_by(case.facts)
        formula = site.formula(fact.outcome, Assignment(working.numbers, state))
        outcomes = {key: working.numbers.spelling(outcome) for key, outcome in state.items()}
        sides[working.satisfies(case.facts, event)].add(tree.substitute(formula, outcomes))
    if any(len(side) != 1 for side in sides.values()):
        return None
    return div(sides[True].pop(), sides[False].pop())


def _reweighted_odds(working: Working, event: Facts, given: Facts) -> Worked:
    probability = working.marginal(event, given)
    if probability.weight == 1:
        raise Certain(event, "certain")
    ratio = quotient(probability, working.complement(probability))
    result = working.numbers.evaluate(_ask("odds", event, given), ratio.weight, source=ratio.term)
    return working.find(rules.ReweightedOdds, Worked(result, ratio.weight))


def _likelihood_ratio(
    working: Working, event: Facts, data: Facts, earlier: Facts, final: bool = False
) -> Worked:
    """The likelihood ratio of the data, once the earlier evidence is in."""
    network, ask = working.network, _ask("bayes_factor", event, data)
    if not network.has_likelihood(data):
        if len(data) == 1 and (formula := _stated_ratio(working, event, data[0])):
            return working.calculate(
                rules.StatedRatio, ask, stated(ask, formula, working.numbers.plain), final
            )
        after = _reweighted_odds(working, event, (*earlier, *data))
        return quotient(after, _reweighted_odds(working, event, earlier))
    sides = (*event, *earlier), (*network.opposite(event), *earlier)
    favouring, against = (working.probability(data, side) for side in sides)
    if not against.weight:
        raise Certain(event, "certain" if favouring.weight else "given evidence that is impossible")
    if any(fact in earlier for side in sides for fact in network.bearing_on(scope_of(data), side)):
        return quotient(favouring, against)  # it is not the Bayes factor of this evidence alone
    return working.apply(rules.LikelihoodRatio, ask, quotient(favouring, against), final)


def _pieces(data: Facts) -> list[Facts]:
    return [(fact,) for fact in data] if len(data) <= _MOST_RATIOS else [data]


def _factors(working: Working, event: Facts, given: Facts, data: Facts) -> list[Worked]:
    """The prior odds, and then each likelihood ratio."""
    seen = without(given, data)
    factors = [_plain_odds(working, event, seen)]
    if not factors[0].weight:
        raise Certain(event, "impossible from the start")
    for piece in _pieces(data):
        if not factors[-1].weight:
            working.is_general = False
            break
        factors.append(_likelihood_ratio(working, event, piece, seen))
        seen = (*seen, *piece)
    return factors


def odds(working: Working, event: Facts, given: Facts, final: bool = True) -> Worked:
    """By the odds form, where there is evidence to apply it to and no other working is asked for."""
    data = working.network.downstream(event, given)
    is_asked_otherwise = working.query.method in ("formula", "table", "tree")
    if (
        not data
        or (is_asked_otherwise and working.network.has_likelihood(data))
        or any(fact.test and set(fact.scope) & set(scope_of(event)) for fact in data)
    ):
        return _plain_odds(working, event, given, final)
    factors = _factors(working, event, given, data)
    law = partial(rules.OddsForm, ratios=len(factors) - 1)
    return working.apply(law, _ask("odds", event, given), product(*factors), final)


def probability(working: Working, event: Facts, given: Facts, final: bool) -> Worked:
    """P(event | given), by way of its odds."""
    try:
        with working.trial():
            ratio = odds(working, event, given, final=False)
    except Certain:
        working.is_general = False
        return working.find(rules.OtherSideRuledOut, working.marginal(event, given), final)
    proportion = quotient(ratio, total(working.constant(ONE), ratio._replace(plan=())))
    return working.apply(rules.ProbabilityFromOdds, working.network.ask(event, given), proportion, final)


def bayes_factor(working: Working, event: Facts, given: Facts) -> Worked:
    if not given:
        raise Refusal("a Bayes factor needs some evidence", "Put it after the bar: bayes_factor(H | E).")
    for side, verdict in ((event, "impossible from the start"), (working.network.opposite(event), "certain")):
        with suppress(Endless):
            if not working.total(side):
                raise Certain(event, verdict)
    if working.network.has_likelihood(given):
        return _likelihood_ratio(working, event, given, (), final=True)
    ask, is_alone = _ask("bayes_factor", event, given), len(given) == 1
    ratios = [_likelihood_ratio(working, event, (fact,), given[:k], is_alone) for k, fact in enumerate(given)]
    if is_alone and ratios[0].term.name == ask:
        return ratios[0]
    return working.apply(rules.ProductOfRatios, ask, product(*ratios), final=True)


def log_odds(working: Working, event: Facts, given: Facts) -> Worked:
    data, ask = working.network.downstream(event, given), _ask("log_odds", event, given)
    factors = _factors(working, event, given, data) if data else [_plain_odds(working, event, given)]
    if not (weight := product(*factors).weight):
        raise Certain(event, "impossible")
    logs = [combine(Operation.LOGARITHM, working.numbers.logarithm(x.weight), x) for x in factors]
    if not data:
        return working.calculate(rules.LogOfOdds, ask, logs[0], final=True)
    added = combine(Operation.SUM, working.numbers.logarithm(weight), *logs)
    worked = working.apply(rules.LogOddsForm, ask, added, final=True)
    prior, *ratios = (factor.term for factor in factors)
    if any(term.value is None for term in (prior, *ratios)):
        return _by_draw(working, worked)
    pieces = tuple(zip(map(event_of, _pieces(data)), ratios, strict=True))
    return worked._replace(plan=(*worked.plan, rules.WeightsOfEvidence(ask.targets[0], prior, pieces)))


def _by_draw(working: Working, worked: Worked) -> Worked:
    """The same, with the log of a ratio of products over a sample as a sum. That is often linear."""
    result = result_of(worked)
    if (exact := result.exact) is None:
        return worked
    for part in tree.walk(exact):
        match part:
            case tree.Call(
                "log", (tree.Div(tree.Reduction("prod") as top, tree.Reduction("prod") as bottom),)
            ):
                from symbayes.engine.discrete import symbols

                each = symbols.log_ratio(top.body, bottom.body, working.query.observed)
                formula = tree.replace_parts(exact, {part: replace(top, kind="sum", body=each)})
                rewritten = replace(result, formula=formula, simplest=formula)
                return Worked(rewritten, worked.weight, (*worked.plan, rules.LogRatioByDraw(formula)))
    return worked
