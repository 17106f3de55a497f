import re
import shutil
import subprocess
from xml.etree.ElementTree import fromstring

import pytest
from markupsafe import Markup
from render.samples import BETA_MAP, ENGINES, LINE, LONG, PLOT, PROSE, TABLE, bayes, pages_of, tree

from symbayes.derivation import Note
from symbayes.errors import InputError
from symbayes.figures import Curve, LogOddsLine, Mark, Plot
from symbayes.render import pdf, prose, terminal
from symbayes.render.drawing.layout import drawn
from symbayes.render.writer import writer

EVERYTHING = (*bayes(), tree(), TABLE, LINE, *BETA_MAP.items, PLOT, *LONG, Note(PROSE))
HOSTILE = r"""\input{x} #panic() $a$ <b>&amp; @ref [x](y) // /* 5% {z} a_b ^^5c ~ `c` *d* = + -- 1. "q" |"""


def compiled(engine, write):
    pages = writer(pdf.source_format(engine))
    return pdf.engine_named(engine).pdf(pages.document("Title", write(pages)))


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="pdftoppm is not installed")
@pytest.mark.parametrize("engine", ENGINES)
def test_nothing_runs_into_the_margins(engine, tmp_path):
    (tmp_path / "all.pdf").write_bytes(compiled(engine, lambda pages: pages.items(EVERYTHING)))
    subprocess.run(["pdftoppm", "-gray", "-r", "36", "all.pdf", "page"], cwd=tmp_path, check=True)
    pictures = list(tmp_path.glob("*.pgm"))
    assert len(pictures) >= 3
    for picture in pictures:
        _, size, _, pixels = picture.read_bytes().split(b"\n", 3)
        across = int(size.split()[0])
        inked = [x for x in range(across) if min(pixels[x::across]) < 200]
        assert min(inked) >= 28 and max(inked) <= across - 28


@pytest.mark.parametrize("engine", ENGINES)
def test_plain_text_stays_text_in_pdf(engine):
    text = pages_of(compiled(engine, lambda pages: pages.text(HOSTILE)))[0]
    assert re.sub(r"\s", "", text).startswith(HOSTILE.replace(" ", ""))


def test_plain_text_stays_text_in_html_and_markdown():
    assert fromstring(f"<p>{writer('html').text(HOSTILE)}</p>").text == HOSTILE
    assert prose.plain(writer("md").text(HOSTILE)) == HOSTILE


@pytest.mark.parametrize("format", ["html", "md"])
def test_raw_html_and_script_links_are_text(format):
    written = writer(format).markdown("<script>x</script> [a](javascript:b) $<img src=c>$")
    shown = writer("html").markdown(str(written)) if format == "md" else written
    assert not re.search(r"(?<!\\)<(script|img)", written)
    assert "href" not in shown


def test_prices_are_not_mathematics():
    assert writer("tex").inline("$5 and $7, or $x$") == r"\$5 and \$7, or $x$"


def test_markdown_written_by_us_reads_back_the_same():
    html = writer("html")
    assert html.markdown(str(writer("md").markdown(PROSE))).count("<math") >= PROSE.count("$$") // 2 + 5
    assert "<b>" not in html.markdown(str(writer("md").markdown(PROSE)))


def test_a_step_with_no_left_and_no_reason_joins_the_line_before():
    lines = writer("tex").items(bayes()).split("\n")
    assert r"  &= \frac{0.9 \times 0.01}{0.0981} = \frac{10}{109} \approx 0.09174" in lines


@pytest.mark.parametrize("format", ["tex", "typst", "md", "html"])
def test_a_students_edition_keeps_the_reasons_and_hides_the_working(format):
    pages = writer(format)
    whole, blank = (pages.items((*bayes(), TABLE), blanks) for blanks in (False, True))
    assert "total probability" in blank
    assert all(number in whole and number not in blank for number in ("109", "0981", "25"))
    assert "pulls the estimate" in pages.derivation(BETA_MAP)
    assert "pulls the estimate" not in pages.derivation(BETA_MAP, blanks=True)


