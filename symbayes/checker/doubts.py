"""Reasons why a step that fails may be right after all: it rests on something that only words supply."""

import re
from collections.abc import Iterable
from dataclasses import replace

from symbayes import errors
from symbayes.checker.claims import is_score
from symbayes.checker.comparing import SHIFT, Comparer, Outcome
from symbayes.checker.knowledge import cues, letters, usage
from symbayes.checker.knowledge.facts import Facts, variable_name
from symbayes.checker.knowledge.steps import INEQUALITIES, Step
from symbayes.checker.values.densities import UNSETTLED
from symbayes.checker.values.events import observed
from symbayes.checker.values.view import View
from symbayes.expr import tree
from symbayes.expr.build import factors_of, rational, terms_of
from symbayes.expr.names import LETTERS
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Apply, Ask, Name, Node

_OPENING = re.compile(r"\s*(?:\\(?:left|[bB]igg?l?|!))?\s*[(\[]")
_FUNCTION_LETTERS = ("f", "g", "h", "u", "v", "q", "phi", "psi", "delta", "zeta", "eta", "chi")


def listed(names: Iterable[str]) -> str:
    return errors.in_prose(unicode(Name(name)) for name in sorted(names)[:4])


def differing(left: Node, right: Node) -> tuple[Node, Node]:
    """The smallest parts in which two trees differ."""
    for kind, parts in ((tree.Add, terms_of), (tree.Mul, factors_of)):
        if isinstance(left, kind) and isinstance(right, kind):
            ours, theirs = list(parts(left)), list(parts(right))
            for shared in [part for part in ours if part in theirs]:
                if shared in theirs and len(ours) > 1 and len(theirs) > 1:
                    ours.remove(shared)
                    theirs.remove(shared)
            if len(ours) == len(theirs) == 1:
                return differing(ours[0], theirs[0])
            one, other = (kind(tuple(rest)) if rest[1:] else rest[0] for rest in (ours, theirs))
            return one, other
    pairs = list(zip(tree.children(left), tree.children(right), strict=False))
    unlike = [pair for pair in pairs if pair[0] != pair[1]]
    if (
        len(unlike) == 1
        and not isinstance(left, Ask | tree.Index)
        and tree.replace_parts(left, dict(unlike)) == right
    ):
        return differing(*unlike[0])
    return left, right


def _numerals(*nodes: Node) -> set[object]:
    """Those that may be data, as the 3 of σ³ is not."""
    parts = [part for node in nodes for part in tree.walk(node)]
    powers = [
        part
        for part in parts
        if isinstance(part, tree.Pow) and not letters.is_chance_like(variable_name(part.base) or "p")
    ]
    small = {id(part.exponent) for part in powers if (rational(part.exponent) or 0) <= 4}
    return {part.value for part in parts if isinstance(part, tree.Num) and id(part) not in small}


