"""A teacher's own handout, in both editions."""

import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import symbayes

NOTES = """---
title: Screening & you
course: Stats 101
---
```model
k ~ Binomial(n, theta)
find mle(theta | k = 13, n = 17)
```
{{ figure("mle(theta | k = 13, n = 17)") }}

```example
draw: {p: 1%, hit: 90%, alarm: 9%}
model: |
  sick ~ Bernoulli(p)
  positive ~ Bernoulli(hit if sick else alarm)
```
Of all people, {{ p }} are sick, and {{ value("P(positive)")|percent }} test positive.

{{ working("P(sick | positive) by tree") }}
{{ table(["Result", "Chance"], rows=[["negative", value("P(not positive)", decimals=4)]]) }}

```python
print(share)  # {{ value("P(sick | positive)", decimals=5) }}
```

```exercise
1. And after a negative test? {{ ask("P(sick | not positive)") }}
2. Why so small? {{ explain() }}
   Answer: The disease is scarce.
```
<!-- A private remark. -->
"""
ANSWERS = [r"\b891\b", r"\b981\b", r"9\.81", r"0\.9019", r"0\.0917", r"\b9019\b", r"0\.76[45]", "scarce"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def made(text, format="md", **options):
    Path("notes.md").write_text(text, encoding="utf-8")
    return symbayes.handout("notes.md", formats=format, force=True, **options).files[0].read_text("utf-8")


def readable(text):
    """With images decoded, and without the font or any coordinates."""
    text = re.sub(r"svg\+xml;base64,([^)]+)", lambda found: base64.b64decode(found[1]).decode(), text)
    return re.sub(r'base64,[^)]+|\b(points|d|x|y|cx|cy)="[^"]*"|\(-?[\d.]+,-?[\d.]+\)', "", text)


@pytest.mark.parametrize("format", ["md", "tex", "html"])
def test_only_the_teachers_edition_has_answers(format):
    teachers, students = (readable(made(NOTES, format, students=flag)) for flag in (False, True))
    assert [answer for answer in ANSWERS if not re.search(answer, teachers)] == []
    assert [answer for answer in ANSWERS if re.search(answer, students)] == []
    assert "And after a negative test?" in students and "differentiate" in students
    assert "private" not in teachers + students


@pytest.mark.parametrize("format", ["md", "tex"])
def test_check_verifies_the_file_and_catches_an_edit(format):
    def verdicts(text):
        Path(f"edited.{format}").write_text(text, encoding="utf-8")
        (file,) = symbayes.check(Path(f"edited.{format}")).as_json()["files"]
        return {step["verdict"] for step in file["steps"]}

    text = made(NOTES, format)
    assert verdicts(text) <= {"correct", "assumed"}
    assert "wrong" in verdicts(text.replace("90 + 891", "90 + 892"))


def test_figures_have_alt_text():
    labels = re.findall(r'<svg[^>]* aria-label="([^"]*)"|<svg[^>]*>\s*<title>([^<]*)', made(NOTES, "html"))
    assert len(labels) == 2 and "greatest at 0.765" in "".join(labels[0])


def test_plain_markdown_takes_its_title_from_its_heading():
    assert made("# My notes\n\nCosts \\$5, and $x^{{2}}$.\n").count("My notes") == 1


def test_windows_line_ends_and_a_byte_order_mark_change_nothing():
    clean = made(NOTES)
    Path("notes.md").write_bytes(b"\xef\xbb\xbf" + NOTES.replace("\n", "\r\n").encode())
    assert symbayes.handout("notes", formats="md", force=True).files[0].read_text("utf-8") == clean


def test_both_editions_set_the_same_numbers_and_the_seed_changes_them():
    text = '---\nseed: 1\n---\n{{ exercise("diagnostic-test") }}\n'
    assert made(text).startswith(made(text, students=True))
    assert made(text) != made(text.replace("1", "2"))


def test_solutions_give_the_working():
    text = '---\nsolutions: no\n---\n{{ exercise("diagnostic-test") }}\n'
    assert "aligned" not in made(text) and "aligned" in made(text.replace(": no", ": yes"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no text"),
        ("---\ntitel: A\n---\nText", "line 2: unknown key titel"),
        ("Text\n\n```model\nk ~ Binomal(3, p)\n```", "line 4: .*Binomal"),
        ("Text\n\n```model\nk ~ Binomial(3, p)\n", "line 3: this block is never closed"),
        ("```exercize\nAnswer: secret\n```", "Did you mean exercise"),
        ('Text\n{{ value("P(a)") }}', "line 2: this needs a model"),
        ('Text\n\n{{ identity("odds-from") }}', "(?s)line 3.*Did you mean odds-form"),
        ('Text\n{{ exercise("diagnostic-tets") }}', "(?s)line 2.*Did you mean diagnostic-test"),
        ("Text\n\n```exercise\n---\ndrw: {a: 1}\n---\nWhy?\n```", "line 5: unknown key drw"),
        ('{{ posteriors(["k ~ Binomial(3, p)"]) }}', "each row needs a prior"),
        ("Text $\\input{secret}$", "notes.md"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(text, message):
    with pytest.raises(symbayes.SymbayesError, match=message) as raised:
        made(text, "tex")
    assert "notes.md" in str(raised.value) and not Path("handout").exists()


def test_nothing_is_replaced_unasked_and_the_source_never():
    made(NOTES)
    with pytest.raises(symbayes.InputError, match="already exists"):
        symbayes.handout("notes.md", formats="md")
    with pytest.raises(symbayes.InputError, match="would be replaced"):
        symbayes.handout("notes.md", formats="md", out=".", force=True)
    assert Path("notes.md").read_text("utf-8") == NOTES


def test_the_command():
    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "symbayes", "handout", *arguments], capture_output=True, text=True
        )

    Path("notes.md").write_text(NOTES, encoding="utf-8")
    files = json.loads(run("notes.md", "--students", "--json", "--out", "week").stdout)["files"]
    assert [Path(name) for name in files] == [
        Path("week/notes-students.pdf"),
        Path("week/notes-students.tex"),
    ]
    assert Path(files[0]).read_bytes().startswith(b"%PDF")
    misspelt = run("rigde")
    assert misspelt.returncode == 2 and "Did you mean ridge?" in misspelt.stderr


def test_an_exercise_takes_the_handouts_own_draws(tmp_path):
    (tmp_path / "notes.md").write_text('{{ exercise("beta-map", draw="n: 137, k: 41") }}')
    (path,) = symbayes.handout(tmp_path / "notes.md", formats="md", out=tmp_path / "out").files
    assert "137" in path.read_text("utf-8")
