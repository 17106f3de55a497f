"""From a model to its log-likelihood or log-posterior, with the steps that lead there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import sympy

from symbayes.derivation import Item, Role, Step
from symbayes.engine.board import Board, in_prose
from symbayes.engine.folding import pruned
from symbayes.engine.maxima import logs
from symbayes.engine.maxima.algebra import expanded, exposed, factored, shortest, size_of, slope_of, split
from symbayes.engine.maxima.density import Density
from symbayes.engine.maxima.objective import Objective
from symbayes.engine.maxima.signs import Fact, Signs, linear_parts
from symbayes.engine.maxima.symbols import Symbols, unused_name
from symbayes.engine.terms import collected, isolated
from symbayes.errors import Refusal
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Query
from symbayes.notation import tree
from symbayes.notation.build import ONE, TWO, add, call, mul, rational, relation
from symbayes.notation.latex import math
from symbayes.notation.plain import unicode
from symbayes.notation.symbolic import Expr
from symbayes.notation.tree import Apply, Call, Index, Name, Node, names_in

CONST = tree.Constant("const")


@dataclass(frozen=True)
class Opening:
    items: tuple[Item, ...]
    objective: Objective

    @property
    def before_the_log(self) -> tuple[Item, ...] | None:
        """All that is needed where a ratio takes the place of the derivative."""
        objective = self.objective
        if objective.height is None or objective.whole != set(objective.unknowns):
            return None
        return tuple(
            takewhile(lambda item: not (isinstance(item, Step) and item.left == objective.head), self.items)
        )


def opening(model: Model, query: Query, density: Density) -> Opening:
    names, board = density.unknowns, Board()
    symbols = Symbols(model, query, names)
    entries = [entry for name in names for entry in density.entries(name)]
    plain = [symbols(entry) for entry in entries]
    limits, assumed = _straightened(symbols, _limits(symbols, density, plain), plain)
    signs = _inside(symbols, limits, plain, whole=_whole(symbols, plain))
    stretch = _stretch(symbols, query, signs) if query.kind == "map" else None
    density = replace(density, why=density.why + _reach(symbols, limits, plain, signs))
    head, height = name_it(board, model, query, density, stretch)
    terms = logs.log_terms(density.formula) + logs.log_terms(stretch or ONE)
    board.then("=", add(logs.total(terms), *[CONST] * (not density.is_exact)), "a product becomes a sum")
    squares = _squares(symbols, query)
    unknowns = tuple(squares[symbol].base if symbol in squares else symbol for symbol in plain)
    exprs = [symbols(term.node).xreplace(squares) for term in terms]
    limits = [_squared(limit, squares) for limit in limits]
    whole = _whole(symbols, plain)
    gathered = _gathered(exprs, unknowns, _inside(symbols, limits, unknowns, whole), symbols)
    limits += _positive_arguments(gathered, unknowns)
    noun = "likelihood" if query.kind != "map" else "posterior density"
    objective = Objective(
        head,
        height,
        noun,
        gathered,
        unknowns,
        whole,
        tuple(limits),
        _inside(symbols, limits, unknowns, whole),
        symbols,
        assumed,
    )
    shown = objective.total(gathered)
    if size_of(sympy.Add(*exprs) - sympy.Add(*gathered)) > 1:
        board.then("=", add(shown, CONST), f"gather the terms in {objective.names(unknowns)}")
    return Opening(tuple(board.items), objective)


def _whole(symbols: Symbols, unknowns: Sequence[Expr]) -> frozenset[Expr]:
    return frozenset(u for u in unknowns if domain_of(symbols.model, names_in(symbols.show(u))[0]).whole)


def _reach(symbols: Symbols, limits: Sequence[Fact], unknowns: Sequence[Expr], signs: Signs) -> str:
    """The limits that the data set, in words."""
    symbols.show.signs, found = signs, []
    for limit in limits:
        line = next(((u, *parts) for u in unknowns if (parts := linear_parts(limit.expr, u))), None)
        if line and line[1].is_number and not line[2].has(*unknowns):
            edge, sign = (
                symbols.show(-line[2] / line[1]),
                (">" if line[1] > 0 else "<") + "=" * (not limit.strict),
            )
            if not set(names_in(edge)).isdisjoint(symbols.query.observed):
                found.append(math(relation(symbols.show(line[0]), sign, edge)))
    return f"; it is 0 unless {in_prose(found)}" if found else ""


def name_it(
    board: Board, model: Model, query: Query, density: Density, stretch: Node | None
) -> tuple[Apply, Apply | None]:
    """Write the likelihood or the posterior, and start the line that takes its log."""
    args = tuple(map(Name, density.unknowns))
    if query.kind != "map":
        height, head = (Apply(unused_name(model, letter), args) for letter in ("L", "ell"))
        board.start(height, "=", density.name, "the likelihood", Role.DEFINITION)
        board.then("=" if density.is_exact else "∝", density.formula, density.why)
        board.start(head, "=", call("log", height), "the log peaks at the same place", Role.DEFINITION)
        return head, height
    flat = [math(Name(name)) for name in density.unknowns if name not in model.variables]
    rule = "Bayes' rule" + (f", with a flat prior on {in_prose(flat)}" if flat else "")
    board.start(tree.Ask("p", args, density.given), "∝", density.name, rule)
    board.then("=" if density.is_exact else "∝", density.formula, density.why)
    head, height = Apply(unused_name(model, "g"), args), density.name
    if stretch is not None:
        scale = in_prose(map(math, query.targets))
        board.note(
            f"A density is probability per unit length, so on the scale of {scale} it is multiplied by the "
            f"Jacobian, {math(stretch)}. That moves the peak."
        )
        height = mul(height, stretch, spaced=True)
    board.start(head, "=", call("log", height), "the log peaks at the same place", Role.DEFINITION)
    return head, None


def _stretch(symbols: Symbols, query: Query, signs: Signs) -> Node | None:
    """The size of the Jacobian from the targets back to the unknowns, unless they are the same."""
    changed = [target for target in query.targets if not isinstance(target, Name | Index)]
    if not changed:
        return None
    unknowns = [symbols(Name(name)) for name in symbols.unknown_names]
    if len(unknowns) != len(query.targets):
        cause = f"the mode of {unicode(changed[0])} needs a change of scale for every unknown in it"
        raise Refusal(cause, "List as many targets as they have unknowns.", changed[0].at)
    rates = sympy.Matrix([[slope_of(symbols(target), u) for u in unknowns] for target in query.targets])
    jacobian = factored(rates.det(method="berkowitz"))
    if not (direction := signs.direction(jacobian)):
        cause = f"{unicode(changed[0])} is not a one-to-one change of scale here"
        raise Refusal(cause, "Narrow the range with `assume`.", changed[0].at)
    symbols.show.signs = signs
    return symbols.show(direction / jacobian)


def _squares(symbols: Symbols, query: Query) -> dict[Expr, Expr]:
    """Where σ² is asked for, it is the variable, and σ is its root."""
    found = {}
    for target in query.targets:
        match target:
            case tree.Pow(Name(name) as base, exponent) if (
                exponent == TWO and sum(name in names_in(t) for t in query.targets) == 1
            ):
                domain = domain_of(symbols.model, name)
                if rational(domain.low) == 0 and not domain.whole and rational(domain.high) is None:
                    found[symbols(base)] = sympy.sqrt(symbols.stand_in(target, name))
    return found


def _squared(limit: Fact, squares: Mapping[Expr, Expr]) -> Fact:
    for root, value in squares.items():
        if (line := linear_parts(limit.expr, root)) and line[0].is_number:
            return Fact(sympy.sign(line[0]) * (value**2 - (line[1] / line[0]) ** 2), limit.strict)
    return Fact(limit.expr.xreplace(squares), limit.strict)


def _limits(symbols: Symbols, density: Density, unknowns: Sequence[Expr]) -> list[Fact]:
    """The facts about the unknowns. The rest join the facts about the data and symbols."""
    for power in symbols(density.formula).atoms(sympy.Pow):
        if (
            power.base.is_Add
            and not power.exp.is_number
            and not power.base.has(sympy.Indexed, sympy.Pow, sympy.exp)
        ):
            symbols.facts += [Fact(power.base, strict=False)] * bool(power.base.has(*unknowns))
    known = Signs(fact._replace(strict=True) if fact.expr.has(*unknowns) else fact for fact in symbols.facts)
    for limit in density.limits:
        stated = list(symbols.facts_in(pruned(limit)))
        if not stated and not (isinstance(limit, tree.Relation) and limit.operators == ("!=",)):
            raise Refusal(f"{unicode(limit)} is not an interval", "Write it with < or >.", limit.at)
        for fact in stated:
            is_own = any(fact.expr == other.expr for other in symbols.facts)
            if is_own or known.direction(fact.expr) <= 0:
                symbols.facts.append(Fact(_for_every_draw(symbols, fact.expr, unknowns, known), fact.strict))
    return [fact for fact in dict.fromkeys(symbols.facts) if fact.expr.has(*unknowns)]


def _straightened(
    symbols: Symbols, limits: list[Fact], unknowns: Sequence[Expr]
) -> tuple[list[Fact], tuple[Expr, ...]]:
    """1 − exp(−λt) ≥ 0 is λ ≥ 0, if t is positive. Such symbols are returned too."""
    found, assumed = [], []
    for limit in limits:
        held = [unknown for unknown in unknowns if limit.expr.has(unknown)]
        edge = (
            None
            if held[1:] or linear_parts(limit.expr, held[0])
            else isolated(limit.expr, held[0], sympy.S.Zero)
        )
        if edge is None or edge.has(sympy.zoo, sympy.nan, sympy.I, sympy.Indexed):
            found.append(limit)
            continue
        signs, slope = Signs(symbols.facts), slope_of(limit.expr, held[0])
        unsure = [
            part
            for part in sympy.Mul.make_args(slope)
            if part.is_Symbol and part != held[0] and not signs.of(part)
        ]
        side = signs.given(map(Fact, unsure)).direction(slope)
        found.append(Fact(side * (held[0] - edge), limit.strict) if side else limit)
        assumed += unsure if side else []
        symbols.facts += map(Fact, unsure if side else [])
    return found, tuple(dict.fromkeys(assumed))


def _for_every_draw(symbols: Symbols, expr: Expr, unknowns: Sequence[Expr], signs: Signs) -> Expr:
    """θ − xᵢ is positive for every i if θ − max(x) is."""
    entries = expr.atoms(sympy.Indexed)
    if not entries or not expr.has(*unknowns):
        return expr
    if len(entries) == 1 and (line := linear_parts(expr, entry := entries.pop())) and line[0].is_number:
        return line[1] + line[0] * symbols(
            Call("min" if line[0] > 0 else "max", (_whole_list(symbols.show(entry)),))
        )
    for unknown in unknowns:
        line = linear_parts(expr, unknown)
        if line and not any(part.has(*unknowns) for part in line) and (side := signs.direction(line[0])):
            edge = _whole_list(symbols.show(-line[1] / line[0]))
            return side * (unknown - symbols(Call("max" if side > 0 else "min", (edge,))))
    return expr


def _whole_list(node: Node) -> Node:
    return node.base if isinstance(node, Index) else tree.rebuilt(node, _whole_list)


def _inside(
    symbols: Symbols, limits: Sequence[Fact], unknowns: Sequence[Expr], whole: frozenset[Expr]
) -> Signs:
    inner = (Fact(limit.expr, limit.strict or not limit.expr.has(*whole)) for limit in limits)
    return Signs((*inner, *(fact for fact in symbols.facts if not fact.expr.has(*unknowns))))


def _positive_arguments(terms: Sequence[Expr], unknowns: Sequence[Expr]) -> Iterator[Fact]:
    """What links several unknowns, as 1 − p − q does."""
    for term in terms:
        shape = term.as_independent(*unknowns, as_Add=False)[1]
        if isinstance(shape, sympy.log) and len(shape.free_symbols & set(unknowns)) > 1:
            yield Fact(shape.args[0], strict=False)


def _log_apart(expr: Expr, signs: Signs) -> Expr:
    """The log of a positive expression, as a sum wherever the signs of its factors are known."""
    if isinstance(expr, sympy.exp):
        return expr.args[0]
    if expr.is_Add and not (product := factored(expr)).is_Add and size_of(product) <= size_of(expr) + 6:
        expr = product if all(map(signs.direction, _bases(product))) else expr
    if expr.is_Pow and (direction := signs.direction(expr.base) or int(not expr.exp.is_even)):
        return expr.exp * _log_apart(direction * expr.base, signs)
    unsure = [factor for factor in sympy.Mul.make_args(expr) if not signs.direction(factor)]
    if not expr.is_Mul or len(unsure) == len(expr.args):
        return sympy.log(expr, evaluate=expr.is_Rational)
    sure = [(signs.direction(factor), factor) for factor in expr.args if factor not in unsure]
    rest = sympy.Mul(*unsure, *(direction for direction, _ in sure))
    positive = (
        _upright(factor, signs) if direction < 0 or factor.is_Pow else factor for direction, factor in sure
    )
    return sympy.Add(*(_log_apart(factor, signs) for factor in (*positive, rest)))


def _bases(product: Expr) -> list[Expr]:
    return [factor.base if factor.is_Pow else factor for factor in sympy.Mul.make_args(product)]


def _upright(factor: Expr, signs: Signs) -> Expr:
    base, exponent = factor.args if factor.is_Pow else (factor, 1)
    return (-base) ** exponent if signs.direction(base) < 0 else factor


def _gathered(
    exprs: Sequence[Expr], unknowns: Sequence[Expr], signs: Signs, symbols: Symbols
) -> tuple[Expr, ...]:
    """One term for each way of depending on the unknowns, in the order that they first appear."""

    def apart(expr: Expr) -> Expr:
        if isinstance(expr, sympy.log) and expr.has(*unknowns):
            return _log_apart(expr.args[0], signs)
        if (
            expr.is_Pow
            and expr.base.is_Mul
            and expr.has(*unknowns)
            and all(signs.direction(part) > 0 for part in expr.base.args)
        ):
            return sympy.Mul(
                *(part.as_base_exp()[0] ** (part.as_base_exp()[1] * expr.exp) for part in expr.base.args)
            )
        if isinstance(expr, sympy.Sum):
            terms = collected(apart(expr.function), unknowns, expand_powers=False)
            return sympy.Add(
                *(
                    split(sympy.Sum(shortest(size, expanded(size)) * shape, *expr.limits))
                    for shape, size in terms.items()
                )
            )
        return expr.func(*map(apart, expr.args)) if expr.is_Add or expr.is_Mul else expr

    sizes: dict[Expr, Expr] = {}
    # A stated ∑ (xᵢ − x̄)² is used as it stands.
    is_centred = any(
        isinstance(part, tree.Add) for summary in symbols.query.summaries for part in tree.walk(summary)
    )
    for expr in map(apart, exprs):
        if symbols.query.summaries and not is_centred:
            expr = symbols.by_summaries(exposed(expr, *unknowns), unknowns)
        terms = collected(expr, unknowns, expand_powers=False)
        for shape in sorted(
            terms, key=lambda shape: (not isinstance(shape, sympy.log), size_of(shape), str(shape))
        ):
            sizes[shape] = sizes.get(shape, 0) + terms[shape]
    sizes.pop(sympy.S.One, None)
    tidy = [(shortest(expanded(size), size), shape) for shape, size in sizes.items()]
    symbols.show.upright.update(size for size, shape in tidy if isinstance(shape, sympy.log))
    return tuple(size * shape for size, shape in tidy if size != 0)
