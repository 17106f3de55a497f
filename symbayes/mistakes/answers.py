"""The answers that the known mistakes give to a problem."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from math import inf, isfinite

from symbayes.answer import Answer
from symbayes.distributions.densities import argument_domains
from symbayes.errors import Refusal
from symbayes.expr.arithmetic import Undefined, array, as_floats, is_array, mp, real
from symbayes.expr.build import number
from symbayes.expr.evaluate import Evaluator, Unknown, evaluate, known_values
from symbayes.expr.literals import exact_node, rounded_node
from symbayes.expr.plain import source
from symbayes.expr.tree import Add, Dist, Div, Mul, Name, Node, Vector, names_in, rebuilt, substitute
from symbayes.expr.untyped import Value
from symbayes.mistakes.mistake import Mistake
from symbayes.mistakes.rational import NotRational, Ratio, RationalFunction, rational_function
from symbayes.mistakes.related import MistakeFormulas, Related, Slot, mistake_formulas, related_question
from symbayes.model.ranges import domain_of
from symbayes.model.structure import Model, Problem, Query

_SAME_DIGITS = 10
_KEPT = 1024
_LARGEST_DENOMINATOR = 10**50
"""Past this, cancelling on the way saves more than it costs."""


@dataclass(frozen=True)
class Wrong:
    """`answer` has the right answer's shape. A number that is no fraction has only a `value`."""

    mistake: Mistake
    answer: Answer


class WrongAnswers:
    """The versions of an exercise keep one, so each mistake's formula is derived once."""

    def __init__(self) -> None:
        questions = lru_cache(_KEPT)(related_question)
        self._formulas = lru_cache(_KEPT)(partial(mistake_formulas, related=questions))
        self._function = lru_cache(_KEPT)(rational_function)
        self._in_symbols = lru_cache(_KEPT)(_in_symbols)
        self._expected_range = lru_cache(_KEPT)(_expected_range)

    def to(self, problem: Problem, right: Answer, *, keep_equal: bool = False) -> tuple[Wrong, ...]:
        """The commonest first and the impossible last. Of mistakes that give one answer, the first stays.

        With `keep_equal`, so do all the mistakes that happen to give the right answer.
        """
        general = self._formulas(problem.model, problem.query, right.outcomes)
        if not general.formulas:
            return ()
        if right.value is None and not (isinstance(right.exact, Dist) and not names_in(right.exact)):
            if right.exact is None:
                return ()
            numbers = _outside_numbers(problem)
            questions = dict.fromkeys(slot.question for slot in general.slots.values())
            answers = tuple((one, one.answer(numbers) if one else right) for one in questions)
            return self._in_symbols(general, right, tuple(problem.values.items()), answers)
        found = _in_numbers(_Work(general, problem, right, self._function), right, keep_equal)
        low, high = self._expected_range(problem.model, problem.query)
        return tuple(sorted(found, key=lambda wrong: not _is_within(wrong.answer, low, high)))


def _outside_numbers(problem: Problem) -> dict[str, Node]:
    """The values that neither the query nor the length of its data supplies."""
    model, values = problem.model, problem.values
    counted = {model.count_of(name) for name in model.variables if name in values}
    return {name: value for name, value in values.items() if name not in {*problem.query.values, *counted}}


@dataclass(frozen=True)
class _Distribution:
    family: str
    arguments: tuple[Value, ...]


class _Work(Evaluator):
    """Evaluates the mistakes' formulas for one version, and each related question when it is first needed."""

    def __init__(
        self,
        general: MistakeFormulas,
        problem: Problem,
        right: Answer,
        function_of: Callable[[Node], RationalFunction],
    ) -> None:
        super().__init__(known_values(problem.values))
        self.general, self.problem, self._given = general, problem, self.values
        self._function_of = function_of
        self._met: dict[Node, bool] = {}
        self._ratios: dict[Node, Ratio] = {}
        self._quotients: dict[int, tuple[Node, Value]] = {}
        self.own = self._of_answer(right)
        self.results: dict[Related | None, Value] = {None: self.own}

    def _div(self, node: Div) -> Value:
        """The likelihoods recur in many mistakes."""
        if self.values is not self._given:
            return super()._div(node)
        if id(node) not in self._quotients:
            self._quotients[id(node)] = node, super()._div(node)
        return self._quotients[id(node)][1]

    def _name(self, node: Name) -> Value:
        if (slot := self.general.slots.get(node.text)) is None:
            return super()._name(node)
        if slot.question and slot.question not in self.results:
            self.results[slot.question] = self._solved(slot.question)
        result = self.results[slot.question]
        if slot.place is None and result is not None:
            return result
        if isinstance(result, _Distribution) and result.family == slot.family:
            return result.arguments[slot.place or 0]
        if is_array(result) and slot.family is None:
            return result[slot.place]
        raise Unknown(node)

    def _solved(self, question: Related) -> Value:
        with suppress(Unknown, Undefined):
            answer = question.general
            if answer and answer.exact and all(map(self._meets, answer.conditions)):
                return self.result(answer.exact)
        with suppress(Unknown, Undefined):
            if answer := question.answer(_outside_numbers(self.problem)):
                return self._of_answer(answer)
        return None

    def _of_answer(self, answer: Answer) -> Value:
        if answer.exact is not None:
            with suppress(Unknown, Undefined):
                return self.result(answer.exact)
        return None if answer.value is None else _precise(answer.value)

    def possible(self, formula: Node) -> Value:
        """The formula's result, unless that is a distribution with an argument out of range."""
        if not isinstance(formula, Dist):
            return self._value(formula)
        domains = argument_domains(formula)
        if not all(domain.contains(self._value(argument), self) for _, argument, domain in domains):
            raise Undefined("there is no such distribution")
        return self.result(formula)

    def result(self, node: Node) -> Value:
        if not isinstance(node, Dist):
            return self._value(node)
        return _Distribution(node.family, tuple(map(self._value, node.args)))

    def _value(self, node: Node) -> Value:
        """The same as a call gives, but sooner where all is fractions."""
        if isinstance(node, Add | Mul | Div):
            try:
                return Fraction(*self._function_of(node)(self._ratio))
            except NotRational:
                pass
        return self(node)

    def _meets(self, condition: Node) -> bool:
        """The related questions share many of their conditions."""
        if condition not in self._met:
            self._met[condition] = self.holds(condition)
        return self._met[condition]

    def _ratio(self, leaf: Node) -> Ratio:
        if (ratio := self._ratios.get(leaf)) is None:
            value = self(leaf)
            if type(value) is not Fraction or value.denominator > _LARGEST_DENOMINATOR:
                raise NotRational
            ratio = self._ratios[leaf] = value.as_integer_ratio()
        return ratio


