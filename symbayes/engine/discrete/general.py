"""One problem's plan, made again for other numbers without solving anything.

Which rules apply turns on the numbers in only these ways: which outcomes are possible, which of some cases
are the likeliest, and which values have a short exact form. Each is a guard here. Where all hold, the
solver would choose the same rules, so only their terms need working out.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from math import prod
from operator import add, itemgetter, mul, sub, truediv
from typing import Generic, TypeVar, cast

from symbayes.distributions.densities import choice_items, stated_ratio, success_probability
from symbayes.engine.discrete import elimination
from symbayes.engine.discrete.facts import Facts, scope_of
from symbayes.engine.discrete.sites import Site, choice_weights, has_named_counts
from symbayes.engine.discrete.weights import Assignment, Numbers, State
from symbayes.engine.discrete.working import Working
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.plain import source
from symbayes.expr.tree import Add, Dist, Neg, Node, Num, names_in
from symbayes.expr.untyped import Value
from symbayes.plan.discrete.terms import (
    Combined,
    Evaluated,
    Operation,
    Stated,
    Term,
    combine_terms,
    spell_fraction,
)
from symbayes.plan.rule import InGeneral, Rule

R = TypeVar("R", bound=Rule)

_MOST_OUTCOMES = 256
_NUMBERS = 0
"""The slot that holds a version's `Numbers`, from which all that varies follows."""
_ARITHMETIC = {
    Operation.SUM: add,
    Operation.DIFFERENCE: sub,
    Operation.PRODUCT: mul,
    Operation.QUOTIENT: truediv,
}


class _GuardFailed(Exception):
    """With these numbers the solver might choose other rules."""


class _Program:
    """Calls in order, each of which fills a slot from earlier ones. What does not vary is filled in once."""

    def __init__(self, numbers: Numbers) -> None:
        self.slots: list[object] = [numbers]
        self.varying = {_NUMBERS}
        self._calls: list[tuple[int, Callable[..., object], Callable[[list[object]], Iterable[object]]]] = []
        self._filled: dict[Hashable, int] = {}
        self._constants: dict[int, int] = {}

    def keep(self, constant: object) -> int:
        """The slot that holds the constant."""
        if id(constant) not in self._constants:
            self._constants[id(constant)] = self._add_slot(constant)
        return self._constants[id(constant)]

    def _add_slot(self, value: object) -> int:
        self.slots.append(value)
        return len(self.slots) - 1

    def call(self, function: Callable[..., object], *inputs: int, key: Hashable = None) -> int:
        """The slot of the result. A call with the same `key`, or function and inputs, is made once."""
        key = key or (function, inputs)
        if key not in self._filled:
            read = itemgetter(*inputs) if len(inputs) > 1 else itemgetter(slice(inputs[0], inputs[0] + 1))
            slot = self._filled[key] = self._add_slot(function(*read(self.slots)))
            if not self.varying.isdisjoint(inputs):
                self.varying.add(slot)
                self._calls.append((slot, function, read))
        return self._filled[key]

    def fold(self, function: Callable[..., object], inputs: Sequence[int]) -> int:
        """The slot of the function applied to the inputs from left to right."""
        return reduce(partial(self.call, function), inputs)

    def run(self, numbers: Numbers) -> list[object]:
        """The slots as these numbers fill them."""
        slots = self.slots.copy()
        slots[_NUMBERS] = numbers
        for slot, function, read in self._calls:
            slots[slot] = function(*read(slots))
        return slots


class GeneralPlan(Generic[R]):
    """A rule with all that it rests on, as a function of the symbols that give only probabilities."""

    def __init__(self, program: _Program, slot: int, spellings: dict[Value, Node]) -> None:
        self._program, self._slot, self._spellings = program, slot, spellings

    def evaluate(self, numbers: Numbers) -> R | None:
        """The rule for these numbers; None if they fail a guard."""
        numbers.spellings = dict(self._spellings)
        try:
            return cast(R, self._program.run(numbers)[self._slot])
        except (_GuardFailed, Undefined):
            return None


def generalize(rule: R, working: Working, symbols: frozenset[str]) -> GeneralPlan[R] | None:
    """The plan that the working made, for any values of the symbols; None if it holds only for its own."""
    compiler = _Compiler(working, symbols)
    try:
        slot = compiler.compile(rule) if symbols else compiler.program.keep(rule)
    except _GuardFailed:
        return None
    return GeneralPlan(compiler.program, slot, working.numbers.spellings)


