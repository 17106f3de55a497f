"""The values that each name of a model can take."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import pairwise

from symbayes.distributions import forms
from symbayes.distributions.densities import argument_domains, family_of, requirement_of, support_of
from symbayes.distributions.domains import COUNT, MINUS_INFINITY, POSITIVE, PROBABILITY, REAL, Domain
from symbayes.expr import tree
from symbayes.expr.arithmetic import Real, real
from symbayes.expr.build import INFINITY, ONE, ZERO, rational
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import Dist, Index, Name, Node, names_in
from symbayes.model.structure import Model


def distributions_in(model: Model) -> Iterator[Dist]:
    for variable in model.variables.values():
        yield from (leaf for leaf in tree.leaves(variable.distribution) if isinstance(leaf, Dist))


def demands(dist: Dist) -> Iterator[tuple[str, Node, Domain]]:
    """Each value that the distribution's arguments can come to, with its name and required domain."""
    match dist:
        case Dist(forms.EVIDENCE, (_, ratio)):
            yield "ratio", ratio, POSITIVE
        case Dist(forms.CHOICE, items):
            for item in items:
                if isinstance(item, tree.Weighted):
                    yield "a weight", item.weight, replace(POSITIVE, includes_low=True)
                elif isinstance(item, tree.Range):
                    yield "the end of a range", item.low, replace(REAL, whole=True)
                    yield "the end of a range", item.high, Domain(item.low, includes_low=True, whole=True)
    for name, argument, domain in argument_domains(dist):
        yield from ((name, leaf, domain) for leaf in tree.leaves(argument))


def requirements(model: Model) -> tuple[Node, ...]:
    """Every inequality that the families' arguments and the `assume` lines impose."""
    found: list[Node] = [
        bound
        for dist in distributions_in(model)
        for _, node, domain in demands(dist)
        for bound in domain.bounds(node)
    ]
    found += filter(None, map(requirement_of, distributions_in(model)))
    assumed = (line for line in model.assumptions if not isinstance(line, tree.Ask))
    return tuple(dict.fromkeys(line for line in (*found, *assumed) if names_in(line)))


@lru_cache(maxsize=4096)
def domain_of(model: Model, name: str) -> Domain:
    """The numbers that a name is confined to by its prior, its uses and the `assume` lines.

    The ends are plain numbers: what turns on other names is left to `requirements`. For a sequence
    such as `x[i]`, it is the domain of one entry.
    """
    domains = [*_assumed(model, name)]
    if name in model.counts.values():
        domains.append(replace(COUNT, low=ONE))
    if name in model.variables:
        domains.append(_own_support(model, name))
    for dist in distributions_in(model):
        for _, argument, domain in demands(dist):
            if name in names_in(argument):
                domains += _implied(name, argument, domain, conventions=name not in model.variables)
        if forms.is_kernel(dist) and name not in model.variables and name in names_in(dist.args[0]):
            domains += _implied(name, dist.args[0], POSITIVE, conventions=True)
        if forms.is_choice(dist) and name not in model.variables:
            domains += (PROBABILITY for item in dist.args if _is_share(name, item, dist))
    return reduce(_intersection, domains, REAL)


def _is_share(name: str, item: Node, dist: Dist) -> bool:
    """In `Choice(a: p, b: 1 - p)`, p is a probability."""
    others = (other.weight for other in dist.args if isinstance(other, tree.Weighted) and other is not item)
    return isinstance(item, tree.Weighted) and item.weight == Name(name) and name in names_in(*others)


def _end(node: Node) -> Real:
    return real(evaluate(node))


def _intersection(a: Domain, b: Domain) -> Domain:
    low = max(a, b, key=lambda domain: (_end(domain.low), not domain.includes_low))
    high = min(a, b, key=lambda domain: (_end(domain.high), domain.includes_high))
    whole, axes = a.whole or b.whole, max(a.axes, b.axes)
    return Domain(low.low, high.high, low.includes_low, high.includes_high, whole, axes, a.total or b.total)


def _numeric(domain: Domain) -> Domain:
    """Without the ends that turn on other names."""
    if names_in(domain.low):
        domain = replace(domain, low=MINUS_INFINITY, includes_low=False)
    if names_in(domain.high):
        domain = replace(domain, high=INFINITY, includes_high=False)
    return replace(domain, total=None) if domain.total and names_in(domain.total) else domain


