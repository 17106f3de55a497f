"""Questions answered by yes or no: whether to act, and whether two things are independent."""

from fractions import Fraction
from typing import NamedTuple

from symbayes.answer import Answer
from symbayes.derivation import Derivation, Step, Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Facts, written
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.quantity import Quantity, Result
from symbayes.engine.discrete.terms import Term, product
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.engine.discrete.wording import amount, percentage
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, close
from symbayes.notation.build import number
from symbayes.notation.latex import math
from symbayes.notation.numbers import as_fraction
from symbayes.notation.tree import Ask

_COMPARING = "compare with the threshold"
_ADVICE = {">": ("above", "act"), "<": ("below", "do not act"), "=": ("equal to", "acting gains nothing")}


def _verdict(yes: bool) -> Answer:
    return Answer(number(int(yes)), float(yes))


def decision(solver: Solver, chance: Term, event: Facts, given: Facts) -> Result:
    scene, sheet = solver.numbers.plain, solver.sheet
    alarm, miss = (scene.filled(sheet.query.options[name]) for name in ("false_positive", "false_negative"))
    values = [numeric(weight) for weight in (chance.weight, scene.weigh(alarm), scene.weigh(miss))]
    if None in values:
        raise Refusal("the decision depends on the symbols", "Give them numbers, or ask for the probability.")
    value, alarm_cost, miss_cost = map(as_fraction, values)
    if not (alarm_cost or miss_cost):
        raise Refusal("with both costs 0 there is nothing to decide", "Give at least one error a cost.")
    sheet.note(
        f"A false positive costs {math(alarm)} and a false negative {math(miss)}, so the expected cost is "
        f"{amount((1 - value) * alarm_cost)} for acting and {amount(value * miss_cost)} for not acting. "
        "Acting is cheaper when the probability is above the false positive's share of the two costs."
    )
    threshold, bar = tree.Div(alarm, tree.Add((alarm, miss))), alarm_cost / (alarm_cost + miss_cost)
    sign = "=" if close(value, bar) else "<" if value < bar else ">"
    sheet.step(solver.network.ask(event, given), sign, threshold, _COMPARING)
    sheet.conclude(sheet.named(threshold, bar), final=True)
    (side, advice), that = _ADVICE[sign], solver.wording.that(event, again=bool(given))
    claim = f"the probability {that} is {percentage(value)}, {side} the threshold of {percentage(bar)}"
    return _verdict(sign == ">"), f"{claim}, so {advice}"


class _Comparison(NamedTuple):
    """One outcome of each quantity, under some conditions."""

    outcomes: tuple[Value, Value]
    given: Facts
    together: Weight
    apart: tuple[Weight, Weight]

    @property
    def agrees(self) -> bool:
        both = self.apart[0] * self.apart[1]
        if None not in (values := (numeric(self.together), numeric(both))):
            return close(*values)
        from symbayes.engine.discrete import symbols

        return symbols.vanishes(self.together - both)

    def asks(self, pair: tuple[Quantity, Quantity]) -> tuple[Ask, tree.Mul]:
        """The joint probability, and the product of the separate ones."""
        one, other = (q.chance_of(x, self.given) for q, x in zip(pair, self.outcomes, strict=True))
        return Ask("P", one.targets + other.targets, written(self.given)), tree.Mul((one, other))


def independence(
    solver: Solver, pair: tuple[Quantity, Quantity], given: Facts, free: tuple[str, ...]
) -> Result:
    """It must hold whatever the outcomes of the `free` sites."""
    first, second = pair
    both, rows = Quantity(solver, first.shown + second.shown, first.grounded + second.grounded), []
    for case in [(*cell.facts, *given) for cell in solver.cells(free, given)] if free else [given]:
        joint, ours, theirs = (quantity.distribution(case, whole=False) for quantity in (both, *pair))
        rows += [
            _Comparison((x, y), case, joint.get((x, y), Fraction(0)), (ours[x], theirs[y]))
            for x in ours
            for y in theirs
        ]
    failing = next((row for row in rows if not row.agrees), None)
    solver.sheet.note(
        "They are independent if every joint probability is the product of the two separate ones."
    )
    _compare(solver, pair, both, failing or rows[0])
    if not failing and rows[1:]:
        shown = tables.shortened(
            solver, lambda k: _table_row(solver, pair, rows[k]), [row.together for row in rows]
        )
        solver.sheet.note("The same holds in every case.")
        solver.sheet.items.append(Table(("Joint probability", "Its value", "The product"), shown))
    names = " and ".join(math(quantity.shown[0]) for quantity in pair)
    once = f" once {tables.heading(solver, free)} is known" if free else ""
    verdict = (
        f"not independent{once}{' in general' * solver.numbers.symbolic}" if failing else f"independent{once}"
    )
    return _verdict(not failing), f"{names} are {verdict}"


def _compare(solver: Solver, pair: tuple[Quantity, Quantity], both: Quantity, row: _Comparison) -> None:
    sheet, (joint, separate) = solver.sheet, row.asks(pair)
    facts = tuple(map(solver.network.fact, both.keys, row.outcomes)) if both.is_plain else ()
    for fact in facts:
        solver.chance((fact,), row.given)
    factors = map(sheet.named, separate.factors, row.apart)
    sheet.evaluate(separate, product(*factors), "the product of the separate probabilities")
    if facts and not row.agrees:
        solver.answer(facts, row.given)
    else:
        solver.state(sheet.named(joint, row.together), "the joint probability", final=False)
    sheet.step(
        joint, "=" if row.agrees else "!=", separate, "so these agree" if row.agrees else "so they differ"
    )


def _table_row(solver: Solver, pair: tuple[Quantity, Quantity], row: _Comparison) -> tables.Row:
    joint, separate = row.asks(pair)
    return (
        math(joint),
        tables.entry(solver, row.together, joint),
        tables.entry(solver, row.apart[0] * row.apart[1], separate),
    )


def is_toss_up(derivation: Derivation) -> bool:
    """Whether a decision's two actions have the same expected cost."""
    steps = (item for item in derivation.items if isinstance(item, Step))
    return any(step.why == _COMPARING and step.relation == "=" for step in steps)
