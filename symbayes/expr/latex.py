"""Trees as LaTeX that needs only amsmath."""

import re
from collections.abc import Mapping
from typing import ClassVar

from symbayes.expr import tree
from symbayes.expr.names import LETTERS, lettered
from symbayes.expr.printer import Level, Piece, Printer
from symbayes.expr.tree import Node

_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin)")
_OPENS_WITH_NUMBER = re.compile(r"\d|\\frac\{[\d.]+\}\{[\d.]+\}|(\\left)?\(-?[\d.]+(\\right)?\)")
_ONLY_NUMBERS = re.compile(r"(?:[^A-Za-z\\]|\\(?:frac|binom|left|right|times|%|,))*")
_WORDY = re.compile(r"\\(?:mathrm|operatorname|text)\{[^}]*\}$")
_BUILT_IN = {"log": r"\log", "log2": r"\log_2", "log10": r"\log_{10}", "atan": r"\arctan"} | {
    name: f"\\{name}" for name in ("sin", "cos", "tan", "tanh")
}
_FUNCTIONS = {"gamma": r"\Gamma", "beta": r"\mathrm{B}", "digamma": r"\psi", "Phi": r"\Phi"} | {
    name: f"\\{name}" for name in ("max", "min", "det", "exp")
}
_FENCES = {
    "abs": (r"\lvert ", r"\rvert"),
    "norm": (r"\lVert ", r"\rVert"),
    "norm1": (r"\lVert ", r"\rVert_1"),
    "floor": (r"\lfloor ", r"\rfloor"),
    "ceil": (r"\lceil ", r"\rceil"),
}
_CONSTANTS = {"pi": r"\pi", "inf": r"\infty", "const": r"\text{const}"}
_HEADS = {"P": "P", "p": "p", "posterior": "p", "evidence": "p", "likelihood": "L", "log_likelihood": r"\ell"}


def _words(text: str) -> str:
    escapes = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "_": " "}
    return re.sub(r"[\\^~_{}$&#%]", lambda match: escapes.get(match[0], "\\" + match[0]), text)


def _word(text: str) -> str:
    if text in LETTERS:
        return f"\\{text}"
    if text.isascii() and (len(text) == 1 or text.isdigit()):
        return text
    if not re.fullmatch(r"\w+", text, re.ASCII):
        return rf"\text{{{_words(text)}}}"
    return r"\mathrm{" + text.replace("_", "\\ ") + "}"


def _script(mark: str, text: str) -> str:
    return f"{mark}{text}" if len(text) == 1 else f"{mark}{{{text}}}"


