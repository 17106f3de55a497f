"""A distribution as typed, checked and put into its family's own terms."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.errors import InputError, did_you_mean
from symbayes.families.catalogue import FAMILIES, FORMS
from symbayes.families.densities import support_of
from symbayes.families.domains import MINUS_INFINITY
from symbayes.families.family import Family
from symbayes.notation import tree
from symbayes.notation.build import INFINITY, ONE, ZERO, add, rational, relation
from symbayes.notation.tree import Dist, IfElse, Keyword, Name, Node, Vector, Weighted

SHORT_NAMES = {
    "Normal": "n norm gaussian gauss",
    "MultivariateNormal": "mvn mvnormal",
    "Bernoulli": "bern ber",
    "Binomial": "bin binom",
    "Poisson": "pois poiss",
    "Exponential": "exp expo",
    "Uniform": "u unif",
    "Geometric": "geom",
    "NegativeBinomial": "negbin",
    "InverseGamma": "invgamma",
    "Dirichlet": "dir",
}
_OTHER_KEYWORDS = {"var": "variance", "std": "sd", "sigma": "sd", "mu": "mean", "loc": "location"} | {
    "lambda": "rate",
    "alpha": "a",
    "beta": "b",
}


def family_names() -> list[str]:
    return [*FAMILIES, *FORMS]


def _family_name(dist: Dist) -> str:
    typed = dist.family.lower().replace("_", "")
    for name in family_names():
        if typed == name.lower() or typed in SHORT_NAMES.get(name, "").split():
            return name
    known = f"The distributions are {', '.join(sorted(family_names()))}."
    raise InputError(
        f"unknown distribution {dist.family}", did_you_mean(typed, family_names(), known), dist.at
    )


def standardized(node: Node, variable: Node) -> Node:
    """The right side of `variable ~ node`, with every distribution's arguments in order."""
    if isinstance(node, IfElse):
        return replace(
            node, then=standardized(node.then, variable), otherwise=standardized(node.otherwise, variable)
        )
    if isinstance(node, Name) and node.text in family_names():
        raise InputError(f"{node.text} needs its arguments", "Put them in brackets after it.", node.at)
    for part in tree.walk(node):
        if isinstance(part, Dist) and part is not node:
            remedy = "Give it a variable of its own, or write: A if condition else B"
            raise InputError("a distribution cannot be part of a formula", remedy, part.at)
    if not isinstance(node, Dist):
        return node
    dist = replace(node, family="Choice" if _is_labelled(node) else _family_name(node))
    match dist.family:
        case "Choice":
            return _choice(dist)
        case "Evidence":
            # `cab = blue` is here an event, not a named argument.
            args = tuple(
                relation(Name(arg.name), "=", arg.value)
                if isinstance(arg, Keyword) and arg.name != "ratio"
                else arg
                for arg in dist.args
            )
            return replace(
                dist, args=_in_order(replace(dist, args=args), ("hypothesis", "ratio")), written=args
            )
        case "Density":
            ends = (MINUS_INFINITY, INFINITY) if len(dist.args) == 1 else ()
            args = _in_order(replace(dist, args=dist.args + ends), ("expression", "low", "high"))
            return replace(dist, args=(*args, variable), written=args)
    return _declared(dist, FAMILIES[dist.family])


def _is_labelled(dist: Dist) -> bool:
    """`Categorical(red: 0.3, blue: 0.7)` is a `Choice`."""
    return dist.family.lower() == "categorical" and any(isinstance(arg, Weighted) for arg in dist.args)


def _in_order(dist: Dist, parameters: tuple[str, ...], others: tuple[str, ...] = ()) -> tuple[Node, ...]:
    usage = f"Write {dist.family}({', '.join(parameters)})."
    named: dict[str, Node] = {}
    for arg in dist.args:
        if isinstance(arg, Keyword):
            if arg.name not in parameters:
                remedy = did_you_mean(arg.name, (*parameters, *others), usage)
                raise InputError(f"{dist.family} has no argument called {arg.name}", remedy, arg.at)
            named[arg.name] = arg.value
        elif isinstance(arg, Weighted | tree.Range):
            raise InputError(f"{dist.family} takes no list of outcomes", "Use Choice(...) for that.", arg.at)
    unnamed = [arg for arg in dist.args if not isinstance(arg, Keyword)]
    if len(dist.args) != len(parameters) or len(named) + len(unnamed) != len(parameters):
        plural = "s" * (len(parameters) > 1)
        raise InputError(f"{dist.family} takes {len(parameters)} argument{plural}, each once", usage, dist.at)
    return tuple(named[name] if name in named else unnamed.pop(0) for name in parameters)


