"""A verdict on each step of a document, in order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbayes import limits
from symbayes.checker import correcting, explaining, proving
from symbayes.checker.claims import claims_between, claims_of
from symbayes.checker.comparing import Claim, Comparer, Outcome, Result
from symbayes.checker.doubts import Doubter
from symbayes.checker.knowledge import usage
from symbayes.checker.knowledge.steps import INEQUALITIES, Section, Step, sections
from symbayes.checker.knowledge.survey import survey
from symbayes.checker.knowledge.tending import approach
from symbayes.checker.ledger import Ledger, slope_in
from symbayes.checker.premises import Premises
from symbayes.checker.reading.document import Document, Side
from symbayes.checker.restating import restated
from symbayes.checker.searching import Search, Searcher
from symbayes.checker.unstated import Unstated
from symbayes.checker.verdicts import Judgement, Verdict
from symbayes.errors import InputError, Refusal, Source, SymbayesError
from symbayes.expr import tree
from symbayes.expr.arithmetic import OutsideDomain, Undefined, real
from symbayes.expr.build import CONST, ZERO
from symbayes.expr.evaluate import Unknown

SECONDS_PER_STEP = 6.0
_EFFORT_TO_JUDGE = 12_000
_EFFORT_TO_EXPLAIN = 500


def judge(document: Document, model: Source | None = None) -> tuple[Judgement, ...]:
    """Raises InputError if a model cannot be read."""
    return tuple(
        verdict
        for section in sections(document, model)
        if section.chains
        for verdict in Judge(section).verdicts()
    )


class Judge:
    def __init__(self, section: Section) -> None:
        self.section, self.steps = section, section.steps()
        self.facts = survey(section, self.steps)
        self.comparer = Comparer(self.facts)
        self.searcher = Searcher(self.facts, self.comparer)
        self.doubter = Doubter(self.facts, self.comparer)
        self.ledger = Ledger(self.searcher, self.doubter)
        self.premises = Premises(self.ledger, self.steps)
        self.unstated = Unstated(self.doubter)
        self.slipped_in_chain = False
        self.to_explain: tuple[Step, Outcome, str]

    def verdicts(self) -> Iterator[Judgement]:
        steps = iter(self.steps)
        for chain in self.section.chains:
            if not chain.relations and chain.displayed and not chain.sides[0].readings:
                yield _unreadable(chain.sides[0], chain.sides[0])
            self.slipped_in_chain = False
            for _ in chain.relations:
                verdict = self._within_limits(next(steps))
                yield self._explained(verdict) if verdict.verdict is Verdict.WRONG else verdict

    def _explained(self, wrong: Judgement) -> Judgement:
        """With as much of its mistake and its correction as there is time for."""
        step, outcome, mixed_convention = self.to_explain
        self.facts.effort = _EFFORT_TO_EXPLAIN
        with (
            suppress(TimeoutError, RecursionError, OverflowError, SymbayesError),
            limits.time_limit(SECONDS_PER_STEP),
        ):
            wrong = explaining.diagnosed(wrong, step, outcome, self.comparer, mixed_convention)
            wrong = replace(wrong, corrected=correcting.corrected(outcome, self.comparer))
        return wrong

    def _within_limits(self, step: Step) -> Judgement:
        self.facts.effort = _EFFORT_TO_JUDGE
        try:
            with limits.time_limit(SECONDS_PER_STEP):
                return self._judged(step)
        except TimeoutError:
            reason = "It takes more work than the limit for one step. Split it into smaller steps."
        except (RecursionError, OverflowError, MemoryError):
            reason = "It is too large or too deeply nested to work with."
        except (Refusal, InputError) as error:
            reason = f"{error.cause[:1].upper()}{error.cause[1:]}. {error.remedy}".strip()
        return _said(step, Verdict.UNDECIDED, reason)

    def _judged(self, step: Step) -> Judgement:
        if not step.is_readable and step.position not in self.facts.declarations:
            return self._beside_unreadable(step)
        if step.position in self.facts.declarations:
            if step.is_readable:
                self.ledger.declared(step)
            return _said(step, Verdict.ASSUMED, explaining.declaration(self.facts, step))
        if step.position in self.facts.restatements:
            return _said(step, Verdict.ASSUMED, "It states the model.")
        if step.relation == "∈" or (usage.is_bound(step) and not self._is_numeric(step)):
            return _said(step, Verdict.ASSUMED, "It says where a value lies.")
        if approach(step.chain):
            return _said(step, Verdict.ASSUMED, "It says which limit is taken.")
        if step.relation == "→":
            return _said(step, Verdict.UNDECIDED, "It does not say what tends where. Write it with lim.")
        if step.relation == "~" and not isinstance(step.right, tree.Dist):
            return _said(step, Verdict.UNDECIDED, "The right side is not a distribution that is known.")
        search = self.searcher.search(step, claims_of(self.facts, step))
        found = (
            search.found or self._against_earlier_sides(step) or self.premises.up_to_a_constant(step, search)
        )
        if found and not (found.view.conditions and step.right == ZERO and slope_in(step)):
            return self._correct(step, found)
        if reason := self.premises.assumption(step, search):
            return _said(step, Verdict.ASSUMED, reason)
        if carried := found or self.ledger.carried(step, search):
            return self._correct(step, carried)
        return self._unconfirmed(step, search)

    def _is_numeric(self, step: Step) -> bool:
        return not any(
            self.comparer.varies(side, self.searcher.view(step)) for side in (step.left, step.right)
        )

    def _beside_unreadable(self, step: Step) -> Judgement:
        if step.sides[step.place + 1] and (found := self._against(step, step.earlier)):
            return self._correct(step, found)
        culprit = step.chain.sides[step.place] if step.sides[step.place + 1] else step.side
        return _unreadable(step.side, culprit)

    def _against_earlier_sides(self, step: Step) -> Outcome | None:
        """After a slip, a rounding or a ∝, a line may go back to what the chain began with."""
        relations = step.chain.relations[: step.place]
        rounded = any(isinstance(part, tree.Num) and part.text for part in tree.walk(step.left))
        exact = set(relations) <= {"=", ":="} and CONST not in tree.walk(step.left)
        if exact and not (self.slipped_in_chain or rounded):
            return None
        return self._against(step, step.earlier[:-1])

    def _against(self, step: Step, sides: list[tree.Node]) -> Outcome | None:
        if step.relation in INEQUALITIES and not self.slipped_in_chain:
            return None
        for side in list(dict.fromkeys([*sides[:1], *reversed(sides)]))[:4]:
            claims = claims_between(self.facts, step, side, step.relation, step.right)
            if found := self.searcher.search(step, claims).found:
                return found
        return None

    def _correct(self, step: Step, outcome: Outcome) -> Judgement:
        self.ledger.confirmed(step, outcome)
        by = "proof" if proving.is_proved(self.facts, outcome) else "numbers"
        said = _said(step, Verdict.CORRECT, explaining.success(outcome, by), outcome.claim)
        return replace(
            said, by=by, notes=said.notes + explaining.notes(step, outcome), follows=outcome.trace.slip
        )

    def _unconfirmed(self, step: Step, search: Search) -> Judgement:
        outcome = self._at_fault(step, search)
        if outcome.result is Result.UNDEFINED:
            outcome = self._without_a_value(outcome) or outcome
        reason = self.doubter.doubt(step, outcome) if outcome.fails else explaining.obstacle(outcome)
        reason = reason or self.unstated.open_question(step, outcome) or self._roughly(outcome)
        independences = self.searcher.missing_independence(step, outcome) if outcome.fails else ()
        if independences and self.unstated.claims_independence(step, independences):
            self.facts.independences += independences
            return _said(
                step,
                Verdict.ASSUMED,
                f"It rests on what the text claims: {explaining.independence(independences)}.",
            )
        if independences and not reason:
            reason = self.unstated.tacit_independence(step, outcome, independences)
        if not reason and (reason := self._another_case(step, outcome)):
            self.ledger.take_on_trust(step)
        if reason:
            self.slipped_in_chain |= outcome.fails
            self.ledger.unsettled(step, outcome)
            return _said(step, Verdict.UNDECIDED, reason)
        wrong = replace(
            _said(step, Verdict.WRONG, explaining.failure(outcome, independences), outcome.claim),
            counterexample=explaining.counterexample(outcome),
        )
        self.ledger.refuted(step, outcome)
        self.slipped_in_chain = True
        self.to_explain = step, outcome, search.mixed_convention
        return wrong

    def _another_case(self, step: Step, outcome: Outcome) -> str:
        earlier = (
            None if self.facts.model or outcome.view.conditions else restated(self.facts, self.steps, step)
        )
        if earlier is None or not isinstance(step.left, tree.Ask):
            return ""
        if any(given.position > earlier.position for given in self.facts.givens):
            return ""
        return (
            f"It differs from line {earlier.side.line}, but may be about another case. Give it another name."
        )

    def _at_fault(self, step: Step, search: Search) -> Outcome:
        """An equation that follows a condition answers to it, unless the model fixes its left side."""
        plain, solving = search.decisive, search.solving or search.unsolved
        if (
            solving is None
            or (plain.fails and plain.trace.modelled)
            or not self.premises.solving.is_solving(step, solving)
        ):
            return plain
        return solving

    def _without_a_value(self, outcome: Outcome) -> Outcome | None:
        """The side before has a value throughout the domain, and this one has none."""
        if not isinstance(outcome.why, OutsideDomain):
            return None
        claim, known = outcome.claim, self.facts.domains.keys() | usage.accounted(self.facts)
        if not self.facts.model and not set(tree.names_in(claim.right)) <= known:
            return None
        before = self.comparer.compare(Claim(claim.left, "=", claim.left), outcome.view)
        if not before.holds or before.world is None:
            return None
        try:
            before.world(claim.right)
        except (Undefined, Unknown):
            return replace(before, result=Result.FAILS, claim=claim, sides=(before.sides[0], None))
        return None

    def _roughly(self, outcome: Outcome) -> str:
        """≈ with a fraction or a round number promises no digits."""
        if outcome.claim.relation != "≈" or outcome.sides[1] is None:
            return ""
        try:
            true, shown = map(real, outcome.sides)
        except Undefined:
            return ""
        decimal = isinstance(outcome.claim.right, tree.Num) and outcome.claim.right.text
        near = abs(true - shown) <= (0.002 if decimal else 0.1) * abs(true) or (
            shown == 0 and abs(true) < 0.01
        )
        return (
            "The two sides are close, but not to the digits shown. Give more of the working." if near else ""
        )


def _said(step: Step, verdict: Verdict, reason: str, claim: Claim | None = None) -> Judgement:
    left, right = (side[0] if side else None for side in step.sides[step.place : step.place + 2])
    if claim is not None:
        left = claim.left if claim.left in step.sides[step.place] else left
        right = claim.right if claim.right in step.sides[step.place + 1] else right
    words = step.side.remark.strip()
    notes = (f"Read without the words “{words}”.",) if words not in ("", "set", "iid") else ()
    return Judgement(step.side.line, step.side.at, verdict, reason, left, step.relation, right, notes=notes)


def _unreadable(side: Side, culprit: Side) -> Judgement:
    reason = (
        culprit.unreadable if culprit is side else f"The side before it cannot be read: {culprit.unreadable}"
    )
    return Judgement(side.line, side.at, Verdict.UNREADABLE, reason[:1].upper() + reason[1:])
