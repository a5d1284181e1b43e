"""How well a field's label answers to a column's name."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path

from openceres.page.relations import names_packaging, standard_relation
from openceres.page.text import label_key, match_key
from openceres.page.vocabulary import word_lists

_NAMES = Path(__file__).with_suffix(".toml")
_WORD = re.compile(r"[^\W\d_]+|\d+|[%#]")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ABBREVIATION = re.compile(r"\([A-Z]{4,}\)")


class Fit(IntEnum):
    NONE = 0
    NEAR = 1
    WORDS = 2
    MEANING = 3
    LABEL = 4
    LABEL_AND_RELATION = 5


def fit_of(name: str, label: str, section: Sequence[str] = (), relation: str | None = None) -> Fit:
    wanted, shown, meant = _words(name), _words(label), meaning_of(name)
    figures = [{word for word in words if word.isdigit()} for words in (wanted, shown)]
    is_packaging = any(map(names_packaging, section))
    if (all(figures) and figures[0] != figures[1]) or (is_packaging and not names_packaging(" ".join(wanted))):
        return Fit.NONE
    is_related = relation is not None and (relation == meant or match_key(relation) == match_key(name))
    if wanted == shown or label_key(name) == label_key(label):
        return Fit.LABEL_AND_RELATION if is_related else Fit.LABEL
    meanings = {relation, meaning_of(label)} - {None}
    if is_related or meant in meanings:
        return Fit.MEANING
    if _core(name) == _core(label) or any(_core(name) == _core(f"{heading} {label}") for heading in section):
        return Fit.WORDS
    return Fit.NEAR if meanings.intersection(word_lists("near", _NAMES).get(meant or "", ())) else Fit.NONE


def is_named(name: str, label: str, section: Sequence[str], relation: str | None) -> bool:
    """Whether a user means this field by a label, by a relation, or by `Section > Label`."""
    *headings, own = map(label_key, name.split(" > "))
    is_within = set(headings) <= set(map(label_key, section))
    return label_key(name) == label_key(label) or (is_within and own in (label_key(label), label_key(relation or "")))


@lru_cache(maxsize=16384)
def meaning_of(text: str) -> str | None:
    plain = _plain(_ABBREVIATION.sub("", text))
    without_idle = " ".join(word for word in plain if _singular(word) not in _listed("idle"))
    forms = (text, " ".join(plain), without_idle, _singular(without_idle))
    found = (standard_relation(form) or _meanings().get(match_key(form)) for form in forms if form)
    return next(filter(None, found), "name" if plain[-1:] == ["name"] and not without_idle else None)


def names_a_thing(name: str) -> bool:
    return _words(name) <= _listed("things")


def _core(text: str) -> frozenset[str]:
    return _words(text) - _listed("idle") or _words(text)


@lru_cache(maxsize=16384)
def _words(text: str) -> frozenset[str]:
    return frozenset(map(_singular, _plain(text.replace("(s)", "")))) or frozenset([text])


def _plain(text: str) -> list[str]:
    return _WORD.findall(_CAMEL_JOINT.sub(" ", text).casefold())


def _singular(word: str) -> str:
    return re.sub(r"(?<=...)ies$", "y", word) if word.endswith("ies") else re.sub(r"(?<=..[^s])s$", "", word)


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(map(_singular, word_lists("words", _NAMES)[name]))


@cache
def _meanings() -> dict[str, str]:
    groups = dict.fromkeys(word_lists("labels"), ()) | word_lists("same", _NAMES)
    return {match_key(name): meaning for meaning, names in groups.items() for name in (meaning, *names)}
