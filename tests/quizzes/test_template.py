import pytest

from symbayes.errors import InputError, Source
from symbayes.quizzes.authoring.template import Template
from symbayes.quizzes.values import Number

VALUES = {
    **{
        name: Number.typed(text)
        for name, text in {"n": "12", "k": "7", "p": "9%", "q": "1/3", "m": "-2"}.items()
    },
    "x": (Number.of(3), Number.of(5), Number.of(2)),
    "word": "lamp",
    "echo": lambda text: text,
}


def filled(text):
    return Template(Source("t.md", text, 10), tuple(VALUES)).render(VALUES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$\frac{1}{{{ n }}}$", r"$\frac{1}{12}$"),
        (r"$\frac{{ k }}{{ n }}$", r"$\frac{7}{12}$"),
        (r"$\frac{{{k}}}{{{n}}}$", r"$\frac{7}{12}$"),
        (r"$\theta^{{ n }} x_{{n}}$", r"$\theta^{12} x_{12}$"),
        (
            r"$\frac{{a}}{{\theta}} e^{{ \mu }} \newcommand{#1}$ {{n}}",
            r"$\frac{{a}}{{\theta}} e^{{ \mu }} \newcommand{#1}$ 12",
        ),
        ("$$\\frac{%\n1}{2}$$ {{ n }}", "$$\\frac{%\n1}{2}$$ 12"),
        (r"{{ p }} is ${{ p }}$, {{ q }} is ${{ q }}$", r"9% is $9\%$, 1/3 is $\frac{1}{3}$"),
        (r"${{ n }} or ${{ p }} more", r"$12 or $9% more"),
        (r"{{ m }}, ${{ m }}^2$, $5 - {{ m }}$, $(x, {{ m }})$", r"−2, $(-2)^2$, $5 - (-2)$, $(x, -2)$"),
        ("{{ 1 - p }} {{ n - k }} {{ k / n }} {{ p * 200 }} {{ 0.1 + 0.2 }}", "91% 5 7/12 18 0.3"),
        ("{{ p | decimal }} {{ p | fraction }} {{ q | odds }} {{ q | round(2) }}", "0.09 9/100 1:3 0.33"),
        (
            "{{ x }}; {{ x | listed }}; {{ x[1] }}; {{ x | sum }}; {{ x | length }}",
            "3, 5, 2; 3, 5 and 2; 3; 10; 3",
        ),
        ("{% if k > 6 %}many{% else %}few{% endif %}\n\nnext", "many\n\nnext"),
        ("a\n{% for v in x %}\n- {{ loop.index }}: {{ v }}\n{% endfor %}\nb", "a\n- 1: 3\n- 2: 5\n- 3: 2\nb"),
        ("a\n<!-- {{ nothing }}\n-->\nb", "a\nb"),
        (r'{{ echo("$\theta_{{1}}$ }}") }}', r"$\theta_{{1}}$ }}"),
    ],
)
def test_placeholders_live_beside_latex(text, expected):
    assert filled(text) == expected


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a\n\n{{ wrod }}", r"line 12: wrod is not drawn\n.*\n +\^{4}\nDid you mean word"),
        ("${{ nn }}$", "nn is not drawn"),
        ("a\n{{ n + }}", "line 11: this cannot be read"),
        ('{{ echo("a) }}', "never closed"),
        ("{{ n }", "never closed"),
        ("{{ p | precent }}", "Did you mean percent"),
        ("{% if k %}", "endif"),
        ("{{ x[0] }}", "count from 1"),
        ("{{ q | percent }}", "exactly"),
        ("{{ n / 0 }}", "zero"),
        ("{{ word * 1000000000 }}", "not a number"),
        ("{{ 9 ** (9 ** 9) }}", "limit"),
        ("{{ word.__class__ }}", "cannot be worked out"),
        ("{{ word.center(1000000000) }}", "cannot be worked out"),
        ("{% include 'other.md' %}", "cannot be used"),
        ("{% for v in x %}" * 15 + "{% endfor %}" * 15, "limit"),
        ("{{ " + "(" * 2000 + "1" + ")" * 2000 + " }}", "nested"),
    ],
)
def test_a_mistaken_placeholder_gets_a_message(text, says):
    with pytest.raises(InputError, match=says):
        filled(text)
