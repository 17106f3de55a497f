"""Worked results as the library returns them. They show themselves in a notebook and when printed."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, overload

from symbayes.answer import Numeric, for_json
from symbayes.api.tabular.selection import TableUse
from symbayes.derivation import Derivation
from symbayes.expr.plain import exact_text, source
from symbayes.expr.tree import Node, Vector
from symbayes.figures import Figure
from symbayes.io.output import noted_inputs, protecting_inputs, write_file
from symbayes.render import rows
from symbayes.render.formats import of_file
from symbayes.render.prose import plain
from symbayes.render.report import FORMATS, Report, Section

_WIDEST_TEXT = 110


class WorkedStep(NamedTuple):
    """A line of the working. One that starts with its relation continues the line before."""

    latex: str
    why: str


@dataclass(frozen=True)
class Picture:
    """A figure, with a sentence that says what it shows."""

    description: str
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True, repr=False)
class _Shown:
    _inputs: frozenset[Path] = field(default_factory=noted_inputs, kw_only=True)

    def _report(self) -> Report:
        raise NotImplementedError

    def render(self, format: str = "text") -> str:
        """The working as "text", or as a whole "tex", "md" or "html" file."""
        return self._report().written(format, _terminal_width())

    def save(self, path: str | Path, format: str | None = None, *, force: bool = False) -> None:
        """Write the working to a file, in the format that its suffix names. It may be "pdf" too."""
        content = self._report().content(format or of_file(Path(path), FORMATS), _terminal_width())
        with protecting_inputs(self._inputs):
            write_file(Path(path), content, force)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_markdown_(self) -> str:
        return self.render("md")


@dataclass(frozen=True, repr=False)
class Result(_Shown):
    """The answer to one query, confirmed by an independent calculation, with its working."""

    query: str
    _derivation: Derivation
    _section: Section
    _draw: Callable[[], Figure | None] | None = None

    @cached_property
    def exact(self) -> Any:
        """A sympy expression, a matrix for several values, or None where there is no closed form."""
        exact = self._derivation.answer.exact
        return None if exact is None else _in_sympy(exact)

    @property
    def value(self) -> Numeric | None:
        """A float or a tuple of them, or None while the answer holds symbols."""
        return self._derivation.answer.value

    @cached_property
    def conditions(self) -> tuple[Any, ...]:
        """The sympy relations under which a symbolic answer holds."""
        return tuple(map(_in_sympy, self._derivation.answer.conditions))

    @property
    def kind(self) -> str | None:
        """Whether a maximum is "interior", "boundary", "unbounded", "tied" or "flat"."""
        return self._derivation.answer.kind

    @property
    def steps(self) -> tuple[WorkedStep, ...]:
        runs = (run for run in rows.grouped(self._derivation.items) if isinstance(run, list))
        return tuple(WorkedStep(rows.whole(line), line[0].why) for run in runs for line in run)

    @cached_property
    def figure(self) -> Picture | None:
        """The figure that fits, such as prior, likelihood and posterior; None if none does."""
        from symbayes.render.writer import writer

        figure = self._draw() if self._draw else None
        if figure is None:
            return None
        return Picture(plain(figure.description), str(writer("html").picture(figure)))

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints for this result."""
        answer = self._derivation.answer
        further = {
            "ties": [_exact(tie) for tie in answer.ties],
            "outcomes": [source(outcome) for outcome in answer.outcomes],
            "support": [exact_text(end) for end in answer.support or ()],
        }
        return {
            "query": self.query,
            "exact": _exact(answer.exact),
            "value": for_json(answer.value),
            "conditions": [exact_text(condition) for condition in answer.conditions],
            "kind": answer.kind,
            **{name: entries for name, entries in further.items() if entries},
            "checked": True,
            "steps": [step._asdict() for step in self.steps],
        }

    def _report(self) -> Report:
        return Report(self.query, (self._section,))

    def __repr__(self) -> str:
        answer = self._derivation.answer
        return f"<Result {self.query}: {self.value if answer.exact is None else exact_text(answer.exact)}>"


@dataclass(frozen=True, repr=False)
class Results(_Shown, Sequence[Result]):
    """A sequence of results. The opening and closing sections are shown around them."""

    _title: str
    _results: tuple[Result, ...]
    _opening: tuple[Section, ...] = ()
    _closing: tuple[Section, ...] = ()
    table: TableUse | None = None
    """The rows and columns that were used and left out, if there was a table."""

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        return self._results[index]

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        results = {"results": [result.as_json() for result in self]}
        return results if self.table is None else {**results, "table": self.table.as_json()}

    def _report(self) -> Report:
        return Report(self._title, (*self._opening, *(result._section for result in self), *self._closing))

    def __repr__(self) -> str:
        return repr(list(self))


def _terminal_width() -> int:
    return max(30, min(shutil.get_terminal_size((100, 24)).columns, _WIDEST_TEXT))


def _in_sympy(node: Node) -> Any:
    from symbayes.expr.symbolic import to_sympy

    return to_sympy(node)


def _exact(node: Node | None) -> Any:
    if isinstance(node, Vector):
        return [_exact(item) for item in node.items]
    return None if node is None else exact_text(node)
