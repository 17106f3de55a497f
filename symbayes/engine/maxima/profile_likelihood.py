"""Several unknowns, one at a time: each is put at its best for every value of those that remain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import sympy

from symbayes.engine.algebra.rearranging import expanded, factored, shortest, size_of
from symbayes.engine.maxima.answers import UNIQUE, hat_of
from symbayes.engine.maxima.kinks import kinked_peak
from symbayes.engine.maxima.objective import Objective, Peak
from symbayes.engine.maxima.ratios import integer_peak
from symbayes.engine.maxima.stationary import smooth_peak
from symbayes.expr import tree
from symbayes.expr.build import relation
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Name, Node, Reduction, names_in
from symbayes.plan.maxima.answers import Kind
from symbayes.plan.maxima.closed_form import BackSubstitution, Maximization, Solved
from symbayes.plan.rule import InGeneral, Plan

_WORST_FIRST: tuple[Kind, ...] = ("unbounded", "flat", "boundary")


@dataclass(frozen=True)
class Estimator:
    """One unknown's best value, as a `formula` in the estimates before it. It has none on an endless plateau.

    `written` is the same with nothing left to look up: no abbreviation, and no other estimate.
    """

    unknown: Node
    hat: Node
    formula: Node | None
    written: Node | None
    plateau: tuple[Node, Node] | None = None
    crossing: tuple[Node, Node] | None = None
    abbreviations: tuple[tuple[Node, Node], ...] = ()


@dataclass(frozen=True)
class Profile:
    """The `remaining` unknowns have no closed form, and `best` gives each of the others in terms of them.

    The `estimators` hold under the `conditions`. It `is_general` unless a problem's numbers went in first.
    """

    rules: tuple[Maximization | BackSubstitution, ...]
    estimators: tuple[Estimator, ...]
    conditions: tuple[Node, ...]
    kind: Kind
    remaining: tuple[Expr, ...]
    best: Mapping[Expr, Expr]
    is_general: bool
    _plans: dict[tuple[Node, ...], Plan] = field(default_factory=dict)

    def plan(self, tied: tuple[Node, ...]) -> Plan:
        """The rules, which name no single best value for the `tied` unknowns. A general plan is shared."""
        if tied not in self._plans:
            rules = tuple(
                replace(rule, solved=None)
                if isinstance(rule, Maximization) and rule.unknown in tied
                else rule
                for rule in self.rules
            )
            self._plans[tied] = (InGeneral(rules),) if self.is_general else rules
        return self._plans[tied]


def _unshadowed(node: Node, bound: tuple[Name, ...] = ()) -> Node:
    """The formula, in which a sum inside another has a letter of its own."""
    if not (isinstance(node, Reduction) and node.index):
        return tree.rebuilt(node, lambda child: _unshadowed(child, bound))
    if node.index in bound:
        fresh = next(Name(c) for c in "jlmrs" if Name(c) not in bound and c not in names_in(node))
        return _unshadowed(tree.substitute(node, {node.index.text: fresh}), bound)
    return replace(node, body=_unshadowed(node.body, (*bound, node.index)))


def _peak(
    objective: Objective, unknown: Expr, best: Mapping[Expr, Expr], remaining: list[Expr]
) -> Peak | None:
    """The unknown's peak, if it has a closed form that holds for every value of the others that remain."""
    others = [other for other in remaining if other != unknown]
    profiled = {solved: value for solved, value in best.items() if value.has(unknown)}
    ends = objective.ends(unknown, ignoring=best)
    if any(part.has(unknown) for term in objective.terms for part in term.atoms(sympy.Abs)):
        peak = None if profiled else kinked_peak(objective, unknown, ends)
    elif unknown in objective.integers:
        peak = None if profiled or others else integer_peak(objective, unknown, ends)
    else:
        peak = smooth_peak(objective, unknown, ends, profiled)
    if peak is None or not others:
        return peak
    moves = peak.at is None or _spelt_out(peak).xreplace(best).has(*others)
    if moves and (peak.kind != "interior" or peak.abbreviations):
        return None
    if objective.integers & set(others):
        # Among integers there is no profile to prove anything of; the needs are tested at the answer.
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
    """That the expression is positive, written as k + a > 1, or n > k."""
    number, rest = shortest(need, expanded(need)).as_content_primitive(clear=False)[1].as_coeff_Add()
    terms = sympy.Add.make_args(rest)
    taken = sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    if taken == rest:
        return relation(objective.show(-rest), "<", objective.show(number))
    larger, smaller = (rest, -number) if number else (rest - taken, -taken)
    return relation(objective.show(shortest(larger, factored(larger))), ">", objective.show(smaller))


def _with_means(objective: Objective, expr: Expr) -> Expr:
    """The shortest of the formula's forms, with each sum of the draws as n x̄ if that is shorter."""
    barred = objective.symbols.with_means(expr)
    if barred == expr:
        return expr
    shown = (objective.symbols.shown.get(symbol) for symbol in expr.free_symbols)
    has_means = any(isinstance(node, tree.Call) and node.name == "mean" for node in shown)
    forms = (barred, factored(barred), expanded(barred))
    return shortest(*forms) if has_means else shortest(expr, *forms)


