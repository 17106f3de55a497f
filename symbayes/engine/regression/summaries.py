"""Each kind of query, put to a linear-Gaussian posterior."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from symbayes.answer import numeric_answer
from symbayes.engine.regression.matrices import Singular
from symbayes.engine.regression.posterior import GaussianPosterior
from symbayes.errors import Refusal
from symbayes.expr.arithmetic import array, as_scalar, real
from symbayes.expr.build import number
from symbayes.expr.tree import Node, Vector
from symbayes.plan.regression.posterior import CentralInterval, NormalQuantile, NormalSummary
from symbayes.plan.rule import Solution

_USUAL_LEVEL = number(Fraction(19, 20))


def _interval(posterior: GaussianPosterior, target: Node) -> Solution:
    level = posterior.numbers.value(posterior.problem.query.options.get("level", _USUAL_LEVEL))
    if level is None or not 0 < real(level) < 1:
        raise Refusal("the level must be a number between 0 and 1", "Write level = 95%.")
    (low,), (high,) = (posterior.quantile(target, (1 + side * as_scalar(level)) / 2).plan for side in (-1, 1))
    assert isinstance(low, NormalQuantile) and isinstance(high, NormalQuantile)
    return Solution((CentralInterval(level, low, high),), numeric_answer(array([low.value, high.value])))


QUERIES: Mapping[str, Callable[[GaussianPosterior, Node], Solution]] = {
    "posterior": lambda posterior, target: posterior.distribution(target),
    "E": lambda posterior, target: posterior.expectation(target),
    "Var": lambda posterior, target: posterior.variance(target),
    "map": lambda posterior, target: posterior.mode(target),
    "mle": lambda posterior, target: posterior.mode(target),
    "P": lambda posterior, _: posterior.probability(posterior.problem.query.targets),
    "evidence": lambda posterior, _: posterior.evidence(),
    "interval": _interval,
}


def answer_query(posterior: GaussianPosterior) -> Solution:
    """The whole solution of the posterior's own query, whose kind is one of `QUERIES`."""
    query = posterior.problem.query
    try:
        found = QUERIES[query.kind](
            posterior, query.targets[0] if len(query.targets) == 1 else Vector(query.targets)
        )
        plan = found.plan if query.kind == "evidence" else (*posterior.plan, *found.plan)
    except Singular:
        cause = "the data do not single out the unknowns: the posterior is flat along a ridge, and improper"
        raise Refusal(cause, "Give every unknown a prior, or drop a column.") from None
    return Solution((*plan, NormalSummary()) if posterior.is_normal else plan, found.answer)
