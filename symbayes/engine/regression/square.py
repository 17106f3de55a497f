"""The Normal posterior of a vector, by completing the square."""

from dataclasses import dataclass

from symbayes.distributions.capabilities import scalar_power
from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.logs import term_of
from symbayes.engine.regression.gaussian import draw_of
from symbayes.engine.regression.losses import derive_loss, stacked
from symbayes.engine.regression.matrices import IDENTITY, inverted, transposed
from symbayes.expr import tree
from symbayes.expr.build import CONST, ONE, TWO, ZERO, add, mul, neg, rational, sub, terms_of
from symbayes.expr.tree import Ask, Call, Dist, Index, Name, Node, Reduction, Vector, names_in
from symbayes.model.structure import Model, Query, Variable
from symbayes.plan.regression.posterior import CompleteTheSquare, Definition, NormalKernel
from symbayes.plan.rule import InGeneral, Plan


@dataclass(frozen=True)
class CompletedSquare:
    """The `unknown` is Normal, with the mean and covariance that the `rule` defines."""

    plan: InGeneral
    unknown: Name
    rule: CompleteTheSquare

    def written_out(self, node: Node) -> Node:
        """The formula with each name that the rule defines replaced by its meaning."""
        for name, meaning in (self.rule.mean, self.rule.covariance, self.rule.shift, self.rule.precision):
            node = tree.substitute(node, {name.text: meaning})
        return mul(*node.factors) if isinstance(node, tree.Mul) else node


def _split_linear(node: Node, unknown: Name) -> tuple[Node, Node] | None:
    """The one term that holds the unknown, and the rest."""
    holding = [term for term in terms_of(node) if unknown.text in names_in(term)]
    if len(holding) != 1:
        return None
    return holding[0], add(*(term for term in terms_of(node) if term not in holding))


def _row_of(term: Node, unknown: Name) -> Node | None:
    """x, in xᵀw."""
    if isinstance(term, Call) and term.name == "dot" and unknown in term.args:
        return next((side for side in term.args if unknown.text not in names_in(side)), None)
    return None


def _is_zero(node: Node) -> bool:
    return all(map(_is_zero, node.items)) if isinstance(node, Vector) else rational(node) == 0


def _over(variance: Node, node: Node) -> Node:
    return ZERO if _is_zero(node) else mul(term_of(variance).inverse().node, node)


def _contribution(model: Model, variable: Variable, unknown: Name) -> tuple[Node, Node] | None:
    """What one variable adds to the precision A and the shift b, in ½ wᵀAw − bᵀw."""
    assert isinstance(variable.distribution, Dist)
    (mean, spread), index, name = variable.distribution.args, variable.index, Name(variable.name)
    is_scalar = scalar_power(variable.distribution) is not None
    if index in names_in(spread):
        return None
    if name == unknown:
        if not is_scalar:
            shift = ZERO if _is_zero(mean) else mul(inverted(spread), mean)
            return None if index else (inverted(spread), shift)
        centre = stacked(mean, index or "")
        is_list = index in names_in(mean) or _is_zero(mean)
        return (_over(spread, IDENTITY), _over(spread, centre)) if centre and is_list else None
    if (parts := _split_linear(mean, unknown)) is None:
        return None
    (term, offset), row = parts, _row_of(parts[0], unknown)
    if not is_scalar:
        return _vector_contribution(model, variable, term, offset, unknown)
    if (seen := stacked(sub(draw_of(variable), offset), index or "")) is None:
        return None
    if index and term == Index(unknown, (Name(index),)):
        return _over(spread, IDENTITY), _over(spread, seen)
    if index and isinstance(row, Index) and row.indices == (Name(index),):
        columns = transposed(row.base)
        return _over(spread, mul(columns, row.base)), _over(spread, mul(columns, seen))
    if row and not index:
        return _over(spread, mul(row, transposed(row))), _over(spread, mul(seen, row))
    return None


def _vector_contribution(
    model: Model, variable: Variable, term: Node, offset: Node, unknown: Name
) -> tuple[Node, Node] | None:
    assert isinstance(variable.distribution, Dist)
    weight, seen = inverted(variable.distribution.args[1]), sub(draw_of(variable), offset)
    if variable.index:
        count = Name(model.counts[variable.index])
        summed = Reduction("sum", seen, Name(variable.index), ONE, count)
        return (mul(count, weight), mul(weight, summed)) if term == unknown else None
    if term == unknown:
        return weight, mul(weight, seen)
    rows = _row_of(term, unknown)
    if isinstance(term, tree.Mul) and term.factors[1:] == (unknown,):
        rows = term.factors[0]
    return (mul(transposed(rows), weight, rows), mul(transposed(rows), weight, seen)) if rows else None


def _average(model: Model, variables: list[Variable], unknown: Name) -> Node | None:
    """The sample mean, if there is one sample around the unknown and no prior: the covariance cancels."""
    match variables:
        case [Variable(_, str(index), Dist(_, (mean, _))) as sample] if mean == unknown:
            count = Name(model.counts[index])
            return mul(tree.Div(ONE, count), Reduction("sum", draw_of(sample), Name(index), ONE, count))
    return None


def complete_the_square(model: Model, query: Query, name: str) -> CompletedSquare | None:
    """The posterior of one vector in symbols, or None unless each variable's part has a plain matrix form."""
    w, loss = Name(name), derive_loss(model, query, (name,))
    parts = [found for part in loss.parts if (found := _contribution(model, part.variable, w))]
    if len(parts) < len(loss.parts):
        return None
    A, b, m, S = (unused_name(model, letter) for letter in "AbmS")
    half = tree.Div(ONE, TWO)
    rule = CompleteTheSquare(
        loss.left,
        precision=Definition(A, add(*(precision for precision, _ in parts))),
        shift=Definition(b, add(*(shift for _, shift in parts))),
        expanded=add(mul(half, transposed(w), A, w), neg(mul(transposed(b), w)), CONST),
        covariance=Definition(S, inverted(A)),
        mean=Definition(m, _average(model, [part.variable for part in loss.parts], w) or mul(S, b)),
        completed=add(mul(half, transposed(sub(w, m)), A, sub(w, m)), CONST),
    )
    plan: Plan = (*loss.plan, rule)
    if query.kind != "mle":
        posterior = Ask("posterior", (w,), tuple(map(Name, query.observed)))
        plan += (NormalKernel(posterior, Dist("MultivariateNormal", (m, S))),)
    return CompletedSquare(InGeneral(plan), w, rule)


def moment_formulas(model: Model, square: CompletedSquare, target: Node) -> tuple[Node, Node] | None:
    """The mean and variance of a linear function of the unknown, or of one draw around it."""
    w, m, S = square.unknown, square.rule.mean.name, square.rule.covariance.name
    if target == w:
        return m, S
    if isinstance(target, Index) and target.base == w:
        return Index(m, target.indices), Index(S, target.indices * 2)
    variable = model.variables.get(target.text) if isinstance(target, Name) else None
    if variable and isinstance(variable.distribution, Dist) and not variable.index:
        centre = moment_formulas(model, square, variable.distribution.args[0])
        return centre and (centre[0], add(variable.distribution.args[1], centre[1]))
    parts = _split_linear(target, w)
    row = parts and _row_of(parts[0], w)
    if not (parts and row) or not model.variables.keys().isdisjoint(names_in(parts[1])):
        return None
    return add(mul(transposed(row), m), parts[1]), mul(transposed(row), S, row)
