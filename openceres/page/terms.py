"""The standard reading of a value from a closed set: yes or no, in stock or not."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from openceres.page.vocabulary import word_lists

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_LONGEST = 80
_SEPARATORS = re.compile(r"[\s.,;:!¡()（）。、_/\-–—\ufe0f]+")
_REMARK = re.compile(r"\(.*\)$")
# Scripts from Thai onwards put no spaces between words.
_UNSPACED = "\u0e00"


class Term(NamedTuple):
    """A term that is not `sure` needs the support of its slot: "Not available" may be a weight, and "NO" a country."""

    name: str
    sure: bool = False


@lru_cache(maxsize=4096)
def read_term(text: str, language: str | None = None) -> Term | None:
    if len(text) > _LONGEST or text.endswith("?"):
        return None
    if truth := _truths().get(_words(_REMARK.sub("", text))):
        is_foreign = text.lower() != "no" and (language or "en").lower().startswith("en")
        return Term(truth, sure=not (len(text) == 2 and text.isascii() and (text.isupper() or is_foreign)))
    words = _words(text)
    if not (phrase := _phrases("in_stock", "sold_out", "available", "unavailable").search(words)):
        return None
    if _phrases("sold_out").search(words):
        # "Almost sold out" and "In stock online, sold out in Leeds" say neither.
        rest = _phrases("sold_out").sub("", words)
        is_mixed = _phrases("in_stock").search(rest) and not _phrases("promises", "negations").search(rest)
        return None if is_mixed or _phrases("almost").search(rest) else Term(OUT_OF_STOCK, sure=True)
    if _phrases("unavailable").search(words):
        return Term(OUT_OF_STOCK)
    sure = _phrases("in_stock").search(words) is not None
    # Only nearby words turn the phrase round. "In stock, no delivery fee" is in stock.
    before, after = words[: phrase.end()].split()[-5:], words[phrase.end() :].split()
    near = " ".join(before + after if len(after) == 1 else before)
    if _phrases("negations").search(near):
        return Term(OUT_OF_STOCK, sure)
    is_promised = _phrases("promises").search(near) or after[:1] in (["on"], ["from"], ["ab"])
    return None if is_promised else Term(IN_STOCK, sure)


def _words(text: str) -> str:
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", text).casefold().replace("’", "'")).strip()


@cache
def _truths() -> dict[str, str]:
    return {_words(word): truth for truth, words in word_lists("terms").items() for word in words}


@cache
def _phrases(*lists: str) -> re.Pattern[str]:
    phrases = sorted((_words(phrase) for name in lists for phrase in word_lists("stock")[name]), key=len, reverse=True)
    spaced = "|".join(re.escape(phrase) for phrase in phrases if phrase < _UNSPACED)
    return re.compile("|".join([rf"(?<!\S)(?:{spaced})(?!\S)", *(phrase for phrase in phrases if phrase >= _UNSPACED)]))
