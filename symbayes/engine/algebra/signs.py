"""The sign of a formula, proved from known inequalities. Not knowing is an answer."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import sympy

from symbayes.engine.algebra.rearranging import factored
from symbayes.expr.symbolic import Expr

_DEPTH = 4


class Fact(NamedTuple):
    """The expression is above zero or, unless `strict`, equal to it."""

    expr: Expr
    strict: bool = True


class Sign(NamedTuple):
    """Unless `strict`, the expression may also be zero."""

    direction: int
    strict: bool = True


class End(NamedTuple):
    """A bound. A `strict` one is never reached."""

    at: Expr
    strict: bool = True


POSITIVE, NEGATIVE, ZERO = Sign(1), Sign(-1), Sign(0, strict=False)


@lru_cache(maxsize=8192)
def linear_parts(expr: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """The coefficient and intercept, if each term is free of the atom or a multiple of it."""
    if not expr.has(atom):
        return None
    coefficient = intercept = sympy.S.Zero
    for term in sympy.Add.make_args(expr):
        others = [factor for factor in sympy.Mul.make_args(term) if factor != atom]
        if len(others) == len(sympy.Mul.make_args(term)):
            intercept += term
        else:
            coefficient += sympy.Mul(*others)
    if coefficient == 0 or (atom.is_Symbol and (coefficient.has(atom) or intercept.has(atom))):
        return None
    return coefficient, intercept


class Signs:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = tuple(dict.fromkeys(facts))
        self._known: dict[tuple[Expr, frozenset[Expr]], Sign | None] = {}

    def given(self, facts: Iterable[Fact]) -> "Signs":
        return Signs((*self.facts, *facts))

    def facts_about(self, stand_ins: Mapping[Expr, Expr]) -> Iterator[Fact]:
        """The bounds of each expression, as facts about the symbol that stands in for it."""
        for stand_in, meaning in stand_ins.items():
            for side, end in self._ends_of(meaning, frozenset(), alone=False):
                yield Fact(side * (stand_in - end.at), end.strict)

    def decide(self, claim: Fact) -> bool | None:
        """Whether the claim always holds or never does; None if that is not known."""
        sign = self.of(claim.expr)
        if sign is None:
            return None
        if claim.strict:
            return sign.direction > 0 if sign.strict or sign.direction <= 0 else None
        return sign.direction >= 0 if sign.strict or sign.direction >= 0 else None

    def direction(self, expr: Expr) -> int:
        """1 if it is never negative, -1 if never positive, and 0 if it is zero or not known."""
        sign = self.of(expr)
        return sign.direction if sign else 0

    def of(self, expr: Expr, spent: frozenset[Expr] = frozenset()) -> Sign | None:
        """`spent` are the atoms whose bounds have been used on the way here."""
        if (expr, spent) not in self._known:
            by_form = self._by_form(expr, spent)
            settled = expr.is_number or (by_form and by_form.strict)
            self._known[expr, spent] = by_form if settled else self._by_bounds(expr, spent) or by_form
        return self._known[expr, spent]

    def _by_form(self, expr: Expr, spent: frozenset[Expr]) -> Sign | None:
        if expr.is_number:
            known = ((expr.is_zero, ZERO), (expr.is_extended_positive, POSITIVE))
            return next(
                (sign for holds, sign in (*known, (expr.is_extended_negative, NEGATIVE)) if holds), None
            )
        if expr.is_Mul or expr.is_Add:
            signs = [sign for part in expr.args if (sign := self.of(part, spent))]
            if len(signs) < len(expr.args):
                return None
            if expr.is_Mul:
                return Sign(sympy.prod(s.direction for s in signs), all(s.strict for s in signs))
            agree = len({sign.direction for sign in signs}) == 1
            return Sign(signs[0].direction, any(sign.strict for sign in signs)) if agree else None
        if expr.is_Pow:
            return self._of_power(expr, spent)
        if isinstance(expr, sympy.log):
            return self.of(expr.args[0] - 1, spent)
        if isinstance(expr, sympy.Sum):
            return self.of(expr.function, spent)
        if isinstance(expr, sympy.exp | sympy.gamma | sympy.factorial) or expr.is_positive:
            return POSITIVE
        return Sign(1, strict=False) if isinstance(expr, sympy.Abs) or expr.is_nonnegative else None

    def _of_power(self, expr: Expr, spent: frozenset[Expr]) -> Sign | None:
        base = self.of(expr.base, spent)
        strict = bool((base and base.strict) or expr.exp.is_negative)
        if expr.exp.is_even or not expr.exp.is_Integer:
            return Sign(1, strict)
        return base and Sign(base.direction, strict)

    def _by_bounds(self, expr: Expr, spent: frozenset[Expr]) -> Sign | None:
        """A function that is linear in an atom lies between its values at the atom's bounds."""
        if len(spent) >= _DEPTH or expr.is_Mul:
            return None
        weak = None
        for sign in self._attempts(expr, spent):
            if sign.strict:
                return sign
            weak = sign
        may_factor = expr.is_Add and not spent and any(term.as_coeff_Mul()[1].args for term in expr.args)
        if weak is None and may_factor and not (product := factored(expr)).is_Add:
            return self.of(product, frozenset([expr]))
        return weak

    def _attempts(self, expr: Expr, spent: frozenset[Expr]) -> Iterator[Sign]:
        atoms = {part: None for term in sympy.Add.make_args(expr) for part in sympy.Mul.make_args(term)}
        for atom in atoms:
            if atom.is_number or atom in spent or not (parts := linear_parts(expr, atom)):
                continue
            coefficient, intercept = parts
            used = spent | {atom}
            if not (rise := self.of(coefficient, used)):
                continue
            for side, end in dict.fromkeys(self._ends_of(atom, used, alone=atom == expr)):
                if not end.at.free_symbols.isdisjoint(spent):
                    continue
                sign = self.of(sympy.expand_mul(coefficient * end.at + intercept, deep=False), used)
                if sign and sign.direction in (0, side * rise.direction):
                    yield Sign(side * rise.direction, sign.strict or (end.strict and rise.strict))

    def _ends_of(self, atom: Expr, used: frozenset[Expr], alone: bool) -> Iterator[tuple[int, End]]:
        yield from self.ends(atom)
        if isinstance(atom, sympy.Max | sympy.Min):
            yield from ((1 if isinstance(atom, sympy.Max) else -1, End(arg, False)) for arg in atom.args)
        if alone:
            return
        if isinstance(atom, sympy.exp) or atom.is_Pow:
            logarithm = atom.args[0] if atom.func == sympy.exp else atom.exp * sympy.log(atom.base)
            real = atom.func == sympy.exp or self.direction(atom.base) > 0
            if real and (sign := self.of(logarithm, used)):
                yield sign.direction, End(sympy.S.One, sign.strict)
        if sign := self._by_form(atom, used):
            yield sign.direction, End(sympy.S.Zero, sign.strict)

    def ends(self, atom: Expr) -> Iterator[tuple[int, End]]:
        """Each bound that a fact puts on the atom: after 1 if it is a lower one, and -1 if an upper."""
        for fact in self.facts:
            parts = linear_parts(fact.expr, atom)
            if parts and parts[0].is_number:
                yield 1 if parts[0] > 0 else -1, End(-parts[1] / parts[0], fact.strict)
