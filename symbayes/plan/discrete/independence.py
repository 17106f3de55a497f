"""Whether two quantities are independent."""

from typing import NamedTuple

from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Calculation, Finding
from symbayes.plan.discrete.conclusions import QuantityConclusion
from symbayes.plan.discrete.terms import Evaluated


class Factorization(NamedTuple):
    """P(X = x, Y = y), and P(X = x) P(Y = y)."""

    joint: Evaluated
    product: Evaluated


class JointProbability(Finding):
    """P(X = x, Y = y), from the joint distribution."""


class ProductOfMarginals(Calculation):
    """P(X = x) P(Y = y)."""


class Independence(QuantityConclusion):
    """X and Y are independent if P(x, y) = P(x) P(y) always, whatever the outcomes of those `known`.

    The working tests one case, which is a counterexample unless it `holds`. `cases` then has them all.
    """

    joint: Node
    product: Node
    holds: bool
    cases: tuple[Factorization | None, ...]
    known: tuple[Node, ...]
    is_symbolic: bool
