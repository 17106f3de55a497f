"""Areas and quantiles of a derived formula in one unknown, where they have no closed form."""

import math
from collections.abc import Callable, Mapping
from itertools import pairwise

import sympy

from symbayes.engine.bounds import Interval
from symbayes.engine.integration.exact import Diverges
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, Value, mp, real
from symbayes.notation.evaluate import Evaluator, evaluate
from symbayes.notation.symbolic import Converter
from symbayes.notation.tree import Name, Node, names_in

_GRID = 60
_DEEPEST = 100.0
"""Closer to an end than exp(−100), 50 digits no longer tell a point from it."""


def as_function(
    formula: Node, unknown: str, data: Mapping[str, Value] | None = None
) -> Callable[[Value], Value]:
    """The parts that do not hold the unknown are worked out once, and long products by floats."""
    values: dict[str, Value] = {}
    products: dict[str, Callable[[Value], Value]] = {}

    def folded(node: Node) -> Node:
        if data and isinstance(node, tree.Big):
            products[name := f"[{len(products)}]"] = _over_the_data(node, unknown, data)
            return Name(name)
        if names_in(node) or isinstance(node, tree.Relation):
            return tree.rebuilt(node, folded)
        name = f"({len(values)})"
        values[name] = real(evaluate(node))
        return Name(name)

    body, evaluator = folded(formula), Evaluator(values)

    def function(x: Value) -> Value:
        values[unknown] = mp.mpf(x)
        try:
            values.update({name: product(x) for name, product in products.items()})
            return real(evaluator(body))
        except (Undefined, Refusal):
            # Far out, where an exponent passes its limit, a proper density has long been negligible.
            return mp.zero

    return function


def _over_the_data(node: tree.Big, unknown: str, data: Mapping[str, Value]) -> Callable[[Value], Value]:
    import numpy as np

    from symbayes.engine.integration.cubature import columns_in, signed

    point = sympy.Symbol(unknown, real=True)
    expr = Converter({Name(unknown): point})(node)
    function = signed(expr, columns_in(expr, data))

    def value(x: Value) -> Value:
        with np.errstate(all="ignore"):
            log, sign = (np.ravel(part)[0] for part in function({point: np.array([[float(x)]])}))
        return mp.exp(log) * sign if np.isfinite(log) else mp.zero

    return value


class Profile:
    """Heights are held at any magnitude and divided by the peak's, so that nothing underflows."""

    def __init__(
        self,
        formula: Node,
        unknown: str,
        interval: Interval,
        error: float = 1e-11,
        data: Mapping[str, Value] | None = None,
    ) -> None:
        """`error` is relative. A figure can do with a far larger one than an answer."""
        self.error = error
        self.height = as_function(formula, unknown, data)
        self.low, self.high = (float(real(evaluate(end))) for end in interval)
        peak = self._peak()
        self.scale = abs(self.height(peak)) or mp.one
        self.cuts = sorted({self.low, peak, self.high, *self._spreading(peak, -1), *self._spreading(peak, 1)})
        self._check_ends(peak)
        self.pieces = [self._between(a, b) for a, b in pairwise(self.cuts)]

    @property
    def total(self) -> Value:
        """Zero where the pieces cancel to within their error."""
        total = math.fsum(self.pieces)
        return total * self.scale if abs(total) > self.error * sum(map(abs, self.pieces)) else mp.zero

    def _place(self, t: float) -> float:
        """From the whole line onto the interval."""
        if math.isinf(self.low):
            return math.sinh(t) if math.isinf(self.high) else self.high - math.exp(-t)
        if math.isinf(self.high):
            return self.low + math.exp(t)
        return self.low + (self.high - self.low) / (1 + math.exp(-t))

    def _peak(self) -> float:
        from scipy.optimize import minimize_scalar

        def depth(t: float) -> float:
            # Per unit of t, so that a spike at an end with little area under it is not taken for the peak.
            mass = abs(self.height(self._place(t))) * abs(self._place(t + 1e-3) - self._place(t))
            return -float(mp.log(mass)) if mass else 1e300

        best = min((24 * (2 * k / _GRID - 1) + 0.01 for k in range(_GRID + 1)), key=depth)
        return self._place(minimize_scalar(depth, bounds=(best - 0.8, best + 0.8), options={"xatol": 1e-6}).x)

    def _spreading(self, peak: float, direction: int) -> list[float]:
        """Cuts ever further from the peak, from where the curve starts to fall until nothing is left."""
        cuts: list[float] = []
        step = 1e-8 * (abs(peak) or 1)
        while self.low < (x := peak + direction * step) < self.high and step < 1e12 * (abs(peak) + 1):
            share = abs(self.height(x)) / self.scale
            cuts += [x] if not 0.7 < share < 1.4 or cuts else []
            if share < self.error * 1e-7:
                break
            step *= 5
        return cuts

    def _check_ends(self, peak: float) -> None:
        """Towards an end, height times distance must die away, or the area is infinite."""
        for end in (self.low, self.high):
            gaps = [mp.mpf(10) ** (k if math.isinf(end) else -k) for k in (8, 16)]
            start, sign = (
                (0, math.copysign(1, end)) if math.isinf(end) else (end, math.copysign(1, peak - end))
            )
            near, nearer = (abs(self.height(start + sign * gap)) * gap for gap in gaps)
            if nearer > 0.9 * near:
                raise Diverges

    def _between(self, low: float, high: float) -> float:
        from scipy.integrate import quad

        def share(x: Value) -> float:
            return float(self.height(x) / self.scale)

        def near_end(depth: float) -> float:
            """Per unit of log distance from the end, where the height may be infinite."""
            gap = (high - low) * mp.exp(-depth)
            return float(self.height(low + gap if low == self.low else high - gap) * gap / self.scale)

        at_an_end = math.isfinite(high - low) and (low == self.low) != (high == self.high)
        is_steep = at_an_end and abs(near_end(20.0)) > 1e-4 * abs(near_end(10.0))
        function, start, end = (near_end, 0.0, _DEEPEST) if is_steep else (share, low, high)

        width = min((b - a for a, b in pairwise(self.cuts) if math.isfinite(b - a)), default=1.0)
        area, error, *_ = quad(
            function, start, end, epsabs=self.error * width / 100, epsrel=self.error, limit=200, full_output=1
        )
        if error > 1000 * self.error * max(abs(area), width):
            raise Refusal("an integral does not settle numerically", "Try a prior with lighter tails.")
        if is_steep and 0 < (last := near_end(_DEEPEST)) < (before := near_end(_DEEPEST - 1)):
            area += last / math.log(before / last)  # what lies deeper still falls as a power
        return float(area)

    def share_below(self, x: float) -> float:
        whole = [piece for piece, end in zip(self.pieces, self.cuts[1:], strict=True) if end <= x]
        start = self.cuts[len(whole)]
        return (math.fsum(whole) + (self._between(start, x) if start < x < self.high else 0)) / math.fsum(
            self.pieces
        )

    def quantile(self, share: float) -> float:
        from scipy.optimize import brentq

        ends = [max(min(cut, 1e300), -1e300) for cut in self.cuts]
        below = [math.fsum(self.pieces[:k]) / math.fsum(self.pieces) for k in range(len(ends))]
        place = next(k for k, reached in enumerate(below) if reached >= share)
        return float(
            brentq(
                lambda x: self.share_below(x) - share,
                ends[place - 1],
                ends[place],
                xtol=1e-300,
                rtol=self.error / 10,
            )
        )