def test_the_conditions_follow_the_working():
    assert "This holds when $k + a > 1$ and $n - k + b > 1$." in writer("md").derivation(BETA_MAP)


@pytest.mark.parametrize("width", [60, 80, 110])
def test_the_terminal_wraps_to_its_width(width):
    text = terminal.items(EVERYTHING, width)
    assert max(map(terminal.columns, text.split("\n"))) <= width
    assert "10/109 ≈ 0.09174" in text


def test_the_terminal_gets_no_control_characters():
    assert terminal.markdown("a\x1b[2Jb", 80) == "a[2Jb"


@pytest.mark.parametrize("figure", [tree(), PLOT, LINE])
def test_an_svg_is_well_formed_and_has_alt_text(figure):
    svg = fromstring(writer("html").picture(figure))
    assert svg.get("aria-label") == prose.plain(figure.description)


def test_curves_differ_without_colour():
    curves = [stroke for stroke in drawn(PLOT).strokes if len(stroke.points) > 5]
    assert len({stroke.dash for stroke in curves}) == 3


INFINITY = float("inf")


@pytest.mark.parametrize(
    "figure",
    [
        Plot("", "x", "y", ()),
        Plot("", "x", "y", (Curve("flat", ((0, 1), (1, 1))),)),
        Plot("", "x", "y", (Curve("one point", ((0, 0),)),)),
        Plot("", "x", "y", (Curve("", ((0, INFINITY), (1, 1e-300), (2, 3e-300), (3, float("nan")))),)),
        Plot(
            "", "x", "y", (Curve("", ((0, -5), (1e-3, 1), (1e9, 2))),), (Mark("a", 10), Mark("b", 11)), True
        ),
        LogOddsLine("", 0, ()),
        LogOddsLine("", -800, (("certain", INFINITY), ("nothing", 0))),
    ],
)
def test_awkward_figures_stay_inside_their_frame(figure):
    drawing = drawn(figure)
    points = [point for stroke in drawing.strokes for point in stroke.points]
    assert all(0 <= x <= drawing.width and 0 <= y <= drawing.height for x, y in points)
    assert compiled("typst", lambda pages: pages.figure(figure)).startswith(b"%PDF")


def own_template(folder, text):
    (folder / "md").mkdir()
    (folder / "md" / "document.md").write_text(text)
    return writer("md", (folder,))


def test_a_teachers_template_comes_first_and_its_values_are_escaped(tmp_path):
    pages = own_template(tmp_path, "Ours: << title >> << body >>")
    assert pages.document("*a*", Markup("*b*")) == r"Ours: \*a\* *b*"
    assert pages.markdown("# built in") == "# built in"


@pytest.mark.parametrize(
    "text",
    [
        "\n<% if %>",
        "<< titel >>",
        "<< title.__class__.__mro__ >>",
        "<< folder.iterdir() >>",
        '<% include "../x" %>',
        "a <# b",
    ],
)
def test_a_faulty_template_is_named(tmp_path, text):
    with pytest.raises(InputError, match=re.escape("document.md")):
        own_template(tmp_path, text).document("", Markup(), folder=tmp_path)


def test_a_page_works_offline_on_a_phone(tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    pages = writer("html")
    (tmp_path / "page.html").write_text(pages.document("Title", pages.items(EVERYTHING)), encoding="utf-8")
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 375, "height": 700}
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        assert page.evaluate("document.fonts.ready.then(all => [...all].map(font => font.status))") == [
            "loaded"
        ]
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert not [url for url in requests if url.startswith("http")]
        assert "\\frac" not in page.inner_text("main")


def test_a_long_formula_in_a_line_keeps_its_size_and_spacing_throughout():
    terms = " + ".join([r"\frac{a b c d}{e}"] * 20)
    parts = writer("typst").inline(rf"$\displaystyle {terms}$").split("#sym.zws;")
    assert len(parts) > 1 and all(part.startswith("#roomy[$") and part.endswith("$];") for part in parts)
