"""The options that settle doubts about a table, for `derive` and `classify`."""

from collections.abc import Callable

import click

_OPTIONS = (
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds titles."),
    click.option("--titles", metavar="A,B,...", help="A title for each column, in order."),
    click.option("--decimal", metavar="point|comma", help="The decimal mark."),
    click.option("--quotes/--no-quotes", default=None, help="Whether quotation marks enclose cells."),
    click.option("--skip-lines", metavar="2,8-10", help="Leave out these lines."),
    click.option("--skip-missing", is_flag=True, help="Leave out rows that lack a value."),
    click.option("--all-rows", is_flag=True, help="Take no row for a total or other summary."),
    click.option("--frequency", metavar="COLUMN", help="How often each row occurs."),
    click.option("--features", metavar="A,B,...", help="The columns that are features, in order."),
    click.option("--ignore", metavar="A,B,...", help="Leave out these columns."),
    click.option("--positive", metavar="VALUE", help="Of two values or classes, the one that means yes."),
)


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
