"""The false steps that the known mistakes make of a derivation's true ones."""

from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from symbayes.derivation import Derivation, Step
from symbayes.errors import Disagreement, Refusal, TooLarge
from symbayes.expr.tree import Node
from symbayes.mistakes.catalogue import faulty_steps
from symbayes.mistakes.mistake import Mistake
from symbayes.model.structure import Problem
from symbayes.verify.oracle.confirm import Oracle

_KEPT = 1024


class FaultySteps:
    """The versions of an exercise keep one, so a slip in a general step is made and refuted once."""

    def __init__(self) -> None:
        self.made_from = lru_cache(_KEPT)(_made_from)
        self._oracle = Oracle()
        self._refuted: WeakKeyDictionary[Step, bool] = WeakKeyDictionary()

    def is_refuted(self, problem: Problem, derivation: Derivation, step: Step, faulty: Step) -> bool:
        """Whether the oracle finds `faulty` false in place of `step`. A faulty rule can give a true line."""
        if faulty not in self._refuted:
            items = derivation.items
            before = items[: next(place for place, item in enumerate(items) if item is step)]
            try:
                self._oracle.confirm(problem, replace(derivation, items=(*before, faulty)))
                self._refuted[faulty] = False
            except TooLarge:
                return False
            except (Disagreement, Refusal) as error:
                self._refuted[faulty] = isinstance(error, Disagreement)
        return self._refuted[faulty]


def _made_from(step: Step, left: Node, targets: tuple[str, ...]) -> tuple[tuple[Mistake, Step], ...]:
    return tuple(faulty_steps(step, left, targets))
