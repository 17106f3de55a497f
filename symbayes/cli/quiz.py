"""`symbayes quiz`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from symbayes.cli.progress import progress_bar


def command(
    exercises: Annotated[
        list[str] | None,
        Argument(metavar="[QUIZ_FILE or EXERCISE...]", help="A .yaml file, or exercises' names or paths."),
    ] = None,
    versions: Annotated[
        int | None, Option("-n", "--versions", help="How many versions.  [default: 1]")
    ] = None,
    seed: Annotated[str | None, Option(help="The same seed gives the same numbers.  [default: 1]")] = None,
    roster: Annotated[Path | None, Option(metavar="CSV", help="One named version for each student.")] = None,
    formats: Annotated[
        list[str] | None,
        Option("--format", metavar="F,...", help="pdf, tex, md, html, moodle or qti.  [default: pdf,tex]"),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write into.")] = Path("quiz"),
    force: Annotated[bool, Option("--force", help="Replace a quiz that is already there.")] = False,
    separate: Annotated[bool, Option("--separate", help="One file for each student.")] = False,
    engine: Annotated[str, Option(help="What makes the PDF: typst, or latex.")] = "typst",
    fonts: Annotated[
        list[Path] | None, Option("--font", metavar="FILE", help="A further font, for names. May repeat.")
    ] = None,
    processes: Annotated[
        int | None, Option(min=1, max=64, help="How many cores a large run may use.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Report the files as JSON.")] = False,
) -> None:
    """Make problem sheets, worked solutions and a key. With no argument, make a sample quiz.

    \b
    Example:
      symbayes quiz diagnostic-test beta-map -n 30 --seed 7 --out week3
    """
    from symbayes.jobs.quiz import quiz
    from symbayes.quizzes.workers import usual_processes

    with progress_bar("Making the quiz") as progress:
        made = quiz(
            *exercises or (), versions=versions, seed=seed, roster=roster, formats=formats or ("pdf", "tex"),
            out=out, force=force, separate=separate, engine=engine, fonts=fonts or (),
            processes=processes or usual_processes(guarded=True), progress=progress,
        )  # fmt: skip
    for warning in made.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(json.dumps(vars(made), default=str, indent=2) if as_json else made)
