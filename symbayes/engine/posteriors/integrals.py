"""An integral over several unknowns: exactly in some order if that can be done, and else by quadrature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations

import sympy

from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.integration import regions
from symbayes.engine.integration.exact import ExactIntegral, integrate_exactly
from symbayes.engine.integration.numeric import NumericDensity
from symbayes.engine.integration.regions import Region
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.evaluation import work_out
from symbayes.engine.queries.results import Amount, Result, combine
from symbayes.errors import NeedsNumbers, Unsupported
from symbayes.expr import build
from symbayes.expr.arithmetic import Value, real
from symbayes.expr.tree import Node, names_in
from symbayes.plan.integration import ByBranches, ByCases, EmptyRegion, IntegrationRule, Iterated, Quadrature
from symbayes.plan.posteriors.averages import ByIntegral
from symbayes.plan.posteriors.evaluation import Integration

_MOST_NUMERIC = 3
_MOST_ORDERS = 6


@dataclass(frozen=True)
class Integral:
    """What an integral comes to, and how."""

    amount: Amount
    rule: Integration

    def as_result(self, rule: type[ByIntegral], left: Node, context: Context) -> Result:
        """What `left` comes to, which by the rule is this integral."""
        amount, evaluation = work_out(self.amount, context.scope)
        return Result(left, amount, (rule(left, self.rule, evaluation),))


def add_integrals(parts: Sequence[Integral], method: type[ByCases | ByBranches] = ByCases) -> Integral:
    rule = Integration(
        conditions=tuple(condition for part in parts for condition in part.rule.conditions),
        intervals=tuple(interval for part in parts for interval in part.rule.intervals),
        integral=build.add(*(part.rule.integral for part in parts)),
        method=method(tuple(part.rule.method for part in parts)),
    )
    return Integral(combine(build.add, *(part.amount for part in parts)), rule)


def integrate(context: Context, integrand: Node, over: Sequence[str], limits: Sequence[Node]) -> Integral:
    """The integral over the region that the limits leave, with as few unknowns as can be done by numbers."""
    if found := _in_some_order(context, integrand, over, limits, numeric=0):
        return found
    if not context.with_numbers:
        raise NeedsNumbers("an integral here")
    if branches := regions.split_at_a_kink(integrand, over):
        parts = [integrate(context, formula, over, (*limits, side)) for formula, side in branches]
        return add_integrals(parts, ByBranches)
    for numeric in range(1, min(len(over), _MOST_NUMERIC) + 1):
        if found := _in_some_order(context, integrand, over, limits, numeric):
            return found
    if len(over) > 1 and set(names_in(context.fill(integrand))) <= set(over):
        cause = f"the integral over {' and '.join(over)} does not settle numerically"
        raise Unsupported(cause, "Fix one of them, choose conjugate priors, or ask for map(...).")
    raise NeedsNumbers("an integral here")


def region_of(context: Context, over: Sequence[str], limits: Sequence[Node]) -> Region:
    """Each unknown with its ends, innermost first. A limit that ties two unknowns falls to the inner one."""
    region = []
    for name in over:
        region.append((name, context.interval(name, limits)))
        limits = [limit for limit in limits if name not in names_in(limit)]
    return region


def _in_some_order(
    context: Context, integrand: Node, over: Sequence[str], limits: Sequence[Node], numeric: int
) -> Integral | None:
    """The integral in the first order that leaves just `numeric` unknowns to quadrature."""
    for order in islice(permutations(reversed(over)), _MOST_ORDERS):
        try:
            region = region_of(context, order, limits)
            strips = [x for x in regions.cut_into_strips(region, context.scope) if not regions.is_empty(x)]
        except NeedsNumbers:
            continue
        parts = [_over_strip(context, integrand, strip, numeric) for strip in strips]
        if all(parts):
            total = add_integrals([part for part in parts if part])
            intervals = tuple(ends for _, ends in region if ends)
            method = total.rule.method if parts else EmptyRegion()
            return Integral(total.amount, replace(total.rule, intervals=intervals, method=method))
    return None


def _over_strip(context: Context, integrand: Node, strip: Region, numeric: int) -> Integral | None:
    inner, rest = _inner_integrals(context, integrand, strip)
    formula, written = context.scope.show(inner.value), regions.integral_over(integrand, strip)
    if not rest:
        conditions = context.conditions_to_state(inner.conditions, context.query.kind in ("E", "Var"))
        return Integral(Amount(formula), Integration(conditions, (), written, inner.rule))
    ranges = {name: ends for name, ends in rest if ends}
    ends = [end for interval in ranges.values() for end in interval]
    if not len(rest) == len(ranges) == numeric or not context.is_numeric([formula, *ends], ranges):
        return None
    total = _by_quadrature(context, formula, ranges)
    if total is None:
        return None
    return Integral(Amount(None, total), Integration((), (), written, Quadrature()))


def _inner_integrals(context: Context, integrand: Node, strip: Region) -> tuple[ExactIntegral, Region]:
    """The integrals as far out as they go exactly, and the region of those that are left."""
    value = context.expr(integrand)
    methods: list[IntegrationRule] = []
    conditions: list[Node] = []
    for name, interval in strip:
        found = integrate_exactly(value, context.symbols(name), interval, context.scope)
        if found is None:
            break
        value = found.value
        methods.append(found.rule)
        conditions += found.conditions
    return ExactIntegral(value, Iterated(tuple(methods)), tuple(conditions)), strip[len(methods) :]


def _by_quadrature(context: Context, formula: Node, ranges: Mapping[str, Interval]) -> Value | None:
    scope, data = context.scope, context.numbers.evaluate.values
    if len(ranges) == 1:
        ((name, ends),) = ranges.items()
        return NumericDensity(formula, name, ends, data).total
    from symbayes.engine.integration.cubature import integrate_jointly

    factors = sympy.Mul.make_args(scope(formula))
    constant = sympy.Mul(*(factor for factor in factors if not factor.has(*scope.unknowns)))
    varying = sympy.Mul(*(factor for factor in factors if factor.has(*scope.unknowns)))
    total = integrate_jointly(scope.show(varying), ranges, data)
    return None if total is None else real(total) * real(context.numbers.evaluate(scope.show(constant)))
