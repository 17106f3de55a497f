"""Whether two quantities are independent, by comparing each joint probability with a product."""

from fractions import Fraction
from typing import NamedTuple

from symbayes.engine.discrete.facts import Facts, event_of
from symbayes.engine.discrete.probability import ProbabilitySolver
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.tables import excerpt
from symbayes.engine.discrete.terms import product
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.expr import tree
from symbayes.expr.arithmetic import close
from symbayes.expr.untyped import Value
from symbayes.plan.discrete.independence import (
    Factorization,
    Independence,
    JointProbability,
    ProductOfMarginals,
)
from symbayes.plan.rule import Plan


class _Comparison(NamedTuple):
    """One outcome of each quantity, under some conditions."""

    outcomes: tuple[Value, Value]
    given: Facts
    joint: Weight
    marginals: tuple[Weight, Weight]

    @property
    def product(self) -> Weight:
        return self.marginals[0] * self.marginals[1]

    @property
    def agrees(self) -> bool:
        joint, separate = numeric(self.joint), numeric(self.product)
        if joint is not None and separate is not None:
            return close(joint, separate)
        from symbayes.engine.discrete import symbols

        return symbols.vanishes(self.joint - self.product)

    def sides(self, pair: Quantity) -> tuple[tree.Ask, tree.Mul]:
        """The joint probability, and the product of the separate ones."""
        separate = (part.ask(x, self.given) for part, x in zip(pair.split(), self.outcomes, strict=True))
        return pair.ask(self.outcomes, self.given), tree.Mul(tuple(separate))


def independence(
    solver: ProbabilitySolver, pair: Quantity, given: Facts, known: tuple[str, ...]
) -> Independence:
    """The test, which must be passed whatever the outcomes of the `known` sites."""
    comparisons = []
    for facts in [(*case.facts, *given) for case in solver.cases(known, given)] if known else [given]:
        joint, first, second = (part.masses(facts, allow_tail=True) for part in (pair, *pair.split()))
        comparisons += [
            _Comparison((x, y), facts, joint.get((x, y), Fraction(0)), (first[x], second[y]))
            for x in first
            for y in second
        ]

    def row(k: int) -> Factorization:
        weights = comparisons[k].joint, comparisons[k].product
        return Factorization(*map(solver.numbers.evaluate, comparisons[k].sides(pair), weights))

    counterexample = next((comparison for comparison in comparisons if not comparison.agrees), None)
    shown, holds = counterexample or comparisons[0], counterexample is None
    return Independence(
        _work_out(solver, pair, shown, holds),
        event_of(given),
        pair.shown,
        *shown.sides(pair),
        holds=holds,
        cases=excerpt(solver, row, [each.joint for each in comparisons]) if holds and comparisons[1:] else (),
        known=solver.network.names(known),
        is_symbolic=solver.numbers.symbolic,
    )


def _work_out(solver: ProbabilitySolver, pair: Quantity, comparison: _Comparison, agrees: bool) -> Plan:
    """The rules that find both sides of one comparison."""
    joint, separate = comparison.sides(pair)
    facts = pair.facts(comparison.outcomes) if pair.is_plain else ()
    premises = tuple(rule for fact in facts for rule in solver.probability((fact,), comparison.given).plan)
    marginals = product(*map(solver.value, separate.factors, comparison.marginals))
    plan = solver.calculate(ProductOfMarginals, separate, marginals.after(premises)).plan
    if facts and not agrees:
        return plan + solver.by_formula(facts, comparison.given).plan
    return plan + solver.find(JointProbability, solver.value(joint, comparison.joint)).plan
