import sys

import pytest

from symbayes.errors import InputError
from symbayes.parsing.parser import parse_expression
from symbayes.written.readings import formula_readings

SHARED = [("(", ")"), ("(1 - 2 ", ")^2"), ("sqrt(", ")"), ("P(", ")"), ("-", ""), ("2^", ""), ("√", "")]
WRITTEN = [(r"\frac{1}{", "}"), (r"\log ", ""), (r"\sum_i ", ""), (r"\bar{", "}"), ("e^{", "}")]
CASES = [
    *((parse_expression, *pair) for pair in SHARED),
    *((formula_readings, *pair) for pair in SHARED + WRITTEN),
]


@pytest.fixture(autouse=True)
def fixed_recursion_limit(monkeypatch):
    monkeypatch.delattr(sys, "setrecursionlimit")


@pytest.mark.parametrize(("parse", "opening", "closing"), CASES)
def test_nesting_up_to_the_limit_is_read(parse, opening, closing):
    # In writing, a function or a power counts apart from its bracket.
    count = {"sqrt(": 49, "e^{": 32}.get(opening, 98) if parse is formula_readings else 98
    assert parse(opening * count + "x" + closing * count)


@pytest.mark.parametrize(("parse", "opening", "closing"), CASES)
def test_nesting_past_the_limit_is_refused(parse, opening, closing):
    with pytest.raises(InputError, match="nested more than 100 deep"):
        parse(opening * 150 + "x" + closing * 150)
