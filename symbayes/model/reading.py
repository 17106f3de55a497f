"""A model from its text."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import cycle, islice

from symbayes.distributions.forms import is_kernel
from symbayes.errors import InputError, Source, TooLarge
from symbayes.expr import tree
from symbayes.expr.build import TWO
from symbayes.expr.plain import source as as_source
from symbayes.expr.tree import Ask, Dist, Index, Name, Node, Relation, Statement, Vector, names_in
from symbayes.model import counting, distributions
from symbayes.model.declarations import checked_declarations
from symbayes.model.dependence import check_assumption, check_data_reach
from symbayes.model.expanding import TRUTHS, expanded, resolved
from symbayes.model.idioms import check_idioms
from symbayes.model.names import check_names, constants_used_as_names
from symbayes.model.noise import with_observed_formulas
from symbayes.model.parameterization import check_parameterization
from symbayes.model.queries import query_from, usual_queries
from symbayes.model.structure import Model, Scope, Variable
from symbayes.model.typechecking import checked_assumption, checked_query, solved_for_root
from symbayes.parsing.parser import parse_model
from symbayes.parsing.reach import check_fractional_powers

MOST_STATEMENTS = 2_000
_DEEPEST = 150
_LARGEST_FORMULA = 50_000


def read_model(source: Source | str, declared: Collection[str] = (), *, stored: bool = False) -> Model:
    """`declared` are names that will be given numbers from outside, and so are not labels.

    A model with no `find` has the usual queries about its parameters. A model that may not say what its
    author meant is refused, unless it is `stored` in a key, whose answers have already been derived from it.
    """
    source = Source("model", source) if isinstance(source, str) else source
    typed = _statements(source, declared)
    statements, scope = _typechecked(typed, declared)
    model = _assembled(source, statements, scope, declared)
    if not stored:
        for statement in typed:
            check_fractional_powers(statement.node)
            check_idioms(model, statement.node)
        for line in model.statements:
            check_parameterization(line)
        for assumption in model.assumptions:
            check_assumption(model, assumption)
        check_names(model)
        for query in (*model.estimates.values(), *model.queries):
            check_data_reach(model, query)
    return model


def _statements(source: Source, declared: Collection[str]) -> tuple[Statement, ...]:
    statements = parse_model(source, distributions.family_names(), declared, distributions.ARITIES)
    if len(statements) > MOST_STATEMENTS:
        raise TooLarge(
            f"the model is larger than the limit of {MOST_STATEMENTS:,} statements", at=source.name
        )
    for statement in statements:
        _check_depth(statement.node)
    if renamed := constants_used_as_names(statements):
        statements = parse_model(
            source, distributions.family_names(), {*declared, *renamed}, distributions.ARITIES
        )
    return _with_numbered_names(statements)


def _typechecked(
    statements: tuple[Statement, ...], declared: Collection[str]
) -> tuple[list[Statement], Scope]:
    """The statements with their conditions written out in full, and what their words stand for."""
    others = [statement for statement in statements if statement.keyword]
    nodes = [statement.node for statement in statements if not statement.keyword]
    squared = _only_squared(nodes)
    lines = [_declaration(solved_for_root(node, squared)) for node in nodes]
    heads = _heads(lines)
    supplied = {*declared, *_given_values(other for other in others if other.keyword == "find")}
    owners: dict[str, tuple[str, ...]] = {}
    for name, outcome in (pair for line in lines for pair in _outcomes_by_variable(line)):
        if isinstance(outcome, Name) and outcome.text not in heads and outcome.text not in supplied:
            owners[outcome.text] = tuple(dict.fromkeys((*owners.get(outcome.text, ()), name)))
    used = names_in(*(_sides(line)[2] for line in lines if not isinstance(_sides(line)[2], Ask)))
    symbols = frozenset(name for name in used if name.lower() not in TRUTHS) - {*heads, *owners}
    scope = Scope(owners=owners, symbols=symbols, supplied=frozenset(supplied), squared=squared)
    place = {name: k for k, line in enumerate(lines) for name in _heads([line])}
    needs = {name: _needs(lines[k]) for name, k in place.items()}
    order = dict.fromkeys(place[name] for name in _parents_first(needs, heads))
    checked, scope = checked_declarations(scope, [lines[k] for k in order])
    by_place = dict(zip(order, checked, strict=True))
    result = [Statement("", by_place[k]) for k in range(len(lines))]
    for other in others:
        check = checked_query if other.keyword == "find" else checked_assumption
        result.append(replace(other, node=check(scope, other.node)))
    return result, scope


def _only_squared(lines: Iterable[Node]) -> frozenset[str]:
    parts = [part for line in lines for part in tree.walk(line)]
    uses = Counter(part.text for part in parts if isinstance(part, Name))
    squares = Counter(part.base for part in parts if isinstance(part, tree.Pow) and part.exponent == TWO)
    return frozenset(name for name, count in uses.items() if squares[Name(name)] == count)


def _outcomes_by_variable(line: Node) -> Iterator[tuple[str, Node]]:
    left, _, right = _sides(line)
    names = names_in(left) if isinstance(left, Vector) else names_in(left)[:1]
    return zip(cycle(names), distributions.outcomes_listed(right))


def _needs(line: Node) -> list[str]:
    """The names whose types decide that of the line's own. A `Density` is written in its own name."""
    left, _, right = _sides(line)
    return [] if isinstance(right, Ask) else [name for name in names_in(right) if name not in names_in(left)]


