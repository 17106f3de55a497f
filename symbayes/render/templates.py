"""Jinja, sandboxed, with delimiters that LaTeX and Typst do not use: << value >> and <% statement %>."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import (
    BaseLoader,
    Environment,
    StrictUndefined,
    TemplateError,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from symbayes.errors import InputError
from symbayes.io.shipped import shipped
from symbayes.io.text import read_source

_Made = TypeVar("_Made")
_CALLED_DIRECTLY = (Macro, type(cache(str)))
"""Macros, and the writers' cached methods."""
_caches: list[Callable[[], None]] = []


def cached_until_reload(make: Callable[..., _Made]) -> Callable[..., _Made]:
    """Cache a function whose result holds templates."""
    cached = cache(make)
    _caches.append(cached.cache_clear)
    return cached


def reload_templates(own: Sequence[Path]) -> None:
    """Have a job read a teacher's templates anew. They may have been edited, and are among its inputs."""
    if own:
        for clear in _caches:
            clear()


class _Loader(BaseLoader):
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:
        for path in (folder / template for folder in self.folders):
            if path.name == template and path.is_file():
                source = read_source(path).text
                return source, str(path), None
        raise TemplateNotFound(template)


class _Sandbox(SandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # The usual tests take a third of the time of filling a template, and a record's fields pass them.
        fields = getattr(type(obj), "__dataclass_fields__", ()) or getattr(type(obj), "_fields", ())
        if attribute in fields and attribute[0] != "_":
            return getattr(obj, attribute)
        return super().getattr(obj, attribute)

    def call(self, context: Any, function: Any, /, *args: Any, **options: Any) -> Any:
        # Finding out how to call a function takes jinja longer than most of ours take to run.
        if type(function) in _CALLED_DIRECTLY:
            options.pop("_loop_vars", None)
            options.pop("_block_vars", None)
            return function(*args, **options)
        return super().call(context, function, *args, **options)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """A path's methods would let a template read and write files."""
        return not isinstance(obj, Path) and super().is_safe_attribute(obj, attr, value)


def environment(names: Sequence[str], own: Sequence[Path], escape: Callable[[str], str]) -> Environment:
    """Templates come from the folders with these names, a teacher's `own` before the built-in ones.

    Every value that is not yet `Markup` passes through `escape`, so text stays text by default.
    """

    def written(value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        is_number = isinstance(value, int | float) and value >= 0
        return Markup(value if is_number else escape(str(value)))

    folders = [folder / name for folder in own for name in (*names, ".")]
    return _Sandbox(
        loader=_Loader([*folders, *(shipped("templates") / name for name in names)]),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        autoescape=True,
        finalize=written,
    )


@contextmanager
def reporting_faults(own: Sequence[Path]) -> Iterator[None]:
    """Turn a mistake in a teacher's template into a message that names its file and line."""
    remedy = "Mend the template, or remove it to use the built-in one."
    try:
        yield
    except TemplateSyntaxError as error:
        # Jinja's lexer gives the file as the name.
        place = f"{error.filename or error.name}, line {error.lineno}"
        raise InputError(error.message or "", remedy, place) from None
    except (TemplateError, ArithmeticError, AttributeError, RecursionError, TypeError, ValueError) as error:
        if not own:
            raise
        files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        theirs = [name for name in files if any(Path(name).is_relative_to(folder) for folder in own)]
        raise InputError(str(error), remedy, theirs[-1] if theirs else str(own[0])) from None
