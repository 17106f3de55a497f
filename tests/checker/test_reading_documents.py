import random

import pytest

from symbayes.checker.judge import judge
from symbayes.checker.reading.document import Chain, ModelComment
from symbayes.checker.reading.read import read_document
from symbayes.errors import InputError, Source
from symbayes.expr.plain import source


def items_of(text, suffix="tex", **options):
    return read_document(Source(f"work.{suffix}", text), **options).items


def chains_of(text, suffix="tex", **options):
    return [item for item in items_of(text, suffix, **options) if isinstance(item, Chain) and item.relations]


def shown(chain):
    sides = [source(side.readings[0].node) if side.readings else "?" for side in chain.sides]
    return sides[0] + "".join(
        f" {sign} {side}" for sign, side in zip(chain.relations, sides[1:], strict=True)
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (
            r"\begin{align*} a &= b \tag*{\why{as $x = 1$}} \\ &\quad + c \\[2pt] &= d \end{align*}",
            ["a = b + c = d"],
        ),
        (r"\[\begin{split} a = \; & b \cdot \\ & c \\ & d \\ = \; & f \; . \end{split}\]", ["a = b*c*d = f"]),
        (
            r"\begin{align} a &= \left( b \right. && \text{why} \\ & \left. - c \right) d \end{align}",
            ["a = (b - c)*d"],
        ),
        (
            r"\begin{eqnarray} a & = & b \nonumber \\ & & - c \\ -d & = & f \end{eqnarray}",
            ["a = b - c", "-d = f"],
        ),
        (r"\begin{align} a &= b \\ & c \\ &= 2\text{RSS} \text{ kg} \end{align}", ["a = b*c = 2*RSS"]),
        (r"\begin{align} & a \\ &= b \\ & c \\ &= d \end{align}", ["a = b", "c = d"]),
        (r"So $P(A)$ = $\frac12$ = 0.5, and $b$ = 3 theta.", ["P(A) = 1/2 = 0.5"]),
        (r"\[ {\color{red} a = b} \]", ["a = b"]),
        (r"\let\old\sum\renewcommand\sum{\old\limits} $s = \sum_i x_i$", ["s = sum(x)"]),
        (r"\begin{multline} a = b \\ - c = d \end{multline}", ["a = b - c = d"]),
        (r"\begin{align} a &= 1 & b &= 2 \end{align}", ["a = 1", "b = 2"]),
        (r"\[ a = 1, \quad b = 2 \quad \text{where} \quad c = 3 \quad (4) \]", ["a = 1", "b = 2", "c = 3"]),
        (r"$$a = b$$ and so $$= c$$ which is $\approx 9\%$", ["a = b = c"]),
        (r"\[ \boxed{a \overset{\text{def}}{=} b} \]", ["a := b"]),
        (r"\[ \theta \mid k \sim \text{Bet}(a, b) \]", ["p(theta | k) ~ Beta(a, b)"]),
        (
            r"$k \sim B(n, p)$, $\theta \in [0, 1)$, $5!=120$",
            ["k ~ Binomial(n, p)", "0 <= theta < 1", "factorial(5) = 120"],
        ),
        (r"$y = \{y_1, \ldots, y_n\}$", []),
        ("% $a = b$\n\\begin{verbatim}$c = d$\\end{verbatim} 5\\$ $f = 1$", ["f = 1"]),
        (
            r"\newcommand{\pp}[2][A]{P(#1 \mid #2)}\def\T{^\top} $\pp{B} = \pp[C]{X}X\T$",
            ["P(A | B) = P(C | X)*transpose(X)"],
        ),
        (
            r"\DeclareMathOperator{\V}{Var}\DeclarePairedDelimiter\nm{\lVert}{\rVert}$\V(X) = \nm*{w}$",
            ["Var(X) = norm(w)"],
        ),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a = b \ee", ["a = b"]),
        (r"\frac{a}{b} = c", ["a/b = c"]),
        (r"\[ a = (b + c = d \] \[ f = 1 \]", ["a = ? = d", "f = 1"]),
    ],
)
def test_latex_layouts(text, meant):
    assert [shown(chain) for chain in chains_of(text)] == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Step 2: so theta = 7/10.", ["theta = 7/10"]),
        ("We toss n = 10 times and see k = 7 heads", ["n = 10", "k = 7"]),
        ("(a) P(D) = 1/2\n    + 1/4\n    ≈ 0.75   (about right)", ["P(D) = 1/2 + 1/4 ≈ 0.75"]),
        (
            "- Prior odds = 1:99\n- the posterior odds = prior odds * LR",
            ["prior_odds = 1/99", "posterior_odds = prior_odds*LR"],
        ),
        ("7/θ = 3 -> θ = 7/3, i.e. about 2", ["7/theta = 3", "theta = 7/3"]),
        ("odds = 1 to 99, p = 9 out of 98 and k = 7 out of 10", ["odds = 1/99", "p = 9/98", "k = 7"]),
        ("p = 9 percent; v = 3 squared", ["p = 9%", "v = 3^2"]),
        ("posterior ∝ likelihood x prior", ["posterior ∝ likelihood*prior"]),
        ("theta hat = x-bar, so p^ = 1", ["theta_hat = mean(x)", "p_hat = 1"]),
        ("dlogL/dλ = Σxi/λ", ["Derivative(log(L), lambda) = sum(x)/lambda"]),
        ("The derivative of log L = k/θ", ["? = k/theta"]),
        ("Homework 3\n==========\nNothing but words, and 2 numbers or 3.", []),
    ],
)
def test_plain_text_among_words(text, meant):
    assert [shown(chain) for chain in chains_of(text, "txt")] == meant


