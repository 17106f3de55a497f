"""`symbayes check`."""

import json as json_module
from pathlib import Path
from typing import Annotated

import typer

from symbayes.cli.showing import Force, Out


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="LaTeX, Markdown or plain text.")],
    model: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A model in quotes, or its file.")
    ] = None,
    hint: Annotated[
        bool, typer.Option("--hint", help="Say where a step goes wrong, but not how to mend it.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show how each step was read and judged.")
    ] = False,
    format: Annotated[
        str | None, typer.Option("--format", metavar="F", help="text or html. [default: text]")
    ] = None,
    out: Out = None,
    force: Force = False,
    json: Annotated[bool, typer.Option("--json", help="Print the verdicts as JSON.")] = False,
) -> None:
    """Verify a hand derivation, line by line.

    The status is 0 if every step is settled and none is wrong, 1 if a step is wrong, 2 for bad input,
    and 3 if nothing is wrong but some step could not be settled.

    \b
    Example:
      symbayes check homework.tex --model "theta ~ Beta(a, b); k ~ Binomial(n, theta)"
    """
    from symbayes.files.output import refuse_existing
    from symbayes.jobs.check import check
    from symbayes.render import checks, formats

    format = (
        formats.named(format, checks.FORMATS) if format else formats.of_file(out or Path(), checks.FORMATS)
    )
    refuse_existing([out] if out else [], force)
    verdicts = check(files, model, hint=hint)
    if out:
        verdicts.save(out, format, force=force, verbose=verbose)
    if json:
        print(json_module.dumps(verdicts.as_json(), indent=2))
    elif out:
        print(f"Wrote {out}")
    else:
        # Whatever the console's own encoding, which may have no Greek.
        typer.echo(verdicts.render(format, verbose=verbose).encode(), nl=False)
    for error in verdicts.errors:
        typer.echo(error, err=True)
    raise typer.Exit(verdicts.status)
