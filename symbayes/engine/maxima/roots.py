"""Where a derivative crosses zero from above, when that has a closed form."""

from dataclasses import dataclass, replace

import sympy

from symbayes.engine.algebra.derivatives import derivative_of
from symbayes.engine.algebra.rearranging import expanded, factored, shortest
from symbayes.engine.algebra.signs import Signs
from symbayes.engine.algebra.terms import isolated
from symbayes.expr.symbolic import Expr
from symbayes.plan.maxima.closed_form import Move


@dataclass(frozen=True)
class Crossing:
    """`deciding` has the sign of the derivative, and falls through zero at `root`.

    `equations` lead from it to the root, each as two sides and a move. The expressions in `needs` must
    be positive. If `quadratic`, there is a second root, where the derivative rises through zero.
    """

    deciding: Expr
    equations: tuple[tuple[Expr, Expr, Move], ...]
    root: Expr
    needs: tuple[Expr, ...]
    quadratic: bool = False


@dataclass(frozen=True)
class ConstantSign:
    """The derivative keeps this sign, so long as the expressions in `needs` are positive."""

    direction: int
    needs: tuple[Expr, ...]


def deciding_factor(derivative: Expr, symbol: Expr, signs: Signs) -> tuple[Expr, tuple[Expr, ...]] | None:
    """What is left when the factors of known sign are struck out, and those that must not be zero."""
    left, needs = sympy.S.One, []
    factors = sympy.Mul.make_args(derivative)
    settled = [factor for factor in factors if signs.of(factor)]
    rest = factored(sympy.Mul(*(factor for factor in factors if factor not in settled)))
    for factor in (*settled, *sympy.Mul.make_args(rest)):
        base, exponent = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        sign = signs.of(base)
        if sign is None and exponent % 2 == 0:
            continue
        if sign is None and exponent < 0 and base.has(symbol):
            return None
        left *= base if sign is None else sign.direction ** abs(exponent)
        if sign and not sign.strict and not base.has(symbol):
            needs.append(sign.direction * base)
    return left, tuple(needs)


def _is_high(power: Expr) -> bool:
    return bool(not power.exp.is_Integer or (power.base.is_Add and power.exp > 2))


def with_one_exponential(expr: Expr, symbol: Expr) -> tuple[Expr, dict[Expr, Expr]]:
    """Powers that differ only by a factor are written through one symbol, which the mapping explains."""
    exponentials = [part for part in expr.atoms(sympy.exp) if part.has(symbol)]
    powers = [part for part in expr.atoms(sympy.Pow) if part.base.has(symbol) and _is_high(part)]
    if any(total.has(symbol) for total in expr.atoms(sympy.Sum)):
        return expr, {}
    stand_in = sympy.Dummy(positive=True)
    if exponentials and not powers:
        parts = {part: expanded(part.args[0]).as_independent(symbol, as_Add=True) for part in exponentials}
        units = {varying.as_coeff_Mul()[1] for _, varying in parts.values()}
        if len(units) == 1:
            multiples = [varying.as_coeff_Mul()[0] for _, varying in parts.values()]
            unit = sympy.gcd(multiples) * units.pop() * (-1 if max(multiples) < 0 else 1)
            through = {
                p: sympy.exp(fixed) * stand_in ** (varying / unit) for p, (fixed, varying) in parts.items()
            }
            return expr.xreplace(through), {stand_in: sympy.exp(unit)}
    highest = max((part.exp for part in powers if part.exp.is_Integer), default=0)
    kinds = {(part.base, part.exp - sympy.floor(part.exp.as_coeff_Add()[0]) + highest) for part in powers}
    if len(kinds) == 1 and not exponentials:
        base, exponent = kinds.pop()
        through = {part: stand_in * base ** (part.exp - exponent) for part in powers}
        return expr.xreplace(through), {stand_in: base**exponent}
    return expr, {}


def _coefficients(expr: Expr, atom: Expr) -> dict[int, Expr] | None:
    found: dict[int, Expr] = {}
    for term in sympy.Add.make_args(expanded(expr)):
        coefficient, degree = sympy.S.One, 0
        for factor in sympy.Mul.make_args(term):
            if factor == atom:
                degree = 1
            elif factor.is_Pow and factor.base == atom and factor.exp.is_Integer:
                degree = int(factor.exp)
            elif factor.has(atom):
                return None
            else:
                coefficient *= factor
        found[degree] = found.get(degree, 0) + coefficient
    return found


