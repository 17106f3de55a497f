"""The links that an author asks for with `follows`, where no rule gives one."""

from collections.abc import Iterator, Sequence

from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.tree import Name
from symbayes.quizzes.following.filling import filled_link
from symbayes.quizzes.following.slots import Link, Slot
from symbayes.quizzes.general_answers import FollowThroughFormulas


def links_to(
    later: Slot, earlier: Sequence[Slot], letter: str, general: FollowThroughFormulas
) -> Iterator[Link]:
    """`earlier` are the blanks of the part with this letter. Raises InputError if there is no formula."""
    formulas = general.by_elimination(later.problem.model, earlier[0].problem.query, later.problem.query)
    if not formulas:
        cause = f"this answer cannot be written as a formula in the answer to part {letter}"
        raise InputError(cause, "Leave out follows=.")
    symbols = {f"earlier_{place}": Name(slot.symbol) for place, slot in enumerate(earlier, 1)}
    for formula, atoms in formulas:
        yield from filled_link(
            later, earlier, tree.substitute(formula, {**dict(atoms), **symbols}), later.place
        )
