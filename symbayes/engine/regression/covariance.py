"""The maximum likelihood estimate of a covariance matrix: the mean outer product of the deviations."""

import numpy as np

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Role
from symbayes.engine.board import Board
from symbayes.engine.maxima.climbing import hat_of
from symbayes.engine.maxima.data import Data
from symbayes.engine.regression.losses import loss_of
from symbayes.engine.regression.matrices import Singular, determinant, inverted, transposed
from symbayes.engine.regression.showing import exactly, show_value
from symbayes.errors import Refusal, in_prose
from symbayes.model.structure import Problem, Variable
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, array, as_floats
from symbayes.notation.build import ONE, TWO, mul, neg, sub
from symbayes.notation.latex import math
from symbayes.notation.tree import Big, Dist, Index, Name, Node, Vector, names_in


def estimated_covariance(problem: Problem, unknowns: tuple[str, ...]) -> Derivation:
    sample, mean, covariance = _form(problem, unknowns)
    index, count = Name(sample.index or ""), Name(problem.model.count_of(sample.name) or "")
    draw, board = (
        Index(Name(sample.name), (index,)),
        Board(loss_of(problem.model, problem.query, unknowns).items),
    )

    def summed(body: Node) -> Node:
        return Big("sum", body, index, ONE, count)

    def scatter(centre: Node) -> Node:
        return summed(mul(sub(draw, centre), transposed(sub(draw, centre))))

    formulas: dict[Node, Node] = {}
    centre = mean
    if mean in problem.query.targets:
        slope = neg(mul(inverted(covariance), summed(sub(draw, mean))))
        board.note(f"The gradient by {math(mean)} is {math(slope)}, which is zero at the sample mean.")
        formulas[mean], centre = mul(tree.Div(ONE, count), summed(draw)), hat_of(mean)
        board.start(centre, "=", formulas[mean], "solve", Role.DEFINITION)
    slope = sub(mul(tree.Div(ONE, TWO), scatter(centre)), mul(tree.Div(count, TWO), covariance))
    board.note(
        f"The gradient by the precision {math(inverted(covariance))} is {math(slope)}. The loss is convex "
        "in the precision, so it is least where this is zero."
    )
    formulas[covariance] = mul(tree.Div(ONE, count), scatter(centre))
    board.start(hat_of(covariance), "=", formulas[covariance], "solve", Role.DEFINITION)
    own = tree.substitute(formulas.get(mean, mean), {index.text: Name("j" if index.text != "j" else "l")})
    formulas[covariance] = tree.replace_parts(formulas[covariance], {centre: own})
    board.with_numbers = True
    meaning = f"The divisor is {math(count)}, not one less, so the covariance is a little small on average."
    answer = _answer(board, problem, formulas, Data(problem, unknowns))
    if answer.value is not None and formulas.keys() != {covariance}:
        meaning += (
            f" The answer lists the entries of {in_prose(map(math, problem.query.targets))}, row by row."
        )
    return board.finish(answer, meaning)


def _form(problem: Problem, unknowns: tuple[str, ...]) -> tuple[Variable, Node, Node]:
    """The sample with its mean and covariance, if the query asks for nothing but those."""
    query = problem.query
    sample = problem.model.variables[query.observed[0]] if len(query.observed) == 1 else None
    if sample and sample.index and query.kind == "mle" and not (query.events or query.summaries):
        match sample.distribution:
            case Dist("MultivariateNormal", (mean, Name() as covariance)):
                is_plain = mean in query.targets or {*names_in(mean)}.isdisjoint((*unknowns, *sample.parents))
                if is_plain and {*query.targets} <= {mean, covariance}:
                    return sample, mean, covariance
    cause = f"the maximum over {in_prose(unknowns)} cannot be derived, since it includes a matrix"
    raise Refusal(cause, "Only the mle of a MultivariateNormal's mean and covariance can. Ask for loss(...).")


def _answer(board: Board, problem: Problem, formulas: dict[Node, Node], data: Data) -> Answer:
    targets = problem.query.targets
    values: dict[Node, Value] = {target: data.value(formula) for target, formula in formulas.items()}
    if any(value is None for value in values.values()):
        parts = tuple(data.filled(formulas[target])[0] for target in targets)
        return Answer(Vector(parts) if parts[1:] else parts[0], None, kind="interior")
    _require_spread([*values.values()][-1])
    for target, value in values.items():
        show_value(board, hat_of(target), value, "from the data")
    whole = (
        array(x for target in targets for x in np.ravel(values[target]))
        if targets[1:]
        else values[targets[0]]
    )
    return Answer(exactly(whole), as_floats(whole), kind="interior")


def _require_spread(covariance: Value) -> None:
    try:
        determinant(covariance)
    except Singular:
        cause = "the data do not vary in every direction, so the likelihood is unbounded"
        raise Refusal(cause, "Give more observations than there are dimensions.") from None
