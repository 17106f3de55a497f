"""Synthetic data that has a stated summary, such as `n = 8, mean(x) = 3.35`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from random import Random

import numpy as np

from symbayes.distributions.densities import support_of
from symbayes.errors import TooLarge, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, close, is_whole, mp, real
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.numbers import as_fraction
from symbayes.expr.plain import source
from symbayes.expr.tree import Call, Dist, Name, names_in
from symbayes.expr.untyped import Value
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model

MOST_DRAWS = 2_000_000
_VARIED = 6
"""Only this many entries are moved off the common value, so that a long sample stays cheap."""

End = Fraction | None
"""An end of a range, or None where it is infinite."""


def tightest_end(choose: Callable[[list[Fraction]], Fraction], ends: Iterable[Value]) -> End:
    """The `max` of the finite lower ends, or the `min` of the finite upper ones."""
    finite = [as_fraction(end) for end in ends if isinstance(end, Fraction) or mp.isfinite(real(end))]
    return choose(finite) if finite else None


def sample_in(model: Model, summary: Call) -> str:
    """The sequence that a summary is about."""
    names = names_in(summary)
    return [name for name in model.variables if name in names and model.variables[name].index][-1]


def synthesize_data(
    model: Model, name: str, summaries: Mapping[Call, Value], evaluate: Evaluator, rng: Random
) -> Value:
    """A list for the sequence `name` that has these summaries. Each call makes another, if there is one."""
    size = int(evaluate(Name(model.count_of(name) or "")))
    if size > MOST_DRAWS:
        raise TooLarge(
            f"a summary of more than {MOST_DRAWS:,} values is past the limit of what can be checked"
        )
    plain = {call.name: as_fraction(v) for call, v in summaries.items() if call.args == (Name(name),)}
    low, high = _ends(model, name, evaluate)
    low, high = plain.get("min", low), plain.get("max", high)
    pinned = [plain[end] for end in ("min", "max") if end in plain][:size]
    total = plain["mean"] * size if "mean" in plain else plain.get("sum")
    is_integer = domain_of(model, name).whole or model.variables[name].discrete
    centres = (evaluate(centre) for call in summaries for centre in _subtracted(name, call))
    guide = total if total is not None else next((as_fraction(centre) * size for centre in centres), None)
    remainder = None if guide is None else guide - sum(pinned)
    rest = _spread(size - len(pinned), remainder, low, high, is_integer, rng)
    others = [
        call
        for call in summaries
        if call.args != (Name(name),) or call.name not in ("min", "max", "sum", "mean")
    ]
    if rest is not None and len(others) == 1 and not is_integer:

        def excess(entries: list[Value]) -> Value:
            value = evaluate.where({name: np.array(pinned + entries, dtype=object)})(others[0])
            return real(value) - real(summaries[others[0]])

        rest = _tuned(rest, excess, total is not None, low, high, rng)
    if rest is not None:
        data = np.array(pinned + rest, dtype=object)
        if all(close(evaluate.where({name: data})(call), summaries[call], 1e-20) for call in others):
            return data
    stated = " and ".join(map(source, summaries))
    raise Unsupported(
        f"no data could be found with this {stated}", "Check the summary, or give the data as a list."
    )


def _subtracted(name: str, summary: Call) -> Iterator[tree.Node]:
    """The μ in `sum((x - μ)^2)`, around which the data must lie."""
    for part in tree.walk(summary):
        match part:
            case tree.Add((Name(sample), tree.Neg(centre))) if sample == name and name not in names_in(
                centre
            ):
                yield centre


def _ends(model: Model, name: str, evaluate: Evaluator) -> tuple[End, End]:
    """The ends of one entry's support, as far as they do not turn on a random variable."""
    domain, distribution = domain_of(model, name), model.variables[name].distribution
    support = (support_of(distribution) if isinstance(distribution, Dist) else None) or domain

    def known(*nodes: tree.Node) -> Iterator[Value]:
        for node in nodes:
            if model.variables.keys().isdisjoint(names_in(node)):
                with suppress(Unknown):
                    yield evaluate(node)

    lows, highs = known(domain.low, support.low), known(domain.high, support.high)
    return tightest_end(max, lows), tightest_end(min, highs)


