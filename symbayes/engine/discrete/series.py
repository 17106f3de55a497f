"""Sums over a site whose outcomes have no end, or end at a symbol.

Each function raises Endless where it finds no closed form, so that the sum is then taken in decimals.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sympy
from sympy.concrete.summations import eval_sum_hyper

from symbayes.distributions.densities import support_of
from symbayes.engine.algebra.relations import comparisons, subject_first
from symbayes.engine.algebra.stand_ins import StandIn
from symbayes.engine.discrete import symbols
from symbayes.engine.discrete.facts import Fact, Facts, event_of, fixed_by
from symbayes.engine.discrete.sites import Endless, Site
from symbayes.engine.discrete.terms import Worked, quotient
from symbayes.engine.discrete.weights import Assignment
from symbayes.engine.discrete.working import Working, impossible, result_of
from symbayes.expr import tree
from symbayes.expr.attempts import attempt
from symbayes.expr.build import INFINITY, div, factors_of, mul, number
from symbayes.expr.evaluate import Unknown
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Dist, Name, Node
from symbayes.plan.discrete.conclusions import EndlessDistribution
from symbayes.plan.discrete.outcomes import ConditionalProbability
from symbayes.plan.discrete.series import ExpectationSeries, Series, TotalProbabilitySeries
from symbayes.plan.rule import Plan

_FAR = 10
"""The tail of a log series has a closed form, but with a term for each outcome that it leaves out."""


@dataclass
class _Summation:
    """The probability of some facts together with the site's being `index`, which runs from low to high."""

    site: Site
    index: Name
    term: Expr
    shown: Node
    low: Expr
    high: Expr

    def narrow(self, bound: Node) -> None:
        """Move the ends so that the index meets this inequality."""
        for part in comparisons(bound):
            match subject_first(part, self.index):
                case tree.Relation((self.index, limit), ("<" | "<=" | ">" | ">=" as sign,)):
                    end = symbols.weight_of(limit)
                case _:
                    raise Endless(self.site)
            if sign[0] == ">":
                end = sympy.floor(end) + 1 if sign == ">" else sympy.ceiling(end) if end.is_number else end
                self.low = sympy.Max(self.low, end) if end.is_number else end
            else:
                end = sympy.ceiling(end) - 1 if sign == "<" else sympy.floor(end) if end.is_number else end
                self.high = sympy.Min(self.high, end)

    def closed_form(self) -> Expr | None:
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
        assignment = Assignment(working.numbers, {parent: state[parent] for parent in site.parents})
        parts = factors_of(assignment.filled(site.formula(fact.outcome, assignment)))
        factors += (x for x in parts if not (isinstance(x, tree.Call) and x.name == "indicator"))
    return mul(*factors, spaced=True)


def _summation(working: Working, site: Site, facts: Facts) -> _Summation:
    numbers, index = working.numbers, working.network.spare_letter(working.query.ask)
    assignment = Assignment(numbers, fixed_by(facts))
    if not set(site.parents) <= assignment.state.keys() or not site.follows_its_law:
        raise Endless(site)
    law = site.law(assignment)
    if not isinstance(law, Dist) or not (support := support_of(law)):
        raise Endless(site)
    own = [fact for fact in facts if fact.scope == (site.key,)]
    others = tuple(fact for fact in facts if fact not in own)
    case = Fact((site.key,), index, None, index)
    was_symbolic = numbers.symbolic
    try:
        term = sympy.S.One * working.total((case, *others))
    except Unknown:
        raise Endless(site) from None
    term, bounds = symbols.without_indicators(term)
    ends = (symbols.weight_of(assignment.filled(end)) for end in (support.low, support.high))
    summation = _Summation(
        site, index, term, _as_written(working, (case, *others)) or symbols.tree_of(term), *ends
    )
    numbers.symbolic = was_symbolic or bool(
        (term.free_symbols | summation.high.free_symbols) - {sympy.Symbol(index.text)}
    )
    if symbols.without_indicators(sympy.expand_mul(term))[0].has(StandIn):
        raise Endless(site)
    for bound in (
        *bounds,
        *(Assignment(numbers, {site.key: index}).filled(fact.test or index) for fact in own),
    ):
        summation.narrow(bound)
    return summation


