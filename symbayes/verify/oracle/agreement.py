"""When a claimed number and a recomputed one are the same."""

from contextlib import suppress
from typing import Any

from symbayes.errors import Disagreement
from symbayes.expr.arithmetic import is_array, mp, real
from symbayes.expr.untyped import Value

TOLERANCE = 1e-7
"""Relative. The integrals and sums are good to about 1e-9."""


def flattened(value: Any) -> list[Value]:
    """The entries of an array or of nested tuples, in order."""
    if isinstance(value, tuple | list) or is_array(value):
        return [entry for part in value for entry in flattened(part)]
    return [value]


def agrees(claimed: Value, found: Value, slack: Value = 0) -> bool:
    if isinstance(claimed, str) or isinstance(found, str):
        return isinstance(claimed, str) and isinstance(found, str) and claimed == found
    if type(claimed) is type(found) and claimed == found:
        return True
    with suppress(OverflowError):
        one, other = float(claimed), float(found)
        if 1e-290 < abs(other) < 1e290:
            return abs(one - other) <= TOLERANCE * abs(other) + float(slack)
    claimed, found = real(claimed), real(found)
    if mp.isinf(claimed) or mp.isinf(found):
        return bool(claimed == found)
    rounding = 1e-14 * abs(mp.log(abs(found))) if found else 0  # a tiny number comes from a large logarithm
    return bool(abs(claimed - found) <= (TOLERANCE + rounding) * abs(found) + slack)


def shown(value: Any) -> str:
    entries = [x if isinstance(x, str) else mp.nstr(real(x), 10) for x in flattened(value)[:6]]
    return entries[0] if len(entries) == 1 else f"[{', '.join(entries)}]"


def require_same(what: str, claimed: Any, found: Any, slack: Any = 0) -> None:
    """Entry by entry. `slack` is a further absolute allowance, for each entry or for all."""
    ours, theirs = flattened(claimed), flattened(found)
    slacks = flattened(slack) if is_array(slack) or isinstance(slack, list) else [slack] * len(theirs)
    if len(ours) != len(theirs):
        raise Disagreement(f"{what} has {len(ours)} entries, but should have {len(theirs)}")
    for one, other, allowance in zip(ours, theirs, slacks, strict=True):
        if not agrees(one, other, allowance):
            raise Disagreement(f"{what} is given as {shown(one)}, but by numbers it is {shown(other)}")
