"""Users' text stays text in Markdown, whether or not its reader knows mathematics."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

import symbayes
from symbayes.render.writer import writer


class Trusting(MarkdownIt):
    def validateLink(self, url):
        return True


READERS = [Trusting().enable("table"), Trusting().enable("table").use(dollarmath_plugin)]
PIECES = (
    *(
        "<script>",
        "<",
        ">",
        "img src=x",
        "&lt;",
        "&",
        "amp;",
        "colon;",
        "javascript",
        ":",
        "[a]",
        "[",
        "]",
        "(",
        ")",
    ),
    *(
        "](javascript:x)",
        "`",
        "``",
        "$",
        "$$",
        r"\text{",
        "}",
        "{=html}",
        "\\",
        "*",
        "!",
        "|",
        "\n",
        "\n\n",
        " ",
        "    ",
    ),
    *("`<b>`", "$x$", "[a](b)", "\n|a|\n|-|\n|", "- ", "> ", "```\n"),
)
HOSTILE = (
    "<script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1)) <javascript:alert(1)>"
)


def active_parts(markdown):
    for reader in READERS:
        for token in (one for block in reader.parse(markdown) for one in (block, *(block.children or ()))):
            address = token.attrs.get("href") or token.attrs.get("src") or ""
            is_ours = (
                re.fullmatch(r"<!-- symbayes:[^\n]*-->\s*", token.content) and token.content.count("-->") == 1
            )
            if (token.type.startswith("html") and not is_ours) or address.startswith("javascript:"):
                yield token.content or address


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("[a](javascript&amp;colon;alert(1))")
@example("[a](javascript&amp;#58;alert(1))")
@example("$x`$ and `<script>`")
def test_no_prose_becomes_html_or_a_script(text):
    pages = writer("md")
    for write in (pages.text, pages.markdown, pages.inline):
        with suppress(symbayes.InputError):
            assert not list(active_parts(str(write(text))))


def test_pandoc_is_given_no_raw_html_or_attributes():
    written = writer("md").markdown("`<b>`{=html} [a](b){onclick=x}")
    assert written == r"`<b>`\{=html\} [a](b)\{onclick=x\}"


def test_addresses_and_text_read_back_as_they_were_typed():
    written = str(writer("md").markdown(r"1 < 2 > 0 & {x} \\<b> [a](https://example.org/?p=1&q=2)"))
    assert MarkdownIt().renderInline(written) == (
        r'1 &lt; 2 &gt; 0 &amp; {x} \&lt;b&gt; <a href="https://example.org/?p=1&amp;q=2">a</a>'
    )


@pytest.fixture
def every_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.md").write_text(
        f'---\ntitle: "{HOSTILE}"\ndraw:\n  word: ["{HOSTILE}"]\nmodel: sick ~ Bernoulli(1/9); positive ~ Bernoulli(0.9 if sick else 0.2)\n'
        f'words: {{sick: "{HOSTILE}", positive: "{HOSTILE}", cases: "{HOSTILE}"}}\n---\n{HOSTILE} {{{{ word }}}} $\\text{{<script>}}$\n\n'
        f'{{{{ table([word], rows=[[word]]) }}}}\n\n1. {HOSTILE} {{{{ choose("P(sick | positive) by tree") }}}}\n   Hint: {HOSTILE}\n'
        f"2. Why? {{{{ explain() }}}}\n   Answer: {HOSTILE}\n"
    )
    heading = "".join(f'{key}: "{HOSTILE}"\n' for key in ("title", "course", "date"))
    Path("quiz.yaml").write_text(f'{heading}instructions: "{HOSTILE}"\nhints: yes\nexercises: [own.md]\n')
    Path("class.csv").write_text(f"id,name\n<script>,{HOSTILE}\n")
    Path("notes.md").write_text(
        f'---\n{heading}solutions: yes\n---\n{HOSTILE}\n\n{{{{ exercise("own.md") }}}}'
    )
    files = symbayes.quiz("quiz.yaml", roster="class.csv", seed=1, formats="md").files
    files += symbayes.handout("notes.md", formats="md").files
    table = {"<script>": ["<img src=x>", "[a](javascript:x)"], "class": ["<script>", "<img src=x>"]}
    return [
        *(path.read_text("utf-8") for path in files if path.suffix == ".md"),
        symbayes.classify(table, ["<img src=x>"], kind="categorical").render("md"),
        symbayes.derive('x ~ Choice("--><script>": 1/3, b: 2/3); find P(x = "--><script>")').render("md"),
    ]


def test_every_output(every_output):
    assert len(every_output) == 6
    for markdown in every_output:
        assert "script" in markdown and not re.search("<(/?script|img)", markdown)
        assert not list(active_parts(markdown))
