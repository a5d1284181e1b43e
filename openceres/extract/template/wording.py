"""How much of a text is made of the words in wording.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import filterfalse
from typing import NamedTuple

from openceres.page.strings import width

_WORD = re.compile(r"[^\W\d_]+")
_STEM_LETTERS = 7
_OPENING = 45
_FIRST_UNSPACED_SCRIPT = "\u3040"


class Wording(NamedTuple):
    """The share of a text's words that are in each list."""

    attribute: float
    absence: float


@cache
def word_lists() -> dict[str, dict[str, list[str]]]:
    """By role and language."""
    roles = tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
    return {role: {language: words.split() for language, words in lists.items()} for role, lists in roles.items()}


@lru_cache(maxsize=16384)
def wording(text: str) -> Wording:
    words = _WORD.findall(text[:120])
    stems = [_stem(word) for word in words]
    shares = []
    for known, unspaced in map(_matchers, Wording._fields):
        found = sum(s in known or bool(unspaced.search(word)) for s, word in zip(stems, words, strict=True))
        shares.append(found / max(len(words), 1))
    return Wording(*shares)


def says_none(text: str) -> bool:
    """Whether it may stand in for a missing value. A single word, such as "No", is an answer."""
    return len(text) < 200 and (" " in text or not text.isascii()) and width(text) > 5 and wording(text).absence > 0


def shares_a_word(one: str, other: str) -> bool:
    return not _stems(one).isdisjoint(_stems(other))


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset([_stem(word) for word in _WORD.findall(text[:120]) if len(word) > 2])


def is_placeholder(label: str, text: str) -> bool:
    """The label again, or a short sentence that there is no such thing, as in "No tags have been added yet"."""
    return text == label or (
        3 <= text.count(" ") < 30 and shares_a_word(label, text[:_OPENING]) and says_none(text[:_OPENING])
    )


@cache
def _matchers(role: str) -> tuple[frozenset[str], re.Pattern[str]]:
    words = [word for listed in word_lists()[role].values() for word in listed]
    unspaced = (word for word in words if word >= _FIRST_UNSPACED_SCRIPT)
    return frozenset(map(_stem, words)), re.compile("|".join(unspaced) or "(?!)")


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    plain = unicodedata.normalize("NFKD", word.casefold())
    if not plain.isascii():
        plain = "".join(filterfalse(unicodedata.combining, plain))
    return (plain.removesuffix("s") if len(plain) > 4 else plain)[:_STEM_LETTERS]
