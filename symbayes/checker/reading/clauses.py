"""A row as clauses: the formulas in it, without the words and punctuation between them."""

from dataclasses import dataclass, field

from symbayes.checker.reading.document import Link
from symbayes.checker.reading.rows import GAPS, OPERATORS, partners
from symbayes.notation.spelling import BRACKETLESS, RELATIONS, words
from symbayes.notation.tokens import NOTHING, Token
from symbayes.notation.written.lexicon import CONSTANT_TERMS, is_known
from symbayes.notation.written.vocabulary import Vocabulary

_CONNECTIVES = words(
    """and or so then thus hence therefore where with for if when whenever since because as but which using
    from by we is are was be get gets got have has give gives giving yields find let set setting take taking
    now here also finally this it i.e. e.g. s.t. provided assuming assume given know obtain at that""",
)
_ARTICLES = words("the a an our its my")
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


def clauses_of(row: list[Token], plain: bool, vocabulary: Vocabulary) -> list[Clause]:
    """The last may hold only words."""
    return _Splitter(units_of(row), plain, vocabulary).clauses()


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
        after = self._next()
        if self.last is not NOTHING and not self._awaits_operand():
            new_column = (
                self.clause.relates and after.is_sign("-") and gap.text != "&" and self._relation_ahead()
            )
            joined = after.is_sign(*OPERATORS, *RELATIONS, ",", ".") or (
                gap.text == "&" and not self.clause.relates
            )
            if new_column or not joined:
                self._break()
        if self.last is NOTHING:
            self.clause.gap = max(self.clause.gap, gap.text, key=["", "&", "gap", "&&"].index)

    def _arrow_implies(self) -> bool:
        return (
            self.last is NOTHING
            or bool(self._relation_ahead(","))
            or (self.plain and not self.clause.relates)
        )

    def _punctuates(self, mark: Token) -> bool:
        after = self._next()
        if mark.text == ":":
            labels = self.last is NOTHING or after is NOTHING or (after.spaced and not mark.spaced)
            hypothesis = (
                not self.clause.relates
                and bool(self.clause.units)
                and self.clause.units[0][0].text in ("H", "m", "M")
            )
            ratio = self.last.kind == after.kind == "number" and self.clause.relates
            return (labels or hypothesis) and not ratio
        if mark.text != "," or self.last is NOTHING or after is NOTHING or after.kind == "text":
            return True
        if self.units[self.place][0].is_sign(*GAPS, "⇒", "⇔", "∀") and not after.is_sign("..."):
            return True
        relation = self._relation_ahead(",", *(GAPS if self.clause.relates else ()))
        listing = any(unit[0].is_sign("|", "...") for unit in self.clause.units[-8:])
        if self.clause.relates:
            return bool(relation) and (
                after.kind != "number"
                or self.units[self.place + 1][0].text not in RELATIONS
                or (relation in "<=" and relation != "=")
            )
        return relation == "=" and not listing

    def _punctuation(self, mark: Token) -> None:
        if mark.text == ":" and not self.clause.relates and self.last is not NOTHING:
            label = " ".join(token.text for unit in self.clause.units for token in unit)
            self.clause.units, self.last = [], NOTHING
            self._break(lead=label)
        self._break(lead=mark.text if self.clause.lead and self.last is NOTHING else "")

    def _words(self, text: Token) -> None:
        """Words are a name where an operator needs one, and otherwise lead to the next clause."""
        said, after = text.text.split(), self._next()
        breaks = [
            n
            for n, word in enumerate(said)
            if word.lower().strip("(,:;") in _CONNECTIVES or word[-1] in ",:;.)"
        ]
        if text.text.strip().rstrip(".") in CONSTANT_TERMS:
            breaks = []
        elif self.last is not NOTHING and not self._awaits_operand():
            breaks = sorted({*breaks, *(n for n, word in enumerate(said) if word == "the")})
        aside = text.text.lstrip()[:1] in ("(", "[", "") or (
            self.clause.gap == "&&"
            and self.last is NOTHING
            and len(self.found) > 1
            and not self.plain
            and not after.is_sign(*RELATIONS)
        )
        operated = after.is_sign(*RELATIONS, "+", "*", "/", "^", "_", "|", "⊥") or (
            after.is_sign("(", "[")
            and not after.spaced
            and not text.text.endswith(" ")
            and bool(said)
            and (len(said) == 1 or not breaks)
        )
        operated |= (
            after.is_sign("-")
            and not breaks
            and self.last is NOTHING
            and not self.plain
            and not text.text.endswith(" ")
        )
        if self._awaits_operand() and not aside:
            count = len(said) if not self.plain else next((n for n in breaks if n), len(said))
            self._add(
                [
                    text._replace(
                        text=" ".join(word for word in said[:count] if word not in _ARTICLES) or said[0]
                    )
                ]
            )
            if said[count:]:
                self._lead_or_name(text, said[count:], [n - count for n in breaks if n >= count], operated)
        elif aside:
            self._aside(text)
        elif self.last is not NOTHING and not breaks and self._multiplies(text, operated):
            self._add([text])
        elif self.last is not NOTHING and not breaks and operated:
            self._unit_or_name(text)
        else:
            self._lead_or_name(text, said, breaks, operated)

    def _multiplies(self, text: Token, operated: bool) -> bool:
        word = text.text.strip()
        named = self.vocabulary.spelling(word.replace(" ", "_")) is not None or word in CONSTANT_TERMS
        applied = operated and is_known(word)
        return (
            named or applied or (not self.plain and text.text[0] != " " and self.last.kind != "number")
        ) and not (self.plain and self.last.kind == "number" and not named)

    def _unit_or_name(self, text: Token) -> None:
        """The word in `10 tosses + 5 tosses` is a unit, but `chance of 7 heads = ...` names something."""
        if (
            self.plain
            and not self.clause.relates
            and self._next().is_sign(*RELATIONS)
            and not any(unit[0].is_sign(*OPERATORS) for unit in self.clause.units)
        ):
            typed = " ".join(token.text for unit in self.clause.units for token in unit)
            self.clause.units = []
            self._add([text._replace(text=f"{text.text} {typed}")])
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
        """A remark, with any mathematics in it up to its closing bracket or the end of the row."""
        said, enclosed = (
            [text.text],
            text.text.count("(") <= text.text.count(")") and text.text.lstrip()[:1] in ("(", "[", ""),
        )
        while not enclosed and self.place < len(self.units):
            said += [token.text for token in self.units[self.place] if not token.is_sign(*GAPS, "remark")]
            self.place += 1
        self.clause.units.append(remark(text._replace(text=" ".join(said))))
