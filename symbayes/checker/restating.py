"""Whether a left side that has had a value is being given one for another case."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

from symbayes.checker.knowledge import cues
from symbayes.checker.knowledge.facts import Facts, key_of
from symbayes.checker.knowledge.steps import Step
from symbayes.expr import tree
from symbayes.expr.tree import Node


def restated(facts: Facts, steps: Sequence[Step], step: Step) -> Step | None:
    """The earlier step about the same left side, if the text has moved on since.

    A heading or a "now" may only begin the next stage, so they count if the formula holds something new.
    """
    alike = (other for other in reversed(steps[: step.position]) if other.place == 0 and other.is_readable)
    earlier = next((other for other in alike if _form(other.left) == _form(step.left)), None)
    if earlier is None or step.place > 0:
        return None
    if cues.ANOTHER_CASE.search(step.lead):
        return earlier
    renumbered = any(
        entry.is_number and entry.position in range(earlier.position, step.position) and not entry.slip
        for name, entries in facts.definitions.items()
        for entry in entries[1:]
        if name != key_of(step.left)
    )
    # The earlier formula came to a number, and a probability in it has been given a value since.
    regiven = earlier.comes_to_a_number and any(
        given.position > earlier.position and given.quantity in set(tree.walk(earlier.right))
        for given in facts.givens
        if steps[given.position].chain is not earlier.chain
    )
    moved = renumbered or regiven or cues.ANEW.search(step.lead) or earlier.part != step.part
    numerals = _numerals(step.right) - _numerals(*(side[0] for side in earlier.sides if side))
    seen = tree.names_in(*(other.right for other in steps[: step.position] if other.is_readable))
    return earlier if moved and (numerals or {*tree.names_in(step.right)} - {*seen}) else None


def _form(side: Node) -> Hashable:
    """L(p) is L(λ), but not log L(λ)."""
    return tuple(map(_form, side.args)) if isinstance(side, tree.Call) else key_of(side)


def _numerals(*nodes: Node) -> set[Fraction]:
    return {part.value for node in nodes for part in tree.walk(node) if isinstance(part, tree.Num)} - {
        0,
        1,
        2,
    }
