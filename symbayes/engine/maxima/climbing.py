"""Several unknowns, one at a time: each is put at its best for every value of those that remain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import sympy

from symbayes.derivation import Item, Role
from symbayes.engine.maxima.algebra import expanded, factored, shortest, size_of
from symbayes.engine.maxima.kinks import kinked_peak
from symbayes.engine.maxima.objective import Objective, Peak
from symbayes.engine.maxima.peaks import smooth_peak
from symbayes.engine.maxima.ratios import whole_peak
from symbayes.errors import in_prose
from symbayes.notation import tree
from symbayes.notation.build import relation
from symbayes.notation.latex import math
from symbayes.notation.names import lettered
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Big, Name, Node, names_in

_KINDS = ("unbounded", "flat", "boundary", "interior")


@dataclass(frozen=True)
class Estimate:
    """One unknown's best value, in terms of the estimates before it.

    `written` is the same with nothing left to look up: no abbreviation, and no other estimate.
    """

    unknown: Node
    hat: Node
    formula: Node | None
    written: Node | None
    plateau: tuple[Node, Node] | None = None
    turn: tuple[Node, Node] | None = None
    abbreviations: tuple[tuple[Node, Node], ...] = ()


@dataclass(frozen=True)
class Climb:
    """The unknowns in `left` have no closed form; `best` gives each of the others in terms of them."""

    items: tuple[Item, ...]
    estimates: tuple[Estimate, ...]
    conditions: tuple[Node, ...]
    kind: str
    left: tuple[Expr, ...]
    best: Mapping[Expr, Expr]


def hat_of(unknown: Node) -> Node:
    """A word takes no hat."""
    if isinstance(unknown, Name):
        parts = lettered(unknown.text)
        return Name(f"{unknown.text}_hat") if parts and not parts.accent else unknown
    return tree.rebuilt(unknown, hat_of)


def _unshadowed(node: Node, bound: tuple[Name, ...] = ()) -> Node:
    """A sum inside another takes a letter of its own."""
    if not (isinstance(node, Big) and node.index):
        return tree.rebuilt(node, lambda child: _unshadowed(child, bound))
    if node.index in bound:
        fresh = next(Name(c) for c in "jlmrs" if Name(c) not in bound and c not in names_in(node))
        return _unshadowed(tree.substitute(node, {node.index.text: fresh}), bound)
    return replace(node, body=_unshadowed(node.body, (*bound, node.index)))


def _peak(objective: Objective, unknown: Expr, best: Mapping[Expr, Expr], left: list[Expr]) -> Peak | None:
    others = [other for other in left if other != unknown]
    tied = {solved: value for solved, value in best.items() if value.has(unknown)}
    ends = objective.ends(unknown, ignoring=best)
    if any(part.has(unknown) for term in objective.terms for part in term.atoms(sympy.Abs)):
        peak = None if tied else kinked_peak(objective, unknown, ends)
    elif unknown in objective.whole:
        peak = None if tied or others else whole_peak(objective, unknown, ends)
    else:
        peak = smooth_peak(objective, unknown, ends, tied)
    if peak is None or not others:
        return peak
    moves = peak.at is None or _spelt_out(peak).xreplace(best).has(*others)
    if moves and (peak.kind != "interior" or peak.abbreviations):
        return None
    if objective.whole & set(others):
        # Among whole numbers there is no profile to prove anything of; the needs are tested at the answer.
        return peak
    unsure = (need for need in peak.needs for need in _undecided(objective, need) if need.has(*others))
    return None if any(objective.signs.direction(need) <= 0 for need in unsure) else peak


def _spelt_out(peak: Peak) -> Expr:
    assert peak.at is not None
    return peak.at.xreplace(peak.abbreviations)


def _undecided(objective: Objective, need: Expr) -> Iterator[Expr]:
    """What remains to be positive, once the factors that surely are have been struck out."""
    unsure = sympy.S.One
    for factor in sympy.Mul.make_args(need if objective.signs.of(need) else factored(need)):
        sign = objective.signs.of(factor)
        unsure *= factor if sign is None else sign.direction
        if sign and sign.direction and not sign.strict:
            base = factor.base if factor.is_Pow and objective.signs.direction(factor.base) else factor
            yield objective.signs.direction(base) * base
    if unsure != 1:
        yield unsure


def _inequality(objective: Objective, need: Expr) -> Node:
    """k + a > 1, or n > k."""
    number, rest = shortest(need, expanded(need)).as_content_primitive(clear=False)[1].as_coeff_Add()
    terms = sympy.Add.make_args(rest)
    taken = sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    if taken == rest:
        return relation(objective.show(-rest), "<", objective.show(number))
    larger, smaller = (rest, -number) if number else (rest - taken, -taken)
    return relation(objective.show(shortest(larger, factored(larger))), ">", objective.show(smaller))


def _with_means(objective: Objective, expr: Expr) -> Expr:
    """The shortest of the formula's forms."""
    barred = objective.symbols.with_means(expr)
    if barred == expr:
        return expr
    shown = (objective.symbols.shown.get(symbol) for symbol in expr.free_symbols)
    has_means = any(isinstance(node, tree.Call) and node.name == "mean" for node in shown)
    return shortest(*[expr] * (not has_means), barred, factored(barred), expanded(barred))


