"""Links from an estimate, a posterior or a formula to what is then worked out from it.

Where a formula is needed, the engine derives it once for the exercise, with symbols for the earlier answer.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.distributions.capabilities import is_scalar_gaussian
from symbayes.distributions.catalogue import FAMILIES
from symbayes.expr import tree
from symbayes.expr.build import ONE, relation
from symbayes.expr.tree import Ask, Dist, Div, Name, Node, Relation, Vector, names_in
from symbayes.model.problems import relevant
from symbayes.quizzes.following.filling import entries_of, filled_link
from symbayes.quizzes.following.slots import Link, Slot, constant
from symbayes.quizzes.general_answers import FollowThroughFormulas

_POINT_ESTIMATES = ("mle", "map", "E")
_FROM_A_POSTERIOR = ("P", "odds", "log_odds", "E", "Var", "map", "posterior", "interval")


def links_to(later: Slot, earlier: Sequence[Slot], general: FollowThroughFormulas) -> Iterator[Link]:
    posteriors: dict[str, list[Slot]] = {}
    for slot in earlier:
        if slot.kind == "posterior" and isinstance(slot.worked.derivation.answer.exact, Dist):
            posteriors.setdefault(slot.label, []).append(slot)
        if slot.worked.derivation.answer.value is None and slot.kind != "posterior":
            yield from _from_a_formula(later, slot)
        yield from _through_the_model(later, slot, general)
        if slot.kind in _POINT_ESTIMATES and slot.given == later.given and slot.target and later.target:
            yield from _from_an_estimate(later, later.target, slot, slot.target, general)
    for arguments in posteriors.values():
        if arguments[0].label != later.label and arguments[0].given <= later.given:
            yield from _from_a_posterior(later, arguments, general)


def _from_a_formula(later: Slot, formula: Slot) -> Iterator[Link]:
    """The same quantity with numbers put in, or the peak of a likelihood."""
    query, asked = formula.problem.query, later.problem.query
    if query.targets != asked.targets or query.observed != asked.observed or later.place:
        return
    is_peak = query.kind in ("likelihood", "log_likelihood") and asked.kind == "mle" and not asked.targets[1:]
    if query.kind == asked.kind and math.isclose(formula.value, later.value):
        yield Link((formula,), formula.symbol)
    elif is_peak and formula.given == later.given and isinstance(later.target, Name):
        yield Link((formula,), formula.symbol, maximize=later.target.text)


def _from_an_estimate(
    later: Slot, wanted: Node, slot: Slot, known: Node, general: FollowThroughFormulas
) -> Iterator[Link]:
    model, earlier = later.problem.model, Name(slot.symbol)
    if slot.kind == later.kind == "mle" and wanted != known:
        # The estimate of a function is that function of the estimate.
        swaps: dict[Node, Node] = {known: earlier}
        if isinstance(known, Div) and known.numerator == ONE:
            swaps[known.denominator] = Div(ONE, earlier)
        if (function := tree.replace_parts(wanted, swaps)) != wanted:
            yield from filled_link(later, [slot], function)
            return
    if not isinstance(known, Name) or not isinstance(wanted, Name):
        return
    if slot.kind == later.kind != "E" and wanted != known:
        # One of two unknowns, with the other held at its estimate.
        ask = later.problem.query.ask
        held = Ask(later.kind, (wanted,), (*ask.given, relation(known, "=", Name("earlier_1"))))
        yield from _derived_link(later, [slot], general.answer(model, held), 0)
    elif (slot.kind, wanted) == ("mle", known) and later.kind in _POINT_ESTIMATES[1:]:
        yield from _by_shrinking(later, slot, known.text)
    elif (slot.kind, later.kind, wanted) == ("E", "Var", known):
        yield Link((slot,), f"{constant(later.value + slot.value**2)} - {slot.symbol}^2")


def _by_shrinking(later: Slot, mle: Slot, name: str) -> Iterator[Link]:
    """Where all is Normal, the MAP lies a fixed share of the way from the prior mean to the MLE."""
    model = later.problem.model
    laws = {other: model.variables[other].distribution for other in relevant(model, later.problem.query)}
    prior = laws.get(name)
    if isinstance(prior, Dist) and all(map(is_scalar_gaussian, laws.values())):
        for centre in entries_of(prior.args[0], later.problem.values):
            if centre != mle.value:
                share = (later.value - centre) / (mle.value - centre)
                yield Link(
                    (mle,), f"{constant(centre)} + {constant(share)}*({mle.symbol} - {constant(centre)})"
                )


def _through_the_model(later: Slot, slot: Slot, general: FollowThroughFormulas) -> Iterator[Link]:
    """Where the model names the earlier answer, or makes it the mean of the later variable."""
    model, query = later.problem.model, later.problem.query
    if not model.estimates and slot.kind != "E":
        return
    laws = [model.variables[name].distribution for name in relevant(model, query)]
    used = names_in(*laws, *query.targets, *query.events, *query.values.values())
    for name, estimate in model.estimates.items():
        asked = slot.problem.query
        if name in used and (estimate.kind, estimate.targets) == (asked.kind, asked.targets):
            statements = tuple(line for line in model.statements if _subject(line) != Name(name))
            ask = tree.substitute(query.ask, {name: Name("earlier_1")})
            formula = general.answer_with(model, statements, ask, earlier=name)
            yield from _derived_link(later, [slot], formula, later.place)
    if slot.kind == "E" and later.kind in ("P", "E") and slot.given == later.given:
        match slot.target, query.targets:
            case Name(parameter), (Name(name),) if name in model.variables:
                law = model.variables[name].distribution
                if isinstance(law, Dist) and law.family in FAMILIES and (mean := FAMILIES[law.family].mean):
                    formula = FAMILIES[law.family].formula(mean, law.args)
                    yield from filled_link(
                        later, [slot], tree.substitute(formula, {parameter: Name(slot.symbol)})
                    )


def _from_a_posterior(
    later: Slot, arguments: Sequence[Slot], general: FollowThroughFormulas
) -> Iterator[Link]:
    """The later query is asked again with the earlier posterior as the prior, and without the data in it."""
    model, query, earlier = later.problem.model, later.problem.query, arguments[0].problem.query
    posterior, unknown = arguments[0].worked.derivation.answer.exact, earlier.targets[0]
    if (
        not isinstance(posterior, Dist)
        or not isinstance(unknown, Name)
        or query.kind not in _FROM_A_POSTERIOR
    ):
        return
    if unknown.text not in relevant(model, query):
        return
    symbols = tuple(Name(f"earlier_{place}") for place in range(1, len(arguments) + 1))
    if (query.kind, query.targets) == ("interval", (unknown,)) and is_scalar_gaussian(posterior):
        mean, variance = arguments
        reach = (later.value - mean.value) / math.sqrt(variance.value)
        if mean.given == later.given:
            yield Link(tuple(arguments), f"{mean.symbol} + {constant(reach)}*sqrt({variance.symbol})")
            return
    prior = Dist(posterior.family, symbols if len(symbols) == len(posterior.args) else (Vector(symbols),))
    statements = tuple(
        relation(unknown, "~", prior) if _subject(line) == unknown else line for line in model.statements
    )
    news = tuple(condition for condition in query.ask.given if condition not in earlier.ask.given)
    formula = general.answer_with(model, statements, replace(query.ask, given=news))
    yield from _derived_link(later, arguments, formula, later.place)


def _subject(statement: Node) -> Node:
    return statement.operands[0] if isinstance(statement, Relation) else statement


def _derived_link(later: Slot, sources: Sequence[Slot], formula: Node | None, place: int) -> Iterator[Link]:
    """Without a formula, a link only says that the later answer uses the sources."""
    if formula is None:
        yield Link(tuple(sources), None)
        return
    symbols = {f"earlier_{n}": Name(slot.symbol) for n, slot in enumerate(sources, 1)}
    yield from filled_link(later, sources, tree.substitute(formula, symbols), place)
