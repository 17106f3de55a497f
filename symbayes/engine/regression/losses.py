"""A loss is a negative log-likelihood, and a penalty a negative log-prior, without their constants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from symbayes.derivation import Item
from symbayes.engine.board import Board
from symbayes.engine.folding import pruned
from symbayes.engine.maxima.logs import Term, log_terms, summed, total
from symbayes.engine.maxima.opening import CONST
from symbayes.engine.regression.gaussian import draw_of
from symbayes.engine.regression.matrices import squared_norm
from symbayes.errors import Refusal
from symbayes.families.densities import density_of
from symbayes.model.problems import ancestors
from symbayes.model.structure import Model, Query, Variable
from symbayes.notation import tree
from symbayes.notation.build import ONE, TWO, add, call, mul, neg
from symbayes.notation.tree import Ask, Big, Call, Dist, Index, Name, Node, names_in


@dataclass(frozen=True)
class Part:
    """One variable's share of the loss: its `terms`, which sum the terms for `each` draw."""

    variable: Variable
    dist: Dist
    terms: tuple[Term, ...]
    each: tuple[Term, ...]
    is_prior: bool


@dataclass(frozen=True)
class Loss:
    """`left` is the negative log-likelihood or log-posterior, which the parts add up to."""

    items: tuple[Item, ...]
    left: Node
    parts: tuple[Part, ...]

    @property
    def formula(self) -> Node:
        return total(term for part in self.parts for term in part.terms)


def negative_log(node: Node) -> Node:
    return neg(call("log", node))


@lru_cache(maxsize=256)
def loss_of(model: Model, query: Query, unknowns: tuple[str, ...]) -> Loss:
    """For `mle`, the unknowns' priors are left out."""
    variables = [model.variables[name] for name in reversed(ancestors(model, (*query.observed, *unknowns)))]
    if hidden := [v.name for v in variables if v.name not in (*query.observed, *unknowns)]:
        remedy = f"List {hidden[0]} among the targets, or give it a value."
        raise Refusal(f"{hidden[0]} would have to be integrated out, which leaves no simple loss", remedy)
    if query.events:
        raise Refusal(
            "a loss needs observed values, not an event", "Write the data after the bar.", query.events[0].at
        )
    with_prior = query.kind != "mle"
    board = Board()
    bearing = (v for v in variables if {v.name, *names_in(v.distribution)} & set(unknowns))
    kept = sorted(
        (v for v in bearing if with_prior or v.name not in unknowns), key=lambda v: v.name in unknowns
    )
    parts = tuple(_part(board, model, variable, unknowns) for variable in kept)
    if all(part.is_prior for part in parts):
        raise Refusal("no data depend on these unknowns", "Name the observed variable after the bar.")
    data, targets = tuple(map(Name, query.observed)), tuple(map(Name, unknowns))
    is_posterior = any(part.is_prior for part in parts)
    loss = Loss((), negative_log(Ask("p", targets, data) if is_posterior else Ask("p", data, targets)), parts)
    if len(parts) > 1:
        why = "Bayes' rule: the logs of likelihood and prior add" if is_posterior else "the logs add"
        board.start(loss.left, "=", add(loss.formula, CONST), why)
    return replace(loss, items=tuple(board.items))


