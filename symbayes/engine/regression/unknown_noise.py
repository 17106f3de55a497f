"""Bayesian linear regression whose noise variance is unknown too, and scales the prior on the weights."""

from fractions import Fraction
from functools import cached_property

from symbayes.engine.queries.results import Amount, Result
from symbayes.engine.regression.gaussian import NotGaussian, is_normal, quadratic
from symbayes.engine.regression.posterior import GaussianModel, GaussianPosterior, Moments, as_one
from symbayes.expr.arithmetic import Value, divide, is_array, times
from symbayes.expr.build import ONE, call
from symbayes.expr.evaluate import Unknown
from symbayes.expr.literals import exact_node, readable_node
from symbayes.expr.tree import Dist, Name, Node, names_in
from symbayes.model.problems import relevant
from symbayes.model.structure import Problem
from symbayes.plan.regression import posterior as rules
from symbayes.plan.rule import Plan
from symbayes.queries import Nodes


class UnknownNoisePosterior(GaussianPosterior):
    """Normal given the `noise`, which is InverseGamma. The Normal part is worked out at a noise of 1."""

    is_normal = False

    def __init__(self, problem: Problem, model: GaussianModel, noise: Name, prior: Dist) -> None:
        super().__init__(problem, model)
        self._noise, self._prior = noise, prior
        self.numbers.learn(noise, ONE, Fraction(1))

    @cached_property
    def plan(self) -> Plan:
        return (self._update,)

    @cached_property
    def _update(self) -> rules.InverseGammaUpdate:
        if self._solved is None:
            raise NotGaussian
        (layout, joint), evaluate = self._solved, self.numbers.evaluate
        try:
            doubled = evaluate.where({self._noise.text: Fraction(2)})
            halved = quadratic(self.problem.model, self.model.variables, layout, doubled)
            size, (shape, scale) = self._observations(), map(evaluate.scalar, self._prior.args)
        except Unknown:
            raise NotGaussian from None
        shape, scale = shape + Fraction(size, 2), scale + joint.minimum / 2
        if (joint.precision != 2 * halved.precision).any() or shape <= 1:
            raise NotGaussian
        left = self._ask("posterior", self._noise)
        return rules.InverseGammaUpdate(left, self._noise, size, joint.minimum, shape, scale)

    def distribution(self, targets: Nodes) -> Result:
        target, update = as_one(targets), self._update
        if target == self._noise:
            dist = Dist(self._prior.family, (exact_node(update.shape), exact_node(update.scale)))
            return self._result("posterior", targets, Amount(dist), ())
        mean, variance = self._at_unit_noise(target)
        if is_array(mean):
            raise NotGaussian
        width = call("sqrt", exact_node(divide(times(variance, update.scale), update.shape)))
        dist = Dist("StudentT", (exact_node(2 * update.shape), exact_node(mean), width))
        rule = rules.ScaleMixture(self._ask("posterior", target), dist, self._noise)
        return self._result("posterior", targets, Amount(dist), (rule,))

    def expectation(self, targets: Nodes) -> Result:
        target = as_one(targets)
        left = self._ask("E", target)
        if target == self._noise:
            return self._moment(rules.NoiseMean(left, self._noise_mean))
        return self._moment(rules.MeanAtAnyNoise(left, self._at_unit_noise(target)[0], self._noise))

    def variance(self, targets: Nodes) -> Result:
        target = as_one(targets)
        variance = times(self._at_unit_noise(target)[1], self._noise_mean)
        return self._moment(rules.VarianceAtMeanNoise(self._ask("Var", target), variance, self._noise))

    def _moment(self, rule: rules.NoiseMean | rules.MeanAtAnyNoise | rules.VarianceAtMeanNoise) -> Result:
        return Result(rule.left, Amount(readable_node(rule.value), rule.value), (*self.plan, rule))

    def evidence(self) -> Result:
        raise NotGaussian

    def _moments(self, target: Node) -> Moments:
        """No target is Normal, so modes, quantiles and probabilities do not follow from its moments."""
        raise NotGaussian

    @property
    def _noise_mean(self) -> Value:
        return divide(self._update.scale, self._update.shape - 1)

    def _at_unit_noise(self, target: Node) -> tuple[Value, Value]:
        if self._solved is None or self._noise.text in names_in(target):
            raise NotGaussian
        try:
            return self._moment_values(target, *self._solved)
        except Unknown:
            raise NotGaussian from None


def unknown_noise_posterior(problem: Problem) -> UnknownNoisePosterior | None:
    """The posterior, or None unless every variable is Normal but for one InverseGamma."""
    model, query = problem.model, problem.query
    variables = [model.variables[name] for name in relevant(model, query)]
    normals = [variable for variable in variables if is_normal(variable, set())]
    match [(Name(v.name), v.distribution) for v in variables if v not in normals]:
        case [(noise, Dist("InverseGamma") as prior)] if not (query.events or model.assumptions):
            hidden = tuple(variable.name for variable in normals if variable.name not in query.observed)
            return UnknownNoisePosterior(problem, GaussianModel(normals, hidden), noise, prior)
    return None
