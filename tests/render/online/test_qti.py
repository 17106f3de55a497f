"""The rules of Canvas's importer, applied to what is exported."""

import json
import re
from fractions import Fraction
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest


def package(made):
    with ZipFile(made.folder / "canvas.zip") as files:
        return {name: files.read(name) for name in files.namelist()}


def groups(made):
    """Each group's items, with the parts of the key that they stand for, by label."""
    files = package(made)
    manifest = ElementTree.fromstring(files["imsmanifest.xml"])
    quiz = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    versions = json.loads((made.folder / "key.json").read_text("utf-8"))["versions"]
    parts = [part for version in versions for problem in version["problems"] for part in problem["parts"]]
    found = {}
    for section in ElementTree.fromstring(files[quiz]).findall(".//{*}section/{*}section"):
        label = section.get("title").split(".")[0]
        assert section.findtext(".//{*}selection_number") == "1"
        own = [part for part in parts if part["label"] == label]
        assert float(section.findtext(".//{*}points_per_item")) == own[0]["points"]
        found[label] = list(zip(section.findall("{*}item"), own, strict=True))
    return found


def type_of(item):
    fields = {field[0].text: field[1].text for field in item.findall(".//{*}qtimetadatafield")}
    return fields["question_type"].removesuffix("_question")


def margin(item):
    (either,) = item.findall(".//{*}or")
    return [
        Fraction(either.findtext(path)) for path in ("{*}and/{*}vargte", "{*}varequal", "{*}and/{*}varlte")
    ]


def test_no_part_is_dropped(every_kind):
    kinds = {}
    for label, pairs in groups(every_kind).items():
        kinds.setdefault(type_of(pairs[0][0]), []).append(label)
    assert kinds == {
        "numerical": ["1a", "1b", "1c", "1g", "3a"],
        "multiple_choice": ["1d", "1f", "2b", "2c", "3b", "3c"],
        "essay": ["1e", "2e"],
        "fill_in_multiple_blanks": ["2a", "2d"],
    }


def test_only_the_right_number_is_exported_with_a_symmetric_margin(single_parts):
    for item, part in groups(single_parts)["1"]:
        low, centre, high = margin(item)
        assert centre - low == high - centre == Fraction(str(part["tolerance"]))
        assert float(centre) == pytest.approx(part["value"], abs=1e-11)
        assert len(item.findall(".//{*}varequal")) == 1


def test_a_small_answer_is_scaled_up_and_reported(every_kind):
    item, _ = groups(every_kind)["1g"][0]
    low, _, high = margin(item)
    assert low < Fraction("1.109") < high < low + Fraction("0.0011")
    assert "10^{3}" in item.findtext("{*}presentation//{*}mattext")
    assert any("1g" in warning and "four decimals" in warning for warning in every_kind.warnings)


def test_the_right_option_scores_and_wrong_ones_explain(single_parts):
    for item, part in groups(single_parts)["2"]:
        options = [label.get("ident") for label in item.findall(".//{*}response_label")]
        scoring = [c for c in item.findall(".//{*}respcondition") if c.find("{*}setvar") is not None]
        assert [c.findtext(".//{*}varequal") for c in scoring] == [
            ident for ident, choice in zip(options, part["choices"], strict=True) if choice["correct"]
        ]
        assert len(item.findall("{*}itemfeedback")) == len(options)


def test_blanks_accept_the_usual_spellings(every_kind):
    item, _ = groups(every_kind)["2d"][0]
    assert re.findall(r"\[blank\d\]", item.findtext("{*}presentation//{*}mattext")) == [
        "[blank1]",
        "[blank2]",
    ]
    accepted = [text.text for text in item.findall(".//{*}response_lid[1]/{*}render_choice//{*}mattext")]
    assert {"0.22", ".22", "0,22"} <= set(accepted) and "0.2" not in accepted


def test_feedback_and_figures_survive_the_import(every_kind):
    files, items = package(every_kind), [item for pairs in groups(every_kind).values() for item, _ in pairs]
    assert len({item.get("ident") for item in items}) == len(items)
    named = set()
    for item in items:
        idents = {feedback.get("ident") for feedback in item.findall("{*}itemfeedback")}
        assert "general_fb" in idents and not any("solution" in ident for ident in idents)
        assert {link.get("linkrefid") for link in item.findall(".//{*}displayfeedback")} == idents
        text = "".join(item.itertext())
        assert "base64" not in text and r"\[" not in text
        named.update(re.findall(r'src="%24IMS-CC-FILEBASE%24/([^"]+)', text))
    listed = {
        file.get("href") for file in ElementTree.fromstring(files["imsmanifest.xml"]).findall(".//{*}file")
    }
    assert named and named <= listed == files.keys() - {"imsmanifest.xml"}
