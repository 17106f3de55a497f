"""Bayes' rule for densities: likelihood times prior, collected into one kernel and recognized."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy

from symbayes.derivation import Item
from symbayes.engine.board import Board
from symbayes.engine.bounds import Interval
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import pruned, spread, truth, worked_out
from symbayes.engine.integration.matching import match
from symbayes.engine.joint import Case, Factor, Joint
from symbayes.engine.posteriors.work import Work, in_symbols, put_numbers_in
from symbayes.engine.terms import Kernel
from symbayes.errors import Refusal, in_prose
from symbayes.families.densities import density_of, support_of
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Problem
from symbayes.notation import build, tree
from symbayes.notation.build import ONE, rational, relation
from symbayes.notation.latex import math
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Ask, Big, Dist, Name, Node, names_in


@dataclass(frozen=True)
class Named:
    """The posterior of one unknown, as a member of a family."""

    name: str
    dist: Dist
    left: Node
    conditions: tuple[Node, ...] = ()

    @property
    def at_point(self) -> Dist:
        return replace(self.dist, point=Name(self.name))

    def density(self, joint: Joint) -> Node:
        formula = density_of(self.dist, Name(self.name))
        assert formula is not None
        return pruned(_flat_exponents(worked_out(spread(formula, joint.vectors))))

    @property
    def limits(self) -> tuple[Node, ...]:
        support = support_of(self.dist)
        return support.bounds(Name(self.name)) if support and not support.axes else ()


def _flat_exponents(node: Node) -> Node:
    """(k + 2) − 1 as k + 1."""
    node = tree.rebuilt(node, _flat_exponents)
    if not isinstance(node, tree.Pow):
        return node
    terms = build.terms_of(build.add(*build.terms_of(node.exponent)))
    symbolic = [term for term in terms if rational(term) is None]
    return tree.Pow(node.base, build.add(*symbolic, build.number(sum(rational(term) or 0 for term in terms))))


class Improper(Refusal):
    def __init__(self, name: str) -> None:
        cause = f"the posterior of {name} is improper: its integral is infinite, so it cannot be normalized"
        super().__init__(cause, "Use a proper prior, or more informative data.")


def named_posterior(work: Work, base: Joint) -> Named | None:
    """Write the update of the data's one unknown, if that ends in a family. Otherwise write nothing."""
    if len(base.cases) > 1 or len(base.cases[0].unknowns) != 1:
        return None
    if work.with_numbers and (general := _in_general(in_symbols(work.problem))):
        items, named = general
        if all(truth(work.numbers(condition)) for condition in named.conditions):
            work.board.items += items
            return with_numbers(named, work.board, work)
    before = len(work.board.items)
    found = _updated(work, base)
    if found is None:
        del work.board.items[before:]
    return found


def with_numbers(named: Named, board: Board, work: Work) -> Named:
    filled = put_numbers_in(board, named.left, named.at_point, work.numbers, work.scope.show.decimals)
    filled = work.finished(filled)
    assert isinstance(filled, Dist)
    board.then("=", filled)
    return replace(named, dist=replace(filled, point=None), conditions=())


@lru_cache(maxsize=256)
def _in_general(problem: Problem) -> tuple[tuple[Item, ...], Named] | None:
    work = Work(problem, with_numbers=False)
    try:
        named = named_posterior(work, work.joint())
    except NeedsNumbers:
        return None
    return (tuple(work.board.items), named) if named else None


def _updated(work: Work, base: Joint) -> Named | None:
    (case,) = base.cases
    (name,) = case.unknowns
    left = Ask("p", (Name(name),), base.given)
    kernel = write_kernel(work, left, base, case, [name])
    prior = next(factor for factor in case.factors if factor.variable == name)
    return recognized(work, left, name, kernel, work.interval(name, case.limits), prior.family)


def write_bayes_rule(work: Work, left: Node, joint: Joint, case: Case) -> list[Factor]:
    """By the names of the factors that hold an unknown, and then by their formulas."""
    board = work.board
    factors = [
        factor for factor in case.factors if set(names_in(factor.formula, factor.name)) & set(joint.unknowns)
    ]
    board.start(
        left,
        "∝",
        build.mul(*(factor.name for factor in factors), spaced=True),
        "Bayes' rule: likelihood times prior",
    )
    board.then(
        "∝" if _is_rescaled(work, factors) else "=",
        _product([factor.formula for factor in factors]),
        _described(factors) + _region(work, joint),
    )
    return factors


