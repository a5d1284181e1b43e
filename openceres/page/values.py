"""The typed reading of a value: a number with its unit, or a date. A wrong reading is worse than none."""

import datetime
import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from openceres.page.dates import Day, read_date
from openceres.page.locales import Conventions, conventions_of
from openceres.page.magnitudes import magnitude_of
from openceres.page.quantities import Quantity, read_quantity

# What a value shows of how its slot is written: the decimal mark, the order of a date, or that the slot holds codes
# (XJ-220) or digits padded with zeros (01234). In such a slot, `digits` (90210) and a `token` (16GB) are no numbers.
Clue = Literal["point", "comma", "day_first", "month_first", "code", "padded", "digits", "token"]


class Typed(NamedTuple):
    """`unit` is spelled as on the page."""

    number: float | None = None
    unit: str | None = None
    date: datetime.date | None = None


class Reading(NamedTuple):
    """A value on its own. `number` and `date` follow the page's language where the text can be read in two ways.

    Then `numbers` holds the readings with a decimal point and with a decimal comma, or `dates` those with the day and
    with the month first, for the other values of its slot to choose from.
    """

    number: float | None = None
    unit: str | None = None
    date: datetime.date | None = None
    clue: Clue | None = None
    numbers: tuple[float | None, float | None] | None = None
    dates: tuple[datetime.date, datetime.date] | None = None


NO_READING = Reading()
_LONGEST = 80
_NUMERIC = re.compile(r"[\d¼-¾⅐-⅞]")
_DIGIT = re.compile(r"\d")
_MARKS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "’": "'", "ʼ": "'", "％": "%", "，": ",", "．": ".", "／": "/", "٪": "%", "٬": "'"}
    | dict.fromkeys("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", "")
)
_FOOTNOTES = re.compile(r"(?: ?(?:\[\w{1,3}\]|[*†]))+$")
_REMARKS = re.compile(r" ?[(（]([^()（）]*)[)）](?: ?\([^()]*\))?$")
_CODE = re.compile(r"(?=.*\d)(?:[A-Z\d]+(?:[-/][A-Z\d]+)*|[A-Z]+ \d+[A-Z]*)")
_RANGE = re.compile(r"\d{1,4}-\d{1,4}")
_DAY = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}|(?:\d\d?\.? (?:de )?)?[^\W\d]{3,}\.? (?:\d\d?\w{0,2},? |de )?\d{4}")
UNSPACED_DAY = re.compile(r"(?:\d{4} ?[年년] ?)?\d\d? ?[月월] ?\d\d? ?[日일]")
_MARK_CLUES: dict[str | None, Clue] = {".": "point", ",": "comma"}


def read_typed(text: str, language: str | None) -> Typed:
    """`language` is the page's tag, such as `de-CH`. The whole text must be the value, less a remark in brackets."""
    number, unit, date, *_ = read_value(text, language)
    return Typed(number, None if number is None else unit, date)


def read_value(text: str, language: str | None, is_price: bool = False) -> Reading:
    if len(text) > _LONGEST or not _NUMERIC.search(text):
        return NO_READING
    return _read(text, language, is_price)


@lru_cache(maxsize=8192)
def day_in(text: str) -> str | None:
    """The part of a text such as `Posted on 3 May 2021` that is a date."""
    if _DIGIT.search(text):
        for day in (text, *_DAY.findall(text), *UNSPACED_DAY.findall(text)):
            if (reading := read_value(day, None)).date or reading.dates:
                return str(day)
    return None


@lru_cache(maxsize=2**14)
def _read(text: str, language: str | None, is_price: bool) -> Reading:
    if not text.isascii():
        text = _DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(_MARKS))
    text, remark = " ".join(text.split()), ""
    if text.endswith(("]", "*", "†")):
        text = _FOOTNOTES.sub("", text)
    if text.endswith((")", "）")) and (remarks := _REMARKS.search(text)):
        text, remark = text[: remarks.start()], remarks[1]
    conventions = conventions_of(language)
    if quantity := read_quantity(text, conventions, is_price):
        return _of_quantity(_with_remark(quantity, text, remark, conventions) if remark else quantity, text)
    if day := read_date(text, conventions):
        return _of_day(day, text, conventions)
    if text.isdigit():
        return Reading(clue="padded" if text[0] == "0" and len(text) > 2 else "digits")
    return Reading(clue="code") if _CODE.fullmatch(text) and not _RANGE.fullmatch(text) else NO_READING


def _with_remark(quantity: Quantity, text: str, remark: str, conventions: Conventions) -> Quantity:
    """$12 (million) is scaled by its remark, and 6 ft 5 in (1.96 m) is better told by it."""
    if magnitude := magnitude_of(remark, conventions):
        return quantity._replace(numeral=quantity.numeral.times(magnitude))
    restated = read_quantity(remark, conventions) if re.match(r"\d+ ?(?:f[te]|['′])\D*\d", text) else None
    return restated if restated and restated.unit in ("m", "cm") else quantity


def _of_quantity(quantity: Quantity, text: str) -> Reading:
    numeral, unit, mark = quantity
    if_point, if_comma = _float(numeral.if_point), _float(numeral.if_comma)
    if if_point == if_comma:
        shape: Clue | None = "digits" if text.isdigit() else "token" if text.replace("/", "").isalnum() else None
        return Reading(if_point, unit, clue=_MARK_CLUES.get(numeral.mark, shape))
    return Reading({".": if_point, ",": if_comma}.get(mark or ""), unit, numbers=(if_point, if_comma))


def _of_day(day: Day, text: str, conventions: Conventions) -> Reading:
    if day.if_day_first == day.if_month_first:
        clue: Clue | None = None if day.day_first is None else "day_first" if day.day_first else "month_first"
        return Reading(date=day.if_day_first, clue=clue)
    # Where the month comes first, dates are not written with full stops.
    is_month_first = conventions.day_first is False and not re.search(r"\d\. ?\d+\.", text)
    date = day.if_day_first if conventions.day_first else day.if_month_first if is_month_first else None
    return Reading(date=date, dates=(day.if_day_first, day.if_month_first))


def _float(number: Decimal | None) -> float | None:
    return None if number is None else float(number)
