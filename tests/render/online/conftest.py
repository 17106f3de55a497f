import pytest
from grading.typed_answers import EXERCISES

from symbayes.api.quiz import quiz

FORMATS = "moodle,qti,html"


@pytest.fixture(scope="session")
def every_kind(tmp_path_factory):
    return quiz(*EXERCISES, versions=2, seed=1, formats=FORMATS, out=tmp_path_factory.mktemp("every-kind"))


@pytest.fixture(scope="session")
def single_parts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("single-parts")
    for name in ("ask", "choose"):
        (folder / f"{name}.md").write_text(
            f"---\ntitle: {name}\ntopics: [bayes-rule]\ndifficulty: easy\ndraw: {{p: 1%..9%, f: 2%..12%}}\n"
            "model: sick ~ Bernoulli(p); positive ~ Bernoulli(90% if sick else f)\n---\n"
            f'At {{{{ p }}}} and {{{{ f }}}}, find it. {{{{ {name}("P(sick | positive) by tree") }}}}\n'
        )
    return quiz(
        folder / "ask.md", folder / "choose.md", versions=3, seed=1, formats=FORMATS, out=folder / "out"
    )
