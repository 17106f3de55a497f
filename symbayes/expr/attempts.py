"""Calling the algorithms of sympy that may give up."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from sympy import PoleError, PrecisionExhausted
from sympy.polys.polyerrors import BasePolynomialError

from symbayes.errors import Unsupported

P = ParamSpec("P")
T = TypeVar("T")

# A TypeError is its way to say that it cannot order two expressions.
_FAILURES = (BasePolynomialError, NotImplementedError, PoleError, PrecisionExhausted, TypeError, ValueError)


def attempt(algorithm: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """The result, or `Unsupported`. Pass sympy's own function, so that no bug of ours is caught."""
    try:
        return algorithm(*args, **options)
    except _FAILURES as failure:
        remedy = "Give numbers for the symbols, or ask a simpler question."
        raise Unsupported("the algebra here has no closed form that can be found", remedy) from failure
