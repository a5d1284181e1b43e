"""Reads a text that is one whole quantity: a number, perhaps with a unit."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from openceres.page.currencies import currency_codes, decimals_of, is_currency, usual_mark
from openceres.page.locales import Conventions, word_key
from openceres.page.magnitudes import IN_MYRIADS, from_myriads, may_scale, split_magnitude
from openceres.page.numerals import Numeral, exactly, read_numeral
from openceres.page.text import match_key
from openceres.page.vocabulary import word_lists


class Quantity(NamedTuple):
    """`unit` is spelled as on the page. `mark` is the decimal mark by which to read a numeral that has two readings."""

    numeral: Numeral
    unit: str | None = None
    mark: str | None = None


_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[^\d\s.,+-]{1,4}\.?)? ?(?P<inner_sign>-?)"
    r"(?P<digits>\d+(?:[.,' ٫]\d+)*|\.\d+)(?:[.,/]--?)?(?P<gap> ?)(?P<after>\D*|[kcm]?m[23])"
)
_POWER = re.compile(
    r"(?:(?P<sign>-?)(?P<digits>\d(?:[.,]\d+)?) ?[×x·*] ?)?10(?:\^(?P<plain>-?\d\d?)|(?P<raised>⁻?[⁰¹²³⁴-⁹]{1,2}))"
    r"(?P<after>(?: \D+)?)"
)
_OPENS_WITH_FIGURE = re.compile(r"-?[\d¼-¾⅐-⅞]")
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+[eE][+-]?|e[+-])\d\d?")
_FRACTION = re.compile(
    r"(?:(?P<whole>\d+) ?)??(?:(?P<glyph>[¼-¾⅐-⅞])|\b(?P<top>\d\d?)[/⁄](?P<bottom>[2348]|16))(?P<after>\D*)"
)
_SCORE = re.compile(r"(\d{1,3}(?:[.,]\d\d?)?) ?(/|[^\d/]{1,8}?) ?(5|10|20|100)(?:[.,]0)?(?: [^\W\d]+)?")
_TWO_UNITS = re.compile(r"(\d{1,3}) ?(\D{1,8}?),? ?(\d\d?(?:\.\d)?) ?(\D{1,8})")
# A larger unit, a smaller one, and how many of that it holds.
_UNIT_PAIRS = (
    ("ft|feet|foot|'|′", "in|inch|inches|\"|''|″|”", 12),
    ("lb|lbs", "oz", 16),
    ("h|hr|hrs|hour|hours|std|ч|時間|小时|시간", "m|min|mins|minute|minutes|мин|分|分钟|분", 60),
    ("m|min|mins|minutes", "s|sec|secs|seconds", 60),
)
_DURATION = re.compile(r"P(?:0Y)?(?:0M)?(?:(\d+)D)?T(?=\d)(?:(\d+(?:\.\d+)?)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_POWER_OF_UNIT = re.compile(r"^(?:sq|cu|square|cubic) |(?<=\w)[23]$")
_PER_MEASURE = re.compile(r"(?:/ ?|per )[^\W\d]+\.?")
_IP_ADDRESS = re.compile(r"(?:[12]?\d\d?\.){3}[12]\d\d")
# Before a plain number, these are more often names than currencies: RS 232, AMD 5600, TOP 10.
_ALSO_NAMES = frozenset("RS FR FT Ft RP KR TL KN ALL AMD ARM CUP GEL MAD PEN PHP SOS TOP".split())  # noqa: SIM905
_UNIT_SYMBOLS = frozenset("lbs mins hrs mah ah wh mp dpi rpm fps db ps nm kbps mbps kv ω lm bhp".split())  # noqa: SIM905
_COUNTED = frozenset({"pages", "pp", "episodes", "votes", "reviews", "servings", "students", "stars", "points"})
_NOT_UNITS = frozenset({"am", "pm", "uhr", "bc", "bce", "ad", "ce", "st", "nd", "rd", "th", "and", "or", "of", "to"})
# These write every noun with a capital, so a capital there does not mark a name.
_CAPITALISING = ("de", "lb", "gsw")


def read_quantity(text: str, conventions: Conventions, is_price: bool = False) -> Quantity | None:
    """`text` has ASCII digits. `is_price` tells that its label calls it money."""
    if not text.isascii() and (myriads := IN_MYRIADS.search(text)):
        total = from_myriads(myriads[0].strip())
        rest = read_quantity(f"{text[: myriads.start()]}2{text[myriads.end() :]}", conventions, is_price)
        return Quantity(exactly(total), rest.unit) if total and rest and rest.numeral.if_point == 2 else None
    if (match := _QUANTITY.fullmatch(text)) and (quantity := _plain(match, conventions, is_price)):
        return quantity
    if duration := _DURATION.fullmatch(text):
        days, hours, minutes, seconds = (Decimal(part) for part in duration.groups("0"))
        minutes += 60 * (hours + 24 * days)
        return Quantity(exactly(60 * minutes + seconds), "s") if seconds else Quantity(exactly(minutes), "min")
    if not _OPENS_WITH_FIGURE.match(text):
        return None
    if _SCIENTIFIC.fullmatch(text):
        return Quantity(exactly(Decimal(text)))
    return _score(text) or _power(text, conventions) or _fraction(text, conventions) or _two_units(text)


def _plain(match: re.Match[str], conventions: Conventions, is_price: bool) -> Quantity | None:
    digits, before, after = match["digits"], match["before"], _without_tax_note(match["after"].strip())
    if before and not (is_currency(before) or before == "%"):
        return None
    if before and before.isalpha():
        looks_like_money = is_price or re.search(r"[.,']\d\d", digits)
        if match["inner_sign"] or (before in _ALSO_NAMES and not looks_like_money):
            return None
    # 1.2k is a count, and 4K a name.
    is_count = not match["gap"] and (after == "k" or (after == "K" and not digits.isdigit()))
    currency = before if before != "%" else None
    magnitude, after = split_magnitude(after, conventions, currency, is_money=is_count or is_price)
    if before and after and _PER_MEASURE.fullmatch(after):
        after = f"{before}{'' if after[0] == '/' else ' '}{after}"
    elif after and not (after in currency_codes() if before else _is_unit(after, match, conventions, is_price)):
        return None
    unit = (after or before or "").rstrip(".") or None
    is_bare = unit is None and magnitude == 1 and not is_price
    if (is_bare and _is_identifier(digits, match["sign"], conventions)) or not (numeral := read_numeral(digits)):
        return None
    # On an English page, a bare 4,5 is more likely a list.
    if is_bare and numeral.mark == "," and conventions.decimal_mark == "." and re.fullmatch(r"\d+,\d+", digits):
        numeral = Numeral(None, numeral.if_comma)
    mark = conventions.decimal_mark
    if numeral.if_point != numeral.if_comma and magnitude == 1 and unit and is_currency(unit) and not is_bare:
        separator = "," if "," in digits else "."
        if decimals_of(unit) == 0:
            numeral = exactly(Decimal(digits.replace(separator, "")))
        mark = _mark_of_money(unit, separator, mark)
    factor = -magnitude if "-" in match.group("sign", "inner_sign") else magnitude
    return Quantity(numeral if factor == 1 else numeral.times(factor), unit, mark)


def _mark_of_money(currency: str, separator: str, in_language: str | None) -> str | None:
    """For an amount with three digits after its one separator. Few prices have three decimals, as fuel's do."""
    usual, other = usual_mark(currency), "," if separator == "." else "."
    if in_language == other or decimals_of(currency) == 3:
        return in_language
    # Dollars are also written with a decimal comma, and so only a comma within them tells.
    if usual == other and (separator == "," or in_language is None):
        return other
    return in_language if usual == separator else None


