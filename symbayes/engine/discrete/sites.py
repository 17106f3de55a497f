"""A site is one random quantity: a variable, one of its draws, or a statistic of them all."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations_with_replacement, count
from typing import ClassVar

from symbayes import limits
from symbayes.engine.discrete.weights import NeedsDecimals, Numbers, Scene, Weight
from symbayes.errors import InputError, Refusal
from symbayes.families import densities
from symbayes.families.domains import Domain
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, array, is_whole
from symbayes.notation.build import INFINITY, ONE, ZERO, add, call, div, mul, number, relation, sub
from symbayes.notation.evaluate import Unknown
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Dist, Node

YES, NO = Fraction(1), Fraction(0)


class Endless(NeedsDecimals):
    """A site's outcomes cannot be listed: there is no last one, or it is a symbol."""

    def __init__(self, site: "Site") -> None:
        self.site = site


@dataclass(eq=False)
class Site:
    """`distribution` names other sites by their keys. `shown` is None for a site that is only scaffolding.

    Nothing in the problem tells apart the outcomes above `ceiling`, so the first stands for them all.
    """

    key: str
    shown: Node | None
    distribution: Node
    parents: tuple[str, ...]
    yes_no: bool = False
    discrete: bool = True
    ceiling: int | None = None
    lumped: bool = False
    follows_its_law: ClassVar[bool] = True
    """Whether `law` is the distribution of the site itself."""
    _chances: dict[tuple[Value, ...], Node] = field(default_factory=dict)
    _rows: dict[tuple[Value, ...], list[tuple[Value, Weight]]] = field(default_factory=dict)

    @property
    def ratio_only(self) -> bool:
        """Its chances are known only up to a common factor."""
        return isinstance(self.distribution, Dist) and self.distribution.family == "Evidence"

    @property
    def is_pair(self) -> bool:
        """Whether it is a plain choice between two outcomes."""
        law = self.distribution
        listed = isinstance(law, Dist) and law.family == "Choice" and len(law.args) == 2
        return listed and not self.parents and not any(isinstance(x, tree.Range) for x in tree.walk(law))

    def law(self, scene: Scene) -> Node:
        """The distribution or plain value that applies, given the parents' outcomes."""
        law = scene.chosen(self.distribution)
        if isinstance(law, Dist):
            _check_arguments(law, scene)
        return law

    def describe(self, scene: Scene) -> str:
        """Where the formula for an outcome's chance comes from."""
        law = self.law(scene)
        if not isinstance(law, Dist) or law.family in ("Bernoulli", "Choice", "Categorical", "Density"):
            return "from the model"
        return f"the {law.family} {'formula' if self.discrete else 'density'}"

    def row(
        self, causes: tuple[Value, ...], only: Value | None, numbers: Numbers
    ) -> list[tuple[Value, Weight]]:
        """The possible outcomes with their probabilities, given those of the parents; or `only` that one."""
        if (found := self._rows.get((only, causes))) is None:
            scene = Scene(numbers, dict(zip(self.parents, causes, strict=True)))
            pairs = self.outcomes(scene) if only is None else [(only, self.weight(only, scene))]
            found = self._rows[only, causes] = [pair for pair in pairs if pair[1]]
        return found

    def weight(self, outcome: Value, scene: Scene) -> Weight:
        if self.stands_for_rest(outcome):
            return scene.numbers.total(w for x, w in self.outcomes(scene) if self.stands_for_rest(x))
        return scene.weigh(self.chance(outcome, scene))

    def chance(self, outcome: Value, scene: Scene) -> Node:
        """The formula for the probability or density of one outcome."""
        known = (outcome, *[scene.state[parent] for parent in self.parents])
        if (found := self._chances.get(known)) is None:
            found = self._chances[known] = self.chance_under(self.law(scene), outcome, scene)
        return found

    def chance_under(self, law: Node, outcome: Value, scene: Scene) -> Node:
        if not isinstance(law, Dist):
            return ONE if scene.outcome(law) == outcome else ZERO
        if law.family == "Evidence":
            return law.args[1] if scene.holds(law.args[0]) else ONE
        if law.family == "Bernoulli" and not isinstance(outcome, Node):
            chance = scene.chosen(law.args[0])
            return chance if outcome == 1 else tree.Add((ONE, tree.Neg(chance))) if outcome == 0 else ZERO
        support, point = densities.support_of(law), scene.numbers.spelling(outcome)
        if support is None:
            return _chosen_chance(law, outcome, scene)
        if (
            law.family == "Binomial"
            and isinstance(scene.outcome(support.high), Node)
            and not set(tree.names_in(support.high)) & set(self.parents)
        ):
            support = replace(support, high=INFINITY)  # the formula itself is 0 past n
        inside = self._inside(support, outcome, scene)
        return ZERO if inside == ZERO else mul(densities.density_of(law, point) or ONE, inside)

    def _inside(self, support: Domain, outcome: Value, scene: Scene) -> Node:
        """1 or 0, or an indicator where that turns both on a symbol and on another site."""
        try:
            if not isinstance(outcome, Node):
                value = array(outcome) if isinstance(outcome, tuple) else outcome
                return ONE if support.contains(value, scene) else ZERO
        except Unknown:
            pass
        indicators = []
        for bound in support.bounds(scene.numbers.spelling(outcome)):
            try:
                if not scene.holds(bound):
                    return ZERO
            except Unknown:
                if set(tree.names_in(bound.operands[1])) & set(self.parents):
                    indicators.append(call("indicator", bound))
                elif (
                    tree.names_in(limit := scene.filled(bound.operands[1]))
                    and outcome != 0
                    and not isinstance(outcome, Node)
                ):
                    scene.numbers.assume(bound.operands[0], bound.operators[0], limit)
        return mul(*indicators)

    def outcomes(self, scene: Scene) -> Iterator[tuple[Value, Weight]]:
        law = self.law(scene)
        if not isinstance(law, Dist):
            yield scene.outcome(law), scene.numbers.one
        elif law.family == "Bernoulli":
            yes = scene.weigh(law.args[0])
            yield from ((YES, yes), (NO, 1 - yes))
        elif (support := densities.support_of(law)) is None:
            yield from ((x, scene.weigh(chance)) for x, chance in listed_chances(law, scene).items())
        elif support.axes:
            splits = _splits(int(scene(law.args[0])), len(scene(law.args[1])))
            yield from ((x, scene.weigh(self.chance_under(law, x, scene))) for x in splits)
        else:
            yield from self._whole_numbers(law, support, scene)

    def _whole_numbers(self, law: Node, support: Domain, scene: Scene) -> Iterator[tuple[Value, Weight]]:
        numbers, low, high = scene.numbers, scene.outcome(support.low), scene.outcome(support.high)
        if isinstance(low, Node):
            raise Endless(self)
        endless = support.high == INFINITY or isinstance(high, Node)
        if endless and numbers.exact and self.ceiling is None:
            raise Endless(self)
        if not endless and (high < low or high - low > limits.OBSERVATIONS):
            raise _no_list(self, empty=high < low)
        covered = numbers.one * 0
        for outcome in map(Fraction, count(int(low))):
            if not endless and outcome > high:
                return
            if endless and numbers.exact and outcome > (self.ceiling or 0):
                self.lumped = True
                yield outcome, 1 - covered
                return
            if endless and (cut := numbers.cutoff) and outcome > cut.reach and 1 - covered < cut.negligible:
                numbers.cut_short = True
                return
            if outcome - low > limits.OBSERVATIONS:
                raise _no_list(self, empty=False)
            weight = scene.weigh(self.chance_under(law, outcome, scene))
            covered = covered + weight if endless else covered
            yield outcome, weight

    def stands_for_rest(self, outcome: Value) -> bool:
        return self.lumped and isinstance(outcome, Fraction) and outcome > (self.ceiling or 0)


