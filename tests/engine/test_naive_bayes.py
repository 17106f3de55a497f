import json
import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from click.testing import CliRunner
from sklearn import naive_bayes
from sklearn.feature_extraction.text import CountVectorizer

from symbayes.api.classify import classify
from symbayes.classifying import classified
from symbayes.cli import application
from symbayes.engine.naive_bayes.examples import from_messages, from_table, words_in
from symbayes.errors import Disagreement, InputError, Refusal
from symbayes.expr.build import number
from symbayes.verify.oracle.naive_bayes import Recount

COUNTS = {"a": [3, 1], "b": [2, 0], "c": [0, 3], "d": [1, 4], "class": ["spam", "ham"]}
WEATHER = {
    "outlook": ["Sunny", "sunny", "Overcast", "Rain", "Rain", "Rain"],
    "wind": ["weak", "strong", "weak", "weak", "?", "strong"],
    "play": ["no", "no", "yes", "yes", "yes", "no"],
}


def exact(results):
    return {result.query: str(result.exact) for result in results}


def text_of(results):
    return " ".join(results.render("md").split())


def test_word_counts():
    assert exact(classify(COUNTS, "1,1,1,0", kind="multinomial")) == {"spam": "324/449", "ham": "125/449"}
    assert exact(classify(COUNTS, "a=1, b=1, c=1", kind="multinomial", prior="spam=40%"))["spam"] == "216/341"


def test_absent_words_count_in_bernoulli_but_not_in_presence():
    table = {"free": [1, 1, 0, 0], "memo": [0, 0, 1, 1], "class": ["spam", "spam", "ham", "ham"]}
    assert exact(classify(table, [2, 0], kind="bernoulli"))["spam"] == "9/10"
    assert exact(classify(table, [2, 0], kind="presence-only"))["spam"] == "3/4"


def test_a_gaussian_posterior_is_exact():
    table = {"u": [-2, -1, -1, 1, 1, 2], "v": [-1, -1, -2, 1, 2, 1], "class": ["one"] * 3 + ["two"] * 3}
    first = classify(table, [-0.1, -0.1], kind="gaussian", prior={"one": 0.3, "two": 0.7})[0]
    assert float(first.exact) == pytest.approx(3 * math.exp(2.4) / (7 + 3 * math.exp(2.4)), rel=1e-14)


ESTIMATORS = {
    "multinomial": lambda alpha: naive_bayes.MultinomialNB(alpha=alpha),
    "bernoulli": lambda alpha: naive_bayes.BernoulliNB(alpha=alpha),
    "categorical": lambda alpha: naive_bayes.CategoricalNB(alpha=alpha),
    "gaussian": lambda alpha: naive_bayes.GaussianNB(var_smoothing=0),
}


@pytest.mark.parametrize("kind", ESTIMATORS)
@pytest.mark.parametrize(("classes", "width"), [(2, 1), (2, 4), (3, 5), (2, 30), (6, 12)])
def test_agrees_with_scikit_learn(kind, classes, width):
    rng = random.Random(f"{kind} {classes} {width}")
    # The first rows give each class every value, and so some variance.
    labels = [f"c{k}" for k in range(classes) for _ in range(3)] + [
        f"c{rng.randrange(classes)}" for _ in range(25)
    ]
    rows = [
        [k % 3 if k < 3 * classes else rng.randrange(3) for _ in range(width)] for k in range(len(labels))
    ]
    point, alpha = [rng.randrange(3) for _ in range(width)], rng.choice([0.5, 1, 2])
    table = {f"f{j}": [row[j] for row in rows] for j in range(width)} | {"class": labels}
    fitted = ESTIMATORS[kind](alpha).fit(rows, labels)
    expected = dict(zip(fitted.classes_, fitted.predict_proba([point])[0], strict=True))
    results = classify(table, point, kind=kind, alpha=alpha, costs=dict.fromkeys(expected, 2))
    assert {result.query: result.value for result in results} == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
def test_a_large_vocabulary_neither_underflows_nor_fills_pages(kind):
    rng, words = random.Random(1), [f"w{k}" for k in range(1500)]
    labels = ["spam", "ham"] * 100
    messages = [" ".join(rng.choices(words, k=25)) for _ in labels]
    message, counter = " ".join(rng.choices(words, k=400)), CountVectorizer()
    fitted = ESTIMATORS[kind](1).fit(counter.fit_transform(messages), labels)
    results = classify({"label": labels, "text": messages}, message, kind=kind, text="text")
    assert results[0].value == pytest.approx(
        fitted.predict_proba(counter.transform([message]))[0, 1], rel=1e-8
    )
    assert len(str(results).splitlines()) < 130


