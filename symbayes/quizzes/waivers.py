"""The flaws that are an exercise's point, as when the MLE of 0 in 3 lies on the boundary.

They are found from a fixed series of draws, so they are the same for every student.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from symbayes.quizzes.drafting import Draft

_PROBES = 200
_PROBES_OF_A_SHAPE = 40
_ENOUGH_WITHOUT = 5


class Waivers:
    """`probe(n)` makes the nth draft of the series. Drafts of one shape are judged together."""

    def __init__(self, probe: Callable[[int], Draft]) -> None:
        self._probe = probe
        self._probed: list[tuple[str, frozenset[str]]] = []
        self._waived: dict[str, frozenset[str]] = {}

    def of_shape(self, shape: str) -> frozenset[str]:
        """The flaws that a draft of this shape may have and still be kept."""
        if shape not in self._waived:
            self._waived[shape] = _unavoidable(self._flaws_of(shape))
        return self._waived[shape]

    def made(self) -> list[str]:
        return sorted({flaw for flaws in self._waived.values() for flaw in flaws})

    def _flaws_of(self, shape: str) -> list[frozenset[str]]:
        alike: list[frozenset[str]] = []
        for place in range(_PROBES):
            if place == len(self._probed):
                draft = self._probe(place)
                self._probed.append((draft.shape(), draft.flaws))
            alike += [flaws for own, flaws in self._probed[place : place + 1] if own == shape]
            if len(alike) == _PROBES_OF_A_SHAPE or alike.count(frozenset()) == _ENOUGH_WITHOUT:
                break
        return alike or [flaws for _, flaws in self._probed]


def _unavoidable(probed: Sequence[frozenset[str]]) -> frozenset[str]:
    """Those that nearly all have, since avoiding them would leave only freaks; and enough to let one pass."""
    counts = Counter(flaw for flaws in probed for flaw in flaws)
    rarely = _ENOUGH_WITHOUT * len(probed) / _PROBES_OF_A_SHAPE
    common = frozenset(flaw for flaw, count in counts.items() if len(probed) - count < rarely)
    return common | min((flaws - common for flaws in probed), key=len)
