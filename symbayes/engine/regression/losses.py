"""A loss is a negative log-likelihood, and a penalty a negative log-prior, without their constants."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from symbayes.distributions.densities import density_of
from symbayes.distributions.forms import is_kernel
from symbayes.engine.algebra.folding import pruned
from symbayes.engine.algebra.logs import Term, log_terms, sum_over_draws, total
from symbayes.engine.regression.gaussian import draw_of, family_of
from symbayes.engine.regression.matrices import squared_norm
from symbayes.errors import Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.build import CONST, ONE, TWO, add, call, mul
from symbayes.expr.tree import Ask, Call, Dist, Index, Name, Node, Reduction, names_in
from symbayes.model.problems import ancestors
from symbayes.model.structure import Model, Query, Variable
from symbayes.plan.regression.losses import ExpandLogarithm, LikelihoodTerm, PriorTerm, TotalLoss
from symbayes.plan.rule import Plan


@dataclass(frozen=True)
class Part:
    """What one variable adds to the loss: its `terms`, which sum the terms for `each` draw."""

    plan: Plan
    variable: Variable
    dist: Dist
    terms: tuple[Term, ...]
    each: tuple[Term, ...]
    is_prior: bool


@dataclass(frozen=True)
class Loss:
    """`left` is the negative log-likelihood or log-posterior, which the parts add up to."""

    left: tree.Neg
    parts: tuple[Part, ...]

    @cached_property
    def formula(self) -> Node:
        return total(term for part in self.parts for term in part.terms)

    @property
    def plan(self) -> Plan:
        rules = tuple(rule for part in self.parts for rule in part.plan)
        if len(self.parts) == 1:
            return rules
        return *rules, TotalLoss(self.left, add(self.formula, CONST), any(p.is_prior for p in self.parts))


def _negative_log(node: Node) -> tree.Neg:
    return tree.Neg(call("log", node))


def derive_loss(model: Model, query: Query, unknowns: tuple[str, ...]) -> Loss:
    """The loss, variable by variable. For `mle`, the unknowns' priors are left out."""
    variables = [model.variables[name] for name in reversed(ancestors(model, (*query.observed, *unknowns)))]
    if hidden := [v.name for v in variables if v.name not in (*query.observed, *unknowns)]:
        remedy = f"List {hidden[0]} among the targets, or give it a value."
        raise Unsupported(f"{hidden[0]} would have to be integrated out, which leaves no simple loss", remedy)
    if query.events:
        cause = "a loss needs observed values, not an event"
        raise Unsupported(cause, "Write the data after the bar.", query.events[0].at)
    observed = [
        v for v in variables if v.name not in unknowns and set(names_in(v.distribution)) & {*unknowns}
    ]
    priors = [v for v in variables if v.name in unknowns and query.kind != "mle"]
    parts = tuple(_part(model, variable, unknowns) for variable in (*observed, *priors))
    if not observed:
        raise Refusal("no data depend on these unknowns", "Name the observed variable after the bar.")
    data, targets = tuple(map(Name, query.observed)), tuple(map(Name, unknowns))
    return Loss(_negative_log(Ask("p", targets, data) if priors else Ask("p", data, targets)), parts)


def _part(model: Model, variable: Variable, unknowns: Sequence[str]) -> Part:
    dist, index = variable.distribution, variable.index
    density = density_of(dist, draw_of(variable)) if isinstance(dist, Dist) else None
    if density is None or not isinstance(dist, Dist):
        remedy = "Write it as one family, with any choice inside its arguments."
        raise Unsupported(f"{variable.name} has no single formula for its density", remedy, dist.at)
    density, is_prior = _with_entries(pruned(density), model), variable.name in unknowns

    def over_draws(kind: str, node: Node) -> Node:
        return Reduction(kind, node, Name(index), ONE, Name(model.counts[index])) if index else node

    def pulled(terms: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(sum_over_draws(terms, Name(index), Name(model.counts[index])) if index else terms)

    def stated(node: Node, with_constant: bool) -> Node:
        return add(node, CONST) if with_constant else add(node)

    parents = (name for name in names_in(dist) if name in {*unknowns, *variable.parents} - {variable.name})
    left = _negative_log(Ask("p", (Name(variable.name),), tuple(map(Name, parents))))
    formula = stated(_negative_log(over_draws("prod", density)), is_kernel(dist))
    family = None if is_kernel(dist) else dist.family
    opening = (
        PriorTerm(left, formula, family) if is_prior else LikelihoodTerm(left, formula, family, bool(index))
    )

    logs = [-term for term in log_terms(density)]
    as_sum = total(pulled(logs)) if all(term.scale < 0 for term in logs) else over_draws("sum", total(logs))
    apart = [-term for term in log_terms(density, apart=True)]
    kept = [term for term in apart if not set(names_in(term.node)).isdisjoint(unknowns)]
    stable = _from_logits(dist, draw_of(variable))
    expansion = ExpandLogarithm(
        stated(as_sum, is_kernel(dist)),
        add(total(pulled(kept)), CONST) if len(kept) < len(apart) else None,
        stated(total(pulled(stable)), len(stable) < len(apart)) if stable else None,
    )
    return Part((opening, expansion), variable, dist, pulled(stable or kept), tuple(stable or kept), is_prior)


def _with_entries(node: Node, model: Model) -> Node:
    """The formula with `p[i][y[i]]` as `p[i, y[i]]`."""
    match node := tree.rebuilt(node, lambda child: _with_entries(child, model)):
        case Index(Index(base, first), second):
            return Index(base, (*first, *second))
    return node


def _from_logits(dist: Dist, outcome: Node) -> list[Term] | None:
    """One draw's terms, by log sigmoid(z) = z − log(1 + eᶻ) or log softmax(z)ₖ = zₖ − log ∑ eᶻ."""
    family = family_of(dist)
    match family and family.link, dist.args[-1]:
        case "sigmoid", Call("sigmoid", (logit,)):
            softplus = call("log", tree.Add((ONE, call("exp", logit))))
            return [Term(above=(softplus,)), -Term(above=(outcome, logit))]
        case "softmax", Call("softmax", (logits,)):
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
    """The formula with ∑ (yᵢ − Xᵢᵀw)² as ‖y − Xw‖², and ∑ |wⱼ| as ‖w‖₁."""
    match node:
        case Reduction("sum", tree.Pow(entry, power), Name(index)) if power == TWO:
            return squared_norm(vector) if (vector := stacked(entry, index)) else node
        case Reduction("sum", Call("abs", (entry,)), Name(index)):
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
