"""Areas, maxima and roots of functions that are dear to evaluate.

A function whose logarithm has the form of a Normal, Gamma or Beta kernel is recognized from five of its
values, and then its area and mode are known to full precision. Any other is treated numerically.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise

from symbayes.errors import Refusal
from symbayes.expr.arithmetic import Undefined, array, mp, real
from symbayes.expr.untyped import Value

Function = Callable[[Value], Value]

_FITS = mp.mpf(10) ** -25
_GRID = (-30, -14, -8, -5, -3.5, -2.5, -1.7, -1, -0.45, 0.1, 0.6, 1.1, 1.7, 2.5, 3.5, 5, 8, 14)


@dataclass(frozen=True)
class Line:
    """An interval, and a map onto it from the whole real line."""

    low: Value
    high: Value

    def point(self, t: Value) -> Value:
        t = mp.mpf(t)
        if mp.isinf(self.low):
            return mp.sinh(t) if mp.isinf(self.high) else self.high - mp.exp(-t)
        return self.low + (mp.exp(t) if mp.isinf(self.high) else (self.high - self.low) / (1 + mp.exp(-t)))

    def stretch(self, t: Value) -> Value:
        if mp.isinf(self.low):
            return mp.cosh(t) if mp.isinf(self.high) else mp.exp(-t)
        return mp.exp(t) if mp.isinf(self.high) else (self.high - self.low) / (2 + 2 * mp.cosh(t))


@dataclass(frozen=True)
class Kernel:
    """`area` is None where it is infinite, and `mode` where there is no single one inside the interval."""

    area: Value | None
    mode: Value | None


def _tried(function: Function, x: Value) -> Value | None:
    try:
        return real(function(x))
    except (Undefined, Refusal):
        return None


def _coefficients(rows: Sequence[Sequence[Value]], heights: Sequence[Value]) -> list[Value] | None:
    """The combination of the columns that gives the heights, if there is one."""
    size = len(rows[0])
    solution = list(mp.lu_solve(mp.matrix(rows[:size]), mp.matrix(heights[:size])))
    scale = max(1, *map(abs, heights))
    checks = zip(rows[size:], heights[size:], strict=True)
    fits = all(abs(mp.fdot(row, solution) - height) < _FITS * scale for row, height in checks)
    return [mp.chop(value, _FITS * scale) for value in solution] if fits else None


def _kernel(logs: Sequence[Value], xs: Sequence[Value], line: Line) -> Kernel | None:
    low, high = line.low, line.high
    if mp.isinf(low):
        fit = _coefficients([(1, x, x * x) for x in xs], logs) if mp.isinf(high) else None
        if fit is None or fit[2] >= 0:
            return None if fit is None else Kernel(None, None)
        level, slope, curve = fit
        return Kernel(mp.exp(level - slope**2 / (4 * curve)) * mp.sqrt(-mp.pi / curve), -slope / (2 * curve))
    if not mp.isinf(high):
        shares = [(x - low) / (high - low) for x in xs]
        if (fit := _coefficients([(1, mp.log(u), mp.log(1 - u)) for u in shares], logs)) is None:
            return None
        level, a, b = fit
        area = mp.exp(level) * mp.beta(a + 1, b + 1) * (high - low) if min(a, b) > -1 else None
        return Kernel(area, low + (high - low) * a / (a + b) if min(a, b) >= 0 and a + b > 0 else None)
    for power in (1, -1, 2, -2):
        if fit := _coefficients([(1, mp.log(x - low), (x - low) ** power) for x in xs], logs):
            level, a, rate = fit[0], fit[1], -fit[2]
            shape = (a + 1) / power
            area = (
                mp.exp(level) * mp.gamma(shape) / rate**shape / abs(power) if min(shape, rate) > 0 else None
            )
            peaked = rate > 0 and a / power >= 0 and (a != 0 or power > 0)
            return Kernel(area, low + (a / (power * rate)) ** (mp.mpf(1) / power) if peaked else None)
    return None


def _probe(function: Function, line: Line) -> tuple[list[Value], list[Value]] | None:
    xs = [line.point(t) for t in (-0.8, 0.3, 1.4, -6, 6)]
    heights = [_tried(function, x) for x in xs]
    return None if any(height is None for height in heights) else (xs, heights)


def _where_not_zero(function: Function, line: Line) -> Line:
    """The interval without the ends on which the function vanishes."""
    inside = [place for place, t in enumerate(_GRID) if _tried(function, line.point(t))]
    if not inside:
        return line

    def edge(within: int, outside: int, end: Value) -> Value:
        if not 0 <= outside < len(_GRID):
            return end
        good, bad = line.point(_GRID[within]), line.point(_GRID[outside])
        for _ in range(45):
            middle = (good + bad) / 2
            good, bad = (middle, bad) if _tried(function, middle) else (good, middle)
        return good

    return Line(edge(inside[0], inside[0] - 1, line.low), edge(inside[-1], inside[-1] + 1, line.high))


def area(function: Function, line: Line) -> tuple[Value, bool]:
    """The integral, and whether it is good to only nine digits or so."""
    if line.low >= line.high:
        value, rough = area(function, Line(line.high, line.low)) if line.low > line.high else (0, False)
        return -value, rough
    probed = _probe(function, line)
    if probed and all(height > 0 for height in probed[1]):
        kernel = _kernel([mp.log(height) for height in probed[1]], probed[0], line)
        if kernel and kernel.area is None:
            raise Undefined("the integral is infinite")
        if kernel:
            return kernel.area, False
    elif not probed or not all(probed[1]):
        line = _where_not_zero(function, line)
    return _trapezoids(lambda t: real(function(line.point(t))) * line.stretch(t)), True


def _trapezoids(height: Function) -> Value:
    """Over the whole line, with the points crowded around the peak."""
    centre, width = _summit(lambda t: abs(_tried(height, t) or 0), steps=9)
    top = abs(height(centre))
    if not top:
        return Fraction(0)
    while width < 1 and abs(height(centre + 2 * width)) > top / 2:
        width *= 2

    def arm(start: Value, step: Value) -> Value:
        total, small, u = mp.mpf(0), 0, start
        while small < 2 and abs(t := centre + width * mp.sinh(u)) < 100:
            term = (_tried(height, t) if abs(t) > 20 else height(t)) or 0
            total, u = total + term * mp.cosh(u), u + step
            small = small + 1 if abs(term) * mp.cosh(u) < top * 1e-14 else 0
        if not small and abs(term) > top * 1e-9:
            raise Undefined("the integral is infinite")
        return total

    step = mp.mpf(0.5)
    estimate = (arm(0, step) + arm(-step, -step)) * step
    for _ in range(4):
        finer = estimate / 2 + (arm(step / 2, step) + arm(-step / 2, -step)) * step / 2
        if abs(finer - estimate) < 1e-7 * max(abs(finer), top * 1e-3):
            return Fraction(0) if abs(finer) < top * 1e-9 else finer * width
        estimate, step = finer, step / 2
    raise Undefined("the integral does not settle")


def _summit(height: Function, steps: int) -> tuple[Value, Value]:
    """Where on the whole line a function peaks, and to within how much: a scan, then golden sections."""
    heights = [height(t) for t in _GRID]
    best = max(range(len(_GRID)), key=heights.__getitem__)
    low, high = mp.mpf(_GRID[best - 1] if best else -60), mp.mpf((*_GRID, 60)[best + 1])
    middle, top = mp.mpf(_GRID[best]), heights[best]
    for _ in range(steps):
        far = high if high - middle > middle - low else low
        trial = middle + (far - middle) * (2 - mp.phi)
        if (value := height(trial)) > top:
            low, high = sorted((middle, far))
            middle, top = trial, value
        else:
            low, high = (low, trial) if far == high else (trial, high)
    return middle, high - low


def maximizer(function: Function, line: Line) -> tuple[Value, bool]:
    """Where the function is greatest, and whether that is good to only ten digits or so."""
    if probed := _probe(function, line):
        xs, heights = probed
        forms = [heights, *([[mp.log(height) for height in heights]] if min(heights) > 0 else [])]
        for kernel in (_kernel(form, xs, line) for form in reversed(forms)):
            if kernel and kernel.mode is not None:
                return kernel.mode, False

    def height(t: Value) -> Value:
        value = _tried(function, line.point(t))
        return -mp.inf if value is None else value

    t, _ = _summit(height, steps=58)
    if abs(t) > 40:
        end = line.low if t < 0 else line.high
        if mp.isinf(end):
            raise Undefined("there is no maximum")
        return end, False
    top = height(t)
    if mp.isinf(top) or any(abs(height(t + step) - top) <= _FITS * abs(top) for step in (-1e-3, 1e-3)):
        raise Undefined("the maximum is not unique")
    return mp.chop(line.point(t), 1e-10), True


def quadratic(function: Function, size: int) -> tuple[Value, Value, Value]:
    """A concave quadratic's maximizer, its greatest value, and the determinant of minus its Hessian."""
    pairs = list(combinations_with_replacement(range(size), 2))
    units = [[int(axis == i) for axis in range(size)] for i in range(size)]
    points = [[0] * size, *([-x for x in unit] for unit in units)]
    points += [[a + b for a, b in zip(units[i], units[j], strict=True)] for i, j in pairs]
    points.append([(-1) ** axis * (axis + 3) for axis in range(size)])
    rows = [[1, *point, *(point[i] * point[j] for i, j in pairs)] for point in points]
    fit = _coefficients(rows, [real(function(array(map(Fraction, point)))) for point in points])
    if fit is None:
        raise Undefined("only a quadratic in a vector can be handled")
    slope, curve = mp.matrix(fit[1 : size + 1]), mp.zeros(size)
    for (i, j), value in zip(pairs, fit[size + 1 :], strict=True):
        curve[i, j] -= value
        curve[j, i] -= value
    if any(mp.det(curve[:k, :k]) <= 0 for k in range(1, size + 1)):
        raise Undefined("there is no single maximum")
    peak = mp.lu_solve(curve, slope)
    return array(peak), fit[0] + mp.fdot(slope, peak) / 2, mp.det(curve)


