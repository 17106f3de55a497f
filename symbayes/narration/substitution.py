"""Telling how numbers go into a formula."""

from fractions import Fraction

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.arithmetic import is_infinite, known
from symbayes.expr.build import relation
from symbayes.expr.latex import latex, math
from symbayes.expr.literals import rounded_node
from symbayes.expr.numbers import approximation
from symbayes.expr.tree import Name, Node, Num, names_in
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.phrases import listing
from symbayes.plan.substitution import Inputs, Substitution


def list_inputs(inputs: Inputs) -> str:
    """The numbers in a sentence: $k = 7$ and $n = 10$."""

    def stated(name: Node, value: Node) -> str:
        if inputs.rounded and name in inputs.rounded:
            return math(relation(name, "≈", approximation(inputs.rounded[name], 6)))
        if isinstance(name, Name) and isinstance(value, Num):
            return f"${latex(name)} = {latex(value)}$"
        return listing({name: value})

    return in_prose([stated(name, value) for name, value in inputs.values.items()])


@tells(Substitution)
def _substitution(rule: Substitution, page: DerivationBuilder) -> None:
    if rule.inputs:
        show_substitution(rule, page, f"with {list_inputs(rule.inputs)}")
    elif rule.left is None and rule.value is not None:
        page.conclude(rule.value)


def show_substitution(rule: Substitution, page: DerivationBuilder, why: str) -> None:
    """Add the steps from the numbers to the value, the first with this reason. Infinity gets none."""
    if is_infinite(rule.value):
        return
    is_rounded = rule.exact is None and rule.value is not None
    sign, first = ("≈", rounded_node(known(rule.value))) if is_rounded else ("=", rule.filled)
    if rule.left is None:
        page.then(sign, first, why)
    else:
        page.start(rule.left, sign, first, why, Role.AT_ANSWER if rule.at_answer else Role.IDENTITY)
    if rule.exact is None:
        return
    if not isinstance(rule.value, Fraction) or names_in(rule.filled):
        page.then("=", rule.exact)
    if rule.value is not None:
        page.conclude(rule.value)
