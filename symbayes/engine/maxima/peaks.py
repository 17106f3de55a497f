"""The best value of one unknown with the others held still, in closed form and step by step."""

from collections.abc import Iterator, Mapping

import sympy

from symbayes.derivation import Role
from symbayes.engine.board import Board
from symbayes.engine.maxima.algebra import expanded, exposed, factored, slope_of, split
from symbayes.engine.maxima.objective import Ends, Objective, Peak, set_to_zero
from symbayes.engine.maxima.roots import Crossing, Monotone, crossing
from symbayes.engine.maxima.signs import Fact
from symbayes.notation.build import ZERO, add, neg
from symbayes.notation.latex import math
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Neg


def smooth_peak(objective: Objective, unknown: Expr, ends: Ends, tied: Mapping[Expr, Expr]) -> Peak | None:
    """`tied` are unknowns whose best values move with this one."""
    board = objective.board()
    slopes = objective.differentiate(board, unknown)
    plain = [exposed(term, unknown) for term in slopes]
    if not tied:
        board.then("=", objective.total(plain), "sum term by term")
    plain = [exposed(term.xreplace(tied), unknown) for term in plain]
    slope = sympy.Add(*plain)
    if factored(slope) == 0:
        return None if tied else flat_peak(objective, board, unknown, ends)
    found = crossing(slope, unknown, objective.signs)
    if isinstance(found, Monotone) and not tied:
        return end_peak(objective, board, unknown, ends, found)
    if not isinstance(found, Crossing) or (inside := _needed_inside(found, unknown, ends, objective)) is None:
        return None
    objective.symbols.show.upright.update(found.needs)
    _solve(objective, board, unknown, plain, found, tied)
    confirming = objective.board()
    if tied or not _confirm_by_curvature(objective, confirming, unknown, slopes, inside):
        _confirm_by_sign(objective, confirming, unknown, found)
    how = "the quadratic formula; the other root is no maximum in range" if found.quadratic else "solve"
    return Peak(
        unknown, found.root, tuple(board.items), inside, how=how, confirmation=tuple(confirming.items)
    )


def flat_peak(objective: Objective, board: Board, unknown: Expr, ends: Ends) -> Peak:
    low, high = (end.at for end in ends)
    name = math(objective.show(unknown))
    board.note(
        f"The {objective.noun} is the same for every {name} {objective.span(ends)}, so no value is best."
    )
    middle = None if low.is_infinite or high.is_infinite else (low + high) / 2
    needs = () if middle is None else (high - low,)
    return Peak(
        unknown, middle, tuple(board.items), needs, "flat", "the middle is as good as any", (low, high)
    )


def end_peak(objective: Objective, board: Board, unknown: Expr, ends: Ends, trend: Monotone) -> Peak:
    rises = trend.direction > 0
    end, name = ends[rises], math(objective.show(unknown))
    infinite = end.at.is_infinite or any(
        term.xreplace({unknown: end.at}).has(sympy.zoo, sympy.oo, -sympy.oo) for term in objective.terms
    )
    opening = (
        f"This is {'positive' if rises else 'negative'} for every {name} {objective.span(ends)}, so it is "
        f"never zero: the {objective.noun} only {'rises' if rises else 'falls'} as {name} grows."
    )
    if end.at.is_infinite:
        board.note(f"{opening} It has no maximum.")
    elif infinite or end.strict:
        how = "grows without bound" if infinite else "is greatest in the limit"
        board.note(f"{opening} It {how} as {name} nears {math(objective.show(end.at))}.")
    else:
        board.note(f"{opening} The maximum is on the boundary.")
    how = f"the {'largest' if rises else 'smallest'} value allowed"
    kind = "unbounded" if infinite or end.strict else "boundary"
    return Peak(unknown, end.at, tuple(board.items), trend.needs, kind, how)


