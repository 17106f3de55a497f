"""A site is one random quantity: a variable, one of its draws, or a statistic of them all."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, count
from typing import ClassVar

from symbayes import limits
from symbayes.distributions import densities
from symbayes.distributions.domains import Domain
from symbayes.engine.discrete.weights import Assignment, NeedsDecimals, Numbers, Weight
from symbayes.errors import InputError, SymbayesError, TooLarge
from symbayes.expr import tree
from symbayes.expr.arithmetic import array, is_whole, less
from symbayes.expr.build import INFINITY, ONE, ZERO, add, call, div, mul, number, relation, sub
from symbayes.expr.evaluate import Unknown
from symbayes.expr.literals import exact_node
from symbayes.expr.numbers import as_fraction
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Dist, Node
from symbayes.expr.untyped import Value
from symbayes.plan.discrete.calculations import CalculationKind
from symbayes.plan.discrete.probability import FamilyFormula, FromModel

YES, NO = Fraction(1), Fraction(0)


class Endless(NeedsDecimals):
    """A site's outcomes cannot be listed: there is no last one, or it is a symbol."""

    def __init__(self, site: "Site") -> None:
        self.site = site


@dataclass(eq=False)
class Site:
    """`distribution` names other sites by their keys. `shown` is None for a site that is only scaffolding.

    Nothing in the problem tells apart the outcomes above `truncation`, so the first stands for them all.
    It `has_tail` once one has done so.
    """

    key: str
    shown: Node | None
    distribution: Node
    parents: tuple[str, ...]
    yes_no: bool = False
    discrete: bool = True
    truncation: int | None = None
    has_tail: bool = False
    follows_its_law: ClassVar[bool] = True
    """Whether `law` is the distribution of the site itself."""
    _formulas: dict[tuple[Value, tuple[Value, ...]], Node] = field(default_factory=dict)
    _rows: dict[tuple[Value, tuple[Value, ...]], list[tuple[Value, Weight]]] = field(default_factory=dict)

    @property
    def name(self) -> Node:
        return self.shown or tree.Name(self.key)

    @property
    def ratio_only(self) -> bool:
        """Whether its probabilities are known only up to a common factor."""
        return densities.stated_ratio(self.distribution) is not None

    @property
    def is_pair(self) -> bool:
        """Whether it is a plain choice between two outcomes."""
        items = densities.choice_items(self.distribution)
        return len(items) == 2 and not self.parents and not any(isinstance(x, tree.Range) for x in items)

    @property
    def inputs_met(self) -> list[tuple[Value, ...]]:
        """The outcomes of its parents at which it has been looked up."""
        return list(dict.fromkeys(inputs for _, inputs in (*self._rows, *self._formulas)))

    @property
    def widest_row(self) -> int:
        """The most outcomes that it has been found to have."""
        return max(map(len, self._rows.values()), default=1)

    def law(self, assignment: Assignment) -> Node:
        """The distribution or plain value that applies, given the parents' outcomes."""
        law = assignment.chosen(self.distribution)
        if isinstance(law, Dist):
            _check_arguments(law, assignment)
        return law

    def rule(self, assignment: Assignment) -> CalculationKind:
        """The rule that gives the formula for one outcome."""
        family = densities.family_of(self.law(assignment))
        if family is None or family.is_tabular:
            return FromModel
        return partial(FamilyFormula, family=family.name, is_density=not self.discrete)

    def row(
        self, inputs: tuple[Value, ...], only: Value | None, numbers: Numbers
    ) -> list[tuple[Value, Weight]]:
        """The possible outcomes with their probabilities, given those of the parents; or `only` that one."""
        if (found := self._rows.get((only, inputs))) is None:
            assignment = Assignment(numbers, dict(zip(self.parents, inputs, strict=True)))
            pairs = self.outcomes(assignment) if only is None else [(only, self.weight(only, assignment))]
            found = self._rows[only, inputs] = [pair for pair in pairs if pair[1]]
        return found

    def weight(self, outcome: Value, assignment: Assignment) -> Weight:
        if self.is_tail(outcome):
            return assignment.numbers.total(w for x, w in self.outcomes(assignment) if self.is_tail(x))
        return assignment.weigh(self.formula(outcome, assignment))

    def formula(self, outcome: Value, assignment: Assignment) -> Node:
        """The formula for the probability or density of one outcome."""
        key = outcome, tuple([assignment.state[parent] for parent in self.parents])
        if (found := self._formulas.get(key)) is None:
            found = self._formulas[key] = self.formula_under(self.law(assignment), outcome, assignment)
        return found

    def formula_under(self, law: Node, outcome: Value, assignment: Assignment) -> Node:
        if not isinstance(law, Dist):
            return ONE if assignment.outcome(law) == outcome else ZERO
        if evidence := densities.stated_ratio(law):
            hypothesis, ratio = evidence
            return ratio if assignment.holds(hypothesis) else ONE
        if (success := densities.success_probability(law)) and not isinstance(outcome, Node):
            success = assignment.chosen(success)
            if outcome == 0:
                return tree.Add((ONE, tree.Neg(success)))
            return success if outcome == 1 else ZERO
        support, family = densities.support_of(law), densities.family_of(law)
        if support is None:
            return _choice_formula(law, outcome, assignment)
        if (
            family
            and family.vanishes_above
            and isinstance(assignment.outcome(support.high), Node)
            and set(tree.names_in(support.high)).isdisjoint(self.parents)
        ):
            support = replace(support, high=INFINITY)
        inside = self._inside(support, outcome, assignment)
        if inside == ZERO:
            return ZERO
        return mul(densities.density_of(law, assignment.numbers.spelling(outcome)) or ONE, inside)

    def _inside(self, support: Domain, outcome: Value, assignment: Assignment) -> Node:
        """1 or 0, or an indicator where that turns both on a symbol and on another site."""
        try:
            if not isinstance(outcome, Node):
                value = array(outcome) if isinstance(outcome, tuple) else outcome
                return ONE if support.contains(value, assignment) else ZERO
        except Unknown:
            pass
        indicators = []
        for bound in support.bounds(assignment.numbers.spelling(outcome)):
            try:
                if not assignment.holds(bound):
                    return ZERO
            except Unknown:
                if set(tree.names_in(bound.operands[1])) & set(self.parents):
                    indicators.append(call("indicator", bound))
                elif (
                    tree.names_in(limit := assignment.filled(bound.operands[1]))
                    and outcome != 0
                    and not isinstance(outcome, Node)
                ):
                    assignment.numbers.assume(bound.operands[0], bound.operators[0], limit)
        return mul(*indicators)

    def outcomes(self, assignment: Assignment) -> Iterator[tuple[Value, Weight]]:
        """Each outcome with its probability. Raises Endless where they cannot be listed."""
        law = self.law(assignment)
        if not isinstance(law, Dist):
            yield assignment.outcome(law), assignment.numbers.one
        elif success := densities.success_probability(law):
            yes = assignment.weigh(success)
            yield from ((YES, yes), (NO, 1 - yes))
        elif (support := densities.support_of(law)) is None:
            yield from (
                (x, assignment.weigh(formula)) for x, formula in _choice_formulas(law, assignment).items()
            )
        elif support.axes:
            splits = _splits(assignment.integer(law.args[0]), len(assignment.array(law.args[1])))
            yield from ((x, assignment.weigh(self.formula_under(law, x, assignment))) for x in splits)
        else:
            yield from self._integers(law, support, assignment)

    def _integers(self, law: Node, support: Domain, assignment: Assignment) -> Iterator[tuple[Value, Weight]]:
        numbers, low, high = (
            assignment.numbers,
            assignment.outcome(support.low),
            assignment.outcome(support.high),
        )
        if isinstance(low, Node):
            raise Endless(self)
        endless = support.high == INFINITY or isinstance(high, Node)
        if endless and numbers.exact and self.truncation is None:
            raise Endless(self)
        if not endless and (high < low or high - low > limits.OBSERVATIONS):
            raise _unlistable(self, empty=high < low)
        covered = numbers.one * 0
        for outcome in map(Fraction, count(int(low))):
            if not endless and outcome > high:
                return
            if endless and numbers.exact and outcome > (self.truncation or 0):
                self.has_tail = True
                yield outcome, 1 - covered
                return
            if endless and (cut := numbers.cutoff) and outcome > cut.reach and 1 - covered < cut.negligible:
                numbers.is_cut_short = True
                return
            if outcome - low > limits.OBSERVATIONS:
                raise _unlistable(self, empty=False)
            weight = assignment.weigh(self.formula_under(law, outcome, assignment))
            covered = covered + weight if endless else covered
            yield outcome, weight

    def is_tail(self, outcome: Value) -> bool:
        """Whether the outcome stands for all that are larger too."""
        return self.has_tail and isinstance(outcome, Fraction) and outcome > (self.truncation or 0)


