"""An amount in its simplest form."""

from fractions import Fraction

from symbayes.engine.algebra.context import Scope
from symbayes.engine.integration.simplify import simplify
from symbayes.engine.queries.results import Amount, evaluated
from symbayes.errors import TooLarge
from symbayes.expr.length import is_printable, size_of
from symbayes.plan.posteriors.evaluation import Evaluation


def work_out(amount: Amount, scope: Scope) -> tuple[Amount, Evaluation]:
    """The amount in its simplest form, and the way there."""
    if amount.exact is None or isinstance(amount.value, Fraction):
        return evaluated(amount)
    simplest = simplify(amount.exact, scope)
    if amount.value is None:
        if not is_printable(amount.exact, 10**1000):
            raise TooLarge("the formula has numbers of more than 1,000 digits", "Use smaller powers.")
        if size_of(simplest) > 0.85 * size_of(amount.exact):
            simplest = amount.exact  # too small a gain to give up its shape
    result = Amount(simplest)
    return result, Evaluation(amount.exact, simplest, result.value)
