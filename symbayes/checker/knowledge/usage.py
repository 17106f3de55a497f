"""What the use of names says of their shapes and domains, and of events that exclude each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, product

from symbayes.checker.knowledge import cues, letters
from symbayes.checker.knowledge.facts import Facts, variable_name
from symbayes.checker.knowledge.modelled import independence_in
from symbayes.checker.knowledge.steps import EQUALITIES, INEQUALITIES, Section, Step
from symbayes.checker.values.variables import atoms
from symbayes.distributions.catalogue import FAMILIES
from symbayes.distributions.domains import COUNT, POSITIVE, PROBABILITY, REAL, Domain
from symbayes.expr import tree
from symbayes.expr.build import ONE, ZERO, factors_of, rational, terms_of
from symbayes.expr.tree import Apply, Ask, Call, Dist, Index, Name, Node, Relation

_OPPOSITES = (
    *(("spam", "ham"), ("sick", "healthy"), ("disease", "healthy"), ("positive", "negative"), ("pos", "neg")),
    *(("heads", "tails"), ("guilty", "innocent"), ("yes", "no"), ("fair", "biased")),
)
_BINARY = FAMILIES["Bernoulli"].support
_MATRIX_SIZE = re.compile(r"\$(\w)\s*\\times\s*(\w)\$[^$.]{0,80}\$\\?(\w+)\$")


def learn_names(facts: Facts, section: Section, steps: Sequence[Step]) -> None:
    chains = section.chains
    passages = [text for chain in chains if chain.relations for text in (chain.before, chain.after)]
    remarks = [
        side.remark for chain in chains for side in chain.sides if side.remark not in ("", "set", "iid")
    ]
    facts.prose = "\n".join(dict.fromkeys([*passages, *remarks]))
    facts.nodes = [side[0] for step in steps if step.place == 0 for side in step.sides if side]
    facts.names = set(tree.names_in(*facts.nodes))
    facts.worded = cues.names_mentioned(facts.prose)
    for chain in chains:
        nodes = [side.readings[0].node for side in chain.sides if side.readings]
        facts.worded.update(tree.names_in(*nodes) if not chain.displayed else ())
        facts.independences += filter(None, map(independence_in, nodes))
        if chain.relations and len(nodes) < len(chain.sides):
            lone = (variable_name(node.head if isinstance(node, Apply) else node) for node in nodes[:1])
            facts.clouded.update(name for name in lone if name)
            facts.clouded.update(
                re.findall(r"[A-Za-z]\w*", chain.sides[0].at.text) if not chain.sides[0].readings else ()
            )


def _parts(facts: Facts) -> Iterator[Node]:
    return (part for node in facts.nodes for part in tree.walk(node))


def varied(facts: Facts, steps: Sequence[Step]) -> set[str]:
    """The names that something is a function of, or that an announced equation is solved for."""
    names = {law.name.rstrip("²") for law in facts.laws if facts.model or letters.is_parameter_like(law.name)}
    for part in _parts(facts):
        if isinstance(part, tree.Derivative):
            names.update(tree.names_in(part.variable)[:1])
        elif isinstance(part, Apply):
            names.update(name for name in tree.names_in(*part.args) if letters.is_parameter_like(name))
    announced: set[str] = set()
    for step in (step for step in steps if step.place == 0 and step.relation == "="):
        if not isinstance(step.left, Name | Index | Apply | Ask) and cues.SOLVING.search(step.words):
            announced.update(tree.names_in(step.left, step.right))
        elif (
            isinstance(step.left, Name)
            and step.left.text in announced
            and step.chain.displayed
            and "where" not in step.lead
        ):
            names.add(step.left.text)
    return names


def arguments(facts: Facts) -> set[str]:
    """The names that functions are taken at. A later x = μ picks a point, and defines nothing."""
    points = [
        part.args if isinstance(part, Apply) else part.targets
        for part in _parts(facts)
        if isinstance(part, Apply) or (isinstance(part, Ask) and part.head == "p")
    ]
    return {name for nodes in points for name in tree.names_in(*nodes) if not letters.is_capital(name)}


def accounted(facts: Facts) -> set[str]:
    """The names whose meaning the formulas themselves give."""
    bodies = [law.body for law in facts.laws]
    bodies += [
        entry.bodies[-1]
        for entries in facts.definitions.values()
        for entry in entries
        if isinstance(entry.head, Apply | Ask) or entry.position < 0
    ]
    names = facts.reach(bodies, 10**6) | {law.name for law in facts.laws} | facts.shapes.index_letters
    names |= {letters.other_case(law.name) for law in facts.laws}
    sampled = [facts.shapes.length((name, 0)) for name in names if facts.shapes.rank(name)]
    names.update(tree.names_in(*(size for size in sampled if isinstance(size, Node))))
    return names | set(facts.model.symbols if facts.model else ())


def learn_shapes(facts: Facts, steps: Sequence[Step]) -> None:
    shapes = facts.shapes
    for rows, columns, name in _MATRIX_SIZE.findall(facts.prose):
        sizes = [Name(size) for size in (rows, columns) if size.isalpha()]
        if name in facts.names and sizes:
            shapes.declare(name, *sizes)
    groups: list[tuple[Node, ...]] = [(node,) for node in facts.nodes]
    groups += [(step.left, step.right) for step in steps if step.is_readable and step.relation in EQUALITIES]
    for law in facts.laws:
        subject = Index(Name(law.name), (Name(law.index),)) if law.index else Name(law.name)
        groups += [
            (replace(leaf, point=subject) if isinstance(leaf, Dist) else leaf,)
            for leaf in tree.leaves(law.body)
        ]
    shapes.learn(groups)
    for step in steps:
        for condition in step.chain.conditions:
            match condition:
                case Relation((Name(index), tree.Range(_, Name() as count)), ("∈",)):
                    for part in (part for side in step.earlier for part in tree.walk(side)):
                        if isinstance(part, Index) and part.indices[0] == Name(index):
                            shapes.declare(variable_name(part) or "", count)
    for name in sorted(shapes.ranks):
        twin = (letters.estimated(name) or [letters.other_case(name)])[0]
        if (
            shapes.rank(name)
            and (letters.estimated(name) or name in shapes.indexed)
            and twin in facts.names
            and (letters.estimated(name) or any(law.name in (name, twin) for law in facts.laws))
        ):
            shapes.share(name, twin)
    for name in sorted(facts.names):
        if (base := (letters.estimated(name) or [""])[0]) and shapes.rank(base):
            shapes.share(base, name)
    _name_the_sample_size(facts)


def _name_the_sample_size(facts: Facts) -> None:
    """A sample whose size is not stated has n values, unless n means something else."""
    shapes = facts.shapes
    dists = [part for node in (*facts.nodes, *(law.body for law in facts.laws)) for part in tree.walk(node)]
    taken = set(
        tree.names_in(
            *(
                arg
                for part in dists
                if isinstance(part, Dist) and part.family in ("Binomial", "Multinomial")
                for arg in part.args
            )
        )
    )
    size = next(
        (name for name in ("n", "N") if name in facts.names - taken), "n" if "n" not in taken else None
    )
    samples = [
        name
        for name in sorted(shapes.ranks)
        if shapes.rank(name)
        and letters.letter(name).lower() in "xykt"
        and not letters.is_parameter_like(name)
    ]
    for name in samples if size else ():
        if not isinstance(shapes.length((name, 0)), Node) and (name in shapes.indexed or name in ("y", "X")):
            shapes.declare(name, Name(size or "n"))


def learn_domains(facts: Facts, steps: Sequence[Step]) -> None:
    def note(node: Node, domain: Domain) -> None:
        name = variable_name(node) if not isinstance(node, Relation) else None
        if name and not tree.names_in(domain.low, domain.high):
            facts.domains.setdefault(name.rstrip("²"), POSITIVE if name.endswith("²") else domain)

    dists = [part for part in (*(law.body for law in facts.laws), *_parts(facts)) if isinstance(part, Dist)]
    for law in facts.laws:
        if isinstance(law.body, Dist) and law.body.family in FAMILIES:
            support = FAMILIES[law.body.family].support
            note(
                Name(law.name),
                support if not tree.names_in(support.low, support.high) else COUNT if support.whole else REAL,
            )
    for dist in dists:
        if (family := FAMILIES.get(dist.family)) and len(dist.args) == len(family.parameters):
            for arg, domain in zip(dist.args, family.parameters.values(), strict=True):
                note(arg, domain)
                facts.signed.update(
                    tree.names_in(arg)
                    if domain == REAL and isinstance(arg, Name) and dist.family == "Normal"
                    else ()
                )
            note(
                dist.point or ONE,
                replace(family.support, total=family.support.total and ONE)
                if not family.support.whole or not family.support.axes
                else COUNT,
            )
    for step in steps:
        if step.relation == "∈" and step.is_readable and step.right == tree.Vector((ZERO, ONE)):
            note(step.left, _BINARY)
    for part in _parts(facts):
        for node, domain in _demanded(part):
            note(node, domain)
        if isinstance(part, Call) and part.name in ("abs", "sign", "norm1"):
            facts.signed.update(name for name in tree.names_in(part) if not letters.is_scale_like(name))
    for step in steps:
        stated = list(step.chain.conditions)
        if step.is_readable and is_bound(step):
            stated += [
                Relation(pair, (step.relation,)) for pair in product(*map(_items, (step.left, step.right)))
            ]
        facts.bounds += [
            (step.position, bound)
            for bound in stated
            if isinstance(bound, Relation) and set(bound.operators) <= {*INEQUALITIES}
        ]
    for law in (law for law in facts.laws if law.point and law.name not in facts.domains):
        if (interval := _range_stated(facts, law.name)) is not None:
            facts.domains[law.name] = interval


def _range_stated(facts: Facts, name: str) -> Domain | None:
    """The 0 < y < 1 beside a density, which holds for each value of a sample."""
    ends: dict[bool, Node] = {}
    for bound in (bound for _, bound in facts.bounds if isinstance(bound, Relation)):
        for sign, pair in zip(bound.operators, pairwise(bound.operands), strict=True):
            small, large = pair if sign.startswith("<") else pair[::-1]
            for is_upper, (subject, end) in enumerate([(large, small), (small, large)]):
                if sign != "!=" and variable_name(subject) == name and rational(end) is not None:
                    ends.setdefault(bool(is_upper), end)
    return replace(REAL, low=ends[False], high=ends[True]) if len(ends) == 2 else None


def is_bound(step: Step) -> bool:
    """Whether the step only says where a name lies: θ > 0, or 0 ≤ k ≤ n."""
    sides = [side[0] for side in step.sides if side]
    simple = all(variable_name(item) or not tree.names_in(item) for side in sides for item in _items(side))
    estimated = any(map(letters.estimated, tree.names_in(*sides)))
    return (
        set(step.chain.relations) <= {*INEQUALITIES}
        and simple
        and bool(tree.names_in(step.left, step.right))
        and not estimated
    )


def _items(side: Node) -> tuple[Node, ...]:
    return side.items if isinstance(side, tree.Vector) else (side,)


def _demanded(part: Node) -> Iterator[tuple[Node, Domain]]:
    match part:
        case tree.Pow(tree.Add((first, tree.Neg())), tree.Add((one, tree.Neg(trial)))) if first == one == ONE:
            yield trial, _BINARY
    match part:
        case Call("factorial" | "binomial", args):
            for arg in args:
                yield from (
                    (term.operand if isinstance(term, tree.Neg) else term, COUNT) for term in terms_of(arg)
                )
        case tree.Reduction(_, _, _, _, Node() as high):
            yield from ((Name(name), COUNT) for name in tree.names_in(high))
        case Call("log", (tree.Add((one, tree.Neg(inner))),)) | tree.Pow(
            tree.Add((one, tree.Neg(inner))), Name() | tree.Add() | Index() | tree.Num()
        ) if one == ONE:
            yield inner, PROBABILITY
        case Call("gamma" | "beta", args):
            yield from ((arg, POSITIVE) for arg in args if not letters.is_size_like(variable_name(arg) or ""))


def learn_partitions(facts: Facts, steps: Sequence[Step]) -> None:
    asks = [part for part in _parts(facts) if isinstance(part, Ask)]
    together = {frozenset(pair) for ask in asks for pair in combinations(tree.names_in(ask), 2)}
    events = {atom.text for ask in asks for atom in atoms(ask.targets + ask.given) if isinstance(atom, Name)}
    by_lower_case = {name.lower(): name for name in events}
    groups = [
        tuple(by_lower_case[word] for word in pair) for pair in _OPPOSITES if {*pair} <= by_lower_case.keys()
    ]
    groups = [*_cases_summed_over(facts), *_shares_of_one(steps), *groups]
    groups = [
        group for group in groups if not any(frozenset(pair) in together for pair in combinations(group, 2))
    ]
    if cues.EXCLUSION.search(facts.prose):
        unions = [
            tree.names_in(part)
            for ask in asks
            for part in tree.walk(ask)
            if isinstance(part, tree.Or) and all(isinstance(x, Name) for x in part.operands)
        ]
        groups += [(*union, f"none of {' '.join(union)}") for union in unions]
    for group in sorted(groups, key=len, reverse=True):
        if not any({*group} & {*other} for other in facts.partitions):
            facts.partitions.append(group)


def _cases_summed_over(facts: Facts) -> Iterator[tuple[str, ...]]:
    """The A, B and C of P(E | A) P(A) + P(E | B) P(B) + P(E | C) P(C)."""
    for part in _parts(facts):
        cases = []
        for term in part.terms if isinstance(part, tree.Add) else ():
            asks = [factor for factor in factors_of(term) if isinstance(factor, Ask)]
            shared = [
                a.targets[0] for a in asks for b in asks if len(a.targets) == 1 and a.targets[0] in b.given
            ]
            cases += [case.text for case in shared[:1] if isinstance(case, Name)]
        if isinstance(part, tree.Add) and len({*cases}) == len(part.terms):
            yield tuple(cases)


def _shares_of_one(steps: Sequence[Step]) -> Iterator[tuple[str, ...]]:
    """Events whose stated probabilities, one after another, add up to 1."""
    stated: dict[str, Fraction] = {}
    for step in steps:
        value = rational(step.sides[-1][0]) if step.sides[-1] else None
        match step.left:
            case Ask("P" | "p", (Name(name),), ()) if value is not None:
                stated.setdefault(name, value)
    names = tuple(stated)
    runs = (names[start:end] for start in range(len(names)) for end in range(start + 2, start + 13))
    yield from (run for run in runs if len(run) > 1 and sum(map(stated.__getitem__, run)) == 1)
