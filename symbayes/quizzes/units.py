"""The units that a question is put in, which a student may write after a number."""

import re
from collections.abc import Iterable
from functools import lru_cache

from symbayes.derivation import Item, Note, Table
from symbayes.expr.spelling import words

_BY_DIMENSION = {
    "time": "millisecond ms msec, second s sec, minute min, hour h hr, day d, week wk, month mo, year y yr",
    "length": (
        "millimetre millimeter mm, centimetre centimeter cm, metre meter m, kilometre kilometer km, "
        "inch, foot feet ft, yard yd, mile mi"
    ),
    "mass": "milligram mg, gram gramme g, kilogram kilo kg, tonne ton, ounce oz, pound lb",
    "volume": "millilitre milliliter ml, litre liter l, pint, gallon",
    "angle or temperature": "degree deg °, radian rad, kelvin",
    "scale of temperature": "celsius c, fahrenheit f",
    "money": "dollar usd, euro eur €, sterling gbp £, cent, penny pence",
    "information": "bit, nat, byte, decibel db",
}
_DIMENSIONS = {
    unit.split()[0]: dimension for dimension, units in _BY_DIMENSION.items() for unit in units.split(", ")
}
MEASURES = {
    spelling: unit.split()[0]
    for units in _BY_DIMENSION.values()
    for unit in units.split(", ")
    for spelling in unit.split()
}
"""Each spelling of a unit of measure, in the singular, with the unit's name."""
PLURAL_ENDING = r"(?<=ss|ch|sh)es$|(?<=.[^s])s$"

PER = "per"
"""Stands among the units of a question that speaks of a rate."""
_OF_A_RATE = re.compile(r"\b(?:per|rates?|each|every|an? (?:second|minute|hour|day|week|month|year))\b")
_WORD = r"[^\W\d_]+|[°£€]"
_ASKED_IN = re.compile(r"\b(?:in|how many) ([^\W\d_]{2,}|[°£€])")
_COUNTED = re.compile(rf"(?:\d\$?[ -]?|\b(?:many|number of|per|each) )(?=({_WORD})(?: ?({_WORD}))?)|([£€])")
_AFTER_A_LIST = re.compile(rf"\d,? and -?\d\$? ?({_WORD})")
_NO_UNITS = words(
    "and are but for from had has her him his its she the them they was were what which who with you"
)


def unit_named(word: str) -> str:
    """The name of a unit of measure, or any other word in the singular."""
    word = word.lower()
    singular = re.sub(PLURAL_ENDING, "", word)
    return MEASURES.get(word) or MEASURES.get(singular, singular)


def wording_of(items: Iterable[Item]) -> str:
    """The prose and the tables' titles, with every number as 0 so that all versions read alike."""
    texts = []
    for item in items:
        if isinstance(item, Note):
            texts.append(item.text)
        elif isinstance(item, Table):
            texts += item.header
    return re.sub(r"\d[\d.,]*", "0", " ".join(" ; ".join(texts).lower().split()))


@lru_cache(maxsize=1024)
def units_of(story: str, prompt: str) -> tuple[str, ...]:
    """The things that the wording counts, and at most one unit of measure in each dimension.

    That is the unit that it asks for, or else that of its data, or else the only one that it names.
    """
    text = f"{story} ; {prompt}"
    counted = [word for found in _COUNTED.findall(text) for word in found if word and word not in _NO_UNITS]
    units = [unit for unit in map(unit_named, counted) if unit not in _DIMENSIONS and len(unit) > 2]
    mentions = [_ASKED_IN.findall(prompt), _ASKED_IN.findall(story), _AFTER_A_LIST.findall(text)]
    if _DIMENSIONS.keys().isdisjoint(unit_named(word) for mentioned in mentions for word in mentioned):
        mentions.append(counted + re.findall(r"[a-z]{3,}s\b", text))
    else:
        mentions.append(re.findall(r"\b(?:per|an?|each) (\w+)", text))
    measures: dict[str, set[str]] = {}
    for mentioned in mentions:
        named: dict[str, set[str]] = {}
        for unit in _DIMENSIONS.keys() & map(unit_named, mentioned):
            named.setdefault(_DIMENSIONS[unit], set()).add(unit)
        measures = named | measures
    units += sorted(
        unit for named_units in measures.values() if len(named_units) == 1 for unit in named_units
    )
    if _OF_A_RATE.search(text):
        units.append(PER)
    if re.search(r"\\\$ ?0", text):
        units.append("dollar")
    return tuple(dict.fromkeys(units))
