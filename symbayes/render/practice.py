"""One offline page on which a student practises. It holds the answers, so it is never an exam."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from symbayes.families.catalogue import FAMILIES
from symbayes.grading import formulas, typed
from symbayes.grading.verdict import NOTES
from symbayes.model.distributions import SHORT_NAMES
from symbayes.notation.arithmetic import as_floats
from symbayes.notation.spelling import FUNCTION_SPELLINGS, GREEK
from symbayes.quizzes.key import as_json, version_key
from symbayes.quizzes.key_schema import Part
from symbayes.quizzes.paper import Quiz, Version
from symbayes.render.formats.html import Html
from symbayes.render.templates import cached_until_reload

FILE = "practice.html"
_FOR_MARKING = (
    *("label", "kind", "quantity", "answer", "blanks", "tolerance"),
    *("choices", "mistakes", "follow_through", "message"),
)


class _Practice(Html):
    folders = ("practice", "html", "svg")


@cached_until_reload
def _writer(templates: tuple[Path, ...]) -> _Practice:
    return _Practice(templates)


def typeset(quiz: Quiz, version: Version) -> list[Markup]:
    """Each problem, with its share of the key in an attribute."""
    pages, problems = _writer(quiz.templates), version_key(version).problems
    marking = ([as_json(_marking(part, one.model or "")) for part in one.parts] for one in problems)
    return [
        pages.macro("problem", question, parts, template="problem.html")
        for question, parts in zip(version.questions, marking, strict=True)
    ]


def _marking(part: Part, model: str) -> dict[str, Any]:
    entry = {name: getattr(part, name) for name in _FOR_MARKING}
    if part.kind in ("formula", "distribution") and not part.blanks:
        trial = formulas.trial_for(part, model)
        for name, points in (("points", trial.points), ("moved", trial.moved)):
            entry[name] = [{symbol: as_floats(value) for symbol, value in p.items()} for p in points]
    return entry


def _rules() -> dict[str, Any]:
    """What the page's script shares with `grade`."""
    return {
        "notes": NOTES,
        "longest": typed.LONGEST,
        "spellings": [(pattern, re.sub(r"\\(\d)", r"$\1", new)) for pattern, new in typed.SPELLINGS],
        "patterns": typed.PATTERNS,
        "greek": GREEK,
        "functions": FUNCTION_SPELLINGS,
        "same": formulas.SAME,
        "nearly": formulas.NEARLY,
        "fewest": formulas.FEWEST_POINTS,
        "families": [
            {
                "names": [name.lower(), *SHORT_NAMES.get(name, "").split()],
                "parameters": list(family.parameters),
                "alternatives": {other: ways[:2] for other, ways in family.alternatives.items()},
            }
            for name, family in FAMILIES.items()
        ],
    }


def assemble(quiz: Quiz, versions: Sequence[Sequence[Markup]], folder: Path) -> list[str]:
    pages = _writer(quiz.templates)
    pools = [list(dict.fromkeys(pool)) for pool in zip(*versions, strict=True)]
    body = pages.page("practice", quiz=quiz, pools=pools, rules=json.dumps(_rules()))
    (folder / FILE).write_bytes(pages.document(quiz.title, body).encode())
    return [f"{FILE} has one version. Add, say, -n 20 to let students try others."] * (len(versions) == 1)
