"""The Normal posterior of a vector, by completing the square."""

from dataclasses import dataclass
from functools import lru_cache

from symbayes.derivation import Item, Role
from symbayes.engine.board import Board
from symbayes.engine.maxima.logs import term_of
from symbayes.engine.maxima.opening import CONST
from symbayes.engine.maxima.symbols import unused_name
from symbayes.engine.regression.gaussian import draw_of
from symbayes.engine.regression.losses import loss_of, stacked
from symbayes.engine.regression.matrices import IDENTITY, inverted, transposed
from symbayes.model.structure import Model, Query, Variable
from symbayes.notation import tree
from symbayes.notation.build import ONE, TWO, ZERO, add, mul, neg, rational, sub, terms_of
from symbayes.notation.tree import Ask, Big, Call, Dist, Index, Name, Node, Vector, names_in


@dataclass(frozen=True)
class Belief:
    """The unknown is Normal with this `mean` and `covariance`: names that `definitions` explain in turn."""

    items: tuple[Item, ...]
    unknown: Name
    precision: Name
    shift: Name
    mean: Name
    covariance: Name
    definitions: tuple[tuple[Name, Node], ...]

    def written_out(self, node: Node) -> Node:
        for name, meaning in reversed(self.definitions):
            node = tree.substitute(node, {name.text: meaning})
        return mul(*node.factors) if isinstance(node, tree.Mul) else node


def split_linear(node: Node, unknown: Name) -> tuple[Node, Node] | None:
    """The one term that holds the unknown, and the rest."""
    holding = [term for term in terms_of(node) if unknown.text in names_in(term)]
    return (
        (holding[0], add(*(term for term in terms_of(node) if term not in holding)))
        if len(holding) == 1
        else None
    )


def row_of(term: Node, unknown: Name) -> Node | None:
    """x, in xᵀw."""
    if isinstance(term, Call) and term.name == "dot" and unknown in term.args:
        return next((side for side in term.args if unknown.text not in names_in(side)), None)
    return None


def _is_zero(node: Node) -> bool:
    return all(map(_is_zero, node.items)) if isinstance(node, Vector) else rational(node) == 0


def _over(variance: Node, node: Node) -> Node:
    return ZERO if _is_zero(node) else mul(term_of(variance).inverse().node, node)


def _share(model: Model, variable: Variable, unknown: Name) -> tuple[Node, Node] | None:
    """What one variable adds to the precision A and the shift b, in ½ wᵀAw − bᵀw."""
    assert isinstance(variable.distribution, Dist)
    (mean, spread), index, name = variable.distribution.args, variable.index, Name(variable.name)
    is_scalar = variable.distribution.family == "Normal"
    if index in names_in(spread):
        return None
    if name == unknown:
        if not is_scalar:
            return (
                None if index else (inverted(spread), ZERO if _is_zero(mean) else mul(inverted(spread), mean))
            )
        centre = stacked(mean, index or "")
        is_list = index in names_in(mean) or _is_zero(mean)
        return (_over(spread, IDENTITY), _over(spread, centre)) if centre and is_list else None
    if (parts := split_linear(mean, unknown)) is None:
        return None
    (term, offset), row = parts, row_of(parts[0], unknown)
    if not is_scalar:
        return _vector_share(model, variable, term, offset, unknown)
    if (seen := stacked(sub(draw_of(variable), offset), index or "")) is None:
        return None
    if index and term == Index(unknown, (Name(index),)):
        return _over(spread, IDENTITY), _over(spread, seen)
    if index and isinstance(row, Index) and row.indices == (Name(index),):
        return _over(spread, mul(transposed(row.base), row.base)), _over(
            spread, mul(transposed(row.base), seen)
        )
    return (
        (_over(spread, mul(row, transposed(row))), _over(spread, mul(seen, row)))
        if row and not index
        else None
    )


