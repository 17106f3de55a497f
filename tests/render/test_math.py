import re

import pytest
from render.samples import ENGINES, pages_of

from symbayes.errors import InputError
from symbayes.render import pdf
from symbayes.render.math import commands
from symbayes.render.math.breaking import broken, width
from symbayes.render.math.checking import checked
from symbayes.render.math.plain import plain_math
from symbayes.render.math.typst import typst_math
from symbayes.render.writer import writer

FORMULAS = r"""
\frac12 \dfrac{a}{b} \tfrac{a}{b} \cfrac{1}{1 + x} \binom{n}{k} \dbinom{n}{k} \tbinom nk \sqrt{x} \sqrt[3]{x}
\left( a \middle| b \right] \left. x \right|_0 \left\{ x \right. \left\langle x \right\rangle \left]0, 1\right[
\big( \Big[ \bigg\{ \Bigg| \bigl( \Bigl( \biggl( \Biggl( \bigr) \Bigr) \biggr) \Biggr) \bigm| \Bigm| \Big/
\hat x \widehat{xy} \bar x \overline{xy} \underline{x} \tilde x \widetilde{xy} \vec x \dot x \ddot x \hat{}
\check x \breve x \acute x \grave x \overrightarrow{AB} \overbrace{a + b}^{n} \underbrace{a}_{\text{b c}}
\overset{?}{=} \underset{x}{\max} \stackrel{\text{iid}}{\sim} \xrightarrow{n} \xleftarrow[a]{b} \boxed{x}
\mathrm{d} \mathbf{x} \mathit{sick} \mathsf{T} \mathtt{a} \mathcal{L} \mathbb{E} \mathfrak{g} \boldsymbol\theta
\operatorname{Var}(X) \operatorname*{arg\,max}_\theta f \mathop{x} a \mathbin{x} b \mathrel{x} \mathord{=}
\sum\limits_{i=1}^n \sum\nolimits_i \int\limits_0^1 \sum_{\substack{i < n \\ j < m}} \prod_i x_i^{2} \phantom{x}
\displaystyle a \textstyle b \scriptstyle c \hspace{1em} \enspace \thinspace \, \: \; \! \quad \qquad \ x ~ y
\color{red} x \textcolor{blue}{y} \not= \not\in \dots \dotsc \dotsb \| \{ \} \% \$ \& \# \_ 1{,}000 n! f'' a:b
\exp \log \ln \lg \sin \cos \tan \cot \sec \csc \arcsin \arccos \arctan \sinh \cosh \tanh \min \max \inf \sup x
\lim_{n} \liminf \limsup \arg \det \dim \deg \gcd \ker \Pr(A) a \mod b \bmod c \pmod{d} {}_nC_k ^2 ; " @ ? .
\text{a} \textrm{b} \textbf{c} \textit{d} \textsf{e} \texttt{f} \textnormal{g} \text{a_b & 5% "q" \{ \$ \textbackslash{}}
\begin{cases} a & \text{if $x > 0$} \\ b \end{cases} \begin{array}{l|r} a & b \\ \hline c & d \end{array}
\begin{matrix} 1 \end{matrix} \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \begin{bmatrix} 1 \\ 2 \end{bmatrix}
\begin{Bmatrix} 1 \end{Bmatrix} \begin{vmatrix} 1 \end{vmatrix} \begin{Vmatrix} 1 \end{Vmatrix}
\begin{align*} a &= b \label{x} \\[2pt] &= c \tag{2} \nonumber \end{align*}
\begin{gather} a \\ b \end{gather}
a &= b \\ &= c
{\rm d}x {n \choose k} {a \over b} \mathbb{1} θ ≤ σ² x₁ é √2 −1 µ·2 x¹⁰
\text{\textasciicircum{} \textasciitilde{} ~ < > |}
""".strip().split("\n")


def test_the_formulas_use_every_command():
    used = set(re.findall(r"\\[A-Za-z]+|\\.", " ".join(FORMULAS)))
    assert commands.COMMANDS - commands.SYMBOLS - used == set()


