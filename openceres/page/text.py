"""Comparing strings the way a reader would."""

import re
import unicodedata
from functools import lru_cache

COLONS = ":：﹕꞉"

_NO_LETTER_OR_DIGIT = re.compile(r"\W")
_TELLING_SYMBOL = re.compile(r"([%‰#+±°<>≤≥$€£¥])")


class _Kept(dict[int, int | None]):
    """A table for `str.translate` that keeps the characters of some Unicode categories."""

    def __init__(self, categories: str, others: str = "") -> None:
        super().__init__({ord(other): ord(other) for other in others})
        self._categories = categories

    def __missing__(self, code: int) -> int | None:
        return self.setdefault(code, code if unicodedata.category(chr(code))[0] in self._categories else None)


# Combining marks are vowels in Indic scripts and Thai, so they stay.
_ALPHANUMERICS = _Kept("LMN")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_SHOWN = _Kept("LMNS", "%@")
_SHOWN.update(dict.fromkeys(map(ord, "|<>+~→▢☐")))


def match_key(text: str) -> str:
    """The text without case, spaces or punctuation. Text made of nothing else keeps its symbols."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Bytes are translated many times as fast as text, so they go first.
    kept = folded.encode(errors="surrogatepass").translate(None, _ASCII_MARKS).decode(errors="surrogatepass")
    if not kept.isascii():
        for other in set(_NO_LETTER_OR_DIGIT.findall(kept)):
            kept = kept if _ALPHANUMERICS[ord(other)] else kept.replace(other, "")
    return kept or "".join(folded.split())


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """As `match_key`, but with the symbols that make another label of it, as in FG% and C#."""
    parts = _TELLING_SYMBOL.split(unicodedata.normalize("NFKC", label).casefold())
    key = "".join(part if position % 2 else part.translate(_ALPHANUMERICS) for position, part in enumerate(parts))
    return key or match_key(label)


def strip_colon(label: str) -> str:
    return label.rstrip(COLONS + " ")


@lru_cache(maxsize=65536)
def shown_key(text: str) -> str:
    """Without case, spaces and punctuation, which people retype differently. Unlike `match_key` it keeps $ and ★."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_SHOWN)
