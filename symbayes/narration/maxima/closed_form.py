"""Telling how the maximum over one unknown is found in closed form."""

from symbayes.derivation import Role
from symbayes.errors import in_prose
from symbayes.expr.build import ZERO, number, relation
from symbayes.expr.latex import math
from symbayes.expr.tree import Derivative, Node
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.maxima.objective import objective_noun
from symbayes.narration.substitution import list_inputs
from symbayes.plan.maxima import closed_form as rules
from symbayes.plan.maxima.closed_form import Move, Range, Solved, Supremum

_MOVES = {
    Move.SUBSTITUTE: "put in {}",
    Move.MULTIPLY: "multiply by {}",
    Move.COLLECT: "collect the terms in {}",
    Move.DIVIDE: "divide",
}


def set_to_zero(page: DerivationBuilder) -> None:
    """Continue the derivative on the line above with "= 0"."""
    page.start(None, "=", ZERO, "set it to zero", Role.AT_ANSWER)


def _show_solved(solved: Solved | None, page: DerivationBuilder, why: str) -> None:
    if solved:
        page.start(solved.left, "=", solved.formula, why, Role.AT_ANSWER)
        if solved.simplified:
            page.then("=", solved.simplified)


def _every(unknown: Node, ends: Range) -> str:
    low, high = ends
    if low and high:
        return f"every {math(unknown)} between {math(low)} and {math(high)}"
    span = f"above {math(low)}" if low else f"below {math(high)}" if high else "whatever"
    return f"every {math(unknown)} {span}"


def _trend(rule: rules.Monotone | rules.MonotoneRatio, page: DerivationBuilder) -> str:
    verb = "rises" if rule.rises else "falls"
    return f"the {objective_noun(page)} only {verb} as {math(rule.unknown)} grows"


def _extreme(rises: bool) -> str:
    return f"the {'largest' if rises else 'smallest'} value allowed"


def _is_the_maximum(derivative: Derivative) -> str:
    return "this is the maximum" + (f" over {math(derivative.variable)}" if derivative.partial else "")


@tells(rules.Differentiation)
def _differentiation(rule: rules.Differentiation, page: DerivationBuilder) -> None:
    why = f"differentiate by {math(rule.left.variable)}" if rule.left.partial else "differentiate"
    page.start(rule.left, "=", rule.formula, f"{why}, away from the kinks" if rule.has_kinks else why)
    if rule.termwise:
        page.then("=", rule.termwise, "sum term by term")
    if rule.residuals:
        page.then("=", rule.residuals, "what was seen, less what is predicted")


@tells(rules.FirstOrderCondition)
def _first_order_condition(rule: rules.FirstOrderCondition, page: DerivationBuilder) -> None:
    page.tell(rule.derivative)
    set_to_zero(page)


@tells(rules.StationaryPoint)
def _stationary_point(rule: rules.StationaryPoint, page: DerivationBuilder) -> None:
    page.tell(rule.condition)
    for equation in rule.equations:
        why = _MOVES[equation.move].format(" and ".join(map(math, equation.about)))
        page.start(equation.left, "=", equation.right, why, Role.AT_ANSWER)
    why = "the quadratic formula; the other root is no maximum in range" if rule.is_quadratic else "solve"
    _show_solved(rule.solved, page, why)
    page.tell(rule.test)


@tells(rules.SecondDerivativeTest)
def _second_derivative_test(rule: rules.SecondDerivativeTest, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "differentiate again")
    where = "everywhere" if rule.everywhere else "wherever the solution is in range"
    page.note(f"The second derivative is negative {where}, so {_is_the_maximum(rule.left)}.")


@tells(rules.FirstDerivativeTest)
def _first_derivative_test(rule: rules.FirstDerivativeTest, page: DerivationBuilder) -> None:
    page.note(
        f"The derivative has the sign of {math(rule.factor)}, which is positive below this value of "
        f"{math(rule.derivative.variable)} and negative above it, so {_is_the_maximum(rule.derivative)}."
    )


@tells(rules.Flat)
def _flat(rule: rules.Flat, page: DerivationBuilder) -> None:
    page.tell(rule.derivative)
    everywhere = _every(rule.unknown, rule.range)
    page.note(f"The {objective_noun(page)} is the same for {everywhere}, so no value is best.")
    _show_solved(rule.solved, page, "the middle is as good as any")


