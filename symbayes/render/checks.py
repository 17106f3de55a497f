"""The checker's verdicts as text, as JSON and as an annotated page."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from symbayes.checker.verdicts import Checked, Judgement, Verdict
from symbayes.errors import InputError
from symbayes.expr.latex import latex
from symbayes.expr.plain import unicode, unicode_relation
from symbayes.expr.tree import Node, Relation
from symbayes.render.prose import printable

if TYPE_CHECKING:
    from markupsafe import Markup

FORMATS = ("text", "html")
_MARKS = dict(zip(Verdict, "✓✗·??", strict=True))
_INDENT = " " * 8
_SETTLED = (Verdict.CORRECT, Verdict.ASSUMED)


def as_json(file: Checked) -> dict[str, Any]:
    return {
        "path": file.source.name,
        "status": file.status,
        "error": file.error,
        "settled": file.settled,
        "ignored_comments": [{"file": one.name, "line": one.first_line} for one in file.ignored_comments],
        "steps": [_step_json(step) for step in file.steps],
    }


def _step_json(step: Judgement) -> dict[str, Any]:
    example = step.counterexample
    return {
        "line": step.line,
        "file": step.at.source.name,
        "verdict": step.verdict.value,
        "reason": step.reason,
        "read_as": read_as(step),
        "by": step.by,
        "notes": list(step.notes),
        "follows": step.follows,
        "counterexample": example
        and {
            "values": dict(example.values),
            "left": example.left,
            "right": example.right,
            "text": str(example),
        },
        "differs": step.differs and [unicode(part) for part in step.differs],
        "mistake": step.mistake,
        "feedback": step.feedback,
        "corrected": step.corrected and unicode(step.corrected),
    }


def read_as(step: Judgement, right: Node | None = None) -> str | None:
    right = right or step.right
    if step.left is None or right is None:
        return None
    return f"{unicode(step.left)} {unicode_relation(step.relation)} {unicode(right)}"


def tally(file: Checked) -> str:
    if file.error is not None:
        return "not checked"
    counts = ", ".join(f"{file.counts[verdict]} {verdict}" for verdict in Verdict if file.counts[verdict])
    return f"{len(file.steps)} step{'s' * (len(file.steps) != 1)}: {counts}"


def conclusion(file: Checked) -> str:
    share = f"{file.settled * 100 // len(file.steps)}% settled."
    if first := file.first_wrong:
        return f"{share} The first wrong step is on line {first.line}."
    if file.settled < len(file.steps):
        return f"{share} Nothing wrong was found, but not every step could be checked."
    return (
        f"{share} No step is wrong."
        if file.counts[Verdict.CORRECT]
        else f"{share} No step makes a claim to check."
    )


def remarks(file: Checked) -> Iterator[str]:
    """What is said of a file beyond its steps."""
    for comment in file.ignored_comments:
        elsewhere = "" if comment.name == file.source.name else f" of {comment.name}"
        place = f"line {comment.first_line}{elsewhere}"
        yield f"The `symbayes:` comment on {place} was ignored, since --model is given."


def details(step: Judgement, verbose: bool) -> Iterator[str]:
    """What is said of a step beyond its verdict."""
    if verbose or step.verdict not in _SETTLED or step.follows is not None:
        yield step.reason
    yield from (note for note in step.notes if verbose or "decimal" in note or "rounding" in note)
    if step.counterexample:
        yield f"Counterexample: {step.counterexample}"
    if step.differs:
        yield f"What differs: {unicode(step.differs[0])} became {unicode(step.differs[1])}"
    if step.mistake:
        yield f"Likely mistake: {step.mistake}. {step.feedback}"
    if step.corrected:
        yield f"Corrected: {read_as(step, step.corrected)}"


def as_text(files: Sequence[Checked], width: int, verbose: bool) -> str:
    """For several files, only the steps that need attention, and then a table."""
    every_step = verbose or len(files) == 1
    blocks = [
        "\n".join(_file_lines(file, width, verbose, every_step))
        for file in files
        if file.steps and (every_step or file.status or file.ignored_comments)
    ]
    if len(files) > 1:
        blocks.append("\n".join(_summary_lines(files)))
    return "\n\n".join(blocks) + "\n"


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _file_lines(file: Checked, width: int, verbose: bool, every_step: bool) -> Iterator[str]:
    yield _one_line(file.source.name)
    for remark in remarks(file):
        yield from textwrap.wrap(_one_line(remark), width)
    for step in file.steps:
        if every_step or step.verdict not in _SETTLED:
            yield from _step_lines(file, step, width, verbose)
    yield from textwrap.wrap(f"{tally(file)}. {conclusion(file)}", width)


def _step_lines(file: Checked, step: Judgement, width: int, verbose: bool) -> Iterator[str]:
    def wrapped(text: str, first: str = _INDENT) -> list[str]:
        return textwrap.wrap(
            _one_line(text),
            width,
            initial_indent=first,
            subsequent_indent=_INDENT + "  ",
            break_on_hyphens=False,
        )

    label = f"{step.line:5} {_MARKS[step.verdict]} {step.verdict:<11}"
    formula = _one_line(read_as(step) or step.at.text)
    if verbose or step.verdict not in _SETTLED:
        yield from wrapped(formula, label) or [label]
    else:
        room = width - len(label)
        yield label + (formula if len(formula) <= room else formula[: room - 1] + "…")
    if step.at.source != file.source:
        yield f"{_INDENT}In {_one_line(step.at.source.name)}"
    if step.verdict in (Verdict.WRONG, Verdict.UNREADABLE):
        yield from (f"    {printable(line.replace(chr(9), ' '))}" for line in step.at.excerpt().split("\n"))
    for sentence in details(step, verbose):
        yield from wrapped(sentence)


def summary_rows(files: Sequence[Checked]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("File", "Steps", "Wrong", "Unsettled", "First wrong", "Mistake")]
    for file in files:
        first, name = file.first_wrong, _one_line(file.source.name)
        counts = map(str, (len(file.steps), file.counts[Verdict.WRONG], len(file.steps) - file.settled))
        where = (f"line {first.line}", first.mistake or "") if first else ("", "")
        rows.append((name, *counts, *where) if file.error is None else (name, "", "", "", "not checked", ""))
    return rows


def _summary_lines(files: Sequence[Checked]) -> Iterator[str]:
    rows = summary_rows(files)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if 1 <= at <= 3 else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(cells).rstrip()


def as_page(files: Sequence[Checked]) -> str:
    from symbayes.render.writer import writer

    return writer("html").document("Checked derivations", as_fragment(files))


def as_fragment(files: Sequence[Checked]) -> "Markup":
    """Each file's own lines, with the verdicts beneath the lines that they are about."""
    from symbayes.render.writer import writer

    html = writer("html")

    def formula(step: Judgement) -> "Markup | str":
        if step.left is None or step.right is None:
            return ""
        try:
            return html.math(latex(Relation((step.left, step.right), (step.relation,))))
        except (InputError, KeyError):
            return read_as(step) or ""

    return html.page(
        "check",
        files=files,
        summary=summary_rows(files) if len(files) > 1 else [],
        marks=_MARKS,
        annotated=_annotated,
        as_read=formula,
        remarks=remarks,
        details=details,
        tally=tally,
        conclusion=conclusion,
    )


def _annotated(file: Checked) -> Iterator[tuple[int | str, str, list[Judgement]]]:
    """Each line that has text, with its number and its steps. Steps from an included file come last."""
    by_line: dict[int, list[Judgement]] = {}
    for step in file.steps:
        by_line.setdefault(step.line if step.at.source.name == file.source.name else 0, []).append(step)
    for number, text in enumerate(file.source.text.split("\n"), file.source.first_line):
        if text.strip() or number in by_line:
            yield number, text, by_line.get(number, [])
    yield from (
        ("", f"{step.at.source.name}, line {step.line}: {step.at.text}", [step])
        for step in by_line.get(0, [])
    )
