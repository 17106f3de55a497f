"""Introducing the letters that stand for a model's numbers."""

from symbayes.derivation import Role
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.plan.letters import NameArgument


@tells(NameArgument)
def _name_argument(rule: NameArgument, page: DerivationBuilder) -> None:
    whose = "the prior" if rule.is_prior else f"the distribution of {math(rule.variable)}"
    why = f"from {whose}" if len(rule.parameter) == 1 else f"the {rule.parameter} of {whose}"
    page.start(rule.letter, "=", rule.value, why, Role.DEFINITION)
