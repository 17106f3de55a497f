"""The words of a verdict and, for a wrong step, its counterexample, its mistake and its correction."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from symbayes.checker import correcting
from symbayes.checker.comparing import SHIFT, Claim, Comparer, Outcome, Result
from symbayes.checker.conditions import unknown_name
from symbayes.checker.doubts import differing, listed
from symbayes.checker.knowledge.facts import Facts, Independence, variable_name
from symbayes.checker.knowledge.steps import INEQUALITIES, Step
from symbayes.checker.values.densities import OTHER_CONVENTIONS
from symbayes.checker.verdicts import Counterexample, Judgement
from symbayes.expr import tree
from symbayes.expr.arithmetic import divide, is_array, minus, mp, real
from symbayes.expr.build import number
from symbayes.expr.numbers import approximation, as_fraction, decimal, places_needed
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Apply, Ask, Dist, Name, Node
from symbayes.expr.untyped import Value
from symbayes.mistakes.mistake import Mistake

_LONGEST_LIST = 8
_MOST_SLIPS = 120
_MIXED = dict.fromkeys(["Normal", "LogNormal"], "sd for variance") | dict.fromkeys(
    ["Gamma", "Exponential"], "rate for scale"
)


def shown(value: Value, digits: int = 4) -> str:
    if value is None:
        return "undefined"
    if isinstance(value, str):
        return value
    if is_array(value):
        entries = [shown(entry, digits) for entry in value[:_LONGEST_LIST]]
        return f"[{', '.join(entries + ['…'] * (len(value) > _LONGEST_LIST))}]"
    if not mp.isfinite(real(value)):
        return "∞" if value > 0 else "−∞"
    if value and not 1e-300 < abs(real(value)) < 1e300:
        return str(mp.nstr(real(value), digits))
    exact = as_fraction(value if not isinstance(value, bool) else int(value))
    near = exact.limit_denominator(10_000)
    if abs(near - exact) <= abs(exact) * Fraction(1, 10**11) and abs(near) < 10**9:
        if places_needed(near, 4) is not None:
            return unicode(decimal(near))
        if near.denominator < 200:
            return unicode(number(near))
    return unicode(approximation(exact, digits))


def _apart(left: Value, right: Value) -> tuple[str, str]:
    """With enough digits to tell them from each other."""
    pairs = [(shown(left, digits), shown(right, digits)) for digits in (4, 6, 9, 15)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def counterexample(outcome: Outcome) -> Counterexample:
    values = {unicode(node): shown(value) for node, value in outcome.trace.values.items()}
    values.pop(unicode(outcome.claim.left), None)
    values.pop(unicode(outcome.claim.right), None)
    remark = ""
    if outcome.second:
        moved, left, right = outcome.second
        combine, noun = (minus, "difference") if outcome.claim.relation == SHIFT else (divide, "ratio")
        if noun == "difference" or not (is_array(right) or right == 0 or outcome.sides[1] == 0):
            here, there = _apart(combine(*outcome.sides), combine(left, right))
            change = ", ".join(f"{unicode(Name(name))} = {shown(value)}" for name, value in moved.items())
            remark = f"Their {noun} is {here}, but at {change} it is {there}."
    return Counterexample(values, *_apart(*outcome.sides), remark)


def declaration(facts: Facts, step: Step) -> str:
    for law in facts.laws:
        if law.position == step.position:
            return (
                "It gives the distribution of "
                f"{unicode(Name(law.name.rstrip('²')))}{'²' * law.name.endswith('²')}."
            )
    heads = [
        entry.head
        for entries in facts.definitions.values()
        for entry in entries
        if entry.position == step.position
    ]
    return f"It defines {unicode(heads[0])}." if heads else "It gives a distribution."


def success(outcome: Outcome, by: str) -> str:
    view, trace = outcome.view, outcome.trace
    if trace.slip is not None:
        return f"It follows from line {trace.slip}, and carries that line's slip."
    if view.conditions:
        return f"It keeps the solution of the condition on line {view.conditions[-1].line}."
    if by == "proof":
        return "Proved by algebra." if trace.values else "Confirmed by exact arithmetic."
    if view.abstract:
        return "It holds on random joint tables" + (
            " that have the stated values." if outcome.world and outcome.world.table.givens else "."
        )
    place = "at random points" if trace.values else "in numbers"
    return f"It agrees with the model {place}." if trace.modelled else f"It holds {place}."


def notes(step: Step, outcome: Outcome) -> tuple[str, ...]:
    view, claim, found = outcome.view, outcome.claim, list(outcome.notes)
    sides = zip(step.chain.sides[step.place : step.place + 2], (claim.left, claim.right), strict=True)
    ways = [
        reading.how
        for side, node in sides
        for reading in side.readings
        if reading.node == node and side.readings[1:]
    ]
    if choices := dict.fromkeys(choice for way in ways for choice in way.split("; ") if choice):
        found.append(f"Read so that {'; '.join(choices)}.")
    if claim.targets:
        found.append(f"As a function of {listed(claim.targets)}.")
    if outcome.trace.stated and outcome.trace.values:
        found.append("With the stated numbers.")
    found += [
        f"{family} {OTHER_CONVENTIONS[family]} here."
        for family in sorted(view.conventions & outcome.trace.families)
    ]
    found += ["With what the data say of the parameters."] * view.learnt
    found += ["For symmetric matrices."] * view.symmetric + [
        "With the other parameters held fixed."
    ] * view.held
    found += {"binary": ["For data that are 0 or 1."], "shares": ["For probabilities that sum to 1."]}.get(
        view.lists, []
    )
    if view.abstract and outcome.world:
        groups = {
            outcome.world.table.members[key]
            for key in outcome.world.table.domains
            if key in outcome.world.table.members
        }
        found += [
            f"Taking {listed(name for name in group if ' ' not in name)} to exclude each other."
            for group in sorted(groups)
        ]
    return tuple(dict.fromkeys(found))


def obstacle(outcome: Outcome) -> str:
    """Why no value could be had."""
    if outcome.result is Result.UNDEFINED:
        return (
            "It could not be evaluated: "
            f"{outcome.why or 'no values were found that meet the stated conditions'}."
        )
    match outcome.missing:
        case Apply(head):
            return f"No formula defines {unicode(head)}. Add one."
        case Ask() as quantity:
            return (
                f"Nothing fixes {unicode(quantity)}. State the model, with --model or a `symbayes:` comment."
            )
        case Dist(family):
            return f"The distribution {family}, written this way, is not one that can be evaluated."
        case Node() as node:
            return (
                f"Nothing gives {unicode(node)} a value here. State the model, "
                "with --model or a `symbayes:` comment."
            )
    return "It could not be evaluated."


def independence(rules: tuple[Independence, ...]) -> str:
    (rule, *_) = rules
    names = [name for group in rule.groups for name in group]
    subject = listed(names) if names[1:] else f"the entries of {listed(names)}"
    return f"{subject} are independent" + (f" given {listed(rule.given)}" if rule.given else "")


def failure(outcome: Outcome, rules: tuple[Independence, ...]) -> str:
    claim = outcome.claim
    if rules:
        names = ", ".join(name for group in rules[0].groups for name in group)
        given = f" | {', '.join(rules[0].given)}" if rules[0].given else ""
        return (
            f"It needs an independence that is not declared: that {independence(rules)}. If so, add: "
            f"assume independent({names}{given})"
        )
    if outcome.sides[1] is None:
        return "The right side has no value inside the domain."
    if outcome.view.conditions:
        condition = outcome.view.conditions[0]
        if condition.unwritten:
            return f"It is not where the function on line {condition.line} has its peak."
        return (
            f"It does not hold at the {listed([unknown_name(condition)])} that solves line {condition.line}."
        )
    if claim.targets:
        kind = "differ by more than a constant" if claim.relation == SHIFT else "are not proportional"
        return f"As functions of {listed(claim.targets)}, the two sides {kind}."
    if claim.relation in INEQUALITIES:
        return "The inequality does not hold."
    return "It does not agree with the model." if outcome.trace.modelled else "The two sides are not equal."


def diagnosed(
    wrong: Judgement, step: Step, outcome: Outcome, comparer: Comparer, mixed_convention: str
) -> Judgement:
    claim = outcome.claim
    parts = differing(claim.left, claim.right)
    mistake = next(_mistakes(step, outcome, comparer, mixed_convention), None)
    return replace(
        wrong,
        differs=parts if parts != (claim.left, claim.right) and not outcome.view.conditions else None,
        mistake=mistake.name if mistake else None,
        feedback=mistake.feedback if mistake else None,
    )


def _mistakes(step: Step, outcome: Outcome, comparer: Comparer, mixed_convention: str) -> Iterator[Mistake]:
    """The faulty rules that turn the side before into this one."""
    from symbayes.mistakes.catalogue import MISTAKES, slips

    if mixed_convention:
        yield from [MISTAKES[_MIXED[mixed_convention]]] if mixed_convention in _MIXED else ()
    claim, world = outcome.claim, outcome.world
    if world is None or claim.relation in INEQUALITIES:
        return
    tried = 0
    for form, differentiated in correcting.forms(world, step, claim):
        targets = claim.targets or [
            name
            for part in tree.walk(step.head or claim.left)
            if isinstance(part, tree.Derivative) and (name := variable_name(part.variable))
        ]
        for mistake, slipped in slips(form, targets, claim.relation == "∝", differentiated):
            tried += 1
            if tried > _MOST_SLIPS:
                return
            if comparer.compare(
                Claim(slipped, claim.relation, claim.right, claim.targets),
                replace(outcome.view, conditions=()),
            ).holds:
                yield mistake
