"""What a known mistake is: a name, a sentence of feedback, and a faulty way to rewrite a tree.

To add one, write a function under one of the decorators here, in a module that catalogue.py imports. It
yields nothing where it does not apply. Of two mistakes that give one answer, the earlier is named.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from symbayes.expr.tree import Node, names_in
from symbayes.mistakes.asked import Asked


@dataclass(frozen=True)
class Mistake:
    """`feedback` is plain text, and gives no answer away."""

    name: str
    feedback: str


@dataclass(frozen=True)
class LineContext:
    """What is known of the line that a node stands in.

    `targets` are the parameters. The line is `proportional` if it is joined on by ∝, and
    `differentiated` if it is a derivative by the targets that has been worked out.
    """

    targets: Collection[str] = ()
    proportional: bool = False
    differentiated: bool = False

    def varies(self, node: Node) -> bool:
        return any(name in self.targets for name in names_in(node))


QuantityRule = Callable[[Asked], Iterable[Node]]
FormulaRule = Callable[[Node, LineContext], Iterable[Node]]

QUANTITY_RULES: dict[str, list[tuple[Mistake, QuantityRule]]] = {}
FORMULA_RULES: list[tuple[Mistake, FormulaRule]] = []
MODEL_RULES: list[tuple[Mistake, FormulaRule]] = []


def of_quantity(heads: str, name: str, feedback: str) -> Callable[[QuantityRule], QuantityRule]:
    """A wrong way to work out the queries in `heads`, in terms of other queries. The commonest go first."""

    def register(rule: QuantityRule) -> QuantityRule:
        for head in heads.split():
            QUANTITY_RULES.setdefault(head, []).append((Mistake(name, feedback), rule))
        return rule

    return register


def of_formula(name: str, feedback: str, *, in_models: bool = False) -> Callable[[FormulaRule], FormulaRule]:
    """A wrong way to rewrite one node. `in_models` applies it to a model's distributions as well."""

    def register(rule: FormulaRule) -> FormulaRule:
        FORMULA_RULES.append((Mistake(name, feedback), rule))
        if in_models:
            MODEL_RULES.append((Mistake(name, feedback), rule))
        return rule

    return register
