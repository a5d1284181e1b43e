"""What kind of value a cell's text is."""

import re
from functools import lru_cache

from openceres.page.currencies import is_currency
from openceres.page.values import read_value

ARROW = re.compile("→|⇒|->|=>")
CHANGE = re.compile(rf"\S ?(?:{ARROW.pattern}) ?\S")

_FIGURE = r"\d(?:[\d.,'’ ]*\d)?"
_BESIDE_FIGURE = re.compile(rf"([^\d\s(:~+-]{{1,5}})? ?{_FIGURE}(?:[.,]-+)? ?([^\d\s/(（),*-]{{1,5}})?")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LONGEST_PRICE = 48


@lru_cache(maxsize=16384)
def is_money(text: str) -> bool:
    """A short text with an amount of money in it, such as `From $12 a month`."""
    if len(text) > _LONGEST_PRICE:
        return False
    return any(is_currency(sign) for found in _BESIDE_FIGURE.findall(text) for sign in found if sign)


@lru_cache(maxsize=16384)
def is_amount(text: str) -> bool:
    """One number with its unit or currency, and nothing else."""
    found = _BESIDE_FIGURE.fullmatch(text)
    signs = [sign for sign in found.groups() if sign] if found else []
    return (bool(signs) and all(map(is_currency, signs))) or read_value(text, None).unit is not None


@lru_cache(maxsize=16384)
def is_date(text: str, language: str | None) -> bool:
    reading = read_value(text, language) if len(text) < 40 and _YEAR.search(text) else None
    return reading is not None and bool(reading.date or reading.dates)
