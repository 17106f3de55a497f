"""Change one thing in a derivation that the engine wrote, and see what the checker makes of it.

Whether a change alters the value is decided by the oracle, which shares no judging code with the checker.
"""

from dataclasses import replace
from pathlib import Path

from symbayes.checker.judge import judge
from symbayes.checker.reading.read import read_document
from symbayes.derivation import Role, Step
from symbayes.errors import Disagreement, Source, SymbayesError
from symbayes.expr import tree
from symbayes.expr.build import ONE, TWO, add, neg
from symbayes.model.problems import pose, problem_text
from symbayes.model.reading import read_model
from symbayes.render.answers import worked
from symbayes.render.report import Report, Section
from symbayes.solving import solve
from symbayes.verify.oracle.confirm import Oracle

MODELS = (Path(__file__).parent / "derivations" / "models.list").read_text().splitlines()


def places(node, path=()):
    """Each part that is arithmetic, with the way to it. What a probability is about is left alone."""
    yield path, node
    if isinstance(
        node,
        tree.Add
        | tree.Neg
        | tree.Mul
        | tree.Div
        | tree.Pow
        | tree.Call
        | tree.Vector
        | tree.Dist
        | tree.Reduction,
    ):
        for position, child in enumerate(tree.children(node)):
            if not (isinstance(node, tree.Reduction) and position) and child is not getattr(
                node, "point", None
            ):
                yield from places(child, (*path, position))


def with_part(node, path, new):
    if not path:
        return new
    positions = iter(range(10**6))
    return tree.rebuilt(
        node, lambda child: with_part(child, path[1:], new) if next(positions) == path[0] else child
    )


def faults(node):
    """A sign, an exponent, an index or a factor."""
    match node:
        case tree.Add(terms):
            for k in range(1, len(terms)):
                if terms[k] != tree.Constant("const"):
                    yield tree.Add((*terms[:k], neg(terms[k]), *terms[k + 1 :]))
        case tree.Neg(operand):
            yield operand
        case tree.Pow(base, exponent):
            yield tree.Pow(base, add(exponent, ONE))
        case tree.Reduction(low=low) if low == ONE:
            yield replace(node, low=TWO)
        case tree.Index(base, (tree.Name(),)):
            yield tree.Index(base, (ONE,))
        case tree.Mul(factors):
            yield replace(node, factors=(TWO, *factors))
            for k in range(len(factors)):
                rest = (*factors[:k], *factors[k + 1 :])
                yield replace(node, factors=rest) if rest[1:] else rest[0]
        case tree.Div(top, bottom):
            yield tree.Div(top, tree.Mul((TWO, bottom), spaced=True))


def rewritings(node):
    """The same value, written another way."""
    match node:
        case tree.Add(terms) if tree.Constant("const") not in terms:
            yield tree.Add(terms[::-1])
        case tree.Div(top, bottom) if top != ONE:
            yield tree.Mul((tree.Div(ONE, bottom), top), spaced=True)
        case tree.Call("sqrt", (inner,)):
            yield tree.Pow(inner, tree.Div(ONE, TWO))
        case tree.Call("exp", (inner,)):
            yield tree.Pow(tree.Constant("e"), inner)


class Worked:
    def __init__(self, text):
        model = read_model(text)
        self.problem = pose(model, model.queries[0])
        self.derivation = solve(self.problem)
        self.verdicts = self.checked(self.derivation)

    def written(self, derivation, format="tex"):
        section = Section(
            "Result", worked(derivation, self.problem.query.targets), problem_text(self.problem)
        )
        return Report("Derivation", (section,)).written(format, 100)

    def checked(self, derivation, format="tex"):
        return judge(read_document(Source(f"derivation.{format}", self.written(derivation, format))))

    def changes(self, rule):
        """Each derivation with one part of one right side changed, and the place of that step."""
        items = self.derivation.items
        for at, step in enumerate(items):
            if isinstance(step, Step) and step.role is not Role.DEFINITION:
                for path, part in places(step.right):
                    for new in rule(part):
                        changed = replace(step, right=with_part(step.right, path, new))
                        yield at, replace(self.derivation, items=(*items[:at], changed, *items[at + 1 :]))

    def is_refuted(self, at, changed):
        """Where the problem has numbers, the change must alter the value at those."""
        step = replace(changed.items[at], with_numbers=bool(self.problem.values))
        try:
            Oracle().confirm(self.problem, replace(changed, items=(*changed.items[:at], step)))
        except Disagreement:
            return True
        except SymbayesError:
            return False
        return False

    def caught(self, changed):
        """Whether the first wrong step is the changed one, and the verdict on that one."""
        verdicts = self.checked(changed)
        pairs = zip(verdicts, self.verdicts, strict=False)
        altered = next(
            (
                new
                for new, old in pairs
                if new.at.text.split() != old.at.text.split() and new.right != old.right
            ),
            None,
        )
        return altered is not None and altered is next(
            (v for v in verdicts if v.verdict == "wrong"), None
        ), altered
