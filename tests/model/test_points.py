from random import Random

from symbayes.model.points import random_point
from symbayes.model.reading import read_model


def test_named_weights_add_up_to_one():
    point = random_point(read_model("c ~ Choice(red: p, green: q, blue: r)"), Random(1))
    assert point["p"] + point["q"] + point["r"] == 1
