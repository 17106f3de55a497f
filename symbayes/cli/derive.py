"""`symbayes derive`."""

from pathlib import Path
from typing import Annotated

import typer

from symbayes.cli.showing import Force, Format, Json, Out, Showing


def command(
    model: Annotated[str, typer.Argument(metavar="FILE|MODEL", help="A file, or a model in quotes.")],
    data: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A table whose columns are named like the variables.")
    ] = None,
    figure: Annotated[bool, typer.Option("--figure", help="Add the figure that fits each result.")] = False,
    format: Format = None,
    out: Out = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Work out a model's queries, step by step.

    \b
    Example:
      symbayes derive "theta ~ Beta(a, b); k ~ Binomial(n, theta); find map(theta | k)"
    """
    from symbayes.jobs.derive import derive

    showing = Showing.chosen(format, out, force, json, default_name="derivation")
    showing.show(derive(model, data, figure=figure))
