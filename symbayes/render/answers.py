"""What surrounds the working: the model before it; then the answer, when it holds, and what it means."""

from collections.abc import Iterator, Sequence
from math import isinf

from symbayes.answer import Answer, Numeric
from symbayes.derivation import Derivation, Item, Note, Role, Step
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.forms import FORMS
from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.build import neg, rational, relation
from symbayes.expr.latex import latex, math
from symbayes.expr.numbers import approximation, decimal, is_readable, places_needed
from symbayes.expr.tree import Node, Vector
from symbayes.model.structure import Model
from symbayes.render.prose import escaped

_LONGEST_LIST = 12
_LONGEST_DISPLAY = 150
_KEPT = 4
_DOTS = tree.Label("…")


def declarations(model: Model) -> Iterator[Item]:
    """The model in mathematics, and what its families mean."""
    for statement in map(shortened, model.statements):
        assert isinstance(statement, tree.Relation)
        yield Step(statement.operands[0], statement.operators[0], statement.operands[1], role=Role.DEFINITION)
    if model.assumptions:
        yield Note(f"Assume that {' and '.join(map(math, model.assumptions))}.")
    parts = (part for variable in model.variables.values() for part in tree.walk(variable.distribution))
    used = dict.fromkeys(part.family for part in parts if isinstance(part, tree.Dist))
    if conventions := [(FORMS.get(name) or FAMILIES[name]).convention for name in used]:
        yield Note(" ".join(f"{escaped(convention)}." for convention in conventions))


def worked(derivation: Derivation, targets: Sequence[Node] = ()) -> tuple[Item, ...]:
    """The working, then the answer on a line of its own, then the closing words.

    The `targets` of the query name the parts of an answer that is a table or a list.
    """
    stated = _stated(derivation.answer, targets)
    return (*derivation.items, *([Note(f"**Answer:** {stated}")] if stated else []), *closing(derivation))


def closing(derivation: Derivation) -> tuple[Note, ...]:
    conditions = in_prose([math(condition) for condition in derivation.answer.conditions])
    return tuple(
        Note(text) for text in (conditions and f"This holds when {conditions}.", derivation.meaning) if text
    )


def shortened(node: Node) -> Node:
    """With dots for the middle of each long list."""
    if isinstance(node, Vector) and len(node.items) > _LONGEST_LIST:
        first = node.items[0]
        dots = Vector((_DOTS,) * len(first.items)) if isinstance(first, Vector) else _DOTS
        node = Vector((*node.items[:_KEPT], dots, node.items[-1]))
    return tree.rebuilt(node, shortened)


def _stated(answer: Answer, targets: Sequence[Node]) -> str:
    if answer.ties:
        return in_prose([math(tie) for tie in answer.ties[:_LONGEST_LIST]], "or") + ", which tie"
    exact, value = answer.exact, answer.value
    if answer.outcomes and isinstance(exact, Vector):
        if len(answer.outcomes) > _LONGEST_LIST or not _is_short(exact):
            return ""
        subject = targets[0] if len(targets) == 1 else Vector(tuple(targets))
        outcomes = [relation(subject, "=", outcome) if targets else outcome for outcome in answer.outcomes]
        pairs = zip(outcomes, exact.items, strict=True)
        return in_prose([f"{math(chance)} for {math(outcome)}" for outcome, chance in pairs])
    if len(targets) > 1 and (parts := _parts(answer, len(targets))):
        named = zip(parts, targets, strict=True)
        return in_prose([f"{_stated(part, ())} for {math(target)}" for part, target in named])
    if exact is None or not _is_short(exact):
        return "" if value is None else f"about {math(shortened(_rounded(value)))}"
    forms, fraction = [latex(shortened(exact))], rational(exact)
    if fraction is not None and places_needed(fraction, 4) is not None:
        return _chained([*forms, latex(decimal(fraction))], "=")
    if value is not None and not isinstance(exact, tree.Dist) and not _is_whole(value):
        forms.append(latex(shortened(_rounded(value))))
    return _chained(forms, r"\approx")


def _parts(answer: Answer, count: int) -> list[Answer]:
    """The answer for each of several targets, if it is a list of so many."""
    exacts = answer.exact.items if isinstance(answer.exact, Vector) else (None,) * count
    values = answer.value if isinstance(answer.value, tuple) else (None,) * count
    is_list = isinstance(answer.exact, Vector) or isinstance(answer.value, tuple)
    return list(map(Answer, exacts, values)) if is_list and len(exacts) == len(values) == count else []


def _chained(forms: Sequence[str], sign: str) -> str:
    chain = f" {sign} ".join(dict.fromkeys(forms))
    return (
        rf"$\displaystyle {chain}$" if r"\frac" in chain and len(chain) < _LONGEST_DISPLAY else f"${chain}$"
    )


def _is_short(node: Node) -> bool:
    return all(is_readable(part.value) for part in tree.walk(node) if isinstance(part, tree.Num))


def _is_whole(value: Numeric) -> bool:
    return all(map(_is_whole, value)) if isinstance(value, tuple) else isinf(value) or value % 1 == 0


def _rounded(value: Numeric) -> Node:
    if isinstance(value, tuple):
        return Vector(tuple(map(_rounded, value)))
    if isinf(value):
        return tree.Constant("inf") if value > 0 else neg(tree.Constant("inf"))
    return approximation(value)
