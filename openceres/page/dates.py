"""Reads a text that is one whole date."""

import re
from datetime import date

from openceres.page.locales import WORD, Conventions, common_months

_TIME = re.compile(
    r"(?:t|,? (?:at |um |à |- )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
    r" ?(?:[ap]\.?m\.?|uhr)? ?(?:z|[a-z]{3,4}|[+-]\d\d:?\d\d)?$"
)
_ALL_NUMBERS = re.compile(r"\d+([./-]) ?\d+\1 ?\d+\.?")
_BUDDHIST_ERA = 543


def read_date(text: str, conventions: Conventions) -> date | None:
    """`text` has ASCII digits. A date needs its day, its month and all four digits of its year."""
    text = _TIME.sub("", text.casefold())
    numbers = re.findall(r"\d+", text)
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) <= 2]
    if len(years) != 1 or len(rest) != len(numbers) - 1 or len(rest) not in (1, 2):
        return None
    year = int(years[0])
    if conventions.language == "th" and year > 2400:
        year -= _BUDDHIST_ERA
    words = WORD.findall(text)
    if len(rest) == 1:
        month, day, earliest = _named_month(words, conventions), rest[0], 1000
    elif conventions.date_words.issuperset(words) and (words or _ALL_NUMBERS.fullmatch(text)):
        # The Persian and Islamic calendars are in their 1400s, and only a month's name tells them from ours.
        (month, day), earliest = _month_and_day(numbers, conventions), 1500
    else:
        return None
    try:
        return date(year, month, day) if earliest <= year <= 2200 else None
    except ValueError:
        return None


def _named_month(words: list[str], conventions: Conventions) -> int:
    """0 where the words are not one month, with perhaps a weekday and small words."""
    telling = [word for word in words if word not in conventions.date_words or word in conventions.months]
    if len(telling) == 2 and telling[0] in conventions.date_words:
        del telling[0]  # Spanish "mar" is Tuesday as well as March.
    name = " ".join(telling)
    return conventions.months.get(name) or (common_months().get(name, 0) if name else 0)


def _month_and_day(numbers: list[str], conventions: Conventions) -> tuple[int, int]:
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return second, third
    if len(numbers[2]) != 4:
        return 0, 0
    day_first = True if first > 12 or first == second else False if second > 12 else conventions.day_first
    if day_first is None:
        return 0, 0
    return (second, first) if day_first else (first, second)
