"""All the known mistakes, and what they make of a line of working."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

from symbayes.derivation import Step
from symbayes.expr.tree import Ask, Derivative, Node, children, names_in, rebuilt, replace_parts, walk
from symbayes.mistakes import algebra, estimates, maxima, probabilities  # noqa: F401 (they register rules)
from symbayes.mistakes.asked import Asked
from symbayes.mistakes.mistake import FORMULA_RULES, QUANTITY_RULES, FormulaRule, LineContext, Mistake

MISTAKES = {mistake.name: mistake for mistake, _ in chain(*QUANTITY_RULES.values(), FORMULA_RULES)}

_MOST_PLACES = 400


def misreadings(asked: Asked) -> Iterator[tuple[Mistake, Node]]:
    """What each mistake gives for a quantity, as a formula in other quantities."""
    if asked.ask.targets or asked.data:
        for mistake, rule in QUANTITY_RULES.get(asked.head, ()):
            yield from ((mistake, wrong) for wrong in rule(asked))
    if asked.head == "mle" and (parameter := asked.transformed):
        for mistake, wrong in misreadings(Asked(asked.instead("mle", parameter), asked.model)):
            yield mistake, replace_parts(asked.target, {parameter: wrong})


def slips(
    node: Node, targets: Collection[str] = (), proportional: bool = False, differentiated: bool = False
) -> Iterator[tuple[Mistake, Node]]:
    """The tree with one faulty rule applied in one place, or in all. See `LineContext` for the rest."""
    places = list(dict.fromkeys(part for part in walk(node) if next(children(part), None)))[:_MOST_PLACES]
    for ask in (place for place in places if isinstance(place, Ask)):
        for mistake, wrong in misreadings(Asked(ask)):
            # Within a formula, a slip only takes one quantity for another.
            if ask is node or isinstance(wrong, Ask):
                yield mistake, replace_parts(node, {ask: wrong})
    whole, inner = LineContext(targets, proportional, differentiated), LineContext(targets, proportional)
    for mistake, rule in FORMULA_RULES:
        changes = [(p, new) for p in places for new in rule(p, whole if p is node else inner)]
        yield from ((mistake, replace_parts(node, {place: new})) for place, new in changes)
        if len({place for place, _ in changes}) > 1:
            yield mistake, everywhere(rule, node, inner)


def everywhere(rule: FormulaRule, node: Node, line: LineContext) -> Node:
    return next(iter(rule(node, line)), None) or rebuilt(node, lambda child: everywhere(rule, child, line))


def faulty_steps(step: Step, before: Node | None, targets: Collection[str]) -> Iterator[tuple[Mistake, Step]]:
    """The step with a slip in it. `before` is the right side of the step that it follows."""
    start = step.left or before
    is_worked_out = isinstance(start, Derivative) and not any(
        isinstance(p, Derivative) for p in walk(step.right)
    )
    if isinstance(start, Derivative):
        targets = names_in(start.variable)
    for mistake, right in slips(step.right, targets, step.relation == "∝", is_worked_out):
        yield mistake, replace(step, right=right)
