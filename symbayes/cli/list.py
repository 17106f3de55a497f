"""`symbayes list`."""

import json
from typing import Annotated

from typer import Option


def command(
    topic: Annotated[list[str] | None, Option(help="Only those on this topic. May repeat.")] = None,
    difficulty: Annotated[
        list[str] | None, Option(help="Only easy, medium or hard ones. May repeat.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show the exercises: your own in ./exercises, and those built in.

    \b
    Example:
      symbayes list --topic odds --difficulty easy
    """
    from symbayes.jobs.list_exercises import list_exercises

    listings = list_exercises(topic or (), difficulty or ())
    if as_json:
        print(json.dumps({"exercises": [vars(listing) for listing in listings]}, default=str, indent=2))
        return
    rows = [
        (one.name, one.difficulty, " ".join(one.title.split()), ", ".join(one.topics)) for one in listings
    ]
    rows.insert(0, ("NAME", "LEVEL", "TITLE", "TOPICS"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    print("\n".join(lines) if listings else "No exercise matches.")
