"""What a step asserts: for each way to read its sides, a claim that can be tested."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from symbayes.checker import rounding
from symbayes.checker.comparing import SAME_PEAK, SHIFT, Claim
from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Facts, variable_name
from symbayes.checker.knowledge.steps import INEQUALITIES, Step
from symbayes.distributions.catalogue import FAMILIES
from symbayes.expr import tree
from symbayes.expr.build import CONST, ONE, call, terms_of
from symbayes.expr.tree import Apply, Ask, Dist, Index, Name, Node
from symbayes.queries import QUERIES, About

_MOST_READINGS = 12


def claims_of(facts: Facts, step: Step) -> Iterator[Claim]:
    """The likeliest first."""
    for left, right in islice(product(step.sides[step.place], step.sides[step.place + 1]), _MOST_READINGS):
        yield from claims_between(facts, step, left, step.relation, right)


def claims_between(facts: Facts, step: Step, left: Node, relation: str, right: Node) -> Iterator[Claim]:
    if relation in INEQUALITIES:
        yield Claim(left, relation, right)
        return
    if isinstance(left, tree.Integral) and left.low is None and _is_free(left.variable, right):
        right, left = tree.Derivative(right, left.variable), left.body
    if isinstance(right, Dist):
        if relation == "~" and isinstance(left, Name | Index | tree.Pow) and right.point is None:
            for given in _implied_conditions(facts, step, left):
                yield from claims_between(
                    facts, step, Ask("p", (left,), given), "=", replace(right, point=left)
                )
            return
        left, relation, right = _about_distributions(step, left, relation, right)
    left, right = _with_constants(facts, step, left, right), _with_constants(facts, step, right, left)
    loose = [side for side in (left, right) if CONST in tree.walk(side)]
    if relation != "∝" and not loose:
        yield Claim(left, "≈" if relation == "≈" else "=", right)
        yield from _same_peak(left, right)
        return
    if is_score(step, right):
        yield Claim(
            Ask("P", left.targets + left.given) if left == step.head and isinstance(left, Ask) else left,
            "=",
            right,
        )
        return
    added = relation != "∝" and any(CONST in map(_unsigned, terms_of(side)) for side in loose)
    # On the log scale, ∝ is often written for "equal up to an added constant".
    logged = relation == "∝" and _is_logarithm(step.head or left)
    kinds = [SHIFT] if added else [SHIFT, "∝"] if logged else ["∝", SHIFT] if relation != "∝" else ["∝"]
    for targets in targets_of(facts, step, left, right):
        yield from (Claim(left, kind, right, targets) for kind in kinds)


def _implied_conditions(facts: Facts, step: Step, variable: Node) -> list[tuple[Node, ...]]:
    """A bare `θ ~ ...` is conditional on its parents, on the data, or on nothing."""
    laws, name = facts.laws_at(step.position), variable_name(variable) or ""
    law = laws.get(name) or laws.get(letters.other_case(name))
    parents = [other for other in tree.names_in(law.body) if other in laws] if law else []
    data = [
        other
        for other, child in laws.items()
        if name in tree.names_in(child.body) and not letters.is_prediction(other)
    ]
    return list(dict.fromkeys(tuple(map(Name, names)) for names in (parents, data, [])))


def is_score(step: Step, right: Node) -> bool:
    """Whether ∝ gives one outcome's unnormalized probability, which is no function of anything."""
    head = step.head
    if step.relation != "∝" or not (isinstance(head, Ask) and head.head in ("P", "p") and head.given):
        return False
    names = tree.names_in(*head.targets)
    return not tree.names_in(right) and right != ONE and not any(map(letters.is_parameter_like, names))


def _same_peak(left: Node, right: Node) -> Iterator[Claim]:
    """Two arg maxes agree if their objectives do, which spares finding a maximum at a kink."""
    if not (isinstance(left, tree.Extremum) and isinstance(right, tree.Extremum)):
        return
    if left.variables == right.variables and left.kind.startswith("arg") and right.kind.startswith("arg"):
        signed = right.body if left.kind == right.kind else tree.Neg(right.body)
        for body in (left.body, call("log", left.body)):
            yield Claim(body, SAME_PEAK, signed, tree.names_in(*left.variables))


def _is_free(variable: Node, side: Node) -> bool:
    """An integral with no limits is an antiderivative if its variable outlives it."""
    if isinstance(side, tree.Integral | Ask | Dist):
        return False
    return side == variable or any(_is_free(variable, child) for child in tree.children(side))


def _unsigned(node: Node) -> Node:
    return node.operand if isinstance(node, tree.Neg) else node


def _is_logarithm(node: Node) -> bool:
    node = _unsigned(node)
    name = variable_name(node.head) if isinstance(node, Apply) else None
    return (
        isinstance(node, tree.Call) and node.name == "log"
    ) or name in letters.LOG_LIKELIHOODS | letters.NEGATIVE_LOG_LIKELIHOODS


