"""The lines of a calculation: the law, the numbers put in, the result, the decimal."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import starmap, zip_longest
from typing import TypeVar

from symbayes.derivation import Cell, Step
from symbayes.expr import tree
from symbayes.expr.arithmetic import known
from symbayes.expr.length import count_parts
from symbayes.expr.numbers import approximation, decimal, places_needed
from symbayes.expr.tree import Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.plan.discrete.calculations import Calculation, Finding, Law, Substitution
from symbayes.plan.discrete.probability import BayesRule, Irrelevance, TotalProbability
from symbayes.plan.discrete.terms import Combined, Evaluated, Operation, Term, spell_fraction, write_operation
from symbayes.plan.rule import InGeneral, Rule

R = TypeVar("R", bound=Law | Finding)

TableRow = tuple[str | Cell, ...]

_CARRIED_DIGITS = 6
_LONGEST_RESULT = 30
_ROOM_FOR_A_FRACTION = 2
_ROOM_FOR_A_FORMULA = 7

_STATED_FIRST: dict[type[Rule], str] = {BayesRule: "Bayes' rule", TotalProbability: "total probability"}
"""Where one of these laws gives the answer, it comes before the lines that find what it needs."""


def explains(kind: type[R]) -> Callable[[Callable[[R], str]], Callable[[R], str]]:
    """A decorator for the function that gives a rule's reason, where it is told in the usual lines."""

    def register(reason: Callable[[R], str]) -> Callable[[R], str]:
        tells(kind)(lambda rule, page: tell_with_reason(rule, page, reason(rule)))
        return reason

    return register


def explain_as(reasons: Mapping[type[Law | Finding], str]) -> None:
    """Have each kind of rule told in the usual lines, with a reason that is always the same."""
    for kind in reasons:
        explains(kind)(lambda rule: reasons[type(rule)])


def tell_with_reason(rule: Law | Finding, page: DerivationBuilder, why: str) -> None:
    if isinstance(rule, Law):
        page.start(rule.left, "=", rule.right, why)
        return
    page.tell(*rule.premises)
    if isinstance(rule, Calculation):
        continued = bool(rule.premises) and isinstance(_law_in(rule.premises[-1]), Irrelevance)
        calculate(rule, page, why, continued)
    else:
        state(rule.result, page, why, rule.is_final)


def _law_in(rule: Rule) -> Rule:
    return rule.plan[0] if isinstance(rule, InGeneral) else rule


@tells(Substitution)
def _substitution(rule: Substitution, page: DerivationBuilder) -> None:
    name = _STATED_FIRST.get(type(_law_in(rule.law)))
    if name and rule.is_final and rule.premises:
        page.tell(rule.law, *rule.premises)
        calculate(rule, page, f"put these into {name}")
    else:
        page.tell(*rule.premises, rule.law)
        why = "put in the model's formulas" if rule.is_symbolic else "put in the numbers"
        calculate(rule, page, why, continued=True)


def with_numbers(term: Term) -> Node:
    """The term with its numbers put in, rounded where they have no short exact form."""
    if term.formula is not None and not term.is_long:
        return term.formula
    if isinstance(term, Combined):
        return write_operation(term.operation, [with_numbers(operand) for operand in term.operands])
    return approximation(known(term.value), _CARRIED_DIGITS)


def calculate(rule: Calculation, page: DerivationBuilder, why: str, continued: bool = False) -> None:
    """Add the line that puts the numbers in and works them out."""
    term, result = rule.term, rule.result
    page.start(None if continued else result.name, "≈" if term.is_long else "=", with_numbers(term), why)
    if not (result.is_long or term.is_long) and (halfway := _halfway(term, result.in_decimals)):
        continue_line(page, "=", halfway)
    end_line(result, page, rule.is_final, is_exact=not term.is_long)


def _halfway(term: Term, in_decimals: bool) -> Node | None:
    """A sum with its terms worked out, or a quotient with its two sides."""
    if not isinstance(term, Combined) or term.operation not in (Operation.SUM, Operation.QUOTIENT):
        return None
    parts = []
    for operand in term.operands:
        if type(operand.value) is not Fraction or not (part := spell_fraction(operand.value, in_decimals)):
            return None
        parts.append(part)
    return write_operation(term.operation, parts)


def state(result: Evaluated, page: DerivationBuilder, why: str, is_final: bool) -> None:
    """Add a line that gives a value with no calculation."""
    if result.is_long and is_final:
        page.start(result.name, "≈", approximation(known(result.value)), why)
    else:
        page.start(result.name, "≈" if result.is_long else "=", with_numbers(result), why)
        end_line(result, page, is_final)


def end_line(result: Evaluated, page: DerivationBuilder, is_final: bool, is_exact: bool = True) -> None:
    """End the line, which `is_exact` so far or not, with the result and, if it is the answer, its decimal."""
    value = result.value
    if is_exact and not result.is_long:
        continue_line(page, "=", with_numbers(result), "simplify" if value is None else "")
    elif not is_final:
        continue_line(page, "≈", with_numbers(result))
    elif is_exact and result.simplest and count_parts(result.simplest) <= _LONGEST_RESULT:
        continue_line(page, "=", result.simplest)
    if value is None or not is_final or (is_exact and _is_short_decimal(result)):
        return
    if is_exact and isinstance(value, Fraction) and places_needed(value, 4) is not None:
        continue_line(page, "=", decimal(value))
    else:
        continue_line(page, "≈", approximation(value))


def _is_short_decimal(result: Evaluated) -> bool:
    """Whether it is written as an integer, or an exact decimal of a few digits."""
    digits = result.formula.operand if isinstance(result.formula, tree.Neg) else result.formula
    if result.is_long or not isinstance(digits, tree.Num):
        return False
    return digits.value.denominator == 1 or 0 < len(digits.text.lstrip("0.")) <= 6


def continue_line(page: DerivationBuilder, sign: str, right: Node, why: str = "") -> None:
    """As `page.then`, but without printing both formulas, which would be most of a version's cost."""
    last = page.items[-1]
    if not isinstance(last, Step) or not _prints_alike(last.right, right):
        page.start(None, sign, right, why)


def _prints_alike(first: Node, second: Node) -> bool:
    """1/3 may be one number or a quotient, and 1/2 is not written as 0.5 is."""
    if type(first) is not type(second):
        match first, second:
            case tree.Div(tree.Num(top, ""), tree.Num(bottom, "")), tree.Num(value, ""):
                return bottom != 1 and top == value.numerator and bottom == value.denominator
        return False
    if isinstance(first, tree.Num) and isinstance(second, tree.Num):
        return bool(first.text) == bool(second.text) and first.value == second.value
    if isinstance(first, (tree.Div, tree.Add, tree.Neg)):
        pairs = zip_longest(tree.children(first), tree.children(second))
        return all(starmap(_prints_alike, pairs))
    return first == second


def table_row(heading: str, entries: Iterable[Evaluated]) -> TableRow:
    return heading, *map(table_cell, entries)


def table_cell(entry: Evaluated) -> Cell:
    """The value exactly if that fits in a table, and otherwise rounded."""
    room = _ROOM_FOR_A_FRACTION if isinstance(entry.value, Fraction) else _ROOM_FOR_A_FORMULA
    if entry.value is not None and (entry.is_long or count_parts(with_numbers(entry)) > room):
        return Cell(approximation(entry.value), entry.name)
    return Cell(with_numbers(entry), entry.name)
