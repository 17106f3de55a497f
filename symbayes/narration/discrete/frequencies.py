"""Natural frequencies: a tree of whole cases where a round population allows one, and a two-way table."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm

from symbayes.derivation import Cell, Table
from symbayes.expr import tree
from symbayes.expr.arithmetic import known
from symbayes.expr.build import add, number
from symbayes.expr.latex import math
from symbayes.figures import Branch, TreeFigure
from symbayes.narration.builder import DerivationBuilder, tells
from symbayes.narration.discrete.calculations import (
    TableRow,
    calculate,
    continue_line,
    end_line,
    with_numbers,
)
from symbayes.narration.discrete.wording import Words, after_where, label, percentage, plural_label
from symbayes.plan.discrete.frequencies import Fork, NoTree, ProbabilityTree, TwoWayTable
from symbayes.plan.discrete.terms import Evaluated

_POWERS = [10**k for k in range(2, 8)]
_ROUND = (*_POWERS, *sorted(m * power for m in range(2, 100) for power in _POWERS if m * power < _POWERS[-1]))
_PROPORTION = "its share of the highlighted ends"


@lru_cache(maxsize=256)
def _round_multiple(least: int, preferred: int | None) -> int | None:
    """The author's population if it will do, else a power of ten, else a small multiple of one."""
    return next((size for size in (preferred, *_ROUND) if size and size % least == 0), None)


def _paths(forks: Sequence[Fork]) -> Iterator[Evaluated]:
    for fork in forks:
        yield fork.path
        yield from _paths(fork.forks)


def _population(rule: ProbabilityTree, words: Words) -> int | None:
    """A round number of cases of which every branch has a whole number, if there is one."""
    denominators = []
    for path in _paths(rule.forks):
        if type(path.value) is not Fraction:
            return None
        denominators.append(path.value.denominator)
    preferred = words.get("population", "").replace(",", "")
    return _round_multiple(lcm(*denominators), int(preferred) if preferred.isdecimal() else None)


def _count(path: Evaluated, population: int) -> int:
    assert isinstance(path.value, Fraction)
    return path.value.numerator * population // path.value.denominator


def in_whole_cases(rule: ProbabilityTree, words: Words) -> str | None:
    """A posterior as so many cases of so many, if the tree counts them."""
    if rule.favourable is None or not (population := _population(rule, words)):
        return None
    favourable, total = (
        sum(_count(end, population) for end in ends) for ends in (rule.favourable, rule.ends)
    )
    return f"{favourable:,} of {total:,} {words.get('cases', 'cases')}"


def _branch(fork: Fork, population: int | None, words: Words) -> Branch:
    amount = f"{_count(fork.path, population):,}" if population else math(with_numbers(fork.path))
    edge = percentage(known(fork.probability.value)) if population and fork.probability.in_decimals else ""
    if not edge[:1].isdigit():  # a percentage that is not exact
        edge = math(with_numbers(fork.probability))
    below = tuple([_branch(child, population, words) for child in fork.forks])
    return Branch(plural_label(fork.event, words), amount, edge, fork.is_end, below)


@tells(ProbabilityTree)
def _probability_tree(rule: ProbabilityTree, page: DerivationBuilder) -> None:
    words = page.problem.words
    population, cases = _population(rule, words), words.get("cases", "cases")
    branches = tuple([_branch(fork, population, words) for fork in rule.forks])
    highlighted = f"The highlighted ends are where {after_where(rule.evidence, words)}."
    page.tell(*rule.premises)
    if population is None:
        page.note("Multiply the probabilities along each path of the tree.")
        page.add(
            TreeFigure(f"A probability tree. {highlighted}", Branch("all cases", "1", branches=branches))
        )
        calculate(rule, page, "add the highlighted ends" if rule.favourable is None else _PROPORTION)
        return
    among = f" where {after_where(rule.context, words)}" if rule.context.parts else ""
    page.note(f"Imagine {population:,} {cases}{among}, and follow them down the tree.")
    root = Branch(cases, f"{population:,}", branches=branches)
    page.add(TreeFigure(f"How {population:,} {cases} divide. {highlighted}", root))
    _divide_counts(rule, page, population)


def _divide_counts(rule: ProbabilityTree, page: DerivationBuilder, population: int) -> None:
    ends = [_count(end, population) for end in rule.ends]
    if rule.favourable is None:
        top, bottom, why = ends, [population], "the highlighted ends, out of all"
    else:
        top, bottom, why = [_count(end, population) for end in rule.favourable], ends, _PROPORTION
    page.start(rule.result.name, "=", tree.Div(add(*map(number, top)), add(*map(number, bottom))), why)
    continue_line(page, "=", tree.Div(number(sum(top)), number(sum(bottom))))
    end_line(rule.result, page, rule.is_final)


@tells(NoTree)
def _no_tree(rule: NoTree, page: DerivationBuilder) -> None:
    page.note("A tree would not be readable here, so this is worked without one.")


@tells(TwoWayTable)
def _two_way_table(rule: TwoWayTable, page: DerivationBuilder) -> None:
    words = page.problem.words
    *margins, total = rule.totals

    def cell(count: Evaluated) -> Cell:
        return Cell(with_numbers(count), tree.Mul((with_numbers(total), count.name)))

    header = ("", *(label(column, words) for column in rule.columns), "Total")
    rows: list[TableRow] = [(label(row.case, words), *map(cell, row.entries)) for row in rule.rows]
    page.add(Table(header, tuple(rows), ("Total", *map(cell, margins), Cell(with_numbers(total)))))
    if rule.given.parts:
        calculate(rule, page, f"its share of the entries where {after_where(rule.given, words)}")
    else:
        calculate(rule, page, "its share of the whole table")