def _region(work: Work, joint: Joint) -> str:
    bounds = [math(event) for event in work.query.events if set(names_in(event)) & set(joint.unknowns)]
    return f"; it is 0 unless {in_prose(bounds)}" if bounds else ""


def write_kernel(work: Work, left: Node, joint: Joint, case: Case, names: Sequence[str]) -> Kernel:
    """From Bayes' rule to the product of everything that depends on the names."""
    board, scope = work.board, work.scope
    points = [scope(entry) for name in names for entry in work.entries(name)]
    unknowns = in_prose([math(Name(name)) for name in names])
    factors = write_bayes_rule(work, left, joint, case)
    kernels = [Kernel(points, scope.typical).multiply(work.expr(factor.formula)) for factor in factors]
    shapes = [shown(kernel, work) for kernel in kernels]
    samples = any(isinstance(factor.formula, Big) for factor in factors)
    dropping = ("multiply over the data, and " if samples else "") + f"drop factors without {unknowns}"
    squares = any(basis.is_Pow and basis.exp == 2 for kernel in kernels for basis in kernel.terms)
    board.then(
        "∝", _product(shapes), ("expand the squares, and " if squares and not samples else "") + dropping
    )
    whole = Kernel(points, scope.typical).multiply(sympy.Mul(*(kernel.shape() for kernel in kernels)))
    board.then("=" if whole.constant == 1 else "∝", shown(whole, work), "add the exponents")
    whole.constant = sympy.S.One
    return whole


def _product(factors: list[Node]) -> Node:
    return build.mul(*factors, spaced=True)


def _is_rescaled(work: Work, factors: Sequence[Factor]) -> bool:
    """Whether a prior's formula is its density only up to a constant."""
    truncated = names_in(*work.model.assumptions)
    return any(factor.family == "Density" or factor.variable in truncated for factor in factors)


def _described(factors: Sequence[Factor]) -> str:
    def kind(factor: Factor) -> str:
        family = f"{factor.family} " if factor.family and factor.family not in ("Density", "Choice") else ""
        return f"the {family}{'prior' if factor.is_prior else 'likelihood'}"

    return in_prose(dict.fromkeys(map(kind, factors)))


def shown(kernel: Kernel, work: Work) -> Node:
    """Powers first, then one exponential whose terms fall in degree."""
    show = work.scope.show
    powers, rest = kernel.factors()
    powers.sort(key=lambda pair: (sympy.count_ops(pair[0]), sympy.default_sort_key(pair[0])))
    factors = [build.power(show(base), show(size)) if size != -1 else show(1 / base) for base, size in powers]
    ordered = sorted(rest, key=lambda basis: (-sympy.count_ops(basis), str(basis)))
    terms = [_term(rest[basis], basis, work) for basis in ordered]
    return build.mul(*factors, build.call("exp", build.add(*terms)) if terms else ONE)


def _term(size: Expr, basis: Expr, work: Work) -> Node:
    """The coefficient before its basis, with a minus sign that all its terms share taken out."""
    negative = all(term.could_extract_minus_sign() for term in sympy.Add.make_args(size))
    size = -size if negative else size
    above, below = (work.scope.show(part) for part in sympy.fraction(basis))
    term = build.div(build.mul(work.scope.show(size), above), below)
    return tree.Neg(term) if negative else term


def recognized(
    work: Work, left: Node, name: str, kernel: Kernel, interval: Interval | None, preferred: str | None
) -> Named | None:
    """Name the family that the kernel belongs to, on the line being written."""
    if (
        interval
        and truth(relation(interval[0], "<=" if domain_of(work.model, name).whole else "<", interval[1]))
        is False
    ):
        raise Refusal(
            f"the evidence is impossible: no value of {name} allows it", "Check the data against the prior."
        )
    found = match(kernel, interval, work.scope, preferred, domain_of(work.model, name).whole)
    if found is None:
        return None
    if not found.proper:
        raise Improper(name)
    dist = worked_out(found.dist, work.scope.show.decimals)
    assert isinstance(dist, Dist)
    named = Named(name, dist, left, work.require(found.conditions))
    article = "an" if dist.family[0] in "AEIO" else "a"
    how = "complete the square: " if dist.family == "Normal" else ""
    work.board.start(left, "=", named.at_point, f"{how}this is the kernel of {article} {dist.family}")
    return named
