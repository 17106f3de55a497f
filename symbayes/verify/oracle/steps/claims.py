"""What each step and table cell claims, with the context that it needs."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from symbayes.derivation import Cell, Item, Role, Step, Table
from symbayes.errors import Disagreement
from symbayes.expr import tree
from symbayes.expr.tree import Apply, Index, Name, Node, names_in
from symbayes.model.structure import Model
from symbayes.verify.oracle.steps.names import Definitions


class Claim(NamedTuple):
    """`left` precedes the relation; `first` opens the line, and `exact` is its last unrounded side."""

    step: Step
    left: Node
    first: Node
    exact: Node
    definitions: Definitions


def _defined_name(model: Model, step: Step) -> str | None:
    """A name that the model already gives a meaning cannot be defined, so such a step is tested."""
    if not isinstance(step.left, Name | Index | Apply):
        return None
    name = names_in(step.left)[0]
    taken = name in model.variables or name in model.formulas or name in model.symbols
    return name if isinstance(step.left, Apply) or not (taken or name in names_in(step.right)) else None


def claims_in(model: Model, items: Sequence[Item], passed: Container[Step]) -> Iterator[Claim]:
    """All but those of the `passed` steps. A name may be used before its definition, or redefined."""
    defining = {
        item: (name, (item.left, item.right))
        for item in items
        if isinstance(item, Step)
        and item.role is Role.DEFINITION
        and item.left
        and (name := _defined_name(model, item))
    }
    definitions = dict(reversed(defining.values()))
    last = first = exact = None
    for item in items:
        if isinstance(item, Table):
            yield from _cells(item, definitions)
        if not isinstance(item, Step):
            continue
        if item.left is not None:
            last = first = exact = item.left
        if last is None or first is None or exact is None:
            raise Disagreement("a derivation opens with a step that has no left side")
        if item in defining:
            definitions = definitions | dict([defining[item]])
        elif item.with_numbers or item not in passed:
            yield Claim(item, last, first, exact, definitions)
        last, exact = item.right, exact if item.relation == "≈" else item.right


def _cells(table: Table, definitions: Definitions) -> Iterator[Claim]:
    for cell in (cell for row in (*table.rows, table.total) for cell in row):
        if isinstance(cell, Cell) and (quantity := cell.stands_for) is not None:
            shown = cell.shown.operand if isinstance(cell.shown, tree.Neg) else cell.shown
            relation = "≈" if isinstance(shown, tree.Num) and shown.text else "="
            yield Claim(
                Step(quantity, relation, cell.shown, with_numbers=True),
                quantity,
                quantity,
                quantity,
                definitions,
            )
