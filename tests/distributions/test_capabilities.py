"""What is derived from a declaration, against what is known of each family."""

import pytest

from symbayes.distributions.capabilities import Parameter
from symbayes.distributions.catalogue import FAMILIES


@pytest.mark.parametrize(
    ("capability", "names"),
    [
        ("is_tabular", "Bernoulli Categorical"),
        ("vanishes_above", "Binomial"),
        ("is_endless_count", "Geometric NegativeBinomial Poisson"),
        ("locations", "Uniform Normal Laplace StudentT Cauchy"),
        ("standardized_by", "Normal StudentT"),
        ("shapes", "Beta Dirichlet Gamma"),
        ("has_exponential_decay", "Gamma InverseGamma Exponential Laplace"),
    ],
)
def test_which_families_have_a_capability(capability, names):
    assert [name for name, family in FAMILIES.items() if getattr(family, capability)] == names.split()


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("is_probability", "Bernoulli.p Binomial.p Geometric.p NegativeBinomial.p"),
        ("is_spread", "Normal.variance LogNormal.variance Laplace.scale"),
        ("is_additive_mean", "Poisson.rate Normal.mean"),
        ("is_rate", "Geometric.p Poisson.rate Gamma.rate Exponential.rate Pareto.shape"),
        ("is_lower_end", "Uniform.low Pareto.minimum"),
    ],
)
def test_which_parameters_play_a_role(role, names):
    parameters = (Parameter(family, name) for family in FAMILIES.values() for name in family.parameters)
    assert [f"{one.family.name}.{one.name}" for one in parameters if getattr(one, role)] == names.split()
