"""Seeds. Whoever knows a quiz's seed can print its papers and their answers."""

import secrets
from hashlib import sha256

_LENGTH = 20
_PRACTICE = "practice-"


def secret_seed() -> str:
    return secrets.token_hex(_LENGTH // 2)


def practice_seed(seed: str) -> str:
    """The seed of a quiz's practice page, from which the quiz's own cannot be worked out."""
    if is_practice_seed(seed):
        return seed
    return _PRACTICE + sha256(seed.encode(errors="surrogatepass")).hexdigest()[:_LENGTH]


def is_practice_seed(seed: str) -> bool:
    return seed.startswith(_PRACTICE)
