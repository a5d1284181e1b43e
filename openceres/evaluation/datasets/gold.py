"""Gold labels in Expanded SWDE's format: for each page, its predicates and their objects.

In a predicate, `|` separates labels from general to specific, `&&&` joins the text fields of one label, and `*` marks
a label that the curators added and the page does not show.
"""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from openceres.errors import InputError

TOPIC_KEY = "topic_entity_name"


@lru_cache(maxsize=2**16)
def score_key(text: str) -> str:
    """Case, spacing and punctuation do not count in a score. Symbols do: $5 is not €5."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    significant = [c for c in folded if unicodedata.category(c)[0] in "LMNS"]
    return "".join(significant or folded.split())


@dataclass(frozen=True, slots=True)
class GoldFact:
    """`predicate` is the most specific label that the page shows, and `accepted` has the keys of all its labels."""

    predicate: str
    object: str
    accepted: frozenset[str]

    def accepts(self, predicate: str, strict: bool = False) -> bool:
        key = score_key(predicate)
        return key in self.accepted and (not strict or key == score_key(self.predicate))


@dataclass(frozen=True)
class GoldPage:
    """`by_object` has the page's facts under the `score_key` of their object."""

    topic: str | None
    by_object: Mapping[str, Sequence[GoldFact]]

    @property
    def facts(self) -> list[GoldFact]:
        return [fact for facts in self.by_object.values() for fact in facts]

    def holds(self, predicate: str, value: str, strict: bool = False) -> bool:
        return any(fact.accepts(predicate, strict) for fact in self.by_object.get(score_key(value), ()))


@dataclass(frozen=True)
class Gold:
    """`doubtful` matches the labels of regions that were left unlabelled."""

    pages: Mapping[str, GoldPage]
    doubtful: Sequence[re.Pattern[str]] = ()

    def ignores(self, predicate: str) -> bool:
        """Whether a triple with this predicate, if it is not in the gold, counts neither as right nor as wrong."""
        label = predicate.strip().rstrip(":").strip()
        return any(pattern.fullmatch(label) for pattern in self.doubtful)


def read_gold(path: Path, doubtful: Sequence[str] = ()) -> Gold:
    pages = read_json_object(path)
    labels = {}
    for name, predicates in pages.items():
        if not isinstance(predicates, dict) or not all(map(is_list_of_strings, predicates.values())):
            raise InputError(f'{path}: page {name!r} must look like {{"predicate": ["object", ...], ...}}.')
        labels[name] = gold_page(predicates)
    try:
        return Gold(labels, [re.compile(pattern, re.IGNORECASE) for pattern in doubtful])
    except re.error as error:
        raise InputError(f"The pattern {error.pattern!r} to ignore in {path.parent} is not valid: {error}.") from error


def gold_page(predicates: Mapping[str, Sequence[str]]) -> GoldPage:
    """A fact that the page shows in two sections is one fact, with the labels of both."""
    facts: dict[tuple[str, str], GoldFact] = {}
    for written, objects in predicates.items():
        if written == TOPIC_KEY:
            continue
        predicate, accepted = _labels(written)
        for value in objects:
            if value_key := score_key(value):
                identity = (value_key, score_key(predicate))
                earlier = facts[identity].accepted if identity in facts else frozenset()
                facts[identity] = GoldFact(predicate, value, accepted | earlier)
    by_object: dict[str, list[GoldFact]] = {}
    for (value_key, _), fact in facts.items():
        by_object.setdefault(value_key, []).append(fact)
    return GoldPage(next(iter(predicates.get(TOPIC_KEY, ())), None), by_object)


@lru_cache(maxsize=2**12)
def _labels(written: str) -> tuple[str, frozenset[str]]:
    predicate = ""
    accepted: set[str] = set()
    for label in map(str.strip, written.split("|")):
        if label and not label.startswith("*"):
            pieces = [piece.strip() for piece in label.split("&&&")]
            predicate = " ".join(pieces)
            accepted.update(map(score_key, [predicate, *pieces]))
    return predicate, frozenset(accepted)


def read_json_object(path: Path) -> dict[str, object]:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(data, dict):
        raise InputError(f"{path} must hold one JSON object, in braces.")
    return data


def is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
