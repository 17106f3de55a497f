"""One probability, broken down by the usual rules until each piece can be read off the model."""

from collections import Counter
from functools import partial

from symbayes.engine.discrete import odds, outcomes, tables
from symbayes.engine.discrete.facts import Facts, event_of, fixed_by, scope_of, without, written
from symbayes.engine.discrete.frequencies import by_tree, by_two_way_table
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.terms import Worked, product, quotient, total
from symbayes.engine.discrete.working import Working, impossible
from symbayes.expr import tree
from symbayes.expr.length import count_parts
from symbayes.model.structure import Model
from symbayes.plan.discrete import probability as rules
from symbayes.plan.discrete.frequencies import NoTree
from symbayes.plan.rule import Plan

_DEEPEST = 5
_MOST_CALCULATIONS = 12
_LONGEST_PRODUCT = 6
_LARGEST_INLINE = 8
_MOST_UPDATES = 4


class ProbabilitySolver(Working):
    """Each probability gets a rule of its own when first needed, and is then used by its value.

    The one that was asked for is `final`.
    """

    _depth = 0
    _calculations = 0

    def by_best_method(self, model: Model, event: Facts, given: Facts) -> Worked:
        """The final probability, by the working that the query asks for or else the one that suits it."""
        method, data = self.query.method, self.network.downstream(event, given)
        if method in (None, "table") and (worked := by_two_way_table(self, model, event, given)):
            return worked
        if method == "tree":
            return by_tree(self, event, given) or self.by_formula(event, given).after((NoTree(),))
        if method == "odds" and data:
            return odds.probability(self, event, given, final=True)
        if method is None and self._suits_sequential_updates(event, given, data):
            return self._by_sequential_updates(event, given, data)
        return self.by_formula(event, given)

    def by_formula(self, event: Facts, given: Facts) -> Worked:
        """The final probability, once the conditions that tell nothing about it are dropped."""
        bearing = self.network.bearing_on(scope_of(event), given)
        ask, dropping = self.network.ask(event, bearing), Plan()
        if dropped := without(given, bearing):
            law = rules.Irrelevance(self.network.ask(event, given), ask, written(dropped), bool(bearing))
            dropping = (self.state_law(law),)
        if worked := self.read_off(event, bearing):
            return self.calculate(self.reading_rule(event, bearing), ask, worked.after(dropping), final=True)
        return self._derive(event, bearing, final=True).after(dropping)

    def probability(self, event: Facts, given: Facts) -> Worked:
        given = self.network.bearing_on(scope_of(event), given)
        if worked := self.known.get((event, given)):
            return worked
        if (worked := self.read_off(event, given)) is None:
            worked = self._by_complement(event, given) or self._derive(event, given)
        elif _needs_its_own_line(worked):
            worked = self.calculate(self.reading_rule(event, given), worked.term.name, worked)
        return self.remember(event, given, worked)

    def _by_complement(self, event: Facts, given: Facts) -> Worked | None:
        """1 less the probability of the opposite, if that is known."""
        if event[1:] or not self.known:
            return None
        site = self.network.sites[event[0].scope[0]]
        other = self.known.get((self.network.opposite(event), given))
        if other is None and event[0].test is None and site.is_pair:
            cases = [case.facts for case in self.cases((site.key,), ())]
            if len(cases) == 2 and event in cases:
                other = self.known.get((cases[1 - cases.index(event)], given))
        return other and self.complement(other, self.network.ask(event, given))

    def _derive(self, event: Facts, given: Facts, final: bool = False) -> Worked:
        self._depth += 1
        self._calculations += 1
        try:
            with self.trial():
                if self._depth > _DEEPEST or self._calculations > _MOST_CALCULATIONS:
                    return self._by_elimination(event, given, final)
                return self._by_rule(event, given, final)
        except Endless as endless:
            from symbayes.engine.discrete import series

            self.is_general = False
            return series.probability(self, endless.site, event, given, final)
        finally:
            self._depth -= 1

    def _by_rule(self, event: Facts, given: Facts, final: bool) -> Worked:
        own = scope_of(event)
        if data := self.network.downstream(event, given):
            are_single = all(len(fact.scope) == 1 for fact in (*event, *data))
            if (are_single and set(own).isdisjoint(scope_of(data))) or self._is_hypothesis(own, given, data):
                return self._by_bayes(event, given, data, final)
            return outcomes.by_listing(self, event, given, final)
        settled = {*fixed_by(given), *own}
        parents = Counter(p for key in own for p in self.network.sites[key].parents if p not in settled)
        if len(event) == len(own) == 1 and not parents:
            return outcomes.of_one_site(self, event, given, final)
        if shared := [key for key, uses in parents.items() if uses > 1 or len(own) == 1]:
            return self._by_total_probability(event, given, self._sites_to_sum_over(shared, given), final)
        if len(own) < len(event) or any(fact.scope[1:] for fact in event):
            return outcomes.by_listing(self, event, given, final)
        return self._by_product(event, given, final)

    def _is_hypothesis(self, own: tuple[str, ...], given: Facts, data: Facts) -> bool:
        """Whether Bayes' rule reads better than a list of outcomes, where a condition spans several sites."""
        if own[1:] or own[0] in fixed_by(given) or any(fact.scope == own for fact in data):
            return False
        parents = (parent for key in scope_of(data) for parent in self.network.sites[key].parents)
        return self.query.method in ("formula", "tree") or own[0] in parents or own[0] not in scope_of(data)

    def _sites_to_sum_over(self, keys: list[str], given: Facts) -> tuple[str, ...]:
        """All of these parents at once if that makes few cases, and otherwise the nearest."""
        sites = self.network.sites
        if any(sites[key].shown is None for key in keys):
            ancestors, fixed = self.network.ancestry(keys), fixed_by(given)
            uses = Counter(parent for key in ancestors for parent in sites[key].parents)
            return tuple(key for key in ancestors if uses[key] > 1 and sites[key].shown and key not in fixed)[
                :1
            ]
        few = len(keys) == 2 and all(sites[key].yes_no for key in keys)
        return tuple(keys) if few else (max(keys, key=list(sites).index),)

    def _by_product(self, event: Facts, given: Facts, final: bool) -> Worked:
        if len(event) > _LONGEST_PRODUCT:
            return self._by_elimination(event, given, final)
        ask, order = self.network.ask(event, given), list(self.network.sites)
        facts = tuple(sorted(event, key=lambda fact: order.index(fact.scope[0])))
        factors, are_independent = [], True
        for position, fact in enumerate(facts):
            earlier = (*facts[:position], *given)
            are_independent &= set(self.network.bearing_on(fact.scope, earlier)) <= set(given)
            factors.append(self.probability((fact,), earlier))
            if not factors[-1].weight:
                self.is_general = False
                zero = self.marginal(event, given, factors[-1].weight).after(product(*factors).plan)
                return self.calculate(partial(rules.ImpossibleFactor, part=fact.shown), ask, zero, final)
        if are_independent:
            law = partial(rules.IndependentProduct, given=written(given))
            return self.apply(law, ask, product(*factors), final)
        return self.apply(rules.ChainRule, ask, product(*factors), final)

    def _by_total_probability(
        self, event: Facts, given: Facts, keys: tuple[str, ...], final: bool = False
    ) -> Worked:
        if not keys:
            return self._by_elimination(event, given, final)
        cases = self.cases(keys, given)
        are_updated = bool(self.network.downstream(cases[0].facts, given))
        if self.wants_table(cases, final, longest=2 if are_updated else 4):
            return tables.total_probability(self, event, given, keys, final)
        paths = self._sum_of_paths(event, [case.facts for case in cases], given)
        law = partial(rules.TotalProbability, over=self.network.names(keys))
        return self.apply(law, self.network.ask(event, given), paths, final)

    def _sum_of_paths(self, event: Facts, cases: list[Facts], given: Facts) -> Worked:
        """∑ P(event | case) P(case)."""
        paths = []
        for case in cases:
            prior = self.probability(case, given)
            likelihood = self.probability(event, (*case, *given))
            paths.append(product(likelihood, prior)._replace(plan=prior.plan + likelihood.plan))
        return total(*paths)

    def _by_bayes(
        self, event: Facts, given: Facts, data: Facts, final: bool, expanded: bool = False
    ) -> Worked:
        """In the `expanded` form, the evidence gets no rule of its own."""
        if not self.network.has_likelihood(data):
            return odds.probability(self, event, given, final)
        ask, keys, context = self.network.ask(event, given), scope_of(event), without(given, data)
        cases = self.cases(keys, context)
        chosen = [case for case in cases if self.satisfies(case.facts, event)]
        if not chosen:
            zero = self.marginal(event, given, self.numbers.one * 0)
            return self.calculate(rules.ImpossibleHypothesis, ask, zero, final)
        if self.wants_table(cases, final, longest=3 if len(data) == 1 else 2):
            return tables.posterior(self, event, given, data, chosen, final)
        is_one_case = len(chosen) == 1 and event[0].test is None
        joint = self._sum_of_paths(data, [event] if is_one_case else [case.facts for case in chosen], context)
        expanded |= not final and len(cases) == 2
        if expanded:
            evidence = self._sum_of_paths(data, [case.facts for case in cases], context)
        elif (data, context) in self.known:
            evidence = self.known[data, context]
        else:
            evidence = self.remember(data, context, self._by_total_probability(data, context, keys))
        if not evidence.weight:
            raise impossible(given)
        law = rules.ExpandedBayesRule if expanded else rules.BayesRule
        return self.apply(law, ask, quotient(joint, evidence), final)

    def _by_elimination(self, event: Facts, given: Facts, final: bool) -> Worked:
        keys = scope_of((*event, *given))
        rule = partial(rules.VariableElimination, sums_out=len(self.network.ancestry(keys)) > len(keys))
        return self.find(rule, self.marginal(event, given), final)

    def _suits_sequential_updates(self, event: Facts, given: Facts, data: Facts) -> bool:
        """Whether this is a few repeated observations that bear on two rival hypotheses."""
        if not (
            1 < len(data) <= _MOST_UPDATES and tables.are_draws(data) and self.network.has_likelihood(data)
        ):
            return False
        keys = self.network.sites[data[0].scope[0]].parents
        if keys[1:] or tuple(fixed_by(event)) != keys or event[1:]:
            return False
        try:
            return len(self.cases(keys, ())) == 2 == len(self.cases(keys, given))
        except Endless:
            return False

    def _by_sequential_updates(self, event: Facts, given: Facts, data: Facts) -> Worked:
        seen, updates = without(given, data), []
        for position, fact in enumerate(data, 1):
            seen = (*seen, fact)
            posterior = self._by_bayes(event, seen, (fact,), final=True, expanded=True)
            self.remember(event, self.network.bearing_on(scope_of(event), seen), posterior)
            updates.append(rules.SequentialUpdate(position, event_of((fact,)), posterior.plan))
        return posterior._replace(plan=tuple(updates))


def _needs_its_own_line(worked: Worked) -> bool:
    """Whether a formula that is read off is too large to put straight into another."""
    formula = worked.term.formula
    if formula is None or worked.term.is_long or isinstance(formula, tree.Num):
        return False
    return count_parts(formula) > _LARGEST_INLINE
