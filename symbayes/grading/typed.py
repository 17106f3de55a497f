"""The words, labels and punctuation round a student's mathematics. The practice page has the same patterns.

The mathematics itself is left to the reader that `check` uses.
"""

import re
import unicodedata
from collections.abc import Iterator

from symbayes.grading.verdict import Unsure

LONGEST = 1_000
_MONTHS = (
    "jan|feb|f[eé]v|m[aä]r|mrz|a[pbv]r|ma[iy]|ju[nl]|jui|aug|ago|ao[uû]|se[pt]|o[ck]t|nov|d[eéi][cz]|ene"
)
_LETTER = "[a-zα-ωµ]"
_VULGAR = "[½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞]"
_FRACTION = r"\\[dt]?frac\{\d+\}\{\d+\}"
_NUMERAL = r"-?[\d.,]+(?: ?/ ?[\d.,]+| ?: ?[\d.,]+)?%?"
_FUNCTIONS = "ln|log|exp|sqrt|sum|prod|d?frac"
_METHODS = "bayes|odds|symmetry|invariance|conjugacy|(?:the |a )?(?:formula|tree|table|law|rule)"
_HEDGE = (
    r"(?:n['’]t\b|\b(?:or|not|no|nor|never|cannot|either|maybe|perhaps|possibly|if|but|except|than|wrong|"
    r"incorrect|impossible|unlikely|unsure|doubt\w*|guess\w*|false|opposite|complement|most|least|above|below|"
    r"outside|beyond)\b)"
)

SPELLINGS = (
    (r"^\\?\$ ?(-?[\d.,]+)$", r"\1 dollars"),
    (r"[\u200b-\u200f\ufeff\"“”`]|^'|\$|\\left|\\right|\\[()[\]]|\\[,;!]", ""),
    (r"\\(?:text|textrm|mathrm|operatorname|mathcal|mathbf|boxed) ?\{([^{}]*)\}", r"\1"),
    (r"\{,\}", ","),
    (r"\\%", "%"),
    (r"\s*\n\s*(?![\s=≈])", "; "),
    (r"(?:\s|\\ )+", " "),
    (r"^(?:; | )+|[; ,]+$", ""),
    (r"^\*\*(.*)\*\*$", r"\1"),
    (r"^(?:\(\d*[a-z]\)|\d*[a-z]\)) (?=[\d=≈.-])", ""),
    (r"^\d+\) (?=[\d=≈.-][^)]*$)|\b(?:np|numpy|math)\.(?=[a-z])", ""),
    (r"∶", ":"),
    (r"^~~.*", "?"),
    (
        rf",? (?:\(?(?:because|since|using|by (?:{_METHODS}))|\((?:the|from|see)\b)"
        rf"(?!.*{_HEDGE})[a-z '’-]*\)?\.?$",
        "",
    ),
    # Only the conclusion of an argument is its answer.
    (
        rf"^(?!.*\b(?:or|maybe)\b).*(?:=>|->|→|⇒|∴|[,;] (?:so|thus|hence|therefore) )"
        rf" ?(?={_LETTER}[^=]*[=≈])",
        "",
    ),
    (r"\\approx|\\simeq|~=|=~|≈|≃|≅|\\sim|∼|=>|->|→|⇒|∝|\\propto|==|:=", "="),
    (r",? (?:is|are|equals|rounds to|would be|which is|i\.e\.,?) |, (?=about |roughly |approx)", " = "),
    (rf"^({_LETTER}[^:=]*): (?=[\d.-])|^([^:=]*[a-z]{{3}}[^:= ]*): ", r"\1\2 = "),
    (r"^(?:it['’]s|i (?:got|get|think)|ans(?:wer|\.)?(?![a-z.]| - )|so(?= )) ?:? ?", ""),
    (
        r"(^|[=~] ?)(?:an? (?=\d))?(?:(?:about|around|approximately|approx\.?|roughly|exactly|ca?\.) ?)?",
        r"\1",
    ),
    (r"^(?:[=~] ?)+", ""),
    (r"(^|= ?)(?:minus|negative) (?=[\d.])", r"\1-"),
    (r"\bzero$", "0"),
    (
        r",? \(?(?:(?:rounded|correct) )?(?:to )?\d ?"
        r"(?:d\.? ?p|s\.? ?f|decimal places?|decimals|sig\w*\.? fig\w*)\.?\)?[ .]*$",
        "",
    ),
    (r"(?:,| for| where| with| on) ?\(?0 ?(?:<|≤|\\le).*$", ""),
    (r"(?: \(?(?:rounded|approx\w*|exactly)\.?\)?| odds| distribution| chance| probability| likely)\.?$", ""),
    (r"([^.]) ?\.$|(\.\d+|%)!+$", r"\1\2"),
    (r"(\d)\.(?=[ ,;)\]/])", r"\1"),
    (r" ?(?:per ?cent|pct|%)", "%"),
    (r"(\d) ?x ?(?=[\d.])", r"\1*"),
    (r"([\d%)]) x (?=[\d.(])", r"\1 * "),
    (r"\b(?:ln|loge)\b|(?<![\w ])in(?= ?\()", "ln"),
    (r"(\.\d+) e(?=-\d+$)", r"\1e"),
    (r"(\d)_?c_?(?=\d)", r"\1C"),
    (r"(?<![\w)] )\bnCr\b(?! ?[(\d])", "(n choose r)"),
    (r"\blog\b", "log"),
    (r"\bsqrt\b", "sqrt"),
    (r"\bsum\b", "sum"),
    (r"\b(?:nchoosek|combin|comb|ncr|binom) ?\(", "binom("),
    (r"\\dot ?\{?(\d)\}?", "\\1\u0307"),
    (r"(\d)[\u0304\u0305\u0307](?:(\d+)[\u0304\u0305\u0307])?", r"\\overline{\1\2}"),
    (r"(\\overline\{\d+)\}\\overline\{", r"\1"),
    (r"(\d[.,]\d*)\\bar ?\{?(\d+)\}?", r"\1\\overline{\2}"),
    (r"(\d),(\d*\\overline)", r"\1.\2"),
    (
        rf"(^|[=(] ?)(-?)(\d+)(?:(?: and)? (\d+/\d+)| ?({_VULGAR}|{_FRACTION}))(?=$|[%,;)]| [a-z /]+$)",
        r"\1\2(\3+\4\5)",
    ),
    (r"\)%", ")/100"),
    (r"(\d) \( ?([\d.,]+%) ?\)$", r"\1 = \2"),
    (rf"(^|= ?)({_NUMERAL}) \((?:or |[=~] ?)?({_NUMERAL})\)$", r"\1\2 = \3"),
    (r"(^|= ?)([\d.,]+) (?:in|out of|over|of(?= \d+$)) ([\d.,]+)(?=$| ?=| [a-z]+$)", r"\1\2/\3"),
    (r"^(?:evens?|50 ?[-/] ?50|fifty[- ]fifty)$", "1:1"),
)
"""Each is replaced wherever it is found, in this order and in either case."""

