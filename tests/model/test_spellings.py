"""Two spellings of one model give the same result, or one is refused."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes import InputError, derive
from symbayes.expr.evaluate import evaluate
from symbayes.model.problems import pose
from symbayes.model.reading import read_model

VULGAR = {Fraction(1, 2): "½", Fraction(1, 4): "¼", Fraction(3, 4): "¾", Fraction(1, 8): "⅛"}


def arguments(law):
    """None if it is refused."""
    try:
        model = read_model(f"y ~ {law}")
    except InputError:
        return None
    return [
        evaluate(arg, dict.fromkeys(model.symbols, Fraction(3)))
        for arg in model.variables["y"].distribution.args
    ]


@st.composite
def events(draw):
    """Some faces of a die, and a way to say that it shows one of them."""
    faces = sorted(draw(st.sets(st.integers(1, 6), min_size=1, max_size=5)))
    inside, outside = list(map(str, faces)), [str(face) for face in range(1, 7) if face not in faces]
    ways = [
        f"d = {' or '.join(inside)}",
        f"d = ({' or '.join(inside)})",
        f"d == {' or = '.join(inside)}",
        f"d in {{{', '.join(inside)}}}",
        f"d ∈ {{{','.join(inside)}}}",
        f"d not in {{{', '.join(outside)}}}",
        f"d != {' or '.join(outside)}",
        f"d ≠ {' and '.join(outside)}",
        f"not (d = {' or '.join(outside)})",
    ]
    doubtful = [f"d = {', '.join(inside)}", f"d = {' and '.join(inside)}", f"d in [{', '.join(inside)}]"]
    if faces == list(range(faces[0], faces[-1] + 1)):
        ways += [f"d in {faces[0]}..{faces[-1]}", f"d >= {faces[0]} and <= {faces[-1]}"]
        doubtful.append(f"d = {faces[0]}-{faces[-1]}")
    way = draw(st.sampled_from(ways + doubtful))
    return faces, way, way in doubtful


@settings(max_examples=80)
@given(
    events(), st.sampled_from(["find P({})", "w ~ Bernoulli(1 if {} else 0); find P(w)", "w = {}; find P(w)"])
)
def test_an_event_has_one_probability(event, use):
    faces, way, may_be_refused = event
    try:
        (result,) = derive("d ~ Choice(1: 1, 2: 2, 3: 4, 4: 8, 5: 16, 6: 32); " + use.format(way))
    except InputError:
        assert may_be_refused
    else:
        assert result.exact == Fraction(sum(2 ** (face - 1) for face in faces), 63)


@given(st.integers(1, 999), st.sampled_from(list(VULGAR)), st.sampled_from(["", "%", " percent"]), st.data())
def test_a_number_has_one_value(whole, part, unit, data):
    decimal = str(float(whole + part))
    ways = [f"{whole}{VULGAR[part]}", f"{whole} {VULGAR[part]}", f"{whole} {part}", decimal, f"{decimal}e0"]
    value = (whole + part) / (100 if unit else 1)
    assert arguments(f"Normal({data.draw(st.sampled_from(ways))}{unit}, 1)") == [value, 1]
    assert arguments(f"Normal({decimal.replace('.', ',')}{unit}, 1)") is None


@settings(max_examples=200)
@given(st.lists(st.integers(0, 3000) | st.integers(1, 9999).map(lambda k: 250 * k), min_size=2, max_size=5))
def test_a_list_has_one_meaning(values):
    def read(typed):
        model = read_model(f"x[i] ~ Poisson(r); find mle(r | x = [{typed}])")
        return list(evaluate(pose(model, model.queries[0]).values["x"]))

    assert read(", ".join(map(str, values))) == values
    for typed in (", ".join(f"{value:,}" for value in values), ",".join(map(str, values))):
        try:
            assert read(typed) == values
        except InputError as error:
            assert "comma" in error.cause


@given(st.integers(2, 9), st.sampled_from(["", "-"]), st.sampled_from(["{}t", "{} t", "{}(t + 1)", "{}λt"]))
def test_an_exponent_of_e_is_read_whole_or_refused(factor, sign, shape):
    exponent = sign + shape.format(factor)
    meant = arguments(f"Poisson(exp({exponent}))")
    assert meant is not None
    for typed in (f"e^({exponent})", f"e^{{{exponent}}}", f"exp{{{exponent}}}", f"exp[{exponent}]"):
        assert abs(arguments(f"Poisson({typed})")[0] / meant[0] - 1) < 1e-20
    for typed in (f"e^{exponent}", f"e**{exponent}", f"exp {exponent}", f"exp^({exponent})"):
        assert arguments(f"Poisson({typed})") is None


@given(
    st.integers(1, 30),
    st.sampled_from(["Normal", "N", "normal", "Gaussian"]),
    st.sampled_from(["sigma", "σ", "s", "sd", "τ"]),
)
def test_a_spread_has_one_meaning(sd, family, name):
    for spread in (
        f"{sd}^2",
        f"{sd}²",
        f"sd = {sd}",
        f"σ = {sd}",
        f"var = {sd**2}",
        f"precision = 1/{sd**2}",
    ):
        assert arguments(f"{family}(0, {spread})") == [0, sd**2]
    assert arguments(f"{family}(0, {name}^2 = {sd**2})") == [0, sd**2]
    assert arguments(f"{family}(0, {name})") is None
