"""The distribution of a formula in the unknowns, by a change of variables."""

import sympy

from symbayes.engine.bounds import Interval
from symbayes.engine.integration.matching import match
from symbayes.engine.posteriors.beliefs import Belief
from symbayes.engine.posteriors.distributions import Unnamed, curve_of, distribution_of
from symbayes.engine.posteriors.results import random_in
from symbayes.engine.posteriors.updating import Named, shown
from symbayes.engine.terms import Kernel, isolated
from symbayes.errors import Refusal
from symbayes.families.domains import MINUS_INFINITY
from symbayes.notation.attempts import attempt
from symbayes.notation.build import INFINITY, mul, relation
from symbayes.notation.latex import math
from symbayes.notation.plain import unicode
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Ask, Dist, Name, Node


def transformed(belief: Belief, target: Node) -> tuple[Name, Named | Unnamed]:
    """A name for the formula, and the distribution in terms of that name."""
    work, scope, written = belief.work, belief.work.scope, belief.work.query.ask.targets[0]
    taken = (*work.model.variables, *work.model.symbols, *work.model.formulas)
    new = written if isinstance(written, Name) else next(Name(c) for c in "uvwz" if c not in taken)
    old, density, ends = _source(belief, target)
    formula, point = work.expr(target), scope(Name(old))
    low, high = (
        attempt(sympy.limit, formula, point, scope(x), side) for x, side in zip(ends, "+-", strict=True)
    )
    rises = bool((high - low).is_extended_positive)
    low, high = (low, high) if rises else (high, low)
    if not (high - low).is_extended_positive:
        raise _refusal(target)
    image = scope.symbols[new] = sympy.Symbol(new.text, real=True, positive=low.is_nonnegative or None)
    scope.shown[image] = new
    inverse = _inverse(formula, point, image, target)
    stretch = sympy.factor(sympy.diff(inverse, image) * (1 if rises else -1))
    product = work.expr(density).xreplace({point: inverse}) * stretch
    kernel = Kernel([image], scope.typical).multiply(
        product.replace(lambda part: part.is_Pow, lambda part: sympy.together(part.base) ** part.exp)
    )
    span = (
        MINUS_INFINITY if low.is_infinite else scope.show(low),
        INFINITY if high.is_infinite else scope.show(high),
    )
    work.board.note(
        f"Change variables: if {math(relation(new, '=', target))}, then "
        f"{math(relation(Name(old), '=', scope.show(inverse)))}. Put that into the density, and multiply by "
        f"the size of its slope, {math(scope.show(stretch))}. "
        f"So the density of {math(new)} is proportional to {math(shown(kernel, work))}."
    )
    if fit := match(kernel, span, scope):
        dist, left = work.finished(fit.dist), Ask("posterior", (target,), belief.given)
        assert isinstance(dist, Dist)
        work.board.start(left, "~", dist, "recognize the kernel")
        return new, Named(new.text, dist, left)
    return new, Unnamed(mul(work.simplified(scope.show(kernel.constant)), shown(kernel, work)), span)


def _source(belief: Belief, target: Node) -> tuple[str, Node, Interval]:
    """The one continuous unknown in the formula, with its density and range."""
    names = random_in(belief.work, target)
    if len(names) != 1 or belief.work.model.variables[names[0]].discrete:
        raise _refusal(target)
    found = distribution_of(belief, names)
    density, ends = curve_of(found, names[0])
    if isinstance(found, Unnamed) and found.exact and belief.work.query.kind == "posterior":
        raise Refusal(f"the density of {unicode(target)} has no closed form", "Ask for P, E or an interval.")
    if ends is None:
        raise _refusal(target)
    return names[0], density, ends


def _inverse(formula: Expr, point: Expr, image: Expr, target: Node) -> Expr:
    found = isolated(formula, point, image) if point.is_positive else None
    roots = attempt(sympy.solve, formula - image, point, check=False) if found is None else [found]
    if len(roots) != 1:
        raise _refusal(target)
    return roots[0]


def _refusal(target: Node) -> Refusal:
    return Refusal(
        f"the distribution of {unicode(target)} cannot be derived: it is not a one-to-one function of "
        "one continuous unknown",
        "Ask for P, E or Var of the formula.",
    )
