"""A distribution as typed, checked and put into its family's own terms."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from symbayes.distributions import forms
from symbayes.distributions.capabilities import is_yes_no_family
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import support_of
from symbayes.distributions.domains import MINUS_INFINITY
from symbayes.distributions.family import Family
from symbayes.distributions.forms import FORMS
from symbayes.errors import InputError, Span, did_you_mean
from symbayes.expr import tree
from symbayes.expr.build import INFINITY, ONE, TWO, ZERO, add, rational, relation
from symbayes.expr.plain import source
from symbayes.expr.tree import Dist, IfElse, Keyword, Name, Node, Vector, Weighted

ARITIES = {
    spelling: len(family.parameters)
    for name, family in FAMILIES.items()
    for spelling in (name.lower(), *family.wording.short_names.split())
    if not any(domain.axes for domain in family.parameters.values())
}
"""The number of arguments of each family that takes only single numbers."""
_UNINFORMATIVE = re.compile(
    r"(?i)(flat|jeffreys?|vague|diffuse|improper|(un|non_?)informative)(_?prior|_prime)?"
)


def family_names() -> list[str]:
    return [*FAMILIES, *FORMS]


@lru_cache(maxsize=1024)
def family_called(word: str) -> str | None:
    typed = word.lower().replace("_", "")
    for name in family_names():
        if typed == name.lower() or (
            name in FAMILIES and typed in FAMILIES[name].wording.short_names.split()
        ):
            return name
    return None


def looks_like_distribution(word: str) -> bool:
    return bool(_UNINFORMATIVE.fullmatch(word)) or (len(word) > 3 and family_called(word) is not None)


def no_such_distribution(word: str, at: Span | None) -> InputError:
    """The error for a word that stands where a distribution with its arguments should."""
    if name := family_called(word):
        usage = FORMS[name].usage if name in FORMS else f"{name}({', '.join(FAMILIES[name].parameters)})"
        return InputError(f"the distribution {name} needs its arguments", f"Write {usage}.", at)
    remedy = did_you_mean(word, family_names(), f"The distributions are {', '.join(sorted(family_names()))}.")
    if _UNINFORMATIVE.fullmatch(word):
        remedy = (
            "Write the prior's density, which may be improper: Density(1, 0, inf) is flat above 0, "
            "and Density(1/theta, 0, inf) is in proportion to 1/theta. On 0 to 1, use Beta(a, b)."
        )
    return InputError(f"unknown distribution {word}", remedy, at)


def _family_name(dist: Dist) -> str:
    if name := family_called(dist.family):
        return name
    raise no_such_distribution(dist.family, dist.at)


def standardized(node: Node, variable: Node) -> Node:
    """The right side of `variable ~ node`, with every distribution's arguments in order."""
    if isinstance(node, IfElse):
        return replace(
            node, then=standardized(node.then, variable), otherwise=standardized(node.otherwise, variable)
        )
    for part in tree.walk(node):
        if isinstance(part, Dist) and part is not node:
            remedy = "Give it a variable of its own, or write: A if condition else B"
            raise InputError("a distribution cannot be part of a formula", remedy, part.at)
    if not isinstance(node, Dist):
        return node
    dist = replace(node, family=forms.CHOICE if _is_labelled(node) else _family_name(node))
    match dist.family:
        case forms.CHOICE:
            return _choice(dist)
        case forms.EVIDENCE:
            return replace(dist, args=_in_order(dist, ("hypothesis", "ratio")), written=dist.args)
        case forms.DENSITY:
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
                names = f" Its arguments may be named {', '.join(others)}." if others else ""
                remedy = did_you_mean(arg.name, (*parameters, *others), usage + names)
                raise InputError(f"{dist.family} has no argument called {arg.name}", remedy, arg.at)
            named[arg.name] = arg.value
        elif isinstance(arg, Weighted | tree.Range):
            remedy = "Use Choice(...) for that. An argument is named with =, and odds of 1:4 are odds = 1/4."
            raise InputError(f"{dist.family} takes no list of outcomes", remedy, arg.at)
    unnamed = [arg for arg in dist.args if not isinstance(arg, Keyword)]
    if len(dist.args) != len(parameters) or len(named) + len(unnamed) != len(parameters):
        plural = "s" * (len(parameters) > 1)
        if len(dist.args) > len(parameters) and dist.at and re.search("[0-9],[0-9]", dist.at.text):
            usage += " A number has no comma inside it: write 0.5 or 1200."
        raise InputError(f"{dist.family} takes {len(parameters)} argument{plural}, each once", usage, dist.at)
    return tuple(named[name] if name in named else unnamed.pop(0) for name in parameters)


def as_keyword(arg: Node) -> Keyword | None:
    """A named argument. The name of `sigma^2 = 4` is sigma^2."""
    match arg:
        case Keyword():
            return arg
        case tree.Relation((tree.Pow(Name(name), exponent), value), ("=",)) if exponent == TWO:
            return Keyword(f"{name}^2", value, at=arg.at)
    return None


def _by_its_role(arg: Node, family: Family) -> Node:
    """A named argument under the family's own name for it. A prior's mu_0 is a mu."""
    if not (keyword := as_keyword(arg)):
        return arg
    role = family.role_called(keyword.name) or family.role_called(re.sub(r"_?0\b", "", keyword.name))
    return replace(keyword, name=role or keyword.name)


def _declared(dist: Dist, family: Family) -> Dist:
    args = dist.args
    if len(args) > 1 and [domain.axes for domain in family.parameters.values()] == [1]:
        args = (Vector(args, at=dist.at),)
    known = (*family.parameters, *family.alternatives)
    written = tuple(_by_its_role(arg, family) for arg in args)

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
        case () | (Vector(()),):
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
    _check_weighted_once(dist)
    return dist


def _check_weighted_once(dist: Dist) -> None:
    seen = set()
    for item in (item for item in dist.args if isinstance(item, Weighted)):
        if item.outcome in seen:
            remedy = "Correct the outcome, or give it one weight for both."
            raise InputError(f"{source(item.outcome)} is given a weight twice", remedy, item.at)
        seen.add(item.outcome)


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
    if isinstance(leaf, Dist) and not forms.is_choice(leaf):
        return is_yes_no_family(leaf) or forms.is_evidence(leaf)
    values = outcomes_listed(leaf) if isinstance(leaf, Dist) else [leaf]
    truths = tree.Relation | tree.And | tree.Or | tree.Not
    return all(value in (ZERO, ONE) or isinstance(value, truths) for value in values)


def split_table(names: tuple[Node, ...], table: Node) -> Iterator[tuple[Node, Node]]:
    """A two-way table, as its first variable and then each of the others given those before it."""
    example = "Write (A, B) ~ Choice((yes, yes): 12, (yes, no): 3, ...)."
    if not isinstance(table, Dist) or table.family.lower() != "choice":
        raise InputError("several variables at once need a table", example, table.at)
    _check_weighted_once(table)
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
