"""Telling a derived query by its definition."""

from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.substitution import show_substitution
from symbayes.plan.queries.definitions import ByDefinition


@tells(ByDefinition)
def _by_definition(rule: ByDefinition, page: DerivationBuilder) -> None:
    page.start(rule.ask, "=", rule.formula, f"the definition of {rule.ask.head.replace('_', ' ')}")
    show_substitution(rule.result, page, "from above")
