"""`symbayes stress`."""

import json
from typing import Annotated

from typer import Argument, Exit, Option

from symbayes.cli.progress import progress_bar


def command(
    exercises: Annotated[
        list[str] | None,
        Argument(metavar="[EXERCISE...]", help="Names, paths or a quiz file. None means all."),
    ] = None,
    versions: Annotated[int, Option("-n", "--versions", help="How many versions of each.")] = 100,
    seed: Annotated[str, Option(help="The seed, as for quiz.")] = "1",
    processes: Annotated[int | None, Option(min=1, max=64, help="How many cores to use.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Test exercises over many draws, checking every answer and step. Status 1 means a fault.

    \b
    Example:
      symbayes stress beta-map my-exercise.md -n 200
    """
    from symbayes.jobs.stress import stress
    from symbayes.quizzes.workers import usual_processes

    cores = processes or usual_processes(guarded=True)
    with progress_bar("Testing exercises") as progress:
        report = stress(*exercises or (), versions=versions, seed=seed, processes=cores, progress=progress)
    print(json.dumps(report.as_json(), indent=2) if as_json else report)
    raise Exit(0 if report.passed else 1)
