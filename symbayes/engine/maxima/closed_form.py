"""A maximum from its closed form, for numbers that meet the formula's conditions."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import sympy

from symbayes.engine.algebra.rearranging import expanded, shortest
from symbayes.engine.algebra.signs import Fact, Signs
from symbayes.engine.algebra.sums import bring_out_of_sums
from symbayes.engine.maxima.answers import UNIQUE, Maximum
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.maxima.profile_likelihood import Estimator, Profile, profile_out
from symbayes.engine.statistics import Numbers
from symbayes.engine.substitution import put_numbers_in
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import is_whole
from symbayes.expr.build import CONST, add, number, relation
from symbayes.expr.numbers import decimal
from symbayes.expr.symbolic import Expr
from symbayes.expr.tree import Call, Name, Node
from symbayes.plan.maxima.answers import Estimate
from symbayes.plan.maxima.closed_form import EvenSample, IntegerTie
from symbayes.plan.maxima.objective import NumbersFirst
from symbayes.plan.rule import Plan, Rule
from symbayes.plan.substitution import Substitution

Verdicts = Mapping[Node, bool | None]
"""Whether each condition holds. It is None while that turns on a symbol."""


def check_conditions(profile: Profile, numbers: Numbers) -> Verdicts:
    return {condition: numbers.holds(condition) for condition in profile.conditions}


def maximize_by_formula(profile: Profile, numbers: Numbers, verdicts: Verdicts, search: Plan = ()) -> Maximum:
    """The profile's estimators with the numbers in. `search` found any unknowns that the profile left."""
    conditions = tuple(numbers.simplified(c) for c, verdict in verdicts.items() if verdict is None)
    point: dict[Node, Estimate] = {}
    rules: list[Rule] = []
    tied: list[Node] = []
    kind, plateau, rivals = profile.kind, None, []
    for estimator in profile.estimators:
        unknown, substitutions = estimator.unknown, _evaluate(estimator, numbers)
        last = substitutions[-1] if substitutions else None
        point[unknown] = estimate = Estimate(last.exact, last.value) if last else Estimate(None)
        tie = None
        if estimate.value is not None:
            numbers.learn(estimator.hat, estimate.exact, estimate.value)
            tie = _integer_tie(estimator, numbers) or _even_sample(estimator, numbers)
        if isinstance(tie, IntegerTie):
            before = Fraction(tie.crossing - 1)
            kind, rivals = "tied", [point | {unknown: Estimate(number(before), before)}]
        elif tie:
            kind, plateau = "flat", (tie.low, tie.high)
        elif estimator.plateau:
            plateau = numbers.simplified(estimator.plateau[0]), numbers.simplified(estimator.plateau[1])
        # Only a unique maximum can be named by a hat.
        if tie:
            tied.append(unknown)
            rules.append(tie)
        elif profile.kind in UNIQUE:
            rules += substitutions
    return Maximum((*profile.plan(tuple(tied)), *search, *rules), point, kind, conditions, rivals, plateau)


def _evaluate(estimator: Estimator, numbers: Numbers) -> list[Substitution]:
    """The value of each abbreviation, and last that of the estimate. There is none without a formula."""
    formula, written, rules = estimator.formula, estimator.written, []
    if formula is None or written is None:
        return []
    if estimator.abbreviations and numbers.value(written) is not None:
        for name, meaning in estimator.abbreviations:
            rules.append(rule := put_numbers_in(name, meaning, numbers, at_answer=True))
            numbers.learn(name, rule.exact, rule.value)
    if written != formula and (written in numbers.problem.summaries or numbers.value(formula) is None):
        formula = written
    return [*rules, put_numbers_in(estimator.hat, formula, numbers, at_answer=True)]


def _integer_tie(estimator: Estimator, numbers: Numbers) -> IntegerTie | None:
    if estimator.crossing is None:
        return None
    crossing, lowest = estimator.crossing
    value = numbers.value(crossing)
    if value is None or not is_whole(value) or not numbers.holds(relation(number(value - 1), ">=", lowest)):
        return None
    return IntegerTie(numbers.fill(crossing).inputs, int(value))


def _even_sample(estimator: Estimator, numbers: Numbers) -> EvenSample | None:
    match estimator.formula:
        case Call("median", (Name() as sample,)) if sample.text in numbers.values:
            ordered = sorted(numbers.evaluate.array(sample))
            low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
            if low != high:
                return EvenSample(decimal(low), decimal(high))
    return None


def maximize_with_numbers_first(objective: Objective, numbers: Numbers) -> Maximum | None:
    """The maximum by algebra on the objective with its numbers in, or None if that has no closed form."""
    found = _with_numbers(objective, numbers)
    if found is None:
        return None
    numeric, rule = found
    try:
        profile = profile_out(numeric, is_general=False)
    except Unsupported:  # a root that cannot be written down
        return None
    if profile.remaining or False in (verdicts := check_conditions(profile, numbers)).values():
        return None
    return maximize_by_formula(profile, numbers, verdicts).after(rule)


def _with_numbers(objective: Objective, numbers: Numbers) -> tuple[Objective, NumbersFirst] | None:
    """The objective with its numbers in, if there are any and they are exact and leave no sum."""
    unknowns, symbols = objective.unknowns, objective.symbols
    terms = [bring_out_of_sums(term, *unknowns) for term in objective.terms]
    if any(total.has(*unknowns) for term in terms for total in term.atoms(sympy.Sum)):
        return None
    known = known_parts(sympy.Tuple(*terms, *(fact.expr for fact in objective.constraints)), unknowns)
    parts = [part for part in sorted(known, key=str) if not isinstance(part, sympy.Indexed)]
    filled, inputs = numbers.fill(tree.Vector(tuple(map(objective.show, parts))))
    if not inputs or inputs.rounded:
        return None
    values = dict(zip(parts, map(symbols, tree.children(filled)), strict=True))

    def with_values(fact: Fact) -> Fact:
        return Fact(fact.expr.xreplace(values), fact.strict)

    numeric = (shortest(term, expanded(term)) for term in (term.xreplace(values) for term in terms))
    kept = [sympy.Add(*(p for p in sympy.Add.make_args(term) if p.has(*unknowns))) for term in numeric]
    facts = map(with_values, (*objective.signs.facts, *symbols.facts))
    objective = replace(
        objective,
        terms=tuple(term for term in kept if term != 0),
        constraints=tuple(map(with_values, objective.constraints)),
        signs=Signs(dict.fromkeys(fact for fact in facts if not fact.expr.is_number)),
    )
    return objective, NumbersFirst(
        objective.function, add(objective.show_sum(objective.terms), CONST), inputs
    )


def known_parts(expr: Expr, unknowns: tuple[Expr, ...]) -> set[Expr]:
    """The symbols, and the sums that hold no unknown."""
    if isinstance(expr, sympy.Sum | sympy.Product):
        return known_parts(expr.function, unknowns) if expr.has(*unknowns) else {expr}
    if expr.is_Symbol or isinstance(expr, sympy.Indexed):
        return set() if expr in unknowns else {expr}
    return set().union(*(known_parts(arg, unknowns) for arg in expr.args))
