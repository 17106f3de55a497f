"""Derivations written by hand, right or wrong, for the oracle to judge. No engine is involved."""

from dataclasses import replace

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Role, Step
from symbayes.expr import tree
from symbayes.model.distributions import family_names
from symbayes.model.expanding import expanded
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.parsing.parser import parse_expression
from symbayes.verify.oracle.confirm import Oracle, confirm_working


def posed(text):
    model = read_model(text)
    return pose(model, model.queries[0])


def formula(text):
    """The model language, with `const`, a function `L`, and ways to type p(x), d/dx, ∫, ∑ and argmax."""

    def special(node):
        node = tree.rebuilt(node, special)
        match node:
            case tree.Name("const"):
                return tree.Constant("const")
            case tree.Dist("D", (body, variable)):
                return tree.Derivative(body, variable)
            case tree.Dist("Int", args):
                return tree.Integral(*args)
            case tree.Dist("Sum", (body, index)):
                return tree.Reduction("sum", body, index)
            case tree.Dist("Argmax", (body, variable)):
                return tree.Extremum("argmax", body, (variable,))
            case tree.Dist("Dens", args):
                return tree.Ask("p", args)
            case tree.Dist("L", args):
                return tree.Apply(tree.Name("L"), args)
        return node

    return special(
        parse_expression(text, families=[*family_names(), "D", "Int", "Sum", "Argmax", "Dens", "L"])
    )


def judge(text, exact, *, value=None, kind=None, steps=(), **lists):
    """`lists` are the answer's conditions, ties, outcomes and support."""
    problem = posed(text)

    def read(part):
        return expanded(problem.model, formula(part))

    answer = Answer(exact and read(exact), value, kind=kind)
    answer = replace(answer, **{name: tuple(map(read, parts)) for name, parts in lists.items()})
    Oracle().confirm(problem, Derivation(tuple(steps), answer))


def step(left, relation, right, role=Role.IDENTITY, with_numbers=False):
    return Step(left and formula(left), relation, formula(right), "", role, with_numbers)


def judge_working(text, *items):
    confirm_working(posed(text), items)
