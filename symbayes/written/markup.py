"""Typed tokens with the typesetting taken out: no macros, fonts, sizes, labels or spacing.

Layout that carries meaning stays, as the signs `row`, `&` and `gap`, and as the command `remark`
before words that stand beside the mathematics. Commands that the grammar reads get braced arguments.
"""

import re
from collections.abc import Iterable, Mapping

from symbayes.errors import Source
from symbayes.expr.spelling import RELATIONS
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.written import commands
from symbayes.written.macros import Macro, Stream
from symbayes.written.numerals import with_whole_numerals

_TWO_ARGUMENTS = dict.fromkeys(
    ["frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac"], "frac"
) | dict.fromkeys(["binom", "dbinom", "tbinom"], "binom")
_BLACKBOARD = {"1": "indicator", "I": "indicator", "R": "reals", "N": "naturals", "Z": "integers", "V": "Var"}
_BARS = {"|": "abs", "vert": "abs", "lvert": "abs", "rvert": "abs"} | dict.fromkeys(
    ["‖", "Vert", "lVert", "rVert"], "norm"
)


def without_markup(
    source: Source, tokens: list[Token], macros: Mapping[str, Macro], plain: bool
) -> list[Token]:
    """In plain text a line break is a new row, and a wide space is a gap."""
    return with_whole_numerals(_Markup(source, tokens, macros, plain).cleaned())


def spelt(tokens: Iterable[Token]) -> str:
    """Tokens as the words that they were."""
    pieces = []
    for token in tokens:
        blank = token.text in commands.SPACES if token.kind == "command" else token.text in ("~", "\n")
        silent = token.kind == "command" and (token.text in commands.TEXT or token.text in commands.UPRIGHT)
        shown = "" if blank or silent or token.text in ("{", "}") else token.text
        pieces.append(" " * (blank or token.spaced) + shown)
    return re.sub(" +", " ", "".join(pieces))


