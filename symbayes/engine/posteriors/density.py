"""The posterior as a density, and averages over it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import sympy

from symbayes.engine.algebra.folding import pruned, worked_out
from symbayes.engine.algebra.terms import Kernel
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.joint import Case, Factor, Impossible, Joint
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.evaluation import work_out
from symbayes.engine.posteriors.integrals import add_integrals, integrate
from symbayes.engine.posteriors.updating import (
    Improper,
    Named,
    apply_bayes_rule,
    kernel_formula,
    recognize_kernel,
)
from symbayes.engine.queries.results import Amount, Result, apply_formula, combine_results
from symbayes.expr import build, tree
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Ask, Name, Node, names_in
from symbayes.plan.posteriors.averages import (
    ByIntegral,
    CaseIntegral,
    NormalizingIntegral,
    RatioOfIntegrals,
    RuledOut,
    WeightedIntegral,
)
from symbayes.plan.posteriors.updating import BayesRuleByCases, CaseProduct, IndependentPosteriors
from symbayes.plan.rule import Plan

_LETTERS = {NormalizingIntegral: "Z", WeightedIntegral: "I"}


@dataclass(frozen=True)
class Integrand:
    """One case's part of a density, which is zero outside the `limits`."""

    formula: Node
    limits: tuple[Node, ...]
    case: Case


