"""How a language writes numbers, units and dates, taken from the Unicode CLDR data that Babel ships."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale

# Not \w, which would cut Indic and Thai words at their vowel signs.
WORD = re.compile(r"[^\d\s.,،/'’()\-]+")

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
    own, english = _parse(tag), _english()
    if not own:
        return english
    symbols = own.number_symbols["latn"]
    told = replace(
        english,
        language=own.language,
        decimal_mark=symbols.get("decimal"),
        groups_with_spaces=symbols.get("group", "").isspace(),
        day_first=_day_first(own),
    )
    return told if str(own) == "en" else _with_words(told, own)


@cache
def _english() -> Conventions:
    locale = _parse("en")
    assert locale
    date_words = _ENGLISH_DATE_WORDS | _OTHER_DATE_WORDS
    return _with_words(Conventions(None, None, False, None, {"sept": 9}, date_words, frozenset(), {}), locale)


def _with_words(known: Conventions, locale: Locale) -> Conventions:
    return replace(
        known,
        months={**known.months, **dict(_months(locale))},
        date_words=known.date_words.union(_date_words(locale)),
        units=known.units.union(_units(locale)),
        magnitudes={**known.magnitudes, **dict(_magnitudes(locale))},
    )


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


def _months(locale: Locale) -> Iterator[tuple[str, int]]:
    for context in ("format", "stand-alone"):
        for width in ("abbreviated", "wide"):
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
