"""What is known about a model's variables, and the probability of knowing it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from symbayes.distributions.densities import support_of
from symbayes.expr import tree
from symbayes.expr.build import number
from symbayes.expr.tree import Dist, Index, Name, Node, Relation, names_in
from symbayes.model.shapes import WIDTH, axes_of, highest_entry, stated_width
from symbayes.model.structure import Model, Variable
from symbayes.verify.oracle.floats.batches import Array, Env, Slot, assign, equal, rank, scalar
from symbayes.verify.oracle.floats.closures import compiled
from symbayes.verify.oracle.totals.factors import Slots
from symbayes.verify.oracle.totals.grounding import Ground, Grounded, Pattern, blanked
from symbayes.verify.oracle.totals.terms import Weight

_TRUE, _FALSE = scalar(1), scalar(0)


@dataclass(frozen=True)
class Facts:
    """`env` has the symbols and the `fixed` slots; whatever else is in it is ignored."""

    model: Model
    ground: Ground
    env: Env
    fixed: Slots = frozenset()
    events: tuple[Node, ...] = ()

    def holding(self, slots: Iterable[Slot]) -> "Facts":
        """With these at the values that they have in `env`."""
        return Facts(self.model, self.ground, self.env, self.fixed.union(slots), self.events)

    def knowing(self, nodes: Iterable[Node], bare: Iterable[str] = (), asked: Iterable[Node] = ()) -> "Facts":
        """A bare variable has its value in `env`; a yes/no one is true, unless it is among `bare`."""
        env, fixed, events = dict(self.env), set(self.fixed), list(self.events)
        lists = {name: len(env[name]) for name, position in fixed if not position and rank(env[name])}
        for node in conjuncts(nodes):
            slot, value = self._statement(node, bare)
            is_settled = slot is not None and (slot in fixed or 0 < slot[1] <= lists.get(slot[0], 0))
            if slot is None or (is_settled and value is not None):
                events += Facts(self.model, self.ground, env, frozenset(fixed))._for_each_draw(node)
                continue
            if value is not None:
                self._set(env, slot, value)
            if (name := slot[0]) in self.model.variables and not is_settled:
                fixed.add(slot)
                lists |= {name: len(env[name])} if not slot[1] and rank(env[name]) else {}
        for name, length in lists.items():
            entries = {slot for slot in fixed if slot[0] == name and slot[1]}
            fixed -= entries
            if max([highest_entry(name, *events, *asked), *(position for _, position in entries)]) > length:
                # Data that later draws follow is known entry by entry.
                fixed = fixed - {(name, 0)} | entries | {(name, k + 1) for k in range(length)}
        return Facts(self.model, self.ground, env, frozenset(fixed), tuple(events))

    def _set(self, env: Env, slot: Slot, value: Array) -> None:
        name, position = slot
        variable = self.model.variables.get(name)
        if variable and variable.discrete and not value.ndim and equal(value, value.round()):
            value = value.round()
        if position:
            env[name] = blanked(env.get(name), max(position, len(env.get(name, ()))), [])
            assign(env, slot, value.reshape(-1))
        elif variable and variable.index:
            env[name] = value if rank(value) else value.reshape(1, 1, -1)
            env[self.model.counts[variable.index]] = scalar(len(env[name]))
        else:
            env[name] = value

    def _for_each_draw(self, event: Node) -> list[Node]:
        """A bound on a whole sample, such as `x > 10`, is a separate event for each draw."""
        if not isinstance(event, Relation) or not all(sign[0] in "<>" for sign in event.operators):
            return [event]
        lists = [v for v in _lists(self.model) if v.name in names_in(event)]
        if len(lists) != 1 or not (index := lists[0].index) or (lists[0].name, 0) in self.fixed:
            return [event]
        sample = Name(lists[0].name)
        extremes = ("min", "max") if event.operators[0][0] == ">" else ("max", "min")
        whole = [
            side
            for place, side in enumerate(event.operands)
            if side in (sample, Index(sample, (Name(index),)))
            or (not event.operators[1:] and side == tree.Call(extremes[place], (sample,)))
        ]
        draws = (Index(sample, (number(k + 1),)) for k in range(self.length_of(lists[0])))
        return [tree.replace_parts(event, {whole[0]: draw}) for draw in draws] if whole else [event]

    def _statement(self, node: Node, bare: Iterable[str]) -> tuple[Slot | None, Array | None]:
        """The slot that it fixes, and the value if that is not the one in `env`."""
        match node:
            case Relation((left, right), ("=",)):
                for subject, value in ((left, right), (right, left)):
                    if (slot := self.slot_of(subject)) and self._is_known(value, subject):
                        return slot, compiled(value)(self.env)
            case tree.Not(subject) if (slot := self.slot_of(subject)) and self._is_yes_no(slot):
                return slot, _FALSE
            case Name() | Index() if slot := self.slot_of(node):
                return slot, _TRUE if self._is_yes_no(slot) and slot[0] not in bare else None
        return None, None

    def _is_known(self, value: Node, subject: Node) -> bool:
        about_symbol = isinstance(subject, Name) and subject.text not in self.model.variables
        random = [name for name in names_in(value) if name in self.model.variables]
        return not random if about_symbol else all((name, 0) in self.fixed for name in random)

    def _is_yes_no(self, slot: Slot) -> bool:
        variable = self.model.variables.get(slot[0])
        return variable is not None and variable.yes_no and bool(variable.index) == bool(slot[1])

    def slot_of(self, node: Node) -> Slot | None:
        match node:
            case Name(name):
                return name, 0
            case Index(Name(name), (index,)) if self.model.variables.keys().isdisjoint(names_in(index)):
                return name, int(compiled(index)(self.env))
        return None

    def length_of(self, variable: Variable) -> int:
        """The number of draws in a sequence, or of entries in a vector."""
        name = variable.name
        if (name, 0) in self.fixed:
            return len(self.env[name])
        if variable.index:
            return int(self.env.get(self.model.counts[variable.index], 0))
        env = defaultdict(lambda: _TRUE, self.env)
        for parent in (parent for parent in _lists(self.model) if parent.name in variable.parents):
            env[parent.name] = np.ones((self.length_of(parent), 1, 1))
        leaf = next(leaf for leaf in tree.leaves(variable.distribution) if isinstance(leaf, Dist))
        return max(len(value) for value in (compiled(arg)(env) for arg in leaf.args) if rank(value))

    def filled(self) -> Env:
        """With ones for the unknowns, which shows the shape of a formula."""
        env = defaultdict(lambda: _TRUE, self.env)
        for variable in (v for v in _lists(self.model) if (v.name, 0) not in self.fixed):
            env[variable.name] = np.ones((self.length_of(variable), 1, 1))
        for name, axes in axes_of(self.model).items():
            if name not in env:
                width = stated_width(self.model, {other: v[..., 0, 0] for other, v in env.items() if rank(v)})
                env[name] = np.ones(
                    (*(width or 1 if axis == WIDTH else int(env[axis]) for axis in axes), 1, 1)
                )
        return env

    def laid_out(
        self,
        given: Slots = frozenset(),
        flat: bool = False,
        weight: Weight | None = None,
        varied: Slots = frozenset(),
    ) -> Grounded:
        lengths = {variable.name: self.length_of(variable) for variable in _lists(self.model)}
        asked = (*self.events, *(weight[:1] if weight else ()))
        for name in lengths if asked else ():
            lengths[name] = max(lengths[name], highest_entry(name, *asked))
        for name, position in (slot for slot in self.fixed | varied if slot[1]):
            lengths[name] = max(lengths.get(name, 0), position)
        pattern = Pattern(
            self.fixed, self.events, tuple(sorted(lengths.items())), given, flat, weight, varied
        )
        return self.ground(self.model, pattern)

    def log_total(self, given: Slots = frozenset(), weight: Weight | None = None) -> Array:
        """The log of the probability or density of the facts, but for factors of `given` that cancel."""
        return self.laid_out(given, weight=weight).remembered_total(self.env)


def conjuncts(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from conjuncts(node.operands) if isinstance(node, tree.And) else (node,)


@lru_cache(maxsize=256)
def _lists(model: Model) -> tuple[Variable, ...]:
    """The sequences and vectors."""

    def is_vector(leaf: Node) -> bool:
        return isinstance(leaf, Dist) and bool((support := support_of(leaf)) and support.axes)

    return tuple(
        v for v in model.variables.values() if v.index or any(map(is_vector, tree.leaves(v.distribution)))
    )
