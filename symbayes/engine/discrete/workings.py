"""What every way of working has to hand: the network, the sheet, and probabilities found without ceremony."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from symbayes.engine.discrete import elimination
from symbayes.engine.discrete.facts import Facts, fixed_by, scope_of, written
from symbayes.engine.discrete.network import Network
from symbayes.engine.discrete.sheet import Sheet
from symbayes.engine.discrete.terms import Stated, Term
from symbayes.engine.discrete.weights import Scene, Weight, numeric
from symbayes.engine.discrete.wording import Wording
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.build import ONE, ZERO
from symbayes.notation.numbers import approximation
from symbayes.notation.plain import source
from symbayes.notation.tree import Node

_LONGEST_FORMULA_SUM = 8
_PLAIN_FAMILIES = ("Bernoulli", "Choice", "Evidence")


@dataclass(frozen=True)
class Cell:
    """One case of a partition, with its probability under the conditions that the partition was made for."""

    facts: Facts
    weight: Weight


def impossible(conditions: tuple[Node, ...]) -> Refusal:
    said = ", ".join(map(source, conditions[:6]))
    cause = f"the evidence is impossible: {said if len(said) < 120 else 'it'} has probability 0 in this model"
    return Refusal(cause, "Check the conditions, or let the model allow them.")


class Working(ABC):
    def __init__(self, network: Network, sheet: Sheet, wording: Wording) -> None:
        self.network, self.numbers, self.sheet, self.wording = network, network.numbers, sheet, wording
        self.method = sheet.query.method
        self.known: dict[tuple[Facts, Facts], Term] = {}
        self.tabled: set[tuple[tuple[str, ...], Facts, Facts]] = set()
        self.read: set[str] = set()
        self.depth = self.calculations = 0
        self._cells: dict[tuple[tuple[str, ...], Facts], tuple[list[Cell], Weight]] = {}

    @abstractmethod
    def chance(self, event: Facts, given: Facts) -> Term:
        """The probability, with whatever working it needs written on the sheet."""

    @property
    def is_repeatable(self) -> bool:
        """Whether the same working would do for any other numbers that make no chance 0 or 1."""
        numbers, sites = self.numbers, self.network.sites
        laws = (leaf for site in sites.values() for leaf in tree.leaves(site.distribution))
        plain = all(law.family in _PLAIN_FAMILIES for law in laws if isinstance(law, tree.Dist))
        drawn = bool(numbers.stated) and numbers.exact and numbers.repeatable and not numbers.symbolic
        return drawn and plain and self.sheet.general and self.read == sites.keys()

    def stated(self, key: str, name: Node, formula: Node, scene: Scene, is_chance: bool = True) -> Term:
        """A number that the model gives for a site."""
        self.read.add(key)
        return Term(
            name, scene.filled(formula), scene.weigh(formula), origin=Stated(formula, scene.state, is_chance)
        )

    def rub_out(self, start: int) -> None:
        """Take back a way of working that came to nothing."""
        del self.sheet.items[start:]
        self.sheet.general = False
        self.known.clear()
        self.tabled.clear()

    def cells(self, keys: tuple[str, ...], given: Facts) -> list[Cell]:
        """The possible outcomes of some sites: yes before no, numbers in order, and words as written."""
        return self.partition(keys, given)[0]

    def partition(self, keys: tuple[str, ...], given: Facts) -> tuple[list[Cell], Weight]:
        """The cells, and the probability of the conditions."""
        if (found := self._cells.get((keys, given))) is not None:
            return found
        weights = elimination.joint(self.network, given, keys)
        if not (whole := self.numbers.total(weights.values())):
            raise impossible(written(given))
        signs = [-1 if self.network.sites[key].yes_no else 1 for key in keys]
        order = list(weights)
        if all(type(x) is Fraction for outcome in order for x in outcome):
            order.sort(
                key=lambda outcome: [x if sign > 0 else not x for sign, x in zip(signs, outcome, strict=True)]
            )
        if len(order) < 2 ** signs.count(-1) or (
            self.numbers.stated and any(self._hides_a_case(key) for key in keys)
        ):
            self.sheet.general = False
        cells = [Cell(tuple(map(self.network.fact, keys, x)), weights[x] / whole) for x in order]
        self._cells[keys, given] = cells, whole
        return cells, whole

    def _hides_a_case(self, key: str) -> bool:
        """Whether other numbers could make possible an outcome that these rule out."""
        return not self.network.sites[key].yes_no and any(
            x in (0, 1) for x in self.numbers.values.values() if isinstance(x, Fraction)
        )

    def satisfies(self, cell: Cell, event: Facts) -> bool:
        state = fixed_by(cell.facts)
        scene = Scene(self.numbers, state)
        return all(scene.holds(f.test) if f.test else state[f.scope[0]] == f.outcome for f in event)

    def has_likelihood(self, data: Facts) -> bool:
        return not any(self.network.sites[key].ratio_only for key in scope_of(data))

    def wants_table(self, cells: list[Cell], final: bool, longest: int) -> bool:
        if self.method == "formula":
            return len(cells) > _LONGEST_FORMULA_SUM
        return len(cells) > longest or (final and self.method == "table")

    def read_off(self, event: Facts, given: Facts) -> Term | None:
        """The probability, if the model states it or the conditions settle it."""
        state, fact = fixed_by(given), event[0]
        if all(key in state for key in scope_of(event)):
            holds = self.satisfies(Cell(given, 1), event)
            return Term(self.network.ask(event, given), ONE if holds else ZERO, self.numbers.one * holds)
        site = self.network.sites[fact.scope[0]]
        if event[1:] or fact.test or len(given) != len(state) or state.keys() != set(site.parents):
            return None
        ask, scene = self.network.ask(event, given), Scene(self.numbers, state)
        if site.stands_for_rest(fact.outcome):
            return self.sheet.named(ask, site.weight(fact.outcome, scene))
        term = self.stated(site.key, ask, site.chance(fact.outcome, scene), scene)
        if isinstance(term.filled, tree.Mul) and len(term.filled.factors) > _LONGEST_FORMULA_SUM:
            return self.sheet.named(ask, term.weight, term.filled)
        return term

    def source_of(self, event: Facts, given: Facts) -> str:
        """The reason for a probability that is read off."""
        state, site = fixed_by(given), self.network.sites[event[0].scope[0]]
        if all(key in state for key in scope_of(event)):
            return "the conditions settle it"
        return site.describe(Scene(self.numbers, state))

    def computed(self, event: Facts, given: Facts) -> Term:
        """The probability with no working."""
        bearing = self.network.bearing_on(scope_of(event), given)
        if not (whole := self.total(bearing)):
            raise impossible(written(given))
        return self.sheet.named(self.network.ask(event, given), self.total((*event, *bearing)) / whole)

    def total(self, facts: Facts) -> Weight:
        return elimination.total(self.network, facts)

    def state(self, term: Term, why: str, final: bool) -> Term:
        """A line that gives a quantity's value."""
        if term.rounded and final:
            self.sheet.step(term.rule, "≈", approximation(numeric(term.weight)), why)
            return term
        self.sheet.step(term.rule, "≈" if term.rounded else "=", term.filled, why)
        self.sheet.conclude(term, final)
        return term
