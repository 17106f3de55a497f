"""`symbayes new`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    name: Annotated[str, Argument(help="The exercise's name, or its path.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write into.")] = Path(),
    force: Annotated[bool, Option("--force", help="Replace a file that is already there.")] = False,
    as_json: Annotated[bool, Option("--json", help="Report the file as JSON.")] = False,
) -> None:
    """Start an exercise: a commented file that already works.

    \b
    Example:
      symbayes new faulty-lamp
    """
    from symbayes.jobs.new_exercise import new_exercise

    path = new_exercise(name, out=out, force=force)
    typed = shlex.quote(path.as_posix())
    advice = f"Wrote {path}. Edit it, then try:\n  symbayes stress {typed}\n  symbayes quiz {typed}"
    print(json.dumps({"name": path.stem, "path": str(path)}) if as_json else advice)
