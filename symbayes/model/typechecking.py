"""Formulas and queries checked for their types, and returned with their conditions written out in full."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from math import isqrt

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.forms import CHOICE, EVIDENCE
from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.build import TWO, call, number, rational
from symbayes.expr.plain import source
from symbayes.expr.tree import Ask, Dist, Index, Keyword, Name, Node, Relation, Vector, names_in
from symbayes.model import distributions
from symbayes.model.comparisons import Place, check_comparison
from symbayes.model.conditions import check_no_stray_value, keyword_as_condition, written_out
from symbayes.model.structure import SUMMARIES, Scope
from symbayes.model.value_types import is_zero_or_one, type_of
from symbayes.queries import About, traits_of

_NO_COMMAS = re.compile(r"[-+−]?[0-9.]+(\s+[-+−][0-9.]+)+|[¼-¾⅐-⅞](\s+[¼-¾⅐-⅞])+")
_REPEATED = re.compile(r"[0-9.]+ ?([xX×] ?[0-9]+|\([0-9]+\))")
_MISSING = ("NA", "nan", "NaN")


def checked_query(scope: Scope, ask: Node) -> Node:
    """Anything but a query is returned as it is."""
    if not isinstance(ask, Ask):
        return ask
    about = traits_of(ask.head).about
    if about is About.QUERY:
        return replace(ask, targets=tuple(checked_query(scope, target) for target in ask.targets))
    lefts = (part.operands[0] for part in (*ask.targets, *ask.given) if isinstance(part, Relation))
    valued = {left.text for left in lefts if isinstance(left, Name)} - {*scope.types, *scope.owners}
    scope = replace(scope, supplied=scope.supplied | valued)
    check_no_stray_value(scope, ask.targets)
    check_no_stray_value(scope, ask.given)
    before, after = TypeChecker(scope, "target"), TypeChecker(scope, "given")
    if about is About.EVENT:
        targets = tuple(map(before.condition, ask.targets))
    else:
        targets = tuple(map(after.observation if about is About.DATA else before.value, ask.targets))
    for target in targets:
        if about is About.QUANTITY and type_of(scope, target).kind == "label":
            cause = f"the outcomes of {source(target)} are labels, so it has no mean or spread"
            raise InputError(cause, f"Ask for posterior({source(target)} | ...).", target.at)
    return replace(ask, targets=targets, given=tuple(map(after.observation, ask.given)))


def checked_assumption(scope: Scope, node: Node) -> Node:
    return TypeChecker(scope, "declaration").condition(node)


def solved_for_root(node: Node, squared: Collection[str]) -> Node:
    """`sigma^2 = 4` as `sigma = 2`, for a name whose sign cannot matter. Anything else as it is."""
    match node:
        case Relation((tree.Pow(Name(name) as root, exponent), square), ("=",)):
            if exponent == TWO and name in squared:
                return replace(node, operands=(root, replace(_root_of(square), at=square.at)))
    return node


def _root_of(square: Node) -> Node:
    value = rational(square)
    if value is not None and value >= 0:
        root = Fraction(isqrt(value.numerator), isqrt(value.denominator))
        if root**2 == value:
            return number(root)
    return call("sqrt", square)


def check_number(scope: Scope, node: Node) -> None:
    _check_no_range(node)
    if type_of(scope, node).kind != "label":
        return
    name = source(node)
    if isinstance(node, Name) and name in scope.owners:
        cause = f"{name} is a label, an outcome of {scope.owners[name][0]}, and not a number"
        raise InputError(cause, f"Use another name here, or give {name} a value: {name} = ...", node.at)
    remedy = "Give each label its number, as in: 10 if colour = red else 0"
    raise InputError(f"the outcomes of {name} are labels, not numbers", remedy, node.at)


@dataclass(frozen=True)
class TypeChecker:
    """Each method returns its node with every condition in it written out, or raises InputError."""

    scope: Scope
    place: Place

    def value(self, node: Node) -> Node:
        match node:
            case tree.Num() | Name() | Ask():
                return node
            case Relation() | tree.And() | tree.Or() | tree.Not():
                return self.condition(node)
            case tree.IfElse(then, condition, otherwise):
                parts = self.value(then), self.condition(condition), self.value(otherwise)
                return tree.IfElse(*parts, at=node.at)
            case tree.Call("indicator", (condition,)):
                return replace(node, args=(self.condition(condition),))
            case Dist():
                return replace(node, args=tuple(self._argument(node, arg) for arg in node.args))
            case tree.Add() | tree.Neg() | tree.Mul() | tree.Div() | tree.Pow():
                node = tree.rebuilt(node, _ungrouped)
                self._check_numbers(*tree.children(node))
            case Vector():
                _check_list(self.scope, node)
            case Index():
                self._check_index(node)
            case tree.Weighted(outcome, weight):
                _check_no_range(outcome)
                self._check_numbers(weight)
            case tree.Call(name, args) if name != "count":
                self._check_numbers(*args)
                self._check_sample(node)
        return tree.rebuilt(node, self.value)

    def condition(self, node: Node) -> Node:
        node = written_out(self.scope, node)
        if isinstance(node, tree.And | tree.Or | tree.Not):
            return tree.rebuilt(node, self.condition)
        if isinstance(node, Relation):
            for side in node.operands:
                _check_no_range(side)
            compared = replace(node, operands=tuple(map(self.value, node.operands)))
            check_comparison(self.scope, compared, self.place)
            return compared
        node = self.value(node)
        self._check_truth(node)
        return node

    def observation(self, node: Node) -> Node:
        """After the bar, a variable or a summary on its own is observed in symbols."""
        node = written_out(self.scope, solved_for_root(self._whole_sample(node), self.scope.squared))
        if isinstance(node, tree.And):
            return tree.rebuilt(node, self.observation)
        if isinstance(node, Name | Index | tree.Call) and names_in(node):
            return self.value(node)
        return self.condition(node)

    def _whole_sample(self, node: Node) -> Node:
        """`x[i]` and `x[i] = [3, 5]` are about all of x."""
        match node:
            case Index(Name(name), (Name(index),)):
                is_any_draw = index not in self.scope.types and index not in self.scope.supplied
                return node.base if is_any_draw and name in self.scope.random else node
            case Relation((Index() as draw, value), ("=",)) if (sample := self._whole_sample(draw)) != draw:
                if type_of(self.scope, value).axes == 0:
                    remedy = (
                        f"Give the data as {source(sample)} = [3, 5, 2], or one draw as {source(sample)}[1]."
                    )
                    raise InputError(f"it is unclear which draws {source(draw)} means", remedy, draw.at)
                return replace(node, operands=(sample, value))
        return node

    def _argument(self, dist: Dist, arg: Node) -> Node:
        family = distributions.family_called(dist.family)
        if family == EVIDENCE and isinstance(arg, Keyword) and arg.name not in ("hypothesis", "ratio"):
            return self.condition(keyword_as_condition(arg))
        if isinstance(arg, Keyword) or (family in FAMILIES and distributions.as_keyword(arg)):
            return tree.rebuilt(arg, self.value)
        if family == EVIDENCE and arg is dist.args[0]:
            return self.condition(arg)
        if family == CHOICE and len(dist.args) == 1:
            listed = self.scope.definitions.get(arg.text, arg) if isinstance(arg, Name) else arg
            if isinstance(listed, Vector | tree.Range):
                return tree.rebuilt(listed, self.value)
        return self.value(arg)

    def _check_numbers(self, *nodes: Node) -> None:
        for node in nodes:
            check_number(self.scope, node)

    def _check_sample(self, call: tree.Call) -> None:
        match call:
            case tree.Call(summary, (Name(name) as sample,)) if (
                summary in SUMMARIES and name in self.scope.random
            ):
                if type_of(self.scope, sample).axes == 0:
                    remedy = (
                        f"For a sample, declare {name}[i] ~ ... For its expected value, ask for E({name})."
                    )
                    raise InputError(f"{name} is one draw, not a sample with a {summary}", remedy, call.at)

    def _check_index(self, node: Index) -> None:
        self._check_numbers(*node.indices)
        name, axes = source(node.base), type_of(self.scope, node.base).axes
        if axes is not None and len(node.indices) > axes:
            cause = f"{name} is {'a list' if axes else 'one value'}, so it has no such entry"
            remedy = f"For a product write {name} * (...). For repeated draws, declare {name}[i] ~ ..."
            raise InputError(cause, remedy, node.at)
        if any(rational(index) == 0 for index in node.indices):
            raise InputError("entries count from 1, not from 0", f"The first is {name}[1].", node.at)

    def _check_truth(self, node: Node) -> None:
        found, name = type_of(self.scope, node), source(node)
        if found.axes and self.place == "declaration":
            remedy = f"For one entry with each draw, write {name}[i]."
            raise InputError(f"{name} is a list, not one condition", remedy, node.at)
        if found.kind in ("truth", "unknown") or self._is_flag(node):
            return
        if not names_in(node):
            remedy = "Say what is compared with it. For several values write x in {1, 2}."
        elif found.kind == "label":
            remedy = f"Compare it with an outcome, as in {name} = {(found.outcomes or ['...'])[0]}."
        elif isinstance(node, Name | Index):
            remedy = f"Compare it with a value, as in {name} = 1 or {name} > 0."
        else:
            remedy = "Compare it with a value by =, < or >. Events are joined by `and`, `or` and `not`."
        if self.place == "target" and isinstance(node, Name):
            remedy += f" For its whole distribution, ask for posterior({name} | ...)."
        raise InputError(f"{name} is not an event: a condition is true or false", remedy, node.at)

    def _is_flag(self, node: Node) -> bool:
        """A constant, or an entry of one, that is 0 or 1."""
        whole = node.base if isinstance(node, Index) else node
        defined = self.scope.definitions.get(whole.text) if isinstance(whole, Name) else None
        return defined is not None and is_zero_or_one(type_of(self.scope, defined))


def _ungrouped(operand: Node) -> Node:
    """In arithmetic, square brackets round one formula only group it: 2 [1 - p]^2."""
    match operand:
        case Vector((only,)) if rational(only) is not None:
            remedy = "To repeat a value, write the list out. To multiply, use round brackets."
            raise InputError("arithmetic on a list of one value is ambiguous", remedy, operand.at)
        case Vector((only,)) if not isinstance(only, Vector):
            return only
    return operand


def _check_no_range(node: Node) -> None:
    if isinstance(node, tree.Range):
        remedy = "A range stands in a Choice, or after `in`: x in 1..3. Write a list out in full."
        raise InputError("a range is not one value", remedy, node.at)


def _check_list(scope: Scope, node: Vector) -> None:
    for item in node.items:
        _check_no_range(item)
        if isinstance(item, Name) and item.text in _MISSING and item.text not in scope.types:
            raise InputError(f"{item.text} is not defined in the model", "Leave missing values out.", item.at)
        typed = item.at.text if item.at and isinstance(item, tree.Add | tree.Mul) else ""
        if _NO_COMMAS.fullmatch(typed):
            remedy = "Put commas between values. In a sum, put a space on each side of the sign."
            raise InputError("this may be one value or several", remedy, item.at)
        if _REPEATED.fullmatch(typed):
            remedy = "To repeat a value, write the list out. To multiply, write *."
            raise InputError(f"{typed} is ambiguous in a list", remedy, item.at)
    rows = [item for item in node.items if isinstance(item, Vector)]
    has_number = any(rational(item) is not None for item in node.items)
    if rows and (has_number or len({len(row.items) for row in rows}) > 1):
        raise InputError("the rows of this matrix differ in length", "Give each as many entries.", node.at)
