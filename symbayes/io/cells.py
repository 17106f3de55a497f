"""What one cell of a table says: a number, a yes or a no, or nothing."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_YES = re.compile(r"yes|y|true|t|1([.,]0)?|present|ja|wahr|oui|vrai|s[iíì]|sim|verdadero|да|是|[✓✔]")
_NO = re.compile(r"no|n|false|f|0([.,]0)?|absent|nein|falsch|nee|non|faux|não|falso|нет|否|[✗✘]")
_MISSING = frozenset(["", "na", "n/a", "n.a.", "nan", "<na>", "null", "#n/a", "."])
_PLAINER = str.maketrans("０１２３４５６７８９．％\xa0", "0123456789.% ", "\0\u200b\u200e\u200f\ufeff")
_NUMBER = re.compile(r"([-+]?)(\d{1,300}(?:\.\d{0,300})?|\.\d{1,300})([eE][-+]?\d{1,3})?(%?)", re.ASCII)
_PLAIN = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,15})?")
_BEFORE_THREE_DIGITS = re.compile(r"[.,][0-9]{3}(?![0-9])")
_CURRENCY = re.compile(r"(?:[A-Z]{1,2})?\$|[¢-¥\u20a0-\u20bf]|USD|EUR|GBP|CHF|INR|JPY|CAD|AUD|\bkr\b\.?|zł")
_SPACES = r" \u2009\u202f'’"
# In threes or, as in India, in twos before the last three.
_GROUPED = {
    mark: re.compile(
        rf"[-+]?[1-9](?:\d{{0,2}}(?:[{other}]\d{{3}})+|\d?(?:,\d\d)+,\d{{3}})(?![\d{other}])", re.ASCII
    )
    for mark, other in ((".", "," + _SPACES), (",", "." + _SPACES))
}
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b.*|\d{1,2}:\d\d(:\d\d)?( ?[AaPp][Mm])?")


class Stored(str):
    """A cell that was held as a number, not as text, so that its point is a decimal point."""


@dataclass(frozen=True)
class Number:
    """`text` is the cell's own spelling, with a decimal point and no sign: "0.90", "9%".

    `unit` is its percent sign or its currency, if it has one.
    """

    value: Fraction
    text: str
    unit: str = ""


def clean(cell: str) -> str:
    """The cell without stray spaces, or the marks that keep a spreadsheet from altering it."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_PLAINER)
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    is_escaped = cell[:1] == "'" and (cell[1:].startswith(FORMULA_START) or _PLAIN.fullmatch(cell[1:]))
    return cell[1:] if is_escaped else cell


def fold(value: str) -> str:
    """The value without what varies in typing a word: letter case, width, spaces and a full stop."""
    if value.isascii() and value.isalnum():
        return value.lower()
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).removesuffix(".")


def is_missing(cell: str) -> bool:
    return cell.casefold().strip("?") in _MISSING


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell)) and not is_number(cell)


def is_number(cell: str) -> bool:
    if _PLAIN.fullmatch(cell):
        return True
    return bool(parse_number(cell, ".") or parse_number(cell, ","))


def truth_of(cell: str) -> bool | None:
    """Whether the cell says yes or no, in words or as 1 or 0. None if it says neither."""
    word = fold(cell)
    if _YES.fullmatch(word):
        return True
    return False if _NO.fullmatch(word) else None


def is_ambiguous(cell: str) -> bool:
    """Whether the cell is one number with a decimal point and another with a decimal comma, as 1.200 is."""
    if isinstance(cell, Stored) or not _BEFORE_THREE_DIGITS.search(cell):
        return False
    point, comma = parse_number(cell, "."), parse_number(cell, ",")
    return point is not None and comma is not None and point.value != comma.value


@lru_cache(maxsize=4096, typed=True)
def parse_number(cell: str, mark: str) -> Number | None:
    """The cell's number where `mark` is the decimal mark, or None if it then holds none."""
    if isinstance(cell, Stored):
        mark = "."
    if _PLAIN.fullmatch(cell) and (mark == "." or cell.isdigit()):
        whole, _, decimals = cell.partition(".")
        return Number(Fraction(int(whole + decimals), 10 ** len(decimals)), cell)
    text, unit = re.sub("[−–‐‑－]", "-", cell), ""
    if currency := _CURRENCY.search(text):
        before, after = text[: currency.start()].strip(), text[currency.end() :].strip()
        if after and before not in ("", "-", "+"):
            return None
        text, unit = before + after, currency[0]
    text = re.sub(rf"[{_SPACES}]%$", "%", text)
    if grouped := _GROUPED[mark].match(text):
        text = re.sub(rf"[{_SPACES}{',' if mark == '.' else '.'}]", "", grouped[0]) + text[grouped.end() :]
    if (mark == "," and "." in text) or not (found := _NUMBER.fullmatch(text.replace(mark, "."))):
        return None
    sign, digits, exponent, percent = found.groups("")
    value = Fraction(sign + digits + exponent) / (100 if percent else 1)
    return Number(value, digits + exponent + percent, percent or unit)
