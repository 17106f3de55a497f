"""A sympy expression as a function of floats, for many points and many observations at once."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.core.function import AppliedUndef
from sympy.printing.numpy import SciPyPrinter

from symbayes.errors import Unsupported
from symbayes.expr.symbolic import Expr

Floats: TypeAlias = NDArray[np.float64]
Point: TypeAlias = Mapping[Expr, Floats]


def float_function(expr: Expr, known: Point) -> Callable[[Point], Floats]:
    """The expression as a function of a point, which gives an array for each symbol that is not `known`.

    The last axis of every array runs over the observations, and a sum or product is taken along it.
    `known` may hold any part of the expression, such as xᵢ. Logs are taken before anything can overflow.
    """
    # Only dummies reach the generated code, so no name of the user's is ever run.
    dummies = {part: sympy.Dummy() for part in (*known, *expr.atoms(sympy.Symbol))}
    anonymous = expr.xreplace(dummies)
    bare = anonymous.replace(sympy.Sum, _drop_limits).replace(sympy.Product, _drop_limits)
    inputs = [part for part, dummy in dummies.items() if bare.has(dummy)]
    function = sympy.lambdify(
        [dummies[part] for part in inputs],
        anonymous,
        modules=[_HELPERS],
        printer=_Printer({"fully_qualified_modules": False}),
        dummify=True,
        use_imps=False,
        docstring_limit=0,
    )
    return lambda point: np.asarray(function(*(known[x] if x in known else point[x] for x in inputs)))


def _drop_limits(body: Expr, *_: Expr) -> Expr:
    return sympy.UnevaluatedExpr(body)


def _multiply(*factors: Floats) -> Floats:
    """The product, in which 0 log 0 is 0, as it is in a density."""
    return reduce(lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b), factors)


_HELPERS = {
    "multiply": _multiply,
    "sum_over_draws": lambda terms: np.sum(terms, axis=-1, keepdims=True),
    "product_over_draws": lambda factors: np.prod(factors, axis=-1, keepdims=True),
    "all_of": lambda *tests: reduce(np.logical_and, tests),
    "any_of": lambda *tests: reduce(np.logical_or, tests),
    "logaddexp": np.logaddexp,
    "inf": math.inf,
    "nan": math.nan,
}


class _Printer(SciPyPrinter):  # type: ignore[misc]
    """SciPy's code, but for the forms that a density needs treated with care."""

    def _print(self, expr: Expr, **settings: object) -> str:
        if isinstance(expr, AppliedUndef | sympy.Indexed):
            return self._print_not_supported(expr)
        if isinstance(expr, sympy.Expr) and expr.is_number:
            return f"({float(expr) if expr.is_extended_real else math.nan!r})"
        return str(super()._print(expr, **settings))

    def _print_not_supported(self, expr: Expr) -> str:
        name = expr.func.__name__
        raise Unsupported(f"{name} cannot be worked out numerically", "Write the model without it.")

    def _call(self, function: str, *args: Expr) -> str:
        return f"{function}({', '.join(map(self._print, args))})"

    def _print_Mul(self, expr: Expr) -> str:
        return self._call("multiply", *expr.args)

    def _print_Add(self, expr: Expr) -> str:
        return f"({' + '.join(map(self._print, expr.args))})"

    def _print_Sum(self, expr: Expr) -> str:
        return self._call("sum_over_draws", expr.function)

    def _print_Product(self, expr: Expr) -> str:
        return self._call("product_over_draws", expr.function)

    def _print_And(self, expr: Expr) -> str:
        return self._call("all_of", *expr.args)

    def _print_Or(self, expr: Expr) -> str:
        return self._call("any_of", *expr.args)

    def _print_log(self, expr: Expr) -> str:
        inside = expr.args[0]
        match inside.func, inside.args:
            case sympy.exp, (x,):
                return f"({self._print(x)})"
            case sympy.gamma, (x,):
                return self._log_gammas(above=[x], below=[])
            case sympy.factorial, (x,):
                return self._log_gammas(above=[x + 1], below=[])
            case sympy.binomial, (n, k):
                return self._log_gammas(above=[n + 1], below=[k + 1, n - k + 1])
            case sympy.beta, (a, b):
                return self._log_gammas(above=[a, b], below=[a + b])
            case sympy.Add, (one, other) if one == 1 and other.func == sympy.exp:
                return self._call("logaddexp", sympy.S.Zero, other.args[0])
        return self._call(self._module_format("numpy.log"), inside)

    def _log_gammas(self, above: list[Expr], below: list[Expr]) -> str:
        log_gamma = self._module_format("scipy.special.gammaln")
        added = " + ".join(self._call(log_gamma, x) for x in above)
        return f"({' - '.join([added, *(self._call(log_gamma, x) for x in below)])})"
