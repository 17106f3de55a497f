"""Each way of writing a formula, against the same thing in the model language."""

import random
from fractions import Fraction

import pytest

from symbayes.checker.reading.read import read_document
from symbayes.errors import Source
from symbayes.expr.arithmetic import array
from symbayes.expr.evaluate import evaluate
from symbayes.expr.latex import latex
from symbayes.expr.plain import _Source
from symbayes.parsing.parser import parse_expression
from symbayes.written.readings import formula_readings


class WithLimits(_Source):
    """The model language leaves out a sum's index and limits, which these tests must see."""

    _reduction = _Source._with_limits


source = WithLimits().text


def side_of(text, suffix="tex", **options):
    document = rf"\[ y = {text} \]" if suffix == "tex" else f"y = {text}"
    (chain,) = read_document(Source(f"work.{suffix}", document), **options).items
    (side,) = chain.sides[1:]
    return side


def readings_of(text, suffix="tex", **options):
    side = side_of(text, suffix, **options)
    assert not side.unreadable
    return [source(reading.node) for reading in side.readings]


def table(text):
    return [tuple(part.strip() for part in line.split("  ::  ")) for line in text.strip().splitlines()]


LATEX = table(r"""
\log\left[\theta^{k}(1-\theta)^{n-k}\right]  ::  log(theta^k*(1 - theta)^(n - k))
{n \choose k} + \binom nk + {}^nC_k  ::  binomial(n, k) + binomial(n, k) + binomial(n, k)
\binom{4}{1,3}  ::  factorial(4)/(factorial(1)*factorial(3))
\frac{\Gamma(a)}{\mathrm{B}(a,b)}  ::  gamma(a)/beta(a, b)
n(1-\theta) + p(1-p)  ::  n*(1 - theta) + p*(1 - p)
\sigma^2_0 + \mu_0 + a_n + x_i + \alpha'  ::  sigma_0^2 + mu_0 + a_n + x[i] + alpha_prime
\hat\sigma^2_{ML} + \hat{\theta}_\text{MAP} + \theta^*  ::  sigma_hat_ML^2 + theta_hat_MAP + theta_star
\frac1n\sum_{i=1}^n (x_i-\bar x)^2 + n  ::  (1/n)*Sum((x[i] - mean(x))^2, (i, 1, n)) + n
\lambda^{\sum x_i}  ::  lambda^Sum(x[i], i)
\sum_i x_i \log\lambda - \log x_i!  ::  Sum(x[i]*log(lambda) - log(factorial(x[i])), i)
\sum_j \alpha_{0j}  ::  Sum(alpha_0[j], j)
x_1 + x_2 + \cdots + x_n  ::  Sum(x[i], (i, 1, n))
p(x_1, \ldots, x_n \mid \theta)  ::  p(x | theta)
\frac{\partial}{\partial\sigma^2}\left[a + b\right]  ::  Derivative(a + b, sigma^2)
\frac{\mathrm{d}^2\mathrm{LL}(p)}{\mathrm{d}p^2}  ::  Derivative(LL(p), p, p)
\ell'(\theta) + \nabla_w J(w)  ::  Derivative(ell(theta), theta) + Derivative(J(w), w)
a + \left.\frac{dL}{dx}\right|_{x=0}  ::  a + Limit(Derivative(L, x), x, 0)
\int_0^1 \theta^{k}\,d\theta  ::  Integral(theta^k, (theta, 0, 1))
\left[\frac{x^3}{3}\right]_{x=0}^{1}  ::  Limit(x^3/3, x, 1) - Limit(x^3/3, x, 0)
\lim_{n\to\infty} \frac{k}{n}  ::  Limit(k/n, n, inf)
\operatorname*{arg\,max}_{\theta} L(\theta)  ::  argmax(L(theta), theta)
\lVert b-Xw\rVert_2^2 + \|w\|_1  ::  norm(b - X*w)^2 + norm1(w)
(\mathbf{X}^\mathrm{T}\mathbf{X} + \alpha I)^{-1} X^\top  ::  (transpose(X)*X + alpha*I)^(-1)*transpose(X)
X'X  ::  transpose(X)*X
\max(|w| - \lambda, 0)  ::  max(abs(w) - lambda, 0)
\Pr[A^c \cap B'] + \mathbb{P}(\bar A \cup \neg B)  ::  P(not A and not B) + P(not A or not B)
P(+ \mid D) + P(T^- | \text{no disease})  ::  P(+ | D) + P(not T_plus | not disease)
P(|X| > 1 \mid \theta \in [0, 1])  ::  P(abs(X) > 1 | 0 <= theta <= 1)
\mathbb{E}[\theta \mid k] + \operatorname{Var}(X)  ::  E(theta | k) + Var(X)
\mathcal{N}(x \mid \mu, \sigma^2) \mathrm{Gam}(\tau; a, b)  ::  Normal(x; mu, sigma^2)*Gamma(tau; a, b)
\mathbb{1}\{\theta \ge x_{(n)}\}  ::  indicator(theta >= max(x))
\begin{cases} 1 & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}  ::  1 if x > 0 else 0
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}  ::  [[1, 2], [3, 4]]
1{,}000 + 2.5\times10^{-3} + 9\% + 0{,}5 + 0.\overline{3}  ::  1000 + 2.5e-3 + 9% + 0.5 + 3/9
a \pm 2 b  ::  [a - 2*b, a + 2*b]
\int_1^2 \frac{dx}{x} + \int \frac{x\,dx}{b}  ::  Integral(1/x, (x, 1, 2)) + Integral(x/b, x)
\sum_{i \ne j} x_i x_j  ::  Sum(Sum(x[i]*x[j] if i != j else 0, j), i)
e^{-|x - \theta|}  ::  e^(-abs(x - theta))
\mu_0^{(1)} + \theta^{(t+1)}  ::  mu_0_1 + theta_t_plus_1
\langle \mu^2 \rangle_{p(\mu|x)}  ::  Integral(p(mu | x)*mu^2, mu)
\mathbb{E}_{\mu \sim q(\mu)}[\mu]  ::  Integral(q(mu)*mu, mu)
\mathrm{KL}[p(\mu|x) \,||\, p(\mu)]  ::  Integral(p(mu | x)*log(p(mu | x)/p(mu)), mu)
\int_0^12x\,dx + \mathbb E\theta  ::  Integral(2*x, (x, 0, 1)) + E(theta)
f'_X(x)  ::  Derivative(f_X(x), x)
\underbrace{a}_{\text{prior}} \cdot \text{prior odds} + \text{const}  ::  a*prior_odds + const
""")
PLAIN = table("""
θ^7 (1 − θ)^3  ::  theta^7*(1 - theta)^3
d/dtheta log L(theta)  ::  Derivative(log(L(theta)), theta)
d²l/dp²  ::  Derivative(l, p, p)
μ₀/σ₀² + nx̄/σ²  ::  mu_0/sigma_0^2 + n*mean(x)/sigma^2
Σ(xᵢ − xbar)²  ::  Sum((x[i] - mean(x))^2, i)
sum_i=1^n x_i  ::  Sum(x[i], (i, 1, n))
0.9 x 0.01 + 90% of 1000  ::  0.9*0.01 + 90%*1000
ln(10C7) + 7ln(p)  ::  log(binomial(10, 7)) + 7*log(p)
P(no disease | test positive) + P(~D)  ::  P(not disease | test_positive) + P(not D)
1:99 * 10  ::  (1/99)*10
e^-nλ  ::  e^(-n*lambda)
∫ dx/x  ::  Integral(1/x, x)
2 +/- 1  ::  [2 - 1, 2 + 1]
(XᵀX)⁻¹  ::  (transpose(X)*X)^(-1)
""")


