"""An evaluator that knows a document: its names have their definitions, or else random values."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Self

from symbayes.checker.knowledge import letters
from symbayes.checker.knowledge.facts import Definition, Facts, Law, key_of, variable_name
from symbayes.checker.values import calculus, densities, estimates, inference, tables
from symbayes.checker.values.draws import Drawer, domain_of
from symbayes.checker.values.events import hashable
from symbayes.checker.values.marginals import over, series
from symbayes.checker.values.view import Trace, View
from symbayes.distributions.densities import DensityEvaluator
from symbayes.expr import arithmetic, tree
from symbayes.expr.arithmetic import Undefined, is_array, mp, real
from symbayes.expr.evaluate import Unknown
from symbayes.expr.tree import Apply, Ask, Call, Dist, Index, Name, Node
from symbayes.expr.untyped import Value

_CANCELLED = mp.mpf(10) ** -22
_IDENTITY = tree.Constant("I")


class World(DensityEvaluator):
    """One trial. `scope` is the step in hand, which decides what a random table is a table of."""

    def __init__(self, facts: Facts, view: View, trial: int, scope: tuple[Node, ...] = ()) -> None:
        super().__init__({})
        self.facts, self.view, self.trial, self.scope = facts, view, trial, scope
        self.trace = Trace()
        self.laws = facts.laws_at(view.position, view.slips, first=view.definitions == "rival")
        self.origin = self
        self._drawn: dict[str, Value] = {}
        self._open: set[Hashable] = set()

    def __call__(self, node: Node) -> Value:
        try:
            return super().__call__(node)
        except ZeroDivisionError:  # the fitting of tables and kernels divides by what it has drawn
            raise Undefined("it divides by zero") from None

    @cached_property
    def table(self) -> tables.Table:
        return tables.Table(self) if self.origin is self else self.origin.table

    def concrete(self) -> "World":
        """The same trial without the random table."""
        plain = copy(self.origin)
        plain.view, plain.origin = replace(self.view, abstract=False), plain
        return plain

    def remembered(self, key: Hashable, inputs: Iterable[str], work: Callable[[], Value]) -> Value:
        """The result of dear work that turns only on the key and on the values of these names."""
        try:
            values = tuple(hashable(self(Name(name))) for name in sorted(inputs))
        except Unknown:
            return work()
        view, trace = self.view, self.trace
        key = key, values, view.conventions, view.slips, view.held, view.scalars, mp.dps
        if key not in self.facts.worked_out:
            was_rough, trace.rough = trace.rough, False
            try:
                value = work()
            except Undefined as error:
                value = error
            self.facts.worked_out[key] = value, trace.rough, set(trace.families), trace.doubt, trace.slip
            trace.rough |= was_rough
        value, rough, families, doubt, slip = self.facts.worked_out[key]
        if isinstance(value, Undefined):
            raise value
        trace.rough |= rough
        trace.families |= families
        trace.doubt, trace.slip = trace.doubt or doubt, trace.slip or slip
        return value

    def fix(self, name: str, value: Value) -> None:
        self._drawn[name] = self.trace.values[Name(name)] = value

    def law_of(self, name: str) -> Law | None:
        """The distribution of X serves its value x too."""
        if name in self.laws or (self.facts.model is not None and name in self.facts.model.symbols):
            return self.laws.get(name)
        if letters.is_size_like(name) or (self.facts.shapes.rank(name) == 2 and letters.is_capital(name)):
            return None
        return self.laws.get(letters.other_case(name))

    def where(self, changes: Mapping[str, Value]) -> Self:
        """Setting τ sets σ too, if τ = 1/σ²."""
        changed = super().where(changes)
        for name in changes.keys() & self.facts.partners.keys():
            other, formula = self.facts.partners[name]
            if other not in changes:
                changed = DensityEvaluator.where(changed, {other: changed(formula)})
        return changed

    def along(self, body: Node, variable: Node) -> Callable[[Value], Value]:
        """Varying θ varies θ̂ with it, where the two are written for one another."""
        if isinstance(variable, Name):
            base = (letters.estimated(variable.text) or [variable.text])[0]
            names = {variable.text, base, *self.facts.estimates_of(base)} & set(tree.names_in(body))
            if names and variable.text not in names:
                return lambda value: self.where(dict.fromkeys({variable.text, *names}, value))(body)
            definition = self.definition(variable.text)
            if (
                definition
                and not definition.is_number
                and variable.text not in self.facts.partners
                and set(tree.names_in(definition.bodies[0])) & set(tree.names_in(body))
            ):
                self.trace.doubt = "it varies a name that is defined by other names in it"
        return super().along(body, variable)

    def definition(self, key: Hashable) -> Definition | None:
        view = self.view
        found = self.facts.definition(key, view.position, view.slips)
        if view.definitions == "rival" and found and found.slip is None:
            rivals = self.facts.rival_definitions.get(key, ())
            found = next(
                (r for r in rivals if r.position != view.position and r.bodies != found.bodies), found
            )
        if found is None or key in self._open or (found.is_number and not view.numbers):
            return None
        return None if view.definitions == "none" and isinstance(found.head, Name | Index) else found

    @contextmanager
    def _opened(self, key: Hashable) -> Iterator[None]:
        self._open.add(key)
        try:
            yield
        finally:
            self._open.discard(key)

    def meaning(self, definition: Definition) -> Value:
        self.trace.slip = definition.slip or self.trace.slip
        self.trace.stated |= definition.is_number
        with self._opened(key_of(definition.head)):
            for body in definition.bodies[:-1]:
                try:
                    value = self(body)
                    break
                except Unknown:
                    continue
            else:
                value = self(definition.bodies[-1])
        return (
            arithmetic.times(value, self.some_constant(definition.head))
            if definition.up_to_a_factor
            else value
        )

    def some_constant(self, identity: object) -> Value:
        """For a normalizer that cannot be computed, and need not be if it cancels."""
        self.trace.unnormalized = True
        return Fraction(Random(f"{self.trial} {identity}").randint(11, 97), 101)

    def _name(self, node: Name) -> Value:
        name = node.text
        if name in self.values:
            return self.values[name]
        if self.facts.model and name in self.facts.model.labels:
            return name
        if definition := self.definition(name):
            if isinstance(definition.head, Index):
                size = Drawer(self.origin, name).length(0)
                return arithmetic.array(self(Index(node, (tree.Num(Fraction(k + 1)),))) for k in range(size))
            return (self.concrete() if definition.is_plug_in else self).meaning(definition)
        if self.view.abstract and self.table.variable_for(name):
            raise Unknown(node)
        if self.view.learnt and not self.law_of(name):
            for estimate in filter(None, map(self.definition, sorted(self.facts.estimates_of(name)))):
                return self.meaning(estimate)
        if name in self.laws and self._is_seen_as(seen := letters.other_case(name)):
            return self(Name(seen))
        if name not in self._open:
            with self._opened(name):
                value = estimates.named_quantity(self, name)
            if value is not None:
                return value
        return self.drawn(name)

    def _is_seen_as(self, name: str) -> bool:
        """Whether this is the x that a text writes for the observed value of X."""
        facts, variable = self.facts, letters.other_case(name)
        unclaimed = (
            name in facts.names and name not in self.laws and name not in self._open and not facts.model
        )
        return (
            unclaimed
            and letters.is_capital(variable)
            and self.law_of(name) is not None
            and facts.shapes.rank(name) == facts.shapes.rank(variable)
        )

    def drawn(self, name: str) -> Value:
        if name not in self._drawn:
            if ("draw", name) in self._open:
                raise Unknown(Name(name))
            with self._opened(("draw", name)):
                self.fix(name, Drawer(self.origin, name).value())
        return self._drawn[name]

    def _index(self, node: Index) -> Value:
        name = variable_name(node)
        definition = self.definition(name) if name not in self.values else None
        if (
            definition
            and isinstance(definition.head, Index)
            and len(definition.head.indices) == len(node.indices)
        ):
            return self._bound(definition.head.indices, node.indices).meaning(definition)
        if name in self.view.scalars:
            return self(node.base)
        return super()._index(node)

    def _bound(self, parameters: tuple[Node, ...], arguments: tuple[Node, ...]) -> Self:
        changes = {}
        for parameter, argument in zip(parameters, arguments, strict=False):
            if parameter != argument:
                value = self(argument)
                if isinstance(parameter, tree.Pow) and isinstance(parameter.base, Name):
                    parameter, value = parameter.base, arithmetic.FUNCTIONS["sqrt"](value)
                if not isinstance(parameter, Name):
                    raise Unknown(argument)
                changes[parameter.text] = value
        return self.where(changes)

    def _apply(self, node: Apply) -> Value:
        definition = self.definition(key_of(node))
        if definition is None:
            return self(estimates.usual_meaning(self, node))
        head = definition.head
        if isinstance(head, Apply):
            if len(head.args) != len(node.args) and len(head.args + head.given) != len(
                node.args + node.given
            ):
                if not set(node.args) <= set(head.args + head.given):
                    raise Unknown(node)
                return self.meaning(definition)
            return self._bound(head.args + head.given, node.args + node.given).meaning(definition)
        if all(isinstance(arg, Name) and not letters.estimated(arg.text) for arg in node.args):
            return self.meaning(definition)
        free = [name for name in tree.names_in(definition.bodies[-1]) if letters.is_parameter_like(name)]
        if len(free) != len(node.args):
            raise Unknown(node)
        return self._bound(tuple(map(Name, free)), node.args).meaning(definition)

    def _ask(self, node: Ask) -> Value:
        definition = self.definition(key_of(node))
        if definition and not (self.view.abstract and definition.slip is None):
            return (
                inference.stated_density(self, definition)
                if definition.up_to_a_factor
                else self.meaning(definition)
            )
        if (spelt_out := inference.in_probabilities(node) or inference.by_definition(self, node)) is not None:
            return self(spelt_out)
        return self.table.answer(self, node) if self.view.abstract else inference.answer(self, node)

    def _constant(self, node: tree.Constant) -> Value:
        if node.name in self.facts.definitions:
            return self._name(Name(node.name))
        return Fraction(1) if node.name == "const" else super()._constant(node)

    def _add(self, node: tree.Add) -> Value:
        if any(_IDENTITY in tree.walk(term) for term in node.terms) if self.facts.shapes.ranks else False:
            return super()._add(node)
        terms = [self(term) for term in node.terms]
        value = arithmetic.total(terms)
        if isinstance(value, mp.mpf) and mp.isfinite(value) and abs(value) < _CANCELLED * abs(real(terms[0])):
            return Fraction(0)
        return value

    def _mul(self, node: tree.Mul) -> Value:
        value: Value = Fraction(1)
        for factor in map(self, node.factors):
            dotted = node.spaced and is_array(value) and is_array(factor) and value.ndim == factor.ndim == 1
            value = (arithmetic.FUNCTIONS["dot"] if dotted else arithmetic.times)(value, factor)
        return value

    def _call(self, node: Call) -> Value:
        if node.name not in ("abs", "det", "trace"):
            return super()._call(node)
        value = self(node.args[0])
        if not is_array(value) and _IDENTITY in self.facts.expansion(node.args, self.view.position):
            raise Unknown(_IDENTITY)
        determinant = node.name == "abs" and is_array(value) and value.ndim == 2
        return arithmetic.FUNCTIONS["det" if determinant else node.name](value)

    def conventional(self, dist: Dist) -> Dist:
        return densities.conventional(dist, self.view.conventions)

    def _dist(self, node: Dist) -> Value:
        if node.point is None:
            raise Unknown(node)
        return densities.density(self, node, self(node.point))

    def _reduction(self, node: tree.Reduction) -> Value:
        combine = arithmetic.total if node.kind == "sum" else arithmetic.product
        if node.index is not None and node.high is None and not _subscripts(node):
            outcomes = self._outcomes(node.index)
            if outcomes is not None:
                return combine(self.where({node.index.text: outcome})(node.body) for outcome in outcomes)
            if (law := self.law_of(node.index.text)) and node.kind == "sum":
                return over(self, law, self.along(node.body, node.index))
        if node.kind == "sum" and node.index and node.low and node.high == tree.Constant("inf"):
            self.trace.rough = True
            return series(self.along(node.body, node.index), int(self(node.low)))
        if self.view.abstract and node.index and node.high is None and (size := self.table.range_of(node)):
            node = replace(node, low=tree.Num(Fraction(1)), high=tree.Num(Fraction(size)))
        return super()._reduction(node)

    def _outcomes(self, variable: Node) -> list[Value] | None:
        """The values that a variable of the random table takes."""
        name = variable_name(variable)
        found = self.table.variable_for(name) if self.view.abstract and name else None
        return None if found is None else self.table.outcomes(found)

    def _integral(self, node: tree.Integral) -> Value:
        function = self.along(node.body, node.variable)
        if (outcomes := self._outcomes(node.variable)) is not None:
            if any(tree.names_in(end) for end in (node.low, node.high) if end and not isinstance(end, Name)):
                raise Unknown(node)
            if isinstance(node.high, Name):
                self.trace.doubt = "it integrates a density that is not given"
            return arithmetic.total(map(function, outcomes))
        if node.low is not None and node.high is not None:
            return self.area(function, calculus.Line(real(self(node.low)), real(self(node.high))))
        name = variable_name(node.variable) or ""
        if law := self.law_of(name):
            return over(self, law, function)
        if is_array(self(node.variable)):
            raise Unknown(node)
        if name not in self.facts.domains:
            self.trace.doubt = "the integral has no limits"
        return self.area(function, self.line_of(name))

    def line_of(self, name: str) -> calculus.Line:
        domain = domain_of(self, name)
        return calculus.Line(real(self(domain.low)), real(self(domain.high)))

    def metered(self, function: calculus.Function) -> calculus.Function:
        """Unlike a limit on time, a limit on effort gives the same verdicts on every machine."""

        def counted(x: Value) -> Value:
            self.facts.effort -= 1
            if self.facts.effort < 0:
                raise TimeoutError
            return function(x)

        return counted

    def area(self, function: calculus.Function, line: calculus.Line) -> Value:
        value, rough = calculus.area(self.metered(function), line)
        self.trace.rough |= rough
        return value

    def _derivative(self, node: tree.Derivative) -> Value:
        if self.view.abstract:
            raise Unknown(node)
        base = (letters.estimated(variable_name(node.variable) or "") or [None])[0]
        body = node.body
        if isinstance(body, Apply) and isinstance(node.variable, Name):
            # In dℓ(θ̂)/dθ and ℓ′(θ̂), the derivative is taken at θ̂.
            hats = [
                arg for arg in body.args if variable_name(arg) in self.facts.estimates_of(node.variable.text)
            ]
            node = replace(node, variable=hats[0]) if hats else node
        if base and isinstance(body, Name):
            node = replace(node, body=Apply(body, (node.variable,)))
        if not isinstance(node.variable, Name | Index | tree.Pow):
            raise Unknown(node)
        return super()._derivative(node)

    def _limit(self, node: tree.Limit) -> Value:
        towards = self(node.towards)
        if not is_array(towards) and mp.isinf(real(towards)):
            if variable_name(node.variable) in self.facts.shapes.counts() and any(
                isinstance(part, tree.Reduction | Call | Ask) for part in tree.walk(node.body)
            ):
                self.trace.doubt = "the data change with the limit"
            self.trace.rough = True
            return super()._limit(node)
        try:
            return self.along(node.body, node.variable)(towards)
        except Undefined:
            self.trace.rough = True
            return super()._limit(node)

    def _extremum(self, node: tree.Extremum) -> Value:
        body = node.body if node.kind.endswith("max") else tree.Neg(node.body)
        if len(node.variables) == 1 and (outcomes := self._outcomes(node.variables[0])) is not None:
            height = self.along(body, node.variables[0])
            best = [max(outcomes, key=lambda outcome: real(height(outcome)))]
        else:
            best = estimates.maximum(self, lambda world: world(body), node.variables)
        if node.kind.startswith("arg"):
            return best[0] if len(best) == 1 else arithmetic.array(best)
        return estimates.placed(self, node.variables, best)(node.body)


def _subscripts(node: tree.Reduction) -> bool:
    return any(isinstance(part, Index) and node.index in part.indices for part in tree.walk(node.body))
