"""Where worked results go, and in what format."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from symbayes.cli.options import report_warnings

if TYPE_CHECKING:
    from symbayes.api.results import Results


@dataclass(frozen=True)
class Showing:
    format: str
    out: Path | None
    force: bool
    as_json: bool

    @classmethod
    def chosen(
        cls, format: str | None, out: Path | None, force: bool, as_json: bool, default_name: str
    ) -> Self:
        """Faults in the options are found here, before the work. PDF always goes to a file."""
        from symbayes.io.output import refuse_replacing
        from symbayes.render.formats import named, of_file
        from symbayes.render.report import FORMATS

        in_folder = out is not None and out.is_dir()
        format = (
            named(format, FORMATS) if format else of_file(out, FORMATS) if out and not in_folder else "text"
        )
        if in_folder or (out is None and format == "pdf"):
            out = (out or Path()) / f"{default_name}.{'txt' if format == 'text' else format}"
        refuse_replacing([out] if out else [], force)
        return cls(format, out, force, as_json)

    def show(self, results: "Results") -> None:
        with warnings.catch_warnings(record=True) as caught:
            if self.out:
                results.save(self.out, self.format, force=self.force)
            if self.as_json:
                print(json.dumps(results.as_json(), indent=2))
            elif self.out:
                print(f"Wrote {self.out}")
            else:
                # Whatever the console's own encoding, which may have no Greek.
                click.echo(results.render(self.format).encode(), nl=False)
        report_warnings(warning.message for warning in caught)
