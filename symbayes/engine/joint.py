"""The joint density of a problem's unknowns and its data, as a product of named factors.

Discrete variables that are not observed are summed out, each combination of them being one `Case`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.distributions.capabilities import lists_probabilities
from symbayes.distributions.densities import choice_outcomes, density_of, requirement_of, support_of
from symbayes.distributions.forms import is_choice, is_evidence
from symbayes.engine.algebra.folding import pruned, selected, spread, truth
from symbayes.engine.algebra.relations import comparisons
from symbayes.engine.events import (
    censored,
    outcomes,
    probability_of,
    range_conditions,
    single_draws,
    yes_no_mass,
)
from symbayes.engine.forms import entries_by_name, vector_sizes
from symbayes.errors import Refusal, TooLarge, Unsupported
from symbayes.expr import build, tree
from symbayes.expr.build import ONE, ZERO, relation
from symbayes.expr.evaluate import Evaluator, Unknown
from symbayes.expr.literals import exact_node
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Reduction, Vector, names_in, substitute
from symbayes.model.problems import ancestors
from symbayes.model.ranges import demands
from symbayes.model.structure import Problem, Variable

_MOST_CASES = 500


class Impossible(Refusal):
    def __init__(self) -> None:
        super().__init__("the evidence is impossible: the model gives it probability zero", "Check the data.")


@dataclass(frozen=True)
class Factor:
    """One variable's density. `name` is how it is referred to, p(k | θ), and `formula` is its value.

    For a sample, `formula` is a `Reduction` product. `is_prior` if the variable is not observed in any way.
    """

    variable: str
    name: Node
    formula: Node
    is_prior: bool
    family: str | None = None


@dataclass(frozen=True)
class Case:
    """`limits` are the inequalities on the unknowns outside which the product of the factors is zero.

    They hold for every i where they have an entry `x[i]`.
    """

    assignment: Mapping[str, Node]
    factors: tuple[Factor, ...]
    limits: tuple[Node, ...]
    unknowns: tuple[str, ...] = ()

    @property
    def formula(self) -> Node:
        return build.mul(*(factor.formula for factor in self.factors), spaced=True)


class Joint:
    """`fixed` values are put in from the start; every other name stays a symbol.

    `wanted` variables are kept as unknowns, with all that they depend on. `events` join the query's own.
    """

    def __init__(
        self, problem: Problem, fixed: Mapping[str, Node], wanted: Sequence[str], events: Sequence[Node] = ()
    ) -> None:
        model, query = problem.model, problem.query
        self.model, self.query, self.fixed, self.wanted = model, query, fixed, wanted
        self.vectors = entries_by_name(vector_sizes(problem))
        self.variables, self.events, self._entries = single_draws(model, (*query.events, *events))
        mentioned = (*names_in(*self.events), *wanted, *query.observed)
        needed = ancestors(replace(model, variables=self.variables), mentioned)
        self.variables = {name: self.variables[name] for name in needed}
        self.hidden = [v for v in self.variables.values() if v.name not in query.observed]
        self.censored = censored(self.hidden, self.variables, self.events, wanted)
        summed = [v for v in self.hidden if v.discrete and v.name not in self.censored]
        self._summed = [v for v in summed if not v.index and not (v.name in wanted and not self._is_mixed(v))]
        self._per_draw = [v for v in summed if v.index]
        gone = {*self.censored, *(v.name for v in (*self._summed, *self._per_draw))}
        self.unknowns = tuple(v.name for v in self.hidden if v.name not in gone)
        self.cases = tuple(filter(None, map(self._case, self._assignments(self._summed, {}))))
        if not self.cases:
            raise Impossible

    def _is_mixed(self, variable: Variable) -> bool:
        """Whether other variables depend on it, or it has only a list of outcomes."""
        listed = any(
            not isinstance(leaf, Dist) or is_choice(leaf) or lists_probabilities(leaf)
            for leaf in tree.leaves(variable.distribution)
        )
        return listed or variable.yes_no or any(variable.name in v.parents for v in self.variables.values())

    @property
    def given(self) -> tuple[Node, ...]:
        """What stands after the bar."""
        seen = (
            relation(Name(n), "=", self.fixed[n]) if n in self.fixed else Name(n) for n in self.query.observed
        )
        return (*seen, *self.query.events)

    def specialize(self, node: Node, assignment: Mapping[str, Node]) -> Node:
        """The node with the fixed and assigned values in, its branches chosen and its lists written out."""
        return pruned(spread(substitute(node, {**self.fixed, **assignment}), self.vectors))

    def conditions_for(self, events: Sequence[Node]) -> tuple[Node, ...]:
        """What the events' symbols must meet, where a distribution function gives their probability."""
        found = []
        for name in (name for name in names_in(*events) if name in self.censored):
            for case in self.cases:
                variable, event = self.variables[name], self.specialize(self.censored[name], case.assignment)
                found += range_conditions(event, variable, self._distribution(variable, case.assignment))
        return tuple(x for x in dict.fromkeys(found) if set(names_in(x)).isdisjoint(self.unknowns))

    def _assignments(self, variables: Sequence[Variable], start: Mapping[str, Node]) -> list[dict[str, Node]]:
        found = [dict(start)]
        for variable in variables:
            found = [
                {**assignment, variable.name: outcome}
                for assignment in found
                for outcome in outcomes(self._distribution(variable, assignment), variable)
            ]
            if len(found) > _MOST_CASES:
                cause = f"the discrete variables have more than the limit of {_MOST_CASES} combinations"
                raise TooLarge(cause, "Give some of them values.")
        return found

    def _distribution(self, variable: Variable, assignment: Mapping[str, Node]) -> Node:
        entries: dict[Node, Node] = {
            Index(Name(v.name), (Name(v.index or ""),)): assignment[v.name]
            for v in self._per_draw
            if v.name in assignment
        }
        return self.specialize(tree.replace_parts(variable.distribution, entries), assignment)

    def _case(self, assignment: Mapping[str, Node]) -> Case | None:
        limits: list[Node] = []
        factors: list[Factor] = []
        assignment = dict(assignment)
        for name in self.unknowns:
            # A point mass, as in `theta ~ 1/2 if fair else Uniform(0, 1)`.
            if not isinstance(
                value := self._distribution(self.variables[name], assignment), Dist | tree.IfElse
            ):
                assignment[name] = value
        for variable in reversed(self.variables.values()):
            if variable not in self._per_draw and not (
                variable.name in self.unknowns and variable.name in assignment
            ):
                factor = self._factor(variable, assignment, limits)
                factors.append(replace(factor, name=substitute(factor.name, self._entries)))
        others = (event for event in self.events if not set(names_in(event)) & self.censored.keys())
        assumed = (line for line in self.model.assumptions if not isinstance(line, Ask))
        limits += (self.specialize(line, assignment) for line in (*others, *assumed))
        pairs = [pair for limit in limits for pair in comparisons(limit)]
        if any(factor.formula == ZERO for factor in factors) or any(truth(pair) is False for pair in pairs):
            return None
        open_limits = tuple(dict.fromkeys(pair for pair in pairs if truth(pair) is None))
        return Case(
            assignment, tuple(factors), open_limits, tuple(u for u in self.unknowns if u not in assignment)
        )

    def _factor(self, variable: Variable, assignment: Mapping[str, Node], limits: list[Node]) -> Factor:
        name = Name(variable.name)
        parents = tuple(Name(p) for p in variable.parents)
        hidden_draws = [v for v in self._per_draw if v.index == variable.index]
        if hidden_draws:
            above = ancestors(self.model, variable.parents)
            parents = tuple(Name(p) for p in above if not self.model.variables[p].index)
        distribution = self._distribution(variable, assignment)
        family = distribution.family if isinstance(distribution, Dist) else None
        if (event := self.censored.get(variable.name)) is not None:
            asked = self.specialize(event, assignment)
            if name in self.vectors:
                asked = tree.replace_parts(asked, {self.vectors[name]: name})
            probability = probability_of(asked, variable, distribution, self.model)
            limits += _argument_limits(distribution)
            return Factor(
                variable.name,
                Ask("P", (event,), parents),
                self.specialize(probability, assignment),
                False,
                family,
            )
        point = Index(name, (Name(variable.index),)) if variable.index else self.specialize(name, assignment)
        if variable.index and _is_list_of_counts(distribution):
            point = _with_entries(point, distribution)
        # A yes/no draw with hidden causes is a Bernoulli one, whose probability is summed over them.
        is_merged = bool(hidden_draws) and variable.yes_no
        at, terms = ONE if is_merged else point, []
        for inner in self._assignments(hidden_draws, assignment):
            weights = (
                self._density(self._distribution(v, inner), inner[v.name], limits) for v in hidden_draws
            )
            terms.append(
                pruned(build.mul(*weights, self._density(self._distribution(variable, inner), at, limits)))
            )
        formula = build.add(*terms)
        if is_merged:
            formula = density_of(Dist("Bernoulli", (formula,)), point) or formula
        narrowing = tuple(
            a for a in self.model.assumptions if set(names_in(a)) & self.variables.keys() == {name.text}
        )
        if narrowing and variable.name in self.query.observed:
            event = self.specialize(tree.replace_parts(tree.And(narrowing), {point: name}), {name.text: name})
            formula = build.div(
                formula, probability_of(event, replace(variable, index=None), distribution, self.model)
            )
        if variable.index:
            formula = Reduction(
                "prod", formula, Name(variable.index), ONE, Name(self.model.counts[variable.index])
            )
        stated = self.fixed.get(variable.name) or assignment.get(variable.name)
        subject = name if stated is None else relation(name, "=", stated)
        is_prior = variable.name not in self.query.observed
        return Factor(variable.name, Ask("p", (subject,), parents), formula, is_prior, family)

    def _density(self, distribution: Node, point: Node, limits: list[Node]) -> Node:
        if isinstance(distribution, tree.IfElse):
            condition, branches = distribution.condition, (distribution.then, distribution.otherwise)
            then, otherwise = (self._density(branch, point, limits) for branch in branches)
            return selected({condition: then, tree.Not(condition): otherwise})
        if not isinstance(distribution, Dist):
            return pruned(tree.Call("indicator", (relation(point, "=", distribution),)))
        formula, support = density_of(distribution, point), support_of(distribution)
        if formula is None or support is None:
            return pruned(_listed_probability(distribution, point))
        if not support.axes:
            limits += (pruned(spread(bound, self.vectors)) for bound in support.bounds(point))
        limits += _argument_limits(distribution)
        return yes_no_mass(distribution, point) or pruned(spread(formula, self.vectors))


