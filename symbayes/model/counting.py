"""Which sequences of draws go together, and what their length is called."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from symbayes.errors import InputError
from symbayes.expr.tree import Index, Name, Node, substitute, walk
from symbayes.model.structure import Variable


def indexed_by(node: Node, index: str) -> set[str]:
    """The names that take this index first: X in `X[i]` or `X[i, j]`."""
    return {
        part.base.text
        for part in walk(node)
        if isinstance(part, Index) and isinstance(part.base, Name) and part.indices[0] == Name(index)
    }


def with_separate_ranges(variables: Mapping[str, Variable], taken: Collection[str]) -> dict[str, Variable]:
    """Two samples may differ in size, so each gets a letter of its own unless something links them."""
    groups: list[tuple[str, set[str]]] = []
    for variable in variables.values():
        if variable.index is not None:
            members = {variable.name} | indexed_by(variable.distribution, variable.index)
            linked = [group for group in groups if group[0] == variable.index and group[1] & members]
            groups = [group for group in groups if group not in linked]
            groups.append((variable.index, members.union(*(names for _, names in linked))))
    letters = {letter for letter, _ in groups}
    spare = (
        name for name in (*"jlmrst", *(f"i{k}" for k in range(len(groups)))) if name not in {*taken, *letters}
    )
    result, used = dict(variables), set()
    for letter, members in groups:
        fresh = next(spare) if letter in used else letter
        used.add(letter)
        for name in members & variables.keys():
            if variables[name].index == letter:
                distribution = substitute(variables[name].distribution, {letter: Name(fresh)})
                result[name] = replace(variables[name], index=fresh, distribution=distribution)
    return result


def count_names(variables: Mapping[str, Variable], taken: Collection[str]) -> dict[str, str]:
    """The only sample has n draws and the only other sequence d; otherwise x has n_x."""
    parents = {parent for variable in variables.values() for parent in variable.parents}
    last = {variable.index: variable.name for variable in variables.values() if variable.index}
    samples = [index for index, name in last.items() if name not in parents] or list(last)
    others = [index for index in last if index not in samples]
    return {
        index: usual if len(kind) == 1 and usual not in taken else f"n_{last[index]}"
        for kind, usual in ((samples, "n"), (others, "d"))
        for index in kind
    }


def check_indices(variable: Variable, letters: Collection[str]) -> None:
    for part in walk(variable.distribution):
        for index in part.indices if isinstance(part, Index) else ():
            if isinstance(index, Name) and index.text in letters and index.text != variable.index:
                remedy = f"Write {variable.name}[{index.text}] ~ ... for one draw each, or use sum or dot."
                raise InputError(f"the index {index.text} has no range here", remedy, index.at)
