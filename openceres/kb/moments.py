"""The times that people give to --as-of and --since. All are in UTC."""

import re
from datetime import date, datetime, time, timedelta

from openceres.errors import InputError
from openceres.store.base import as_utc, utc_now

_AGO = re.compile(r"(\d{1,4}) ?(m|min|minute|h|hour|d|day|w|week)s?(?: ago)?")
_SPANS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def start_of(given: str | date) -> datetime:
    """Also takes `yesterday`, and spans such as `12h` or `7 days ago`."""
    text = " ".join(str(given).lower().split())
    if text in _DAYS_AGO:
        given = utc_now().date() - timedelta(days=_DAYS_AGO[text])
    elif ago := _AGO.fullmatch(text):
        given = utc_now() - int(ago[1]) * _SPANS[ago[2][0]]
    return _moment(given, time.min, "yesterday, 12h, 7d, ")


def end_of(given: str | date) -> datetime:
    return _moment(given, time.max)


def _moment(given: str | date, time_of_a_day: time, other_forms: str = "") -> datetime:
    if isinstance(given, str):
        text = given.strip().upper().removesuffix(" UTC")
        try:
            given = date.fromisoformat(text) if len(text) <= len("YYYY-MM-DD") else datetime.fromisoformat(text)
        except ValueError:
            forms = f"{other_forms}2025-06-30 or 2025-06-30T18:00:00Z"
            raise InputError(f"{given!r} is not a date. Write it as {forms}.") from None
    return as_utc(given) if isinstance(given, datetime) else datetime.combine(given, time_of_a_day)
