"""What a query comes to, before it is made an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from symbayes.engine.bounds import Interval
from symbayes.engine.posteriors.work import Amount, Work, combined
from symbayes.notation.tree import Node, Vector, names_in


@dataclass(frozen=True)
class Result:
    """What `left` comes to. The rest is as in `Answer`."""

    left: Node
    amount: Amount
    outcomes: tuple[Node, ...] = ()
    support: Interval | None = None
    kind: str | None = None
    ties: tuple[Node, ...] = ()


def random_in(work: Work, *nodes: Node) -> list[str]:
    return [
        name for name in names_in(*nodes) if name in work.model.variables and name not in work.query.observed
    ]


def listed(results: Sequence[Result], outcomes: tuple[Node, ...] = ()) -> Result:
    left = Vector(tuple(result.left for result in results))
    return Result(
        left, combined(lambda *items: Vector(items), *(result.amount for result in results)), outcomes
    )
