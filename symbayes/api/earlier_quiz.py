"""What earlier runs of `quiz` left in a folder, and what becomes of it when the quiz is made again."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from symbayes.errors import InputError
from symbayes.io.output import Stage, backups, protecting_inputs
from symbayes.quizzes.key import is_filled_in
from symbayes.quizzes.key_schema import Key, Version
from symbayes.render import sheets

KEY = "key.json"
RESPONSES = "responses.csv"
PRACTICE_PAGE = "practice.html"
_PAPERS = (
    *(f"{stem}.{format}" for stem in ("problems", "solutions", "answers") for format in sheets.FORMATS),
    *(f"{kind}/*.{format}" for kind in ("problems", "solutions") for format in sheets.FORMATS),
    *("moodle.xml", "canvas.zip", PRACTICE_PAGE),
)
_HEADING_BYTES = 10_000


def key_in(folder: Path) -> Key | None:
    """None if the folder has no key that can be read."""
    if not (folder / KEY).is_file():
        return None
    # Slow to import, and a new folder has no need of it.
    from symbayes.grading.key import read_key

    with suppress(InputError), protecting_inputs():
        return read_key(folder / KEY)
    return None


def replaced_keys(folder: Path) -> Iterator[tuple[Path, Key]]:
    """Each key that `--force` has set aside, with its path, the newest first."""
    for backup in reversed(backups(folder)):
        if key := key_in(backup):
            yield backup / KEY, key


def keys_with_seed(seed: str, folder: Path) -> Iterator[Key]:
    """The keys with this seed in the current folder, in the one that holds `folder`, and just below them."""
    quoted = json.dumps(seed, ensure_ascii=False).encode(errors="replace")
    places = {Path.cwd(), folder.resolve().parent}
    paths = {path for place in places for path in (place / KEY, *place.glob(f"*/{KEY}"))}
    # Other people's folders may be closed to us, which Path's own test would raise for.
    for path in filter(os.path.isfile, paths):
        with suppress(OSError), path.open("rb") as file:
            if quoted in file.read(_HEADING_BYTES) and (key := key_in(path.parent)) and key.seed == seed:
                yield key


def is_same_paper(first: Version, second: Version) -> bool:
    """Whether the two ask the same and have the same answers, whatever their points or feedback."""
    return _questions(first) == _questions(second)


def _questions(version: Version) -> list[object]:
    return [
        (
            (problem.exercise, problem.model, part.label, part.query, part.answer, part.message),
            [blank.value for blank in part.blanks],
            [(choice.text, choice.correct) for choice in part.choices or ()],
        )
        for problem, part in version.parts
    ]


def set_aside(old: Key | None, folder: Path, stage: Stage) -> list[str]:
    """Keep the old key with all that belongs to it, given the new one on the stage. Returns warnings.

    Responses stay in place only while the new key has the same papers for those who remain.
    """
    is_answered = is_filled_in(folder / RESPONSES)
    new = key_in(stage.path) if old else None
    before, after = ({one.id: one for one in key.versions} if key else {} for key in (old, new))
    shared, added = before.keys() & after.keys(), after.keys() - before.keys()
    papers_are_same = bool(shared) and all(is_same_paper(before[id], after[id]) for id in shared)
    if old != new:
        stage.retired.add(folder / KEY)
    if (folder / KEY).exists() and not (papers_are_same and shared == before.keys()):
        stage.retired.update([folder / KEY, *(path for pattern in _PAPERS for path in folder.glob(pattern))])
    if not papers_are_same:
        stage.retired.add(folder / RESPONSES)
        if old and is_answered:
            kept = f"symbayes grade {stage.backup / KEY} {stage.backup / RESPONSES}"
            return [
                f"The papers have changed, so the responses went with their own key. Mark them with: {kept}"
            ]
        return []
    warnings = []
    if is_answered:
        (stage.path / RESPONSES).unlink()
        if added:
            warnings.append(
                f"{folder / RESPONSES} holds responses, so it was kept. Add the new students to it."
            )
    page = folder / PRACTICE_PAGE
    if added and page.exists() and page not in stage.retired and not (stage.path / PRACTICE_PAGE).exists():
        warnings.append(
            f"{page} was made before the new versions, and may hold their numbers. Make it again."
        )
    return warnings
