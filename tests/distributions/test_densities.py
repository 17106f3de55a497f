"""What a distribution says of itself, so that other code need not know its name."""

import pytest

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import has_last_outcome, of_draws, success_probability
from symbayes.expr.build import number
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import Dist
from symbayes.parsing.parser import parse_expression


def dist(name, *args):
    return Dist(name, tuple(map(parse_expression, args)))


def moments(law):
    family = FAMILIES[law.family]
    return tuple(evaluate(family.formula(text, law.args)) for text in (family.mean, family.variance))


@pytest.mark.parametrize(
    "family", [f for f in FAMILIES.values() if f.relatives.total or f.relatives.excess], ids=lambda f: f.name
)
def test_statistics_of_five_draws_have_the_right_mean_and_variance(family):
    law = dist(family.name, *["3", "1/4"][-len(family.parameters) :])
    mean, variance = moments(law)
    expected = {
        family.relatives.total: (5 * mean, 5 * variance),
        family.relatives.average: (mean, variance / 5),
        family.relatives.excess: (5 * mean - 5, 5 * variance),
    }
    for declared in filter(None, expected):
        assert moments(of_draws(declared, law, number(5))) == expected[declared]


def test_only_a_yes_no_family_has_a_success_probability():
    laws = [
        dist("Bernoulli", "q"),
        dist("Binomial", "1", "q"),
        dist("Categorical", "q"),
        dist("Beta", "1", "1"),
    ]
    assert list(map(success_probability, laws)) == [parse_expression("q"), None, None, None]


def test_which_outcomes_can_all_be_listed():
    laws = [
        dist("Choice", "1", "5"),
        dist("Binomial", "3", "q"),
        dist("Poisson", "2"),
        dist("Beta", "1", "1"),
    ]
    assert list(map(has_last_outcome, laws)) == [True, True, False, False]
