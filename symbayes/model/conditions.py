"""Conditions as people shorten them, written out in full: `die = 5 or 6`, `d in {2, 3}`, `A^c`."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.build import ONE, rational
from symbayes.expr.plain import source
from symbayes.expr.tree import And, Keyword, Name, Node, Not, Or, Range, Relation, Vector
from symbayes.model.expanding import TRUTHS
from symbayes.model.structure import Scope
from symbayes.model.value_types import is_random, type_of

_OR_BEYOND = {
    **dict.fromkeys(["more", "greater", "higher", "above", "over"], ">="),
    **dict.fromkeys(["less", "fewer", "lower", "below", "under"], "<="),
}


def written_out(scope: Scope, node: Node) -> Node:
    """The outermost part of a condition, as comparisons joined by `and`, `or` and `not`."""
    match node:
        case And() | Or():
            return _with_subjects(scope, node)
        case Relation((subject, values), ("∈",)):
            return _membership(scope, node, subject, values)
        case Relation((subject, Range() | Or() as values), ("=" | "!=" as sign,)):
            if _are_values(scope, values):
                listed = values if isinstance(values, Range) else Vector(values.operands)
                member = _membership(scope, node, subject, listed)
                return member if sign == "=" else Not(member, at=node.at)
        case tree.Mul(factors) if all(_is_event(scope, factor) for factor in factors):
            return And(factors, at=node.at)
        case Name(label) | tree.Label(label) if label in scope.owners and label.lower() not in TRUTHS:
            return _by_its_owner(scope, node, label)
    event = _uncomplemented(scope, node)
    return node if event is None else Not(event, at=node.at)


def keyword_as_condition(keyword: Keyword) -> Node:
    """Among arguments `die = 5 or 6` is read as a name and a value. This is it as a condition."""
    value = keyword.value
    if isinstance(value, And | Or):
        first, *others = value.operands
        return replace(value, operands=(keyword_as_condition(replace(keyword, value=first)), *others))
    return Relation((Name(keyword.name, at=keyword.at), value), ("=",), at=keyword.at)


def _is_event(scope: Scope, node: Node) -> bool:
    event = _uncomplemented(scope, node) or node
    return type_of(scope, event).kind == "truth" and is_random(scope, event)


def _uncomplemented(scope: Scope, node: Node) -> Node | None:
    """The event A of A^c, A', Ā or 1 - A."""
    match node:
        case tree.Pow(event, Name("c" | "C" as mark)) if (
            mark not in scope.types and mark not in scope.supplied
        ):
            pass
        case tree.Call("mean", (event,)):
            pass
        case tree.Add((one, tree.Neg(event))) if one == ONE:
            pass
        case Name(name) if name.endswith("_prime") and name not in scope.types:
            event = Name(name.removesuffix("_prime"), at=node.at)
        case _:
            return None
    found = type_of(scope, event)
    return event if found.kind == "truth" and found.axes == 0 else None


def _by_its_owner(scope: Scope, node: Node, label: str) -> Node:
    """A label on its own says that the one variable which can take it does."""
    first, *others = scope.owners[label]
    if others or type_of(scope, Name(first)).axes:
        ways = " or ".join(f"{owner} = {label}" for owner in scope.owners[label])
        raise InputError(f"{label} is an outcome, not a condition", f"Say whose it is: {ways}.", node.at)
    return Relation((Name(first, at=node.at), node), ("=",), at=node.at)


def _are_values(scope: Scope, node: Node) -> bool:
    return not isinstance(node, Or) or all(_is_value(scope, part) for part in node.operands)


def _is_value(scope: Scope, node: Node, subject: Node | None = None) -> bool:
    """Whether this is something that the subject may equal, and no condition of its own."""
    if _uncomplemented(scope, node) or (isinstance(node, tree.Mul) and written_out(scope, node) != node):
        return False
    found = type_of(scope, node)
    if found.kind == "truth":
        return isinstance(node, Name) and node.text not in scope.types
    if subject and isinstance(node, Name) and node.text in scope.owners:
        own = type_of(scope, subject).outcomes
        return own is None or node.text in own
    return True


def _with_subjects(scope: Scope, node: And | Or) -> Node:
    """A value after `or` is another one for the comparison before it."""
    parts: list[Node] = []
    last: Relation | None = None
    for part in node.operands:
        if last and _is_value(scope, part, last.operands[0]):
            parts[-1:] = _with_another_value(scope, node, parts[-1], last, part)
            continue
        parts.append(part)
        last = _with_subject_first(scope, part)
    return type(node)(tuple(parts), at=node.at) if parts[1:] else parts[0]


def _with_subject_first(scope: Scope, node: Node) -> Relation | None:
    """A single comparison, with `6 = die` turned round. None for any other condition."""
    if not isinstance(node, Relation) or node.operators[1:] or "∈" in node.operators:
        return None
    left, right = node.operands
    is_turned = node.operators[0] in ("=", "!=") and is_random(scope, right) and not is_random(scope, left)
    return replace(node, operands=(right, left)) if is_turned else node


def _check_one_draw(scope: Scope, subject: Node, whole: Node) -> None:
    if type_of(scope, subject).axes and not isinstance(subject, Vector):
        name = source(subject)
        remedy = f"Give its data as {name} = [3, 5, 2], or name one entry: {name}[1]."
        raise InputError(f"{name} is a list, so it is unclear which entries are meant", remedy, whole.at)