def _score(text: str) -> Quantity | None:
    """4.5/5 and 4.5 out of 5 stars."""
    match = _SCORE.fullmatch(text)
    if not match or not (match[2] == "/" or match[2].casefold() in word_lists("numbers")["out_of"]):
        return None
    numeral = read_numeral(match[1])
    return Quantity(numeral, f"/{match[3]}") if numeral and (numeral.if_point or 0) <= int(match[3]) else None


def _power(text: str, conventions: Conventions) -> Quantity | None:
    """10⁶ and 2.4 × 10²⁶ kg."""
    match = _POWER.fullmatch(text)
    rest = match and read_quantity("2" + match["after"], conventions)
    if not (match and rest and rest.numeral.if_point):
        return None
    exponent = int(unicodedata.normalize("NFKC", match["plain"] or match["raised"]).replace("−", "-"))
    number = Decimal((match["sign"] or "") + (match["digits"] or "1").replace(",", ".")).scaleb(exponent)
    return Quantity(exactly(number * rest.numeral.if_point / 2), rest.unit)


def _fraction(text: str, conventions: Conventions) -> Quantity | None:
    """1½ and 1 1/2 cups. A bare 1/2 may be a date or a position."""
    match = _FRACTION.fullmatch(text)
    rest = match and read_quantity("2" + match["after"], conventions)
    if not (match and rest and rest.numeral.if_point == 2 and (match["glyph"] or match["whole"] or rest.unit)):
        return None
    spelled = unicodedata.normalize("NFKC", match["glyph"] or f"{match['top']}⁄{match['bottom']}")
    top, bottom = map(Decimal, spelled.split("⁄"))
    return Quantity(exactly(int(match["whole"] or 0) + top / bottom), rest.unit) if top < bottom else None


