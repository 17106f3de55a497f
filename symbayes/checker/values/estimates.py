"""Maxima, and the quantities that go by a usual name: θ̂, L(θ), ℓ(θ), f(x)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import variable_name
from symbayes.checker.values import calculus
from symbayes.checker.values.draws import domain_of
from symbayes.checker.values.events import Events, observed, parents
from symbayes.checker.values.marginals import mass, relevant, symbols_of
from symbayes.distributions.densities import choice_outcomes, support_of
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, array, is_array, known, mp, real
from symbayes.expr.build import TWO, call, sub
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Apply, Ask, Name, Node, Relation
from symbayes.expr.untyped import Value

if TYPE_CHECKING:
    from symbayes.checker.values.world import World

_MOST_CANDIDATES = 400


def placed(world: World, variables: Sequence[Node], values: Sequence[Value]) -> World:
    """With each variable, which may be a square such as σ², at its value."""
    for variable, value in zip(variables, values, strict=True):
        match variable:
            case Name(name):
                world = world.where({name: value})
            case tree.Pow(Name(name), exponent) if exponent == TWO:
                world = world.where({name: arithmetic.FUNCTIONS["sqrt"](value)})
            case tree.Index(Name(name), (index,)):
                row, place = list(world(Name(name))), int(world(index)) - 1
                world = world.where({name: array([*row[:place], value, *row[place + 1 :]])})
            case _:
                raise Unknown(variable)
    return world


def maximum(world: World, height: Callable[[World], Value], variables: Sequence[Node]) -> list[Value]:
    """Where the height is greatest. The first variable is maximized out for each value of the last."""
    *inner, last = variables

    def best_at(value: Value) -> list[Value]:
        return [*(maximum(placed(world, [last], [value]), height, inner) if inner else ()), value]

    return best_at(_maximizer(world, lambda value: height(placed(world, variables, best_at(value))), last))


def _maximizer(world: World, height: calculus.Function, variable: Node) -> Value:
    name = variable_name(variable)
    if name is None:
        raise Unknown(variable)
    domain, law = domain_of(world, name), world.law_of(name)
    if law and isinstance(law.body, tree.Dist) and law.point is None:
        if law.body.family == "Choice":
            return _best_of(height, list(choice_outcomes(law.body, world)))
        domain = support_of(world.conventional(law.body)) or domain
    if world.facts.shapes.rank(name) and isinstance(variable, Name):
        return _best_vector(height, len(world.origin.drawn(name)), on_simplex=domain.total is not None)
    low, high = real(world(domain.low)), real(world(domain.high))
    if domain.whole:
        first = int(max(low, mp.zero))
        return _best_of(
            height, [Fraction(x) for x in range(first, int(min(high, real(first + _MOST_CANDIDATES))) + 1)]
        )
    value, rough = calculus.maximizer(world.metered(height), calculus.Line(low, high))
    world.trace.rough |= rough
    return value


def _best_of(height: calculus.Function, candidates: Sequence[Value]) -> Value:
    heights = {}
    for candidate in candidates:
        try:
            heights[candidate] = real(height(candidate))
        except Undefined:
            continue
    top = max(heights.values(), default=None)
    best = [candidate for candidate, value in heights.items() if arithmetic.close(value, known(top))]
    if len(best) != 1 or (len(candidates) > _MOST_CANDIDATES and best[0] == candidates[-1]):
        raise Undefined("the maximum is not unique")
    return best[0]


def _best_vector(height: calculus.Function, size: int, on_simplex: bool) -> Value:
    def solve(function: calculus.Function) -> Value:
        if not on_simplex:
            return calculus.quadratic(function, size)[0]
        _, powers = calculus.simplex_powers(function, size)
        if min(powers) < 0 or not sum(powers):
            raise Undefined("there is no single maximum")
        return array(power / sum(powers) for power in powers)

    try:
        return solve(lambda point: arithmetic.FUNCTIONS["log"](height(point)))
    except Undefined:
        return solve(height)


def estimate(world: World, kind: str, targets: Sequence[Node], given: Sequence[Node]) -> Value:
    """The MLE or the MAP. Several targets give one list."""
    values = _estimates(world, kind, targets, given)
    return values[0] if len(values) == 1 else array(x for v in values for x in (v if is_array(v) else [v]))


def _estimates(world: World, kind: str, targets: Sequence[Node], given: Sequence[Node]) -> list[Value]:
    if not all(map(variable_name, targets)):
        raise Unknown(Ask(kind, tuple(targets)))
    data = Events().read(world, given, truths=True)
    world = world.where(data.settings)
    random = [target for target in targets if world.law_of(variable_name(target) or "")]
    names = {law.name for target in random if (law := world.law_of(variable_name(target) or ""))}
    mentioned = Events(dict.fromkeys([*data.fixed, *names]), tests=data.tests)
    held = Events(dict.fromkeys(names if kind == "mle" else ()))
    laws = relevant(world, {*data.fixed, *(names if kind == "map" else ())}, held, mentioned)
    world.trace.modelled = True

    def height(there: World) -> Value:
        events = Events(dict(data.fixed), data.entries, data.tests).read(there, random, truths=False)
        return mass(there, laws, events)

    inputs = symbols_of(world, laws, *data.tests) - set(tree.names_in(*targets))
    inputs -= {
        world.facts.partners[name][0] for name in tree.names_in(*targets) if name in world.facts.partners
    }
    key = kind, tuple(targets), tuple(laws), data.key()
    found: list[Value] = world.remembered(key, inputs, lambda: maximum(world, height, targets))
    return found


def is_parameter(world: World, name: str) -> bool:
    """Whether the distributions make the name something to estimate."""
    bodies = [world.laws[data].body for data in observed(world)]
    bodies += [law.body for law in world.laws.values() if law.name != name]
    slipped = name in world.laws and bool(world.laws[name].replaces)
    return slipped or name in world.facts.reach(bodies, world.view.position)


def kind_of_estimate(world: World, name: str) -> str:
    """ "mle", "map" or "mean" if the name is an estimate that the distributions fix, and otherwise empty."""
    base, kind = letters.estimated(name) or ("", "other")
    if kind == "other" or "star" in name or not is_parameter(world, base):
        return ""
    query, prior = world.facts.query, {base, f"{base}²"} & world.laws.keys()
    asked = query.kind if query and query.kind in ("mle", "map") else ""
    kind = kind or world.view.estimate or asked or ("map" if prior else "mle")
    return kind if prior or kind == "mle" or world.facts.model else ""


def named_quantity(world: World, name: str) -> Value | None:
    """What a name with no definition stands for, if it is an estimate or a likelihood."""
    if name in letters.LIKELIHOODS | letters.LOG_LIKELIHOODS and name not in world.facts.domains:
        if name in world.facts.shapes.index_letters or not (
            world.laws or (name != "L" and "L" in world.facts.definitions)
        ):
            return None
        return world(usual_meaning(world, Apply(Name(name), ())))
    if world.view.abstract or not world.laws or not (kind := kind_of_estimate(world, name)):
        return None
    base = (letters.estimated(name) or ("",))[0]
    query = world.facts.query
    given: list[Node] = [*map(Name, observed(world)), *(query.events if query else ())]
    if kind == "mean":
        return world(Ask("E", (Name(base),), tuple(given)))
    targets = _estimated_together(world, base)
    place = next(place for place, target in enumerate(targets) if base in tree.names_in(target))
    value = _estimates(world, kind, targets, given)[place]
    return mp.sqrt(real(value)) if isinstance(targets[place], tree.Pow) else value


def _estimated_together(world: World, base: str) -> list[Node]:
    query = world.facts.query
    if (
        query
        and query.kind in ("mle", "map")
        and base in tree.names_in(*query.targets)
        and not world.view.held
    ):
        return list(query.targets)
    hatted = {(letters.estimated(name) or ("",))[0] for name in world.facts.names}
    if letters.is_scale_like(base) and not world.facts.model:
        # A variance is estimated along with the mean, whether or not that estimate is named.
        hatted |= {name for name in ("mu", "theta") if name not in world.laws and not world.definition(name)}
    names = {base} | (set() if world.view.held else {name for name in hatted if is_parameter(world, name)})
    partners = {world.facts.partners.get(base, ("",))[0]}
    ordered = sorted(names - partners, key=lambda name: (letters.is_scale_like(name), name))[:3]
    if base not in ordered:
        raise Unknown(Name(base))
    return [tree.Pow(Name(name), TWO) if f"{name}²" in world.laws else Name(name) for name in ordered]


def usual_meaning(world: World, node: Apply) -> Node:
    """What an undefined function is by convention."""
    name = variable_name(node.head) or ""
    if name in letters.LOG_LIKELIHOODS:
        return call("log", Apply(Name("L"), node.args, node.given) if node.args or world.laws else Name("L"))
    if name in letters.NEGATIVE_LOG_LIKELIHOODS:
        return tree.Neg(Apply(Name("ell"), node.args, node.given))
    if name in letters.LIKELIHOODS and (data := observed(world)):
        return Ask("p", tuple(map(Name, data)), _parameters(world, node, data))
    match name, node.args:
        case "Cov" | "cov", (left, right):
            centred = [sub(x, Ask("E", (x,), node.given)) for x in (left, right)]
            return Ask("E", (tree.Mul((centred[0], call("transpose", centred[1]))),), node.given)
        case "Cov" | "cov", (_,):
            return Ask("Var", node.args, node.given)
        case "SD" | "sd", (_,):
            return call("sqrt", Ask("Var", node.args, node.given))
        case "mode", (Name(variable),) if world.law_of(variable):
            return Ask("map", node.args, node.given)
        case "mode", (tree.Index(Name(variable) as whole, indices),) if world.law_of(variable):
            return tree.Index(Ask("map", (whole,), node.given), indices)
    if (density := as_probability(node)) is not None:
        return density
    raise Unknown(node)


def _parameters(world: World, node: Apply, data: Sequence[str]) -> tuple[Node, ...]:
    """The arguments of a likelihood as conditions. L(0.7) and L(θ̂) set the one parameter."""
    causes = sorted({parent for name in data for parent in parents(world, world.laws[name])})
    conditions: list[Node] = [Name(name) for name in causes]
    bodies = [world.laws[name].body for name in data]
    known = world.facts.reach(bodies, world.view.position)
    for arg in node.args:
        names = set(tree.names_in(arg))
        if (variable_name(arg) and names <= known | {*data}) or variable_name(arg) in letters.DATA_SETS:
            continue
        base = (letters.estimated(variable_name(arg) or "") or [min(names) if len(names) == 1 else ""])[0]
        free = [base] if base in known else [name for name in known if letters.is_parameter_like(name)]
        if len(free) != 1 or (names and base not in known):
            raise Unknown(node)
        conditions = [c for c in conditions if c != Name(free[0])] + [Relation((Name(free[0]), arg), ("=",))]
    return tuple(conditions)


def as_probability(node: Apply) -> Node | None:
    """f(x | θ), f_X(x) and F_X(x) as the probabilities that they stand for."""
    head, *subscript = (variable_name(node.head) or "").split("_")
    if (
        len(subscript) == 1
        and letters.is_capital(subscript[0])
        and len(subscript[0]) == len(node.args)
        and head in ("f", "p", "F")
    ):
        sign = "<=" if head == "F" else "="
        events = tuple(
            Relation((Name(x), arg), (sign,)) for x, arg in zip(subscript[0], node.args, strict=True)
        )
        return Ask("p", events, node.given)
    if head in ("f", "pi") and not subscript and all(map(variable_name, node.args)):
        return Ask("p", node.args, node.given) if node.given or head == "pi" else None
    return None
