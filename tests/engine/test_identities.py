from dataclasses import replace

import pytest

from symbayes.engine.identities import IDENTITIES, identity
from symbayes.errors import Disagreement, InputError
from symbayes.expr.build import TWO, mul
from symbayes.expr.plain import source
from symbayes.proving import proved
from symbayes.verify.oracle.confirm import confirm_working

LAST_LINES = {
    "bayes-rule": "P(E | H)*P(H)/(P(E | H)*P(H) + P(E | not H)*P(not H))",
    "total-probability": "P(E | H = 1)*P(H = 1) + P(E | H = 2)*P(H = 2) + P(E | H = 3)*P(H = 3)",
    "odds-form": "odds(H)*P(E | H)/P(E | not H)",
    "probability-from-odds": "odds(H)/(odds(H) + 1)",
    "evidence-adds": "log_odds(H) + log(P(A | H)/P(A | not H)) + log(P(B | H)/P(B | not H))",
    "order-of-updates": "P(B, A | H)*P(H)/P(B, A)",
    "cost-threshold": "(c_FP + c_FN)*(P(H | E) - c_FP/(c_FP + c_FN))",
    "prior-shift": "odds(H | setting = use)*odds(H | setting = training, E)/odds(H | setting = training)",
    "log-sum-exp": "m + log(exp(a - m) + exp(b - m))",
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_the_rules_reach_the_usual_result(name):
    assert source(proved(name)[1].answer.exact) == LAST_LINES[name]


@pytest.mark.parametrize("name", IDENTITIES)
def test_a_false_last_line_would_be_caught(name):
    problem, derivation = proved(name)
    *items, last = derivation.items
    with pytest.raises(Disagreement):
        confirm_working(problem, (*items, replace(last, right=mul(TWO, last.right))))


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean odds-form"):
        identity("odds-from")
