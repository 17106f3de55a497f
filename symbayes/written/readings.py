"""One side of a written formula as trees, one for each way to read it."""

from collections import deque
from collections.abc import Collection, Hashable, Sequence

from symbayes.errors import InputError, Source
from symbayes.expr.tree import Node
from symbayes.parsing.tokens import Token, written_tokens
from symbayes.written.formula import WrittenGrammar
from symbayes.written.markup import without_markup
from symbayes.written.vocabulary import Vocabulary

_READINGS = 16


def readings(source: Source, tokens: Sequence[Token], vocabulary: Vocabulary, plain: bool) -> dict[Node, str]:
    """Each tree, likeliest first, with how its ambiguities were taken. Raises if the likeliest fails."""
    found: dict[Node, str] = {}
    waiting: deque[frozenset[Hashable]] = deque([frozenset()])
    seen = set(waiting)
    for _ in range(_READINGS):
        if not waiting:
            break
        reversals = waiting.popleft()
        grammar = WrittenGrammar(source, tokens, vocabulary, plain, reversals)
        try:
            found.setdefault(grammar.side(), "; ".join(_decisive(grammar.choices, reversals)))
        except InputError:
            if not reversals:
                raise
        others = [reversals | {choice} for choice in list(grammar.choices)[:_READINGS]]
        waiting.extend(other for other in others if other not in seen)
        seen.update(others)
    return found if len(found) > 1 else dict.fromkeys(found, "")


def formula_readings(text: str, names: Collection[str] = (), lists: Collection[str] = ()) -> list[Node]:
    """The readings of one formula that stands alone, in plain text or LaTeX, likeliest first.

    `names` are the symbols that it may use, and `lists` those of them that have elements.
    """
    source, vocabulary = Source("formula", text), Vocabulary()
    vocabulary.declare(names, lists)
    vocabulary.letters |= {name for name in names if len(name) == 1}
    tokens = without_markup(source, list(written_tokens(text, 0, len(text))), {}, plain=True)
    tokens = vocabulary.symbols(tokens, plain=True)
    vocabulary.learn(tokens, "")
    return list(readings(source, tokens, vocabulary, plain=True))


def _decisive(choices: dict[Hashable, str], reversals: frozenset[Hashable]) -> list[str]:
    said = (how for choice, how in choices.items() if choice in reversals or not reversals)
    return list(dict.fromkeys(said))[:3]
