"""The entry to this package: a problem in, its derivation out."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from symbayes import limits
from symbayes.derivation import Derivation
from symbayes.engine.discrete import comparisons, moments, odds, summaries, tables, trees, two_way
from symbayes.engine.discrete.ceilings import set_ceilings
from symbayes.engine.discrete.facts import Facts, scope_of, written
from symbayes.engine.discrete.grounding import Grounder
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.summaries import Quantity, Result
from symbayes.engine.discrete.terms import Sheet, Term
from symbayes.engine.discrete.weights import NeedsDecimals, Numbers, numeric
from symbayes.engine.discrete.wording import Wording, amount, odds_in_words, percentage, whole
from symbayes.engine.discrete.workings import impossible
from symbayes.errors import InputError, Refusal
from symbayes.families.densities import support_of
from symbayes.model.problems import relevant
from symbayes.model.queries import ABOUT_EVENTS
from symbayes.model.structure import Model, Problem, Query
from symbayes.notation import tree
from symbayes.notation.arithmetic import close
from symbayes.notation.evaluate import Unknown
from symbayes.notation.plain import source
from symbayes.notation.tree import Dist, Name, Node, names_in

_FIRST_REACH = 40
_MOST_UPDATES_IN_TURN = 4
_ABOUT_QUANTITIES: dict[str, Callable[[Solver, Quantity, Facts], Result]] = {
    "posterior": summaries.posterior,
    "map": summaries.mode,
    "mle": summaries.maximum_likelihood,
    "likelihood": summaries.likelihood,
    "log_likelihood": summaries.likelihood,
    "interval": summaries.interval,
    "E": moments.mean,
    "Var": moments.spread,
}


def derive(problem: Problem) -> Derivation:
    try:
        try:
            return _Attempt(problem, Numbers(problem)).derivation()
        except NeedsDecimals:
            return _in_decimals(problem)
    except Unknown as unknown:
        (node,) = unknown.args
        remedy = f"Give {', '.join(names_in(node)) or 'it'} a value after the bar."
        raise Refusal(
            f"which cases there are depends on {source(node)}, which has no value", remedy, node.at
        ) from None


def _in_decimals(problem: Problem) -> Derivation:
    """An endless sum is carried twice as far each time, until that no longer changes it."""
    stated = (*problem.values.values(), *problem.summaries.values(), problem.query.ask)
    named = [part.value for node in stated for part in tree.walk(node) if isinstance(part, tree.Num)]
    reach, before = _FIRST_REACH + int(min(max(named, default=0), limits.OBSERVATIONS // 4)), None
    while reach <= limits.OBSERVATIONS:
        attempt = _Attempt(problem, Numbers(problem, reach))
        now = [
            attempt.solver.total(facts)
            for facts in (attempt.given, attempt.given + attempt.event, attempt.reached)
        ]
        if not attempt.numbers.cut_short or (
            before and all(close(a, b, 1e-24) for a, b in zip(before, now, strict=True))
        ):
            return attempt.derivation()
        reach, before = 2 * reach, now
    raise Refusal(
        f"an endless sum has not settled after {limits.OBSERVATIONS:,} terms", "Bound the variable."
    )


@lru_cache(maxsize=1024)
def _traits(model: Model, query: Query) -> tuple[bool, bool]:
    """Whether the model writes decimals, and whether its cases are the same for all values of its symbols."""
    distributions = [model.variables[name].distribution for name in relevant(model, query)]
    shaping: list[Node] = [*query.targets, *query.events, *query.summaries, *model.assumptions]
    for part in (part for node in distributions for part in tree.walk(node)):
        if isinstance(part, tree.IfElse):
            shaping.append(part.condition)
        elif isinstance(part, Dist) and part.family == "Choice":
            shaping += [item.outcome if isinstance(item, tree.Weighted) else item for item in part.args]
        elif isinstance(part, Dist) and (support := support_of(part)):
            shaping += [support.low, support.high]
    shaping += [leaf for node in distributions for leaf in tree.leaves(node) if not isinstance(leaf, Dist)]
    statistics = any(isinstance(part, tree.Call) for node in shaping for part in tree.walk(node))
    general = not statistics and set(names_in(*shaping)).isdisjoint(model.symbols)
    return any(map(_has_decimals, distributions)), general


def _has_decimals(node: Node) -> bool:
    return any(
        isinstance(part, tree.Num) and ("." in part.text or "%" in part.text) for part in tree.walk(node)
    )


class _Attempt:
    def __init__(self, problem: Problem, numbers: Numbers) -> None:
        self.problem, self.query, self.numbers = problem, problem.query, numbers
        decimals, general = _traits(problem.model, self.query)
        numbers.decimals = decimals or any(map(_has_decimals, numbers.stated.values()))
        grounder = Grounder(problem, numbers)
        self.given = self._conditions(grounder)
        self.event: Facts = ()
        self.grounded: tuple[Node, ...] = ()
        if self.query.kind == "evidence":
            self.event, self.given = self.given, ()
        elif self.query.kind in ABOUT_EVENTS:
            self.event = tuple(fact for target in self.query.targets for fact in grounder.facts(target))
        else:
            self.grounded = tuple(map(grounder.grounded, self.query.targets))
        network = grounder.network
        set_ceilings(network, (*self.event, *self.given, *self.reached_by(grounder, tests=True)))
        self.reached = (*self.given, *self.reached_by(grounder, tests=False))
        general = general and all(
            fact.test or isinstance(fact.outcome, Fraction | str) for fact in self.given + self.event
        )
        general = general and not any(
            fact.part_of and isinstance(fact.part_of[0], Name) for fact in self.given + self.event
        )
        self.solver = Solver(network, Sheet(self.query, numbers, general), Wording(problem.words))
        self._check_ratios()

    def reached_by(self, grounder: Grounder, tests: bool) -> Facts:
        from symbayes.engine.discrete.facts import Fact

        always = tree.Num(Fraction(1))
        truths = tree.Relation | tree.And | tree.Or | tree.Not
        return tuple(
            Fact(grounder.scope(node), None, node if tests else always, node)
            for node in self.grounded
            if not tests or isinstance(node, truths)
        )

    def _conditions(self, grounder: Grounder) -> Facts:
        """For `independent`, a variable given by name alone takes each of its outcomes in turn."""
        given, self.free = grounder.conditions(), tuple[str, ...]()
        if self.query.kind != "independent":
            return given
        self.free = tuple(
            f.scope[0] for f in given if isinstance(f.shown, Name) and f.shown in self.query.ask.given
        )
        return tuple(fact for fact in given if fact.scope[0] not in self.free)

    def _check_ratios(self) -> None:
        """An `Evidence` has a likelihood ratio for being seen, and nothing else is known about it."""
        network = self.solver.network
        seen = {fact.scope[0] for fact in self.given if fact.outcome == 1}
        for key, site in network.sites.items():
            if site.ratio_only and (
                key not in seen or key in scope_of(self.event) or key in names_in(*self.grounded)
            ):
                cause = f"{key} is known only by its likelihood ratio, so it can only be given as seen"
                raise Refusal(cause, f"Give both of its rates: {key} ~ Bernoulli(0.4 if ... else 0.05).")

    def derivation(self) -> Derivation:
        solver, kind = self.solver, self.query.kind
        try:
            if self.given and not solver.total(self.given):
                raise impossible(written(self.given))
        except Endless:
            pass  # the series finds out
        if kind == "independent":
            pair = [
                Quantity(solver, (x,), (y,)) for x, y in zip(self.query.targets, self.grounded, strict=True)
            ]
            answer, claim = comparisons.independence(solver, pair, self.given, self.free)
        elif kind in _ABOUT_QUANTITIES:
            answer, claim = self._about_quantity()
        elif self.event:
            answer, claim = self._about_event()
        else:
            raise InputError(f"{kind} is not defined for a discrete variable", "Ask for P(...) instead.")
        if self.numbers.cut_short:
            solver.sheet.note(
                "The sums here have no end. They were added numerically, until further terms changed nothing in the first 20 digits."
            )
        meaning = solver.wording.sentence(self.given, claim) if claim else ""
        return Derivation(tuple(solver.sheet.items), answer, meaning)

    def _about_quantity(self) -> Result:
        shown = tuple(map(self.numbers.plain.filled, self.query.targets))
        quantity = Quantity(self.solver, shown, self.grounded)
        try:
            return _ABOUT_QUANTITIES[self.query.kind](self.solver, quantity, self.given)
        except Endless as endless:
            if self.query.kind != "posterior":
                raise
            from symbayes.engine.discrete import series

            return series.posterior(self.solver, endless.site, quantity, self.given)

    def _about_event(self) -> Result:
        solver, event, given, kind = self.solver, self.event, self.given, self.query.kind
        ratios = {"odds": odds.odds, "log_odds": odds.log_odds, "bayes_factor": odds.bayes_factor}
        term = ratios[kind](solver, event, given) if kind in ratios else self._probability()
        if kind == "decide":
            return comparisons.decision(solver, term, event)
        return solver.sheet.answer(term), "" if numeric(term.weight) is None else self._claim(term)

    def _probability(self) -> Term:
        solver, event, given, method = self.solver, self.event, self.given, self.query.method
        data = solver.network.downstream(event, given)
        if (
            self.problem.model.tables
            and method in (None, "table")
            and (term := two_way.from_counts(solver, self.problem.model, event, given))
        ):
            return term
        if method == "tree":
            if term := trees.by_tree(solver, event, given):
                return term
            solver.sheet.note("A tree would not be readable here, so this is worked without one.")
        if method == "odds" and data:
            return odds.probability(solver, event, given, final=True)
        if (
            method is None
            and 1 < len(data) <= _MOST_UPDATES_IN_TURN
            and tables.are_draws(data)
            and len(event) == 1
        ):
            (key, *others) = event[0].scope
            parents = solver.network.sites[data[0].scope[0]].parents
            if (
                not others
                and parents == (key,)
                and event[0].test is None
                and solver.has_likelihood(data)
                and self._has_two_cases(key)
            ):
                return solver.in_turn(event, given, data)
        return solver.answer(event, given)

    def _has_two_cases(self, key: str) -> bool:
        try:
            return len(self.solver.cells((key,), ())) == 2 == len(self.solver.cells((key,), self.given))
        except Endless:
            return False

    def _claim(self, term: Term) -> str:
        solver, wording, kind, value = self.solver, self.solver.wording, self.query.kind, numeric(term.weight)
        that = wording.that(self.event, again=bool(self.given))
        if kind == "odds":
            return f"the odds {that} are {odds_in_words(value)}"
        if kind == "log_odds":
            side = (
                "more likely than not"
                if value > 0
                else "less likely than not"
                if value
                else "as likely as not"
            )
            return f"the log-odds {that} are {amount(value)}: it is {side}"
        if kind == "bayes_factor":
            return f"the odds {that} are {amount(value)} times what they were before"
        if term.rule.head == "p" if isinstance(term.rule, tree.Ask) else False:
            return f"the density at {wording.notation(self.event)} is {amount(value)}"
        claim = f"the probability {that} is {percentage(value)}"
        if solver.counted:
            claim += f" ({whole(solver.counted[0])} of {whole(solver.counted[1])} {wording.cases})"
        prior = solver.known.get((self.event, ())) if self.given else None
        if prior is not None and (before := numeric(prior.weight)) is not None:
            change = (
                "unchanged"
                if close(before, value)
                else f"{'up' if before < value else 'down'} from {percentage(before)}"
            )
            claim += f", {change}"
        return claim