@pytest.mark.parametrize("engine", ENGINES)
def test_every_allowed_command_is_set_by_both_engines(engine):
    symbols = sorted(commands.SYMBOLS)
    with_argument = [rf"a {name}{{x}}" for name in commands.SYNONYMS]
    formulas = [
        *FORMULAS,
        *with_argument,
        *(" ".join(symbols[at : at + 10]) for at in range(0, len(symbols), 10)),
    ]
    pages = writer(pdf.source_format(engine))
    body = pages.markdown("\n\n".join(f"$$\n{formula}\n$$" for formula in formulas))
    text = "".join(pages_of(pdf.engine_named(engine).pdf(pages.document("", body))))
    assert "iid" in text
    assert all(plain_math(checked(formula)) for formula in formulas)


@pytest.mark.parametrize(
    "formula",
    [
        r"\input{notes}",
        r"\write18{ls}",
        r"\text{\input{notes}}",
        r"\def\x{1}\x",
        r"\newcommand{\x}{1}",
        r"\csname input\endcsname",
        r"\in^^70ut{notes}",
        r"\text{^^5cinput}",
        r"\end{document}",
        r"\begin{filecontents}{x}\end{filecontents}",
        r"\href{https://example.org}{x}",
        r"\color{nonesuch} x",
        r"a}",
        r"\frac{a}{b",
        "a \\",
        "{" * 500 + "}" * 500,
    ],
)
def test_what_is_not_plain_mathematics_is_refused(formula):
    with pytest.raises(InputError, match="cannot typeset"):
        checked(formula)


def test_a_misspelt_command_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Did you mean \\theta"):
        checked(r"\thetta")


def test_a_bare_percent_sign_does_not_swallow_the_line():
    assert checked("p = 5% + q") == r"p = 5\% + q"


def test_a_run_of_raised_digits_is_one_exponent():
    assert checked("x¹⁰ + σ₀²") == r"x^{10} + \sigma _{0}^{2}"


def test_the_walker_refuses_what_it_does_not_know():
    with pytest.raises(InputError, match="no form in PDF"):
        typst_math(r"\cancel{x}")


def test_text_in_a_formula_cannot_become_typst_code():
    pages = writer("typst")
    body = pages.markdown(r'$\text{"#panic()\textbackslash{}} "#panic()"$')
    assert pages_of(pdf.Typst().pdf(pages.document("", body)))[0].count("#") == 2


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (r"\frac{k + a - 1}{n - 2}", "(k + a − 1)/(n − 2)"),
        (r"\frac{1}{2\sigma^2} x", "(1/(2σ²))x"),
        (r"\frac{a}{bc}", "a/(bc)"),
        (r"\frac{1}{f(x)}", "1/f(x)"),
        (r"e^{-\lambda} \lambda^k", "e^(−λ)λᵏ"),
        (r"e^{ab}", "e^(ab)"),
        (r"P(\text{sick} \mid T) \le 0.5", "P(sick | T) ≤ 0.5"),
        (r"\text{5\% of all}", "5% of all"),
        (r"\frac{1}{(a)(b)}", "1/((a)(b))"),
        (r"\frac{\exp\left(-(x)\right)}{\sqrt{n}}", "exp(−(x))/√n"),
        (r"\binom{n}{k}", "C(n, k)"),
        (r"\sqrt{n + 1}", "√(n + 1)"),
        (r"\hat\theta_{\mathrm{MAP}}", "θ̂_MAP"),
        (r"\log \frac{q}{1 - q} + 1", "log(q/(1 − q)) + 1"),
    ],
)
def test_plain_text_keeps_the_grouping(formula, text):
    assert plain_math(formula) == text


SUM = " + ".join(f"a_{{{n}}} x^{{{n}}}" for n in range(40))


def test_a_long_sum_breaks_before_its_signs_and_loses_nothing():
    lines = broken(SUM, 20)
    assert " ".join(lines) == SUM
    assert all(line.startswith("+") for line in lines[1:])
    assert max(map(width, lines)) <= 20


def test_a_long_fraction_among_factors_keeps_its_brackets():
    lines = broken(rf"c \cdot \frac{{{SUM}}}{{n}} \cdot d", 20)
    assert max(map(width, lines)) <= 20
    assert " ".join(lines) == rf"c \cdot \Bigl[\Bigl({SUM}\Bigr) \Big/ \Bigl(n\Bigr)\Bigr] \cdot d"


def test_a_product_of_probabilities_resumes_with_a_times_sign():
    first, *rest = broken(r"\,".join(rf"P(x_{k} \mid c)" for k in range(9)), 15)
    assert first.startswith("P(")
    assert rest
    assert all(line.startswith(r"\times P(") for line in rest)
