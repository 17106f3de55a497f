"""Telling Bayes' rule for densities."""

from collections.abc import Iterable

from symbayes.errors import in_prose
from symbayes.expr.build import mul
from symbayes.expr.latex import math
from symbayes.expr.length import LONGEST_LINE, size_of
from symbayes.expr.tree import Node, Reduction
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.phrases import listing
from symbayes.plan.posteriors.updating import (
    BayesRule,
    BayesRuleByCases,
    CollectKernel,
    ConjugateUpdate,
    DensityFactor,
    IndependentPosteriors,
    RecognizeKernel,
    UpdateEachCategory,
)

_MOST_CASES = 3


@tells(ConjugateUpdate)
def _conjugate_update(rule: ConjugateUpdate, page: DerivationBuilder) -> None:
    page.tell(rule.kernel, rule.posterior)


@tells(BayesRule)
def _bayes_rule(rule: BayesRule, page: DerivationBuilder) -> None:
    _start_bayes_rule(page, rule.posterior, (factor.name for factor in rule.factors))
    why = in_prose(dict.fromkeys(map(_describe_factor, rule.factors)))
    if rule.region:
        why += f"; it is 0 unless {in_prose(map(math, rule.region))}"
    sign = "=" if all(factor.is_normalized for factor in rule.factors) else "∝"
    page.then(sign, mul(*(factor.formula for factor in rule.factors), spaced=True), why)


def _start_bayes_rule(page: DerivationBuilder, posterior: Node, factors: Iterable[Node]) -> None:
    page.start(posterior, "∝", mul(*factors, spaced=True), "Bayes' rule: likelihood times prior")


def _describe_factor(factor: DensityFactor) -> str:
    role = "prior" if factor.is_prior else "likelihood"
    return f"the {factor.family} {role}" if factor.family else f"the {role}"


@tells(CollectKernel)
def _collect_kernel(rule: CollectKernel, page: DerivationBuilder) -> None:
    page.tell(rule.bayes_rule)
    why = f"drop factors without {in_prose(map(math, rule.unknowns))}"
    if any(isinstance(factor.formula, Reduction) for factor in rule.bayes_rule.factors):
        why = f"multiply over the data, and {why}"
    elif rule.expands_squares:
        why = f"expand the squares, and {why}"
    page.then("∝", mul(*rule.factors, spaced=True), why)
    page.then("∝" if rule.leaves_a_constant else "=", rule.kernel, "add the exponents")


@tells(RecognizeKernel)
def _recognize_kernel(rule: RecognizeKernel, page: DerivationBuilder) -> None:
    why = _kernel_of(rule.dist.family)
    page.start(rule.left, "=", rule.dist, f"complete the square: {why}" if rule.completes_square else why)


def _kernel_of(family: str) -> str:
    article = "an" if family[0] in "AEIO" else "a"
    return f"this is the kernel of {article} {family}"


@tells(UpdateEachCategory)
def _update_each_category(rule: UpdateEachCategory, page: DerivationBuilder) -> None:
    _start_bayes_rule(page, rule.posterior, rule.factors)
    page.then("∝", rule.kernel, "drop the constants, and add the exponents of each category")
    page.start(rule.posterior, "=", rule.dist, _kernel_of(rule.dist.family))


@tells(IndependentPosteriors)
def _independent_posteriors(rule: IndependentPosteriors, page: DerivationBuilder) -> None:
    page.note("This splits into a factor for each unknown, so they are independent.")
    page.tell(*rule.posteriors)


@tells(BayesRuleByCases)
def _bayes_rule_by_cases(rule: BayesRuleByCases, page: DerivationBuilder) -> None:
    if len(rule.cases) > _MOST_CASES or any(size_of(case.product) > LONGEST_LINE for case in rule.cases):
        return
    each = (f"with {listing(dict(case.assignment))} it is {math(case.product)}" for case in rule.cases)
    text = f"Take likelihood times prior in each case: {'; '.join(each)}."
    if rule.has_common_factor:
        text += " A factor that all share is left out."
    page.note(text)