def _assembled(source: Source, statements: list[Statement], scope: Scope, declared: Collection[str]) -> Model:
    plain = [statement.node for statement in statements if not statement.keyword]
    finds = [statement for statement in statements if statement.keyword == "find"]
    heads, labels = _heads(plain), frozenset(scope.owners)
    written = [resolved(line, labels, {*heads, *declared}) for line in plain]
    model = Model(
        source, {}, {}, {}, {}, (), {}, (), labels, tuple(written), (), declared=frozenset(declared)
    )
    written, shifted = with_observed_formulas(written, [s.node for s in statements if s.keyword])
    model = replace(model, shifted=tuple(shifted), scope=scope)
    definitions = {name: line for line in written for name in _heads([line]) if _sides(line)[1] == "="}
    model, asked = _with_definitions(model, definitions)
    model = _with_variables(model, [line for line in written if _sides(line)[1] == "~"], {*heads})
    assumptions = tuple(expanded(model, line.node) for line in statements if line.keyword == "assume")
    model = replace(model, assumptions=assumptions)
    model = _with_symbols(model, asked)
    model = replace(
        model, estimates={name: query_from(model, Statement("find", ask)) for name, ask in asked.items()}
    )
    return replace(model, queries=tuple(query_from(model, find) for find in finds) or usual_queries(model))


def _check_depth(node: Node) -> None:
    """A run of `else`, or of formulas in each other, nests without any bracket."""
    level = [node]
    for _ in range(_DEEPEST):
        level = [child for part in level for child in tree.children(part)]
        if not level:
            return
    remedy = "Put the cases in a list and pick one by its place, as in chance[k]."
    raise TooLarge(f"this is nested past the limit of {_DEEPEST} levels", remedy, node.at)