class _Latex(Printer):
    symbols: ClassVar[Mapping[str, str]] = {
        "!=": r"\neq",
        "<=": r"\leq",
        ">=": r"\geq",
        "~": r"\sim",
        "≈": r"\approx",
        "∝": r"\propto",
        "∈": r"\in",
        " | ": r" \mid ",
        "..": r", \ldots, ",
        ": ": r"\colon ",
        "not ": r"\text{not }",
        **{word: rf"\text{{{word}}}" for word in (" and ", " or ", " except ")},
    }

    def piece(self, node: Node) -> Piece:
        if node._latex is None:
            node._latex = getattr(self, node.method_name)(node)
        return node._latex

    def bracket(self, text: str, pair: str = "()") -> str:
        if _TALL.search(text):
            return rf"\left{pair[0]}{text}\right{pair[1]}"
        return super().bracket(text, pair)

    def between_factors(self, left: str, right: str, spaced: bool) -> str:
        if _OPENS_WITH_NUMBER.match(right) or (spaced and _ONLY_NUMBERS.fullmatch(left + right)):
            return r" \times "
        if spaced or _WORDY.search(left) or (right.startswith(r"\frac") and left[-1].isdigit()):
            return r" \cdot "
        return "" if left.isdigit() and not right.startswith(r"\mathrm") else r"\,"

    def closed(self, factor: Node, shown: str) -> str:
        if isinstance(factor, tree.Call) and factor.name in _BUILT_IN:
            return _BUILT_IN[factor.name] + self.bracket(self.listed(factor.args))
        return self.bracket(shown)

    def raised(self, base: str, exponent: Node) -> str:
        return base + _script("^", self._inline(exponent))

    def _inline(self, node: Node) -> str:
        """A simple fraction lies flat in an exponent."""
        match node:
            case tree.Neg(tree.Div() | tree.Num() as operand):
                return "-" + self._inline(operand)
            case tree.Div(tree.Name() | tree.Num(), tree.Name() | tree.Num()) | tree.Num():
                return re.sub(r"^\\frac\{([^{}]*)\}\{([^{}]*)\}$", r"\1/\2", self.text(node))
        return self.text(node)

    def _num(self, node: tree.Num) -> Piece:
        if node.text.isalpha():
            return rf"\text{{{node.text}}}", Level.ATOM
        digits, _, exponent = node.text.lower().partition("e")
        if exponent:
            return rf"{digits} \times 10^{{{int(exponent)}}}", Level.PRODUCT
        if digits:
            return digits.replace("%", r"\%"), Level.POWER if "%" in digits else Level.ATOM
        if node.value.denominator == 1:
            return str(node.value), Level.ATOM
        return rf"\frac{{{node.value.numerator}}}{{{node.value.denominator}}}", Level.POWER

    def _name(self, node: tree.Name) -> Piece:
        return self._subscripted(node.text), Level.ATOM

    def _subscripted(self, name: str, *indices: str) -> str:
        parts = lettered(name)
        if parts is None:
            return _word(name) + (_script("_", ",".join(indices)) if indices else "")
        text = rf"\{parts.accent}{{{_word(parts.letter)}}}" if parts.accent else _word(parts.letter)
        below = ",".join([*map(_word, parts.subscripts), *indices])
        text += _script("_", below) if below else ""
        return "{" + text + "'" * parts.primes + "}" if parts.primes else text

    def _constant(self, node: tree.Constant) -> Piece:
        return _CONSTANTS.get(node.name, node.name), Level.ATOM

    def _label(self, node: tree.Label) -> Piece:
        return rf"\text{{{_words(node.text)}}}", Level.ATOM

    def _index(self, node: tree.Index) -> Piece:
        indices = [self.text(index) for index in node.indices]
        if isinstance(node.base, tree.Name):
            return self._subscripted(node.base.text, *indices), Level.ATOM
        return self.bracket(self.text(node.base)) + _script("_", ",".join(indices)), Level.ATOM

    def _div(self, node: tree.Div) -> Piece:
        return rf"\frac{{{self.text(node.numerator)}}}{{{self.text(node.denominator)}}}", Level.POWER

    def _call(self, node: tree.Call) -> Piece:
        name, first = node.name, node.args[0]
        inside = self.listed(node.args)
        match name:
            case "sqrt":
                return rf"\sqrt{{{inside}}}", Level.POWER
            case "exp" if not _TALL.search(inside) and len(inside) < 40:
                return "e" + _script("^", inside), Level.POWER
            case "binomial":
                return rf"\binom{{{self.text(first)}}}{{{self.text(node.args[1])}}}", Level.ATOM
            case "factorial":
                return self.text(first, Level.ATOM) + "!", Level.POWER
            case "transpose":
                return self.text(first, Level.ATOM) + r"^\top", Level.POWER
            case "dot":
                return (
                    rf"{self.text(first, Level.ATOM)}^\top {self.text(node.args[1], Level.POWER)}",
                    Level.PRODUCT,
                )
            case "mean" if isinstance(first, tree.Name) and len(first.text) == 1:
                return rf"\bar{{{inside}}}", Level.ATOM
            case "indicator":
                return r"\mathbf{1}" + self.bracket(inside, "[]"), Level.ATOM
        if name in _FENCES:
            left, right = (r"\left", r"\right") if _TALL.search(inside) else ("", "")
            return f"{left}{_FENCES[name][0]}{inside} {right}{_FENCES[name][1]}", Level.ATOM
        if name not in _BUILT_IN:
            return _FUNCTIONS.get(name, rf"\operatorname{{{name}}}") + self.bracket(inside), Level.ATOM
        if isinstance(first, tree.Div) or self.piece(first)[1] == Level.ATOM:
            return f"{_BUILT_IN[name]} {inside}", Level.OPEN
        return _BUILT_IN[name] + self.bracket(inside), Level.POWER

    def _ask(self, node: tree.Ask) -> Piece:
        inside = self.conditioned(node.targets, node.given)
        if node.head == "log_odds":
            return r"\log \operatorname{odds}" + self.bracket(inside), Level.OPEN
        name = node.head.replace("bayes_factor", "BF").replace("_", r"\_")
        head = _HEADS.get(node.head) or rf"\operatorname{{{name}}}"
        return head + self.bracket(inside, "[]" if node.head == "E" else "()"), Level.ATOM

    def _dist(self, node: tree.Dist) -> Piece:
        head = r"\mathcal{N}" if node.family in ("Normal", "MultivariateNormal") else ""
        point = "" if node.point is None else self.text(node.point) + "; "
        inside = point + self.listed(node.written or node.args)
        return (head or rf"\mathrm{{{node.family}}}") + self.bracket(inside), Level.ATOM

    def _vector(self, node: tree.Vector) -> Piece:
        rows = [row for row in node.items if isinstance(row, tree.Vector)]
        if not rows or len(rows) < len(node.items):
            return super()._vector(node)
        body = r" \\ ".join(" & ".join(map(self.text, row.items)) for row in rows)
        return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}", Level.ATOM

    def _reduction(self, node: tree.Reduction) -> Piece:
        below = "=".join(self.text(part) for part in (node.index, node.low) if part is not None)
        limits = _script("_", below) if below else ""
        limits += "" if node.high is None else _script("^", self.text(node.high))
        return rf"\{node.kind}{limits} {self.text(node.body, Level.OPEN)}", Level.OPEN

    def _integral(self, node: tree.Integral) -> Piece:
        ends = (("_", node.low), ("^", node.high))
        limits = "".join(_script(mark, self._inline(end)) for mark, end in ends if end is not None)
        return rf"\int{limits} {self.text(node.body, Level.OPEN)}\,d{self.text(node.variable)}", Level.OPEN

    def _derivative(self, node: tree.Derivative) -> Piece:
        d = r"\partial " if node.partial else "d"
        order = "" if node.order == 1 else f"^{node.order}"
        variable = self.text(node.variable, Level.ATOM if order else Level.POWER)
        body, level = self.piece(node.body)
        body = (
            body if level >= Level.OPEN and not isinstance(node.body, tree.Mul) else self.bracket(body, "[]")
        )
        return rf"\frac{{{d.strip()}{order}}}{{{d}{variable}{order}}} {body}", Level.OPEN

    def _limit(self, node: tree.Limit) -> Piece:
        below = rf"{self.text(node.variable)} \to {self.text(node.towards)}"
        return rf"\lim_{{{below}}} {self.text(node.body, Level.OPEN)}", Level.OPEN

    def _extremum(self, node: tree.Extremum) -> Piece:
        head = "\\" + node.kind.replace("arg", "arg\\")
        return f"{head}_{{{self.listed(node.variables)}}} {self.text(node.body, Level.OPEN)}", Level.OPEN

    def _ifelse(self, node: tree.IfElse) -> Piece:
        rows = (
            self.text(value)
            + (r" & \text{otherwise}" if when is None else rf" & \text{{if }} {self.text(when)}")
            for value, when in tree.branches(node)
        )
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", Level.OPEN


_PRINTER = _Latex()


def latex(node: Node) -> str:
    return _PRINTER.text(node)


def latex_relation(operator: str) -> str:
    return _PRINTER.symbol(operator)


def math(node: Node) -> str:
    """The node as inline mathematics in Markdown prose."""
    return f"${latex(node)}$"
