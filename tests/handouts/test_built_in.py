"""The handouts that ship: they build, state the syllabus's results, and their code agrees with them."""

import re
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

import symbayes
from symbayes.api.handout import _typeset
from symbayes.figures import LogOddsLine, Plot, TreeFigure
from symbayes.handouts.composing import composed
from symbayes.handouts.reading import find_handout, read_handout
from symbayes.io.shipped import shipped
from symbayes.quizzes.authoring.exercise import read_exercise
from symbayes.quizzes.authoring.spec import read_spec
from symbayes.quizzes.drafting import FUNCTIONS
from symbayes.quizzes.stream import Stream

RESULTS = {
    "bayes-rule": [r"\frac{10}{109}", r"\frac{90}{981}", r"\frac{100}{199}", r"\frac{1000}{1099}", r"\frac{2}{3}"],
    "odds": [r"\frac{6}{7}", "0.667", "0.941", r"\frac{9}{10}", r"\frac{9}{58}"],
    "mle": [r"\frac{1}{11}", r"\frac{k}{n}", r"\frac{7}{3}", "$49$ or $50$", "cross-entropy"],
    "map": [r"\frac{k + a - 1}{n + a + b - 2}", "1.896878", "0.407902", r"\frac{2}{7}", r"\frac{1}{3}", r"\frac{5}{196}"],
    "ridge": [r"\frac{\sigma^{2}}{\tau^{2}}", r"\frac{1}{\tau^{2}}", r"\frac{2\sigma^{2}}{b}"],
    "naive-bayes": [r"\frac{16}{23}", r"\frac{3}{7}"],
    "conjugate-posteriors": ["0.0036", "0.0059", "0.0071", "Dirichlet", "Gamma"],
}  # fmt: skip


@cache
def passages(name):
    return composed(read_handout(find_handout(name)), students=False)


@cache
def written(name, format):
    content, missing = _typeset(read_handout(find_handout(name)), passages(name), format)
    assert not missing
    return content


def squeezed(latex):
    return re.sub(r"\\,|[ {}]", "", latex)


def test_every_topic_of_the_bank_has_a_handout():
    assert {path.stem for path in (shipped("templates") / "handouts").glob("*.md")} == set(RESULTS)
    topics = {topic for listing in symbayes.list_exercises() for topic in listing.topics}
    assert {find_handout(topic).stem for topic in topics} == set(RESULTS)


@pytest.mark.parametrize("name", RESULTS)
def test_the_known_results_are_derived(name):
    text = written(name, "md").decode()
    assert [result for result in RESULTS[name] if squeezed(result) not in squeezed(text)] == []
    assert all(f"## {heading}" in text for heading in ("Worked example", "Pitfalls", "Exercises", "Answers"))


@pytest.mark.parametrize("name", RESULTS)
def test_it_builds_without_tex(name):
    assert written(name, "pdf").startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", RESULTS)
def test_it_builds_with_pdflatex_and_no_line_runs_off(name, tmp_path):
    (tmp_path / "page.tex").write_bytes(written(name, "tex"))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "page.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.decode("latin-1")
    assert [points for points in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log) if float(points) > 2] == []


@pytest.mark.parametrize(("name", "count"), [("mle", 1), ("ridge", 2), ("naive-bayes", 1)])
def test_scikit_learn_prints_the_derived_numbers(name, count):
    pytest.importorskip("sklearn")
    blocks = re.findall(r"```\n(from sklearn.*?)  # (.*?)\n```", written(name, "md").decode(), re.DOTALL)
    assert len(blocks) == count
    for code, derived in blocks:
        printed = []
        exec(code, {"print": lambda *values, kept=printed: kept.extend(np.hstack([*map(np.ravel, values)]))})
        assert printed == pytest.approx([float(n) for n in re.findall(r"[\d.]+", derived)], abs=5e-4)


def test_every_kind_of_figure_is_used():
    items = [item for name in RESULTS for passage in passages(name) for item in passage.items]
    assert {TreeFigure, LogOddsLine} <= set(map(type, items))
    described = " ".join(item.description for item in items if isinstance(item, Plot))
    for words in ("Prior, likelihood and posterior", "is greatest at", "MAP nears", "towards 0", "exactly 0"):
        assert words in described


@pytest.mark.parametrize("name", RESULTS)
def test_no_quiz_can_draw_a_handouts_exercise(name, tmp_path):
    def drawn(item, count):
        (tmp_path / "quiz.yaml").write_text(f"exercises: [{item}]")
        draws = read_exercise(read_spec([str(tmp_path / "quiz.yaml")], "1").settings[0], FUNCTIONS).draws
        return [draws.draw(Stream(place)) for place in range(count)]

    calls = re.findall(r'exercise\("(.+?)"(?:, draw="(.+?)")?', find_handout(name).read_text("utf-8"))
    assert calls
    for exercise, rule in calls:
        changed = rule.partition(":")[0]
        (own,) = drawn(f"{{exercise: {exercise}, draw: {{{rule}}}}}", 1)
        assert own[changed] not in [values[changed] for values in drawn(exercise, 200)]
