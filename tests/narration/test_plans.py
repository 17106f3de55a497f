"""Plans hold mathematics and no words, and reach a marker's milestones."""

from dataclasses import fields, is_dataclass

import pytest
from narration.test_snapshots import MODELS

from symbayes.expr.build import number
from symbayes.expr.plain import source
from symbayes.expr.tree import Node
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.plan.rule import Milestone
from symbayes.solving import Solver, solve


def posed(text, **numbers):
    model = read_model(text)
    return pose(model, model.queries[0], numbers)


def leaves(value):
    if isinstance(value, Node):
        return
    if is_dataclass(value):
        for field in fields(value):
            yield from leaves(getattr(value, field.name))
    elif isinstance(value, dict):
        yield from leaves(tuple(value.items()))
    elif isinstance(value, tuple | list):
        for part in value:
            yield from leaves(part)
    else:
        yield value


@pytest.mark.parametrize("name", MODELS)
def test_a_plan_has_no_phrase_and_no_sympy(name):
    derivation = solve(posed(MODELS[name]))
    assert derivation.plan
    for leaf in leaves(derivation.plan):
        assert not type(leaf).__module__.startswith(("sympy", "symbayes.engine"))
        assert not (isinstance(leaf, str) and " " in leaf)


def test_the_milestones_of_an_estimate_are_a_rubric():
    reached = dict(solve(posed("k ~ Binomial(n, theta); find mle(theta | k)")).milestones)
    assert list(reached) == [
        Milestone.LIKELIHOOD,
        Milestone.LOGARITHM,
        Milestone.DERIVATIVE,
        Milestone.SOLUTION,
        Milestone.SECOND_ORDER,
    ]
    assert source(reached[Milestone.SOLUTION].right) == "k/n"


def test_versions_share_their_general_steps_only_within_one_solver():
    model = read_model("k ~ Binomial(n, theta); find mle(theta | k)")
    problems = [pose(model, model.queries[0], {"n": number(10), "k": number(k)}) for k in (3, 7)]
    solver = Solver()
    first, second = (solver.solve(problem).steps for problem in problems)
    assert first[0] is second[0] and first[-1] is not second[-1]
    assert solve(problems[0]).steps[0] is not first[0]
