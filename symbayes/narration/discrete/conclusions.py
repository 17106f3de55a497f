"""The last lines of a solution, and the sentence that says what its answer means."""

from symbayes.expr.arithmetic import close, known, less, mp, real
from symbayes.expr.build import INFINITY
from symbayes.expr.latex import math
from symbayes.expr.tree import Dist
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import state
from symbayes.narration.discrete.frequencies import in_whole_cases
from symbayes.narration.discrete.wording import (
    after_probability,
    amount,
    in_notation,
    name_quantities,
    odds_in_words,
    percentage,
    sentence,
)
from symbayes.plan.discrete import conclusions as rules
from symbayes.plan.discrete.frequencies import ProbabilityTree

_MOST_MODES = 3


def close_with(claim: str, rule: rules.Conclusion, page: DerivationBuilder) -> None:
    """Make the claim, under the rule's conditions, the closing sentence."""
    page.meaning = sentence(claim, rule.given, page.problem.words)


def _that(rule: rules.EventConclusion | rules.YesNoDistribution, page: DerivationBuilder) -> str:
    return after_probability(rule.event, rule.given, page.problem.words)


@tells(rules.Probability)
def _probability(rule: rules.Probability, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    if (value := rule.result.value) is None:
        close_with(f"this is the probability {_that(rule, page)}", rule, page)
        return
    claim, last = f"the probability {_that(rule, page)} is {percentage(value)}", rule.working[-1]
    if isinstance(last, ProbabilityTree) and (cases := in_whole_cases(last, page.problem.words)):
        claim += f" ({cases})"
    if rule.prior and (before := rule.prior.value) is not None:
        if close(before, value):
            claim += ", unchanged"
        else:
            claim += f", {'up' if less(before, value) else 'down'} from {percentage(before)}"
    close_with(claim, rule, page)


@tells(rules.Density)
def _density(rule: rules.Density, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    density = f"the density at {in_notation(rule.event.written)}"
    if (value := rule.result.value) is None:
        close_with(f"this is {density}", rule, page)
    else:
        close_with(f"{density} is {amount(value)}, which is not itself a probability", rule, page)


@tells(rules.Odds)
def _odds(rule: rules.Odds, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    odds, value = f"the odds {_that(rule, page)}", rule.result.value
    close_with(f"these are {odds}" if value is None else f"{odds} are {odds_in_words(value)}", rule, page)


@tells(rules.LogOdds)
def _log_odds(rule: rules.LogOdds, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    log_odds = f"the log-odds {_that(rule, page)}"
    if (value := rule.result.value) is None:
        close_with(f"these are {log_odds}", rule, page)
    else:
        side = "more likely than" if value > 0 else "less likely than" if value else "as likely as"
        close_with(f"{log_odds} are {amount(value)}: it is {side} not", rule, page)


@tells(rules.BayesFactor)
def _bayes_factor(rule: rules.BayesFactor, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    value = rule.result.value
    change = "multiplied by this" if value is None else f"{amount(value)} times what they were before"
    close_with(f"the odds {_that(rule, page)} are {change}", rule, page)


def name_of(rule: rules.QuantityConclusion, page: DerivationBuilder) -> str:
    return name_quantities(rule.quantities, page.problem.words)


@tells(rules.Expectation)
def _expectation(rule: rules.Expectation, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    if len(rule.results) == 1 and (value := rule.results[0].value) is not None:
        close_with(f"{name_of(rule, page)} is {amount(value)} on average", rule, page)


@tells(rules.Variance)
def _variance(rule: rules.Variance, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    if len(rule.results) == 1 and (value := rule.results[0].value) is not None:
        deviation = amount(mp.sqrt(abs(real(value))))
        close_with(f"{name_of(rule, page)} has a standard deviation of {deviation}", rule, page)


@tells(rules.Quantiles)
def _quantiles(rule: rules.Quantiles, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    for point in rule.points:
        why = f"the first value at which the running total reaches {percentage(point.level)}"
        state(point.cumulative, page, why, is_final=True)


@tells(rules.NamedDistribution)
def _named_distribution(rule: rules.NamedDistribution, page: DerivationBuilder) -> None:
    page.start(rule.ask, "~", rule.law, "from the model")
    close_with(f"{name_of(rule, page)} has the distribution that the model states", rule, page)


@tells(rules.YesNoDistribution)
def _yes_no_distribution(rule: rules.YesNoDistribution, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    if not rule.result.is_long and (exact := rule.result.exact):
        page.start(rule.ask, "~", Dist("Bernoulli", (exact,)), "a yes/no variable is Bernoulli")
    if (value := rule.result.value) is not None:
        close_with(f"the probability {_that(rule, page)} is {percentage(value)}", rule, page)


@tells(rules.FiniteDistribution)
def _finite_distribution(rule: rules.FiniteDistribution, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    if rule.modes:
        close_with(describe_modes(rule.modes, name_of(rule, page)), rule, page)


def describe_modes(modes: rules.Modes, name: str) -> str:
    listed = " and ".join(map(math, modes.outcomes[:_MOST_MODES]))
    if len(modes.outcomes) > _MOST_MODES:
        listed += " and others"
    probability = f"with probability {percentage(known(modes.probability.value))}"
    if len(modes.outcomes) == 1:
        return f"the most probable value of {name} is {listed}, {probability}"
    if len(modes.outcomes) == modes.possible:
        return f"every value of {name} that is left is equally probable"
    return f"the most probable values of {name} are {listed}, each {probability}"


@tells(rules.EndlessDistribution)
def _endless_distribution(rule: rules.EndlessDistribution, page: DerivationBuilder) -> None:
    page.tell(*rule.working)
    name, end = name_of(rule, page), "up" if rule.high == INFINITY else f"to {math(rule.high)}"
    span = f"from {math(rule.low)} {end}"
    page.note(f"Each value of {name} {span} has its own term of that sum, divided by the whole.")
    close_with(f"{name} takes the whole numbers {span}, with these probabilities", rule, page)
