"""Model-labelled derivations. A line ending in [[wrong]] is wrong; one with [[open]] may stay unsettled."""

import re
from pathlib import Path
from typing import NamedTuple

from symbayes.checker.judge import judge
from symbayes.checker.reading.read import read_document
from symbayes.errors import Source

FOLDER = Path(__file__).parent / "derivations"


class Labelled(NamedTuple):
    name: str
    text: str
    wrong: set[int]
    open: set[int]

    def verdicts(self):
        return judge(read_document(Source(self.name, self.text)))


def documents(file):
    found = []
    for block in (FOLDER / f"{file}.txt").read_text(encoding="utf-8").split("=== ")[1:]:
        name, text = block.split("\n", 1)
        lines = list(enumerate(text.split("\n"), 1))
        marked = ({number for number, line in lines if f"[[{mark}]]" in line} for mark in ("wrong", "open"))
        found.append(Labelled(name, re.sub(r" ?\[\[\w+\]\]", "", text), *marked))
    return found


def single_steps():
    lines = (line.split(" ", 1) for line in (FOLDER / "steps.txt").read_text(encoding="utf-8").splitlines())
    return [
        Labelled(f"{truth} {k}.tex", rf"\[ {step} \]", {1} if truth == "false" else set(), set())
        for k, (truth, step) in enumerate(lines, 1)
    ]
