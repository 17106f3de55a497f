"""`symbayes handout`."""

from pathlib import Path

import click

from symbayes.cli import options


@click.command("handout")
@click.argument("topic", metavar="TOPIC|FILE")
@click.option(
    "--format", "formats", multiple=True, metavar="F,...", help="pdf, tex, html or md.  [default: pdf,tex]"
)
@options.out_folder("handout")
@click.option("--students", is_flag=True, help="Leave the steps blank to fill in, and give no answers.")
@options.force
@options.as_json
def command(
    topic: str, formats: tuple[str, ...], out: Path, students: bool, force: bool, as_json: bool
) -> None:
    """Make lecture notes with derivations, figures and exercises.

    Give a topic, or a Markdown file of your own.

    \b
    The built-in handouts:
      bayes-rule, odds, mle, map, ridge, naive-bayes, conjugate-posteriors

    \b
    Example:
      symbayes handout bayes-rule --format pdf,html --out week1
    """
    from symbayes.api.handout import handout

    made = handout(topic, formats=formats or ("pdf", "tex"), out=out, students=students, force=force)
    options.report_files(made, as_json)
