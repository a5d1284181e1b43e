"""Whether a shown text and a declared value say the same."""

import re
from collections.abc import Callable
from functools import lru_cache

from openceres.page.pictures import picture_name
from openceres.page.relations import IDENTIFIERS, PRICES
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK, read_term
from openceres.page.text import match_key
from openceres.page.values import NO_READING, read_value

_MEASURED = PRICES | frozenset({"ratingValue", "ratingCount", "reviewCount"})
_FIGURE = re.compile(r"\d+(?:[.,']\d+| \d{3}(?!\d))*")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WORD = re.compile(r"\w+")
_TRUTHS = dict.fromkeys(("true", "limitedavailability", "instoreonly", "onlineonly"), IN_STOCK)
_TRUTHS |= dict.fromkeys(("false", "discontinued", "oos"), OUT_OF_STOCK)
_OPENING = 60

_key = lru_cache(maxsize=4096)(match_key)


def agreeing(relation: str | None, declared: str, language: str | None = None) -> Callable[[str], bool]:
    """A test of shown texts, of which a declared value meets many."""
    if relation in _MEASURED:
        return lambda shown: len(shown) < 60 and _is_same_figure(shown, declared, relation == "ratingValue")
    if relation == "image":
        name = picture_name(declared)
        return lambda shown: name in shown.lower() and picture_name(shown) == name
    key = _key(declared)
    if relation == "availability":
        term = stock_term(declared)
        return lambda shown: _key(shown) == key or (term is not None and stock_term(shown, language) == term)
    if relation == "description":
        return lambda shown: _open_alike(_key(shown), key)
    if relation == "telephone":
        return lambda shown: (own := _key(shown)) == key or (len(own) >= 7 and own[-7:] == key[-7:])
    if relation == "address":
        words = set(_WORD.findall(declared.casefold()))
        return lambda shown: _key(shown) == key or _has_most_of(words, shown)
    if relation not in IDENTIFIERS and declared[:1] in "P0123456789":
        return lambda shown: _key(shown) == key or _is_same_reading(shown, declared, language)
    return lambda shown: _key(shown) == key


def _open_alike(one: str, other: str) -> bool:
    """Markup cuts a description short, or gives all of one whose first paragraph is shown."""
    is_long = min(len(one), len(other)) >= _OPENING // 2
    return one == other or (is_long and (one[:_OPENING] in other or other[:_OPENING] in one))


def _has_most_of(words: set[str], shown: str) -> bool:
    return len(shown) < 200 and 3 * len(words.intersection(_WORD.findall(shown.casefold()))) >= 2 * len(words) > 4


def stock_term(text: str, language: str | None = None) -> str | None:
    term = read_term(text, language)
    return _TRUTHS.get(term.name, term.name) if term else _TRUTHS.get(text.lower())


@lru_cache(maxsize=4096)
def figures(text: str) -> frozenset[float]:
    """The readings of an amount or else of a text's first number, with either decimal mark."""
    reading = read_value(text, None, is_price=True)
    if reading.number is None and not reading.numbers and (found := _FIGURE.search(text)):
        reading = read_value(found[0], None, is_price=True)
    return frozenset(number for number in (reading.number, *(reading.numbers or ())) if number is not None)


def _is_same_figure(shown: str, declared: str, is_rounded: bool) -> bool:
    slack = 0.051 if is_rounded else 0.0051
    return any(abs(one - other) < slack for one in figures(shown) for other in figures(declared))


def _is_same_reading(shown: str, declared: str, language: str | None) -> bool:
    if (reading := read_value(shown, language)) is NO_READING:
        return False
    if _ISO_DAY.match(declared):
        return declared[:10] in map(str, (reading.date, *(reading.dates or ())))
    stated = read_value(declared, "en")
    if declared.startswith("P") and stated.number is not None:
        return reading.unit is not None and reading.number in (stated.number, stated.number / 60)
    is_same_unit = not (stated.unit and reading.unit) or stated.unit.lower()[0] == reading.unit.lower()[0]
    return stated.number is not None and stated.number == reading.number and is_same_unit
