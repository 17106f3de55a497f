"""Which working a question about weights needs."""

from symbayes.derivation import Derivation
from symbayes.engine.maxima.plans import unknowns_of
from symbayes.engine.regression import penalties
from symbayes.errors import Refusal
from symbayes.model.structure import Problem


def derive(problem: Problem) -> Derivation:
    kind = problem.query.kind
    if kind in ("loss", "penalty"):
        return (penalties.loss if kind == "loss" else penalties.penalty)(problem, unknowns_of(problem))
    raise Refusal("this question about weights cannot be derived")
