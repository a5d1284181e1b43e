"""Section 3.2's filter: could this string on the page be a name for that predicate of the seed KB?"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FILLERS = frozenset({"a", "an", "at", "by", "for", "has", "in", "is", "of", "on", "the", "to", "was"})
_SHORT_TERM = 3


class Lexicon:
    """A predicate's terms are the words of its name, the shipped terms for that name, and the site's own."""

    def __init__(self, site_terms: Mapping[str, Sequence[str]]) -> None:
        self._site_terms = {plain_name(predicate): terms for predicate, terms in site_terms.items()}
        self._patterns: dict[str, re.Pattern[str]] = {}

    def __call__(self, predicate: str, label: str) -> bool:
        if predicate not in self._patterns:
            self._patterns[predicate] = _any_of(self._terms(plain_name(predicate)))
        return self._patterns[predicate].search(" ".join(_WORD.findall(label.casefold()))) is not None

    def _terms(self, name: str) -> set[str]:
        words = [word for word in name.split() if word.isalpha() and word not in _FILLERS]
        terms = {name, *words, *map(plain_name, self._site_terms.get(name, ()))}
        for key in (name, *words):
            terms.update(_common_terms().get(key) or _common_terms().get(key.removesuffix("s"), ()))
        return terms - {""}


def plain_name(predicate: str) -> str:
    """`birth date` for `birthDate`, `birth_date` and `https://schema.org/birthDate`."""
    local = re.split(r"[/#]", predicate.rstrip("/"))[-1] if "://" in predicate else predicate
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", local).casefold()))


def _any_of(terms: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_pattern, sorted(terms))) or "(?!)")


def _pattern(term: str) -> str:
    """A substring. A Latin one must begin or end a word, and a short one be a word: `information` is no `format`."""
    if not term.isascii():
        return term
    return rf"\b{term}s?\b" if len(term) <= _SHORT_TERM else rf"\b{term}|{term}s?\b"


@cache
def _common_terms() -> dict[str, list[str]]:
    groups = json.loads(files(__package__).joinpath("terms.json").read_text(encoding="utf-8"))
    return {name: terms for names, terms in groups.items() for name in names.split(", ")}