NUMERAL_READINGS = (
    (r"(\d),(?=\d)", r"\1."),
    (r"(\d)[·'’](?=\d)", r"\1."),
    (r"(?<![\d.,])([1-9]\d{0,2})[, '’](\d{3})(?:[, '’](\d{3}))?(?:[, '’](\d{3}))?(?![\d,])", r"\1\2\3\4"),
    (r"(\d)[. ](\d{3}),(?=\d)", r"\1\2."),
    (r"^(-?\d+)[.,](\d*)\((\d+)\)$", r"\1.\2\\overline{\3}"),
    (r"(\.\d+ ?[×*] ?10)-(\d+)$", r"\1^-\2"),
)
"""Decimal commas, raised points and apostrophes, thousands, a period in brackets, and a pasted power."""

FAMILY_SPELLINGS = (
    (r"^(?:an? |the )", ""),
    (
        r"^(\w+)(?: distribution| density| posterior)?,? with (?:parameters )?(.+?)(?:,? and |, )(.+)$",
        r"\1(\2, \3)",
    ),
    (r"^(\w+)(?: distribution)?[,:]? ([a-zα-ω][^()]*?[\d%])(?:,? and |[,;] )([^()]+)$", r"\1(\2, \3)"),
    (r"^(\w+) distribution ?\(", r"\1("),
    (r"^[𝒩𝓝]+", "N"),
    (r"^Γ ?\(", "Gamma("),
    (r"^(?:β|B) ?\(", "Beta("),
    (rf"^(\w+ ?\()\\?{_LETTER}+ ?[;|] ?(?=.*,)", r"\1"),
)
_LIST_SPELLINGS = (
    (r"(?<=[)\]])\^?[T⊤ᵀ']$|\\(?:begin|end)\{\w+\}|^(?:between|from) ", ""),
    (r"^(?:c|array|vector)\(", "("),
    (r"^[<⟨](.*,.*)[>⟩]$", r"\1"),
    (r"^\| | \|(?=;|$)|(?<=; )\| ", ""),
    (rf"^([\d.,%-]+) ?(?:<=?|≤|\\leq?) ?\\?{_LETTER}\w* ?(?:<=?|≤|\\leq?) ?([\d.,%-]+)$", r"\1; \2"),
    (r"^(\d[\d.,]*%?) ?- ?(\d[\d.,]*%?)$", r"\1; \2"),
    (r",? (?:to|and|then|&|\|) (?![^()]*[a-z\d]\) ?[:=])|\\\\", "; "),
    (r"^\\?\{(.*?)\\?\}$", r"\1"),
    (r"[][]", " "),
    # A table's rows may have brackets of their own.
    (r"(?<![^ ,;])\(([^()]*[,;] ?[^()]*)\)(?![^ ,;])", r"\1"),
)
_BRACKETED = r"[([](.*[,; ].*)[)\]](?:\^?[T⊤ᵀ'])?"
_GAP = re.compile(r"(?<=[\d%)]) (?=-?[\d.(]|[^\W\d][^;=:]*[=:]|[^\W\d]+ -?\d)")
"""A space after a number that comes before another, or before its label."""

