"""Whether a short text can be a value of some kind, by its characters and the cues around it."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from openceres.extract.template.wording import wording
from openceres.page.currencies import currency_codes, is_currency
from openceres.page.magnitudes import IN_MYRIADS, may_scale
from openceres.page.relations import relation_of_value, standard_relation, suits
from openceres.page.strings import has_digit, has_letter, trim
from openceres.page.terms import IN_STOCK, OUT_OF_STOCK, read_term
from openceres.page.values import UNSPACED_DAY, day_in, read_value
from openceres.page.vocabulary import is_word


class Shape(NamedTuple):
    """A `plain` value tells its kind without a cue. `relation` is given where it is not the kind's own."""

    value: str
    plain: bool
    relation: str | None = None


_AMOUNT = re.compile(rf"{IN_MYRIADS.pattern}|" r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*(?:[.,]\s?[-–—]{1,2}|:-)?")
_BARE_AMOUNT = re.compile(rf"(?:{_AMOUNT.pattern})(?: ?[^\W\d\u2e80-\uffff]{{1,5}}\.?)?")
_WORD_BEFORE = re.compile(r"(?:(?<![^\W\d_])[A-Z]{0,3} ?[^\w\s(:/*~+,-]|[^\W\d_]{1,4}\.?) ?$")
_WORD_AFTER = re.compile(r" ?(?:[^\w\s]|[円元원]|[^\W\d_]{1,7})")
_SCALE = re.compile(r" ?([^\W\d_]{1,10})(?![\w/])\.?")
_SCORE = re.compile(r"(?<![\d.,/-])(\d\d?(?:[.,]\d\d?)?)(?: ?(/|[^\W\d_]{1,4}(?: of)?) ?(?:5|10)(?:[.,]0+)?(?![\d/]))?")
_STARS = re.compile(r"[★☆⭐ ]+")
_COUNT = re.compile(r"\(?(\d[\d.,' ]*[kK]?)\)? ?([^\W\d_]+(?: [^\W\d_]+){0,2})?\)?")
_CODE = re.compile(r"(?:(\D{1,30}?)[ .:#]+)?((?=\S*\d)[A-Za-z\d][\w./-]{2,30})")
_PHONE = re.compile(r"\+?[\d(][\d ()./-]{5,18}\d")
_STREET = re.compile(r"(?=.*\b\d+\w?\b)(?:[\w.'’/# -]{2,50}, ){2,5}[\w.'’ -]{1,30}\w")


def _price(text: str, cues: Collection[str]) -> Shape | None:
    amounts, figures = _amounts(text)
    if len(amounts) == 1 and len(text) <= 60:
        return Shape(amounts[0], True)
    is_figure = not amounts and figures == 1 and "price" in cues and _BARE_AMOUNT.fullmatch(text)
    return Shape(text, False) if is_figure and text.strip("0., ") and len(text) < 20 else None


@lru_cache(maxsize=8192)
def _amounts(text: str) -> tuple[tuple[str, ...], int]:
    """The sums of money in a text, other than nothing, and how many numbers it has in all."""
    found, figures, free = [], list(_AMOUNT.finditer(text)), 0
    for figure in figures:
        start, end = figure.span()
        if (scale := _SCALE.match(text, end)) and may_scale(scale[1]):
            end = scale.end()
        before, after = _WORD_BEFORE.search(text, free, start), _WORD_AFTER.match(text, end)
        if before and is_currency(before[0].replace(" ", "")):
            start = before.start()
            end = after.end() if after and after[0].strip() in currency_codes() else end
        elif after and is_currency(after[0].strip()):
            end = after.end()
        else:
            continue
        free = end
        if figure[0].strip("0.,-"):
            found.append(text[start:end].strip())
    return tuple(dict.fromkeys(found)), len(figures)


def _availability(text: str, cues: Collection[str]) -> Shape | None:
    """Much else than a product can be unavailable, such as its picture or a service, so that claim must be brief."""
    if not (term := read_term(text)) or term.name not in (IN_STOCK, OUT_OF_STOCK):
        return None
    if term.name == IN_STOCK:
        most_words = 9 if term.sure else 4 if "availability" in cues else 1
    else:
        most_words = (6 if "availability" in cues else 4) if term.sure else 1
    return Shape(text, term.sure) if text.count(" ") < most_words else None


def _rating(text: str, cues: Collection[str]) -> Shape | None:
    if _STARS.fullmatch(text):
        # Five full stars are often a backdrop that a style sheet covers in part.
        return Shape(text, text != text[0] * 5) if len(text) > 1 or "ratingValue" in cues else None
    score = _SCORE.search(text) if len(text) < 50 else None
    if not score or not 0 < float(score[1].replace(",", ".")) <= 10:
        return None
    # A gallery counts its pictures like this too.
    may_count = score[2] == "/" and score[1].isdigit() and "ratingValue" not in cues
    if score[2] and not may_count and read_value(score[0], None).unit:
        return Shape(score[0], True)
    return Shape(text, False) if score[1] == text and "ratingValue" in cues else None


def _rating_count(text: str, cues: Collection[str]) -> Shape | None:
    if not (count := _COUNT.fullmatch(text)) or text.lstrip("(")[0] == "0":
        return None
    told = {standard_relation(word) for word in (count[2] or "").split()} & {"ratingCount", "reviewCount"}
    if told:
        return Shape(text.strip("()"), True, min(filter(None, told)))
    is_cued = "ratingCount" in cues or ("ratingValue" in cues and text[0] == "(")
    return Shape(text.strip("()"), False) if is_cued and not re.search(r"[.,]\d\d?\b", text) else None


def _sku(text: str, cues: Collection[str]) -> Shape | None:
    if not (code := _CODE.fullmatch(text)) or (code[1] and code[1].isupper() and not standard_relation(code[1])):
        return None
    if code[1] and standard_relation(code[1]) == "sku":
        return Shape(code[2], True)
    return Shape(code[2], False) if "sku" in cues else None


def _name(kind: str) -> Callable[[str, Collection[str]], Shape | None]:
    def shape(text: str, cues: Collection[str]) -> Shape | None:
        first, _, rest = text.partition(" ")
        is_credit = kind != "category" and rest[:1].isupper() and is_word(first, "by")
        name = rest if is_credit else text
        if (kind in cues or is_credit) and len(name) < 50 and name.count(" ") < 5 and has_letter(name):
            is_no_name = (
                is_word(name, "by")
                or standard_relation(name)
                or name[0] == "#"
                or (kind == "author" and not _is_personal(name))
            )
            return None if is_no_name else Shape(name, is_credit)
        return None

    return shape


def _is_personal(name: str) -> bool:
    is_plain = not has_digit(name) and ":" not in name and not wording(name).furniture
    return is_plain and 2 * sum(word.islower() for word in name.split()) <= name.count(" ") + (" " not in name) * 2


def _date(text: str, cues: Collection[str]) -> Shape | None:
    if day := day_in(text):
        return Shape(text, day == text)
    return Shape(text, False) if UNSPACED_DAY.search(text) else None


def _address(text: str, cues: Collection[str]) -> Shape | None:
    words = text.split()
    if not has_letter(text) or 2 * sum(word.islower() for word in words) > len(words) or day_in(text):
        return None
    is_plain = _STREET.fullmatch(text) is not None
    is_cued = "address" in cues and len(text) > 8 and "@" not in text
    return Shape(text, is_plain) if is_plain or is_cued else None


def _telephone(text: str, cues: Collection[str]) -> Shape | None:
    if not _PHONE.fullmatch(text) or not suits("telephone", text) or day_in(text):
        return None
    is_plain = relation_of_value(text) == "telephone" or re.fullmatch(r"\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}", text)
    return Shape(text, bool(is_plain)) if is_plain or "telephone" in cues else None


def _other(text: str, cues: Collection[str]) -> Shape | None:
    return Shape(trim(text), False) if len(text) <= 80 and len(trim(text)) > 2 * text.isdigit() else None


SHAPES: Mapping[str, Callable[[str, Collection[str]], Shape | None]] = {
    "price": _price,
    "listPrice": _price,
    "availability": _availability,
    "ratingValue": _rating,
    "ratingCount": _rating_count,
    "sku": _sku,
    "brand": _name("brand"),
    "author": _name("author"),
    "category": _name("category"),
    "date": _date,
    "address": _address,
    "telephone": _telephone,
    "other": _other,
}
