"""What everyday speech reads otherwise than algebra does: die + die, 100 + 10%, 2-1/2 and P(D | T, T)."""

import re
from collections.abc import Sequence

from symbayes.errors import InputError
from symbayes.expr import tree
from symbayes.expr.plain import source
from symbayes.expr.tree import Name, Node, Num
from symbayes.model.structure import Model


def check_idioms(model: Model, formula: Node) -> None:
    """Raises InputError, with both readings, for such an idiom."""
    for part in tree.walk(formula):
        match part:
            case tree.Add((Name(name), Name(other), *_)) if name == other and name in model.variables:
                remedy = f"For two draws, give each a name of its own. For twice one draw, write 2 * {name}."
                raise InputError(f"{name} + {name} is ambiguous", remedy, part.at)
            case tree.Add((Num(amount), Num() | tree.Neg(Num()))) if amount > 1 and part.at:
                if part.at.text.endswith("%") and part.at.text.count("%") == 1:
                    remedy = "For a change by that share, multiply: 100 * (1 + 10%). To add, write 100 + 0.1."
                    raise InputError(f"{part.at.text} is ambiguous", remedy, part.at)
            case tree.Add((Num(), tree.Neg(tree.Div(Num(above), Num(below))))) if above < below and part.at:
                if re.fullmatch(r"(?!1-)\d+-\d/\d+", part.at.text):
                    mixed, difference = (part.at.text.replace("-", sign) for sign in (" ", " - "))
                    remedy = f"For a mixed number write {mixed}. To subtract, write {difference}."
                    raise InputError(f"{part.at.text} is ambiguous", remedy, part.at)
            case tree.Ask(head, targets, given):
                _check_repeats(model, given)
                if head == "P":
                    _check_repeats(model, targets)


def _check_repeats(model: Model, events: Sequence[Node]) -> None:
    for place, event in enumerate(events):
        names = [name for name in tree.names_in(event) if name in model.variables]
        if names and event in events[:place] and not model.variables[names[0]].index:
            remedy = (
                f"For repeated observations, declare {names[0]}[i] ~ ... and give {names[0]} = [..., ...]. "
                "For one, list it once."
            )
            raise InputError(f"{source(event)} is listed twice", remedy, event.at)
