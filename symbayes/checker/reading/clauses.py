"""A row as clauses: the formulas in it, without the words and punctuation between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbayes.checker.reading.document import Link
from symbayes.checker.reading.rows import GAPS, OPERATORS, partners
from symbayes.expr.spelling import BRACKETLESS, RELATIONS, words
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.written.lexicon import CONSTANT_TERMS, is_known
from symbayes.written.vocabulary import Vocabulary

_CONNECTIVES = words(
    """and or so then thus hence therefore where with for if when whenever since because as but which using
    from by we is are was be get gets got have has give gives giving yields find let set setting take taking
    now here also finally this it i.e. e.g. s.t. provided assuming assume given know obtain at that""",
)
_ARTICLES = words("the a an our its my")
_BY_WIDTH = ("", "&", "gap", "&&")
_LOOKAHEAD = 300
Unit = list[Token]
"""One token, or a bracket with all that it holds."""


@dataclass
class Clause:
    link: Link
    units: list[Unit] = field(default_factory=list)
    lead: str = ""
    """The words before it."""
    gap: str = ""
    """The widest space before it: one of `GAPS`."""
    relates: bool = False


def units_of(tokens: list[Token]) -> list[Unit]:
    closers, units, place = partners(tokens), [], 0
    while place < len(tokens):
        last = place + 1 if tokens[place].is_sign("remark") else closers.get(place, place)
        units.append(tokens[place : last + 1])
        place = last + 1
    return units


def remark(text: Token) -> Unit:
    return [text.as_("command", "remark"), text]


def spelt(units: list[Unit]) -> str:
    return " ".join(token.text for unit in units for token in unit if not token.is_sign(*GAPS, "remark"))


def clauses_of(row: list[Token], plain: bool, vocabulary: Vocabulary) -> list[Clause]:
    """The last may hold only words."""
    return _Splitter(list(_without_idle_braces(units_of(row))), plain, vocabulary).clauses()


def _without_idle_braces(units: list[Unit]) -> Iterator[Unit]:
    """Braces around a whole equation, as in `{\\color{red} a = b}`, group nothing."""
    for before, unit in zip([[NOTHING], *units], units, strict=False):
        begins = before[0] is NOTHING or before[0].is_sign(*GAPS, "⇒", "⇔")
        inside = units_of(unit[1:-1]) if begins and unit[0].is_sign("{") else []
        yield from inside if any(part[0].is_sign(*RELATIONS) for part in inside) else [unit]


class _Splitter:
    def __init__(self, units: list[Unit], plain: bool, vocabulary: Vocabulary) -> None:
        self.units, self.plain, self.vocabulary = units, plain, vocabulary
        self.place = 0
        self.found = [Clause("row")]
        self.last = NOTHING
        """The clause's last token of mathematics so far."""

    @property
    def clause(self) -> Clause:
        return self.found[-1]

    def clauses(self) -> list[Clause]:
        while self.place < len(self.units):
            unit = self.units[self.place]
            self.place += 1
            token = unit[0]
            if token.kind == "text":
                self._words(token)
            elif token.is_sign("remark"):
                self.clause.units.append(unit)
            elif token.is_sign(*GAPS):
                self._gap(token)
            elif token.is_sign("⇒", "⇔") or (token.is_sign("→") and self._arrow_implies()):
                self._break("iff" if token.text == "⇔" else "implies")
            elif token.is_sign("∀"):
                self._break(lead="for all")
            elif token.is_sign(",", ".", ";", ":", "?", "✓", "∎", "□") and self._punctuates(token):
                self._punctuation(token)
            else:
                self._add(unit)
        return self.found

    def _add(self, unit: Unit) -> None:
        self.clause.units.append(unit)
        self.clause.relates |= unit[0].is_sign(*RELATIONS, "→")
        self.last = unit[-1]

    def _break(self, link: Link = "beside", lead: str = "") -> None:
        if self.last is not NOTHING:
            self.found.append(Clause(link))
            self.last = NOTHING
        elif link != "beside":
            self.clause.link = link
        self.clause.lead = f"{self.clause.lead} {lead}".strip()

    def _ahead(self) -> list[Token]:
        """What begins each coming unit, less any gaps and remarks that come first."""
        coming = [unit[0] for unit in self.units[self.place : self.place + _LOOKAHEAD]]
        skipped = next(
            (n for n, token in enumerate(coming) if not token.is_sign(*GAPS, "remark")), len(coming)
        )
        return coming[skipped:]

    def _next(self) -> Token:
        coming = (unit[0] for unit in self.units[self.place : self.place + 8])
        return next((token for token in coming if not token.is_sign(*GAPS, "remark")), NOTHING)

    def _relation_ahead(self, *stops: str) -> str:
        for token in self._ahead():
            if token.is_sign(*RELATIONS):
                return token.text
            if token.is_sign(*stops, "⇒", "⇔", "→", ".", ";"):
                break
        return ""

    def _awaits_operand(self) -> bool:
        is_function = self.last.kind in ("word", "name") and self.last.text in BRACKETLESS | {"ln"}
        return self.last.is_sign(*OPERATORS, *RELATIONS, "|", "and", "or", "not", "⊥", ":") or is_function

    def _gap(self, gap: Token) -> None:
        if self.last is not NOTHING and not self._awaits_operand() and self._separates(gap):
            self._break()
        if self.last is NOTHING:
            self.clause.gap = max(self.clause.gap, gap.text, key=_BY_WIDTH.index)

    def _separates(self, gap: Token) -> bool:
        after = self._next()
        if gap.text == "&" and not self.clause.relates:
            return False
        if after.is_sign("-") and gap.text != "&":
            return self.clause.relates and bool(self._relation_ahead())
        return not after.is_sign(*OPERATORS, *RELATIONS, ",", ".")

    def _arrow_implies(self) -> bool:
        """An arrow between two equations is no limit."""
        starts = self.last is NOTHING or (self.plain and not self.clause.relates)
        return starts or bool(self._relation_ahead(","))

    def _punctuates(self, mark: Token) -> bool:
        if self.last is NOTHING or self._next() is NOTHING:
            return True
        if mark.text == ":":
            return self._colon_labels(mark)
        return mark.text != "," or self._comma_separates()

    def _colon_labels(self, colon: Token) -> bool:
        """`H_0: θ = 1/2` has a label; `1 : 99` is a ratio."""
        after = self._next()
        if self.clause.relates and self.last.kind == after.kind == "number":
            return False
        is_hypothesis = not self.clause.relates and self.clause.units[0][0].text in ("H", "m", "M")
        return is_hypothesis or (after.spaced and not colon.spaced)

    def _comma_separates(self) -> bool:
        """`a = 1, b = 2` is two clauses; `i = 1, ..., n` and `y | μ, σ² ~ N` are one."""
        after = self._next()
        set_apart = self.units[self.place][0].is_sign(*GAPS, "⇒", "⇔", "∀") and not after.is_sign("...")
        if set_apart or after.kind == "text":
            return True
        if self.clause.relates:
            return bool(self._relation_ahead(",", *GAPS))
        listing = any(unit[0].is_sign("|", "...") for unit in self.clause.units[-8:])
        return self._relation_ahead(",") == "=" and not listing

    def _punctuation(self, mark: Token) -> None:
        if mark.text == ":" and not self.clause.relates and self.last is not NOTHING:
            label = spelt(self.clause.units)
            self.clause.units, self.last = [], NOTHING
            self._break(lead=label)
        self._break(lead=mark.text if self.clause.lead and self.last is NOTHING else "")

    def _words(self, text: Token) -> None:
        """Words are a name where an operator needs one, and otherwise lead to the next clause."""
        said = text.text.split()
        follows_operand = self.last is not NOTHING and not self._awaits_operand()
        breaks = [n for n, word in enumerate(said) if _connects(word) or (follows_operand and word == "the")]
        operated = self._is_operated_on(text, phrase=bool(breaks))
        if self._is_aside(text):
            self._aside(text)
        elif self._awaits_operand():
            count = next((n for n in breaks if n and self.plain), len(said))
            name = [word for word in said[:count] if word not in _ARTICLES] or said
            self._add([text._replace(text=" ".join(name))])
            if said[count:]:
                self._lead_or_name(text, said[count:], [n - count for n in breaks if n >= count], operated)
        elif follows_operand and not breaks and self._multiplies(text):
            self._add([text])
        elif follows_operand and not breaks and operated:
            self._unit_or_name(text)
        else:
            self._lead_or_name(text, said, breaks, operated)

    def _is_operated_on(self, text: Token, phrase: bool) -> bool:
        after = self._next()
        if after.is_sign(*RELATIONS, "+", "*", "/", "^", "_", "|", "⊥"):
            return True
        if phrase or text.text.endswith(" "):
            return False
        return (after.is_sign("(", "[") and not after.spaced) or (after.is_sign("-") and not self.plain)

    def _is_aside(self, text: Token) -> bool:
        in_margin = self.clause.gap == "&&" and self.last is NOTHING and len(self.found) > 1
        return _is_bracketed(text) or (in_margin and not self._next().is_sign(*RELATIONS))

    def _multiplies(self, text: Token) -> bool:
        """`2\\text{RSS}` is a product, but `2\\text{ kg}` has a unit."""
        word = text.text.strip()
        if word in CONSTANT_TERMS or self.vocabulary.spelling(word.replace(" ", "_")):
            return True
        if self.vocabulary.is_quantity(word):
            return True
        is_symbol = self.last.kind != "number" or is_known(word) or word.isupper()
        return is_symbol and not self.plain and not text.text.startswith(" ")

    def _unit_or_name(self, text: Token) -> None:
        """The word in `10 tosses + 5 tosses` is a unit, but `chance of 7 heads = ...` names something."""
        is_left_side = self.plain and not self.clause.relates and self._next().is_sign(*RELATIONS)
        if is_left_side and not any(unit[0].is_sign(*OPERATORS) for unit in self.clause.units):
            name = f"{text.text} {spelt(self.clause.units)}"
            self.clause.units = []
            self._add([text._replace(text=name)])
        else:
            self.clause.units.append(remark(text))
            self.place += 2 * self._next().is_sign("^")

    def _lead_or_name(self, text: Token, said: list[str], breaks: list[int], operated: bool) -> None:
        start = len(said) if not operated else breaks[-1] + 1 if breaks else 0
        while start < len(said) - 1 and said[start].lower() in _ARTICLES:
            start += 1
        self._break(lead=" ".join(said[:start]))
        if said[start:]:
            self._add([text._replace(text=" ".join(said[start:]))])

    def _aside(self, text: Token) -> None:
        """A remark. One that is not closed by its own bracket runs to the end of the row."""
        if not (_is_bracketed(text) and text.text.count("(") <= text.text.count(")")):
            text = text._replace(text=f"{text.text} {spelt(self.units[self.place :])}")
            self.place = len(self.units)
        self.clause.units.append(remark(text))


def _connects(word: str) -> bool:
    punctuated = word[-1] in ",:;.)" and word.rstrip(".") not in CONSTANT_TERMS
    return punctuated or word.lower().lstrip("(") in _CONNECTIVES


def _is_bracketed(text: Token) -> bool:
    return text.text.lstrip()[:1] in ("(", "[", "")
