"""A verdict on each step of hand derivations."""

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from symbayes.checker.judge import judge
from symbayes.checker.reading.read import read_document
from symbayes.checker.verdicts import Checked, Verdict, as_hint
from symbayes.errors import InputError, Source, SymbayesError
from symbayes.io.output import noted_inputs, protecting_inputs, write_file
from symbayes.io.text import read_source
from symbayes.model.reading import read_model
from symbayes.render import checks, formats

_WORKING = re.compile(r"[=∝≈<>≤≥\n]|\\(?:propto|approx|le|ge|sim)")
_WIDEST_TEXT = 110


class CheckedStep(NamedTuple):
    """One relation. `line` is where its right side starts."""

    path: str
    line: int
    verdict: str
    reason: str
    counterexample: str | None
    mistake: str | None


@dataclass(frozen=True, repr=False)
class Verdicts:
    """What `check` found. It shows itself in a notebook and when printed."""

    _files: tuple[Checked, ...]
    _inputs: frozenset[Path] = field(default_factory=noted_inputs)

    @property
    def steps(self) -> tuple[CheckedStep, ...]:
        return tuple(
            CheckedStep(
                file.source.name,
                step.line,
                step.verdict.value,
                step.reason,
                str(step.counterexample) if step.counterexample else None,
                step.mistake,
            )
            for file in self._files
            for step in file.steps
        )

    @property
    def first_wrong(self) -> CheckedStep | None:
        return next((step for step in self.steps if step.verdict == Verdict.WRONG), None)

    @property
    def errors(self) -> tuple[str, ...]:
        """Of several files, the message for each that could not be checked."""
        return tuple(file.error for file in self._files if file.error is not None)

    @property
    def status(self) -> int:
        """2 if a file was refused, else 1 if a step is wrong, else 3 if one is unsettled, else 0."""
        statuses = {file.status for file in self._files}
        return next((status for status in (2, 1, 3) if status in statuses), 0)

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"files": [checks.as_json(file) for file in self._files]}

    def render(self, format: str = "text", *, verbose: bool = False) -> str:
        """The report as "text", or as a whole "html" page. `verbose` shows how each step was read."""
        if formats.named(format, checks.FORMATS) == "html":
            return checks.as_page(self._files)
        width = max(40, min(shutil.get_terminal_size((100, 24)).columns, _WIDEST_TEXT))
        return checks.as_text(self._files, width, verbose)

    def save(
        self, path: str | Path, format: str | None = None, *, force: bool = False, verbose: bool = False
    ) -> None:
        """Write the report to a file, in the format that its suffix names."""
        report = self.render(format or formats.of_file(Path(path), checks.FORMATS), verbose=verbose)
        with protecting_inputs(self._inputs):
            write_file(Path(path), report.encode(), force)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        return f"<Verdicts: {'; '.join(map(checks.tally, self._files))}>"

    def _repr_html_(self) -> str:
        return checks.as_fragment(self._files)


@protecting_inputs()
def check(
    work: str | Path | Iterable[str | Path], model: str | Path | None = None, *, hint: bool = False
) -> Verdicts:
    """Judge each step of a derivation, which is given as its text, as a file, or as several files.

    `model` is a model's text or file, and overrules every `symbayes:` comment in the work. With `hint`,
    a wrong step is pointed out but not corrected.

    >>> check("log(a b) = log(a) log(b)").first_wrong.line
    1
    """
    given = _model_source(model)
    works = [work] if isinstance(work, str | Path) else list(work)
    if not works:
        raise InputError("there is nothing to check", "Give a file, or the text of a derivation.")
    files = (
        [_checked(works[0], given)] if len(works) == 1 else [_checked_or_refused(one, given) for one in works]
    )
    if hint:
        files = [replace(file, steps=tuple(map(as_hint, file.steps))) for file in files]
    return Verdicts(tuple(files))


def _is_text(given: str | Path, pattern: re.Pattern[str]) -> bool:
    # Unlike Path's, this test does not fail on a text too long to be a file name.
    return isinstance(given, str) and bool(pattern.search(given)) and not os.path.exists(given)  # noqa: PTH110


def _model_source(model: str | Path | None) -> Source | None:
    if model is None:
        return None
    source = (
        Source("model", str(model))
        if _is_text(model, re.compile(r"[~=(]|^\s*$"))
        else read_source(Path(model))
    )
    read_model(source)
    return source


def _checked(work: str | Path, model: Source | None) -> Checked:
    typed = _is_text(work, _WORKING)
    source = Source("text", str(work)) if typed else read_source(Path(work))
    variables = read_model(model) if model else None
    names = (
        (*variables.variables, *variables.symbols, *variables.formulas, *variables.labels)
        if variables
        else ()
    )
    indexed = [name for name, variable in variables.variables.items() if variable.index] if variables else []
    folder = None if typed else Path(work).parent
    document = read_document(source, names, folder, indexed, ignore_comments=model is not None)
    steps = judge(document, model)
    if not steps:
        remedy = (
            "Write each step as an equation: in $...$ or an align environment, "
            "or in plain text on a line of its own."
        )
        raise InputError("there is no mathematics to check", remedy, source.name)
    return Checked(source, steps, ignored_comments=document.ignored_comments)


def _checked_or_refused(work: str | Path, model: Source | None) -> Checked:
    """One bad file does not stop the others."""
    try:
        return _checked(work, model)
    except SymbayesError as error:
        return Checked(Source(str(work), ""), error=str(error))
