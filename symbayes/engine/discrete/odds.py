"""The odds form of Bayes' rule: each piece of evidence multiplies the odds by its likelihood ratio."""

from contextlib import suppress
from dataclasses import replace

from symbayes.answer import Answer
from symbayes.engine.discrete.facts import Fact, Facts, conjunction, fixed_by, scope_of, written
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.terms import UNIT, Term, combined, product, quotient, summed
from symbayes.engine.discrete.weights import Scene, Weight, numeric, size
from symbayes.engine.discrete.workings import Working
from symbayes.errors import Refusal
from symbayes.figures import LogOddsLine
from symbayes.notation import tree
from symbayes.notation.arithmetic import mp, real
from symbayes.notation.build import call, div
from symbayes.notation.latex import math
from symbayes.notation.plain import source
from symbayes.notation.tree import Ask, Dist

_MOST_RATIOS = 6


class Certain(Refusal):
    """The odds are infinite, or their logarithm is."""

    def __init__(self, event: Facts, verdict: str) -> None:
        cause = f"{source(conjunction(written(event)))} is {verdict} here, so this has no finite value"
        super().__init__(cause, "Ask for its probability instead.")


def _ask(head: str, event: Facts, given: Facts) -> Ask:
    return Ask(head, (conjunction(written(event)),), written(given))


def _prior(working: Working, event: Facts, given: Facts, final: bool = False) -> Term:
    ask, site = _ask("odds", event, given), working.network.sites[event[0].scope[0]]
    match site.distribution:
        case Dist(written=(tree.Keyword("odds", stated),)) if (
            len(event) == 1 and event[0].outcome == 1 and not (given or site.parents)
        ):
            term = working.stated(site.key, ask, stated, working.numbers.plain, is_chance=False)
            return working.sheet.evaluate(ask, term, "the prior odds, as given", final=final)
    chance = working.chance(event, given)
    against = working.chance(working.network.opposite(event), given)
    if not against.weight:
        raise Certain(event, "certain")
    why = "the definition of odds" if final else "the prior odds"
    return working.sheet.work(ask, quotient(chance, against), why, final=final)


def _stated_ratio(working: Working, event: Facts, fact: Fact) -> Term | None:
    """The ratio of an `Evidence`, if the event is its hypothesis or the opposite of that."""
    site, keys = working.network.sites[fact.scope[0]], scope_of(event)
    if not set(site.parents) <= set(keys):
        return None
    sides: dict[bool, set[tree.Node]] = {True: set(), False: set()}
    for cell in working.cells(keys, ()):
        scene = Scene(working.numbers, fixed_by(cell.facts))
        sides[working.satisfies(cell, event)].add(
            tree.substitute(
                site.chance(fact.outcome, scene),
                {k: working.numbers.spelling(x) for k, x in scene.state.items()},
            )
        )
    if [len(side) for side in sides.values()] != [1, 1]:
        return None
    ratio, ask = div(sides[True].pop(), sides[False].pop()), _ask("bayes_factor", event, (fact,))
    return working.stated(site.key, ask, ratio, working.numbers.plain, is_chance=False)


def _ratio(working: Working, event: Facts, data: Facts, earlier: Facts, final: bool = False) -> Term:
    """The likelihood ratio of the data, once the earlier evidence is in."""
    sheet = working.sheet
    if not working.has_likelihood(data):
        if len(data) == 1 and (stated := _stated_ratio(working, event, data[0])):
            return sheet.evaluate(
                stated.rule, stated, "the likelihood ratio, or Bayes factor, as given", final=final
            )
        after, before = (_plain_odds(working, event, seen) for seen in ((*earlier, *data), earlier))
        return quotient(after, before)
    sides = event, working.network.opposite(event)
    term, against = (working.chance(data, (*side, *earlier)) for side in sides)
    if not against.weight:
        raise Certain(event, "certain" if term.weight else "given evidence that is impossible")
    bearing = (working.network.bearing_on(scope_of(data), (*side, *earlier)) for side in sides)
    if not all(set(facts).isdisjoint(earlier) for facts in bearing):
        return quotient(term, against)  # it is not the Bayes factor of this evidence alone
    ask, why = _ask("bayes_factor", event, data), "the likelihood ratio, or Bayes factor"
    return sheet.work(ask, quotient(term, against), why, final=final)


def _plain_odds(working: Working, event: Facts, given: Facts) -> Term:
    chance = working.computed(event, given).weight
    if chance == 1:
        raise Certain(event, "certain")
    term = working.sheet.named(_ask("odds", event, given), chance / (1 - chance))
    return working.state(term, "weight each case by its likelihood ratios", False)


def _pieces(data: Facts) -> list[Facts]:
    return [(fact,) for fact in data] if len(data) <= _MOST_RATIOS else [data]


