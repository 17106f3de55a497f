"""An exercise's text as a sandboxed jinja template whose delimiters live beside LaTeX's braces.

Only what is plainly a placeholder or a tag reaches jinja, between delimiters that no text holds. So
`\\frac{1}{{{ n }}}`, `x^{{a}}`, `{#1}` and `{%` at the end of a line all mean what their author meant.
"""

import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from functools import partial
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta
from jinja2.runtime import LoopContext
from jinja2.sandbox import SandboxedEnvironment

from symbayes.errors import InputError, Source, Span, SymbayesError, did_you_mean
from symbayes.quizzes import values
from symbayes.quizzes.values import Number

MOST_CHARACTERS = 200_000
MOST_REPEATS = 10_000

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'[^'\n]*+')"""
PIECES = re.compile(
    rf"""(?P<comment><!--.*?(?:-->|\Z))
    | \{{\{{(?!\{{)(?P<shown>(?:{_STRING}|[^{{}}"'])*+)\}}\}}
    | \{{%-?[ ]*(?P<tag>if|elif|else|endif|for|endfor|set|macro|include|import)\b
        (?P<rest>(?:{_STRING}|[^{{}}"'%]|%(?!\}}))*+)%\}}
    | (?P<broken>\{{\{{[ ]+[A-Za-z]\w*)""",
    re.VERBOSE | re.DOTALL,
)
_MATH = re.compile(r"\\.|(?P<math>\$\$.+?\$\$|(?<!\d)\$(?!\s)(?:\\.|[^$\\])++(?<!\s)\$(?!\d))", re.DOTALL)
_TAKES_A_GROUP = re.compile(r"([\^_]\s*|\\[A-Za-z]+|\\[dt]?(frac|binom|sqrt)\s+|[}\]])\Z")
_OPERATOR = re.compile(r"([-+]|\\times|\\cdot)\s*\Z")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ARITHMETIC |= {"//": operator.floordiv, "%": operator.mod, "**": operator.pow}


class _Sandbox(SandboxedEnvironment):
    """Arithmetic is exact and on numbers only, lists count from 1, and nothing has attributes."""

    intercepted_binops = frozenset(_ARITHMETIC)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Number:
        return Number.of(left).combined(_ARITHMETIC[operator], Number.of(right))

    def call(self, context: Any, function: Any, /, *args: Any, **options: Any) -> Any:
        # The functions that we hand in are all partials, and need neither jinja's tests nor its context.
        if type(function) is partial and "_loop_vars" not in options:
            return function(*args, **options)
        return super().call(context, function, *args, **options)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return isinstance(obj, LoopContext) and attr in ("index", "first", "last")

    def getitem(self, obj: Any, argument: Any) -> Any:
        place = Number.of(argument).whole()
        if not isinstance(obj, tuple | list) or not 1 <= place <= len(obj):
            raise InputError(f"there is no item {place} here", "Lists count from 1, as in a model.")
        return obj[place - 1]


_JINJA = _Sandbox("\0<", "\0>", "\0(", "\0)", "\0[", "\0]", undefined=StrictUndefined, optimized=False)
_JINJA.globals.clear()
_FILTERS = {name: _JINJA.filters[name] for name in ("length", "lower", "upper", "title")} | values.FILTERS
_JINJA.filters = _FILTERS | {"_prose": values.as_prose, "_math": values.in_math, "_model": values.in_model}


class Rendering:
    """Where a template has got to, so that what it calls can say where it was called from."""

    def __init__(self) -> None:
        self.at: Span | None = None
        self._repeats = 0

    def move_to(self, places: Sequence[Span], number: int) -> None:
        self.at = places[number]

    def repeat(self, items: Sized) -> Sized:
        self._repeats += len(items)
        if self._repeats > MOST_REPEATS:
            raise InputError(f"loops repeat more than the limit of {MOST_REPEATS:,} times")
        return items


