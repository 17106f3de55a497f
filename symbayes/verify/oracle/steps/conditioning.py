"""The model under the conditions of a term in a step, such as P(sick | positive) or E(θ | k)."""

from collections.abc import Iterable
from functools import lru_cache
from random import Random

from symbayes.expr import tree
from symbayes.expr.arithmetic import Value, close
from symbayes.expr.tree import Ask, Call, Index, Name, Node, Relation, names_in
from symbayes.model.problems import ancestors
from symbayes.model.structure import Model
from symbayes.verify.oracle.floats.batches import Env
from symbayes.verify.oracle.quantities import Posterior, conditioned
from symbayes.verify.oracle.statistics import statistic_of
from symbayes.verify.oracle.steps.names import Names
from symbayes.verify.synthetic_data import sample_in, synthesize_data


class Conditioning(Names):
    """`summed` are the variables that an enclosing sum runs over."""

    summed: frozenset[str] = frozenset()

    def env_for(self, node: Ask) -> Env:
        """Floats for all that it may need."""
        names, bare, symbols = _mentioned(self.model, node)
        if not self.case.keys() >= symbols:
            self.case.completed()
        values = {name: self(Name(name)) for name in (*names, *bare)}
        return self.case.env({**self.values, **values})

    def _needs_stand_in(self, condition: Node) -> bool:
        match condition:
            case Relation((Call() as call, _), ("=",)):
                is_summary = call in self.case.problem.summaries or statistic_of(self.model, call)
                return bool(is_summary) and not self.case.is_event(call)
        return False

    def _stand_ins(self, summaries: Iterable[Node]) -> dict[str, Value]:
        """Data that has these summaries: the case's own, if that does."""
        stated: dict[str, dict[Call, Value]] = {}
        for call, value in map(tree.children, summaries):
            assert isinstance(call, Call)
            stated.setdefault(sample_in(self.model, call), {})[call] = self(value)
        return {
            name: self.values[name]
            if all(close(self(call), value, 1e-15) for call, value in own.items())
            else synthesize_data(self.model, name, own, self, Random(0))
            for name, own in stated.items()
        }

    def posterior_for(self, node: Ask, batch: Env | None = None) -> Posterior:
        held = self._stand_ins(filter(self._needs_stand_in, node.given))
        env = self.env_for(node) | self.case.env(held) | (batch or {})
        given = [part for part in node.given if not (held and self._needs_stand_in(part))]
        bare = self.model.variables.keys() if node.head == "p" else self.summed
        return conditioned(self.case.facts(env), node.targets, given, held, bare)


@lru_cache(maxsize=4096)
def _mentioned(model: Model, node: Ask) -> tuple[list[str], list[str], set[str]]:
    """Its names that are not random, its variables that stand for their values, and the symbols it needs."""
    names = names_in(node)
    parts = node.given if node.head in ("E", "Var", "map", "mle") else (*node.targets, *node.given)
    bare = [
        model.variables[name]
        for part in parts
        if isinstance(part, Name | Index) and (name := names_in(part)[0]) in model.variables
    ]
    behind = [model.variables[name] for name in ancestors(model, names)]
    symbols = {
        *names_in(*(v.distribution for v in behind)),
        *(model.counts[v.index] for v in behind if v.index),
    }
    return (
        [name for name in names if name not in model.variables and name not in model.counts],
        [v.name for v in bare if v.index or not v.yes_no or node.head == "p"],
        symbols.intersection(model.symbols),
    )
