"""The word lists of vocabulary.toml."""

import tomllib
from functools import cache
from importlib.resources import files

from openceres.page.text import match_key


@cache
def word_lists(table: str) -> dict[str, tuple[str, ...]]:
    text = files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
    return {name: tuple(map(str.strip, words.split(","))) for name, words in tomllib.loads(text)[table].items()}


def is_word(text: str, meaning: str) -> bool:
    """Whether the whole text is one of the words listed for that meaning."""
    return match_key(text) in _word_keys(meaning)


@cache
def _word_keys(meaning: str) -> frozenset[str]:
    return frozenset(map(match_key, word_lists("words")[meaning]))
