from fractions import Fraction

import pytest

from symbayes.errors import TooLarge
from symbayes.expr.tree import Num
from symbayes.mistakes.related import Related
from symbayes.model.queries import read_query
from symbayes.model.reading import read_model
from symbayes.solving import Solver


@pytest.mark.parametrize("error", [TooLarge("this takes too long"), TimeoutError()])
def test_a_time_out_is_not_kept_as_no_answer(monkeypatch, error):
    def time_out(self, problem):
        raise error

    model = read_model("a ~ Bernoulli(p); b ~ Bernoulli(0.9 if a else 0.2)")
    question, numbers = Related(model, read_query(model, "P(b)")), {"p": Num(Fraction(1, 2))}
    with monkeypatch.context() as slow:
        slow.setattr(Solver, "unconfirmed_answer", time_out)
        assert question.answer(numbers) is None
    assert question.answer(numbers).value == pytest.approx(0.55)
