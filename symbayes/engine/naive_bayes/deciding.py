"""From the posterior to a decision, which also needs the cost of each kind of error."""

from collections.abc import Mapping
from fractions import Fraction

from symbayes.derivation import Cell, Item, Note, Table
from symbayes.engine.board import Board
from symbayes.engine.naive_bayes.estimates import EXAMPLE
from symbayes.engine.naive_bayes.scores import Scores, shown
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import close, minus, real, times, total
from symbayes.expr.build import add, mul
from symbayes.expr.latex import math
from symbayes.expr.numbers import decimal
from symbayes.expr.tree import Ask, Label
from symbayes.narration.discrete.wording import percentage


def _posterior(label: str) -> Ask:
    return Ask("P", (Label(label),), (EXAMPLE,))


def decision(scores: Scores, costs: Mapping[str, Fraction] | None) -> tuple[str | None, tuple[Item, ...]]:
    """The class with the lowest expected cost, or None in a tie."""
    stakes = {
        label: times(costs[label] if costs else Fraction(1), scores.posterior(label))
        for label in scores.values
    }
    highest = max(stakes.values(), key=real)
    best = [label for label, stake in stakes.items() if close(stake, highest)]
    names = in_prose(math(Label(label)) for label in best)
    if costs is None:
        verdict = (
            f"{names} tie as the most probable."
            if best[1:]
            else f"**Decision:** {names}, the most probable class, at {percentage(highest)}."
        )
        return None if best[1:] else best[0], (Note(verdict),)
    board = Board(with_numbers=True)
    prices = in_prose(
        f"{math(decimal(cost))} if it is really {math(Label(label))}" for label, cost in costs.items()
    )
    board.note(f"A wrong decision costs {prices}.")
    rows = []
    for label in stakes:
        risk = add(*(mul(decimal(costs[other]), _posterior(other)) for other in stakes if other != label))
        rows.append(
            (
                math(Label(label)),
                Cell(shown(total(stakes[other] for other in stakes if other != label), longest=6)[1], risk),
            )
        )
    board.items.append(Table(("Decision", "Expected cost"), tuple(rows)))
    if len(stakes) == 2:
        first, second = stakes
        alarm, miss = decimal(costs[second]), decimal(costs[first])
        sign = "=" if best[1:] else ">" if real(minus(stakes[first], stakes[second])) > 0 else "<"
        why = f"{math(Label(first))} is the cheaper decision above this threshold"
        board.start(_posterior(first), sign, tree.Div(alarm, tree.Add((alarm, miss))), why)
        board.conclude(costs[second] / (costs[first] + costs[second]))
    board.note(
        f"{names} tie for the lowest expected cost."
        if best[1:]
        else f"**Decision:** {names}, which has the lowest expected cost."
    )
    return None if best[1:] else best[0], tuple(board.items)
