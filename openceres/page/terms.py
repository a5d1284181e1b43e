"""The standard reading of a value from a closed set: yes or no, in stock or not."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from openceres.page.locales import conventions_of
from openceres.page.vocabulary import word_lists

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_LONGEST = 80
_OF_STOCK = ("in_stock", "sold_out", "available", "unavailable")
_SEPARATORS = re.compile(r"[\s.,;:!¡()（）。、_/\-–—\ufe0f]+")
_CLAUSES = re.compile(r"[,;!|()。、]|\s[-–—]\s|(?<=\w{4})\.\s")
_DAY = re.compile(r" ?\d{1,4} \d\d? \d{1,4}$| ?\d\d? \d\d?$")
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
    words = _words(text)
    if truth := _truths().get(_words(_REMARK.sub("", text)) if ")" in text else words):
        is_foreign = text.lower() != "no" and (language or "en").lower().startswith("en")
        return Term(truth, sure=not (len(text) == 2 and text.isascii() and (text.isupper() or is_foreign)))
    # A search for all the phrases is slow, and most values have no word that begins one.
    is_spaced = words.isascii() or max(words) < _UNSPACED
    if (is_spaced and _first_words().isdisjoint(words.split())) or not _phrases(*_OF_STOCK).search(words):
        return None
    told = [term for clause in _CLAUSES.split(text) if (term := _offer_in(_words(clause), language))]
    if _phrases("sold_out").search(words):
        # "Almost sold out" and "In stock online, sold out in Leeds" say neither.
        is_mixed = Term(IN_STOCK, sure=True) in told or _phrases("almost").search(_phrases("sold_out").sub("", words))
        return None if is_mixed else Term(OUT_OF_STOCK, sure=True)
    if _phrases("unavailable").search(words):
        return Term(OUT_OF_STOCK)
    if not told or (told[0].name == IN_STOCK and is_on_order(text)):
        return None
    return Term(told[0].name, any(term.sure for term in told))


def is_on_order(text: str) -> bool:
    return len(text) <= _LONGEST and _phrases("on_order").search(_words(text)) is not None


def _offer_in(clause: str, language: str | None) -> Term | None:
    """Only the words of its own clause turn a phrase round. "In stock, no delivery fee" is in stock."""
    clause = " ".join(_phrases("sold_out", "again").sub("", clause).split())
    if not (phrase := _phrases("in_stock", "available").search(clause)):
        return None
    sure = _phrases("in_stock").search(clause) is not None
    before, after = clause[: phrase.end()].split()[-6:], clause[phrase.end() :].strip()
    if _phrases("negations").search(" ".join([*before[-5:], after if " " not in after else ""])):
        return Term(OUT_OF_STOCK, sure)
    if _phrases("promises").search(" ".join(before)) or _phrases("promises").match(after):
        return Term(OUT_OF_STOCK, sure=True)
    if wait := _phrases("waits").match(after):
        rest, months = after[wait.end() :], conventions_of(language).months
        names_time = _DAY.match(rest) or _phrases("times").search(rest) or not months.keys().isdisjoint(rest.split())
        # "Available in 3 days" may be the time for delivery, and "Available on Amazon" is about another shop.
        if names_time or (not sure and wait[0] in ("on", "from", "ab")):
            return Term(OUT_OF_STOCK, sure) if names_time and sure else None
    return Term(IN_STOCK, sure)


def _words(text: str) -> str:
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", text).casefold().replace("’", "'")).strip()


@cache
def _truths() -> dict[str, str]:
    return {_words(word): truth for truth, words in word_lists("terms").items() for word in words}


@cache
def _first_words() -> frozenset[str]:
    return frozenset(_words(phrase).partition(" ")[0] for name in _OF_STOCK for phrase in word_lists("stock")[name])


@cache
def _phrases(*lists: str) -> re.Pattern[str]:
    phrases = sorted((_words(phrase) for name in lists for phrase in word_lists("stock")[name]), key=len, reverse=True)
    spaced = "|".join(re.escape(phrase) for phrase in phrases if phrase < _UNSPACED)
    return re.compile("|".join([rf"(?<!\S)(?:{spaced})(?!\S)", *(phrase for phrase in phrases if phrase >= _UNSPACED)]))
