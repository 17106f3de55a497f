"""An argument whose name says another parameterization than its place does, as in Normal(mu, sigma)."""

import re
from collections.abc import Iterator
from fractions import Fraction

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.family import Family, OtherReading
from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.build import rational, terms_of
from symbayes.expr.plain import source
from symbayes.expr.tree import Dist, Name, Node
from symbayes.model.distributions import as_keyword, family_called, standardized

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SQUARED = re.compile(r"(?i)(sigma|sig|s|sd|tau)(?:_?[0xy])?2(?![0-9])|sigma_?0_2|sq(r|uared?)?(?![a-z])")


def check_parameterization(declaration: Node) -> None:
    """Raises InputError, with both readings, for an unnamed argument that may be meant otherwise."""
    for typed in (part for part in tree.walk(declaration) if isinstance(part, Dist)):
        if family_called(typed.family) not in FAMILIES or isinstance(typed.args[0], tree.Weighted):
            continue
        dist = standardized(typed, declaration)
        assert isinstance(dist, Dist)
        family = FAMILIES[dist.family]
        unnamed = [arg for arg in typed.args if not as_keyword(arg)]
        for parameter, argument in family.bound(dist.args).items():
            if any(argument is arg for arg in unnamed):
                readings = (other for other in family.wording.other_readings if other.parameter == parameter)
                if suggested := [other for other in readings if _suggests(family, other, argument)]:
                    raise _both_readings(family, dist, suggested, argument)


def _suggests(family: Family, reading: OtherReading, argument: Node) -> bool:
    if reading.formula is None:
        return not _words(argument).isdisjoint(reading.words.split()) and _is_bare(argument)
    own = {reading.parameter, *family.wording.synonyms.get(reading.parameter, "").split()} - {"theta"}
    for term in (term for leaf in tree.leaves(argument) for term in terms_of(leaf)):
        factors = list(_factors(term, Fraction(1)))
        if reading.power == 1 and any(power > 0 and _words(base) & own for base, power in factors):
            continue
        if not reading.words:
            powers = {abs(power) for base, power in factors if rational(base) is None or abs(power) != 1}
            if powers == {reading.power}:
                return True
            continue
        # Each use counts: sigma * sigma is a variance, and odds/(1 + odds) a probability.
        uses = [part for part in tree.walk(term) if isinstance(part, Name) and _says(part, reading)]
        if len(uses) == 1 and any(power == reading.power and _says(base, reading) for base, power in factors):
            return True
    return False


def _is_bare(node: Node) -> bool:
    """In n_p and mean_count, the other word may be the one that tells."""
    return len(_words(node)) == 1


def _says(node: Node, reading: OtherReading) -> bool:
    return not _words(node).isdisjoint(reading.words.split())


def _words(node: Node) -> set[str]:
    """The words of a name, without its numbers. A single letter counts only at the start."""
    node = node.base if isinstance(node, tree.Index) else node
    if not isinstance(node, Name):
        return set()
    if _SQUARED.search(node.text):
        return {"sigma2"}
    parts = [part.lower() for part in _WORD.findall(re.sub("(?i)log_odds", "logit", node.text))]
    words = (part for place, part in enumerate(parts) if place == 0 or len(part) > 1)
    return {re.sub("^(sigma|sig(?=[xy])|sd(?=[xy])|s(?=[xy]))[a-z]$", r"\1", word) for word in words}


def _factors(node: Node, power: Fraction) -> Iterator[tuple[Node, Fraction]]:
    """Each factor of a product, with the power that it is raised to."""
    match node:
        case tree.Mul(factors):
            for factor in factors:
                yield from _factors(factor, power)
        case tree.Div(above, below) if power.denominator == 1:
            yield from _factors(above, power)
            yield from _factors(below, -power)
        case tree.Pow(base, exponent) if (times := rational(exponent)) is not None:
            yield from _factors(base, power * times)
        case tree.Call("sqrt", (inside,)):
            yield inside, power / 2
        case _:
            yield node, power


def _both_readings(family: Family, dist: Dist, readings: list[OtherReading], argument: Node) -> InputError:
    parameter, typed = readings[0].parameter, argument.at.text if argument.at else source(argument)
    ways: dict[str, str] = {}
    for reading in readings:
        if reading.formula:
            ways.setdefault(
                reading.meaning,
                f"If it is {reading.meaning}, write {_spelt(family, dist, reading, argument)}.",
            )
    order = "" if ways else f"The order is {family.name}({', '.join(family.parameters)}). "
    remedy = " ".join([*ways.values(), f"{order}If it belongs here as it is, write {parameter} = {typed}."])
    meanings = " or ".join(dict.fromkeys(reading.meaning for reading in readings))
    role = f"the {parameter}" if len(parameter) > 2 else parameter
    cause = f"{family.name} takes {role} here, but {typed} suggests {meanings}"
    return InputError(cause, remedy, argument.at)


def _spelt(family: Family, dist: Dist, reading: OtherReading, argument: Node) -> str:
    """The named argument that has this meaning."""
    names = [
        name
        for name, (parameter, formula, _) in family.alternatives.items()
        if (parameter, formula) == (reading.parameter, reading.formula)
    ]
    if names:
        name = next((name for name in names if reading.meaning.endswith(name) and len(names) > 1), names[0])
        return f"{name} = {source(argument)}"
    return f"{reading.parameter} = {source(family.formula(reading.formula or 'x', dist.args, argument))}"
