"""The identities of the subject. Each is a starting point and a choice of laws; the laws make the lines.

To add one, write a function that returns its proof, and list it with a model in which it can be tested.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from symbayes.answer import Answer
from symbayes.engine import rewriting
from symbayes.engine.rewriting import Rewriter
from symbayes.errors import InputError, Source, did_you_mean
from symbayes.expr.build import add, call, mul, number, relation, sub
from symbayes.expr.tree import Ask, Div, Label, Name, Node, Not, walk
from symbayes.model.problems import pose
from symbayes.model.reading import read_model
from symbayes.model.structure import Problem
from symbayes.plan.identities import ExpectedSaving, Identity, Law, Rewrite, UpdateInOrder
from symbayes.plan.rule import InGeneral, Plan, Solution, rules_in

H, E, A, B = map(Name, "HEAB")
_EITHER = (H, Not(H))


class _Chain:
    """Equalities in a row. `line` is the last right side. A chain that `continues` has no left side."""

    def __init__(self, line: Node, continues: bool = False) -> None:
        self.line, self._left = line, None if continues else line
        self.proof: tuple[Rewrite, ...] = ()

    def by(self, law: Law, *rewriters: Rewriter, about: tuple[Node, ...] = ()) -> Self:
        """The chain with one more line, which the rewriters make in turn."""
        for rewriter in rewriters:
            before, self.line = self.line, rewriting.applied(rewriter, self.line)
            assert self.line != before, f"{rewriter} does not apply"
        self.proof += (Rewrite(None if self.proof else self._left, self.line, law, about),)
        return self


def _bayes_rule() -> Plan:
    chain = _Chain(Ask("P", (H,), (E,))).by(Law.CONDITIONAL_PROBABILITY, rewriting.conditional)
    chain.by(Law.PRODUCT_RULE, rewriting.ProductRule(_EITHER), about=(H,))
    return chain.by(Law.TOTAL_PROBABILITY, rewriting.Split(E, _EITHER), rewriting.ProductRule(_EITHER)).proof


def _total_probability() -> Plan:
    cases = tuple(relation(H, "=", number(k)) for k in (1, 2, 3))
    chain = _Chain(Ask("P", (E,))).by(Law.PARTITION, rewriting.Split(E, cases))
    return chain.by(Law.PRODUCT_RULE_BY_CASES, rewriting.ProductRule(cases)).proof


def _in_odds(evidence: Node, *context: Node) -> _Chain:
    chain = _Chain(Ask("odds", (H,), (*context, evidence))).by(Law.ODDS, rewriting.odds_defined)
    chain.by(Law.BAYES_IN_A_RATIO, rewriting.Bayes(evidence))
    chain.by(Law.CANCELLATION, rewriting.cancelled)
    chain.by(Law.REGROUPING, rewriting.paired)
    return chain.by(Law.PRIOR_ODDS, rewriting.odds_named)


@dataclass(frozen=True)
class _OddsForm:
    """odds(H | E, C) = odds(H | C) P(E | H, C) / P(E | not H, C), as derived above."""

    evidence: Node

    def __call__(self, node: Node) -> Node | None:
        if not (isinstance(node, Ask) and node.head == "odds" and self.evidence in node.given):
            return None
        return _in_odds(self.evidence, *(given for given in node.given if given != self.evidence)).line


def _odds_form() -> Plan:
    return _in_odds(E).proof


def _probability_from_odds() -> Plan:
    against = Ask("P", (Not(H),))
    chain = _Chain(Ask("P", (H,))).by(Law.NORMALIZATION, rewriting.out_of_both)
    chain.by(Law.DIVISION, rewriting.DividedThrough(against), about=(against,))
    return chain.by(Law.ODDS, rewriting.odds_named).proof


def _evidence_adds() -> Plan:
    chain = _Chain(Ask("log_odds", (H,), (A, B)))
    chain.by(Law.ODDS_FORM_TWICE, rewriting.odds_defined, _OddsForm(B), _OddsForm(A), about=(B, A))
    chain.by(Law.CONDITIONAL_INDEPENDENCE, rewriting.Screened(H), about=(A, B, H))
    return chain.by(Law.LOG_OF_A_PRODUCT, rewriting.log_of_product, rewriting.odds_named).proof


def _update_in_order(first: Node, second: Node) -> UpdateInOrder:
    chain = _Chain(Ask("P", (H,), (first, second)))
    chain.by(Law.BAYES_FROM_A_POSTERIOR, rewriting.Bayes(second), about=(second,))
    chain.by(Law.BAYES, rewriting.Only(H, rewriting.Bayes(first)), rewriting.cancelled, about=(first,))
    return UpdateInOrder(first, second, chain.by(Law.PRODUCT_RULE_IN_A_RATIO, rewriting.joined).proof)


def _order_of_updates() -> Plan:
    return _update_in_order(A, B), _update_in_order(B, A)


def _cost_threshold() -> Plan:
    alarm, miss, probability = Name("c_FP"), Name("c_FN"), Ask("P", (H,), (E,))
    saving = sub(mul(miss, probability), mul(alarm, Ask("P", (Not(H),), (E,))))
    chain = _Chain(saving, continues=True).by(Law.COMPLEMENT, rewriting.complement)
    chain.by(Law.EXPANSION, rewriting.multiplied_out)
    chain.by(Law.TOTAL_COST, rewriting.Factored(probability))
    threshold = next(part for part in walk(chain.line) if isinstance(part, Div))
    return (ExpectedSaving(Name("S"), saving, alarm, miss, chain.proof, probability, threshold),)


def _odds_in_setting(setting: str) -> tuple[Node, _Chain]:
    odds = Ask("odds", (H,), (relation(Name("setting"), "=", Label(setting)), E))
    return odds, _Chain(odds).by(Law.ODDS_FORM, _OddsForm(E)).by(
        Law.INVARIANT_LIKELIHOOD, rewriting.Screened(H)
    )


def _prior_shift() -> Plan:
    learnt, in_training = _odds_in_setting("training")
    _, in_use = _odds_in_setting("use")
    in_use.by(Law.EARLIER_RATIO, rewriting.SolvedFrom(learnt, in_training.line))
    return in_training.proof + in_use.proof


def _log_sum_exp() -> Plan:
    chain = _Chain(call("log", add(call("exp", Name("a")), call("exp", Name("b")))))
    chain.by(Law.COMMON_FACTOR, rewriting.ExponentTakenOut(Name("m")))
    return chain.by(Law.LOG_OF_A_PRODUCT, rewriting.log_of_product, rewriting.log_of_exp).proof


_ONE_TEST = "H ~ Bernoulli(p); E ~ Bernoulli(s if H else f); find P(H | E)"
_FIRST = "H ~ Bernoulli(p); A ~ Bernoulli(s if H else f); find P(H | A, B)"
_THREE_CASES = "H ~ Choice(1, 2, 3) if mixed else Choice(1: p, 2: 1 - p); mixed ~ Bernoulli(q)"
_TWO_SETTINGS = "setting ~ Choice(training, use); H ~ Bernoulli(p if setting = training else q)"

IDENTITIES: Mapping[str, tuple[Callable[[], Plan], str]] = {
    "bayes-rule": (_bayes_rule, _ONE_TEST),
    "total-probability": (
        _total_probability,
        f"{_THREE_CASES}; E ~ Bernoulli(a if H = 1 else b if H = 2 else c); find P(E)",
    ),
    "odds-form": (_odds_form, _ONE_TEST),
    "probability-from-odds": (_probability_from_odds, _ONE_TEST),
    "evidence-adds": (_evidence_adds, f"{_FIRST}; B ~ Bernoulli(t if H else g)"),
    "order-of-updates": (
        _order_of_updates,
        f"{_FIRST}; B ~ Bernoulli(t if H and A else u if H else v if A else w)",
    ),
    "cost-threshold": (_cost_threshold, f"{_ONE_TEST}; assume c_FP > 0; assume c_FN > 0"),
    "prior-shift": (_prior_shift, f"{_TWO_SETTINGS}; E ~ Bernoulli(s if H else f); find P(H | E)"),
    "log-sum-exp": (_log_sum_exp, "H ~ Bernoulli(exp(a - m) / (exp(a - m) + exp(b - m))); find P(H)"),
}
"""Each proof with a model that leaves every probability a symbol, so what holds in it holds in general."""


def identity(name: str) -> tuple[Problem, Solution]:
    """The problem in which to confirm an identity, and its proof. The answer is the proof's last line."""
    if name not in IDENTITIES:
        remedy = did_you_mean(name, IDENTITIES, f"The identities are {', '.join(IDENTITIES)}.")
        raise InputError(f"there is no identity called {name}", remedy)
    prove, text = IDENTITIES[name]
    model, proof = read_model(Source(name, text)), prove()
    *_, last = (rule.right for rule in rules_in(proof) if isinstance(rule, Rewrite))
    return pose(model, model.queries[0]), Solution((InGeneral((Identity(name, proof),)),), Answer(last, None))
