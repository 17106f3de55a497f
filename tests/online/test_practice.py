import shutil

import pytest
from grading.typed_answers import CASES

TYPE_AND_CHECK = """(cases) => cases.map(([label, text]) => {
    const form = document.querySelector(`form[aria-label="Part ${label}"]`);
    const boxes = [...form.querySelectorAll("input")];
    boxes.forEach((box, i) => { box.value = boxes.length > 1 ? text.split(";")[i] : text; });
    form.requestSubmit();
    const { status, mistake } = form.querySelector(".verdict").dataset;
    form.reset();
    return [label, text, status, mistake || null];
})"""


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a quiz's page on a phone, where it must raise no error and ask for nothing but itself."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield lambda made: (page.goto((made.folder / "practice.html").as_uri()), page)[1]
    page.close()
    assert not faults


def part(page, label):
    return page.get_by_role("form", name=f"Part {label}", exact=True)


def test_verdicts_match_those_of_grade(opened, every_kind):
    verdicts = opened(every_kind).evaluate(TYPE_AND_CHECK, CASES)
    assert [found for found, case in zip(verdicts, CASES, strict=True) if tuple(found) != case] == []


def test_follow_through(opened, every_kind):
    page = opened(every_kind)
    part(page, "1a").get_by_role("textbox").fill("0.05")
    part(page, "1b").get_by_role("textbox").fill("0.18")
    page.keyboard.press("Enter")
    assert "follows rightly" in part(page, "1b").get_by_role("status").inner_text()


def test_a_whole_part_by_keyboard(opened, every_kind):
    page = opened(every_kind)
    form = part(page, "1b")
    form.get_by_role("textbox").focus()
    page.keyboard.type("0,9\n")
    assert "conditional transposed" in form.get_by_role("status").inner_text()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert form.locator(".hint:visible").all_inner_texts() == ["Hint. Picture a crowd."]
    for key in ("Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    assert form.locator("[data-step]:visible").count() == 2
    assert "Answer:" not in form.inner_text()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert "Answer:" in form.inner_text()


def test_options_and_another_version(opened, single_parts):
    page = opened(single_parts)
    verdicts = []
    for option in part(page, "2").get_by_role("radio").all():
        option.check()
        part(page, "2").get_by_role("button", name="Check").click()
        verdicts.append(part(page, "2").get_by_role("status").inner_text())
    assert verdicts.count("Right.") == 1 and sum("Likely mistake" in text for text in verdicts) == 3
    before = part(page, "1").inner_text()
    page.get_by_role("button", name="Another version").first.click()
    assert part(page, "1").inner_text() != before
    assert part(page, "2").get_by_role("status").inner_text() == verdicts[-1]


def test_nothing_runs_off_a_phone_and_titles_stay_text(opened, every_kind):
    page = opened(every_kind)
    page.evaluate("document.querySelectorAll('.first-step, .all-steps').forEach((button) => button.click())")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("h2").first.inner_text() == "1. Tests & <checks> / 100%"