class _Climber:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.board = objective, objective.board()
        self.left = list(objective.unknowns)
        self.best: dict[Expr, Expr] = {}
        self.peaks: list[Peak] = []
        self.waiting: list[Peak] = []
        self.estimates: list[Estimate] = []
        self.hats = {objective.show(unknown): hat_of(objective.show(unknown)) for unknown in self.left}

    def hatted(self, expr: Expr) -> Node:
        return tree.replace_parts(self.objective.show(expr), self.hats)

    def next_peak(self) -> Peak | None:
        """The one that leans least on the unknowns that remain."""
        found: list[tuple[int, int, int, Peak]] = []
        for unknown in sorted(self.left, key=lambda unknown: bool(unknown.is_positive)):
            if peak := _peak(self.objective, unknown, self.best, self.left):
                value = sympy.S.Zero if peak.at is None else _spelt_out(peak).xreplace(self.best)
                if not value.has(*self.left):
                    return peak
                found.append((len(value.free_symbols & set(self.left)), size_of(value), len(found), peak))
        return min(found)[-1] if found else None

    def take(self, peak: Peak) -> None:
        self.left.remove(peak.unknown)
        self.peaks.append(peak)
        self.board.items += peak.items
        for need in map(self.objective.symbols.with_means, peak.needs):
            self.objective.symbols.show.upright.update(_undecided(self.objective, need))
        if peak.at is None:
            self.record(peak)
            return
        value = _with_means(self.objective, _spelt_out(peak).xreplace(self.best))
        self.best = {solved: other.xreplace({peak.unknown: value}) for solved, other in self.best.items()}
        self.best[peak.unknown] = value
        if value.has(*self.left):
            name = self.objective.show(peak.unknown)
            self.board.start(name, "=", self.objective.show(peak.at), peak.how, Role.AT_ANSWER)
            self.board.then("=", self.objective.show(_with_means(self.objective, peak.at)))
            self.waiting.append(peak)
        else:
            self._state(
                replace(peak, at=_with_means(self.objective, peak.at)) if self.waiting else peak, peak.how
            )
        self.board.items += peak.confirmation
        for earlier in reversed([p for p in self.waiting if not self.best[p.unknown].has(*self.left)]):
            self.waiting.remove(earlier)
            shorter = replace(earlier, at=_with_means(self.objective, earlier.at))
            used = (self.hatted(u) for u in self.objective.unknowns if _spelt_out(earlier).has(u))
            self._state(shorter, f"put in {in_prose(map(math, used))}")

    def _state(self, peak: Peak, why: str) -> None:
        assert peak.at is not None
        if peak.kind in ("interior", "boundary"):
            self.board.start(self.hatted(peak.unknown), "=", self.hatted(peak.at), why, Role.AT_ANSWER)
            best = self.best[peak.unknown]
            if not peak.abbreviations and size_of(best) <= size_of(peak.at) + 1:
                self.board.then("=", self.hatted(best))
        self.record(peak)

    def record(self, peak: Peak) -> None:
        show, hatted = self.objective.show, self.hatted
        self.estimates.append(
            Estimate(
                show(peak.unknown),
                hatted(peak.unknown),
                None if peak.at is None else hatted(peak.at),
                None if peak.at is None else _unshadowed(show(self.best[peak.unknown])),
                peak.plateau and (hatted(peak.plateau[0]), hatted(peak.plateau[1])),
                peak.turn and (hatted(peak.turn[0]), hatted(peak.turn[1])),
                tuple((show(name), hatted(value)) for name, value in peak.abbreviations.items()),
            )
        )

    def conditions(self) -> tuple[Node, ...]:
        objective = self.objective
        needs = [part for peak in self.peaks for need in peak.needs for part in _undecided(objective, need)]
        if not self.left:
            needs = [need.xreplace(self.best) for need in needs]
        stated = (_unshadowed(_inequality(objective, need)) for need in (*objective.assumed, *needs))
        return tuple(dict.fromkeys(stated))


def climb(objective: Objective) -> Climb:
    climber = _Climber(objective)
    while climber.left and (peak := climber.next_peak()):
        climber.take(peak)
    for peak in reversed(climber.waiting):
        climber.record(peak)
    kinds = {peak.kind for peak in climber.peaks}
    kind = next(kind for kind in _KINDS if kind in kinds or kind == "interior")
    items, estimates = tuple(climber.board.items), tuple(climber.estimates)
    return Climb(items, estimates, climber.conditions(), kind, tuple(climber.left), climber.best)
