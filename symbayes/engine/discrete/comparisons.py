"""Questions answered by yes or no: whether to act, and whether two things are independent."""

from fractions import Fraction

from symbayes.derivation import Answer, Table
from symbayes.engine.discrete import tables
from symbayes.engine.discrete.facts import Facts, written
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.summaries import Quantity, Result
from symbayes.engine.discrete.terms import Term
from symbayes.engine.discrete.weights import Weight, numeric
from symbayes.engine.discrete.wording import amount, percentage
from symbayes.errors import Refusal
from symbayes.notation import tree
from symbayes.notation.arithmetic import close, less
from symbayes.notation.build import number
from symbayes.notation.latex import math
from symbayes.notation.tree import Ask, Node


def _verdict(yes: bool) -> Answer:
    return Answer(number(int(yes)), float(yes))


def decision(solver: Solver, chance: Term, event: Facts) -> Result:
    scene, options = solver.numbers.plain, solver.sheet.query.options
    alarm, miss = (scene.filled(options[name]) for name in ("false_positive", "false_negative"))
    threshold, costs = (
        tree.Div(alarm, tree.Add((alarm, miss))),
        [numeric(scene.weigh(c)) for c in (alarm, miss)],
    )
    value = numeric(chance.weight)
    if value is None or costs[0] is None or costs[1] is None:
        raise Refusal("the decision depends on the symbols", "Give them numbers, or ask for the probability.")
    if not any(costs):
        raise Refusal("with both costs 0 there is nothing to decide", "Give at least one error a cost.")
    bar = costs[0] / (costs[0] + costs[1])
    solver.sheet.note(
        f"Acting costs {math(alarm)} if it is wrong, and not acting costs {math(miss)} if that is wrong. "
        f"So the expected cost of acting is {amount((1 - value) * costs[0])}, against {amount(value * costs[1])}. "
        "Acting is cheaper when the probability is above the false positive's share of the two costs."
    )
    sign = "=" if close(value, bar) else "<" if less(value, bar) else ">"
    solver.sheet.step(chance.rule, sign, threshold, "compare with the threshold")
    solver.sheet.conclude(solver.sheet.named(threshold, bar), True)
    side, advice = {
        ">": ("above", "act"),
        "<": ("below", "do not act"),
        "=": ("equal to", "acting gains nothing"),
    }[sign]
    claim = f"the probability {solver.wording.that(event, True)} is {percentage(value)}, which is {side} the threshold of {percentage(bar)}, so {advice}"
    return _verdict(sign == ">"), claim


def _agree(left: Weight, right: Weight) -> bool:
    values = numeric(left), numeric(right)
    if None not in values:
        return close(*values)
    from symbayes.engine.discrete import symbols

    return symbols.vanishes(left - right)


def independence(solver: Solver, pair: list[Quantity], given: Facts, free: tuple[str, ...]) -> Result:
    """`free` are the sites given by name alone: it must hold whatever their outcomes."""
    first, second = pair
    both = Quantity(solver, first.shown + second.shown, first.grounded + second.grounded)
    cases = [(*cell.facts, *given) for cell in solver.cells(free, given)] if free else [given]
    rows = [
        (x, y, case, joint.get((x, y), Fraction(0)), left, right)
        for case in cases
        for joint, others in [(both.distribution(case), second.distribution(case))]
        for x, left in first.distribution(case).items()
        for y, right in others.items()
    ]
    failing = next((row for row in rows if not _agree(row[3], row[4] * row[5])), None)
    sheet = solver.sheet
    sheet.note("They are independent if every joint probability is the product of the two separate ones.")
    x, y, case, together, left, right = failing or rows[0]
    asks = _chance(first, x, case), _chance(second, y, case)
    joint_ask, product_ask = Ask("P", (*asks[0].targets, *asks[1].targets), written(case)), tree.Mul(asks)
    if both.is_plain and len(both.keys) == 2:
        facts = solver.network.fact(both.keys[0], x), solver.network.fact(both.keys[1], y)
        solver.chance(facts[:1], case), solver.chance(facts[1:], case)
    factors = [sheet.named(ask, weight) for ask, weight in zip(asks, (left, right), strict=True)]
    from symbayes.engine.discrete.terms import product

    sheet.evaluate(product_ask, product(*factors), "the product of the separate probabilities")
    if both.is_plain and len(both.keys) == 2 and failing:
        solver.answer(facts, case)
    else:
        solver.state(sheet.named(joint_ask, together), "the joint probability", False)
    sheet.step(
        joint_ask, "!=" if failing else "=", product_ask, "so they differ" if failing else "so these agree"
    )
    if not failing and len(rows) > 1:
        table = []
        for k in tables.telling_rows([row[3] for row in rows]):
            if k is None:
                table.append(())
                continue
            x, y, case, together, left, right = rows[k]
            asks = _chance(first, x, case), _chance(second, y, case)
            ask = Ask("P", (*asks[0].targets, *asks[1].targets), written(case))
            table.append(
                (
                    math(ask),
                    tables.entry(solver, together, ask),
                    tables.entry(solver, left * right, tree.Mul(asks)),
                )
            )
        sheet.note("The same holds in every case.")
        sheet.items.append(Table(("Joint probability", "Its value", "The product"), tuple(table)))
    names = " and ".join(math(quantity.shown[0]) for quantity in pair)
    whatever = f" once {tables.heading(solver, free)} is known" if free else ""
    general = " in general" * solver.numbers.symbolic
    return _verdict(
        not failing
    ), f"{names} are not independent{whatever}{general}" if failing else f"{names} are independent{whatever}"


def _chance(quantity: Quantity, outcome: Fraction, given: Facts) -> Ask:
    event: Node = quantity.shown[0]
    if isinstance(event, tree.Relation | tree.And | tree.Or | tree.Not) or (
        quantity.is_plain and quantity.working.network.sites[quantity.keys[0]].yes_no
    ):
        return Ask("P", (event if outcome else tree.Not(event),), written(given))
    return quantity.chance_of(outcome, given)
