import json
import shutil
from dataclasses import replace

import pytest
from grading.bank_answers import Typed, bank, carried_answers, problems, typed_answers
from grading.typed_answers import CASES

from symbayes import quiz
from symbayes.grading.key import read_key
from symbayes.grading.marking import judge_problem
from symbayes.render import practice

# Thousands of submitted forms would take minutes, so this calls what a form's button does.
VERDICTS = """(scripts) => {
    const parts = new Map([...document.forms].map((form) => JSON.parse(form.dataset.marking)).map((p) => [p.label, p]));
    return JSON.stringify(JSON.parse(scripts).map((script) => {
        const typed = new Map(script);
        const [last] = script.at(-1);
        const upToLast = [...parts.keys()].filter((label) => parseInt(label) === parseInt(last) && label <= last);
        const { status, mistake } = judgeInTurn(upToLast.map((label) => [parts.get(label), typed.get(label) ?? []]));
        return [status, mistake ?? null];
    }));
}"""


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
    yield lambda folder: (page.goto((folder / "practice.html").as_uri()), page)[1]
    page.close()
    assert not faults


def part(page, label):
    return page.get_by_role("form", name=f"Part {label}", exact=True)


def disagreements(page, scripts):
    """Where the page and `grade` differ on the last answer of a script: in a verdict, or the page has none."""
    typed = [[(answer.label, answer.boxes) for answer in answers] for _, answers in scripts]
    on_page, opposed, unsure = json.loads(page.evaluate(VERDICTS, json.dumps(typed))), [], []
    for (problem, answers), (status, mistake) in zip(scripts, on_page, strict=True):
        verdict = judge_problem(problem, {answer.label: answer.text for answer in answers})[answers[-1].label]
        if (status, mistake) != (verdict.status, verdict.mistake):
            found = ([answer[:2] for answer in answers], status, verdict.status)
            (unsure if status == "review" else opposed).append(found)
    return opposed, unsure


def test_over_the_whole_bank_the_page_agrees_with_grade_or_says_that_it_cannot_tell(opened, tmp_path):
    plan, version = bank()
    questions = (replace(q, parts=tuple(replace(p, solution=()) for p in q.parts)) for q in version.questions)
    version = replace(version, questions=tuple(questions))  # Solutions are slow to typeset.
    practice.assemble(plan.quiz, [practice.typeset(plan.quiz, version)], tmp_path)
    scripts = [
        (problem, [answer])
        for problem in problems()
        for one in problem.parts
        for answer in typed_answers(one)
        if answer.boxes and "\n" not in answer.text
    ]
    scripts += ((problem, answers) for problem in problems() for answers in carried_answers(problem))
    opposed, unsure = disagreements(opened(tmp_path), scripts)
    assert opposed == []
    assert len(scripts) > 5000 and len(unsure) < len(scripts) / 100, unsure


def test_it_agrees_on_every_kind_of_part(opened, every_kind):
    by_label = {one.label: problem for problem, one in read_key(every_kind.folder).versions[0].parts}
    scripts = [
        (by_label[label], [Typed(label, text, status, text.split(";") if label == "2d" else [text])])
        for label, text, status, _ in CASES
    ]
    opposed, unsure = disagreements(opened(every_kind.folder), scripts)
    assert opposed == []
    assert len(unsure) < len(scripts) / 20, unsure


def test_a_distribution_by_another_name_and_an_answer_that_the_page_cannot_read(opened, tmp_path):
    (tmp_path / "flat.md").write_text(
        "---\nmodel: theta ~ Beta(1, 1); k ~ Binomial(4, theta)\n---\nName the prior. "
        '{{ ask("posterior(theta)", redraw=false) }}\n'
    )
    page = opened(quiz(tmp_path / "flat.md", formats="html", out=tmp_path / "out").folder)
    said = []
    for text in ("Uniform(0, 1)", "Uniform(0, 2)", "Beta(1, 2/2 ln e)"):
        part(page, "1").get_by_role("textbox").fill(text)
        page.keyboard.press("Enter")
        said.append(part(page, "1").get_by_role("status").inner_text().split(".")[0])
    assert said == ["Right", "Not right", "This page cannot tell"]


def test_follow_through(opened, every_kind):
    page = opened(every_kind.folder)
    part(page, "1a").get_by_role("textbox").fill("0.05")
    part(page, "1b").get_by_role("textbox").fill("0.18")
    page.keyboard.press("Enter")
    assert "follows rightly" in part(page, "1b").get_by_role("status").inner_text()


def test_a_whole_part_by_keyboard(opened, every_kind):
    page = opened(every_kind.folder)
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
    page = opened(single_parts.folder)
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
    page = opened(every_kind.folder)
    page.evaluate("document.querySelectorAll('.first-step, .all-steps').forEach((button) => button.click())")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("h2").first.inner_text() == "1. Tests & <checks> / 100%"
