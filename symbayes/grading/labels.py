"""Which of a question's quantities a student's label names. The practice page has the same tables."""

import re
from collections.abc import Collection, Mapping, Sequence

from symbayes.expr.spelling import plain_letters
from symbayes.grading import typed
from symbayes.grading.verdict import Unsure
from symbayes.quizzes.key_schema import Blank

LABEL_SPELLINGS = (
    (r"\\(?:mathrm|text|hat|widehat)|[$\\{}'′*\u0302\u0303]", ""),
    (r"[\u0304\u0305]", "bar"),
    (r"_?hat\b|[_ ](?:mle|ml|map|post|new|n)(?![a-z])|ₙ", ""),
    (r"^(?:the )?(?:(?:posterior|post|estimated|mle|map)(?: of| for)? (?=\w))?| (?:estimate|parameter)$", ""),
    (r" ?(?:\^ ?2|²|\*\*2| squared|_?sq\b)", "^2"),
    (r"_?([₀₁₂₃₄₅₆₇₈₉]|\d)(?<!\^\d)", r"\1"),
)
MEANINGS = {
    "mean": "mean mu m average avg xbar loc location",
    "variance": "variance var v sigma^2 sigma2 s^2 s2 tau^2 sd^2",
    "sd": "sd sigma s std stdev stddev standarddeviation stddeviation",
    "precision": "precision prec",
    "probability": "probability prob chance",
    "odds": "odds",
    "shape": "shape alpha",
    "rate": "rate lambda beta b",
    "scale": "scale theta beta b",
    "low": "low lower lo l min left from a lowerend lowerbound lowerlimit",
    "high": "high upper hi u max right to b upperend upperbound upperlimit",
}
"""Roles that a number may have, with their labels. A label takes the first role that the question has."""
_SPREADS = ("variance", "sd", "precision")
SUMMARIES = ("mean", *_SPREADS, "probability", "odds")


def plain_label(label: str) -> str:
    """In lower case and Latin letters, without hats or tags such as `_MLE`."""
    label = typed.respelt(plain_letters(label).lower().strip(), LABEL_SPELLINGS)
    return label.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")).strip()


def role_named(label: str, roles: Collection[str], synonyms: Mapping[str, str] | None = None) -> str | None:
    """Which of the roles the label names, by a family's `synonyms` if it can. In `mu_1`, the 1 is a tag."""
    word = re.sub(r"[ _.]", "", plain_label(label))
    for spelling in (word, re.sub(r"1(?=$|\^)", "", word)):
        if spelling in roles:
            return spelling
        for role, labels in (*(synonyms or {}).items(), *MEANINGS.items()):
            if role in roles and spelling in labels.split():
                return role
    return None


def contradicts(label: str, blank: Blank) -> bool:
    """Whether the label names another quantity, as `sd` does for a variance and `odds` for a probability."""
    own, named = blank.role or role_named(blank.name, SUMMARIES), role_named(label, SUMMARIES)
    if own not in SUMMARIES or named in (None, own) or plain_label(label) == plain_label(blank.name):
        return False
    return {own, named} != {"mean", "probability"}


def in_order(blanks: Sequence[Blank], entries: Sequence[str]) -> list[str]:
    """The entries without their labels, in the order of the blanks. Raises Unsure if a label names none.

    A label covers the entries up to the next one, so it may name a row or a column of a table.
    """
    groups: list[tuple[str, list[str]]] = []
    for label, text in map(typed.labelled, entries):
        if label or not groups:
            groups.append((label, []))
        groups[-1][1].append(text)
    labels = [plain_label(label) for label, _ in groups]
    if any(
        typed.FINDERS["hedge"].search(re.sub(r"\(.*\)|\bno\b|, (?=[a-z]{3})", "", label)) for label in labels
    ):
        raise Unsure("hedge")
    named = [_named(blanks, label, len(texts)) for label, texts in groups]
    if len(set(labels)) == 1 and _names_them_all(blanks, labels[0], len(groups)):
        return [text for _, texts in groups for text in texts]
    if all(numbers := [re.fullmatch(r"\D{0,8}(\d)\)?", label) for label in labels]) and not all(named):
        named = [[int(number[1]) - 1] for number in numbers if number]
    places = [place for found in named for place in found]
    if sorted(places) != list(range(len(blanks))):
        raise Unsure("labels")
    texts = [text for _, texts in groups for text in texts]
    return [text for _, text in sorted(zip(places, texts, strict=True))]


def _names_them_all(blanks: Sequence[Blank], label: str, times: int) -> bool:
    """Whether a lone or repeated label leaves the entries in their order, as `w = 1, 2` does."""
    if times == 1 and _named(blanks, label, 1) == [0]:
        return True
    words = [label, *_words(label)]
    return not any(_named(blanks, word, 1) or role_named(word, _SPREADS) for word in words)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?", plain_label(label))


def _named(blanks: Sequence[Blank], label: str, count: int) -> list[int]:
    """The `count` blanks that the label names: by their name, row or column, by role, or by words of it."""
    words, names = _words(label), [_words(blank.name) for blank in blanks]
    headings = [
        [_words(piece) for piece in (blank.name, *blank.name.rstrip(")").split(" (", 1))] for blank in blanks
    ]
    roles = [blank.role or role_named(blank.name, MEANINGS) for blank in blanks]
    role = role_named(label, [role for role in roles if role])
    known = {word for word in words if any(word in name for name in names)}
    denies = not {"no", "not"}.isdisjoint(set(words) - known)
    for matches in (
        [words in titles for titles in headings],
        [role is not None and role == own for own in roles],
        [sorted(words) == sorted(name) for name in names],
        [
            bool(known) and not denies and not role_named(label, _SPREADS) and known <= set(name)
            for name in names
        ],
    ):
        if words and sum(matches) == count:
            return [place for place, match in enumerate(matches) if match]
    return []