PATTERNS = {
    "dash": "[−–—‐‑‒﹣]",
    "full width": r"[\uff01-\uff5e]",
    "date": (
        r"^(?:(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|\d\d?/\d\d?/\d\d|\d{4}/\d\d?/\d\d?|\d\d?-\d\d?-\d{4}"
        rf"|\d\d?\.\d\d?\.\d{{2,4}})(?:[ t]\d\d?:.*)?|\d+:\d\d:\d\d.*|\d\d?:\d\d ?[ap]m"
        rf"|\d\d?[-. /]+(?:{_MONTHS})[a-zéû]*(?:[-. /]+\d+)?|(?:{_MONTHS})[a-zéû]*[-. /]+\d+(?:, \d+)?)$"
    ),
    "day number": r"^4[4-9]\d{3}$",
    "odds": (
        r"^(?:odds (?:of )?)?([^:]+?)(?: ?: ?| to |-to-)((?:[^:*×·(]|\([^():]*\))+?)"
        r"(?: (against|on|for|in favou?r))?$"
    ),
    "decimal": r"^-?\d*(?:[.,](\d+))?(%?)$",
    "suffixed": r"^-?[\d.,]+ ?[a-df-z]$",
    "cut short": r"^(-?\d*)[.,](\d+) ?(?:\.{2,}|…|\\l?dots|(r|recurring|repeating))(%?)$",
    "ellipsis": r"(\d) ?(?:\.{2,}|…|\\l?dots)(?! ?[+*,] ?[a-z])",
    "pointed thousands": r"^-?[1-9]\d{0,2}\.\d{3}$",
    "unit": r"^([£€]?) ?(.*?[\d%)}½⅓⅔¼¾….]) ?((?:[a-zà-ÿ°£€/][a-zà-ÿ°/ .]*(?:\^\(?-?\d\)?|⁻?[¹²³])?)?)$",
    "reciprocal unit": r"^(?:per |each |/)|^\w+ ?(?:\^\(?-1|⁻¹)",
    "squared unit": r"^\w+ ?(?:\^\(?2|²)|\bsq(?:uared?)?\b",
    "label": rf"^(?!(?:{_FUNCTIONS}|e|c) )({_LETTER}[^\d=()/*+^-]*?(?:\^2|_?\d)?) (?=-?[\d.])(.*)$",
    "plain label": (
        r"^(?:the )?(?:(?:posterior|log|estimated) )?(?:probability|prob|p|chance|odds|mean|average|"
        r"mode|variance|estimate|mle|map|score|likelihood|ratio|lr|bayes factor|rate)$"
    ),
    "aside": r"\([^()]*\)|\[[^\][]*\]|\{[^{}]*\}|(?<=\d),(?=\d)",
    "hedge": rf"[,;?<>≠≤≥±]|!$|(?:^| )/$|^1 ?- ?\w+$|{_HEDGE}",
    "worded": r"^-?[\d.,/]+%? [a-z]+$",
    "dashed odds": r"^(\d+) ?- ?(\d+)$",
    "distribution": r"^([a-z][\w -]*?) ?[([{](.*)[)\]}]$",
    "square": r"^(-?[\d.,]+|\([\d.,]+\)) ?(?:\^ ?2|\^\{2\}|\*\* ?2|²)$",
}
FINDERS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in PATTERNS.items()}


