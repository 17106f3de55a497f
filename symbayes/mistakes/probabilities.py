"""Mistakes with Bayes' rule, odds and predictions."""

from collections.abc import Iterator

from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.densities import density_of, family_of
from symbayes.expr.build import ONE, ZERO, add, call, div, mul, neg, number, relation, sub
from symbayes.expr.tree import And, Dist, Name, Node, Vector, substitute
from symbayes.mistakes.asked import Asked, observation, opposite, outcomes_of
from symbayes.mistakes.mistake import of_quantity

Nodes = Iterator[Node]


def _hit_rate(asked: Asked) -> Node:
    return asked.likelihood(asked.target)


def _false_alarm_rate(asked: Asked) -> Node:
    return asked.likelihood(opposite(asked.target))


def _ratio(asked: Asked) -> Node:
    return div(_hit_rate(asked), _false_alarm_rate(asked))


def _on_scale(asked: Asked, odds: Node) -> Node:
    return call("log", odds) if asked.head == "log_odds" else odds


@of_quantity(
    "P p odds log_odds",
    "base rate ignored",
    "This weighs the evidence as if the hypotheses were equally likely to begin with. Bring in the prior.",
)
def base_rate_ignored(asked: Asked) -> Nodes:
    if asked.is_diagnosis and asked.head in ("P", "p"):
        yield div(_hit_rate(asked), add(*map(asked.likelihood, asked.rivals)))
    elif asked.is_diagnosis:
        yield _on_scale(asked, _ratio(asked))


