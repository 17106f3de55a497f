"""Questions about a model of Normal variables with linear means, such as Bayesian linear regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symbayes.answer import Answer, answer_of
from symbayes.derivation import Derivation, Role
from symbayes.engine.board import Board
from symbayes.engine.events import comparisons
from symbayes.engine.maxima.data import Data
from symbayes.engine.maxima.symbols import unused_name
from symbayes.engine.regression.beliefs import belief_of, moments_of
from symbayes.engine.regression.gaussian import Layout, Quadratic, layout_of, quadratic
from symbayes.engine.regression.matrices import Singular, determinant, identity, solve
from symbayes.engine.regression.showing import exactly, show_value
from symbayes.errors import Refusal, in_prose
from symbayes.model.problems import ancestors, relevant
from symbayes.model.shapes import axes_of
from symbayes.model.structure import Problem
from symbayes.narration.phrases import words_for
from symbayes.notation import tree
from symbayes.notation.arithmetic import Value, array, as_floats, mp, real
from symbayes.notation.build import ONE, TWO, call, div, mul, number, power, sub
from symbayes.notation.evaluate import Unknown, evaluate
from symbayes.notation.latex import math
from symbayes.notation.literals import rounded_node
from symbayes.notation.tree import Ask, Dist, Name, Node, Relation, Vector, names_in

KINDS = ("posterior", "E", "Var", "map", "mle", "interval", "P", "evidence")
_DIGITS = 12
_MOST_SHOWN = 6


@dataclass(frozen=True)
class Moments:
    """Of the target: as formulas, and as values once the numbers are known."""

    mean: Node
    variance: Node
    is_scalar: bool
    values: tuple[Value, Value] | None = None

    @property
    def is_exact(self) -> bool:
        return self.values is None or all(exactly(value) for value in self.values)


class _Work:
    def __init__(self, problem: Problem, estimated: tuple[str, ...]) -> None:
        model, query = problem.model, problem.query
        self.problem, self.given = problem, (*map(Name, query.observed), *query.events)
        self.variables = [model.variables[name] for name in relevant(model, query)]
        hidden = (variable.name for variable in self.variables if variable.name not in query.observed)
        self.unknowns = tuple(dict.fromkeys((*estimated, *hidden)))
        if query.kind == "mle":
            self.variables = [variable for variable in self.variables if variable.name not in estimated]
        behind = {*ancestors(model, query.observed), *estimated}
        parameters = [name for name in self.unknowns if name in behind]
        single = len(parameters) == 1 and query.observed and query.kind != "evidence" and not query.events
        self.belief = belief_of(model, query, parameters[0]) if single else None
        self.board = Board(self.belief.items if self.belief else (), with_numbers=True)
        self.data = Data(problem, self.unknowns)

    def solved(self) -> tuple[Layout, Quadratic] | None:
        """None while some number is missing."""
        try:
            layout = layout_of(self.problem.model, self.unknowns, self.data.evaluate.values)
            evaluate = self.data.evaluate.where(dict(self._at_their_means()))
            return layout, quadratic(self.problem.model, self.variables, layout, evaluate)
        except Unknown:
            return None

    def _at_their_means(self) -> Iterator[tuple[str, Value]]:
        """Like draws of known spread say no more about their centre than their mean does."""
        model, evaluate = self.problem.model, self.data.evaluate
        for summary, stated in (
            self.problem.summaries.items() if self.problem.query.kind != "evidence" else ()
        ):
            sample = model.variables.get(summary.args[0].text) if isinstance(summary.args[0], Name) else None
            if (
                sample
                and summary.name in ("sum", "mean")
                and sample.index not in names_in(sample.distribution)
            ):
                count = evaluate(Name(model.count_of(sample.name) or ""))
                yield (
                    sample.name,
                    array([evaluate(stated) / (count if summary.name == "sum" else 1)] * int(count)),
                )

    def moments(self, target: Node, wanted: tuple[str, ...]) -> Moments:
        """Show the mean or the variance, or both, as `wanted` says."""
        formulas = moments_of(self.problem.model, self.belief, target) if self.belief else None
        solved = self.solved()
        if solved is None:
            return self._in_symbols(target, formulas, wanted)
        layout, form = solved
        entries = Vector(
            tuple(
                part
                for t in (target.items if isinstance(target, Vector) else [target])
                for part in layout.entries_of(t)
            )
        )
        matrix, offset = layout.linear(
            entries if len(entries.items) > 1 else entries.items[0], self.data.evaluate
        )
        centre, spread = self._conditioned(layout, form)
        mean, variance = matrix @ centre + offset, matrix @ spread @ matrix.T
        is_scalar = len(mean) == 1 and entries.items == (target,)
        values = (mean[0], variance[0, 0]) if is_scalar else (mean, variance)
        self._show_numbers(layout, form)
        for k, head in enumerate(("E", "Var")):
            if head in wanted and not (self.belief and target == self.belief.unknown):
                left = Ask(head, target.items if isinstance(target, Vector) else (target,), self.given)
                if formulas:
                    self.board.start(left, "=", formulas[k], _REASONS[head])
                show_value(self.board, left, values[k], "with the numbers" if formulas else _REASONS[head])
        shown = (exactly(value) or rounded_node(value, _DIGITS) for value in values)
        return Moments(next(shown), next(shown), is_scalar, values)

    def _conditioned(self, layout: Layout, form: Quadratic) -> tuple[Value, Value]:
        """The mean and covariance once the query's equations, such as z₂ = 1, are known to hold."""
        mean, covariance = form.peak, form.covariance
        for event in self.problem.query.events:
            rows, offset = layout.linear(sub(*tree.children(event)), self.data.evaluate)
            gain = solve(rows @ covariance @ rows.T, rows @ covariance).T
            mean, covariance = mean - gain @ (rows @ mean + offset), covariance - gain @ rows @ covariance
        return mean, covariance

    def _in_symbols(
        self, target: Node, formulas: tuple[Node, Node] | None, wanted: tuple[str, ...]
    ) -> Moments:
        if self.belief is None or formulas is None:
            raise Refusal(
                "this has no plain matrix form in symbols", "Give numbers for the data and the symbols."
            )
        for head, formula in zip(("E", "Var"), formulas, strict=True):
            if head in wanted and target != self.belief.unknown:
                self.board.start(Ask(head, (target,), self.given), "=", formula, _REASONS[head])
        known = {name: value for name, value in self.data.values.items() if not isinstance(value, Vector)}
        mean, variance = (tree.substitute(self.belief.written_out(formula), known) for formula in formulas)
        return Moments(
            mean, variance, not (isinstance(target, Name) and target.text in axes_of(self.problem.model))
        )

    def _show_numbers(self, layout: Layout, form: Quadratic) -> None:
        if self.belief is None:
            unknowns = in_prose(math(Name(name)) for name in layout.sizes)
            self.board.note(
                f"Every variable is Normal with a mean that is linear in {unknowns}. So the log of the joint "
                "density is a quadratic in them, and completing the square leaves a Normal, whose "
                "precision is the sum of the precisions that each variable contributes."
            )
            if 1 < len(layout.entries) <= _MOST_SHOWN:
                order, precision = (
                    Vector(tuple(layout.entries)),
                    solve(form.covariance, identity(len(form.peak))),
                )
                for letter, value, why in (
                    ("A", precision, f"the precision matrix of {math(order)}"),
                    ("m", form.peak, "the centre, where the gradient of the quadratic is zero"),
                ):
                    name, shown = unused_name(self.problem.model, letter), exactly(value)
                    if shown:
                        self.board.start(name, "=", shown, why, Role.DEFINITION)
            if self.problem.query.events:
                self.board.note(f"Knowing {in_prose(map(math, self.problem.query.events))} {_CONDITIONING}")
            return
        belief = self.belief
        own = [k for k, entry in enumerate(layout.entries) if belief.unknown.text in names_in(entry)]
        mean, covariance = form.peak[own], form.covariance[np.ix_(own, own)]
        precision = solve(covariance, identity(len(own)))
        values = (precision, precision @ mean, covariance, mean)
        for (name, _), value, why in zip(
            belief.definitions, values, ("from the data", "from the data", "invert", "multiply"), strict=True
        ):
            show_value(self.board, name, value, why)


