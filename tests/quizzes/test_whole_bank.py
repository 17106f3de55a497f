"""Every built-in exercise is derived, confirmed and printed. `symbayes stress` tries many more versions."""

import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from symbayes import list_exercises, quiz

BANK = list_exercises()


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return quiz([listing.name for listing in BANK], seed=1, out=tmp_path_factory.mktemp("bank"))


def letters(text):
    return re.sub("[^a-z]", "", text.lower())


@pytest.fixture(scope="module")
def printed(made):
    return "".join(page.extract_text() for page in PdfReader(made.folder / "solutions.pdf").pages)


@pytest.mark.parametrize("listing", BANK, ids=lambda listing: listing.name)
def test_it_builds_without_tex(printed, listing):
    assert letters(listing.title) in letters(printed)


def test_no_markup_is_left_and_no_letter_is_missing(made, printed):
    assert re.findall(r"\\[a-z]{2,}|\{\{|\*\*", printed) == []
    assert made.warnings == ()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("sheet", ["problems", "solutions", "answers"])
def test_it_builds_with_pdflatex_and_no_line_runs_off(made, sheet):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", f"{sheet}.tex"]
    log = subprocess.run(command, cwd=made.folder, capture_output=True, check=True).stdout.decode("latin-1")
    assert [points for points in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log) if float(points) > 2] == []