def _add_up(
    working: Working, summation: _Summation, kind: Callable[..., Series], name: Node, final: bool
) -> Worked:
    low = symbols.tree_of(summation.low)
    high = INFINITY if summation.high == sympy.oo else symbols.tree_of(summation.high)
    series, total = (
        tree.Reduction("sum", summation.shown, summation.index, low, high),
        summation.closed_form(),
    )
    if total is None and (high == INFINITY or not working.numbers.symbolic):
        raise Endless(summation.site)
    value = working.value(name, symbols.weight_of(series) if total is None else symbols.as_weight(total))
    closed_form = None
    if total is not None:
        closed_form = number(value.weight) if total.is_Rational else result_of(value).simplest
        value = working.value(name, value.weight, closed_form)
    return working.find(partial(kind, series=series, closed_form=closed_form), value, final)


def _marginal(working: Working, site: Site, facts: Facts, final: bool = False) -> Worked:
    if known := working.known.get((facts, ())):
        return known
    if site.key in fixed_by(facts):
        return working.probability(facts, ())
    rule, summation = partial(TotalProbabilitySeries, over=site.name), _summation(working, site, facts)
    return working.remember(
        facts, (), _add_up(working, summation, rule, working.network.ask(facts, ()), final)
    )


def _evidence(working: Working, site: Site, given: Facts) -> Worked:
    if not working.network.has_likelihood(given):
        raise Endless(site)
    evidence = _marginal(working, site, given)
    if not evidence.weight:
        raise impossible(given)
    return evidence


def probability(working: Working, site: Site, event: Facts, given: Facts, final: bool) -> Worked:
    if site.key in fixed_by(given) or (not given and site.key in fixed_by(event)):
        raise Endless(site)
    if not given:
        return _marginal(working, site, event, final)
    evidence = _evidence(working, site, given)
    joint = _marginal(working, site, (*event, *given))
    conditional = quotient(joint, evidence)._replace(plan=evidence.plan + joint.plan)
    return working.apply(ConditionalProbability, working.network.ask(event, given), conditional, final)


def _posterior(working: Working, site: Site, given: Facts) -> tuple[_Summation, Plan]:
    """The sum whose terms are the site's posterior, and the rules that find the evidence."""
    summation = _summation(working, site, given)
    if not given:
        return summation, ()
    evidence = _evidence(working, site, given)
    summation.term = symbols.cancelled(summation.term / evidence.weight)
    formula = evidence.term.formula
    summation.shown = div(summation.shown, formula) if formula else symbols.tree_of(summation.term)
    return summation, evidence.plan


def expectation(
    working: Working,
    site: Site,
    given: Facts,
    moment_at: Callable[[Name], Node],
    name: Node,
    order: int,
    final: bool,
) -> Worked:
    """The average over the site's posterior of a moment that depends on its outcome."""
    summation, plan = _posterior(working, site, given)
    try:
        moment = moment_at(summation.index)
    except Unknown:
        raise Endless(site) from None
    summation.term *= symbols.weight_of(moment)
    summation.shown = mul(moment, summation.shown, spaced=True)
    return _add_up(working, summation, partial(ExpectationSeries, order=order), name, final).after(plan)


def distribution(working: Working, site: Site, given: Facts) -> EndlessDistribution:
    """The posterior of a variable, as a formula in it."""
    summation, plan = _posterior(working, site, given)
    mass = summation.term.subs(sympy.Symbol(summation.index.text), sympy.Symbol(site.key))
    formula = symbols.tree_of(mass, decimals=working.numbers.in_decimals)
    low, high = symbols.tree_of(summation.low), symbols.tree_of(summation.high)
    return EndlessDistribution(plan, event_of(given), (site.name,), formula, low, high)
