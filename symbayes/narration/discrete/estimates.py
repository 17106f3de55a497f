"""Telling the likelihood of a discrete unknown, and its best values."""

from symbayes.derivation import Table
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import explain_as
from symbayes.narration.discrete.conclusions import close_with, describe_modes, name_of
from symbayes.narration.discrete.tables import table_rows
from symbayes.narration.discrete.wording import in_notation
from symbayes.plan.discrete import estimates as rules

_MOST_TIES = 3

explain_as({rules.LargestPosterior: "the largest posterior"})


@tells(rules.LikelihoodTable)
def _likelihood_table(rule: rules.LikelihoodTable, page: DerivationBuilder) -> None:
    page.note(
        f"The likelihood is the probability of {in_notation(rule.data.written)} under each value. "
        "The prior's weights play no part."
    )
    page.tell(*rule.example)
    page.add(Table(("Hypothesis", "Likelihood"), table_rows(rule.rows, page.problem.words)))


@tells(rules.Likelihood)
def _likelihood(rule: rules.Likelihood, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    if rule.in_logs:
        page.note("Take the natural logarithm of each. A value whose likelihood is 0 has none.")
    claim = f"these say how well each value of {name_of(rule, page)} predicts the data"
    close_with(f"{claim}; they need not add up to 1", rule, page)


def _tell_maximum(rule: rules.Maximum, page: DerivationBuilder, column: str) -> None:
    page.tell(*rule.working)
    if len(rule.best) > 1:
        page.note(f"The largest {column} is shared by {len(rule.best):,} values.")
    else:
        page.start(rule.ask, "=", rule.best[0], f"it has the largest {column}")


@tells(rules.MaximumPosterior)
def _maximum_posterior(rule: rules.MaximumPosterior, page: DerivationBuilder) -> None:
    _tell_maximum(rule, page, "posterior")
    close_with(describe_modes(rule.modes, name_of(rule, page)), rule, page)


@tells(rules.MaximumLikelihood)
def _maximum_likelihood(rule: rules.MaximumLikelihood, page: DerivationBuilder) -> None:
    _tell_maximum(rule, page, "likelihood")
    best = " or ".join(map(math, rule.best[:_MOST_TIES]))
    close_with(f"no value of {name_of(rule, page)} makes the data more probable than {best}", rule, page)
