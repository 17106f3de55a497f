"""What the data leave believed, and averages over it: probabilities, moments and predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy

from symbayes.derivation import Note, Role, Step
from symbayes.engine.events import NeedsNumbers
from symbayes.engine.folding import pruned, worked_out
from symbayes.engine.integration.exact import Diverges
from symbayes.engine.joint import Case, Impossible, Joint
from symbayes.engine.posteriors.updating import (
    Improper,
    Named,
    named_posterior,
    recognized,
    shown,
    write_bayes_rule,
)
from symbayes.engine.posteriors.work import Amount, Work, combined
from symbayes.engine.terms import Kernel
from symbayes.narration.phrases import listing
from symbayes.notation import build, tree
from symbayes.notation.build import ONE, ZERO
from symbayes.notation.latex import math
from symbayes.notation.length import LONGEST_LINE, size_of
from symbayes.notation.tree import Ask, Name, Node, names_in

_MOST_DESCRIBED = 3


@dataclass(frozen=True)
class Piece:
    """One case's integrand, with the unknowns in it and their limits."""

    formula: Node
    unknowns: tuple[str, ...]
    limits: tuple[Node, ...]
    case: Case


class Belief:
    """The posterior is named, and then stands in for the prior and the data; or it is left as a kernel."""

    def __init__(self, work: Work) -> None:
        self.work, self.base = work, work.joint()
        self.named: Named | None = named_posterior(work, self.base)
        self.given = self.base.given
        self._areas: dict[tuple[Node, tuple[Node, ...]], tuple[Node, Amount]] = {}
        if self.named is None and (self.base.unknowns or self.base.cases[1:]) and not work.with_numbers:
            # Such integrals are shorter with the numbers in, and any symbols left are carried along.
            raise NeedsNumbers("the posterior")

    def is_settled(self, joint: Joint) -> bool:
        """Whether the data are fully accounted for, and what else the joint holds is a proper density."""
        added = [
            factor
            for case in joint.cases
            for factor in case.factors
            if factor.variable not in self.base.variables
        ]
        truncated = names_in(*self.work.model.assumptions)
        proper = not any(factor.family == "Density" or factor.variable in truncated for factor in added)
        plain = len(self.base.cases) == 1 and not self.base.unknowns
        untouched = all(joint.censored.get(name) == event for name, event in self.base.censored.items())
        return (plain or self.named is not None) and proper and untouched

    def pieces(self, joint: Joint, weight: Node = ONE, settled: bool | None = None) -> list[Piece]:
        pieces = []
        for case in joint.cases:
            scale = joint.settled(weight, case.assignment)
            if self.is_settled(joint) if settled is None else settled:
                added = [
                    factor.formula for factor in case.factors if factor.variable not in self.base.variables
                ]
                posterior = [self.named.density(joint)] if self.named else []
                formula = build.mul(scale, *added, *posterior, spaced=True)
                known = set(self.base.cases[0].limits)
                limits = (
                    *(x for x in case.limits if x not in known),
                    *(self.named.limits if self.named else ()),
                )
            else:
                kernel = self._kernel(case)
                constant = self.work.scope.show(kernel.constant / self._common)
                formula, limits = (
                    build.mul(scale, constant, shown(kernel, self.work), spaced=True),
                    case.limits,
                )
            pieces += [Piece(formula, case.unknowns, limits, case)] if scale != ZERO else []
        return pieces

    def _kernel(self, case: Case) -> Kernel:
        scope = self.work.scope
        # A single draw, or the sum of them all, is an unknown that the model has no name for.
        made_up = (scope(Name(name)) for name in case.unknowns if name not in self.work.model.variables)
        return Kernel((*scope.unknowns, *made_up), scope.typical).multiply(self.work.expr(case.formula))

    @cached_property
    def _common(self) -> sympy.Expr:
        """What every case has as a factor, and so cancels from every ratio."""
        constants = [self._kernel(case).constant for case in self.base.cases]
        return sympy.Mul(*set.intersection(*(set(sympy.Mul.make_args(constant)) for constant in constants)))

    def average(
        self, left: Node, weight: Node, wanted: Sequence[str], events: Sequence[Node], why: str
    ) -> Amount:
        """Write left = E[weight; events | data], and return what it comes to."""
        work = self.work
        try:
            joint = work.joint(wanted, events)
        except Impossible:
            work.board.start(left, "=", ZERO, "the model rules it out")
            return Amount(ZERO)
        pieces = self.pieces(joint, weight)
        if self.is_settled(joint):
            found = [work.integrate(piece.formula, piece.unknowns, piece.limits) for piece in pieces]
            work.board.start(left, "=", build.add(*(written for written, _, _ in found)), why)
            return work.write(summed([amount for _, amount, _ in found]), found[0][2] if found else "")
        self.write_rule()
        everything = work.joint(joint.unknowns)
        below = self.normalizer(self.pieces(everything, settled=False))
        above = [self._area(piece, "I") for piece in pieces]
        ratio = tree.Div(build.add(*(name for name, _ in above)), build.add(*(name for name, _ in below)))
        work.board.start(left, "=", ratio, "as a share of the whole")
        return work.write(
            combined(tree.Div, summed([a for _, a in above]), summed([a for _, a in below])), ""
        )

    def write_rule(self) -> None:
        """Where the kernel in the integrals that follow comes from, unless the board says so already."""
        (case, *others), board = self.base.cases, self.work.board
        left = Ask("p", tuple(map(Name, case.unknowns)), self.given)
        is_new = not any(isinstance(item, Step) and item.left == left for item in board.items)
        censored = self.base.censored
        is_region = any(censored.keys().isdisjoint(names_in(event)) for event in self.base.events)
        if others:
            self._describe_cases()
        elif is_new and case.unknowns and (self.work.query.observed or censored) and not is_region:
            write_bayes_rule(self.work, left, self.base, case)
            self._name_each(case)

    def _describe_cases(self) -> None:
        work, cases = self.work, self.base.cases
        decimals = work.scope.show.decimals
        products = [
            (c, pruned(worked_out(work.numbers(c.formula), decimals))) for c in cases[:_MOST_DESCRIBED]
        ]
        if len(cases) > _MOST_DESCRIBED or any(size_of(product) > LONGEST_LINE for _, product in products):
            return
        each = "; ".join(f"with {_described(case)} it is {math(product)}" for case, product in products)
        shared = " A factor that all share is left out."
        note = Note(f"Take likelihood times prior in each case: {each}." + shared * (self._common != 1))
        work.board.items += [note] * (note not in work.board.items)

    def _name_each(self, case: Case) -> None:
        """Unknowns that nothing ties together each have a posterior of their own."""
        work, names = self.work, case.unknowns
        if not names[1:] or any(work.entries(name) != (Name(name),) for name in names):
            return
        kernel, points = self._kernel(case), {work.scope(Name(name)) for name in names}
        tied = any(len(basis.free_symbols & points) > 1 for basis in kernel.terms)
        if tied or any(len({*names_in(limit)} & {*names}) > 1 for limit in case.limits):
            return
        work.board.note("This splits into a factor for each unknown, so they are independent.")
        for name in names:
            own = Kernel([work.scope(Name(name))], work.scope.typical).multiply(kernel.shape())
            left = Ask("p", (Name(name),), self.given)
            recognized(work, left, name, own, work.interval(name, case.limits), None)

    def normalizer(self, pieces: Sequence[Piece]) -> list[tuple[Node, Amount]]:
        try:
            areas = [self._area(piece, "Z") for piece in pieces]
        except Diverges:
            raise Improper(" and ".join(pieces[0].unknowns)) from None
        if all(amount.value == 0 for _, amount in areas):
            raise Impossible
        return areas

    def _area(self, piece: Piece, letter: str) -> tuple[Node, Amount]:
        """Name the piece's integral and work it out, unless that was done before."""
        work, key = self.work, (piece.formula, piece.limits)
        if key not in self._areas:
            earlier = sum(names_in(name)[0][0] == letter for name, _ in self._areas.values())
            text = f"{letter}_{earlier + 1}" if earlier or self.base.cases[1:] else letter
            while text in (*work.model.variables, *work.model.symbols):
                text += "_prime"
            written, amount, how = work.integrate(piece.formula, piece.unknowns, piece.limits)
            case = _described(piece.case) if piece.case.assignment else ""
            why = "likelihood times prior" if letter == "Z" else "the part that is asked for"
            work.board.start(
                Name(text), "=", written, why + (f", with {case}" if case else ""), Role.DEFINITION
            )
            self._areas[key] = Name(text), work.write(amount, how)
        return self._areas[key]


def _described(case: Case) -> str:
    return listing({Name(name): value for name, value in case.assignment.items()})


def summed(amounts: Sequence[Amount]) -> Amount:
    return combined(build.add, *amounts)
