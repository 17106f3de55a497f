"""The test of an answer against one case, for each kind of query."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from symbayes.answer import Answer
from symbayes.errors import Disagreement, Unsupported
from symbayes.expr.arithmetic import array, is_array, mp, real, times
from symbayes.expr.evaluate import Evaluator
from symbayes.expr.tree import And, Ask, Dist, Name, Node, Not, names_in, replace_parts
from symbayes.expr.untyped import Value
from symbayes.model.shapes import axes_of
from symbayes.verify.oracle import distributions, estimates
from symbayes.verify.oracle.agreement import TOLERANCE, flattened, require_same, shown
from symbayes.verify.oracle.asks import QUANTITIES, are_independent
from symbayes.verify.oracle.cases import Case
from symbayes.verify.oracle.floats.batches import Array, lifted, log_sum, rank
from symbayes.verify.oracle.quantities import Posterior, conditioned, exponential

_TAIL_ERROR = 2e-8
"""Of a tail's probability, relative to its size."""
_UNDERFLOW = 1e-300
"""A float may hold anything smaller as 0."""
_WITH_AN_ERROR = 1 - Fraction(1, 10**9)


@dataclass(frozen=True)
class Trial:
    """`as_events` takes every summary as an event on the draws."""

    case: Case
    answer: Answer
    evaluate: Evaluator
    in_symbols: bool
    as_events: bool = False

    def run(self) -> None:
        kind = self.case.query.kind
        if self.case.query.definition is not None:
            _by_definition(self, self.case.query.definition)
            return
        if kind not in _TESTS:
            raise Unsupported(
                f"there is no way to confirm {kind}(...)", "Ask for a probability or an estimate."
            )
        _TESTS[kind](self)

    @property
    def posterior(self) -> Posterior:
        return self.case.posterior(as_events=self.as_events)

    @cached_property
    def claimed(self) -> Value:
        answer = self.answer
        if answer.exact is None and answer.value is None:
            raise Disagreement("the answer has neither a formula nor a value")
        if self.case.query.traits.is_maximum:
            return estimates.stated_maximum(answer, self.evaluate)
        return answer.value if answer.exact is None else self.evaluate(answer.exact)

    def formula(self, values: dict[str, Value]) -> Value:
        if self.answer.exact is None:
            raise Unsupported(
                "a function that has no formula cannot be confirmed", "Ask for its mean or an interval."
            )
        return self.evaluate.where(values)(self.answer.exact)

    @property
    def ends(self) -> list[float]:
        return [float(real(self.evaluate(end))) for end in self.answer.support or ()]

    @property
    def outcomes(self) -> Array:
        return np.array([estimates.as_point(self.evaluate(outcome)) for outcome in self.answer.outcomes]).T

    @property
    def has_a_matrix(self) -> bool:
        axes = axes_of(self.case.model)
        return any(len(axes.get(name, ())) > 1 for name in names_in(*self.case.query.targets))

    def maximizer(self) -> dict[str, Value] | None:
        """The claimed maximum by name, if the targets are the unknowns themselves."""
        targets = self.case.query.targets
        if self.has_a_matrix or not all(isinstance(target, Name) for target in targets):
            return None
        entries = [mp.mpf(x) if isinstance(x, float) else x for x in flattened(self.claimed)]
        shaped = self.posterior.facts.filled() if axes_of(self.case.model) else {}
        return {
            name: array(entries.pop(0) for _ in shaped[name])
            if shaped and rank(shaped[name])
            else entries.pop(0)
            for name in names_in(*targets)
        }

    def option(self, name: str) -> float | None:
        node = self.case.query.options.get(name)
        return None if node is None else float(real(self.evaluate(node)))


def _underflow_in(claimed: Value) -> float:
    """How much the claim may have lost, which is nothing unless it is a float."""
    return _UNDERFLOW if isinstance(claimed, float) else 0


