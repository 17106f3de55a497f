"""Proofs of the subject's identities, about a hypothesis H and evidence E."""

from enum import Enum, auto

from symbayes.expr.tree import Node
from symbayes.plan.rule import Rule


class Law(Enum):
    """What allows one line of a proof."""

    CONDITIONAL_PROBABILITY = auto()
    PRODUCT_RULE = auto()
    PRODUCT_RULE_BY_CASES = auto()
    PRODUCT_RULE_IN_A_RATIO = auto()
    PARTITION = auto()
    TOTAL_PROBABILITY = auto()
    NORMALIZATION = auto()
    COMPLEMENT = auto()
    BAYES = auto()
    BAYES_IN_A_RATIO = auto()
    BAYES_FROM_A_POSTERIOR = auto()
    ODDS = auto()
    PRIOR_ODDS = auto()
    ODDS_FORM = auto()
    ODDS_FORM_TWICE = auto()
    CONDITIONAL_INDEPENDENCE = auto()
    INVARIANT_LIKELIHOOD = auto()
    EARLIER_RATIO = auto()
    CANCELLATION = auto()
    REGROUPING = auto()
    DIVISION = auto()
    EXPANSION = auto()
    COMMON_FACTOR = auto()
    TOTAL_COST = auto()
    LOG_OF_A_PRODUCT = auto()


class Rewrite(Rule):
    """left = right, by a law applied to the quantities in `about`. With no `left`, it continues the last."""

    left: Node | None
    right: Node
    law: Law
    about: tuple[Node, ...] = ()


class UpdateInOrder(Rule):
    """The posterior after learning `first` and then `second`."""

    first: Node
    second: Node
    proof: tuple[Rewrite, ...]


class ExpectedSaving(Rule):
    """saving = miss P(H | E) − alarm P(not H | E), positive once `probability` passes `threshold`."""

    saving: Node
    formula: Node
    alarm: Node
    miss: Node
    proof: tuple[Rewrite, ...]
    probability: Node
    threshold: Node


class Identity(Rule):
    """The proof of the identity that exercises and handouts call by this `name`."""

    name: str
    proof: tuple[Rule, ...]
