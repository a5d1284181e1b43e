"""How much of a text is made of the words in vocabulary.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_WORD = re.compile(r"[^\W\d_]+")
_STEM_LETTERS = 7
_FIRST_UNSPACED_SCRIPT = "\u3040"


class Wording(NamedTuple):
    """The share of a text's words that are in each list."""

    attribute: float
    furniture: float
    absence: float
    prose: float


@cache
def word_lists() -> dict[str, dict[str, list[str]]]:
    """By role and language."""
    roles = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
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


def stems_of(text: str) -> set[str]:
    return {_stem(word) for word in _WORD.findall(text[:120]) if len(word) > 2}


@cache
def _matchers(role: str) -> tuple[frozenset[str], re.Pattern[str]]:
    words = [word for listed in word_lists()[role].values() for word in listed]
    unspaced = (word for word in words if word >= _FIRST_UNSPACED_SCRIPT)
    return frozenset(map(_stem, words)), re.compile("|".join(unspaced))


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    return (plain.removesuffix("s") if len(plain) > 4 else plain)[:_STEM_LETTERS]
