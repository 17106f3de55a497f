"""`symbayes derive`."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from symbayes.cli import options
from symbayes.cli.showing import Showing
from symbayes.cli.table_options import table_options

if TYPE_CHECKING:
    from symbayes.api.tabular.loading import TableOptions


@click.command("derive")
@click.argument("model", metavar="FILE|MODEL")
@click.option(
    "--data", type=options.PATH, metavar="TABLE", help="A table whose columns are named like the variables."
)
@click.option("--figure", is_flag=True, help="Add the figure that fits each result.")
@table_options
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
    **reading: Unpack["TableOptions"],
) -> None:
    """Work out a model's queries, step by step.

    Give a file, or a model in quotes.

    \b
    Example:
      symbayes derive "theta ~ Beta(a, b); k ~ Binomial(n, theta); find map(theta | k)"
    """
    from symbayes.api.derive import derive

    showing = Showing.chosen(format, out, force, as_json, default_name="derivation")
    showing.show(derive(model, data, figure=figure, **reading))
