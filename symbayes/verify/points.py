"""Random test points: small exact numbers, away from the special ones.

`Sampler` draws one value of any shape, for the oracle, the marker and the checker. `random_point` draws a
value for every name of a model.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import ceil, floor, inf
from random import Random

import numpy as np

from symbayes.distributions.capabilities import lists_probabilities
from symbayes.distributions.densities import choice_outcomes, density_of, requirement_of, support_of
from symbayes.distributions.domains import REAL, Domain
from symbayes.distributions.forms import is_kernel
from symbayes.errors import InputError, Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, array, divide, is_array, minus, mp, real
from symbayes.expr.evaluate import Evaluator, known_values
from symbayes.expr.numbers import as_fraction
from symbayes.expr.tree import Call, Dist, Name, Node, names_in
from symbayes.expr.untyped import Value
from symbayes.model.ranges import demands, distributions_in, domain_of
from symbayes.model.shapes import WIDTH, axes_of, highest_entry, stated_width
from symbayes.model.structure import Model, Variable
from symbayes.verify.synthetic_data import End, sample_in, synthesize_data, tightest_end

_POINT = Name("(point)")
_ATTEMPTS = 400
_PLAIN_ATTEMPTS = 25
"""After these, the numbers are drawn on other scales and near the stated ones."""
_DENOMINATORS = (7, 11, 13, 17, 19, 23)
_VARIED = 40
"""A longer sample repeats its first values."""


class Sampler:
    """Draws exact values in a range. A subclass chooses their sizes, by overriding the first five methods."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    def proportion(self) -> Fraction:
        """How far a number lies from its lower end to its upper."""
        denominator = self.rng.choice(_DENOMINATORS)
        return Fraction(self.rng.randint(1, denominator - 1), denominator)

    def distance(self) -> Fraction:
        """How far a number lies from its only end or, if it has none, from 0."""
        return self.proportion() + self.rng.randint(0, 3)

    def is_negative(self) -> bool:
        """Whether a number that has no end is below 0."""
        return self.rng.choice((False, False, True))

    def weights(self, size: int) -> list[int]:
        """What the entries of a point of the simplex are in proportion to."""
        return self.rng.sample(range(2, 12 + size), size)

    def keeps_off_ends(self) -> bool:
        """Whether an integer avoids the ends of its range, where that has room."""
        return True

    def number(self, low: End, high: End) -> Fraction:
        if low is not None and high is not None:
            return low + (high - low) * self.proportion()
        return self._beyond(low, high, self.distance())

    def _beyond(self, low: End, high: End, distance: Fraction) -> Fraction:
        if low is not None:
            return low + distance
        if high is not None:
            return high - distance
        return -distance if self.is_negative() else distance

    def integer(self, low: Fraction, high: Fraction) -> Fraction:
        first, last = ceil(low), floor(high)
        if last < first:
            raise Undefined("the range is empty")
        margin = int(last - first > 2 and self.keeps_off_ends())
        return Fraction(self.rng.randint(first + margin, last - margin))

    def simplex(self, size: int) -> Value:
        """Positive numbers that add up to 1."""
        weights = self.weights(size)
        return array(Fraction(weight, sum(weights)) for weight in weights)

    def integers_with_sum(self, amount: int, size: int, least: int = 0, most: float = inf) -> Value:
        if not least * size <= amount <= most * size:
            raise Undefined("no data has this sum")
        parts = [amount // size + (place < amount % size) for place in range(size)]
        smallest = max(least, 1 if most > 1 else 0)  # a count of 0 is a special number
        for _ in range(min(size, 20)):
            giver, taker = self.rng.randrange(size), self.rng.randrange(size)
            if parts[giver] > smallest and parts[taker] < most:
                parts[giver] -= 1
                parts[taker] += 1
        return array(map(Fraction, parts))

    def choice(self, dist: Dist, evaluate: Evaluator) -> Value:
        """An outcome that a `Choice` gives some weight."""
        return self.rng.choice([x for x, weight in choice_outcomes(dist, evaluate).items() if weight])


def covariance_from(root: Value) -> Value:
    """A symmetric, positive definite matrix, made from any square one."""
    return root @ root.T + np.identity(len(root), dtype=object)


def ends_of(evaluate: Evaluator, *domains: Domain) -> tuple[End, End]:
    """The ends of the range that the domains have in common."""
    lows, highs = [evaluate(d.low) for d in domains], [evaluate(d.high) for d in domains]
    return tightest_end(max, lows), tightest_end(min, highs)


def random_point(
    model: Model,
    rng: Random,
    values: Mapping[str, Node] | None = None,
    *,
    summaries: Mapping[Call, Node] | None = None,
    conditions: Iterable[Node] = (),
    names: Iterable[str] = (),
    kept: Mapping[str, Value] | None = None,
) -> dict[str, Value]:
    """A value for every symbol, count and random variable, and for any further `names`.

    Constants and `values` are kept; they and the `summaries` may be formulas, whose names get values
    too. The `conditions` and the model's `assume` lines hold. Raises Refusal if no such point is found.
    A caller that has some of the values already passes them as `kept`.
    """
    formulas, conditions = {**model.constants, **(values or {})}, tuple(conditions)
    known = known_values(formulas) if kept is None else kept
    wanted = (*model.variables, *model.symbols, *formulas, *names_in(*(summaries or {}).values()), *names)
    for attempt in range(_ATTEMPTS):
        draft = _Draft(model, rng, formulas, summaries or {}, conditions, attempt)
        draft.update(known)
        try:
            for name in wanted:
                draft[name]
            if draft.is_admissible():
                return {name: value for name, value in draft.items() if name != WIDTH}
        except (Undefined, InputError):
            continue
    remedy = "Check that the conditions can all hold, or give numbers for the symbols."
    raise Unsupported("no values could be found that meet all the conditions", remedy)


def _weights_beside(model: Model, name: str) -> tuple[str, ...]:
    """In `Choice(a: p, b: q, c: r)`, the names that must add up to 1 with this one."""
    for dist in distributions_in(model):
        weights = tuple(item.weight for item in dist.args if isinstance(item, tree.Weighted))
        names = names_in(*weights)
        if name in names and weights == tuple(map(Name, names)):
            return names
    return ()


class _ModelSampler(Sampler):
    """Given the `stated` formulas, it searches: it draws on many scales, and near the numbers in them."""

    def __init__(self, rng: Random, stated: Iterable[Node] | None) -> None:
        super().__init__(rng)
        self._is_searching = stated is not None
        parts = (part for node in stated or () for part in tree.walk(node))
        self._stated = [part.value for part in parts if isinstance(part, tree.Num)]

    def keeps_off_ends(self) -> bool:
        return not self._is_searching

    def within(self, low: End, high: End, is_integer: bool) -> Fraction:
        rng = self.rng
        if low is not None and high is not None and low > high:
            raise Undefined("the ends are the wrong way round")
        scale = Fraction(10) ** (rng.choice((-2, -1, 0, 0, 0, 1, 1, 2, 3)) if self._is_searching else 0)
        if is_integer and low is not None and high is not None:
            return self.integer(low, high)
        proportion = self.proportion()
        if low is not None and high is not None:
            proportion *= min(scale, Fraction(1))
            value = low + (high - low) * rng.choice((proportion, 1 - proportion))
        else:
            distance = rng.randint(3, 11) if is_integer else rng.randint(0, 3) + proportion
            value = self._beyond(low, high, distance * scale)
        if self._is_searching and rng.random() < 0.3 and self._stated:
            near = rng.choice(self._stated) + (2 * proportion - 1) * scale
            if (low is None or near > low) and (high is None or near < high):
                value = near
        return Fraction(ceil(value)) if is_integer else value


class _Draft(dict[str, Value]):
    """A point in the making: a name is given its value when it is first needed."""

    def __init__(
        self,
        model: Model,
        rng: Random,
        formulas: Mapping[str, Node],
        summaries: Mapping[Call, Node],
        conditions: tuple[Node, ...],
        attempt: int,
    ) -> None:
        self.model, self.rng, self.formulas, self.summaries = model, rng, formulas, summaries
        self.conditions, self.plain = conditions, attempt < _PLAIN_ATTEMPTS
        stated = (*formulas.values(), *summaries.values(), *conditions)
        self.sampler = _ModelSampler(rng, None if self.plain else stated)
        self.evaluate = Evaluator(self)

    def __missing__(self, name: str) -> Value:
        formula = self.formulas.get(name)
        if formula is None or formula == Name(name):
            self[name] = self._drawn(name)
        elif self._open_names(formula):
            # In `k = f n`, only some values of f make k a count; so k is drawn, and f follows.
            self[name] = self._drawn(name, len(formula.items) if isinstance(formula, tree.Vector) else None)
            self._solve(formula, self[name])
            self[name] = self.evaluate(formula)
        else:
            self[name] = self.evaluate(formula)
        return self[name]

    def _open_names(self, node: Node) -> list[str]:
        """Its names that the model does not use, and that have no value yet."""
        taken = (self, self.model.symbols, self.model.variables, self.formulas)
        return [name for name in names_in(node) if not any(name in names for names in taken)]

    def _solve(self, formula: Node, value: Value) -> None:
        """Choose an open name so that the formula, if it is linear in it, has this value."""
        if isinstance(formula, tree.Vector) and is_array(value):
            for item, entry in zip(formula.items, value, strict=False):
                self._solve(item, entry)
        elif open_names := self._open_names(formula):
            name = open_names[0]
            if formula == Name(name):
                self[name] = value
                return
            one, two = (self.evaluate.where({name: Fraction(x)})(formula) for x in (1, 2))
            self[name] = minus(1, divide(minus(one, value), minus(two, one)))

    def _drawn(self, name: str, length: int | None = None) -> Value:
        model = self.model
        if name == WIDTH:
            return Fraction(max(2, stated_width(model, self) or 3))
        if name in model.counts.values():
            return self._count(name)
        if name in model.variables:
            return self._observation(model.variables[name], length)
        if (weights := _weights_beside(model, name)) and not any(
            w in self or self.formulas.get(w, Name(w)) != Name(w) for w in weights
        ):
            self.update(zip(weights, self.sampler.simplex(len(weights)), strict=True))
            return self[name]
        lengths = [int(self[axis]) for axis in axes_of(model).get(name, ())]
        return self._filled(domain_of(model, name) if name in model.symbols else REAL, lengths)

    def _count(self, count: str) -> Fraction:
        sequences = [name for name, axes in axes_of(self.model).items() if axes[0] == count]
        for name in sequences:
            if isinstance(listed := self.formulas.get(name), tree.Vector):
                return Fraction(len(listed.items))
        needed = max((highest_entry(name, *self.conditions) for name in sequences), default=0)
        usual = (2, 3) if count == "d" else (4, 6) if self.plain else (1, 30)
        return Fraction(max(needed, self.rng.randint(*usual)))

    def _observation(self, variable: Variable, length: int | None) -> Value:
        name = variable.name
        if variable.index is None:
            return self._outcome(variable, self.evaluate)
        about = {call: node for call, node in self.summaries.items() if sample_in(self.model, call) == name}
        stated = {call: self.evaluate(node) for call, node in about.items() if not self._open_names(node)}
        if stated:
            try:
                data = synthesize_data(self.model, name, stated, self.evaluate, self.rng)
            except Refusal:
                if (
                    names_in(*about, *about.values()) == (name,)
                    and self.model.counts[variable.index] in self.formulas
                ):
                    raise
                raise Undefined("no data has this summary") from None
        else:
            data = self._sample(variable, length or int(self[self.model.counts[variable.index]]))
        for call, node in about.items():
            if call not in stated:
                self._solve(node, self.evaluate.where({name: data})(call))
        return data

    def _sample(self, variable: Variable, size: int) -> Value:
        assert variable.index is not None
        alike = variable.index not in names_in(variable.distribution)
        for _ in range(5):
            draws = [
                self._outcome(variable, self.evaluate.where({variable.index: Fraction(position + 1)}))
                for position in range(min(size, _VARIED) if alike else size)
            ]
            if not self.plain or len(set(map(str, draws))) > 1:
                break
        return array(draws[position % len(draws)] for position in range(size))

    def _outcome(self, variable: Variable, evaluate: Evaluator) -> Value:
        leaf = evaluate.chosen(variable.distribution)
        if not isinstance(leaf, Dist):
            value = evaluate(leaf)
            return Fraction(value) if isinstance(value, bool) else value
        support = support_of(leaf)
        if lists_probabilities(leaf):
            if not is_array(probabilities := evaluate(leaf.args[0])):
                raise Undefined("the probabilities of the categories are not a list")
            return Fraction(self.rng.randint(1, len(probabilities)))
        if support is None:
            return self.sampler.choice(leaf, evaluate)
        if support.axes:
            sizes = [len(value) for value in map(evaluate, leaf.args) if is_array(value)]
            return self._filled(support, sizes[:1] or [int(self[WIDTH])], evaluate)
        ends = ends_of(evaluate, support, domain_of(self.model, variable.name))
        return self.sampler.within(*ends, support.whole)

    def _filled(self, domain: Domain, lengths: list[int], evaluate: Evaluator | None = None) -> Value:
        evaluate = evaluate or self.evaluate
        if not lengths:
            return self.sampler.within(*ends_of(evaluate, domain), domain.whole)
        if domain.total is not None and len(lengths) == 1:
            amount = as_fraction(evaluate(domain.total))
            if domain.whole:
                return self.sampler.integers_with_sum(int(amount), lengths[0])
            return self.sampler.simplex(lengths[0]) * amount
        entries = array(self._filled(domain, lengths[1:], evaluate) for _ in range(lengths[0]))
        return covariance_from(entries) if domain.axes == len(lengths) == 2 else entries

    def is_admissible(self) -> bool:
        assumed = (line for line in self.model.assumptions if not isinstance(line, tree.Ask))
        if not all(self._holds_throughout(condition) for condition in (*assumed, *self.conditions)):
            return False
        return all(map(self._is_possible, self.model.variables.values()))

    def _holds_throughout(self, condition: Node) -> bool:
        """For every value of an index in it."""
        for letter in self.model.counts.keys() & set(names_in(condition)):
            positions = range(1, int(self[self.model.counts[letter]]) + 1)
            return all(self.evaluate.where({letter: Fraction(k)}).holds(condition) for k in positions)
        return self.evaluate.holds(condition)

    def _has_hidden_draws(self, variable: Variable) -> bool:
        """Whether it is data that unseen draws decide. Those are summed out, so they need not match it."""
        given = {*self.formulas, *names_in(*self.summaries)}
        hidden = (self.model.variables[name] for name in variable.parents if name not in given)
        is_computed = not all(isinstance(leaf, Dist) for leaf in tree.leaves(variable.distribution))
        return variable.name in given and is_computed and any(v.index and v.discrete for v in hidden)

    def _is_possible(self, variable: Variable) -> bool:
        value = self[variable.name]
        if variable.index is None:
            return _may_give(variable.distribution, [value], self.evaluate)
        if self._has_hidden_draws(variable):
            return True
        if variable.index not in names_in(variable.distribution):
            distinct = {id(entry): entry for entry in value}.values() if value.ndim == 1 else value
            return _may_give(variable.distribution, distinct, self.evaluate)
        return all(
            _may_give(
                variable.distribution, [entry], self.evaluate.where({variable.index: Fraction(position)})
            )
            for position, entry in enumerate(value, 1)
        )


def _may_give(distribution: Node, values: Iterable[Value], evaluate: Evaluator) -> bool:
    """Whether its arguments are in range, and the values in its support."""
    leaf = evaluate.chosen(distribution)
    if not isinstance(leaf, Dist):
        return all(value == evaluate(leaf) for value in values)
    for _, node, domain in demands(leaf):
        argument = evaluate(node)
        if domain.axes < 2 and not domain.contains(argument, evaluate):
            return False
    if (requirement := requirement_of(leaf)) and not evaluate.holds(requirement):
        return False
    support = support_of(leaf)
    if support is None:
        outcomes = choice_outcomes(leaf, evaluate)
        return all(outcomes.get(value) for value in values)
    return all(support.contains(value, evaluate) for value in values) and not _is_negative(leaf, evaluate)


def _is_negative(dist: Dist, evaluate: Evaluator) -> bool:
    """A user's own density may be one for only some values of its parameters."""
    formula = density_of(dist, _POINT) if is_kernel(dist) else None
    if formula is None:
        return False
    low, high = (real(evaluate(end)) for end in dist.args[1:3])
    low, high = max(low, min(high, mp.zero) - 3), min(high, max(low, mp.zero) + 3)
    places = (low + (high - low) * share for share in (0.003, 0.37, 0.997))
    return any(evaluate.where({_POINT.text: x}).scalar(formula) < 0 for x in places)
