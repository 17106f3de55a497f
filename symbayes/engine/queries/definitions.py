"""A derived query, from the answers to the queries in its definition."""

from collections.abc import Mapping

from symbayes.answer import Answer, answer_of, numeric_answer
from symbayes.engine.statistics import Filled, Numbers
from symbayes.engine.substitution import work_out
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, from_floats, is_infinite, known
from symbayes.expr.literals import rounded_node
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Name, Node, Relation, Vector
from symbayes.model.structure import Problem, Query
from symbayes.plan.queries.definitions import ByDefinition
from symbayes.plan.rule import Solution
from symbayes.plan.substitution import Inputs

_FLOAT_DIGITS = 17


def solve_by_definition(problem: Problem, answers: Mapping[Ask, Answer]) -> Solution:
    """The solution, whose plan goes on from those of the `answers` to the query's parts."""
    query = problem.query
    assert query.definition is not None
    results: dict[Node, Node] = {ask: _as_formula(ask, answer) for ask, answer in answers.items()}
    rounded: dict[Node, Value] = {
        ask: from_floats(known(answer.value)) for ask, answer in answers.items() if answer.exact is None
    }
    filled, inputs = Numbers(problem).fill(tree.replace_parts(query.definition, results))
    inputs = Inputs(inputs.values, {**inputs.rounded, **rounded})
    result = work_out(None, Filled(filled, inputs))
    if is_infinite(result.value):
        raise Refusal(f"{query.kind} has no finite value here", f"It is {source(query.definition)}.")
    if result.exact is not None:
        conditions = dict.fromkeys(x for answer in answers.values() for x in answer.conditions)
        answer = answer_of(result.exact, tuple(conditions))
    elif result.value is not None:
        answer = numeric_answer(result.value)
    else:
        raise Unsupported(f"this {query.kind} has no formula in symbols", "Give the symbols numbers.")
    ask = _without_lists(query.ask, query)
    assert isinstance(ask, Ask)
    return Solution((ByDefinition(ask, _without_lists(query.definition, query), result),), answer)


def _as_formula(ask: Ask, answer: Answer) -> Node:
    if not answer.is_one_value or answer.outcomes or answer.support:
        raise Refusal(f"{source(ask)} is not a single value", "Ask for it on its own.")
    return answer.exact or rounded_node(from_floats(known(answer.value)), _FLOAT_DIGITS)


def _without_lists(node: Node, query: Query) -> Node:
    """The formula with the query's lists by their names alone, as the working above it has them."""
    match node:
        case Relation((Name(name) as subject, Vector() as data), ("=",)) if query.values.get(name) == data:
            return subject
    return tree.rebuilt(node, lambda child: _without_lists(child, query))
