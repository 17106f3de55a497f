"""Names that are not what they seem: misspelt, given a value that nothing uses, or also a constant."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import product

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.domains import PROBABILITY
from symbayes.errors import InputError, Span, in_prose
from symbayes.expr import tree
from symbayes.expr.build import ONE, TWO, rational
from symbayes.expr.names import LETTERS, lettered
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Constant, Dist, Index, Name, Node, Relation, Statement, names_in
from symbayes.model.dependence import symbols_behind, valueless
from symbayes.model.distributions import family_called, outcomes_listed
from symbayes.model.expanding import TRUTHS
from symbayes.model.ranges import distributions_in
from symbayes.model.structure import Model, Query
from symbayes.queries import LEVEL, traits_of

_STATISTICS = ("mean", "average", "median", "mode", "sd", "variance")
_SHORTEST_WORD = 4
_LONGEST_WORD = 40


def constants_used_as_names(statements: Iterable[Statement]) -> set[str]:
    """Those of pi and e that are estimated, given a value, a probability or one of several labels."""
    found: list[Node] = []
    for part in (part for statement in statements for part in tree.walk(statement.node)):
        if isinstance(part, Ask):
            found += part.targets if traits_of(part.head).has_unknowns else ()
            settings = (node for node in (*part.targets, *part.given) if isinstance(node, Relation))
            found += (node.operands[0] for node in settings if node.operators == ("=",))
        elif isinstance(part, Dist):
            outcomes = list(outcomes_listed(part))
            found += outcomes if any(isinstance(outcome, Name) for outcome in outcomes) else ()
            found += _probabilities(part)
    return {node.name for node in found if isinstance(node, Constant) and node.name != "inf"}


def _probabilities(dist: Dist) -> Iterator[Node]:
    family = FAMILIES.get(family_called(dist.family) or "")
    domains = dict(family.parameters) if family else {}
    for role, arg in zip(domains, dist.args, strict=False):
        role, arg = (arg.name, arg.value) if isinstance(arg, tree.Keyword) else (role, arg)
        if role in domains and domains[role].high == PROBABILITY.high:
            yield from arg.items if isinstance(arg, tree.Vector) else tree.leaves(arg)
    weights = {arg.weight for arg in dist.args if isinstance(arg, tree.Weighted)}
    yield from (weight for weight in weights if tree.Add((ONE, tree.Neg(weight))) in weights)


def check_names(model: Model) -> None:
    """Raises InputError where a name in the model was probably meant for another."""
    asked = [query for query in (*model.queries, *model.estimates.values()) if query.ask.at]
    formulas = [line.operands[1] for line in model.statements if isinstance(line, Relation)]
    formulas += model.assumptions
    _check_constants(formulas)
    _check_indices(model)
    used = {*names_in(*formulas, *(query.ask for query in asked)), *model.counts.values()}
    free = valueless(model, asked)
    unused = [name for name in model.constants if name not in used]
    _check_spellings(model, free, unused, formulas)
    _check_run_together(model, free, formulas)
    for query in asked:
        check_query_names(model, query)
    # With no `find`, an exercise or a student's working may use what the model alone does not.
    if any(query.ask.at for query in model.queries):
        _check_values_used(model, unused, free, asked)
        idle = (name for name in model.variables if name in LETTERS and name not in used)
        if (prior := next(idle, None)) and (spare := _spare_symbols(model, prior, free, asked)):
            remedy = f"Did you mean {prior} where the model has {in_prose(spare, 'or')}? Otherwise remove it."
            raise InputError(f"nothing uses the prior of {prior}", remedy, _place_of(prior, model.statements))


def _spare_symbols(model: Model, prior: str, free: list[str], asked: list[Query]) -> list[str]:
    """The symbols without a value that no query names, apart from those of the prior itself."""
    known = {*symbols_behind(model, [prior]), *names_in(*(query.ask for query in asked))}
    return [name for name in free if name not in known]


def check_query_names(model: Model, query: Query) -> None:
    """A symbol that only the query has, as t in P(x > t), may be a slip for a name, a unit or a value."""
    known = [*model.scope.types, *model.symbols]
    parts = list(tree.walk(query.ask))
    relations = [part for part in parts if isinstance(part, Relation)]
    valued = {*(query.inner or query).values, *query.options}
    new = [
        name for name in names_in(*relations) if not (model.scope.knows(name) or name in {*known, *valued})
    ]
    words = {Name(name) for name in new if not lettered(name) and name.lower() not in TRUTHS}
    for part in (part for part in parts if isinstance(part, tree.Mul | tree.Vector)):
        if word := next((child for child in tree.children(part) if child in words), None):
            remedy = "Write numbers with no words or units. For a symbol here, use a letter."
            raise InputError(f"{source(word)} is not defined in the model", remedy, word.at)
    asked_about = names_in(*(query.inner or query).targets)
    for relation in relations:
        subject, value = relation.operands[0], relation.operands[-1]
        is_outcome = relation.operators in (("=",), ("!=",)) and source(subject) in asked_about
        if value in words and (is_outcome or source(value) in _STATISTICS):
            remedy = "Give its value, or list the outcomes that you mean. For a symbol, use a letter."
            raise InputError(f"{source(value)} is not defined in the model", remedy, value.at)
    for name, other in product(new, known):
        # By custom x is a value of X.
        is_compared = any({name, other} <= {*names_in(relation)} for relation in relations)
        is_value_of = is_compared or (other in model.scope.random and other[0].isupper())
        if _is_misspelling(name, other) or (name.lower() == other.lower() and not is_value_of):
            raise _misspelt(name, other, relations)


def _check_constants(formulas: Collection[Node]) -> None:
    """With e or pi declared, e^x and sqrt(2 pi) would silently use the model's."""
    for part in (part for formula in formulas for part in tree.walk(formula)):
        match part:
            case tree.Pow(Name("e" as name), exponent) if not isinstance(exponent, tree.Num):
                remedy = "Write exp(...) for the exponential, or give the model's e another name."
            case tree.Call("sqrt", (tree.Mul((first, Name("pi" as name), *_)),)) if first == TWO:
                remedy = "Give the model's pi another name, such as p."
            case _:
                continue
        raise InputError(f"{name} is ambiguous: it is a constant, and a name in this model", remedy, part.at)


