"""Events and results in the author's words, or else in notation."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from symbayes.engine.discrete.facts import Facts, written
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.errors import in_prose
from symbayes.notation import tree
from symbayes.notation.latex import math
from symbayes.notation.numbers import approximation, as_fraction, decimal, places_needed
from symbayes.notation.plain import source
from symbayes.notation.tree import Node

_LONGEST_LIST = 4
_TIMES = {2: "twice", 3: "three times", 4: "four times"}


@lru_cache(maxsize=1024)
def _key(event: Node) -> str:
    """The words for `positive` also serve for each of its draws."""

    def without_index(node: Node) -> Node:
        return node.base if isinstance(node, tree.Index) else tree.rebuilt(node, without_index)

    return source(without_index(event))


class Wording:
    """An event's words are a clause or, if there are words for a `subject`, what is said of it."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self.words = words
        self.cases = words.get("cases", "cases")
        population = words.get("population", "").replace(",", "")
        self.population = int(population) if population.isdecimal() else None

    def own(self, node: Node) -> str | None:
        return (self.words.get(source(node)) or self.words.get(_key(node))) if self.words else None

    def name(self, node: Node) -> str:
        return self.own(node) or math(node)

    def label(self, event: Facts) -> str:
        """For a row of a table."""
        nodes = tuple(written(event))
        return (nodes[1:] and self.own(tree.And(nodes))) or ", ".join(map(self.name, nodes))

    def group(self, event: Facts) -> str:
        """For a box that holds many cases."""
        nodes = written(event)
        return ", ".join(self.words.get(f"{_key(node)}:many") or self.name(node) for node in nodes)

    def clause(self, event: Facts, again: bool = False) -> str | None:
        """None unless the author has words for all of it. `again` leaves out what was just named."""
        nodes = [fact.shown for fact in event]
        if nodes[1:] and self.own(together := tree.And(tuple(nodes))):
            nodes = [together]
        phrases = [phrase for node in nodes if (phrase := self.own(node))]
        if len(phrases) < len(nodes) or len(counts := {p: phrases.count(p) for p in phrases}) > _LONGEST_LIST:
            return None
        said = in_prose(p if n == 1 else f"{p} {_TIMES.get(n, f'{n:,} times')}" for p, n in counts.items())
        subject = self.words.get("subject")
        if subject and again and subject.split()[0] in ("a", "an"):
            subject = "the " + subject.split(maxsplit=1)[-1]
        return f"{subject} {said}" if subject else said

    def notation(self, event: Facts) -> str:
        nodes = written(event)
        return "the evidence" if len(nodes) > _LONGEST_LIST else in_prose(map(math, nodes))

    def holds(self, event: Facts) -> str:
        """What follows "where"."""
        nodes = written(event)
        if all(isinstance(node, tree.Relation) for node in nodes) and len(nodes) <= _LONGEST_LIST:
            return self.clause(event) or self.notation(event)
        return (
            self.clause(event)
            or f"{self.notation(event)} {'hold' if 1 < len(nodes) <= _LONGEST_LIST else 'holds'}"
        )

    def that(self, event: Facts, again: bool = False) -> str:
        """What follows "the probability"."""
        if clause := self.clause(event, again):
            return f"that {clause}"
        said = self.notation(event)
        return f"{'that' if self.holds(event) == said else 'of'} {said}"

    def given(self, conditions: Facts) -> str:
        """What follows "given"."""
        if not conditions:
            return ""
        clause = self.clause(conditions)
        return f"that {clause}" if clause else self.notation(conditions)


def sentence(given: str, claim: str) -> str:
    """The claim, which starts in lower case, after what it is conditional on."""
    if not claim:
        return ""
    return f"Given {given}, {claim}." if given else f"{claim[0].upper()}{claim[1:]}."


def _fraction(weight: Weight) -> Fraction:
    return weight if type(weight) is Fraction else as_fraction(numeric(weight))


def _about(value: Fraction, digits: int) -> tuple[str, Node]:
    places = places_needed(value)
    if places is not None and abs(value) * 10**places < 10 ** (digits + 1):
        return "", decimal(value)
    return "about ", approximation(value, digits)


def amount(weight: Weight) -> str:
    hedge, node = _about(_fraction(weight), 3)
    return hedge + math(node)


def percentage(weight: Weight) -> str:
    top, bottom = _fraction(weight).as_integer_ratio()
    if 0 < 100_000 * top < bottom:
        return amount(weight)
    if 0 < 1000 * (bottom - top) < bottom:
        return "over 99.9%"
    text = f"{100 * top / bottom:.4g}"
    if 10**8 % bottom == 0 and round(float(text) * 10**6) * bottom == 10**8 * top:
        return f"{text}%"
    return f"about {source(approximation(Fraction(100 * top, bottom), 3))}%"


def odds_in_words(weight: Weight) -> str:
    value = _fraction(weight)
    if max(value.numerator, value.denominator) < 100:
        return f"{value.numerator} to {value.denominator}"
    if value >= 1 or not value:
        return f"{amount(value)} to 1"
    hedge, node = _about(1 / value, 3)
    return f"{hedge}1 to {math(node)}"


def whole(count: int) -> str:
    return f"{count:,}"
