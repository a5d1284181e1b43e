"""Learns the fields that give the marks of one name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.induce.cuts import Cutting, Example, learn_cut, learn_pattern, spread
from openceres.extract.induce.elements import Numbers
from openceres.extract.induce.marks import Mark, Marked, Tally
from openceres.extract.induce.selecting import PathLearner, Weights
from openceres.extract.wrapper.cutting import ADDRESSES, Value, attribute_of, cut_region, cut_within, region_within
from openceres.extract.wrapper.language import Cut, Field, Path
from openceres.extract.wrapper.paths import follow
from openceres.page.strings import stock_text

K = TypeVar("K")
V = TypeVar("V")

_MOST_FIELDS = 10
_MOST_FAILURES = 4
_RULE_COST = 0.1
_LEVELS = 3
# What a wrong value takes from the worth of a right one, where the right one is given too.
_STRAY = 0.5
# An ancestor with so many more pieces is a part of the page, and no frame of the value.
_VAST = 25
# The marks that are still to be given, each with its page's or row's position in the sample.
Wanted = dict[Mark, int]


class _Trial(NamedTuple):
    field: Field
    tally: Tally
    worth: float
    overrules: bool
    # The pages or rows whose only value it gives wrongly.
    spoils: set[int]


def learn_fields(paths: PathLearner, wanted: Wanted) -> list[Field]:
    """A field over several places gains the most at first, but what it miscuts then stands beside the right value."""
    wide = _Covering(paths, wanted, _LEVELS)
    if len(fields := wide.learn()) < 2 or not wide.wrong:
        return fields
    narrow = _Covering(paths, wanted, 1)
    others = narrow.learn()
    return others if narrow.worth - narrow.wrong > wide.worth - wide.wrong else fields


class _Covering:
    """Covers the marks with one field after another, each the best for the commonest place that is left.

    A field's path leads to the element of a mark, or to one of so many `levels` around it.
    """

    def __init__(self, paths: PathLearner, wanted: Wanted, levels: int) -> None:
        self._paths, self._elements, self._sample = paths, paths.elements, paths.elements.sample
        self._wanted, self._levels = dict(wanted), levels
        self.worth, self.wrong = 0.0, 0
        self._name = next(iter(wanted)).predicate.name
        own = (
            [mark for mark in self._sample[n].marks if mark.predicate.name == self._name] for n in {*wanted.values()}
        )
        self._is_single = all(len({mark.text for mark in marks}) == 1 for marks in own)
        # Where a name has one value, the pages or rows in which the fields so far give the right one, or another.
        self._filled: dict[int, float] = {}
        self._spoilt: set[int] = set()
        self._given: list[Mark] = []

    def learn(self) -> list[Field]:
        fields: list[Field] = []
        loose = [mark for mark in self._wanted if mark.element not in self._elements.number and mark.pieces]
        if loose:
            self._accept(self._try(loose[0], Path(()), 0), fields)
        seeds, failures = [mark for mark in self._wanted if mark.element in self._elements.number], 0
        while seeds and len(fields) < _MOST_FIELDS and failures < _MOST_FAILURES:
            alike = commonest(self._paths, seeds, [mark.element for mark in seeds])
            if not self._accept(self._best(alike), fields):
                failures += 1
                seeds = [*without(dict.fromkeys(seeds), alike)]
            seeds = [mark for mark in seeds if mark in self._wanted]
        if not self._is_single:
            return self._without_spare(fields)
        return [replace(own, fallback=n > 0) for n, own in enumerate(fields)]

    def _without_spare(self, fields: list[Field]) -> list[Field]:
        """A later field may give all that an earlier one did, as a comment's box does its only paragraph."""
        if len(fields) < 2:
            return fields
        tallies = {field: Tally({*self._given}) for field in fields}
        for field, tally in tallies.items():
            for marked in self._sample:
                for value in self._values(field.cut, marked, follow(field.path, marked.scope)):
                    tally.add(marked, self._name, value)
        for field in sorted(tallies, key=lambda field: -tallies[field].wrong):
            others = [own.gives for other, own in tallies.items() if other != field]
            gain = sum(
                mark.weight * max(rightness - max((own.get(mark, 0) for own in others), default=0), 0)
                for mark, rightness in tallies[field].gives.items()
            )
            if others and gain <= _STRAY * tallies[field].wrong:
                self.worth, self.wrong = self.worth - gain, self.wrong - tallies.pop(field).wrong
        return list(tallies)

    def _accept(self, trial: _Trial | None, fields: list[Field]) -> bool:
        if trial is None or trial.worth <= 0:
            return False
        fields.insert(0 if trial.overrules else len(fields), trial.field)
        given = {self._wanted.pop(mark): mark.weight for mark in trial.tally.gives}
        if self._is_single:
            self._filled = without(self._filled | given, trial.spoils)
            self._spoilt = (self._spoilt | trial.spoils) - given.keys()
        self._given += trial.tally.gives
        self.worth, self.wrong = self.worth + trial.worth, self.wrong + trial.tally.wrong
        return True

    def _best(self, alike: Sequence[Mark]) -> _Trial | None:
        best, tried = None, set()
        for seed in dict.fromkeys((alike[len(alike) // 2], alike[0])):
            for element in levels_of(self._paths, seed.element, 1 if seed.attribute else self._levels):
                selection = self._paths.learn(element, *self._weights(element, seed), self._beside(seed))
                if selection.path in tried:
                    continue
                tried.add(selection.path)
                if self._paths.is_fluke(
                    selection.cost, {mark: self._sample[n].view for mark, n in self._wanted.items()}
                ):
                    continue
                trial = self._try(seed, selection.path, selection.cost)
                best = trial if best is None or trial.worth > best.worth + 1e-6 else best
                if best.tally.is_flawless and len(best.tally.gives) == len(self._wanted) and selection.cost < 0.5:
                    return best
            if best and best.tally.is_flawless and best.tally.gives.keys() >= {*alike}:
                break
        return best

    def _beside(self, seed: Mark) -> str:
        return stock_text(self._name) if seed.label else ""

    def _weights(self, seed: _Element, model: Mark) -> tuple[dict[_Element, float], "_Harm"]:
        wanted: dict[_Element, float] = defaultdict(float, {seed: 1e-3})
        for mark in self._wanted:
            if mark.attribute == model.attribute and (like := self._paths.like(seed, mark.element)) is not None:
                wanted[like] += mark.weight
        # What an earlier field gives does no harm.
        for mark in self._given:
            if (like := self._paths.like(seed, mark.element)) is not None:
                wanted[like] += 0
        filled = set() if self._must_overrule(model) else set(self._filled)
        return wanted, _Harm(self._paths, wanted, filled if self._is_single else None, bool(model.attribute))

    def _must_overrule(self, seed: Mark) -> bool:
        """A fallback is never asked where an earlier field gives a wrong value."""
        return self._wanted[seed] in self._spoilt

    def _try(self, seed: Mark, path: Path, cost: float) -> _Trial:
        found = [(n, own, follow(path, own.scope)) for n, own in enumerate(self._sample)]
        must_overrule = self._must_overrule(seed)
        open_ones = [(own, elements) for n, own, elements in found if must_overrule or n not in self._filled]
        cutting = self._attribute_cut(seed, open_ones) if seed.attribute else learn_cut([*self._examples(open_ones)])
        values = [(n, value) for n, own, elements in found for value in self._values(cutting.cut, own, elements)]
        spoils = {n for n, value in values if self._is_single and not self._sample[n].judge(self._name, value)[0]}
        overrules = must_overrule or (self._is_single and not spoils)
        if not overrules:
            settled = self._spoilt.union(self._filled)
            values, spoils = [own for own in values if own[0] not in settled], spoils - settled
        tally = Tally(self._wanted, gain=-sum(self._filled.get(n, 0) for n in spoils))
        for n, value in values:
            tally.add(self._sample[n], self._name, value)
        confidence = round(fmean([mark.predicate.confidence for mark in tally.gives] or [0]), 3)
        field = Field(replace(seed.predicate, confidence=confidence), path, cutting.cut, 0 if self._is_single else None)
        # A label on one page says nothing of what stands in its value's place on others.
        names_it = any(step.after == self._beside(seed) for step in path.steps[-1:]) or cutting.cut.pattern
        is_chance = bool(seed.label) and len(self._sample) > 1 and not names_it
        worth = tally.gain - 0.6 * (cost + cutting.cost) - _RULE_COST - is_chance
        if self._paths.is_fluke(cost, {mark: self._sample[self._wanted[mark]].view for mark in tally.gives}):
            worth = 0
        return _Trial(field, tally, worth, overrules, spoils)

    def _values(self, cut: Cut, marked: Marked, elements: Iterable[_Element]) -> Iterator[Value]:
        values = (value for element in elements for value in cut_within(cut, marked.scope, element))
        return islice(values, 1 if self._is_single else None)

    def _examples(self, found: Sequence[tuple[Marked, list[_Element]]]) -> Iterator[Example]:
        for marked, elements in found:
            marks = [mark for mark in marked.marks if mark.predicate.name == self._name and mark.pieces]
            for region in filter(None, (region_within(marked.scope, element) for element in elements[:200])):
                inside = [m for m in marks if region.pieces[0].index <= m.pieces[0].index <= region.pieces[-1].index]
                if inside and not any(mark in self._wanted for mark in inside):
                    continue
                if inside or not any(marked.judge(self._name, v)[0] for v in cut_region(Cut(), marked.view, region)):
                    yield Example(marked.view, region, [mark for mark in inside if mark in self._wanted])
                if inside and self._is_single:
                    break

    def _attribute_cut(self, seed: Mark, found: Sequence[tuple[Marked, list[_Element]]]) -> Cutting:
        texts = []
        for marked, elements in spread([own for own in found if own[1]], 60):
            wanted = [mark.text for mark in marked.marks if mark in self._wanted and mark.element is elements[0]]
            texts += [(attribute_of(marked.view, elements[0], seed.attribute), wanted)] if wanted else []
        if seed.attribute not in ADDRESSES:
            return Cutting(Cut(seed.attribute, pattern=learn_pattern(texts)), 0.1)
        dropped = {name for text, wanted in texts for name in _parameters(text) - _parameters(wanted[0])}
        return Cutting(Cut(seed.attribute, parameters=tuple(sorted(dropped))), 0)


@dataclass
class _Harm:
    """Of a field with one value only the first element counts, and none where an earlier field gave it."""

    paths: PathLearner
    wanted: dict[_Element, float]
    filled: set[int] | None
    is_attribute: bool

    def __call__(self, numbers: Numbers) -> Weights:
        elements = self.paths.elements
        harm = np.ones(len(numbers)) if self.is_attribute else elements.is_shown[numbers].astype(float)
        if self.filled is not None:
            first = np.full(len(elements.sample), len(elements.nodes))
            own = np.array([elements.number[element] for element in self.wanted], np.intp)
            np.minimum.at(first, elements.scope[own], own)
            first[list(self.filled)] = -1
            scopes = elements.scope[numbers]
            harm *= np.where(first[scopes] < 0, 0.05, np.where(numbers > first[scopes], 0.2, 1))
        return harm


def without(given: dict[K, V], keys: Iterable[K]) -> dict[K, V]:
    dropped = set(keys)
    return {key: value for key, value in given.items() if key not in dropped}


def commonest(paths: PathLearner, marks: Sequence[Mark], elements: Sequence[_Element]) -> list[Mark]:
    """The marks whose elements are at the commonest place."""
    table = paths.elements
    places = [(table.routes[n := table.number[element]], *table.names[n][:1]) for element in elements]
    [(place, _)] = Counter(places).most_common(1)
    return [mark for mark, own in zip(marks, places, strict=True) if own == place]


def levels_of(paths: PathLearner, element: _Element, most: int) -> list[_Element]:
    """The element and its nearest ancestors. Of those that hold the same text, only the innermost and outermost."""
    table = paths.elements
    number = table.number[element]
    parts, by_text = table.view_of(number).parts, defaultdict(list)
    for outer in (table.nodes[n] for n in table.lineage(number)):
        part, own = parts.get(outer), parts.get(element)
        is_vast = part and own and part.end - part.start > _VAST + 3 * (own.end - own.start)
        if outer is element or not (is_vast or outer.tag in ("html", "body")):
            by_text[(part.start, part.end) if part else outer].append(outer)
    return list(dict.fromkeys(outer for own in by_text.values() for outer in (own[0], own[-1])))[:most]


def _parameters(address: str) -> set[str]:
    return {pair.partition("=")[0] for pair in address.partition("?")[2].partition("#")[0].split("&")} - {""}
