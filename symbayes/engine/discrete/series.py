"""Sums over a site whose outcomes have no end, or end at a symbol."""

from dataclasses import dataclass

import sympy
from sympy.concrete.summations import eval_sum_hyper

from symbayes.answer import Answer
from symbayes.engine.discrete import elimination, symbols
from symbayes.engine.discrete.facts import Fact, Facts, fixed_by, written
from symbayes.engine.discrete.moments import stated_moment
from symbayes.engine.discrete.outcomes import spare_letter
from symbayes.engine.discrete.quantity import Quantity, Result
from symbayes.engine.discrete.sites import Endless, Site
from symbayes.engine.discrete.terms import Term, quotient
from symbayes.engine.discrete.weights import Scene
from symbayes.engine.discrete.workings import Working, impossible
from symbayes.families.densities import support_of
from symbayes.notation import tree
from symbayes.notation.attempts import attempt
from symbayes.notation.build import INFINITY, div, factors_of, mul, number, power
from symbayes.notation.evaluate import Unknown
from symbayes.notation.latex import math
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Ask, Dist, Name, Node

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_FAR = 10
"""The tail of a log series has a closed form, but with a term for each outcome that it leaves out."""


@dataclass
class _Series:
    """The probability of some facts together with the site's being `index`, which runs from low to high."""

    site: Site
    index: Name
    term: Expr
    shown: Node
    low: Expr
    high: Expr

    def narrow(self, bound: Node) -> None:
        if not isinstance(bound, tree.Relation):
            raise Endless(self.site)
        for left, sign, right in zip(bound.operands, bound.operators, bound.operands[1:], strict=False):
            if sign not in _MIRRORED or self.index not in (left, right):
                raise Endless(self.site)
            sign, limit = (sign, right) if left == self.index else (_MIRRORED[sign], left)
            end = symbols.weight_of(limit)
            if sign[0] == ">":
                end = sympy.floor(end) + 1 if sign == ">" else sympy.ceiling(end) if end.is_number else end
                self.low = sympy.Max(self.low, end) if end.is_number else end
            else:
                end = sympy.ceiling(end) - 1 if sign == "<" else sympy.floor(end) if end.is_number else end
                self.high = sympy.Min(self.high, end)

    def closed(self) -> Expr | None:
        index, step = sympy.Symbol(self.index.text), sympy.Dummy(integer=True, nonnegative=True)
        if self.high != sympy.oo:
            if (self.high - self.low).is_negative:
                return sympy.S.Zero
            total = attempt(sympy.summation, self.term, (index, self.low, self.high))
        elif self.low.is_number and self.low > _FAR and self.term.has(1 / index):
            return None
        else:
            shifted = self.term.rewrite(sympy.factorial).subs(index, self.low + step)
            total = attempt(eval_sum_hyper, sympy.powsimp(sympy.combsimp(shifted)), (step, 0, sympy.oo))
        if isinstance(total, sympy.Piecewise):
            total = total.args[0][0]  # where it converges, as a sum of probabilities does
        unusable = (
            sympy.Sum,
            sympy.hyper,
            sympy.Piecewise,
            sympy.harmonic,
            sympy.nan,
            sympy.zoo,
            sympy.oo,
            sympy.I,
        )
        if total is None or total.has(*unusable) or not symbols.is_elementary(total):
            return None
        return symbols.tidied(sympy.gammasimp(total) if total.has(sympy.gamma) else total)


def _as_written(working: Working, facts: Facts) -> Node | None:
    """The model's own formulas multiplied together, if the facts leave nothing to sum out."""
    factors: list[Node] = []
    for fact in facts:
        site, state = working.network.sites[fact.scope[0]], fixed_by(facts)
        if fact.test or not state.keys() >= set(site.parents):
            return None
        scene = Scene(working.numbers, {parent: state[parent] for parent in site.parents})
        parts = factors_of(scene.filled(site.chance(fact.outcome, scene)))
        factors += (x for x in parts if not (isinstance(x, tree.Call) and x.name == "indicator"))
    return mul(*factors, spaced=True)


