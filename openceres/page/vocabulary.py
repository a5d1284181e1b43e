"""The word lists of vocabulary.toml."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def word_lists(table: str) -> dict[str, tuple[str, ...]]:
    text = files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
    return {name: tuple(map(str.strip, words.split(","))) for name, words in tomllib.loads(text)[table].items()}
