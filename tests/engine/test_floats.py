import numpy as np
import pytest
import sympy
from scipy import special

from symbayes.engine.floats import float_function
from symbayes.errors import Unsupported

t, n, i = sympy.symbols("t n i")
x = sympy.IndexedBase("x")[i]


def at(expr, value, known=None):
    with np.errstate(all="ignore"):
        return float_function(expr, known or {})({t: np.array([[value]])}).item()


@pytest.mark.parametrize(
    ("expr", "value", "expected"),
    [
        (sympy.log(sympy.gamma(t)), 500.0, special.gammaln(500)),
        (sympy.log(sympy.factorial(t)), 500.0, special.gammaln(501)),
        (sympy.log(sympy.beta(t, 2 * t)), 900.0, special.betaln(900, 1800)),
        (sympy.log(sympy.binomial(t, 1000)), 3000.0, -np.log(3001) - special.betaln(1001, 2001)),
        (sympy.log(1 + sympy.exp(t)), 1000.0, 1000),
        (t * sympy.log(t), 0.0, 0),
        (1 / t, 0.0, np.inf),
        (2 ** (t * t) + (2 * t) ** -t, 2.0, 16 + 1 / 16),
        (sympy.binomial(t, 2) + sympy.factorial(t) + sympy.beta(t, 2), 2.5, 1.875 + 3.32335097 + 4 / 35),
        (sympy.polygamma(0, t) + sympy.erf(t) + sympy.Max(t, 3), 1.0, -np.euler_gamma + special.erf(1) + 3),
        (sympy.pi, 1.0, np.pi),
    ],
)
def test_values_that_plain_floats_would_lose(expr, value, expected):
    assert at(expr, value) == pytest.approx(expected)


def test_sums_and_products_run_over_the_observations():
    known = {x: np.array([1.0, 2.0, 6.0])}
    between = sympy.Piecewise((x, (x > t) & (t > 0)), (0, True))
    assert at(sympy.Sum(between, (i, 1, n)), 1.5, known) == 8
    assert at(sympy.Product(x + t, (i, 1, n)), 1.0, known) == 42


def test_a_name_is_never_code():
    log, text = sympy.Symbol("log"), sympy.Symbol("1/0")
    assert at(sympy.log(t) + log * text, 1.0, {log: np.array([2.0]), text: np.array([3.0])}) == 6
    with pytest.raises(Unsupported):
        float_function(sympy.Function("print")(t), {})
