"""The distribution of a formula in the unknowns, by a change of variables."""

import sympy

from symbayes.distributions.domains import MINUS_INFINITY
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.algebra.terms import isolated
from symbayes.engine.integration.matching import match_family
from symbayes.engine.integration.simplify import simplify, simplify_unless_fraction
from symbayes.engine.posteriors.context import Context
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.distributions import Unnamed, density_and_range, marginal_of
from symbayes.engine.posteriors.updating import Named, kernel_formula
from symbayes.errors import NeedsNumbers, Unsupported
from symbayes.expr.attempts import attempt
from symbayes.expr.build import INFINITY, mul
from symbayes.expr.plain import unicode
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Ask, Dist, Name, Node
from symbayes.plan.posteriors.distributions import ChangeOfVariables


class _NotOneToOne(Unsupported):
    def __init__(self, target: Node) -> None:
        super().__init__(
            f"the distribution of {unicode(target)} cannot be derived: it is not a one-to-one function of "
            "one continuous unknown",
            "Ask for P, E or Var of the formula.",
        )


def change_variables(
    density: PosteriorDensity, target: Node, needs_closed_form: bool = False
) -> tuple[Name, Named | Unnamed]:
    """A name for the formula, and the distribution in terms of that name."""
    context, scope = density.context, density.context.scope
    if not context.with_numbers:
        raise NeedsNumbers("a change of variables")
    names = context.random_in(target)
    if len(names) != 1 or context.model.variables[names[0]].discrete:
        raise _NotOneToOne(target)
    old, new, source = Name(names[0]), _name_for_target(context), marginal_of(density, names)
    if needs_closed_form and isinstance(source, Unnamed) and source.exact:
        cause = f"the density of {unicode(target)} has no closed form"
        raise Unsupported(cause, "Ask for P, E or an interval.")
    old_density, ends = density_and_range(source, old.text)
    if ends is None:
        raise _NotOneToOne(target)
    image, inverse, jacobian, interval = _invert(context, target, old, new, ends)
    product = context.expr(old_density).xreplace({scope(old): inverse}) * jacobian
    product = product.replace(lambda part: part.is_Pow, lambda part: sympy.together(part.base) ** part.exp)
    kernel = context.kernel(product, [image])
    shape, left = kernel_formula(kernel, scope), Ask("posterior", (target,), density.given)
    found = match_family(kernel, interval, scope)
    dist = simplify_unless_fraction(found.dist, scope) if found else None
    assert dist is None or isinstance(dist, Dist)
    rule = ChangeOfVariables(left, new, target, old, scope.show(inverse), scope.show(jacobian), shape, dist)
    plan = (*source.plan, rule)
    if dist:
        return new, Named(new.text, dist, left, plan)
    return new, Unnamed(mul(simplify(scope.show(kernel.constant), scope), shape), interval, plan)


def _name_for_target(context: Context) -> Name:
    """The name by which the query calls the formula, or else an unused letter."""
    written = context.query.ask.targets[0]
    if isinstance(written, Name):
        return written
    return next(Name(c) for c in "uvwz" if not context.is_taken(c) and c not in context.model.formulas)


def _invert(
    context: Context, target: Node, old: Name, new: Name, ends: Interval
) -> tuple[Expr, Expr, Expr, Interval]:
    """The symbol for new = target, the old variable in terms of it, the size of its derivative, its range."""
    scope = context.scope
    formula, point = context.expr(target), scope(old)
    start = attempt(sympy.limit, formula, point, scope(ends[0]), "+")
    end = attempt(sympy.limit, formula, point, scope(ends[1]), "-")
    rises = bool((end - start).is_extended_positive)
    low, high = (start, end) if rises else (end, start)
    if not (high - low).is_extended_positive:
        raise _NotOneToOne(target)
    image = scope.symbols[new] = sympy.Symbol(new.text, real=True, positive=low.is_nonnegative or None)
    scope.shown[image] = new
    found = isolated(formula, point, image) if point.is_positive else None
    roots = attempt(sympy.solve, formula - image, point, check=False) if found is None else [found]
    if len(roots) != 1:
        raise _NotOneToOne(target)
    derivative = sympy.diff(roots[0], image)
    interval = (
        MINUS_INFINITY if low.is_infinite else scope.show(low),
        INFINITY if high.is_infinite else scope.show(high),
    )
    return image, roots[0], sympy.factor(derivative if rises else -derivative), interval