def _unlistable(site: Site, empty: bool) -> SymbayesError:
    if empty:
        return InputError("this range has no outcome left to choose", "Widen it.", site.distribution.at)
    cause = f"{site.key} has more than the limit of {limits.OBSERVATIONS:,} outcomes to add up"
    return TooLarge(cause, "Use a coarser grid, or a continuous distribution.", site.distribution.at)


def _splits(total: int, parts: int) -> Iterator[tuple[Fraction, ...]]:
    for cuts in combinations_with_replacement(range(total + 1), parts - 1):
        yield tuple(Fraction(b - a) for a, b in zip((0, *cuts), (*cuts, total), strict=True))


def _check_arguments(law: Dist, assignment: Assignment) -> None:
    """An argument that holds a symbol is taken to be in range."""
    for name, arg, domain in densities.argument_domains(law):
        try:
            fits = domain.contains(assignment(arg), assignment)
        except Unknown:
            continue
        if not fits:
            value = unicode(assignment.filled(arg))
            cause = f"{law.family}'s {name} is out of range: it is {value}{_when(assignment)}"
            raise InputError(cause, f"It must be {domain}.", arg.at or law.at)
    if (requirement := densities.requirement_of(law)) and assignment.outcome(requirement) == 0:
        cause = f"the arguments are out of range{_when(assignment)}"
        raise InputError(cause, f"{law.family} needs {unicode(requirement)}.", law.at)


