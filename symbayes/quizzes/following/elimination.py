"""The links that an author asks for with `follows`, where no rule gives one.

Both answers are derived in symbols. Solving the earlier for some of its symbols, and putting those into the
later, gives a formula; the simplest are the ones that a student would use.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

from symbayes import limits
from symbayes.errors import InputError, Refusal
from symbayes.expr import tree
from symbayes.expr.tree import Name, Node, Vector
from symbayes.model.problems import pose
from symbayes.model.structure import Model, Query
from symbayes.quizzes.following.filling import filled_link
from symbayes.quizzes.following.slots import Link, Slot
from symbayes.solving import Solver

_KEPT = 2
_MOST_TRIES = 20
_STATISTICS = ("sum", "mean", "count", "prod", "median")


def links_to(later: Slot, earlier: Sequence[Slot], letter: str) -> Iterator[Link]:
    """`earlier` are the blanks of the part with this letter. Raises InputError if there is no formula."""
    formulas = _formulas(later.problem.model, earlier[0].problem.query, later.problem.query)
    if not formulas:
        cause = f"this answer cannot be written as a formula in the answer to part {letter}"
        raise InputError(cause, "Leave out follows=.")
    symbols = {f"earlier_{place}": Name(slot.symbol) for place, slot in enumerate(earlier, 1)}
    for formula, atoms in formulas:
        yield from filled_link(
            later, earlier, tree.substitute(formula, {**dict(atoms), **symbols}), later.place
        )


@lru_cache(maxsize=256)
def _formulas(
    model: Model, earlier: Query, later: Query
) -> tuple[tuple[Node, tuple[tuple[str, Node], ...]], ...]:
    """Each with what its other names stand for."""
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
            trees = [[from_sympy(entry) for entry in found] for found in best[:_KEPT]]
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
