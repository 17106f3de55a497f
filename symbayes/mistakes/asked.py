"""A quantity that is asked for, and the related ones that a student may take for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbayes.distributions import forms
from symbayes.distributions.capabilities import Parameter, lists_probabilities
from symbayes.distributions.densities import family_of
from symbayes.expr.build import ONE, ZERO, div, mul, number, rational, relation, sub
from symbayes.expr.tree import (
    And,
    Ask,
    Dist,
    Index,
    Name,
    Node,
    Not,
    Range,
    Relation,
    Vector,
    Weighted,
    names_in,
)
from symbayes.model.problems import ancestors
from symbayes.model.structure import Model, Variable

_MOST_HYPOTHESES = 8


@dataclass(frozen=True)
class Asked:
    """With no model, every condition counts as data."""

    ask: Ask
    model: Model | None = None

    @property
    def head(self) -> str:
        return self.ask.head

    @property
    def target(self) -> Node:
        """The first target, or for the evidence the data as one event."""
        if self.head in ("P", "p", "evidence"):
            return together(self.ask.targets or self.data)
        return self.ask.targets[0]

    @cached_property
    def data(self) -> tuple[Node, ...]:
        return tuple(given for given in self.ask.given if self.model is None or self.variables_in(given))

    @property
    def given(self) -> tuple[Node, ...]:
        """The data that the target is conditioned on."""
        return self.data if self.ask.targets else ()

    def variables_in(self, *nodes: Node) -> list[Variable]:
        variables = self.model.variables if self.model else {}
        return [variables[name] for name in names_in(*nodes) if name in variables]

    def instead(self, head: str, *targets: Node, given: Iterable[Node] | None = None) -> Ask:
        """Another quantity, by default of the same targets and data. Values for symbols carry over."""
        settings = [condition for condition in self.ask.given if condition not in self.data]
        data = self.data if given is None else tuple(given)
        if self.model and not any(variable.index for variable in self.variables_in(*targets, *data)):
            # A count of draws means nothing once the draws are gone.
            counts = set(self.model.counts.values())
            settings = [condition for condition in settings if not counts.issuperset(names_in(condition))]
        return Ask(head, targets or self.ask.targets, (*data, *settings))

    def chance(self, event: Node, *given: Node) -> Node:
        if self.model and isinstance(event, Not):
            return sub(ONE, self.chance(event.operand, *given))
        return self.instead("p" if self.head == "p" else "P", event, given=given)

    def likelihood(self, hypothesis: Node) -> Node:
        """The probability or density of the data under a hypothesis."""
        if self.model is None:
            return self.chance(together(self.data), hypothesis)
        # Bayes' rule backwards serves any kind of data, and leaves fewer quantities to derive.
        evidence = replace(self.instead("evidence"), targets=())
        return div(mul(self.chance(hypothesis, *self.data), evidence), self.chance(hypothesis))

    @cached_property
    def is_diagnosis(self) -> bool:
        """Whether it reasons from an effect back to a discrete cause."""
        causes = self.variables_in(self.target)
        if not self.given or not all(variable.discrete for variable in causes):
            return False
        if self.model is None:
            return True
        return not set(names_in(self.target)).isdisjoint(ancestors(self.model, names_in(*self.data)))

    @cached_property
    def cause(self) -> Variable | None:
        """For a prediction or the evidence, the one unknown that the target depends on."""
        known = names_in(self.target, *self.data)
        parents = {parent for variable in self.variables_in(self.target) for parent in variable.parents}
        unknown = self.variables_in(*map(Name, parents.difference(known)))
        return unknown[0] if len(unknown) == 1 and not self.is_diagnosis else None

    @cached_property
    def rivals(self) -> Sequence[Node]:
        """The hypotheses that the target is one of."""
        variables = self.variables_in(self.target)
        listed = outcomes_of(variables[0]) if len(variables) == 1 else []
        return listed if self.target in listed else (self.target, opposite(self.target))

    @cached_property
    def prior(self) -> Dist | None:
        """The distribution of a lone target. The flat one on a probability is called Beta(1, 1)."""
        if not (self.model and len(self.ask.targets) == 1 and isinstance(self.target, Name)):
            return None
        variable = self.model.variables.get(self.target.text)
        if variable is None or not isinstance(variable.distribution, Dist):
            return None
        flat = variable.distribution == Dist("Uniform", (ZERO, ONE))
        return Dist("Beta", (ONE, ONE)) if flat else variable.distribution

    @property
    def transformed(self) -> Name | None:
        """The parameter inside a target such as logit(theta)."""
        names = names_in(*self.ask.targets)
        return Name(names[0]) if len(names) == 1 and not isinstance(self.target, Name | Index) else None

    def posterior_arguments(self) -> list[Node]:
        """Of a posterior in the prior's family. They have no value if it turns out to be in another."""
        count = len(self.prior.args) if self.prior else 0
        return [Index(self.instead("posterior"), (number(place + 1),)) for place in range(count)]

    def role(self, target: Node) -> Parameter | None:
        """The parameter of the data's family that the target stands in."""
        for variable in self.variables_in(*self.data):
            if isinstance(dist := variable.distribution, Dist) and (family := family_of(dist)):
                for name, argument in family.bound(dist.args).items():
                    if set(names_in(argument)) & set(names_in(target)):
                        return Parameter(family, name)
        return None

    @cached_property
    def sample_size(self) -> Node | None:
        draws = [variable.index for variable in self.variables_in(*self.data) if variable.index]
        return Name(self.model.counts[draws[0]]) if self.model and draws else None


def together(events: Sequence[Node]) -> Node:
    return events[0] if len(events) == 1 else And(tuple(events))


def opposite(event: Node) -> Node:
    return event.operand if isinstance(event, Not) else Not(event)


def observation(event: Node) -> tuple[str, Node] | None:
    """The name and value in `k = 7`, or in a bare or denied yes/no variable."""
    match event:
        case Name(name):
            return name, ONE
        case Not(Name(name)):
            return name, ZERO
        case Relation((Name(name), value), ("=",)):
            return name, value
    return None


def outcomes_of(variable: Variable) -> list[Node]:
    """The event for each outcome, where there are just a few."""
    name, outcomes = Name(variable.name), list[Node]()
    if variable.index:
        return []
    if variable.yes_no:
        return [name, Not(name)]
    match variable.distribution:
        case Dist(_, (Vector(items),)) as dist if lists_probabilities(dist):
            outcomes = [number(place + 1) for place in range(len(items))]
        case Dist(forms.CHOICE, (Range(low, high, ()),)):
            first, last = rational(low), rational(high)
            if first is not None and last is not None and last - first < _MOST_HYPOTHESES:
                outcomes = [number(value) for value in range(int(first), int(last) + 1)]
        case Dist(forms.CHOICE, items) if not any(isinstance(item, Range) for item in items):
            outcomes = [item.outcome if isinstance(item, Weighted) else item for item in items]
    return [relation(name, "=", outcome) for outcome in outcomes if len(outcomes) <= _MOST_HYPOTHESES]
