"""The test that a density which a user wrote for data integrates to 1."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from random import Random

from symbayes.distributions.densities import density_of
from symbayes.distributions.forms import is_kernel
from symbayes.errors import InputError, Refusal
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.tree import Dist, Name, Node, names_in
from symbayes.model.structure import Model, Problem
from symbayes.verify.points import random_point

_POINT = Name("(point)")
_ERROR = 1e-4


def require_normalized(problem: Problem) -> None:
    """Raises InputError where a constant is missing. One that holds a parameter changes the likelihood."""
    model = problem.model
    for name in problem.query.observed:
        if not _is_always_normalized(model, name):
            _require_at(model, name, {k: v for k, v in problem.values.items() if k not in model.variables})


@lru_cache(maxsize=256)
def _is_always_normalized(model: Model, name: str) -> bool:
    """Whatever the numbers, so that the versions of an exercise need no test of their own."""
    try:
        _require_at(model, name, {})
    except InputError:
        return False
    return True


def _require_at(model: Model, name: str, values: Mapping[str, Node]) -> None:
    """At one random point that has these values."""
    variable = model.variables[name]
    dist = variable.distribution
    if not (isinstance(dist, Dist) and is_kernel(dist)):
        return
    (_, low, high, _), formula = dist.args, density_of(dist, _POINT)
    assert formula is not None
    try:
        at = random_point(model, Random(1), values) | {variable.index or "": Fraction(1)}
        total = Evaluator(at).real(tree.Integral(formula, _POINT, low, high))
    except (Refusal, Undefined, Unknown):
        return
    if abs(total - 1) > _ERROR:
        used = [
            f"{other} = {float(at[other]):.3g}"
            for other in names_in(dist)
            if other != name and isinstance(at.get(other), Fraction)
        ]
        cause = f"a density for data must integrate to 1, but that of {name} integrates to {float(total):.4g}"
        remedy = "Divide it by its integral, which may depend on the parameters. For counts, use a family."
        raise InputError(cause + (f" at {', '.join(used)}" if used else ""), remedy, dist.at)