def _in_numbers(work: _Work, right: Answer, keep_equal: bool) -> list[Wrong]:
    own = _fingerprint(work.own)
    seen, found = {own}, []
    for mistake, formula in work.general.formulas:
        try:
            result = work.possible(formula)
            mark = _fingerprint(result)
            fits = mark[0] == own[0] and len(mark) == len(own) and all(map(isfinite, mark[1:]))
            if fits and (mark not in seen or (keep_equal and mark == own)):
                seen.add(mark)
                found.append(Wrong(mistake, _answer(result, right)))
        except (Unknown, Undefined, Refusal, OverflowError):
            continue
    return found


def _precise(value: Value) -> Value:
    return array(map(_precise, value)) if isinstance(value, tuple) else mp.mpf(value)


def _fingerprint(result: Value) -> tuple[Value, ...]:
    """The family if any, and then every number, rounded so that equal results compare equal."""
    if type(result) is Fraction:
        return None, float(f"{float(result):.{_SAME_DIGITS}g}")
    family, parts = (
        (result.family, result.arguments) if isinstance(result, _Distribution) else (None, [result])
    )
    numbers = (entry for part in parts for entry in (part.flat if is_array(part) else [part]))
    return family, *(float(f"{as_floats(entry):.{_SAME_DIGITS}g}") for entry in numbers)


def _is_exact(value: Value) -> bool:
    return all(map(_is_exact, value)) if is_array(value) else isinstance(value, Fraction)


def _answer(result: Value, right: Answer) -> Answer:
    if type(result) is Fraction:
        return Answer(number(result), float(result))
    if isinstance(result, _Distribution):
        arguments = (exact_node(a) if _is_exact(a) else rounded_node(a, 12) for a in result.arguments)
        return Answer(Dist(result.family, tuple(arguments)), None)
    return Answer(
        exact_node(result) if _is_exact(result) else None, as_floats(result), outcomes=right.outcomes
    )


def _expected_range(model: Model, query: Query) -> tuple[float, float]:
    if query.kind in ("mle", "map", "E") and isinstance(query.targets[0], Name):
        with suppress(Unknown, Undefined):
            domain = domain_of(model, query.targets[0].text)
            return float(real(evaluate(domain.low))), float(real(evaluate(domain.high)))
    return (0, 1) if query.kind in ("P", "evidence") else (-inf, inf)


def _is_within(answer: Answer, low: float, high: float) -> bool:
    return not isinstance(answer.value, float) or low <= answer.value <= high


def _in_symbols(
    general: MistakeFormulas,
    right: Answer,
    values: tuple[tuple[str, Node], ...],
    answers: tuple[tuple[Related | None, Answer | None], ...],
) -> tuple[Wrong, ...]:
    """The wrong formulas, given the `answers` to the related questions."""
    assert right.exact is not None
    filled = dict(_filled(general.slots, dict(answers)))
    seen, found = {_simplest(right.exact)[1]}, []
    for mistake, formula in general.formulas:
        if all(name in filled for name in names_in(formula) if name in general.slots):
            wrong, meaning = _simplest(substitute(formula, dict(values) | filled))
            if meaning not in seen and _shape(wrong) == _shape(right.exact):
                seen.add(meaning)
                found.append(Wrong(mistake, replace(right, exact=wrong, conditions=(), kind=None)))
    return tuple(found)


def _filled(
    slots: Mapping[str, Slot], answers: Mapping[Related | None, Answer | None]
) -> Iterator[tuple[str, Node]]:
    for name, slot in slots.items():
        answer = answers[slot.question]
        if part := slot.pick(answer.exact if answer else None):
            yield name, part


def _shape(node: Node) -> object:
    return node.family if isinstance(node, Dist) else len(node.items) if isinstance(node, Vector) else None


def _simplest(node: Node) -> tuple[Node, object]:
    """The shorter of the formula and its factored form, and a value that equal formulas share."""
    import sympy

    from symbayes.expr.attempts import attempt
    from symbayes.expr.symbolic import to_sympy
    from symbayes.expr.tidy import from_sympy

    if isinstance(node, Dist | Vector):
        parts = {part: _simplest(part) for part in (node.args if isinstance(node, Dist) else node.items)}
        meaning = tuple(parts[part][1] for part in (node.args if isinstance(node, Dist) else node.items))
        return rebuilt(node, lambda part: parts[part][0] if part in parts else part), meaning
    try:
        factored = attempt(sympy.factor, to_sympy(node))
        return min(node, from_sympy(factored, names_in(node)), key=lambda form: len(source(form))), factored
    except Refusal:
        return node, node
