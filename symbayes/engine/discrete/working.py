"""What every way of working needs: cases, probabilities with no working, and the making of rules."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from symbayes.engine.discrete import elimination
from symbayes.engine.discrete.facts import Facts, fixed_by, scope_of, written
from symbayes.engine.discrete.network import Network
from symbayes.engine.discrete.sites import Endless, has_named_counts
from symbayes.engine.discrete.terms import Worked, difference, stated, written_as
from symbayes.engine.discrete.weights import Assignment, Weight, largest
from symbayes.errors import Refusal
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.plain import source
from symbayes.expr.tree import Node
from symbayes.model.structure import Query
from symbayes.plan.discrete.calculations import CalculationKind, FindingKind, Law, LawKind, Substitution
from symbayes.plan.discrete.probability import SettledByConditions
from symbayes.plan.discrete.terms import Evaluated
from symbayes.plan.rule import InGeneral

GeneralLaws = dict[tuple[object, ...], InGeneral]
"""Each law that holds in general, by its kind and its fields."""

_LONGEST_FORMULA = 8


class Case(NamedTuple):
    """One case of a partition, with its probability under the conditions that the partition was made for."""

    facts: Facts
    weight: Weight


def impossible(conditions: Facts) -> Refusal:
    said = ", ".join(map(source, written(conditions)[:6]))
    cause = f"the evidence is impossible: {said if len(said) < 120 else 'it'} has probability 0 in this model"
    return Refusal(cause, "Check the conditions, or let the model allow them.")


class Working(ABC):
    """The state of one solution: its network, and the probabilities that are `known` from earlier rules.

    Laws are shared with other versions while the working `is_general`, which ends once its form, and not
    only its numbers, is this problem's own. `marginals` has the event and conditions of each value that was
    summed from the model, and `comparisons` the events whose relative sizes have shaped the plan. A plan
    `is_reusable` for other numbers unless it turns on them in some further way.
    """

    def __init__(self, network: Network, query: Query, laws: GeneralLaws | None) -> None:
        self.network, self.numbers, self.query = network, network.numbers, query
        self.is_general, self.is_reusable = laws is not None, True
        self.known: dict[tuple[Facts, Facts], Worked] = {}
        self.tabulated: set[tuple[tuple[str, ...], Facts, Facts]] = set()
        self.marginals: dict[Evaluated, tuple[Facts, Facts]] = {}
        self.comparisons: list[list[Facts]] = []
        self._laws = laws
        self._partitions: dict[tuple[tuple[str, ...], Facts], tuple[list[Case], Weight]] = {}

    @abstractmethod
    def probability(self, event: Facts, given: Facts) -> Worked:
        """P(event | given) for use in another rule, with the rules that find it unless it is known."""

    def remember(self, event: Facts, given: Facts, worked: Worked) -> Worked:
        """The same quantity, which from now on is known."""
        self.known[event, given] = Worked(worked.term, worked.weight)
        return worked

    @contextmanager
    def trial(self) -> Iterator[None]:
        """If the block fails, its rules will not be used, so what they found does not count as known."""
        known, tabulated = dict(self.known), set(self.tabulated)
        try:
            yield
        except (Endless, Refusal):
            self.known, self.tabulated = known, tabulated
            raise

    def cases(self, keys: tuple[str, ...], given: Facts) -> list[Case]:
        """The possible outcomes of some sites: yes before no, numbers in order, and words as written."""
        return self.partition(keys, given)[0]

    def partition(self, keys: tuple[str, ...], given: Facts) -> tuple[list[Case], Weight]:
        """The cases, and the probability of the conditions. Refuses conditions that are impossible."""
        if (found := self._partitions.get((keys, given))) is not None:
            return found
        weights = elimination.joint(self.network, given, keys)
        if not (evidence := self.numbers.total(weights.values())):
            raise impossible(given)
        yes_no = [self.network.sites[key].yes_no for key in keys]
        order = list(weights)
        if all(type(x) is Fraction for outcome in order for x in outcome):
            order.sort(
                key=lambda outcome: [not x if flip else x for flip, x in zip(yes_no, outcome, strict=True)]
            )
        if len(order) < 2 ** sum(yes_no) or (not all(yes_no) and self._may_hide_a_case()):
            self.is_general = False
        cases = [Case(tuple(map(self.network.fact, keys, x)), weights[x] / evidence) for x in order]
        self._partitions[keys, given] = cases, evidence
        return cases, evidence

    def _may_hide_a_case(self) -> bool:
        """Whether other numbers could make possible an outcome that these rule out."""
        return any(x in (0, 1) for x in self.numbers.values.values() if isinstance(x, Fraction))

    def satisfies(self, facts: Facts, event: Facts) -> bool:
        """Whether the outcomes that the facts fix are in the event."""
        state = fixed_by(facts)
        assignment = Assignment(self.numbers, state)
        return all(assignment.holds(f.test) if f.test else state[f.scope[0]] == f.outcome for f in event)

    def total(self, facts: Facts) -> Weight:
        return elimination.total(self.network, facts)

    def joint_weights(self, event: Facts, cases: Sequence[Case], given: Facts) -> list[Weight]:
        """P(event, case | given) for each case."""
        keys = scope_of(cases[0].facts)
        weights = elimination.joint(self.network, (*event, *given), keys)
        evidence = self.partition(keys, given)[1]
        outcomes = (tuple(fact.outcome for fact in case.facts) for case in cases)
        return [weights.get(outcome, evidence * 0) / evidence for outcome in outcomes]

    def likeliest(self, cases: Sequence[Case], weights: Sequence[Weight], given: Facts) -> int:
        """The position of the largest weight. They must be in proportion to P(case, given)."""
        self._compare(cases, given)
        return largest(weights)

    def are_equally_likely(self, cases: Sequence[Case], given: Facts) -> bool:
        self._compare(cases, given)
        return len({case.weight for case in cases}) == 1

    def _compare(self, cases: Sequence[Case], given: Facts) -> None:
        self.comparisons.append([(*case.facts, *given) for case in cases])

    def wants_table(self, cases: Sequence[Case], final: bool, longest: int) -> bool:
        """Whether a sum over the cases belongs in a table. Unasked, a formula has up to `longest` terms."""
        if self.query.method == "formula":
            return len(cases) > _LONGEST_FORMULA
        return len(cases) > longest or (final and self.query.method == "table")

    def constant(self, node: Node) -> Worked:
        return stated(node, node, self.numbers.plain)

    def complement(self, worked: Worked, name: Node | None = None) -> Worked:
        return difference(self.constant(ONE), worked, name)

    def value(self, name: Node, weight: Weight, written: Node | None = None) -> Worked:
        """A weight that was found for this problem alone, as later rules use it."""
        return Worked(self.numbers.evaluate(name, weight, written), weight)

    def entry(self, event: Facts, given: Facts, weight: Weight, name: Node | None = None) -> Evaluated:
        """The weight, which is P(event | given), as a term."""
        term = self.numbers.evaluate(name or self.network.ask(event, given), weight)
        self.marginals[term] = event, given
        return term

    def marginal(self, event: Facts, given: Facts, weight: "Weight | None" = None) -> Worked:
        """P(event | given) with no rules. It is summed from the model unless its `weight` is at hand."""
        if weight is None:
            bearing = self.network.bearing_on(scope_of(event), given)
            if not (evidence := self.total(bearing)):
                raise impossible(given)
            weight = self.total((*event, *bearing)) / evidence
        return Worked(self.entry(event, given, weight), weight)

    def read_off(self, event: Facts, given: Facts) -> Worked | None:
        """P(event | given), if the model states it or the conditions settle it."""
        state, fact = fixed_by(given), event[0]
        if state.keys() >= set(scope_of(event)):
            settled = ONE if self.satisfies(given, event) else ZERO
            return stated(self.network.ask(event, given), settled, self.numbers.plain)
        site = self.network.sites[fact.scope[0]]
        if event[1:] or fact.test or len(given) != len(state) or state.keys() != set(site.parents):
            return None
        ask, assignment = self.network.ask(event, given), Assignment(self.numbers, state)
        if site.is_tail(fact.outcome):
            return self.marginal(event, given, site.weight(fact.outcome, assignment))
        worked = stated(ask, site.formula(fact.outcome, assignment), assignment)
        formula = worked.term.formula
        if isinstance(formula, tree.Mul) and len(formula.factors) > _LONGEST_FORMULA:
            return self.value(ask, worked.weight, formula)
        if formula and has_named_counts(assignment.chosen(site.distribution), assignment):
            return written_as(ask, formula, worked.weight)
        return worked

    def reading_rule(self, event: Facts, given: Facts) -> CalculationKind:
        """The rule by which a probability is read off."""
        state = fixed_by(given)
        if state.keys() >= set(scope_of(event)):
            return SettledByConditions
        return self.network.sites[event[0].scope[0]].rule(Assignment(self.numbers, state))

    def state_law(self, law: Law) -> Law | InGeneral:
        """The law itself or, while the working is general, the one object that all versions share."""
        if self._laws is None or not self.is_general:
            return law
        return self._laws.setdefault((type(law), *vars(law).values()), InGeneral((law,)))

    def apply(self, kind: LawKind, left: Node, right: Worked, final: bool = False) -> Worked:
        """The value of `left`, by a law whose right side has been worked out."""
        law, formula = self.state_law(kind(left, right.term.name)), right.term.formula
        is_symbolic = self.numbers.symbolic and formula is not None and bool(tree.names_in(formula))
        return self.calculate(partial(Substitution, law=law, is_symbolic=is_symbolic), left, right, final)

    def calculate(self, kind: CalculationKind, left: Node, right: Worked, final: bool = False) -> Worked:
        """The value of `left`, by a rule that gives it as `right`."""
        result = self.numbers.evaluate(left, right.weight, right.term.formula, right.term)
        return Worked(result, right.weight, (kind(right.plan, result, final, right.term),))

    def find(self, kind: FindingKind, value: Worked, final: bool = False) -> Worked:
        """The value, with the rule that gives it."""
        return Worked(value.term, value.weight, (kind(value.plan, result_of(value), final),))


def result_of(worked: Worked) -> Evaluated:
    """The term of a quantity that a rule has given a value."""
    assert isinstance(worked.term, Evaluated)
    return worked.term
