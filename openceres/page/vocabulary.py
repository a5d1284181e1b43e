"""The word lists of vocabulary.toml, or of another file of its form."""

import tomllib
from functools import cache
from pathlib import Path

from openceres.page.text import match_key

_VOCABULARY = Path(__file__).with_suffix(".toml")


@cache
def word_lists(table: str, file: Path = _VOCABULARY) -> dict[str, tuple[str, ...]]:
    return {name: tuple(map(str.strip, words.split(","))) for name, words in _tables(file)[table].items()}


@cache
def _tables(file: Path) -> dict[str, dict[str, str]]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


def is_word(text: str, meaning: str) -> bool:
    """Whether the whole text is one of the words listed for that meaning."""
    return match_key(text) in _word_keys(meaning)


@cache
def _word_keys(meaning: str) -> frozenset[str]:
    return frozenset(map(match_key, word_lists("words")[meaning]))
