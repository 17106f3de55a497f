"""A discrete variable beside a continuous unknown: its table, its mode and its quantiles."""

from dataclasses import replace
from fractions import Fraction

from symbayes import limits
from symbayes.distributions.densities import DensityEvaluator
from symbayes.engine.posteriors.density import PosteriorDensity
from symbayes.engine.posteriors.distributions import marginal_of
from symbayes.engine.posteriors.probabilities import find_probability
from symbayes.engine.posteriors.updating import Named
from symbayes.engine.queries.results import Amount, Result, list_results
from symbayes.errors import NeedsNumbers, TooLarge
from symbayes.expr.arithmetic import Scalar, Value, as_array, as_scalar, close, less, plus, real
from symbayes.expr.build import number, rational, relation
from symbayes.expr.tree import Ask, Dist, Name, Node, names_in
from symbayes.plan.posteriors.distributions import DiscreteQuantile, Mode, YesOrNo

_ALMOST_ALL = Fraction(999_999, 1_000_000)


def tabulate(density: PosteriorDensity, target: Name) -> Result:
    """The probability of each outcome of a variable that is summed out case by case."""
    cases = density.context.joint([target.text]).cases
    outcomes = tuple(dict.fromkeys(case.assignment[target.text] for case in cases))
    probabilities = [find_probability(density, [relation(target, "=", x)]) for x in outcomes]
    return replace(list_results(probabilities), outcomes=outcomes)


def yes_no_distribution(density: PosteriorDensity, target: Name) -> Result:
    """A Bernoulli distribution or, if its probability has no closed form, a table."""
    yes = find_probability(density, [target])
    if yes.amount.exact is None:
        return tabulate(density, target).after(yes.plan)
    left, dist = Ask("p", (target,), density.given), Dist("Bernoulli", (yes.amount.exact,), target)
    return Result(left, Amount(dist), (*yes.plan, YesOrNo(left, dist)))


class DiscreteMarginal:
    """The outcomes of one variable with their probabilities, as numbers."""

    def __init__(self, density: PosteriorDensity, target: Name) -> None:
        self._target, self._given = target, density.given
        if target.text in density.context.joint([target.text]).unknowns:
            named = marginal_of(density, [target.text])
            if not isinstance(named, Named) or names_in(named.dist):
                raise NeedsNumbers("a comparison of outcomes")
            self._plan, self._masses = named.plan, _masses_of(named.dist)
        else:
            table = tabulate(density, target)
            if table.amount.value is None:
                raise NeedsNumbers("a comparison of outcomes")
            self._plan, self._masses = (
                table.plan,
                dict(zip(table.outcomes, as_array(table.amount.value), strict=True)),
            )

    def mode(self) -> Result:
        """The most probable outcome, with any that tie with it."""
        largest = max(self._masses.values(), key=real)
        modes = tuple(outcome for outcome, mass in self._masses.items() if close(mass, largest, 1e-12))
        probability = Ask("P", (relation(self._target, "=", modes[0]),), self._given)
        plan = (*self._plan, Mode(probability, largest))
        result = Result(Ask("map", (self._target,), self._given), Amount(modes[0]), plan)
        if len(modes) > 1:
            return replace(result, kind="tied", ties=modes)
        numbers = [outcome for outcome in self._in_order() if rational(outcome) is not None]
        return replace(result, kind="boundary" if modes[0] in (*numbers[:1], *numbers[-1:]) else "interior")

    def quantile(self, level: Fraction) -> Result:
        """The first outcome at which the running total of the probabilities reaches the level."""
        total: Value = Fraction(0)
        for outcome in self._in_order():
            total = plus(total, self._masses[outcome])
            if not less(total, level):
                rule = DiscreteQuantile(self._target, self._given, level, outcome, total)
                return Result(outcome, Amount(outcome), (*self._plan, rule))
        raise TooLarge("this reaches past the outcomes that are added up", "Ask for a lower level.")

    def _in_order(self) -> list[Node]:
        return sorted(self._masses, key=lambda outcome: rational(outcome) or 0)


def _masses_of(dist: Dist) -> dict[Node, Value]:
    """The probability of each count, until next to none is left."""
    evaluator = DensityEvaluator({})
    total: Scalar = Fraction(0)
    masses = {}
    for count in range(limits.OBSERVATIONS):
        if mass := evaluator.density(dist, Fraction(count)):
            masses[number(count)] = mass
            total = plus(total, as_scalar(mass))
            if less(_ALMOST_ALL, total):
                break
    return masses
