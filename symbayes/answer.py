"""What a query comes to."""

from dataclasses import dataclass
from fractions import Fraction
from math import isfinite
from typing import Any, TypeAlias

from symbayes.expr.arithmetic import Floats, Undefined, Value, array, as_floats, is_array
from symbayes.expr.evaluate import Unknown, evaluate
from symbayes.expr.literals import exact_node
from symbayes.expr.tree import Dist, Node

Numeric: TypeAlias = Floats


def flat(value: Numeric | None) -> list[float]:
    if isinstance(value, tuple):
        return [leaf for item in value for leaf in flat(item)]
    return [] if value is None else [value]


def for_json(value: Numeric | None) -> Any:
    """JSON has no infinity, which an unbounded maximum may be."""
    if isinstance(value, tuple):
        return [for_json(item) for item in value]
    return value if value is not None and isfinite(value) else None


@dataclass(frozen=True)
class Answer:
    """`exact` is a formula, a `Dist` or a `Vector`; it is None where there is no closed form.

    `value` is None while the answer holds symbols. A symbolic answer holds under its `conditions`.
    `kind` says of a maximum whether it is interior, boundary, unbounded, tied or flat; tied maxima are
    all in `ties`. A posterior given as a table has its `outcomes`, and one given as a density the
    `support` outside which it is zero.
    """

    exact: Node | None
    value: Numeric | None
    conditions: tuple[Node, ...] = ()
    kind: str | None = None
    ties: tuple[Node, ...] = ()
    outcomes: tuple[Node, ...] = ()
    support: tuple[Node, Node] | None = None

    @property
    def is_one_value(self) -> bool:
        """False for a named distribution, and for a maximum that is not at one point."""
        return not isinstance(self.exact, Dist) and self.kind not in ("tied", "flat", "unbounded")


def answer_of(exact: Node, conditions: tuple[Node, ...] = ()) -> Answer:
    """The answer with its value, if it has one. A formula that comes to a fraction becomes it."""
    try:
        value = evaluate(exact)
    except (Unknown, Undefined):
        return Answer(exact, None, conditions)
    entries = value.flat if is_array(value) else [value]
    if all(isinstance(entry, Fraction) for entry in entries):
        exact = exact_node(value)
    return Answer(exact, None if isinstance(value, str) else as_floats(value), conditions)


def numeric_answer(value: Value) -> Answer:
    """An answer with no closed form."""
    return Answer(None, as_floats(array(value) if isinstance(value, list | tuple) else value))