@pytest.mark.parametrize(("written", "meant"), LATEX)
def test_latex(written, meant):
    assert readings_of(written)[0] == meant


@pytest.mark.parametrize(("written", "meant"), PLAIN)
def test_plain_text(written, meant):
    assert readings_of(written, "txt")[0] == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"1/2\sigma^2", ["1/(2*sigma^2)", "(1/2)*sigma^2"]),
        (r"\prod_i x_i \theta", ["Product(x[i]*theta, i)", "Product(x[i], i)*theta"]),
        (r"\log 2\pi", ["log(2*pi)", "log(2)*pi"]),
        (r"\sum_i x_i - \mu", ["Sum(x[i], i) - mu"]),
    ],
)
def test_an_ambiguity_gives_each_reading_likeliest_first(written, meant):
    assert readings_of(written) == meant
    assert len({reading.how for reading in side_of(written).readings}) == len(meant)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (r"\foo{b}", r"unknown command \foo"),
        ("(a + b", "never closed"),
        (r"n(n-1) \cdots 1", "dots"),
        (r"2 + 4 + \cdots + 2n", "dots"),
        (r"\int x", "no variable"),
        ("a +", "stops short"),
        ("(" * 200 + "x" + ")" * 200, "nested"),
        ("1e99999999", "digits"),
    ],
)
def test_what_is_not_understood_is_unreadable(written, reason):
    side = side_of(written)
    assert reason in side.unreadable
    assert not side.readings


