"""Derivations, figures and a quiz built by hand, which between them hold every kind of thing on a page."""

import math
import shutil
from io import BytesIO

import pytest
from pypdf import PdfReader

from symbayes.answer import Answer
from symbayes.derivation import Cell, Derivation, Note, Step, Table
from symbayes.figures import Branch, Curve, LogOddsLine, Mark, Plot, TreeFigure
from symbayes.parsing.parser import parse_expression
from symbayes.quizzes.key_schema import Kind
from symbayes.quizzes.paper import Choice, Part, Question, Quiz, Student, Version

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
ENGINES = ["typst", pytest.param("latex", marks=needs_tex)]
NAMES = ["José Ñuñez", "Nguyễn Văn Đức", "Иван", "李雷", "O'Brien & Co_#1 100%"]


def pages_of(pdf):
    return [page.extract_text() for page in PdfReader(BytesIO(pdf)).pages]


def step(left, right, why="", relation="="):
    return Step(left and parse_expression(left), relation, parse_expression(right), why)


def cells(*texts):
    return tuple(Cell(parse_expression(text)) for text in texts)


def beta_curve(label, a, b):
    size = math.gamma(a + b) / math.gamma(a) / math.gamma(b)
    xs = [i / 100 for i in range(101)]
    return Curve(label, tuple((x, size * x ** (a - 1) * (1 - x) ** (b - 1)) for x in xs))


def tree(sick=100):
    def tested(count, rate):
        positive = Branch("test positive", f"{count * rate // 100}", f"{rate}%", True)
        return positive, Branch("test negative", f"{count - count * rate // 100:,}", f"{100 - rate}%")

    well = 10_000 - sick
    groups = (
        Branch("sick", f"{sick}", f"{sick / 100:g}%", branches=tested(sick, 90)),
        Branch("healthy", f"{well:,}", f"{well / 100:g}%", branches=tested(well, 9)),
    )
    return TreeFigure("A frequency tree for 10,000 people.", Branch("people", "10,000", branches=groups))


PLOT = Plot(
    r"The prior, likelihood and posterior of $\theta$.",
    r"$\theta$",
    "density",
    (
        beta_curve("posterior", 9, 5),
        beta_curve(r"prior $\mathrm{Beta}(2, 2)$", 2, 2),
        beta_curve("likelihood", 8, 4),
    ),
    (Mark(r"$\hat\theta_{\mathrm{MAP}}$", 2 / 3, 3.1), Mark(r"$\hat\theta_{\mathrm{MLE}}$", 0.7)),
)
LINE = LogOddsLine(
    "Three words move the log-odds.", -1.39, (("free", 2.08), ("meeting", -1.2), ("prize", 2.3))
)
TABLE = Table(
    ("Hypothesis", "Prior", "Likelihood", r"Prior $\times$ likelihood", r"$P(H \mid D)$"),
    (("spam", *cells("1/5", "2/5", "2/25", "2/3")), (), ("not spam", *cells("4/5", "1/20", "1/25", "1/3"))),
    ("Total", *cells("1"), "", *cells("3/25", "1")),
)


def bayes(sick=100):
    p, q = f"{sick / 10_000:g}", f"{1 - sick / 10_000:g}"
    return (
        step(
            "P(positive)",
            "P(positive | sick) P(sick) + P(positive | not sick) P(not sick)",
            "total probability",
        ),
        step(None, f"0.9 * {p} + 0.09 * {q}", "put in the numbers"),
        step(None, "0.0981"),
        step("P(sick | positive)", "(P(positive | sick) P(sick)) / P(positive)", "Bayes' rule"),
        step(None, f"(0.9 * {p}) / 0.0981", "put in the numbers"),
        step(None, "10/109"),
        step(None, "0.09174", relation="≈"),
    )


BETA_MAP = Derivation(
    (
        step(
            "posterior(theta | k)",
            "theta^k (1 - theta)^(n - k) theta^(a - 1) (1 - theta)^(b - 1)",
            r"likelihood times prior, dropping factors free of $\theta$",
            "∝",
        ),
        step(None, "theta^(k + a - 1) (1 - theta)^(n - k + b - 1)", "add the exponents"),
        Note(r"The log has its maximum at the same $\theta$. Put its derivative to *zero*."),
        step(
            "(k + a - 1)/theta - (n - k + b - 1)/(1 - theta)",
            "0",
            "at an interior maximum the derivative is zero, and since the second derivative "
            r"is negative for every $0 < \theta < 1$ no other point can do better",
        ),
        step("theta_hat", "(k + a - 1)/(n + a + b - 2)", r"solve for $\theta$"),
        step(None, "(7 + 2 - 1)/(10 + 2 + 2 - 2)", "put in the numbers"),
        step(None, "2/3"),
    ),
    Answer(
        parse_expression("2/3"), 2 / 3, (parse_expression("k + a > 1"), parse_expression("n - k + b > 1"))
    ),
    "The prior pulls the estimate towards one half.",
)

