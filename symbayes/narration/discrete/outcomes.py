"""Telling how outcomes are listed and added up."""

from symbayes.derivation import Table
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import TableRow, explain_as, explains, table_cell
from symbayes.narration.discrete.wording import in_notation
from symbayes.plan.discrete import outcomes as rules

_ADDING = "add up its outcomes"
_BY_COMPLEMENT = "one minus the chance of the rest"

explain_as(
    {
        rules.AdditionRule: _ADDING,
        rules.ComplementRule: _BY_COMPLEMENT,
        rules.SumOfJointOutcomes: "add up the outcomes in which it holds",
        rules.SumOfUnlistedOutcomes: "add up the ways in which it can happen",
    }
)


@explains(rules.EquallyLikely)
def _equally_likely(rule: rules.EquallyLikely) -> str:
    return f"{rule.favourable} of {rule.possible} equally likely outcomes"


@explains(rules.TrivialEvent)
def _trivial_event(rule: rules.TrivialEvent) -> str:
    return "every outcome has it" if rule.result.value else "no outcome has it"


@explains(rules.SumOverRange)
def _sum_over_range(rule: rules.SumOverRange) -> str:
    return _BY_COMPLEMENT if rule.by_complement else _ADDING


@explains(rules.SumOfManyOutcomes)
def _sum_of_many_outcomes(rule: rules.SumOfManyOutcomes) -> str:
    return _ADDING if rule.count is None else f"add up the probabilities of its {rule.count:,} outcomes"


@explains(rules.ConditionalProbability)
def _conditional_probability(rule: rules.ConditionalProbability) -> str:
    why = "the definition of conditional probability"
    return f"{why}, as the event implies the condition" if rule.implies else why


def _yes_or_no(holds: bool) -> str:
    return "yes" if holds else "no"


def _describe(outcome: rules.Outcome) -> str:
    if isinstance(outcome.value, bool):
        return _yes_or_no(outcome.value)
    return f"{math(outcome.value)} or more" if outcome.is_tail else math(outcome.value)


@tells(rules.SampleSpace)
def _sample_space(rule: rules.SampleSpace, page: DerivationBuilder) -> None:
    is_conditional = bool(rule.given.parts)

    def cells(row: rules.OutcomeRow) -> TableRow:
        listed: TableRow = (*map(_describe, row.outcomes), table_cell(row.probability))
        return (*listed, _yes_or_no(row.is_favourable)) if is_conditional else listed

    header = (*map(math, rule.variables), "Probability")
    total: TableRow = ("Total", *("" for _ in rule.variables[1:]), table_cell(rule.total))
    if is_conditional:
        header, total = (*header, f"{in_notation(rule.event.written)}?"), (*total, "")
    page.note(f"List the outcomes that agree with {in_notation(rule.given.written or rule.event.written)}.")
    page.add(Table(header, tuple(cells(row) if row else () for row in rule.rows), total))
