"""Recognizing a kernel: the family whose own log density has the same terms, solved for its parameters.

No pair of prior and likelihood is named anywhere, so a new family brings its conjugate pairs with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import sympy

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.domains import Domain
from symbayes.distributions.family import Family
from symbayes.engine.algebra.bounds import Interval
from symbayes.engine.algebra.context import Scope, Unevaluated
from symbayes.engine.algebra.folding import entries_of, spread
from symbayes.engine.algebra.terms import GAMMA, Kernel, Terms, collected, solved_in_turn
from symbayes.engine.integration.simplify import merge_exponentials, shorten_parameter
from symbayes.expr.build import rational
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Dist, Name, Node, Vector, names_in

Equations = list[tuple[Expr, Expr]]


@dataclass(frozen=True)
class Match:
    """The `integral` of the kernel, constant included, is finite under the `conditions`."""

    dist: Dist
    integral: Expr
    conditions: tuple[Node, ...]
    proper: bool


@dataclass(frozen=True)
class _Pattern:
    points: tuple[Expr, ...]
    parameters: tuple[tuple[Expr, ...], ...]
    kernel: Kernel
    ends: tuple[Expr, Expr]


def match_family(
    kernel: Kernel,
    interval: Interval | None,
    scope: Scope,
    preferred: str | None = None,
    is_integer: bool = False,
) -> Match | None:
    """The family that has this kernel, or None. It is a family of integers if `is_integer`.

    Several unknowns are a point of the simplex. With no interval, the family's support is taken.
    """
    points = tuple(kernel.unknowns)
    candidates = [
        family
        for family in sorted(FAMILIES.values(), key=lambda family: family.name != preferred)
        if family.support.whole == is_integer
        and (family.support.total is not None if points[1:] else not family.support.axes)
        and all(domain.axes == family.support.axes for domain in family.parameters.values())
    ]
    monic = _monic(kernel)
    found = (_fit_family(family, monic, interval, scope) for family in candidates)
    improper = None
    for fit in filter(None, found):
        if fit.proper:
            return fit
        improper = improper or fit
    return improper


@lru_cache(maxsize=256)
def _pattern(family: Family, size: int) -> _Pattern:
    names = ("x", *family.parameters)
    vectors: dict[Node, Vector] = {Name(name): entries_of(Name(name), size) for name in names if size > 1}
    domains = {"x": family.support, **family.parameters}
    entries = {name: vectors[Name(name)].items if size > 1 else (Name(name),) for name in names}
    symbols = {entry: _dummy(domains[name]) for name in names for entry in entries[name]}
    convert, own = Unevaluated(symbols), [Name(name) for name in family.parameters]
    points, *parameters = (tuple(symbols[entry] for entry in entries[name]) for name in names)
    kernel = Kernel(points, {}).multiply(convert(spread(family.formula(family.density, own), vectors)))
    return _Pattern(
        points, tuple(parameters), _monic(kernel), (convert(family.support.low), convert(family.support.high))
    )


def _dummy(domain: Domain) -> Expr:
    low = rational(domain.low)
    return sympy.Dummy(positive=True) if low is not None and low >= 0 else sympy.Dummy(real=True)


def _inner_polynomial(basis: Expr, point: Expr) -> tuple[object, list[Expr]] | None:
    """For log, |.| or log Γ of a polynomial: which of them, and its coefficients from the top down."""
    wrapper, inner = basis.func, basis.args[0] if basis.args else basis
    if wrapper is sympy.log and inner.func == GAMMA:
        wrapper, inner = GAMMA, inner.args[0]
    terms = collected(inner, [point])
    if wrapper not in (sympy.log, sympy.Abs, GAMMA) or not terms.keys() <= {1, point, point**2}:
        return None
    powers = [point**2, point, sympy.S.One] if point**2 in terms else [point, sympy.S.One]
    return wrapper, [terms.get(power, sympy.S.Zero) for power in powers]


def _distribute(expr: Expr) -> Expr:
    return sympy.expand_mul(expr, deep=False)


def _monic(kernel: Kernel) -> Kernel:
    """The kernel with a leading coefficient of 1 inside each log of a quadratic and each absolute value."""
    result = Kernel(kernel.unknowns, kernel.typical, kernel.constant)
    point = next(iter(kernel.unknowns))
    for basis, size in kernel.terms.items():
        match _inner_polynomial(basis, point):
            case (sympy.log, [lead, middle, last]):
                result.constant *= lead**size
                basis = sympy.log(
                    point**2 + _distribute(middle / lead) * point + _distribute(last / lead), evaluate=False
                )
            case (sympy.Abs, [lead, last]):
                basis, size = sympy.Abs(point + last / lead), size * abs(lead)
        result.terms[basis] = result.terms.get(basis, 0) + size
    return result


def _pairings(pattern: _Pattern, terms: Terms, points: Sequence[Expr]) -> Iterator[Equations]:
    """Each way to set the family's terms equal to the kernel's."""
    renamed = dict(zip(pattern.points, points, strict=True))
    own = {basis.xreplace(renamed): size for basis, size in pattern.kernel.terms.items()}
    shifting = [basis for basis in own if basis.free_symbols - set(points)]
    fixed = [(size, terms.get(basis, sympy.S.Zero)) for basis, size in own.items() if basis not in shifting]
    spare = [basis for basis in terms if basis not in own]
    for order in permutations(spare) if len(spare) == len(shifting) else ():
        equations = list(fixed)
        for theirs, ours in zip(shifting, order, strict=True):
            left, right = _inner_polynomial(theirs, points[0]), _inner_polynomial(ours, points[0])
            if not left or not right or left[0] != right[0] or len(left[1]) != len(right[1]):
                break
            sign = -1 if left[0] is sympy.Abs and left[1][0] != right[1][0] else 1
            equations += [
                (own[theirs], terms[ours]),
                *((sign * a, b) for a, b in zip(left[1], right[1], strict=True)),
            ]
        else:
            yield equations


def _fit_family(family: Family, kernel: Kernel, interval: Interval | None, scope: Scope) -> Match | None:
    points = tuple(kernel.unknowns)
    support = zip((family.support.low, family.support.high), interval, strict=True) if interval else ()
    if any(not names_in(end) and end != stated for end, stated in support):
        return None
    pattern = _pattern(family, len(points))
    unknown = {symbol for entries in pattern.parameters for symbol in entries}
    ends = list(zip(pattern.ends, map(scope, interval), strict=True)) if interval else []
    ends = [(end, stated) for end, stated in ends if end.free_symbols]
    if any(stated.is_infinite for _, stated in ends):
        return None
    for equations in _pairings(pattern, kernel.terms, points):
        found = solved_in_turn(ends + equations, unknown)
        if len(found) < len(unknown) or any(
            value.has(sympy.zoo, sympy.nan, sympy.I) for value in found.values()
        ):
            continue
        if all(_agree(left.xreplace(found), right) for left, right in ends + equations):
            return _as_match(family, pattern, found, kernel, scope)
    return None


def _agree(left: Expr, right: Expr) -> bool:
    """Whether they are equal at one arbitrary point. That is far quicker than simplifying."""
    gap = left - right
    symbols = sorted(gap.free_symbols, key=str)
    point = {symbol: sympy.Rational(17 + 5 * k, 41 + 3 * k * k) for k, symbol in enumerate(symbols)}
    value = sympy.N(gap.xreplace(point), 30, chop=1e-20)
    return bool(value == 0)


def _as_match(
    family: Family, pattern: _Pattern, found: dict[Expr, Expr], kernel: Kernel, scope: Scope
) -> Match:
    args: list[Node] = []
    demands: list[Node] = []
    for entries, domain in zip(pattern.parameters, family.parameters.values(), strict=True):
        shown = tuple(scope.show(shorten_parameter(found[symbol])) for symbol in entries)
        args.append(Vector(shown) if domain.axes else shown[0])
        demands += (bound for value in shown for bound in domain.bounds(value))
    verdicts = {demand: scope.holds(demand) for demand in demands}
    conditions = tuple(demand for demand, holds in verdicts.items() if holds is None)
    integral = merge_exponentials(kernel.constant / pattern.kernel.constant.xreplace(found))
    return Match(Dist(family.name, tuple(args)), integral, conditions, False not in verdicts.values())