def _with_another_value(
    scope: Scope, whole: And | Or, before: Node, last: Relation, value: Node
) -> list[Node]:
    """What takes the place of `before`, the part that ends with the comparison `last`."""
    (subject, first), (sign,) = last.operands, last.operators
    if not isinstance(value, Vector):
        _check_one_draw(scope, subject, whole)
    name, both = source(subject), f"{source(first)}, {source(value)}"
    if isinstance(value, Name) and value.text in _OR_BEYOND and not _is_declared(scope, value.text):
        if before == last and sign == "=" and isinstance(whole, Or):
            return [Relation((subject, first), (_OR_BEYOND[value.text],), at=last.at)]
    elif sign == "!=":
        # "Not 1 or 2" means neither: read the other way, it would always hold.
        earlier = before.operands if isinstance(before, And) else (before,)
        return [And((*earlier, Relation((subject, value), ("!=",), at=value.at)), at=whole.at)]
    elif sign == "=" and isinstance(whole, Or):
        return [before, Relation((subject, value), ("=",), at=value.at)]
    elif sign == "=":
        remedy = f"For either value write {name} in {{{both}}}. For two draws, give each a name of its own."
        raise InputError(f"{name} cannot be both {source(first)} and {source(value)}", remedy, whole.at)
    word = "or" if isinstance(whole, Or) else "and"
    remedy = f"Give it a comparison of its own, as in {source(last)} {word} {name} = {source(value)}."
    raise InputError(f"{source(value)} is not a condition", remedy, value.at)


def _is_declared(scope: Scope, name: str) -> bool:
    return name in scope.types or name in scope.owners or name in scope.supplied


def _membership(scope: Scope, node: Node, subject: Node, values: Node) -> Node:
    if rational(subject) is not None and rational(values) is not None:
        remedy = f"For a chance, write {source(subject)}/{source(values)}."
        raise InputError("`in` needs a set or a range after it", remedy, node.at)
    _check_one_draw(scope, subject, node)
    is_bracketed = node.at is not None and node.at.text.endswith(("}", "]", ")"))
    if isinstance(values, Name) and isinstance(listed := scope.definitions.get(values.text), Vector | Range):
        values = listed if isinstance(listed, Range) else Vector(listed.items)
    elif isinstance(values, Name) and values.text in scope.supplied:
        return node
    if isinstance(values, Vector) and (interval := _interval(scope, node, subject, values)):
        return interval
    items = values.items if isinstance(values, Vector) else (values,)
    if not items or not (is_bracketed or isinstance(values, Vector | Range)):
        remedy = f"Write, say, {source(subject)} in {{2, 3, 5}} or {source(subject)} in 1..3."
        raise InputError("`in` needs a set or a range after it", remedy, values.at)
    cases = [_case(node, subject, item) for item in items]
    return Or(tuple(cases), at=node.at) if cases[1:] else cases[0]


def _case(node: Node, subject: Node, item: Node) -> Node:
    if not isinstance(item, Range):
        return Relation((subject, item), ("=",), at=node.at)
    between = Relation((item.low, subject, item.high), ("<=", "<="), at=node.at)
    others = (Relation((subject, other), ("!=",), at=node.at) for other in item.without)
    return And((between, *others), at=node.at) if item.without else between


def _interval(scope: Scope, node: Node, subject: Node, values: Vector) -> Node | None:
    """Two numbers in round or square brackets are the ends of an interval, unless they may be a set."""
    opening = values.at.text[:1] if values.at else "{"
    found = type_of(scope, subject)
    if opening == "{" or len(values.items) != 2 or "label" in (found.kind, type_of(scope, values).kind):
        return None
    (low, high), sign = values.items, "<=" if opening == "[" else "<"
    interval = Relation((low, subject, high), (sign, sign), at=node.at)
    if found.discrete and is_random(scope, subject):
        as_set = f"{source(subject)} in {{{source(low)}, {source(high)}}}"
        remedy = f"Write {as_set} for the two values, or {source(interval)} for the interval."
        raise InputError("this is ambiguous: it may be two values or an interval", remedy, values.at)
    return interval


def check_no_stray_value(scope: Scope, conditions: Sequence[Node]) -> None:
    """In P(die = 5, 6) the comma separates conditions, and 6 is none."""
    for place, condition in enumerate(conditions):
        match condition:
            case Relation((subject, first), ("=",)):
                values = [first]
                for later in conditions[place + 1 :]:
                    parts = later.operands if isinstance(later, And | Or) else (later,)
                    if not all(_is_literal_for(scope, part, subject) for part in parts):
                        break
                    values += parts
                if values[1:]:
                    name, listed = source(subject), ", ".join(map(source, values))
                    remedy = f"For any one of them write {name} in {{{listed}}}."
                    if not type_of(scope, subject).discrete or type_of(scope, subject).axes:
                        remedy = f"For data write {name} = [{listed}]. {remedy}"
                    raise InputError(f"{name} is given several values", remedy, values[1].at)


def _is_literal_for(scope: Scope, node: Node, subject: Node) -> bool:
    is_label = isinstance(node, Name) and node.text in scope.owners
    return rational(node) is not None or (is_label and _is_value(scope, node, subject))