def _when(assignment: Assignment) -> str:
    outcomes = [
        f"{key} = {unicode(assignment.numbers.spelling(x))}" for key, x in list(assignment.state.items())[:4]
    ]
    return " when " + " and ".join(outcomes) if outcomes else ""


def _choice_formula(law: Dist, outcome: Value, assignment: Assignment) -> Node:
    match law.args:
        case (tree.Range(low, high, without),) if isinstance(assignment.outcome(high), Node):
            first, left_out = as_fraction(assignment(low)), set(map(assignment, without))
            if outcome in left_out or not (is_whole(outcome) and outcome >= first):
                return ZERO
            for named in (outcome, *(assignment(x) for x in without if not tree.names_in(x))):
                assignment.numbers.assume(exact_node(named), "<=", assignment.filled(high))
            return div(ONE, add(high, number(1 - first - sum(not less(x, first) for x in left_out))))
    formulas = _choice_formulas(law, assignment)
    if isinstance(outcome, Node) and outcome not in formulas:
        tests = {x: relation(outcome, "=", assignment.numbers.spelling(x)) for x in formulas}
        return add(*(mul(formula, call("indicator", tests[x])) for x, formula in formulas.items()))
    return formulas.get(outcome, ZERO)


def choice_weights(law: Dist, assignment: Assignment) -> dict[Value, list[Node]]:
    """The weights that a `Choice` gives each of its outcomes."""
    weights: dict[Value, list[Node]] = {}
    for item in law.args:
        if isinstance(item, tree.Range):
            for outcome in densities.choice_outcomes(replace(law, args=(item,)), assignment):
                weights.setdefault(outcome, []).append(ONE)
            continue
        written, weight = (item.outcome, item.weight) if isinstance(item, tree.Weighted) else (item, ONE)
        outcome = assignment.outcome(written)
        weights.setdefault(outcome, []).append(assignment.chosen(weight))
        if isinstance(written, tree.Num) and not is_whole(outcome):
            assignment.numbers.spellings.setdefault(outcome, assignment.filled(written))
    return weights


def has_named_counts(law: Node, assignment: Assignment) -> bool:
    """Whether it is a `Choice` weighted by integers, some of them named. Its formulas hold their total."""
    weights = [item.weight for item in densities.choice_items(law) if isinstance(item, tree.Weighted)]
    return bool(tree.names_in(*weights)) and all(is_whole(assignment.outcome(weight)) for weight in weights)


def _choice_formulas(law: Dist, assignment: Assignment) -> dict[Value, Node]:
    """The formula for the probability of each outcome of a `Choice`."""
    weights = choice_weights(law, assignment)
    total = _total_weight([weight for own in weights.values() for weight in own], law, assignment)
    return {outcome: div(add(*own), total) for outcome, own in weights.items()}


def _total_weight(weights: list[Node], law: Dist, assignment: Assignment) -> Node:
    values = [assignment.outcome(weight) for weight in weights]
    if any(isinstance(value, Node) for value in values):
        from symbayes.engine.discrete import symbols

        total = add(*weights)
        return ONE if symbols.vanishes(symbols.weight_of(assignment.filled(sub(total, ONE)))) else total
    numbered = (tree.Weighted(number(position), weight) for position, weight in enumerate(weights))
    densities.choice_outcomes(replace(law, args=tuple(numbered)), assignment)  # refuses bad weights
    return number(sum(values)) if all(map(is_whole, values)) else ONE