class PosteriorDensity:
    """`data` is the joint density of the data and the unknowns behind them.

    A `conjugate` posterior stands in for it. Without one, every average is a ratio of two integrals.
    """

    def __init__(self, context: Context, data: Joint, conjugate: Named | None) -> None:
        self.context, self.data, self.conjugate = context, data, conjugate
        self.given = data.given
        self._integrals: dict[tuple[Node, tuple[Node, ...]], Result] = {}

    @property
    def needs_normalizing(self) -> bool:
        """Whether the data bear on unknowns whose posterior is no family's."""
        return self.conjugate is None and (bool(self.data.unknowns) or len(self.data.cases) > 1)

    def is_normalized(self, joint: Joint) -> bool:
        """Whether the data are fully accounted for, and what else the joint holds is a proper density."""
        added = (factor for case in joint.cases for factor in self._added_factors(case))
        same_events = all(joint.censored.get(name) == event for name, event in self.data.censored.items())
        return not self.needs_normalizing and same_events and all(map(self.context.is_normalized, added))

    def _added_factors(self, case: Case) -> list[Factor]:
        return [factor for factor in case.factors if factor.variable not in self.data.variables]

    def integrands(self, joint: Joint, weight: Node = ONE) -> list[Integrand]:
        """The weight times the posterior of the joint's unknowns, up to a constant unless `is_normalized`."""
        integrand = self._normalized if self.is_normalized(joint) else self._unnormalized
        weights = ((case, joint.specialize(weight, case.assignment)) for case in joint.cases)
        return [integrand(joint, case, weight) for case, weight in weights if weight != ZERO]

    def _normalized(self, joint: Joint, case: Case, weight: Node) -> Integrand:
        factors = [factor.formula for factor in self._added_factors(case)]
        limits = [limit for limit in case.limits if limit not in self.data.cases[0].limits]
        if self.conjugate:
            factors.append(self.conjugate.density(joint))
            limits += self.conjugate.limits
        return Integrand(build.mul(weight, *factors, spaced=True), tuple(limits), case)

    def _unnormalized(self, joint: Joint, case: Case, weight: Node) -> Integrand:
        scope, kernel = self.context.scope, self._kernel(case)
        constant = scope.show(kernel.constant / self._common_factor)
        formula = build.mul(weight, constant, kernel_formula(kernel, scope), spaced=True)
        return Integrand(formula, case.limits, case)

    def _kernel(self, case: Case) -> Kernel:
        context = self.context
        # A single draw, or the sum of them all, is an unknown that the model has no name for.
        draws = context.symbols(*(name for name in case.unknowns if name not in context.model.variables))
        return context.kernel(context.expr(case.formula), (*context.scope.unknowns, *draws))

    @cached_property
    def _common_factor(self) -> Expr:
        """What every case has as a factor, and so cancels from every ratio."""
        constants = [self._kernel(case).constant for case in self.data.cases]
        return sympy.Mul(*set.intersection(*(set(sympy.Mul.make_args(constant)) for constant in constants)))

    def average(
        self, rule: type[ByIntegral], left: Node, weight: Node = ONE, events: Sequence[Node] = ()
    ) -> Result:
        """E[weight; events | data], called `left`. The rule is what it is if one integral gives it."""
        context = self.context
        try:
            joint = context.joint(context.random_in(weight), events)
        except Impossible:
            return Result(left, Amount(ZERO), (RuledOut(left),))
        integrands = self.integrands(joint, weight)
        if self.is_normalized(joint):
            parts = [integrate(context, x.formula, x.case.unknowns, x.limits) for x in integrands]
            integral = add_integrals(parts)
            conditions = (*integral.rule.conditions, *joint.conditions_for(events))
            integral = replace(integral, rule=replace(integral.rule, conditions=conditions))
            return integral.as_result(rule, left, context)
        bayes_rule, total = self.bayes_rule, self._normalizer(context.joint(joint.unknowns))
        part = combine_results(build.add, [self._name_integral(WeightedIntegral, x) for x in integrands])
        ratio = apply_formula(
            RatioOfIntegrals, left, tree.Div, [part, total], partial(work_out, scope=context.scope)
        )
        return ratio.after(total.plan).after(bayes_rule)

    def _normalizer(self, joint: Joint) -> Result:
        integrands = [self._unnormalized(joint, case, ONE) for case in joint.cases]
        try:
            parts = [self._name_integral(NormalizingIntegral, integrand) for integrand in integrands]
        except Diverges:
            raise Improper(" and ".join(joint.cases[0].unknowns)) from None
        if all(part.amount.value == 0 for part in parts):
            raise Impossible
        return combine_results(build.add, parts)

    def _name_integral(self, rule: type[CaseIntegral], integrand: Integrand) -> Result:
        """The integral under a name of its own. One that was met before keeps its name and its rule."""
        context, key = self.context, (integrand.formula, integrand.limits)
        if key not in self._integrals:
            earlier = sum(isinstance(result.plan[0], rule) for result in self._integrals.values())
            name = _LETTERS[rule]
            if earlier or len(self.data.cases) > 1:
                name += f"_{earlier + 1}"
            while context.is_taken(name):
                name += "_prime"
            integral = integrate(context, integrand.formula, integrand.case.unknowns, integrand.limits)
            amount, evaluation = work_out(integral.amount, context.scope)
            naming = rule(Name(name), integral.rule, evaluation, _assignment_of(integrand.case))
            self._integrals[key] = Result(Name(name), amount, (naming,))
        return self._integrals[key]

    @cached_property
    def bayes_rule(self) -> Plan:
        """Where the unnormalized density comes from, unless the conjugate update has shown that."""
        context, data = self.context, self.data
        if len(data.cases) > 1:
            return (BayesRuleByCases(tuple(map(self._case_product, data.cases)), self._common_factor != 1),)
        (case,) = data.cases
        has_data = bool(context.query.observed or data.censored)
        is_region = any(data.censored.keys().isdisjoint(names_in(event)) for event in data.events)
        if self.conjugate or not case.unknowns or not has_data or is_region:
            return ()
        rule = apply_bayes_rule(context, Ask("p", tuple(map(Name, case.unknowns)), self.given), data)
        separate = self._independent_posteriors(case)
        return (rule, separate) if separate else (rule,)

    def _case_product(self, case: Case) -> CaseProduct:
        product = worked_out(self.context.numbers(case.formula), self.context.scope.show.decimals)
        return CaseProduct(_assignment_of(case), pruned(product))

    def _independent_posteriors(self, case: Case) -> IndependentPosteriors | None:
        """A posterior for each of several unknowns, if nothing ties them together."""
        context, names = self.context, case.unknowns
        if len(names) < 2 or any(map(context.is_list, names)):
            return None
        kernel, symbols = self._kernel(case), set(context.symbols(*names))
        if any(len(basis.free_symbols & symbols) > 1 for basis in kernel.terms):
            return None
        if any(len(set(names_in(limit)) & set(names)) > 1 for limit in case.limits):
            return None
        posteriors = []
        for name in names:
            own, left = (
                context.kernel(kernel.shape(), context.symbols(name)),
                Ask("p", (Name(name),), self.given),
            )
            if found := recognize_kernel(context, left, name, own, context.interval(name, case.limits), None):
                posteriors.append(found)
        return IndependentPosteriors(tuple(posteriors))


def _assignment_of(case: Case) -> tuple[tuple[Node, Node], ...]:
    return tuple((Name(name), value) for name, value in case.assignment.items())
