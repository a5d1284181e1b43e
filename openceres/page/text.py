"""Comparing strings the way a reader would."""

import unicodedata

COLONS = ":：﹕꞉"


class _Alphanumerics(dict[int, int | None]):
    """A table for `str.translate`. Combining marks are vowels in Indic scripts and Thai, so they stay."""

    def __missing__(self, code: int) -> int | None:
        return self.setdefault(code, code if unicodedata.category(chr(code))[0] in "LMN" else None)


_ALPHANUMERICS = _Alphanumerics()


def match_key(text: str) -> str:
    """The text without case, spaces or punctuation. Text made of nothing else keeps its symbols."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.translate(_ALPHANUMERICS) or "".join(folded.split())


def strip_colon(label: str) -> str:
    return label.rstrip(COLONS + " ")
