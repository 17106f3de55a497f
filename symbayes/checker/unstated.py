"""What a step that fails on a random table may take for granted: a value, or an independence."""

from collections.abc import Iterator

from symbayes.checker import explaining
from symbayes.checker.comparing import Outcome
from symbayes.checker.doubts import Doubter
from symbayes.checker.knowledge import cues, letters
from symbayes.checker.knowledge.facts import Independence, key_of
from symbayes.checker.knowledge.steps import Step
from symbayes.checker.knowledge.survey import definable
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.plain import unicode
from symbayes.expr.tree import Apply, Ask, Node


class Unstated:
    def __init__(self, doubter: Doubter) -> None:
        self.doubter, self.facts, self.comparer = doubter, doubter.facts, doubter.comparer

    def open_question(self, step: Step, outcome: Outcome) -> str:
        """Why a step on a random table cannot be called wrong: its numbers come from outside the formulas."""
        left, right = outcome.claim.left, outcome.claim.right
        if not outcome.view.abstract or not outcome.fails:
            return ""
        quantities = [
            list(usage_of) for usage_of in (self._quantities(step, left), self._quantities(step, right))
        ]
        plain = [side for side, found in zip((left, right), quantities, strict=True) if not found]
        numerals = {
            part.value for side in (left, right) for part in tree.walk(side) if isinstance(part, tree.Num)
        }
        if (not plain and numerals <= {0, 1, 2}) or (
            plain and plain[0] in (ZERO, ONE) and not self.facts.givens
        ):
            return ""
        if not plain and any(ask.head in ("E", "Var") for ask in quantities[0]):
            return ""
        free = [ask for found in quantities for ask in found if not self.comparer.is_fixed(ask, outcome.view)]
        if not free or all(self.comparer.is_fixed(side, outcome.view) for side in (left, right)):
            return ""
        return f"No formula gives the value of {unicode(free[0])}. State it, or state the model."

    def _quantities(self, step: Step, side: Node) -> Iterator[Ask]:
        for part in self.facts.expansion([side], step.position):
            if isinstance(part, Ask):
                yield part
            elif (
                isinstance(part, Apply)
                and definable(part) is None
                and key_of(part) not in self.facts.definitions
            ):
                yield Ask("E", part.args)

    def claims_independence(self, step: Step, rules: tuple[Independence, ...]) -> bool:
        beside = f"{step.words} {step.chain.before[-400:]} {step.side.remark}"
        if cues.NO_INDEPENDENCE.search(beside):
            return False
        return bool(
            cues.INDEPENDENCE.search(beside)
            or (cues.INDEPENDENCE.search(self.facts.prose) and not self.facts.independences)
        )

    def tacit_independence(self, step: Step, outcome: Outcome, rules: tuple[Independence, ...]) -> str:
        """Densities in a model drop conditions that the model's structure makes idle."""
        asks = [
            part
            for side in (outcome.claim.left, outcome.claim.right)
            for part in tree.walk(side)
            if isinstance(part, Ask)
        ]
        names = tree.names_in(*asks)
        (rule, *_) = rules
        idle = bool(rule.given) or (
            len(rule.groups) == 2
            and all(name == "m" or letters.is_parameter_like(name) for group in rule.groups for name in group)
        )
        of_a_model = idle and any(letters.is_parameter_like(name) or name == "m" for name in names)
        if (
            of_a_model and (self.doubter.has_sentences or len(self.facts.nodes) > 2)
        ) or cues.INDEPENDENCE.search(self.facts.prose):
            return f"It holds if {explaining.independence(rules)}. Say so, or state the model."
        return ""
