"""A density with its nuisance parameters integrated out, for those who maximize what is left."""

from collections.abc import Sequence

from symbayes.engine.events import NeedsNumbers
from symbayes.engine.posteriors.work import Work
from symbayes.model.structure import Problem
from symbayes.notation.tree import Node


def marginal(
    problem: Problem, formula: Node, limits: Sequence[Node], over: Sequence[str]
) -> tuple[Node, Node, str]:
    """The integral as it is written, its closed form, and how that was found. Only symbols are used."""
    work = Work(problem, with_numbers=False)
    written, amount, how = work.integrate(formula, over, limits)
    if amount.exact is None:
        raise NeedsNumbers("the integral")
    return written, amount.exact, how
