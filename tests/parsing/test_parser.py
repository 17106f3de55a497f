from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes import limits
from symbayes.errors import InputError, Source
from symbayes.expr.plain import source
from symbayes.expr.tree import (
    Ask,
    Call,
    Constant,
    Dist,
    IfElse,
    Keyword,
    Mul,
    Name,
    Num,
    Range,
    Relation,
    Weighted,
)
from symbayes.parsing.parser import parse_expression, parse_model


def statements(text):
    return parse_model(Source("model", text))


def value_of(text):
    return statements(text)[-1].node.operands[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2 theta (1 - theta)", "2*theta*(1 - theta)"),
        ("n(1 - θ)", "n*(1 - theta)"),
        ("2πσ²", "2*pi*sigma^2"),
        ("σ₀² θ̂ ϑ", "sigma_0^2*theta_hat*theta"),
        ("x̄ + ȳ", "mean(x) + mean(y)"),
        ("xᵢ", "x[i]"),
        ("a**b**c", "a^(b^c)"),
        ("-x^2", "-(x^2)"),
        ("x^-2 y", "(x^(-2))*y"),
        ("e^-r r^k/k!", "(e^(-r))*(r^k)/factorial(k)"),
        ("e⁻²ᵗ", "e^(-2*t)"),
        ("p^2(1 - p)", "(p^2)*(1 - p)"),
        ("exp{-x} exp[x]", "exp(-x)*exp(x)"),
        ("log 8/log 2", "log(8)/log(2)"),
        ("log_3(9)", "log(9)/log(3)"),
        ("2 x 10^3", "2*10^3"),
        ("2½ + 2 1/2 + 2¹⁄₂", "2.5 + 2.5 + 2.5"),
        ("½%", "0.005"),
        ("1..10,000", "1..10000"),
        ("[95,100,105]", "[95, 100, 105]"),
        ("a − b × c", "a - b*c"),
        ("k ≤ 3 ∧ k ≠ 1", "k <= 3 and k != 1"),
        ("k == 3", "k = 3"),
        ("n! Γ(a) B(a, b) choose(n, k) ln x", "factorial(n)*gamma(a)*beta(a, b)*binomial(n, k)*log(x)"),
        ("X^T y", "transpose(X)*y"),
        ("Pr(|x| > 1 | y)", "P(abs(x) > 1 | y)"),
        ("E[theta | k]", "E(theta | k)"),
    ],
)
def test_spellings_agree(typed, meant):
    assert parse_expression(typed) == parse_expression(meant)


@pytest.mark.parametrize("typed", ["0.1", "10%", "10 %", ".1", "1e-1"])
def test_numbers_are_exact(typed):
    assert parse_expression(typed) == Num(Fraction(1, 10))


def test_statements_end_at_line_breaks_and_semicolons_but_not_inside_brackets():
    found = statements("a = 1; b = [1,\n 2]  # note\n\nassume 0 < t < 1\nfind P(a) by odds")
    assert [statement.keyword for statement in found] == ["", "", "assume", "find"]
    assert found[-1].by == Name("odds")
    assert found[-1].node.at.line == 5


def test_a_definition_binds_looser_than_a_conditional():
    assert isinstance(value_of("p = 1 if car = 2 else 0"), IfElse)


def test_distributions_in_branches_with_every_kind_of_argument():
    choice = value_of("x ~ Choice(1..N except a, b) if c else Choice(blue: 15%) if d else Normal(0, sd = 4)")
    one, n = Num(Fraction(1)), Name("N")
    assert choice.then == Dist("Choice", (Range(one, n, (Name("a"), Name("b"))),))
    assert choice.otherwise.then.args == (Weighted(Name("blue"), Num(Fraction(3, 20))),)
    assert choice.otherwise.otherwise.args[1] == Keyword("sd", Num(Fraction(4)))


def test_a_known_family_is_a_distribution_anywhere():
    assert isinstance(parse_expression("Beta(8, 13)", families=["Beta"]), Dist)
    assert isinstance(parse_expression("Gamma(3)", families=["Gamma"]), Call)


def test_any_word_can_be_a_name():
    *_, first, second = statements("E ~ Bernoulli(p); find P(H | E); find E(theta)")
    assert first.node == Ask("P", (Name("H"),), (Name("E"),))
    assert second.node == Ask("E", (Name("theta"),))
    assert isinstance(value_of("gamma = 2; y = gamma (1 - x)"), Mul)
    assert isinstance(value_of("y = beta (1 - x)"), Mul)
    assert value_of("mean = 2; y = mean(x)") == Call("mean", (Name("x"),))
    assert (value_of("y = pi"), value_of("pi = 1/2; y = pi")) == (Constant("pi"), Name("pi"))


