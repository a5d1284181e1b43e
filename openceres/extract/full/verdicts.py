"""The trained table of a site: the confidence of each rule, with fall-backs for labels and places not yet seen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from openceres.extract.full.propagation import KEPT_SCORE
from openceres.extract.full.readings import Rule
from openceres.extract.full.regions import KINDS

# A verdict that is borrowed from other rules is less sure.
_MOVED, _NEW_LABEL = 0.9, 0.85
_RARE_PAGES = 2
_REMEMBERED = 20_000


class Verdict(NamedTuple):
    rule: Rule
    confidence: float
    pages: int


class Verdicts:
    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        self.rows = list(verdicts)
        self._exact = {verdict.rule: verdict.confidence for verdict in self.rows}
        by_label: dict[tuple[object, ...], list[Verdict]] = defaultdict(list)
        by_place: dict[tuple[object, ...], list[Verdict]] = defaultdict(list)
        for verdict in self.rows:
            for key in _label_keys(verdict.rule):
                by_label[key].append(verdict)
            for key in _place_keys(verdict.rule):
                by_place[key].append(verdict)
        self._moved = {key: _MOVED * _mean(members) for key, members in by_label.items()}
        self._new_label = {key: _for_a_new_label(members) for key, members in by_place.items()}
        self.labels = {verdict.rule.label for verdict in self.rows if verdict.confidence >= KEPT_SCORE}
        self.open_paths = {
            rule.path
            for rule, confidence, _ in self.rows
            if any(self._new_label[key] >= KEPT_SCORE for key in _place_keys(rule))
            # No fixed text gives such a label away.
            or (rule.kind == "figure" and confidence >= KEPT_SCORE)
        }
        self._worth_reading: dict[tuple[str, str, str, bool], bool] = {}

    def is_worth_reading(self, label: str, path: str, style: str, colon: bool) -> bool:
        """Whether the label may be kept here, whichever side its values are on."""
        key = label, path, style, colon
        if (known := self._worth_reading.get(key)) is None:
            known = any(self.confidence(Rule(label, kind, path, style, colon)) >= KEPT_SCORE for kind in KINDS)
            if len(self._worth_reading) < _REMEMBERED:
                self._worth_reading[key] = known
        return known

    def knows(self, rule: Rule) -> bool:
        return rule in self._exact

    def confidence(self, rule: Rule) -> float:
        if (exact := self._exact.get(rule)) is not None:
            return exact
        same_path, same_style = _label_keys(rule)
        if same_path in self._moved:
            return self._moved[same_path]
        placed = next((self._new_label[key] for key in _place_keys(rule) if key in self._new_label), None)
        return placed if placed is not None else self._moved.get(same_style, 0.0)


def _label_keys(rule: Rule) -> tuple[tuple[object, ...], tuple[object, ...]]:
    return ("path", rule.label, rule.kind, rule.path), ("style", rule.label, rule.kind, rule.style)


def _place_keys(rule: Rule) -> tuple[tuple[object, ...], ...]:
    return (rule.path, rule.kind, rule.colon, rule.style), (rule.path, rule.kind, rule.colon)


def _mean(verdicts: Sequence[Verdict]) -> float:
    return sum(verdict.confidence * verdict.pages for verdict in verdicts) / sum(verdict.pages for verdict in verdicts)


def _for_a_new_label(verdicts: Sequence[Verdict]) -> float:
    """The rare labels of a place tell best what the next unseen one will be. A place of one label is no list."""
    rare = [verdict for verdict in verdicts if verdict.pages <= _RARE_PAGES]
    company = _NEW_LABEL * _mean(verdicts) if len({verdict.rule.label for verdict in verdicts}) > 1 else 0.0
    return (sum(verdict.confidence for verdict in rare) + company) / (len(rare) + 1)