class Doubter:
    def __init__(self, facts: Facts, comparer: Comparer) -> None:
        self.facts, self.comparer = facts, comparer
        self.has_sentences = cues.has_sentences(facts.prose)
        self.premises: list[tuple[int, set[str]]] = []
        """The line and the names of each equation that was taken on trust."""

    def doubt(self, step: Step, outcome: Outcome) -> str:
        """Why the failure proves nothing, with what to add; empty if the step is wrong."""
        tests = (
            self._of_evaluation,
            self._of_reading,
            self._of_numbers,
            self._of_names,
            self._of_premises,
            self._of_words,
        )
        return next((reason for test in tests if (reason := test(step, outcome))), "")

    def _of_evaluation(self, step: Step, outcome: Outcome) -> str:
        claim, trace = outcome.claim, outcome.trace
        if trace.doubt and trace.doubt != "up to a factor":
            return f"It could not be confirmed, and {trace.doubt}."
        if trace.unnormalized and claim.relation not in ("∝", SHIFT):
            return (
                "It turns on a normalizing constant that is not known. State the model, "
                "with the range of each parameter."
            )
        if not self.facts.model and (families := trace.families & {*UNSETTLED}):
            return (
                f"It fails for the usual {min(families)} distribution, "
                "but books differ on its arguments. State the model."
            )
        if is_score(step, claim.right):
            return "It is not the joint probability, and a single number is proportional to anything."
        if claim.relation == "≈" and tree.names_in(claim.right):
            return "It is an approximation in symbols, and nothing says how close it should be."
        if outcome.sometimes and (
            (self.has_sentences and not self.facts.model)
            or (claim.relation in INEQUALITIES and len(self.facts.nodes) > 2)
        ):
            return "It holds for some values and not for others. State the condition under which it is meant."
        if (
            isinstance(claim.left, Ask)
            and claim.left.head in ("E", "Var")
            and self._takes_in_data(claim.left, outcome)
        ):
            return "It holds the data on one side only. Say what the expectation is conditional on."
        laws = self.facts.laws
        if trace.modelled and len(laws) > len({law.name for law in laws if law.slip is None}) + sum(
            law.slip is not None for law in laws
        ):
            return "The text gives a variable several distributions. State the model that this step is about."
        return ""

    def _takes_in_data(self, moment: Ask, outcome: Outcome) -> bool:
        if self.facts.model or moment.given or outcome.world is None:
            return False
        ours, theirs = (
            self.facts.reach([side], outcome.view.position) for side in (moment, outcome.claim.right)
        )
        return bool({*observed(outcome.world)} & theirs - ours)

    def _of_reading(self, step: Step, outcome: Outcome) -> str:
        sides = (outcome.claim.left, outcome.claim.right)
        if step.side.two_signs and not isinstance(sides[0], tree.Vector) and not outcome.view.conditions:
            return "± may give an interval here, and not a value."
        if clouded := self.facts.clouded & self.facts.reach(sides, step.position):
            return f"It turns on {listed(clouded)}, and a formula about that could not be read."
        if not self.has_sentences:
            return ""
        products = [part.factors for side in sides for part in tree.walk(side) if isinstance(part, tree.Mul)]
        leading = [factor for factors in products for factor in factors[:-1] if isinstance(factor, Name)]
        if any(factor.text in ("d", "Delta") for factor in leading) and "d" not in usage.accounted(
            self.facts
        ):
            return "It is about differentials, which have no values to compare."
        if functions := {factor.text for factor in leading if self._may_be_a_function(factor)}:
            return f"If {listed(functions)} is a function, no formula defines it in this form. Add one."
        return ""

    def _may_be_a_function(self, name: Name) -> bool:
        if name.at is None or not _OPENING.match(name.at.source.text, name.at.end):
            return False
        facts, letter = self.facts, letters.letter(name.text)
        if any(isinstance(entry.head, Apply) for entry in facts.definitions.get(name.text, ())):
            return True
        is_a_value = (
            facts.shapes.rank(name.text) or name.text in facts.domains or name.text in facts.definitions
        )
        usual = (
            letters.is_capital(letter)
            or len(letter) > 7
            or letter in _FUNCTION_LETTERS
            or (letter not in LETTERS and len(letter) > 1)
        )
        return usual and not is_a_value and not letters.is_size_like(name.text)

    def _of_numbers(self, step: Step, outcome: Outcome) -> str:
        """Numbers are put in for symbols that no formula has given values."""
        left, right = outcome.claim.left, outcome.claim.right
        known = _numerals(left, *(x for c in outcome.view.conditions for x in (c.left, c.right)))
        usual = {0, 1} if outcome.trace.modelled and not tree.names_in(right) else {0, 1, 2}
        if not _numerals(right) - known - usual or outcome.view.abstract:
            return ""
        gone = (
            self._turns_on(left, outcome)
            - self.facts.reach([right], step.position)
            - set(outcome.claim.targets)
        )
        gone -= self.facts.shapes.index_letters | self.comparer.drawn_for(right, _unconditional(outcome))
        gone -= set(tree.names_in(*(given.quantity for given in self.facts.summaries)))
        gone -= set(tree.names_in(*(part for part in tree.walk(left) if isinstance(part, Apply))))
        if isinstance(left, tree.Derivative):
            gone -= set(tree.names_in(left.variable))
        if gone and (len(self.facts.nodes) > 2 or self.has_sentences or self.facts.model):
            return f"It puts in numbers, but no formula gives the value of {listed(gone)}. State it."
        return ""

    def _turns_on(self, side: Node, outcome: Outcome) -> set[str]:
        unknowns = {tree.names_in(condition.unknown)[0] for condition in outcome.view.conditions}
        if not unknowns:
            return self.comparer.drawn_for(side, outcome.view)
        stated = [x for condition in outcome.view.conditions for x in (condition.left, condition.right)]
        names = {name for node in stated for name in self.comparer.drawn_for(node, _unconditional(outcome))}
        return {name for name in names if (letters.estimated(name) or [name])[0] not in unknowns}

    def _of_names(self, step: Step, outcome: Outcome) -> str:
        """One side holds a name that the other does not, and only words say how the two are related."""
        left, right, view = outcome.claim.left, outcome.claim.right, _unconditional(outcome)
        if view.abstract and all(self.comparer.is_fixed(side, view) for side in (left, right)):
            return ""
        ours, theirs = (self.comparer.drawn_for(side, view) for side in (left, right))
        if outcome.view.conditions:
            unknowns = {tree.names_in(condition.unknown)[0] for condition in outcome.view.conditions}
            unmatched = {
                n
                for n in (ours | theirs) - self._turns_on(left, outcome)
                if (letters.estimated(n) or [n])[0] not in unknowns
            }
        else:
            vanishing = outcome.claim.relation in ("∝", SHIFT) or isinstance(left, tree.Derivative)
            unmatched = (theirs - ours) | (set() if vanishing else ours - theirs)
            unmatched -= {name for name in ours - theirs if self.comparer.cancels(name, outcome)}
            before, after = (self.facts.reach([part], step.position) for part in differing(left, right))
            if before - after and after - before:
                unmatched |= (before ^ after) & (ours | theirs)
        unmatched -= usage.accounted(self.facts) - (
            set() if self.facts.model else cues.names_explained(step.chain.after)
        )
        words = {
            name
            for name in unmatched
            if outcome.view.abstract
            and len(letters.letter(name)) > 2
            and name.isalpha()
            and not letters.is_parameter_like(name)
        }
        if worded := words | {name for name in unmatched if self._is_worded(name, ours | theirs)}:
            return (
                f"It turns on {listed(worded)}, which no formula ties to the rest of the step. "
                "Add a definition."
            )
        return ""

    def _is_worded(self, name: str, others: set[str]) -> bool:
        if name in self.facts.worded:
            return True
        return self.has_sentences and not (letters.other_case(name) in others and letters.is_size_like(name))

    def _of_premises(self, step: Step, outcome: Outcome) -> str:
        names = self.facts.reach(differing(outcome.claim.left, outcome.claim.right), step.position)
        if outcome.trace.modelled:
            names |= usage.accounted(self.facts)
        for line, about in reversed(self.premises):
            if len(about & names) >= min(2, len(about)) > 0 and not any(
                c.line == line for c in outcome.view.conditions
            ):
                return f"It may rest on the equation on line {line}, which could not be put to use."
        return ""

    def _of_words(self, step: Step, outcome: Outcome) -> str:
        special = None if self.facts.model else cues.SPECIAL_CASE.search(step.words)
        if (
            special
            and tree.names_in(outcome.claim.left)
            and not (outcome.view.abstract or outcome.view.conditions)
        ) and (step.place == 0 or outcome.trace.modelled):
            return (
                f"It fails in general, and only words say what “{special[0]}” means here. "
                "State it as a formula."
            )
        if outcome.view.conditions and cues.SYSTEM.search(step.words):
            return "It may be another equation of the system, and not follow from the first."
        if len({*cues.UNITS.findall(step.words)}) > 1 and not tree.names_in(outcome.claim.left):
            return "The two sides may be in different units. Write the conversion as a factor."
        if cues.DENYING.search(step.words):
            return "It does not hold, but the words beside it may be saying so."
        names = self.facts.reach(differing(outcome.claim.left, outcome.claim.right), step.position)
        matrices = {name for name in names if self.facts.shapes.rank(name)}
        if (
            matrices
            and cues.STRUCTURE.search(self.facts.prose.replace("symmetric", ""))
            and not self.facts.model
        ):
            return (
                f"It fails for arbitrary {listed(matrices)}, "
                "but the text gives them a structure in words. State it as a formula."
            )
        if outcome.view.abstract and self.has_sentences:
            return self._of_tables(step, outcome)
        return ""

    def _of_tables(self, step: Step, outcome: Outcome) -> str:
        asks = [
            part
            for side in (outcome.claim.left, outcome.claim.right)
            for part in tree.walk(side)
            if isinstance(part, Ask)
        ]
        kinds = (tree.Index, tree.Or) if cues.EXCLUSION.search(step.words) else (tree.Index,)
        if cues.EXCLUSION.search(self.facts.prose) and any(
            isinstance(part, kinds) for ask in asks for part in tree.walk(ask)
        ):
            return "It may rest on events that exclude each other, which only words say."
        sides = (outcome.claim.left, outcome.claim.right)
        if not all(self.comparer.is_fixed(side, outcome.view) for side in sides):
            if cues.EVEN_ODDS.search(self.facts.prose):
                return "It may rest on equal prior probabilities, which only words give. State them."
            if len({*filter(letters.is_numbered_case, tree.names_in(*asks))}) > 1:
                return "It may rest on exactly one of the hypotheses being true. State their probabilities."
        if any(ask.head in ("E", "Var") for ask in asks) and cues.RANDOMNESS.search(self.facts.prose):
            return (
                "It may rest on what the words say of the random variables. State their moments as formulas."
            )
        return ""


def _unconditional(outcome: Outcome) -> View:
    return replace(outcome.view, conditions=())