def test_a_zero_count_rules_a_class_out_and_says_so():
    results = classify(COUNTS, [1, 1, 0, 0], kind="multinomial", alpha=0)
    assert exact(results) == {"spam": "1", "ham": "0"}
    assert "One zero count" in text_of(results)
    with pytest.raises(Refusal, match="probability 0 in every class"):
        classify(COUNTS, [0, 1, 1, 0], kind="multinomial", alpha=0)


def test_unseen_and_unknown_values_are_left_out():
    unseen = classify(WEATHER, "SUNNY, gale", kind="categorical")
    assert (
        exact(unseen)
        == exact(classify(WEATHER, "sunny,?", kind="categorical"))
        == {"yes": "1/4", "no": "3/4"}
    )
    assert "never occurs" in text_of(unseen)


@pytest.mark.parametrize(
    ("costs", "decided"),
    [(None, "spam"), ("9,1", "ham"), ("false_positive=2,false_negative=1", "spam"), ("spam=1,ham=9", "ham")],
)
def test_costs_move_the_decision(costs, decided):
    results = classify(COUNTS, [1, 1, 1, 0], kind="multinomial", costs=costs)
    assert rf"**Decision:** $\text{{{decided}}}$" in text_of(results)


def test_likelihood_ratios_of_words():
    examples = from_messages(["Free, free prize!", "the meeting"], ["spam", "ham"])
    found = classified(examples, "multinomial", words_in("FREE lunch"))
    assert found.classifier.ratios("spam", "ham")["free"] == Fraction(3, 7) / Fraction(1, 6)
    assert found.decided == "spam"


def test_the_oracle_catches_a_wrong_answer_step_or_decision():
    examples, point = from_table("ab", [(3, 1), (1, 3)], ["spam", "ham"]), {"a": 2}
    found = classified(examples, "multinomial", point)
    recount = Recount("multinomial", examples.rows, examples.labels, Fraction(1), None, point)
    first, *_ = found.posteriors["spam"].steps
    for planted in (
        lambda: recount.confirm_posterior("spam", number(Fraction(4, 5)), 0.81),
        lambda: recount.confirm_posterior("spam", number(Fraction(3, 4)), 0.8),
        lambda: recount.confirm_items([replace(first, right=first.right.numerator)]),
        lambda: recount.confirm_decision("ham", None),
    ):
        with pytest.raises(Disagreement):
            planted()


@pytest.mark.parametrize(
    ("table", "predict", "options", "says"),
    [
        (COUNTS, "1,1", {"kind": "multinomial"}, "needs 4 values"),
        (COUNTS, "1,1,x,0", {"kind": "multinomial"}, "not a number"),
        (COUNTS, "1,1,1,0", {}, "which kind"),
        (COUNTS, "1,1,1,0", {"kind": "multinomal"}, "Did you mean multinomial"),
        (COUNTS, "1,1,1,0", {"kind": "multinomial", "alpha": -1}, "at least 0"),
        (COUNTS, "1,1,1,0", {"kind": "multinomial", "prior": "spam=0.5,ham=0.6"}, "add up to 1"),
        (COUNTS, "1,1,1,0", {"kind": "multinomial", "prior": "span=0.5"}, "Did you mean spam"),
        (COUNTS, "1,1,1,0", {"kind": "multinomial", "costs": "spam=1"}, "needs a cost"),
        (COUNTS, "1,1,1,0", {"kind": "gaussian"}, "variance there is 0"),
        (WEATHER, "sunny,weak", {"kind": "multinomial"}, "categorical"),
        ({"a": [1, 2], "class": ["x", "X"]}, "1", {"kind": "multinomial"}, "two classes"),
    ],
)
def test_bad_input_is_named(table, predict, options, says):
    with pytest.raises((InputError, Refusal), match=says):
        classify(table, predict, **options)


def test_the_command_reads_a_table_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text("Word counts\n\nID;Class;a;b;c;d\n1;spam;3;2;0;1\n2;ham;1;0;3;4\n;;;;;\n", "utf-8-sig")
    options = ["--kind", "multinomial", "--label", "class", "--predict", "1,1,1,0", "--json"]
    spam, _ = json.loads(CliRunner().invoke(application(), ["classify", str(path), *options]).stdout)[
        "results"
    ]
    assert (spam["query"], spam["exact"], spam["checked"]) == ("spam", "324/449", True)
