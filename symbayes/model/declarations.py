"""Declarations checked for their types: what follows `~` is a distribution, with arguments that fit it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbayes.distributions.domains import REAL, Domain
from symbayes.distributions.forms import is_choice, is_kernel
from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.build import ONE, rational, terms_of
from symbayes.expr.names import LETTERS, lettered
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Relation, Vector, Weighted, names_in
from symbayes.model import distributions
from symbayes.model.comparisons import check_no_dash
from symbayes.model.ranges import demands
from symbayes.model.structure import Scope, Type
from symbayes.model.typechecking import TypeChecker, check_number, checked_query
from symbayes.model.value_types import is_random, is_zero_or_one, type_of, type_of_draw

_SHAPES = ("one number", "a list", "a matrix")
_NOISE = re.compile(r"(?i)noise|error|eps(ilon)?")
_CONSTANT_FACTORS = ("c", "C", "k", "K")


def checked_declarations(scope: Scope, lines: Sequence[Relation]) -> tuple[list[Node], Scope]:
    """The lines, and the scope with the names that they declare. Each must come after those that it uses."""
    types: dict[str, Type] = {}
    definitions: dict[str, Node] = {}
    random: set[str] = set()
    scope = replace(scope, types=types, definitions=definitions, random=random)
    checked = []
    for line in lines:
        left, right = line.operands
        right = TypeChecker(scope, "declaration").value(right)
        if line.operators == ("~",):
            found = _types_drawn(scope, left, right)
        else:
            found = {names_in(left)[0]: _type_defined(scope, right)}
            definitions[names_in(left)[0]] = right
        for name, one in found.items():
            is_sequence = isinstance(left, Index) and one.axes is not None
            types[name] = replace(one, axes=(one.axes or 0) + 1) if is_sequence else one
        if line.operators == ("~",) or (is_random(scope, right) and not isinstance(right, Ask)):
            random.update(found)
        checked.append(replace(line, operands=(left, right)))
    # A query that defines a name may use any other, so it waits until all are known.
    return [tree.rebuilt(line, lambda side: checked_query(scope, side)) for line in checked], scope


def _type_defined(scope: Scope, right: Node) -> Type:
    is_bare_family = isinstance(right, Name) and _is_bare_family(scope, right)
    if is_bare_family or any(isinstance(part, Dist) for part in tree.walk(right)):
        raise InputError("a distribution follows ~, not =", "Write name ~ Family(...).", right.at)
    found = type_of(scope, right)
    if is_random(scope, right):
        return replace(found, kind="truth") if found.axes == 0 and is_zero_or_one(found) else found
    if isinstance(right, Relation) and "=" in right.operators:
        remedy = "Give each name its value in a statement of its own: a = 2; b = 2"
        raise InputError("a definition has one equals sign", remedy, right.at)
    # A query may give a constant another value.
    return replace(found, outcomes=None) if found.kind == "number" else found


def _types_drawn(scope: Scope, left: Node, right: Node) -> dict[str, Type]:
    if isinstance(left, Vector):
        parts = distributions.split_table(left.items, right)
        return {names_in(name)[0]: type_of_draw(scope, law) for name, law in parts}
    law = distributions.standardized(right, left)
    _check_is_distribution(scope, left, law)
    for dist in (leaf for leaf in tree.leaves(law) if isinstance(leaf, Dist)):
        for role, argument, domain in demands(dist):
            _check_argument(scope, f"{role} in {dist.family}", argument, domain)
        if is_kernel(dist):
            _check_density(scope, left, dist)
        elif is_choice(dist):
            _check_choice(scope, left, dist, is_whole_law=dist is law)
    return {names_in(left)[0]: type_of_draw(scope, law)}


def _is_free(scope: Scope, name: str) -> bool:
    return name in scope.symbols and name not in scope.supplied


def _is_bare_family(scope: Scope, word: Name) -> bool:
    """As against a symbol that shares a family's name, such as beta."""
    is_free = _is_free(scope, word.text) and word.text not in LETTERS
    return is_free and distributions.looks_like_distribution(word.text)


