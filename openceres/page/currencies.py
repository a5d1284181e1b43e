"""Currency signs, codes and names, and how amounts in them are written."""

import unicodedata
from functools import cache, lru_cache

from openceres.page.locales import word_key

_WORDS = frozenset(
    """kr rs rp rm fr zł kč lei kn tl đ vnđ đồng руб р грн лв 円 元 원 บาท euro euros dollars rupees""".split()  # noqa: SIM905
)
_WITHOUT_CENTS = frozenset("₫ đ vnđ đồng ¥ 円 ₩ 원 ₲ rp ft idr cop huf twd nt$".split())  # noqa: SIM905
_RUPEES = frozenset({"₹", "rs", "inr", "pkr", "npr", "৳", "bdt", "rupees"})
_WITH_POINT = _RUPEES | {"£", "usd", "gbp", "mxn", "aud"}
_WITH_COMMA = frozenset({"€", "eur", "r$", "brl", "zł", "kč"})


@cache
def currency_codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())


@lru_cache(maxsize=4096)
def is_currency(text: str) -> bool:
    has_sign = any(unicodedata.category(character) == "Sc" for character in text)
    # The forint's sign has a capital, unlike the foot's.
    is_word = word_key(text) in _WORDS or text.rstrip(".") == "Ft"
    return (has_sign and len(text) <= 4) or text in currency_codes() or is_word


def is_rupee(currency: str) -> bool:
    return word_key(currency) in _RUPEES


@lru_cache(maxsize=1024)
def decimals_of(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return 0 if word_key(currency) in _WITHOUT_CENTS else get_currency_precision(currency)


def usual_mark(currency: str) -> str | None:
    """The decimal mark that amounts have where the currency is at home."""
    key = word_key(currency)
    return "," if key in _WITH_COMMA else "." if key in _WITH_POINT or "$" in key else None
