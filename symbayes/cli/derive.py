"""`symbayes derive`."""

from pathlib import Path

import click

from symbayes.cli import options
from symbayes.cli.showing import Showing


@click.command("derive")
@click.argument("model", metavar="FILE|MODEL")
@click.option(
    "--data", type=options.PATH, metavar="CSV", help="A table whose columns are named like the variables."
)
@click.option("--figure", is_flag=True, help="Add the figure that fits each result.")
@options.report_format
@options.out_file
@options.force
@options.as_json
def command(
    model: str,
    data: Path | None,
    figure: bool,
    format: str | None,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Work out a model's queries, step by step.

    Give a file, or a model in quotes.

    \b
    Example:
      symbayes derive "theta ~ Beta(a, b); k ~ Binomial(n, theta); find map(theta | k)"
    """
    from symbayes.jobs.derive import derive

    showing = Showing.chosen(format, out, force, as_json, default_name="derivation")
    showing.show(derive(model, data, figure=figure))