def _spread(size: int, total: End, low: End, high: End, is_integer: bool, rng: Random) -> list[Value] | None:
    """Values between the ends, with this total if one is asked for."""
    if size == 0:
        return None if total else []
    if total is None:
        start = low if low is not None else (high or Fraction(0)) - 3
        level = start + ((start + 3 if high is None else high) - start) * Fraction(rng.randint(5, 15), 21)
        total = Fraction(round(level * size)) if is_integer else level * size
    level = total / size
    if (
        (is_integer and not is_whole(total))
        or (low is not None and level < low)
        or (high is not None and level > high)
    ):
        return None
    base, extra = divmod(int(total), size)
    if is_integer:
        entries = [Fraction(base + 1)] * extra + [Fraction(base)] * (size - extra)
    else:
        entries = [level] * size
    for _ in range(min(size - 1, _VARIED)):
        giver, taker = rng.sample(range(size), 2)
        below = abs(level) + 2 if low is None else entries[giver] - low
        room = min(below, below if high is None else high - entries[taker])
        moved = rng.randint(0, int(room)) if is_integer else room * Fraction(rng.randint(1, 8), 17)
        entries[giver] -= moved
        entries[taker] += moved
    return entries


def _tuned(
    entries: list[Value],
    excess: Callable[[list[Value]], Value],
    keep_sum: bool,
    low: End,
    high: End,
    rng: Random,
) -> list[Value] | None:
    """The entries stretched about their mean or, if their sum is free, moved, until the excess is 0."""
    mean = sum(entries) / len(entries) if entries else Fraction(0)
    deviations = [real(entry - mean) for entry in entries]
    lopsided = [mp.mpf(len(entries) - 1), *[mp.mpf(-1)] * (len(entries) - 1)]

    def stretched(pattern: list[Value]) -> Callable[[Value], list[Value]]:
        return lambda t: [real(mean) + t * deviation for deviation in pattern]

    def shifted(t: Value) -> list[Value]:
        return [_moved(real(entry), t, low, high) for entry in entries]

    shifts = [0, *(sign * 2**k for sign in (1, -1) for k in range(-1, 6))]
    paths: list[tuple[Callable[[Value], list[Value]], list[Value]]] = [] if keep_sum else [(shifted, shifts)]
    if not keep_sum and low is None and high is None:
        paths.append((lambda t: [t * real(entry) for entry in entries], [0, 1]))
    for pattern in (deviations, lopsided, [-deviation for deviation in lopsided]):
        rooms = [(real(end - mean) / d) for d in pattern if d and (end := high if d > 0 else low) is not None]
        reach = min(rooms, default=None)
        steps = (
            [10**k for k in range(-2, 9)] if reach is None else [reach * (1 - 1e-3**k) for k in (0.1, 1, 4)]
        )
        paths.append((stretched(pattern), [0, *steps]))
    for path, steps in paths:
        with suppress(Undefined, ValueError, ZeroDivisionError):
            if (root := _root(lambda t, path=path: excess(path(t)), sorted(steps))) is not None:  # type: ignore[misc]
                return rng.sample(path(root), len(entries))
    return None


def _moved(x: Value, t: Value, low: End, high: End) -> Value:
    """`x` carried towards an end as t grows, without reaching it."""
    if low is None:
        return x + mp.sinh(t) if high is None else real(high) - (real(high) - x) * mp.exp(-t)
    gap = (x - real(low)) * mp.exp(t)
    return real(low) + (gap if high is None else real(high - low) * gap / (gap + real(high) - x))


def _root(function: Callable[[Value], Value], steps: list[Value]) -> Value:
    for (a, first), (b, second) in pairwise((mp.mpf(t), function(mp.mpf(t))) for t in steps):
        if first * second <= 0:
            return (
                a
                if not first
                else mp.findroot(function, (a, b), solver="anderson", maxsteps=200, verify=False)
            )
    return None
