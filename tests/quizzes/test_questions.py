import math
import re
from collections import Counter
from fractions import Fraction

import pytest

from symbayes import solving
from symbayes.answer import Answer
from symbayes.derivation import Note
from symbayes.errors import Disagreement, InputError
from symbayes.expr.build import number
from symbayes.expr.evaluate import evaluate
from symbayes.plan.rule import Solution
from symbayes.quizzes import generating
from symbayes.quizzes.instance import rederived
from symbayes.quizzes.key_schema import Kind

TEST = """---
draw: {%s}
model: |
  sick ~ Bernoulli(p)
  positive ~ Bernoulli(h if sick else f)
%s
---
%s
"""
COIN = "---\ndraw: {%s}\nmodel: theta ~ Beta(a, b); k ~ Binomial(n, theta)\n---\n%s\n"
RANGES = "p: 5%..40%, h: 60%..95%, f: 2%..30%"


def screening(body, draw="p: 1%, h: 90%, f: 9%", more=""):
    return TEST % (draw, more, body)


def prose(items):
    return "\n".join(item.text for item in items if isinstance(item, Note))


def test_the_numbers_printed_are_those_used(deal):
    for question in deal("diagnostic-test", 30):
        p, h, f = (Fraction(x) / 100 for x in re.findall(r"([\d.]+)%", prose(question.story)))
        assert evaluate(question.parts[0].answer.exact) == p * h / (p * h + (1 - p) * f)


def test_a_part_is_its_list_item(deal):
    body = """Story with steps:

1. one
2. two

(a) First? {{ ask("P(positive)", points=2) }}
    Hint: One,
    over two lines.
    Hint: Two.

More story.

(b) Second? {{ explain() }}

    Answer: Because.

    And so.
    Solution: Remark.
"""
    (question,) = deal(screening(body, more="points: 6"))
    first, second = question.parts
    assert prose(question.story).split() == ["Story", "with", "steps:", "1.", "one", "2.", "two"]
    assert (first.label, first.points, prose(first.prompt)) == ("1a", 4, "First?")
    assert first.hints == ("One,\nover two lines.", "Two.")
    assert (second.points, prose(second.prompt)) == (2, "More story.\n\nSecond?")
    assert second.model_answer == "Because.\n\nAnd so."
    assert prose(second.solution).endswith("Remark.")


@pytest.mark.parametrize(
    ("k", "n", "option", "decimals", "rounded"),
    [
        (1, 3, "", 3, "0.333"),
        (1, 16, "", 4, "0.0625"),
        (1, 8, ", decimals=2", 3, "0.125"),
        (1, 7000, "", 5, "0.00014"),
        (1, 7000, ", decimals=2", 4, "0.0001"),
    ],
)
def test_just_one_rounding_is_within_the_tolerance(deal, k, n, option, decimals, rounded):
    text = f"---\nmodel: x ~ Bernoulli({k}/{n})\n---\n{{{{ ask('P(x)'{option}) }}}}"
    (part,) = deal(text)[0].parts
    assert (part.decimals, part.blanks[0].rounded) == (decimals, rounded)
    assert f"to {decimals} decimal places" in part.instruction
    near = [Fraction(rounded) + Fraction(step, 10**decimals) for step in (-1, 0, 1)]
    assert [abs(float(x) - part.blanks[0].value) <= float(part.tolerance) for x in near] == [
        False,
        True,
        False,
    ]


def test_no_known_mistake_passes_for_the_answer(deal):
    for question in deal("beta-map", 100):
        (part,) = question.parts
        given = {
            name: int(value) for name, value in re.findall(r"(\w) = (\d+)", question.model + " " + part.query)
        }
        a, b, n, k = (given[name] for name in "abnk")
        assert part.answer.value == pytest.approx((k + a - 1) / (n + a + b - 2))
        assert (
            min(abs(part.answer.value - wrong) for wrong in (k / n, (k + a) / (n + a + b)))
            > 2 * part.tolerance
        )


def test_degenerate_draws_are_redrawn_unless_they_are_the_point(deal):
    model = "---\ndraw: {n: 3..5, k: %s}\nmodel: k ~ Binomial(n, theta)\n---\n{{ ask('mle(theta | k)'%s) }}"

    def answers(k, option=""):
        return {question.parts[0].answer.value for question in deal(model % (k, option), 25)}

    assert not {0, 1} & answers("0..n")
    assert answers("0") == {0}
    assert 0 in answers("0..n", ", redraw=false")


