"""A problem derived by the engine and confirmed by the oracle. Nothing else may be shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from symbayes import limits
from symbayes.derivation import Answer, Derivation
from symbayes.engine import dispatch
from symbayes.engine.board import rounded_node
from symbayes.errors import InternalError, Refusal, SymbayesError, TooLarge
from symbayes.model.problems import pose, relevant
from symbayes.model.structure import Problem, Query
from symbayes.notation.arithmetic import Undefined, array
from symbayes.notation.tree import Dist, Node, names_in
from symbayes.oracle.confirm import confirm


def solve(problem: Problem) -> Derivation:
    """Raises Refusal for what cannot be derived or confirmed, and Disagreement for what is refuted."""
    with _refusing(problem):
        return _confirmed(with_estimates(problem))


def answer_to(problem: Problem) -> Answer:
    """As `solve`, where no step will be shown, so none is tested."""
    with _refusing(problem):
        posed = with_estimates(problem)
        derivation, inner = _derived(posed)
        confirm(posed, replace(derivation, items=()), inner)
        return derivation.answer


def unconfirmed_answer(problem: Problem) -> Answer:
    """The engine's answer alone, for a question that stands for a mistake and is never shown as right."""
    with _refusing(problem):
        return dispatch.derive(with_estimates(problem)).answer


def propose(problem: Problem) -> tuple[Derivation, Callable[[], None]]:
    """`solve` in two halves, for work that may be thrown away. Call the second before the first is shown."""
    with _refusing(problem):
        posed = with_estimates(problem)
        derivation, inner = _derived(posed)

    def confirmation() -> None:
        with _refusing(problem):
            confirm(posed, derivation, inner)

    return derivation, confirmation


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


def _confirmed(problem: Problem) -> Derivation:
    derivation, inner = _derived(problem)
    confirm(problem, derivation, inner)
    return derivation


def _derived(problem: Problem) -> tuple[Derivation, Derivation | None]:
    """With the confirmed derivation of the query inside it, if it has one."""
    if problem.query.inner is None:
        return dispatch.derive(problem), None
    from symbayes.engine import calculus

    inner = _confirmed(_asked_instead(problem, problem.query.inner))
    return calculus.derive(problem, inner), inner


def _asked_instead(problem: Problem, query: Query) -> Problem:
    numbers = {name: value for name, value in problem.values.items() if name not in problem.query.values}
    return pose(problem.model, query, numbers, problem.words)


def with_estimates(problem: Problem) -> Problem:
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
        answer = _confirmed(with_estimates(_asked_instead(problem, estimate))).answer
        if isinstance(answer.exact, Dist) or answer.kind in ("tied", "flat", "unbounded"):
            raise Refusal(
                f"{name} is not a single value", "Define it by a query that has one.", estimate.ask.at
            )
        found[name] = answer.exact or rounded_node(array([answer.value])[0], digits=15)
    if not found:
        return problem
    return replace(pose(model, problem.query, {**problem.values, **found}), words=problem.words)
