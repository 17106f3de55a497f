"""Trees as one line of text: in the model language, in sympy's syntax, or in Unicode for a terminal."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import ClassVar

from symbayes.expr import build, tree
from symbayes.expr.build import ONE, TWO, ZERO, call, number, sub
from symbayes.expr.names import ACCENTS, LETTERS, lettered
from symbayes.expr.printer import Level, Piece, Printer
from symbayes.expr.tree import Node


class _Source(Printer):
    def between_factors(self, left: str, right: str, spaced: bool) -> str:
        return "*"

    def raised(self, base: str, exponent: Node) -> str:
        return f"{base}{self.symbol('^')}{self.text(exponent, Level.ATOM)}"

    def applied(self, name: str, inside: str) -> Piece:
        return f"{name}({inside})", Level.ATOM

    def _num(self, node: tree.Num) -> Piece:
        if node.text:
            return node.text, Level.ATOM
        # Decimal prints whole numbers of any length; int refuses the longest.
        top, bottom = Decimal(node.value.numerator), Decimal(node.value.denominator)
        return (f"{top}", Level.ATOM) if bottom == 1 else (f"{top}/{bottom}", Level.OPEN)

    def _name(self, node: tree.Name) -> Piece:
        return node.text, Level.ATOM

    def _constant(self, node: tree.Constant) -> Piece:
        return self.symbol(node.name), Level.ATOM

    def _label(self, node: tree.Label) -> Piece:
        return node.text, Level.ATOM

    def _index(self, node: tree.Index) -> Piece:
        return f"{self.text(node.base, Level.ATOM)}[{self.listed(node.indices)}]", Level.ATOM

    def _div(self, node: tree.Div) -> Piece:
        above, below = self.text(node.numerator, Level.PRODUCT), self.text(node.denominator, Level.POWER)
        if above.isdigit() and below.endswith("%"):
            below = self.bracket(below)  # 1/2% may be half a percent
        if power_before_slash(node) and re.search(r"\^\w+$", above):
            above = self.bracket(above)
        return f"{above}/{below}", Level.OPEN

    def _call(self, node: tree.Call) -> Piece:
        return self.applied(node.name, self.listed(node.args))

    def _ask(self, node: tree.Ask) -> Piece:
        return self.applied(node.head, self.conditioned(node.targets, node.given))

    def _dist(self, node: tree.Dist) -> Piece:
        point = "" if node.point is None else self.text(node.point) + "; "
        return self.applied(node.family, point + self.listed(node.written or node.args))

    def _over(self, name: str, body: Node, *limits: Node | None) -> Piece:
        stated = [limit for limit in limits if limit is not None]
        over = self.listed(stated) if len(stated) == 1 else f"({self.listed(stated)})"
        return self.applied(name, f"{self.text(body)}, {over}")

    def _reduction(self, node: tree.Reduction) -> Piece:
        """The model language works on whole lists: ∑ xᵢ² is sum(x^2)."""

        def whole(part: Node) -> Node:
            is_entry = isinstance(part, tree.Index) and part.indices == (node.index,)
            return next(tree.children(part)) if is_entry else tree.rebuilt(part, whole)

        body = whole(node.body)
        if body == node.body or node.index in list(tree.walk(body)) or node.low not in (None, ONE):
            return self._with_limits(node)
        return self.applied(node.kind, self.text(body))

    def _with_limits(self, node: tree.Reduction) -> Piece:
        return self._over(
            "Sum" if node.kind == "sum" else "Product", node.body, node.index, node.low, node.high
        )

    def _integral(self, node: tree.Integral) -> Piece:
        return self._over("Integral", node.body, node.variable, node.low, node.high)

    def _derivative(self, node: tree.Derivative) -> Piece:
        return self.applied("Derivative", self.listed([node.body, *[node.variable] * node.order]))

    def _limit(self, node: tree.Limit) -> Piece:
        return self.applied("Limit", self.listed([node.body, node.variable, node.towards]))

    def _extremum(self, node: tree.Extremum) -> Piece:
        return self._over(node.kind, node.body, *node.variables)


class _Sympy(_Source):
    symbols: ClassVar[Mapping[str, str]] = {"^": "**", "e": "exp(1)", "inf": "oo", "not ": "~"}
    _names: ClassVar[Mapping[str, str]] = {"abs": "Abs", "max": "Max", "min": "Min", "ceil": "ceiling"}

    def _num(self, node: tree.Num) -> Piece:
        return super()._num(tree.Num(node.value))

    def _reduction(self, node: tree.Reduction) -> Piece:
        return self._with_limits(node)

    def _dist(self, node: tree.Dist) -> Piece:
        first, *others = node.args
        # sympy reads no list as an argument, so Dirichlet([a, b]) is Dirichlet(a, b).
        args = first.items if isinstance(first, tree.Vector) and not others else node.args
        return super()._dist(tree.Dist(node.family, args, node.point))

    def _call(self, node: tree.Call) -> Piece:
        if (spelt_out := in_elementary_terms(node)) is not None:
            return self.piece(spelt_out)
        return self.applied(self._names.get(node.name, node.name), self.listed(node.args))

    def _relation(self, node: tree.Relation) -> Piece:
        if node.operators in (("=",), ("!=",)):
            return self.applied("Eq" if node.operators == ("=",) else "Ne", self.listed(node.operands))
        return super()._relation(node)

    def _ifelse(self, node: tree.IfElse) -> Piece:
        pairs = (
            (self.text(value), self.text(when) if when else "True") for value, when in tree.branches(node)
        )
        return self.applied("Piecewise", ", ".join(f"({value}, {when})" for value, when in pairs))


def in_elementary_terms(node: tree.Call) -> Node | None:
    """The definition of a function that sympy lacks."""
    x = node.args[0]
    match node.name:
        case "logit":
            return call("log", tree.Div(x, sub(ONE, x)))
        case "sigmoid":
            return tree.Div(ONE, tree.Add((ONE, call("exp", tree.Neg(x)))))
        case "Phi":
            return tree.Div(tree.Add((ONE, call("erf", tree.Div(x, call("sqrt", TWO))))), TWO)
        case "log2" | "log10":
            return tree.Div(call("log", x), call("log", number(int(node.name[3:]))))
        case "indicator":
            return tree.IfElse(ONE, x, ZERO)
    return None


_RAISED = dict(zip("0123456789−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", strict=True))
_LOWERED = dict(zip("0123456789ijkn", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ", strict=True))


def _lowered(text: str) -> str:
    return "".join(_LOWERED[c] for c in text) if set(text) <= _LOWERED.keys() else f"_{text}"


class _Unicode(_Source):
    symbols: ClassVar[Mapping[str, str]] = {"-": "−", "!=": "≠", "<=": "≤", ">=": "≥", "pi": "π", "inf": "∞"}
    _names: ClassVar[Mapping[str, str]] = {
        "gamma": "Γ",
        "beta": "B",
        "binomial": "C",
        "Phi": "Φ",
        "digamma": "ψ",
    }
    _heads: ClassVar[Mapping[str, str]] = {"likelihood": "L", "log_likelihood": "ℓ"}

    def between_factors(self, left: str, right: str, spaced: bool) -> str:
        if right.lstrip("(−")[0].isdigit() and not any(c.isalpha() for c in right):
            return " × "
        if spaced or right[0].isdigit():
            return " · "
        return "" if left.isdigit() and not right[:2].isalpha() else " "

    def raised(self, base: str, exponent: Node) -> str:
        text = self.text(exponent)
        if set(text) <= _RAISED.keys():
            return base + "".join(_RAISED[c] for c in text)
        return super().raised(base, exponent)

    def _name(self, node: tree.Name) -> Piece:
        parts = lettered(node.text)
        if parts is None:
            return node.text, Level.ATOM
        letter = LETTERS.get(parts.letter, parts.letter) + ACCENTS.get(parts.accent or "", "")
        below = "".join(_lowered(LETTERS.get(part, part)) for part in parts.subscripts)
        return letter + below + "′" * parts.primes, Level.ATOM

    def _index(self, node: tree.Index) -> Piece:
        below = _lowered(self.listed(node.indices))
        return (
            super()._index(node)
            if below[0] == "_"
            else (self.text(node.base, Level.ATOM) + below, Level.ATOM)
        )

    def _call(self, node: tree.Call) -> Piece:
        inside, atom = self.listed(node.args), self.text(node.args[0], Level.ATOM)
        match node.name:
            case "sqrt":
                return f"√{atom}", Level.POWER
            case "factorial":
                return f"{atom}!", Level.POWER
            case "transpose":
                return f"{atom}ᵀ", Level.POWER
            case "dot":
                return f"{atom}ᵀ {self.text(node.args[1], Level.POWER)}", Level.PRODUCT
            case "mean" if len(inside) == 1:
                return inside + ACCENTS["bar"], Level.ATOM
            case "abs":
                return f"|{inside}|", Level.ATOM
            case "norm" | "norm1":
                return f"‖{inside}‖" + "₁" * (node.name == "norm1"), Level.ATOM
        return self.applied(self._names.get(node.name, node.name), inside)

    def _ask(self, node: tree.Ask) -> Piece:
        return self.applied(self._heads.get(node.head, node.head), self.conditioned(node.targets, node.given))

    def _reduction(self, node: tree.Reduction) -> Piece:
        sign = "∑" if node.kind == "sum" else "∏"
        if (
            node.index
            and node.low
            and node.high
            and not (node.low == ONE and isinstance(node.high, tree.Name))
        ):
            sign += f"[{self.text(node.index)} = {self.text(tree.Range(node.low, node.high))}]"
        elif node.index:
            sign += _lowered(self.text(node.index))
        return f"{sign} {self.text(node.body, Level.OPEN)}", Level.OPEN

    def _integral(self, node: tree.Integral) -> Piece:
        limits = f"[{self.listed([node.low, node.high])}]" if node.low and node.high else ""
        return f"∫{limits} {self.text(node.body, Level.OPEN)} d{self.text(node.variable)}", Level.OPEN

    def _derivative(self, node: tree.Derivative) -> Piece:
        d = "∂" if node.partial else "d"
        order = "" if node.order == 1 else _RAISED[str(node.order)]
        body = self.text(node.body, Level.OPEN if isinstance(node.body, tree.Call) else Level.ATOM)
        return f"{d}{order}/{d}{self.text(node.variable)}{order} {body}", Level.OPEN

    def _limit(self, node: tree.Limit) -> Piece:
        below = f"{self.text(node.variable)} → {self.text(node.towards)}"
        return f"lim[{below}] {self.text(node.body, Level.OPEN)}", Level.OPEN

    def _extremum(self, node: tree.Extremum) -> Piece:
        return f"{node.kind}[{self.listed(node.variables)}] {self.text(node.body, Level.OPEN)}", Level.OPEN


_SOURCE, _SYMPY, _UNICODE = _Source(), _Sympy(), _Unicode()


def source(node: Node) -> str:
    """In the model language."""
    return _SOURCE.text(node)


def exact_text(node: Node) -> str:
    """In sympy's syntax, with no floats."""
    return _SYMPY.text(node)


def unicode(node: Node) -> str:
    return _UNICODE.text(node)


def unicode_relation(operator: str) -> str:
    return _UNICODE.symbol(operator)


def power_before_slash(node: Node) -> tree.Pow | None:
    """The power in x^3/2, x^n/2 or e^t/3, where the fraction may be its exponent. None for x^2/2."""
    if not (isinstance(node, tree.Div) and isinstance(node.denominator, tree.Num)):
        return None
    power = node.numerator.factors[-1] if isinstance(node.numerator, tree.Mul) else node.numerator
    match power:
        case tree.Pow(_, tree.Num(value)) if node.denominator == build.TWO and value % 2 == 1:
            return power
        case tree.Pow(base, tree.Name()) if node.denominator == build.TWO or base == tree.Constant("e"):
            return power
    return None
