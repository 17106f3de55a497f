"""Links between probabilities, by the rules that a student would use.

A rule gives a formula its shape. The rest of it is one constant, which the right answers fix.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from symbayes.answer import flat
from symbayes.distributions.capabilities import is_yes_no_family
from symbayes.errors import InputError, Refusal
from symbayes.expr.arithmetic import real
from symbayes.expr.evaluate import evaluate
from symbayes.expr.tree import Ask, Dist, Name, names_in
from symbayes.model.problems import ancestors
from symbayes.quizzes.following.slots import CHANCES, Fact, Facts, Link, Slot, constant, outcome_fact
from symbayes.quizzes.instance import ExerciseInstance

_LARGEST_LOG_ODDS = 200


class _Factor(NamedTuple):
    """A formula in one earlier answer, and its right value. It multiplies, or with `power` -1 divides."""

    slot: Slot
    formula: str
    value: float
    power: int


class _Cells(NamedTuple):
    """Earlier answers for different values of the variable `name`, which share their `others` facts."""

    name: str
    others: Facts
    cells: dict[Fact, Slot]


def links_to(later: Slot, earlier: Sequence[Slot], instance: ExerciseInstance) -> Iterator[Link]:
    usable = [slot for slot in earlier if slot.kind in (*CHANCES, "bayes_factor")]
    if later.kind in (*CHANCES, "bayes_factor") and _is_uncertain(later):
        yield from _by_odds(later, [slot for slot in usable if _is_uncertain(slot)])
    probabilities = [slot for slot in usable if slot.kind == "P"]
    if later.kind == "P":
        yield from _by_product_rule(later, [slot for slot in probabilities if slot.value > 0])
        yield from _by_adding(later, probabilities)
        yield from _by_subtracting(later, probabilities)
        yield from _by_averaging_likelihoods(later, probabilities, instance)
    if later.kind in ("P", "E"):
        yield from _by_reweighting(later, [slot for slot in usable if slot.kind in CHANCES], instance)


def _is_uncertain(slot: Slot) -> bool:
    """Whether its odds are above 0 and finite, even as a float."""
    if slot.kind == "log_odds":
        return abs(slot.value) < _LARGEST_LOG_ODDS
    return slot.value > 0 and (slot.kind != "P" or slot.value < slot.size)


def _sign(event: Facts, hypothesis: Facts) -> int:
    """1 for the hypothesis itself, -1 for its complement, and otherwise 0."""
    if event == hypothesis:
        return 1
    return -1 if len(event) == 1 and {fact.opposite for fact in event} == hypothesis else 0


def _as_odds(slot: Slot, power: int) -> _Factor:
    symbol, value = slot.symbol, slot.value
    if slot.kind == "P":
        return _Factor(
            slot, f"({symbol}/({constant(slot.size)} - {symbol}))", value / (slot.size - value), power
        )
    if slot.kind == "log_odds":
        return _Factor(slot, f"exp({symbol})", math.exp(value), power)
    return _Factor(slot, symbol, value, power)


def _scaled_product(factors: Sequence[_Factor], result: float) -> str:
    """The product of the factors, times the constant that makes it `result` when they are right."""
    scale = result / math.prod(factor.value**factor.power for factor in factors)
    return constant(scale) + "".join(f"{'*' if f.power > 0 else '/'}{f.formula}" for f in factors)


def _is_prior(slot: Slot, later: Slot) -> bool:
    """Whether the two differ only by evidence whose likelihood ratio the model gives, added or taken back."""
    if not (slot.given <= later.given or (later.given and later.given < slot.given)):
        return False
    evidence = [name for fact in slot.given ^ later.given for name in fact.variables]
    causes = ancestors(later.problem.model, evidence)
    return not evidence or any(name in causes for fact in later.event for name in fact.variables)


def _by_odds(later: Slot, earlier: Sequence[Slot]) -> Iterator[Link]:
    """Posterior odds are earlier odds times each likelihood ratio since, on whatever scale each is given."""
    priors, ratios, joints = [], [], []
    for slot in earlier:
        sign = _sign(slot.event, later.event)
        hypothesis, evidence = slot.event - later.given, slot.event & later.given
        if sign and slot.kind == "bayes_factor":
            if slot.given <= later.given:
                ratios.append((slot.given, _as_odds(slot, sign)))
        elif sign and later.kind == "bayes_factor":
            if slot.given in (later.given, Facts()):
                joints.append(_as_odds(slot, sign if slot.given else -sign))
        elif sign:
            if _is_prior(slot, later):
                priors.append(_as_odds(slot, sign))
        elif slot.kind == "P" and evidence:
            if not hypothesis and (sign := _sign(slot.given - later.given, later.event)):
                ratios.append((evidence, _Factor(slot, slot.symbol, slot.value, sign)))
            elif evidence | slot.given == later.given and (sign := _sign(hypothesis, later.event)):
                joints.append(_Factor(slot, slot.symbol, slot.value, sign))
    products = [
        [prior, *(ratio for evidence, ratio in ratios if not evidence & prior.slot.given)] for prior in priors
    ]
    for factors in filter(None, [*products, [ratio for _, ratio in ratios], joints]):
        odds = _scaled_product(factors, _as_odds(later, 1).value)
        on_scale = {"P": f"{constant(later.size)}/(1 + 1/({odds}))", "log_odds": f"log({odds})"}
        even = tuple(f"{f.formula} - 1" for f in factors if f.formula != f.slot.symbol)
        yield Link(tuple(factor.slot for factor in factors), on_scale.get(later.kind, odds), even)


def _by_product_rule(later: Slot, earlier: Sequence[Slot]) -> Iterator[Link]:
    """P(A | B) is P(A, B)/P(B), and P(A, B) is P(B | A) P(A)."""
    whole = later.event | later.given
    divisors, joints, marginals = [], [], []
    for slot in earlier:
        covered = slot.event | slot.given
        if covered == later.given:
            divisors.append(_Factor(slot, slot.symbol, slot.value, -1))
        elif covered == whole and slot.event != later.event:
            joints.append(_Factor(slot, slot.symbol, slot.value, 1))
        elif covered < whole and (slot.event <= later.event or slot.given == later.event):
            marginals.append(_Factor(slot, slot.symbol, slot.value, 1))
    # A prior alone goes through the odds, since the total below it changes too.
    if later.given and not divisors:
        marginals, joints = [], [joint for joint in joints if joint.slot.given]
    for above in [[joint] for joint in joints if not joint.slot.given] + [
        [*(joint for joint in joints if joint.slot.given), *marginals]
    ]:
        if factors := [*above, *divisors[-1:]]:
            yield Link(tuple(factor.slot for factor in factors), _scaled_product(factors, later.value))


def _lies_within(slot: Slot, event: Facts) -> bool:
    return all(any(fact.implies(other) for fact in slot.event | slot.given) for other in event)


def _by_adding(later: Slot, earlier: Sequence[Slot]) -> Iterator[Link]:
    """The cells of an event add up to its probability, and a conditional one is a share of such a total."""
    groups: dict[tuple[Facts, frozenset[object], float], list[Slot]] = {}
    for slot in earlier:
        if slot.given <= later.given and slot.event != later.event and _lies_within(slot, later.given):
            subjects = frozenset(fact.subject for fact in slot.event)
            groups.setdefault((slot.given, subjects, slot.size), []).append(slot)
    for (given, _, size), cells in groups.items():
        inside = [cell for cell in cells if _lies_within(cell, later.event)]
        if not inside:
            continue
        above, total = " + ".join(cell.symbol for cell in inside), sum(cell.value for cell in inside)
        if given == later.given:
            rest = later.value / later.size * size - total
            if rest > -1e-12:
                yield Link(tuple(inside), f"{constant(later.size / size)}*({above} + {constant(rest)})")
        elif math.isclose(total * later.size, later.value * sum(cell.value for cell in cells)):
            below = " + ".join(cell.symbol for cell in cells)
            yield Link(tuple(cells), f"{constant(later.size)}*({above})/({below})")


def _by_subtracting(later: Slot, earlier: Sequence[Slot]) -> Iterator[Link]:
    """P(A, not B) is P(A) less P(A, B)."""
    for slot in earlier:
        comparable = (slot.given, slot.size) == (later.given, later.size) and len(later.event) > 1
        if comparable and _sign(slot.event - later.event, later.event - slot.event) < 0:
            yield Link((slot,), f"{constant(later.value + slot.value)} - {slot.symbol}")


def _by_variable(slots: Sequence[Slot], facts: Callable[[Slot], Facts]) -> list[_Cells]:
    """The slots whose `facts` are about one variable, grouped so that they exclude each other."""
    groups: list[_Cells] = []
    for slot in slots:
        match tuple(facts(slot)):
            case (Fact(str(name)) as fact,):
                others = (slot.event | slot.given) - {fact}
                alike = (group for group in groups if (group.name, group.others) == (name, others))
                if group := next((one for one in alike if all(map(fact.excludes, one.cells))), None):
                    group.cells[fact] = slot
                else:
                    groups.append(_Cells(name, others, {fact: slot}))
    return groups


def _causes(later: Slot) -> set[str]:
    """The discrete variables that the later event depends on, and does not name."""
    model, named = later.problem.model, names_in(*later.problem.query.targets) or later.problem.query.observed
    return {name for name in ancestors(model, named) if model.variables[name].discrete} - set(named)


def _posterior(
    instance: ExerciseInstance, later: Slot, name: str, and_event: bool = False
) -> Mapping[Fact, float]:
    """A variable's probabilities, given the later query's conditions and perhaps its event; or nothing."""
    ask = later.problem.query.ask
    given = () if ask.head == "evidence" else ask.given
    if and_event:
        given += ask.targets
    try:
        problem = instance.posed(later.worked, Ask("posterior", (Name(name),), given))
        answer = instance.compiled.answer(problem)
    except (InputError, Refusal):
        return {}
    if isinstance(answer.exact, Dist) and is_yes_no_family(answer.exact):
        chance = float(real(evaluate(answer.exact.args[0])))
        return {Fact(name, 1.0): chance, Fact(name, 1.0, holds=False): 1 - chance}
    facts = (outcome_fact(name, outcome, problem) for outcome in answer.outcomes)
    return dict(zip(facts, flat(answer.value), strict=False))


def _chance_of(fact: Fact, posterior: Mapping[Fact, float]) -> float:
    return sum(chance for outcome, chance in posterior.items() if outcome.implies(fact))


def _by_averaging_likelihoods(
    later: Slot, earlier: Sequence[Slot], instance: ExerciseInstance
) -> Iterator[Link]:
    """The law of total probability, from the earlier P(E | H) for each H."""
    likelihoods = [slot for slot in earlier if slot.event == later.event and later.given < slot.given]
    for name, _, cells in _by_variable(likelihoods, lambda slot: slot.given - later.given):
        if name in _causes(later) and (prior := _posterior(instance, later, name)):
            weights = [
                (_chance_of(fact, prior) * later.size / slot.size, slot) for fact, slot in cells.items()
            ]
            rest = later.value - sum(weight * slot.value for weight, slot in weights)
            terms = [f"{constant(weight)}*{slot.symbol}" for weight, slot in weights]
            yield Link(tuple(cells.values()), " + ".join([*terms, constant(rest)]))


def _by_reweighting(later: Slot, earlier: Sequence[Slot], instance: ExerciseInstance) -> Iterator[Link]:
    """A prediction, a mean or a further update, with the earlier probabilities of a variable as its prior."""
    priors = [slot for slot in earlier if slot.given <= later.given and _is_uncertain(slot)]
    for name, given, cells in _by_variable(priors, lambda slot: slot.event):
        weights = {fact: _as_probability(slot) for fact, slot in cells.items()}
        if later.kind == "E":
            if later.target == Name(name) and given == later.given:
                yield from _mean(later, weights)
            continue
        is_about_it = {fact.subject for fact in later.event} == {name}
        is_update = is_about_it and len(cells) > 1 and given != later.given
        if not (is_update or name in _causes(later)) or any(fact.subject == name for fact in later.given):
            continue
        before = _posterior(instance, later, name)
        after: Mapping[Fact, float]
        if is_about_it:
            after = {
                f: p * later.size / later.value
                for f, p in before.items()
                if p and all(map(f.implies, later.event))
            }
        else:
            after = _posterior(instance, later, name, and_event=True)
        if before and after:
            formula = f"{constant(later.value)}*({_reweighted(after, weights)})"
            if given != later.given:
                formula += f"/({_reweighted(before, weights)})"
            yield Link(tuple(cells.values()), formula)
        elif later.value:
            yield Link(tuple(cells.values()), None)


def _as_probability(slot: Slot) -> _Factor:
    if slot.kind == "P":
        return _Factor(slot, f"({slot.symbol}/{constant(slot.size)})", slot.value / slot.size, 1)
    odds = _as_odds(slot, 1)
    return _Factor(slot, f"({odds.formula}/(1 + {odds.formula}))", odds.value / (1 + odds.value), 1)


def _reweighted(posterior: Mapping[Fact, float], weights: Mapping[Fact, _Factor]) -> str:
    """The total of the posterior, with each term scaled as the student's prior is to the right one."""
    terms = [f"{constant(_chance_of(fact, posterior) / w.value)}*{w.formula}" for fact, w in weights.items()]
    unlisted = 1 - sum(weight.value for weight in weights.values())
    if unlisted > 1e-9:
        rest = sum(posterior.values()) - sum(_chance_of(fact, posterior) for fact in weights)
        terms.append(f"{constant(rest / unlisted)}*(1 - {' - '.join(w.formula for w in weights.values())})")
    return " + ".join(terms)


def _mean(later: Slot, weights: Mapping[Fact, _Factor]) -> Iterator[Link]:
    terms = [(fact.value, w) for fact, w in weights.items() if isinstance(fact.value, float) and fact.holds]
    if terms and math.isclose(sum(outcome * weight.value for outcome, weight in terms), later.value):
        formula = " + ".join(f"{constant(outcome)}*{weight.formula}" for outcome, weight in terms)
        yield Link(tuple(weight.slot for _, weight in terms), formula)
