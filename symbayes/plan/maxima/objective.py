"""From a model to the function that is maximized."""

from dataclasses import dataclass
from enum import Enum, auto

from symbayes.expr.tree import Apply, Name, Node
from symbayes.plan.integration import IntegrationRule
from symbayes.plan.rule import Milestone, Rule
from symbayes.plan.substitution import Inputs


class FactorKind(Enum):
    PRIOR = auto()
    SAMPLE = auto()
    PROBABILITY = auto()
    DENSITY = auto()


@dataclass(frozen=True)
class Product:
    """The density is a product of factors, each with its family, or None if the model spells it out."""

    factors: tuple[tuple[FactorKind, str | None], ...]


@dataclass(frozen=True)
class Mixture:
    """The density is a sum over the values of these discrete variables."""

    variables: tuple[Name, ...]


@dataclass(frozen=True)
class Marginal:
    """The density is an integral over a nuisance parameter."""

    nuisance: Name
    integration: IntegrationRule


@dataclass(frozen=True)
class Density:
    """name = formula, as in p(k | θ) p(θ) = ..., or that up to a constant factor unless `is_exact`.

    It is zero outside the `support`, the bounds that the data set on the unknowns.
    """

    name: Node
    formula: Node
    origin: Product | Mixture | Marginal
    is_exact: bool
    support: tuple[Node, ...] = ()


class Likelihood(Rule):
    """L(θ) = p(x | θ), with the factors of a sample `multiplied` together where that is plainer."""

    milestone = Milestone.LIKELIHOOD
    function: Apply
    density: Density
    multiplied: Node | None = None


class PosteriorKernel(Rule):
    """p(θ | x) ∝ p(x | θ) p(θ). The unknowns in `flat` have no prior of their own."""

    milestone = Milestone.KERNEL
    posterior: Node
    density: Density
    flat: tuple[Name, ...]


class ChangeOfScale(Rule):
    """p(f(θ)) = p(θ) / |f′(θ)|: the density of the `targets` has the `jacobian` as a factor."""

    targets: tuple[Node, ...]
    jacobian: Node


class Logarithm(Rule):
    """function = log(argument) = terms, which are then `gathered` by the `unknowns` if that is shorter."""

    milestone = Milestone.LOGARITHM
    function: Apply
    argument: Node
    terms: Node | None = None
    gathered: Node | None = None
    unknowns: tuple[Node, ...] = ()


class ConditionFails(Rule):
    """The general `results` hold only under a `condition` that these inputs do not meet."""

    results: tuple[Node, ...]
    condition: Node
    inputs: Inputs


class NumbersFirst(Rule):
    """function = formula: the objective with its numbers in, before it is differentiated."""

    function: Apply
    formula: Node
    inputs: Inputs
