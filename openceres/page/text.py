"""Comparing strings the way a reader would."""

import re
import unicodedata

COLONS = ":：﹕꞉"
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def match_key(text: str) -> str:
    """The text without case, spaces or punctuation. Text made of nothing else keeps its symbols."""
    if text.isascii():
        folded = text.lower()
        return _NOT_ALPHANUMERIC.sub("", folded) or "".join(folded.split())
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Combining marks are vowels in Indic scripts and Thai, so they stay.
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LMN") or "".join(folded.split())


def strip_colon(label: str) -> str:
    return label.rstrip(COLONS + " ")