def _part(board: Board, model: Model, variable: Variable, unknowns: Sequence[str]) -> Part:
    dist = variable.distribution
    density = density_of(dist, draw_of(variable)) if isinstance(dist, Dist) else None
    if density is None or not isinstance(dist, Dist):
        remedy = "Write it as one family, with any choice inside its arguments."
        raise Refusal(f"{variable.name} has no single formula for its density", remedy, dist.at)
    density, is_prior = _with_entries(pruned(density), model), variable.name in unknowns

    def over_draws(node: Node, kind: str = "sum") -> Node:
        index = variable.index
        return Big(kind, node, Name(index), ONE, Name(model.counts[index])) if index else node

    given = tuple(
        Name(name)
        for name in names_in(dist)
        if name != variable.name and name in (*unknowns, *variable.parents)
    )
    family = "stated" if dist.family == "Density" else dist.family
    why = (
        f"the {family} prior"
        if is_prior
        else f"independent {family} draws"
        if variable.index
        else f"the {family} formula"
    )
    loose = [CONST] if dist.family == "Density" else []
    left = negative_log(Ask("p", (Name(variable.name),), given))
    board.start(left, "=", add(negative_log(over_draws(density, "prod")), *loose), why)
    logs = [-term for term in log_terms(density)]
    board.then("=", add(_summed(logs, variable, model, plain=True), *loose), "a product becomes a sum")
    apart = [-term for term in log_terms(density, apart=True)]
    kept = [term for term in apart if not set(names_in(term.node)).isdisjoint(unknowns)]
    if len(kept) < len(apart):
        board.then("=", add(_summed(kept, variable, model), CONST), "drop the constants")
    if (stable := _from_logits(kept, dist, draw_of(variable))) is not None:
        kept = stable
        board.then(
            "=",
            add(_summed(kept, variable, model), *[CONST] * (len(kept) < len(apart))),
            "in terms of the logits",
        )
    return Part(variable, dist, tuple(_pulled(kept, variable, model)), tuple(kept), is_prior)


def _with_entries(node: Node, model: Model) -> Node:
    """`p[i][y[i]]` is `p[i, y[i]]`."""
    match node := tree.rebuilt(node, lambda child: _with_entries(child, model)):
        case Index(Index(base, first), second):
            return Index(base, (*first, *second))
    return node


def _pulled(terms: Sequence[Term], variable: Variable, model: Model) -> list[Term]:
    index = variable.index
    return list(summed(terms, Name(index), Name(model.counts[index])) if index else terms)


def _summed(terms: Sequence[Term], variable: Variable, model: Model, plain: bool = False) -> Node:
    if plain and variable.index and not all(term.scale < 0 for term in terms):
        return Big("sum", total(terms), Name(variable.index), ONE, Name(model.counts[variable.index]))
    return total(_pulled(terms, variable, model))


def _from_logits(terms: Sequence[Term], dist: Dist, outcome: Node) -> list[Term] | None:
    """log sigmoid(z) = z − log(1 + eᶻ), and log softmax(z)ₖ = zₖ − log ∑ eᶻ."""
    match dist.family, dist.args:
        case ("Bernoulli", (Call("sigmoid", (logit,)),)):
            softplus = call("log", tree.Add((ONE, call("exp", logit))))
            return [Term(above=(softplus,)), -Term(above=(outcome, logit))]
        case ("Categorical", (Call("softmax", (logits,)),)):
            chosen = _entry(logits, outcome)
            return [Term(above=(call("log", call("sum", call("exp", logits))),)), -Term(above=(chosen,))]
    return None


def _entry(logits: Node, outcome: Node) -> Node:
    match logits:
        case Index(base, indices):
            return Index(base, (*indices, outcome))
        case tree.Mul((Name() as matrix, Index() as row)):
            return call("dot", Index(matrix, (outcome,)), row)
    return Index(logits, (outcome,))


def in_matrices(node: Node) -> Node:
    """∑ (yᵢ − Xᵢᵀw)² is ‖y − Xw‖², and ∑ |wⱼ| is ‖w‖₁."""
    match node:
        case Big("sum", tree.Pow(entry, power), Name(index)) if power == TWO:
            return squared_norm(vector) if (vector := stacked(entry, index)) else node
        case Big("sum", Call("abs", (entry,)), Name(index)):
            return call("norm1", vector) if (vector := stacked(entry, index)) else node
    return tree.rebuilt(node, in_matrices)


def stacked(entry: Node, index: str) -> Node | None:
    """The vector with this entry at each index; None unless that is plain to write."""
    match entry:
        case _ if index not in names_in(entry):
            return entry
        case Index(Name() as base, (Name(name),)) if name == index:
            return base
        case Call("dot", (Index(rows, (_,)), Name() as weights) | (Name() as weights, Index(rows, (_,)))):
            return mul(rows, weights)
        case tree.Add() | tree.Neg() | tree.Mul():
            parts = {child: stacked(child, index) for child in tree.children(entry)}
            varying = sum(index in names_in(child) for child in parts)
            if None not in parts.values() and (varying == 1 or not isinstance(entry, tree.Mul)):
                return tree.rebuilt(entry, lambda child: parts[child] or child)
    return None
