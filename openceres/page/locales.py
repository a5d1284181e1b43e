"""How a language writes numbers, units and dates, taken from the Unicode CLDR data that Babel ships."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale

# Not \w, which would cut Indic and Thai words at their vowel signs.
WORD = re.compile(r"[^\d\s.,،/'’()\-]+")

# Month names in these are understood on a page that declares no language, or the wrong one.
_COMMON_LOCALES = ("de", "fr", "es", "pt", "it", "nl", "sv", "da", "pl", "cs", "hr", "tr", "ru", "uk", "ar", "ar_SY")
_ENGLISH_DATE_WORDS = frozenset({"st", "nd", "rd", "th", "of", "the", "tues", "thur", "thurs"})
_OTHER_DATE_WORDS = frozenset(
    {"er", "º", "°", "o", "de", "del", "den", "года", "ngày", "年", "月", "日", "년", "월", "일"}
)


@dataclass(frozen=True, eq=False)
class Conventions:
    """Words are in lower case and without full stops. None stands for a convention that the tag leaves open."""

    language: str | None
    decimal_mark: str | None
    groups_with_spaces: bool
    day_first: bool | None
    months: Mapping[str, int]
    date_words: frozenset[str]
    units: frozenset[str]
    magnitudes: Mapping[str, int]


@lru_cache(maxsize=256)
def conventions_of(tag: str | None) -> Conventions:
    """English is understood on every page, since templates in all languages leave some of it in."""
    own = _parse(tag)
    english = _parse("en")
    assert english
    locales = [english, own] if own else [english]
    symbols = own.number_symbols["latn"] if own else {}
    return Conventions(
        language=own.language if own else None,
        decimal_mark=symbols.get("decimal"),
        groups_with_spaces=symbols.get("group", "").isspace(),
        day_first=_day_first(own) if own else None,
        months={"sept": 9, **{name: month for locale in locales for name, month in _months(locale)}},
        date_words=_ENGLISH_DATE_WORDS.union(_OTHER_DATE_WORDS, *map(_date_words, locales)),
        units=frozenset(unit for locale in locales for unit in _units(locale)),
        magnitudes={word: size for locale in locales for word, size in _magnitudes(locale)},
    )


@cache
def common_months() -> Mapping[str, int]:
    """Full month names of common languages, less those such as listopad that mean two months."""
    meanings: dict[str, set[int]] = defaultdict(set)
    for locale in filter(None, map(_parse, _COMMON_LOCALES)):
        for name, month in _months(locale, widths=("wide",)):
            meanings[name].add(month)
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}


@lru_cache(maxsize=4096)
def word_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace(".", "").strip()


def _parse(tag: str | None) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    parts = re.findall(r"[A-Za-z0-9]+", (tag or "").split(",")[0])[:3]
    while parts and parts[0].lower() not in ("und", "root"):
        try:
            return Locale.parse("_".join(parts))
        except (ValueError, UnknownLocaleError):
            parts.pop()
    return None


def _day_first(locale: Locale) -> bool | None:
    order = "".join(re.findall(r"[dMy]", locale.date_formats["short"].pattern))
    # English without a country is written both ways.
    if order.startswith("y") or (locale.language == "en" and not locale.territory):
        return None
    return order.startswith("d")


def _months(locale: Locale, widths: tuple[str, ...] = ("abbreviated", "wide")) -> Iterator[tuple[str, int]]:
    for context in ("format", "stand-alone"):
        for width in widths:
            for month, name in locale.months[context][width].items():
                if not re.search(r"\d", name):
                    words = WORD.findall(unicodedata.normalize("NFKC", name).casefold())
                    yield " ".join(word for word in words if word not in ("de", "d")), month


def _date_words(locale: Locale) -> set[str]:
    """Weekdays, and the words that the locale's date patterns put between the numbers."""
    texts = [name for width in ("abbreviated", "wide") for name in locale.days["format"][width].values()]
    texts += [re.sub(r"%\(\w+\)s", " ", pattern.format) for pattern in locale.date_formats.values()]
    texts += [name for name in locale.months["format"]["wide"].values() if re.search(r"\d", name)]
    return {word for text in texts for word in WORD.findall(unicodedata.normalize("NFKC", text).casefold())}


def _units(locale: Locale) -> Iterator[str]:
    # Babel can format a unit, but has no public way to list them.
    for pattern in _strings(locale._data["unit_patterns"]):
        if pattern.startswith("{0}") and (unit := word_key(pattern[3:])):
            yield unit


def _magnitudes(locale: Locale) -> Iterator[tuple[str, int]]:
    """Words such as million and 万. A lone Latin letter is left out: M may as well be metres."""
    for patterns in (by_size for form in locale.compact_decimal_formats.values() for by_size in form.values()):
        for size, pattern in patterns.items():
            word = word_key(re.sub(r"[0']", "", pattern.pattern))
            if (zeros := pattern.pattern.count("0")) and word and (len(word) > 2 or not word.isascii()):
                yield word, int(size) // 10 ** (zeros - 1)


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping):
        for value in data.values():
            yield from _strings(value)