def _check_indices(model: Model) -> None:
    lines = [line.operands for line in model.statements if isinstance(line, Relation)]
    letters = {names_in(left)[-1] for left, _ in lines if isinstance(left, Index)}
    for left, right in lines:
        own = names_in(left)[1:] if isinstance(left, Index) else ()
        values = () if isinstance(right, Ask) else names_in(_without_subscripts(right))
        clashes = [name for name in own if name in model.scope.types]
        clashes += (name for name in values if name in letters and name not in own)
        if clashes:
            remedy = "An index runs over all the draws. Use another letter for one of the two."
            raise InputError(f"{clashes[0]} is both an index and a name in this model", remedy, left.at)


def _without_subscripts(node: Node) -> Node:
    return node.base if isinstance(node, Index) else tree.rebuilt(node, _without_subscripts)


def _check_spellings(model: Model, free: list[str], unused: list[str], formulas: Collection[Node]) -> None:
    idle = {*unused, *(name for name in model.variables if len(name) > 1)}.difference(names_in(*formulas))
    by_variant: dict[str, list[str]] = {}
    for other in (*model.scope.types, *free):
        for variant in _variants(other):
            by_variant.setdefault(variant, []).append(other)
    idle_letters = [other for other in LETTERS if other in idle]
    for name in reversed(free):
        near = [other for variant in _variants(name) for other in by_variant[variant]]
        for other in (other for other in (*near, *idle_letters) if other != name):
            if name.lower() == other.lower():
                # N and n, or Sigma and sigma, are often two things.
                is_slip = other in idle or not (lettered(name) and lettered(other))
            else:
                is_short = other in idle_letters and len(name) > 2 and other.startswith(name)
                is_slip = is_short or _is_misspelling(name, other)
            if is_slip and name not in symbols_behind(model, {other} & model.variables.keys()):
                raise _misspelt(name, other, formulas)


