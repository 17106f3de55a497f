"""A family that declares no sampler is drawn from by inverting its distribution."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest
from scipy import stats

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.domains import REAL
from symbayes.distributions.family import Family
from symbayes.distributions.sampling import can_sample, draw_from
from symbayes.errors import Unsupported


def quantile(family, args, level):
    arguments = dict(zip(family.parameters, map(Fraction, args), strict=True))
    return draw_from(replace(family, sampler=None), arguments, SimpleNamespace(uniform=lambda: level))


@pytest.mark.parametrize(
    ("name", "args", "reference"),
    [
        ("Hypergeometric", [10, 7, 6], stats.hypergeom(10, 7, 6)),
        ("Poisson", [30], stats.poisson(30)),
        ("Normal", [1000, "0.01"], stats.norm(1000, 0.1)),
        ("Pareto", [2, 3], stats.pareto(3, scale=2)),
        ("Beta", ["0.5", "0.5"], stats.beta(0.5, 0.5)),
        ("StudentT", [3, 500, 2], stats.t(3, 500, 2)),
    ],
)
def test_a_draw_is_the_quantile_at_a_uniform_level(name, args, reference):
    assert quantile(FAMILIES[name], args, 0.77) == pytest.approx(reference.ppf(0.77), rel=1e-5)


def test_a_density_with_a_far_second_peak_is_refused():
    density = "(exp(-(x^2 / 2)) + exp(-((x - gap)^2 / 2))) / sqrt(8 pi)"
    with pytest.raises(Unsupported, match="density alone"):
        quantile(Family("Twin", {"gap": REAL}, REAL, density, ""), [1000], 0.77)


def test_a_list_needs_a_sampler_of_its_own():
    refused = [name for name, family in FAMILIES.items() if not can_sample(family)]
    assert refused == ["Dirichlet", "MultivariateNormal"]
