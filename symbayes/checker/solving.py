"""Equations that are set up to be solved, and the steps that solve them."""

from collections.abc import Sequence

from symbayes.checker.comparing import Outcome, is_piecewise
from symbayes.checker.conditions import unknown_name, without_hats
from symbayes.checker.knowledge import cues, letters
from symbayes.checker.knowledge.facts import Condition, key_of, variable_name
from symbayes.checker.knowledge.steps import Step
from symbayes.checker.knowledge.survey import definable
from symbayes.checker.ledger import Ledger, slope_in
from symbayes.checker.searching import Search
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO
from symbayes.expr.tree import Apply, Ask, Index, Name

_CONDITION = "It sets a condition to solve."


class Solving:
    def __init__(self, ledger: Ledger, steps: Sequence[Step]) -> None:
        self.ledger, self.searcher, self.doubter = ledger, ledger.searcher, ledger.doubter
        self.facts, self.steps = ledger.facts, steps

    def condition(self, step: Step, search: Search) -> str:
        """Why the step is taken as a new condition, which is noted. Empty if it is none."""
        if step.relation != "=":
            return ""
        line, slope = step.side.line, slope_in(step)
        if (
            slope
            and ZERO in (step.left, step.right)
            and ZERO not in step.earlier[:-1]
            and (step.right == ZERO or step.right == slope)
        ):
            if self._is_bare_claim(step):
                return ""
            self.ledger.add_condition(
                Condition(
                    step.left if step.right == ZERO else slope, ZERO, without_hats(slope.variable), line
                )
            )
            return _CONDITION
        names = self.facts.reach((step.left, step.right), step.position)
        earlier = self.searcher.in_force(names)
        marked = step.side.remark == "set"
        wanted = (
            step.leads_to.text
            if isinstance(step.leads_to, Name) and not self.searcher.in_force({step.leads_to.text})
            else ""
        )
        announced = marked or (
            step.place == 0
            and not definable(step.left)
            and (
                cues.SOLVING.search(step.words)
                or wanted in names
                or (earlier and self._moves_on(step, earlier[0]))
            )
        )
        if (
            not announced
            or search.decisive.view.abstract
            or (
                search.solving
                and earlier
                and not marked
                and wanted not in names
                and self.is_solving(step, search.solving)
            )
        ):
            return ""
        candidates = [
            name
            for name in tree.names_in(step.left, step.right)
            if name not in self.facts.shapes.index_letters and not self.facts.definition(name, step.position)
        ]
        if not candidates or not (marked or self.looks_unlike_an_identity(step, search.decisive)):
            return ""
        unknown = max(
            candidates,
            key=lambda name: (
                name == wanted,
                bool(letters.estimated(name)),
                letters.is_parameter_like(name),
                name in "xt",
            ),
        )
        entry = next(
            (
                part
                for part in tree.walk(tree.Vector((step.left, step.right)))
                if isinstance(part, Index) and part.base == Name(unknown)
            ),
            None,
        )
        if entry is None:
            self.ledger.add_condition(Condition(step.left, step.right, without_hats(Name(unknown)), line))
        self.ledger.take_on_trust(step)
        return _CONDITION

    def _is_bare_claim(self, step: Step) -> bool:
        """A derivative by a name that its body does not hold is no condition on that name."""
        slope = slope_in(step)
        return slope is not None and not tree.names_in(slope.body)

    def looks_unlike_an_identity(self, step: Step, outcome: Outcome) -> bool:
        ours, theirs = (self.facts.reach([side], step.position) for side in (step.left, step.right))
        modelled = outcome.trace.modelled and isinstance(step.left, Ask | Apply) and ours != set()
        return (
            not modelled and not isinstance(step.left, tree.Derivative) and (ours != theirs or len(ours) == 1)
        )

    def is_solving(self, step: Step, outcome: Outcome) -> bool:
        """Whether the step is solving a condition, and is no identity that mentions its unknown."""
        (condition, *_), head = outcome.view.conditions, step.head
        if step.place > 0 and ZERO not in step.earlier:
            return False
        if (
            head is not None
            and any(isinstance(part, Ask | Apply | tree.Derivative) for part in tree.walk(head))
            and ZERO not in (*step.earlier, step.right)
        ):
            return False
        if self._moves_on(step, condition):
            return False
        if condition.unwritten:
            return not outcome.view.conditions[1:] and self._names_the_peak(step, condition)
        estimate = letters.estimated(variable_name(step.left) or "")
        announced = cues.SOLVING.search(step.words) or step.chain.link in ("implies", "iff")
        return not condition.implied or bool(announced or estimate) or not self.doubter.has_sentences

    def _names_the_peak(self, step: Step, condition: Condition) -> bool:
        """Whether it gives the MLE of a likelihood, or the MAP of a posterior, that has a plain peak."""
        name, prose = unknown_name(condition), self.facts.prose
        objective = self.ledger.objectives[name]
        estimate = letters.estimated(variable_name(step.left) or "")
        if (
            not estimate
            or estimate[0] != name
            or objective.part != step.part
            or cues.RESTRICTED.search(prose)
            or self._is_bounded(name)
        ):
            return False
        if name in self.ledger.solved or (cues.has_sentences(step.lead) and not _kind_named(step)):
            return False
        parts = list(self.facts.expansion([objective.right], step.position))
        if (
            any(map(is_piecewise, parts))
            or cues.ANEW.search(step.lead)
            or cues.OTHER_ESTIMATE.search(step.words)
        ):
            return False
        if any(other != name and given is objective for other, given in self.ledger.objectives.items()):
            return False
        head = next(
            part for part in tree.walk(objective.head or ZERO) if isinstance(part, Ask | Apply | Name)
        )
        if isinstance(head, Ask) and head.targets == (Name(name),):
            return bool(head.given) and _kind_named(step) == "map"
        bayesian = cues.BAYESIAN.search(" ".join([prose, *self.facts.names]).replace("_", " "))
        likelihood = isinstance(head, Ask) or key_of(head) in letters.LIKELIHOODS | letters.LOG_LIKELIHOODS
        return likelihood and not bayesian and _kind_named(step) in ("mle", "")

    def _is_bounded(self, name: str) -> bool:
        """Other than by 0 and 1, so that the peak may lie at an end."""
        bounds = [bound for _, bound in self.facts.bounds if name in tree.names_in(bound)]
        listed = any(step.relation == "∈" and step.head == Name(name) for step in self.steps)
        return listed or any({*tree.children(bound)} - {Name(name), ZERO, ONE} for bound in bounds)

    def _moves_on(self, step: Step, condition: Condition) -> bool:
        """Once a condition is solved, words may bring in another equation, or another kind of estimate."""
        solved = self.ledger.solved.get(unknown_name(condition))
        if solved is None or solved.side.line < condition.line or solved.chain is step.chain:
            return False
        kinds = _kind_named(solved), _kind_named(step)
        if kinds[1] and kinds[0] != kinds[1] and (kinds[0] or cues.BAYESIAN.search(self.facts.prose)):
            return True
        return solved.part != step.part or (
            not definable(step.left) and cues.has_sentences(step.chain.before)
        )


def _kind_named(step: Step) -> str:
    """The kind of estimate that the step's name or the words before it speak of, if they do."""
    _, kind = letters.estimated(variable_name(step.head or step.left) or "") or ("", "")
    return kind or (
        "mle" if cues.FREQUENTIST.search(step.lead) else "map" if cues.BAYESIAN.search(step.lead) else ""
    )