def _by_definition(trial: Trial, definition: Node) -> None:
    """Where the parts nearly cancel, the answer is known only as well as an error in each allows."""
    values: dict[str, Value] = {}
    names: dict[Node, Node] = {}
    for place, ask in enumerate(trial.case.query.parts):
        names[ask] = Name(f"({place})")
        values[f"({place})"] = trial.evaluate(ask)
    formula = replace_parts(definition, names)

    def result(values: dict[str, Value]) -> Array:
        return estimates.as_point(trial.evaluate.where(values)(formula))

    truth = result(values)
    slack = 1e-10 * (estimates.as_point(trial.claimed) == 0)
    for name, value in values.items():
        slack = slack + abs(result(values | {name: times(value, _WITH_AN_ERROR)}) - truth)
    require_same("the answer", trial.claimed, list(truth), list(slack))


def _quantity(trial: Trial) -> None:
    case, claimed = trial.case, trial.claimed
    query, kind, found = case.query, case.query.kind, None
    if case.version and kind == "P":
        found = case.version.probability(Ask("P", query.targets, query.events), query.observed)
    if found is None:
        found = QUANTITIES[kind](trial.posterior)
    slack = 1e-9 if kind == "log_odds" else _underflow_in(claimed)
    require_same("the answer", claimed, found, slack)
    if kind == "P" and trial.answer.exact is not None and 0.999 < claimed <= 1:
        posterior = trial.posterior
        opposite = exponential(posterior.log_probabilities(Not(And(posterior.targets)))[0])
        require_same("the probability of the opposite", 1 - claimed, opposite, 1e-40)


def _evidence(trial: Trial) -> None:
    case = trial.case
    discrete = all(case.model.variables[name].discrete for name in case.stand_ins)
    held, events = case.evidence(as_events=discrete)
    observed = conditioned(case.facts(), [*map(Name, held), *events], (), bare=held)
    require_same("the evidence", trial.claimed, observed.probability(), _underflow_in(trial.claimed))


def _mean(trial: Trial) -> None:
    posterior, claimed = trial.posterior, flattened(trial.claimed)
    means, sizes = zip(*map(posterior.mean_and_size, posterior.entries(*posterior.targets)), strict=True)
    if any(map(mp.isnan, means)):
        raise Disagreement("the mean does not exist")
    floor = 1e-11 * max(map(abs, map(real, claimed))) * (len(claimed) > 1)
    slack = [floor + 1e-9 * size + 1e-10 * (claim == 0) for size, claim in zip(sizes, claimed, strict=False)]
    require_same("the mean", claimed, means, slack if len(slack) == len(means) else 0)


def _variance(trial: Trial) -> None:
    posterior, claimed = trial.posterior, trial.claimed
    entries = posterior.entries(*posterior.targets)
    if len(entries) > 1 and len(flattened(claimed)) == len(entries) ** 2:
        table = posterior.covariance(entries)
        require_same("the covariance", claimed, table, 1e-8 * np.sqrt(np.outer(*[table.diagonal()] * 2)))
    else:
        require_same("the variance", claimed, list(map(posterior.variance, entries)), 1e-25)


def _interval(trial: Trial) -> None:
    """Each tail must reach its probability, however small that is, within a hair of its end."""
    posterior, level = trial.posterior, trial.case.query.options.get("level")
    tail = 0.025 if level is None else float(real(1 - trial.evaluate.scalar(level)) / 2)
    entries, ends = posterior.entries(*posterior.targets), estimates.as_point(trial.claimed)
    if len(ends) != 2 * len(entries):
        raise Disagreement("an interval has two ends")
    for node, (low, high) in zip(entries, ends.reshape(-1, 2), strict=True):
        for end, outward, sign, side in ((low, -1, "<=", "below"), (high, 1, ">=", "above")):
            hair = outward * TOLERANCE * (abs(end) or (high - low) / 100 or 1)
            less, more = (posterior.tail(node, sign, bound) for bound in (end + hair, end - hair))
            if not less * (1 - _TAIL_ERROR) <= tail <= more * (1 + _TAIL_ERROR):
                raise Disagreement(f"the probability {side} {shown(end)} is {shown(more)}, not {shown(tail)}")


