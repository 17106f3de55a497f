"""How a name is spelt, and the parts that it is shown in."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"


def _greek_letter(name: str) -> str:
    case = "CAPITAL" if name.istitle() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


LETTERS = {name: _greek_letter(name) for name in f"{_LOWER} {_UPPER}".split()} | {"ell": "ℓ"}
"""Names that are shown as one character, and are LaTeX commands too."""

ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_LETTER = "|".join([*LETTERS, "[A-Za-z]"])
_LETTERED = re.compile(rf"({_LETTER})({'|'.join(ACCENTS)})?(\d*)((?:_[^\W_]+)*)")


@dataclass(frozen=True)
class Lettered:
    """A name built on one letter: `theta_hat_MAP`, `mu0`, `xbar`."""

    letter: str
    accent: str | None
    subscripts: tuple[str, ...]
    primes: int


@lru_cache(maxsize=4096)
def lettered(name: str) -> Lettered | None:
    """None for a name that is a word."""
    match = _LETTERED.fullmatch(name)
    if match is None or name in ("that", "what", "chat"):
        return None
    letter, accent, digits, suffixes = match.groups()
    parts = [part for part in (digits, *suffixes.split("_")) if part]
    accent = accent or next((part for part in parts if part in ACCENTS), None)
    subscripts = tuple(part for part in parts if part not in (accent, "prime"))
    return Lettered(letter, accent, subscripts, parts.count("prime"))
