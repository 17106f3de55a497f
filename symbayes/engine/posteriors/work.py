"""One attempt at a problem: in symbols, which serves every version, or with its numbers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice, permutations

import sympy

from symbayes.engine.board import Board
from symbayes.engine.bounds import Interval, interval_for
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import entries_of, pruned, truth, worked_out
from symbayes.engine.forms import structural_values, vector_sizes
from symbayes.engine.integration import regions
from symbayes.engine.integration.exact import ExactIntegral, integrate_exactly, with_gammas_cancelled
from symbayes.engine.integration.numeric import Profile
from symbayes.engine.integration.regions import Region
from symbayes.engine.joint import Joint
from symbayes.engine.scope import Scope
from symbayes.engine.statistics import Numbers
from symbayes.engine.terms import Kernel
from symbayes.errors import Refusal
from symbayes.model.problems import relevant
from symbayes.model.ranges import distributions_in
from symbayes.model.structure import Model, Problem, Query
from symbayes.narration.integration import integration_phrase
from symbayes.narration.phrases import listing
from symbayes.notation import build, tree
from symbayes.notation.arithmetic import Value, real
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.latex import latex
from symbayes.notation.length import LONGEST_LINE, is_printable, size_of
from symbayes.notation.symbolic import Converter, Expr
from symbayes.notation.tree import Name, Node, Vector, names_in
from symbayes.plan.integration import Iterated

_MOST_NUMERIC = 3
_EMPTY = "the region has no width"


def in_symbols(problem: Problem) -> Problem:
    """The problem with only the values that decide its form. Versions of one form share the object."""
    structure = tuple(structural_values(problem).items())
    return _in_symbols(problem.model, problem.query, structure, tuple(vector_sizes(problem).items()))


@lru_cache(maxsize=256)
def _in_symbols(
    model: Model, query: Query, structure: tuple[tuple[str, Node], ...], sizes: tuple[tuple[str, int], ...]
) -> Problem:
    lists = {name: entries_of(Name(name), size) for name, size in sizes}
    return Problem(model, query, dict(structure) | lists, {}, {})


@dataclass(frozen=True)
class Amount:
    """A formula or, where there is none, a number."""

    exact: Node | None
    number: Value = None

    @property
    def value(self) -> Value:
        """None while it holds symbols."""
        try:
            return self.number if self.exact is None else evaluate(self.exact)
        except Unknown:
            return None


def combined(formula: Callable[..., Node], *amounts: Amount) -> Amount:
    """The formula of the amounts: exact if all of them are, and otherwise a number."""
    if all(amount.exact is not None for amount in amounts):
        return Amount(formula(*(amount.exact for amount in amounts)))
    values = {str(place): amount.value for place, amount in enumerate(amounts)}
    return Amount(None, evaluate(formula(*map(Name, values)), values))


class Work:
    def __init__(self, problem: Problem, with_numbers: bool, unknowns: Sequence[str] = ()) -> None:
        """`unknowns` are those without a prior; the hidden random variables need not be listed."""
        self.problem, self.model, self.query = problem, problem.model, problem.query
        self.with_numbers = with_numbers
        self.board = Board(with_numbers=with_numbers)
        self.conditions: dict[Node, None] = {}
        self.fixed = {name: value for name, value in problem.values.items() if not isinstance(value, Vector)}
        self._intervals: set[Interval] = set()
        sizes = vector_sizes(problem)
        hidden = [name for name in relevant(self.model, self.query) if name not in self.query.observed]
        self.numbers = Numbers(problem, hidden=() if unknowns else hidden)
        self._entries = {name: entries_of(Name(name), sizes[name]).items for name in hidden if name in sizes}
        self.scope = Scope(
            self.model,
            self.query,
            [entry for name in dict.fromkeys([*hidden, *unknowns]) for entry in self.entries(name)],
        )

    def entries(self, name: str) -> tuple[Node, ...]:
        return self._entries.get(name, (Name(name),))

    def require(self, conditions: Iterable[Node], always: bool = False) -> tuple[Node, ...]:
        """Record what an area needs to be finite. Under proper priors, a probability's always is."""
        own = any(dist.family == "Density" for dist in distributions_in(self.model))
        unknowns = {self.scope.shown[symbol] for symbol in self.scope.unknowns}
        kept = tuple(c for c in conditions if (always or own) and unknowns.isdisjoint(tree.walk(c)))
        self.conditions |= dict.fromkeys(kept)
        return kept

    def joint(self, wanted: Sequence[str] = (), events: Sequence[Node] = ()) -> Joint:
        return Joint(self.problem, self.fixed, wanted, events)

    def filled(self, node: Node) -> Node:
        return pruned(worked_out(self.numbers(node))) if self.with_numbers else node

    def expr(self, node: Node) -> Expr:
        """Sums over the data become statistics first, so a long sample costs no more than a short one."""
        expr = self.scope(node)
        return self.scope(self.filled(self.scope.show(expr))) if self.with_numbers else expr

    def shape_of(self, formula: Node, name: str) -> Node:
        """Without the factors that are free of the name."""
        return self.scope.show(
            Kernel([self.scope(Name(name))], self.scope.typical).multiply(self.expr(formula)).shape()
        )

    def tidied(self, expr: Expr) -> Node:
        return worked_out(self.scope.show(with_gammas_cancelled(expr)))

    def interval(self, name: str, limits: Iterable[Node]) -> Interval | None:
        """None for a simplex."""
        if name in self._entries:
            if any(name in names_in(limit) and limit.at for limit in limits):
                raise Refusal(
                    f"a region of {name} cannot be integrated", f"Ask about one entry, such as {name}[1]."
                )
            return None
        low, high = map(self.filled, interval_for(Name(name), limits, self.scope))
        self._intervals.add((low, high))
        return low, high

    def has_room(self, numbers: Numbers) -> bool:
        """Whether every interval that was taken to be one still is at these numbers."""
        return all(
            truth(numbers(build.relation(low, "<", high))) is not False for low, high in self._intervals
        )

    def finished(self, node: Node) -> Node:
        """Simplified, unless the numbers have already come to fractions, as in most versions of a quiz."""
        if isinstance(node, Vector | tree.Dist):
            return tree.rebuilt(node, self.finished)
        return (
            node
            if isinstance(node, Name) or isinstance(Amount(node).value, Fraction)
            else self.simplified(node)
        )

    def simplified(self, node: Node) -> Node:
        if isinstance(node, Vector | tree.Dist):
            return tree.rebuilt(node, self.simplified)
        simplest = self.tidied(self.scope(node))
        rewrite = _factored if names_in(simplest) else _gathered
        return min(simplest, self.scope.show(rewrite(self.scope(simplest))), key=size_of)

    def region(self, over: Sequence[str], limits: Sequence[Node]) -> Region:
        """Innermost first. A limit that ties two unknowns falls to the inner one."""
        found = []
        for name in over:
            found.append((name, self.interval(name, limits)))
            limits = [limit for limit in limits if name not in names_in(limit)]
        return found

    def integrate(
        self, integrand: Node, over: Sequence[str], limits: Sequence[Node]
    ) -> tuple[Node, Amount, str]:
        """The integral as it is written, what it comes to, and how. An exact order is sought first."""
        for numeric in range(_MOST_NUMERIC + 1 if self.with_numbers else 1):
            for order in islice(permutations(reversed(over)), 6):
                try:
                    parts = list(
                        filter(regions.has_room, regions.strips(self.region(order, limits), self.scope))
                    )
                except NeedsNumbers:
                    continue
                found = [self._over(integrand, part, numeric) for part in parts]
                if all(found):
                    written = build.add(*(regions.written(integrand, part) for part in parts))
                    amounts, reasons = zip(*filter(None, found), strict=True) if found else ((), (_EMPTY,))
                    return written, combined(build.add, *amounts), reasons[0]
            if self.with_numbers and not numeric and (sides := regions.branches(integrand, over)):
                split = (self.integrate(formula, over, (*limits, side)) for formula, side in sides)
                lines, amounts, reasons = zip(*split, strict=True)
                return build.add(*lines), combined(build.add, *amounts), max(reasons, key=len)
        if self.with_numbers and over[1:] and not set(names_in(self.filled(integrand))) - {*over}:
            cause = f"the integral over {' and '.join(over)} does not settle numerically"
            raise Refusal(cause, "Fix one of them, choose conjugate priors, or ask for map(...).")
        raise NeedsNumbers("an integral here")

    def _over(self, integrand: Node, region: Region, numeric: int) -> tuple[Amount, str] | None:
        """`numeric` is how many of the unknowns are to be left to a numerical integral."""
        area, left = self._exactly(self.expr(integrand), region)
        formula = self.scope.show(area.value)
        if not left:
            self.require(area.conditions, always=self.query.kind in ("E", "Var"))
            return Amount(formula), integration_phrase(area.rule)
        ranges = {name: ends for name, ends in left if ends}
        used = names_in(formula, *(end for ends in ranges.values() for end in ends))
        if not len(left) == len(ranges) == numeric or not self.has_values(used, ranges):
            return None
        total = self._numerically(formula, ranges)
        return None if total is None else (Amount(None, total), "no closed form: integrate numerically")

    def has_values(self, names: Iterable[str], unknowns: Iterable[str]) -> bool:
        """Whether they are all unknowns, or else lists of data and their indices."""
        return set(names) <= {*unknowns, *self.model.counts, *self.numbers.evaluate.values}

    def profile(self, formula: Node, name: str, ends: Interval) -> Profile:
        return Profile(formula, name, ends, data=self.numbers.evaluate.values)

    def _numerically(self, formula: Node, ranges: Mapping[str, Interval]) -> Value | None:
        if len(ranges) == 1:
            return self.profile(formula, *next(iter(ranges.items()))).total
        from symbayes.engine.integration.cubature import cubature

        convert = Converter({Name(name): sympy.Symbol(name, real=True) for name in ranges})
        factors = sympy.Mul.make_args(self.scope(formula))
        constant, rest = (
            self.scope.show(sympy.Mul(*(f for f in factors if f.has(*self.scope.unknowns) == varies)))
            for varies in (False, True)
        )
        ends = [(convert(Name(name)), convert(low), convert(high)) for name, (low, high) in ranges.items()]
        total = cubature(convert(rest), ends, self.numbers.evaluate.values)
        return None if total is None else total * real(self.numbers.evaluate(constant))

    def _exactly(self, expr: Expr, region: Region) -> tuple[ExactIntegral, Region]:
        """As far as the integrals go exactly, and those that are left."""
        area = ExactIntegral(expr, Iterated(()))
        for place, (name, interval) in enumerate(region):
            points = list(map(self.scope, self.entries(name)))
            found = integrate_exactly(area.value, points, interval, self.scope)
            if found is None:
                return area, region[place:]
            done = area.rule.integrals if isinstance(area.rule, Iterated) else ()
            area = ExactIntegral(
                found.value, Iterated((*done, found.rule)), area.conditions + found.conditions
            )
        return area, []

    def write(self, amount: Amount, why: str) -> Amount:
        """Continue the line with the amount, then in its simplest form, then as a number."""
        if amount.exact is not None:
            simplest = self.simplified(amount.exact)
            value = amount.value
            if value is None and not is_printable(amount.exact, 10**1000):
                raise Refusal("the formula has numbers of more than 1,000 digits", "Use smaller powers.")
            if value is None and size_of(simplest) > 0.85 * size_of(amount.exact):
                simplest = amount.exact  # it would be the same line again
            if value is None or size_of(amount.exact) <= LONGEST_LINE:
                self.board.then("=", amount.exact, why)
                why = ""
            if value is None or (not isinstance(value, Fraction) and size_of(simplest) <= LONGEST_LINE):
                self.board.then("=", simplest, why or "simplify")
                why = ""
            amount = Amount(build.number(value) if isinstance(value, Fraction) else simplest)
        if amount.value is not None:
            self.board.conclude(amount.value, why)
        return amount