class Template:
    """`names` are all that it may use. In a `model`, values are written in the model language."""

    def __init__(self, source: Source, names: Collection[str], model: bool = False) -> None:
        if len(source.text) > MOST_CHARACTERS:
            cause = f"is longer than the limit of {MOST_CHARACTERS:,} characters"
            raise InputError(cause, "Split it into several exercises.", source.name)
        # The first control characters are delimiters and marks.
        source = replace(source, text=re.sub("[\0-\3]", " ", source.text))
        self._source, self._names, self._model = source, names, model
        self._places: list[Span] = []
        text = "".join(self._translated())
        self._jinja = self._compiled(text) if "\0" in text else None

    def render(self, context: Mapping[str, object], rendering: Rendering | None = None) -> str:
        if self._jinja is None:
            return self._source.text
        state = rendering or Rendering()
        marks = {"_at": partial(state.move_to, self._places), "_repeat": state.repeat}
        try:
            return _joined(self._jinja.generate({**context, **marks}))
        except SymbayesError as error:
            error.at = error.at or state.at
            raise
        except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(f"this cannot be worked out ({error})", "", state.at) from None

    def _translated(self) -> Iterator[str]:
        text, done = self._source.text, 0
        masked = PIECES.sub(lambda piece: "x" * len(piece[0]), text)
        maths = {i for found in _MATH.finditer(masked) if found["math"] for i in range(*found.span())}
        for piece in PIECES.finditer(text):
            start, end = piece.span()
            at = Span(self._source, start, end)
            if piece["broken"]:
                if start not in maths or piece["broken"].split()[-1] in self._names:
                    raise InputError("this {{ is never closed", "Check its quotes, and end it with }}.", at)
            elif piece["shown"] is None:
                start, end = _whole_lines(text, start, end)
                yield text[done:start]
                kept = "\n" * text.count("\n", start, end)
                yield f"\0<{self._tag(piece, at)}{kept}\0>" if piece["tag"] else f"\0[{kept}\0]"
                done = end
            elif start not in maths or self._is_placeholder(piece["shown"]):
                yield text[done:start]
                shown = self._expression(piece["shown"], at)
                if self._model or start not in maths:
                    yield f"\0({shown}|{'_model' if self._model else '_prose'}\0)"
                else:
                    yield _in_math(shown, text[max(0, start - 20) : start], text[end : end + 5])
                done = end
        yield text[done:]

    def _is_placeholder(self, inside: str) -> bool:
        """In math, `{{a}}` is LaTeX unless a is drawn."""
        first = re.match(r"\s*([A-Za-z]\w*)", inside)
        spaced = inside[:1] == inside[-1:] == " " and not re.match(r"\s*\\", inside)
        return spaced or bool(first and first[1] in self._names)

    def _tag(self, piece: re.Match[str], at: Span) -> str:
        tag, rest = piece["tag"], piece["rest"].removesuffix("-")
        if tag in ("if", "elif"):
            return f"{tag} {self._expression(rest, at)}"
        if tag == "for" and (loop := re.fullmatch(r"([\w\s,]+)\sin\s(.+)", rest, re.DOTALL)):
            return f"for {loop[1]} in _repeat({self._expression(loop[2], at)})"
        if tag not in ("else", "endif", "endfor"):
            remedy = "The tags are `if`, `elif`, `else` and `for NAME in LIST`. Name values under `draw:`."
            raise InputError("this tag cannot be used", remedy, at)
        return tag + rest

    def _expression(self, text: str, at: Span) -> str:
        self._places.append(at)
        text = text if '"' in text or "'" in text else re.sub("[“”]", '"', text)
        # In a string, `\theta` is LaTeX and not a tab.
        raw = re.sub(r'\\(?!")', r"\\\\", text)
        return f"(_at({len(self._places) - 1}) or ({raw}))"

    def _compiled(self, text: str) -> Any:
        try:
            tree = _JINJA.parse(text)
            unknown = sorted(meta.find_undeclared_variables(tree) - {*self._names, "_at", "_repeat"})
            if not unknown:
                return _JINJA.from_string(tree)
        except TemplateSyntaxError as error:
            raise self._unreadable(error) from None
        except (RecursionError, SyntaxError):
            raise InputError("is nested too deeply", "Simplify it.", self._source.name) from None
        word = re.compile(rf"\b{re.escape(unknown[0])}\b")
        found = next(filter(None, (word.search(self._source.text, at.start, at.end) for at in self._places)))
        remedy = did_you_mean(unknown[0], self._names, "Add it under `draw:`.")
        raise InputError(f"{unknown[0]} is not drawn", remedy, Span(self._source, *found.span()))

    def _unreadable(self, error: TemplateSyntaxError) -> InputError:
        message, line = error.message or "", self._source.first_line + error.lineno - 1
        if unknown := re.match(r"No filter named '(\w+)'", message):
            remedy = did_you_mean(unknown[1], _FILTERS, f"The filters are {', '.join(_FILTERS)}.")
        else:
            remedy = 'Write {{ name }} or {{ ask("query") }}, and end each {% if %} with {% endif %}.'
        text = self._source.text
        at = next((at for at in self._places if at.line == line), None)
        if at is None:
            start = sum(len(row) + 1 for row in text.split("\n")[: error.lineno - 1])
            at = Span(self._source, min(start, len(text)), len(text))
        return InputError(f"this cannot be read ({message.split('.')[0]})", remedy, at)


def _in_math(expression: str, before: str, after: str) -> str:
    """A value must stay one value: 12 in `x^12`, and -2 in `5 - -2` or `-2^2`, would not."""
    if _TAKES_A_GROUP.search(before):
        return f"{{\0({expression}|_math\0)}}"
    bracketed = bool(_OPERATOR.search(before) or re.match(r"\s*\^", after))
    return f"\0({expression}|_math({bracketed})\0)"


def _whole_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """A tag or comment alone on its line takes the line with it."""
    first, rest = text.rfind("\n", 0, start) + 1, re.compile(r"[ \t]*\n").match(text, end)
    return (first, rest.end()) if rest and not text[first:start].strip() else (start, end)


def _joined(pieces: Iterator[str]) -> str:
    kept, length = [], 0
    for piece in pieces:
        kept.append(piece)
        if (length := length + len(piece)) > MOST_CHARACTERS:
            raise InputError(f"this makes more than the limit of {MOST_CHARACTERS:,} characters")
    return "".join(kept)
