"""Symbols with their accents, subscripts and primes."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symbayes.expr.tree import (
    Call,
    Constant,
    Index,
    Name,
    Node,
    Num,
    Pow,
    Relation,
    Vector,
)
from symbayes.parsing.tokens import Token
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.lexicon import CONSTANT_TERMS, INFINITIES, QUANTITIES
from symbayes.written.series import listed_with_dots

ACCENTS = ("hat", "bar", "tilde")
_AFTER_AN_EVENT = (")", "]", "\\}", "|", ",", "and", "or")
_SPELT_SIGNS = {"+": "plus", "-": "minus", "*": "star", "'": "prime", "|": "given", "∞": "inf"}


def read_symbol(parser: ChoosingGrammar) -> Node:
    """A letter or word with all that makes it a name, but not its power."""
    first = parser.position
    node = _read_accented(parser) if parser.at(*ACCENTS) else Name(parser.take().text)
    depth = parser.depth
    while (marked := _read_mark(parser, node)) is not None:
        node = marked
        parser.deeper()
    parser.depth = depth
    return replace(node, at=parser.since(first))


def resolve_symbol(parser: ChoosingGrammar, node: Node) -> Node:
    """A finished symbol as the model spells it, or as the constant that it is."""
    if isinstance(node, Index):
        return replace(node, base=_declared(parser, node.base))
    if not isinstance(node, Name) or parser.vocabulary.spelling(node.text):
        return _declared(parser, node)
    word, known = node.text, parser.vocabulary
    if (word == "pi" and not known.pi_varies) or (word in ("e", "I") and word not in known.defined):
        return Constant(word, at=node.at)
    if word in INFINITIES or word in CONSTANT_TERMS:
        return Constant("inf" if word in INFINITIES else "const", at=node.at)
    if word[:2] == "I_" and word[2:] in ("n", "p", "d", "m", "k", "N", "D") and "I" not in known.indexed:
        return Constant("I", at=node.at)
    return node


def _declared(parser: ChoosingGrammar, node: Node) -> Node:
    spelling = parser.vocabulary.spelling(node.text) if isinstance(node, Name) else None
    return Name(spelling, at=node.at) if spelling else node


def _read_accented(parser: ChoosingGrammar) -> Node:
    first, accent = parser.position, parser.take().text
    if parser.peek().kind == "word" and parser.peek(2).text == "}":
        inside: Node = Name(parser.peek().text)
        parser.position += 3
    else:
        inside = parser.group()
    return _with_accent(parser, inside, accent, first)


def _with_accent(parser: ChoosingGrammar, node: Node, accent: str, first: int) -> Node:
    match node:
        case Name(text):
            stem, *suffixes = text.split("_")
            name = "_".join([stem, accent, *suffixes])
            if accent != "bar" or (parser.vocabulary.spelling(name) and _bar_is_name(parser, name, text)):
                return Name(name)
        case Pow(Name() as base, exponent) if accent != "bar":
            return Pow(_with_accent(parser, base, accent, first), exponent)
        case Index(base, indices) if accent != "bar":
            return Index(_with_accent(parser, base, accent, first), indices)
    if accent != "bar":
        raise parser.error(f"a {accent} over a whole formula has no fixed meaning", "Give it a name.", first)
    return Call("mean", (_declared(parser, node),))


def _bar_is_name(parser: ChoosingGrammar, name: str, under: str) -> bool:
    said = (f"{name} is the model's name", f"the bar is the mean of {under}")
    return under not in parser.vocabulary.indexed or parser.choose(name, True, *said)


def _read_mark(parser: ChoosingGrammar, node: Node) -> Node | None:
    """The symbol with its next subscript or mark, if it has one."""
    first = parser.position
    if parser.accept("_"):
        return _read_subscript(parser, node, first)
    if parser.at("^") and (numbered := _read_number_above(parser, node)):
        return numbered
    if isinstance(node, Call | Pow):
        return None
    if parser.at("^"):
        if subscript_follows_power(parser):
            return node
        return _read_mark_above(parser, node)
    stuck = not parser.token.spaced
    if parser.at("+", "-", "*") and (
        parser.peek().text in _AFTER_AN_EVENT or (stuck and parser.peek().text == "")
    ):
        return _suffixed(node, _SPELT_SIGNS[parser.take().text])
    if (
        parser.plain
        and parser.at("[")
        and stuck
        and parser.peek().text in parser.vocabulary.indices
        and parser.peek(-1).text not in QUANTITIES.keys() - {"p"}
    ):
        return Index(node, (parser.group(),))
    return None


def subscript_follows_power(parser: ChoosingGrammar) -> bool:
    """σ^2_0 is σ_0^2, and is rewritten so."""
    power = parser.position + 1
    end = (parser.closing_of(power) if parser.tokens[power].opens else power) + 1
    letter = parser.plain and parser.tokens[power].kind == "word" and parser.tokens[power].text != "T"
    if end + 1 >= len(parser.tokens) or not parser.tokens[end].is_sign("_") or letter:
        return False
    last = (parser.closing_of(end + 1) if parser.tokens[end + 1].opens else end + 1) + 1
    if parser.tokens[end + 1].kind == "end" or parser.tokens[power].is_sign("∑", "Σ"):
        return False
    parser.tokens[parser.position : last] = [*parser.tokens[end:last], *parser.tokens[parser.position : end]]
    return True


def _read_mark_above(parser: ChoosingGrammar, node: Node) -> Node | None:
    start = parser.position + 1
    braced = parser.tokens[start].is_sign("{")
    end = parser.closing_of(start) + 1 if braced else start + 1
    above = parser.tokens[start + 1 : end - 1] if braced else parser.tokens[start:end]
    texts = [token.text for token in above]
    lone_sign = braced or parser.peek(2).text in (*_AFTER_AN_EVENT, "")
    marked: Node
    if texts == ["*"] or (texts in (["+"], ["-"]) and lone_sign):
        marked = _suffixed(node, _SPELT_SIGNS[texts[0]])
    elif set(texts) == {"'"}:
        parser.tokens[parser.position : end] = above
        return None
    elif len(texts) == 1 and texts[0].lower() in (
        "map",
        "mle",
        "ml",
        "ols",
        "new",
        "old",
        "ridge",
        "post",
    ):
        marked = _suffixed(node, texts[0])
    elif texts[::2] == ["(", ")"] and len(texts) == 3 and _is_index(parser, texts[1]):
        marked = Index(node, (Name(texts[1]),))
    else:
        return None
    parser.position = end
    return marked


def _read_number_above(parser: ChoosingGrammar, node: Node) -> Node | None:
    """x^{(1)} is an observation, and μ^{(1)} and θ^{(t+1)} are names."""
    if not (parser.peek().is_sign("{") and parser.peek(2).is_sign("(")):
        return None
    end = parser.closing_of(parser.position + 1) + 1
    above = parser.tokens[parser.position + 3 : end - 2]
    said = "".join(token.text for token in above)
    if not re.fullmatch(r"\d|[nN]|t(?:[-+]1)?", said) or not parser.tokens[end - 2].is_sign(")"):
        return None
    sample = isinstance(node, Name) and node.text in parser.vocabulary.indexed and "t" not in said
    if not parser.choose("^()", sample or said not in "nN", "^(…) is a number or a stage", "^(…) is a power"):
        return None
    parser.position = end
    if sample:
        return Index(node, (Num(Fraction(said)) if said.isdigit() else Name(said),))
    if isinstance(node, Call):
        return replace(node, args=(_suffixed(node.args[0], _joined(above)),))
    return _suffixed(node, _joined(above))


def _is_index(parser: ChoosingGrammar, word: str) -> bool:
    return word in ("i", "j") or word in parser.bound


def read_scripts(parser: ChoosingGrammar) -> tuple[Node | None, Node | None]:
    """The limits below and above an operator, in either order."""
    below = above = None
    of_an_integral = parser.peek(-1).is_sign("∫")
    while parser.at("_", "^"):
        if parser.take().text == "^":
            split_digits(parser, usually=of_an_integral)
            above = read_script(parser)
            continue
        below = read_script(parser)
        if parser.accept("="):
            below = Relation((below, read_script(parser)), ("=",))
    return below, above


def split_digits(parser: ChoosingGrammar, usually: bool) -> None:
    """TeX raises only the 1 of ^12x, though its author may mean the 12."""
    number = parser.token
    if parser.plain or number.kind != "number" or not re.fullmatch(r"\d[1-9]\d*", number.text):
        return
    if parser.choose(number.start, usually, f"only {number.text[0]} is raised", f"{number.text} is raised"):
        parser.tokens[parser.position : parser.position + 1] = [
            number._replace(text=number.text[0]),
            number._replace(text=number.text[1:]),
        ]


def read_script(parser: ChoosingGrammar) -> Node:
    """One bracket, symbol or number."""
    with parser.nested(bar_ends=False):
        if not parser.token.opens:
            return parser.signed(partial(read_atom, parser))
        opening = parser.take()
        items = listed_with_dots(parser.listed(parser.expression))
    parser.close(opening)
    return Vector(items) if items[1:] else items[0]


def read_atom(parser: ChoosingGrammar) -> Node:
    if parser.token.kind == "word":
        return resolve_symbol(parser, Name(parser.take().text, at=parser.since(parser.position - 1)))
    return parser.number() if parser.token.kind == "number" else parser.primary()


def take_script(parser: ChoosingGrammar) -> list[Token]:
    """Take a subscript, without reading it."""
    start = parser.position
    if not parser.token.is_sign("{", "("):
        return [parser.take()]
    parser.position = parser.closing_of(start) + 1
    return parser.tokens[start + 1 : parser.position - 1]


def _read_subscript(parser: ChoosingGrammar, node: Node, first: int) -> Node:
    start, below = parser.position, take_script(parser)
    texts = [token.text for token in below if not token.is_sign("{", "}")]
    if texts == ["ij"] or texts == ["ji"]:
        return Index(node, tuple(map(Name, texts[0])))
    if isinstance(node, Name) and texts in (["bar"], ["hat"], ["tilde"]):
        return _with_accent(parser, node, texts[0], first)
    if isinstance(node, Call) and isinstance(node.args[0], Name):
        # The mean of the first n is the mean; any other subscript picks a sample.
        sample = node.args[0] if texts in (["n"], ["N"]) else Name(f"{node.args[0].text}_{_joined(below)}")
        return replace(node, args=(_declared(parser, sample),))
    if isinstance(node, Pow):
        return replace(node, base=_suffixed(node.base, _joined(below)))
    if not isinstance(node, Name):
        raise parser.error(
            "this subscript cannot be followed", "Put both subscripts in one pair of braces.", first
        )
    if texts[:2] == ["1", ":"] and texts[2:] in (["n"], ["N"]):
        return node
    if texts in (["(", "n", ")"], ["(", "1", ")"]):
        return Call("max" if texts[1] == "n" else "min", (node,))
    name = f"{node.text}_{_joined(below)}"
    if parser.vocabulary.spelling(name) or name in parser.vocabulary.tagged:
        return Name(name)
    return _element(parser, node, start, below) or Name(name)


def _element(parser: ChoosingGrammar, base: Name, start: int, below: list[Token]) -> Index | None:
    """x_i is an element of x, while μ_0 and a_n are names."""
    texts, known = [token.text for token in below], parser.vocabulary
    if len(texts) == 2 and _is_index(parser, texts[0]) and f"{base.text}_{texts[1]}" in known.tagged:
        return _tagged_element(parser, base, texts[::-1])
    if any(len(token.text) > 1 for token in below if token.kind == "word") or not below:
        return _tagged_element(parser, base, texts)
    if len(texts) > 2 and not any(map(partial(_is_index, parser), texts)) and all(map(str.isalpha, texts)):
        return None
    runs = any(map(partial(_is_index, parser), texts))
    counts = all(text in known.indices | {"n", "N", "+", "-", ","} or text.isdigit() for text in texts)
    counts |= any(token.is_sign("...") for token in parser.tokens[max(0, start - 12) : start])
    if not runs and not (base.text in known.indexed and counts and texts != ["0"]):
        return None
    if (texts[0] == "0" and texts[1:]) or (
        texts[0] == "n" and "n" not in parser.bound and texts[1:2] not in ([], ["+"], ["-"])
    ):
        return _tagged_element(parser, base, texts)
    if all(token.kind in ("word", "number") for token in below):
        return Index(
            base, tuple(Num(Fraction(t.text[:9])) if t.text.isdigit() else Name(t.text) for t in below)
        )
    end, parser.position = parser.position, start + 1
    with parser.nested():
        indices = parser.listed(parser.sum)
    if parser.position != end - 1:
        raise parser.unexpected()
    parser.position = end
    return Index(base, indices)


def _tagged_element(parser: ChoosingGrammar, base: Name, texts: list[str]) -> Index | None:
    """α_{0j} is element j of α_0."""
    tags = [text for text in texts[:-1] if text != ","]
    if tags and _is_index(parser, texts[-1]):
        return Index(Name("_".join([base.text, *tags])), (Name(texts[-1]),))
    return None


def read_primes(parser: ChoosingGrammar, node: Node) -> Node:
    """With primes that are part of the name, as in a′; X′X is a transpose."""
    while parser.at("'") and isinstance(node, Name | Index):
        after = parser.peek()
        multiplies = after.kind == "word" or after.is_sign("(", *ACCENTS)
        parser.take()
        parser.deeper()
        if multiplies and parser.choose(
            "′", parser.primes_transpose, "′ is a transpose", "′ is part of a name"
        ):
            return Call("transpose", (resolve_symbol(parser, node),), at=node.at)
        node = _suffixed(node, "prime")
        node = _read_mark(parser, node) or node if parser.at("_") else node
    return resolve_symbol(parser, node)


def _suffixed(node: Node, suffix: str) -> Node:
    if isinstance(node, Index):
        return replace(node, base=_suffixed(node.base, suffix))
    return Name(f"{node.text}_{suffix}", at=node.at) if isinstance(node, Name) else node


def _joined(subscript: list[Token]) -> str:
    """A subscript as the end of a name: letters run together, and anything else is set apart."""
    parts = [""]
    for token in subscript:
        if token.kind in ("word", "number") and (len(token.text) == 1 or not parts[-1]):
            parts[-1] += token.text.replace(".", "_").replace("%", "")
        elif not token.is_sign("{", "}", ".", "(", ")"):
            parts += [_SPELT_SIGNS.get(token.text, token.text if token.text.isalnum() else ""), ""]
    return "_".join(part for part in parts if part)
