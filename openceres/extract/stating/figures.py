"""The amount that a price's text gives."""

import re

from openceres.page.currencies import currency_codes, is_currency
from openceres.page.magnitudes import IN_MYRIADS, may_scale

_AMOUNT = re.compile(rf"{IN_MYRIADS.pattern}|" r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*(?:[.,]\s?[-–—]{1,2}|:-)?")
_WORD_BEFORE = re.compile(r"(?:(?<![^\W\d_])[A-Z]{0,3} ?[^\w\s(:/*~+,-]|[^\W\d_]{1,4}\.?) ?$")
_WORD_AFTER = re.compile(r" ?(?:[^\w\s]|[円元원]|[^\W\d_]{1,7})")
_SCALE = re.compile(r" ?([^\W\d_]{1,10})(?![\w/])\.?")


def price_in(text: str) -> str:
    """Without the words around it. A text without a figure, or with nothing but zeros, gives none."""
    amounts = _amounts(text)
    return amounts[0] if len(amounts) == 1 else text if re.search("[1-9]", text) else ""


def _amounts(text: str) -> list[str]:
    """The sums of money in a text, other than nothing."""
    found, free = [], 0
    for figure in _AMOUNT.finditer(text):
        start, end = figure.span()
        if (scale := _SCALE.match(text, end)) and may_scale(scale[1]):
            end = scale.end()
        before, after = _WORD_BEFORE.search(text, free, start), _WORD_AFTER.match(text, end)
        if before and is_currency(before[0].replace(" ", "")):
            start = before.start()
            end = after.end() if after and after[0].strip() in currency_codes() else end
        elif after and is_currency(after[0].strip()):
            end = after.end()
        else:
            continue
        free = end
        if figure[0].strip("0.,-"):
            found.append(text[start:end].strip())
    return list(dict.fromkeys(found))