def _no_list(site: Site, empty: bool) -> Exception:
    if empty:
        return InputError("this range has no outcome left to choose", "Widen it.", site.distribution.at)
    cause = f"{site.key} has more than the limit of {limits.OBSERVATIONS:,} outcomes to add up"
    return Refusal(cause, "Use a coarser grid, or a continuous distribution.", site.distribution.at)


def _splits(whole: int, parts: int) -> Iterator[tuple[Fraction, ...]]:
    for cuts in combinations_with_replacement(range(whole + 1), parts - 1):
        yield tuple(Fraction(b - a) for a, b in zip((0, *cuts), (*cuts, whole), strict=True))


def _check_arguments(law: Dist, scene: Scene) -> None:
    """An argument that holds a symbol is taken to be in range."""
    for name, arg, domain in densities.argument_domains(law):
        try:
            fits = domain.contains(scene(arg), scene)
        except Unknown:
            continue
        if not fits:
            cause = f"{law.family}'s {name} is out of range: it is {unicode(scene.filled(arg))}{_when(scene)}"
            raise InputError(cause, f"It must be {domain}.", arg.at or law.at)
    if (requirement := densities.requirement_of(law)) and scene.outcome(requirement) == 0:
        cause = f"the arguments are out of range{_when(scene)}"
        raise InputError(cause, f"{law.family} needs {unicode(requirement)}.", law.at)


