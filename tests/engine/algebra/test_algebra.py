import pytest
import sympy

import symbayes
from symbayes.engine.algebra.bounds import extreme_over_draws
from symbayes.engine.algebra.calculus import CalculusScope
from symbayes.engine.algebra.context import Scope
from symbayes.engine.algebra.signs import Fact, Signs
from symbayes.expr.build import ZERO, add, relation, sub
from symbayes.expr.plain import source
from symbayes.expr.tree import Index, Name
from symbayes.model.reading import read_model

x, t = (Index(Name(name), (Name("i"),)) for name in "xt")


def scope_of(text, unknown):
    model = read_model(text)
    return Scope(model, model.queries[0], [Name(unknown)])


@pytest.mark.parametrize(
    ("sign", "known", "strict", "expected"),
    [
        (1, True, True, True),
        (1, False, False, True),
        (1, False, True, None),
        (-1, False, True, False),
        (-1, True, False, False),
        (-1, False, False, None),
    ],
)
def test_a_claim_is_decided_only_where_equality_cannot_upset_it(sign, known, strict, expected):
    a = sympy.Symbol("a", real=True)
    assert Signs([Fact(a, known)]).decide(Fact(sign * a, strict)) is expected


def test_a_count_is_at_most_its_trials():
    scope = scope_of("p ~ Beta(a, b); k ~ Binomial(n, p); find posterior(p | k)", "p")
    failures = sub(Name("n"), Name("k"))
    assert scope.holds(relation(add(failures, Name("b")), ">", ZERO)) is True
    assert scope.holds(relation(failures, ">", ZERO)) is None


def test_a_sum_that_was_kept_is_pushed_through_on_request():
    model = read_model("x[i] ~ Normal(mu, 1); find mle(mu | n = 4, mean(x) = 2)")
    scope = CalculusScope(model, model.queries[0], ["mu"])
    kept = sympy.Sum(scope(x), (scope(Name("i")), 1, scope(Name("n"))))
    assert source(scope.show(scope.by_summaries(kept, scope.unknowns))) == "n*mean(x)"


def test_a_bound_on_every_draw_takes_two_lists_entry_by_entry():
    scope = scope_of("c ~ Gamma(2, 1); x[i] ~ Uniform(0, c * t[i]); find posterior(c | x)", "c")
    assert source(scope.show(extreme_over_draws(scope(x) / scope(t), "max", scope))) == "max(x/t)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("die ~ Choice(1..6); find E(1 if die = 5 or 6 else 0)", 1 / 3),
        ("die ~ Choice(1..6); find Var(10 if die > 4 else -die)", 320 / 9),
        ("k ~ Poisson(2); find E(k if k > 2 else 0)", 1.187988),
    ],
)
def test_a_quantity_with_a_choice_in_it_has_moments(text, expected):
    assert symbayes.derive(text)[0].value == pytest.approx(expected, abs=1e-6)


def test_rounding_noise_is_no_peak():
    truncated = "x[i] ~ Exponential(1/t); assume x[i] < 20; find mle(t | x = [1, 2, 4, 9])"
    assert "no other peak" in symbayes.derive(truncated).render("md")
    spread = "x[i] ~ Cauchy(m, 1); find mle(m | x = [-10, -10, 0, 9, 10, 10])"
    assert "also peaks at about $-9.871$ and $0.1173$" in symbayes.derive(spread).render("md")
