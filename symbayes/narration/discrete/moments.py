"""Telling means and variances."""

from symbayes.derivation import Table
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import explain_as, explains, state, table_cell
from symbayes.narration.discrete.tables import table_rows
from symbayes.narration.discrete.wording import list_variables
from symbayes.plan.discrete import moments as rules

explain_as(
    {
        rules.FamilyMean: "the mean of its distribution",
        rules.FamilyVariance: "the variance of its distribution",
        rules.Linearity: "the mean is linear",
        rules.VarianceOfSum: "independent variances add",
        rules.VarianceOfMultiple: "a shift changes nothing, and a factor is squared",
        rules.VarianceFromMoments: "the mean square minus the squared mean",
    }
)


def reason_for_weighting(order: int) -> str:
    return f"weight each {'value' if order == 1 else 'square'} by its probability"


@explains(rules.WeightedSum)
def _weighted_sum(rule: rules.WeightedSum) -> str:
    return reason_for_weighting(rule.order)


@explains(rules.LongWeightedSum)
def _long_weighted_sum(rule: rules.LongWeightedSum) -> str:
    return f"{reason_for_weighting(rule.order)}, and add"


@explains(rules.TotalExpectation)
def _total_expectation(rule: rules.TotalExpectation) -> str:
    return f"average over {list_variables(rule.over)}"


@tells(rules.TotalExpectationTable)
def _total_expectation_table(rule: rules.TotalExpectationTable, page: DerivationBuilder) -> None:
    page.tell(*rule.premises)
    header = ("Case", "Probability of the case", f"Mean of {math(rule.quantity)} in it", "Product")
    page.add(
        Table(header, table_rows(rule.rows, page.problem.words), ("Total", "", "", table_cell(rule.result)))
    )
    why = f"average over {list_variables(rule.over)}: the sum of the products"
    state(rule.result, page, why, rule.is_final)
