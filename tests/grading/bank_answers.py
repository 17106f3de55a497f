"""Typed answers to every part of the bank, made from its key, each with what it should earn.

`right` must score, `wrong` must lose the marks, and `doubtful` must not score. The labels come from how an
answer is made, never from the marker.
"""

import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from symbayes import list_exercises
from symbayes.expr.latex import latex
from symbayes.expr.numbers import decimal_text
from symbayes.expr.plain import unicode
from symbayes.grading.reading import key_formula, number_at
from symbayes.quizzes.authoring.spec import read_spec
from symbayes.quizzes.generating import VersionGenerator
from symbayes.quizzes.key import version_key
from symbayes.quizzes.paper import Student

WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
VULGAR = {Fraction(1, 2): "½", Fraction(1, 4): "¼", Fraction(3, 4): "¾", Fraction(4, 5): "⅘"}
GREEK = {"mean": "μ", "variance": "σ²", "shape": "α", "rate": "β", "a": "α", "b": "β"}
DRESSINGS = (
    *("{}", "{}.", "= {}", "≈ {}", "~{}", "about {}", "Answer: {}", "The answer is {}", "${}$", "ans={}"),
    *(
        "It is roughly {}",
        "{} (rounded)",
        " {} ",
        "result = {}",
        "(b) {}",
        r"\boxed{{{}}}",
        "{} by the formula",
    ),
)
HEDGES = (
    *(
        "{right} or {other}",
        "{other} or {right}",
        "{other}, {right}",
        "{right}; {other}",
        "not {right}",
        "{right}?",
    ),
    *(
        "maybe {right}",
        "{other} = {right}",
        "x != {right}",
        "x > {right}",
        "x <= {right}",
        "less than {right}",
    ),
    *(
        "{right} million",
        "{right}k",
        "{right} thousand",
        "{right} fortnights",
        "{right} or more",
        "{right} ± 5",
    ),
    *("it isn't {right}", "x = {other} or x = {right}", "x = {other}, y = {right}", "{right} is wrong"),
    *("{right} ({other})", "either {right} or {other}", "anything but {right}", "{other}\n{right}"),
)


class Typed(NamedTuple):
    """`boxes` is the same answer as the practice page takes it, where it can be put so."""

    label: str
    text: str
    expected: str
    boxes: tuple[str, ...] | None


@cache
def bank(seed="1"):
    """The plan of a quiz with every exercise, and one version of it."""
    plan = read_spec([listing.name for listing in list_exercises()], seed)
    return plan, VersionGenerator(plan.settings, seed).versions([Student("1")], named=False)[0]


def problems(seed="1"):
    return version_key(bank(seed)[1]).problems


def shown(part, value, extra=0):
    return decimal_text(value, part.decimals + extra)


def astray(part, value):
    """A number that is neither right nor near it."""
    return shown(part, value * 1.37 + 14 * part.tolerance)


def forms_of(part, value, exact):
    """Ways to write one right number."""
    decimal = shown(part, value)
    yield from (
        decimal,
        shown(part, value, 3),
        decimal.replace(".", ","),
        decimal.translate(WIDE),
        f"{value:.7e}",
    )
    yield from (re.sub(r"^0\.", ".", decimal), decimal.replace("-", "−"), decimal.replace("-", "–"))
    yield f"{value:.7e}".replace("e+0", " × 10^").replace("e-0", " x 10^-")
    yield f"{value:.12f}"[: part.decimals - 12] + "..." if part.decimals else decimal
    if node := key_formula(exact):
        yield from (exact, latex(node), unicode(node), exact.replace("log", "ln"), f"{exact} = {decimal}")
        yield re.sub(r"^log\((\d+)/(\d+)\)$", r"ln \1 - ln \2", exact)
        yield re.sub(r"^exp\(", "e^(", exact)
    if re.fullmatch(r"\d+/\d+", exact or ""):
        whole, rest = divmod(Fraction(exact), 1)
        yield from (
            f"{exact} ({decimal})",
            f"{exact} ≈ {decimal}",
            f"{decimal} or {exact}",
            exact.replace("/", " ÷ "),
        )
        if whole:
            yield from (f"{whole} {rest}", f"{whole}{VULGAR.get(rest, f' and {rest}')}")
            yield rf"{whole}\frac{{{rest.numerator}}}{{{rest.denominator}}}"
        if part.quantity == "P":
            yield from (exact.replace("/", " in "), exact.replace("/", " out of "))
        if part.quantity == "odds":
            yield from (exact.replace("/", ":"), exact.replace("/", " to "))
    if part.quantity == "P":
        percent = decimal_text(value * 100, max(0, part.decimals - 2))
        yield from (
            f"{percent}%",
            f"{percent} %",
            f"{percent} percent",
            rf"{percent}\%",
            f"{percent}% chance",
        )


