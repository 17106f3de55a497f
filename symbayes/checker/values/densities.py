"""Named distributions as a text uses them: for whole samples, and in either of two conventions."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from symbayes.distributions.catalogue import FAMILIES
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import OutsideDomain, Undefined, is_array
from symbayes.expr.build import ONE, TWO, sub
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.tree import Dist, Name, Node
from symbayes.expr.untyped import Value

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

OTHER_CONVENTIONS = {
    "Normal": "takes the standard deviation",
    "LogNormal": "takes the standard deviation of the logarithm",
    "Gamma": "takes a scale",
    "Exponential": "takes a scale",
    "Geometric": "counts the failures",
    "NegativeBinomial": "has p as the chance of what it counts",
}
UNSETTLED = ("StudentT", "NegativeBinomial", "Hypergeometric", "Pareto", "BetaBinomial", "Laplace")
"""Books differ on the order or meaning of these families' arguments."""


def conventional(dist: Dist, conventions: frozenset[str]) -> Dist:
    """With its arguments in the catalogue's terms."""
    args = dist.args
    if dist.family in ("ChiSquared", "ChiSquare") and len(args) == 1:
        return replace(dist, family="Gamma", args=(tree.Div(args[0], TWO), tree.Div(ONE, TWO)))
    family = FAMILIES.get(dist.family)
    if family and len(args) > 1 and [domain.axes for domain in family.parameters.values()] == [1]:
        return replace(dist, args=(tree.Vector(args),))
    if (family and len(args) != len(family.parameters)) or any(isinstance(arg, tree.Keyword) for arg in args):
        raise Unknown(dist)
    if dist.family not in conventions or dist.written:
        return dist
    *others, last = args
    match dist.family:
        case "Normal" | "LogNormal" if not any(isinstance(part, tree.Pow) for part in tree.walk(last)):
            last = tree.Pow(last, TWO)
        case "Gamma" | "Exponential":
            last = tree.Div(ONE, last)
        case "NegativeBinomial":
            last = sub(ONE, last)
        case "Geometric":
            return replace(dist, family="NegativeBinomial", args=(ONE, last))
    return replace(dist, args=(*others, last))


def density(world: World, written: Dist, point: Value) -> Value:
    """At a list of points, a family of single numbers gives the density of independent draws."""
    value = _density(world, written, point)
    world.trace.off_support |= value == 0 and written.family not in ("Choice", "Bernoulli")
    return value


def _density(world: World, written: Dist, point: Value) -> Value:
    world.trace.families.add(written.family)
    dist = world.conventional(written)
    if dist.family == "Evidence":
        ratio = world(dist.args[1])
        chance = arithmetic.divide(ratio if world.holds(dist.args[0]) else 1, arithmetic.plus(ratio, 1))
        return chance if point else arithmetic.minus(1, chance)
    if dist.family in ("Choice", "Density"):
        return world.density(dist, point)
    if dist.family not in FAMILIES:
        raise Unknown(written)
    args = [_as_number(world(arg)) for arg in dist.args]
    family, point = dist.family, _as_number(point)
    if family in ("Normal", "MultivariateNormal") and is_array(point):
        family = "MultivariateNormal" if is_array(args[1]) and args[1].ndim == 2 else "Normal"
        args[0] = args[0] if is_array(args[0]) or family == "Normal" else np.full(len(point), args[0], object)
    if is_array(point) and not FAMILIES[family].support.axes:
        if any(is_array(arg) and len(arg) != len(point) for arg in args) and family != "Categorical":
            raise Undefined("the shapes differ")
        rows = (
            [arg[k] if is_array(arg) and family != "Categorical" else arg for arg in args]
            for k in range(len(point))
        )
        return arithmetic.product(_at(family, row, x) for row, x in zip(rows, point, strict=True))
    return _at(family, args, point)


def _as_number(value: Value) -> Value:
    return Fraction(int(value)) if isinstance(value, bool | np.bool_) else value


def _at(name: str, args: list[Value], point: Value) -> Value:
    family = FAMILIES[name]
    evaluator = Evaluator({**dict(zip(family.parameters, args, strict=True)), "x": point})
    for (parameter, domain), arg in zip(family.parameters.items(), args, strict=True):
        if not domain.contains(arg, evaluator):
            raise OutsideDomain(f"{parameter} in {name} must be {domain}")
    formula, requirement = _formulas(name)
    if requirement and not evaluator.holds(requirement):
        raise OutsideDomain(f"the arguments of {name} must be in order")
    return evaluator(formula) if family.support.contains(point, evaluator) else Fraction(0)


@cache
def _formulas(name: str) -> tuple[Node, Node | None]:
    family = FAMILIES[name]
    own = [Name(parameter) for parameter in family.parameters]
    return family.formula(family.density, own), family.formula(
        family.requires, own
    ) if family.requires else None


def spelt_out(node: Node) -> Node:
    """With the Normal-Gamma density as the product that defines it."""
    match node:
        case Dist("NormalGamma", (mean, precision, shape, rate), tree.Vector((location, tau))):
            spread = tree.Pow(tree.Mul((tau, precision)), tree.Neg(ONE))
            return tree.Mul((Dist("Normal", (mean, spread), location), Dist("Gamma", (shape, rate), tau)))
    return tree.rebuilt(node, spelt_out)
