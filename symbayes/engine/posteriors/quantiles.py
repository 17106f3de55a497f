"""Quantiles of a continuous quantity."""

import math
from fractions import Fraction
from functools import cached_property

from symbayes.distributions.catalogue import FAMILIES
from symbayes.engine.algebra.terms import isolated
from symbayes.engine.integration.exact import Diverges, integrate_exactly
from symbayes.engine.integration.numeric import NumericDensity
from symbayes.engine.integration.simplify import simplify
from symbayes.engine.posteriors.categories import entry_distribution
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.distributions import density_and_range, marginal_of
from symbayes.engine.posteriors.transforms import change_variables
from symbayes.engine.posteriors.updating import Named
from symbayes.engine.queries.results import Amount, Result
from symbayes.errors import NeedsNumbers, Unsupported
from symbayes.expr.arithmetic import mp, real
from symbayes.expr.build import call, number, rational
from symbayes.expr.evaluate import evaluate
from symbayes.expr.numbers import approximation
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Index, Name, Node, names_in
from symbayes.plan.posteriors.distributions import InvertDistributionFunction, NumericQuantile, StandardScore


class ContinuousMarginal:
    """The distribution of one variable, one entry of a list, or a formula in one variable."""

    def __init__(self, density: PosteriorDensity, target: Node) -> None:
        self._context, self._given, self._target = density.context, density.given, target
        if isinstance(target, Name | Index):
            self._name = names_in(target)[0]
            found = entry_distribution(density, target) or marginal_of(density, [self._name])
        else:
            new, found = change_variables(density, target)
            self._name = new.text
        self._plan = found.plan
        self._dist = found.dist if isinstance(found, Named) else None
        self._formula, self._ends = density_and_range(found, self._name)

    def quantile(self, level: Fraction) -> Result:
        """The point with that probability below it: exactly where that can be found, and else as a number."""
        if (exact := self._exact_quantile(level)) is not None:
            inverting = InvertDistributionFunction(self._target, self._given, level, exact)
            return Result(exact, Amount(exact), (*self._plan, inverting))
        if self._ends is None or not self._context.is_numeric([self._formula, *self._ends], [self._name]):
            raise self._needs_numbers(level)
        point = self._numeric.quantile(level)
        rounded = self._round_point(point, level)
        solving = NumericQuantile(self._target, self._given, level, rounded, self._standardize(point))
        return Result(rounded, Amount(None, real(point)), (*self._plan, solving))

    @cached_property
    def _distribution_function(self) -> Expr | None:
        """The probability below the variable, for a family whose density is one power or one exponential."""
        if self._dist is None or self._ends is None:
            return None
        context = self._context
        symbols, density = [context.scope(Name(self._name))], context.expr(self._formula)
        if len(context.kernel(density, symbols).terms) > 1:
            return None
        try:
            below = integrate_exactly(density, symbols, (self._ends[0], Name(self._name)), context.scope)
        except (Unsupported, Diverges):
            return None
        return below.value if below else None

    def _exact_quantile(self, level: Fraction) -> Node | None:
        if self._distribution_function is None:
            return None
        scope = self._context.scope
        point = isolated(self._distribution_function, scope(Name(self._name)), scope(number(level)))
        return None if point is None else simplify(scope.show(point), scope)

    @cached_property
    def _numeric(self) -> NumericDensity:
        assert self._ends is not None
        return NumericDensity(self._formula, self._name, self._ends, self._context.numbers.evaluate.values)

    def _round_point(self, point: float, level: Fraction) -> Node:
        """The point with as many digits as it takes for its tail to be right as printed."""
        tail = float(min(level, 1 - level))
        # The tail is printed to three digits, so it must be right to within half of the last.
        tolerance = min(4e-5, tail / 500, 10.0 ** math.floor(math.log10(tail)) / 200)
        for digits in range(4, 18):
            rounded = approximation(point, digits)
            if abs(self._numeric.cdf(float(rational(rounded) or 0)) - level) < tolerance:
                return rounded
        raise Unsupported(
            "this end lies too close to the edge of the range to be printed", "Lower the level."
        )

    def _standardize(self, point: float) -> StandardScore | None:
        """The point as a table of its family gives it, if there is such a table."""
        if self._dist is None:
            return None
        family, args = FAMILIES.get(self._dist.family), self._dist.args
        if family is None or family.standardized_by is None:
            return None
        centre, scale = (family.formula(text, args) for text in family.standardized_by)
        score = (point - float(real(evaluate(centre)))) / float(real(evaluate(scale)))
        deviation = call("sqrt", family.formula(family.variance, args)) if family.variance else None
        return StandardScore(centre, scale, score, is_standard_deviation=scale == deviation)

    def _needs_numbers(self, level: Fraction) -> Unsupported:
        family = FAMILIES.get(self._dist.family) if self._dist else None
        if family is None or not family.is_gaussian:
            return NeedsNumbers("an interval")
        score = float(mp.sqrt(2) * mp.erfinv(real(abs(2 * level - 1))))
        remedy = f"It is the mean ± {score:.3f} standard deviations. Ask for the posterior, or give numbers."
        return Unsupported("an interval has no exact form in symbols", remedy)
