"""A query from its tree: what is asked for, and what each condition means."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.errors import InputError, Source, did_you_mean
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO, rational
from symbayes.expr.plain import source as as_source
from symbayes.expr.tree import Ask, Call, Index, Name, Node, Relation, Statement, Vector, names_in
from symbayes.model.dependence import check_data_reach
from symbayes.model.expanding import expanded
from symbayes.model.names import check_query_names
from symbayes.model.ranges import domain_of
from symbayes.model.structure import SUMMARIES, Model, Query
from symbayes.model.typechecking import checked_query
from symbayes.parsing.parser import parse_model
from symbayes.queries import QUERIES, About, asks_in, definition_of, traits_of

METHODS = ("formula", "odds", "tree", "table")
_SYNONYMS = {"probability": "P", "expectation": "E", "mean": "E", "variance": "Var", "mode": "map"}


def read_query(model: Model, source: Source | str) -> Query:
    """A query on its own, with or without the word `find`."""
    source = Source("query", source) if isinstance(source, str) else source
    bare = not source.text.lstrip().startswith("find ")
    declared = {*model.scope.types, *model.scope.symbols, *model.declared, *model.labels}
    statements = parse_model(replace(source, text="find " + source.text) if bare else source, (), declared)
    if len(statements) != 1:
        raise InputError("one query is needed here", "Write, say, P(sick | positive).", source.name)
    query = query_from(model, replace(statements[0], node=checked_query(model.scope, statements[0].node)))
    check_query_names(model, query)
    check_data_reach(model, query)
    return query


def query_from(model: Model, statement: Statement) -> Query:
    ask, by = statement.node, statement.by
    if not isinstance(ask, Ask):
        word = (ask.at.text if ask.at else "").split("(")[0].strip()
        guess = _SYNONYMS.get(word.lower(), word)
        remedy = did_you_mean(guess, QUERIES, f"The queries are {', '.join(QUERIES)}.")
        raise InputError("this is not a query", remedy, ask.at)
    if by is not None and by.text not in METHODS:
        remedy = did_you_mean(by.text, METHODS, f"Choose from {', '.join(METHODS)}.")
        raise InputError(f"there is no working called {by.text}", remedy, by.at)
    query = Query(
        ask, ask.at.text if ask.at else as_source(ask), ask.head, (), method=by.text if by else None
    )
    if query.traits.about is About.QUERY:
        return _about_a_query(model, query)
    if at_a_point := _at_a_point(model, query):
        return at_a_point
    targets, conditions = _targets_and_conditions(model, ask)
    query = _with_conditions(model, replace(query, targets=targets), conditions)
    if ask.head in ("p", "posterior"):
        query = replace(query, kind="P" if all(isinstance(t, Relation) for t in targets) else "posterior")
    _check_targets(model, query)
    if traits_of(ask.head).about is About.EVENT:
        query = replace(query, targets=tuple(_without_width(model, target) for target in query.targets))
    return _with_definition(model, query)


def definition_in(model: Model, ask: Ask) -> Node | None:
    """The ask as a formula in other queries, or None if it is not derived."""
    return definition_of(ask, lambda name: name in model.variables or name in model.scope.random)


def _with_definition(model: Model, query: Query) -> Query:
    if (definition := definition_in(model, query.ask)) is None:
        return query
    parts = {
        ask: query_from(model, Statement("", checked_query(model.scope, replace(ask, at=query.ask.at))))
        for ask in asks_in(definition)
    }
    return replace(query, definition=definition, parts=parts)


def _without_width(model: Model, event: Node) -> Node:
    """For a continuous θ, the event θ = c is c ≤ θ ≤ c: it has a probability, where p(θ = c) is a density."""
    match event:
        case tree.Or():
            return tree.rebuilt(event, lambda part: _without_width(model, part))
        case Relation((Name(name) as subject, value), ("=",)) if name in model.variables:
            if not (model.variables[name].discrete or isinstance(value, Vector)):
                return Relation((value, subject, value), ("<=", "<="), at=event.at)
    return event


def _about_a_query(model: Model, query: Query) -> Query:
    match query.ask:
        case Ask(_, (Ask() as inner, symbol), ()):
            return replace(
                query, targets=(expanded(model, symbol),), inner=query_from(model, Statement("", inner))
            )
    remedy = f"Write, say, {query.kind}(map(theta | k), n)."
    raise InputError(f"{query.kind} takes a query and a symbol", remedy, query.ask.at)


def _at_a_point(model: Model, query: Query) -> Query | None:
    """`likelihood(p = 0.5 | k)` and `loss(w | y, w = [1, 2])` ask for the value of a function."""
    ask = query.ask
    is_density = ask.head in ("p", "posterior")
    if not (is_density or query.traits.is_function):
        return None
    settings = {node: pair for node in (*ask.targets, *ask.given) if (pair := _setting(model, node))}
    targets = [target for target in ask.targets if target not in settings]
    targets = targets or [Name(settings[target][0], at=target.at) for target in ask.targets]
    point = {name: value for name, value in settings.values() if Name(name) in targets}
    causes = {p for v in model.variables.values() for p in v.parents if not model.variables[p].discrete}
    if not point or (is_density and not (point.keys() <= causes and settings.keys() >= {*ask.targets})):
        return None
    given = (node for node in (*ask.targets, *ask.given) if node in settings or node in ask.given)
    rest = tuple(node for node in given if node not in settings or settings[node][0] not in point)
    if ask.head == "likelihood" and all(n in model.variables and model.variables[n].discrete for n in point):
        # One hypothesis of several: its likelihood is the chance of the data under it.
        held = tuple(node for node, (name, _) in settings.items() if name in point)
        return replace(query_from(model, Statement("", Ask("P", rest, held, at=ask.at))), ask=ask)
    inner = query_from(model, Statement("", replace(ask, targets=tuple(targets), given=rest)))
    return replace(query, kind="value", targets=tuple(map(Name, point)), values=point, inner=inner)


def _setting(model: Model, node: Node) -> tuple[str, Node] | None:
    match node:
        case Relation((Name(name), value), ("=",)) if not _random_in(model, value):
            return name, expanded(model, value)
    return None


def _targets_and_conditions(model: Model, ask: Ask) -> tuple[tuple[Node, ...], list[Node]]:
    """Values for symbols and options are conditions, on whichever side of the bar they stand."""
    targets: list[Node] = []
    conditions: list[Node] = []
    for target in (expanded(model, node) for node in ask.targets):
        setting = isinstance(target, Relation) and not _random_in(model, target)
        (conditions if setting or ask.head == "evidence" else targets).append(target)
    for condition in (expanded(model, node) for node in ask.given):
        conditions += condition.operands if isinstance(condition, tree.And) else [condition]
    for node in (*targets, *conditions):
        if inner := next((part for part in tree.walk(node) if isinstance(part, Ask)), None):
            remedy = "Write its formula instead, or give it a name first: estimate = mle(...)."
            raise InputError(f"a query cannot stand inside {ask.head}(...)", remedy, inner.at)
    return tuple(targets), conditions


def _random_in(model: Model, node: Node) -> bool:
    return any(name in model.variables for name in names_in(node))


def _check_known(model: Model, node: Node, options: tuple[str, ...] = ()) -> None:
    known = (*model.variables, *model.symbols, *model.counts, *model.declared, *options)
    for part in tree.walk(node):
        if isinstance(part, Name) and part.text not in known:
            counts = " or ".join(f"count({name})" for name, v in model.variables.items() if v.index)
            declare = (
                f"Say whose size it is: {counts}." if part.text == "n" and counts else "Declare it first."
            )
            remedy = did_you_mean(part.text, (*known, *model.formulas), declare)
            raise InputError(f"{part.text} is not defined in the model", remedy, part.at)


def _with_conditions(model: Model, query: Query, conditions: list[Node]) -> Query:
    observed: dict[str, None] = {}
    values: dict[str, Node] = {}
    summaries: dict[Call, Node] = {}
    events: list[Node] = []
    options: dict[str, Node] = {}
    allowed = tuple(option.name for option in query.traits.options)
    introduced = tuple(
        name for c in conditions if isinstance(c, Relation) for name in names_in(c.operands[-1])
    )
    for condition in conditions:
        subject, value = _subject_and_value(model, condition)
        if isinstance(subject, Name) and subject.text in allowed and value is not None:
            _check_one_value(condition, subject, options.setdefault(subject.text, value), value)
        elif isinstance(subject, Name) and value is not None and subject.text in values:
            _check_one_value(condition, subject, values[subject.text], value)
        elif isinstance(subject, Name) and _is_followed(model, query, subject, value):
            events.append(condition)
        elif isinstance(subject, Name):
            _check_known(model, subject, (*allowed, *introduced, *names_in(*query.targets)))
            observed |= {subject.text: None} if subject.text in model.variables else {}
            values |= {} if value is None else {subject.text: _shaped(model, subject, value)}
        elif isinstance(subject, Call) and value is not None:
            _check_one_value(condition, subject, summaries.setdefault(subject, value), value)
            observed |= dict.fromkeys(name for name in names_in(subject) if name in model.variables)
        else:
            _check_known(model, condition.operands[0] if isinstance(condition, Relation) else condition)
            if not _random_in(model, condition):
                remedy = "Give a symbol its value by name = value, or narrow it with `assume`."
                raise InputError("this condition is about no random variable", remedy, condition.at)
            events.append(condition)
    return replace(
        query,
        observed=tuple(observed),
        values=values,
        summaries=summaries,
        events=tuple(events),
        options=options,
    )


def _check_one_value(condition: Node, subject: Node, earlier: Node, value: Node) -> None:
    if earlier != value:
        cause = f"the evidence is impossible: {as_source(subject)} is given two values"
        raise InputError(cause, "Keep one of them.", condition.at)


def _is_followed(model: Model, query: Query, sample: Name, data: Node | None) -> bool:
    """Whether a later draw is asked about, as in E(x[3] | x = [1, 2]). The data are then the first draws."""
    variable = model.variables.get(sample.text)
    if not (variable and variable.index and isinstance(data, Vector)):
        return False
    parts = (part for target in query.targets for part in tree.walk(target))
    places = (rational(part.indices[0]) for part in parts if isinstance(part, Index) and part.base == sample)
    return any((place or 0) > len(data.items) for place in places)


def _subject_and_value(model: Model, condition: Node) -> tuple[Node | None, Node | None]:
    """The name or summary that a condition fixes, and at what. Neither, for any other event."""

    def is_single_yes_no(name: str) -> bool:
        return name in model.variables and model.variables[name].yes_no and not model.variables[name].index

    match condition:
        case Name(name):
            return condition, ONE if is_single_yes_no(name) else None
        case tree.Not(Name(name) as subject) if is_single_yes_no(name):
            return subject, ZERO
        case Relation((left, right), ("=",)):
            if not names_in(left):
                left, right = right, left
            if _random_in(model, right):
                return None, None
            if isinstance(left, Name):
                return left, right
            sequences = [
                name for name in names_in(left) if name in model.variables and model.variables[name].index
            ]
            if isinstance(left, Call) and left.name in SUMMARIES and sequences:
                return _without_indices(model, left), right
    return None, None


def _without_indices(model: Model, node: Node) -> Node:
    """`sum(x[i]^2)` is `sum(x^2)`."""
    match node:
        case Index(base, (Name(index),)) if index in model.counts or index == "i":
            return base
    return tree.rebuilt(node, lambda child: _without_indices(model, child))


def _shaped(model: Model, name: Name, value: Node) -> Node:
    variable = model.variables.get(name.text)
    if variable is None:
        return value
    if variable.index and not isinstance(value, Vector | Name):
        return Vector((value,), at=value.at)
    return value


def _check_targets(model: Model, query: Query) -> None:
    ask, kind = query.ask, query.kind
    if not query.targets and (kind != "evidence" or not (query.observed or query.events)):
        raise InputError(f"{kind} needs something to ask about", "Name a variable of the model.", ask.at)
    if kind == "independent" and len(query.targets) != 2:
        raise InputError("independent compares two variables", "Write independent(A, B | ...).", ask.at)
    if kind == "decide" and len(query.options) != 2:
        remedy = "Add, say, false_positive = 9, false_negative = 1."
        raise InputError("decide needs the cost of each kind of error", remedy, ask.at)
    for target in query.targets:
        subject = (
            target.operands[0] if isinstance(target, Relation) and names_in(target.operands[0]) else target
        )
        if not (isinstance(target, Relation) and _random_in(model, target)):
            _check_known(model, subject)
        if not (_random_in(model, target) or (query.traits.has_unknowns and names_in(target))):
            remedy = f"Give it a prior: {as_source(target)} ~ ..."
            raise InputError(f"{as_source(target)} is not random, so it has no {kind}", remedy, target.at)


def usual_queries(model: Model) -> tuple[Query, ...]:
    """The report on a model's parameters, given all that depends on them."""
    return tuple(query_from(model, Statement("find", ask)) for ask in _usual_asks(model))