def prior_range(model: Model, name: str) -> Domain:
    """Where a random variable's own distribution and the `assume` lines let it lie."""
    return reduce(_intersection, _assumed(model, name), _own_support(model, name))


def _own_support(model: Model, name: str) -> Domain:
    supports = []
    for leaf in tree.leaves(model.variables[name].distribution):
        support = support_of(leaf) if isinstance(leaf, Dist) else None
        if support is None:
            return REAL
        if (family := family_of(leaf)) and family.is_never_negative and names_in(support.low):
            support = replace(support, low=ZERO, includes_low=support.whole)
        supports.append(_numeric(support))
    low = min(supports, key=lambda domain: (_end(domain.low), not domain.includes_low))
    high = max(supports, key=lambda domain: (_end(domain.high), domain.includes_high))
    whole = all(support.whole for support in supports)
    return replace(low, high=high.high, includes_high=high.includes_high, whole=whole)


def _assumed(model: Model, name: str) -> Iterator[Domain]:
    for part in (
        p for line in model.assumptions for p in (line.operands if isinstance(line, tree.And) else [line])
    ):
        links = (
            zip(part.operators, pairwise(part.operands), strict=True)
            if isinstance(part, tree.Relation)
            else ()
        )
        for sign, sides in links:
            small, large = reversed(sides) if sign.startswith(">") else sides
            if sign[0] in "<>" and small == Name(name) and not names_in(large):
                yield Domain(high=large, includes_high="=" in sign)
            elif sign[0] in "<>" and large == Name(name) and not names_in(small):
                yield Domain(low=small, includes_low="=" in sign)


def _implied(name: str, argument: Node, domain: Domain, conventions: bool) -> list[Domain]:
    """What an argument's domain says of one name in it.

    By convention σ in σ² is positive, as is each factor of a positive product.
    """
    if argument == Name(name):
        return [_numeric(domain)]
    if isinstance(argument, Index) and argument.base == Name(name):
        return [_numeric(domain)]
    if isinstance(argument, tree.Vector):
        entry = replace(domain, axes=max(0, domain.axes - 1), total=None)
        items = (item for item in argument.items if name in names_in(item))
        return [found for item in items for found in _implied(name, item, entry, conventions)]
    if rational(domain.low) is None or _end(domain.low) < 0:
        return []
    found = []
    if isinstance(argument, tree.Mul | tree.Div | tree.Pow) and (
        conventions or not isinstance(argument, tree.Pow)
    ):
        sign = replace(POSITIVE, includes_low=domain.includes_low and not isinstance(argument, tree.Div))
        parts = [argument.base] if isinstance(argument, tree.Pow) else tree.children(argument)
        found += [
            d for part in parts if name in names_in(part) for d in _implied(name, part, sign, conventions)
        ]
    if domain.whole and isinstance(argument, tree.Add) and Name(name) in argument.terms:
        found.append(COUNT)
    if names_in(argument) == (name,) and (domain.high != INFINITY or not found):
        found += _solved(name, argument, domain, reduce(_intersection, found, REAL))
    return found


def _solved(name: str, argument: Node, domain: Domain, so_far: Domain) -> list[Domain]:
    """Where a rational function of the name lies in the domain, if that is one interval."""
    import sympy
    from sympy.solvers.inequalities import reduce_rational_inequalities

    from symbayes.expr.symbolic import to_sympy
    from symbayes.expr.tidy import from_sympy

    if not all(isinstance(part, _RATIONAL) for part in tree.walk(argument)):
        return []
    symbol = sympy.Symbol(name, real=True)
    expr = to_sympy(argument, {Name(name): symbol})
    if not expr.is_rational_function(symbol) or sympy.degree(sympy.numer(sympy.together(expr)), symbol) > 4:
        return []
    region = sympy.S.Reals
    for bound in (*domain.bounds(argument), *so_far.bounds(Name(name))):
        inequality = to_sympy(bound, {Name(name): symbol})
        if inequality.has(symbol):
            region &= reduce_rational_inequalities([[inequality]], symbol, relational=False)
    if not isinstance(region, sympy.Interval):
        return []
    return [
        Domain(from_sympy(region.start), from_sympy(region.end), not region.left_open, not region.right_open)
    ]


_RATIONAL = (Name, tree.Num, tree.Add, tree.Neg, tree.Mul, tree.Div, tree.Pow)
