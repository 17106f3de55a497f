"""An axis: where a value falls on it, and round numbers to mark."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    """The values `low` and `high` are drawn at `start` and `end`."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    def at(self, value: float) -> float:
        scaled = math.log10 if self.logarithmic else float
        share = (scaled(value) - scaled(self.low)) / (scaled(self.high) - scaled(self.low))
        return self.start + share * (self.end - self.start)

    def ticks(self, about: int) -> list[tuple[float, str]]:
        """Values, with their labels in Markdown."""
        if self.logarithmic:
            first, last = math.ceil(math.log10(self.low) - 1e-9), math.floor(math.log10(self.high) + 1e-9)
            if last > first:
                powers = range(first, last + 1, math.ceil((last - first) / about))
                return [(10.0**power, _label(10.0**power)) for power in powers]
        rough = (self.high - self.low) / about
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= rough * 0.85)
        multiples = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [(multiple * step, _label(multiple * step)) for multiple in multiples]


def span(values: Iterable[float]) -> tuple[float, float]:
    """The least and greatest, moved apart if they are the same."""
    values = list(values) or [1.0]
    low, high = min(values), max(values)
    if high - low > 1e-9 * abs(high):
        return low, high
    return low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)


def _label(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e6:
        return f"{value:.10g}".replace("-", "−")
    digits, power = f"{value:.8e}".split("e")
    factor = "" if float(digits) == 1 else rf"{float(digits):g} \times "
    return f"${factor}10^{{{int(power)}}}$"
