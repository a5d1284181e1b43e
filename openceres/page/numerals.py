"""Digits with their separators, read under each decimal mark."""

import re
from decimal import Decimal
from typing import NamedTuple

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_NO_DIGIT = re.compile(r"\D")
_LAST_MARK = re.compile(r"(.*)([.,٫])(\d+)")


class Numeral(NamedTuple):
    """The two readings differ in 1.234 and 1,234. Other numerals speak for themselves, and may show their `mark`."""

    if_point: Decimal | None
    if_comma: Decimal | None
    mark: str | None = None

    def times(self, factor: Decimal | int) -> "Numeral":
        point, comma, mark = self
        return Numeral(None if point is None else point * factor, None if comma is None else comma * factor, mark)


def exactly(number: Decimal) -> Numeral:
    return Numeral(number, number)


def read_numeral(digits: str) -> Numeral | None:
    last = _LAST_MARK.fullmatch(digits)
    if not last:
        return _joined(digits, "", None)
    whole, mark, fraction = last.groups()
    if not _GROUPED.fullmatch(digits):
        return None if mark in whole else _joined(whole, fraction, None if mark == "٫" else mark)
    grouped = Decimal(_NO_DIGIT.sub("", digits))
    if not whole.isdigit():
        return Numeral(grouped, grouped, "," if mark == "." else ".")
    return Numeral(grouped / 1000, grouped) if mark == "." else Numeral(grouped, grouped / 1000)


def _joined(whole: str, fraction: str, mark: str | None) -> Numeral | None:
    if (whole and not whole.isdigit() and not _GROUPED.fullmatch(whole)) or (len(whole) > 1 and whole[0] == "0"):
        return None
    number = Decimal(_NO_DIGIT.sub("", whole) + "." + (fraction or "0"))
    return Numeral(number, number, mark)
