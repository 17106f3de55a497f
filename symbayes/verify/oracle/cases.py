"""A problem with a number for everything: its own, and random ones for what it leaves in symbols."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from random import Random

from symbayes.distributions.forms import is_kernel
from symbayes.errors import Refusal
from symbayes.expr.build import number, rational
from symbayes.expr.evaluate import known_values
from symbayes.expr.tree import Call, Index, Name, Node, Not, Relation, Vector, names_in
from symbayes.expr.untyped import Value
from symbayes.model.problems import relevant
from symbayes.model.ranges import distributions_in
from symbayes.model.shapes import WIDTH, axes_of, stated_width
from symbayes.model.structure import Model, Problem, Query
from symbayes.verify.oracle.agreement import shown
from symbayes.verify.oracle.batch import Version
from symbayes.verify.oracle.facts import Facts
from symbayes.verify.oracle.floats.batches import Env, lifted
from symbayes.verify.oracle.maxima.landscape import unknowns_in
from symbayes.verify.oracle.quantities import Posterior, conditioned
from symbayes.verify.oracle.statistics import has_family, is_endless
from symbayes.verify.oracle.totals.grounding import Ground
from symbayes.verify.points import random_point
from symbayes.verify.synthetic_data import sample_in

_SHORT = 12
_VARIATIONS = 20
_LONGEST_RUN = 60


class Case(dict[str, Value]):
    """Exact values by name. The unstated ones are drawn together, when one of them is first needed.

    `version` is its part in a batch, if it has the problem's own numbers and other versions are waiting.
    """

    def __init__(
        self,
        problem: Problem,
        ground: Ground,
        seed: int,
        conditions: Sequence[Node] = (),
        known: Mapping[str, Value] | None = None,
    ) -> None:
        super().__init__(known_values(problem.values) if known is None else known)
        self.problem, self.model, self.query = problem, problem.model, problem.query.inner or problem.query
        self.ground, self.seed, self.conditions = ground, seed, conditions
        self.version: Version | None = None
        self._complete, self._stated = False, set(self)
        self._variations: dict[frozenset[str], list[dict[str, Value]]] = {}
        self._floats: dict[int, tuple[Value, Value]] = {}

    def __missing__(self, name: str) -> Value:
        if self._complete or not (name in self.model.variables or name in _symbols(self.model, self.query)):
            raise KeyError(name)
        return self.completed()[name]

    def completed(self) -> "Case":
        if not self._complete:
            self.update(self.drawn(Random(self.seed), self))
            self._complete = True
        return self

    def drawn(self, rng: Random, kept: Mapping[str, Value]) -> dict[str, Value]:
        problem, names = self.problem, _symbols(self.model, self.query)
        return random_point(
            self.model,
            rng,
            {**problem.values, **dict(self._asked_outcomes())},
            summaries=problem.summaries,
            conditions=(*self.conditions, *filter(self._binds_the_point, self.query.events)),
            names=names,
            kept=kept,
        )

    def _asked_outcomes(self) -> Iterator[tuple[str, Node]]:
        """In P(y = k), k must be a value that y can take."""
        used = names_in(*(variable.distribution for variable in self.model.variables.values()))
        for event in (*self.query.targets, *self.query.events):
            match event:
                case Relation((Name(name) as variable, Name(symbol) as outcome), ("=",)):
                    is_free = symbol not in (*used, *self.model.variables)
                    is_single = name in self.model.variables and not self.model.variables[name].index
                    if is_free and is_single and self.problem.values.get(symbol, outcome) == outcome:
                        yield symbol, variable

    def _binds_the_point(self, event: Node) -> bool:
        """Such as `not x[2]`, which a step may write as x₂ alone, or `θ > 0`, where a posterior lives."""
        if isinstance(event, Relation) and all(sign[0] in "<>" for sign in event.operators):
            random = [self.model.variables[name] for name in names_in(event) if name in self.model.variables]
            inferred = {
                *names_in(*self.query.targets),
                *(p for v in self.model.variables.values() for p in v.parents),
            }
            return all(v.name in inferred and not (v.discrete or v.index) for v in random)
        draw = event.operand if isinstance(event, Not) else event
        return isinstance(draw, Index) and names_in(draw)[0] not in self.query.observed

    def varied(self, names: frozenset[str], rng: Random) -> Iterator[dict[str, Value]]:
        """Different values for these names, which the rest of the case allows."""
        others = {name: value for name, value in self.items() if name not in names}
        others |= {WIDTH: Fraction(width)} if (width := stated_width(self.model, self)) else {}
        latent = self.model.variables.keys() - set(self.query.observed) - names
        seen = self._variations.setdefault(names, [{name: self[name] for name in names}])
        yield from list(seen)
        for _ in range(_VARIATIONS):
            point = self.drawn(rng, {name: value for name, value in others.items() if name not in latent})
            values = {name: point[name] for name in names}
            if str(values) not in map(str, seen):
                seen.append(values)
                yield values

    def described(self) -> str:
        """Its random values, for a message."""
        drawn = [f"{name} = {shown(value)}" for name, value in self.items() if name not in self._stated]
        return f" (at {', '.join(drawn[:12])})" if drawn else ""

    def env(self, values: Mapping[str, Value] | None = None) -> Env:
        """These values, or its own, as floats."""
        values = self if values is None else values
        for value in values.values():
            if id(value) not in self._floats:
                self._floats[id(value)] = value, lifted(value)
        return {name: self._floats[id(value)][1] for name, value in values.items()}

    def is_event(self, summary: Call) -> bool:
        """Whether the summary is taken as it stands. Any other is stood for by data that has it."""
        name = sample_in(self.model, summary)
        if (
            sum(sample_in(self.model, other) == name for other in self.problem.summaries) > 1
            or name in self.problem.values
        ):
            return False
        if has_family(self.model, summary):
            return True
        if self.model.variables[name].discrete and name in names_in(*self.query.targets):
            return True  # made-up data would settle what is asked
        adds = summary.name in ("sum", "mean") and summary.args == (Name(name),)
        return (
            adds
            and self.model.variables[name].discrete
            and not is_endless(self.model.variables[name])
            and self[self.model.count_of(name) or ""] <= _LONGEST_RUN
        )

    @cached_property
    def stand_ins(self) -> set[str]:
        return {sample_in(self.model, call) for call in self.problem.summaries if not self.is_event(call)}

    def evidence(self, as_events: bool = False) -> tuple[list[str], list[Node]]:
        """The variables that the query holds at their values, and its other conditions."""
        summaries = self.problem.summaries
        events = {call: value for call, value in summaries.items() if as_events or self.is_event(call)}
        summarized = {sample_in(self.model, call) for call in events} - self.problem.values.keys()
        held = [name for name in self.query.observed if name not in summarized]
        if not self.keys() >= set(held):
            self.completed()
        return held, [
            *self.query.events,
            *(Relation((call, value), ("=",)) for call, value in events.items()),
        ]

    def posterior(self, targets: Sequence[Node] | None = None, as_events: bool = False) -> Posterior:
        """Under the query's conditions."""
        held, given = self.evidence(as_events)
        return conditioned(self.facts(), self.query.targets if targets is None else targets, given, held)

    def facts(self, env: Env | None = None) -> Facts:
        """The model at these numbers, or at its own, with nothing observed yet."""
        return Facts(self.model, self.ground, self.env() if env is None else env)


