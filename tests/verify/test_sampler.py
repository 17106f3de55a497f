from fractions import Fraction
from random import Random

from symbayes.model.reading import read_model
from symbayes.verify.points import Sampler, random_point


def test_named_weights_add_up_to_one():
    point = random_point(read_model("c ~ Choice(red: p, green: q, blue: r)"), Random(1))
    assert point["p"] + point["q"] + point["r"] == 1


def test_a_sampler_keeps_to_the_range_that_it_is_given():
    sampler = Sampler(Random(0))
    for _ in range(50):
        assert 2 < sampler.number(Fraction(2), Fraction(3)) < 3
        assert sampler.number(None, Fraction(-1)) < -1 < sampler.number(Fraction(-1), None)
        assert sampler.integer(Fraction(1, 2), Fraction(9, 2)) in (2, 3)
        assert sum(simplex := sampler.simplex(4)) == 1 and min(simplex) > 0
        assert sum(counts := sampler.integers_with_sum(9, 4, most=3)) == 9 and max(counts) <= 3
