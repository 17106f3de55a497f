"""A maximum with no closed form: the equations are shown, and solved by a search."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy

from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.rearranging import expanded
from symbayes.engine.algebra.signs import POSITIVE
from symbayes.engine.algebra.simplifying import simplest
from symbayes.engine.algebra.sums import split_sums
from symbayes.engine.floats import Floats, float_function
from symbayes.engine.maxima import search
from symbayes.engine.maxima.answers import UNIQUE, Maximum, hat_of
from symbayes.engine.maxima.closed_form import known_parts
from symbayes.engine.maxima.deviations import as_short_fraction, has_shared_kink, least_deviations
from symbayes.engine.maxima.kinks import kinks_of
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.maxima.profile_likelihood import Profile
from symbayes.engine.maxima.search import Line, LocalMaximum, Place, Surface
from symbayes.engine.statistics import Numbers
from symbayes.errors import Refusal, Unsupported, in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, Value, divide, known, mp, plus, real
from symbayes.expr.build import ZERO, number, relation
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.literals import exact_node
from symbayes.expr.numbers import is_readable
from symbayes.expr.plain import unicode
from symbayes.expr.symbolic import Expr
from symbayes.expr.tidy import from_sympy
from symbayes.expr.tree import Name, Node, names_in
from symbayes.plan.maxima.answers import Estimate, Kind
from symbayes.plan.maxima.closed_form import Differentiation, FirstOrderCondition
from symbayes.plan.maxima.numerical import Coordinate, LinearProgram, Location, NumericalMaximum, Search

_CELLS = 2_000_000
_EXACTLY_ZERO = 1e-40
_ROUNDING = 1e-13
_PEAK_STEP = 1e-8
"""How far to each side of a peak, in proportion, its derivative is worked out to 50 digits."""
_ENDS = (Place.LOW_END, Place.HIGH_END)

Coordinates = tuple[LocalMaximum, ...]
"""A maximum in several unknowns, along the axis of each."""


def _without_common_factor(objective: Objective) -> list[Expr]:
    """The terms less any positive factor of them all, such as 1/σ², which moves no maximum."""
    weights = (term.as_independent(*objective.unknowns, as_Add=False)[0] for term in objective.terms)
    factors = [set(sympy.Mul.make_args(weight)) for weight in weights]
    shared = [f for f in set.intersection(*factors or [set()]) if objective.signs.of(f) == POSITIVE]
    return [term / sympy.Mul(*shared) for term in objective.terms]


class FloatObjective:
    """The objective as a function of floats in the `free` unknowns, the others being at their `best`."""

    def __init__(
        self, objective: Objective, numbers: Numbers, free: Sequence[Expr], best: Mapping[Expr, Expr]
    ) -> None:
        self.objective, self.numbers, self.free = objective, numbers, free
        self.expr = sympy.Add(*_without_common_factor(objective))
        self.derivatives = [derivative_of(self.expr, unknown).xreplace(best) for unknown in free]
        self.ends = [objective.ends(u, ignoring=set(objective.unknowns) - {u}) for u in free]
        self.known: dict[Expr, Floats] = {}
        log_density = self._curve(self.expr.xreplace(best))
        constraints = [fact.expr for fact in objective.constraints if not fact.expr.has(*best)]
        margins = [self._curve(constraint, np.min) for constraint in constraints]

        def height(points: Floats) -> Floats:
            allowed = np.all([margin(points) >= -_ROUNDING for margin in margins], axis=0)
            return np.where(allowed, log_density(points), -np.inf)

        derivatives = [self._curve(derivative) for derivative in self.derivatives]
        linking = (constraint for constraint in constraints if len(constraint.free_symbols & set(free)) > 1)
        self.joint_margins = [self._curve(constraint, np.min) for constraint in linking]
        self.surface = Surface(height, derivatives, [self._line(axis) for axis in range(len(free))])

    def entries(self, expr: Expr) -> list[Value]:
        """The value for each observation, or the only one."""
        node, counts = self.objective.show(expr), self.objective.symbols.model.counts
        entry = next(iter(expr.atoms(sympy.Indexed) & known_parts(expr, ())), None)
        try:
            if entry is None:
                found = [self.numbers.value(node)]
            else:
                index = next(name for name in names_in(node) if name in counts)
                size = int(self.numbers.evaluate(Name(counts[index])))
                found = [self.numbers.evaluate.where({index: Fraction(k + 1)})(node) for k in range(size)]
        except Unknown:
            found = [None]
        if found and found[0] is None:
            raise self._in_symbols()
        return list(map(known, found))

    def _in_symbols(self) -> Unsupported:
        objective = self.objective
        derivatives = (
            objective.show_sum(derivative_of(term, u) for term in objective.terms) for u in objective.unknowns
        )
        equations = in_prose(unicode(relation(derivative, "=", ZERO)) for derivative in derivatives)
        return Unsupported(
            f"the maximum has no closed form in symbols: it solves {equations}",
            "Give the data as a list, and numbers for the other symbols.",
        )

    def _curve(self, expr: Expr, over_draws: Callable[..., Floats] = np.sum) -> search.Curve:
        """The expression as a function of rows of points, worked in batches of bounded size."""
        for part in known_parts(expr, self.objective.unknowns) - self.known.keys():
            self.known[part] = np.array([float(real(value)) for value in self.entries(part)])
        function = float_function(expr, self.known)
        rows = max(1, _CELLS // max(map(len, self.known.values()), default=1))

        def piece(points: Floats) -> Floats:
            values = function({unknown: points[:, [axis]] for axis, unknown in enumerate(self.free)})
            return over_draws(values + np.zeros((len(points), 1)), axis=-1)

        return lambda points: np.concatenate(
            [piece(points[k : k + rows]) for k in range(0, len(points), rows)]
        )

    def kinks(self, axis: int) -> dict[float, Value]:
        """The exact value of each kink along one axis, by its float."""
        kinks = (k for k in kinks_of(self.expr, self.free[axis]) if not k.has(*self.objective.unknowns))
        return {float(real(value)): value for kink in kinks for value in self.entries(kink)}

    def _line(self, axis: int) -> Line:
        low, high = (float(real(self.entries(end.at)[0])) for end in self.ends[axis])
        landmarks = np.concatenate([[], *(v for v in self.known.values() if len(v) > 1)])
        return Line(low, high, tuple(self.kinks(axis)), tuple(landmarks[:: 1 + len(landmarks) // 2000]))

    def estimates_at(self, maxima: Coordinates) -> dict[Node, Estimate]:
        """The estimates: exact at an end or a kink, and where short forms make every derivative zero."""
        names = list(map(self.objective.show, self.free))
        point = {name: self._exactly(axis, maxima[axis]) for axis, name in enumerate(names)}
        smooth = [
            k for k, name in enumerate(names) if not point[name].exact and maxima[k].place is Place.SMOOTH
        ]
        guesses = {names[axis]: guess for axis in smooth if (guess := _short_form(maxima[axis].at))}
        if len(guesses) < len(smooth):
            return point
        exact = point | {name: Estimate(guess, evaluate(guess)) for name, guess in guesses.items()}
        values = {name: estimate.exact for name, estimate in exact.items() if estimate.exact}
        derivatives = (
            tree.replace_parts(self.objective.show(self.derivatives[axis]), values) for axis in smooth
        )
        try:
            found = [self.numbers.value(derivative) for derivative in derivatives]
        except Undefined:
            return point
        is_stationary = all(value is not None and abs(real(value)) < _EXACTLY_ZERO for value in found)
        return exact if is_stationary else point

    def is_peak(self, maximum: LocalMaximum) -> bool:
        """Whether a maximum along the one free axis is a real turn. Far out, rounding makes false ones."""
        if maximum.place is not Place.SMOOTH:
            return maximum.place is Place.KINK
        step = _PEAK_STEP * (abs(maximum.at) + _PEAK_STEP)
        for side in (-1, 1):
            beside = {self.free[0]: sympy.Rational(f"{maximum.at + side * step:.12g}")}
            try:
                derivative = self.numbers.value(self.objective.show(self.derivatives[0].xreplace(beside)))
            except Undefined:
                return False
            if derivative is not None and side * real(derivative) >= 0:
                return False
        return True

    def _exactly(self, axis: int, maximum: LocalMaximum) -> Estimate:
        if maximum.place in _ENDS:
            end = self.objective.show(self.ends[axis][maximum.place is Place.HIGH_END].at)
            filled, inputs = self.numbers.fill(end)
            return Estimate(None if inputs.rounded else simplest(filled), self.numbers.value(end))
        if maximum.place is Place.KINK:
            kinks = self.kinks(axis)
            value = divide(plus(kinks[maximum.at], kinks[maximum.last]), 2)
        elif maximum.place is Place.CORNER and (fraction := as_short_fraction(maximum.at)) is not None:
            value = fraction
        elif abs(maximum.at) < _ROUNDING and self.surface.lines[axis].low < 0 and self.free[1:]:
            return Estimate(None, mp.zero)
        elif self.free[axis] in self.objective.integers:
            value = Fraction(int(maximum.at))
        else:
            value = mp.mpf(maximum.at)
        return Estimate(number(value) if isinstance(value, Fraction) and is_readable(value) else None, value)


def _short_form(x: float) -> Node | None:
    """A fraction, or a root of a quadratic with small coefficients, that agrees to the last digits."""
    if (fraction := as_short_fraction(x)) is not None:
        return number(fraction)
    coefficients = mp.findpoly(x, 2, maxcoeff=2000, tol=1e-12 * (1 + abs(x))) if 1e-6 < abs(x) < 1e6 else None
    if not coefficients or len(coefficients) != 3:
        return None
    a, b, c = map(sympy.Integer, coefficients)
    return from_sympy(
        -b / (2 * a) + (1 if x > -b / (2 * a) else -1) * sympy.sqrt((b**2 - 4 * a * c) / (4 * a**2))
    )


def _highest(numeric: FloatObjective) -> tuple[list[Coordinates], list[LocalMaximum]]:
    """The highest points, and along a single line the lower peaks too."""
    objective, surface = numeric.objective, numeric.surface
    noun = "posterior density" if objective.symbols.query.kind == "map" else "likelihood"
    integers = objective.integers & set(numeric.free)
    if len(numeric.free) == 1:
        found = surface.along(0, np.ones(1), is_integer=bool(integers))
        if not found:
            raise Refusal(f"the {noun} is flat, so it has no maximum", "Give more data, or a prior.")
        top = sorted((s for s in found if search.is_tied(s.height, found[0].height)), key=lambda s: s.at)
        # A rise at an end of the range is often no more than floats underflowing there.
        lower = [s for s in found if s not in top and not integers and numeric.is_peak(s)]
        return [(maximum,) for maximum in top], lower
    if has_shared_kink(numeric.expr, numeric.free):
        corner, is_unique = least_deviations(numeric.expr, numeric.free, numeric.entries)
        height = float(surface.height(np.array([corner]))[0])
        return [tuple(LocalMaximum(x, height, Place.CORNER, None if is_unique else x) for x in corner)], []
    if integers:
        raise Unsupported(
            "a whole number cannot be searched for together with these unknowns", "Give it a value."
        )
    points = search.highest_points(surface)
    if not points or search.has_spike(surface, points[0]):
        cause = f"the {noun} is unbounded or keeps rising, so it has no maximum"
        raise Refusal(cause, "Give the parameters a prior, or fix one of them.")
    highest = np.array([[maximum.at for maximum in points[0]]])
    if any(margin(highest)[0] < 1e-6 for margin in numeric.joint_margins):
        cause = "the maximum lies on a boundary that links several unknowns, where it cannot be derived"
        raise Unsupported(cause, "Write the model in unknowns that each have a range of their own.")
    if not search.is_isolated(surface, points[0]):
        cause = f"the {noun} is flat along a ridge, so the maximum is not unique"
        raise Refusal(cause, "Give the parameters a prior, or fix one of them.")
    return points, []


def _kind(numeric: FloatObjective, points: list[Coordinates]) -> Kind:
    first, *rivals = points
    if rivals:
        return "tied"
    if any(maximum.until is not None for maximum in first):
        return "flat"
    pairs = zip(numeric.ends, first, strict=True)
    reached = [ends[maximum.place is Place.HIGH_END] for ends, maximum in pairs if maximum.place in _ENDS]
    if any(end.strict for end in reached) or first[0].height == np.inf:
        return "unbounded"
    return "boundary" if reached or any(maximum.place is Place.EDGE for maximum in first) else "interior"


def _neighbours(numeric: FloatObjective, best: LocalMaximum) -> tuple[tuple[int, float], ...]:
    """The integers on either side of the best, each with its value as a proportion of the maximum."""
    line = numeric.surface.lines[0]
    places = [x for x in (best.at - 1, best.at + 1) if line.low <= x <= line.high and np.isfinite(x)]
    if not places or numeric.expr != sympy.Add(*numeric.objective.terms):
        return ()
    ratios = np.exp(numeric.surface.height(np.array(places)[:, None]) - best.height)
    return tuple(zip(map(int, places), map(float, ratios), strict=True))


def _coordinate(numeric: FloatObjective, unknown: Expr, best: LocalMaximum) -> Coordinate:
    name = numeric.objective.show(unknown)
    if unknown in numeric.objective.integers:
        return Coordinate(name, best.at, Location.INTEGER, _neighbours(numeric, best))
    locations = {Place.SMOOTH: Location.STATIONARY, Place.KINK: Location.KINK}
    return Coordinate(name, best.at, locations.get(best.place, Location.END))


def _differentiate(objective: Objective, unknown: Expr) -> Differentiation:
    """The derivative, also as a sum of residuals if the model predicts by a sigmoid."""
    terms, rule = objective.differentiate(unknown)
    with_sigmoids = objective.symbols.with_sigmoids(sympy.Add(*terms))
    if with_sigmoids == sympy.Add(*terms):
        return rule
    multiplied_out = with_sigmoids.replace(sympy.Sum, lambda body, limits: sympy.Sum(expanded(body), limits))
    return replace(rule, residuals=objective.show(split_sums(multiplied_out)))


def maximize_by_search(
    objective: Objective, numbers: Numbers, profile: Profile | None = None, *, with_equations: bool = True
) -> Maximum:
    """The maximum over the unknowns that the `profile` left, or over all of them.

    Unless `with_equations`, its plan states neither the derivatives nor the estimates.
    """
    free, best = (profile.remaining, profile.best) if profile else (objective.unknowns, {})
    with np.errstate(all="ignore"):
        numeric = FloatObjective(objective, numbers, free, best)
        points, lower = _highest(numeric)
        coordinates = tuple(_coordinate(numeric, *pair) for pair in zip(free, points[0], strict=True))
    kind = _kind(numeric, points)
    derivatives: list[Differentiation | FirstOrderCondition] = []
    for axis, unknown in enumerate(free):
        if with_equations and unknown not in objective.integers:
            derivative = _differentiate(objective, unknown)
            is_zero = kind != "unbounded" and all(point[axis].place is Place.SMOOTH for point in points)
            derivatives.append(FirstOrderCondition(derivative) if is_zero else derivative)
    first, *rivals = map(numeric.estimates_at, points)
    named = first.items() if with_equations and kind in UNIQUE else ()
    estimates = tuple((hat_of(unknown), estimate) for unknown, estimate in named)
    rule: NumericalMaximum
    if points[0][0].place is Place.CORNER:
        rule = LinearProgram(tuple(derivatives), estimates)
    else:
        is_exact = all(estimate.exact for estimate in first.values())
        rule = Search(tuple(derivatives), estimates, coordinates, tuple(peak.at for peak in lower), is_exact)
    plateau = None
    if kind == "flat" and len(free) == 1:
        kinks, (maximum,) = numeric.kinks(0), points[0]
        plateau = exact_node(kinks[maximum.at]), exact_node(kinks[maximum.last])
    return Maximum((rule,), first, kind, rivals=rivals, plateau=plateau)
