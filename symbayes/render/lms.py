"""What the exports to Moodle and Canvas share: their HTML, and questions in a form that they can mark."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import ClassVar

from markupsafe import Markup, escape

from symbayes.derivation import Note
from symbayes.expr.latex import math as in_math
from symbayes.expr.tree import Dist
from symbayes.figures import Figure
from symbayes.quizzes.key_schema import Kind, MessageGoal
from symbayes.quizzes.kinds.options import shuffled
from symbayes.quizzes.paper import Choice, Part, Question, Version
from symbayes.quizzes.stream import Stream
from symbayes.render import prose
from symbayes.render.formats.html import Html

_WRONG_OPTIONS = 3
_SPARE_PLACES = 9


@dataclass(frozen=True)
class Entry:
    """One question in a system's XML, with its figures by file name. Those of one `pool` are versions."""

    pool: str
    points: float
    xml: str
    files: dict[str, str]
    warnings: tuple[str, ...]


class LmsHtml(Html):
    """With no style sheet: mathematics is left for MathJax, and figures are files."""

    file_prefix: ClassVar[str]

    def __init__(self, template_folders: Sequence[Path] = ()) -> None:
        super().__init__(template_folders)
        self.environment.filters["decimal"] = lambda value, places: Markup(decimal(value, places))
        # Most lines of working, and all feedback, recur in every version.
        self.environment.globals["written_row"] = lru_cache(4096)(
            partial(self.macro, "step", template="styled.html")
        )
        self.environment.globals["as_xml"] = lru_cache(4096)(lambda text: escape(str(self.inline(text))))
        self._files: dict[str, str] = {}

    def math(self, latex: str, display: bool = False) -> Markup:
        style = r"\displaystyle " if display else ""
        return Markup(rf"\({style}{escape(latex)}\)")

    def flowing(self, latex: str) -> Markup:
        return self.math(latex, display=True)

    def macro(self, name: str, *arguments: object, template: str = "") -> Markup:
        restyled = not template and name in ("steps", "table", "blank", "figure")
        return super().macro(name, *arguments, template="styled.html" if restyled else template)

    def figure(self, figure: Figure, small: bool = False) -> Markup:
        picture = self.picture(figure, small)
        name = f"figure-{sha256(picture.encode()).hexdigest()[:16]}.svg"
        self._files[name] = str(picture)
        description = Markup(picture.partition("<title>")[2].partition("</title>")[0])
        return self.macro("figure", self.file_prefix + name, description)

    def with_files(self, macro: str, *arguments: object) -> tuple[Markup, dict[str, str]]:
        """A macro of the questions' text filled in, and the figures that it names."""
        self._files = {}
        return self.macro(macro, *arguments, template="question.html"), self._files


def decimal(value: float | Fraction, places: int) -> str:
    """Never a fraction or a power of ten, and to far more places than are asked for."""
    return f"{Decimal(repr(float(value))):.{places + _SPARE_PLACES}f}".rstrip("0").rstrip(".")


def pools(versions: Iterable[Sequence[Entry]]) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in (entry for entries in versions for entry in entries):
        found.setdefault(entry.pool, []).append(entry)
    return found


def warnings_of(versions: Iterable[Sequence[Entry]]) -> list[str]:
    return list(dict.fromkeys(text for entries in versions for entry in entries for text in entry.warnings))


def adapted(version: Version, question: Question, part: Part, system: str) -> tuple[Part, tuple[str, ...]]:
    """The part as numbers, a choice or an essay, and a warning if that changed it."""
    stream = Stream(version.id, part.label, question.model)
    exact = part.answer and part.answer.exact
    if part.kind is Kind.DISTRIBUTION and part.blanks and isinstance(exact, Dist):
        names = ", ".join(blank.name for blank in part.blanks)
        told = Note(f"The answer is {exact.family}({names}).")
        changed = replace(part, kind=Kind.NUMBERS, prompt=(*part.prompt, told))
        what = "cannot mark a distribution, so the family is given and its arguments are asked for"
    elif part.message and (options := _message_options(part.message)):
        changed = replace(part, kind=Kind.CHOICE, choices=shuffled(stream, options[0], options[1:]))
        what = "cannot mark a built message, so it became multiple choice"
    elif part.kind in (Kind.FORMULA, Kind.DISTRIBUTION) and exact and (options := _formula_options(part))[1:]:
        right = Choice("", in_math(exact), True)
        changed = replace(part, kind=Kind.CHOICE, choices=shuffled(stream, right, options))
        what = "cannot mark a formula, so it became multiple choice"
    elif part.kind in (Kind.NUMBER, Kind.NUMBERS, Kind.CHOICE):
        return part, ()
    else:
        changed, what = (
            replace(part, kind=Kind.WRITTEN),
            "cannot mark this, so it is an essay for you to mark",
        )
    return changed, (f"Part {part.label} ({question.exercise}): {system} {what}.",)


def _formula_options(part: Part) -> list[Choice]:
    wrong = [
        Choice("", in_math(w.exact), False, w.mistake, w.feedback) for w in part.wrong_answers if w.exact
    ]
    return wrong[:_WRONG_OPTIONS]


def _message_options(goal: MessageGoal) -> list[Choice]:
    """The example, then failing messages from near misses to far ones, all in the table's order."""
    ratios = goal.ratios
    weights = {
        words: math.prod(map(ratios.__getitem__, words)) for words in combinations(ratios, goal.length)
    }
    failing = [w for w, x in weights.items() if not (goal.at_least or 0) <= x <= (goal.at_most or x)]
    failing.sort(key=weights.__getitem__, reverse=goal.at_least is not None)
    picked = failing[:: max(1, len(failing) // _WRONG_OPTIONS)][:_WRONG_OPTIONS]
    example = tuple(word for word in ratios if word in goal.example)
    options = [Choice("", prose.escaped(" ".join(words)), words == example) for words in (example, *picked)]
    return options if picked else []
