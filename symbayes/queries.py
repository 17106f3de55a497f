"""Every query of the language, and what it is. The parser reads this, so it lies below the model.

To add a query, write one function at the end that returns its definition in other queries:

    @derived(About.QUANTITY)
    def sd(targets: Nodes, given: Nodes) -> Node:
        return tree.Call("sqrt", (Ask("Var", targets, given),))
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from typing import TypeAlias

from symbayes.errors import InputError, in_prose
from symbayes.expr import tree
from symbayes.expr.build import INFINITY, ONE
from symbayes.expr.tree import Ask, Name, Node, Num, Relation, names_in

Nodes: TypeAlias = tuple[Node, ...]
Definition: TypeAlias = Callable[..., Node]
"""Takes the targets, the conditions on random variables, and each option by its name."""


class About(Enum):
    """What stands before a query's bar."""

    EVENT = auto()
    QUANTITY = auto()  # something random whose outcomes are numbers
    VARIABLE = auto()  # something random whose outcomes may be labels
    LIKELIHOOD = auto()  # the unknowns that a likelihood is a function of
    DATA = auto()
    QUERY = auto()


@dataclass(frozen=True)
class Option:
    """A number after the bar, above 0 and below `high`. One with no `default` must be given."""

    name: str
    high: Node = INFINITY
    may_be_zero: bool = False
    default: Node | None = None


@dataclass(frozen=True)
class Traits:
    """What a query is. A function can be asked for at a point. A derived query has a `definition`."""

    about: About
    options: tuple[Option, ...] = ()
    is_maximum: bool = False
    is_function: bool = False
    is_yes_or_no: bool = False
    definition: Definition | None = None

    @property
    def has_unknowns(self) -> bool:
        """Whether its targets are sought or varied, and so need no prior that covers them."""
        return self.is_maximum or self.about is About.LIKELIHOOD


LEVEL = Option("level", high=ONE, default=Num(Fraction(95, 100), "95%"))
FALSE_POSITIVE = Option("false_positive", may_be_zero=True)
FALSE_NEGATIVE = Option("false_negative", may_be_zero=True)

QUERIES = {
    "P": Traits(About.EVENT),
    "odds": Traits(About.EVENT),
    "log_odds": Traits(About.EVENT),
    "bayes_factor": Traits(About.EVENT),
    "evidence": Traits(About.DATA),
    "likelihood": Traits(About.LIKELIHOOD, is_function=True),
    "log_likelihood": Traits(About.LIKELIHOOD, is_function=True),
    "posterior": Traits(About.VARIABLE),
    "mle": Traits(About.LIKELIHOOD, is_maximum=True),
    "map": Traits(About.VARIABLE, is_maximum=True),
    "E": Traits(About.QUANTITY),
    "Var": Traits(About.QUANTITY),
    "interval": Traits(About.QUANTITY, (LEVEL,)),
    "decide": Traits(About.EVENT, (FALSE_POSITIVE, FALSE_NEGATIVE), is_yes_or_no=True),
    "independent": Traits(About.VARIABLE, is_yes_or_no=True),
    "limit": Traits(About.QUERY),
    "derivative": Traits(About.QUERY),
    "loss": Traits(About.LIKELIHOOD, is_function=True),
    "penalty": Traits(About.LIKELIHOOD),
}
_UNNAMED = {"p": Traits(About.VARIABLE), "value": Traits(About.VARIABLE)}
"""A density as it is written, p(θ | k), and a function at one point."""


def traits_of(head: str) -> Traits:
    return QUERIES.get(head) or _UNNAMED[head]


def derived(about: About, *options: Option) -> Callable[[Definition], Definition]:
    """A decorator that makes a function the definition of the query that has its name."""

    def register(definition: Definition) -> Definition:
        QUERIES[definition.__name__] = Traits(about, options, definition=definition)
        return definition

    return register


def definition_of(ask: Ask, is_random: Callable[[str], bool]) -> Node | None:
    """The ask as a formula in other queries, or None if it is not derived.

    A value for a symbol is no evidence: the definition never sees it, and each query in the formula has it.
    """
    traits = traits_of(ask.head)
    if traits.definition is None:
        return None
    options = {option.name: option.default for option in traits.options}
    targets: list[Node] = []
    given: list[Node] = []
    settings: list[Node] = []
    for side, nodes in ((targets, ask.targets), (given, tuple(_conjuncts(ask.given)))):
        for node in nodes:
            match node:
                case Relation((Name(name), value), ("=",)) if name in options:
                    options[name] = value
                case Relation(_, ("=",)) if not any(map(is_random, names_in(node))):
                    settings.append(node)
                case _:
                    side.append(node)
    if missing := [name for name, value in options.items() if value is None]:
        remedy = f"Add {missing[0]} = ... after the bar."
        raise InputError(f"{ask.head} needs {in_prose(missing)}", remedy, ask.at)
    return _with_settings(traits.definition(tuple(targets), tuple(given), **options), tuple(settings))


def _conjuncts(conditions: Nodes) -> Iterator[Node]:
    for condition in conditions:
        yield from condition.operands if isinstance(condition, tree.And) else (condition,)


def _with_settings(node: Node, settings: Nodes) -> Node:
    if isinstance(node, Ask) and traits_of(node.head).about is not About.QUERY:
        return replace(node, given=(*node.given, *settings))
    return tree.rebuilt(node, lambda child: _with_settings(child, settings))


def asks_in(formula: Node) -> Iterator[Ask]:
    """The queries that a formula is made of, without any that stand inside those."""
    if isinstance(formula, Ask):
        yield formula
    else:
        for child in tree.children(formula):
            yield from asks_in(child)
