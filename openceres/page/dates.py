"""Reads a text that is one whole date."""

import re
from datetime import date
from functools import cache
from typing import NamedTuple

from openceres.page.locales import WORD, Conventions, conventions_of
from openceres.page.vocabulary import word_lists

_TIME = re.compile(
    r"(?:t|,? (?:at |um |à |- )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
    r" ?(?:[ap]\.?m\.?|uhr)? ?(?:z|[a-z]{3,4}|[+-]\d\d:?\d\d)?$"
)
_ALL_NUMBERS = re.compile(r"\d+([./-]) ?\d+\1 ?\d+\.?")
_NUMBER = re.compile(r"\d+")
_BUDDHIST_ERA = 543
_THAI = re.compile("[\u0e00-\u0e7f]")
# The year before each era's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_ERA_YEAR = re.compile(f"^({'|'.join(_ERAS)}) ?(\\d{{1,3}})")
_MAY_HAVE_YEAR = re.compile(rf"\d{{4}}|{'|'.join(_ERAS)}")


class Day(NamedTuple):
    """The two readings differ in 04/03/2021. A date such as 25/03/2021 has one, and shows that `day_first` holds."""

    if_day_first: date
    if_month_first: date
    day_first: bool | None = None


def read_date(text: str, conventions: Conventions) -> Day | None:
    """`text` has ASCII digits. A date needs its day, its month and all four digits of its year."""
    if not _MAY_HAVE_YEAR.search(text):
        return None
    text = _TIME.sub("", text.casefold()) if ":" in text else text.casefold()
    if era := _ERA_YEAR.match(text):
        text = f"{_ERAS[era[1]] + int(era[2])}{text[era.end() :]}"
    numbers = _NUMBER.findall(text)
    if len(numbers) not in (2, 3):
        return None
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) <= 2]
    if len(years) != 1 or len(rest) != len(numbers) - 1:
        return None
    year = int(years[0])
    if year > 2400 and (conventions.language == "th" or _THAI.search(text)):
        year -= _BUDDHIST_ERA
        text, conventions = re.sub(r"พ\.ศ\.|วันที่", " ", text), conventions_of("th")
    words = WORD.findall(text)
    if len(rest) == 1:
        day = _date(year, _named_month(words, conventions), rest[0])
        return Day(day, day) if day else None
    # The Persian and Islamic calendars are in their 1400s, and only a month's name tells them from ours.
    if year < 1500 or not (conventions.date_words.issuperset(words) and (words or _ALL_NUMBERS.fullmatch(text))):
        return None
    month_first, day_first = _date(year, *rest), _date(year, *reversed(rest))
    if numbers[0] == years[0]:
        return Day(month_first, month_first) if month_first else None
    if numbers[2] != years[0]:
        return None
    if day_first and month_first:
        return Day(day_first, month_first)
    day = day_first or month_first
    return Day(day, day, day_first is not None) if day else None


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1000 <= year <= 2200 else None
    except ValueError:
        return None


def _named_month(words: list[str], conventions: Conventions) -> int:
    """0 where the words are not one month, with perhaps a weekday and small words."""
    telling = [word for word in words if word not in conventions.date_words or word in conventions.months]
    if len(telling) == 2 and telling[0] in conventions.date_words:
        del telling[0]  # Spanish "mar" is Tuesday as well as March.
    name = " ".join(telling).removeprefix("ב")  # Hebrew joins its "in" to the month.
    return conventions.months.get(name) or _common_months().get(name, 0)


@cache
def _common_months() -> dict[str, int]:
    return {name: int(month) for month, names in word_lists("months").items() for name in names}
