"""Weights with no closed form, as in logistic regression: the loss and its gradient, then a search."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from symbayes.derivation import Derivation, Role
from symbayes.engine.board import Board
from symbayes.engine.folding import entries_of
from symbayes.engine.maxima.algebra import slope_of
from symbayes.engine.maxima.answers import finished
from symbayes.engine.maxima.climbing import hat_of
from symbayes.engine.maxima.data import Data
from symbayes.engine.maxima.density import density_of
from symbayes.engine.maxima.logs import total
from symbayes.engine.maxima.numerical import by_search
from symbayes.engine.maxima.opening import opening
from symbayes.engine.maxima.symbols import Symbols, unused_name
from symbayes.engine.regression.gaussian import Layout, layout_of
from symbayes.engine.regression.losses import Loss, Part, loss_of
from symbayes.engine.regression.showing import show_value
from symbayes.errors import Refusal
from symbayes.model.structure import Problem
from symbayes.notation import tree
from symbayes.notation.arithmetic import array
from symbayes.notation.build import ONE, add, call, mul, number
from symbayes.notation.evaluate import Unknown
from symbayes.notation.plain import unicode
from symbayes.notation.tree import Apply, Big, Call, Index, Name, Node, Vector, names_in


def searched(problem: Problem, unknowns: tuple[str, ...]) -> Derivation:
    model, query, data = problem.model, problem.query, Data(problem, unknowns)
    loss = loss_of(model, query, unknowns)
    board = Board(loss.items)
    cost = Apply(unused_name(model, "J"), tuple(map(Name, unknowns)))
    board.start(cost, "=", loss.formula, "the loss, to be made least", Role.DEFINITION)
    gradients = dict(gradients_of(problem, loss, unknowns))
    for weights, gradient in gradients.items():
        board.start(
            tree.Derivative(cost, weights, partial=True), "=", gradient, "the gradient, by the chain rule"
        )
    board.with_numbers = True
    try:
        data.evaluate(Vector(tuple(call("count", Name(observed)) for observed in query.observed)))
        layout = layout_of(model, unknowns, data.evaluate.values)
    except Unknown:
        equations = "".join(f": it solves {unicode(gradient)} = 0" for gradient in gradients.values())
        raise Refusal(
            f"the maximum has no closed form in symbols{equations}", "Give the data as lists."
        ) from None
    density = density_of(problem, {}, unknowns)
    vectors: dict[Node, Vector] = {
        Name(name): entries_of(Name(name), size) for name, size in layout.sizes.items() if size
    }
    limits = tuple(each for limit in density.limits for each in _for_each_entry(limit, layout))
    density = replace(density, formula=_unrolled(density.formula, layout), limits=limits, vectors=vectors)
    maximum = by_search(board, opening(model, query, density).objective, None, data, working=False)
    for name in map(Name, unknowns) if maximum.kind in ("interior", "boundary") else ():
        values = [maximum.point[entry].value for entry in layout.entries_of(name) if entry in maximum.point]
        if values:
            show_value(
                board,
                hat_of(name),
                array(values) if name in vectors else values[0],
                "from the data",
                Role.AT_ANSWER,
            )
    targets = [part for target in query.targets for part in layout.entries_of(target)]
    return finished(board, problem, targets, maximum, data)


def _letters(node: Node, layout: Layout) -> Iterator[str]:
    """The index letters that run over the entries of an unknown."""
    for part in tree.walk(node):
        match part:
            case Index(Name(name), (Name(letter),)) if layout.sizes.get(name):
                yield from (letter,) * (layout.sizes[name] or 0)
                return


def _for_each_entry(node: Node, layout: Layout) -> list[Node]:
    copies = [
        tree.substitute(node, {letter: number(k)}) for k, letter in enumerate(_letters(node, layout), 1)
    ]
    return [_unrolled(copy, layout) for copy in copies or [node]]


def _unrolled(node: Node, layout: Layout) -> Node:
    """With each entry of an unknown vector written out."""
    match node:
        case Big(kind, body, Name(letter)) if letter in _letters(body, layout):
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


def gradients_of(problem: Problem, loss: Loss, unknowns: tuple[str, ...]) -> Iterator[tuple[Node, Node]]:
    for weights in map(Name, unknowns):
        parts = [
            _gradient(problem, part, weights)
            for part in loss.parts
            if weights.text in names_in(total(part.terms))
        ]
        if all(parts) and any(
            isinstance(p, Call) and p.name == "dot" and weights in p.args for p in tree.walk(loss.formula)
        ):
            yield weights, add(*filter(None, parts))


def _gradient(problem: Problem, part: Part, weights: Name) -> Node | None:
    """Of one variable's share, where the weights enter only through one product or one entry at a time."""
    each, index = total(part.each), part.variable.index
    uses = {p for p in tree.walk(each) if isinstance(p, Call | Index) and weights in tree.children(p)}
    use, inner = next(iter(uses), weights), unused_name(problem.model, "eta")
    through = tree.replace_parts(each, {use: inner})
    if (
        index is None
        or len(uses) != 1
        or weights.text in names_in(through)
        or "dot" in (p.name for p in tree.walk(through) if isinstance(p, Call))
    ):
        return None
    symbols = Symbols(problem.model, problem.query, [inner.text])
    slope = slope_of(symbols(through), symbols(inner))
    for logit in (power.args[0] for power in slope.atoms(sympy.exp)):
        chance = symbols.stand_in(call("sigmoid", symbols.show(logit)))
        slope = (
            slope.subs(sympy.exp(logit) / (1 + sympy.exp(logit)), chance)
            if part.dist.family == "Bernoulli"
            else slope
        )
    shown = tree.substitute(symbols.show(slope), {inner.text: use})
    if isinstance(use, Index):
        return tree.replace_parts(shown, {use: weights})
    row = next(side for side in tree.children(use) if side != weights)
    return Big("sum", mul(shown, row), Name(index), ONE, Name(problem.model.counts[index]))
