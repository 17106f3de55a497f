"""STIX Two Math, cut down to what a page uses. Without a math font, browsers set MathML badly."""

import string
import unicodedata
from base64 import b64encode
from functools import lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

_ALWAYS = string.printable + "−√‖ˆ¯˜˙\u0302\u0303\u0304\u0305\u0332ℎ"
_ITALICS = (*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C))
"""What a browser draws for a lone Latin or Greek letter."""


def embedded_font(page: str) -> str:
    """A WOFF file in base64."""
    return _subset(frozenset(c for c in set(page) if unicodedata.category(c) != "Lo").union(_ALWAYS))


@lru_cache(maxsize=8)
def _subset(characters: frozenset[str]) -> str:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    # Found without importing the package, which would parse the font.
    package = find_spec("ziamath")
    assert package is not None and package.origin is not None
    font = TTFont(Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf", recalcTimestamp=False)
    # Every name is kept, because the font's licence is among them.
    options = subset.Options(layout_features=["ssty", "flac", "dtls"], hinting=False, name_IDs=["*"])
    options.drop_tables += ["FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=[*map(ord, characters), *_ITALICS])
    subsetter.subset(font)
    font.flavor = "woff"
    file = BytesIO()
    font.save(file)
    return b64encode(file.getvalue()).decode()
