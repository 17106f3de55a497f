"""`symbayes new`."""

import json
import shlex
from pathlib import Path

import click

from symbayes.cli import options


@click.command("new")
@click.argument("name")
@options.out_folder(".")
@options.force
@options.as_json
def command(name: str, out: Path, force: bool, as_json: bool) -> None:
    """Start an exercise: a commented file that already works.

    NAME is the exercise's name, or its path.

    \b
    Example:
      symbayes new faulty-lamp
    """
    from symbayes.api.new_exercise import new_exercise

    path = new_exercise(name, out=out, force=force)
    typed = shlex.quote(path.as_posix())
    advice = f"Wrote {path}. Edit it, then try:\n  symbayes stress {typed}\n  symbayes quiz {typed}"
    print(json.dumps({"name": path.stem, "path": str(path)}) if as_json else advice)
