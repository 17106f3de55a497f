"""An identity derived by the engine and confirmed by the oracle. Nothing else may be shown."""

from functools import cache

from symbayes.derivation import Derivation
from symbayes.engine.identities import identity
from symbayes.model.structure import Problem
from symbayes.narration.narrator import Narrator
from symbayes.verify.oracle.confirm import confirm_working


@cache
def proved(name: str) -> tuple[Problem, Derivation]:
    """With the problem that it was tested in, by which `check` can verify it again."""
    problem, solution = identity(name)
    derivation = Narrator().tell(problem, solution)
    confirm_working(problem, derivation.items)
    return problem, derivation