def _two_terms(expr: Expr, symbol: Expr, meanings: dict[Expr, Expr]) -> tuple[Expr, Expr, Expr] | None:
    """A, B and g such that the expression is A − B g, with the symbol in g alone."""
    for atom in (*meanings, *(part for part in expr.atoms(sympy.log) if part.has(symbol)), symbol):
        found = _coefficients(expr, atom)
        if not found or max(found) < 1 or any(part.has(symbol, *meanings) for part in found.values()):
            continue
        degree, base = max(found), meanings.get(atom, atom)
        if found.keys() <= {0, degree}:
            return found.get(0, sympy.S.Zero), -found[degree], base**degree
        if degree > 2 and atom == symbol:
            centre = -found.get(degree - 1, 0) / (degree * found[degree])
            rest = expanded(expr - found[degree] * (symbol - centre) ** degree)
            if not rest.has(symbol):
                return rest, -found[degree] * (-1) ** degree, (centre - symbol) ** degree
    return None


def _linear(parts: tuple[Expr, Expr, Expr], symbol: Expr, signs: Signs) -> Crossing | None:
    fixed, multiple, function = parts
    rise = signs.direction(derivative_of(function, symbol))
    if not rise or (function.is_Pow and signs.direction(function.base) <= 0):
        return None
    fixed, multiple = (shortest(part, factored(part)) for part in (rise * fixed, rise * multiple))
    value = fixed / multiple
    turned = function.is_Pow and function.exp.could_extract_minus_sign()
    root = isolated(1 / function, symbol, 1 / value) if turned else isolated(function, symbol, value)
    if root is None:
        return None
    equations = []
    if multiple != 1:
        equations.append((sympy.Mul(multiple, function, evaluate=False), fixed, Move.COLLECT))
    if function != symbol:
        equations.append((function, value, Move.DIVIDE))
    needs = (multiple, fixed) if signs.direction(function) > 0 and function != symbol else (multiple,)
    return Crossing(rise * (fixed - multiple * function), tuple(equations), root, needs)


def _quadratic(deciding: Expr, symbol: Expr, signs: Signs) -> Crossing | None:
    found = _coefficients(deciding, symbol)
    if not found or max(found) != 2 or not (opens := signs.direction(found[2])):
        return None
    a, b, c = (opens * found.get(degree, sympy.S.Zero) for degree in (2, 1, 0))
    discriminant = expanded(b**2 - 4 * a * c)
    root = (-b - opens * sympy.sqrt(shortest(b**2 - 4 * a * c, discriminant))) / (2 * a)
    left = sympy.Add(
        *(sympy.Mul(k, symbol**d, evaluate=d == 0 or not k.is_Add) for k, d in ((a, 2), (b, 1), (c, 0)))
    )
    return Crossing(deciding, ((left, sympy.S.Zero, Move.COLLECT),), root, (a,), quadratic=True)


def find_crossing(derivative: Expr, symbol: Expr, signs: Signs) -> Crossing | ConstantSign | None:
    """Where the derivative falls through zero, or the sign that it keeps. None if neither can be shown."""
    squares = (part for part in derivative.atoms(sympy.Pow) if part.base.is_Add and part.exp == 2)
    masks = {part: sympy.Dummy(nonnegative=True) for part in squares if not part.has(symbol, sympy.Indexed)}
    found = _crossing(derivative.xreplace(masks), symbol, signs)
    back = {mask: part for part, mask in masks.items()}
    if found is None:
        return None
    found = replace(found, needs=tuple(need.xreplace(back) for need in found.needs))
    if isinstance(found, ConstantSign) or not masks:
        return found
    equations = tuple(
        (left.xreplace(back), right.xreplace(back), move) for left, right, move in found.equations
    )
    return replace(
        found, deciding=found.deciding.xreplace(back), equations=equations, root=found.root.xreplace(back)
    )


def _crossing(derivative: Expr, symbol: Expr, signs: Signs) -> Crossing | ConstantSign | None:
    plain, meanings = with_one_exponential(derivative, symbol)
    signs_inside = signs.given(signs.facts_about(meanings))
    found = deciding_factor(plain, symbol, signs_inside)
    if found is None:
        return None
    deciding, needs = found
    if deciding.is_number:
        return ConstantSign(int(sympy.sign(deciding)), needs)
    parts = _two_terms(deciding, symbol, meanings)
    result = _linear(parts, symbol, signs) if parts else None
    if result is None and not meanings:
        result = _quadratic(deciding, symbol, signs)
    if result is None:
        return None
    return replace(result, needs=(*needs, *result.needs))
