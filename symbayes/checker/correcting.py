"""What a wrong line should have said, where that is known."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.checker import rounding
from symbayes.checker.comparing import Claim, Comparer, Outcome
from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import key_of, variable_name
from symbayes.checker.knowledge.steps import INEQUALITIES, Step
from symbayes.checker.values import estimates
from symbayes.checker.values.events import observed, parents
from symbayes.checker.values.world import World
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import density_of
from symbayes.errors import SymbayesError
from symbayes.expr import tree
from symbayes.expr.arithmetic import is_array, mp, real
from symbayes.expr.build import ONE, add, mul, number, sub, terms_of
from symbayes.expr.evaluate import Unknown
from symbayes.expr.numbers import approximation, as_fraction, decimal
from symbayes.expr.plain import source
from symbayes.expr.tree import Apply, Ask, Dist, Index, Name, Node


def as_query(world: World, node: Node) -> Ask | None:
    """The question that a side asks of the model: θ̂_MAP is map(θ | the data)."""
    if isinstance(node, Ask):
        return node
    name = (variable_name(node) or "").rstrip("²")
    if isinstance(node, Name | tree.Pow) and world.laws and (kind := estimates.kind_of_estimate(world, name)):
        target = Name((letters.estimated(name) or ("",))[0])
        data = tuple(map(Name, observed(world)))
        return Ask("E" if kind == "mean" else kind, (tree.substitute(node, {name: target}),), data)
    return None


def written_out(world: World, node: Node, depth: int = 0) -> Node:
    """With definitions put in, and each density that the distributions give directly as its formula."""
    definition = world.definition(key_of(node)) if isinstance(node, Name | Apply | Ask) else None
    if depth > 6:
        return node
    if definition and definition.head == node:
        return written_out(world, definition.bodies[0], depth + 1)
    match node:
        case Apply() if not definition:
            try:
                return written_out(world, estimates.usual_meaning(world, node), depth + 1)
            except Unknown:
                return node
        case Ask("p" | "P"):
            return _joint_density(world, node) or node
        case Dist(family, args, Node() as point) if family in FAMILIES and len(args) == len(
            FAMILIES[family].parameters
        ):
            return density_of(node, point) or node
    return tree.rebuilt(node, lambda child: written_out(world, child, depth))


def _joint_density(world: World, ask: Ask, as_named: bool = False) -> Node | None:
    """Of the targets and, for a posterior, of its data too: the posterior up to a factor."""
    if not all(isinstance(part, Name) for part in (*ask.targets, *ask.given)):
        return None
    names = [name for name in tree.names_in(*ask.targets) if name in world.laws]
    children = [
        n for n in tree.names_in(*ask.given) if n in world.laws and {*names} & parents(world, world.laws[n])
    ]
    factors = []
    for law in (world.laws[name] for name in (*children, *names)):
        if not isinstance(law.body, Dist) or law.body.family not in FAMILIES:
            return None
        point = Index(Name(law.name), (Name(law.index),)) if law.index else Name(law.name)
        density = replace(law.body, point=point) if as_named else density_of(law.body, point)
        if density is None:
            return None
        factors.append(tree.Reduction("prod", density, Name(law.index)) if law.index else density)
    return mul(*factors) if factors else None


def forms(world: World, step: Step, claim: Claim) -> Iterator[tuple[Node, bool]]:
    """Ways to write the side before, for a faulty rule to act on, and whether each is a worked derivative."""
    query = as_query(world, claim.left)
    named = _joint_density(world, query, as_named=True) if query and query.head in ("p", "P") else None
    candidates = [query or claim.left, named, written_out(world, claim.left)]
    worked = step.place > 0 and isinstance(step.head, tree.Derivative)
    yield from ((form, worked) for form in dict.fromkeys(candidates) if form is not None)
    if isinstance(slope := candidates[-1], tree.Derivative) and not world.facts.shapes.ranks:
        yield from ((form, True) for form in _by_algebra(slope))


def corrected(outcome: Outcome, comparer: Comparer) -> Node | None:
    """A right side that makes the step hold. Each candidate is tested as a step would be."""
    claim, world = outcome.claim, outcome.world
    if world is None or claim.relation in INEQUALITIES:
        return None
    if outcome.view.conditions and not variable_name(claim.left):
        return None
    for candidate in _candidates(world, outcome, comparer):
        if candidate != claim.left and comparer.compare(replace(claim, right=candidate), outcome.view).holds:
            return candidate
    return None


def _candidates(world: World, outcome: Outcome, comparer: Comparer) -> Iterator[Node]:
    claim, true = outcome.claim, outcome.sides[0]
    if not (
        is_array(true) or isinstance(true, str) or claim.targets or comparer.varies(claim.left, outcome.view)
    ):
        if mp.isfinite(real(true)) and (not true or 1e-300 < abs(real(true)) < 1e300):
            near = as_fraction(true).limit_denominator(10**4)
            in_decimals = claim.relation == "≈" or rounding.decimals_in([claim.right])
            yield from (decimal(near, 4) if in_decimals else number(near), approximation(true))
        return
    spelt = written_out(world, claim.left)
    if isinstance(claim.left, Ask | Apply | Dist) and not any(
        isinstance(part, Ask | Apply) for part in tree.walk(spelt)
    ):
        yield spelt
    if isinstance(spelt, tree.Derivative) and not world.facts.shapes.ranks:
        yield from _by_algebra(spelt)
    if (query := as_query(world, claim.left)) and not outcome.view.abstract:
        yield from _by_the_engine(world, query)


def _by_algebra(slope: tree.Derivative) -> Iterator[Node]:
    """Term by term, with logarithms split, as it is done by hand."""
    import sympy

    from symbayes.expr.symbolic import to_sympy
    from symbayes.expr.tidy import from_sympy

    try:
        body = sympy.expand_log(to_sympy(slope.body), force=True)
        worked = sympy.diff(body, to_sympy(slope.variable), slope.order)
        yield _with_minus_in_front(from_sympy(worked, tree.names_in(slope)))
    except (SymbayesError, ValueError):
        return


def _with_minus_in_front(node: Node) -> Node:
    """sympy's 3/(θ − 1) + 7/θ as 7/θ − 3/(1 − θ)."""
    terms = []
    for term in terms_of(node):
        match term:
            case tree.Div(top, tree.Add((Name() as name, tree.Neg(one)))) if (
                one == ONE and letters.is_chance_like(name.text)
            ):
                term = tree.Neg(tree.Div(top, sub(ONE, name)))
        terms.append(term)
    return add(*sorted(terms, key=lambda term: isinstance(term, tree.Neg)))


def _by_the_engine(world: World, ask: Ask) -> Iterator[Node]:
    from symbayes.model.problems import pose
    from symbayes.model.queries import read_query
    from symbayes.model.reading import read_model
    from symbayes.solving import solve

    density = ask.head == "p" and all(isinstance(target, Name) for target in ask.targets)
    try:
        model = world.facts.model or read_model("\n".join(_statements(world)))
        query = read_query(model, source(replace(ask, head="posterior") if density else ask))
        answer = solve(pose(model, query)).answer.exact
    except SymbayesError:
        return
    if isinstance(answer, Dist) and len(ask.targets) == 1:
        answer = replace(answer, point=ask.targets[0])
    yield from [answer] if answer is not None else ()


def _statements(world: World) -> Iterator[str]:
    """The text's own distributions, in the model language."""
    for law in world.laws.values():
        if isinstance(law.body, Dist) and law.point is None:
            body = replace(law.body, args=tuple(written_out(world, arg) for arg in law.body.args))
            yield f"{law.name}{f'[{law.index}]' if law.index else ''} ~ {source(body)}"