def _with_constants(facts: Facts, step: Step, side: Node, other: Node) -> Node:
    """A C or Z that nothing defines, on one side only, is "const"."""
    names = letters.ARBITRARY_CONSTANTS & set(tree.names_in(side)) - set(tree.names_in(other))
    asked = tree.names_in(*(part for part in tree.walk(side) if isinstance(part, Ask | tree.Reduction)))
    powers = tree.names_in(*(part.exponent for part in tree.walk(side) if isinstance(part, tree.Pow)))
    free = [
        name
        for name in names
        if name not in (*asked, *powers, *facts.domains) and not facts.definition(name, step.position)
    ]
    about_functions = any(_is_function(part, other) for part in tree.walk(step.head or side))
    return (
        tree.substitute(side, dict.fromkeys(free, CONST))
        if about_functions and not isinstance(side, Name)
        else side
    )


def _is_function(node: Node, other_side: Node) -> bool:
    """A mean or variance that is set equal to a number is none, or any number would be right for it."""
    if isinstance(node, Ask) and node.head in QUERIES and QUERIES[node.head].about is About.QUANTITY:
        return bool(tree.names_in(other_side))
    return isinstance(node, Ask | Apply)


def _about_distributions(step: Step, left: Node, relation: str, right: Dist) -> tuple[Node, str, Node]:
    if (
        isinstance(left, Dist)
        and (left.family, left.point, len(left.args))
        == (
            right.family,
            right.point,
            len(right.args),
        )
        and not any(isinstance(arg, tree.Vector) for arg in left.args)
        and not tree.names_in(*right.args)
    ):
        return tree.Vector(left.args), relation, tree.Vector(right.args)
    if isinstance(left, Dist) and left.point is None and right.point is None:
        point = (
            step.head
            if step.head and variable_name(step.head)
            else Name("theta" if right.family == "Beta" else "x")
        )
        return replace(left, point=point), relation, replace(right, point=point)
    family = FAMILIES.get(right.family)
    rounded = any(rounding.digits(x) >= 2 for x in rounding.decimals_in(right.args))
    if (
        rounded
        and isinstance(left, Ask)
        and family
        and family.name == "Normal"
        and len(left.targets) == 1
        and len(right.args) == 2
    ):
        moments = tuple(Ask(head, left.targets, left.given) for head in ("E", "Var"))
        return tree.Vector(moments), "≈", tree.Vector(right.args)
    return left, relation, right


def parameters(facts: Facts, position: int) -> list[str]:
    """What a likelihood or a posterior is a function of: the variables with a prior, or else the unknowns."""
    if facts.query and facts.query.kind in (
        "mle",
        "map",
        "posterior",
        "likelihood",
        "log_likelihood",
        "loss",
    ):
        return list(tree.names_in(*facts.query.targets))
    laws = facts.laws_at(position)
    used = facts.reach([law.body for law in laws.values()], position)
    with_prior = [name.rstrip("²") for name in laws if name in used or letters.is_parameter_like(name)]
    unknown = (
        name for name in used if letters.is_parameter_like(name) and not facts.definition(name, position)
    )
    return with_prior or sorted(unknown)


def targets_of(facts: Facts, step: Step, left: Node, right: Node) -> list[tuple[str, ...]]:
    """What ∝ and "+ const" are about. Where the text leaves that open, each thing that it could be."""
    present = facts.reach([left, right, *step.earlier[:1]], step.position)
    modelled = parameters(facts, step.position)
    head = next((part for part in tree.walk(step.head or left) if isinstance(part, Ask | Apply)), None)
    before_bar = _subjects(head.targets if isinstance(head, Ask) else head.args) if head else []
    after_bar = _subjects(head.given) if head else []
    if before_bar and all(name in modelled or letters.is_parameter_like(name) for name in before_bar):
        return [tuple(before_bar)]
    likely = [name for name in (*before_bar, *after_bar) if name in modelled]
    likely = likely or [name for name in (*before_bar, *after_bar) if letters.is_parameter_like(name)]
    if (
        not likely
        and before_bar
        and not (isinstance(head, Ask) and modelled and not after_bar and facts.query)
    ):
        return [tuple(before_bar)]
    likely = likely or [name for name in modelled if name in present or head]
    free = sorted(
        name
        for name in present
        if not facts.definition(name, step.position) and name not in facts.shapes.index_letters
    )
    guessed = not likely
    likely = (
        likely
        or [name for name in free if letters.is_parameter_like(name) and name in tree.names_in(right)]
        or free
    )
    singles = [(name,) for name in likely] if len(likely) > 1 and (guessed or not facts.model) else []
    data = [name for name in before_bar if name not in likely]
    return [tuple(likely), *singles, *([tuple(data)] if data and not facts.model else [])]


def _subjects(nodes: tuple[Node, ...]) -> list[str]:
    names: list[str] = []
    for node in nodes:
        if isinstance(node, tree.Relation) and isinstance(node.operands[-1], Name | Index):
            node = node.operands[-1]
        names += tree.names_in(node)[:1]
    return names
