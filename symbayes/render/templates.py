"""Jinja, sandboxed, with delimiters that LaTeX and Typst do not use: << value >> and <% statement %>."""

import traceback
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from jinja2 import (
    BaseLoader,
    Environment,
    StrictUndefined,
    TemplateError,
    TemplateNotFound,
    TemplateSyntaxError,
    nodes,
)
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from symbayes.errors import InputError
from symbayes.io.shipped import shipped
from symbayes.io.text import read_source

_Made = TypeVar("_Made")
_CALLED_DIRECTLY = (Macro, partial, type(cache(str)))
"""Macros, and what the writers hand in."""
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


class _CodeGenerator(CodeGenerator):
    """Our `finalize` escapes every value, so jinja need not look at it again."""

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: object) -> None:
        self.write("environment.finalize(")

    def _output_child_post(self, node: nodes.Expr, frame: Frame, finalize: object) -> None:
        self.write(")")


@cache
def _public_fields(record: type) -> frozenset[str]:
    """The fields and properties of a dataclass or named tuple. Any other type has none."""
    fields = getattr(record, "__dataclass_fields__", ()) or getattr(record, "_fields", ())
    properties = [name for name, member in vars(record).items() if fields and isinstance(member, property)]
    return frozenset(name for name in (*fields, *properties) if not name.startswith("_"))


class _Sandbox(SandboxedEnvironment):
    code_generator_class = _CodeGenerator

    def getattr(self, obj: Any, attribute: str) -> Any:
        # The usual tests take a third of the time of filling a template, and a record's fields pass them.
        if attribute in _public_fields(obj.__class__):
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


FAULTS = (TemplateError, ArithmeticError, AttributeError, RecursionError, TypeError, ValueError)


def report_fault(error: Exception, own: Sequence[Path]) -> NoReturn:
    """Raise a mistake in a teacher's template as a message that names its file and line."""
    remedy = "Mend the template, or remove it to use the built-in one."
    if isinstance(error, TemplateSyntaxError):
        # Jinja's lexer gives the file as the name.
        place = f"{error.filename or error.name}, line {error.lineno}"
        raise InputError(error.message or "", remedy, place) from None
    if not own:
        raise error
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    theirs = [name for name in files if any(Path(name).is_relative_to(folder) for folder in own)]
    raise InputError(str(error), remedy, theirs[-1] if theirs else str(own[0])) from None
