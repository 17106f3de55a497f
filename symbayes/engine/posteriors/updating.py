"""Bayes' rule for densities: likelihood times prior, collected into one kernel and recognized."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import density_of, support_of
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.folding import pruned, spread, truth, worked_out
from symbayes.engine.algebra.terms import Kernel
from symbayes.engine.integration.matching import match_family
from symbayes.engine.joint import Joint
from symbayes.engine.posteriors.context import Context
from symbayes.errors import Refusal
from symbayes.expr import build, tree
from symbayes.expr.build import ONE, rational, relation
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Ask, Dist, Name, Node, names_in
from symbayes.model.ranges import domain_of
from symbayes.plan.posteriors.updating import (
    BayesRule,
    CollectKernel,
    ConjugateUpdate,
    DensityFactor,
    RecognizeKernel,
)
from symbayes.plan.rule import Plan


class Improper(Refusal):
    def __init__(self, name: str) -> None:
        cause = f"the posterior of {name} is improper: its integral is infinite, so it cannot be normalized"
        super().__init__(cause, "Use a proper prior, or more informative data.")


@dataclass(frozen=True)
class Named:
    """The `plan` shows that the distribution of one unknown, `left`, is a member of a family."""

    name: str
    dist: Dist
    left: Node
    plan: Plan

    @property
    def at_point(self) -> Dist:
        return replace(self.dist, point=Name(self.name))

    def density(self, joint: Joint) -> Node:
        """Its formula, with the joint's lists written out."""
        formula = density_of(self.dist, Name(self.name))
        assert formula is not None
        return pruned(_flatten_exponents(worked_out(spread(formula, joint.vectors))))

    @property
    def limits(self) -> tuple[Node, ...]:
        """The inequalities that bound its support."""
        support = support_of(self.dist)
        return support.bounds(Name(self.name)) if support and not support.axes else ()


def _flatten_exponents(node: Node) -> Node:
    """The node with an exponent such as (k + 2) − 1 written as k + 1."""
    node = tree.rebuilt(node, _flatten_exponents)
    if not isinstance(node, tree.Pow):
        return node
    terms = build.terms_of(build.add(*build.terms_of(node.exponent)))
    symbolic = [term for term in terms if rational(term) is None]
    return tree.Pow(node.base, build.add(*symbolic, build.number(sum(rational(term) or 0 for term in terms))))


def sole_unknown(joint: Joint) -> str | None:
    """The one unknown of a joint that has a single case. None for any other joint."""
    unknowns = joint.cases[0].unknowns
    return unknowns[0] if len(joint.cases) == len(unknowns) == 1 else None


def update_conjugately(context: Context, joint: Joint) -> Named | None:
    """The posterior of the joint's one unknown, if it is a member of a family."""
    if (name := sole_unknown(joint)) is None:
        return None
    (case,), left = joint.cases, Ask("p", (Name(name),), joint.given)
    kernel, collecting = collect_kernel(context, left, joint, [name])
    prior = next(factor for factor in case.factors if factor.variable == name)
    found = recognize_kernel(context, left, name, kernel, context.interval(name, case.limits), prior.family)
    if found is None:
        return None
    return Named(name, replace(found.dist, point=None), left, (ConjugateUpdate(collecting, found),))


def apply_bayes_rule(context: Context, left: Node, joint: Joint) -> BayesRule:
    """Bayes' rule for a joint with a single case, in those factors that hold an unknown."""
    unknowns = set(joint.unknowns)
    factors = tuple(
        DensityFactor(
            factor.name,
            factor.formula,
            factor.family if factor.family in FAMILIES else None,
            factor.is_prior,
            context.is_normalized(factor),
        )
        for factor in joint.cases[0].factors
        if unknowns.intersection(names_in(factor.formula, factor.name))
    )
    region = tuple(event for event in context.query.events if unknowns.intersection(names_in(event)))
    return BayesRule(left, factors, region)


def collect_kernel(
    context: Context, left: Node, joint: Joint, names: Sequence[str]
) -> tuple[Kernel, CollectKernel]:
    """The product of all in a joint's single case that depends on the names, and the way to it."""
    scope, symbols = context.scope, context.symbols(*names)
    bayes_rule = apply_bayes_rule(context, left, joint)
    parts = [context.kernel(context.expr(factor.formula), symbols) for factor in bayes_rule.factors]
    product = context.kernel(sympy.Mul(*(part.shape() for part in parts)), symbols)
    rule = CollectKernel(
        bayes_rule,
        unknowns=tuple(map(Name, names)),
        factors=tuple(kernel_formula(part, scope) for part in parts),
        kernel=kernel_formula(product, scope),
        expands_squares=any(map(_has_square, parts)),
        leaves_a_constant=product.constant != 1,
    )
    return replace(product, constant=sympy.S.One), rule


def _has_square(kernel: Kernel) -> bool:
    return any(basis.is_Pow and basis.exp == 2 for basis in kernel.terms)


def recognize_kernel(
    context: Context, left: Node, name: str, kernel: Kernel, interval: Interval | None, preferred: str | None
) -> RecognizeKernel | None:
    """The rule that names the kernel's family, if it has one. The `preferred` family is tried first."""
    is_integer = domain_of(context.model, name).whole
    if interval and truth(relation(interval[0], "<=" if is_integer else "<", interval[1])) is False:
        cause = f"the evidence is impossible: no value of {name} allows it"
        raise Refusal(cause, "Check the data against the prior.")
    found = match_family(kernel, interval, context.scope, preferred, is_integer)
    if found is None:
        return None
    if not found.proper:
        raise Improper(name)
    dist = worked_out(found.dist, context.scope.show.decimals)
    assert isinstance(dist, Dist)
    return RecognizeKernel(
        conditions=context.conditions_to_state(found.conditions),
        intervals=(interval,) if interval else (),
        left=left,
        dist=replace(dist, point=Name(name)),
        completes_square=FAMILIES[dist.family].is_gaussian,
    )


def kernel_formula(kernel: Kernel, scope: Scope) -> Node:
    """The kernel without its constant: powers first, then one exponential whose terms fall in degree."""
    show, (powers, rest) = scope.show, kernel.factors()
    powers.sort(key=lambda pair: (sympy.count_ops(pair[0]), sympy.default_sort_key(pair[0])))
    factors = [build.power(show(base), show(size)) if size != -1 else show(1 / base) for base, size in powers]
    ordered = sorted(rest, key=lambda basis: (-sympy.count_ops(basis), str(basis)))
    terms = [_exponent_term(rest[basis], basis, scope) for basis in ordered]
    return build.mul(*factors, build.call("exp", build.add(*terms)) if terms else ONE)


def _exponent_term(coefficient: Expr, basis: Expr, scope: Scope) -> Node:
    """The coefficient before its basis, with a minus sign that all its terms share taken out."""
    is_negative = all(term.could_extract_minus_sign() for term in sympy.Add.make_args(coefficient))
    above, below = map(scope.show, sympy.fraction(basis))
    term = build.div(build.mul(scope.show(-coefficient if is_negative else coefficient), above), below)
    return tree.Neg(term) if is_negative else term
