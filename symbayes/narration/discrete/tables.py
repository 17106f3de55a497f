"""Bayes tables, and the others that have a row for each case."""

from collections.abc import Sequence

from symbayes.derivation import Cell, Table
from symbayes.expr.build import ONE
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import (
    TableRow,
    explain_as,
    state,
    table_cell,
    table_row,
    tell_with_reason,
)
from symbayes.narration.discrete.wording import (
    Words,
    after_likelihood,
    after_where,
    in_notation,
    label,
    list_variables,
)
from symbayes.plan.discrete import tables as rules
from symbayes.plan.discrete.calculations import Row

explain_as({rules.PosteriorOfRow: "Bayes' rule", rules.FromTable: "from the table"})


def table_rows(rows: Sequence[Row | None], words: Words) -> tuple[TableRow, ...]:
    return tuple(table_row(label(row.case, words), row.entries) if row else () for row in rows)


@tells(rules.TotalProbabilityTable)
def _total_probability_table(rule: rules.TotalProbabilityTable, page: DerivationBuilder) -> None:
    page.tell(*rule.premises)
    page.note(
        f"Split by {list_variables(rule.over)}: "
        "weight the chance in each case by the probability of that case, and add."
    )
    page.tell(*rule.example)
    likelihood = f"Chance of {in_notation(rule.event.written)} in it"
    header = ("Case", "Probability of the case", likelihood, "Product")
    total = ("Total", Cell(ONE), "", table_cell(rule.result))
    page.add(Table(header, table_rows(rule.rows, page.problem.words), total))
    state(rule.result, page, "total probability: the sum of the products", rule.is_final)


@tells(rules.BayesTable)
def _bayes_table(rule: rules.BayesTable, page: DerivationBuilder) -> None:
    words = page.problem.words
    page.note(
        f"Multiply each prior by the likelihood {after_likelihood(rule.data, words)}. "
        "The products add up to the evidence, and dividing by it gives the posterior."
    )
    page.tell(*rule.example)
    header = ("Hypothesis", "Prior", "Likelihood", "Prior × likelihood", "Posterior")
    total = ("Total", Cell(ONE), "", table_cell(rule.evidence), Cell(ONE))
    page.add(Table(header, table_rows(rule.rows, words), total))


@tells(rules.RunningPosterior)
def _running_posterior(rule: rules.RunningPosterior, page: DerivationBuilder) -> None:
    page.note(
        "Updating one observation at a time ends in the same place. Each row is the prior for the next."
    )
    header = ("After seeing", *(label(hypothesis, page.problem.words) for hypothesis in rule.hypotheses))
    seen = ("nothing yet", *map(math, rule.observations))
    page.add(Table(header, tuple(map(table_row, seen, rule.rows))))


@tells(rules.PosteriorOfRows)
def _posterior_of_rows(rule: rules.PosteriorOfRows, page: DerivationBuilder) -> None:
    where = after_where(rule.event, page.problem.words)
    tell_with_reason(rule, page, f"add the products in the rows where {where}")


@tells(rules.DistributionTable)
def _distribution_table(rule: rules.DistributionTable, page: DerivationBuilder) -> None:
    header = (", ".join(map(math, rule.quantities)), "Probability")
    rows = (table_row(math(row[0]), row[1:]) if row else () for row in rule.rows)
    page.add(Table(header, tuple(rows), ("Total", Cell(ONE))))
