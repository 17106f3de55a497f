"""A maximum with no closed form: the equations are shown, and solved by a search."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np
import sympy

from symbayes.derivation import Role
from symbayes.engine.board import Board
from symbayes.engine.floats import Floats, float_function
from symbayes.engine.maxima import search
from symbayes.engine.maxima.algebra import expanded, slope_of, split
from symbayes.engine.maxima.answers import Best, Maximum
from symbayes.engine.maxima.climbing import Climb, hat_of
from symbayes.engine.maxima.data import Data, simplest
from symbayes.engine.maxima.deviations import as_short_fraction, has_shared_kink, least_deviations
from symbayes.engine.maxima.formulas import known_parts
from symbayes.engine.maxima.kinks import kinks_of
from symbayes.engine.maxima.objective import Objective, set_to_zero
from symbayes.engine.maxima.search import Line, Place, Summit, Surface
from symbayes.engine.maxima.signs import POSITIVE
from symbayes.errors import Refusal, in_prose
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, Value, mp, real
from symbayes.notation.build import ZERO, number, relation
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.latex import math
from symbayes.notation.literals import rounded_node
from symbayes.notation.numbers import is_readable
from symbayes.notation.plain import unicode
from symbayes.notation.symbolic import Expr
from symbayes.notation.tidy import from_sympy
from symbayes.notation.tree import Name, Node, names_in

_CELLS = 2_000_000
_EXACTLY_ZERO = 1e-40
_ROUNDING = 1e-13
_ENDS = (Place.LOW_END, Place.HIGH_END)


def _without_common_factor(objective: Objective) -> list[Expr]:
    """A positive factor of every term, such as 1/σ², moves no maximum and so needs no value."""
    weights = (term.as_independent(*objective.unknowns, as_Add=False)[0] for term in objective.terms)
    factors = [set(sympy.Mul.make_args(weight)) for weight in weights]
    shared = [f for f in set.intersection(*factors or [set()]) if objective.signs.of(f) == POSITIVE]
    return [term / sympy.Mul(*shared) for term in objective.terms]


class Terrain:
    """The objective as a function of floats in the `free` unknowns, the others being at their `best`."""

    def __init__(
        self, objective: Objective, data: Data, free: Sequence[Expr], best: Mapping[Expr, Expr]
    ) -> None:
        self.objective, self.data, self.free, self.best = objective, data, free, best
        self.expr = sympy.Add(*_without_common_factor(objective))
        self.slopes = [slope_of(self.expr, unknown).xreplace(best) for unknown in free]
        self.ends = [objective.ends(u, ignoring=set(objective.unknowns) - {u}) for u in free]
        self.known: dict[Expr, Floats] = {}
        log_density = self._curve(self.expr.xreplace(best))
        limits = [self._curve(limit.expr, np.min) for limit in objective.limits if not limit.expr.has(*best)]

        def height(points: Floats) -> Floats:
            allowed = np.all([limit(points) >= -1e-13 for limit in limits], axis=0)
            return np.where(allowed, log_density(points), -np.inf)

        slopes = [self._curve(slope) for slope in self.slopes]
        linking = (limit.expr for limit in objective.limits if len(limit.expr.free_symbols & set(free)) > 1)
        self.walls = [self._curve(wall, np.min) for wall in linking if not wall.has(*best)]
        self.surface = Surface(height, slopes, [self._line(axis) for axis in range(len(free))])

    def entries(self, expr: Expr) -> list[Value]:
        """The value for each observation, or the only one."""
        node, counts = self.objective.show(expr), self.objective.symbols.model.counts
        entry = next(iter(expr.atoms(sympy.Indexed) & known_parts(expr, ())), None)
        try:
            if entry is None:
                found = [self.data.value(node)]
            else:
                index = next(name for name in names_in(node) if name in counts)
                size = int(self.data.evaluate(Name(counts[index])))
                found = [self.data.evaluate.where({index: Fraction(k + 1)})(node) for k in range(size)]
        except Unknown:
            found = [None]
        if found and found[0] is None:
            raise self._in_symbols()
        return found

    def _in_symbols(self) -> Refusal:
        objective = self.objective
        slopes = (objective.total(slope_of(term, u) for term in objective.terms) for u in objective.unknowns)
        equations = in_prose(unicode(relation(slope, "=", ZERO)) for slope in slopes)
        return Refusal(
            f"the maximum has no closed form in symbols: it solves {equations}",
            "Give the data as a list, and numbers for the other symbols.",
        )

    def _curve(self, expr: Expr, over_draws: Callable[..., Floats] = np.sum) -> search.Curve:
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
        turns = (k for k in kinks_of(self.expr, self.free[axis]) if not k.has(*self.objective.unknowns))
        return {float(real(value)): value for turn in turns for value in self.entries(turn)}

    def _line(self, axis: int) -> Line:
        low, high = (float(real(self.entries(end.at)[0])) for end in self.ends[axis])
        landmarks = np.concatenate([[], *(v for v in self.known.values() if len(v) > 1)])
        return Line(low, high, tuple(self.kinks(axis)), tuple(landmarks[:: 1 + len(landmarks) // 2000]))

    def best_at(self, summits: Sequence[Summit]) -> dict[Expr, Best]:
        """Exact at an end or a kink, and where a fraction or a square root makes every slope zero."""
        point = {u: self._exactly(axis, summits[axis]) for axis, u in enumerate(self.free)}
        smooth = [
            k for k, u in enumerate(self.free) if point[u].exact is None and summits[k].place is Place.SMOOTH
        ]
        guesses = {self.free[axis]: guess for axis in smooth if (guess := _short_form(summits[axis].at))}
        if len(guesses) < len(smooth):
            return point
        exact = point | {unknown: Best(guess, evaluate(guess)) for unknown, guess in guesses.items()}
        values = {self.objective.show(u): best.exact for u, best in exact.items() if best.exact}
        slopes = (tree.replace_parts(self.objective.show(self.slopes[axis]), values) for axis in smooth)
        with suppress(Undefined):
            found = [self.data.value(slope) for slope in slopes]
            return (
                exact if all(slope is not None and abs(slope) < _EXACTLY_ZERO for slope in found) else point
            )
        return point

    def _exactly(self, axis: int, summit: Summit) -> Best:
        if summit.place in _ENDS:
            end = self.objective.show(self.ends[axis][summit.place is Place.HIGH_END].at)
            filled, is_exact = self.data.filled(end)
            return Best(simplest(filled) if is_exact else None, self.data.value(end))
        if summit.place is Place.KINK:
            kinks = self.kinks(axis)
            value = (kinks[summit.at] + kinks[summit.last]) / 2
        elif summit.place is Place.CORNER and (fraction := as_short_fraction(summit.at)) is not None:
            value = fraction
        elif abs(summit.at) < _ROUNDING and self.surface.lines[axis].low < 0 and self.free[1:]:
            return Best(None, mp.zero)
        else:
            value = Fraction(int(summit.at)) if self.free[axis] in self.objective.whole else mp.mpf(summit.at)
        return Best(number(value) if isinstance(value, Fraction) and is_readable(value) else None, value)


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


def _highest(terrain: Terrain) -> tuple[list[tuple[Summit, ...]], list[Summit]]:
    """The highest points, and along a single line the lower peaks too."""
    objective, surface = terrain.objective, terrain.surface
    whole = objective.whole & set(terrain.free)
    if len(terrain.free) == 1:
        found = surface.along(0, np.ones(1), whole=bool(whole))
        if not found:
            raise Refusal(
                f"the {objective.noun} is flat, so it has no maximum", "Give more data, or a prior."
            )
        top = sorted((s for s in found if search.is_tied(s.height, found[0].height)), key=lambda s: s.at)
        # A rise at an end of the range is often no more than floats underflowing there.
        lower = [s for s in found if s not in top and s.place in (Place.SMOOTH, Place.KINK) and not whole]
        return [(summit,) for summit in top], lower
    if has_shared_kink(terrain.expr, terrain.free):
        corner, is_unique = least_deviations(terrain.expr, terrain.free, terrain.entries)
        height = float(surface.height(np.array([corner]))[0])
        return [tuple(Summit(x, height, Place.CORNER, None if is_unique else x) for x in corner)], []
    if whole:
        raise Refusal(
            "a whole number cannot be searched for together with these unknowns", "Give it a value."
        )
    points = search.highest_points(surface)
    if not points or search.has_spike(surface, points[0]):
        cause = f"the {objective.noun} is unbounded or keeps rising, so it has no maximum"
        raise Refusal(cause, "Give the parameters a prior, or fix one of them.")
    if any(wall(np.array([[summit.at for summit in points[0]]]))[0] < 1e-6 for wall in terrain.walls):
        cause = "the maximum lies on a boundary that links several unknowns, where it cannot be derived"
        raise Refusal(cause, "Write the model in unknowns that each have a range of their own.")
    if not search.is_isolated(surface, points[0]):
        cause = f"the {objective.noun} is flat along a ridge, so the maximum is not unique"
        raise Refusal(cause, "Give the parameters a prior, or fix one of them.")
    return points, []


def _kind(terrain: Terrain, points: list[tuple[Summit, ...]]) -> str:
    summits = points[0]
    if len(points) > 1 or any(summit.until is not None for summit in summits):
        return "tied" if len(points) > 1 else "flat"
    pairs = zip(terrain.ends, summits, strict=True)
    reached = [ends[summit.place is Place.HIGH_END] for ends, summit in pairs if summit.place in _ENDS]
    if any(end.strict for end in reached) or summits[0].height == np.inf:
        return "unbounded"
    return "boundary" if reached or any(summit.place is Place.EDGE for summit in summits) else "interior"


def _beside(terrain: Terrain, summit: Summit) -> list[str]:
    """How the whole numbers on either side of the best compare with it."""
    line = terrain.surface.lines[0]
    places = [x for x in (summit.at - 1, summit.at + 1) if line.low <= x <= line.high and np.isfinite(x)]
    if not places or terrain.expr != sympy.Add(*terrain.objective.terms):
        return []
    ratios = np.exp(terrain.surface.height(np.array(places)[:, None]) - summit.height)
    shares = in_prose(
        f"{math(rounded_node(mp.mpf(ratio)))} at {math(number(int(x)))}"
        for x, ratio in zip(places, ratios, strict=True)
    )
    best = math(number(int(summit.at)))
    return [f"As a share of its value at {best}, the {terrain.objective.noun} is {shares}."]


def _explanation(terrain: Terrain, summits: Sequence[Summit], lower: Sequence[Summit], is_exact: bool) -> str:
    objective, sentences = terrain.objective, []
    if summits[0].place is Place.CORNER:
        return (
            "The objective is made of flat pieces, so its peak is a corner, where as many deviations are "
            "zero as there are unknowns. Linear programming finds it."
        )
    for unknown, summit in zip(terrain.free, summits, strict=True):
        name = math(objective.show(unknown))
        if unknown in objective.whole:
            sentences.append(f"{name} is a whole number, so its values are compared one by one.")
            sentences += _beside(terrain, summit)
        elif summit.place is Place.KINK:
            sentences.append(f"The derivative by {name} jumps from positive to negative at a kink.")
        elif summit.place is not Place.SMOOTH:
            sentences.append(f"The {objective.noun} is highest at an end of the range of {name}.")
    if any(
        s.place is Place.SMOOTH and u not in objective.whole
        for u, s in zip(terrain.free, summits, strict=True)
    ):
        sentences.append(
            "A search finds a solution, and putting it back in shows that it is exact."
            if is_exact
            else "No closed form is found for the solution, so it is worked out numerically."
        )
        if len(summits) > 1:
            sentences.append(
                "It is the highest point from many starts, and the surface curves down around it."
            )
        elif not lower:
            sentences.append("A scan of the whole range finds no other peak.")
    if lower:
        others = in_prose(math(rounded_node(mp.mpf(summit.at))) for summit in lower[:4])
        sentences.append(f"The {objective.noun} also peaks at about {others}, but lower.")
    return " ".join(sentences)


def _multiplied_out(body: Expr, limits: Expr) -> Expr:
    return sympy.Sum(expanded(body), limits)


def by_search(
    board: Board, objective: Objective, climb: Climb | None, data: Data, *, working: bool = True
) -> Maximum:
    """The unknowns that `climb` left, or all of them. With `working`, each equation and result is shown."""
    free, best = (climb.left, climb.best) if climb else (objective.unknowns, {})
    with np.errstate(all="ignore"):
        terrain = Terrain(objective, data, free, best)
        points, lower = _highest(terrain)
    kind = _kind(terrain, points)
    for axis, unknown in enumerate(free):
        if working and unknown not in objective.whole:
            objective.differentiate(board, unknown)
            slope = sympy.Add(*(slope_of(term, unknown) for term in objective.terms))
            if (plainer := objective.symbols.with_sigmoids(slope)) != slope:
                shown = objective.show(split(plainer.replace(sympy.Sum, _multiplied_out)))
                board.then("=", shown, "what was seen, less what is predicted")
            if all(point[axis].place is Place.SMOOTH for point in points) and kind != "unbounded":
                set_to_zero(board)
    first, *rivals = ({objective.show(u): b for u, b in terrain.best_at(point).items()} for point in points)
    board.note(_explanation(terrain, points[0], lower, all(best.exact for best in first.values())))
    for unknown, found in first.items() if working and kind in ("interior", "boundary") else ():
        sign, shown = ("=", found.exact) if found.exact else ("≈", rounded_node(found.value, 6))
        board.start(hat_of(unknown), sign, shown, "the highest point", Role.AT_ANSWER)
    maximum = Maximum(first, kind, rivals=rivals)
    if kind == "flat" and len(free) == 1:
        kinks, (summit,) = terrain.kinks(0), points[0]
        maximum.plateau = number(kinks[summit.at]), number(kinks[summit.last])
    return maximum
