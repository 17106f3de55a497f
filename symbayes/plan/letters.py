"""Letters that stand for a model's numbers while it is worked in symbols."""

from symbayes.expr.tree import Name, Node
from symbayes.plan.rule import Rule


class NameArgument(Rule):
    """letter = value, the argument called `parameter` in the distribution of `variable`."""

    letter: Name
    value: Node
    parameter: str
    variable: Name
    is_prior: bool
