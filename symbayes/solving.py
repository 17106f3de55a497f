"""A problem derived by the engine and confirmed by the oracle. Nothing else may be shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from symbayes import limits
from symbayes.answer import Answer
from symbayes.derivation import Derivation
from symbayes.engine.dispatch import Engine
from symbayes.errors import InternalError, Refusal, SymbayesError, TooLarge
from symbayes.expr.arithmetic import Undefined, from_floats, known
from symbayes.expr.literals import rounded_node
from symbayes.expr.tree import Ask, Node, names_in
from symbayes.model.problems import pose, relevant
from symbayes.model.structure import Problem, Query
from symbayes.narration.narrator import Narrator
from symbayes.plan.rule import Solution
from symbayes.verify.normalization import require_normalized
from symbayes.verify.oracle.confirm import Oracle


class Solver:
    """Solves, tells and confirms. The versions of an exercise keep one, and share all that is general."""

    def __init__(self) -> None:
        self._engine, self._narrator = Engine(), Narrator()
        self.oracle = Oracle()

    def solve(self, problem: Problem) -> Derivation:
        """The confirmed derivation. Raises Refusal where there is none, and Disagreement if it is refuted."""
        with _refusing(problem):
            return self._confirmed(self.with_estimates(problem))

    def answer(self, problem: Problem) -> Answer:
        """The confirmed answer alone. No step will be shown, so none is told or tested."""
        with _refusing(problem):
            posed = self.with_estimates(problem)
            solution, inner = self._solution(posed)
            self.oracle.confirm(posed, Derivation((), solution.answer), inner)
            return solution.answer

    def unconfirmed_answer(self, problem: Problem) -> Answer:
        """The engine's answer, for a question that stands for a mistake and is never shown as right."""
        with _refusing(problem):
            posed = self.with_estimates(problem)
            if posed.query.definition is None:
                return self._engine.solve(posed).answer
            answers = {ask: self.unconfirmed_answer(part) for ask, part in _parts_of(posed).items()}
            return self._engine.combine(posed, answers).answer

    def propose(self, problem: Problem) -> tuple[Derivation, Callable[[], None]]:
        """The derivation and its confirmation, which must be called before it is shown.

        A version that is thrown away then costs the oracle nothing, and those that wait share one array.
        """
        with _refusing(problem):
            posed = self.with_estimates(problem)
            solution, inner = self._solution(posed)
            derivation = self._narrator.tell(posed, solution, after=inner)
        self.oracle.expect(posed, derivation.answer)

        def confirmation() -> None:
            with _refusing(problem):
                self.oracle.confirm(posed, derivation, inner)

        return derivation, confirmation

    def _confirmed(self, problem: Problem) -> Derivation:
        solution, inner = self._solution(problem)
        derivation = self._narrator.tell(problem, solution, after=inner)
        self.oracle.confirm(problem, derivation, inner)
        return derivation

    def _solution(self, problem: Problem) -> tuple[Solution, Derivation | None]:
        """The solution, with the confirmed working of the queries inside this one if there are any."""
        require_normalized(problem)
        if problem.query.definition is not None:
            parts = {ask: self._confirmed(part) for ask, part in _parts_of(problem).items()}
            solution = self._engine.combine(problem, {ask: part.answer for ask, part in parts.items()})
            items = tuple(item for part in parts.values() for item in part.items)
            plan = tuple(rule for part in parts.values() for rule in part.plan)
            return solution, Derivation(items, solution.answer, plan=plan)
        if problem.query.inner is None:
            return self._engine.solve(problem), None
        from symbayes.engine import calculus

        inner = self._confirmed(_asked_instead(problem, problem.query.inner))
        return calculus.solve(problem, inner.answer), inner

    def with_estimates(self, problem: Problem) -> Problem:
        """The problem with a confirmed value for each name that a query defines and that it needs."""
        model = problem.model
        if not model.estimates:
            return problem
        query = problem.query.inner or problem.query
        distributions = (model.variables[name].distribution for name in relevant(model, query))
        needed = names_in(*distributions, *query.targets, *query.events, *query.values.values())
        found: dict[str, Node] = {}
        for name in (name for name in needed if name in model.estimates and name not in problem.values):
            estimate = model.estimates[name]
            if estimate is problem.query:
                raise Refusal(
                    f"{name} is defined by a query that depends on it", "Define it from other variables."
                )
            answer = self._confirmed(self.with_estimates(_asked_instead(problem, estimate))).answer
            if not answer.is_one_value:
                raise Refusal(
                    f"{name} is not a single value", "Define it by a query that has one.", estimate.ask.at
                )
            found[name] = answer.exact or rounded_node(from_floats(known(answer.value)), digits=15)
        if not found:
            return problem
        return replace(pose(model, problem.query, {**problem.values, **found}), words=problem.words)


def solve(problem: Problem) -> Derivation:
    """The confirmed derivation of a problem that stands alone."""
    return Solver().solve(problem)


@contextmanager
def _refusing(problem: Problem) -> Iterator[None]:
    """Gives every error the query's place. Whatever is no error of ours by design is a bug."""
    at = problem.query.ask.at
    try:
        with limits.time_limit(limits.SECONDS_PER_QUERY):
            yield
    except TimeoutError:
        cause = f"this takes longer than the limit of {limits.SECONDS_PER_QUERY:g} seconds"
        raise TooLarge(cause, "Give numbers for the symbols, or make the model smaller.", at) from None
    except RecursionError:
        raise TooLarge("the model is nested past the limit", "Simplify it.", at) from None
    except MemoryError:
        raise TooLarge("there is not enough memory for this", "Make the model smaller.", at) from None
    except Undefined as error:
        raise Refusal(f"the answer is undefined: {error}", "Check the numbers.", at) from None
    except SymbayesError as error:
        error.at = error.at or at
        raise
    except Exception as bug:
        raise InternalError.of(bug, at) from bug


def _parts_of(problem: Problem) -> dict[Ask, Problem]:
    return {ask: _asked_instead(problem, part) for ask, part in problem.query.parts.items()}


def _asked_instead(problem: Problem, query: Query) -> Problem:
    numbers = {name: value for name, value in problem.values.items() if name not in problem.query.values}
    return pose(problem.model, query, numbers, problem.words)
