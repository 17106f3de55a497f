"""Passes on the working of the solvers that still write their own prose."""

from symbayes.derivation import Derivation
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.plan.legacy import Told


@tells(Told)
def _told(rule: Told, page: DerivationBuilder) -> None:
    assert isinstance(rule.derivation, Derivation)
    page.add(*rule.derivation.items)
    page.meaning = rule.derivation.meaning