def _declared(dist: Dist, family: Family) -> Dist:
    args = dist.args
    if len(args) > 1 and [domain.axes for domain in family.parameters.values()] == [1]:
        args = (Vector(args, at=dist.at),)
    known = (*family.parameters, *family.alternatives)
    written = tuple(
        replace(arg, name=_OTHER_KEYWORDS[arg.name])
        if isinstance(arg, Keyword) and arg.name not in known and _OTHER_KEYWORDS.get(arg.name) in known
        else arg
        for arg in args
    )

    def converted(arg: Node) -> Node:
        if not isinstance(arg, Keyword) or arg.name not in family.alternatives:
            return arg
        parameter, formula, _ = family.alternatives[arg.name]
        return Keyword(parameter, family.formula(formula, [ZERO] * len(family.parameters), arg.value))

    ordered = _in_order(replace(dist, args=tuple(map(converted, written))), tuple(family.parameters), known)
    return replace(
        dist, args=ordered, written=written if any(isinstance(a, Keyword) for a in written) else ()
    )


def _choice(dist: Dist) -> Dist:
    match dist.args:
        case ():
            raise InputError("Choice needs some outcomes", "Write, say, Choice(1, 2, 3).", dist.at)
        case (Vector(items),):
            return replace(dist, args=items)
    for arg in dist.args:
        if isinstance(arg, Keyword):
            raise InputError("a weight follows a colon", f"Write {arg.name}: and then its weight.", arg.at)
        if isinstance(arg, Weighted) != isinstance(dist.args[0], Weighted):
            raise InputError(
                "only some outcomes have weights", "Give every outcome a weight, or none.", arg.at
            )
    return dist


def outcomes_listed(distribution: Node) -> Iterator[Node]:
    """The outcomes of every `Choice` in it, without their weights."""
    for part in tree.walk(distribution):
        if isinstance(part, Dist) and (part.family.lower() == "choice" or _is_labelled(part)):
            for item in part.args:
                outcome = item.outcome if isinstance(item, Weighted) else item
                yield from outcome.items if isinstance(outcome, Vector) else (outcome,)


def is_discrete(leaf: Node) -> bool:
    support = support_of(leaf) if isinstance(leaf, Dist) else None
    return support is None or support.whole


def is_yes_no(leaf: Node) -> bool:
    if isinstance(leaf, Dist) and leaf.family != "Choice":
        return leaf.family in ("Bernoulli", "Evidence")
    values = outcomes_listed(leaf) if isinstance(leaf, Dist) else [leaf]
    truths = tree.Relation | tree.And | tree.Or | tree.Not
    return all(value in (ZERO, ONE) or isinstance(value, truths) for value in values)


def split_table(names: tuple[Node, ...], table: Node) -> Iterator[tuple[Node, Node]]:
    """A two-way table, as its first variable and then each of the others given those before it."""
    example = "Write (A, B) ~ Choice((yes, yes): 12, (yes, no): 3, ...)."
    if not isinstance(table, Dist) or table.family.lower() != "choice":
        raise InputError("several variables at once need a table", example, table.at)
    cells: list[tuple[tuple[Node, ...], Node]] = []
    for item in table.args:
        key, weight = (item.outcome, item.weight) if isinstance(item, Weighted) else (item, ONE)
        if not isinstance(key, Vector) or len(key.items) != len(names):
            raise InputError(f"each outcome needs {len(names)} parts", example, item.at)
        cells.append((key.items, weight))
    for place, name in enumerate(names):
        rows: dict[tuple[Node, ...], dict[Node, list[Node]]] = {}
        for outcome, weight in cells:
            if rational(weight) != 0:
                rows.setdefault(outcome[:place], {}).setdefault(outcome[place], []).append(weight)
        if not rows:
            raise InputError("every weight in this table is 0", example, table.at)
        *tested, (_, last) = rows.items()
        distribution: Node = _row(last, table, normalized=place > 0)
        for earlier, row in reversed(tested):
            tests = tuple(relation(other, "=", value) for other, value in zip(names, earlier, strict=False))
            distribution = IfElse(
                _row(row, table, True), tree.And(tests) if tests[1:] else tests[0], distribution
            )
        yield name, distribution


def _row(row: dict[Node, list[Node]], table: Dist, normalized: bool) -> Dist:
    whole = add(*(weight for weights in row.values() for weight in weights))
    shares = {outcome: tree.Div(add(*ws), whole) if normalized else add(*ws) for outcome, ws in row.items()}
    return replace(table, args=tuple(Weighted(outcome, share) for outcome, share in shares.items()))
