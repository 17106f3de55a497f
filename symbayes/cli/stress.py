"""`symbayes stress`."""

import json
import sys

import click

from symbayes.cli import options
from symbayes.cli.progress import progress_bar


@click.command("stress")
@click.argument("exercises", nargs=-1, metavar="[EXERCISE...]")
@click.option(
    "-n", "--versions", default=100, metavar="N", show_default=True, help="How many versions of each."
)
@click.option(
    "--seed",
    default="stress",
    metavar="S",
    show_default=True,
    help="A quiz's seed tests that quiz's versions, and shows their answers.",
)
@options.processes
@options.as_json
def command(
    exercises: tuple[str, ...], versions: int, seed: str, processes: int | None, as_json: bool
) -> None:
    """Test exercises over many draws, checking every answer and step. Status 1 means a fault.

    Give names, paths or a quiz file. With none, the whole bank is tested.

    \b
    Example:
      symbayes stress beta-map my-exercise.md -n 200
    """
    from symbayes.api.stress import stress
    from symbayes.quizzes.workers import usual_processes

    cores = processes or usual_processes(guarded=True)
    with progress_bar("Testing exercises") as progress:
        report = stress(*exercises, versions=versions, seed=seed, processes=cores, progress=progress)
    print(json.dumps(report.as_json(), indent=2) if as_json else report)
    sys.exit(0 if report.passed else 1)