def _factored(expr: Expr) -> Expr:
    # In many symbols, the time that factoring takes is a matter of luck.
    if sympy.count_ops(expr) >= (60 if len(expr.free_symbols) < 4 else 45):
        return expr
    return sympy.factor(expr) if expr.is_rational_function() else sympy.powsimp(expr, combine="exp")


def _gathered(number: Expr) -> Expr:
    """With small Γs evaluated, and logs of fractions in terms of logs of primes, so that they cancel."""

    def is_small(part: Expr) -> bool:
        return (
            part.func.__name__ in ("gamma", "beta", "binomial", "factorial") and max(map(abs, part.args)) < 40
        )

    evaluated = number.replace(
        is_small, lambda part: sympy.expand_func(getattr(sympy, part.func.__name__)(*part.args))
    )
    return min(
        evaluated,
        sympy.expand_log(evaluated, factor=True),
        sympy.logcombine(evaluated),
        sympy.factor_terms(evaluated) if evaluated.has(sympy.exp) else evaluated,
        sympy.factor(evaluated) if _is_short_ratio(evaluated) else evaluated,
        key=_length,
    )


def _length(number: Expr) -> int:
    """Python will not print a whole number of thousands of digits."""
    bits = sum(part.p.bit_length() + part.q.bit_length() for part in number.atoms(sympy.Rational))
    return bits if bits > 10_000 else len(str(number))


def _is_short_ratio(number: Expr) -> bool:
    """Factoring takes exp(n) for a power of degree n, so only small numbers may stand in one."""
    sizes = (size for power in number.atoms(sympy.exp, sympy.Pow) for size in power.exp.atoms(sympy.Rational))
    is_small = all(max(abs(size.p), size.q) < 30 for size in sizes)
    return is_small and sympy.denom(number).has(sympy.Add) and sympy.count_ops(number) < 60


def put_numbers_in(board: Board, left: Node, formula: Node, numbers: Numbers, decimals: bool) -> Node:
    """Write the formula again with the numbers, unsimplified, and return what it comes to."""
    numbers.used.clear()
    filled = numbers(formula)
    stated: Mapping[Node, Node] = {
        name: value
        for name, value in numbers.used.items()
        if is_printable(value) and latex(name) != latex(value)
    }
    board.with_numbers = board.with_numbers or bool(numbers.used)
    if stated:
        board.note(f"Here {listing(stated)}.")
        board.start(
            left, "=", filled if size_of(filled) <= 2 * LONGEST_LINE else formula, "put the numbers in"
        )
    return pruned(worked_out(filled, decimals))
