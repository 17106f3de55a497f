"""`LOW..HIGH by STEP except A, B`: one of evenly spaced values."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from symbayes.errors import InputError
from symbayes.quizzes.authoring.formulas import Formula, Unfit
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Number, Value, spelling

_KEPT = 256


@dataclass(frozen=True)
class Range:
    """With no step, it moves by the last place written: 1 for 2..9, and 0.01 for 0.10..0.30."""

    text: str
    low: Formula
    high: Formula
    step: Formula | None
    without: Sequence[Formula]
    _grids: dict[Hashable, "_Grid"] = field(default_factory=dict, init=False, compare=False)

    def __call__(self, stream: Stream, values: Mapping[str, Value]) -> Value:
        spellings = tuple([spelling(values[name]) for name in self._names])
        if (grid := self._grids.get(spellings)) is None:
            grid = self._grid(values)
            if len(self._grids) < _KEPT:
                self._grids[spellings] = grid
        skipped: list[Fraction] = []
        if self.without:
            barred = {(formula.number(values).value - grid.first) / grid.step for formula in self.without}
            skipped = sorted(place for place in barred if place.denominator == 1 and 0 <= place < grid.count)
        if grid.count <= len(skipped):
            raise Unfit(f"`{self.text}` is empty")
        place = stream.below(grid.count - len(skipped))
        for exception in skipped:
            place += place >= exception
        if place not in grid.points:
            if len(grid.points) == _KEPT:
                grid.points.clear()
            grid.points[place] = _point(grid, place)
        return grid.points[place]

    @cached_property
    def _formulas(self) -> tuple[Formula, ...]:
        return (self.low, self.high, self.step) if self.step else (self.low, self.high)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(name for formula in self._formulas for name in formula.names)

    def _grid(self, values: Mapping[str, Value]) -> "_Grid":
        grid = _grid(*(formula.number(values).text for formula in self._formulas))
        if grid.count < 1 and not (self.low.names or self.high.names):
            raise InputError("this range is empty", "Put its lower end first.")
        return grid


@dataclass(frozen=True, eq=False)
class _Grid:
    """Its points are spelt like the numbers `written`, to so many `places`."""

    first: Fraction
    step: Fraction
    count: int
    written: tuple[Number, ...]
    places: int
    points: dict[int, Number] = field(default_factory=dict)


def _grid(*spellings: str) -> _Grid:
    low, high, *steps = written = tuple(map(Number.of, spellings))
    places = max(number.places for number in (low, *(steps or [high])))
    step = steps[0].value if steps else Fraction(1, 10**places)
    if step <= 0:
        raise InputError("a range's step must be above 0")
    first = low.value if steps else -(-low.value // step) * step
    return _Grid(first, step, (high.value - first) // step + 1, written, places)


def _point(grid: _Grid, place: int) -> Number:
    value, percent = grid.first + grid.step * place, any(number.is_percent for number in grid.written)
    if grid.places and not percent and (value * 10**grid.places).denominator == 1:
        return Number.rounded(value, grid.places)
    return Number.spelt(value, grid.written, percent)