_TERMS = " + ".join(f"{n}.5 x_{n}^2" for n in range(1, 26))
LONG = (
    step("S", _TERMS, "a long sum"),
    step(None, f"({_TERMS})/(n - 1)", "a long numerator"),
    step(None, f"exp(-(1/2) ({_TERMS}))", "a long bracket"),
    step(_TERMS, "0", "a long left side"),
    step("N", "7" * 150, "a long number"),
    step("X", str([list(range(1000, 1030))] * 2), "a wide matrix"),
    Note("The data are $x = (" + ", ".join(map(str, range(100, 170))) + ")$, all told."),
    Table(tuple(f"column {n}" for n in range(16)), (cells(*["1234.5"] * 16),)),
    Table(
        ("Name", "Meaning", "Value"),
        (("prior", "what was believed before the data came " * 5, *cells("1/5")),),
    ),
)

PROSE = r"""# A heading

Tickets cost $5 and $7; it's "100%" *sure* & **bold** <b>raw</b> `a_b{c}` #1 ~ ^ \\ [a link](https://example.org/a_b?c=1%20#d).
Here $P(A \mid B) = 50%$, $θ ≤ σ²$ and $\left. \frac{a}{b} \right|_{x=0}$ with $\binom{n}{k} |x| \|w\|^2$.

$$
\begin{aligned} \ell(\theta) &= \sum_{i=1}^n \log p(x_i) && \text{if $n > 0$} \\ &= -\frac{n}{2} \operatorname*{arg\,max}_\theta \underbrace{a + b}_{\text{sum}} \end{aligned}
$$

$$f(x) = \begin{cases} 1 & x > 0 \\ \sqrt[3]{x} & \text{otherwise} \end{cases} \quad \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \bigl( \hat\theta, \bar{x}, \overline{AB}, f'(x), 10{,}000 \bigr) \boxed{x^2} \int_0^1 \mathcal{N}(\mathbf{x}) \, dx \lim_{n \to \infty} A \perp\!\!\!\perp B$$

1. first
2. second
   - nested [x]

> A quotation.

| word | $P(w \mid s)$ |
|---|---|
| free | 0.4 |

```python
print("a_b", {1: 2})  # \end{verbatim}
```
"""

QUIZ = Quiz("Quiz 3: Bayes' rule", "STAT 101", "4 March", "Show your working. You have **30 minutes**.")


def version(number=1, name=None):
    def part(label, kind, prompt, solution=(), key="", **more):
        prompt = (Note(prompt),) if isinstance(prompt, str) else prompt
        return Part(label, label[1:], kind, 2, prompt, solution or (Note("Because it is."),), key, **more)

    fractions = enumerate([r"$\frac{2}{3}$", r"$\frac{7}{10}$", "none of these"])
    options = tuple(Choice("ABC"[at], text, at == 0) for at, text in fractions)
    curves = [Plot("A density.", r"$\theta$", "", (beta_curve("", a, 5),)) for a in (2, 5, 9, 20)]
    plots = tuple(Choice("ABCD"[at], f"Plot {at}", at == 2, figure=plot) for at, plot in enumerate(curves))
    sick = 100 + number
    story = f"A disease affects {sick / 100:g}% of people. A test finds 90% of cases and flags 9% of others."
    first = (
        part(
            "1a",
            Kind.NUMBER,
            "How likely is a person who tests positive to be sick?",
            (*bayes(sick), tree(sick)),
            r"$\frac{10}{109} \approx 0.09174$",
            decimals=3,
            meaning="Most positives are false alarms.",
        ),
        part(
            "1b",
            Kind.NUMBERS,
            "Fill in the table.",
            (TABLE, LINE),
            r"$\frac{2}{3}$, $\frac{1}{3}$",
            decimals=2,
            table=TABLE,
            lines=1,
        ),
        part("1c", Kind.WRITTEN, "Explain why it is so small."),
    )
    second = (
        part(
            "2a",
            Kind.CHOICE,
            "What is the MAP estimate?",
            (*BETA_MAP.items, PLOT),
            "A",
            choices=options,
            lines=2,
        ),
        part("2b", Kind.CHOICE, "Which plot is the posterior?", key="C", choices=plots, lines=0),
        part(
            "2c",
            Kind.CHOICE,
            (Note("Which step is wrong?"), *BETA_MAP.items[:2]),
            key="B",
            choices=options,
            lines=0,
        ),
    )
    third = (part("3", Kind.FORMULA, "Find the MLE.", key=r"$\frac{k}{n}$"),)
    questions = (
        Question(1, "test", "A positive test", (Note(story),), first, ""),
        Question(2, "coin", "A bent coin", (Note(r"A coin lands heads with chance $\theta$."),), second, ""),
        Question(3, "mle", "In symbols", (Note("There are $k$ heads in $n$ tosses."),), third, ""),
    )
    return Version(f"00{number}", name and Student(f"00{number}", name), questions)
