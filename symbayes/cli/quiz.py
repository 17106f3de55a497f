"""`symbayes quiz`."""

from pathlib import Path

import click

from symbayes.cli import options
from symbayes.cli.progress import progress_bar


@click.command("quiz")
@click.argument("exercises", nargs=-1, metavar="[QUIZ_FILE or EXERCISE...]")
@click.option("-n", "--versions", type=int, metavar="N", help="How many versions.  [default: 1]")
@click.option(
    "--seed",
    metavar="S",
    help="The same seed gives the same numbers, so keep it secret.  [default: the folder's, or a new one]",
)
@click.option("--roster", type=options.PATH, metavar="CSV", help="One named version for each student.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="F,...",
    help="pdf, tex, md, html, moodle or qti.  [default: pdf,tex]",
)
@options.out_folder("quiz")
@options.force
@click.option("--separate", is_flag=True, help="One file for each student.")
@click.option(
    "--engine", default="typst", metavar="E", help="What makes the PDF: typst, or latex.  [default: typst]"
)
@click.option(
    "--font",
    "fonts",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="A further font, for names. May repeat.",
)
@options.processes
@options.as_json
def command(
    exercises: tuple[str, ...],
    versions: int | None,
    seed: str | None,
    roster: Path | None,
    formats: tuple[str, ...],
    out: Path,
    force: bool,
    separate: bool,
    engine: str,
    fonts: tuple[Path, ...],
    processes: int | None,
    as_json: bool,
) -> None:
    """Make problem sheets, worked solutions and a key. With no argument, make a sample quiz.

    Give one .yaml quiz file, or exercises by their names or paths.

    \b
    Example:
      symbayes quiz diagnostic-test beta-map -n 30 --out week3
    """
    from symbayes.api.quiz import quiz
    from symbayes.quizzes.workers import usual_processes

    with progress_bar("Making the quiz") as progress:
        made = quiz(
            *exercises, versions=versions, seed=seed, roster=roster, formats=formats or ("pdf", "tex"),
            out=out, force=force, separate=separate, engine=engine, fonts=fonts,
            processes=processes or usual_processes(guarded=True), progress=progress,
        )  # fmt: skip
    options.report_files(made, as_json)
