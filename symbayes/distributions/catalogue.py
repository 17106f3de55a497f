"""The distributions that a model may name: every family declared in `discrete` and `continuous`."""

from symbayes.distributions import continuous, discrete
from symbayes.distributions.family import Family

FAMILIES = {
    family.name: family
    for module in (discrete, continuous)
    for family in vars(module).values()
    if isinstance(family, Family)
}