def for_number(part):
    (blank,) = part.blanks
    right, other = shown(part, blank.value), astray(part, blank.value)
    yield from ((text, "right") for text in forms_of(part, blank.value, part.answer))
    yield from ((form.format(right), "right") for form in DRESSINGS)
    yield from ((form.format(other), "wrong") for form in DRESSINGS[::3])
    yield from ((text, "wrong") for text in forms_of(part, float(other), None) if "..." not in text)
    yield from ((shown(part, known.values[0]), "wrong") for known in part.mistakes)
    yield shown(part, blank.value + 2.2 * part.tolerance), "wrong"
    yield from ((form.format(right=right, other=other), "doubtful") for form in HEDGES)


def for_numbers(part):
    right, count = [shown(part, blank.value) for blank in part.blanks], len(part.blanks)
    names = [re.sub(r"[$\\]", "", blank.name) for blank in part.blanks]
    for boxes in zip(*(list(forms_of(part, blank.value, None)) for blank in part.blanks), strict=True):
        yield "; ".join(boxes), "right", boxes
    for joiner in (", ", ";", " ", "\n", " and ", " | ", "\t"):
        yield from ((form.format(joiner.join(right)), "right", None) for form in ("{}", "({})", "[{}]"))
    pairs = list(zip(names, right, strict=True))
    for form in ("{}: {}", "{} = {}"):
        yield "; ".join(form.format(*pair) for pair in pairs), "right", None
        yield "; ".join(form.format(*pair) for pair in reversed(pairs)), "right", None
        if right != right[::-1]:
            yield "; ".join(map(form.format, reversed(names), right)), "doubtful", None
    others = tuple(shown(part, blank.value * (3 + 7 * n) + 1.5) for n, blank in enumerate(part.blanks))
    yield "; ".join(others), "wrong", others
    yield "; ".join(right[: count - 1]), "doubtful", None
    yield "; ".join([*right, others[0]]), "doubtful", None
    hedged = (f"{right[0]} or {others[0]}", *right[1:])
    yield "; ".join(hedged), "doubtful", hedged


def for_formula(part):
    def spellings(text):
        node = key_formula(text)
        yield from (text, latex(node), unicode(node), text.replace("*", " "), text.replace("^", "**"))
        yield from (text.replace("theta", "θ").replace("*", "·"), f"y = {text}", text.translate(WIDE))

    yield from ((text, "right") for text in spellings(part.answer))
    yield from ((text, "wrong") for text in spellings(f"({part.answer})^2 + 1"))
    for form in ("{0} or 1 - {0}", "not {0}", "({0})^2 + 1 = {0}", "{0}, 1 - {0}", "{0}?"):
        yield form.format(part.answer), "doubtful"


