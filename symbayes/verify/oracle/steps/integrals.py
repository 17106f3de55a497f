"""Integrals in the working, with their integrands evaluated at many places at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from symbayes.errors import Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import array, mp, real
from symbayes.expr.build import TWO, factors_of
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Ask, Dist, Name, Node, names_in
from symbayes.expr.untyped import Value
from symbayes.model.ranges import domain_of
from symbayes.model.shapes import axes_of
from symbayes.verify.oracle.floats.batches import Array, Env, assign, cleaned, log_sum, spread, taken
from symbayes.verify.oracle.floats.closures import compiled, is_scalar_product, logged
from symbayes.verify.oracle.floats.densities import log_density
from symbayes.verify.oracle.quantities import exponential
from symbayes.verify.oracle.steps.conditioning import Conditioning
from symbayes.verify.oracle.totals.factors import Slots, kinks, narrowed
from symbayes.verify.oracle.totals.quadrature import log_integrals
from symbayes.verify.oracle.totals.terms import Shape

_EXACT_ONLY = (Ask, Dist, tree.Apply, tree.Integral, tree.Derivative, tree.Limit, tree.Extremum)
_LOG_NOISE = np.log(1e-10)
Signed = tuple[Array, Array]
"""The log of a number's size at each place, and its sign."""


def integral(evaluate: Conditioning, node: tree.Integral, unsigned: bool = False) -> Value:
    """The value or, if `unsigned`, what it would be if no part cancelled another."""
    if isinstance(node.variable, Name) and node.variable.text in axes_of(evaluate.model):
        return _over_vector(evaluate, node.body, node.variable.text, unsigned)
    logs, signs = _Places(evaluate, {}, 1, unsigned).signed(evaluate.written_out(node))
    return exponential(logs[0]) * int(signs[0])


def _added(terms: list[Signed]) -> Signed:
    logs, signs = (np.array(column) for column in zip(*terms, strict=True))
    above, below = (log_sum(np.where(signs * side > 0, logs, -np.inf)) for side in (1, -1))
    size = np.fmax(above, below) + np.log(-np.expm1(-abs(above - below)))
    return cleaned(size), np.where(above >= below, 1, -1)


@dataclass(frozen=True)
class _Places:
    """`bound` has the values of the variables of integration."""

    evaluate: Conditioning
    bound: Env
    size: int
    unsigned: bool = False

    def signed(self, node: Node) -> Signed:
        logs, signs = self._signed(node)
        return logs, abs(signs) if self.unsigned else signs

    def _signed(self, node: Node) -> Signed:
        if isinstance(node, tree.Integral):
            return self._integral(node)
        if self.bound.keys().isdisjoint(names_in(node)) and not self.evaluate.uses_floats(node):
            logs, signs = _Places(self.evaluate, {}, 1)._one_by_one(node)
            return logs.repeat(self.size), signs.repeat(self.size)
        if _is_plain(node) and not (isinstance(node, tree.Div) or is_scalar_product(node)):
            env = self._env(node)
            value = np.nan_to_num(compiled(node)(env), nan=1)
            return spread(logged(node)(env), self.size), spread(np.copysign(1, value), self.size)
        return self._composite(node)

    def _composite(self, node: Node) -> Signed:
        match node:
            case tree.Mul(factors) if is_scalar_product(node):
                logs, signs = zip(*map(self.signed, factors), strict=True)
                return cleaned(np.sum(logs, axis=0)), np.prod(signs, axis=0)
            case tree.Div(numerator, denominator):
                (top, one), (bottom, other) = self.signed(numerator), self.signed(denominator)
                return cleaned(top - bottom), one * other
            case tree.Add(terms):
                return _added(list(map(self.signed, terms)))
            case Dist(point=Node() as point) if all(map(_is_plain, tree.children(node))):
                return spread(cleaned(log_density(node, point)(self._env(node))), self.size), np.ones(
                    self.size
                )
            case Ask("p" | "P"):
                posterior = self._at(0).posterior_for(node, self.bound)
                return spread(cleaned(posterior.log_probabilities(*posterior.targets)), self.size), np.ones(
                    self.size
                )
        return self._one_by_one(node)

    def _at(self, place: int) -> Conditioning:
        return self.evaluate.where({name: mp.mpf(values[0, place]) for name, values in self.bound.items()})

    def _one_by_one(self, node: Node) -> Signed:
        values = [real(self._at(place)(node)) for place in range(self.size)]
        return np.array([float(mp.log(abs(x))) for x in values]), np.array(
            [-1 if x < 0 else 1 for x in values]
        )

    def _env(self, *nodes: Node) -> Env:
        parts = (part for node in nodes for part in tree.walk(node))
        local = {part.index.text for part in parts if isinstance(part, tree.Reduction) and part.index}
        names = (name for name in names_in(*nodes) if name not in local and name not in self.bound)
        return self.evaluate.case.env({name: self.evaluate(Name(name)) for name in names}) | self.bound

    def _integral(self, node: tree.Integral) -> Signed:
        if not isinstance(node.variable, Name):
            raise Unknown(node)
        slot, domain = (node.variable.text, 0), domain_of(self.evaluate.model, node.variable.text)
        start, end = (
            spread(compiled(x)(self._env(x)), self.size)
            for x in (node.low or domain.low, node.high or domain.high)
        )
        range_and_cuts = self._pieces(node, slot[0], np.fmin(start, end), np.fmax(start, end))
        seen = {1}

        def part(sign: int, beside: Array | float = -np.inf) -> Signed:
            def heights(owners: Array, x: Array) -> Array:
                inside = replace(self, bound=assign(taken(self.bound, owners), slot, x), size=len(x))
                logs, signs = inside.signed(node.body)
                if np.any((signs < 0) & (logs > -np.inf)):
                    seen.add(-1)
                return np.where(signs == sign, cleaned(logs), -np.inf)

            return log_integrals(heights, *range_and_cuts, beside), np.where(start <= end, sign, -sign)

        above = part(1)
        if -1 not in seen:
            return above
        logs, signs = _added([above, part(-1, above[0])])
        # Noise round a true zero would keep an outer integral from settling.
        return np.where(logs < above[0] + _LOG_NOISE, -np.inf, logs), signs

    def _pieces(self, node: tree.Integral, name: str, low: Array, high: Array) -> tuple[Array, Array, Array]:
        def scope(part: Node) -> Slots:
            return frozenset([(name, 0)] if name in names_in(part) else [])

        inner = {part.variable for part in tree.walk(node.body) if isinstance(part, tree.Integral)}
        inner |= {
            part.index for part in tree.walk(node.body) if isinstance(part, tree.Reduction) and part.index
        }
        written = tree.replace_parts(
            node.body, {p: Name("") for p in tree.walk(node.body) if isinstance(p, Ask)}
        )
        gaps = [gap for gap in kinks(written) if _is_plain(gap) and inner.isdisjoint(tree.walk(gap))]
        edges = [edge for edge in Shape(scope, scope).edges((gap, False) for gap in gaps) if edge.straight]
        env = replace(self, bound=self.bound | {name: np.zeros((1, 1))})._env(*gaps)
        return narrowed(edges, (name, 0), env, low, high)