def test_a_power_that_counts_tails_is_no_transpose():
    assert "transpose" not in source(parse_expression("theta^H (1 - theta)^T"))


@pytest.mark.parametrize(
    ("text", "line", "marked", "said"),
    [
        ("theta ~ Beta(2, 2\nfind E(theta)", 1, "(", "never closed"),
        ("a = 1\nb = 2)", 2, ")", "closes nothing"),
        ("x = 1/2 theta", 1, "/2 theta", r"/\(2 theta\).*/2 \* theta"),
        ("x = len([1])", 1, "len", "unknown function len"),
        ("find mlee(x | y)", 1, "mlee", "Did you mean mle"),
        ("x = 1e999999999", 1, "1e999999999", "digits"),
        ("x = 1 if y", 1, "1 if y", "no `else`"),
        ("x = 2 3", 1, "3", "did not expect"),
        ("x = log(8, 2)", 1, "log", "takes 1 argument"),
        ("x = e^-2t", 1, "e^-2t", r"e\^\(-2t\), or e\^\(-2\) t"),
        ("x = e^-t/2", 1, "e^-t/2", r"e\^\(-t/2\), or e\^\(-t\)/2"),
        ("x = p^n-k", 1, "p^n-k", r"p\^\(n-k\)"),
        ("x = t^1/2", 1, "t^1/2", r"t\^\(1/2\)"),
        ("x = log t/2", 1, "log t/2", r"log\(t/2\), or log\(t\)/2"),
        ("x = exp -t", 1, "exp", "no argument"),
        ("x = cosh(t)", 1, "cosh", "unknown function"),
        ("x = [1,200, 900]", 1, "1,200", "1200 or 1.200.*1, 200"),
        ("x = [1,200,1,500]", 1, "1,200,1,500", "thousands"),
        ("x = 0,5", 1, "0,5", r"write 0\.5"),
        ("x = 0·5", 1, "0·5", r"0\.5 for a decimal"),
        ("x = 1/2%", 1, "1/2%", "fraction of one percent"),
        ("x = 5%%", 1, "%", "once"),
        ("x = 2e-2t", 1, "2e-2t", "power of ten"),
        ("x = 10 minutes", 1, "10 minutes", "no unit"),
        ("y = n x p", 1, "x", "times sign"),
        ("x = \\theta", 1, "\\", "not LaTeX"),
    ],
)
def test_a_mistake_gets_its_place_and_a_remedy(text, line, marked, said):
    with pytest.raises(InputError, match=f"(?s){said}") as raised:
        statements(text)
    assert (raised.value.at.line, raised.value.at.text) == (line, marked)
    assert raised.value.remedy


@pytest.mark.parametrize(
    ("opening", "closing"), [("(", ")"), ("exp(", ")"), ("2^", ""), ("- ", ""), ("", "!"), ("", "/2")]
)
def test_nesting_is_limited(opening, closing):
    shallow, deep = limits.NESTING // 2 - 1, limits.NESTING + 2
    parse_expression(opening * shallow + "x" + closing * shallow)
    with pytest.raises(InputError, match="nested"):
        parse_expression(opening * deep + "x" + closing * deep)


def test_long_flat_formulas_are_not_nested():
    assert len(parse_expression(" + ".join(["x/2"] * 3000)).terms) == 3000
    chain = parse_expression(" ".join(f"{n} if x = {n} else" for n in range(1500)) + " 0")
    assert chain.condition == Relation((Name("x"), Num(Fraction(0))), ("=",))


PIECES = [
    *"xθPEB~=|()[]{},;:+-*/^!²₀'1%\n#\"√½",
    "x̄",
    "..",
    "0.5",
    "log",
    "find",
    "by",
    "if",
    "else",
    "except",
    *("in", "or", "not", "e^-", "2", "000", "¹⁄₂", "log_3", "given"),
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12).flatmap(
        lambda pieces: st.sampled_from([" ".join(pieces), "".join(pieces)])
    )
    | st.text(max_size=12)
)
def test_any_text_gives_trees_or_a_placed_error(text):
    try:
        assert all(statement.node.at for statement in statements(text))
    except InputError as error:
        assert error.at.start <= len(text)
        assert error.cause in str(error)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [("x[i] ~ Poisson(r) for i in 1..n", "independent draws"), ("o ~ Choice(2, 3 except car)", "a range")],
)
def test_a_newcomers_guess_gets_the_right_form(text, remedy):
    with pytest.raises(InputError, match=remedy):
        parse_model(Source("model", text))
