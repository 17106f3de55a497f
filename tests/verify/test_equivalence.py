import operator
import subprocess
import sys
from fractions import Fraction

import pytest

from symbayes.expr.arithmetic import array, mp
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import replace_parts
from symbayes.parsing.parser import parse_expression
from symbayes.verify import equivalence


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (Fraction(1, 3), 0.33333333333, True),
        (Fraction(1, 3), 0.3333, False),
        (mp.mpf("1e-900"), mp.mpf("1.00000000001e-900"), True),
        (mp.mpf("1e-900"), mp.mpf("2e-900"), False),
        (Fraction(10) ** 400, Fraction(10) ** 400 + 1, True),
        (mp.inf, Fraction(10) ** 400, False),
        (mp.inf, 1.0, False),
        (mp.nan, 1.0, False),
        (1.0, mp.nan, False),
        ("red", "red", True),
        ("red", Fraction(1), False),
        (array([1, 2]), array([1, 2]), True),
        (array([1, 1]), Fraction(1), False),
    ],
)
def test_equality_is_relative_at_every_size(left, right, expected):
    assert equivalence.are_equal(left, right, 1e-9) is expected


def test_sides_may_be_the_same_but_for_a_factor_or_a_term():
    here, doubled, shifted = (
        (Fraction(2), Fraction(4)),
        (Fraction(3), Fraction(6)),
        (Fraction(3), Fraction(5)),
    )
    assert equivalence.are_proportional(here, doubled, operator.eq)
    assert not equivalence.are_proportional(here, shifted, operator.eq)
    assert equivalence.differ_by_a_constant(here, shifted, operator.eq)
    assert not equivalence.differ_by_a_constant(here, doubled, operator.eq)


@pytest.mark.parametrize(
    ("text", "unit"), [("0.90", "0.01"), ("9.5%", "0.001"), ("1.5e3", "100"), ("12", "1")]
)
def test_a_rounded_number_moves_a_formula_by_half_its_last_place(text, unit):
    number, formula = parse_expression(text), parse_expression(f"4 * {text}")
    assert equivalence.last_place(number) == Fraction(unit)
    (effect,) = equivalence.rounding_effects(lambda swaps: evaluate(replace_parts(formula, swaps)), number)
    assert float(effect) == pytest.approx(2 * float(unit))


def test_the_shared_parts_load_neither_the_oracle_nor_the_engine():
    program = "import sys, symbayes.verify.points, symbayes.verify.equivalence; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "symbayes.verify.oracle" not in loaded and "symbayes.engine" not in loaded
