"""key.json, which holds all that marking needs, and the blank sheet for students' responses."""

import json
from codecs import BOM_UTF8
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from typing import cast

from symbayes.answer import for_json
from symbayes.expr.plain import exact_text, source
from symbayes.expr.tree import Node, Vector
from symbayes.io.tables import csv_bytes
from symbayes.quizzes import key_schema as schema
from symbayes.quizzes.paper import Part, Question, Quiz, Student, Version


def version_key(version: Version) -> schema.Version:
    student = version.student
    return schema.Version(
        id=version.id,
        student=student.id if student else None,
        name=student.name if student else None,
        email=student.email if student and student.email else None,
        problems=tuple(map(problem_key, version.questions)),
    )


def problem_key(question: Question) -> schema.Problem:
    parts = tuple(map(_part_key, question.parts))
    return schema.Problem(exercise=question.exercise, title=question.title, model=question.model, parts=parts)


def _part_key(part: Part) -> schema.Part:
    exact, tolerance = part.answer.exact if part.answer else None, part.tolerance
    choices = (schema.Choice(c.letter, c.text, c.correct, c.mistake, c.feedback) for c in part.choices)
    return schema.Part(
        label=part.label,
        kind=part.kind,
        points=part.points,
        query=part.query,
        quantity=part.quantity,
        exact=_exact_entries(exact) if exact else None,
        value=for_json(part.answer.value if part.answer else None),
        answer=source(exact) if exact else None,
        conditions=tuple(map(source, part.answer.conditions)) if part.answer else (),
        blanks=tuple(schema.Blank(b.name, b.value, b.role, b.low, b.high) for b in part.blanks),
        decimals=part.decimals,
        tolerance=None if tolerance is None else float(tolerance),
        choices=tuple(choices) or None,
        mistakes=tuple(
            schema.KnownMistake(w.mistake, w.feedback, source(w.exact) if w.exact else None, w.values)
            for w in part.wrong_answers
        ),
        follow_through=part.follow_through,
        message=part.message,
        model_answer=part.model_answer or None,
        values=part.values,
        units=part.units,
    )


def _exact_entries(node: Node) -> object:
    return [_exact_entries(item) for item in node.items] if isinstance(node, Vector) else exact_text(node)


@cache
def _aliases(entry: Hashable) -> dict[str, str]:
    """For a class of the schema, the fields that have another name in key.json."""
    found = fields(entry) if is_dataclass(entry) else ()
    return {field.name: field.metadata["alias"] for field in found if "alias" in field.metadata}


def _json_value(value: object) -> object:
    """An entry as an object, and a fraction as text."""
    if not isinstance(value, schema.Entry):
        return str(value)
    if aliases := _aliases(cast(Hashable, type(value))):
        return {aliases.get(name, name): item for name, item in vars(value).items()}
    return vars(value)


def as_json(value: object) -> str:
    """One line of JSON, with any entries of the key in it written as key.json has them."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_json_value)


def write_key(path: Path, quiz: Quiz, lines: Iterable[str]) -> None:
    """One version to a line, each from `as_json`."""
    empty = as_json(schema.Key(format=schema.FORMAT, title=quiz.title, seed=quiz.seed, versions=()))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(empty.removesuffix("]}"))
        file.writelines(f",\n{line}" if place else f"\n{line}" for place, line in enumerate(lines))
        file.write("\n]}\n")


def write_responses(path: Path, takers: Sequence[Student], labels: Sequence[str], named: bool) -> None:
    rows = [[taker.id, *([taker.name] if named else []), *[""] * len(labels)] for taker in takers]
    content = csv_bytes([["version", *(["name"] if named else []), *labels], *rows])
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
