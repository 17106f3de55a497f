"""A point of the simplex with any number of categories, found by working with two and generalizing."""

from dataclasses import replace

from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import entries_of
from symbayes.engine.posteriors.results import Result
from symbayes.engine.posteriors.updating import named_posterior
from symbayes.engine.posteriors.work import Amount, Work
from symbayes.families.catalogue import FAMILIES
from symbayes.model.ranges import domain_of
from symbayes.notation import build, tree
from symbayes.notation.tree import Ask, Big, Dist, Index, Name, Node, Vector, names_in

_MOMENTS = {"E": "mean", "Var": "variance"}


def is_open_ended(work: Work) -> bool:
    """Whether the one target is a list whose length nothing fixes."""
    (target, *more), variables = work.query.targets or (None,), work.model.variables
    if more or not isinstance(target, Name) or target.text not in variables:
        return False
    return domain_of(work.model, target.text).total is not None and work.entries(target.text) == (target,)


def for_any_number(work: Work) -> Result:
    (target,), kind = work.query.targets, work.query.kind
    values = {**work.problem.values, names_in(target)[0]: entries_of(target, 2)}
    pair = Work(replace(work.problem, values=values), with_numbers=False)
    joint = pair.joint()
    named = named_posterior(pair, joint)
    if named is None or kind not in ("posterior", *_MOMENTS) or not isinstance(named.dist.args[0], Vector):
        raise NeedsNumbers("a list of unknown length")
    first = named.dist.args[0].items[0]
    if any(isinstance(part, Big) for part in tree.walk(first)):
        raise NeedsNumbers("a list of unknown length")
    index = Name(
        next(letter for letter in "jlc" if letter not in (*work.model.variables, *work.model.symbols))
    )
    exponent = pair.tidied(pair.scope(first) - 1)
    kernel = Big("prod", tree.Pow(Index(target, (index,)), _generalized(exponent, index)), index)
    dist, board = Dist(named.dist.family, (_generalized(first, None),), target), work.board
    names = (factor.name for factor in joint.cases[0].factors)
    board.start(named.left, "∝", build.mul(*names, spaced=True), "Bayes' rule: likelihood times prior")
    board.then("∝", kernel, "drop the constants, and add the exponents of each category")
    board.start(named.left, "=", dist, f"this is the kernel of a {dist.family}")
    if kind == "posterior":
        return Result(named.left, Amount(dist))
    family, left = FAMILIES[dist.family], Ask(kind, (target,), joint.given)
    formula = family.formula(getattr(family, _MOMENTS[kind]), dist.args)
    board.start(left, "=", formula, f"the {_MOMENTS[kind]} of this {dist.family}, entry by entry")
    return Result(left, Amount(formula))


def _generalized(node: Node, index: Node | None) -> Node:
    """What was found for the first category, for category j or, with no index, for the whole list."""
    if isinstance(node, Index):
        return node.base if index is None else Index(node.base, (index,))
    return tree.rebuilt(node, lambda child: _generalized(child, index))
