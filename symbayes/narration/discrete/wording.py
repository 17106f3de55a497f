"""Events and results in the author's words, or else in notation.

An event's words are a clause or, if there are words for a `subject`, what is said of it.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from symbayes.errors import in_prose
from symbayes.expr import tree
from symbayes.expr.latex import math
from symbayes.expr.numbers import approximation, as_fraction, decimal, places_needed
from symbayes.expr.plain import source
from symbayes.expr.tree import Node
from symbayes.plan.discrete.calculations import Event
from symbayes.plan.discrete.terms import Number

Words = Mapping[str, str]
T = TypeVar("T")

_LONGEST_LIST = 4
_TIMES = {1: "", 2: " twice", 3: " three times", 4: " four times"}


def _once_for_each_event(phrase: Callable[[Event, Words], T]) -> Callable[[Event, Words], T]:
    """The versions of an exercise share their events, so a phrase is kept for as long as its event is."""
    kept: WeakKeyDictionary[Event, tuple[Words, T]] = WeakKeyDictionary()

    @wraps(phrase)
    def remembered(event: Event, words: Words) -> T:
        found = kept.get(event)
        if found is None or found[0] != words:
            found = kept[event] = dict(words), phrase(event, words)
        return found[1]

    return remembered


def _without_index(node: Node) -> Node:
    return node.base if isinstance(node, tree.Index) else tree.rebuilt(node, _without_index)


def _own_words(node: Node, words: Words) -> str | None:
    """The author's words for it. Those for `positive` also serve for each of its draws."""
    if not words:
        return None
    return words.get(source(node)) or words.get(source(_without_index(node)))


def _name(node: Node, words: Words) -> str:
    return _own_words(node, words) or math(node)


def name_quantities(quantities: Sequence[Node], words: Words) -> str:
    return " and ".join(_name(node, words) for node in quantities)


def list_variables(variables: Sequence[Node]) -> str:
    return in_prose(map(math, variables))


def in_notation(parts: Sequence[Node]) -> str:
    return "the evidence" if len(parts) > _LONGEST_LIST else list_variables(parts)


@_once_for_each_event
def label(event: Event, words: Words) -> str:
    """The event as the label of a table's row."""
    together = _own_words(tree.And(event.written), words) if event.written[1:] else None
    return together or ", ".join(_name(node, words) for node in event.written)


@_once_for_each_event
def plural_label(event: Event, words: Words) -> str:
    """The event as the label of a box that holds many cases."""
    return ", ".join(
        words.get(f"{source(_without_index(node))}:many") or _name(node, words) for node in event.written
    )


def _clause(event: Event, words: Words, is_definite: bool = False) -> str | None:
    """None unless the author has words for all of it. A subject `is_definite` once it has been named."""
    nodes = event.parts
    if nodes[1:] and _own_words(tree.And(nodes), words):
        nodes = (tree.And(nodes),)
    counts = Counter(_own_words(node, words) for node in nodes)
    if None in counts or len(counts) > _LONGEST_LIST:
        return None
    said = in_prose(f"{phrase}{_TIMES.get(n, f' {n:,} times')}" for phrase, n in counts.items())
    subject = words.get("subject")
    if subject and is_definite and subject.split()[0] in ("a", "an"):
        subject = "the " + subject.split(maxsplit=1)[-1]
    return f"{subject} {said}" if subject else said


def _reads_as_a_clause(event: Event) -> bool:
    nodes = event.written
    return len(nodes) <= _LONGEST_LIST and all(isinstance(node, tree.Relation) for node in nodes)


@_once_for_each_event
def after_where(event: Event, words: Words) -> str:
    """What follows "where"."""
    if clause := _clause(event, words):
        return clause
    if _reads_as_a_clause(event):
        return in_notation(event.written)
    verb = "hold" if 1 < len(event.written) <= _LONGEST_LIST else "holds"
    return f"{in_notation(event.written)} {verb}"


@_once_for_each_event
def _after_probability(event: Event, words: Words) -> tuple[str, str]:
    """With the subject as it is first named, and as it is named again."""
    if clause := _clause(event, words):
        return f"that {clause}", f"that {_clause(event, words, is_definite=True)}"
    phrase = f"{'that' if _reads_as_a_clause(event) else 'of'} {in_notation(event.written)}"
    return phrase, phrase


def after_probability(event: Event, given: Event, words: Words) -> str:
    """What follows "the probability", in a sentence that has begun with what is given."""
    first, again = _after_probability(event, words)
    return again if given.parts else first


@_once_for_each_event
def after_likelihood(data: Event, words: Words) -> str:
    """What follows "the likelihood"."""
    clause = _clause(data, words)
    return f"that {clause}" if clause else f"of {in_notation(data.written)}"


@_once_for_each_event
def _after_given(given: Event, words: Words) -> str:
    clause = _clause(given, words)
    return f"that {clause}" if clause else in_notation(given.written)


def sentence(claim: str, given: Event, words: Words) -> str:
    """The claim, which starts in lower case, after what it is conditional on."""
    if given.parts:
        return f"Given {_after_given(given, words)}, {claim}."
    return f"{claim[0].upper()}{claim[1:]}."


def _round_for_prose(value: Fraction) -> tuple[str, Node]:
    """The value to three or four digits, after "about" if that is not exact."""
    places = places_needed(value)
    if places is not None and abs(value) * 10**places < 10**4:
        return "", decimal(value)
    return "about ", approximation(value, 3)


def amount(value: Number) -> str:
    hedge, node = _round_for_prose(as_fraction(value))
    return hedge + math(node)


def percentage(value: Number) -> str:
    top, bottom = as_fraction(value).as_integer_ratio()
    if 0 < 100_000 * top < bottom:
        return amount(value)
    if 0 < 1000 * (bottom - top) < bottom:
        return "over 99.9%"
    text = f"{100 * top / bottom:.4g}"
    if 10**8 % bottom == 0 and round(float(text) * 10**6) * bottom == 10**8 * top:
        return f"{text}%"
    return f"about {source(approximation(Fraction(100 * top, bottom), 3))}%"


def odds_in_words(odds: Number) -> str:
    value = as_fraction(odds)
    if max(value.numerator, value.denominator) < 100:
        return f"{value.numerator} to {value.denominator}"
    if value >= 1:
        return f"{amount(value)} to 1"
    hedge, node = _round_for_prose(1 / value)
    return f"{hedge}1 to {math(node)}"
