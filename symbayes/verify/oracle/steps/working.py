"""Every step of a derivation, each tested at the points where it claims to hold."""

from collections.abc import Callable, Iterable, Iterator, MutableSet, Sequence
from itertools import islice

from symbayes.answer import Answer
from symbayes.derivation import Item, Role, Step
from symbayes.errors import Disagreement, Refusal, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import Undefined
from symbayes.expr.plain import unicode, unicode_relation
from symbayes.verify.oracle.cases import in_general, random_cases
from symbayes.verify.oracle.steps import relations
from symbayes.verify.oracle.steps.claims import Claim, claims_in
from symbayes.verify.oracle.steps.meanings import Meanings

_POINTS = 2
_TRIES = 12
_LONGEST_QUOTE = 300


def confirm_items(
    items: Sequence[Item],
    own: Sequence[Meanings],
    answer: Answer | None,
    verified: MutableSet[Step] | None = None,
) -> None:
    """`own` evaluate at the problem's numbers. They stand in where no random point can be found."""
    verified = set() if verified is None else verified
    problem = own[0].case.problem
    anywhere = _remembered(_general_points(own[0], answer))
    for claim in claims_in(problem.model, items, verified):
        step = claim.step
        if not step.with_numbers:
            points = _with_usual_maximum(anywhere, answer) if _needs_maximum(claim) else anywhere()
            if _tested(claim, islice(points, _TRIES)) > 1:
                verified.add(step)
                continue
        if not _tested(claim, own):
            raise Unsupported(
                f"the step {_quoted(claim)} could not be tested", "Give numbers for the symbols."
            )


def _tested(claim: Claim, points: Iterable[Meanings]) -> int:
    """At how many points it was seen to hold."""
    count = 0
    for meanings in points:
        try:
            relations.test(claim, meanings)
        except Undefined:
            continue
        except Disagreement as error:
            raise Disagreement(
                f"the step {_quoted(claim)} fails: {error.cause}{meanings.case.described()}"
            ) from None
        if (count := count + 1) == _POINTS:
            break
    return count


def _quoted(claim: Claim) -> str:
    text = f"{unicode(claim.left)} {unicode_relation(claim.step.relation)} {unicode(claim.step.right)}"
    return text if len(text) < _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"


def _general_points(own: Meanings, answer: Answer | None) -> Iterator[Meanings]:
    case, conditions = own.case, answer.conditions if answer else ()
    try:
        yield from map(Meanings, random_cases(in_general(case), case.ground, conditions, _TRIES))
    except Refusal:
        return


def _remembered(source: Iterator[Meanings]) -> Callable[[], Iterator[Meanings]]:
    """Points are drawn when they are first needed, and shared by all the steps."""
    seen: list[Meanings] = []

    def again() -> Iterator[Meanings]:
        yield from seen
        for point in source:
            seen.append(point)
            yield point

    return again


def _needs_maximum(claim: Claim) -> bool:
    sides = (claim.left, claim.step.right)
    mentions = any("hat" in name and name not in claim.definitions for name in tree.names_in(*sides))
    return claim.step.role is Role.AT_ANSWER or mentions


def _with_usual_maximum(
    points: Callable[[], Iterator[Meanings]], answer: Answer | None
) -> Iterator[Meanings]:
    """Those whose maximum is interior or, if there are none, of the answer's kind."""
    for kind in dict.fromkeys(("interior", answer.kind if answer and answer.kind != "tied" else None)):
        found = False
        for meanings in points():
            try:
                fits = meanings.kind_of_maximum() == kind
            except Undefined:
                continue
            if fits:
                found = True
                yield meanings
        if found:
            return