@lru_cache(maxsize=1024)
def _symbols(model: Model, query: Query) -> tuple[str, ...]:
    mentioned = names_in(
        *query.targets,
        *query.events,
        *query.values.values(),
        *query.summaries.values(),
        *query.options.values(),
    )
    return tuple(
        n
        for n in dict.fromkeys((*model.symbols, *mentioned))
        if n not in model.counts and n not in model.variables
    )


@lru_cache(maxsize=1024)
def needed_names(model: Model, query: Query) -> frozenset[str]:
    """What must have a value for the answer to be a number."""
    variables = [model.variables[name] for name in relevant(model, query)]
    trees = [
        *query.targets,
        *query.events,
        *query.options.values(),
        *query.summaries.values(),
        *model.assumptions,
    ]
    names = {
        *names_in(*trees, *(v.distribution for v in variables)),
        *(model.counts[v.index] for v in variables if v.index),
    }
    summarized = {sample_in(model, summary) for summary in query.summaries}
    sought = unknowns_in(model, query.targets) if query.traits.has_unknowns else ()
    return frozenset(
        names.difference(model.variables, model.counts, sought) | set(query.observed) - summarized
    )


def in_general(case: Case) -> Problem:
    """Without its numbers, but for those that give the model its shape."""
    problem, model = case.problem, case.model
    long = {
        count
        for count in model.counts.values()
        if (rational(problem.values.get(count, Name(count))) or 0) > _SHORT
    }
    in_densities = names_in(*filter(is_kernel, distributions_in(model)))

    def is_kept(name: str, value: Node) -> bool:
        if name in model.constants and name in in_densities:
            return True  # it may be what makes the integral 1
        if name in long or long.intersection(axes_of(model).get(name, ())):
            return False
        if name not in model.variables and set(axes_of(model).get(name, [""])) <= set(problem.values) - {
            name
        }:
            return False  # covariates, whose shape the counts keep
        if name in model.variables:
            return bool(names_in(value)) or (model.variables[name].yes_no and not model.variables[name].index)
        return name in model.counts.values() or isinstance(value, Vector) or rational(value) is None

    values = {name: value for name, value in problem.values.items() if is_kept(name, value)}
    dropped: dict[str, Node] = {name: Name(name) for name in problem.values if name not in values}
    values |= {WIDTH: number(width)} if (width := stated_width(model, case)) else {}
    summaries = {call: value for call, value in problem.query.summaries.items() if names_in(value)}
    return Problem(model, problem.query, values | dropped, summaries, problem.words)


def random_cases(problem: Problem, ground: Ground, conditions: Iterable[Node], tries: int) -> Iterator[Case]:
    """Raises Refusal if there is not even one."""
    conditions, known = tuple(conditions), known_values(problem.values)
    for seed in range(1, tries + 1):
        try:
            case = Case(problem, ground, seed, conditions, known).completed()
        except Refusal:
            if seed == 1:
                raise
            return
        yield case
