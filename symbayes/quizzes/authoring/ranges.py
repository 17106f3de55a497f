"""`LOW..HIGH by STEP except A, B`: one of evenly spaced values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from symbayes.errors import InputError
from symbayes.quizzes.authoring.formulas import Formula, Unfit
from symbayes.quizzes.stream import Stream
from symbayes.quizzes.values import Number, Value


@dataclass(frozen=True)
class Range:
    """With no step, it moves by the last place written: 1 for 2..9, and 0.01 for 0.10..0.30."""

    text: str
    low: Formula
    high: Formula
    step: Formula | None
    without: Sequence[Formula]

    def __call__(self, stream: Stream, values: Mapping[str, Value]) -> Value:
        ends = (self.low, self.high, self.step) if self.step else (self.low, self.high)
        grid = _grid(*[(formula.typed or formula.number(values)).text for formula in ends])
        if grid.count < 1 and not (self.low.names or self.high.names):
            raise InputError("this range is empty", "Put its lower end first.")
        barred = {(formula.number(values).value - grid.first) / grid.step for formula in self.without}
        skipped = sorted(place for place in barred if place.denominator == 1 and 0 <= place < grid.count)
        if grid.count <= len(skipped):
            raise Unfit(f"`{self.text}` is empty")
        place = stream.below(grid.count - len(skipped))
        for exception in skipped:
            place += place >= exception
        return _point(grid, place)


@dataclass(frozen=True, eq=False)
class _Grid:
    """Its points are spelt like the numbers `written`, to so many `places`."""

    first: Fraction
    step: Fraction
    count: int
    written: tuple[Number, ...]
    places: int


@lru_cache(maxsize=1024)
def _grid(*spellings: str) -> _Grid:
    low, high, *steps = written = tuple(map(Number.of, spellings))
    places = max(number.places for number in (low, *(steps or [high])))
    step = steps[0].value if steps else Fraction(1, 10**places)
    if step <= 0:
        raise InputError("a range's step must be above 0")
    first = low.value if steps else -(-low.value // step) * step
    return _Grid(first, step, (high.value - first) // step + 1, written, places)


@lru_cache(maxsize=4096)
def _point(grid: _Grid, place: int) -> Number:
    value, percent = grid.first + grid.step * place, any(number.is_percent for number in grid.written)
    if grid.places and not percent and (value * 10**grid.places).denominator == 1:
        return Number.rounded(value, grid.places)
    return Number.spelt(value, grid.written, percent)
