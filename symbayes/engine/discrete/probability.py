"""One probability, broken down by the usual rules until each piece can be read off the model."""

from collections import Counter

from symbayes.engine.discrete import outcomes, tables
from symbayes.engine.discrete.facts import Facts, fixed_by, scope_of, written
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.terms import UNIT, Term, difference, product, quotient, summed
from symbayes.engine.discrete.weights import size
from symbayes.engine.discrete.workings import Cell, Working, impossible
from symbayes.errors import in_prose
from symbayes.notation import tree
from symbayes.notation.latex import math

_DEEPEST = 5
_MOST_CALCULATIONS = 12
_LONGEST_PRODUCT = 6
_LARGEST_INLINE = 8
_MOST_TURNS = 4


class Solver(Working):
    """Each probability gets a line of its own when first needed, and is then used by its value."""

    def answer(self, event: Facts, given: Facts) -> Term:
        """The probability that was asked for, with its decimal."""
        ask, bearing = self.network.ask(event, given), self.network.bearing_on(scope_of(event), given)
        if len(bearing) < len(given):
            dropped = self.wording.notation(tuple(fact for fact in given if fact not in bearing))
            why = f"{dropped} tells nothing{' more' * bool(bearing)} about it"
            self.sheet.items.append(self.sheet.rule(ask, self.network.ask(event, bearing), why))
        if term := self.read_off(event, bearing):
            why = self.source_of(event, bearing)
            return self.sheet.evaluate(term.rule, term, why, final=True, continued=len(bearing) < len(given))
        return self._derive(event, bearing, final=True)

    def chance(self, event: Facts, given: Facts) -> Term:
        given = self.network.bearing_on(scope_of(event), given)
        if (term := self.known.get((event, given))) is not None:
            return term
        if (term := self.read_off(event, given)) is None:
            term = self._complement(event, given) or self._derive(event, given)
        elif not isinstance(term.filled, tree.Num) and size(term.filled) > _LARGEST_INLINE:
            term = self.sheet.evaluate(term.rule, term, self.source_of(event, given))
        self.known[event, given] = term
        return term

    def _complement(self, event: Facts, given: Facts) -> Term | None:
        if event[1:] or not self.known:
            return None
        other, site = (
            self.known.get((self.network.opposite(event), given)),
            self.network.sites[event[0].scope[0]],
        )
        if (
            other is None
            and event[0].test is None
            and site.is_pair
            and len(cells := self.cells((site.key,), ())) == 2
        ):
            rest = [cell.facts for cell in cells if cell.facts != event]
            other = None if rest[1:] else self.known.get((rest[0], given))
        return other and difference(UNIT, other)._replace(rule=self.network.ask(event, given))

    def _derive(self, event: Facts, given: Facts, final: bool = False) -> Term:
        self.depth, self.calculations = self.depth + 1, self.calculations + 1
        start = len(self.sheet.items)
        try:
            if self.depth > _DEEPEST or self.calculations > _MOST_CALCULATIONS:
                return self.by_elimination(event, given, final)
            return self._by_rule(event, given, final)
        except Endless as endless:
            from symbayes.engine.discrete import series

            if self.depth == 1:
                self.rub_out(start)
            return series.chance(self, endless.site, event, given, final)
        finally:
            self.depth -= 1

    def _by_rule(self, event: Facts, given: Facts, final: bool) -> Term:
        network, fixed, own = self.network, fixed_by(given), scope_of(event)
        data = network.downstream(event, given)
        if data:
            plain = all(len(fact.scope) == 1 for fact in (*event, *data)) and set(own).isdisjoint(
                scope_of(data)
            )
            if plain or self._is_hypothesis(own, given, data):
                return self.by_bayes(event, given, data, final)
            return outcomes.listed(self, event, given, final)
        settled = {*fixed, *own}
        causes = Counter(p for key in own for p in network.sites[key].parents if p not in settled)
        if len(event) == len(own) == 1 and not causes:
            return outcomes.one_site(self, event, given, final)
        if shared := [key for key, uses in causes.items() if uses > 1 or len(own) == 1]:
            return self.by_cases(event, given, self._partition(shared, given), final)
        if len(own) < len(event) or any(fact.scope[1:] for fact in event):
            return outcomes.listed(self, event, given, final)
        return self._by_product(event, given, final)

    def _is_hypothesis(self, own: tuple[str, ...], given: Facts, data: Facts) -> bool:
        """Whether Bayes' rule reads better than a list of outcomes, where a condition spans several sites."""
        if own[1:] or own[0] in fixed_by(given) or any(fact.scope == own for fact in data):
            return False
        causes = (parent for key in scope_of(data) for parent in self.network.sites[key].parents)
        return self.method in ("formula", "tree") or own[0] in causes or own[0] not in scope_of(data)

    def _partition(self, keys: list[str], given: Facts) -> tuple[str, ...]:
        """The causes to sum over: all at once if that makes few cases, and otherwise the nearest."""
        sites = self.network.sites
        if any(sites[key].shown is None for key in keys):
            free = self.network.ancestry(keys)
            uses = Counter(parent for key in free for parent in sites[key].parents)
            return tuple(
                key for key in free if uses[key] > 1 and sites[key].shown and key not in fixed_by(given)
            )[:1]
        few = len(keys) == 2 and all(sites[key].yes_no for key in keys)
        return tuple(keys) if few else (max(keys, key=list(sites).index),)

    def _by_product(self, event: Facts, given: Facts, final: bool) -> Term:
        ask, order = self.network.ask(event, given), list(self.network.sites)
        if len(event) > _LONGEST_PRODUCT:
            return self.by_elimination(event, given, final)
        facts = tuple(sorted(event, key=lambda fact: order.index(fact.scope[0])))
        factors, apart = [], True
        for position, fact in enumerate(facts):
            earlier = (*facts[:position], *given)
            apart &= set(self.network.bearing_on(fact.scope, earlier)) <= set(given)
            factors.append(self.chance((fact,), earlier))
            if not factors[-1].weight:
                self.sheet.general = False
                why = f"{math(fact.shown)} cannot happen"
                return self.sheet.evaluate(ask, self.sheet.named(ask, factors[-1].weight), why, final=final)
        condition = f", given {self.wording.notation(given)}" if given else ""
        return self.sheet.work(
            ask, product(*factors), "independence" + condition if apart else "the chain rule", final=final
        )

    def by_cases(self, event: Facts, given: Facts, keys: tuple[str, ...], final: bool = False) -> Term:
        """The law of total probability."""
        if not keys:
            return self.by_elimination(event, given, final)
        ask, cells, start = self.network.ask(event, given), self.cells(keys, given), len(self.sheet.items)
        updated = self.network.downstream(cells[0].facts, given)
        if self.wants_table(cells, final, longest=2 if updated else 4):
            self.update_first(keys, given)
            return tables.total_probability(self, event, given, cells, final)
        terms = [self.path(event, cell, given) for cell in cells]
        why = "total probability, over " + in_prose(
            math(self.network.sites[key].shown or tree.Name(key)) for key in keys
        )
        return self.sheet.work(ask, summed(*terms), why, final=final, stated_at=start if final else None)

    def path(self, event: Facts, cell: Cell, given: Facts) -> Term:
        """The likelihood of the event in one case, times the probability of that case."""
        prior = self.chance(cell.facts, given)
        return product(self.chance(event, (*cell.facts, *given)), prior)

    def update_first(self, keys: tuple[str, ...], given: Facts) -> None:
        """Before a table is weighted by a posterior, show where that comes from."""
        (first, *_), bearing = self.cells(keys, given), self.network.bearing_on(keys, given)
        data = self.network.downstream(first.facts, bearing)
        if data and self.has_likelihood(data) and set(keys).isdisjoint(fixed_by(data)):
            tables.bayes_table(self, keys, bearing, data)

    def by_bayes(
        self, event: Facts, given: Facts, data: Facts, final: bool, in_one_line: bool = False
    ) -> Term:
        network, keys = self.network, scope_of(event)
        if not self.has_likelihood(data):
            from symbayes.engine.discrete import odds

            return odds.probability(self, event, given, final)
        ask, context = network.ask(event, given), tuple(fact for fact in given if fact not in data)
        cells, start = self.cells(keys, context), len(self.sheet.items)
        chosen = [cell for cell in cells if self.satisfies(cell, event)]
        if not chosen:
            why = "it is impossible even before the evidence"
            return self.sheet.evaluate(ask, self.sheet.named(ask, self.numbers.one * 0), why, final=final)
        if self.wants_table(cells, final, longest=3 if len(data) == 1 else 2):
            return tables.posterior_of(self, event, given, data, chosen, final)
        if len(chosen) == 1 and event[0].test is None:
            chosen = [Cell(event, chosen[0].weight)]
        top = summed(*(self.path(data, cell, context) for cell in chosen))
        if in_one_line or (not final and len(cells) == 2):
            bottom = summed(*(self.path(data, cell, context) for cell in cells))
        else:
            bottom = self.evidence(data, context, keys)
        if not bottom.weight:
            raise impossible(written(given))
        stated_at = start if final and not in_one_line else None
        return self.sheet.work(ask, quotient(top, bottom), "Bayes' rule", final=final, stated_at=stated_at)

    def evidence(self, data: Facts, context: Facts, keys: tuple[str, ...]) -> Term:
        if (data, context) not in self.known:
            self.known[data, context] = self.by_cases(data, context, keys)
        return self.known[data, context]

    def by_elimination(self, event: Facts, given: Facts, final: bool = False) -> Term:
        term = self.computed(event, given)
        others = set(self.network.ancestry(scope_of((*event, *given)))) - set(scope_of((*event, *given)))
        why = "sum out the other variables, one at a time" if others else "multiply the chance of each"
        return self.state(term, why, final)

    def suits_turns(self, event: Facts, given: Facts, data: Facts) -> bool:
        """Whether this is a few repeated observations that bear on two rival hypotheses."""
        if not (1 < len(data) <= _MOST_TURNS and tables.are_draws(data) and self.has_likelihood(data)):
            return False
        keys = self.network.sites[data[0].scope[0]].parents
        if keys[1:] or tuple(fixed_by(event)) != keys or event[1:]:
            return False
        try:
            return len(self.cells(keys, ())) == 2 == len(self.cells(keys, given))
        except Endless:
            return False

    def in_turn(self, event: Facts, given: Facts, data: Facts) -> Term:
        """One observation at a time, each posterior being the next prior."""
        seen = tuple(fact for fact in given if fact not in data)
        for position, fact in enumerate(data, 1):
            prior = "" if position == 1 else " The last posterior is now the prior."
            self.sheet.heading(f"**Observation {position}:** {self.wording.label((fact,))}.{prior}")
            seen = (*seen, fact)
            term = self.by_bayes(event, seen, (fact,), final=True, in_one_line=True)
            self.known[event, self.network.bearing_on(scope_of(event), seen)] = term
        return term
