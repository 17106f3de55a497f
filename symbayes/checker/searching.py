"""Look for a reading of a step, and a view of the document, in which the step holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from symbayes.checker.comparing import SAME_PEAK, Claim, Comparer, Outcome, Result
from symbayes.checker.conditions import unknown_name
from symbayes.checker.knowledge import cues, letters
from symbayes.checker.knowledge.facts import BEFORE_ALL, Condition, Facts, Independence, variable_name
from symbayes.checker.knowledge.steps import INEQUALITIES, Step
from symbayes.checker.values.densities import OTHER_CONVENTIONS
from symbayes.checker.values.variables import asks_in
from symbayes.checker.values.view import View
from symbayes.errors import Refusal
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, Value, entries, real
from symbayes.expr.build import ZERO
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Ask, Dist, Index, Name, Node

_MOST_INDEPENDENCES = 40


@dataclass
class Search:
    """`decisive` is the outcome in the plainest reading, and `solving` that under the latest condition."""

    found: Outcome | None
    decisive: Outcome
    solving: Outcome | None = None
    unsolved: Outcome | None = None
    """Under a condition whose solutions could not be found."""
    mixed_convention: str = ""


@dataclass
class Searcher:
    facts: Facts
    comparer: Comparer
    conditions: list[Condition] = field(default_factory=list)
    conventions: frozenset[str] = frozenset()
    relied_on: dict[str, list[Outcome]] = field(default_factory=dict)
    """For each family, the steps that held with its present convention."""
    has_slips: bool = False

    def view(self, step: Step) -> View:
        return View(step.position, numbers=True, conventions=self.conventions)

    def search(self, step: Step, claims: Iterable[Claim]) -> Search:
        claims = list(claims)
        plain = [self.plainly(step, claim) for claim in claims[:1]]
        search = Search(None, plain[0])
        for claim in claims:
            outcome = plain.pop() if plain else self.plainly(step, claim)
            if outcome.holds:
                return self._accepted(search, outcome)
        for claim in (claim for claim in claims if claim.relation != SAME_PEAK):
            for view in self._other_views(step, claim, search.decisive):
                try:
                    outcome = self.comparer.compare(claim, view)
                except Refusal:  # a search for a root may stray to huge numbers
                    continue
                if outcome.holds and self._is_telling(step, outcome, search):
                    return self._accepted(search, outcome)
                if view.conditions and outcome.fails and search.solving is None:
                    search.solving = outcome
                if (
                    view.conditions
                    and outcome.result is Result.UNDEFINED
                    and not view.conditions[0].unwritten
                ):
                    search.unsolved = search.unsolved or outcome
        return search

    def _accepted(self, search: Search, outcome: Outcome) -> Search:
        self.conventions = outcome.view.conventions
        for family in outcome.trace.families & OTHER_CONVENTIONS.keys():
            self.relied_on.setdefault(family, []).append(outcome)
        return replace(search, found=outcome)

    def plainly(self, step: Step, claim: Claim) -> Outcome:
        """In general if it can be, and otherwise with the stated numbers or on a random table."""
        compare, view = self.comparer.compare, self.view(step)
        parts = list(self.facts.expansion((claim.left, claim.right), step.position))
        fixed = any(
            isinstance(part, Ask | tree.Apply) or letters.estimated(variable_name(part) or "")
            for part in parts
        )
        valued = [self._valued(step, side) for side in (claim.left, claim.right)]
        if not fixed and valued[0] == valued[1] and claim.relation not in (*INEQUALITIES, "≈"):
            general = compare(claim, replace(view, numbers=False))
            piecewise = general.sometimes or general.result is Result.UNDEFINED
            if not (valued[0] and (piecewise or self.facts.model) and not general.holds):
                return general
        # The rules of probability hold whatever the distributions, and a table is cheap.
        is_a_rule = self.facts.laws and all(map(_only_probabilities, (claim.left, claim.right)))
        if is_a_rule and (on_table := compare(claim, replace(view, abstract=True))).holds:
            return on_table
        outcome = compare(claim, view)
        if not outcome.holds and self.facts.model and any(self.facts.definitions.values()):
            general = compare(claim, replace(view, numbers=False))
            outcome = general if general.holds else outcome
        if outcome.holds or not any(isinstance(part, Ask | tree.Apply) for part in parts):
            return outcome
        if outcome.result is Result.UNDEFINED and not self.facts.laws:
            return outcome
        on_table = compare(claim, replace(view, abstract=True))
        unmodelled = outcome.result is Result.UNKNOWN and on_table.result is not Result.UNKNOWN
        return on_table if on_table.holds or unmodelled else outcome

    def _valued(self, step: Step, side: Node) -> set[str]:
        """The names in a side that have stated numbers."""
        names = self.facts.reach([side], step.position)
        names |= {name for vector in names for name in self._length_names(vector)}
        summarized = set(tree.names_in(*(given.quantity for given in self.facts.summaries)))
        return {
            name
            for name in names
            if name in summarized
            or ((found := self.facts.definition(name, step.position)) and found.is_number)
        }

    def _length_names(self, name: str) -> tuple[str, ...]:
        size = self.facts.shapes.length((name, 0))
        return tree.names_in(size) if isinstance(size, Node) else ()

    def _other_views(self, step: Step, claim: Claim, decisive: Outcome) -> Iterator[View]:
        facts, sides = self.facts, (claim.left, claim.right)
        view = replace(self.view(step), abstract=decisive.view.abstract, numbers=decisive.view.numbers)
        names = facts.reach(sides, step.position)
        solving = list(self._under_conditions(replace(view, numbers=True), names, _may_be_solving(step)))
        dear = [one for one in solving if sum(condition.unwritten for condition in one.conditions) > 1]
        yield from (one for one in solving if one not in dear)
        if self.has_slips:
            yield replace(view, slips=True, numbers=True)
            yield replace(view, slips=True, numbers=True, abstract=not view.abstract)
        if (
            view.abstract
            and facts.later_givens
            and not (isinstance(claim.left, Ask) and not tree.names_in(claim.right))
        ):
            yield replace(view, later_givens=True)
        stated = [name for name in names if facts.definition(name, step.position)]
        if any(facts.rival_definitions.get(name) for name in stated) or len(facts.laws) > len(
            facts.laws_at(0)
        ):
            yield replace(view, definitions="rival")
        if stated and not facts.model:
            yield replace(view, definitions="none")
        if (decisive.trace.modelled and not facts.model) or any(map(letters.estimated, names)):
            yield replace(view, held=True)
        if decisive.trace.modelled and self._may_have_learnt(claim):
            yield replace(view, learnt=True, abstract=False)
        if any((letters.estimated(name) or ("", "other"))[1] == "" for name in names) and not facts.query:
            yield from (replace(view, estimate=kind) for kind in self._estimates_spoken_of(step))
        if (
            2 in map(facts.shapes.rank, names) and cues.STRUCTURE.search(facts.prose)
        ) or "covariance" in facts.prose:
            yield replace(view, symmetric=True)
        if 1 in map(facts.shapes.rank, names) and not facts.model:
            yield from [replace(view, lists="binary")] if cues.BINARY.search(facts.prose) else ()
            yield from [replace(view, lists="shares")] if cues.SHARES.search(facts.prose) else ()
        if bare := self._bare_samples(sides):
            yield replace(view, scalars=bare)
        for family in sorted(decisive.trace.families & OTHER_CONVENTIONS.keys()):
            yield replace(view, conventions=view.conventions ^ {family})
        yield from dear

    def _may_have_learnt(self, claim: Claim) -> bool:
        return isinstance(claim.left, Ask) and not claim.left.given and not self.facts.model

    def _estimates_spoken_of(self, step: Step) -> list[str]:
        words = step.words.lower()
        if "map" in words.split() or "posteriori" in words:
            return []
        return ["mle"] if cues.MAXIMIZING.search(words) else ["mle", "mean"]

    def _bare_samples(self, sides: tuple[Node, Node]) -> frozenset[str]:
        parts = [part for side in sides for part in tree.walk(side)]
        whole = [
            p
            for p in parts
            if isinstance(p, Index)
            or (isinstance(p, tree.Call) and p.name in ("mean", "sum", "transpose", "norm"))
        ]
        names = set(tree.names_in(*sides)) - set(tree.names_in(*whole))
        return frozenset(name for name in names if self.facts.shapes.rank(name) == 1)

    def in_force(self, names: set[str]) -> list[Condition]:
        """The conditions on any of these names, the latest first."""
        bases = {(letters.estimated(name) or [name])[0] for name in names}
        return [condition for condition in reversed(self.conditions) if unknown_name(condition) in bases]

    def _under_conditions(self, view: View, names: set[str], unwritten: bool) -> Iterator[View]:
        relevant = [condition for condition in self.in_force(names) if unwritten or not condition.unwritten]
        for condition in relevant[:5]:
            slips = self.has_slips and condition.slip is not None
            yield replace(view, conditions=(condition,), slips=slips)
        for slips in (False, True)[: 1 + self.has_slips] if relevant else ():
            latest = {
                unknown_name(c): c
                for c in self.conditions
                if (slips or c.slip is None) and (unwritten or not c.unwritten)
            }
            if len(latest) > 1:
                yield replace(view, conditions=tuple(latest.values())[-3:], slips=slips)

    def _is_telling(self, step: Step, outcome: Outcome, search: Search) -> bool:
        """Whether holding in this view shows that the step is right."""
        if changed := outcome.view.conventions ^ self.conventions:
            (family,) = changed
            if self._is_fixed(family, outcome.view.conventions):
                search.mixed_convention = family
                return False
        if not outcome.view.conditions:
            return True
        estimate = letters.estimated(variable_name(outcome.claim.left) or "")
        if (
            estimate
            and estimate[1] in ("mle", "map")
            and search.decisive.trace.modelled
            and not self.has_slips
        ):
            return False
        # Two forms of a derivative both vanish at its root, however else they differ.
        sloped = any(isinstance(side, tree.Derivative) for side in step.earlier)
        return not (sloped and ZERO not in (*step.earlier, step.right) and _vanishes(outcome.sides[0]))

    def _is_fixed(self, family: str, other: frozenset[str]) -> bool:
        bodies = (law.body for law in self.facts.laws if law.position == BEFORE_ALL)
        if any(
            isinstance(part, Dist) and part.family == family for body in bodies for part in tree.walk(body)
        ):
            return True
        earlier = self.relied_on.get(family, [])[:8]
        return any(
            self.comparer.compare(step.claim, replace(step.view, conventions=other)).fails for step in earlier
        )

    def missing_independence(self, step: Step, outcome: Outcome) -> tuple[Independence, ...]:
        """Independences that would make the step hold, the weakest first found."""
        if not outcome.view.abstract or outcome.world is None:
            return ()
        if all(
            self.comparer.is_fixed(side, outcome.view) for side in (outcome.claim.left, outcome.claim.right)
        ):
            return ()
        candidates = sorted(
            dict.fromkeys(self._candidates(outcome)),
            key=lambda rules: (len(rules[0].groups), -len(rules[0].given)),
        )
        for rules in candidates[:_MOST_INDEPENDENCES] + candidates[_MOST_INDEPENDENCES:][-8:]:
            if self.comparer.compare(outcome.claim, replace(outcome.view, independences=rules)).holds:
                return rules
        return ()

    def _candidates(self, outcome: Outcome) -> Iterator[tuple[Independence, ...]]:
        world = outcome.world
        assert world is not None
        try:
            table = world.table
        except (Unknown, Undefined):
            return
        asks = list(asks_in(world, (*world.scope, *(given.quantity for given in table.givens))))

        def variables(nodes: Iterable[Node]) -> tuple[str, ...]:
            return tuple({key: None for name in tree.names_in(*nodes) if (key := table.variable_for(name))})

        everything = variables(asks)
        conditions = [variables(ask.given) for ask in asks]
        conditions += [(name,) for given in conditions for name in given]
        for given in sorted(dict.fromkeys([(), *conditions]), key=len):
            rest = [name for name in everything if name not in given]
            groups = [
                *combinations(rest, 2),
                *([tuple(rest)] if len(rest) > 2 else []),
                *((n,) for n in rest if n in table.sequences),
            ]
            for names in groups:
                yield (Independence(tuple((name,) for name in names), given),)


def _may_be_solving(step: Step) -> bool:
    quantities = Ask | tree.Apply | tree.Derivative
    return step.place == 0 and not any(isinstance(part, quantities) for part in tree.walk(step.left))


def _only_probabilities(node: Node) -> bool:
    if isinstance(node, Ask):
        return node.head in ("p", "P") and all(
            isinstance(part, Name) for part in (*node.targets, *node.given)
        )
    operations = tree.Mul | tree.Div | tree.Add | tree.Neg | tree.Call
    return isinstance(node, operations) and all(map(_only_probabilities, tree.children(node)))


def _vanishes(value: Value) -> bool:
    return all(abs(real(entry)) < 1e-12 for entry in entries(value))
