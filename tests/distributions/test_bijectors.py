import numpy as np
import pytest

from symbayes.distributions.bijectors import biject_to


@pytest.mark.parametrize(("low", "high"), [(-np.inf, np.inf), (2, np.inf), (-np.inf, -1), (-3, 5)])
def test_a_bijector_rises_through_its_interval_at_the_stated_rate(low, high):
    onto, free = biject_to(low, high), np.linspace(-8, 8, 33)
    assert (np.diff([low, *onto(free), high]) > 0).all()
    assert onto.inverse(onto(free)) == pytest.approx(free)
    rate = (onto(free + 1e-5) - onto(free - 1e-5)) / 2e-5
    assert np.exp(onto.log_derivative(free)) == pytest.approx(rate, rel=1e-5)