def _check_is_distribution(scope: Scope, left: Node, law: Node) -> None:
    """A branch may be a plain value, and a formula of random variables has a distribution too."""
    name = source(left)
    formulas = [leaf for leaf in tree.leaves(law) if not isinstance(leaf, Dist)]
    for word in (part for formula in formulas for part in tree.walk(formula) if isinstance(part, Name)):
        is_title = word in formulas and word.text.istitle() and not lettered(word.text)
        if _is_bare_family(scope, word) or (_is_free(scope, word.text) and (word is law or is_title)):
            raise distributions.no_such_distribution(word.text, word.at)
    for term in (term for formula in formulas for term in terms_of(formula)):
        if isinstance(term, Name) and _is_free(scope, term.text) and _NOISE.fullmatch(term.text):
            remedy = f"Declare it, as in {term.text} ~ Normal(0, 1)."
            raise InputError(f"{term.text} has no distribution", remedy, term.at)
    if isinstance(law, Name) and law.text in scope.random:
        remedy = f"For the same value write {name} = {law.text}. For a new draw, repeat its distribution."
        raise InputError(f"{law.text} is a variable, not a distribution", remedy, law.at)
    if not (any(isinstance(leaf, Dist) for leaf in tree.leaves(law)) or is_random(scope, law)):
        remedy = "Name one, such as Bernoulli(0.3) or Choice(1..6). A fixed value follows =, not ~."
        raise InputError("what follows ~ is not a distribution", remedy, law.at)


def _check_argument(scope: Scope, role: str, argument: Node, domain: Domain) -> None:
    check_number(scope, argument)
    if isinstance(argument, Relation | tree.And | tree.Or | tree.Not) and domain.high != ONE:
        raise InputError(f"{role} must be {domain}, but this is a condition", "Give a number.", argument.at)
    axes = type_of(scope, argument).axes
    if axes is not None and axes != domain.axes and axes < len(_SHAPES):
        remedy = f"It must be {domain}."
        if axes > domain.axes and not isinstance(argument, Vector):
            remedy += " For one entry with each draw, write x[i]; for a sum of products, dot(X[i], w)."
        raise InputError(f"{role} cannot be {_SHAPES[axes]}", remedy, argument.at)


def _check_density(scope: Scope, left: Node, dist: Dist) -> None:
    """One written in another letter than its variable's would be flat."""
    expression, low, high, _ = dist.args
    for argument in (expression, low, high):
        _check_argument(scope, "an argument of Density", argument, REAL)
    own, used = names_in(left)[0], names_in(expression)
    others = [name for name in used if _is_free(scope, name) and name not in names_in(low, high, left)]
    if own not in used and (stray := [name for name in others if name not in _CONSTANT_FACTORS]):
        remedy = f"Did you mean {own} where it has {stray[0]}? For a flat density, write Uniform(low, high)."
        raise InputError(f"this density does not depend on {own}", remedy, expression.at)


def _check_choice(scope: Scope, left: Node, dist: Dist, is_whole_law: bool) -> None:
    outcomes = list(distributions.outcomes_listed(dist))
    for outcome in (outcome for outcome in outcomes if isinstance(outcome, tree.Mul) and outcome.at):
        if all(_is_free(scope, name) and not lettered(name) for name in map(source, outcome.factors)):
            remedy = f"Write it as one word: {'_'.join(names_in(outcome))}"
            raise InputError("a label has no spaces in it", remedy, outcome.at)
    for listed in outcomes:
        check_no_dash(listed)
    weights = [item.weight for item in dist.args if isinstance(item, Weighted)]
    are_words = weights and all(isinstance(w, Name) and _is_free(scope, w.text) for w in weights)
    shares = [rational(outcome) or 0 for outcome in outcomes]
    if are_words and min(shares) > 0 and sum(shares) == 1:
        remedy = (
            "Write Choice(red: 30%, blue: 70%). If the weights are symbols, make the last 1 less the others."
        )
        raise InputError("an outcome comes before its colon, and its weight after", remedy, dist.at)
    first, *others = outcomes
    is_number = type_of(scope, first).kind == "number" and not isinstance(first, tree.Range)
    if is_whole_law and is_number and not others and not isinstance(dist.args[0], Vector):
        if isinstance(dist.args[0], Weighted) and rational(dist.args[0].weight) == 1:
            return
        remedy = f"List them, or write a range: Choice(1..6). For a fixed value write {source(left)} = ..."
        raise InputError("this Choice has only one outcome", remedy, dist.at)
