"""A derived query, from the answers to the queries in its definition."""

from symbayes.expr.tree import Ask, Node
from symbayes.plan.rule import Milestone, Rule
from symbayes.plan.substitution import Substitution


class ByDefinition(Rule):
    """ask = formula, which comes to the `result` once each query in it has its answer."""

    milestone = Milestone.VALUE
    ask: Ask
    formula: Node
    result: Substitution
