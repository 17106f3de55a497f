import re
from dataclasses import replace
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader
from render.samples import ENGINES, NAMES, QUIZ, needs_tex, pages_of, version

from symbayes.errors import InputError
from symbayes.render import pdf, sheets


def made(folder, versions, format="pdf", quiz=QUIZ, engine="typst", **options):
    folder.mkdir(exist_ok=True)
    papers = [sheets.typeset(quiz, each, format, engine) for each in versions]
    return sheets.assemble(quiz, papers, format, folder, engine=engine, **options)


def short(number, name=None):
    """A version of one page."""
    whole = version(number, name)
    return replace(whole, questions=whole.questions[2:])


@pytest.mark.parametrize("engine", ENGINES)
def test_every_kind_of_part_is_printed_and_the_answers_only_with_the_solutions(tmp_path, engine):
    assert made(tmp_path, [version()], engine=engine) == []
    problems, solutions, key = (
        " ".join(pages_of((tmp_path / f"{name}.pdf").read_bytes()))
        for name in ("problems", "solutions", "answers")
    )
    for words in ("Name:", "6 points", "Which plot", "none of these", "Hypothesis", "Which step is wrong"):
        assert words in problems
    assert "0.09174" in solutions and "0.09174" in key and "false alarms" in solutions
    assert "0.09174" not in problems and "false alarms" not in problems


@pytest.mark.parametrize("format", ["tex", "md"])
def test_a_problem_sheet_hides_no_answer_in_its_source(tmp_path, format):
    made(tmp_path, [version()], format)
    answers = ("0.09174", "{109}", "{25}", r"\frac{k}{n}", "false alarms", "symbayes:")
    problems, solutions = (
        (tmp_path / f"{name}.{format}").read_text("utf-8") for name in ("problems", "solutions")
    )
    assert not [answer for answer in answers if answer in problems]
    assert all(answer in solutions for answer in answers[:-1])


@pytest.mark.parametrize("engine", ENGINES)
def test_each_version_starts_a_fresh_sheet_with_its_id_on_every_page(tmp_path, engine, monkeypatch):
    monkeypatch.setattr(
        sheets, "_BATCH_CHARACTERS", 2 * len(sheets.typeset(QUIZ, short(1), "pdf", engine).problems)
    )
    made(tmp_path, [short(number) for number in (1, 2, 3)], engine=engine)
    pages = pages_of((tmp_path / "problems.pdf").read_bytes())
    assert [re.search(r"V ?ersion 00(\d)", page)[1] for page in pages] == list("11223")
    assert [page.strip()[-1] for page in pages] == list("12121")


def test_names_print_as_they_are_or_give_way_to_the_id(tmp_path):
    [warning] = made(tmp_path, [short(number, name) for number, name in enumerate(NAMES)])
    assert "李雷 (003)" in warning and "--font" in warning
    text = " ".join(pages_of((tmp_path / "problems.pdf").read_bytes()))
    assert [name for name in NAMES if f"Name: {name}" not in text] == ["李雷"]
    assert "Name: 003" in text


@needs_tex
def test_pdflatex_takes_the_same_names(tmp_path):
    names = [*NAMES, "Phạm Thị Hường", "Ștefan Łukasz Þór Ąę", "Ψάλτης", "Їжак Ёж"]
    [warning] = made(tmp_path, [short(number, name) for number, name in enumerate(names)], "tex")
    assert warning.startswith("No font has the letters of 李雷 (003), so")
    source = (tmp_path / "problems.tex").read_text("utf-8")
    assert "Nguyễn Văn Đức" in source and "U+" not in source
    assert "O'Brien & Co_#1 100%" in " ".join(pages_of(pdf.Latex().pdf(source)))


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_title_that_no_font_covers_is_warned_of(tmp_path, format):
    [warning] = made(tmp_path, [short(1)], format, replace(QUIZ, title="测验"))
    assert "测 验" in warning


def test_a_supplied_font_covers_more(tmp_path):
    stix = Path(find_spec("ziamath").origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"
    assert made(tmp_path, [short(1, "Ꞓ")]) != []
    assert made(tmp_path, [short(1, "Ꞓ")], fonts=[stix]) == []


def test_a_font_or_engine_that_does_not_exist_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such font"):
        sheets.check_options(["pdf"], fonts=[tmp_path / "none.ttf"])
    with pytest.raises(InputError, match="Did you mean latex"):
        sheets.check_options(["pdf"], "latx")


def test_one_file_for_each_student_whatever_the_ids(tmp_path):
    ids = ["007", "../../up", "ab", "AB", "a/b", "a_b", "CON"]
    made(tmp_path, [replace(short(1, "Ann"), id=id) for id in ids], "md", separate=True)
    names = [path.name.lower() for path in (tmp_path / "problems").iterdir()]
    assert len(set(names)) == len(ids) and "007.md" in names
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers.md", "problems", "solutions"]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_same_quiz_gives_the_same_bytes_on_the_paper_asked_for(tmp_path, engine, monkeypatch):
    monkeypatch.setattr(sheets, "_BATCH_CHARACTERS", 1)
    for name in "ab":
        made(tmp_path / name, [short(1), short(2)], quiz=replace(QUIZ, paper="letter"), engine=engine)
    first, second = ((tmp_path / name / "solutions.pdf").read_bytes() for name in "ab")
    assert first == second
    assert round(PdfReader(BytesIO(first)).pages[0].mediabox.width) == 612
