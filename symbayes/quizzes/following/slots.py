"""What each number of a question stands for, in terms that can be compared between its parts."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from symbayes.distributions.capabilities import is_yes_no_family
from symbayes.expr import tree
from symbayes.expr.build import ONE, rational
from symbayes.expr.tree import And, Dist, Index, Mul, Name, Node, Not, Num, Relation, Vector
from symbayes.model.structure import Problem
from symbayes.quizzes.compiled import Worked

CHANCES = ("P", "odds", "log_odds")
"""The three scales on which a probability may be asked for."""


@dataclass(frozen=True)
class Bound:
    """The values on one side of a number."""

    sign: str
    end: float

    def admits(self, value: float) -> bool:
        return "=" in self.sign if value == self.end else (value < self.end) == ("<" in self.sign)


class Fact(NamedTuple):
    """That a variable, or one draw of it, has a value (or a `Bound`) or has not.

    Any other event is its own `subject`.
    """

    subject: str | tuple[str, int] | Node
    value: Hashable
    holds: bool = True

    @property
    def opposite(self) -> "Fact":
        return Fact(self.subject, self.value, not self.holds)

    @property
    def variables(self) -> tuple[str, ...]:
        if isinstance(self.subject, Node):
            return tree.names_in(self.subject)
        return (self.subject if isinstance(self.subject, str) else self.subject[0],)

    def excludes(self, other: "Fact") -> bool:
        return self.implies(other.opposite) or other.implies(self.opposite)

    def implies(self, other: "Fact") -> bool:
        if self == other or self.subject != other.subject or not self.holds or isinstance(self.value, Bound):
            return self == other
        if isinstance(other.value, Bound):
            return isinstance(self.value, float) and other.value.admits(self.value) == other.holds
        return self.value != other.value and not other.holds


Facts = frozenset[Fact]


@dataclass(frozen=True)
class Slot:
    """One blank of a part, or its formula. Links call it `symbol`, and `value` is the right answer.

    `place` is its position in its query's answer. An entry of a posterior table has the `kind` "P",
    and so has a count of cases out of `size`.
    """

    symbol: str
    label: str
    value: float
    worked: Worked
    place: int
    kind: str
    event: Facts
    given: Facts
    size: float = 1

    @property
    def problem(self) -> Problem:
        return self.worked.problem

    @property
    def target(self) -> Node | None:
        """The unknown that this is a summary or an estimate of, if it has one to itself."""
        targets, exact = self.problem.query.targets, self.worked.derivation.answer.value
        count = len(exact) if isinstance(exact, tuple) else 1
        return targets[self.place] if self.place < len(targets) == count else None


class Link(NamedTuple):
    """A later answer in the `symbol`s of its `sources`. Without a `formula`, it uses them in some other way.

    It shows no method where one of `nonzero` is 0.
    """

    sources: tuple[Slot, ...]
    formula: str | None
    nonzero: tuple[str, ...] = ()
    maximize: str | None = None


def slot_for(symbol: str, label: str, value: float, worked: Worked, place: int) -> Slot:
    problem, answer = worked.problem, worked.derivation.answer
    query, given = problem.query, _given(problem)
    kind, event, size = query.kind, Facts(), 1.0
    match kind, query.targets, answer.exact:
        case "P" | "odds" | "log_odds" | "bayes_factor", targets, _:
            event = facts_of(targets, problem)
        case "evidence", _, _:
            kind, event, given = "P", given, Facts()
        case "posterior", (Name(name),), _ if answer.outcomes:
            kind, event = "P", Facts([outcome_fact(name, answer.outcomes[place], problem)])
        case "posterior", (Name() as name,), Dist() as posterior if is_yes_no_family(posterior):
            kind, event = "P", facts_of([name], problem)
        case "E", (Mul((Num(cases), counted)),), _ if _is_event(counted, problem):
            kind, event, size = "P", facts_of([counted], problem), float(cases)
    return Slot(symbol, label, value, worked, place, kind, event, given, size)


def _is_event(node: Node, problem: Problem) -> bool:
    variable = problem.model.variables.get(node.text) if isinstance(node, Name) else None
    return isinstance(node, And | tree.Or | Not | Relation) or (variable is not None and variable.yes_no)


def _given(problem: Problem) -> Facts:
    facts = [Fact(summary, _value_of(value, problem)) for summary, value in problem.summaries.items()]
    for name in problem.query.observed:
        value = problem.values.get(name)
        if isinstance(value, Vector):
            facts += (outcome_fact(name, item, problem, at) for at, item in enumerate(value.items, 1))
        elif value is not None:
            facts.append(outcome_fact(name, value, problem))
    return Facts(facts) | facts_of(problem.query.events, problem)


def facts_of(events: Iterable[Node], problem: Problem) -> Facts:
    return Facts(fact for event in events for fact in _facts_in(event, problem))


def _facts_in(event: Node, problem: Problem) -> Iterator[Fact]:
    match event:
        case And(operands):
            yield from facts_of(operands, problem)
        case Not(operand) if len(denied := facts_of([operand], problem)) == 1:
            yield from (fact.opposite for fact in denied)
        case Name() | Index():
            yield from _facts_in(Relation((event, ONE), ("=",)), problem)
        case Relation((left, right), ("!=",)):
            yield from _facts_in(Not(Relation((left, right), ("=",))), problem)
        case Relation((Name(name), end), ("<" | "<=" | ">" | ">=" as sign,)) if isinstance(
            number := _value_of(end, problem), float
        ):
            yield Fact(name, Bound(sign, number))
        case Relation((Name(name), Vector(items)), ("=",)):
            yield from (outcome_fact(name, item, problem, at) for at, item in enumerate(items, 1))
        case Relation((Name(name), value), ("=",)):
            yield outcome_fact(name, value, problem)
        case Relation((Index(Name(name), (Num(at),)), value), ("=",)):
            yield outcome_fact(name, value, problem, int(at))
        case _:
            yield Fact(event, None)


def outcome_fact(name: str, outcome: Node, problem: Problem, draw: int | None = None) -> Fact:
    subject, value = name if draw is None else (name, draw), _value_of(outcome, problem)
    variable = problem.model.variables.get(name)
    if variable and variable.yes_no and value == 0:
        return Fact(subject, 1.0, holds=False)
    return Fact(subject, value)


def _value_of(node: Node, problem: Problem) -> Hashable:
    if isinstance(node, Name) and node.text not in problem.model.variables:
        node = problem.values.get(node.text, node)
    number: Fraction | None = rational(node)
    return node if number is None else float(number)


def share_their_numbers(first: Problem, second: Problem) -> bool:
    """False where one query gives a symbol another value, and so is about another situation."""
    if first.query is second.query:
        return True
    model = first.model
    return all(
        _value_of(first.values[name], first) == _value_of(second.values[name], second)
        for name in (*first.query.values, *second.query.values)
        if name not in model.variables and name in first.values and name in second.values
    )


def constant(value: float) -> str:
    """A number as it stands in a link's formula."""
    return f"({value:.15g})" if value < 0 else f"{value:.15g}"
