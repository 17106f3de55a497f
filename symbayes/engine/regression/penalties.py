"""`loss` and `penalty`: the objective that a model implies, under the names that practitioners use."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from symbayes.answer import Answer, answer_of
from symbayes.derivation import Derivation, Item, Role
from symbayes.engine.board import Board
from symbayes.engine.folding import pruned, worked_out
from symbayes.engine.maxima.data import Data, simplest
from symbayes.engine.maxima.logs import Term, restyled, term_of, total
from symbayes.engine.maxima.opening import CONST
from symbayes.engine.maxima.symbols import unused_name
from symbayes.engine.regression.losses import Part, in_matrices, loss_of
from symbayes.errors import Refusal, in_prose
from symbayes.model.structure import Model, Problem, Query
from symbayes.notation import tree
from symbayes.notation.build import add, mul
from symbayes.notation.latex import math
from symbayes.notation.tree import Call, Name, Node, names_in

_LOSSES = {
    "Normal": "least squares (the squared error)",
    "MultivariateNormal": "generalized least squares",
    "Laplace": "the absolute error",
    "Bernoulli": "binary cross-entropy",
    "Binomial": "binary cross-entropy, with each outcome counted",
    "Categorical": "cross-entropy",
    "Multinomial": "cross-entropy",
    "Poisson": "the Poisson loss",
}
_PENALTIES = {"Normal": "an L2 penalty (ridge, or weight decay)", "Laplace": "an L1 penalty (the lasso)"}


@dataclass(frozen=True)
class Penalized:
    """The loss scaled to `error` + α `size`. `strength` is α in the model's symbols."""

    items: tuple[Item, ...]
    error: Node
    size: Node
    alpha: Name
    strength: Term
    noise: Part
    prior: Part


def usual_name(part: Part, unknowns: Sequence[str]) -> str:
    family, arguments = part.dist.family, part.dist.args
    if part.is_prior:
        return _PENALTIES.get(family, "a penalty from the prior")
    if family in ("Normal", "Laplace") and not set(names_in(arguments[1])).isdisjoint(unknowns):
        name, spread = ("Gaussian", "variance") if family == "Normal" else (family, "scale")
        return f"the {name} negative log-likelihood, with a predicted {spread}"
    from_logits = isinstance(arguments[-1], Call) and arguments[-1].name in ("sigmoid", "softmax")
    return _LOSSES.get(family, "the negative log-likelihood") + " from logits" * from_logits


def loss(problem: Problem, unknowns: tuple[str, ...]) -> Derivation:
    found = loss_of(problem.model, problem.query, unknowns)
    board, data = Board(found.items, with_numbers=True), Data(problem, unknowns)
    formula, (filled, _) = found.formula, data.filled(data.written_out(found.formula))
    if data.used and sum(1 for _ in tree.walk(filled)) < 400:
        formula = restyled(pruned(worked_out(filled)))
        board.start(found.left, "=", add(formula, CONST), f"with {data.listing()}")
    names = [
        in_prose(
            dict.fromkeys(usual_name(part, unknowns) for part in found.parts if part.is_prior == is_prior)
        )
        for is_prior in sorted({part.is_prior for part in found.parts})
    ]
    estimate = "MAP" if len(names) > 1 else "maximum likelihood"
    meaning = f"This loss is {', with '.join(names)}. Minimizing it gives the {estimate} estimate."
    return board.finish(Answer(formula, None), meaning)


def _scale_and_shape(part: Part, unknowns: Sequence[str]) -> tuple[Term, Node] | None:
    if len(part.terms) != 1:
        return None
    scale, shape = part.terms[0].parted(lambda factor: not set(names_in(factor)).isdisjoint(unknowns))
    return None if shape.below or len(shape.above) != 1 else (scale, shape.node)


@lru_cache(maxsize=256)
def penalized(model: Model, query: Query, unknowns: tuple[str, ...]) -> Penalized | None:
    """None unless the noise is Normal and one prior is Normal or Laplace, each with a known spread."""
    found = loss_of(model, query, unknowns)
    noise, *priors = found.parts
    if (
        noise.dist.family != "Normal"
        or not priors
        or not all(p.is_prior and p.dist.family in _PENALTIES for p in priors)
    ):
        return None
    pairs = [pair for part in found.parts if (pair := _scale_and_shape(part, unknowns))]
    if (
        len(pairs) < len(found.parts)
        or len({(p.dist.family, pair[0]) for p, pair in zip(priors, pairs[1:], strict=True)}) > 1
    ):
        return None
    board, alpha = Board(found.items), unused_name(model, "alpha")
    error, size = in_matrices(pairs[0][1]), add(*(in_matrices(shape) for _, shape in pairs[1:]))
    factor = pairs[0][0].inverse()
    strength = (factor * pairs[1][0]).cancelled()
    board.then(
        "=",
        add(total([pairs[0][0] * Term(above=(error,)), pairs[1][0] * Term(above=(size,))]), CONST),
        "as norms",
    )
    scaled = (
        (factor * -Term(above=(found.left.operand,))).node if isinstance(found.left, tree.Neg) else found.left
    )
    why = f"multiply by {math(factor.node)}, which moves no minimum"
    board.start(scaled, "=", add(error, mul(strength.node, size), CONST), why)
    board.start(alpha, "=", strength.node, "the factor on the penalty", Role.DEFINITION)
    return Penalized(tuple(board.items), error, size, alpha, strength, noise, priors[0])


def penalty(problem: Problem, unknowns: tuple[str, ...]) -> Derivation:
    found = penalized(problem.model, problem.query, unknowns)
    if found is None:
        cause = "a penalty is defined for Normal noise, with a Normal or Laplace prior on the weights"
        raise Refusal(cause, "Ask for loss(...) to see the whole objective.")
    board, data = Board(found.items, with_numbers=True), Data(problem, unknowns)
    exact = put_in(board, found.alpha, found.strength.node, data)
    return board.finish(answer_of(exact), _in_practice(problem.model, found, data))


def put_in(board: Board, left: Node, formula: Node, data: Data) -> Node:
    """Work a formula out with the problem's numbers, if it has any."""
    filled = data.filled(formula)[0]
    if data.used:
        board.start(left, "=", filled, f"with {data.listing()}")
        if (value := data.value(formula)) is not None:
            board.conclude(value)
    return simplest(filled) if data.used else formula


def _in_practice(model: Model, found: Penalized, data: Data) -> str:
    def shown(term: Term) -> str:
        filled = data.filled(term.cancelled().node)[0]
        return math(simplest(filled) if data.used else filled)

    index = found.noise.variable.index
    per_draw = Term(below=(Name(model.counts[index]),) if index else ())
    if found.prior.dist.family == "Laplace":
        return (
            "A Laplace prior is the lasso: more noise or a tighter prior sets more weights to exactly zero. "
            f"scikit-learn's `Lasso` halves and averages the squared error, so its `alpha` is "
            f"{shown(found.strength * per_draw * Term(Fraction(1, 2)))}."
        )
    decay = term_of(found.prior.dist.args[1]).inverse()
    return (
        "A Normal prior is ridge regression: more noise or a tighter prior shrinks the weights more. This is "
        f"the `alpha` of scikit-learn's `Ridge`. The weight decay is {shown(decay)} on a summed negative "
        f"log-likelihood, and {shown(per_draw * decay)} on a mean one."
    )
