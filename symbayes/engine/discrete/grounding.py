"""From a model's variables to sites, and from a query's conditions to facts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from symbayes import limits
from symbayes.engine.discrete.facts import TRUTHS, Fact, Facts
from symbayes.engine.discrete.mentions import STATISTICS, assumed, is_alike, mentions
from symbayes.engine.discrete.network import Network
from symbayes.engine.discrete.samples import Data, Extreme, Sample, Tally, Trials, Truncated, law_of_draws
from symbayes.engine.discrete.sites import NO, YES, Site
from symbayes.engine.discrete.weights import Numbers
from symbayes.errors import InputError, TooLarge, Unsupported
from symbayes.expr import tree
from symbayes.expr.arithmetic import is_whole
from symbayes.expr.build import ONE, add, call, mul, number, relation
from symbayes.expr.plain import source
from symbayes.expr.tree import Call, Index, Name, Node, names_in
from symbayes.expr.untyped import Value
from symbayes.model.counting import indexed_by
from symbayes.model.problems import relevant
from symbayes.model.structure import Problem, Variable

_LONGEST_SHOWN_LIST = 6
_MOST_LISTED_DRAWS = 3


class Grounder:
    """Makes each site when it is first spoken of. In grounded trees a site is a `Name` with its key."""

    def __init__(self, problem: Problem, numbers: Numbers) -> None:
        self.problem, self.model, self.numbers = problem, problem.model, numbers
        self.network = Network(numbers)
        self.sites = self.network.sites
        self.lengths: dict[str | None, int] = {}
        for name in relevant(self.model, problem.query):
            if not self.model.variables[name].index:
                self._draw(self.model.variables[name], None)
        for names in (names_in(next(tree.children(table))) for table in self.model.tables):
            if names[0] in self.sites:
                self.grounded(tree.Vector(tuple(map(Name, names))))

    def conditions(self) -> Facts:
        """All that is given: the data, its summaries, and the assumptions about several variables."""
        problem, facts = self.problem, list[Fact]()
        summarized = names_in(*problem.summaries)
        for name in problem.query.observed:
            if name in problem.values or name not in summarized:
                facts += self._observed(
                    self.model.variables[name], problem.values.get(name, Name(name)), True
                )
        for summary, value in problem.summaries.items():
            facts += self.facts(relation(summary, "=", value))
        joint = (node for about, nodes in assumed(self.model).items() if about[1:] for node in nodes)
        return (*facts, *(fact for node in (*problem.query.events, *joint) for fact in self.facts(node)))

    def facts(self, event: Node) -> Facts:
        variables = self.model.variables
        match event:
            case tree.And(operands):
                return tuple(fact for operand in operands for fact in self.facts(operand))
            case tree.Relation((Name(name), value), ("=",)) if name in variables and variables[name].index:
                stated = self.numbers.plain.filled(value)
                return self._observed(
                    variables[name],
                    stated if isinstance(stated, tree.Vector) else tree.Vector((stated,)),
                    False,
                )
        match test := self.grounded(event):
            case Name(key) | tree.Not(Name(key)) if key in self.sites and self.sites[key].yes_no:
                return (Fact((key,), YES if isinstance(test, Name) else NO, None, event),)
            case tree.Relation((left, right), ("=",)):
                for subject, value in ((left, right), (right, left)):
                    if isinstance(subject, tree.Div) and not self.scope(subject.denominator):
                        value, subject = mul(subject.denominator, value), subject.numerator
                    if isinstance(subject, Name) and subject.text in self.sites and not self.scope(value):
                        return (self._fixing(self.sites[subject.text], value, event),)
        if not isinstance(test, TRUTHS):
            remedy = (
                f"Say which outcome, as in {source(event)} = 1, or ask for posterior({source(event)} | ...)."
            )
            raise InputError(f"{source(event)} is not an event", remedy, event.at)
        return (Fact(self.scope(test), None, test, self.numbers.plain.filled(event)),)

    def scope(self, node: Node) -> tuple[str, ...]:
        return tuple(name for name in names_in(node) if name in self.sites)

    def _fixing(self, site: Site, value: Node, event: Node | None) -> Fact:
        """With no `event`, the fact is written in the usual way."""
        assignment = self.numbers.plain
        outcome = assignment.outcome(value)
        if (
            isinstance(outcome, Fraction)
            and not is_whole(outcome)
            and isinstance(value, tree.Num | tree.Neg | Name)
        ):
            self.numbers.spellings.setdefault(outcome, assignment.filled(value))
        if event is None and outcome == site.shown:
            return Fact((site.key,), outcome, None, outcome)
        if event is None or (site.yes_no and outcome in (0, 1)):
            return self.network.fact(site.key, outcome)
        return Fact((site.key,), outcome, None, assignment.filled(event))

    def _observed(self, variable: Variable, value: Node, own_data: bool) -> Facts:
        name = Name(variable.name)
        if not variable.index:
            return (self._fixing(self.sites[variable.name], value, None),)
        alone = self._only_as(variable, set() if own_data else {name})
        if not isinstance(value, tree.Vector):
            # In symbols, each draw may have a parameter of its own, as a feature of naive Bayes does.
            if not self._only_as(variable, set() if own_data else {name}, alike=False):
                raise Unsupported(
                    f"{variable.name} cannot be left in symbols here", "Give its values.", value.at
                )
            return (Fact((self._sample(variable).key,), name, None, name),)
        length = self.lengths[variable.index] = len(value.items)
        together = name if own_data and length > 2 * _LONGEST_SHOWN_LIST else relation(name, "=", value)
        if length > _LONGEST_SHOWN_LIST and alone:
            counts: Counter[Value] = Counter()
            for item, times in Counter(value.items).items():
                counts[self._fixing(self._sample(variable), item, together).outcome] += times
            return (Fact((variable.name,), Data(counts), None, together),)
        entries = (self._fixing(self._draw(variable, k), x, None) for k, x in enumerate(value.items, 1))
        part_of = (together, length) if length > (_LONGEST_SHOWN_LIST if variable.yes_no else 2) else None
        return tuple(Fact(fact.scope, fact.outcome, None, fact.shown, part_of) for fact in entries)

    def _only_as(self, variable: Variable, allowed: set[Node], alike: bool = True) -> bool:
        """Whether nothing but these speaks of the draws, which are `alike` or differ only in symbols."""
        own = indexed_by(variable.distribution, variable.index or "")
        in_symbols = own and own.isdisjoint((*self.model.variables, *self.problem.values))
        if not (is_alike(variable) or (in_symbols and not alike)) or (variable.name,) in assumed(self.model):
            return False
        count = Name(self.model.counts[variable.index or ""])
        for node in mentions(self.model, self.problem.query)[variable.name] - allowed:
            if not isinstance(node, Index):
                return False
            position = node.indices[0]
            beyond = self.numbers.plain.outcome(relation(position, ">", count)) == 1
            if not (beyond or position == add(count, ONE)):
                return False
        return True

    def grounded(self, node: Node, at: tuple[str, Node] | None = None) -> Node:
        """The tree with sites in place of variables. `at` gives an index letter its value."""
        variables = self.model.variables
        match node:
            case tree.Num():
                return node
            case Index(Name(name), (position,)) if name in variables and variables[name].index:
                return Name(self._draw(variables[name], self._position(self.grounded(position, at))).key)
            case Name(name) if at and name == at[0]:
                return at[1]
            case Name(name) if name in variables:
                if variables[name].index:
                    return tree.Vector(tuple(Name(s.key) for s in self._draws(variables[name])))
                self._draw(variables[name], None)
                return node
            case Name():
                return node
            case Call(kind, (body,)) if kind in STATISTICS:
                for name in names_in(body):
                    if name in variables and variables[name].index:
                        return self._statistic(node, variables[name])
        return tree.rebuilt(node, lambda child: self.grounded(child, at))

    def _position(self, node: Node) -> Value:
        position = self.numbers.plain.outcome(node)
        if self.scope(node) or not (isinstance(position, Node) or (is_whole(position) and position >= 1)):
            raise InputError(
                "a draw's index must be a fixed whole number, from 1", "Write, say, x[2].", node.at
            )
        return position

    def _draw(self, variable: Variable, position: Value | None) -> Site:
        shown: Node = Name(variable.name)
        key, at = variable.name, None
        if variable.index and position is not None:
            place = position if isinstance(position, Node) else number(position)
            shown, at = Index(shown, (place,)), (variable.index, place)
            key = f"{key}[{source(place)}]"
        if key not in self.sites:
            site = self._site(Site, variable, key, shown, at)
            if narrowing := assumed(self.model).get((variable.name,)):
                own = dict.fromkeys(
                    [Name(variable.name), Index(Name(variable.name), (Name(variable.index or ""),))],
                    Name(key),
                )
                test = tree.replace_parts(tree.And(tuple(narrowing)), own)
                site = self._site(Truncated, variable, key, shown, at, draw=site, test=test)
            self.sites[key] = site
        return self.sites[key]

    def _site(
        self,
        kind: type[Site],
        variable: Variable,
        key: str,
        shown: Node,
        at: tuple[str, Node] | None = None,
        **own: Value,
    ) -> Site:
        distribution, parents = variable.distribution, variable.parents
        if not is_alike(variable) or any(self.model.variables[name].index for name in parents):
            distribution = self.grounded(distribution, at)
            parents = self.scope(distribution)
        for name in variable.parents:
            if not self.model.variables[name].index:
                self._draw(self.model.variables[name], None)
        yes_no = variable.yes_no and kind in (Site, Truncated, Extreme)
        return kind(key, shown, distribution, parents, yes_no, variable.discrete, **own)

    def _sample(self, variable: Variable) -> Site:
        if (key := variable.name) not in self.sites:
            index = Name(variable.index or "")
            self.sites[key] = self._site(
                Sample, variable, key, Name(key), draws=self._count(variable), index=index
            )
        return self.sites[key]

    def _count(self, variable: Variable) -> Node:
        count = Name(self.model.counts[variable.index or ""])
        known = count.text in self.numbers.stated or variable.index not in self.lengths
        return count if known else number(self.lengths[variable.index])

    def _draws(self, variable: Variable) -> Iterator[Site]:
        count = self.numbers.plain.outcome(name := self._count(variable))
        if isinstance(count, Node):
            remedy = f"Add it after the bar: {source(name)} = 10, say."
            raise Unsupported(f"this needs the number of draws of {variable.name}", remedy)
        if count > limits.OBSERVATIONS:
            raise TooLarge(f"{variable.name} has more than the limit of {limits.OBSERVATIONS:,} draws")
        return (self._draw(variable, position) for position in range(1, int(count) + 1))

    def _statistic(self, node: Call, variable: Variable) -> Node:
        count = self._count(variable)
        # The mean of integers is their sum over n; a continuous mean keeps its own density.
        as_sum = node.name == "mean" and variable.discrete
        statistic = Call("sum", node.args) if as_sum else node
        if (key := source(statistic)) not in self.sites:
            alone = variable.name not in self.problem.values and self._only_as(variable, {node})
            site = self._in_closed_form(statistic, variable) if alone else None
            if site is None and len(terms := self._terms(statistic, variable)) <= _MOST_LISTED_DRAWS:
                return _combined(node, terms)
            self.sites[key] = site or self._accumulated(statistic, terms)
        return tree.Div(Name(key), count) if as_sum else Name(key)

    def _in_closed_form(self, node: Call, variable: Variable) -> Site | None:
        name, key, draws = Name(variable.name), source(node), self._count(variable)
        body = tree.replace_parts(node.args[0], {Index(name, (Name(variable.index or ""),)): name})
        draw = self._site(Site, variable, variable.name, name)
        if body == name and node.name in ("max", "min"):
            return self._site(
                Extreme, variable, key, node, draw=draw, draws=draws, largest=node.name == "max"
            )
        if body == name and node.name in ("sum", "mean"):
            is_sum = node.name == "sum"
            if law := law_of_draws(
                draw.distribution, draws, lambda f: f.relatives.total if is_sum else f.relatives.average
            ):
                return Site(key, node, law, draw.parents, discrete=variable.discrete)
            if is_sum and law_of_draws(draw.distribution, draws, lambda family: family.relatives.excess):
                return self._site(Trials, variable, key, node, draw=draw, draws=draws)
        own = all(other == variable.name or other not in self.model.variables for other in names_in(body))
        if node.name == "sum" and isinstance(body, TRUTHS) and own and variable.discrete:
            return self._site(Tally, variable, key, node, draw=draw, draws=draws, test=body)
        return None

    def _terms(self, node: Call, variable: Variable) -> list[Node]:
        """What each draw contributes to a statistic."""
        if not variable.discrete and variable.name not in self.problem.values:
            cause = f"the distribution of {source(node)} has no closed form here"
            raise Unsupported(cause, f"Give the values of {variable.name} instead.", node.at)
        letter = variable.index or ""
        sequences = [Name(other.name) for other in self.model.variables.values() if other.index]
        entries: dict[Node, Node] = {name: Index(name, (Name(letter),)) for name in sequences}
        body = tree.replace_parts(node.args[0], entries | {entry: entry for entry in entries.values()})
        return [self.grounded(body, (letter, number(k))) for k, _ in enumerate(self._draws(variable), 1)]

    def _accumulated(self, node: Call, terms: list[Node]) -> Site:
        """Through a running total, so that the draws need not be kept apart."""
        so_far, running = terms[0], replace(node, name=node.name.replace("mean", "sum"))
        for position, term in enumerate(terms[1:], 2):
            key, value = f"{source(node)} to {position}", _combined(running, [so_far, term])
            self.sites[key], so_far = Site(key, None, value, self.scope(value)), Name(key)
        value = tree.Div(so_far, number(len(terms))) if node.name == "mean" else so_far
        return Site(source(node), node, value, self.scope(value))


def _combined(statistic: Call, terms: list[Node]) -> Node:
    if statistic.name in ("max", "min"):
        return call(statistic.name, *terms)
    together = mul(*terms) if statistic.name == "prod" else add(*terms)
    return tree.Div(together, number(len(terms))) if statistic.name == "mean" else together