_REASONS = {"E": "the mean of a linear function", "Var": "the spread of the unknowns, and of any new noise"}
_CONDITIONING = (
    "leaves a Normal. Its mean moves by the surprise times the covariance with what is known, over the "
    "variance of what is known; its variance falls by the square of that covariance, over the same variance."
)


def answered(problem: Problem, estimated: tuple[str, ...]) -> Derivation:
    """`estimated` are the unknowns of an `mle` or `map`."""
    work, query = _Work(problem, estimated), problem.query
    try:
        if query.kind == "evidence":
            return _evidence(work)
        if query.kind == "P":
            return _probability(work)
        return _summary(work, query.targets[0] if len(query.targets) == 1 else Vector(query.targets))
    except Singular:
        cause = "the data do not single out the unknowns: the posterior is flat along a ridge, and improper"
        raise Refusal(cause, "Give every unknown a prior, or drop a column.") from None


def _summary(work: _Work, target: Node) -> Derivation:
    problem, board, kind = work.problem, work.board, work.problem.query.kind
    wanted = {"E": ("E",), "Var": ("Var",), "map": (), "mle": ()}.get(kind, ("E", "Var"))
    found = work.moments(target, wanted)
    subject = in_prose(words_for(problem, part) for part in problem.query.targets)
    if kind == "posterior":
        dist = Dist("Normal" if found.is_scalar else "MultivariateNormal", (found.mean, found.variance))
        meaning = (
            f"After the data, {subject} is Normal: centred on the best guess, with the spread that remains."
        )
        return board.finish(Answer(dist, None), meaning)
    if kind == "interval":
        return _interval(work, found, subject)
    which = int(kind == "Var")
    value = found.values[which] if found.values else None
    exact = (found.mean, found.variance)[which] if value is None else exactly(value)
    answer = Answer(exact, None if value is None else as_floats(value), kind=None if wanted else "interior")
    if not wanted:
        left = Ask(kind, problem.query.targets, work.given)
        if value is None:
            board.start(left, "=", found.mean, "a Normal curve peaks at its centre", Role.AT_ANSWER)
        else:
            show_value(board, left, value, "a Normal curve peaks at its centre", Role.AT_ANSWER)
    meanings = {
        "E": f"This is the best guess of {subject}, with prior and data each weighted by its precision.",
        "Var": f"This is the uncertainty that remains about {subject}.",
        "map": f"The posterior for {subject} is Normal, so its peak is also its mean.",
        "mle": f"Of all possible values of {subject}, this makes the observed data most likely.",
    }
    return board.finish(answer, meanings[kind])