def test_markdown_skips_front_matter_code_and_prices():
    text = "---\ntitle: a = b\n---\nIt costs $5 and $7, so $x = 9%$.\n"
    text += "```python\ny = f(x)\n```\n```math\nz = 2\n```\n"
    assert [(shown(chain), chain.sides[1].line) for chain in chains_of(text, "md")] == [
        ("x = 9%", 4),
        ("z = 2", 9),
    ]


def test_a_chain_knows_its_lines_links_words_and_conditions():
    text = """Setting it to zero,
\\begin{align}
a &\\overset{!}{=} 0 \\\\
\\implies b &=
  c && \\text{divide} \\\\
y_i &= 2, \\quad i = 1, \\ldots, n
\\end{align} as claimed."""
    first, second, third = chains_of(text)
    assert (first.before, first.sides[1].remark, third.after) == ("Setting it to zero,", "set", "as claimed.")
    assert (second.link, second.sides[1].line, second.sides[1].remark) == ("implies", 5, "divide")
    assert (third.link, [source(condition) for condition in third.conditions]) == ("row", ["i ∈ (1..n)"])


def test_a_model_says_which_names_have_elements():
    (chain,) = chains_of("% symbayes: p ~ Dirichlet([1, 1]); x = [2, 3]\n$p_1 + x_2 = a_1$")
    assert shown(chain) == "p[1] + x[2] = a_1"


def test_model_comments_keep_their_place_and_lines():
    items = items_of("% symbayes: a = 1\n% symbayes: b = 2\n$a = 1$\n% symbayes: a = 3\n$a = 3$")
    assert [type(item) for item in items] == [ModelComment, Chain, ModelComment, Chain]
    assert (items[0].source.text, items[2].source.first_line) == ("a = 1\nb = 2", 4)


@pytest.mark.parametrize("definition", [r"\def\x{\x}", r"\def\x{\x\x}", r"\def\x{\y a}\def\y{\x}"])
def test_a_macro_without_end_spoils_only_its_formula(definition):
    endless, sound = items_of(definition + r"\[ a = \x \] \[ b = 1 \]")
    assert "without end" in endless.sides[0].unreadable
    assert shown(sound) == "b = 1"


def test_input_reads_only_inside_the_folder(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    (tmp_path / "outside.tex").write_text("$secret = 1$")
    (folder / "part.tex").write_text(r"\newcommand{\two}{2} $a = 1$ \input{part}")
    items = items_of(r"\input{part} \input{../outside} \input{missing} $b = \two$", folder=folder)
    assert [shown(item) for item in items] == ["a = 1", "?", "?", "?", "b = 2"]
    assert "outside the document's folder" in items[2].sides[0].unreadable


PIECES = r"""
x y_i n d e p P( E[ L( log so the for 1 0.5 10 , . ; : = = = < ~ + - * / ^ _ ! ' | ( ) ( ) [ ] { } {
} & && \\ $ $$ % \frac \sum \prod \int \left \right \hat \bar \text \mathrm \mathbb \sqrt \lim \arg
\max \nabla \partial \to \in \mid \ldots \quad \choose \binom \overset \underbrace \tag \| \{ \}
\implies \perp \begin{cases} \end{cases} \def \top \begin{pmatrix} \end{pmatrix} \langle \rangle
\bigl \bigr \rm # Σ θ̂ ² ₀ √ C Beta( \sim
""".split()  # noqa: SIM905


@pytest.mark.parametrize("suffix", ["tex", "md", "txt"])
def test_any_text_gives_readings_or_reasons(suffix):
    rng = random.Random(suffix)
    for _ in range(1000):
        text = "".join(
            rng.choice(PIECES) + rng.choice(["", " ", " ", " ", "\n"]) for _ in range(rng.randint(1, 14))
        )
        for chain in items_of(f"a = {text}" if suffix == "txt" else f"$$ {text} $$", suffix):
            assert len(chain.sides) == len(chain.relations) + 1, text
            assert all(bool(side.readings) != bool(side.unreadable) for side in chain.sides), text


def test_an_inline_equation_with_an_endless_macro_is_reported():
    (verdict,) = judge(read_document(Source("work.tex", r"\newcommand{\a}{\a\a} $x = \a$")))
    assert (verdict.verdict, "without end" in verdict.reason) == ("unreadable", True)


def test_too_many_relations_are_refused():
    with pytest.raises(InputError, match="5,000 relations"):
        items_of("$a" + " = a" * 5001 + "$")