def test_a_mistake_that_is_always_near_gets_more_decimals(deal):
    (part,) = deal(COIN % ("a: 2, b: 2, n: 1000, k: 300", "{{ ask('map(theta | k)') }}"))[0].parts
    assert part.decimals == 4
    assert all(abs(wrong.values[0] - part.answer.value) > 2 * part.tolerance for wrong in part.wrong_answers)


def test_the_right_option_is_placed_uniformly_and_independently(deal):
    body = "1. {{ choose('P(sick | positive)') }}\n2. {{ choose('P(sick | not positive)') }}"
    questions = deal(screening(body, RANGES), 160)
    for part in (part for question in questions for part in question.parts):
        assert len({choice.text for choice in part.choices}) == 4
        assert all(choice.correct or (choice.mistake and choice.feedback) for choice in part.choices)
    places = Counter(
        tuple(c.letter for part in q.parts for c in part.choices if c.correct) for q in questions
    )
    assert len(places) == 16
    assert sum((count - 10) ** 2 / 10 for count in places.values()) < 37.7  # chi-squared, p = 0.001


def test_conditions_on_answers_hold(deal):
    text = COIN.replace("model:", "require: [denominator(answer) <= 10, answer > 1/2]\nmodel:")
    for question in deal(
        text % ("a: 2..6, b: 2..6, n: 5..20, k: 1..n - 1", "{{ ask('map(theta | k)') }}"), 15
    ):
        answer = evaluate(question.parts[0].answer.exact)
        assert answer.denominator <= 10 and answer > 0.5


@pytest.mark.parametrize("condition", ["p > 50%", "answer > 1"])
def test_conditions_that_no_draw_meets_get_a_message(deal, monkeypatch, condition):
    monkeypatch.setattr(generating, "MOST_DRAWS", 20)
    with pytest.raises(InputError, match=f"none of 20 draws(.|\n)*`{condition}` does not hold"):
        deal(screening("{{ ask('P(sick | positive)') }}", RANGES, f"require: {condition}"))


def test_a_disagreement_names_the_exercise_and_seed(deal, monkeypatch):
    wrong = Solution((), Answer(number(Fraction(1, 7)), 1 / 7))
    monkeypatch.setattr(solving.Engine, "solve", lambda engine, problem: wrong)
    with pytest.raises(Disagreement, match="exercise diagnostic-test, seed 1, version 1"):
        deal("diagnostic-test")


def test_a_value_in_the_story_is_confirmed_too(deal, monkeypatch):
    solve, wrong = solving.Engine.solve, Solution((), Answer(number(Fraction(1, 7)), 1 / 7))
    monkeypatch.setattr(
        solving.Engine,
        "solve",
        lambda engine, problem: solve(engine, problem) if problem.query.ask.given else wrong,
    )
    with pytest.raises(Disagreement):
        deal(screening("{{ value('P(positive)') }} test positive. {{ ask('P(sick | positive)') }}", RANGES))


def test_the_key_states_a_model_that_gives_each_answer(deal):
    body = """1. {{ ask("map(theta | k = k)") }}
2. {{ ask("map(theta | k)", symbols="a, b") }}
3. {{ ask("P(theta > cutoff | k)") }}
4. {{ ask("posterior(theta | k = n - 1)") }}
5. {{ ask("evidence(k)") }}
6. {{ ask("interval(theta | k, level = 90%)") }}
"""
    (question,) = deal(COIN % ("a: 2, b: 3, n: 10, k: 7, cutoff: 0.5, theta: 0.9", body))
    kinds = [Kind.NUMBER, Kind.FORMULA, Kind.NUMBER, Kind.DISTRIBUTION, Kind.NUMBER, Kind.NUMBERS]
    assert [part.kind for part in question.parts] == kinds
    assert evaluate(question.parts[1].answer.exact, {"a": Fraction(2), "b": Fraction(3)}) == Fraction(8, 13)
    assert [blank.value for blank in question.parts[3].blanks] == [11, 4]
    for part in question.parts:
        (again,) = rederived(question.model, part.query)
        assert (again.exact, again.value) == (part.answer.exact, part.answer.value)


def test_tables_hide_their_answers(deal):
    for name, blanks in (("three-suppliers", 6), ("repeated-alarms", 3)):
        part = deal(name)[0].parts[0]
        assert len(part.blanks) == blanks == sum(row.count("") for row in part.empty_table.rows)
        assert "blank" not in prose(part.prompt)
    assert sum(blank.value for blank in deal("three-suppliers")[0].parts[0].blanks[1::2]) == pytest.approx(1)


