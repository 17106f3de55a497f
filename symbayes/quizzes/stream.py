"""Random numbers that depend on a name alone, and so never change with Python or a library."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


class Stream:
    """`Stream(seed, student) / "n"` is the stream called n within that student's."""

    def __init__(self, *names: str | int) -> None:
        self._key = b"".join(map(_encoded, names))
        self._used = 0

    def __truediv__(self, name: str | int) -> Stream:
        inner = Stream()
        inner._key = self._key + _encoded(name)
        return inner

    def below(self, count: int) -> int:
        """One of 0 to count - 1. With 256 bits to reduce, the bias is too small to matter."""
        self._used += 1
        return int.from_bytes(blake2b(b"%b#%d" % (self._key, self._used), digest_size=32).digest()) % count

    def uniform(self) -> float:
        """Strictly between 0 and 1."""
        return (self.below(2**52) + 0.5) / 2**52

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def several(self, items: Sequence[T], count: int) -> list[T]:
        """Up to `count` of the items, in a random order."""
        rest = list(items)
        return [rest.pop(self.below(len(rest))) for _ in range(min(count, len(rest)))]


def _encoded(name: str | int) -> bytes:
    # Lengths keep ("1", "23") apart from ("12", "3").
    return f"{len(str(name))}:{name}".encode(errors="surrogatepass")
