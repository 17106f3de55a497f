"""Weights with no closed form, as in logistic regression: the loss and its gradient, then a search."""

from dataclasses import replace

from symbayes.engine.algebra.context import unused_name
from symbayes.engine.algebra.folding import entries_of
from symbayes.engine.forms import Form, Method
from symbayes.engine.maxima.answers import UNIQUE, estimate_targets, hat_of
from symbayes.engine.maxima.density import target_density
from symbayes.engine.maxima.logarithm import take_logarithm
from symbayes.engine.maxima.numerical import maximize_by_search
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.regression.gaussian import Layout, layout_of
from symbayes.engine.regression.gradients import gradient_of
from symbayes.engine.regression.losses import derive_loss
from symbayes.engine.statistics import Numbers
from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import array, known
from symbayes.expr.build import add, call, mul, number
from symbayes.expr.evaluate import Unknown
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Apply, Call, Index, Name, Node, Reduction, Vector
from symbayes.model.structure import Problem
from symbayes.plan.regression.estimates import ChainRule, FromData, MinimizeLoss
from symbayes.plan.rule import InGeneral, Solution


class GradientSearch(Method):
    """The loss and its gradients in symbols, and their root for each problem's data."""

    def __init__(self, form: Form, unknowns: tuple[str, ...]) -> None:
        super().__init__(form)
        self._unknowns, loss = unknowns, derive_loss(form.model, form.query, unknowns)
        cost = Apply(unused_name(form.model, "J"), tuple(map(Name, unknowns)))
        self._gradients = [
            ChainRule(tree.Derivative(cost, weights, partial=True), gradient)
            for weights in map(Name, unknowns)
            if (gradient := gradient_of(form.model, form.query, loss, weights))
        ]
        self._opening = InGeneral((*loss.plan, MinimizeLoss(cost, loss.formula), *self._gradients))

    def solve(self, problem: Problem) -> Solution:
        query, numbers = problem.query, Numbers(problem, self._unknowns)
        try:
            numbers.evaluate(Vector(tuple(call("count", Name(observed)) for observed in query.observed)))
            layout = layout_of(problem.model, self._unknowns, numbers.evaluate.values)
        except Unknown:
            equations = "".join(f": it solves {unicode(rule.formula)} = 0" for rule in self._gradients)
            cause = f"the maximum has no closed form in symbols{equations}"
            raise Unsupported(cause, "Give the data as lists.") from None
        maximum = maximize_by_search(_objective(problem, layout), numbers, with_equations=False)
        if maximum.kind in UNIQUE:
            found = []
            for name, size in layout.sizes.items():
                entries = (entry for entry in layout.entries_of(Name(name)) if entry in maximum.point)
                if values := [known(maximum.point[entry].value) for entry in entries]:
                    found.append((hat_of(Name(name)), array(values) if size else values[0]))
            maximum = replace(maximum, plan=(*maximum.plan, FromData(tuple(found), at_answer=True)))
        targets = [part for target in query.targets for part in layout.entries_of(target)]
        return estimate_targets(targets, maximum.after(self._opening), numbers)


def _objective(problem: Problem, layout: Layout) -> Objective:
    """The log density, with each entry of a vector as an unknown of its own."""
    target = target_density(problem, {}, tuple(layout.sizes))
    unrolled = replace(
        target,
        density=replace(target.density, formula=_unrolled(target.density.formula, layout)),
        constraints=tuple(each for node in target.constraints for each in _for_each_entry(node, layout)),
        vectors={Name(name): entries_of(Name(name), size) for name, size in layout.sizes.items() if size},
    )
    return take_logarithm(problem.model, problem.query, unrolled).objective


def _running_index(node: Node, layout: Layout) -> tuple[str, int] | None:
    """The first index letter that runs over the entries of an unknown, and how many there are."""
    for part in tree.walk(node):
        match part:
            case Index(Name(name), (Name(letter),)) if size := layout.sizes.get(name):
                return letter, size
    return None


def _for_each_entry(node: Node, layout: Layout) -> list[Node]:
    if (found := _running_index(node, layout)) is None:
        return [_unrolled(node, layout)]
    letter, size = found
    return [_unrolled(tree.substitute(node, {letter: number(k)}), layout) for k in range(1, size + 1)]


def _unrolled(node: Node, layout: Layout) -> Node:
    """The formula with each entry of an unknown vector written out."""
    match node:
        case Reduction(kind, body, Name(letter)) if (found := _running_index(body, layout)) and found[
            0
        ] == letter:
            return (mul if kind == "prod" else add)(*_for_each_entry(body, layout))
        case Call("dot", pair):
            size = max(len(layout.entries_of(side)) for side in pair)
            return add(*(mul(*(_entry(side, k) for side in pair)) for k in range(1, size + 1)))
    return tree.rebuilt(node, lambda child: _unrolled(child, layout))


def _entry(vector: Node, position: int) -> Node:
    match vector:
        case Vector(items):
            return items[position - 1]
        case Index(base, indices):
            return Index(base, (*indices, number(position)))
    return Index(vector, (number(position),))