class _Markup(Stream):
    def __init__(self, source: Source, tokens: list[Token], macros: Mapping[str, Macro], plain: bool) -> None:
        super().__init__(source, tokens, macros)
        self.plain = plain
        self.kept: list[Token] = []
        self.spaced = False
        self.lefts: list[tuple[int, str]] = []
        """Each open `\\left`: where its delimiter is kept, and what it was."""
        self.environments: list[bool] = []
        """For each open environment, whether it is a bracket: a matrix, or cases."""

    def cleaned(self) -> list[Token]:
        while self.waiting:
            token = self.waiting.pop()
            if token.kind == "command":
                self.spaced |= token.spaced
                self._command(token)
            elif token.kind == "sign":
                self._sign(token)
            else:
                self._keep(token)
        return [token for token in self.kept if token is not NOTHING]

    def _keep(self, token: Token) -> None:
        self.kept.append(token._replace(spaced=True) if self.spaced else token)
        self.spaced = False

    def _sign(self, token: Token) -> None:
        if token.text in commands.UNICODE_FENCES:
            self._command(token.as_("command", commands.UNICODE_FENCES[token.text]))
        elif token.text == "\n":
            if self.plain:
                self._keep(token.as_("sign", "row"))
        elif token.text == "~" and not self.plain and self.source.text[token.start] == "~":
            self.spaced = not self._is_meant_as_sim()
            if not self.spaced:
                self._keep(token)
        elif self.source.text.startswith("!=", token.start) and not (self.plain and token.spaced):
            self._keep(token.as_("sign", "!"))
            self._keep(Token("sign", "=", token.end - 1, token.end))
        elif self.source.text.startswith("+/-", token.start) and self.accept("/") and self.accept("-"):
            self._keep(token._replace(text="±", end=token.start + 3))
        elif token.text == "{" and self.accept("}"):
            self.spaced |= token.spaced
        elif token.text not in '$"“”':
            self._keep(token)

    def _is_meant_as_sim(self) -> bool:
        """In LaTeX ~ is a space, but `x ~ N(0, 1)` means what it says."""
        before = self.kept[-1] if self.kept else NOTHING
        return (
            self.next.spaced
            and self.next.kind in ("word", "command")
            and before.kind in ("word", "name")
            and (
                self.next.text[0].isupper() or self.next.text in ("mathcal", "mathrm", "text", "operatorname")
            )
        )

    def _command(self, token: Token) -> None:
        name = token.text
        if self.expand(token) or name in commands.IGNORED:
            return
        if name in commands.SPACES:
            self.spaced = True
        elif name in commands.SIGNS:
            self._keep(token.as_("sign", commands.SIGNS[name]))
        elif name in commands.NAMES:
            self._keep(token.as_("name", commands.NAMES[name]))
        elif name in commands.FENCES:
            self._fence(token, commands.FENCES[name], opening=name.startswith("l"))
        elif name in _TWO_ARGUMENTS:
            self._with_arguments(token.as_("command", _TWO_ARGUMENTS[name]), self.argument(), self.argument())
        elif name in commands.ACCENTS:
            self._with_arguments(token.as_("command", commands.ACCENTS[name]), self.argument())
        elif name == "sqrt":
            degree = self.option()
            arguments = [self.argument()] if degree is None else [degree, self.argument()]
            self._with_arguments(token.as_("command", "sqrt" if degree is None else "root"), *arguments)
        elif not (self._font(token) or self._layout(token) or self._annotation(token)):
            self._keep(token)

    def _with_arguments(self, command: Token, *arguments: list[Token]) -> None:
        self._keep(command)
        for argument in reversed(arguments):
            last = argument[-1] if argument else command
            end = last.end + (self.source.text[last.end : last.end + 1] == "}")
            self.put_back([command.as_("sign", "{"), *argument, Token("sign", "}", end, end)])

    def _fence(self, token: Token, function: str, opening: bool) -> None:
        if opening:
            self._keep(token.as_("command", function))
        self._keep(token.as_("sign", "(" if opening else ")"))

    def _font(self, token: Token) -> bool:
        name = token.text
        if name == "rm":
            if self.next.kind == "word":
                self.waiting[-1] = self.next._replace(kind="name")
        elif name in commands.UPRIGHT or name in commands.TEXT:
            self.accept("*")
            self._words(token, self.argument())
        elif name in ("mathbb", "mathbbm", "mathds", "Bbb", "mathcal", "mathscr", "mathfrak"):
            inside = self.argument()
            self._keep(_spanning(token, inside).as_("name", _ornate(name, spelt(inside).strip())))
        elif name in commands.UNWRAPPED:
            inside = self.argument()
            if [part.text for part in inside] == ["1"] and name != "boxed":
                inside = [inside[0].as_("name", "indicator")]
            self.put_back(part._replace(spaced=False) if part is inside[0] else part for part in inside)
        else:
            return False
        return True

    def _words(self, command: Token, inside: list[Token]) -> None:
        text, whole = spelt(inside), _spanning(command, inside)
        upright = command.text in commands.UPRIGHT
        bare = text.strip()
        if bare == "T" and self.kept and self.kept[-1].text in ("^", "{", "-"):
            self._keep(whole.as_("sign", "⊤") if self._raised() else whole.as_("name", "T"))
        elif (
            not any(part.kind in ("word", "name") for part in inside)
            or (upright and not (re.fullmatch(r"[\w .-]+", bare) and all(_is_wordy(part) for part in inside)))
            or re.fullmatch(r"\w+\(.*\)", text)
        ):
            self.put_back(inside)
        elif (upright and " " not in bare) or re.fullmatch(r"[A-Za-z]|arg m(ax|in)", text):
            self._keep(whole.as_("name", bare.replace(" ", "").rstrip(".")))
        else:
            self._keep(whole.as_("text", text))

    def _raised(self) -> bool:
        return next((token.text for token in self.kept[:-4:-1] if token.text not in ("{", "-")), "") == "^"

    def _layout(self, token: Token) -> bool:
        name = token.text
        if name == "\\":
            self.accept("*")
            if not self.next.spaced and self.waiting[2:] and self.waiting[-2].text[0] in "-.0123456789":
                self.option()
            self._keep(token.as_("sign", "row"))
        elif name in ("hspace", "hskip", "kern"):
            self.accept("*")
            self.argument()
            self._keep(token.as_("sign", "gap"))
        elif name in commands.IGNORED_WITH_ARGUMENT:
            self.argument()
        elif name in ("left", "right") or name in commands.SIZED:
            self._delimiter(token)
        elif name == "begin":
            self._begin(token, spelt(self.argument()).strip("* "))
        elif name == "end":
            self.argument()
            if self.environments and self.environments.pop():
                self._keep(token.as_("sign", "}"))
        elif name == "not" and self.accept("="):
            self._keep(token.as_("sign", "!="))
        else:
            return False
        return True

    def _delimiter(self, size: Token) -> None:
        mark = self.next.text
        shape = "norm" if self.next.kind == "command" and mark == "|" else _BARS.get(mark, mark)
        opening = size.text == "left" or size.text.endswith("l")
        if size.text in commands.SIZED and (mark == "." or not (opening or self.lefts)):
            self.accept(".")
            return
        if shape in (".", "abs", "norm"):
            self.waiting.pop()
        if opening:
            self.lefts.append((len(self.kept), shape))
            if shape == ".":
                self.kept.append(NOTHING)
            elif shape in ("abs", "norm"):
                self._fence(size, shape, opening=True)
        elif size.text == "right" or shape != "abs" or self.lefts[-1][1] == "abs":
            self._close(size, shape, *(self.lefts.pop() if self.lefts else (0, "")))
        else:
            self._keep(size.as_("sign", "|"))

    def _close(self, right: Token, shape: str, place: int, left: str) -> None:
        if shape == "." and left == "abs":
            self.kept[place : place + 2] = [self.kept[place].as_("sign", "|"), NOTHING]
        elif (
            shape == "."
            and left in ("{", "lbrace")
            and self.kept[place + 1 :][:1]
            and self._is_grid(place + 1)
        ):
            self.kept[place : place + 2] = [NOTHING, self.kept[place + 1].as_("command", "cases")]
        elif shape == "abs" and left != "abs":
            if left == "." and self.next.is_sign("_", "^"):
                first = next((token for token in self.kept[place:] if token is not NOTHING), right)
                self.kept[place] = first.as_("sign", "{")
                self._keep(right.as_("sign", "}"))
            self._keep(right.as_("sign", "|"))
        elif shape in ("abs", "norm"):
            self._fence(right, shape, opening=False)

    def _is_grid(self, place: int) -> bool:
        return self.kept[place].is_sign("matrix")

    def _begin(self, token: Token, name: str) -> None:
        if [part.text for part in self.waiting[-3:]] in (["]", place, "["] for place in "tbc"):
            self.option()
        if name in commands.WITH_COLUMNS:
            self.argument()
        bracketed = name == "array" and bool(self.kept) and self.kept[-1].is_sign("(", "[", "\\{")
        grid = (
            "cases" if name in commands.CASES else "matrix" if name in commands.MATRICES or bracketed else ""
        )
        self.environments.append(bool(grid))
        if grid:
            self._keep(token.as_("command", "vmatrix" if name == "vmatrix" else grid))
            self._keep(token.as_("sign", "{"))

    def _annotation(self, token: Token) -> bool:
        name = token.text
        if name in ("tag", "eqref", "ref", "intertext", "shortintertext"):
            self.accept("*")
            self._remark(token, self.argument())
        elif name in ("underbrace", "overbrace", "underbracket", "overbracket"):
            inside = self.argument()
            if self.accept("_") or self.accept("^"):
                label = self.argument()
                if label[:1] and label[0].text in commands.TEXT | commands.UPRIGHT and not label[1:]:
                    self.argument()
            self.put_back(inside)
        elif name in ("overset", "stackrel", "underset"):
            self._stacked(token, self.argument(), self.argument())
        else:
            return False
        return True

    def _stacked(self, token: Token, note: list[Token], base: list[Token]) -> None:
        signs = {commands.SIGNS.get(part.text, part.text) for part in base}
        said = spelt(note).strip()
        if signs & (RELATIONS | {"⇒", "⇔", "→"}):
            defines = "=" in signs and said.lower().rstrip(".") in ("def", "delta", "triangle")
            self.put_back([base[0].as_("sign", ":=")] if defines else base)
            self._remark(token, note, {"!": "set", "i.i.d.": "iid"}.get(said, ""))
        elif token.text == "underset":
            self.put_back(
                [*base, token.as_("sign", "_"), token.as_("sign", "{"), *note, token.as_("sign", "}")]
            )
        else:
            self._keep(token)

    def _remark(self, token: Token, said: list[Token], instead: str = "") -> None:
        cites = any(part.text in ("eqref", "ref") for part in [token, *said])
        self._keep(token.as_("command", "remark"))
        self._keep(
            token.as_("text", "" if cites and not token.text.endswith("text") else instead or spelt(said))
        )


def _spanning(command: Token, inside: list[Token]) -> Token:
    return command._replace(end=max(command.end, inside[-1].end + 1)) if inside else command


def _is_wordy(token: Token) -> bool:
    return token.kind in ("word", "number", "sign") or token.text in commands.SPACES


def _ornate(font: str, letter: str) -> str:
    """Script letters are marked, since a text may use both L and its script form."""
    if font in ("mathcal", "mathscr", "mathfrak"):
        return {"N": "Normal", "U": "Uniform", "LN": "LogNormal"}.get(letter, f"{letter}_cal")
    return _BLACKBOARD.get(letter, letter)
