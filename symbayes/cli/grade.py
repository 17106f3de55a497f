"""`symbayes grade`."""

import json
from pathlib import Path

import click

from symbayes.cli import options


@click.command("grade")
@click.argument("key", type=options.PATH)
@click.argument("responses", type=options.PATH)
@options.out_folder(None)
@click.option(
    "--marks", type=options.PATH, metavar="CSV", help="Marks given by hand: version, part, marks, comment."
)
@click.option(
    "--follow-through",
    default=1.0,
    metavar="SHARE",
    help="What following from one's own wrong answer earns, from 0 to 1.  [default: 1]",
)
@options.force
@options.as_json
def command(
    key: Path,
    responses: Path,
    out: Path | None,
    marks: Path | None,
    follow_through: float,
    force: bool,
    as_json: bool,
) -> None:
    """Mark a class's answers, and name each student's likely mistakes.

    KEY is the key.json that quiz wrote. RESPONSES is a CSV file with a version column and one for each part.

    \b
    Example:
      symbayes grade week3/key.json week3/responses.csv --out week3/marks
    """
    from symbayes.api.grade import grade

    result = grade(key, responses, marks=marks, follow_through=follow_through, out=out, force=force)
    options.report_warnings(result.warnings)
    if as_json:
        print(json.dumps(result.as_json(), indent=2))
        return
    lines = [str(result), ""]
    if result.review and out:
        lines.append("To give marks by hand, type them into review.csv and run this again with --force.")
    what = "marks.csv, review.csv, mistakes.csv and each student's feedback"
    lines.append(f"Wrote {what} into {out}" if out else f"Add --out DIR to write {what}.")
    print("\n".join(lines))