def _vector_share(
    model: Model, variable: Variable, term: Node, offset: Node, unknown: Name
) -> tuple[Node, Node] | None:
    assert isinstance(variable.distribution, Dist)
    weight, seen = inverted(variable.distribution.args[1]), sub(draw_of(variable), offset)
    if variable.index:
        count = Name(model.counts[variable.index])
        summed = Big("sum", seen, Name(variable.index), ONE, count)
        return (mul(count, weight), mul(weight, summed)) if term == unknown else None
    if term == unknown:
        return weight, mul(weight, seen)
    rows = (
        term.factors[0]
        if isinstance(term, tree.Mul) and term.factors[1:] == (unknown,)
        else row_of(term, unknown)
    )
    return (mul(transposed(rows), weight, rows), mul(transposed(rows), weight, seen)) if rows else None


def _average(model: Model, variables: list[Variable], unknown: Name) -> Node | None:
    """With one sample around the unknown and no prior, the covariance cancels."""
    match variables:
        case [Variable(_, str(index), Dist(_, (mean, _))) as sample] if mean == unknown:
            count = Name(model.counts[index])
            return mul(tree.Div(ONE, count), Big("sum", draw_of(sample), Name(index), ONE, count))
    return None


@lru_cache(maxsize=256)
def belief_of(model: Model, query: Query, name: str) -> Belief | None:
    """None unless each variable's share has a plain matrix form."""
    w, loss = Name(name), loss_of(model, query, (name,))
    shares = [share for part in loss.parts if (share := _share(model, part.variable, w))]
    if len(shares) < len(loss.parts):
        return None
    A, b, m, S = (unused_name(model, letter) for letter in ("A", "b", "m", "S"))
    definitions = (
        (A, add(*(share[0] for share in shares))),
        (b, add(*(share[1] for share in shares))),
        (S, inverted(A)),
        (m, _average(model, [part.variable for part in loss.parts], w) or mul(S, b)),
    )
    reasons = (
        "the precisions add",
        "the data and prior, weighted by precision",
        "the covariance",
        "the mean",
    )
    board, half = Board(loss.items), tree.Div(ONE, TWO)
    for (left, right), why in zip(definitions[:2], reasons[:2], strict=True):
        board.start(left, "=", right, why, Role.DEFINITION)
    board.start(
        loss.left, "=", add(mul(half, transposed(w), A, w), neg(mul(transposed(b), w)), CONST), "multiply out"
    )
    for (left, right), why in zip(definitions[2:], reasons[2:], strict=True):
        board.start(left, "=", right, why, Role.DEFINITION)
    board.start(
        loss.left, "=", add(mul(half, transposed(sub(w, m)), A, sub(w, m)), CONST), "complete the square"
    )
    if query.kind != "mle":
        given = Ask("posterior", (w,), tuple(map(Name, query.observed)))
        board.start(given, "~", Dist("MultivariateNormal", (m, S)), "that is the kernel of a Normal")
    return Belief(tuple(board.items), w, A, b, m, S, definitions)


def moments_of(model: Model, belief: Belief, target: Node) -> tuple[Node, Node] | None:
    """The mean and variance of a linear function of the unknown, or of one draw around it."""
    w, m, S = belief.unknown, belief.mean, belief.covariance
    if target == w:
        return m, S
    if isinstance(target, Index) and target.base == w:
        return Index(m, target.indices), Index(S, target.indices * 2)
    variable = model.variables.get(target.text) if isinstance(target, Name) else None
    if variable and isinstance(variable.distribution, Dist) and not variable.index:
        centre = moments_of(model, belief, variable.distribution.args[0])
        return centre and (centre[0], add(variable.distribution.args[1], centre[1]))
    parts = split_linear(target, w)
    row = parts and row_of(parts[0], w)
    if not (parts and row) or not model.variables.keys().isdisjoint(names_in(parts[1])):
        return None
    return add(mul(transposed(row), m), parts[1]), mul(transposed(row), S, row)
