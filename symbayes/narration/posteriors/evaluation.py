"""Ending a line with what it comes to, and putting numbers into a formula."""

from fractions import Fraction

from symbayes.expr.arithmetic import known
from symbayes.expr.latex import latex
from symbayes.expr.length import LONGEST_LINE, is_printable, size_of
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.phrases import listing
from symbayes.plan.posteriors.evaluation import ByFormula, Evaluation, PutInNumbers


def tell_result(result: Evaluation, page: DerivationBuilder, why: str = "") -> None:
    """Continue the line with the formula, its simplest form and its value. The first shown has the reason."""
    in_symbols = result.value is None
    if result.formula is not None and (in_symbols or size_of(result.formula) <= LONGEST_LINE):
        page.then("=", result.formula, why)
        why = ""
    if result.simplest and (in_symbols or size_of(result.simplest) <= LONGEST_LINE):
        page.then("=", result.simplest, why or "simplify")
        why = ""
    if not in_symbols:
        page.conclude(known(result.value), why)


def tell_formula(rule: ByFormula, page: DerivationBuilder, why: str) -> None:
    page.start(rule.left, "=", rule.formula, why)
    tell_result(rule.result, page)


@tells(PutInNumbers)
def _put_in_numbers(rule: PutInNumbers, page: DerivationBuilder) -> None:
    stated = {name: x for name, x in rule.numbers if is_printable(x) and latex(name) != latex(x)}
    if stated:
        page.note(f"Here {listing(stated)}.")
        shown = rule.filled if size_of(rule.filled) <= 2 * LONGEST_LINE else rule.formula
        page.start(rule.left, "=", shown, "put the numbers in")
    # An answer is printed again below the working, so a long one can wait until then.
    can_wait = rule.is_answer and size_of(rule.result) > LONGEST_LINE
    if not isinstance(rule.value, Fraction) and not can_wait:
        page.then("=", rule.result)
    if rule.value is not None:
        page.conclude(rule.value)