def _posterior(trial: Trial) -> None:
    exact, posterior = trial.answer.exact, trial.posterior
    if trial.answer.outcomes:
        logs = distributions.table_logs(posterior, trial.outcomes)
        _require_table(trial.claimed, logs)
        require_same("the table's total", 1, exponential(float(log_sum(logs))))
    elif isinstance(exact, Dist) and exact.point is None:
        distributions.confirm_named(posterior, exact, trial.evaluate)
    else:
        # The density of a formula that has no name is written in a new one.
        case = trial.case
        known = (*case.model.symbols, *case.model.variables, *case.model.counts, *case)
        new = [name for name in names_in(*filter(None, [exact])) if name not in known]
        written = (*new, *names_in(*case.query.ask.targets))[0]
        distributions.confirm_density(posterior, trial.formula, trial.ends, written)


def _require_table(claimed: Value, logs: Array) -> None:
    """A table of floats cannot hold a probability below 1e-308."""
    require_same(
        "a probability", claimed, list(map(exponential, logs)), 0 if is_array(claimed) else _UNDERFLOW
    )


def _likelihood(trial: Trial) -> None:
    """A summary fixes the likelihood only up to a factor. A curve is stated where the prior allows."""
    landscape = estimates.landscape_of(trial.case, "mle" if trial.ends else "likelihood", trial.as_events)
    is_log, exact = trial.case.query.kind == "log_likelihood", not trial.case.problem.summaries
    if not trial.answer.outcomes:
        distributions.confirm_formula(landscape, trial.formula, 0 if exact else None, trial.ends, is_log)
        return
    logs, claimed = landscape.log_density(trial.outcomes), trial.claimed
    if not exact:
        top = real(flattened(claimed)[logs.argmax()])
        logs = logs - logs.max() + float(top if is_log else mp.log(top))
    if is_log:
        require_same("a log-likelihood", claimed, list(logs), 1e-9)
    else:
        _require_table(claimed, logs)


def _maximum(trial: Trial) -> None:
    answer, version = trial.answer, trial.case.version
    is_one_peak = answer.kind == "interior" and not answer.ties and isinstance(answer.value, float)
    if version and is_one_peak and version.has_single_peak_at(float(lifted(trial.claimed))):
        return
    if trial.has_a_matrix:
        estimates.confirm_matrix_maximum(trial.case, estimates.as_point(trial.claimed))
        return
    landscape = estimates.landscape_of(trial.case, as_events=trial.as_events)
    estimates.confirm_maximum(landscape, trial.answer, trial.evaluate, trial.in_symbols)


def _decision(trial: Trial) -> None:
    """A tie, within rounding, is a reason not to act."""
    missed, false_alarm = np.log([trial.option("false_negative") or 0, trial.option("false_positive") or 0])
    margin = trial.posterior.log_odds() + missed - false_alarm
    require_same("the decision", trial.claimed, int(margin > 1e-11))


_TESTS: dict[str, Callable[[Trial], None]] = {
    **dict.fromkeys(["P", "odds", "log_odds", "bayes_factor"], _quantity),
    **dict.fromkeys(["likelihood", "log_likelihood"], _likelihood),
    **dict.fromkeys(["mle", "map"], _maximum),
    "evidence": _evidence,
    "posterior": _posterior,
    "E": _mean,
    "Var": _variance,
    "interval": _interval,
    "decide": _decision,
    "independent": lambda trial: require_same(
        "the answer", trial.claimed, int(are_independent(trial.posterior))
    ),
    "loss": lambda trial: estimates.confirm_loss(trial.case, trial.formula),
    "penalty": lambda trial: require_same("the penalty", trial.claimed, estimates.penalty(trial.case)),
}
