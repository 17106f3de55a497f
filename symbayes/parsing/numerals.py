"""Numbers that a model spells in several tokens: 2½, 2 1/2, 10,000, 5 percent and 2 x 3."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from unicodedata import normalize

from symbayes.errors import InputError, Source, Span
from symbayes.expr.spelling import RELATIONS, words
from symbayes.parsing.tokens import NOTHING, Token

_SPACE = r"[^\S\n]"
_SLASHED = r"[0-9]{1,9}[/⁄][0-9]{1,9}(?![0-9.eE^]|\*\*)"
_VULGAR = r"[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]{1,9}[/⁄][₀-₉]{1,9}"
_MIXED = re.compile(rf"([0-9]{{1,9}})(?:{_SPACE}?({_VULGAR})|{_SPACE}({_SLASHED}))")
_ROUND_THOUSANDS = re.compile(rf"[1-9][0-9]{{0,2}}(?:(?:[,_'’]|{_SPACE})000)+(?![0-9]|,[0-9])")
_DOT_AS_TIMES = re.compile(r"(?:[2-9]|[1-9][0-9]+)\.10(?:\^[-−({0-9]|[⁻⁰¹²³⁴-⁹])|1\.10(?:\^[({]?[-−][0-9]|⁻)")
"""2.10^-3, but not the growth factor 1.10^5."""
_PERCENT = re.compile(rf"{_SPACE}?(?:%|per ?cent\b)")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]+)?%?")
_DECIMAL_COMMA = re.compile(r"[0-9]+(?:\.[0-9]{3})*,[0-9]+(?:[eE][-+]?[0-9]+)?%?")
_SEVERAL_THOUSANDS = re.compile(r"[1-9][0-9]?,[0-9]{3}(?:,[1-9][0-9]?,[0-9]{3})*")
_RAISED_POINT = re.compile(r"·([0-9]+)(?![0-9.^⁻⁰¹²³⁴-⁹])")
_SHORTENED = re.compile(r"(?![2-9].$)[0-9.]+[kKM]")
"""10k and 1.5M. With one digit, as in 2k, the letter is more likely a symbol."""
_TIME_UNITS = words("second sec minute min hour hr day week month year")
_UNITS = words(
    "per thousand million billion second seconds sec secs minute minutes min mins hour hours hr hrs day days "
    "week weeks month months year years mm cm km kg mg ml lb lbs inch inches feet metres meters miles grams "
    "degrees dollars euros pounds heads tails successes failures trials flips tosses times"
)


def with_whole_numerals(
    source: Source, tokens: Sequence[Token], declared: Collection[str], arities: Mapping[str, int]
) -> list[Token]:
    """The tokens, with each number as one. Raises InputError for a number that has two readings.

    `arities` gives the number of arguments of each family that has a fixed one, by its name in lower case.
    """
    joined = list(_joined(source, tokens))
    for owner, commas in _bracket_contents(joined):
        # Where a family needs every comma to separate its arguments, none is a decimal comma.
        _check_commas(source, joined, commas, are_needed=arities.get(owner.lower()) == len(commas) + 1)
    _check_what_follows_numbers(source, joined, declared)
    return _with_times_signs(source, joined, declared)


def _joined(source: Source, tokens: Sequence[Token]) -> Iterator[Token]:
    end = 0
    for before, token in zip([NOTHING, *tokens], tokens, strict=False):
        if end and token.end <= end:
            continue
        end = 0
        if found := _numeral_at(source.text, token, before):
            text, end = found
            yield Token("number", text, token.start, end, token.spaced)
        else:
            yield token


def _numeral_at(text: str, token: Token, before: Token) -> tuple[str, int] | None:
    """The spelling and the end of a number that reaches past this token. A fraction is spelt 5/2."""
    if token.is_sign("(") and text[token.start] != "(" and (percent := _PERCENT.match(text, token.end)):
        return str(_fraction(text[token.start]) / 100), percent.end()
    if token.kind != "number" or token.text.endswith("%") or not text[token.start].isascii():
        return None
    spelling, end = token.text, token.end
    if (mixed := _MIXED.match(text, token.start)) and 0 < (part := _fraction(mixed[2] or mixed[3])) < 1:
        # In x^2 ½ and 1/2 1/3 the whole number belongs to what comes before.
        if before.is_sign("^", "/") and text[token.end].isspace():
            return None
        percent = _PERCENT.match(text, mixed.end())
        value = int(mixed[1]) + part
        return (str(value / 100), percent.end()) if percent else (str(value), mixed.end())
    if thousands := _ROUND_THOUSANDS.match(text, token.start):
        follows_digits = before.is_sign(",") and not token.spaced and text[before.start - 1].isdigit()
        if not (follows_digits or re.match(r"\.[0-9]", text[thousands.end() : thousands.end() + 2])):
            spelling, end = re.sub(r"\D", "", thousands[0]), thousands.end()
    if percent := _PERCENT.match(text, end):
        spelling, end = spelling + "%", percent.end()
    return (spelling, end) if end > token.end else None


def _fraction(typed: str) -> Fraction:
    above, below = map(int, re.split("[/⁄]", normalize("NFKC", typed)))
    return Fraction(above, below) if below else Fraction(0)


def _bracket_contents(tokens: Sequence[Token]) -> Iterator[tuple[str, list[int]]]:
    """For each pair of brackets, and for what is outside them all, the word before it and its commas."""
    stack: list[tuple[str, list[int]]] = [("", [])]
    for place, token in enumerate(tokens):
        if token.opens:
            stack.append((tokens[place - 1].text if place else "", []))
        elif token.closes:
            yield stack.pop()
        elif token.is_sign(",") or (token.is_sign(";") and stack[1:]):
            stack[-1][1].append(place)
    yield stack[0]


def _check_commas(source: Source, tokens: Sequence[Token], commas: list[int], are_needed: bool) -> None:
    """A comma between digits separates two items, unless something suggests that it is part of a number."""

    def is_between_digits(place: int) -> bool:
        if not (0 < place < len(tokens) - 1 and tokens[place].text == ","):
            return False
        left, comma, right = tokens[place - 1 : place + 2]
        return left.kind == right.kind == "number" and left.end == comma.start and comma.end == right.start

    tight = [place for place in commas if is_between_digits(place)]
    chains = [[place for _, place in run] for _, run in groupby(enumerate(tight), lambda x: x[1] - 2 * x[0])]
    runs = {
        chain[0] - 1: Span(source, tokens[chain[0] - 1].start, tokens[chain[-1] + 1].end) for chain in chains
    }
    if not runs:
        return
    # With a wider separator beside them, as in [1,5, 2,5], the tight commas may be no separators.
    gaps = {source.text[tokens[place].start : tokens[place].end + 1] for place in commas}
    has_wider = any(gap[0] == ";" or gap[1:].isspace() for gap in gaps - {",\n", ",\r"})
    has_wider |= not gaps.isdisjoint([",\n", ",\r"]) and all(len(chain) == 1 for chain in chains)
    has_wider |= any(tokens[place].spaced for place in commas)
    may_be_decimals = not are_needed and all(_as_one_number(run.text) for run in runs.values())
    for first, run in runs.items():
        before = [token for token in tokens[max(0, first - 2) : first] if not token.is_sign("-")][-1:]
        sign = before[0].text if before and before[0].kind == "sign" else ""
        if (
            (has_wider and (may_be_decimals or _THOUSANDS.fullmatch(run.text)))
            or re.search(r",0[0-9]", run.text)
            or (sign in RELATIONS and _as_one_number(run.text))
            or (
                sign in ("..", "...", ":", "/")
                and _THOUSANDS.fullmatch(run.text)
                and _ends_item(tokens, run, first)
            )
            or (_alternates(run.text) and (run.text.count(",") > 1 or _is_whole_list(tokens, first)))
        ):
            raise _two_readings(run)


def _ends_item(tokens: Sequence[Token], run: Span, first: int) -> bool:
    """Not so in Choice(100:1,200:2), where the digits after the comma begin the next outcome."""
    after = first + 2 * run.text.count(",") + 1
    return after == len(tokens) or not tokens[after].is_sign(":", "..", "...")


def _is_whole_list(tokens: Sequence[Token], first: int) -> bool:
    """Whether the two numbers from `first` on are all that a name is given, as in x = [1,200]."""
    around = [*tokens[max(0, first - 2) : first], *tokens[first + 3 : first + 4]]
    return [token.text for token in around] == ["=", "[", "]"]


def _as_one_number(typed: str) -> list[str]:
    """What the digits and commas may mean as a single number."""
    readings = []
    if _THOUSANDS.fullmatch(typed):
        readings.append(typed.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(typed):
        readings.append(typed.replace(".", "").replace(",", "."))
    return readings


def _alternates(typed: str) -> bool:
    """Whether small numbers and much larger ones take turns, as in 1,200,1,500."""
    if not _SEVERAL_THOUSANDS.fullmatch(typed):
        return False
    groups = list(map(int, typed.split(",")))
    return 5 * max(groups[::2]) < min(groups[1::2])


def _two_readings(run: Span) -> InputError:
    typed = run.text if len(run.text) < 40 else run.text[:36].rsplit(",", 1)[0]
    single = " or ".join(_as_one_number(typed))
    one = f"For one number write {single}." if single else "Write each number with no comma inside it."
    several = f"For separate values put a space after every comma: {typed.replace(',', ', ')}"
    cause = f"a comma in {typed} may separate values, or mark thousands or decimals"
    return InputError(cause, f"{one} {several}", run)


def _check_what_follows_numbers(source: Source, tokens: Sequence[Token], declared: Collection[str]) -> None:
    pairs = [(number, after) for number, after in pairwise(tokens) if number.kind == "number"]
    uses = Counter(token.text for token in tokens if token.kind == "word")
    # The words that the model has nowhere but after a number.
    suffixes = {
        word for word, count in Counter(after.text for _, after in pairs).items() if count == uses[word]
    }
    for number, slash, unit in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_rate = number.kind == "number" and slash.is_sign("/") and unit.text in _TIME_UNITS
        if is_rate and uses[unit.text] == 1 and unit.text not in declared:
            at = Span(source, number.start, unit.end)
            remedy = f"Write the number with no unit. For a symbol, write {number.text}/({unit.text})."
            raise InputError(f"{at.text} is ambiguous", remedy, at)
    for number, after in pairs:
        at, word = Span(source, number.start, after.end), after.text
        rest, is_tight = source.text[number.end : after.end + 12], not after.spaced
        if (point := _RAISED_POINT.match(rest)) and number.text.isdigit():
            at = Span(source, number.start, number.end + point.end())
            remedy = f"Write {number.text}.{point[1]} for a decimal, or {number.text} * {point[1]}."
        elif _DOT_AS_TIMES.match(source.text, number.start):
            at = Span(source, number.start, number.end)
            remedy = f"Write {number.text[:-3]} * 10 for a power of ten, or ({number.text}) in brackets."
        elif after.kind != "word":
            continue
        elif "e" in number.text.lower() and is_tight:
            digits, _, power = number.text.lower().partition("e")
            remedy = f"Write {number.text} * {word} for a power of ten, or {digits} exp({power} {word})."
        elif word in declared:
            continue
        elif power_of_ten := re.match(r"\s+[eE]([-+][0-9]+)", rest):
            at = Span(source, number.start, number.end + power_of_ten.end())
            remedy = (
                f"Write {number.text}e{power_of_ten[1]} for a power of ten, or put spaces round the sign."
            )
        elif word not in suffixes:
            continue
        elif word.lower() in _UNITS or _SHORTENED.fullmatch(at.text):
            remedy = f"Write the number in full, with no unit. For a symbol, write {number.text} * {word}."
        elif re.fullmatch("x[0-9]+", word) and not _has_numbered_x(uses, word):
            remedy = (
                f"Write {number.text} * {word[1:]} to multiply, or {number.text} * {word} for the symbol."
            )
        elif re.fullmatch("C[0-9]+", word) and is_tight:
            remedy = f"Write binomial({number.text}, {word[1:]}), or {number.text} * {word} for the symbol."
        else:
            continue
        raise InputError(f"{at.text} is ambiguous", remedy, at)


def _has_numbered_x(names: Collection[str], besides: str) -> bool:
    return any(name != besides and re.fullmatch("x[0-9]", name) for name in names) and len(besides) == 2


def _with_times_signs(source: Source, tokens: list[Token], declared: Collection[str]) -> list[Token]:
    """An x between two numbers is a times sign. Between other operands it may be one."""
    places = [
        place for place, token in enumerate(tokens) if token.kind == "word" and token.text in ("x", "X")
    ]
    padded = [*tokens, NOTHING, NOTHING]
    between = {
        place
        for place in places
        if (padded[place - 1].kind in ("number", "word") or padded[place - 1].closes)
        and padded[place - 1].text not in ("find", "assume", "in")
        and (padded[place + 1].kind in ("number", "word") or padded[place + 1].is_sign("("))
        and padded[place + 1].text != "in"
        and padded[place + 1].spaced
    }
    names = {*declared, *(tokens[place].text for place in places if place not in between)}
    result = list(tokens)
    for place in sorted(between):
        before, letter, after = padded[place - 1], padded[place], padded[place + 1]
        is_name = letter.text in names
        of_numbers = (before.kind == "number" or before.closes) and after.kind == "number"
        if of_numbers and not (is_name and padded[place + 2].is_sign("^")):
            result[place] = letter.as_("sign", "*")
        elif not is_name or (of_numbers and after.text == "10"):
            remedy = f"Write * for times. If {letter.text} is a symbol, put * on each side of it."
            at = Span(source, letter.start, letter.end)
            raise InputError(
                f"this {letter.text} is ambiguous: it may be a times sign or a symbol", remedy, at
            )
    return result
