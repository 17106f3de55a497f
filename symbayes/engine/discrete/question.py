"""A question laid out for solving: its sites, what is given, and what is asked about."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from symbayes import limits
from symbayes.engine.discrete.facts import TRUTHS, Fact, Facts, scope_of, without
from symbayes.engine.discrete.grounding import Grounder
from symbayes.engine.discrete.probability import ProbabilitySolver
from symbayes.engine.discrete.quantity import Quantity
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.truncation import truncate_sites
from symbayes.engine.discrete.weights import Cutoff, Numbers, Weight
from symbayes.engine.discrete.working import GeneralLaws, impossible
from symbayes.errors import InputError, Refusal, TooLarge
from symbayes.expr import tree
from symbayes.expr.arithmetic import close
from symbayes.expr.build import ONE
from symbayes.expr.tree import Name, Node
from symbayes.model.structure import Problem

SETTLED_DIGITS = 12
_FIRST_REACH = 30


class Subject(NamedTuple):
    """What is asked about: some `events` that all hold, some `quantities`, or the conditions themselves.

    The variables `in_turn` are given by name alone, which means each of their outcomes in turn.
    """

    events: tuple[Node, ...] = ()
    quantities: tuple[Node, ...] = ()
    is_evidence: bool = False
    in_turn: tuple[Node, ...] = ()


def _is_spelt_out(fact: Fact) -> bool:
    """Whether what is written for it says all, with no need of the problem's data."""
    by_name = fact.part_of is not None and isinstance(fact.part_of[0], Name)
    return not by_name and (fact.test is not None or isinstance(fact.outcome, Fraction | str))


class Question:
    """A subject in terms of sites, with its solver. There are `laws` to share if the cases never change."""

    def __init__(
        self, problem: Problem, subject: Subject, numbers: Numbers, laws: GeneralLaws | None
    ) -> None:
        grounder = Grounder(problem, numbers)
        conditions = grounder.conditions()
        in_turn = tuple(f for f in conditions if isinstance(f.shown, Name) and f.shown in subject.in_turn)
        self.in_turn, self.given = scope_of(in_turn), without(conditions, in_turn)
        self.event: Facts = tuple(fact for event in subject.events for fact in grounder.facts(event))
        if subject.is_evidence:
            self.event, self.given = self.given, ()
        grounded = tuple(map(grounder.grounded, subject.quantities))
        about = (Fact(grounder.scope(x), None, x if isinstance(x, TRUTHS) else ONE, x) for x in grounded)
        self._asked = (*self.event, *about)
        truncate_sites(grounder.network, self._asked, self.given)
        is_general = all(map(_is_spelt_out, self.event + self.given))
        self.solver = ProbabilitySolver(grounder.network, problem.query, laws if is_general else None)
        self.quantity = Quantity(self.solver, tuple(map(numbers.plain.filled, subject.quantities)), grounded)
        self._check_ratios()

    def _check_ratios(self) -> None:
        """An `Evidence` has a likelihood ratio for being seen, and nothing else is known about it."""
        seen = {fact.scope[0] for fact in self.given if fact.outcome == 1} - set(scope_of(self._asked))
        for key, site in self.solver.network.sites.items():
            if site.ratio_only and key not in seen:
                cause = f"{key} is known only by its likelihood ratio, so it can only be given as seen"
                raise Refusal(cause, f"Give both of its rates: {key} ~ Bernoulli(0.4 if ... else 0.05).")

    def check_possible(self) -> None:
        try:
            if self.given and not self.solver.total(self.given):
                raise impossible(self.given)
        except Endless:
            return  # the series will find out

    def unknown(self) -> Quantity:
        """The quantity, which must not be among the conditions."""
        if known := set(self.quantity.keys) & set(self.solver.query.observed):
            cause = f"{min(known)} is given, so there is nothing to infer about it"
            raise InputError(cause, "Remove it from after the bar.")
        return self.quantity

    def totals(self) -> list[Weight]:
        """Sums that between them reach every site."""
        return [self.solver.total(facts) for facts in (self.given, (*self._asked, *self.given))]


def in_decimals(problem: Problem, lay_out: Callable[[Numbers], Question]) -> Question:
    """The question in decimals, with each endless sum carried so far that more terms change nothing."""
    stated = (*problem.values.values(), *problem.summaries.values(), problem.query.ask)
    named = [part.value for node in stated for part in tree.walk(node) if isinstance(part, tree.Num)]
    cutoff = Cutoff(_FIRST_REACH + int(min(max(named, default=0), limits.OBSERVATIONS // 4)), 1e-14)
    before: list[Weight] = []
    while cutoff.reach <= limits.OBSERVATIONS:
        question = lay_out(Numbers(problem, cutoff))
        now = question.totals()
        has_settled = before and all(
            close(a, b, 10**-SETTLED_DIGITS) for a, b in zip(before, now, strict=True)
        )
        if has_settled or not question.solver.numbers.is_cut_short:
            return question
        cutoff, before = Cutoff(2 * cutoff.reach, max(cutoff.negligible / 1e4, 1e-40)), now
    raise TooLarge(
        f"an endless sum has not settled after {limits.OBSERVATIONS:,} terms", "Bound the variable."
    )