class _Compiler:
    """Each method adds to the program, and returns the slot that will hold its result."""

    def __init__(self, working: Working, symbols: frozenset[str]) -> None:
        self.program = _Program(working.numbers)
        self._working, self._network, self._symbols = working, working.network, symbols
        self._parts: dict[int, int] = {}
        self._values: dict[Term, int] = {}
        self._totals: dict[frozenset[Hashable], int] = {}

    def compile(self, rule: Rule) -> int:
        if not self._working.is_reusable:
            raise _GuardFailed
        for site in self._network.sites.values():
            if self._varies(site.distribution):
                for inputs in site.inputs_met:
                    self._guard_outcomes(site, self._assign(site.parents, inputs))
        for events in self._working.comparisons:
            totals = [self._total(facts) for facts in events]
            maxima = self.program.call(_find_maxima, *totals)
            self.program.call(_require_same, maxima, self.program.keep(self.program.slots[maxima]))
        return self._part(rule)

    def _varies(self, formula: Node) -> bool:
        return not self._symbols.isdisjoint(names_in(formula))

    def _assign(self, keys: Sequence[str], outcomes: Sequence[Value]) -> Assignment:
        return Assignment(self._working.numbers, dict(zip(keys, outcomes, strict=True)))

    def _guard_outcomes(self, site: Site, assignment: Assignment) -> None:
        """Require that the site has the same possible outcomes as it had, and valid arguments."""
        law, state = site.law(assignment), assignment.state
        if type(site) is not Site:
            raise _GuardFailed
        if success := success_probability(law):
            if self._varies(success := assignment.chosen(success)):
                self.program.call(_require_below_one, self._formula(success, state))
        elif stated_ratio(law):
            self._formula(site.formula(Fraction(1), assignment), state)
        elif isinstance(law, Dist) and choice_items(law):
            weights = [
                self._formula(x, state) for own in choice_weights(law, assignment).values() for x in own
            ]
            if not self.program.varying.isdisjoint(weights):
                guard = _require_integers if has_named_counts(law, assignment) else _require_total_of_one
                self.program.call(guard, *weights)
        elif self._varies(law):
            raise _GuardFailed

    def _formula(self, formula: Node, state: State) -> int:
        """The value of one of the model's formulas. One that varies must be a positive fraction."""
        if not self._varies(formula):
            return self.program.keep(Assignment(self._working.numbers, state).weigh(formula))
        match formula:
            case Add((Num(minuend), Neg(part))):  # mostly a complement, whose part is at hand
                return self.program.call(_subtract, self.program.keep(minuend), self._formula(part, state))
        return self._read(_evaluate_formula, formula, state)

    def _read(self, function: Callable[[Node, State, Numbers], object], formula: Node, state: State) -> int:
        used = {name: state[name] for name in names_in(formula) if name in state}
        key = function, source(formula), *used.items()
        return self.program.call(partial(function, formula, used), _NUMBERS, key=key)

    def _mass(self, site: Site, outcome: Value, assignment: Assignment) -> int:
        """The probability of one outcome of a site, given those of its parents."""
        if not self._varies(site.distribution):
            inputs = tuple(assignment.state[parent] for parent in site.parents)
            ((_, weight),) = site.row(inputs, outcome, assignment.numbers)
            return self.program.keep(weight)
        self._guard_outcomes(site, assignment)
        law = site.law(assignment)
        if not (isinstance(law, Dist) and has_named_counts(law, assignment)):
            return self._formula(site.formula(outcome, assignment), assignment.state)
        weights = choice_weights(law, assignment)
        counts = {
            x: self.program.fold(add, [self._formula(w, assignment.state) for w in weights[x]])
            for x in weights
        }
        return self.program.call(truediv, counts[outcome], self.program.fold(add, list(counts.values())))

    def _total(self, facts: Facts) -> int:
        """The probability of the facts, as a sum over the joint outcomes of all that they depend on."""
        if (key := frozenset(facts)) not in self._totals:
            self._totals[key] = self._sum_outcomes(facts)
        return self._totals[key]

    def _sum_outcomes(self, facts: Facts) -> int:
        ancestry = set(self._network.ancestry(scope_of(facts)))
        sites = [site for key, site in self._network.sites.items() if key in ancestry]
        if not any(self._varies(site.distribution) for site in sites):
            return self.program.keep(self._working.total(facts))
        if prod(site.widest_row for site in sites) > _MOST_OUTCOMES:
            raise _GuardFailed
        keys, paths = tuple(site.key for site in sites), []
        for outcomes in elimination.joint(self._network, facts, keys):
            assignment = self._assign(keys, outcomes)
            masses = [self._mass(site, x, assignment) for site, x in zip(sites, outcomes, strict=True)]
            paths.append(self.program.fold(mul, masses))
        return self.program.fold(add, paths) if paths else self.program.keep(Fraction(0))

    def _value(self, term: Term) -> int:
        if term not in self._values:
            self._values[term] = self._compute_value(term)
        return self._values[term]

    def _compute_value(self, term: Term) -> int:
        if isinstance(term, Stated):
            return self._formula(term.source, term.outcomes)
        if isinstance(term, Combined) and term.operation in _ARITHMETIC:
            return self.program.fold(_ARITHMETIC[term.operation], [self._value(x) for x in term.operands])
        if isinstance(term, Evaluated) and term.source:
            return self._value(term.source)
        if isinstance(term, Evaluated) and term in self._working.marginals:
            event, given = self._working.marginals[term]
            joint = self._total((*event, *given))
            return self.program.call(truediv, joint, self._total(given)) if given else joint
        raise _GuardFailed

    def _part(self, part: object) -> int:
        """Any field of a rule, with each term in it made again."""
        if id(part) not in self._parts:
            slot = self._rebuild(part)
            self._parts[id(part)] = slot if slot in self.program.varying else self.program.keep(part)
        return self._parts[id(part)]

    def _rebuild(self, part: object) -> int:
        call, keep = self.program.call, self.program.keep
        if isinstance(part, Term):
            return self._rebuild_term(part)
        if isinstance(part, Rule) and not isinstance(part, InGeneral) and vars(part):
            return call(type(part), *map(self._part, vars(part).values()))
        if isinstance(part, tuple) and part:
            return call(_as_tuple if type(part) is tuple else type(part), *map(self._part, part))
        return keep(part)

    def _rebuild_term(self, term: Term) -> int:
        call, first, value = self.program.call, self.program.keep(term), self._value(term)
        if value not in self.program.varying:
            return first
        if isinstance(term, Stated):
            return call(_restate, first, value, self._read(_fill_formula, term.source, term.outcomes))
        if isinstance(term, Combined):
            return call(_recombine, first, value, *map(self._part, term.operands))
        assert isinstance(term, Evaluated)
        return call(_reevaluate, first, value, call(_spell, value, _NUMBERS), self._part(term.source))


