"""A model with continuous unknowns, given a query's conditions."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from symbayes.engine.joint import Joint
from symbayes.engine.posteriors.categories import entry_distribution
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.distributions import marginal_of
from symbayes.engine.posteriors.evaluation import work_out
from symbayes.engine.posteriors.evidence import find_evidence
from symbayes.engine.posteriors.general import conditions_of, open_conditions, orderings_of, put_in_numbers
from symbayes.engine.posteriors.integrals import add_integrals, integrate
from symbayes.engine.posteriors.moments import find_moment
from symbayes.engine.posteriors.outcomes import DiscreteMarginal, tabulate, yes_no_distribution
from symbayes.engine.posteriors.probabilities import find_probability
from symbayes.engine.posteriors.quantiles import ContinuousMarginal
from symbayes.engine.posteriors.transforms import change_variables
from symbayes.engine.posteriors.updating import Named, kernel_formula, sole_unknown, update_conjugately
from symbayes.engine.queries.posterior import Posterior, without_data
from symbayes.engine.queries.results import Amount, Result, list_results, yes_or_no
from symbayes.errors import NeedsNumbers, Unsupported
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Vector, names_in
from symbayes.plan.posteriors.averages import Moment
from symbayes.plan.posteriors.distributions import NumericQuantile
from symbayes.plan.posteriors.evaluation import Evaluation
from symbayes.plan.posteriors.queries import Factorize, SymmetricEnds
from symbayes.plan.rule import InGeneral, Plan
from symbayes.queries import Nodes


class ContinuousPosterior(Posterior):
    """`general` is the same in symbols, whose conjugate update is used where it covers these numbers."""

    def __init__(self, context: Context, general: "ContinuousPosterior | None" = None) -> None:
        self.problem, self.context, self._general = context.problem, context, general

    @property
    def given(self) -> Nodes:
        return self._data.given

    def fill(self, node: Node) -> Node:
        return self.context.numbers(node)

    def work_out(self, amount: Amount) -> tuple[Amount, Evaluation]:
        return work_out(amount, self.context.scope)

    def prior(self) -> Posterior:
        return ContinuousPosterior(Context(without_data(self.problem), self.context.with_numbers))

    def probability(self, events: Nodes) -> Result:
        return find_probability(self._density, events).after(self._update)

    def expectation(self, targets: Nodes) -> Result:
        return self._moments(targets, Moment.MEAN)

    def variance(self, targets: Nodes) -> Result:
        return self._moments(targets, Moment.VARIANCE)

    def _moments(self, targets: Nodes, moment: Moment) -> Result:
        each = [find_moment(self._density, target, moment).after(self._update) for target in targets]
        return each[0] if len(each) == 1 else list_results(each)

    def quantiles(self, targets: Nodes, levels: Sequence[Fraction]) -> Result:
        if len(targets) > 1:
            raise Unsupported("an interval is for one quantity", "Name it alone before the bar.")
        (target,) = targets
        variable = self.context.model.variables.get(names_in(target)[0])
        marginal: DiscreteMarginal | ContinuousMarginal
        if isinstance(target, Name | Index) and variable and variable.discrete:
            marginal = self._discrete_marginal(targets)
        else:
            marginal = ContinuousMarginal(self._density, target)
        points = list_results([marginal.quantile(level) for level in levels])
        last = points.plan[-1]
        if (
            isinstance(last, NumericQuantile)
            and last.standardized
            and levels[0] == 1 - levels[-1] != levels[-1]
        ):
            points = replace(points, plan=(*points.plan, SymmetricEnds(last.standardized)))
        return points.after(self._update)

    def mode(self, targets: Nodes) -> Result:
        """The most probable value of one discrete variable."""
        return self._discrete_marginal(targets).mode().after(self._update)

    def evidence(self) -> Result:
        return find_evidence(self.context)

    def distribution(self, targets: Nodes) -> Result:
        match targets:
            case [Index() as entry] if named := entry_distribution(self._density, entry):
                result = Result(named.left, Amount(named.dist), named.plan)
            case [formula] if not isinstance(formula, Name | Index):
                result = self._distribution_of_formula(formula)
            case _:
                result = self._distribution_of_variables(targets)
        return result.after(self._update)

    def independent(self, targets: Nodes) -> Result:
        variables = self.context.model.variables
        if all(
            isinstance(x, Name) and x.text in variables and not variables[x.text].discrete for x in targets
        ):
            return self._factorizes(targets)
        return super().independent(targets)

    def _factorizes(self, targets: Sequence[Node]) -> Result:
        """1 if the density of the continuous variables is a product of a factor for each, and else 0."""
        context, names = self.context, names_in(*targets)
        joint = context.joint(names)
        integrands, others = self._density.integrands(joint), [x for x in joint.unknowns if x not in names]
        marginal = add_integrals([integrate(context, x.formula, others, x.limits) for x in integrands]).amount
        if marginal.exact is None or not set(names_in(marginal.exact)) <= set(names):
            raise NeedsNumbers("independence")
        symbols = list(map(context.scope, targets))
        kernel = context.kernel(context.expr(marginal.exact), symbols)
        links = [context.scope.show(basis) for basis in kernel.terms if basis.free_symbols >= set(symbols)]
        links += (limit for x in integrands for limit in x.limits if set(names_in(limit)) >= set(names))
        left = Ask("p", tuple(targets), self.given)
        rule = Factorize(left, kernel_formula(kernel, context.scope), tuple(links))
        return Result(replace(left, head="independent"), yes_or_no(not links), (*self._update, rule))

    def _discrete_marginal(self, targets: Sequence[Node]) -> DiscreteMarginal:
        match targets:
            case [Name() as target]:
                return DiscreteMarginal(self._density, target)
        cause = f"this {self.context.query.kind} cannot be derived"
        raise Unsupported(cause, "Ask for the posterior of one variable.")

    def _distribution_of_formula(self, formula: Node) -> Result:
        name, found = change_variables(self._density, formula, needs_closed_form=True)
        if isinstance(found, Named):
            return Result(found.left, Amount(found.dist), found.plan)
        return Result(
            Ask("p", (name,), self.given), Amount(found.formula), found.plan, support=found.interval
        )

    def _distribution_of_variables(self, targets: Sequence[Node]) -> Result:
        context, density, names = self.context, self._density, names_in(*targets)
        if not all(isinstance(target, Name) and context.random_in(target) for target in targets):
            cause = f"the distribution of {unicode(Vector(tuple(targets)))[1:-1]} cannot be derived"
            remedy = "Ask for the posterior of the variable itself, or for P, E or Var of the formula."
            raise Unsupported(cause, remedy)
        if not set(names) <= set(context.joint(names).unknowns):
            if len(names) > 1:
                cause = "a joint table with continuous unknowns cannot be derived"
                raise Unsupported(cause, "Ask about each variable in turn.")
            if context.model.variables[names[0]].yes_no:
                return yes_no_distribution(density, Name(names[0]))
            return tabulate(density, Name(names[0]))
        left, found = Ask("p", tuple(targets), self.given), marginal_of(density, names)
        if isinstance(found, Named):
            return Result(left, Amount(found.at_point), found.plan)
        return Result(left, Amount(found.exact or found.formula), found.plan, support=found.interval)

    @cached_property
    def _data(self) -> Joint:
        return self.context.joint()

    @cached_property
    def _density(self) -> PosteriorDensity:
        density = PosteriorDensity(self.context, self._data, self._conjugate)
        if density.needs_normalizing and not self.context.with_numbers:
            # Such integrals are shorter with the numbers in, and any symbols left are carried along.
            raise NeedsNumbers("the posterior")
        return density

    @property
    def _update(self) -> Plan:
        return self._conjugate.plan if self._conjugate else ()

    @cached_property
    def _conjugate(self) -> Named | None:
        """The posterior of the one unknown behind the data, if it is a member of a family."""
        if self.context.with_numbers:
            return self._conjugate_from_general() or update_conjugately(self.context, self._data)
        try:
            named = update_conjugately(self.context, self._data)
        except NeedsNumbers:
            return None
        return replace(named, plan=(InGeneral(named.plan),)) if named else None

    def _conjugate_from_general(self) -> Named | None:
        named = self._general._conjugate if self._general and sole_unknown(self._data) else None
        if named is None:
            return None
        numbers = self.context.numbers
        if open_conditions(conditions_of(named.plan), numbers) != ():
            return None
        if open_conditions(orderings_of(named.plan), numbers) is None:
            return None
        filling = put_in_numbers(named.left, named.at_point, numbers, self.context.scope, is_answer=False)
        assert isinstance(filling.result, Dist)
        return replace(named, dist=replace(filling.result, point=None), plan=(*named.plan, filling))