def _with_numbered_names(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """`x[1] ~ ...` declares one variable, x_1."""
    lefts = (s.node.operands[0] for s in statements if not s.keyword and isinstance(s.node, Relation))
    numbered: dict[Node, Node] = {
        left: Name(f"{left.base.text}_{as_source(left.indices[0])}", at=left.at)
        for left in lefts
        if isinstance(left, Index) and isinstance(left.base, Name) and isinstance(left.indices[0], tree.Num)
    }
    return (
        tuple(replace(s, node=tree.replace_parts(s.node, numbered)) for s in statements)
        if numbered
        else statements
    )


def _declaration(node: Node) -> Relation:
    match node:
        case Relation((Name() | Index(Name(), (Name(),)), _), ("~" | "=",)):
            return node
        case Relation((Vector(names), _), ("~",)) if all(isinstance(name, Name) for name in names):
            return node
        case Relation((tree.Pow() | tree.Call() as left, _), ("~",)):
            remedy = f"Give {as_source(left)} a name, such as v, and use that name wherever it stands."
            raise InputError("only a name can be given a distribution", remedy, left.at)
        case Relation((Ask(), _), ("=",)):
            remedy = (
                "Declare the event instead: sick ~ Bernoulli(1%), positive ~ Bernoulli(90% if sick else 9%)."
            )
            raise InputError("a probability cannot be given a value", remedy, node.at)
        case Ask():
            raise InputError("a query follows the word find", f"Write: find {as_source(node)}", node.at)
    remedy = "A statement is `name ~ Family(...)`, `name = ...`, `assume ...` or `find ...`."
    raise InputError("this is not a statement", remedy, node.at)


def _sides(line: Node) -> tuple[Node, str, Node]:
    assert isinstance(line, Relation)
    return line.operands[0], line.operators[0], line.operands[1]


def _heads(lines: Iterable[Node]) -> dict[str, Node]:
    """The names that the lines declare."""
    heads: dict[str, Node] = {}
    for left, _, _ in map(_sides, lines):
        for name in names_in(left.base if isinstance(left, Index) else left):
            if name in heads:
                raise InputError(f"{name} is declared twice", "Remove one, or rename it.", left.at)
            heads[name] = left
    return heads


def _given_values(finds: Iterable[Statement]) -> Iterator[str]:
    for part in (part for find in finds for part in tree.walk(find.node)):
        match part:
            case Relation((Name(name), tree.Num() | tree.Div()), ("=",)):
                yield name


def _parents_first(needs: Mapping[str, Collection[str]], places: Mapping[str, Node]) -> list[str]:
    """In the order written, as far as dependence allows."""
    sorter = TopologicalSorter({name: [n for n in names if n in needs] for name, names in needs.items()})
    try:
        sorter.prepare()
    except CycleError as error:
        loop = error.args[1]
        remedy = "Each name must be defined from others that do not depend on it."
        cause = f"{' and '.join(loop[1:])} " + ("depend on each other" if loop[2:] else "depends on itself")
        raise InputError(cause, remedy, places[loop[0]].at) from None
    position, order, ready = {name: k for k, name in enumerate(needs)}, [], set[str]()
    while sorter.is_active():
        ready.update(sorter.get_ready())
        order.append(min(ready, key=position.__getitem__))
        ready.remove(order[-1])
        sorter.done(order[-1])
    return order


def _with_definitions(model: Model, lines: Mapping[str, Node]) -> tuple[Model, dict[str, Node]]:
    """The model with its constants and formulas, and the queries that define names."""
    constants: dict[str, Node] = {}
    formulas: dict[str, Node] = {}
    asked: dict[str, Node] = {}
    model = replace(model, constants=constants, formulas=formulas)
    needs = {name: names_in(_sides(line)[2]) for name, line in lines.items()}
    for name in _parents_first(needs, lines):
        left, _, right = _sides(lines[name])
        if isinstance(right, Ask):
            asked[name] = right
        elif (inner := next((part for part in tree.walk(right) if isinstance(part, Ask)), None)) is not None:
            raise InputError(
                "a query cannot be part of a formula", "Give it a name of its own first.", inner.at
            )
        elif isinstance(left, Name) and not needs[name]:
            constants[name] = right
        else:
            formula = expanded(model, right)
            formulas[name] = Relation((left, formula), ("=",)) if isinstance(left, Index) else formula
            if any(islice(tree.walk(formula), _LARGEST_FORMULA, None)):
                raise TooLarge(f"{name}, written out, is larger than the limit", "Simplify it.", left.at)
            _check_depth(formula)
    return model, asked


def _with_variables(model: Model, lines: list[Node], heads: set[str]) -> Model:
    tables = tuple(line for line in lines if isinstance(_sides(line)[0], Vector))
    declared: list[tuple[Node, Node]] = []
    for left, _, right in map(_sides, lines):
        declared += (
            distributions.split_table(left.items, right) if isinstance(left, Vector) else [(left, right)]
        )
    lefts = {names_in(left)[0]: left for left, _ in declared}
    variables: dict[str, Variable] = {}
    for left, right in declared:
        name, *index = names_in(left)
        right = expanded(model, right)
        distribution = distributions.standardized(
            tree.replace_parts(right, {left: left, Name(name): left}), left
        )
        own_density = all(is_kernel(leaf) for leaf in tree.leaves(distribution) if name in names_in(leaf))
        parents = tuple(p for p in names_in(distribution) if p in lefts and (p != name or not own_density))
        leaves = list(tree.leaves(distribution))
        yes_no, discrete = (
            all(map(distributions.is_yes_no, leaves)),
            all(map(distributions.is_discrete, leaves)),
        )
        variables[name] = Variable(name, index[0] if index else None, distribution, parents, yes_no, discrete)
    order = _parents_first({name: variable.parents for name, variable in variables.items()}, lefts)
    for name in order:
        variable = variables[name]
        computed = [leaf for leaf in tree.leaves(variable.distribution) if not isinstance(leaf, Dist)]
        copies = {names_in(leaf)[0] for leaf in computed if isinstance(leaf, Name | Index)}
        if copies and copies <= {other for other in variables if variables[other].yes_no}:
            rest = (x for x in tree.leaves(variable.distribution) if not isinstance(x, Name | Index))
            variables[name] = variable = replace(variable, yes_no=all(map(distributions.is_yes_no, rest)))
        if not variable.yes_no and any(
            not variables[p].discrete for p in names_in(*computed) if p in variables
        ):
            variables[name] = replace(variable, discrete=False)
        counting.check_indices(variable, {other.index for other in variables.values() if other.index})
    used = set(names_in(*(variable.distribution for variable in variables.values())))
    variables = counting.with_separate_ranges({name: variables[name] for name in order}, used | heads)
    counts = counting.count_names(variables, used | {*variables, *model.formulas})
    model = replace(model, variables=variables, counts=counts, tables=tables)
    for name, variable in variables.items():
        variables[name] = replace(variable, distribution=expanded(model, variable.distribution))
    return model


def _with_symbols(model: Model, others: Iterable[str]) -> Model:
    trees = [*(variable.distribution for variable in model.variables.values()), *model.assumptions]
    names = (
        *names_in(*trees),
        *model.counts.values(),
        *model.constants,
        *names_in(*model.formulas.values()),
        *others,
    )
    ignored = {*model.variables, *model.counts, *model.formulas}
    return replace(model, symbols=tuple(name for name in dict.fromkeys(names) if name not in ignored))
