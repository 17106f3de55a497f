"""The closing sentence on what an answer says."""

from math import isinf

from symbayes.answer import Answer
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.build import INFINITY, ONE, ZERO, neg, rational, relation
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation, decimal, percentage, places_needed
from symbayes.expr.tree import Dist, Name
from symbayes.model.structure import Problem, Query
from symbayes.narration.phrases import words_for


def closing_sentence(problem: Problem, answer: Answer) -> str:
    """What the answer says, or nothing where it speaks for itself."""
    query = problem.query
    subject = in_prose([words_for(problem, target) for target in query.targets] or ["the data"])
    opening = opening_for(query)
    match query.kind, answer.value:
        case _, float(value) if isinf(value):
            return ""
        case "posterior", _:
            return _describe_distribution(problem, answer, subject)
        case "P", 0 | 1 if answer.exact in (ZERO, ONE):
            return f"{opening} the probability is exactly {math(answer.exact)}."
        case "P", float(value):
            return f"{opening} the probability is about {math(percentage(value))}."
        case "E", float(value):
            return f"{opening} {subject} is {_describe_value(answer, value)} on average."
        case "Var", float(value):
            return (
                f"{opening} {subject} has a standard deviation of about {math(approximation(value**0.5, 3))}."
            )
        case "bayes_factor", float(value):
            return f"The data multiply the odds by about {math(approximation(value, 3))}."
        case "evidence", _:
            return "This is how probable the data were before they were seen, on average over the prior."
    return ""


def opening_for(query: Query) -> str:
    return "Given the data," if query.observed or query.events else "Before any data,"


def _describe_value(answer: Answer, value: float) -> str:
    exact = rational(answer.exact) if answer.exact else None
    if exact is not None and places_needed(exact, 4) is not None:
        return math(decimal(exact))
    return f"about {math(approximation(value))}"


def _describe_distribution(problem: Problem, answer: Answer, subject: str) -> str:
    target = problem.query.targets[0]
    variable = problem.model.variables.get(target.text) if isinstance(target, Name) else None
    declared = variable.distribution if variable else None
    if isinstance(answer.exact, Dist):
        same = isinstance(declared, Dist) and declared.family == answer.exact.family
        if same and variable and not variable.parents and problem.query.observed:
            return (
                f"The prior is conjugate: the posterior is again {answer.exact.family}, with new parameters."
            )
        return f"This {answer.exact.family} distribution holds all that is known about {subject}."
    if answer.support and answer.support != (neg(INFINITY), INFINITY):
        low, high = answer.support
        span = (
            relation(target, ">=", low)
            if high == INFINITY
            else tree.Relation((low, target, high), ("<=", "<="))
        )
        return f"This holds for {math(span)}; elsewhere the density is 0."
    return ""
