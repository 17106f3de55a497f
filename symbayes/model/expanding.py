"""What the words in a model stand for: labels, yes and no, and the formulas that names abbreviate."""

from collections.abc import Collection
from dataclasses import replace

from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.tree import Call, Index, Label, Name, Node, Relation
from symbayes.model.structure import Model

TRUTHS = {"yes": ONE, "true": ONE, "no": ZERO, "false": ZERO}


def resolved(node: Node, labels: Collection[str], declared: Collection[str]) -> Node:
    """With labels told from names. Yes and no are 1 and 0, and keep their spelling."""
    if not isinstance(node, Name):
        return tree.rebuilt(node, lambda child: resolved(child, labels, declared))
    if node.text.lower() in TRUTHS and node.text not in declared:
        return replace(TRUTHS[node.text.lower()], text=node.text, at=node.at)
    return Label(node.text, at=node.at) if node.text in labels else node


def expanded(model: Model, node: Node) -> Node:
    """In the model's own terms: labels resolved, formulas written out, and `count(x)` by its name."""
    declared = {*model.variables, *model.constants, *model.formulas, *model.symbols}

    def expand(part: Node) -> Node:
        match part:
            case Call("count", (Name(name),)) if name in model.variables and (count := model.count_of(name)):
                return Name(count, at=part.at)
            case Index(Name(name), (index,)) if isinstance(formula := model.formulas.get(name), Relation):
                head, body = formula.operands[0], formula.operands[-1]
                if isinstance(head, Index) and head.base == part.base:
                    return tree.replace_parts(body, {head.indices[0]: expand(index)})
            case Name(name):
                return model.formulas.get(name) or resolved(part, model.labels, declared)
        return tree.rebuilt(part, expand)

    return expand(node)
