"""Whatever the formulas say, only verdicts and refusals come out."""

import re
from contextlib import suppress
from random import Random

import pytest
from checker.labelled import documents

import symbayes
from symbayes.checker import correcting

TOKEN = re.compile(r"\\[a-zA-Z]+|\w+|[-+=<>|,^_~]")


def scrambled(seed):
    """A derivation with a few of its symbols swapped for others in it."""
    random = Random(seed)
    text = random.choice(documents("homework") + documents("proofs") + documents("elsewhere")).text[:900]
    for _ in range(random.randint(1, 6)):
        tokens = list(TOKEN.finditer(text))
        old, new = random.choice(tokens), random.choice(tokens)
        text = text[: old.start()] + random.choice([new[0], new[0], "", "0"]) + text[old.end() :]
    return text + "\n"


@pytest.mark.parametrize("seed", range(25))
def test_a_scrambled_derivation_gives_verdicts_or_a_refusal(seed, monkeypatch):
    monkeypatch.setattr(correcting, "corrected", lambda *_: None)
    with suppress(symbayes.SymbayesError):
        report = symbayes.check(scrambled(seed))
        assert report.status in (0, 1, 3)
        assert f"{len(report.steps)} step" in report.render(verbose=True)
