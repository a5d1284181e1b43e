"""Comparing strings the way a reader would."""

import re
import unicodedata
from functools import lru_cache

COLONS = ":：﹕꞉"

_TELLING_SYMBOL = re.compile(r"([%‰#+±°<>≤≥$€£¥])")


class _Alphanumerics(dict[int, int | None]):
    """A table for `str.translate`. Combining marks are vowels in Indic scripts and Thai, so they stay."""

    def __missing__(self, code: int) -> int | None:
        return self.setdefault(code, code if unicodedata.category(chr(code))[0] in "LMN" else None)


_ALPHANUMERICS = _Alphanumerics()


def match_key(text: str) -> str:
    """The text without case, spaces or punctuation. Text made of nothing else keeps its symbols."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.translate(_ALPHANUMERICS) or "".join(folded.split())


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """As `match_key`, but with the symbols that make another label of it, as in FG% and C#."""
    parts = _TELLING_SYMBOL.split(unicodedata.normalize("NFKC", label).casefold())
    key = "".join(part if position % 2 else part.translate(_ALPHANUMERICS) for position, part in enumerate(parts))
    return key or match_key(label)


def strip_colon(label: str) -> str:
    return label.rstrip(COLONS + " ")
