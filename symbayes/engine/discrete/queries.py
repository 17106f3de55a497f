"""The entry to this package: a problem in, its derivation out."""

from collections.abc import Callable
from functools import lru_cache

from symbayes import limits
from symbayes.derivation import Derivation
from symbayes.engine.discrete import comparisons, estimates, moments, odds, summaries, trees, two_way
from symbayes.engine.discrete.closing import Closing
from symbayes.engine.discrete.facts import Facts
from symbayes.engine.discrete.probability import Solver
from symbayes.engine.discrete.quantity import Quantity, Result
from symbayes.engine.discrete.question import Question
from symbayes.engine.discrete.replay import Script, script_of
from symbayes.engine.discrete.sites import Endless
from symbayes.engine.discrete.terms import Term
from symbayes.engine.discrete.weights import Cutoff, NeedsDecimals, Numbers
from symbayes.engine.discrete.wording import sentence
from symbayes.errors import InputError, Refusal
from symbayes.model.structure import Problem, Query
from symbayes.notation import tree
from symbayes.notation.arithmetic import close
from symbayes.notation.evaluate import Unknown
from symbayes.notation.plain import source
from symbayes.notation.tree import names_in

_FIRST_REACH = 30
_SETTLED_DIGITS = 12
_MOST_SCRIPTS = 64
_RATIOS = {"odds": odds.odds, "log_odds": odds.log_odds, "bayes_factor": odds.bayes_factor}
_ABOUT_QUANTITIES: dict[str, Callable[[Solver, Quantity, Facts], Result]] = {
    "posterior": summaries.posterior,
    "map": estimates.mode,
    "mle": estimates.maximum_likelihood,
    "likelihood": estimates.likelihood,
    "log_likelihood": estimates.likelihood,
    "interval": summaries.interval,
    "E": moments.mean,
    "Var": moments.spread,
}


def derive(problem: Problem) -> Derivation:
    script = _scripts(problem.query).get(_variant(problem))
    if script and (derivation := script.replayed(Numbers(problem))):
        return derivation
    try:
        try:
            return _answered(Question(problem, Numbers(problem)))
        except NeedsDecimals:
            return _answered(_in_decimals(problem))
    except Unknown as unknown:
        (node,) = unknown.args
        cause = f"which cases there are depends on {source(node)}, which has no value"
        raise Refusal(
            cause, f"Give {', '.join(names_in(node)) or 'it'} a value after the bar.", node.at
        ) from None


@lru_cache(maxsize=256)
def _scripts(query: Query) -> dict[object, Script]:
    return {}


def _variant(problem: Problem) -> object:
    """All that may set two versions' working apart, other than the values of symbols."""
    data = (problem.values.get(name) for name in (*problem.query.observed, *problem.model.counts.values()))
    return (*data, *problem.words.items())


def _in_decimals(problem: Problem) -> Question:
    """An endless sum is carried further each time, until that no longer changes it."""
    stated = (*problem.values.values(), *problem.summaries.values(), problem.query.ask)
    named = [part.value for node in stated for part in tree.walk(node) if isinstance(part, tree.Num)]
    cutoff, before = (
        Cutoff(_FIRST_REACH + int(min(max(named, default=0), limits.OBSERVATIONS // 4)), 1e-14),
        None,
    )
    while cutoff.reach <= limits.OBSERVATIONS:
        question = Question(problem, Numbers(problem, cutoff))
        now = question.totals()
        settled = before and all(close(a, b, 10**-_SETTLED_DIGITS) for a, b in zip(before, now, strict=True))
        if settled or not question.solver.numbers.cut_short:
            return question
        cutoff, before = Cutoff(2 * cutoff.reach, max(cutoff.negligible / 1e4, 1e-40)), now
    raise Refusal(
        f"an endless sum has not settled after {limits.OBSERVATIONS:,} terms", "Bound the variable."
    )


def _answered(question: Question) -> Derivation:
    solver, kind = question.solver, question.problem.query.kind
    question.check_possible()
    if kind == "independent":
        pair = question.quantity(0), question.quantity(1)
        answer, claim = comparisons.independence(solver, pair, question.given, question.free)
    elif kind in _ABOUT_QUANTITIES:
        answer, claim = _about_quantity(question)
    elif kind == "decide":
        answer, claim = comparisons.decision(solver, _probability(question), question.event, question.given)
    elif question.event:
        return _about_event(question)
    else:
        raise InputError(f"{kind} is not defined for a discrete variable", "Ask for P(...) instead.")
    _say_if_numeric(solver)
    return Derivation(
        tuple(solver.sheet.items), answer, sentence(solver.wording.given(question.given), claim)
    )


def _say_if_numeric(solver: Solver) -> None:
    if solver.numbers.cut_short:
        solver.sheet.note(
            "The sums here have no end. They were added numerically, "
            f"until more terms changed nothing in the first {_SETTLED_DIGITS} digits."
        )


def _about_quantity(question: Question) -> Result:
    kind, quantity = question.problem.query.kind, question.quantity()
    if kind not in ("E", "Var") and (known := set(quantity.keys) & set(question.problem.query.observed)):
        cause = f"{min(known)} is given, so there is nothing to infer about it"
        raise InputError(cause, "Remove it from after the bar.")
    try:
        return _ABOUT_QUANTITIES[kind](question.solver, quantity, question.given)
    except Endless as endless:
        if kind != "posterior":
            raise
        from symbayes.engine.discrete import series

        return series.posterior(question.solver, endless.site, quantity, question.given)


def _about_event(question: Question) -> Derivation:
    solver, event, given, problem = question.solver, question.event, question.given, question.problem
    sheet, wording, kind = solver.sheet, solver.wording, problem.query.kind
    term = _RATIOS[kind](solver, event, given) if kind in _RATIOS else _probability(question)
    prior = solver.known.get((event, ())) if given else None
    if kind not in _RATIOS:
        kind = "density" if solver.network.ask(event, given).head == "p" else "P"
    that = f"at {wording.notation(event)}" if kind == "density" else wording.that(event, again=bool(given))
    closing = Closing(kind, wording.given(given), that, wording.cases)
    _say_if_numeric(solver)
    if solver.is_repeatable and (script := script_of(sheet, term, prior, closing)):
        if len(scripts := _scripts(problem.query)) >= _MOST_SCRIPTS:
            scripts.clear()
        scripts[_variant(problem)] = script
    answer = odds.draw_by_draw(solver, sheet.answer(term))
    return Derivation(tuple(sheet.items), answer, closing.sentence(term, prior, sheet.counted))


def _probability(question: Question) -> Term:
    """By the working that was asked for, or else the one that suits it."""
    solver, event, given, method = question.solver, question.event, question.given, question.solver.method
    if method in (None, "table") and (
        term := two_way.from_counts(solver, question.problem.model, event, given)
    ):
        return term
    if method == "tree":
        if term := trees.by_tree(solver, event, given):
            return term
        solver.sheet.note("A tree would not be readable here, so this is worked without one.")
    data = solver.network.downstream(event, given)
    if method == "odds" and data:
        return odds.probability(solver, event, given, final=True)
    if method is None and solver.suits_turns(event, given, data):
        return solver.in_turn(event, given, data)
    return solver.answer(event, given)
