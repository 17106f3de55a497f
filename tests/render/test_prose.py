from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes.render import prose

PIECES = [
    "Word",
    "a",
    " ",
    "  ",
    "\n",
    "1",
    "1. ",
    ".",
    ")",
    "- ",
    "=",
    "$",
    "$x_1$",
    "$a|b$",
    "$*y*$",
    r"$\{$",
    "\\",
    "*",
    "\t",
]


def shape(nodes):
    return [(node.type, shape(node.children) or node.content) for node in nodes]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map(lambda pieces: "A" + "".join(pieces)))
def test_the_quick_way_gives_what_the_parser_does(text):
    quick = shape(prose.blocks(text)), shape(prose.phrase(text))
    with patch.object(prose, "_words_and_math", lambda text: None):
        assert quick == (shape(prose.blocks(text)), shape(prose.phrase(text)))