def test_one_line_is_wrong_and_it_moves(deal):
    parts = [question.parts[0] for question in deal("first-success-slip", 30)]
    assert {c.letter for part in parts for c in part.choices if c.correct} == {
        c.letter for c in parts[0].choices
    }
    sound = {c.text for part in parts for c in part.choices if not c.correct}
    assert not sound & {c.text for part in parts for c in part.choices if c.correct}


def test_a_messages_example_meets_its_goal(deal):
    for question in deal("three-word-messages", 10):
        spam, ham = (part.message for part in question.parts)
        table = {row[0]: Fraction(row[1][:-1]) / Fraction(row[2][:-1]) for row in question.story[1].rows}
        assert dict(spam.ratios) == table
        assert math.prod(map(table.get, spam.example)) >= spam.at_least
        assert math.prod(map(table.get, ham.example)) <= ham.at_most


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (screening("{{ ask('P(sick | postive)') }}"), r"own.md, line 8(.|\n)*Did you mean positive"),
        (
            screening("{{ ask('P(sick)') }}").replace("Bernoulli(h", "Bernouli(h"),
            r"line 5(.|\n)*Did you mean Bern",
        ),
        (screening("{{ aks('P(sick)') }}"), "line 8"),
        (screening("{{ ask('P(sick)', decimal=2) }}"), r"line 8(.|\n)*Did you mean decimals"),
        (screening("{{ ask('P(sick)', answer=0.5) }}"), "no option answer"),
        (screening("{{ ask(3) }}"), "text in quotes"),
        (screening("{{ ask() }}"), "needs its query"),
        (screening("{{ ask('P(sick)') }} {{ ask('P(positive)') }}"), "second question"),
        (screening("{{ ask('P(sick)', follows='c') }}"), "no earlier part c"),
        (screening("{{ ask('P(sick)') }}\nAnswer: 0.01"), "derived"),
        (screening("{{ explain() }}"), "Answer:"),
        (screening("Just a story."), "asks nothing"),
        (screening("{{ ask('P(sick)') }}", more="dificulty: easy"), r"line 6(.|\n)*Did you mean difficulty"),
        (screening("{{ ask('P(sick)') }}", more="words: {sik: is sick}"), r"line 6(.|\n)*Did you mean sick"),
        (screening("{{ ask('P(sick)') }}", more="  p = 0.5"), "both drawn and defined"),
        (screening("{{ ask('P(sick)') }}", more="  find P(sick)"), "no `find`"),
        (screening("{{ ask('P(sick)') }}", "p: 1 to 5, h: 1, f: 0"), "needs a number"),
        (screening("{{ ask('P(sick)') }}", "p: 5, h: 1, f: 0"), r"between 0 and 1(.|\n)*p = 5"),
        (
            "---\ndraw: {prevalance: 1%}\nmodel: s ~ Bernoulli(prevalence)\n---\n{{ ask('P(s)') }}",
            "not drawn",
        ),
        (screening("{{ blank('P(sick)') }} {{ ask('P(sick)') }}"), "out of place"),
        (screening("{{ ask('P(sick)') }}", more="require: P(sick) < 0.5"), "answer_a"),
        (screening("{{ ask }}"), "Call it"),
        ("title: No dashes\n", "three dashes"),
    ],
)
def test_a_mistake_in_an_exercise_gets_a_message(deal, text, says):
    with pytest.raises(InputError, match=says):
        deal(text)


def test_a_later_part_does_not_repeat_earlier_working(deal):
    first, second, _ = deal("coin-mle")[0].parts
    assert prose(second.solution[:1]) == "Continue from the working in part (a)."
    assert len(second.solution) < len(first.solution) / 2


def test_the_right_plot_peaks_at_the_posteriors_mode(deal):
    for question in deal("spot-the-posterior", 3):
        part = question.parts[0]
        a, b = (float(evaluate(argument)) for argument in part.answer.exact.args)
        for choice in part.choices:
            peak, _ = max(choice.figure.curves[0].points, key=lambda point: point[1])
            assert (abs(peak - (a - 1) / (a + b - 2)) < 0.01) == choice.correct
            assert "Beta" not in choice.text + choice.figure.description