def respelt(text: str, spellings: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in spellings:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def with_plain_signs(text: str) -> str:
    """Full-width characters as ordinary ones, and every dash as a minus sign."""
    narrow = FINDERS["full width"].sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return FINDERS["dash"].sub("-", narrow)


def tidied(text: str) -> str:
    """The answer in one spelling, without the words that say nothing of its value."""
    plain = with_plain_signs(text)
    return plain if FINDERS["decimal"].fullmatch(plain) else respelt(plain, SPELLINGS)


def split_outside_brackets(text: str, separators: str) -> list[str]:
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in separators and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece.strip() for piece in pieces if piece.strip()]


def sides(text: str) -> list[str]:
    """The members of a chain such as `P = 10/109 = 0.092`, of which the last is the answer.

    Raises Unsure if an earlier one holds a denial, a doubt or another candidate.
    """
    *earlier, last = split_outside_brackets(text, "=~") or [""]
    for side in earlier:
        if FINDERS["hedge"].search(_without_asides(side)):
            raise Unsure("hedge")
    return [*earlier, last]


def _without_asides(text: str) -> str:
    shorter = FINDERS["aside"].sub("", text)
    return text if shorter == text else _without_asides(shorter)


def spellings(text: str) -> list[str]:
    """As typed, and with its numerals in each of the other ways that they can be read."""
    return list(dict.fromkeys([text, *(respelt(text, (reading,)) for reading in NUMERAL_READINGS)]))


def labelled(entry: str) -> tuple[str, str]:
    """An entry's label, which may be empty, and the rest: `mean = 3`, `mean: 3`, `mean 3` or `3 (mean)`."""
    if match := re.match(r"^(.+?): (.*)$", entry):
        return match[1], match[2]
    first, *rest = split_outside_brackets(entry, "=") or [""]
    if (
        rest
        and re.match(r"\\?[^\W\d]|\d+ [a-z]{3}", first)
        and not re.match(rf"\\?(?:{_FUNCTIONS})\b", first)
    ):
        return first, " = ".join(rest)
    if match := re.fullmatch(r"(.*\d%?) \(([^\W\d][^()]*)\)", entry):
        return match[2], match[1]
    match = FINDERS["label"].match(entry)
    return (match[1], match[2]) if match else ("", entry)


def lists(text: str) -> Iterator[list[str]]:
    """Each way to split a list of numbers into its entries, with their labels, the likeliest first."""
    first, *rest = split_outside_brackets(text, "=∈") or [""]
    is_bracketed = bool(rest) and all(re.fullmatch(_BRACKETED, side) for side in rest)
    if is_bracketed or len(rest) == 1:
        names, items = _items(first), _items(rest[-1])
        if len(names) == len(items) > 1 and not any(name[0].isdigit() for name in names):
            yield [f"{name}: {item}" for name, item in zip(names, items, strict=True)]
            return
    if not is_bracketed:
        yield from _splits(text)
        return
    for head, *tail in filter(None, _splits(rest[-1])):
        yield [head if re.fullmatch(_BRACKETED, first) else f"{first}: {head}", *tail]


def _splits(text: str) -> Iterator[list[str]]:
    text = respelt(text, _LIST_SPELLINGS).strip(" ;")
    for inner in dict.fromkeys([text[1:-1] if text[:1] + text[-1:] == "()" else text, text]):
        spaced = re.sub(r", | ,", ";", inner)
        yield split_outside_brackets(spaced, ";")
        yield split_outside_brackets(inner, ";")
        if not re.fullmatch(r"-?0,\d+", inner):
            yield split_outside_brackets(inner, ";,")
        yield split_outside_brackets(_GAP.sub(";", spaced), ";")


def _items(text: str) -> list[str]:
    inner = re.sub(f"^{_BRACKETED}$", r"\1", text)
    return split_outside_brackets(inner, ";" if ";" in inner else ",")
