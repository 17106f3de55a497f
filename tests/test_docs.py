"""Every example in the README and the manual runs, and prints what the page says.

A block with title="name" is saved under that name first. `console` blocks are commands with their
output, `pycon` blocks are doctests, and `model` blocks must derive. `...` stands for any text.
"""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import symbayes

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program == "cat":
            printed = Path(*arguments).read_text(encoding="utf-8-sig")
        else:
            assert program == "symbayes"
            run = subprocess.run([sys.executable, "-m", "symbayes", *arguments], capture_output=True)
            printed = (run.stdout + run.stderr).decode()
            assert expected.strip() or run.returncode == 0, f"{command}\n{printed}"
        assert "Traceback" not in printed and "a fault of its own" not in printed, printed
        matches = doctest.OutputChecker().check_output(expected or "...", printed, LOOSELY)
        assert matches, f"{command} printed:\n{printed}"


def run_doctest(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    assert not doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    names = {}
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if title := re.search(r'title="(.+?)"', block.info):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block.content, encoding="utf-8")
        match block.info.split()[:1]:
            case ["console"]:
                run_console(block.content)
            case ["pycon"]:
                run_doctest(block.content, names)
            case ["model"]:
                assert_answers_as_commented(block.content)


def assert_answers_as_commented(model):
    """A `find` may end with `# = answer`, which is how the result's repr ends."""
    finds = [line for line in model.splitlines() if line.startswith("find ")]
    results = symbayes.derive(model)
    assert len(results) >= max(1, len(finds))
    for line, result in zip(finds, results, strict=False):
        if stated := re.search(r"# = (.*)", line):
            assert doctest.OutputChecker().check_output(f"<...: {stated[1]}>", repr(result), LOOSELY), result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inlines = (
        child
        for token in MarkdownIt().parse(page.read_text(encoding="utf-8"))
        for child in token.children or ()
    )
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inlines]
    local = [target.split("#")[0] for target in targets if target and "://" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []
