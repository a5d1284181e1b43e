"""Learns the rules that read values by their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple, cast

import numpy as np
from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.induce.cuts import Cutting, Example, learn_cut, spread
from openceres.extract.induce.elements import Numbers
from openceres.extract.induce.fields import Wanted, commonest, levels_of, without
from openceres.extract.induce.locating import holder_of
from openceres.extract.induce.marks import Mark, Marked, SampleView, Tally
from openceres.extract.induce.selecting import PathLearner, Weights
from openceres.extract.wrapper.cutting import Value, cut_region, region_of
from openceres.extract.wrapper.grid import CELL_TAGS
from openceres.extract.wrapper.labels import LabelFinder, cell_below
from openceres.extract.wrapper.language import Cut, Entry, Keyed, Predicate, Side
from openceres.extract.wrapper.paths import follow, whole_page
from openceres.page.reader import Piece
from openceres.page.strings import may_be_label
from openceres.page.text import label_key, shown_key

_MOST_RULES, _MOST_FAILURES = 40, 15
_RULE_COST = 0.15
# An element that shows no known label is no great harm, since a rule lists the labels that it reads.
_STRANGER = 0.05
# Among like elements, each label is put to the vote anyway.
_OUTVOTED = 0.3
_LONGEST_LABEL = 30
# A path that goes astray must also meet a label to do harm, so it may be this much more intricate.
_LABELS_PROTECT = 0.5
_MOST_IGNORED = 200
_CONTRADICTION = 2


class _Trial(NamedTuple):
    rule: Keyed
    gives: list[Mark]
    worth: float
    is_flawless: bool


class KeyedLearner:
    """`pages` finds the headers of columns, which stand outside their rows. It may be `paths` itself."""

    def __init__(self, paths: PathLearner, pages: PathLearner, wanted: Wanted) -> None:
        self._paths, self._pages, self._sample = paths, pages, paths.elements.sample
        # A bare value may share its name with a label, as a price does. It is no value of that label's.
        self._wanted = {mark: n for mark, n in wanted.items() if mark.label or mark.predicate.basis != "inferred"}
        self._sides = {mark: side for mark, n in wanted.items() if (side := self._side(mark, self._sample[n]))}
        self._labels = {mark: holder_of(mark.label).element for mark in self._sides}
        self._known = {shown_key(mark.label[0].text) for mark in self._sides}
        self._values = {piece for mark in self._sides for piece in mark.pieces}
        self._values -= {mark.label[0] for mark in self._sides}

    def learn(self) -> tuple[list[Keyed], list[Mark]]:
        """The rules, and the marks that they give."""
        rules, given = list[Keyed](), list[Mark]()
        for side in ("column", "after", "before", "below"):
            seeds, failures = [mark for mark in self._sides if self._sides[mark] == side and mark in self._wanted], 0
            paths = self._pages if side == "column" else self._paths
            while seeds and len(rules) < _MOST_RULES and failures < _MOST_FAILURES:
                alike = commonest(paths, seeds, [self._labels[mark] for mark in seeds])
                best = self._best(paths, alike, self._values)
                # A colon tells a label from the values around it, where no path can.
                if (not best or best.worth <= 0) and all(mark.label[-1].has_colon for mark in alike):
                    best = self._best(paths, alike, set())
                if best and best.worth > 0:
                    rules.append(best.rule)
                    given += best.gives
                    self._wanted = without(self._wanted, best.gives)
                else:
                    failures += 1
                    seeds = [*without(dict.fromkeys(seeds), alike)]
                seeds = [mark for mark in seeds if mark in self._wanted]
        return rules, given

    def _side(self, mark: Mark, marked: Marked) -> Side | None:
        if not mark.label or not mark.pieces or not {*mark.label}.isdisjoint(mark.pieces):
            return None
        label, table = holder_of(mark.label).element, self._paths.elements
        if label not in table.number or table.sample[table.scope[table.number[label]]] is not marked:
            return "column" if marked.scope.head is not None else None
        cell = cell_below(marked.view, label)
        is_in_line = mark.label[-1].index + 1 == mark.pieces[0].index
        if cell in (mark.element, *mark.element.iterancestors()) and not is_in_line:
            return "below"
        return "after" if mark.label[0].index < mark.pieces[0].index else "before"

    def _best(self, paths: PathLearner, alike: Sequence[Mark], values: set[Piece]) -> _Trial | None:
        """The path avoids elements that begin with one of the `values`."""
        side, best, tried = self._sides[alike[0]], None, set()
        by_reach = defaultdict(list)
        for mark in alike:
            by_reach[_climb(self._labels[mark], mark)].append(mark)
        for seeds in sorted(by_reach.values(), key=len, reverse=True)[:2]:
            seed = seeds[len(seeds) // 2]
            for element in self._label_levels(paths, seed):
                climb = _climb(element, seed)
                wanted = self._like(paths, element, side, climb)
                path, cost = paths.learn(element, wanted, _Harm(paths, wanted, self._known, values))
                if side == "column":
                    climb = max(
                        _climb(own, mark)
                        for mark in seeds
                        if (own := paths.like(element, self._labels[mark])) is not None
                    )
                rule = Keyed(path, side, 0 if side == "below" else climb, ())
                if rule in tried:
                    continue
                tried.add(rule)
                for label in self._label_cuts(rule):
                    trial = self._try(replace(rule, label=label.cut), cost + label.cost)
                    if paths.is_fluke(
                        cost - _LABELS_PROTECT, {m: self._sample[self._wanted[m]].view for m in trial.gives}
                    ):
                        trial = trial._replace(worth=0, is_flawless=False)
                    best = trial if best is None or trial.worth > best.worth + 1e-6 else best
                    if best.is_flawless and {*best.gives} >= {*alike}:
                        return best
        return best

    def _label_levels(self, paths: PathLearner, seed: Mark) -> list[_Element]:
        """The outermost element first, as a label may be a link in one row and plain in the next."""
        label = self._labels[seed]
        if self._sides[seed] in ("column", "below"):
            lineage = [label, *label.iterancestors()]
            cell = next((own for own in lineage[:6] if own.tag in CELL_TAGS), None)
            lines = (own for own in lineage[:-1] if len(own.getparent()) > 1)  # type: ignore[arg-type]
            return [next(lines, label) if cell is None else cell]
        outer = [own for own in levels_of(paths, label, 3) if own is label or _climb(own, seed)]
        parts = paths.elements.view_of(paths.elements.number[label]).parts
        return sorted(outer, key=lambda own: (parts[own].end - parts[own].start, parts[own].depth))

    def _like(self, paths: PathLearner, seed: _Element, side: Side, climb: int) -> dict[_Element, float]:
        wanted: dict[_Element, float] = defaultdict(float, {seed: 1e-3})
        likes = {label: paths.like(seed, label) for label in set(self._labels.values())}
        for mark, label in self._labels.items():
            if (like := likes[label]) is not None:
                is_alike = side in ("column", "below") or _climb(like, mark) == climb
                is_wanted = is_alike and mark in self._wanted and self._sides[mark] == side
                wanted[like] = max(wanted[like], is_wanted * mark.weight)
        return wanted

    def _label_cuts(self, rule: Keyed) -> Iterable[Cutting]:
        """The whole element, the texts in it that end in a colon, or else what the marks show."""
        labels = defaultdict(list)
        for mark, n in self._wanted.items():
            if self._sides.get(mark) == rule.side:
                label = Mark(Predicate(""), mark.predicate.name, self._labels[mark], mark.label)
                labels[self._sample[n].view].append(label)
        examples = []
        scopes = [own.scope for own in self._sample]
        for scope in [whole_page(view) for view in labels] if rule.side == "column" else scopes:
            view = cast(SampleView, scope.view)
            own = sorted({label.pieces[0].index: label for label in labels.get(view, ())}.items())
            for region in filter(None, (region_of(view, element) for element in follow(rule.path, scope))):
                if inside := [label for start, label in own if region.root.start <= start < region.root.end]:
                    examples.append(Example(view, region, inside))
        examples = list(spread(examples, 100))
        whole = sum(len(own.marks) == 1 and own.marks[0].pieces == own.region.pieces for own in examples)
        if 2 * whole >= len(examples):
            yield Cutting(Cut(), 0)
        if 2 * sum(own.marks[0].pieces[-1].has_colon for own in examples) > len(examples) > whole:
            yield Cutting(Cut(only=("colon",), split=("any",)), 0.05)
        if (learned := learn_cut(examples)).cut != Cut():
            yield learned

    def _try(self, rule: Keyed, cost: float) -> _Trial:
        found: dict[str, list[tuple[Marked, Example]]] = defaultdict(list)
        texts, finders = {}, {view: LabelFinder(rule, view) for view in {own.view for own in self._sample}}
        for marked in self._sample:
            named: dict[str, list[Mark]] = defaultdict(list)
            for mark in marked.marks:
                named[label_key(mark.predicate.name)] += [mark] if mark.pieces else []
            for label, _, region, _ in finders[marked.view].find(marked.scope):
                start, end = region.pieces[0].index, region.pieces[-1].index
                key = label_key(label)
                inside = [mark for mark in named.get(key, ()) if start <= mark.pieces[0].index <= end]
                found[key].append((marked, Example(marked.view, region, inside)))
                texts[key] = label
        marked_keys = [key for key, own in found.items() if any(m in self._wanted for _, e in own for m in e.marks)]
        common = learn_cut([example for key in marked_keys for _, example in spread(found[key], 12) if example.marks])
        entries, gives, worth, is_flawless = {}, list[Mark](), -_RULE_COST - 0.5 * (cost + common.cost), True
        for key in marked_keys:
            name = next(mark for _, example in found[key] for mark in example.marks).predicate.name
            cut, tally, price = self._cut_for(name, found[key], common)
            if tally.gain > price:
                entries[key] = Entry(_predicate(tally.gives), cut)
                gives += tally.gives
                worth += tally.gain - price
            is_flawless = is_flawless and tally.is_flawless
        other = None if rule.label.pattern else self._other(found, entries, texts, common.cut)
        ignored = (
            sorted(texts[key] for key in found if key not in entries and may_be_label(texts[key])) if other else []
        )
        rule = replace(rule, entries=tuple(entries.values()), other=other, ignored=tuple(ignored[:_MOST_IGNORED]))
        return _Trial(rule, gives, worth, is_flawless)

    def _cut_for(self, name: str, found: Sequence[tuple[Marked, Example]], common: Cutting) -> tuple[Cut, Tally, float]:
        """The rule's common cut, unless one of the label's own pays for itself."""

        def tally_of(cut: Cut) -> Tally:
            tally = Tally(self._wanted)
            for marked, example in found:
                values, wrong = cut_region(cut, marked.view, example.region), tally.wrong
                for value in values:
                    tally.add(marked, name, value)
                if values and tally.wrong - wrong == len(values) and self._is_contradicted(marked, name, values):
                    tally.gain -= _CONTRADICTION
            return tally

        tally = tally_of(common.cut)
        if tally.is_flawless and all(m in tally.gives or m not in self._wanted for _, e in found for m in e.marks):
            return common.cut, tally, 0
        own = learn_cut([example for _, example in found])
        better, price = tally_of(own.cut), 0.3 * own.cost + 0.05
        return (own.cut, better, price) if better.gain - price > tally.gain else (common.cut, tally, 0)

    def _is_contradicted(self, marked: Marked, name: str, values: Sequence[Value]) -> bool:
        """Whether the label's value is marked at another place, so that these are more than a mark that was missed."""
        marks = [mark for mark in marked.marks if mark.predicate.name == name and mark.label]
        given = {piece for value in values for piece in value.pieces}
        return len(marks) == 1 and given.isdisjoint(marks[0].pieces)

    def _other(
        self,
        found: dict[str, list[tuple[Marked, Example]]],
        entries: dict[str, Entry],
        texts: dict[str, str],
        cut: Cut,
    ) -> Entry | None:
        """A label that the sample lacked is judged as the rarer labels at its place were."""
        keys = [key for key in found if may_be_label(texts[key])]
        pages = {key: len({marked.view for marked, _ in found[key]}) for key in keys}
        rarer = [key for key in keys if pages[key] <= median(pages.values())]
        is_fact = [key in entries or any(example.marks for _, example in found[key]) for key in rarer]
        if len(entries) < 2 or sum(is_fact) < 0.7 * len(rarer) or not rarer:
            return None
        model = [entries[key].predicate for key in rarer if key in entries] or [e.predicate for e in entries.values()]
        # The more labels a place has, the likelier it is to have yet another.
        confidence = fmean(own.confidence for own in model) * fmean(is_fact) * (1 - 0.5 / len(keys))
        return Entry(Predicate("*", model[0].basis, confidence=round(confidence, 3)), cut)


@dataclass
class _Harm:
    """An element does harm where it shows a known label that names no fact there, or begins with a value."""

    paths: PathLearner
    wanted: dict[_Element, float]
    known: set[str]
    values: set[Piece]

    def __call__(self, numbers: Numbers) -> Weights:
        table, harm = self.paths.elements, np.zeros(len(numbers))
        places = {(table.routes[n := table.number[own]], *table.names[n]) for own, w in self.wanted.items() if w}
        for at, number in enumerate(numbers.tolist()):
            view = table.view_of(number)
            if part := view.parts.get(table.nodes[number]):
                first, is_alike = view.pieces[part.start], (table.routes[number], *table.names[number]) in places
                if shown_key(first.text) in self.known and part.end - part.start < _LONGEST_LABEL:
                    harm[at] = _OUTVOTED if is_alike else 1
                else:
                    harm[at] = 1 if first in self.values else 0 if is_alike else _STRANGER
        return harm


def _climb(label: _Element, mark: Mark) -> int:
    """The steps up from a label to the element that holds its value too."""
    around = {mark.element, *mark.element.iterancestors()}
    return next(steps for steps, outer in enumerate((label, *label.iterancestors())) if outer in around)


def _predicate(marks: Iterable[Mark]) -> Predicate:
    predicates = [mark.predicate for mark in marks]
    [(usual, _)] = Counter(replace(own, confidence=0) for own in predicates).most_common(1)
    return replace(usual, confidence=round(fmean(own.confidence for own in predicates), 3))
