"""Telling sums that have no end."""

from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import end_line
from symbayes.narration.discrete.moments import reason_for_weighting
from symbayes.plan.discrete.series import ExpectationSeries, NumericSummation, Series, TotalProbabilitySeries


def _tell_series(rule: Series, page: DerivationBuilder, why: str) -> None:
    page.tell(*rule.premises)
    page.start(rule.result.name, "=", rule.series, why)
    if rule.closed_form:
        page.start(None, "=", rule.closed_form, "sum the series")
    end_line(rule.result, page, rule.is_final)


@tells(TotalProbabilitySeries)
def _total_probability_series(rule: TotalProbabilitySeries, page: DerivationBuilder) -> None:
    _tell_series(rule, page, f"total probability, over every value of {math(rule.over)}")


@tells(ExpectationSeries)
def _expectation_series(rule: ExpectationSeries, page: DerivationBuilder) -> None:
    _tell_series(rule, page, reason_for_weighting(rule.order))


@tells(NumericSummation)
def _numeric_summation(rule: NumericSummation, page: DerivationBuilder) -> None:
    page.note(
        "The sums here have no end. They were added numerically, "
        f"until more terms changed nothing in the first {rule.digits} digits."
    )