def _two_units(text: str) -> Quantity | None:
    """6 ft 5 in and 1 h 30 min, in the smaller unit."""
    if match := _TWO_UNITS.fullmatch(text):
        for large, small, factor in _UNIT_PAIRS:
            if re.fullmatch(large, match[2].lower().rstrip(".")) and re.fullmatch(small, match[4].lower().rstrip(".")):
                return Quantity(exactly(int(match[1]) * factor + Decimal(match[3])), match[4].rstrip("."))
    return None


@lru_cache(maxsize=4096)
def _without_tax_note(after: str) -> str:
    currency, _, note = after.partition(" ")
    if note and is_currency(currency):
        return currency if match_key(note) in _tax_notes() else after
    return "" if after and match_key(after) in _tax_notes() else after


@cache
def _tax_notes() -> frozenset[str]:
    return frozenset(map(match_key, word_lists("numbers")["tax_notes"]))


def _is_identifier(digits: str, sign: str, conventions: Conventions) -> bool:
    """ISBNs, phone numbers and the like. People write a quantity of that size with separators."""
    if digits.isdigit():
        return len(digits) >= (6 if sign == "+" else 8)
    if digits.replace(" ", "").isdecimal():
        return (
            sign == "+" or not conventions.groups_with_spaces or re.fullmatch(r"\d{3}( \d{3}){2,}", digits) is not None
        )
    return _IP_ADDRESS.fullmatch(digits) is not None


def _is_unit(text: str, quantity: re.Match[str], conventions: Conventions, is_price: bool) -> bool:
    key = word_key(text)
    if key in _NOT_UNITS or key in conventions.months or key == "月":
        return False
    if (key in conventions.date_words or text == "s") and re.fullmatch(r"(?:1\d|20)\d\d", quantity["digits"]):
        return False  # 2010年, 1990s
    if len(text) == 1 and text.isascii() and text.isalpha():
        # 4K, 3D and 221B are names.
        return text in ("mglshWVLA" if quantity["gap"] else "mglhWVL")
    if is_known_unit(text, conventions):
        return True
    # Any other word names what is counted, unless it may make the number another.
    if is_price or may_scale(text) or not _is_one_word(key):
        return False
    if not quantity["gap"]:
        return len(text) <= 3 and unicodedata.east_asian_width(text[0]) == "W"
    if not text[0].isupper():
        return True
    # 320 Seiten is a count, but 10115 Berlin is an address.
    return conventions.language in _CAPITALISING and text[1:].islower() and not re.match(r"\d{4}", quantity["digits"])


def _is_one_word(text: str) -> bool:
    return text.isalpha() or (" " not in text and all(unicodedata.category(own)[0] in "LM" for own in text))


@lru_cache(maxsize=4096)
def is_known_unit(text: str, conventions: Conventions) -> bool:
    return all(_is_simple_unit(part, conventions) for part in text.removeprefix("/").split("/", 1))


def _is_simple_unit(text: str, conventions: Conventions) -> bool:
    key = _POWER_OF_UNIT.sub("", word_key(text))
    return (
        word_key(text) in conventions.units
        or key in conventions.units
        or key in _UNIT_SYMBOLS
        or key in _COUNTED
        or text == "月"
        or is_currency(text)
    )
