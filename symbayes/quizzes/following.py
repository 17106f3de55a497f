"""Follow-through: a later part's answer as a formula in an earlier part's.

Both are derived in symbols. Solving the earlier for some of its symbols, and putting those into the later,
gives such a formula; the simplest are the ones that a student would use.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

from symbayes import limits
from symbayes.derivation import flat
from symbayes.errors import InputError, Refusal
from symbayes.model.problems import pose
from symbayes.model.structure import Model, Query
from symbayes.notation import tree
from symbayes.notation.arithmetic import Undefined, as_floats
from symbayes.notation.build import number
from symbayes.notation.evaluate import Unknown, evaluate, known_values
from symbayes.notation.numbers import as_fraction
from symbayes.notation.plain import source
from symbayes.notation.tree import Name, Node, Vector
from symbayes.quizzes.key_schema import FollowThrough
from symbayes.quizzes.kinds.brief import Brief
from symbayes.quizzes.scene import Worked
from symbayes.solving import answer_to

_KEPT = 2
_MOST_TRIES = 20
_STATISTICS = ("sum", "mean", "count", "prod", "median")


def follow_through(brief: Brief, later: Worked, letters: str) -> tuple[FollowThrough, ...]:
    found: list[FollowThrough] = []
    for letter in letters.replace(",", " ").split():
        before, part = next((pair for pair in brief.earlier if pair[1].letter == letter), (None, None))
        if before is None or part is None:
            raise InputError(
                f"there is no earlier part {letter}", 'Name one by its letter, as in follows="a".'
            )
        if len(before.asked) != 1 or not part.blanks or not brief.numbers:
            raise InputError("only a number follows through, and only from a part made by ask")
        (earlier,) = before.asked
        formulas = _formulas(later.problem.model, earlier.problem.query, later.problem.query)
        if not formulas:
            cause = f"this answer cannot be written as a formula in the answer to part {letter}"
            raise InputError(cause, "Leave out follows=.")
        values = known_values({**earlier.problem.values, **later.problem.values})
        right = {f"earlier_{n}": as_fraction(blank.value) for n, blank in enumerate(part.blanks, 1)}
        for formula, atoms in formulas:
            try:
                filled = tree.substitute(
                    formula, {n: number(as_fraction(evaluate(a, values))) for n, a in atoms}
                )
                again = flat(as_floats(evaluate(filled, right)))
            except (Unknown, Undefined):
                continue
            # The formula is for the usual case, which a maximum on the boundary is not.
            if _same(again, [blank.value for blank in brief.numbers]):
                found.append(FollowThrough(part.label, source(filled)))
    return tuple(found)


def _same(first: Sequence[float], second: Sequence[float]) -> bool:
    return len(first) == len(second) and all(
        math.isclose(a, b, abs_tol=1e-12) for a, b in zip(first, second, strict=True)
    )


@lru_cache(maxsize=256)
def _formulas(
    model: Model, earlier: Query, later: Query
) -> tuple[tuple[Node, tuple[tuple[str, Node], ...]], ...]:
    """Each with what its other names stand for."""
    from symbayes.notation.symbolic import to_sympy
    from symbayes.notation.tidy import from_sympy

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
    match answer_to(pose(model, query)).exact:
        case None:
            raise Refusal("there is no formula")
        case Vector(entries) | tree.Dist(_, entries):
            return entries
        case exact:
            return [exact]


def _with_atoms(node: Node, atoms: dict[Node, str]) -> Node:
    """Each name, and each statistic of the data, as a plain symbol."""
    statistic = isinstance(node, tree.Call) and node.name in _STATISTICS
    if statistic or isinstance(node, Name | tree.Index | tree.Big):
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