def _usual_asks(model: Model) -> Iterator[Ask]:
    parents = {parent for variable in model.variables.values() for parent in variable.parents}
    leaves = [variable for name, variable in model.variables.items() if name not in parents]
    data = tuple(Name(variable.name) for variable in leaves)
    roots = [
        variable for name, variable in model.variables.items() if name in parents and not variable.parents
    ]
    for root in roots:
        heads = ("map",) if root.index else ("P", "odds") if root.yes_no else ("posterior", "map")
        yield from (Ask(head, (Name(root.name),), data) for head in heads)
        if not (root.index or root.discrete):
            yield from (Ask(head, (Name(root.name),), data) for head in ("E", "mle"))
    if roots or not leaves:
        return
    distributions = [variable.distribution for variable in leaves]
    covariates = {part.base for d in distributions for part in tree.walk(d) if isinstance(part, Index)}
    fixed = {*model.constants, *model.estimates, *model.counts, *model.variables}
    free = [
        Name(name) for name in names_in(*distributions) if name not in fixed and Name(name) not in covariates
    ]
    if unknown := tuple(name for name in free if not domain_of(model, name.text).whole):
        yield from (Ask(head, unknown, data) for head in ("likelihood", "mle"))
    else:
        yield from (Ask(head, (name,)) for name in data for head in ("E", "Var"))