class _Profiler:
    """Takes the peaks in turn. One whose value holds other unknowns is `waiting` until they are found."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.remaining = objective, list(objective.unknowns)
        self.best: dict[Expr, Expr] = {}
        self.peaks: list[Peak] = []
        self.waiting: list[Peak] = []
        self.rules: list[Maximization | BackSubstitution] = []
        self.estimators: list[Estimator] = []
        self.hats = {name: hat_of(name) for name in map(objective.show, self.remaining)}

    def hatted(self, expr: Expr) -> Node:
        return tree.replace_parts(self.objective.show(expr), self.hats)

    def next_peak(self) -> Peak | None:
        """The peak that depends least on the unknowns that remain."""
        found: list[tuple[tuple[int, int], Peak]] = []
        for unknown in sorted(self.remaining, key=lambda unknown: bool(unknown.is_positive)):
            if peak := _peak(self.objective, unknown, self.best, self.remaining):
                value = sympy.S.Zero if peak.at is None else _spelt_out(peak).xreplace(self.best)
                if not value.has(*self.remaining):
                    return peak
                found.append(((len(value.free_symbols & set(self.remaining)), size_of(value)), peak))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def take(self, peak: Peak) -> None:
        objective, show = self.objective, self.objective.show
        self.remaining.remove(peak.unknown)
        self.peaks.append(peak)
        for need in map(objective.symbols.with_means, peak.needs):
            objective.symbols.show.upright.update(_undecided(objective, need))
        if peak.at is None:
            self.rules.append(peak.rule)
            self.record(peak)
            return
        value = _with_means(objective, _spelt_out(peak).xreplace(self.best))
        self.best = {solved: other.xreplace({peak.unknown: value}) for solved, other in self.best.items()}
        self.best[peak.unknown] = value
        if value.has(*self.remaining):
            solved = Solved(show(peak.unknown), show(peak.at), show(_with_means(objective, peak.at)))
            self.rules.append(replace(peak.rule, solved=solved))
            self.waiting.append(peak)
            return
        settled = self._settle(self._shortened(peak) if self.waiting else peak)
        self.rules.append(replace(peak.rule, solved=settled if peak.kind in UNIQUE else None))
        for earlier in reversed([p for p in self.waiting if not self.best[p.unknown].has(*self.remaining)]):
            self.waiting.remove(earlier)
            used = tuple(self.hatted(u) for u in objective.unknowns if _spelt_out(earlier).has(u))
            self.rules.append(BackSubstitution(self._settle(self._shortened(earlier)), used))

    def _shortened(self, peak: Peak) -> Peak:
        return replace(peak, at=_with_means(self.objective, peak.at))

    def _settle(self, peak: Peak) -> Solved:
        """The statement of an estimate that waits for no other, which is recorded."""
        estimator, best = self.record(peak), self.best[peak.unknown]
        assert estimator.formula is not None
        is_short = not peak.abbreviations and size_of(best) <= size_of(peak.at) + 1
        return Solved(estimator.hat, estimator.formula, self.hatted(best) if is_short else None)

    def record(self, peak: Peak) -> Estimator:
        show, hatted = self.objective.show, self.hatted
        estimator = Estimator(
            show(peak.unknown),
            hatted(peak.unknown),
            None if peak.at is None else hatted(peak.at),
            None if peak.at is None else _unshadowed(show(self.best[peak.unknown])),
            peak.plateau and (hatted(peak.plateau[0]), hatted(peak.plateau[1])),
            peak.crossing and (hatted(peak.crossing[0]), hatted(peak.crossing[1])),
            tuple((show(name), hatted(value)) for name, value in peak.abbreviations.items()),
        )
        self.estimators.append(estimator)
        return estimator

    def conditions(self) -> tuple[Node, ...]:
        objective = self.objective
        needs = [part for peak in self.peaks for need in peak.needs for part in _undecided(objective, need)]
        if not self.remaining:
            needs = [need.xreplace(self.best) for need in needs]
        stated = (_unshadowed(_inequality(objective, need)) for need in (*objective.assumed, *needs))
        return tuple(dict.fromkeys(stated))


def profile_out(objective: Objective, is_general: bool) -> Profile:
    """The closed forms of as many unknowns as have one."""
    profiler = _Profiler(objective)
    while profiler.remaining and (peak := profiler.next_peak()):
        profiler.take(peak)
    for peak in reversed(profiler.waiting):
        profiler.record(peak)
    kinds = {peak.kind for peak in profiler.peaks}
    return Profile(
        tuple(profiler.rules),
        tuple(profiler.estimators),
        profiler.conditions(),
        next((kind for kind in _WORST_FIRST if kind in kinds), "interior"),
        tuple(profiler.remaining),
        profiler.best,
        is_general,
    )