def _is_list_of_counts(distribution: Node) -> bool:
    support = support_of(distribution) if isinstance(distribution, Dist) else None
    return support is not None and support.whole and support.axes > 0


def _with_entries(draw: Node, distribution: Node) -> Node:
    """A draw that is a list of counts, entry by entry, if the distribution shows how many there are."""
    size = next((len(part.items) for part in tree.walk(distribution) if isinstance(part, Vector)), 0)
    if not (size and isinstance(draw, Index)):
        return draw
    return Vector(tuple(Index(draw.base, (*draw.indices, build.number(k + 1))) for k in range(size)))


def _argument_limits(distribution: Node) -> Iterator[Node]:
    if isinstance(distribution, Dist):
        yield from (
            b for _, node, domain in demands(distribution) if not domain.axes for b in domain.bounds(node)
        )
        yield from filter(None, [requirement_of(distribution)])


def _listed_probability(dist: Dist, point: Node) -> Node:
    if is_evidence(dist):
        raise Unsupported(
            "Evidence cannot be combined with a continuous unknown", "Give its two probabilities.", dist.at
        )
    try:
        exact = choice_outcomes(dist, Evaluator({}))
        weights = {exact_node(outcome): exact_node(weight) for outcome, weight in exact.items()}
    except Unknown:
        weights = {item.outcome: item.weight for item in dist.args if isinstance(item, tree.Weighted)}
        weights = weights or dict.fromkeys(dist.args, build.number(Fraction(1, len(dist.args))))
    tests: dict[Node, Node] = {relation(point, "=", outcome): weight for outcome, weight in weights.items()}
    return ZERO if all(truth(test) is False for test in tests) else selected(tests)
