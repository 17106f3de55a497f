"""key.json, which holds all that marking needs, and the blank sheet for students' responses."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from symbayes.answer import for_json
from symbayes.files.tables import csv_bytes
from symbayes.notation.plain import exact_text, source
from symbayes.notation.tree import Node, Vector
from symbayes.quizzes.paper import Kind, MessageGoal, Part, Question, Quiz, Student, Version

FORMAT = 1
Json = dict[str, Any]


def version_key(version: Version) -> Json:
    student = version.student
    return {
        "id": version.id,
        "student": student and student.id,
        "name": student and student.name,
        "problems": [_problem(question) for question in version.questions],
    }


def _problem(question: Question) -> Json:
    return {
        "exercise": question.exercise,
        "title": question.title,
        "model": question.model,
        "parts": [_part(part) for part in question.parts],
    }


def _part(part: Part) -> Json:
    exact = part.answer.exact if part.answer else None
    return {
        "label": part.label,
        "kind": part.kind,
        "points": part.points,
        "query": part.query,
        "quantity": part.quantity,
        "exact": _listed(exact),
        "value": for_json(part.answer.value if part.answer else None),
        "answer": _written(source, exact),
        "conditions": [source(condition) for condition in part.answer.conditions] if part.answer else [],
        "blanks": [{"name": blank.name, "value": blank.value} for blank in part.blanks],
        "decimals": part.decimals,
        "tolerance": _written(float, part.tolerance),
        "choices": _choices(part) if part.kind is Kind.CHOICE else None,
        "mistakes": [
            {
                "mistake": w.mistake,
                "feedback": w.feedback,
                "answer": _written(source, w.exact),
                "values": w.values,
            }
            for w in part.wrong_answers
        ],
        "follow_through": [{"from": f.label, "formula": source(f.formula)} for f in part.follow_through],
        "message": part.message and _message(part.message),
        "model_answer": part.model_answer or None,
    }


def _written(write: Callable[[Any], Any], value: Node | Fraction | None) -> Any:
    return None if value is None else write(value)


def _listed(node: Node | None) -> Any:
    return [_listed(item) for item in node.items] if isinstance(node, Vector) else _written(exact_text, node)


def _choices(part: Part) -> list[Json]:
    return [
        {
            "letter": c.letter,
            "text": c.text,
            "correct": c.correct,
            "mistake": c.mistake,
            "feedback": c.feedback,
        }
        for c in part.choices
    ]


def _message(goal: MessageGoal) -> Json:
    return {
        "ratios": {word: str(ratio) for word, ratio in goal.ratios},
        "length": goal.length,
        "at_least": _written(str, goal.at_least),
        "at_most": _written(str, goal.at_most),
        "example": goal.example,
    }


def as_line(version: Version) -> str:
    return json.dumps(version_key(version), ensure_ascii=False, allow_nan=False)


def write_key(path: Path, quiz: Quiz, lines: Iterable[str]) -> None:
    """One version to a line, each from `as_line`."""
    heading = json.dumps({"format": FORMAT, "title": quiz.title, "seed": quiz.seed}, ensure_ascii=False)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{heading[:-1]}, "versions": [')
        file.writelines(f"{',' * bool(place)}\n{line}" for place, line in enumerate(lines))
        file.write("\n]}\n")


def write_responses(path: Path, takers: Sequence[Student], labels: Sequence[str], named: bool) -> None:
    rows = [[taker.id, *[taker.name] * named, *[""] * len(labels)] for taker in takers]
    content = csv_bytes([["version", *["name"] * named, *labels], *rows])
    # Only names that are not ASCII need the byte order mark, which trips up simple scripts.
    bare = content.removeprefix(BOM_UTF8)
    path.write_bytes(bare if bare.isascii() else content)


def label_order(label: str) -> tuple[int, str]:
    return int(label.rstrip(ascii_lowercase)), label


def is_filled_in(path: Path) -> bool:
    """Whether a responses file is there and is no longer blank."""
    if not path.is_file():
        return False
    header, *rows = path.read_bytes().splitlines() or [b""]
    blanks = b"," * max(1, header.count(b",") - (b",name," in header))
    return not all(row.endswith(blanks) for row in rows)
