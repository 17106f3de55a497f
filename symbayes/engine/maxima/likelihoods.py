"""The likelihood as a function of the parameter. It is never normalized, and its integral shows why."""

from dataclasses import replace

from symbayes.answer import Answer
from symbayes.engine.algebra import logs
from symbayes.engine.algebra.bounds import Interval, interval_for
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.simplifying import simplest
from symbayes.engine.forms import Form, Method
from symbayes.engine.integration.exact import Diverges, integrate_exactly
from symbayes.engine.integration.simplify import with_gammas_cancelled
from symbayes.engine.maxima.general import GeneralSolution, unknowns_of
from symbayes.engine.maxima.logarithm import name_density
from symbayes.engine.statistics import Numbers
from symbayes.engine.substitution import put_data_in, work_out
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import close
from symbayes.expr.build import TWO
from symbayes.expr.tree import Name, Node, names_in
from symbayes.model.ranges import domain_of
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.plan.maxima.likelihoods import LikelihoodIntegral, Mass, NotADistribution, RelativeSupport
from symbayes.plan.maxima.objective import Likelihood, Logarithm
from symbayes.plan.rule import InGeneral, Plan, Solution

_LONGEST_FORMULA = 600


class LikelihoodFunction(Method):
    """The likelihood or its log in symbols, with the range of a single unknown and the integral over it."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        model, query = form.model, form.query
        self._unknowns = unknowns = unknowns_of(form)
        target = GeneralSolution(form, unknowns).target
        if not all(isinstance(part, Name) for part in query.targets):
            raise Refusal(
                "a likelihood is a function of the parameters themselves", "Name them as the targets."
            )
        likelihood, log_function, function = name_density(model, query, target)
        assert isinstance(likelihood, Likelihood)
        formula, shapes = target.density.formula, axes_of(model)
        has_lists = any(len(shapes.get(name, ())) > (name not in unknowns) for name in names_in(formula))
        scope = None if has_lists else Scope(model, query, tuple(map(Name, unknowns)))
        if scope and _should_multiply(formula):
            formula = scope.show(scope(formula))
            likelihood = replace(likelihood, multiplied=formula)
        self._interval: Interval | None = None
        if scope and len(unknowns) == 1:
            self._interval = interval_for(Name(unknowns[0]), target.constraints, scope)
        self._integral: LikelihoodIntegral | Mass = Mass.NO_CLOSED_FORM
        if query.kind == "log_likelihood":
            self._function, self._formula = log_function, logs.total(logs.log_terms_in_statistics(formula))
            self._opening = InGeneral((likelihood, Logarithm(log_function, function, self._formula)))
            return
        self._function, self._formula, self._opening = likelihood.function, formula, InGeneral((likelihood,))
        if scope and self._interval and not domain_of(model, unknowns[0]).whole:
            self._integral = self._integrate(scope, self._interval)
        if isinstance(self._integral, LikelihoodIntegral):
            self._integral_in_general = InGeneral((self._integral,))

    def _integrate(self, scope: Scope, interval: Interval) -> LikelihoodIntegral | Mass:
        try:
            found = integrate_exactly(scope(self._formula), scope.unknowns, interval, scope)
        except Diverges:
            return Mass.INFINITE
        except Unsupported:
            found = None
        if found is None:
            return Mass.NO_CLOSED_FORM
        integral = tree.Integral(self._function, self._function.args[0], *interval)
        formula = scope.show(with_gammas_cancelled(found.value))
        return LikelihoodIntegral(integral, formula, found.rule, found.conditions)

    def solve(self, problem: Problem) -> Solution:
        numbers = Numbers(problem, self._unknowns)
        with_data = put_data_in(self._function, self._formula, numbers, _LONGEST_FORMULA)
        plan: Plan = (self._opening, with_data) if with_data else (self._opening,)
        warning = None
        if problem.query.kind == "likelihood":
            rules, warning = self._total_mass(numbers)
            plan += rules
        ends = [simplest(numbers.fill(end).node) for end in self._interval or ()]
        formula = with_data.exact if with_data else self._formula
        answer = Answer(formula, None, support=(ends[0], ends[1]) if ends else None)
        return Solution((*plan, RelativeSupport(warning)), answer)

    def _total_mass(self, numbers: Numbers) -> tuple[Plan, NotADistribution]:
        """The rules that work out the integral for these numbers, and what it shows."""
        integral = self._integral
        if isinstance(integral, Mass):
            return (), NotADistribution(integral)
        verdicts = [numbers.holds(condition) for condition in integral.conditions]
        if False in verdicts:
            return (), NotADistribution(Mass.INFINITE)
        if None in verdicts:
            return (), NotADistribution(Mass.CONDITIONAL, integral)
        worked = work_out(None, numbers.fill(integral.formula), simplify=False)
        if worked.value is None:
            mass = Mass.IN_SYMBOLS
        else:
            mass = Mass.ONE if close(worked.value, 1) else Mass.NOT_ONE
        return (integral if integral.conditions else self._integral_in_general, worked), NotADistribution(
            mass
        )


def _should_multiply(formula: Node) -> bool:
    """Whether it has a product over the draws. (xᵢ − μ)² reads better than the three sums that it gives."""
    parts = list(tree.walk(formula))
    has_square = any(
        isinstance(p, tree.Pow) and isinstance(p.base, tree.Add) and p.exponent == TWO for p in parts
    )
    return not has_square and any(isinstance(part, tree.Reduction) for part in parts)