def _evaluate_formula(formula: Node, state: State, numbers: Numbers) -> Fraction:
    return _require_positive((Assignment(numbers, state) if state else numbers.plain)(formula))


def _subtract(minuend: Fraction, subtrahend: Fraction) -> Fraction:
    return _require_positive(minuend - subtrahend)


def _require_positive(value: Value) -> Fraction:
    if type(value) is not Fraction or value.numerator <= 0:
        raise _GuardFailed
    return value


def _fill_formula(formula: Node, state: State, numbers: Numbers) -> Node:
    return (Assignment(numbers, state) if state else numbers.plain).filled(formula)


def _spell(value: Fraction, numbers: Numbers) -> Node:
    if (spelt := spell_fraction(value, numbers.in_decimals)) is None:
        raise _GuardFailed
    return spelt


def _require_below_one(value: Fraction) -> None:
    if value.numerator >= value.denominator:
        raise _GuardFailed


def _require_integers(*values: Fraction) -> None:
    if any(value.denominator != 1 for value in values):
        raise _GuardFailed


def _require_total_of_one(*values: Fraction) -> None:
    _require_same(reduce(add, values), 1)


def _require_same(value: object, expected: object) -> None:
    if value != expected:
        raise _GuardFailed


def _find_maxima(*values: Fraction) -> list[bool]:
    highest = max(values)
    return [value == highest for value in values]


def _as_tuple(*items: object) -> tuple[object, ...]:
    return items


def _restate(first: Stated, value: Fraction, formula: Node) -> Stated:
    return Stated(first.name, formula, value, False, first.source, first.outcomes)


def _recombine(first: Combined, value: Fraction, *operands: Term) -> Combined:
    return combine_terms(first.operation, first.name, value, operands)


def _reevaluate(first: Evaluated, value: Fraction, spelt: Node, source: Term | None) -> Evaluated:
    return Evaluated(first.name, spelt, value, False, source, None, first.in_decimals)
