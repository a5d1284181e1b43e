"""Vectors for the words of many languages, in which words of like meaning lie near each other."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

VECTORS_FILE = Path(__file__).with_name("words.npz")
# A vector is stored as small whole numbers, which this many make a standard deviation.
STEPS_PER_UNIT = 3
LONGEST_WORD = 20

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_FIRST_UNSPACED_SCRIPT = "\u2e80"
_SHORTEST_STEM = 4


def words_in(text: str) -> list[str]:
    """Without case and accents. A name such as `productPrice` is two words."""
    plain = _CAMEL_JOINT.sub(" ", text).casefold()
    if not plain.isascii():
        plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", plain)))
    return _WORD.findall(plain)


def vectors(rows: ArrayLike) -> NDArray[np.float32]:
    """Row 0 stands for no word."""
    return np.asarray(_stored_vectors().take(np.asarray(rows), 0) / STEPS_PER_UNIT, np.float32)


@cache
def _stored_vectors() -> NDArray[np.int8]:
    with np.load(VECTORS_FILE) as stored:
        return np.pad(stored["vectors"], ((1, 0), (0, 0)))


@lru_cache(maxsize=65536)
def rows_of(text: str) -> tuple[int, ...]:
    """The rows of its distinct words in `vectors`."""
    return tuple(dict.fromkeys(row for word in words_in(text) for row in _rows_of_word(word)))


@lru_cache(maxsize=65536)
def _rows_of_word(word: str) -> tuple[int, ...]:
    """An unknown word counts as the longest known ones in it, which finds stems and the parts of compounds."""
    known, rows, start = _rows(), [], 0
    if word in known:
        return (known[word],)
    while start < len(word):
        shortest = 1 if word[start] >= _FIRST_UNSPACED_SCRIPT else _SHORTEST_STEM
        ends = range(min(len(word), start + LONGEST_WORD), start + shortest - 1, -1)
        if end := next((end for end in ends if word[start:end] in known), 0):
            rows.append(known[word[start:end]])
        start = end or start + 1
    return tuple(rows)


@cache
def _rows() -> dict[str, int]:
    with np.load(VECTORS_FILE) as stored:
        return {word: row for row, word in enumerate(stored["words"].tobytes().decode().split(), 1)}
