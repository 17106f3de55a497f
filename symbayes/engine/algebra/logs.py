"""The logarithm of a density as a list of terms, in the order that its factors were written."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from symbayes.expr import tree
from symbayes.expr.build import ONE, add, call, div, mul, neg, number, rational, terms_of
from symbayes.expr.tree import Node


@dataclass(frozen=True)
class Term:
    """A number times some factors, over others. A product of matrices is one factor."""

    scale: Fraction = Fraction(1)
    above: tuple[Node, ...] = ()
    below: tuple[Node, ...] = ()

    def __mul__(self, other: "Term") -> "Term":
        return Term(self.scale * other.scale, self.above + other.above, self.below + other.below)

    def __neg__(self) -> "Term":
        return replace(self, scale=-self.scale)

    def inverse(self) -> "Term":
        return Term(1 / self.scale, self.below, self.above)

    def cancelled(self) -> "Term":
        above, below = Counter(self.above), Counter(self.below)
        return Term(self.scale, tuple((above - below).elements()), tuple((below - above).elements()))

    def parted(self, varies: Callable[[Node], bool]) -> tuple["Term", "Term"]:
        """The factors that do not vary, with the number, and those that do."""
        fixed, varying = (
            [
                tuple(factor for factor in side if varies(factor) == wanted)
                for side in (self.above, self.below)
            ]
            for wanted in (False, True)
        )
        return Term(self.scale, *fixed), Term(Fraction(1), *varying)

    @property
    def node(self) -> Node:
        """A logarithm or a sum stands after the fraction, not on top of it."""
        size = abs(self.scale)
        after = [part for part in self.above if _stands_apart(part)]
        on_top = [part for part in self.above if not _stands_apart(part)]
        fraction = div(mul(number(size.numerator), *on_top), mul(number(size.denominator), *self.below))
        product = mul(fraction, *after)
        return neg(product) if self.scale < 0 else product


def _stands_apart(factor: Node) -> bool:
    if isinstance(factor, tree.Mul):
        return True
    base = factor.base if isinstance(factor, tree.Pow) else factor
    return isinstance(base, tree.Reduction) or (
        isinstance(base, tree.Call) and base.name in ("log", "norm", "norm1")
    )


def term_of(node: Node) -> Term:
    if (value := rational(node)) is not None:
        return Term(value)
    match node:
        case tree.Neg(operand):
            return -term_of(operand)
        case tree.Div(numerator, denominator):
            return term_of(numerator) * term_of(denominator).inverse()
        case tree.Mul((tree.Call("transpose"), *_)):
            return Term(above=(node,))
        case tree.Mul(factors):
            return term_of(factors[0]) * term_of(mul(*factors[1:]))
    return Term(above=(node,))


def total(terms: Iterable[Term]) -> Node:
    return add(*(term.node for term in terms if term.scale))


def sum_over_draws(terms: Iterable[Term], index: tree.Name, count: Node) -> Iterator[Term]:
    """Their sum over the index, with what does not vary taken outside."""
    groups: dict[Term, list[Term]] = {}
    for term in terms:
        fixed, varying = term.parted(lambda factor: index.text in tree.names_in(factor))
        if varying == Term():
            yield Term(above=(count,)) * fixed
        elif fixed.scale:
            groups.setdefault(-fixed if fixed.scale < 0 else fixed, []).append(
                -varying if fixed.scale < 0 else varying
            )
    for fixed, group in groups.items():
        flip = all(term.scale < 0 for term in group)
        ordered = sorted((-term if flip else term for term in group), key=lambda term: term.scale < 0)
        yield (-fixed if flip else fixed) * Term(
            above=(tree.Reduction("sum", total(ordered), index, ONE, count),)
        )


def with_numbers_in_front(node: Node) -> Node:
    """With the numbers in each product multiplied together at its front."""
    node = tree.rebuilt(node, with_numbers_in_front)
    return total(map(term_of, terms_of(node))) if isinstance(node, tree.Add | tree.Mul | tree.Div) else node


def log_terms_in_statistics(node: Node) -> Iterator[Term]:
    """The same as `log_terms`, with each sum over the draws taken term by term."""
    for term in log_terms(node):
        match term.above:
            case (tree.Reduction("sum", body, tree.Name() as index, _, tree.Node() as count),) if (
                term == Term(above=term.above)
            ):
                yield from sum_over_draws(map(term_of, terms_of(body)), index, count)
            case _:
                yield term


def log_terms(node: Node, apart: bool = False) -> list[Term]:
    """With `apart`, the base of a power is taken apart too: log 2πσ² is then three terms."""

    def raised(base: Node, exponent: Term) -> list[Term]:
        is_kept = not apart and not (isinstance(base, tree.Call) and base.name == "exp")
        return [exponent * term for term in ([_log(base)] if is_kept else log_terms(base, apart))]

    match node:
        case tree.Mul(factors):
            return [term for factor in factors for term in log_terms(factor, apart)]
        case tree.Div(numerator, denominator):
            return [*log_terms(numerator, apart), *(-term for term in log_terms(denominator, apart))]
        case tree.Pow(tree.Add(), tree.Num(power)) if power % 2 == 0:
            return [_log(node)]
        case tree.Pow(tree.Constant("e"), exponent) | tree.Call("exp", (exponent,)):
            return [term_of(part) for part in terms_of(exponent)]
        case tree.Pow(base, exponent):
            return raised(base, term_of(exponent))
        case tree.Call("sqrt", (base,)):
            return raised(base, Term(Fraction(1, 2)))
        case tree.Reduction("prod", body):
            return [Term(above=(replace(node, kind="sum", body=total(log_terms(body, apart))),))]
        case tree.Call("prod", (entries,)):
            return [Term(above=(call("sum", total(log_terms(entries, apart))),))]
    return [] if node == ONE else [_log(node)]


def _log(node: Node) -> Term:
    return Term(Fraction(0)) if node == ONE else Term(above=(call("log", node),))
