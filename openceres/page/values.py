"""The typed reading of a value: a number with its unit, or a date. A wrong reading is worse than none."""

import datetime
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from openceres.page.dates import read_date
from openceres.page.locales import Conventions, conventions_of, currency_codes, word_key


class Typed(NamedTuple):
    """`unit` is spelled as on the page."""

    number: float | None = None
    unit: str | None = None
    date: datetime.date | None = None


_UNTYPED = Typed()
_LONGEST = 64
_DIGIT = re.compile(r"\d")
_MARKS = str.maketrans({"−": "-", "–": "-", "’": "'", "％": "%", "，": ",", "．": ".", "／": "/", "٪": "%", "٬": "'"})
_REMARK = re.compile(r" ?[(（][^()（）]*[)）]$")
_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[^\d\s.,+-]{1,4}\.?)? ?(?P<inner_sign>-?)"
    r"(?P<digits>\d+(?:[.,' ٫]\d+)*|\.\d+)(?:[.,]--?)?(?P<gap> ?)(?P<after>\D*)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_IP_ADDRESS = re.compile(r"(?:[12]?\d\d?\.){3}[12]\d\d")
_CURRENCY_WORDS = frozenset({"kr", "rs", "rp", "rm", "fr", "zł", "kč", "ft", "lei", "руб", "円", "元", "원", "euro"})
_UNIT_SYMBOLS = frozenset({"lbs", "mins", "hrs", "mah", "mp", "dpi", "rpm", "fps", "db", "ps", "nm", "kbps", "mbps"})
_COUNTED = frozenset({"pages", "pp", "episodes", "votes", "reviews", "servings", "students", "stars", "points"})
_NOT_UNITS = frozenset({"am", "pm", "uhr", "bc", "bce", "ad", "ce", "st", "nd", "rd", "th", "and", "or", "of", "to"})
_MONEY_MAGNITUDES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
# These write every noun with a capital, so a capital there does not mark a name.
_CAPITALISING = ("de", "lb", "gsw")


def read_typed(text: str, language: str | None) -> Typed:
    """`language` is the page's tag, such as `de-CH`. The whole text must be the value, less a remark in brackets."""
    if len(text) > _LONGEST or not _DIGIT.search(text):
        return _UNTYPED
    return _read(text, language)


@lru_cache(maxsize=2**14)
def _read(text: str, language: str | None) -> Typed:
    if not text.isascii():
        text = _DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(_MARKS))
    text = _REMARK.sub("", " ".join(text.split()))
    conventions = conventions_of(language)
    if quantity := _QUANTITY.fullmatch(text):
        typed = _read_quantity(quantity, conventions)
        if typed is not _UNTYPED:
            return typed
    day = read_date(text, conventions)
    return Typed(date=day) if day else _UNTYPED


def _read_quantity(quantity: re.Match[str], conventions: Conventions) -> Typed:
    digits, before, after = quantity["digits"], quantity["before"], quantity["after"].strip()
    if before and not (_is_currency(before) or before == "%"):
        return _UNTYPED
    magnitude, after = _split_magnitude(after, conventions, is_money=bool(before))
    if after and not (after in currency_codes() if before else _is_unit(after, quantity, conventions)):
        return _UNTYPED
    unit = (after or before or "").rstrip(".") or None
    if unit is None and magnitude == 1 and _is_identifier(digits, quantity["sign"], conventions):
        return _UNTYPED
    decimal_mark = conventions.decimal_mark or ("." if before in ("$", "£", "¥") and "," in digits else None)
    number = _read_number(digits, decimal_mark, has_unit=unit is not None)
    if number is None:
        return _UNTYPED
    negative = "-" in (quantity["sign"], quantity["inner_sign"])
    return Typed(float((-number if negative else number) * magnitude), unit)


def _read_number(digits: str, decimal_mark: str | None, has_unit: bool) -> Decimal | None:
    """The marks speak for themselves, except in 1.234 and 1,234, which only the locale can settle."""
    whole, mark, fraction = digits, "", ""
    if last := re.fullmatch(r"(.*)([.,٫])(\d+)", digits):
        could_group = _GROUPED.fullmatch(digits) is not None
        if could_group and last[1].isdigit() and decimal_mark is None:
            return None
        if not could_group or (last[1].isdigit() and last[2] == decimal_mark):
            whole, mark, fraction = last.groups()
    if whole and not whole.isdigit() and (not _GROUPED.fullmatch(whole) or (mark and mark in whole)):
        return None
    if len(whole) > 1 and whole.startswith("0"):
        return None
    # On an English page, a bare 4,5 is more likely a list.
    if mark == "," and decimal_mark == "." and whole.isdigit() and not has_unit:
        return None
    return Decimal(re.sub(r"\D", "", whole) + "." + (fraction or "0"))


def _is_identifier(digits: str, sign: str, conventions: Conventions) -> bool:
    """ISBNs, phone numbers and the like. People write a quantity of that size with separators."""
    if digits.isdigit():
        return len(digits) >= (6 if sign == "+" else 8)
    if re.fullmatch(r"[\d ]+", digits):
        return (
            sign == "+" or not conventions.groups_with_spaces or re.fullmatch(r"\d{3}( \d{3}){2,}", digits) is not None
        )
    return _IP_ADDRESS.fullmatch(digits) is not None


def _split_magnitude(after: str, conventions: Conventions, is_money: bool) -> tuple[int, str]:
    """Takes million, Mio. or 万 off the front of what follows the digits."""
    word, _, rest = after.partition(" ")
    key = word_key(word)
    if size := conventions.magnitudes.get(key) or (is_money and _MONEY_MAGNITUDES.get(key)):
        return size, rest
    is_ideograph = after and unicodedata.east_asian_width(after[0]) == "W"
    if is_ideograph and word_key(after) not in conventions.units and (size := conventions.magnitudes.get(after[0])):
        return size, after[1:].strip()
    return 1, after


def _is_currency(text: str) -> bool:
    has_sign = any(unicodedata.category(character) == "Sc" for character in text)
    return (has_sign and len(text) <= 4) or text in currency_codes() or word_key(text) in _CURRENCY_WORDS


def _is_unit(text: str, quantity: re.Match[str], conventions: Conventions) -> bool:
    key = word_key(text)
    if key in _NOT_UNITS or key in conventions.months or key == "月":
        return False
    if re.fullmatch(r"(?:1\d|20)\d\d", quantity["digits"]) and (key in conventions.date_words or text == "s"):
        return False  # 2010年, 1990s
    if len(text) == 1 and text.isascii() and text.isalpha():
        # 4K, 3D and 221B are names.
        return text in ("mglshWVLA" if quantity["gap"] else "mglhWVL")
    if all(_is_known_unit(part, conventions) for part in text.split("/", 1)):
        return True
    if not all(unicodedata.category(character)[0] in "LM" for character in key):
        return False
    if not quantity["gap"]:
        return len(text) <= 3 and unicodedata.east_asian_width(text[0]) == "W"
    if not text[0].isupper():
        return True
    # 320 Seiten is a count, but 10115 Berlin is an address.
    return conventions.language in _CAPITALISING and text[1:].islower() and not re.match(r"\d{4}", quantity["digits"])


def _is_known_unit(text: str, conventions: Conventions) -> bool:
    key = word_key(text)
    return key in conventions.units or key in _UNIT_SYMBOLS or key in _COUNTED or _is_currency(text)
