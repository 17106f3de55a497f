"""Options that several commands share, and the report of the files that a command wrote."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from symbayes.api.handout import HandoutFiles
    from symbayes.api.quiz import QuizFiles

_Command = TypeVar("_Command", bound=Callable[..., None])

PATH = click.Path(path_type=Path, readable=False)

force = click.option(
    "--force", is_flag=True, help="Replace earlier results. Edited ones are kept in replaced/."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
out_file = click.option(
    "--out", type=PATH, metavar="FILE", help="Write to this file, whose suffix sets the format."
)
report_format = click.option("--format", metavar="F", help="text, tex, md, html or pdf.  [default: text]")
processes = click.option(
    "--processes", type=click.IntRange(1, 64), metavar="N", help="How many cores a large run may use."
)


def out_folder(default: str | None) -> Callable[[_Command], _Command]:
    return click.option(
        "--out",
        type=PATH,
        default=default,
        metavar="DIR",
        show_default=True,
        help="The folder to write into.",
    )


def report_warnings(warnings: Iterable[object]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def report_files(made: "QuizFiles | HandoutFiles", as_json: bool) -> None:
    report_warnings(made.warnings)
    print(json.dumps(vars(made), default=str, indent=2) if as_json else made)