def _is_plain(node: Node) -> bool:
    return not any(isinstance(part, _EXACT_ONLY) for part in tree.walk(node))


def _unsquared(factor: Node) -> tuple[Node, ...]:
    return (factor.base,) * 2 if isinstance(factor, tree.Pow) and factor.exponent == TWO else (factor,)


def _over_vector(evaluate: Conditioning, body: Node, name: str, unsigned: bool) -> Value:
    """The log of the integrand must be linear in the logs of a simplex's proportions, or else quadratic."""
    is_simplex = domain_of(evaluate.model, name).total
    factors = [part for factor in factors_of(body) for part in _unsquared(factor)]
    for place, factor in enumerate(factors):
        if isinstance(factor, tree.Add | tree.Neg) and name in names_in(factor) and is_simplex:
            terms = (tree.Mul((*factors[:place], x, *factors[place + 1 :])) for x in tree.children(factor))
            total = sum(_over_vector(evaluate, term, name, unsigned) for term in terms)
            return -total if isinstance(factor, tree.Neg) and not unsigned else total
    size = len(evaluate.array(Name(name)))

    def log_at(entries: Array) -> Value:
        return mp.log(real(evaluate.where({name: array(entries)})(body)))

    rng = np.random.default_rng(0)
    value = (_dirichlet_integral if is_simplex else _gaussian_integral)(log_at, size, rng)
    if value is None:
        raise Unsupported(
            f"an integral over {name} in the working cannot be confirmed", "Ask about one entry."
        )
    return value


def _fitted(rows: list[list[Value]], logs: list[Value]) -> Array | None:
    """The coefficients, if a linear fit with rows to spare is exact."""
    design, heights = np.array(rows, dtype=float), np.array(logs, dtype=float)
    coefficients = np.linalg.lstsq(design, heights)[0]
    return coefficients if np.allclose(design @ coefficients, heights, 1e-11, 1e-10) else None


def _dirichlet_integral(log_at: Callable[[Array], Value], size: int, rng: np.random.Generator) -> Value:
    weights = [array(map(mp.mpf, row)) for row in np.exp(rng.normal(size=(size + 4, size)))]
    points = [row / sum(row) for row in weights]
    fit = _fitted([[mp.one, *map(mp.log, point)] for point in points], list(map(log_at, points)))
    if fit is None or fit[1:].min() <= -1:
        return None
    return mp.exp(fit[0] + sum(map(mp.loggamma, fit[1:] + 1)) - mp.loggamma((fit[1:] + 1).sum()))


def _gaussian_integral(log_at: Callable[[Array], Value], size: int, rng: np.random.Generator) -> Value:
    pairs = np.triu_indices(size)
    points = rng.normal(size=(len(pairs[0]) + size + 4, size))
    fit = _fitted(
        [[1, *x, *np.outer(x, x)[pairs]] for x in points], [log_at(array(map(mp.mpf, x))) for x in points]
    )
    if fit is None:
        return None
    gradient, precision = fit[1 : size + 1], np.zeros((size, size))
    precision[pairs] = -fit[size + 1 :]
    precision += precision.T
    if np.linalg.eigvalsh(precision).min() <= 0:
        return None
    return mp.exp(
        fit[0]
        + gradient @ np.linalg.solve(precision, gradient) / 2
        - np.linalg.slogdet(precision / (2 * np.pi))[1] / 2
    )
