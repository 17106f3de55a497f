"""Follow-through formulas in symbols, which hold for every version of an exercise."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

from symbayes import limits
from symbayes.errors import InputError, Refusal, Source
from symbayes.expr import tree
from symbayes.expr.plain import source
from symbayes.expr.tree import Name, Node, Vector
from symbayes.model.problems import pose
from symbayes.model.queries import read_query
from symbayes.model.reading import read_model
from symbayes.model.structure import Model, Query
from symbayes.solving import Solver

_KEPT = 256
_SIMPLEST = 2
_MOST_TRIES = 20
_STATISTICS = ("sum", "mean", "count", "prod", "median")


class FollowThroughFormulas:
    """The versions of an exercise keep one, so each formula is derived once."""

    def __init__(self) -> None:
        keep = lru_cache(_KEPT)
        self.answer = keep(_general_answer)
        self.by_elimination = keep(_by_elimination)
        self._text = keep(_model_text)
        self._answer_in_text = keep(_answer_in_text)

    def answer_with(
        self, model: Model, statements: tuple[Node, ...], ask: Node, earlier: str | None = None
    ) -> Node | None:
        """The answer in symbols if the model had these statements, with the name `earlier` as `earlier_1`."""
        return self._answer_in_text(self._text(model, statements, earlier), ask, model.declared)


def _model_text(model: Model, statements: tuple[Node, ...], earlier: str | None) -> str:
    renamed: Mapping[str, Node] = {earlier: Name("earlier_1")} if earlier else {}
    lines = [source(tree.substitute(line, renamed)) for line in statements]
    return "\n".join([*lines, *(f"assume {source(line)}" for line in model.assumptions)])


def _answer_in_text(model: str, ask: Node, drawn: frozenset[str]) -> Node | None:
    try:
        return _general_answer(read_model(Source("model", model), tuple(drawn)), ask)
    except InputError:
        return None


def _general_answer(model: Model, ask: Node) -> Node | None:
    """The answer in symbols, if there is one. A version uses it only where it gives the confirmed answer."""
    try:
        query = read_query(model, Source("query", source(ask)))
        return Solver().unconfirmed_answer(pose(model, query)).exact
    except (InputError, Refusal):
        return None


def _by_elimination(
    model: Model, earlier: Query, later: Query
) -> tuple[tuple[Node, tuple[tuple[str, Node], ...]], ...]:
    """The simplest formulas for the later answer in the earlier, each with what its other names stand for.

    Both are derived in symbols. The earlier is solved for some of its symbols, which are put into the later.
    """
    from symbayes.expr.symbolic import to_sympy
    from symbayes.expr.tidy import from_sympy

    atoms: dict[Node, str] = {}
    try:
        with limits.time_limit(limits.SECONDS_PER_QUERY):
            given, wanted = (
                [to_sympy(_with_atoms(node, atoms)) for node in _in_symbols(model, query)]
                for query in (earlier, later)
            )
            best = sorted(dict.fromkeys(_eliminated(given, wanted)), key=lambda found: found.count_ops())
            trees = [[from_sympy(entry) for entry in found] for found in best[:_SIMPLEST]]
    except (Refusal, TimeoutError):
        return ()
    formulas = [Vector(tuple(entries)) if entries[1:] else entries[0] for entries in trees]
    return tuple(
        (f, tuple((n, atom) for atom, n in atoms.items() if n in tree.names_in(f))) for f in formulas
    )


def _in_symbols(model: Model, query: Query) -> Sequence[Node]:
    match Solver().answer(pose(model, query)).exact:
        case None:
            raise Refusal("there is no formula")
        case Vector(entries) | tree.Dist(_, entries):
            return entries
        case exact:
            return [exact]


def _with_atoms(node: Node, atoms: dict[Node, str]) -> Node:
    """Each name, and each statistic of the data, as a plain symbol."""
    statistic = isinstance(node, tree.Call) and node.name in _STATISTICS
    if statistic or isinstance(node, Name | tree.Index | tree.Reduction):
        return Name(atoms.setdefault(node, f"t_{len(atoms)}"))
    return tree.rebuilt(node, lambda child: _with_atoms(child, atoms))


def _eliminated(given: Sequence[Any], wanted: Sequence[Any]) -> Iterator[Any]:
    import sympy

    earlier = sympy.symbols(f"earlier_1:{len(given) + 1}")
    equations = [formula - symbol for formula, symbol in zip(given, earlier, strict=True)]
    for unknowns in islice(
        combinations(sorted(sympy.Tuple(*given).free_symbols, key=str), len(given)), _MOST_TRIES
    ):
        try:
            solutions = sympy.solve(equations, unknowns, dict=True, simplify=False, check=False)
        except NotImplementedError:
            continue
        if len(solutions) == 1:
            found = sympy.Tuple(*(sympy.factor(formula.subs(solutions[0])) for formula in wanted))
            if found.has(*earlier):
                yield found