def _single(found: Moments) -> tuple[Value, Value]:
    if not found.is_scalar or found.values is None:
        raise Refusal(
            "this needs one quantity, and numbers for the data", "Ask about one entry, such as w[1]."
        )
    return found.values


def _interval(work: _Work, found: Moments, subject: str) -> Derivation:
    (mean, variance), query = _single(found), work.problem.query
    level = work.data.value(query.options.get("level", number(Fraction(19, 20))))
    if level is None or not 0 < level < 1:
        raise Refusal("the level must be a number between 0 and 1", "Write level = 95%.")
    z = mp.sqrt(2) * mp.erfinv(real(level))
    ends = array(real(mean) + side * z * mp.sqrt(real(variance)) for side in (-1, 1))
    work.board.note(
        f"The interval reaches about {math(rounded_node(z))} standard deviations to each side of the mean."
    )
    low, high = (math(rounded_node(end)) for end in ends)
    meaning = f"With probability {math(rounded_node(level))}, {subject} lies between {low} and {high}."
    return work.board.finish(Answer(None, as_floats(ends)), meaning)


def _probability(work: _Work) -> Derivation:
    query = work.problem.query
    subject, ends = _bounded(query.targets, work.unknowns)
    found = work.moments(subject, ("E", "Var"))
    if not found.is_scalar:
        _single(found)

    def below(end: Node) -> Node:
        return call(
            "Phi",
            div(tree.Add((work.data.filled(end)[0], tree.Neg(found.mean))), call("sqrt", found.variance)),
        )

    chance = (
        sub(below(ends["<"]) if "<" in ends else ONE, below(ends[">"])) if ">" in ends else below(ends["<"])
    )
    left, answer = Ask("P", query.targets, work.given), answer_of(chance)
    if found.is_exact:
        work.board.start(left, "=", chance, "standardize")
        if answer.value is not None:
            work.board.conclude(evaluate(chance))
    else:
        work.board.start(left, "≈", rounded_node(evaluate(chance)), "standardize")
        answer = Answer(None, answer.value)
    return work.board.finish(answer, "This allows for the uncertainty that remains in the weights.")


def _bounded(event: tuple[Node, ...], unknowns: tuple[str, ...]) -> tuple[Node, dict[str, Node]]:
    """The quantity that an event confines, with its lower end under > and its upper under <."""
    subjects, ends = set(), {}
    parts = [part for target in event for part in comparisons(target)]
    for part in parts:
        if isinstance(part, Relation) and (sign := part.operators[0][0]) in "<>":
            left, right = part.operands
            if set(names_in(left)).isdisjoint(unknowns):
                left, right, sign = right, left, "<" if sign == ">" else ">"
            if not set(names_in(right)).isdisjoint(unknowns):
                left, right = sub(left, right), number(0)
            subjects.add(left)
            ends[sign] = right
    if len(subjects) != 1 or len(ends) != len(parts):
        raise Refusal(
            "this event is not an interval for one quantity", "Write it as a < w[1] < b.", event[0].at
        )
    return subjects.pop(), ends


def _evidence(work: _Work) -> Derivation:
    solved, board = work.solved(), work.board
    if solved is None:
        raise Refusal("the evidence is worked out only from numbers", "Give the data and the symbols values.")
    form, unknowns = solved[1], tuple(map(Name, work.unknowns))
    size = sum(np.size(work.data.evaluate(name)) for name in work.given)
    distance, volume = form.constant - form.shift @ form.peak, form.spreads * determinant(form.precision)
    height = mp.exp(-real(distance) / 2) / mp.sqrt((2 * mp.pi) ** size * real(volume))
    board.note(
        f"With {in_prose(map(math, unknowns))} integrated out, the data are jointly Normal. "
        "The determinant of their "
        f"covariance is about {math(rounded_node(volume))}, and their squared distance from the prior mean, "
        f"measured by that covariance, is about {math(rounded_node(distance))}."
    )
    left, exact = Ask("p", work.given), None
    if exactly(distance) and exactly(volume):
        circle = power(mul(TWO, tree.Constant("pi")), number(size))
        exact = div(call("exp", number(-distance / 2)), call("sqrt", mul(number(volume), circle)))
        board.start(left, "=", exact, "the Normal density")
        board.conclude(height)
    else:
        board.start(left, "≈", rounded_node(height), "the Normal density")
    return board.finish(
        Answer(exact, as_floats(height)), "This is the density of the data, averaged over the prior."
    )