@pytest.mark.parametrize(
    ("rows", "options", "expected", "mistake"),
    [
        ("[[3, 2, 0, 1, 'spam'], [1, 0, 3, 4, 'ham']]", "prior=[0.4, 0.6]", "216/341", "N + α for N + αV"),
        ("[[1, 1, 0, 0, 'spam'], [1, 0, 1, 1, 'ham']]", "kind='bernoulli'", "2/3", "absent words ignored"),
    ],
)
def test_a_drawn_table_is_classified(deal, rows, options, expected, mistake):
    call = f"classify(['a', 'b', 'c', 'd'], {rows}, [1, 1, 1, 0], of='spam', {options})"
    (question,) = deal(f"---\n---\n{{{{ {call} }}}}")
    (part,) = question.parts
    assert evaluate(part.answer.exact) == Fraction(expected)
    assert rederived(question.model, part.query)[0].exact == part.answer.exact
    assert mistake in [wrong.mistake for wrong in part.wrong_answers]


def test_a_story_can_show_derived_values(deal):
    story = "{{ value('P(positive)') | percent }}, ${{ value('P(sick | positive)') }}$, "
    story += "{{ value('odds(sick)', decimals=2) }}\n\n{{ figure('P(sick | positive)') }}"
    (question,) = deal(screening(story + "\n\nSo? {{ ask('P(sick)') }}"))
    assert prose(question.story) == r"9.81%, $\frac{10}{109}$, 0.01"
    assert question.story[1].root.branches


@pytest.mark.parametrize(
    "layout", ["|\n  %s\n  %s", ">\n  %s\n  %s", "\n  %s\n  %s", "\n  - %s\n  - %s", "%s; %s"]
)
def test_a_model_keeps_its_lines_however_yaml_lays_it_out(deal, layout):
    model = layout % ("s ~ Bernoulli(0.2)", "t ~ Bernoulli(0.3 if s else 0.1)")
    (question,) = deal(f"---\nmodel: {model}\n---\n{{{{ ask(“P(s | t)”) }}}}")
    assert evaluate(question.parts[0].answer.exact) == Fraction(3, 7)


def test_a_flaw_that_only_freak_draws_avoid_is_waived(deal):
    text = "---\ndraw: {n: 3..9, k: [%s 1]}\nmodel: k ~ Binomial(n, t)\n---\n{{ ask('mle(t | k)') }}"
    assert 0 in {question.parts[0].answer.value for question in deal(text % ("0, " * 50), 5)}


COUNTED = """
    ---
    model: |
      sick ~ Bernoulli(1%)
      positive ~ Bernoulli(90% if sick else 10%)
    words: {cases: people, population: 2000, sick and positive: a case is caught}
    ---
    1. Count them. {{ fill_in() }}

       | | Positive |
       |---|---|
       | Sick | {{ blank("P(sick and positive)", out_of=2000) }} |
       | Healthy | {{ blank("P(not sick, positive)", out_of=2000) }} |

    2. {% if 1 <
       2 %}And then?{% endif %} {{ ask("P(sick | positive) by tree") }}

    3. And both? {{ ask("P(sick and positive)") }}
"""


def test_a_table_can_ask_for_counts_and_a_tree_keeps_the_stated_population(deal):
    counts, tree, both = deal(COUNTED)[0].parts
    assert [blank.value for blank in counts.blanks] == [18, 198]
    assert counts.key == "Sick: $18$; Healthy: $198$"
    assert "(18 of 216 people)" in tree.meaning
    assert both.meaning == "The probability that a case is caught is 0.9%."


def test_blanks_that_name_their_working_can_be_derived_again_from_the_key(deal):
    (question,) = deal(COUNTED.replace('positive)", out_of=2000', 'positive) by tree"'))
    answers = rederived(question.model, question.parts[0].query)
    assert [answer.value for answer in answers] == pytest.approx([0.009, 0.099])


def test_a_decision_that_is_a_tie_is_drawn_again(deal):
    exercise = """
        ---
        draw: {p: [1/4, 1/2]}
        model: rain ~ Bernoulli(p)
        ---
        With {{ p }}, act? {{ ask("decide(rain, false_positive = 1, false_negative = 3)") }}
    """
    assert {question.parts[0].key for question in deal(exercise, 8)} == {"(A) Yes"}


def test_a_proof_is_derived(deal):
    (question,) = deal('---\ntitle: Odds\n---\nDerive the odds form. {{ prove("odds-form") }}\n')
    assert "the evidence cancels" in [step.why for step in question.parts[0].solution]


def test_a_draw_that_misses_an_estimate_is_reported(deal):
    text = """
    ---
    draw: {k: 1..4}
    model: |
      k ~ Binomial(5, theta)
      best = mle(theta | k)
      next ~ Bernoulli(best)
    ---
    After {{ k }} wins, how likely is another? {{ ask("P(next)") }}
    """
    with pytest.raises(InputError, match="does not reach"):
        deal(text)
