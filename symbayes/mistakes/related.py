"""What each mistake makes of one query, as formulas in related questions. Worked out once per query."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from symbayes import limits
from symbayes.answer import Answer
from symbayes.distributions.capabilities import is_yes_no_family
from symbayes.errors import InputError, Refusal, TooLarge
from symbayes.expr.build import relation
from symbayes.expr.tree import (
    And,
    Ask,
    Dist,
    Index,
    Name,
    Node,
    Num,
    Statement,
    Vector,
    names_in,
    rebuilt,
)
from symbayes.mistakes.asked import Asked
from symbayes.mistakes.catalogue import everywhere, misreadings
from symbayes.mistakes.mistake import MODEL_RULES, QUANTITY_RULES, LineContext, Mistake
from symbayes.model.expanding import expanded
from symbayes.model.problems import pose, relevant
from symbayes.model.queries import query_from
from symbayes.model.structure import Model, Query
from symbayes.solving import Solver

_SECONDS_IN_SYMBOLS = 3.0
_KEPT_ANSWERS = 256
_LARGEST_TABLE = 8
_BEFORE_MISREAD_MODELS = 2


class Related:
    """Another question, whose answer enters a wrong one. Being wrong anyway, it needs no confirming."""

    def __init__(self, model: Model, query: Query) -> None:
        self._model, self._query, self._solver = model, query, Solver()
        self._answer = lru_cache(_KEPT_ANSWERS)(self._derive)

    @cached_property
    def general(self) -> Answer | None:
        """The answer with a version's numbers left as symbols. Where it is None, ask `answer`."""
        try:
            with limits.time_limit(_SECONDS_IN_SYMBOLS):
                return self._answer(())
        except (TooLarge, TimeoutError):
            return None

    @cached_property
    def _needs(self) -> set[str]:
        variables = (self._model.variables[name] for name in relevant(self._model, self._query))
        trees = (self._query.ask, *(variable.distribution for variable in variables))
        return {*names_in(*trees), *self._model.counts.values()}

    def answer(self, numbers: Mapping[str, Node]) -> Answer | None:
        """The answer with these numbers, or None. What ran into a limit is tried again at the next call."""
        needed = tuple(item for item in numbers.items() if item[0] in self._needs or self._model.estimates)
        try:
            with limits.time_limit(limits.SECONDS_PER_QUERY):
                return self._answer(needed)
        except (TooLarge, TimeoutError):
            return None

    def _derive(self, numbers: tuple[tuple[str, Node], ...]) -> Answer | None:
        try:
            answer = self._solver.unconfirmed_answer(pose(self._model, self._query, dict(numbers)))
        except TooLarge:
            raise
        except (InputError, Refusal):
            return None
        return None if answer.kind in ("flat", "unbounded", "tied") else answer


def related_question(model: Model, ask: Ask) -> Related:
    return Related(model, query_from(model, Statement("find", ask)))


@dataclass(frozen=True)
class Slot:
    """An answer, or with a `place` one of its entries or arguments. With no `question`, the right one."""

    question: Related | None
    place: int | None = None
    family: str | None = None

    def pick(self, exact: Node | None) -> Node | None:
        if self.place is None:
            return exact
        if isinstance(exact, Dist) and exact.family == self.family:
            return exact.args[self.place]
        is_list = isinstance(exact, Vector) and self.family is None
        return exact.items[self.place] if isinstance(exact, Vector) and is_list else None


@dataclass(frozen=True, eq=False)
class MistakeFormulas:
    """In the formulas, each of `slots` is a name, and equal parts are one object."""

    formulas: tuple[tuple[Mistake, Node], ...]
    slots: Mapping[str, Slot]


def mistake_formulas(
    model: Model, query: Query, outcomes: tuple[Node, ...], related: Callable[[Model, Ask], Related]
) -> MistakeFormulas:
    """Each mistake's formula. `outcomes` are those of a posterior that is a table."""
    if query.inner:
        return MistakeFormulas((), {})
    asked, names, shared = _asked(model, query), dict[Slot, str](), dict[Node, Node]()

    def name_of(slot: Slot) -> Node:
        return Name(names.setdefault(slot, f"({len(names)})"))

    def slotted(node: Node) -> Node:
        match node:
            case Ask():
                return name_of(Slot(None if node == asked.ask else related(model, node)))
            case Index(Ask(head) as ask, (Num(place),)):
                family = asked.prior.family if asked.prior and head == "posterior" else None
                return name_of(
                    Slot(None if ask == asked.ask else related(model, ask), int(place) - 1, family)
                )
        return shared.setdefault(node, rebuilt(node, slotted))

    formulas = []
    for mistake, formula in _misreadings(asked, outcomes):
        try:
            formulas.append((mistake, slotted(formula)))
        except (InputError, Refusal):
            continue  # the model does not admit that question
    misread = [(mistake, name_of(Slot(Related(other, query)))) for mistake, other in _misread(model, query)]
    formulas[_BEFORE_MISREAD_MODELS:_BEFORE_MISREAD_MODELS] = misread
    return MistakeFormulas(tuple(formulas), {name: slot for slot, name in names.items()})


def _asked(model: Model, query: Query) -> Asked:
    conditions: list[Node] = []
    for node in (expanded(model, node) for node in (*query.ask.targets, *query.ask.given)):
        if node not in query.targets:
            conditions += node.operands if isinstance(node, And) else [node]
    asked = Asked(Ask(query.kind, query.targets, tuple(conditions)), model)
    # With the data first, as in every quantity that is made from this one.
    return Asked(asked.instead(query.kind), model)


def _misreadings(asked: Asked, outcomes: tuple[Node, ...]) -> Iterator[tuple[Mistake, Node]]:
    if outcomes:
        return _of_table(asked, outcomes)
    if asked.head == "posterior" and asked.prior and is_yes_no_family(asked.prior):
        chance = Asked(asked.instead("P"), asked.model)
        return ((mistake, Dist("Bernoulli", (wrong,))) for mistake, wrong in misreadings(chance))
    return misreadings(asked)


def _of_table(asked: Asked, outcomes: tuple[Node, ...]) -> Iterator[tuple[Mistake, Node]]:
    """The mistakes that apply to a whole distribution, made in every row."""
    if len(outcomes) > _LARGEST_TABLE or len(asked.ask.targets) != 1:
        return
    rows = [Asked(asked.instead("P", relation(asked.target, "=", o)), asked.model) for o in outcomes]
    for mistake, rule in QUANTITY_RULES["p"]:
        entries = [entry for row in rows for entry in rule(row)]
        if len(entries) == len(rows):
            yield mistake, Vector(tuple(entries))


def _misread(model: Model, query: Query) -> Iterator[tuple[Mistake, Model]]:
    """The model with a mistake made in all its distributions, and then in each alone."""
    line = LineContext({*model.variables, *names_in(*query.targets)})
    for mistake, rule in MODEL_RULES:
        changed = {}
        for variable in (model.variables[name] for name in relevant(model, query)):
            if (wrong := everywhere(rule, variable.distribution, line)) != variable.distribution:
                changed[variable.name] = replace(variable, distribution=wrong)
        alone = [{name: variable} for name, variable in changed.items()] if len(changed) == 2 else []
        for variables in [changed, *alone] if changed else []:
            yield mistake, replace(model, variables={**model.variables, **variables})
