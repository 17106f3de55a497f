"""`symbayes classify`."""

from pathlib import Path
from typing import Annotated

import typer

from symbayes.cli.showing import Force, Format, Json, Out, Showing

_KIND = "multinomial, bernoulli, presence, categorical or gaussian. With --text, multinomial by default."
_PREDICT = "The new example: V,V,... in the columns' order, or NAME=V,... With --text, a message."
_PRIOR = "Such as spam=0.4,ham=0.6. [default: each class's share of the rows]"
_COSTS = "false_positive=9,false_negative=1, or the cost of getting each class wrong: spam=1,ham=9."


def command(
    table: Annotated[Path, typer.Argument(metavar="CSV", help="Labelled examples, one a row.")],
    predict: Annotated[str, typer.Option(metavar="V,V,...", help=_PREDICT)],
    kind: Annotated[str | None, typer.Option(metavar="K", help=_KIND)] = None,
    alpha: Annotated[str, typer.Option(metavar="A", help="Added to every count; 0 for no smoothing.")] = "1",
    prior: Annotated[str | None, typer.Option(metavar="CLASS=P,...", help=_PRIOR)] = None,
    costs: Annotated[str | None, typer.Option(metavar="ERROR=C,...", help=_COSTS)] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The classes. [default: the last]")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Count the words in this column.")
    ] = None,
    format: Format = None,
    out: Out = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Classify an example by naive Bayes, worked by hand.

    \b
    Examples:
      symbayes classify counts.csv --kind multinomial --alpha 1 --predict 1,1,1,0
      symbayes classify mail.csv --text message --predict "win a free prize"
    """
    from symbayes.jobs.classify import classify

    showing = Showing.chosen(format, out, force, json, default_name="classification")
    showing.show(
        classify(table, predict, kind=kind, alpha=alpha, prior=prior, costs=costs, label=label, text=text)
    )
