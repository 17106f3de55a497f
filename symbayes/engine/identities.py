"""The identities of the subject. Each is a starting point and a choice of rules; the rules make the lines.

To add one, write a function that fills a `Proof`, and list it with a model in which it can be tested.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from symbayes.derivation import Answer, Derivation, Role
from symbayes.engine import rules
from symbayes.engine.board import Board
from symbayes.engine.rules import Rule
from symbayes.errors import InputError, Source, did_you_mean
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.model.structure import Problem
from symbayes.notation.build import add, call, mul, number, relation, sub
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Div, Label, Name, Node, Not, walk

H, E, A, B = map(Name, "HEAB")
_EITHER = (H, Not(H))


class Proof(Board):
    """`line` is the right side of the last step."""

    line: Node

    def begin(self, subject: Node, why: str, *moves: Rule) -> None:
        self.line = subject
        self.start(subject, "=", self._after(moves), why)

    def move(self, why: str, *moves: Rule) -> None:
        self.then("=", self._after(moves), why)

    def _after(self, moves: tuple[Rule, ...]) -> Node:
        for rule in moves:
            before, self.line = self.line, rules.applied(rule, self.line)
            assert self.line != before, f"{rule} does not apply"
        return self.line


def _bayes_rule(proof: Proof) -> str:
    proof.begin(Ask("P", (H,), (E,)), "the definition of conditional probability", rules.conditional)
    proof.move("the product rule, starting from $H$", rules.ProductRule(_EITHER))
    proof.move("total probability", rules.Split(E, _EITHER), rules.ProductRule(_EITHER))
    return "The posterior is the likelihood times the prior, divided by the evidence."


def _total_probability(proof: Proof) -> str:
    cases = tuple(relation(H, "=", number(k)) for k in (1, 2, 3))
    proof.begin(Ask("P", (E,)), "exactly one of the cases holds", rules.Split(E, cases))
    proof.move("the product rule, in each case", rules.ProductRule(cases))
    return "The chance of $E$ is the average of its chance in each case, weighted by that case's probability."


def _as_odds(proof: Proof, evidence: Node, *context: Node) -> None:
    proof.begin(Ask("odds", (H,), (*context, evidence)), "the definition of odds", rules.odds_defined)
    proof.move("Bayes' rule, above and below", rules.Bayes(evidence))
    proof.move("the evidence cancels", rules.cancelled)
    proof.move("put like with like", rules.paired)
    proof.move("the first fraction is the prior odds", rules.odds_named)


@dataclass(frozen=True)
class _OddsForm:
    """odds(H | E, C) = odds(H | C) P(E | H, C) / P(E | not H, C), as derived above."""

    evidence: Node

    def __call__(self, node: Node) -> Node | None:
        if not (isinstance(node, Ask) and node.head == "odds" and self.evidence in node.given):
            return None
        _as_odds(lemma := Proof(), self.evidence, *(given for given in node.given if given != self.evidence))
        return lemma.line


def _odds_form(proof: Proof) -> str:
    _as_odds(proof, E)
    return "Posterior odds are prior odds times the likelihood ratio. The evidence $P(E)$ is never needed."


def _probability_from_odds(proof: Proof) -> str:
    proof.begin(Ask("P", (H,)), "the denominator is 1", rules.out_of_both)
    against = Ask("P", (Not(H),))
    proof.move(f"divide above and below by {math(against)}", rules.DividedThrough(against))
    proof.move("the definition of odds", rules.odds_named)
    return "Odds of $a$ to $b$ are a probability of $a/(a + b)$."


def _evidence_adds(proof: Proof) -> str:
    why = "the odds form, for $B$ and then for $A$"
    proof.begin(Ask("log_odds", (H,), (A, B)), why, rules.odds_defined, _OddsForm(B), _OddsForm(A))
    proof.move("$A$ and $B$ are independent once $H$ is settled", rules.Screened(H))
    proof.move("the log of a product is a sum", rules.log_of_product, rules.odds_named)
    return "Each independent piece of evidence adds the log of its likelihood ratio."


def _order_of_updates(proof: Proof) -> str:
    for first, second in ((A, B), (B, A)):
        proof.note(f"Learn {math(first)}, and then {math(second)}.")
        why = f"Bayes' rule for {math(second)}, with the first posterior as the prior"
        proof.begin(Ask("P", (H,), (first, second)), why, rules.Bayes(second))
        proof.move(f"Bayes' rule for {math(first)}", rules.Only(H, rules.Bayes(first)), rules.cancelled)
        proof.move("the product rule, above and below", rules.joined)
    return "Both orders give the single update on $A$ and $B$ together, so the order does not matter."


def _cost_threshold(proof: Proof) -> str:
    alarm, miss, chance = Name("c_FP"), Name("c_FN"), Ask("P", (H,), (E,))
    proof.note(
        f"Acting when $H$ is false costs {math(alarm)}, and not acting when it is true costs {math(miss)}. "
        "Let $S$ be the expected saving from acting."
    )
    proof.line = sub(mul(miss, chance), mul(alarm, Ask("P", (Not(H),), (E,))))
    proof.start(Name("S"), "=", proof.line, "the cost of not acting, less that of acting", Role.DEFINITION)
    proof.move("the two probabilities add up to 1", rules.complement)
    proof.move("multiply out", rules.multiplied_out)
    proof.move("take out the sum of the costs", rules.Factored(chance))
    threshold = next(part for part in walk(proof.line) if isinstance(part, Div))
    return (
        f"The saving is positive, so it pays to act, exactly when {math(chance)} is above {math(threshold)}."
    )


def _prior_shift(proof: Proof) -> str:
    trained, used = (relation(Name("setting"), "=", Label(word)) for word in ("training", "use"))
    proof.note("The mix of classes differs between training and use, but each class looks the same in both.")
    learnt, same = Ask("odds", (H,), (trained, E)), "the likelihoods do not depend on the setting"
    proof.begin(learnt, "the odds form", _OddsForm(E))
    proof.move(same, rules.Screened(H))
    ratio = rules.SolvedFrom(learnt, proof.line)
    proof.begin(Ask("odds", (H,), (used, E)), "the odds form", _OddsForm(E))
    proof.move(same, rules.Screened(H))
    proof.move("the likelihood ratio, from the first line", ratio)
    return (
        "To correct a classifier's odds, divide by the prior odds in training and multiply by those in use."
    )


def _log_sum_exp(proof: Proof) -> str:
    scores, shift = (Name("a"), Name("b")), Name("m")
    proof.note("Let $a$ and $b$ be the logarithms of two very small numbers, and $m$ any number.")
    subject = call("log", add(*(call("exp", score) for score in scores)))
    proof.begin(subject, "take out a factor", rules.ExponentTakenOut(shift))
    proof.move("the log of a product is a sum", rules.log_of_product, rules.log_of_exp)
    return "With $m$ the larger of $a$ and $b$, one of the exponentials is 1, so their sum cannot underflow."


@dataclass(frozen=True)
class Identity:
    """`model` leaves every probability a symbol, so what holds in it holds in general."""

    title: str
    model: str
    prove: Callable[[Proof], str]


_ONE_TEST = "H ~ Bernoulli(p); E ~ Bernoulli(s if H else f); find P(H | E)"
_FIRST = "H ~ Bernoulli(p); A ~ Bernoulli(s if H else f); find P(H | A, B)"
_THREE_CASES = "H ~ Choice(1, 2, 3) if mixed else Choice(1: p, 2: 1 - p); mixed ~ Bernoulli(q)"
_TWO_SETTINGS = "setting ~ Choice(training, use); H ~ Bernoulli(p if setting = training else q)"

IDENTITIES: Mapping[str, Identity] = {
    "bayes-rule": Identity("Bayes' rule, from the joint probability", _ONE_TEST, _bayes_rule),
    "total-probability": Identity(
        "The law of total probability",
        f"{_THREE_CASES}; E ~ Bernoulli(a if H = 1 else b if H = 2 else c); find P(E)",
        _total_probability,
    ),
    "odds-form": Identity("Bayes' rule in odds", _ONE_TEST, _odds_form),
    "probability-from-odds": Identity("From odds to probability", _ONE_TEST, _probability_from_odds),
    "evidence-adds": Identity(
        "In log-odds, evidence adds", f"{_FIRST}; B ~ Bernoulli(t if H else g)", _evidence_adds
    ),
    "order-of-updates": Identity(
        "The order of updates does not matter",
        f"{_FIRST}; B ~ Bernoulli(t if H and A else u if H else v if A else w)",
        _order_of_updates,
    ),
    "cost-threshold": Identity(
        "The threshold for acting", f"{_ONE_TEST}; assume c_FP > 0; assume c_FN > 0", _cost_threshold
    ),
    "prior-shift": Identity(
        "Correcting for a shifted prior",
        f"{_TWO_SETTINGS}; E ~ Bernoulli(s if H else f); find P(H | E)",
        _prior_shift,
    ),
    "log-sum-exp": Identity(
        "Log-sum-exp", "H ~ Bernoulli(exp(a - m) / (exp(a - m) + exp(b - m))); find P(H)", _log_sum_exp
    ),
}


def identity(name: str) -> tuple[Problem, Derivation]:
    """The derivation, not yet confirmed, and the problem in which to confirm it."""
    if name not in IDENTITIES:
        remedy = did_you_mean(name, IDENTITIES, f"The identities are {', '.join(IDENTITIES)}.")
        raise InputError(f"there is no identity called {name}", remedy)
    model, proof = read_model(Source(name, IDENTITIES[name].model)), Proof()
    meaning = IDENTITIES[name].prove(proof)
    return pose(model, model.queries[0]), proof.finish(Answer(proof.line, None), meaning)
