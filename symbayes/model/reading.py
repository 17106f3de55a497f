"""A model from its text."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from symbayes.errors import InputError, Refusal, Source
from symbayes.model import counting, distributions
from symbayes.model.expanding import check_labels, expanded, resolved
from symbayes.model.noise import with_observed_formulas
from symbayes.model.queries import query_from, usual_queries
from symbayes.model.structure import Model, Variable
from symbayes.notation import tree
from symbayes.notation.parser import parse_model
from symbayes.notation.plain import source as as_source
from symbayes.notation.tree import Ask, Dist, Index, Name, Node, Relation, Statement, Vector, names_in

MOST_STATEMENTS = 2_000
_DEEPEST = 150
_LARGEST_FORMULA = 50_000


def read_model(source: Source | str, declared: Collection[str] = ()) -> Model:
    """`declared` are names that will be given numbers from outside, and so are not labels.

    A model with no `find` has the usual queries about its parameters.
    """
    source = Source("model", source) if isinstance(source, str) else source
    statements = parse_model(source, distributions.family_names())
    for statement in statements:
        _check_depth(statement.node)
    statements = _with_numbered_names(statements)
    if len(statements) > MOST_STATEMENTS:
        raise Refusal(f"the model is larger than the limit of {MOST_STATEMENTS:,} statements", at=source.name)
    plain = [_declaration(statement.node) for statement in statements if not statement.keyword]
    finds = [statement for statement in statements if statement.keyword == "find"]
    heads = _heads(plain)
    outcomes = [o for line in plain for o in distributions.outcomes_listed(line) if isinstance(o, Name)]
    labels = frozenset(names_in(*outcomes)) - {*heads, *declared, *_given_values(finds)}
    written = [resolved(line, labels, {*heads, *declared}) for line in plain]
    model = Model(
        source, {}, {}, {}, {}, (), {}, (), labels, tuple(written), (), declared=frozenset(declared)
    )
    written, shifted = with_observed_formulas(written, [s.node for s in statements if s.keyword])
    model = replace(model, shifted=tuple(shifted))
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
    raise Refusal(f"this is nested past the limit of {_DEEPEST} levels", remedy, node.at)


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


def _declaration(node: Node) -> Node:
    match node:
        case Relation((Name(), Dist()), ("=",)):
            raise InputError("a distribution follows ~, not =", "Write name ~ Family(...).", node.at)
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
        cycle = error.args[1]
        remedy = "Each name must be defined from others that do not depend on it."
        cause = f"{' and '.join(cycle[1:])} " + ("depend on each other" if cycle[2:] else "depends on itself")
        raise InputError(cause, remedy, places[cycle[0]].at) from None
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
                raise Refusal(f"{name}, written out, is larger than the limit", "Simplify it.", left.at)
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
        own_density = all(
            isinstance(leaf, Dist) and leaf.family == "Density"
            for leaf in tree.leaves(distribution)
            if name in names_in(leaf)
        )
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
        check_labels(model, variable.distribution)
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
