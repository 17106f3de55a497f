"""The least sum of absolute deviations, whose kinks tie several unknowns together."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
import sympy
from scipy import optimize, sparse

from symbayes.engine.algebra.rearranging import expanded
from symbayes.engine.floats import Floats
from symbayes.errors import Refusal, Unsupported
from symbayes.expr.arithmetic import Value, real
from symbayes.expr.symbolic import Expr

Entries = Callable[[Expr], list[Value]]


def has_shared_kink(expr: Expr, unknowns: Sequence[Expr]) -> bool:
    return any(len(part.free_symbols & set(unknowns)) > 1 for part in expr.atoms(sympy.Abs))


def _rows(term: Expr, unknowns: Sequence[Expr], entries: Entries) -> Floats:
    """For each deviation in the term: its weight, its slope in each unknown, and its intercept."""
    weight, shape = term.as_independent(*unknowns, as_Add=False)
    inside = shape.function if isinstance(shape, sympy.Sum) else shape
    line = expanded(inside.args[0]) if isinstance(inside, sympy.Abs) else sympy.nan
    slopes = [line.diff(unknown) for unknown in unknowns]
    if line is sympy.nan or any(slope.has(*unknowns) for slope in slopes) or real(entries(weight)[0]) >= 0:
        cause = "absolute deviations are minimized only alone, with a known scale and no smooth prior"
        raise Unsupported(cause, "Give the scale a value, and the weights a Laplace prior or none.")
    columns = (-weight, *slopes, line.xreplace(dict.fromkeys(unknowns, sympy.S.Zero)))
    values = ([float(real(value)) for value in entries(column)] for column in columns)
    return np.column_stack(np.broadcast_arrays(*values))


def least_deviations(expr: Expr, unknowns: Sequence[Expr], entries: Entries) -> tuple[list[float], bool]:
    """A best point, by linear programming, and whether it is the only one."""
    rows = np.vstack([_rows(term, unknowns, entries) for term in sympy.Add.make_args(expr)])
    weights, slopes, intercepts, size = rows[:, 0], rows[:, 1:-1], rows[:, -1], len(unknowns)
    slack = sparse.identity(len(rows))
    equations = sparse.hstack([slopes, slack, -slack])
    bounds = [(None, None)] * size + [(0, None)] * (2 * len(rows))

    def tilted(tilt: Floats) -> Floats:
        found = optimize.linprog(
            np.r_[tilt, weights, weights], A_eq=equations, b_eq=-intercepts, bounds=bounds
        )
        if not found.success:
            raise Refusal(
                "the maximum is not unique: the data do not single out the unknowns", "Give more data."
            )
        return np.array(found.x[:size])

    # A corner that is the only minimum stays put when the objective is tilted a little either way.
    tilt = 1e-5 * weights.min() * np.sqrt(np.arange(2, size + 2))
    best, other = tilted(tilt), tilted(-tilt)
    return list(map(float, best)), bool(np.allclose(best, other, atol=1e-9))


def as_short_fraction(x: float) -> Fraction | None:
    fraction = Fraction(x).limit_denominator(10**5)
    return fraction if abs(fraction - x) < 1e-12 * (1 + abs(x)) else None
