"""The words by which an address, a class name or a declared type says what its page is about."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

from openceres.page.origins import origin

_WORD = re.compile(r"[a-z]{3,20}(?:[_-][a-z]{2,20})?")
_NUMBER = re.compile(r"\d+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ENDING = re.compile(r"\.[a-z]{3,4}$")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")


def noun_in_address(address: str, is_listing: bool) -> str:
    """A known noun, or else any word before a number. A topic's address ends in its own name, which is left out."""
    path, _, query = address.removeprefix(origin(address)).lower().partition("?")
    steps = [step for step in _ENDING.sub("", path).split("/") if step and step != "index"]
    if query:
        steps += ["0"] * any(_NUMBER.fullmatch(pair.partition("=")[2]) for pair in query.split("&"))
    return _noun_in(
        tuple("0" if _is_id(step) else step for step in steps[: None if is_listing else -1]),
        _is_id(steps[-1]) if steps else False,
    )


def _is_id(step: str) -> bool:
    return step.isdigit() and not _YEAR.fullmatch(step)


@lru_cache(maxsize=4096)
def _noun_in(steps: tuple[str, ...], ends_in_id: bool) -> str:
    steps += ("0",) * ends_in_id
    counted = [word for word, following in pairwise(steps) if following == "0" and _WORD.fullmatch(word)]
    if counted and _singular(counted[-1]) not in _nouns("idle"):
        return noun_for(counted[-1])
    return known_noun(reversed(steps)) or known_noun(reversed(steps), "holders")


def known_noun(words: Iterable[str], sort: str = "things") -> str:
    """That of the first word which has one."""
    nouns = _nouns(sort)
    return next(filter(None, (nouns.get(word) or nouns.get(_singular(word)) for word in words)), "")


def noun_for(word: str) -> str:
    """A word that the lists lack stands for itself."""
    plain = word.lower()
    spaced = re.sub("[_-]", " ", _CAMEL_JOINT.sub(" ", word)).lower()
    known = known_noun([plain]) or known_noun([plain], "holders")
    return known or ("" if _singular(plain) in _nouns("idle") else _singular(spaced))


def _singular(word: str) -> str:
    return re.sub(r"(?<=[^isu])s$", "", re.sub(r"(?<=\w\w[^aeiou])ies$", "y", word))


@cache
def _nouns(sort: str) -> dict[str, str]:
    lists = tomllib.loads(files(__package__).joinpath("nouns.toml").read_text(encoding="utf-8"))[sort]
    return {word: noun for noun, words in lists.items() for word in (noun, *words.split())}
