"""Laws of probability and algebra that rewrite a tree. Each gives None where it does not apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations

from symbayes.expr import tree
from symbayes.expr.build import ONE, add, call, div, factors_of, mul, sub, terms_of
from symbayes.expr.tree import Ask, Call, Div, Mul, Node, Not

Rewriter = Callable[[Node], Node | None]


def applied(rule: Rewriter, node: Node) -> Node:
    """The tree with the rule used once at each outermost place where it fits."""
    if (changed := rule(node)) is not None:
        return changed
    if isinstance(node, Ask):
        return node
    changed = tree.rebuilt(node, lambda child: applied(rule, child))
    if isinstance(changed, Mul | tree.Add):
        return mul(*changed.factors) if isinstance(changed, Mul) else add(*changed.terms)
    return changed


def _p(*events: Node, given: Sequence[Node] = ()) -> Ask:
    return Ask("P", events, tuple(given))


def _without(nodes: Sequence[Node], *unwanted: Node) -> tuple[Node, ...]:
    return tuple(node for node in nodes if node not in unwanted)


def _opposite(event: Node) -> Node:
    return event.operand if isinstance(event, Not) else Not(event)


def conditional(node: Node) -> Node | None:
    """P(A | B) = P(A, B) / P(B)"""
    match node:
        case Ask("P", events, given) if given:
            return Div(_p(*events, *given), _p(*given))
    return None


@dataclass(frozen=True)
class ProductRule:
    """P(A, B) = P(B | A) P(A), where A is one of the `causes`."""

    causes: tuple[Node, ...]

    def __call__(self, node: Node) -> Node | None:
        match node:
            case Ask("P", events, given) if events[1:]:
                for cause in (event for event in events if event in self.causes):
                    return mul(_p(*_without(events, cause), given=(cause, *given)), _p(cause, given=given))
        return None


def joined(node: Node) -> Node | None:
    """P(B | A) P(A) = P(A, B)"""
    asks = [factor for factor in factors_of(node) if isinstance(factor, Ask)]
    for later, earlier in permutations(asks, 2):
        if set(later.given) == {*earlier.targets, *earlier.given}:
            both = _p(*earlier.targets, *later.targets, given=earlier.given)
            return mul(both, *_without(factors_of(node), later, earlier))
    return None


@dataclass(frozen=True)
class Split:
    """P(E) = P(E, A) + P(E, B) + ..., where exactly one of the `cases` holds."""

    event: Node
    cases: tuple[Node, ...]

    def __call__(self, node: Node) -> Node | None:
        return add(*(_p(self.event, case) for case in self.cases)) if node == _p(self.event) else None


@dataclass(frozen=True)
class Bayes:
    """P(H | E, C) = P(E | H, C) P(H | C) / P(E | C)"""

    evidence: Node

    def __call__(self, node: Node) -> Node | None:
        match node:
            case Ask("P", events, given) if self.evidence in given and len(events) == 1:
                rest = _without(given, self.evidence)
                path = mul(_p(self.evidence, given=(*events, *rest)), _p(*events, given=rest))
                return Div(path, _p(self.evidence, given=rest))
        return None


@dataclass(frozen=True)
class Only:
    """A rule kept to the probabilities of one event."""

    event: Node
    rule: Rewriter

    def __call__(self, node: Node) -> Node | None:
        return self.rule(node) if isinstance(node, Ask) and node.targets == (self.event,) else None


@dataclass(frozen=True)
class Screened:
    """P(E | H, C) = P(E | H), where H is all that E depends on."""

    hypothesis: Node

    def __call__(self, node: Node) -> Node | None:
        match node:
            case Ask("P", events, (first, _, *_)) if self.hypothesis in (first, _opposite(first)):
                return _p(*events, given=(first,))
        return None


def complement(node: Node) -> Node | None:
    """P(not A) = 1 - P(A)"""
    match node:
        case Ask("P", (Not(event),), given):
            return sub(ONE, _p(event, given=given))
    return None


def out_of_both(node: Node) -> Node | None:
    """P(A) = P(A) / (P(A) + P(not A))"""
    match node:
        case Ask("P", (event,), given):
            return Div(node, add(node, _p(_opposite(event), given=given)))
    return None


def odds_defined(node: Node) -> Node | None:
    """odds(A) = P(A) / P(not A)"""
    match node:
        case Ask("odds", (event,), given):
            return Div(_p(event, given=given), _p(_opposite(event), given=given))
        case Ask("log_odds", events, given):
            return call("log", Ask("odds", events, given))
    return None


def odds_named(node: Node) -> Node | None:
    """P(A) / P(not A) = odds(A), and its log is the log-odds."""
    match node:
        case Div(Ask("P", events, given), _) if odds_defined(odds := Ask("odds", events, given)) == node:
            return odds
        case Call("log", (Ask("odds", events, given),)):
            return Ask("log_odds", events, given)
    return None


def _sides(node: Node) -> tuple[list[Node], list[Node]]:
    """The factors above and below the line, however the fractions are nested."""
    if isinstance(node, Div):
        (top, under), (bottom, over) = _sides(node.numerator), _sides(node.denominator)
        return top + over, under + bottom
    if isinstance(node, Mul):
        above, below = zip(*map(_sides, node.factors), strict=True)
        return [x for part in above for x in part], [x for part in below for x in part]
    return [node], []


def cancelled(node: Node) -> Node | None:
    """(a/c) / (b/c) = a / b"""
    if not isinstance(node, Div):
        return None
    above, below = _sides(node)
    return div(mul(*_without(above, *below)), mul(*_without(below, *above)))


def paired(node: Node) -> Node | None:
    """(a b) / (c d) = (b/d) (a/c)"""
    match node:
        case Div(Mul(above), Mul(below)) if len(above) == len(below):
            return mul(*map(Div, above[::-1], below[::-1]))
    return None


@dataclass(frozen=True)
class DividedThrough:
    """a / (b + c) = (a/d) / (b/d + c/d)"""

    divisor: Node

    def __call__(self, node: Node) -> Node | None:
        if not isinstance(node, Div):
            return None
        sides = (terms_of(side) for side in (node.numerator, node.denominator))
        return Div(
            *(add(*(ONE if x == self.divisor else Div(x, self.divisor) for x in side)) for side in sides)
        )


@dataclass(frozen=True)
class SolvedFrom:
    """If a = b x, then x = a / b."""

    whole: Node
    product: Node

    def __call__(self, node: Node) -> Node | None:
        *rest, last = factors_of(self.product)
        return Div(self.whole, mul(*rest)) if node == last else None


def multiplied_out(node: Node) -> Node | None:
    """-a (b - c) = -a b + a c"""
    match node:
        case tree.Neg(Mul((factor, tree.Add(terms)))):
            return add(
                *(
                    mul(factor, x.operand) if isinstance(x, tree.Neg) else tree.Neg(mul(factor, x))
                    for x in terms
                )
            )
    return None


@dataclass(frozen=True)
class Factored:
    """a x + b x - c = (a + b) (x - c / (a + b))"""

    unknown: Node

    def __call__(self, node: Node) -> Node | None:
        if not isinstance(node, tree.Add):
            return None
        linear = [term for term in node.terms if self.unknown in factors_of(term)]
        slope = add(*(mul(*_without(factors_of(term), self.unknown)) for term in linear[::-1]))
        match _without(node.terms, *linear):
            case (tree.Neg(constant),):
                return Mul((slope, sub(self.unknown, Div(constant, slope))))
        return None


@dataclass(frozen=True)
class ExponentTakenOut:
    """e^a + e^b = e^m (e^(a - m) + e^(b - m))"""

    shift: Node

    def __call__(self, node: Node) -> Node | None:
        exponents = [term.args[0] for term in terms_of(node) if isinstance(term, Call) and term.name == "exp"]
        if not isinstance(node, tree.Add) or len(exponents) < len(node.terms):
            return None
        return Mul((call("exp", self.shift), add(*(call("exp", sub(x, self.shift)) for x in exponents))))


def log_of_product(node: Node) -> Node | None:
    """log(a b) = log a + log b"""
    match node:
        case Call("log", (Mul(factors),)):
            return add(*(call("log", factor) for factor in factors))
    return None


def log_of_exp(node: Node) -> Node | None:
    """log e^a = a"""
    match node:
        case Call("log", (Call("exp", (exponent,)),)):
            return exponent
    return None
