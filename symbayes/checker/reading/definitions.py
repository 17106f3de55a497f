"""An author's own commands: \\newcommand, \\def, \\let, \\DeclareMathOperator, \\DeclarePairedDelimiter."""

import re

from symbayes.written.commands import NAMES, SIGNS
from symbayes.written.macros import Macro

DEFINERS = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|[gex]?def|let"
    r"|DeclareMathOperator|DeclarePairedDelimiter)(?![A-Za-z])\*?"
)
_HEAD = re.compile(
    rf"""(?P<definer>{DEFINERS}) \s* (?:\{{\s*\\(?P<braced>[A-Za-z@]+|.)\s*\}} | \\(?P<bare>[A-Za-z@]+|.)) \s*
    (?:\[\s*(?P<count>\d)\s*\]\s*)? (?:\[(?P<default>[^\]\n]*)\]\s*)? (?P<parameters>(?:\#\d\s*)*) =?\s*""",
    re.VERBOSE,
)
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_LONGEST_BODY = 5_000


def define(text: str, start: int, macros: dict[str, Macro]) -> int:
    """Add the definition that begins at `start`, and say where it ends."""
    head = _HEAD.match(text, start)
    if head is None:
        return start + 1
    name, definer = head["braced"] or head["bare"], head["definer"]
    body, end = argument_at(text, head.end())
    if "Paired" in definer:
        closing, end = argument_at(text, end)
        macros[name] = Macro(1, rf"\left{body} #1 \right{closing}")
    elif "Operator" in definer:
        macros[name] = Macro(0, rf"\operatorname{{{body}}}")
    elif definer == "\\let":
        if body != "\\relax" and not (name in NAMES and (body[1:] in NAMES or body[1:] in macros)):
            macros[name] = macros.get(body[1:], Macro(0, body))
    elif not ("provide" in definer and name in macros) and not _restyles(name, body, macros):
        macros[name] = Macro(int(head["count"] or head["parameters"].count("#")), body, head["default"])
    return end


def _restyles(name: str, body: str, macros: dict[str, Macro]) -> bool:
    """After `\\let\\oldsum\\sum`, a new \\sum made from \\oldsum changes only its looks."""
    return any(macros.get(used) == Macro(0, f"\\{name}") for used in re.findall(r"\\([A-Za-z]+)", body)) and (
        name in NAMES or name in SIGNS or name in ("left", "right", "frac", "sqrt")
    )


def argument_at(text: str, start: int) -> tuple[str, int]:
    """A group without its braces, or one command or character; and where it ends."""
    first = _PIECE.match(text, start)
    if first is None or first[0] != "{":
        return (first[0], first.end()) if first else ("", start)
    depth = 0
    for brace in _BRACE.finditer(text, start, start + _LONGEST_BODY):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            return text[start + 1 : brace.start()], brace.end()
    return "", start + 1