def _needed_inside(
    found: Crossing, unknown: Expr, ends: Ends, objective: Objective
) -> tuple[Expr, ...] | None:
    """What must be positive for the slope to be so at the low end, and negative at the high end."""
    at_ends = []
    for side, end in zip((1, -1), ends, strict=True):
        if end.at.is_finite is not False and not (value := found.deciding.xreplace({unknown: end.at})).has(
            sympy.zoo, sympy.oo, sympy.nan
        ):
            at_ends.append(side * value)
        elif found.quadratic:
            opens = objective.signs.direction(slope_of(slope_of(expanded(found.deciding), unknown), unknown))
            if opens != side:
                return None
    return (*at_ends, *(found.needs if len(at_ends) < 2 else found.needs[:-1]))


def _denominator(terms: list[Expr], unknown: Expr) -> Expr:
    powers: dict[Expr, Expr] = {}
    numbers = [1]
    for term in terms:
        number, rest = term.as_coeff_Mul()
        numbers.append(number.q)
        for factor in sympy.Mul.make_args(rest):
            if factor.is_Pow and factor.exp.is_Integer and factor.exp < 0:
                base = next((known for known in powers if known + factor.base == 0), factor.base)
                powers[base] = max(powers.get(base, 0), -factor.exp)
    number = sympy.ilcm(1, *numbers) if powers else 1
    return sympy.Mul(number, *(base**power for base, power in powers.items()), evaluate=len(powers) != 1)


def _cleared(terms: list[Expr], denominator: Expr) -> Iterator[Expr]:
    for term in terms:
        product = sympy.Mul(term, *sympy.Mul.make_args(denominator))
        yield product if sympy.denom(product) == 1 else factored(product)


def _solve(
    objective: Objective,
    board: Board,
    unknown: Expr,
    slopes: list[Expr],
    found: Crossing,
    tied: Mapping[Expr, Expr],
) -> None:
    show = objective.show
    set_to_zero(board)
    if tied:
        put_in = " and ".join(math(show(other)) for other in tied)
        board.start(objective.total(slopes), "=", ZERO, f"put in {put_in}", Role.AT_ANSWER)
    terms = [term for slope in slopes for term in sympy.Add.make_args(slope)]
    denominator = _denominator(terms, unknown)
    lines = []
    if denominator.doit(deep=False) != 1:
        cleared = [show(term) for term in _cleared(terms, denominator)]
        left = add(*(term for term in cleared if not isinstance(term, Neg)))
        right = add(*(neg(term) for term in cleared if isinstance(term, Neg)))
        multiplier = show(denominator)
        multiplier = neg(multiplier) if isinstance(multiplier, Neg) else multiplier
        lines.append((left, right, f"multiply by {math(multiplier)}"))
    for factors, other_side, move in found.equations:
        why = f"collect the terms in {math(show(unknown))}" if move == "collect" else move
        lines.append((show(factors), show(other_side), why))
    seen: list[set[Expr]] = []
    for left, right, why in lines:
        if {left, right} not in seen and left != show(unknown):
            board.start(left, "=", right, why, Role.AT_ANSWER)
        seen.append({left, right})


def _confirm_by_curvature(
    objective: Objective, board: Board, unknown: Expr, slopes: list[Expr], needs: tuple[Expr, ...]
) -> bool:
    terms = [split(slope_of(slope, unknown)) for slope in slopes]
    terms = [term for term in terms if term != 0]
    always = objective.signs.of(sympy.Add(*terms))
    weights = [term.as_independent(unknown, as_Add=False)[0] for term in terms]
    assumed = [
        side * weight
        for weight in weights
        for side in (1, -1)
        if any(expanded(side * weight - need) == 0 for need in needs)
    ]
    signs = objective.signs.given(
        Fact(factor) for need in (*assumed, *needs) for factor in (need, expanded(need))
    )
    if not terms or any(signs.direction(term) >= 0 for term in terms):
        return False
    board.start(objective.derivative(unknown, 2), "=", objective.total(terms), "differentiate again")
    where = "everywhere" if always else "wherever the solution is in range"
    board.note(f"The second derivative is negative {where}, so this is the maximum{objective.held(unknown)}.")
    return True


def _confirm_by_sign(objective: Objective, board: Board, unknown: Expr, found: Crossing) -> None:
    deciding = objective.show(found.deciding)
    board.note(
        f"The derivative has the sign of {math(deciding)}, which is positive below this value of "
        f"{math(objective.show(unknown))} and negative above it, "
        f"so this is the maximum{objective.held(unknown)}."
    )
