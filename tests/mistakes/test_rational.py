from fractions import Fraction

import pytest

from symbayes.expr.evaluate import evaluate
from symbayes.mistakes.rational import NotRational, rational_function
from symbayes.parsing.parser import parse_expression

VALUES = {"a": Fraction(3, 7), "b": Fraction(-5, 2), "c": Fraction(4)}


def value_of(text):
    function = rational_function(parse_expression(text, VALUES))
    return Fraction(*function(lambda leaf: evaluate(leaf, VALUES).as_integer_ratio()))


@pytest.mark.parametrize("text", ["a", "-b", "a - b + 0.1", "a*b/(a*b + (1 - a)*c)", "1/b/b - c^2/(a + a)"])
def test_it_agrees_with_the_evaluator(text):
    assert value_of(text) == evaluate(parse_expression(text, VALUES), VALUES)


def test_a_zero_divisor_is_noticed_even_where_it_would_cancel():
    with pytest.raises(NotRational):
        value_of("1/(1/(c - 4))")