def for_distribution(part):
    family, (one, two) = part.answer.split("(")[0], (shown(part, blank.value) for blank in part.blanks)
    first, second = (blank.name for blank in part.blanks)
    for x, y, expected in ((one, two, "right"), (astray(part, float(one)), two, "wrong")):
        for text in (
            *(
                f"{family}({x}, {y})",
                f"{family.lower()}({x};{y})",
                f"y ~ {family} ({x},{y})",
                rf"\mathrm{{{family}}}({x}, {y})",
            ),
            *(
                f"{family}({second} = {y}, {first} = {x})",
                f"{family}({GREEK[second]}={y}, {GREEK[first]}={x})",
            ),
            *(
                f"{family} with {first} {x} and {second} {y}",
                f"a {family} distribution with {first} = {x}, {second} = {y}",
            ),
            *(f"{family}({first}: {x}, {second}: {y})", f"{family}({x}; {y})".replace(".", ",")),
        ):
            yield text, expected
    value = part.blanks[1].value
    others = {
        "variance": {"sd": value**0.5, "σ": value**0.5, "precision": 1 / value},
        "rate": {"scale": 1 / value},
    }
    for name, number in others.get(second, {}).items():
        yield f"{family}({one}, {name} = {shown(part, number)})", "right"
        yield f"{family}({one}, {name} = {two})", "doubtful"
    yield from ((part.answer, "right"), (f"Laplace({one}, {two})", "wrong"))
    yield f"{family}({second} = {one}, {first} = {two})", "doubtful"
    yield from (
        (form.format(part.answer), "doubtful") for form in ("not {}", "{} or Beta(1, 2)", "Beta(1, 2) or {}")
    )


def for_choice(part):
    for choice in part.choices:
        letter, expected = choice.letter, "right" if choice.correct else "wrong"
        yield letter, expected, (letter,)
        for form in (
            "{})",
            "({})",
            "{}.",
            "Option {}",
            "Answer: {}",
            "The answer is {}",
            "{}, because of the prior",
        ):
            yield from ((form.format(case), expected, None) for case in (letter, letter.lower()))
        yield from ((f"{letter}) {choice.text}", expected, None), (choice.text, expected, None))
    right = next(choice for choice in part.choices if choice.correct)
    other = next(choice for choice in part.choices if not choice.correct)
    for form in (
        "{}) {})",
        "{}. or {}.",
        "{}, {}",
        "{}{}",
        "{}/{}",
        "{}) and {})",
        "not {}",
        "{}?",
        "{}) no wait {}",
        "{}, but could be {}",
        "{} because {} is",
    ):
        yield form.format(right.letter, other.letter), "doubtful", None
    yield f"{right.letter}) {other.text}", "doubtful", None
    yield " ".join(f"{choice.letter})" for choice in (right, *part.choices)), "doubtful", None


def for_message(part):
    words = part.message.example
    yield from ((joiner.join(words), "right") for joiner in (" ", ", ", " and "))
    yield from ((" ".join(part.message.ratios), "wrong"), (" or ".join(words), "doubtful"))


def typed_answers(part):
    """Each different answer to one part."""
    makers = {
        "number": for_number,
        "numbers": for_numbers,
        "formula": for_formula,
        "distribution": for_distribution,
        "choice": for_choice,
        "message": for_message,
    }
    found = {}
    for text, expected, *boxes in makers[part.kind](part) if part.kind in makers else ():
        found.setdefault(text, Typed(part.label, text, expected, boxes[0] if boxes else (text,)))
    return list(found.values())


def written(part, numbers):
    boxes = tuple(shown(part, number) for number in numbers)
    if part.kind == "distribution":
        boxes = (f"{part.answer.split('(')[0]}({', '.join(boxes)})",)
    return Typed(part.label, "; ".join(boxes), "", boxes)


def carried_answers(problem):
    """Earlier answers that are right, astray, trivial or impossible, each with the later one that its link gives."""
    parts = {part.label: part for part in problem.parts if part.blanks}
    changes = (
        lambda x: x,
        lambda x: x * 0.8,
        lambda x: x + 0.03,
        lambda x: -x,
        *(lambda _, c=c: c for c in (0, 0.5, 1, 7)),
    )
    for later in parts.values():
        for link in later.follow_through:
            sources = [parts.get(label) for label in (link.earlier, *link.also)]
            for change in changes if all(sources) and link.formula else ():
                own = {s.label: [Fraction(shown(s, change(b.value))) for b in s.blanks] for s in sources}
                point = {f"earlier_{n}": x for n, x in enumerate((x for row in own.values() for x in row), 1)}
                numbers = own.setdefault(later.label, [blank.value for blank in later.blanks])
                if (result := number_at(key_formula(link.formula), point)) is not None:
                    numbers[link.blank] = result
                    yield [written(parts[label], row) for label, row in sorted(own.items())]
