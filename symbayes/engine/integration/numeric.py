"""The integral, distribution function and quantiles of a formula in one unknown, by quadrature.

Heights are worked out to 50 digits and handed to `quad`. In floats, `tanhsinh` misses the mass within
rounding of an end where the density is infinite, such as Beta(0.1, 0.2)'s, and does not settle across a kink.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
import sympy

from symbayes.distributions.bijectors import biject_to
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.integration.exact import Diverges
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Real, Undefined, Value, mp, real
from symbayes.expr.evaluate import Evaluator, evaluate
from symbayes.expr.symbolic import Converter
from symbayes.expr.tree import Name, Node, names_in

_SEARCH_GRID = np.linspace(-24, 24, 61) + 0.01
_DEEPEST = 100.0
"""Closer to an end than exp(−100), 50 digits no longer tell a point from it."""


def as_function(
    formula: Node, unknown: str, data: Mapping[str, Value] | None = None
) -> Callable[[Real | float], Real]:
    """The formula as a function of the unknown. Constants are worked out once, long products by floats."""
    values: dict[str, Value] = {}
    products: dict[str, Callable[[Real | float], Real]] = {}

    def name_parts(node: Node) -> Node:
        if data and isinstance(node, tree.Reduction):
            name = f"[{len(products)}]"
            products[name] = _over_the_data(node, unknown, data)
        elif names_in(node) or isinstance(node, tree.Relation):
            return tree.rebuilt(node, name_parts)
        else:
            name = f"({len(values)})"
            values[name] = real(evaluate(node))
        return Name(name)

    body, evaluator = name_parts(formula), Evaluator(values)

    def function(x: Real | float) -> Real:
        values[unknown] = mp.mpf(x)
        try:
            values.update({name: product(x) for name, product in products.items()})
            return real(evaluator(body))
        except (Undefined, Refusal):
            # Far out, where an exponent passes its limit, a proper density has long been negligible.
            return mp.zero

    return function


def _over_the_data(
    node: tree.Reduction, unknown: str, data: Mapping[str, Value]
) -> Callable[[Real | float], Real]:
    from symbayes.engine.integration.logs import data_columns, log_function

    symbol = sympy.Symbol(unknown, real=True)
    expr = Converter({Name(unknown): symbol})(node)
    function = log_function(expr, data_columns(expr, data))

    def value(x: Real | float) -> Real:
        with np.errstate(all="ignore"):
            log, sign = (np.ravel(part)[0] for part in function({symbol: np.array([[float(x)]])}))
        return mp.exp(log) * sign if np.isfinite(log) else mp.zero

    return value


class NumericDensity:
    """A formula between two ends, whose integral need not be 1. Raises `Diverges` if that is infinite.

    The range is cut ever more widely around the peak, so that no piece hides a narrow one. Heights are
    divided by the peak's, so that nothing underflows. `error` is relative.
    """

    def __init__(
        self,
        formula: Node,
        unknown: str,
        interval: Interval,
        data: Mapping[str, Value] | None = None,
        error: float = 1e-11,
    ) -> None:
        self.height = as_function(formula, unknown, data)
        self.low, self.high = (float(real(evaluate(end))) for end in interval)
        self._error = error
        peak = self._find_peak()
        self._scale = abs(self.height(peak)) or mp.one
        self._cuts = sorted(
            {self.low, peak, self.high, *self._cuts_from(peak, -1), *self._cuts_from(peak, 1)}
        )
        self._require_finite(peak)
        self._pieces = [self._integrate(low, high) for low, high in pairwise(self._cuts)]

    @property
    def total(self) -> Real:
        """The integral. It is zero where the pieces cancel to within their error."""
        total = math.fsum(self._pieces)
        return total * self._scale if abs(total) > self._error * sum(map(abs, self._pieces)) else mp.zero

    def cdf(self, x: float) -> float:
        """The proportion of the integral that lies below x."""
        below = [piece for piece, end in zip(self._pieces, self._cuts[1:], strict=True) if end <= x]
        start = self._cuts[len(below)]
        if start < x < self.high:
            below.append(self._integrate(start, x))
        return math.fsum(below) / math.fsum(self._pieces)

    def _survival(self, x: float) -> float:
        """The proportion above x. A small one would be lost in 1 − cdf."""
        above = [piece for piece, start in zip(self._pieces, self._cuts, strict=False) if start >= x]
        end = self._cuts[-1 - len(above)]
        if self.low < x < end:
            above.append(self._integrate(x, end))
        return math.fsum(above) / math.fsum(self._pieces)

    def quantile(self, level: float | Fraction) -> float:
        from scipy.optimize import brentq

        tail, tail_at, order = (level, self.cdf, 1) if level <= 0.5 else (1 - level, self._survival, -1)
        total, sums = math.fsum(self._pieces), accumulate(self._pieces[::order])
        piece = next(k for k, beyond in enumerate(sums) if beyond / total >= tail)
        low, high = np.clip(sorted(self._cuts[::order][piece : piece + 2]), -1e300, 1e300)
        return float(brentq(lambda x: tail_at(x) - tail, low, high, xtol=1e-300, rtol=self._error / 10))

    def _find_peak(self) -> float:
        """The point with the most mass around it, which a spike at an end may not have."""
        from scipy.optimize import minimize_scalar

        onto, is_unbounded = biject_to(self.low, self.high), math.isinf(self.low) and math.isinf(self.high)

        def place(t: float) -> float:
            return float(onto(np.asarray(np.sinh(t) if is_unbounded else t)))

        def cost(t: float) -> float:
            mass = abs(self.height(place(t))) * (place(t + 1e-3) - place(t))
            return -float(mp.log(mass)) if mass else 1e300

        best = min(_SEARCH_GRID, key=cost)
        return place(minimize_scalar(cost, bounds=(best - 0.8, best + 0.8), options={"xatol": 1e-6}).x)

    def _cuts_from(self, peak: float, direction: int) -> list[float]:
        """Points ever further from the peak, from where the height starts to change until nothing is left."""
        cuts: list[float] = []
        step = 1e-8 * (abs(peak) or 1)
        while self.low < (x := peak + direction * step) < self.high and step < 1e12 * (abs(peak) + 1):
            height = abs(self.height(x)) / self._scale
            if cuts or not 0.7 < height < 1.4:
                cuts.append(x)
            if height < self._error * 1e-7:
                break
            step *= 5
        return cuts

    def _require_finite(self, peak: float) -> None:
        """Raise `Diverges` unless height times distance dies away towards each end."""
        for end in (self.low, self.high):
            if math.isinf(end):
                origin, side, gaps = 0.0, math.copysign(1, end), (mp.mpf(10) ** 8, mp.mpf(10) ** 16)
            else:
                origin, side, gaps = end, math.copysign(1, peak - end), (mp.mpf(10) ** -8, mp.mpf(10) ** -16)
            near, nearer = (abs(self.height(origin + side * gap)) * gap for gap in gaps)
            if nearer > 0.9 * near:
                raise Diverges

    def _integrate(self, low: float, high: float) -> float:
        """The integral over part of one piece, in units of the peak's height."""

        if math.isinf(low) != math.isinf(high):
            # By the log of the distance, a tail that falls only as a power falls exponentially.
            start, side = (high, -1) if math.isinf(low) else (low, 1)
            unit = abs(start) + 1
            return self._integrate_by_depth(self._by_depth(start - side * unit, side * unit, outwards=True))
        if (low == self.low) != (high == self.high):
            end, reach = (low, high - low) if low == self.low else (high, low - high)
            by_depth = self._by_depth(end, reach, outwards=False)
            if abs(by_depth(20.0)) > 1e-4 * abs(by_depth(10.0)):  # the height is infinite at the end
                return self._integrate_by_depth(by_depth)
        return self._quad(lambda x: float(self.height(x) / self._scale), low, high)

    def _by_depth(self, origin: float, reach: float, outwards: bool) -> Callable[[float], float]:
        """The integrand per unit of log distance from the origin, going from origin + reach."""

        def integrand(depth: float) -> float:
            offset = reach * mp.exp(depth if outwards else -depth)
            return float(self.height(origin + offset) * abs(offset) / self._scale)

        return integrand

    def _integrate_by_depth(self, integrand: Callable[[float], float]) -> float:
        integral = self._quad(integrand, 0.0, _DEEPEST)
        last, before = integrand(_DEEPEST), integrand(_DEEPEST - 1)
        if 0 < abs(last) < abs(before):
            integral += last / math.log(abs(before / last))  # what lies deeper still falls as a power
        return integral

    def _quad(self, function: Callable[[float], float], low: float, high: float) -> float:
        from scipy.integrate import quad

        width = min((b - a for a, b in pairwise(self._cuts) if math.isfinite(b - a)), default=1.0)
        integral, error, *_ = quad(
            function,
            low,
            high,
            epsabs=self._error * width / 100,
            epsrel=self._error,
            limit=200,
            full_output=1,
        )
        if error > 1000 * self._error * max(abs(integral), width):
            raise Unsupported("an integral does not settle numerically", "Try a prior with lighter tails.")
        return float(integral)