def _series(working: Working, site: Site, facts: Facts) -> _Series:
    numbers, index = working.numbers, spare_letter(working)
    scene = Scene(numbers, fixed_by(facts))
    if not set(site.parents) <= scene.state.keys() or not site.follows_its_law:
        raise Endless(site)
    law = site.law(scene)
    if not isinstance(law, Dist) or not (support := support_of(law)):
        raise Endless(site)
    own = [fact for fact in facts if fact.scope == (site.key,)]
    others = tuple(fact for fact in facts if fact not in own)
    case = Fact((site.key,), index, None, index)
    was_symbolic = numbers.symbolic
    try:
        term = sympy.S.One * elimination.total(working.network, (case, *others))
    except Unknown:
        raise Endless(site) from None
    term, bounds = symbols.without_indicators(term)
    ends = (symbols.weight_of(scene.filled(end)) for end in (support.low, support.high))
    series = _Series(site, index, term, _as_written(working, (case, *others)) or symbols.tree_of(term), *ends)
    numbers.symbolic = was_symbolic or bool(
        (term.free_symbols | series.high.free_symbols) - {sympy.Symbol(index.text)}
    )
    if symbols.without_indicators(sympy.expand_mul(term))[0].has(symbols.Kept):
        raise Endless(site)
    for bound in (*bounds, *(Scene(numbers, {site.key: index}).filled(fact.test or index) for fact in own)):
        series.narrow(bound)
    return series


def _added(working: Working, series: _Series, name: Node, why: str, final: bool = False) -> Term:
    ends = (
        symbols.tree_of(series.low),
        INFINITY if series.high == sympy.oo else symbols.tree_of(series.high),
    )
    written_out = tree.Big("sum", series.shown, series.index, *ends)
    total = series.closed()
    if total is None and (series.high == sympy.oo or not working.numbers.symbolic):
        raise Endless(series.site)
    weight = symbols.weight_of(written_out) if total is None else symbols.as_weight(total)
    working.sheet.step(name, "=", written_out, why)
    result = working.sheet.named(name, weight)
    if total is not None and (closed := working.numbers.exact_form(weight)):
        working.sheet.step(None, "=", closed, "sum the series")
        result = working.sheet.named(name, weight, closed)
    working.sheet.conclude(result, final)
    return result


def _probability(working: Working, site: Site, facts: Facts, final: bool = False) -> Term:
    if (facts, ()) not in working.known:
        if site.key in fixed_by(facts):
            return working.chance(facts, ())
        why = f"total probability, over every value of {math(site.shown or Name(site.key))}"
        working.known[facts, ()] = _added(
            working, _series(working, site, facts), working.network.ask(facts, ()), why, final
        )
    return working.known[facts, ()]


def _evidence(working: Working, site: Site, given: Facts) -> Term:
    if not working.has_likelihood(given):
        raise Endless(site)
    evidence = _probability(working, site, given)
    if not evidence.weight:
        raise impossible(written(given))
    return evidence


def chance(working: Working, site: Site, event: Facts, given: Facts, final: bool) -> Term:
    if site.key in fixed_by(given) or (not given and site.key in fixed_by(event)):
        raise Endless(site)
    if not given:
        return _probability(working, site, event, final)
    evidence = _evidence(working, site, given)
    term = quotient(_probability(working, site, (*event, *given)), evidence)
    return working.sheet.work(
        working.network.ask(event, given), term, "the definition of conditional probability", final=final
    )


def _conditional(working: Working, site: Site, given: Facts) -> _Series:
    """The site's posterior."""
    series = _series(working, site, given)
    if given:
        evidence = _evidence(working, site, given)
        series.term = symbols.cancelled(series.term / evidence.weight)
        series.shown = (
            div(series.shown, evidence.formula) if evidence.formula else symbols.tree_of(series.term)
        )
    return series


def mean(working: Working, site: Site, quantity: Quantity, order: int, given: Facts, final: bool) -> Term:
    series = _conditional(working, site, given)
    if quantity.keys == (site.key,):
        value = Scene(working.numbers, {site.key: series.index}).filled(quantity.grounded[0])
        value = power(value, number(order))
    elif inner := stated_moment(
        working, quantity, order, (Fact((site.key,), series.index, None, series.index), *given)
    ):
        value = inner.filled
    else:
        raise Endless(site)
    series.term, series.shown = series.term * symbols.weight_of(value), mul(value, series.shown, spaced=True)
    ask = Ask("E", (power(quantity.shown[0], number(order)),), written(given))
    return _added(
        working, series, ask, f"weight each {'value' if order == 1 else 'square'} by its probability", final
    )


def posterior(working: Working, site: Site, quantity: Quantity, given: Facts) -> Result:
    if quantity.grounded != (Name(site.key),) or site.shown != Name(site.key):
        raise Endless(site)
    series = _conditional(working, site, given)
    own = series.term.subs(sympy.Symbol(series.index.text), sympy.Symbol(site.key))
    formula = symbols.tree_of(own, decimals=working.numbers.decimals)
    low, high = symbols.tree_of(series.low), symbols.tree_of(series.high)
    span = f"from {math(low)} " + ("up" if high == INFINITY else f"to {math(high)}")
    working.sheet.note(
        f"Each value of {quantity.name} {span} has its own term of that sum, divided by the whole."
    )
    return Answer(
        formula, None, support=(low, high)
    ), f"{quantity.name} takes the whole numbers {span}, with these probabilities"
