"""Sums that everyday speech reads otherwise than algebra does: die + die, and 100 + 10%."""

from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.tree import Name, Node, Num
from symbayes.model.structure import Model


def check_sums(model: Model, formula: Node) -> None:
    """Raises InputError, with both readings, for such a sum."""
    for part in tree.walk(formula):
        match part:
            case tree.Add((Name(name), Name(other), *_)) if name == other and name in model.variables:
                remedy = f"For two draws, give each a name of its own. For twice one draw, write 2 * {name}."
                raise InputError(f"{name} + {name} is ambiguous", remedy, part.at)
            case tree.Add((Num(amount), Num() | tree.Neg(Num()))) if amount > 1 and part.at:
                if part.at.text.endswith("%") and part.at.text.count("%") == 1:
                    remedy = "For a change by that share, multiply: 100 * (1 + 10%). To add, write 100 + 0.1."
                    raise InputError(f"{part.at.text} is ambiguous", remedy, part.at)
