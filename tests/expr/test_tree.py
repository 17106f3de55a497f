import pickle
from dataclasses import replace
from fractions import Fraction

from symbayes.expr.latex import latex
from symbayes.expr.tree import Add, Mul, Name, Num, names_in, substitute

A, B = Name("a"), Name("b")


def test_equal_nodes_keep_their_own_spelling():
    fraction, decimal = Num(Fraction(1, 2)), Num(Fraction(1, 2), "0.50")
    tight, spaced = Mul((fraction, A)), Mul((decimal, A), spaced=True)
    assert tight == spaced
    assert hash(tight) == hash(spaced)
    assert latex(tight) == r"\frac{1}{2}\,a"
    assert latex(spaced) == r"0.50 \cdot a"


def test_substitution_shares_what_it_leaves_alone():
    product = Mul((A, Num(Fraction(1, 2))))
    total = Add((product, B))
    assert substitute(total, {"c": A}) is total
    assert substitute(total, {"b": A}).terms[0] is product


def test_a_changed_copy_forgets_what_was_known():
    total = Add((A, B))
    assert (names_in(total), latex(total), total in {total}) == (("a", "b"), "a + b", True)
    changed = replace(total, terms=(B, B))
    assert (names_in(changed), latex(changed), changed in {Add((B, B))}) == (("b",), "b + b", True)


def test_a_hash_is_not_sent_to_another_process():
    total = Add((A, B))
    before = pickle.dumps(total)
    hash(total)
    assert pickle.dumps(total) == before
    assert pickle.loads(before) == total
