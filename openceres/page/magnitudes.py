"""Words that scale a number, such as million, lakh and 万."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache

from openceres.page.currencies import currency_codes, is_currency, is_rupee
from openceres.page.locales import Conventions, word_key
from openceres.page.vocabulary import word_lists

# Beside anything but money, these are as often units or names.
_OF_MONEY = {"k": 10**3, "m": 10**6, "mn": 10**6, "mm": 10**6} | dict.fromkeys(("b", "bn", "md", "mds", "mrd"), 10**9)
_OF_RUPEES = {"l": 10**5, "cr": 10**7}
_JOINED = re.compile(r"(k|K|M|Mds?|Mrd|bn)(\W|[A-Z]{3})")
_MYRIADS = dict.fromkeys("万萬만", 10**4) | dict.fromkeys("億亿억", 10**8) | dict.fromkeys("兆조", 10**12)
_WITHIN_MYRIAD = dict.fromkeys("百백", 100) | dict.fromkeys("千천", 1000)
_FIGURE = r"\d+(?:,\d{3})*(?:\.\d+)?"
_PART = re.compile(rf"({_FIGURE})?([{''.join(_WITHIN_MYRIAD)}])?([{''.join(_MYRIADS)}])?")
# 1億2,800万 and 2万800. A last 千 is no part where it begins a unit, as in 5千克.
IN_MYRIADS = re.compile(
    rf"(?:{_FIGURE}[百백千천]?(?:(?<=[千천])\d[百백])?[{''.join(_MYRIADS)}] ?)+(?:\d[千천])?(?:\d[百백])?(?:{_FIGURE})?"
)


def from_myriads(written: str) -> Decimal | None:
    """None for 3万5, which is 35,000 in China and 30,005 in Japan."""
    if re.search(r"\D\d$", written.replace(",", "0").replace(".", "0")):
        return None
    total = group = Decimal(0)
    for figure, small, large in _PART.findall(written):
        group += Decimal(figure.replace(",", "") or 0) * _WITHIN_MYRIAD.get(small, 1)
        if large:
            total, group = total + group * _MYRIADS[large], Decimal(0)
    return total + group


def magnitude_of(remark: str, conventions: Conventions) -> int | None:
    """The factor that a remark such as "million" or "in thousands" gives to the number before it."""
    word = word_key(remark).removeprefix("in ")
    return _size(word, conventions) or _size(word.removesuffix("s"), conventions)


@lru_cache(maxsize=4096)
def split_magnitude(after: str, conventions: Conventions, currency: str | None, is_money: bool) -> tuple[int, str]:
    """Takes million, Mio. or 千 off the front of what follows the digits. `currency` stands before them."""
    word, _, rest = after.partition(" ")
    key, currency = word_key(word), currency or (rest if is_currency(rest) else None)
    # Litres and metres may follow a price, and so count only after its currency.
    of_rupees = _OF_RUPEES.get(key) if (is_rupee(currency) if currency else is_money and key == "cr") else None
    if size := _size(key, conventions) or of_rupees or ((is_money or currency) and _OF_MONEY.get(key)):
        return size, rest
    if (joined := _JOINED.fullmatch(after)) and after not in currency_codes() and is_currency(joined[2]):
        return _OF_MONEY[joined[1].lower()], joined[2]
    is_ideograph = after and unicodedata.east_asian_width(after[0]) == "W"
    if is_ideograph and word_key(after) not in conventions.units and (size := conventions.magnitudes.get(after[0])):
        return size, after[1:].strip()
    return 1, after


def may_scale(word: str) -> bool:
    """Whether some language scales a number by this word, so that the number alone would be wrong."""
    return word_key(word) in _scaling_words()


def _size(word: str, conventions: Conventions) -> int | None:
    return conventions.magnitudes.get(word) or _everywhere().get(word)


@cache
def _everywhere() -> dict[str, int]:
    lists = word_lists("magnitudes")
    return {word: int(size) for size, words in lists.items() if size.isdecimal() for word in words}


@cache
def _scaling_words() -> frozenset[str]:
    return frozenset((*_everywhere(), *word_lists("magnitudes")["by_language"], *_OF_MONEY, *_OF_RUPEES))
