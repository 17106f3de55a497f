"""Two classes as odds: each feature multiplies them by its likelihood ratio, and so adds to their log."""

from fractions import Fraction

from symbayes.derivation import Role
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, absolute, divide, minus
from symbayes.expr.build import ZERO, add, call, mul, neg, number, power
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation, decimal
from symbayes.expr.tree import Label, Node
from symbayes.figures import LogOddsLine
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.naive_bayes.notation import EXAMPLE, given_example, shown, strongest
from symbayes.plan.naive_bayes import odds as rules
from symbayes.plan.naive_bayes.estimates import Kind

_MOST_TERMS = 8
_INPUTS = {
    Kind.MULTINOMIAL: "the counts",
    Kind.CATEGORICAL: "the values' indicators",
    Kind.GAUSSIAN: "the features",
}


def _conclude(sign: str, value: Value, page: DerivationBuilder) -> None:
    if sign == "=":
        page.conclude(value)
    else:
        page.then("≈", approximation(value))


@tells(rules.MultiplyOdds)
def tell_odds(rule: rules.MultiplyOdds, page: DerivationBuilder) -> None:
    if len(rule.factors) > _MOST_TERMS:
        ratios = [(divide(rule.posterior, rule.prior), Fraction(1))]
    else:
        ratios = [(ratio, Fraction(one.times)) for ratio, one in zip(rule.ratios, rule.factors, strict=True)]
    signs, parts = [], []
    for value, times in [(rule.prior, Fraction(1)), *ratios]:
        sign, node = shown(value, 6)
        signs.append(sign)
        parts.append(node if times == 1 else power(node, decimal(times)))
    sign = "≈" if "≈" in signs else "="
    product = tree.Mul(tuple(parts), spaced=True) if ratios else parts[0]
    page.start(given_example("odds", rule.label), sign, product, "the prior odds times the likelihood ratios")
    _conclude(sign, rule.posterior, page)


def _input(term: rules.Term) -> Node:
    if not isinstance(term.feature, Label):
        return call("indicator", term.feature)
    return power(tree.Index(EXAMPLE, (term.feature,)), number(term.degree))


@tells(rules.LogOddsFunction)
def tell_function(rule: rules.LogOddsFunction, page: DerivationBuilder) -> None:
    inputs = _INPUTS.get(rule.kind, "the words, each 1 if present and 0 if not")
    if any(term.degree == 2 for term in rule.terms):
        page.note(f"The log-odds are a quadratic function, since the classes' variances differ, of {inputs}.")
    else:
        page.note(f"The log-odds are a linear function of {inputs}, as in logistic regression.")
    if len(rule.terms) > _MOST_TERMS:
        heaviest = sorted(rule.terms, key=lambda term: -absolute(term.weight))[: _MOST_TERMS - 2]
        weights = ", ".join(
            f"{math(approximation(one.weight, 3))} on {math(_input(one))}" for one in heaviest
        )
        page.note(
            f"Its constant is {math(approximation(rule.constant))}. "
            f"The largest of its {len(rule.terms):,} weights are {weights}."
        )
        return
    parts = [approximation(rule.constant) if rule.constant else ZERO]
    for term in rule.terms:
        size = mul(approximation(absolute(term.weight)), _input(term))
        parts.append(size if term.weight > 0 else neg(size))
    page.start(given_example("log_odds", rule.label), "≈", add(*parts), "for any example")


@tells(rules.ShiftPrior)
def tell_shift(rule: rules.ShiftPrior, page: DerivationBuilder) -> None:
    page.note(
        "The stated prior is not the examples' mix of classes. With that mix, the odds would have been:"
    )
    sign, posterior = shown(rule.update.posterior, 6)
    change = number(rule.training_prior)
    if rule.update.prior != 1:
        change = tree.Div(change, number(rule.update.prior))
    product = tree.Mul((posterior, change), spaced=True)
    page.start(tree.Name("O_train"), sign, product, "only the prior odds change", Role.DEFINITION)
    _conclude(sign, rule.training_posterior, page)


@tells(rules.AddLogOdds)
def tell_log_odds(rule: rules.AddLogOdds, page: DerivationBuilder) -> None:
    label, factors = rule.update.label, rule.update.factors
    page.start(given_example("log_odds", label), "≈", approximation(rule.posterior), "for this example")
    page.tell(rule.shift)
    weights = {factor.event: weight for factor, weight in zip(factors, rule.weights, strict=True)}
    moves = [(math(one.event), float(weights[one.event])) for one in strongest(factors, _MOST_TERMS - 2)]
    if len(moves) < len(factors):
        moves.append(("the rest", float(minus(rule.posterior, rule.prior)) - sum(size for _, size in moves)))
    description = (
        f"The log-odds of {math(Label(label))} start at the prior's, "
        "and each feature adds the log of its ratio."
    )
    page.add(LogOddsLine(description, float(rule.prior), tuple(moves)))
