"""`symbayes list`."""

import json

import click

from symbayes.cli import options


@click.command("list")
@click.option("--topic", multiple=True, metavar="T", help="Only those on this topic. May repeat.")
@click.option("--difficulty", multiple=True, metavar="D", help="Only easy, medium or hard ones. May repeat.")
@options.as_json
def command(topic: tuple[str, ...], difficulty: tuple[str, ...], as_json: bool) -> None:
    """Show the exercises: your own in ./exercises, and those built in.

    \b
    Example:
      symbayes list --topic odds --difficulty easy
    """
    from symbayes.api.list_exercises import list_exercises

    listings = list_exercises(topic, difficulty)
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
