"""What a model, given in a comment or on the command line, says."""

import re
from collections.abc import Iterable, Iterator

from symbayes.checker.knowledge.facts import BEFORE_ALL, Definition, Facts, Given, Independence, Law
from symbayes.checker.knowledge.steps import Step
from symbayes.errors import Source
from symbayes.expr import tree
from symbayes.expr.build import number
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Index, Name, Node, Relation
from symbayes.model.problems import pose
from symbayes.model.ranges import domain_of, requirements
from symbayes.model.reading import read_model
from symbayes.model.structure import Model


def learn_model(facts: Facts, source: Source) -> None:
    model = facts.model = read_model(source)
    asked = [query for query in model.queries if query.ask.at is not None]
    facts.query = (asked[0].inner or asked[0]) if len(asked) == 1 else None
    for variable in model.variables.values():
        facts.laws.append(Law(variable.name, variable.index, variable.distribution, BEFORE_ALL))
        for part in tree.walk(variable.distribution):
            facts.shapes.seed(part)
        if variable.index:
            _learn_lengths(facts, model, Index(Name(variable.name), (Name(variable.index),)))
            _learn_lengths(facts, model, variable.distribution)
    for name in (*model.symbols, *model.variables):
        facts.domains[name] = domain = domain_of(model, name)
        facts.shapes.ranks[name] = max(facts.shapes.rank(name), domain.axes + (name in facts.shapes.indexed))
    facts.bounds += [(BEFORE_ALL, bound) for bound in requirements(model)]
    facts.independences += filter(None, map(independence_in, model.assumptions))
    for name, value in dict(_values(facts, model)).items():
        head, body = (
            value.operands
            if _is_entry_formula(name, value) and isinstance(value, Relation)
            else (Name(name), value)
        )
        facts.define(Definition(head, (body,), BEFORE_ALL, observed=name in model.variables))
        if isinstance(body, tree.Vector):
            rows = body.items[0].items if body.items and isinstance(body.items[0], tree.Vector) else None
            facts.shapes.declare(name, *(number(len(items)) for items in (body.items, rows) if items))


def _is_entry_formula(name: str, value: Node) -> bool:
    return (
        isinstance(value, Relation)
        and isinstance(left := value.operands[0], Index)
        and left.base == Name(name)
    )


def _values(facts: Facts, model: Model) -> Iterator[tuple[str, Node]]:
    yield from model.constants.items()
    yield from model.formulas.items()
    yield from ((name, query.ask) for name, query in model.estimates.items())
    for query in (query.inner or query for query in model.queries if query.ask.at is not None):
        problem = pose(model, query)
        yield from (item for item in problem.values.items() if item[0] not in model.formulas)
        yield from query.options.items()
        facts.summaries += (Given(summary, value, BEFORE_ALL) for summary, value in problem.summaries.items())


def _learn_lengths(facts: Facts, model: Model, node: Node) -> None:
    for part in tree.walk(node):
        match part:
            case Index(Name(name), (Name(index), *_)) if index in model.counts:
                facts.shapes.declare(name, Name(model.counts[index]))
                facts.shapes.indexed.add(name)
                facts.shapes.index_letters.add(index)


def restatements(model: Model, steps: Iterable[Step]) -> Iterator[int]:
    """The positions of the steps that are the model's own statements."""
    statements = {_normal(source(statement)) for statement in model.statements}
    for step in steps:
        if (
            step.place == 0
            and _normal(source(Relation((step.left, step.right), (step.relation,)))) in statements
        ):
            yield step.position


def _normal(text: str) -> str:
    return re.sub(r"(?i:choice|density|evidence)", lambda word: word[0].lower(), re.sub(r'[\s*"]', "", text))


def independence_in(node: Node) -> Independence | None:
    if not (isinstance(node, Ask) and node.head == "independent"):
        return None
    return Independence(
        tuple(
            tree.names_in(target)[:1] if isinstance(target, Index) else tree.names_in(target)
            for target in node.targets
        ),
        tree.names_in(*node.given),
    )
