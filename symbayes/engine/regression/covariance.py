"""The maximum likelihood estimate of a covariance matrix: the mean outer product of the deviations."""

from symbayes.answer import Answer
from symbayes.distributions.capabilities import scalar_power
from symbayes.engine.forms import Form, Method
from symbayes.engine.maxima.answers import hat_of
from symbayes.engine.regression.gaussian import draw_of, is_normal
from symbayes.engine.regression.losses import derive_loss
from symbayes.engine.regression.matrices import Singular, determinant, inverted, transposed
from symbayes.engine.statistics import Numbers
from symbayes.errors import Refusal, Unsupported, in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import array, as_array, as_floats, entries
from symbayes.expr.build import ONE, TWO, mul, neg, sub
from symbayes.expr.literals import readable_node
from symbayes.expr.tree import Dist, Name, Node, Reduction, Vector, names_in
from symbayes.model.structure import Problem, Variable
from symbayes.plan.maxima.closed_form import Solved
from symbayes.plan.regression.estimates import BiasedCovariance, FromData, SampleCovariance, SampleMean
from symbayes.plan.rule import InGeneral, Solution


class CovarianceEstimate(Method):
    """The MLE of a multivariate Normal's covariance, and of its mean if that is asked for too."""

    def __init__(self, form: Form, unknowns: tuple[str, ...]) -> None:
        super().__init__(form)
        sample, mean, covariance = _sample(form, unknowns)
        index, count = Name(sample.index or ""), Name(form.model.count_of(sample.name) or "")
        self._unknowns, self._count, self._covariance = unknowns, count, covariance
        draw, plan = draw_of(sample), derive_loss(form.model, form.query, unknowns).plan

        def summed(body: Node) -> Node:
            return Reduction("sum", body, index, ONE, count)

        self._formulas: dict[Node, Node] = {}
        centre = mean
        if mean in form.query.targets:
            self._formulas[mean], centre = mul(tree.Div(ONE, count), summed(draw)), hat_of(mean)
            gradient = neg(mul(inverted(covariance), summed(sub(draw, mean))))
            plan += (SampleMean(mean, gradient, Solved(centre, self._formulas[mean])),)
        scatter = summed(mul(sub(draw, centre), transposed(sub(draw, centre))))
        gradient = sub(mul(tree.Div(ONE, TWO), scatter), mul(tree.Div(count, TWO), covariance))
        solved = Solved(hat_of(covariance), mul(tree.Div(ONE, count), scatter))
        self._opening = InGeneral((*plan, SampleCovariance(inverted(covariance), gradient, solved)))
        inner_index = {index.text: Name("j" if index.text != "j" else "l")}
        written_centre = tree.substitute(self._formulas.get(mean, mean), inner_index)
        self._formulas[covariance] = tree.replace_parts(solved.formula, {centre: written_centre})

    def solve(self, problem: Problem) -> Solution:
        targets, numbers = problem.query.targets, Numbers(problem, self._unknowns)
        results = ((target, numbers.value(formula)) for target, formula in self._formulas.items())
        values = {target: value for target, value in results if value is not None}
        if len(values) < len(self._formulas):
            parts = tuple(numbers.fill(self._formulas[target]).node for target in targets)
            answer = Answer(Vector(parts) if len(parts) > 1 else parts[0], None, kind="interior")
            return Solution((self._opening, BiasedCovariance(self._count, is_flattened=False)), answer)
        try:
            determinant(as_array(values[self._covariance]))
        except Singular:
            cause = "the data do not vary in every direction, so the likelihood is unbounded"
            raise Refusal(cause, "Give more observations than there are dimensions.") from None
        is_flattened = len(targets) > 1
        value = array(entries(*(values[t] for t in targets))) if is_flattened else values[targets[0]]
        found = FromData(tuple((hat_of(target), each) for target, each in values.items()))
        plan = (self._opening, found, BiasedCovariance(self._count, is_flattened))
        return Solution(plan, Answer(readable_node(value), as_floats(value), kind="interior"))


def _sample(form: Form, unknowns: tuple[str, ...]) -> tuple[Variable, Node, Node]:
    """The sample with its mean and covariance, if the query asks for nothing but those."""
    query = form.query
    sample = form.model.variables[query.observed[0]] if len(query.observed) == 1 else None
    if sample and sample.index and query.kind == "mle" and not (query.events or query.summaries):
        match dist := sample.distribution:
            case Dist(_, (mean, Name() as covariance)) if is_normal(sample, set()) and not scalar_power(dist):
                is_plain = mean in query.targets or {*names_in(mean)}.isdisjoint((*unknowns, *sample.parents))
                if is_plain and {*query.targets} <= {mean, covariance}:
                    return sample, mean, covariance
    cause = f"the maximum over {in_prose(unknowns)} cannot be derived, since it includes a matrix"
    remedy = "Only the mle of a MultivariateNormal's mean and covariance can. Ask for loss(...)."
    raise Unsupported(cause, remedy)
