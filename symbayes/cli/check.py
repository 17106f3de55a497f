"""`symbayes check`."""

import json
import sys
from pathlib import Path

import click

from symbayes.cli import options


@click.command("check")
@click.argument("files", type=options.PATH, nargs=-1, required=True, metavar="FILE...")
@click.option("--model", metavar="MODEL", help="A model in quotes, or its file.")
@click.option("--hint", is_flag=True, help="Say where a step goes wrong, but not how to mend it.")
@click.option("--verbose", "-v", is_flag=True, help="Show how each step was read and judged.")
@click.option("--format", metavar="F", help="text or html.  [default: text]")
@options.out_file
@options.force
@options.as_json
def command(
    files: tuple[Path, ...],
    model: str | None,
    hint: bool,
    verbose: bool,
    format: str | None,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Verify a hand derivation, line by line.

    Each file is LaTeX, Markdown or plain text.

    The status is 0 if every step is settled and none is wrong, 1 if a step is wrong, 2 for bad input,
    and 3 if nothing is wrong but some step could not be settled.

    \b
    Example:
      symbayes check homework.tex --model "theta ~ Beta(a, b); k ~ Binomial(n, theta)"
    """
    from symbayes.api.check import check
    from symbayes.io.output import refuse_replacing
    from symbayes.render import checks, formats

    format = (
        formats.named(format, checks.FORMATS) if format else formats.of_file(out or Path(), checks.FORMATS)
    )
    refuse_replacing([out] if out else [], force)
    verdicts = check(files, model, hint=hint)
    if out:
        verdicts.save(out, format, force=force, verbose=verbose)
    if as_json:
        print(json.dumps(verdicts.as_json(), indent=2))
    elif out:
        print(f"Wrote {out}")
    else:
        # Whatever the console's own encoding, which may have no Greek.
        click.echo(verdicts.render(format, verbose=verbose).encode(), nl=False)
    for error in verdicts.errors:
        click.echo(error, err=True)
    sys.exit(verdicts.status)
