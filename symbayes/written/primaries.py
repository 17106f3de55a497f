"""The smallest operands: numbers, brackets, bars, fractions, matrices and cases."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbayes.expr.tree import (
    Add,
    Ask,
    Call,
    Constant,
    Div,
    IfElse,
    Index,
    Mul,
    Name,
    Node,
    Num,
    Pow,
    Reduction,
    Relation,
    Vector,
)
from symbayes.parsing.tokens import NOTHING, Token
from symbayes.written.calls import averaged, has_density_below, read_density_below, read_word
from symbayes.written.choices import ChoosingGrammar
from symbayes.written.operators import read_operator
from symbayes.written.series import listed_with_dots
from symbayes.written.symbols import ACCENTS, read_script, read_scripts

CASE_WORDS = ("if", "for", "when", "with", "otherwise", "else", "elsewhere", "o_w")


def read_primary(parser: ChoosingGrammar) -> Node:
    first, token = parser.position, parser.token
    if (chosen := _read_combinations(parser)) is not None:
        return chosen
    if token.kind == "number":
        return _read_numeral(parser)
    if token.kind == "word" or parser.at(*ACCENTS):
        return read_word(parser)
    if token.opens:
        return _read_bracketed(parser)
    if token.kind == "command":
        return _read_command(parser)
    if parser.accept("∞", "⊤", "..."):
        return Constant("inf" if token.text == "∞" else token.text, at=parser.since(first))
    if parser.at("Σ", "Π"):
        if (operated := read_operator(parser)) is not None:
            return operated
        parser.tokens[first] = token.as_("word", "Sigma" if token.text == "Σ" else "Pi")
        return read_word(parser)
    if parser.accept("√"):
        with parser.nested():
            return Call("sqrt", (read_primary(parser),), at=parser.since(first))
    if parser.accept("|", "‖"):
        return _read_between_bars(parser, token)
    if (operated := read_operator(parser)) is None:
        raise parser.unexpected()
    return operated


def _read_combinations(parser: ChoosingGrammar) -> Node | None:
    """ⁿCₖ, 10C7, (n − 1)C(k − 1), C^n_k and 10 choose 7."""
    first = parser.position
    if _at_scripted_c(parser):
        parser.take()
        scripts = tuple(filter(None, read_scripts(parser)))
        # Books differ on which of the two stands above.
        return Call("binomial", (Call("max", scripts), Call("min", scripts)), at=parser.since(first))
    if not _at_infix_combinations(parser) and not parser.accept("^", "_"):
        return None
    total = read_script(parser)
    if parser.token.text not in ("C", "choose", "nCr"):
        raise parser.error("this subscript or power belongs to nothing", "", first)
    parser.take()
    parser.accept("_")
    return Call("binomial", (total, read_script(parser)), at=parser.since(first))


def _at_scripted_c(parser: ChoosingGrammar) -> bool:
    if parser.token.text != "C" or not parser.peek().is_sign("^", "_") or parser.vocabulary.spelling("C"):
        return False
    end = _after_atom(parser, parser.position + 2)
    if not parser.tokens[end].is_sign("^", "_") or parser.tokens[end].text == parser.peek().text:
        return False
    scripts = [
        t.text for t in parser.tokens[parser.position + 2 : _after_atom(parser, end + 1)] if t.kind != "sign"
    ]
    are_counts = all(map(str.isdigit, scripts)) or sorted(scripts) == ["k", "n"]
    said = ("C is a binomial coefficient", "C is a name")
    return are_counts and parser.choose((parser.position, "C"), "n" in scripts, *said)


def _at_infix_combinations(parser: ChoosingGrammar) -> bool:
    if not parser.plain or not (parser.token.kind in ("number", "word") or parser.at("(")):
        return False
    place = _after_atom(parser, parser.position)
    if parser.tokens[place].kind != "word":
        return False
    word, before = parser.tokens[place], parser.peek(-1) if parser.position else NOTHING
    start = place + 1 + parser.tokens[place + 1].is_sign("_")
    chosen = parser.tokens[start]
    if not (chosen.kind in ("number", "word") or chosen.is_sign("(", "{")):
        return False
    if chosen.opens and any(token.is_sign(",") for token in parser.top_level(start)):
        return False
    if word.text in ("choose", "nCr") and word.kind == "word":
        # In n + 1 choose k - 1, the sums are what it joins.
        return not before.is_sign("+", "-") and not parser.tokens[_after_atom(parser, start)].is_sign(
            "+", "-"
        )
    if word.text != "C" or parser.vocabulary.spelling("C"):
        return False
    if parser.token.kind == chosen.kind == "number":
        return parser.token.text.isdigit() and chosen.text.isdigit()
    return not word.spaced and not chosen.spaced and start == place + 1


def _after_atom(parser: ChoosingGrammar, place: int) -> int:
    """The place after the token here, or after the bracket that opens here."""
    place = min(place, len(parser.tokens) - 1)
    end = parser.closing_of(place) if parser.tokens[place].opens else place
    return min(end + 1, len(parser.tokens) - 1)


def _read_numeral(parser: ChoosingGrammar) -> Node:
    """A number, which may begin odds (1:99 × 10) or a mixed number."""
    first, number = parser.position, parser.number()
    if parser.at(":") and parser.peek().kind == "number" and parser.peek(2).is_sign("*"):
        said = ("the ratio is a factor", "the colon divides the whole")
        if parser.choose(first, not parser.peek().spaced and not parser.peek(-2).is_sign("*"), *said):
            parser.take()
            return Div(number, parser.number(), at=parser.since(first))
    over_whole_numbers = parser.at("frac") and parser.peek(2).text.isdigit() and parser.peek(5).text.isdigit()
    is_fraction = over_whole_numbers and parser.peek(3).is_sign("}") and parser.peek(6).is_sign("}")
    if is_fraction and not number.text and parser.choose(first, False, "a mixed number", "a product"):
        return Add((number, _read_command(parser)), at=parser.since(first))
    return number


def _read_between_bars(parser: ChoosingGrammar, bar: Token) -> Node:
    first, in_norm = parser.position - 1, parser.in_norm
    parser.in_norm |= bar.text == "‖"
    with parser.nested(bar_ends=parser.bar_ends or bar.text == "|"):
        inside = parser.sum()
    parser.in_norm = in_norm
    if not parser.accept(bar.text):
        raise parser.error(f"this {bar.text} is never closed", f"Add the matching {bar.text}.", first)
    return Call("abs" if bar.text == "|" else "norm", (inside,), at=parser.since(first))


def _read_bracketed(parser: ChoosingGrammar) -> Node:
    first, opening, in_norm = parser.position, parser.take(), parser.in_norm
    parser.in_norm = False
    with parser.nested(bar_ends=False):
        items = listed_with_dots(parser.listed(parser.expression))
    parser.in_norm = in_norm
    if not (len(items) == 2 and parser.tokens[first - 1].is_sign("∈") and parser.accept(")", "]")):
        parser.close(opening)
    if items[1:]:
        return Vector(items, at=parser.since(first))
    if isinstance(items[0], Relation) and opening.text == "[":
        return Call("indicator", items, at=parser.since(first))
    return items[0]


def _read_command(parser: ChoosingGrammar) -> Node:
    first, name = parser.position, parser.token.text
    if name in ("cases", "matrix", "vmatrix"):
        return _read_grid(parser)
    if name not in ("frac", "binom", "sqrt", "root", "abs", "norm", "floor", "ceil", "angle"):
        raise parser.unexpected()
    parser.take()
    if name == "angle":
        inside = _read_bracketed(parser)
        if has_density_below(parser, parser.position):
            return replace(averaged(inside, read_density_below(parser)), at=parser.since(first))
        paired = isinstance(inside, Vector) and len(inside.items) == 2
        return Call("dot", inside.items) if isinstance(inside, Vector) and paired else Ask("E", (inside,))
    one = parser.group()
    if name not in ("frac", "binom", "root"):
        return Call(name, (one,), at=parser.since(first))
    other = _read_bracketed(parser) if name == "binom" else parser.group()
    if name == "root":
        return Pow(other, Div(Num(Fraction(1)), one), at=parser.since(first))
    if name == "frac":
        return Div(one, other, at=parser.since(first))
    return replace(binomial_coefficient(parser, one, other), at=parser.since(first))


def binomial_coefficient(parser: ChoosingGrammar, total: Node, chosen: Node) -> Node:
    """A binomial coefficient, or a multinomial one if several counts were listed."""
    index = Name("j")
    listed = any(
        token.is_sign("...") for token in parser.tokens[max(0, parser.position - 12) : parser.position]
    )
    if isinstance(chosen, Vector):
        below: Node = Mul(tuple(Call("factorial", (count,)) for count in chosen.items))
    elif listed and isinstance(chosen, Name):
        below = Reduction("prod", Call("factorial", (Index(chosen, (index,)),)), index)
    else:
        return Call("binomial", (total, chosen))
    return Div(Call("factorial", (total,)), below)


def _read_grid(parser: ChoosingGrammar) -> Node:
    first, kind, opening = parser.position, parser.take().text, parser.take()
    rows = []
    with parser.nested(bar_ends=False):
        while not parser.at("}"):
            rows.append(_read_case(parser) if kind == "cases" else _read_cells(parser))
            if not parser.accept("row"):
                break
    parser.close(opening)
    if not rows:
        raise parser.error(f"this {kind} is empty", "", first)
    if kind == "cases":
        node = rows[-1][0]
        for row in reversed(rows[:-1]):
            if len(row) < 2:
                raise parser.error("a case has no condition", "Put it after &.", first)
            node = IfElse(row[0], row[1], node, at=parser.since(first))
        return node
    items: Sequence[Node] = [Vector(row) if row[1:] else row[0] for row in rows] if rows[1:] else rows[0]
    grid = Vector(listed_with_dots(items), at=parser.since(first))
    return Call("det", (grid,), at=grid.at) if kind == "vmatrix" else grid


def _read_cells(parser: ChoosingGrammar) -> tuple[Node, ...]:
    cells = [parser.expression()]
    while parser.accept("&"):
        cells.append(parser.expression())
    return tuple(cells)


def _read_case(parser: ChoosingGrammar) -> tuple[Node, ...]:
    """A value, and its condition unless that is "otherwise"."""
    value = parser.sum()
    _skip_case_words(parser)
    condition = () if parser.at("row", "}") else (parser.expression(),)
    _skip_case_words(parser)
    return (value, *condition)


def _skip_case_words(parser: ChoosingGrammar) -> None:
    while parser.at("&", ",", ".", ";") or parser.token.text in CASE_WORDS:
        parser.take()