def simplex_powers(log_height: Function, size: int) -> tuple[Value, list[Value]]:
    """The c and aⱼ of a function c + Σ aⱼ log pⱼ of probabilities that sum to 1."""
    weights = [[1 + (2 + row) * (axis == row % size) + axis * (row >= size) for axis in range(size)]
               for row in range(size + 2)]  # fmt: skip
    points = [array(Fraction(weight, sum(row)) for weight in row) for row in weights]
    rows = [[1, *(mp.log(real(share)) for share in point)] for point in points]
    fit = _coefficients(rows, [real(log_height(point)) for point in points])
    if fit is None:
        raise Undefined("only a product of powers of the probabilities can be handled")
    return fit[0], fit[1:]


def roots(function: Function, line: Line) -> list[Value]:
    """Where the function changes sign, poles and jumps apart."""
    scanned = [(x, _tried(function, x)) for x in map(line.point, _GRID)]
    found = [x for x, height in scanned if height == 0]
    for (a, at_a), (b, at_b) in pairwise(scanned):
        if at_a and at_b and at_a * at_b < 0 and (root := _root(function, a, at_a, b, at_b)) is not None:
            found.append(root)
    return found if len(found) < len(_GRID) / 2 else []


def _root(function: Function, a: Value, at_a: Value, b: Value, at_b: Value) -> Value | None:
    """By the Anderson–Björck rule."""
    scale = min(abs(at_a), abs(at_b))
    for _ in range(60):
        x = (a * at_b - b * at_a) / (at_b - at_a)
        height = _tried(function, x)
        if height is None or abs(height) > 1e12 * max(abs(at_a), scale):
            return None
        if abs(height) <= scale * 1e-27:
            return mp.chop(x, 1e-24)
        if height * at_b < 0:
            a, at_a = b, at_b
        else:
            shrink = 1 - height / at_b
            at_a *= shrink if shrink > 0 else 0.5
        b, at_b = x, height
    return None


def joint_root(function: Callable[[list[Value]], list[Value]], start: Sequence[Value]) -> list[Value]:
    """Newton's method for as many equations as unknowns."""
    point, step = mp.matrix([real(x) for x in start]), mp.mpf(10) ** -13

    def residual(at: Value) -> Value:
        heights = [real(height) for height in function(list(at))]
        if len(heights) != len(start):
            raise Undefined("the equations and the unknowns differ in number")
        return mp.matrix(heights)

    for _ in range(12):
        here, slopes = residual(point), mp.zeros(len(start))
        for axis in range(len(start)):
            slopes[:, axis] = (residual(point + step * mp.eye(len(start))[:, axis]) - here) / step
        try:
            move = mp.lu_solve(slopes, here)
        except (ZeroDivisionError, TypeError):
            break
        point -= move
        if mp.norm(move) < 1e-14 * (1 + mp.norm(point)):
            return list(point)
    raise Undefined("the equations have no single solution")
