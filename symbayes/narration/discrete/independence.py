"""Telling whether two quantities are independent."""

from symbayes.derivation import Table
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import explain_as, table_row
from symbayes.narration.discrete.conclusions import close_with
from symbayes.narration.discrete.wording import list_variables
from symbayes.plan.discrete.independence import Independence, JointProbability, ProductOfMarginals

explain_as(
    {
        JointProbability: "the joint probability",
        ProductOfMarginals: "the product of the separate probabilities",
    }
)


@tells(Independence)
def _independence(rule: Independence, page: DerivationBuilder) -> None:
    page.note("They are independent if every joint probability is the product of the two separate ones.")
    page.tell(*rule.working)
    if rule.holds:
        page.start(rule.joint, "=", rule.product, "so these agree")
    else:
        page.start(rule.joint, "!=", rule.product, "so they differ")
    if rule.cases:
        page.note("The same holds in every case.")
        rows = (table_row(math(case.joint.name), case) if case else () for case in rule.cases)
        page.add(Table(("Joint probability", "Its value", "The product"), tuple(rows)))
    claim = f"{list_variables(rule.quantities)} are {'independent' if rule.holds else 'not independent'}"
    if rule.known:
        claim += f" once {list_variables(rule.known)} is known"
    if rule.is_symbolic and not rule.holds:
        claim += " in general"
    close_with(claim, rule, page)
