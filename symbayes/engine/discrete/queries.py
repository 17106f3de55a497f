"""The entry to this package: a question about the likelihood, or else one to the posterior."""

from collections.abc import Callable
from functools import partial

from symbayes.engine.discrete import estimates
from symbayes.engine.discrete.facts import Facts
from symbayes.engine.discrete.posterior import DiscretePosterior
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.reuse import SharedWork
from symbayes.engine.forms import Form, Method
from symbayes.model.structure import Problem
from symbayes.plan.rule import Solution

_ABOUT_THE_LIKELIHOOD: dict[str, Callable[[Quantity, Facts], Solution]] = {
    "mle": estimates.maximum_likelihood,
    "likelihood": estimates.likelihood,
    "log_likelihood": partial(estimates.likelihood, in_logs=True),
}


class DiscreteMethod(Method):
    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._shared = SharedWork(form)

    def solve(self, problem: Problem) -> Solution:
        query, posterior = problem.query, DiscretePosterior(problem, self._shared)
        if query.kind in _ABOUT_THE_LIKELIHOOD:
            return posterior.estimate(query.kind, query.targets, _ABOUT_THE_LIKELIHOOD[query.kind]).solution
        return posterior.answer_query().solution


METHOD = DiscreteMethod
