"""Telling what a likelihood means, and why it is no distribution."""

from symbayes.errors import in_prose
from symbayes.expr.latex import math
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.integration import integration_phrase
from symbayes.narration.maxima.answers import name_targets
from symbayes.plan.maxima.likelihoods import LikelihoodIntegral, Mass, NotADistribution, RelativeSupport

_ENDINGS = {
    Mass.NO_CLOSED_FORM: ", and need not add up to 1",
    Mass.INFINITE: ": the area under it is infinite",
    Mass.IN_SYMBOLS: ", and its area need not be 1",
    Mass.ONE: "; that its area is 1 here is a coincidence",
    Mass.NOT_ONE: ": its area is not 1",
}


@tells(LikelihoodIntegral)
def _likelihood_integral(rule: LikelihoodIntegral, page: DerivationBuilder) -> None:
    page.start(rule.integral, "=", rule.formula, integration_phrase(rule.integration))


@tells(RelativeSupport)
def _relative_support(rule: RelativeSupport, page: DerivationBuilder) -> None:
    subject = name_targets(page)
    page.meaning = f"The higher it is at a value of {subject}, the better that value explains the data."
    page.tell(rule.warning)


@tells(NotADistribution)
def _not_a_distribution(rule: NotADistribution, page: DerivationBuilder) -> None:
    if rule.integral:
        conditions = in_prose(map(math, rule.integral.conditions))
        ending = f": if {conditions}, the area under it is {math(rule.integral.formula)}"
    else:
        ending = _ENDINGS[rule.mass]
    page.meaning += f" It is not a probability distribution for the parameter{ending}."
