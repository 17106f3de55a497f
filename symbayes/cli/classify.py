"""`symbayes classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from symbayes.cli import options
from symbayes.cli.showing import Showing
from symbayes.cli.table_options import table_options

if TYPE_CHECKING:
    from symbayes.api.tabular.loading import TableOptions

_KIND = "multinomial, bernoulli, presence, categorical or gaussian. With --text, multinomial by default."
_PREDICT = "The new example: V,V,... in the columns' order, or NAME=V,... With --text, a message."
_PRIOR = "Such as spam=0.4,ham=0.6. [default: each class's share of the rows]"
_COSTS = "false_positive=9,false_negative=1, or the cost of getting each class wrong: spam=1,ham=9."


@click.command("classify")
@click.argument("table", type=options.PATH, metavar="TABLE")
@click.option("--predict", required=True, metavar="V,V,...", help=_PREDICT)
@click.option("--kind", metavar="K", help=_KIND)
@click.option(
    "--alpha", default="1", metavar="A", help="Added to every count; 0 for no smoothing.  [default: 1]"
)
@click.option("--prior", metavar="CLASS=P,...", help=_PRIOR)
@click.option("--costs", metavar="ERROR=C,...", help=_COSTS)
@click.option(
    "--label", metavar="COLUMN", help="The classes.  [default: by its title or contents, or the last]"
)
@click.option("--text", metavar="COLUMN", help="Count the words in this column.")
@click.option("--match-case", is_flag=True, help="Keep apart values that differ only in case, as Aa and aa.")
@table_options
@options.report_format
@options.out_file
@options.force
@options.as_json
def command(
    table: Path,
    predict: str,
    kind: str | None,
    alpha: str,
    prior: str | None,
    costs: str | None,
    label: str | None,
    text: str | None,
    match_case: bool,
    format: str | None,
    out: Path | None,
    force: bool,
    as_json: bool,
    **reading: Unpack["TableOptions"],
) -> None:
    """Classify an example by naive Bayes, worked by hand.

    The table holds labelled examples, one a row.

    \b
    Examples:
      symbayes classify counts.csv --kind multinomial --alpha 1 --predict 1,1,1,0
      symbayes classify mail.csv --text message --predict "win a free prize"
    """
    from symbayes.api.classify import classify

    showing = Showing.chosen(format, out, force, as_json, default_name="classification")
    showing.show(
        classify(
            table,
            predict,
            kind=kind,
            alpha=alpha,
            prior=prior,
            costs=costs,
            label=label,
            text=text,
            match_case=match_case,
            **reading,
        )
    )