@tells(rules.Monotone)
def _monotone(rule: rules.Monotone, page: DerivationBuilder) -> None:
    page.tell(rule.derivative)
    end = rule.range[rule.rises]
    if end is None:
        outcome = "It has no maximum."
    elif rule.supremum is Supremum.ATTAINED:
        outcome = "The maximum is on the boundary."
    else:
        how = "grows without bound" if rule.supremum is Supremum.INFINITE else "is greatest in the limit"
        outcome = f"It {how} as {math(rule.unknown)} nears {math(end)}."
    page.note(
        f"This is {'positive' if rule.rises else 'negative'} for {_every(rule.unknown, rule.range)}, "
        f"so it is never zero: {_trend(rule, page)}. {outcome}"
    )
    _show_solved(rule.solved, page, _extreme(rule.rises))


@tells(rules.Median)
def _median(rule: rules.Median, page: DerivationBuilder) -> None:
    page.tell(rule.derivative)
    page.note(
        f"Each observation above {math(rule.unknown)} pulls it up, and each one below pulls it down just as "
        f"hard. So the {objective_noun(page)} rises while more lie above than below, and falls after that. "
        "It peaks at a kink, where there is no derivative to set to zero."
    )
    _show_solved(rule.solved, page, "as many lie above as below")


@tells(rules.Kink)
def _kink(rule: rules.Kink, page: DerivationBuilder) -> None:
    page.tell(rule.derivative)
    page.note(f"This is positive below {math(rule.kink)} and negative above it, so the peak is the kink.")
    _show_solved(rule.solved, page, "the kink")


@tells(rules.SoftThreshold)
def _soft_threshold(rule: rules.SoftThreshold, page: DerivationBuilder) -> None:
    page.tell(rule.derivative)
    (z, offset), (t, threshold) = rule.offset, rule.threshold
    why = "the peak without the kink" if rule.kink == ZERO else "the peak without the kink, measured from it"
    page.start(z, "=", offset, why, Role.DEFINITION)
    page.start(t, "=", threshold, "the threshold", Role.DEFINITION)
    above, below = map(math, rule.roots)
    over, under = (math(relation(rule.unknown, sign, rule.kink)) for sign in "><")
    page.note(
        f"For {over} the derivative is zero at {above}, and for {under} at {below}. If {math(z)} is "
        f"within {math(t)} of zero, neither lies on its own side, and the peak is the kink itself."
    )
    _show_solved(rule.solved, page, "soft thresholding")


@tells(rules.SuccessiveRatio)
def _successive_ratio(rule: rules.SuccessiveRatio, page: DerivationBuilder) -> None:
    page.start(rule.left, "=", rule.formula, "cancel what they share")


def _show_ratio(rule: rules.MonotoneRatio | rules.RatioCrossing, page: DerivationBuilder) -> None:
    page.note(f"{math(rule.unknown)} is a whole number, so compare each value with the one before it.")
    page.tell(rule.ratio)


@tells(rules.MonotoneRatio)
def _monotone_ratio(rule: rules.MonotoneRatio, page: DerivationBuilder) -> None:
    _show_ratio(rule, page)
    side = "above" if rule.rises else "below"
    page.note(f"This is {side} 1 for {_every(rule.unknown, rule.range)}, so {_trend(rule, page)}.")
    _show_solved(rule.solved, page, _extreme(rule.rises))


@tells(rules.RatioCrossing)
def _ratio_crossing(rule: rules.RatioCrossing, page: DerivationBuilder) -> None:
    _show_ratio(rule, page)
    page.note(
        f"This is above 1 while {math(rule.unknown)} is less than {math(rule.crossing)}, and below 1 after "
        f"that: the {objective_noun(page)} rises and then falls. "
        "Where the ratio is exactly 1, two values tie."
    )
    _show_solved(rule.solved, page, "the largest value whose ratio is at least 1")


@tells(rules.BackSubstitution)
def _back_substitution(rule: rules.BackSubstitution, page: DerivationBuilder) -> None:
    _show_solved(rule.solved, page, f"put in {in_prose(map(math, rule.estimates))}")


@tells(rules.IntegerTie)
def _integer_tie(rule: rules.IntegerTie, page: DerivationBuilder) -> None:
    opening = f"With {list_inputs(rule.inputs)} the" if rule.inputs else "The"
    before, bound = math(number(rule.crossing - 1)), math(number(rule.crossing))
    page.note(f"{opening} bound is exactly {bound}, so {before} and {bound} do equally well.")


@tells(rules.EvenSample)
def _even_sample(rule: rules.EvenSample, page: DerivationBuilder) -> None:
    page.note(
        f"The sample is even, so the pulls balance all the way from {math(rule.low)} to {math(rule.high)}. "
        "The median, halfway between, is only the usual choice."
    )
