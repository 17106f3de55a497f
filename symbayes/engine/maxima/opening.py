"""From a model to its log-likelihood or log-posterior, with the steps that lead there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import sympy

from symbayes.derivation import Item, Role, Step
from symbayes.engine.board import Board
from symbayes.engine.maxima import logs
from symbayes.engine.maxima.algebra import factored, size_of, slope_of
from symbayes.engine.maxima.confines import (
    limits_of,
    positive_arguments,
    set_by_the_data,
    signs_inside,
    straightened,
)
from symbayes.engine.maxima.density import Density
from symbayes.engine.maxima.gathering import gathered_terms
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.maxima.signs import Fact, Signs, linear_parts
from symbayes.engine.maxima.symbols import Symbols, unused_name
from symbayes.errors import Refusal, in_prose
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Query
from symbayes.notation import tree
from symbayes.notation.build import ONE, TWO, add, call, mul, rational
from symbayes.notation.latex import math
from symbayes.notation.plain import unicode
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Apply, Index, Name, Node, names_in

CONST = tree.Constant("const")


@dataclass(frozen=True)
class Opening:
    items: tuple[Item, ...]
    objective: Objective

    @property
    def before_the_log(self) -> tuple[Item, ...] | None:
        """All that is needed where a ratio takes the place of the derivative."""
        objective = self.objective
        if objective.height is None or objective.whole != set(objective.unknowns):
            return None
        return tuple(
            takewhile(lambda item: not (isinstance(item, Step) and item.left == objective.head), self.items)
        )


def opening(model: Model, query: Query, density: Density) -> Opening:
    names, board = density.unknowns, Board()
    symbols = Symbols(model, query, names)
    entries = [entry for name in names for entry in density.entries(name)]
    plain = [symbols(entry) for entry in entries]
    limits, assumed = straightened(symbols, limits_of(symbols, density, plain), plain)
    signs = signs_inside(symbols, limits, plain, whole=_whole(symbols, plain))
    stretch = _stretch(symbols, query, signs) if query.kind == "map" else None
    density = replace(density, why=density.why + set_by_the_data(symbols, limits, plain, signs))
    head, height = name_it(board, model, query, density, stretch)
    terms = logs.log_terms(density.formula) + logs.log_terms(stretch or ONE)
    board.then("=", add(logs.total(terms), *[CONST] * (not density.is_exact)), "a product becomes a sum")
    squares = _squares(symbols, query)
    unknowns = tuple(squares[symbol].base if symbol in squares else symbol for symbol in plain)
    exprs = [symbols(term.node).xreplace(squares) for term in terms]
    limits = [_squared(limit, squares) for limit in limits]
    whole = _whole(symbols, plain)
    gathered = gathered_terms(exprs, unknowns, signs_inside(symbols, limits, unknowns, whole), symbols)
    limits += positive_arguments(gathered, unknowns)
    noun = "likelihood" if query.kind != "map" else "posterior density"
    objective = Objective(
        head,
        height,
        noun,
        gathered,
        unknowns,
        whole,
        tuple(limits),
        signs_inside(symbols, limits, unknowns, whole),
        symbols,
        assumed,
    )
    shown = objective.total(gathered)
    if size_of(sympy.Add(*exprs) - sympy.Add(*gathered)) > 1:
        board.then("=", add(shown, CONST), f"gather the terms in {objective.names(unknowns)}")
    return Opening(tuple(board.items), objective)


def _whole(symbols: Symbols, unknowns: Sequence[Expr]) -> frozenset[Expr]:
    return frozenset(u for u in unknowns if domain_of(symbols.model, names_in(symbols.show(u))[0]).whole)


def name_it(
    board: Board, model: Model, query: Query, density: Density, stretch: Node | None
) -> tuple[Apply, Apply | None]:
    """Write the likelihood or the posterior, and start the line that takes its log."""
    args = tuple(map(Name, density.unknowns))
    if query.kind != "map":
        height, head = (Apply(unused_name(model, letter), args) for letter in ("L", "ell"))
        board.start(height, "=", density.name, "the likelihood", Role.DEFINITION)
        board.then("=" if density.is_exact else "∝", density.formula, density.why)
        board.start(head, "=", call("log", height), "the log peaks at the same place", Role.DEFINITION)
        return head, height
    flat = [math(Name(name)) for name in density.unknowns if name not in model.variables]
    rule = "Bayes' rule" + (f", with a flat prior on {in_prose(flat)}" if flat else "")
    board.start(tree.Ask("p", args, density.given), "∝", density.name, rule)
    board.then("=" if density.is_exact else "∝", density.formula, density.why)
    head, product = Apply(unused_name(model, "g"), args), density.name
    if stretch is not None:
        scale = in_prose(map(math, query.targets))
        board.note(
            f"A density is probability per unit length, so on the scale of {scale} it is multiplied by the "
            f"Jacobian, {math(stretch)}. That moves the peak."
        )
        product = mul(product, stretch, spaced=True)
    board.start(head, "=", call("log", product), "the log peaks at the same place", Role.DEFINITION)
    return head, None


def _stretch(symbols: Symbols, query: Query, signs: Signs) -> Node | None:
    """The size of the Jacobian from the targets back to the unknowns, unless they are the same."""
    changed = [target for target in query.targets if not isinstance(target, Name | Index)]
    if not changed:
        return None
    unknowns = [symbols(Name(name)) for name in symbols.unknown_names]
    if len(unknowns) != len(query.targets):
        cause = f"the mode of {unicode(changed[0])} needs a change of scale for every unknown in it"
        raise Refusal(cause, "List as many targets as they have unknowns.", changed[0].at)
    rates = sympy.Matrix([[slope_of(symbols(target), u) for u in unknowns] for target in query.targets])
    jacobian = factored(rates.det(method="berkowitz"))
    if not (direction := signs.direction(jacobian)):
        cause = f"{unicode(changed[0])} is not a one-to-one change of scale here"
        raise Refusal(cause, "Narrow the range with `assume`.", changed[0].at)
    symbols.show.signs = signs
    return symbols.show(direction / jacobian)


def _squares(symbols: Symbols, query: Query) -> dict[Expr, Expr]:
    """Where σ² is asked for, it is the variable, and σ is its root."""
    found = {}
    for target in query.targets:
        match target:
            case tree.Pow(Name(name) as base, exponent) if (
                exponent == TWO and sum(name in names_in(t) for t in query.targets) == 1
            ):
                domain = domain_of(symbols.model, name)
                if rational(domain.low) == 0 and not domain.whole and rational(domain.high) is None:
                    found[symbols(base)] = sympy.sqrt(symbols.stand_in(target, name))
    return found


def _squared(limit: Fact, squares: Mapping[Expr, Expr]) -> Fact:
    for root, value in squares.items():
        if (line := linear_parts(limit.expr, root)) and line[0].is_number:
            return Fact(sympy.sign(line[0]) * (value**2 - (line[1] / line[0]) ** 2), limit.strict)
    return Fact(limit.expr.xreplace(squares), limit.strict)