def _when(scene: Scene) -> str:
    outcomes = [f"{key} = {unicode(scene.numbers.spelling(x))}" for key, x in list(scene.state.items())[:4]]
    return " when " + " and ".join(outcomes) if outcomes else ""


def _chosen_chance(law: Dist, outcome: Value, scene: Scene) -> Node:
    match law.args:
        case (tree.Range(low, high, without),) if isinstance(scene.outcome(high), Node):
            first, left_out = scene(low), set(map(scene, without))
            if outcome in left_out or not (is_whole(outcome) and outcome >= first):
                return ZERO
            for named in (outcome, *(scene(x) for x in without if not tree.names_in(x))):
                scene.numbers.assume(number(named), "<=", scene.filled(high))
            return div(ONE, add(high, number(1 - first - sum(x >= first for x in left_out))))
    chances = listed_chances(law, scene)
    if isinstance(outcome, Node) and outcome not in chances:
        tests = {x: relation(outcome, "=", scene.numbers.spelling(x)) for x in chances}
        return add(*(mul(chance, call("indicator", tests[x])) for x, chance in chances.items()))
    return chances.get(outcome, ZERO)


def listed_chances(law: Dist, scene: Scene) -> dict[Value, Node]:
    """The formula for the probability of each outcome of a `Choice`."""
    weights: dict[Value, list[Node]] = {}
    for item in law.args:
        if isinstance(item, tree.Range):
            for outcome in densities.choice_outcomes(Dist("Choice", (item,), at=law.at), scene):
                weights.setdefault(outcome, []).append(ONE)
            continue
        written, weight = (item.outcome, item.weight) if isinstance(item, tree.Weighted) else (item, ONE)
        weights.setdefault(outcome := scene.outcome(written), []).append(scene.chosen(weight))
        if isinstance(written, tree.Num) and not is_whole(outcome):
            scene.numbers.spellings.setdefault(outcome, scene.filled(written))
    whole = _whole_weight([weight for shares in weights.values() for weight in shares], law, scene)
    return {outcome: div(add(*shares), whole) for outcome, shares in weights.items()}


def _whole_weight(weights: list[Node], law: Dist, scene: Scene) -> Node:
    values = [scene.outcome(weight) for weight in weights]
    if any(isinstance(value, Node) for value in values):
        from symbayes.engine.discrete import symbols

        whole = add(*weights)
        return ONE if symbols.vanishes(symbols.weight_of(scene.filled(sub(whole, ONE)))) else whole
    numbered = (tree.Weighted(number(position), weight) for position, weight in enumerate(weights))
    densities.choice_outcomes(Dist("Choice", tuple(numbered), at=law.at), scene)  # refuses bad weights
    if not all(map(is_whole, values)):
        return ONE
    scene.numbers.repeatable &= not tree.names_in(*weights)
    return number(sum(values))
