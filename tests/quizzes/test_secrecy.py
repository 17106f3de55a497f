"""Nothing that students are given lets them know an exam's numbers beforehand."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

import symbayes

COIN = """---
draw: {n: 21..%d}
model: k ~ Binomial(n, theta)
---
A coin is tossed {{ n }} times, with 7 heads. Estimate its bias. {{ ask("mle(theta | k = 7)") }}
"""


@pytest.fixture(autouse=True)
def coin(in_an_empty_folder):
    Path("coin.md").write_text(COIN % 60)
    Path("class.csv").write_text(
        "id,name\n" + "".join(f"s{number},Student {number}\n" for number in range(12))
    )


def tosses(path):
    found = set(re.findall(r"tossed (\d+) times", Path(path).read_text("utf-8")))
    assert found
    return found


def seed_in(folder):
    return json.loads(Path(folder, "key.json").read_text("utf-8"))["seed"]


def test_each_new_quiz_has_a_long_seed_of_its_own():
    Path("quiz.yaml").write_text("exercises: [coin.md]\n")
    sources = [(), ("coin.md",), ("quiz.yaml",), (symbayes.new_exercise("lamp"),)] * 2
    made = [symbayes.quiz(*source, formats="md", out=str(place)) for place, source in enumerate(sources)]
    assert len({one.seed for one in made}) == len(made)
    assert all(
        len(one.seed) >= 20 and one.seed in str(one) and one.seed == seed_in(one.folder) for one in made
    )


def test_force_keeps_the_seed_unless_another_is_given():
    first = symbayes.quiz("coin.md", versions=3, formats="md")
    key = Path("quiz/key.json").read_bytes()
    again = symbayes.quiz("coin.md", versions=3, formats="tex", force=True)
    assert (again.seed, again.warnings, Path("quiz/key.json").read_bytes()) == (first.seed, (), key)
    Path("quiz.yaml").write_text("seed: 5\nexercises: [coin.md]\n")
    assert symbayes.quiz("quiz.yaml", formats="md", force=True).seed == "5"
    assert symbayes.quiz("quiz.yaml", seed=0, formats="md", force=True).seed == "0"


def test_the_seed_is_only_in_the_key():
    made = symbayes.quiz("coin.md", roster="class.csv", formats="pdf,tex,md,html,moodle,qti")
    symbayes.grade("quiz", "quiz/responses.csv", out="quiz/marks")
    texts = {path.name: path.read_bytes() for path in Path("quiz").rglob("*") if path.is_file()}
    for name in ("problems.pdf", "solutions.pdf"):
        reader = PdfReader(made.folder / name)
        texts[name] += repr([reader.metadata, *(page.extract_text() for page in reader.pages)]).encode()
    with ZipFile("quiz/canvas.zip") as package:
        texts |= {name: name.encode() + package.read(name) for name in package.namelist()}
    assert [name for name, text in texts.items() if made.seed.encode() in text] == ["key.json"]


@pytest.mark.parametrize(
    ("exam", "page"),
    [
        ({"roster": "class.csv", "formats": "md,html"}, None),
        ({"roster": "class.csv"}, {"versions": 20}),
        ({"roster": "class.csv"}, {"versions": 20, "seed": 99}),
        ({"roster": "class.csv"}, {"versions": 20, "seed": 7, "out": "practice"}),
        ({"versions": 12, "out": "far/away/exam"}, {"versions": 12, "seed": 7, "out": "practice"}),
    ],
    ids=["same run", "same folder", "same folder and another seed", "same seed", "same seed far away"],
)
def test_practice_has_none_of_the_exams_numbers(exam, page):
    made = practice = symbayes.quiz("coin.md", **{"seed": 7, "formats": "md", **exam})
    before = [path.read_bytes() for path in made.files]
    if page:
        practice = symbayes.quiz("coin.md", formats="html", **page)
    practised = tosses(practice.folder / "practice.html")
    assert len(practised) > 3 and not practised & tosses(made.folder / "problems.md")
    assert not practice.warnings
    assert [path.read_bytes() for path in made.files] == before


def test_an_exercise_too_small_for_both_is_named():
    Path("small.md").write_text(COIN % 22)
    (warning,) = symbayes.quiz("small.md", "coin.md", versions=10, seed=1, formats="md,html").warnings
    assert "too few versions of small to" in warning
    assert not symbayes.quiz("small.md", versions=10, formats="html", out="alone").warnings


def test_a_folder_for_practice_tells_nothing_of_an_exam():
    symbayes.quiz("coin.md", versions=5, seed="exam-secret", formats="html")
    key = Path("quiz/key.json").read_text("utf-8")
    assert "exam-secret" not in key and set(re.findall(r"n = (\d+)", key)) == tosses("quiz/practice.html")
    public = seed_in("quiz")
    assert symbayes.quiz("coin.md", versions=5, formats="html", force=True).seed == public
    assert public not in symbayes.quiz("coin.md", formats="md", force=True).seed


def test_a_page_older_than_some_versions_is_named():
    symbayes.quiz("coin.md", versions=2, seed=1, formats="md,html")
    warnings = symbayes.quiz("coin.md", versions=3, formats="md", force=True).warnings
    assert "practice.html was made before" in warnings[0]


def test_handouts_and_stress_do_not_deal_the_exam_of_their_seed():
    Path("coin.md").write_text(COIN % 200)
    Path("notes.md").write_text('---\nseed: 1\n---\n{{ exercise("coin.md") }}')
    Path("quiz.yaml").write_text("seed: 1\nexercises: [coin.md]\n")
    symbayes.quiz("quiz.yaml", formats="md")
    symbayes.handout("notes.md", formats="md")
    (exam,) = tosses("quiz/problems.md")
    assert exam not in tosses("handout/notes.md")
    usual, asked = (symbayes.stress("quiz.yaml", versions=1, **seed) for seed in ({}, {"seed": 1}))
    assert asked.exercises[0].answers[0].median == pytest.approx(7 / int(exam))
    assert usual.exercises[0].answers[0].median != pytest.approx(7 / int(exam))


def test_keeping_the_first_releases_seed_is_said():
    symbayes.quiz("coin.md", seed=1, formats="md")
    (warning,) = symbayes.quiz("coin.md", formats="md", force=True).warnings
    assert "anyone can guess" in warning
