"""The `symbayes` command. Each subcommand is the function `command` in the module of its name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

import typer

from symbayes.errors import SymbayesError

COMMANDS = ("quiz", "derive", "check", "handout", "classify", "grade", "list", "new", "stress")


def application(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Quizzes, handouts and checked derivations for Bayes, MLE and MAP. Start with: symbayes quiz",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)
    for name in commands:
        app.command(name)(import_module(f"symbayes.cli.{name}").command)
    return app


def main() -> None:
    # A pipe on Windows, or a bare locale, may have no Greek letters.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Building a command's options takes a while, so only the one that was asked for is built.
        application([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)(prog_name="symbayes")
    except SymbayesError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
