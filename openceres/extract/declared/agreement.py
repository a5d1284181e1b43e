"""Whether a shown text and a declared value say the same."""

import re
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


def agree(relation: str | None, shown: str, declared: str, language: str | None = None) -> bool:
    if relation in _MEASURED:
        return len(shown) < 60 and _is_same_figure(shown, declared, relation == "ratingValue")
    if relation == "image":
        return picture_name(shown) == picture_name(declared)
    one, other = _key(shown), _key(declared)
    if one == other:
        return True
    if relation == "availability":
        return stock_term(shown, language) == stock_term(declared) is not None
    if relation == "description":
        # Markup cuts a description short, or gives all of one whose first paragraph is shown.
        return min(len(one), len(other)) >= _OPENING // 2 and (one[:_OPENING] in other or other[:_OPENING] in one)
    if relation == "telephone":
        return len(one) >= 7 and one[-7:] == other[-7:]
    if relation == "address":
        words = set(_WORD.findall(declared.casefold()))
        return len(shown) < 200 and 3 * len(words.intersection(_WORD.findall(shown.casefold()))) >= 2 * len(words) > 4
    return relation not in IDENTIFIERS and declared[:1] in "P0123456789" and _is_same_reading(shown, declared, language)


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
