"""Which working a question about weights needs."""

from contextlib import suppress
from functools import cached_property

from symbayes.engine.forms import Form, Method
from symbayes.engine.maxima.general import unknowns_of
from symbayes.engine.maxima.likelihoods import LikelihoodFunction
from symbayes.engine.regression.covariance import CovarianceEstimate
from symbayes.engine.regression.gaussian import NotGaussian
from symbayes.engine.regression.matrices import Singular
from symbayes.engine.regression.penalties import LossFunction, PenaltyStrength
from symbayes.engine.regression.posterior import (
    GaussianModel,
    GaussianPosterior,
    gaussian_model,
    is_linear_gaussian,
)
from symbayes.engine.regression.ridge import least_squares_fit
from symbayes.engine.regression.unknown_noise import unknown_noise_posterior
from symbayes.errors import Refusal, Unsupported
from symbayes.expr.tree import Name
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.plan.regression.posterior import NormalSummary
from symbayes.plan.rule import Solution


class Regression(Method):
    """Tries a closed form, then a linear-Gaussian posterior, and last a search."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        query = form.query
        self._estimated = unknowns_of(form) if query.traits.is_maximum else ()
        self._suits_a_gaussian = query.kind != "independent"
        self._is_joint_maximum = bool(self._estimated) and (
            query.kind == "mle" or all(isinstance(target, Name) for target in query.targets)
        )

    def solve(self, problem: Problem) -> Solution:
        if self._closed_form:
            return self._closed_form.solve(problem)
        kind = problem.query.kind
        if self._gaussian:
            with suppress(NotGaussian):
                return _answer_query(GaussianPosterior(problem, self._gaussian))
        elif self._estimated and not self._is_joint_maximum:
            cause = "the mode of one weight, or of a function of them, is not that of the whole list"
            raise Unsupported(cause, f"Ask for map({self._estimated[0]} | ...).")
        if self._is_joint_maximum:
            return self._search.solve(problem)
        if self._suits_a_gaussian and (posterior := unknown_noise_posterior(problem)):
            with suppress(NotGaussian):
                return _answer_query(posterior)
        raise Unsupported(
            f"{kind} is derived for a list of unknowns only if all is Normal, linear and of known spread",
            "Ask for map(...), which needs no integral.",
        )

    @cached_property
    def _closed_form(self) -> Method | None:
        form, estimated = self.form, self._estimated
        match form.query.kind:
            case "likelihood" | "log_likelihood":
                return LikelihoodFunction(form)
            case "loss":
                return LossFunction(form, unknowns_of(form))
            case "penalty":
                return PenaltyStrength(form, unknowns_of(form))
        if any(len(axes_of(form.model).get(name, ())) > 1 for name in estimated):
            return CovarianceEstimate(form, estimated)
        return least_squares_fit(form, estimated) if self._is_joint_maximum else None

    @cached_property
    def _gaussian(self) -> GaussianModel | None:
        if self._suits_a_gaussian and is_linear_gaussian(self.form, self._estimated):
            return gaussian_model(self.form, self._estimated)
        return None

    @cached_property
    def _search(self) -> Method:
        from symbayes.engine.regression.descent import GradientSearch  # SciPy is slow to import

        return GradientSearch(self.form, self._estimated)


METHOD = Regression


def _answer_query(posterior: GaussianPosterior) -> Solution:
    query = posterior.problem.query
    try:
        found = posterior.mode(query.targets) if query.traits.is_maximum else posterior.answer_query()
    except Singular:
        cause = "the data do not single out the unknowns: the posterior is flat along a ridge, and improper"
        raise Refusal(cause, "Give every unknown a prior, or drop a column.") from None
    return Solution((*found.plan, NormalSummary()) if posterior.is_normal else found.plan, found.answer)