def _factors(working: Working, event: Facts, given: Facts) -> list[Term]:
    """The prior odds, and then each likelihood ratio."""
    data = working.network.downstream(event, given)
    seen = tuple(fact for fact in given if fact not in data)
    factors = [_prior(working, event, seen)]
    if not factors[0].weight:
        raise Certain(event, "impossible from the start")
    for piece in _pieces(data):
        if not factors[-1].weight:
            working.sheet.general = False
            break
        factors.append(_ratio(working, event, piece, seen))
        seen = (*seen, *piece)
    return factors


def odds(working: Working, event: Facts, given: Facts, final: bool = True) -> Term:
    data = working.network.downstream(event, given)
    if (
        not data
        or (working.method in ("formula", "table", "tree") and working.has_likelihood(data))
        or any(f.test and set(f.scope) & set(scope_of(event)) for f in data)
    ):
        return _prior(working, event, given, final)
    factors = _factors(working, event, given)
    why = f"posterior odds are prior odds times the likelihood ratio{'s' * (len(factors) > 2)}"
    return working.sheet.work(_ask("odds", event, given), product(*factors), why, final=final)


def probability(working: Working, event: Facts, given: Facts, final: bool) -> Term:
    start = len(working.sheet.items)
    try:
        ratio = odds(working, event, given, final=False)
    except Certain:
        working.rub_out(start)
        return working.state(working.computed(event, given), "the other side is ruled out", final)
    term = quotient(ratio, summed(UNIT, ratio))
    return working.sheet.work(
        working.network.ask(event, given), term, "from odds to probability", final=final
    )


def bayes_factor(working: Working, event: Facts, given: Facts) -> Term:
    ask = _ask("bayes_factor", event, given)
    if not given:
        raise Refusal("a Bayes factor needs some evidence", "Put it after the bar: bayes_factor(H | E).")
    for side, verdict in ((event, "impossible from the start"), (working.network.opposite(event), "certain")):
        with suppress(Endless):
            if not working.total(side):
                raise Certain(event, verdict)
    if working.has_likelihood(given):
        return _ratio(working, event, given, (), final=True)
    ratios = [_ratio(working, event, (fact,), given[:k], len(given) == 1) for k, fact in enumerate(given)]
    if len(ratios) == 1 and ratios[0].rule == ask:
        return ratios[0]
    return working.sheet.work(ask, product(*ratios), "likelihood ratios multiply", final=True)


def draw_by_draw(working: Working, answer: Answer) -> Answer:
    """The log of a ratio of products over a sample is a sum, which is often linear in each draw."""
    for part in tree.walk(answer.exact) if answer.exact else ():
        match part:
            case tree.Call("log", (tree.Div(tree.Big("prod") as top, tree.Big("prod") as bottom),)):
                from symbayes.engine.discrete import symbols

                assert answer.exact is not None
                each = symbols.log_ratio(top.body, bottom.body, working.sheet.query.observed)
                exact = tree.replace_parts(answer.exact, {part: replace(top, kind="sum", body=each)})
                working.sheet.step(None, "=", exact, "a product becomes a sum; gather the terms")
                return replace(answer, exact=exact)
    return answer


def _logarithm(working: Working, term: Term) -> Term:
    def log(node: tree.Node) -> tree.Node:
        return node.args[0] if isinstance(node, tree.Call) and node.name == "exp" else call("log", node)

    return combined(log, (term,), log_weight(working, term.weight))


def log_weight(working: Working, weight: Weight) -> Weight:
    if not working.numbers.exact:
        return mp.log(weight)
    from symbayes.engine.discrete import symbols

    return symbols.logarithm(weight)


def log_odds(working: Working, event: Facts, given: Facts) -> Term:
    data, ask = working.network.downstream(event, given), _ask("log_odds", event, given)
    factors = _factors(working, event, given) if data else [_prior(working, event, given)]
    whole = product(*factors)
    if not whole.weight:
        raise Certain(event, "impossible")
    logs = summed(*(_logarithm(working, term) for term in factors))._replace(
        weight=log_weight(working, whole.weight)
    )
    write = working.sheet.work if data else working.sheet.evaluate
    result = write(ask, logs, "in logs, evidence adds" if data else "the natural logarithm", final=True)
    sizes = [numeric(term.weight) for term in factors]
    if data and None not in sizes:
        start, *moves = (float(mp.log(real(value))) for value in sizes)
        labels = [
            working.wording.label(p) if size(conjunction(written(p))) < 12 else "the data"
            for p in _pieces(data)
        ]
        description = (
            f"Each piece of evidence moves the log-odds of {math(ask.targets[0])} by the log of its ratio."
        )
        working.sheet.items.append(LogOddsLine(description, start, tuple(zip(labels, moves, strict=True))))
    return result
