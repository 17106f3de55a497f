"""`symbayes handout`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    topic: Annotated[str, Argument(metavar="TOPIC or FILE", help="A topic, or a Markdown file of your own.")],
    formats: Annotated[
        list[str] | None,
        Option("--format", metavar="F,...", help="pdf, tex, html or md.  [default: pdf,tex]"),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write into.")] = Path("handout"),
    students: Annotated[
        bool, Option("--students", help="Leave the steps blank to fill in, and give no answers.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace files that are already there.")] = False,
    as_json: Annotated[bool, Option("--json", help="Report the files as JSON.")] = False,
) -> None:
    """Make lecture notes with derivations, examples, figures and exercises.

    \b
    The built-in handouts:
      bayes-rule, odds, mle, map, ridge, naive-bayes, conjugate-posteriors

    \b
    Example:
      symbayes handout bayes-rule --format pdf,html --out week1
    """
    from symbayes.jobs.handout import handout

    made = handout(topic, formats=formats or ("pdf", "tex"), out=out, students=students, force=force)
    for warning in made.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(json.dumps(vars(made), default=str, indent=2) if as_json else made)
