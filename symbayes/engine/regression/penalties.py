"""`loss` and `penalty`: the objective that a model implies, in the form that practitioners use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.answer import Answer, answer_of
from symbayes.distributions.capabilities import scalar_power
from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.logs import Term, term_of, total
from symbayes.engine.forms import Form, Method
from symbayes.engine.regression.losses import Loss, Part, derive_loss, in_matrices
from symbayes.engine.statistics import Numbers
from symbayes.engine.substitution import put_data_in, put_numbers_in
from symbayes.errors import Unsupported
from symbayes.expr.build import CONST, add, mul
from symbayes.expr.tree import Call, Name, Node, names_in
from symbayes.model.structure import Model, Problem
from symbayes.plan.regression.losses import LassoStrength, LossKind, NamedLoss, Regularization, RidgeStrength
from symbayes.plan.rule import InGeneral, Plan, Solution

_LONGEST_FORMULA = 400


class LossFunction(Method):
    """The negative log-likelihood or log-posterior, without its constants."""

    def __init__(self, form: Form, unknowns: tuple[str, ...]) -> None:
        super().__init__(form)
        self._unknowns, self._loss = unknowns, derive_loss(form.model, form.query, unknowns)
        likelihoods = tuple(_kind(part, unknowns) for part in self._loss.parts if not part.is_prior)
        priors = tuple(part.dist.family for part in self._loss.parts if part.is_prior)
        self._opening = InGeneral((*self._loss.plan, NamedLoss(likelihoods, priors)))

    def solve(self, problem: Problem) -> Solution:
        loss = self._loss
        rule = put_data_in(loss.left, loss.formula, Numbers(problem, self._unknowns), _LONGEST_FORMULA)
        if rule is None or rule.exact is None:
            return Solution((self._opening,), Answer(loss.formula, None))
        stated = add(rule.exact, CONST)
        return Solution((self._opening, replace(rule, filled=stated, exact=stated)), Answer(rule.exact, None))


def _kind(part: Part, unknowns: Sequence[str]) -> LossKind:
    last = part.dist.args[-1]
    predicts_spread = scalar_power(part.dist) is not None and not set(names_in(last)).isdisjoint(unknowns)
    return LossKind(
        part.dist.family, predicts_spread, isinstance(last, Call) and last.name in ("sigmoid", "softmax")
    )


@dataclass(frozen=True)
class Penalized:
    """The loss, scaled to the squared error plus α times `size`. `strength` is α in the model's symbols."""

    plan: Plan
    size: Node
    alpha: Name
    strength: Term
    noise: Part
    prior: Part

    @property
    def is_lasso(self) -> bool:
        return scalar_power(self.prior.dist) == 1


def _scale_and_shape(part: Part, unknowns: Sequence[str]) -> tuple[Term, Node] | None:
    """The part as a known factor and one function of the unknowns, if it is such a product."""
    if len(part.terms) != 1:
        return None
    scale, shape = part.terms[0].parted(lambda factor: not set(names_in(factor)).isdisjoint(unknowns))
    return None if shape.below or len(shape.above) != 1 else (scale, in_matrices(shape.node))


def as_penalized(model: Model, loss: Loss, unknowns: tuple[str, ...]) -> Penalized | None:
    """None unless the noise is Normal, and the priors all Normal or all Laplace with one known spread."""
    noise, *priors = loss.parts
    powers = {scalar_power(prior.dist) if prior.is_prior else None for prior in priors}
    pairs = [pair for part in loss.parts if (pair := _scale_and_shape(part, unknowns))]
    if scalar_power(noise.dist) != 2 or powers not in ({1}, {2}) or len(pairs) < len(loss.parts):
        return None
    (noise_scale, error), *penalties = pairs
    prior_scale, *other_scales = {scale for scale, _ in penalties}
    if other_scales:
        return None
    size, factor = add(*(shape for _, shape in penalties)), noise_scale.inverse()
    alpha, strength = unused_name(model, "alpha"), (factor * prior_scale).cancelled()
    rule = Regularization(
        as_norms=add(total([noise_scale * Term(above=(error,)), prior_scale * Term(above=(size,))]), CONST),
        factor=factor.node,
        left=(factor * -Term(above=(loss.left.operand,))).node,
        scaled=add(error, mul(strength.node, size), CONST),
        alpha=alpha,
        strength=strength.node,
    )
    return Penalized((*loss.plan, rule), size, alpha, strength, noise, priors[0])


class PenaltyStrength(Method):
    """The factor α on the penalty, and the settings of the usual libraries that amount to it."""

    def __init__(self, form: Form, unknowns: tuple[str, ...]) -> None:
        super().__init__(form)
        found = as_penalized(form.model, derive_loss(form.model, form.query, unknowns), unknowns)
        if found is None:
            cause = "a penalty is defined for Normal noise, with a Normal or Laplace prior on the weights"
            raise Unsupported(cause, "Ask for loss(...) to see the whole objective.")
        self._unknowns, self._penalty, self._opening = unknowns, found, InGeneral(found.plan)

    def solve(self, problem: Problem) -> Solution:
        penalty, numbers = self._penalty, Numbers(problem, self._unknowns)
        rule = put_numbers_in(penalty.alpha, penalty.strength.node, numbers)
        index = penalty.noise.variable.index
        per_draw = Term(below=(Name(problem.model.counts[index]),) if index else ())

        def worked(term: Term) -> Node:
            return numbers.simplified(term.cancelled().node)

        settings: LassoStrength | RidgeStrength
        if penalty.is_lasso:
            settings = LassoStrength(worked(penalty.strength * per_draw * Term(Fraction(1, 2))))
        else:
            decay = term_of(penalty.prior.dist.args[1]).inverse()
            settings = RidgeStrength(worked(decay), worked(per_draw * decay))
        return Solution((self._opening, rule, settings), answer_of(rule.exact or rule.filled))
