"""Whether a problem's numbers are in range, and its data possible, as far as shows without solving it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from symbayes.distributions.densities import choice_outcomes, density_of, requirement_of, support_of
from symbayes.distributions.domains import Domain
from symbayes.distributions.forms import is_choice, is_kernel
from symbayes.errors import InputError, Refusal, TooLarge, in_prose
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined, Value, close, divide, is_array, less, mp, real
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.evaluate import Evaluator, Unknown, known_values
from symbayes.expr.numbers import decimal
from symbayes.expr.plain import source, unicode
from symbayes.expr.tree import Dist, Node, names_in
from symbayes.model.ranges import demands, distributions_in, domain_of, prior_range
from symbayes.model.structure import Model, Problem, Variable

_LARGEST = 10**100
_SPAN = 10
_POINT = tree.Name("(point)")


def validate(problem: Problem) -> None:
    model, query = problem.model, problem.query
    try:
        evaluate = Evaluator(known_values(problem.values))
    except Undefined as error:
        raise InputError(f"a value here is undefined: {error}", "Check the numbers.", query.ask.at) from None
    _check_points_for_thousands(problem)
    for dist, name, argument, domain, needs in _arguments(model):
        if needs <= evaluate.values.keys():
            _check(f"{name} in {dist.family}", argument, domain, evaluate, dist)
    for option in query.traits.options:
        if option.name in query.options:
            allowed = Domain(ZERO, option.high, includes_low=option.may_be_zero)
            _check(option.name, query.options[option.name], allowed, evaluate, query.ask)
    for count in model.counts.values():
        if count in evaluate.values:
            _check(
                count, problem.values[count], Domain(ZERO, includes_low=True, whole=True), evaluate, query.ask
            )
    for condition, place, needs in _conditions(model):
        if needs <= evaluate.values.keys():
            _check_condition(condition, place, evaluate)
    for name in query.observed:
        if name in evaluate.values:
            _check_data(model.variables[name], problem, evaluate)
    _check_signs(model)
    _check_summaries(problem, evaluate)
    _check_summaries_agree(problem, evaluate)
    if not query.traits.has_unknowns:
        for name, role, domain, place in _overreaching_priors(model):
            if name not in query.observed:
                cause = f"{role} is out of range for part of the prior of {name}"
                remedy = f"It must be {domain}. Choose another prior, or truncate this one with `assume`."
                raise InputError(cause, remedy, place.at)


def _check_points_for_thousands(problem: Problem) -> None:
    """Nobody gives a count three decimals, so n = 1.000 may be a thousand."""
    model = problem.model
    typed = [
        value for name, value in problem.values.items() if _pointed(value) and domain_of(model, name).whole
    ]
    typed += (argument for _, _, argument, domain, _ in _arguments(model) if domain.whole)
    if found := next(filter(None, map(_pointed, typed)), None):
        remedy = f"Write {found.text.replace('.', '')} for thousands, or {int(found.value)}."
        raise InputError(f"the point in {found.text} may mark thousands or decimals", remedy, found.at)


def _pointed(value: Node) -> tree.Num | None:
    """The first number in it that was typed into the model like 1.000."""
    numbers = (part for part in (tree.walk(value) if value.at else ()) if isinstance(part, tree.Num))
    return next((number for number in numbers if re.fullmatch(r"[1-9][0-9]{0,2}\.000", number.text)), None)


@lru_cache(maxsize=256)
def _check_signs(model: Model) -> None:
    """At a few points of each density that holds no other name."""
    for dist in filter(is_kernel, distributions_in(model)):
        with suppress(Unknown, Undefined):
            low, high = (real(Evaluator({})(end)) for end in dist.args[1:3])
            low, high = max(low, min(high, mp.zero) - _SPAN), min(high, max(low, mp.zero) + _SPAN)
            for x in (low + (high - low) * k / 16 for k in range(1, 16)):
                if Evaluator({_POINT.text: x}).scalar(density_of(dist, _POINT) or ONE) < 0:
                    cause = f"a density cannot be negative, but this one is at {float(x):.3g}"
                    raise InputError(cause, "Change the formula or its ends.", dist.at)


@lru_cache(maxsize=256)
def _overreaching_priors(model: Model) -> tuple[tuple[str, str, Domain, Node], ...]:
    """Such as a Normal prior on a probability."""
    found = []
    for dist, role, argument, domain, _ in _arguments(model):
        variable = model.variables.get(argument.text) if isinstance(argument, tree.Name) else None
        if (
            variable
            and isinstance(own := variable.distribution, Dist)
            and not (variable.discrete or domain.axes)
        ):
            prior, stated = prior_range(model, variable.name), support_of(own)
            ends = zip((domain.low, prior.high), (prior.low, domain.high), strict=True)
            plain = stated and not names_in(stated.low, stated.high, domain.low, domain.high)
            if plain and any(less(Evaluator({})(b), Evaluator({})(a)) for a, b in ends):
                found.append((variable.name, f"{role} in {dist.family}", domain, argument))
    return tuple(found)


@lru_cache(maxsize=256)
def _arguments(model: Model) -> tuple[tuple[Dist, str, Node, Domain, frozenset[str]], ...]:
    return tuple(
        (dist, name, argument, domain, frozenset(names_in(argument, domain.low)))
        for dist in distributions_in(model)
        for name, argument, domain in demands(dist)
    )


@lru_cache(maxsize=256)
def _conditions(model: Model) -> tuple[tuple[Node, Node, frozenset[str]], ...]:
    found: list[tuple[Node, Node]] = [
        (line, line) for line in model.assumptions if not isinstance(line, tree.Ask)
    ]
    for dist in distributions_in(model):
        weighted = is_choice(dist) and isinstance(dist.args[0], tree.Weighted)
        found += [(needed, dist)] if (needed := dist if weighted else requirement_of(dist)) else []
    return tuple((condition, place, frozenset(names_in(condition))) for condition, place in found)


def _check(role: str, node: Node, domain: Domain, evaluate: Evaluator, place: Node) -> None:
    try:
        value = evaluate(node)
        fits = domain.contains(value, evaluate)
    except Unknown:
        return
    except Undefined as error:
        raise InputError(
            f"{role} is undefined: {error}", f"It must be {domain}.", node.at or place.at
        ) from None
    except Refusal as refusal:
        refusal.at = node.at or place.at
        raise
    if _is_too_large(value):
        raise TooLarge(f"{role} is too large", "The limit is 10^100.", node.at or place.at)
    if not fits:
        shown = unicode(node) + (f" = {_shown(value)}" if names_in(node) else "")
        raise InputError(f"{role} is out of range: {shown}", f"It must be {domain}.", node.at or place.at)


def _is_too_large(value: Value) -> bool:
    if type(value) is Fraction:
        return abs(value.numerator) > _LARGEST * value.denominator
    return not is_array(value) and not isinstance(value, str) and _LARGEST < abs(real(value)) < float("inf")


def _shown(value: Value) -> str:
    if is_array(value):
        return f"[{', '.join(map(_shown, value))}]"
    return unicode(decimal(value)) if isinstance(value, Fraction) else str(value)[:20]


def _check_condition(condition: Node, place: Node, evaluate: Evaluator) -> None:
    try:
        if isinstance(condition, Dist):
            choice_outcomes(condition, evaluate)
        elif not evaluate.holds(condition):
            cause = f"the numbers are out of range: {unicode(condition)} does not hold"
            raise InputError(cause, "Change the numbers so that it does.", place.at)
    except Undefined as error:
        raise InputError(f"this is undefined: {error}", "Check the numbers.", place.at) from None


def _possible(variable: Variable, value: Value, evaluate: Evaluator, model: Model) -> Iterator[Domain | None]:
    """For each branch, None if it may give the value, and otherwise the support that rules it out."""
    for leaf in tree.leaves(variable.distribution):
        support = support_of(leaf) if isinstance(leaf, Dist) else None
        try:
            yield None if support is None or support.contains(value, evaluate) else support
        except (Unknown, Undefined):
            wider = domain_of(model, variable.name)
            yield None if wider.contains(value, evaluate) else wider


def _check_data(variable: Variable, problem: Problem, evaluate: Evaluator) -> None:
    data = evaluate.values[variable.name]
    if variable.index and not is_array(data):
        remedy = f"Write {variable.name} = [..., ...]."
        raise InputError(f"{variable.name} needs a list of values", remedy, problem.query.ask.at)
    values: Iterable[Value] = [data]
    if variable.index and is_array(data):
        values = data if data.ndim > 1 else dict.fromkeys(data)
    outcomes = problem.model.scope.types[variable.name].outcomes
    for value in values:
        ruled_out = list(_possible(variable, value, evaluate, problem.model))
        if all(ruled_out):
            possible = str(ruled_out[0])
        elif outcomes and isinstance(value, Fraction | str) and value not in outcomes:
            possible = in_prose(map(_shown, outcomes), "or")
        else:
            continue
        cause = f"the evidence is impossible: {variable.name} cannot be {_shown(value)}"
        place = problem.values[variable.name].at or problem.query.ask.at
        raise Refusal(cause, f"In this model it is {possible}.", place)


def _check_summaries_agree(problem: Problem, evaluate: Evaluator) -> None:
    """With the data, if they are given too, and a mean with its sum."""
    for summary, stated in problem.summaries.items():
        others: list[Node] = [summary]
        samples = [name for name in names_in(summary) if name in problem.model.variables]
        total = problem.summaries.get(tree.Call("sum", summary.args))
        if summary.name == "mean" and total and (count := problem.model.count_of(samples[0])):
            others.append(tree.Div(total, tree.Name(count)))
        for other in others:
            with suppress(Unknown, Undefined):
                if not close(value := evaluate(other), evaluate(stated)):
                    cause = (
                        f"the evidence is impossible: the rest of it makes {source(summary)} {_shown(value)}"
                    )
                    raise Refusal(
                        cause, "Correct this summary, or leave it out.", stated.at or problem.query.ask.at
                    )


def _check_summaries(problem: Problem, evaluate: Evaluator) -> None:
    for summary, stated in problem.summaries.items():
        (sample, *_) = summary.args
        if not isinstance(sample, tree.Name) or summary.name == "prod":
            continue
        domain = domain_of(problem.model, sample.text)
        try:
            size = (
                evaluate(tree.Name(problem.model.count_of(sample.text) or "")) if summary.name == "sum" else 1
            )
            value = evaluate(stated)
        except Unknown:
            continue
        if is_array(value) or isinstance(value, str) or not size:
            continue
        mean = divide(value, size)
        outside = less(mean, evaluate(domain.low)) or less(evaluate(domain.high), mean)
        if outside or (domain.whole and summary.name in ("sum", "max", "min") and value != int(value)):
            cause = f"the evidence is impossible: {source(summary)} cannot be {_shown(value)}"
            raise Refusal(cause, f"In this model each value is {domain}.", stated.at or problem.query.ask.at)
