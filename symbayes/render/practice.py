"""One offline page on which a student practises. It holds the answers, so it is never an exam."""

import re
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from symbayes.distributions.catalogue import FAMILIES
from symbayes.expr.arithmetic import as_floats
from symbayes.expr.spelling import FUNCTION_SPELLINGS, GREEK
from symbayes.grading import distributions, following, formulas, labels, numbers, typed
from symbayes.grading.verdict import NOTES
from symbayes.quizzes import units
from symbayes.quizzes.key import as_json, problem_key
from symbayes.quizzes.key_schema import Kind, Part
from symbayes.quizzes.paper import Quiz, Version
from symbayes.render.formats.html import Html
from symbayes.render.templates import cached_until_reload
from symbayes.written.lexicon import FAMILY_BY_SPELLING

FILE = "practice.html"
_FOR_MARKING = (
    *("label", "kind", "quantity", "answer", "blanks", "decimals", "tolerance"),
    *("choices", "mistakes", "follow_through", "message", "values", "units"),
)


class _Practice(Html):
    folders = ("practice", "html", "svg")


@cached_until_reload
def _writer(templates: tuple[Path, ...]) -> _Practice:
    return _Practice(templates)


def typeset(quiz: Quiz, version: Version) -> list[Markup]:
    """Each problem, with its share of the key in an attribute."""
    pages, problems = _writer(quiz.templates), map(problem_key, version.questions)
    marking = ([as_json(_marking(part, one.model or "")) for part in one.parts] for one in problems)
    return [
        pages.macro("problem", question, parts, template="problem.html")
        for question, parts in zip(version.questions, marking, strict=True)
    ]


def _marking(part: Part, model: str) -> dict[str, object]:
    entry = {name: getattr(part, name) for name in _FOR_MARKING}
    if part.kind in (Kind.FORMULA, Kind.DISTRIBUTION) and not part.blanks:
        trial = formulas.trial_for(part, model)
        for name, points in (("points", trial.points), ("moved", trial.moved)):
            entry[name] = [{symbol: as_floats(value) for symbol, value in p.items()} for p in points]
        entry["idle"] = trial.idle
    return entry


def _for_javascript(spellings: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """JavaScript writes a group as $1, and needs no escape for a backslash."""
    return [(pattern, re.sub(r"\\(\d)", r"$\1", new).replace("\\\\", "\\")) for pattern, new in spellings]


def _rules() -> dict[str, object]:
    """What the page's script shares with `grade`."""
    return {
        "notes": NOTES,
        "longest": typed.LONGEST,
        "spellings": _for_javascript(typed.SPELLINGS),
        "numeralReadings": _for_javascript(typed.NUMERAL_READINGS),
        "familySpellings": _for_javascript(typed.FAMILY_SPELLINGS),
        "labelSpellings": _for_javascript(labels.LABEL_SPELLINGS),
        "patterns": typed.PATTERNS | {"scaling": numbers.SCALING_WORDS, "plural": units.PLURAL_ENDING},
        "meanings": labels.MEANINGS,
        "summaries": labels.SUMMARIES,
        "measures": units.MEASURES,
        "joining": numbers.JOINING_WORDS,
        "precision": 1 / numbers.FLOAT_PRECISION,
        "roughly": numbers.ROUGHLY,
        "greek": GREEK,
        "functions": FUNCTION_SPELLINGS,
        "same": formulas.SAME,
        "nearly": formulas.NEARLY,
        "fewest": formulas.FEWEST_POINTS,
        "combinations": following.MOST_COMBINATIONS,
        "smallestShare": distributions.SMALLEST_SHARE,
        "specialCases": distributions.SPECIAL_CASES,
        "familyNames": FAMILY_BY_SPELLING,
        "families": {
            name: {
                "parameters": list(family.parameters),
                "synonyms": dict(family.wording.synonyms),
                "takesVector": any(domain.axes for domain in family.parameters.values()),
                "alternatives": {other: ways[:2] for other, ways in family.alternatives.items()},
            }
            for name, family in FAMILIES.items()
        },
    }


def assemble(quiz: Quiz, versions: Sequence[Sequence[Markup]], folder: Path) -> list[str]:
    pages = _writer(quiz.templates)
    pools = [list(dict.fromkeys(pool)) for pool in zip(*versions, strict=True)]
    body = pages.page("practice", quiz=quiz, pools=pools, rules=as_json(_rules()))
    (folder / FILE).write_bytes(pages.document(quiz.title, body).encode())
    if len(versions) == 1:
        return [f"{FILE} has one version. Add, say, -n 20 to let students try others."]
    return []