@of_quantity(
    "P p",
    "conditional transposed",
    "The two sides of the bar have changed places, and P(A | B) is not P(B | A).",
)
def conditional_transposed(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield _hit_rate(asked)


@of_quantity(
    "P p",
    "joint not normalized",
    "Prior times likelihood is the joint probability. Divide it by the total probability of the evidence.",
)
def joint_not_normalized(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield mul(_hit_rate(asked), asked.chance(asked.target))


@of_quantity(
    "P odds log_odds bayes_factor",
    "absent words ignored",
    "What was looked for and not seen is evidence too. Each absence brings a factor of its own.",
)
def absent_words_ignored(asked: Asked) -> Nodes:
    seen: list[Node] = []
    for event in asked.given:
        match observation(event):
            case name, Vector(items) if ONE in items and set(items) == {ZERO, ONE}:
                seen.append(relation(Name(name), "=", Vector(tuple(i for i in items if i == ONE))))
            case _, value if value == ZERO and all(v.yes_no for v in asked.variables_in(event)):
                continue
            case _:
                seen.append(event)
    if seen and tuple(seen) != asked.given:
        yield asked.instead(asked.head, given=seen)


@of_quantity(
    "P odds log_odds bayes_factor",
    "earlier evidence forgotten",
    "This uses only one observation. Each posterior is the prior for the next one.",
)
def earlier_evidence_forgotten(asked: Asked) -> Nodes:
    if asked.is_diagnosis and asked.data[1:]:
        yield asked.instead(asked.head, given=asked.data[-1:])
    elif asked.is_diagnosis:
        match observation(asked.data[0]):
            case name, Vector((_, *_, last)) if all(v.index for v in asked.variables_in(Name(name))):
                yield asked.instead(asked.head, given=[relation(Name(name), "=", Vector((last,)))])


@of_quantity(
    "P",
    "protocol ignored",
    "This only strikes out what the evidence makes impossible. What is left must still be weighed by how "
    "likely it was to produce that evidence.",
)
def protocol_ignored(asked: Asked) -> Nodes:
    def weight(hypothesis: Node) -> Node:
        return mul(asked.chance(hypothesis), call("sign", asked.likelihood(hypothesis)))

    if asked.is_diagnosis and asked.rivals[2:]:
        yield div(weight(asked.target), add(*map(weight, asked.rivals)))


@of_quantity(
    "P p odds log_odds posterior map E Var interval",
    "prior unchanged",
    "This is the value before the evidence. Update it with what was observed.",
)
def prior_unchanged(asked: Asked) -> Nodes:
    if asked.given and asked.head != "posterior":
        yield asked.instead(asked.head, given=())
    elif asked.given and asked.prior:
        yield Dist(asked.prior.family, asked.prior.args)


@of_quantity("P", "odds given as a probability", "These are the odds. A probability is odds / (1 + odds).")
def odds_for_probability(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield div(asked.ask, sub(ONE, asked.ask))


@of_quantity(
    "P odds log_odds",
    "likelihood ratio applied to a probability",
    "A likelihood ratio multiplies the prior odds, not the prior probability.",
)
def ratio_times_probability(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield _on_scale(asked, mul(asked.chance(asked.target), _ratio(asked)))


@of_quantity(
    "P bayes_factor",
    "hit rate minus false-alarm rate",
    "The two likelihoods are compared by their ratio, not by their difference.",
)
def likelihoods_subtracted(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield sub(_hit_rate(asked), _false_alarm_rate(asked))


@of_quantity(
    "P",
    "one minus the false-alarm rate",
    "This says how the evidence behaves when the hypothesis is false, not how likely the hypothesis is.",
)
def false_alarms_complemented(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield sub(ONE, _false_alarm_rate(asked))


def _plugged_in(asked: Asked, head: str) -> Nodes:
    """The prediction from one estimate of a continuous unknown."""
    variables, cause = asked.variables_in(asked.target), asked.cause
    if cause is None or cause.discrete or len(variables) != 1:
        return
    dist, seen = variables[0].distribution, observation(asked.target)
    if not isinstance(dist, Dist) or dist.family not in FAMILIES:
        return
    family, formula = FAMILIES[dist.family], None
    if asked.head in ("E", "Var") and isinstance(asked.target, Name):
        moment = family.mean if asked.head == "E" else family.variance
        formula = family.formula(moment, dist.args) if moment else None
    elif seen and asked.head not in ("E", "Var"):
        in_symbols = isinstance(asked.target, Name) and not variables[0].yes_no
        formula = density_of(dist, asked.target if in_symbols else seen[1])
        formula = call("prod", formula) if formula and variables[0].index else formula
    data = asked.data if head == "mle" else asked.given
    if formula and (data or head != "mle"):
        yield substitute(formula, {cause.name: asked.instead(head, Name(cause.name), given=data)})


@of_quantity(
    "P E Var evidence",
    "estimate plugged in",
    "This treats one estimate of the parameter as if it were certain. Average over all its values instead.",
)
def estimate_plugged_in(asked: Asked) -> Nodes:
    for head in ("mle", "map", "E"):
        yield from _plugged_in(asked, head)


def _branches(asked: Asked) -> list[Node]:
    return outcomes_of(asked.cause) if asked.cause else []


@of_quantity(
    "P evidence",
    "one branch only",
    "This counts only one of the ways that the event can happen. Add up all of them.",
)
def one_branch_only(asked: Asked) -> Nodes:
    for branch in _branches(asked)[:2]:
        yield mul(asked.chance(asked.target, branch), asked.chance(branch, *asked.given))


@of_quantity(
    "P evidence",
    "branches not weighted",
    "Each conditional probability must be weighted by the probability of its own hypothesis.",
)
def branches_not_weighted(asked: Asked) -> Nodes:
    if branches := _branches(asked):
        total = add(*(asked.chance(asked.target, branch) for branch in branches))
        yield from (div(total, number(len(branches))), total)


@of_quantity(
    "P evidence",
    "hypothesis taken as certain",
    "This is the probability under one hypothesis. Average over all of them.",
)
def hypothesis_taken_as_certain(asked: Asked) -> Nodes:
    for branch in _branches(asked)[:1]:
        yield asked.chance(asked.target, branch)


@of_quantity(
    "evidence",
    "binomial coefficient left out",
    "This is the probability of one particular order. The count can come about in many orders.",
)
def coefficient_left_out(asked: Asked) -> Nodes:
    for variable in asked.variables_in(*asked.data):
        family = family_of(variable.distribution)
        match variable.distribution:
            case Dist(_, (trials, _)) if family and family.vanishes_above and not variable.index:
                yield div(asked.ask, call("binomial", trials, Name(variable.name)))


@of_quantity(
    "P",
    "dependent events multiplied",
    "Probabilities multiply like this only for independent events. Condition the second on the first.",
)
def dependent_events_multiplied(asked: Asked) -> Nodes:
    if isinstance(asked.target, And):
        yield mul(*(asked.chance(event, *asked.given) for event in asked.target.operands))


@of_quantity(
    "P",
    "estimate given for a probability",
    "This estimates the parameter. The question asks how likely it is to lie in a range.",
)
def estimate_for_probability(asked: Asked) -> Nodes:
    variables = asked.variables_in(asked.target)
    if len(variables) == 1 and not variables[0].discrete and not variables[0].parents:
        yield asked.instead("E", Name(variables[0].name))


@of_quantity("P", "complement given", "This is the probability that the event does not happen.")
def complement_given(asked: Asked) -> Nodes:
    yield sub(ONE, asked.ask)


@of_quantity(
    "odds log_odds",
    "probability given as odds",
    "This uses the probability itself. The odds are p / (1 − p).",
)
def probability_for_odds(asked: Asked) -> Nodes:
    yield _on_scale(asked, asked.instead("P"))


@of_quantity(
    "odds log_odds bayes_factor",
    "ratio upside down",
    "This is the ratio against the hypothesis. The hypothesis asked about goes on top.",
)
def ratio_upside_down(asked: Asked) -> Nodes:
    yield neg(asked.ask) if asked.head == "log_odds" else div(ONE, asked.ask)


@of_quantity(
    "odds",
    "conversion from odds used",
    "Dividing by one plus the value turns odds into a probability. The odds are p / (1 − p).",
)
def wrong_conversion(asked: Asked) -> Nodes:
    if not asked.given:
        yield div(asked.instead("P"), add(ONE, asked.instead("P")))


@of_quantity("odds", "likelihood ratio added", "Likelihood ratios multiply the odds. Only their logs add.")
def ratio_added(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield add(asked.instead("odds", given=()), _ratio(asked))


@of_quantity("log_odds", "log not taken", "These are the odds themselves. Take their natural log.")
def log_not_taken(asked: Asked) -> Nodes:
    yield asked.instead("odds")


@of_quantity("log_odds", "log to base 10", "This uses logs to base 10. Use natural logs.")
def log_to_base_ten(asked: Asked) -> Nodes:
    yield call("log10", asked.instead("odds"))


@of_quantity(
    "bayes_factor",
    "posterior odds for the likelihood ratio",
    "This includes the prior odds. A likelihood ratio measures the evidence alone.",
)
def odds_for_ratio(asked: Asked) -> Nodes:
    yield asked.instead("odds")


@of_quantity(
    "bayes_factor",
    "one likelihood only",
    "Evidence counts by comparison. Divide by how likely it is when the hypothesis is false.",
)
def one_likelihood_only(asked: Asked) -> Nodes:
    if asked.is_diagnosis:
        yield _hit_rate(asked)
