"""The `symbayes` command. Each subcommand is `command` in the module of its name."""

import atexit
import gc
import os
import sys
import warnings
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

import click

from symbayes.errors import InternalError, SymbayesError

COMMANDS = ("quiz", "derive", "check", "handout", "classify", "grade", "list", "new", "stress")


def application() -> click.Group:
    return click.Group(
        commands=[import_module(f"symbayes.cli.{name}").command for name in COMMANDS],
        help="Quizzes, handouts and checked derivations for Bayes, MLE and MAP. Start with: symbayes quiz",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def _economize() -> None:
    """Settings that suit a process of our own, and that a library has no right to make."""
    # Our arrays are small, and idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects are modules and caches that stay, so looking among them for garbage is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main() -> None:
    _economize()
    # A pipe on Windows, or a bare locale, may have no Greek letters.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
    try:
        application()(prog_name="symbayes", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        # Ctrl-C. click's own status for it is 1, which here means that a fault was found.
        sys.exit(130)
    except SymbayesError as error:
        if isinstance(error, InternalError) and sys.flags.dev_mode:
            raise
        _stop(error)
    except OSError as error:
        _stop(f"{error.filename or 'symbayes'}: {error.strerror or error}")
    except MemoryError:
        _stop("There is not enough memory for this. Try a smaller input, or fewer versions.")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        _stop(InternalError.of(error))


def _stop(message: object) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)