def test_names_are_spelt_as_the_model_spells_them():
    written = r"\bar{x} + \mu_0 + \mathrm{says\ blue} + \pi + z_1"
    found = readings_of(written, names=["xbar", "mu0", "says_blue", "pi"], indexed=["z"])
    assert found == ["xbar + mu0 + says_blue + pi + z[1]"]


NAMES = ["a", "n", "theta", "mu_0", "rate", "k1", "theta_hat", "b_prime", "p", "d", "false_alarm"]
SHAPES = [
    "({} + {})",
    "({} - {})",
    "({} * {})",
    "({} / {})",
    "({})^2",
    "({})^(1/3) * {}",
    "log(1 + ({})^2) * {}",
]
SHAPES += [
    "exp(-({})^2/9) * {}",
    "sqrt(abs({}))",
    "(-{})",
    "beta(a, n) * {}",
    "log(a) * {} * log(n)",
    "n! * {}",
]


def formula(rng, depth):
    if depth == 0:
        return rng.choice([*NAMES, "2", "17", "0.25", "3%", "1e-3"])
    return rng.choice(SHAPES).format(formula(rng, depth - 1), formula(rng, rng.randrange(depth)))


def test_printed_latex_reads_back_to_the_same_value():
    rng = random.Random(1)
    values = {name: evaluate(parse_expression(f"{n + 3}/7")) for n, name in enumerate(NAMES)}
    values["n"] = evaluate(parse_expression("5"))
    compared = 0
    for _ in range(400):
        tree = parse_expression(formula(rng, 3), NAMES)
        side = side_of(latex(tree), names=NAMES)
        assert side.readings, (latex(tree), side.unreadable)
        try:
            expected = float(evaluate(tree, values))
        except ArithmeticError:
            continue
        assert float(evaluate(side.readings[0].node, values)) == pytest.approx(expected), latex(tree)
        compared += 1
    assert compared > 250


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2½", 2.5),
        ("1 - 1 ¼", -0.25),
        ("6 choose 2 * 3", 45),
        ("3 + 1 choose 3 - 1", 6),
        ("(3 + 1)C(2)", 6),
        ("sum(x)^2", 9),
        ("sum(x - 3)^2", 5),
    ],
)
def test_a_formula_that_stands_alone(text, value):
    likeliest, *_ = formula_readings(text, ["x"], ["x"])
    assert evaluate(likeliest, {"x": array([Fraction(1), Fraction(2)])}) == value
