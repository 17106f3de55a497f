"""`symbayes grade`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    key: Annotated[Path, Argument(help="The key.json that quiz wrote.")],
    responses: Annotated[Path, Argument(help="A CSV file with a version column and one for each part.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the marks, feedback and lists into this folder.")
    ] = None,
    marks: Annotated[
        Path | None, Option(metavar="CSV", help="Marks given by hand: version, part, marks, comment.")
    ] = None,
    follow_through: Annotated[
        float, Option(metavar="SHARE", help="What following from one's own wrong answer earns, from 0 to 1.")
    ] = 1,
    force: Annotated[bool, Option("--force", help="Replace results that are already there.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the marks as JSON.")] = False,
) -> None:
    """Mark a class's answers, and name each student's likely mistakes.

    \b
    Example:
      symbayes grade week3/key.json week3/responses.csv --out week3/marks
    """
    from symbayes.jobs.grade import grade

    result = grade(key, responses, marks=marks, follow_through=follow_through, out=out, force=force)
    if as_json:
        print(json.dumps(result.as_json(), indent=2))
        return
    lines = [str(result), ""]
    if result.review and out:
        lines.append("To give marks by hand, fill in a copy of review.csv and pass it with --marks.")
    what = "marks.csv, review.csv, mistakes.csv and each student's feedback"
    lines.append(f"Wrote {what} into {out}" if out else f"Add --out DIR to write {what}.")
    print("\n".join(lines))
