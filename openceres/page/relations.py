"""schema.org's name for what a label or a value plainly means, in any language."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from openceres.page.currencies import is_currency
from openceres.page.text import match_key
from openceres.page.values import read_value
from openceres.page.vocabulary import is_word, word_lists

# The values of these may be all digits, and are still no quantities.
IDENTIFIERS = frozenset({"sku", "gtin", "isbn", "mpn", "model", "productID", "postalCode", "telephone", "faxNumber"})
PRICE_OR_FORMER = frozenset({"price", "listPrice"})
PRICES = PRICE_OR_FORMER | {"highPrice", "memberPrice", "netPrice", "unitPrice", "installment"}

# A plural ending, a unit or a currency. A longer remark may change the meaning, as in "Price (per kg)".
_SMALL_REMARK = re.compile(r"\((?:e?s|en|[kmc]?[gm]|lbs?|oz|in|min|(?!NET)[A-Z]{3}|[^\w\s/%])\)")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_DIALLED = re.compile(r"\+[1-9]\d{0,2}[ -](?=(?:\D*\d){7})(?!(?:\d{3} )*\d{3}$)[\d ()-]{7,18}")
_SHORT_CODE = re.compile(r"(?=.*\d)(?![A-Z]?[a-z]+,? )\S{3,40}(?: \S{1,12}){0,3}|[A-Z]{2,}[A-Z_/-]*")
_HAS_YEAR = re.compile(r".{0,60}\d{4}.{0,60}|\d\d?[./-]\d\d?[./-]\d\d")
_PHONE = re.compile(r"(?:\D{0,20}\d){5}.*")
_NO_MONEY = frozenset({"weight", "height", "width", "depth", "duration", "numberOfPages", "ratingValue", "ratingCount"})
_SIGN_OR_WORD = re.compile(r"[^\W\d_]+|[^\w\s]")
# What a value must look like for its label to be believed: "Rating: PG-13" is no rating value.
_SHAPES = {
    **dict.fromkeys(("sku", "mpn", "isbn", "postalCode"), _SHORT_CODE),
    **dict.fromkeys(("datePublished", "dateModified", "birthDate"), _HAS_YEAR),
    **dict.fromkeys(("telephone", "faxNumber"), _PHONE),
    **dict.fromkeys(PRICES, re.compile(r"(?!.*\w{5} \d{4}$)\D{0,12}\d.{0,50}")),
    **dict.fromkeys(("ratingCount", "reviewCount", "numberOfPages"), re.compile(r"\(?\d[\d.,' ]*\D{0,20}")),
    "gtin": re.compile(r"\d[\d ,-]{7,}"),
    "ratingValue": re.compile(r"\d{1,3}(?:[.,]\d+)?(?![\d+]).{0,40}|[★☆⭐ ]+"),
    "url": re.compile(r"\S+[./]\S+"),
    "image": re.compile(r"\S+[./]\S+"),
}


@lru_cache(maxsize=4096)
def standard_relation(label: str) -> str | None:
    """By the label alone, such as `price` for "Prix :"."""
    return _relations().get(match_key(_SMALL_REMARK.sub("", label)))


def suits(relation: str, value: str) -> bool:
    if relation in _SHAPES and not _SHAPES[relation].fullmatch(value):
        return False
    unit = read_value(value, None, is_price=True).unit if relation in PRICES or relation in _NO_MONEY else None
    return not unit or mentions_money(unit) == (relation in PRICES)


def mentions_money(text: str) -> bool:
    return any(map(is_currency, _SIGN_OR_WORD.findall(text)))


def relation_of_value(value: str) -> str | None:
    """For the values that tell their own kind."""
    if "@" in value:
        return "email" if len(value) < 100 and _EMAIL.fullmatch(value) else None
    if value.startswith("+"):
        return "telephone" if _DIALLED.fullmatch(value) else None
    return "gtin" if len(value) in (12, 13, 14) and value.isdecimal() and _has_check_digit(value) else None


@lru_cache(maxsize=4096)
def names_an_identifier(label: str) -> bool:
    if relation := standard_relation(label):
        return relation in IDENTIFIERS
    lists = word_lists("identifiers")
    words = " ".join(re.findall(r"[^\W_]+", label.casefold()))
    return not re.search(r"\bof\b", words) and (
        f" {words}".endswith(_identifier_ends())
        or words.partition(" ")[0] in lists["begins"]
        or words.endswith(lists["suffixes"])
    )


@cache
def _identifier_ends() -> tuple[str, ...]:
    return tuple(f" {end}" for end in word_lists("identifiers")["ends"])


def _has_check_digit(digits: str) -> bool:
    return sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits))) % 10 == 0


@cache
def _relations() -> dict[str, str]:
    return {match_key(label): relation for relation, labels in word_lists("labels").items() for label in labels}


@lru_cache(maxsize=4096)
def names_packaging(heading: str) -> bool:
    return any(
        is_word(own, "packaging") for word in re.findall(r"\w+", heading) for own in (word, word.removesuffix("s"))
    )


def relation_in_section(label: str, section: Sequence[str]) -> str | None:
    """The weight of a package is not that of the thing in it."""
    relation = standard_relation(label) if any(map(names_packaging, section)) else None
    return f"package{relation.capitalize()}" if relation in ("weight", "width", "height") else None
