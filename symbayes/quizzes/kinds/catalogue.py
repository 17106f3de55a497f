"""The functions that an exercise's text may call.

A kind of question takes a `Brief` and returns a `Part`. Its other parameters are what the author passes.
"""

from collections.abc import Callable, Mapping, Sequence

from symbayes.derivation import Item
from symbayes.quizzes.kinds.answers import ask
from symbayes.quizzes.kinds.choices import choose
from symbayes.quizzes.kinds.classification import classify
from symbayes.quizzes.kinds.displays import figure, table, working
from symbayes.quizzes.kinds.messages import build_message
from symbayes.quizzes.kinds.options import true_or_false
from symbayes.quizzes.kinds.plots import which_plot
from symbayes.quizzes.kinds.steps import wrong_step
from symbayes.quizzes.kinds.tables import fill_in
from symbayes.quizzes.kinds.written import derive, explain, prove
from symbayes.quizzes.paper import Part

_PARTS: Sequence[Callable[..., Part]] = (
    ask,
    choose,
    derive,
    prove,
    explain,
    true_or_false,
    fill_in,
    wrong_step,
    which_plot,
    build_message,
    classify,
)
_DISPLAYS: Sequence[Callable[..., Sequence[Item]]] = (figure, table, working)

PARTS: Mapping[str, Callable[..., Part]] = {function.__name__: function for function in _PARTS}
DISPLAYS: Mapping[str, Callable[..., Sequence[Item]]] = {
    function.__name__: function for function in _DISPLAYS
}
WITH_OWN_ANSWER = (explain, true_or_false)
