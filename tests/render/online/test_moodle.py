"""The rules of Moodle's importer, applied to what is exported."""

import base64
import html
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

DECIMAL = re.compile(r"-?\d+(\.\d+)?")
FIELD = re.compile(r"\{(\d*):([A-Z]+):(.*?)(?<!\\)\}", re.DOTALL)


def questions(made):
    """Each question with its category."""
    found = []
    for question in ElementTree.parse(made.folder / "moodle.xml").getroot():
        if question.get("type") == "category":
            category = question.findtext("category/text")
        else:
            found.append((category, question))
    return found


def key_parts(made, problem):
    versions = json.loads((made.folder / "key.json").read_text("utf-8"))["versions"]
    return [version["problems"][problem]["parts"] for version in versions]


def fields(question):
    """Each cloze field's weight, type and alternatives, undoing the escapes as Moodle does."""

    def alternative(text):
        mark, answer, feedback = re.fullmatch(r"(?s)(=|%0%)(.+?)(?:(?<![\\&])#(.*))?", text).groups("")
        return mark == "=", *(re.sub(r"\\([}#])", r"\1", html.unescape(t)) for t in (answer, feedback))

    found = FIELD.findall(question.findtext("questiontext/text"))
    return [(int(weight), kind, list(map(alternative, body.split("~")))) for weight, kind, body in found]


@pytest.fixture(params=["every_kind", "single_parts"])
def made(request):
    return request.getfixturevalue(request.param)


def test_each_problem_is_a_category_of_versions(every_kind):
    pools = {}
    for category, question in questions(every_kind):
        pools.setdefault(category.split("/", 3)[3], []).append(question.get("type"))
        assert category.startswith("$course$/top/")
    assert pools == {
        "1. Tests & <checks> // 100%": ["cloze"] * 2,
        "1. Tests & <checks> // 100% (written)": ["essay"] * 2,
        "2. A coin": ["cloze"] * 2,
        "2. A coin (written)": ["essay"] * 2,
        "3. Counts": ["cloze"] * 2,
    }


def test_a_number_is_a_decimal_with_the_keys_tolerance(single_parts):
    numerical = [question for _, question in questions(single_parts) if question.get("type") == "numerical"]
    for question, (part,) in zip(numerical, key_parts(single_parts, 0), strict=True):
        right, *wrong = question.findall("answer")
        assert all(
            DECIMAL.fullmatch(a.findtext(tag)) for a in (right, *wrong) for tag in ("text", "tolerance")
        )
        assert float(right.findtext("text")) == pytest.approx(part["value"], abs=1e-11)
        assert float(right.findtext("tolerance")) == part["tolerance"]
        assert [answer.get("fraction") for answer in (right, *wrong)] == ["100"] + ["0"] * len(
            part["mistakes"]
        )
        feedback = [html.unescape(answer.findtext("feedback/text")) for answer in wrong]
        assert feedback == [mistake["feedback"] for mistake in part["mistakes"]]
        assert "as a decimal" in question.findtext("questiontext/text")


def test_options_keep_their_letters(single_parts):
    choices = [question for _, question in questions(single_parts) if question.get("type") == "multichoice"]
    for question, (part,) in zip(choices, key_parts(single_parts, 1), strict=True):
        assert question.findtext("shuffleanswers") == "false"
        fractions = [answer.get("fraction") for answer in question.findall("answer")]
        assert fractions == ["100" if choice["correct"] else "0" for choice in part["choices"]]


def test_cloze_fields_match_the_key(every_kind):
    found, parts = fields(questions(every_kind)[0][1]), key_parts(every_kind, 0)[0]
    parts = [part for part in parts if part["kind"] != "written"]
    assert [(weight, kind) for weight, kind, _ in found] == [
        (part["points"], "MCV" if part["choices"] else "NM") for part in parts
    ]
    for (_, kind, alternatives), part in zip(found, parts, strict=True):
        if kind == "NM":
            assert all(DECIMAL.fullmatch(number) for _, text, _ in alternatives for number in text.split(":"))
            assert alternatives[0][0] and not any(right for right, _, _ in alternatives[1:])
            numbers = list(map(float, alternatives[0][1].split(":")))
            assert numbers == pytest.approx([part["value"], part["tolerance"]])
        else:
            assert [right for right, _, _ in alternatives] == [
                choice["correct"] for choice in part["choices"]
            ]
            for (_, text, _), choice in zip(alternatives, part["choices"], strict=True):
                assert choice["text"].strip("$") in html.unescape(text)


def test_weights_are_whole_and_in_proportion(every_kind):
    coin = next(question for category, question in questions(every_kind) if category.endswith("A coin"))
    weights = [weight for weight, _, _ in fields(coin)]
    assert [Fraction(weight, weights[0]) for weight in weights] == [1, 1, 2, 2, 3, 3]


def test_every_figure_is_beside_its_text(made):
    count = 0
    for holder in (element for _, question in questions(made) for element in question):
        named = set(re.findall(r'@@PLUGINFILE@@/([^"]+)', holder.findtext("text") or ""))
        assert named == {file.get("name") for file in holder.findall("file")}
        for file in holder.findall("file"):
            assert (file.get("path"), file.get("encoding")) == ("/", "base64")
            count += ElementTree.fromstring(base64.b64decode(file.text)).tag.endswith("svg")
    assert count


def test_solutions_are_general_feedback_with_mathjax_brackets(made):
    for _, question in questions(made):
        solution = question.findtext("generalfeedback/text")
        assert solution.strip() and "$" not in solution and solution.count(r"\(") == solution.count(r"\)")


def test_whatever_is_converted_is_reported(every_kind):
    reported = {warning.split()[1] for warning in every_kind.warnings if "Moodle cannot" in warning}
    assert reported == {"1e", "2a", "2b", "2c", "2e", "3b", "3c"}
