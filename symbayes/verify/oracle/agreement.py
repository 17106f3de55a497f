"""When a claimed number and a recomputed one are the same."""

from symbayes.errors import Disagreement
from symbayes.expr.arithmetic import is_array, mp, real
from symbayes.expr.untyped import Value
from symbayes.verify.equivalence import are_equal

TOLERANCE = 1e-7
"""Relative. The integrals and sums are good to about 1e-9."""


def flattened(value: Value) -> list[Value]:
    """The entries of an array or of nested tuples, in order."""
    if isinstance(value, tuple | list) or is_array(value):
        return [entry for part in value for entry in flattened(part)]
    return [value]


def agrees(claimed: Value, found: Value, slack: Value = 0) -> bool:
    if are_equal(claimed, found, TOLERANCE, slack):
        return True
    if not (isinstance(found, mp.mpf) and 0 < abs(found) < mp.inf and abs(mp.log(abs(found))) > 660):
        return False
    # A number past the range of floats comes from a large logarithm, and has that one's rounding.
    return are_equal(claimed, found, TOLERANCE + float(1e-14 * abs(mp.log(abs(found)))), slack)


def shown(value: Value) -> str:
    entries = [x if isinstance(x, str) else mp.nstr(real(x), 10) for x in flattened(value)[:6]]
    return entries[0] if len(entries) == 1 else f"[{', '.join(entries)}]"


def require_same(what: str, claimed: Value, found: Value, slack: Value = 0) -> None:
    """Entry by entry. `slack` is a further absolute allowance, for each entry or for all."""
    ours, theirs = flattened(claimed), flattened(found)
    slacks = flattened(slack) if is_array(slack) or isinstance(slack, list) else [slack] * len(theirs)
    if len(ours) != len(theirs):
        raise Disagreement(f"{what} has {len(ours)} entries, but should have {len(theirs)}")
    for one, other, allowance in zip(ours, theirs, slacks, strict=True):
        if not agrees(one, other, allowance):
            raise Disagreement(f"{what} is given as {shown(one)}, but by numbers it is {shown(other)}")