def _variants(name: str) -> list[str]:
    """In lower case, whole and with each letter left out. Two names that are nearly alike share one."""
    lower = name.lower()
    return [
        lower,
        *(lower[:k] + lower[k + 1 :] for k, c in enumerate(lower[:_LONGEST_WORD]) if k and c.isalpha()),
    ]


def _check_run_together(model: Model, free: list[str], formulas: Collection[Node]) -> None:
    """np is one name, though the model has an n and a p."""
    bases = {part.base for formula in formulas for part in tree.walk(formula) if isinstance(part, tree.Pow)}
    numbers = {
        *model.scope.symbols,
        *(name for name, one in model.scope.types.items() if one.kind == "number"),
    }
    for name in free:
        letters = name.removesuffix("e") if Name(name) in bases else name
        if 1 < len(set(name)) == len(name) <= 3 and name not in LETTERS and numbers.issuperset(letters):
            remedy = f"For a product write {' '.join(name)}. For a symbol of its own, choose another name."
            raise InputError(f"{name} is not defined, but its letters are", remedy, _place_of(name, formulas))


def _is_misspelling(name: str, other: str) -> bool:
    """Whether two words differ by one letter, or by two that are swapped, and not in a suffix or a number."""
    one, two = name.lower(), other.lower()
    if one == two or one[0] != two[0] or max(len(one), len(two)) < _SHORTEST_WORD or {one, two} <= {*LETTERS}:
        return False
    start = _shared_length(one, two)
    end = _shared_length(one[start:][::-1], two[start:][::-1])
    left, right = one[start : len(one) - end], two[start : len(two) - end]
    if len(left) == 2 and left == right[::-1]:
        return left.isalpha() and "_" not in one[start - 1 : start]
    if len(left) > 1 or len(right) > 1 or not (left + right).isalpha():
        return False
    if not end:
        return not (left and right) and left + right == one[start - 1]
    is_inside_word = re.fullmatch("[a-z]{2}", name[start - 1] + name[len(name) - end]) is not None
    # One letter for another turns many a short word into a different one: miss and mass.
    return is_inside_word and not (left and right and len(one) <= _SHORTEST_WORD)


def _shared_length(one: str, two: str) -> int:
    """Of the start that two words have in common."""
    return next(
        (k for k, (a, b) in enumerate(zip(one, two, strict=False)) if a != b), min(len(one), len(two))
    )


def _misspelt(name: str, other: str, formulas: Iterable[Node]) -> InputError:
    remedy = f"Did you mean {other}? If they are two things, give them names that differ more."
    return InputError(f"{name} is not defined, but is nearly {other}", remedy, _place_of(name, formulas))


def _place_of(name: str, nodes: Iterable[Node]) -> Span | None:
    return next((part.at for node in nodes for part in tree.walk(node) if part == Name(name)), None)


def _check_values_used(model: Model, unused: list[str], free: list[str], asked: list[Query]) -> None:
    """A spare value is harmless, unless something else lacks one or a distribution has its own for it."""
    queries = [query.inner or query for query in asked]
    estimated = names_in(*(target for query in queries for target in query.targets))
    lacking = [name for name in free if name not in estimated and name in model.scope.symbols]
    lacking += (name for query in queries for name in query.observed if name not in query.values)
    if any(LEVEL in query.traits.options and not query.options for query in queries):
        lacking.append("the level, which goes after the bar")
    laws = [variable.distribution for variable in model.variables.values()]
    typed = {rational(part) for node in (*laws, *(query.ask for query in asked)) for part in tree.walk(node)}
    families = [FAMILIES[dist.family] for dist in distributions_in(model) if dist.family in FAMILIES]
    for name in unused:
        value = rational(model.constants[name])
        if value is not None and (value in typed or value**2 in typed):
            continue  # n = 10 beside Binomial(10, p)
        if lacking:
            remedy = f"Did you mean it for {in_prose(dict.fromkeys(lacking), 'or')}? Otherwise remove it."
        elif owner := next((family.name for family in families if family.role_called(name)), None):
            remedy = f"To use it, write {name} among the arguments of {owner}. Otherwise remove it."
        else:
            continue
        raise InputError(f"nothing uses the value of {name}", remedy, _place_of(name, model.statements))
