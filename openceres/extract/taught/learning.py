"""From an example to a rule: many ways lead to the example, and the site's other pages tell which of them is meant."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.taught.cuts import cuts_for, likeness, shown_key
from openceres.extract.taught.owners import THE_PAGE, Owner
from openceres.extract.taught.paths import NameCensus, Step
from openceres.extract.taught.rules import FieldRule, Hit, Way
from openceres.extract.taught.shown import ShownPage, Text
from openceres.extract.taught.spotting import Spot, find_spots, is_near
from openceres.page.strings import has_digit, stock_text, trim

_EXAMPLES_SEARCHED = 3
_MOST_WAYS = 4
_FARTHEST_PICK = 12
_MOST_ALIKE = 150
# The values of one field look this much alike, and more says little.
_ALIKE = 0.65
_CLOSELY_ALIKE = 0.75
# What a second way's values must be worth.
_LEAST_GAIN = 0.65
# Slots this close in merit are both plausible.
_DOUBT = 0.2
_SELDOM = 0.2

# A page, by its position in the sample, or one of its items or records.
Thing = tuple[int, Owner]


@dataclass(frozen=True)
class Example:
    """`page` is a position in the sample, and `name` the field's."""

    page: int
    values: Sequence[str]
    is_list: bool = False
    name: str = ""
    clicked: _Element | None = None


@dataclass(frozen=True)
class Reading:
    """One slot that the examples may mean. `agreed` of them come out right, and `spot` shows the first of those."""

    rule: FieldRule
    hits: Mapping[Thing, Sequence[Hit]]
    spot: Text
    agreed: int
    merit: float
    is_pointed_at: bool = False

    def differs_on(self, other: "Reading") -> list[Thing]:
        return [thing for thing, hits in self.hits.items() if _keys(other.hits.get(thing, hits)) != _keys(hits)]


@dataclass(frozen=True)
class _Attempt:
    way: Way
    texts: Mapping[Thing, Sequence[Text]]
    hits: Mapping[Thing, Sequence[Hit]]
    cost: float


class _Kind(NamedTuple):
    """What the template says of a text: its markup from the inside out, its label, and its own stock words."""

    tags: Hashable
    names: tuple[tuple[str, ...], ...]
    label: str
    marked: bool
    words: str

    def resembles(self, others: Iterable["_Kind"]) -> bool:
        return any(
            (self.marked and self.label == other.label)
            or (self.tags, self.names[0][:1]) == (other.tags, other.names[0][:1])
            for other in others
        )


class FieldLearner:
    def __init__(self, sample: Sequence[ShownPage]) -> None:
        self.sample = sample
        self._kinds: dict[tuple[int, bool], _Kind] = {}

    @cached_property
    def _names(self) -> NameCensus:
        return NameCensus(page.page.root for page in self.sample)

    @cached_property
    def _stock(self) -> list[set[str]]:
        return [{stock_text(trim(piece.text)) for piece in page.pieces} for page in self.sample]

    @cached_property
    def _pages_with(self) -> Counter[str]:
        return Counter(text for texts in self._stock for text in texts)

    def readings(self, examples: Sequence[Example], attribute: str | None = None) -> list[Reading]:
        """The best, then those that are nearly as good and give other values. None where no page shows its example."""
        shown = (
            (example, find_spots(self.sample[example.page], example.values[0], attribute, example.clicked))
            for example in examples
        )
        spots = [(e, spot) for e, found in [pair for pair in shown if pair[1]][:_EXAMPLES_SEARCHED] for spot in found]
        attempts = [self._in_scope(example, spot) for example, spot in spots]
        everything = [attempt for own in attempts for attempt in own]
        found = [
            self._reading(own, everything, examples, example, spot[0][0])
            for (example, spot), own in zip(spots, attempts, strict=True)
            if own
        ]
        distinct: list[Reading] = []
        for reading in sorted(
            _corroborated(found), key=lambda reading: (-reading.agreed, not reading.is_pointed_at, -reading.merit)
        ):
            best = distinct[0] if distinct else reading
            is_close = reading.agreed == best.agreed and reading.merit >= best.merit - _DOUBT
            # What was clicked must be told from any other reading, however seldom they differ.
            seldom = 0 if best.is_pointed_at else _SELDOM
            if is_close and all(len(reading.differs_on(other)) > seldom * len(other.hits) for other in distinct):
                distinct.append(reading)
        return distinct

    def _in_scope(self, example: Example, spot: Spot) -> list[_Attempt]:
        """A value inside an item or a record is still the page's where most pages have just one of its kind."""
        owner = self.sample[example.page].owner(spot[0][0].element)
        owned = [] if owner == THE_PAGE else list(self._attempts(example, spot, owner))
        best = max(owned, key=lambda attempt: sum(self._gains(attempt, {}, example)), default=None)
        per_page = Counter(page for page, _ in (best.hits if best else ()))
        repeats = 2 * sum(things > 1 for things in per_page.values()) >= len(per_page) > 0
        return owned if repeats else list(self._attempts(example, spot, THE_PAGE))

    def _attempts(self, example: Example, spot: Spot, owner: Owner) -> Iterator[_Attempt]:
        """Every way that gives the example. Of ways that find the same on all pages, only the first."""
        page, tried = self.sample[example.page], set()
        for level, (text, grain) in enumerate(spot):
            for path in self._names.paths_to(text.element):
                way = Way(path, grain, owner.scope, int(text.style), pick=None if example.is_list else 0)
                if owner == THE_PAGE and len(page.find(path)) > _MOST_ALIKE * len(example.values):
                    continue
                texts = self._texts(way)
                outcome = tuple((thing, _spans(found)) for thing, found in texts.items())
                if outcome not in tried and any(t is text for t in texts.get((example.page, owner), ())):
                    tried.add(outcome)
                    cost = (
                        0.002 * level
                        + 0.02 * (grain in ("line", "run"))
                        + (0.06 if any(step.position for step in path) else 0)
                    )
                    yield from self._narrowed(_Attempt(way, texts, {}, cost), example, text, owner)

    def _texts(self, way: Way) -> dict[Thing, list[Text]]:
        return {(n, owner): found for n, page in enumerate(self.sample) for owner, found in way.texts(page).items()}

    def _narrowed(self, wide: _Attempt, example: Example, text: Text, owner: Owner) -> Iterator[_Attempt]:
        label = self._recurring(self.sample[example.page].label(text, example.is_list).text)
        value = example.values[0] if text.pieces else text.text
        for way in [wide.way._replace(label=each) for each in dict.fromkeys([label, ""])]:
            if not (way.label or example.is_list) and len(wide.texts[example.page, owner]) > 2 * _FARTHEST_PICK:
                continue
            labelled = {thing: way.labelled(self.sample[thing[0]], texts) for thing, texts in wide.texts.items()}
            for rank, cut in enumerate(dict.fromkeys(cuts_for(value, text.text, example.is_list))):
                way = way._replace(cut=cut)
                own = way.cut_out(labelled[example.page, owner])
                at = [n for n, hit in enumerate(own) if hit.source is text and shown_key(hit.value) == shown_key(value)]
                picks: list[int | None] = [None] if example.is_list else [at[0], at[0] - len(own)] if at else []
                if not at or not (picks := [pick for pick in picks if abs(pick or 0) <= _FARTHEST_PICK]):
                    continue
                found = {thing: way.cut_out(texts) for thing, texts in labelled.items()}
                for pick in picks:
                    way = way._replace(pick=pick)
                    hits = {thing: picked for thing, each in found.items() if (picked := way.picked(each))}
                    crowd = math.log(len(own) / min(len(own), len(example.values)))
                    cost = 0.003 * rank + 0.03 * crowd + (0.01 if pick else 0) + (0 if way.label else 0.005)
                    extra = len(text.text) / min(len(text.text), len("".join(example.values)))
                    cost += 0.05 + 0.03 * math.log(extra) if cut else 0
                    yield replace(wide, way=way, hits=hits, cost=wide.cost + cost)

    def _reading(
        self, own: Sequence[_Attempt], others: Sequence[_Attempt], examples: Sequence[Example], first: Example, at: Text
    ) -> Reading:
        things = self._things(own[0].way)

        twins = {id(attempt): self._twin(attempt) for attempt in own if not attempt.way.cut}

        def worth(attempt: _Attempt) -> tuple[int, float]:
            gain = sum(self._gains(attempt, {}, first)) / things
            if twin := twins.get(id(attempt)):
                gain += _ALIKE * len(twin.hits) / things
            elif _is_constant(attempt.hits):
                gain /= 2
            return _balance(attempt.hits, examples), gain - attempt.cost

        best = max(own, key=worth)
        ways, hits, gains = [best.way], dict(best.hits), self._gains(best, {}, first)
        if twin := twins.get(id(best)):
            ways.append(twin.way)
            hits |= twin.hits
        while (
            len(ways) < _MOST_WAYS and len(hits) < things and (more := self._next(best, hits, others, examples, first))
        ):
            ways.append(more.way)
            gains += self._gains(more, hits, first)
            hits = {**more.hits, **hits}
        merit = fmean(gains) + 0.3 * len(hits) / things - best.cost - self._oddness(hits, first, at)
        return Reading(FieldRule(ways), hits, at, _agreed(hits, examples), merit, is_near(at.element, first.clicked))

    def _twin(self, best: _Attempt) -> _Attempt | None:
        """Other markup that stands in the field's very spot on the pages without it, as "in stock" for "sold out"."""
        way = best.way
        if (
            way.scope != "page"
            or any(step.position for step in way.path)
            or way.grain != "element"
            or way.path[-1].deep
            or not way.path[-1].names
        ):
            return None
        neighbours = {self._neighbour(hits[0].source.element) for hits in best.hits.values()}
        missing = [page for n, page in enumerate(self.sample) if (n, THE_PAGE) not in best.hits]
        children = (child for page in missing for parent in page.find(way.path[:-1]) for child in parent)
        steps = Counter(self._step(child) for child in children if self._neighbour(child) in neighbours)
        for step, _ in steps.most_common(3):
            twin = way._replace(path=(*way.path[:-1], step), label="", cut="")
            texts = self._texts(twin)
            hits = {thing: found for thing, own in texts.items() if (found := twin.picked(twin.cut_out(own)))}
            kinds = [self._kind(n, own[0].source, False) for each in (best.hits, hits) for (n, _), own in each.items()]
            if self._are_rivals(kinds[0], kinds[-1]):
                continue
            if step.names and min(len(hits), len(best.hits)) >= 2 and hits.keys().isdisjoint(best.hits):
                lengths = [fmean(len(own[0].value) for own in each.values()) for each in (hits, best.hits)]
                if step.tag == way.path[-1].tag and max(lengths) < 3 * min(lengths) and 2 * len(hits) > len(missing):
                    return _Attempt(twin, texts, hits, 0)
        return None

    def _step(self, element: _Element) -> Step:
        return Step(str(element.tag), self._names.recurring(element)[:1])

    def _neighbour(self, element: _Element) -> Step | None:
        return None if (before := element.getprevious()) is None else self._step(before)

    def _next(
        self,
        best: _Attempt,
        hits: Mapping[Thing, Sequence[Hit]],
        attempts: Iterable[_Attempt],
        examples: Sequence[Example],
        first: Example,
    ) -> _Attempt | None:
        """A way for the pages that have no value yet. It never contradicts those before it."""
        chosen, most = None, (0, 0.0)
        for attempt in attempts:
            if attempt.way.scope != best.way.scope or attempt.hits.keys() <= hits.keys():
                continue
            if any(_keys(hits.get(thing, own)) != _keys(own) for thing, own in attempt.hits.items()):
                continue
            if len(attempt.hits.keys() & hits.keys()) < min(3, len(hits)) and len(examples) == 1:
                continue
            gains = self._gains(attempt, hits, first)
            taught = _balance({**attempt.hits, **hits}, examples) - _balance(hits, examples)
            if (
                min(gains) > 0
                and (taught or fmean(gains) >= _LEAST_GAIN)
                and (taught, sum(gains) - attempt.cost) > most
            ):
                chosen, most = attempt, (taught, sum(gains) - attempt.cost)
        return chosen

    def _gains(self, attempt: _Attempt, settled: Mapping[Thing, Sequence[Hit]], example: Example) -> list[float]:
        """For each value that the way adds. A text of a kind that is passed over on other pages is another field."""
        hits, is_list = {**attempt.hits, **settled}, example.is_list
        shown = [hit for (n, _), found in hits.items() if n == example.page for hit in found]
        shown = [hit for hit in shown if shown_key(hit.value) in map(shown_key, example.values)] or shown
        own = {self._kind(example.page, hit.source, is_list) for hit in shown}
        passed_over, missed = set(), set()
        for thing, found in hits.items():
            taken = {self._kind(thing[0], hit.source, is_list) for hit in found}
            others = [text for text in attempt.texts.get(thing, ()) if shown_key(text.text) not in _keys(found)]
            kinds = {self._kind(thing[0], text, is_list) for text in others} - taken
            passed_over |= kinds - own
            if kinds & own and not taken & own:
                missed.add(thing)
        names_page = self._names_page(example.page, example.values[0])

        def gain(thing: Thing, hit: Hit) -> float:
            kind = self._kind(thing[0], hit.source, is_list)
            if thing in missed or kind in passed_over or (own and all(self._are_rivals(kind, each) for each in own)):
                return -1
            if not names_page and self._names_page(thing[0], hit.value):
                return 0
            like = max(likeness(hit.value, value) for value in example.values[:3])
            # A cut can make anything look like the example, so what it cuts from must do so too.
            if attempt.way.cut and shown:
                like = min(like, likeness(hit.source.text, shown[0].source.text))
            if kind.resembles(own):
                return 0.85 * min(like / _ALIKE, 1) + 0.15 * like
            # In other markup, only a close likeness tells the field from what stands there when it is absent.
            return like**3 if like >= _CLOSELY_ALIKE else -0.3

        added = ((thing, found) for thing, found in attempt.hits.items() if thing not in settled)
        return [fmean(gain(thing, hit) for hit in found[:20]) for thing, found in added]

    def _are_rivals(self, one: _Kind, other: _Kind) -> bool:
        """Two labels that one page has both of name different things, unlike "Author" and "Authors"."""
        labels = {stock_text(one.label), stock_text(other.label)}
        return one.marked and other.marked and len(labels) == 2 and any(labels <= texts for texts in self._stock)

    def _kind(self, page: int, text: Text, of_list: bool) -> _Kind:
        if (id(text), of_list) not in self._kinds:
            inner = text.element
            if text.pieces and text.text != self.sample[page].texts(inner, "element")[0].text:
                inner = text.pieces[0].part.holding(text.pieces[-1].index).element
            line = [inner, *inner.iterancestors()]
            tags, names = tuple(str(each.tag) for each in line), tuple(map(self._names.recurring, line[:4]))
            words = self._recurring(stock_text(trim(text.text))) if has_digit(text.text) and not of_list else ""
            label, marked = self.sample[page].label(text, of_list)
            label = self._recurring(label)
            self._kinds[id(text), of_list] = _Kind(tags, names, label, marked and bool(label), words)
        return self._kinds[id(text), of_list]

    def _recurring(self, text: str) -> str:
        return text if self._pages_with[stock_text(text)] >= min(2, len(self.sample)) else ""

    def _names_page(self, page: int, value: str) -> bool:
        heading = self.sample[page].heading
        return heading is not None and shown_key(heading.text) == shown_key(value)

    def _things(self, way: Way) -> int:
        owners = [set(page.frames.values()) if way.scope != "page" else {THE_PAGE} for page in self.sample]
        return sum(owner.scope == way.scope for own in owners for owner in own)

    def _oddness(self, hits: Mapping[Thing, Sequence[Hit]], example: Example, at: Text) -> float:
        """People point at what varies, stands alone, is in plain sight, is near the heading and has no label."""
        page = self.sample[example.page]
        is_part = len(shown_key(at.text)) > len("".join(map(shown_key, example.values)))
        is_unseen = bool(at.style) or any(piece.described for piece in at.pieces)
        start = page.heading.pieces[0].index if page.heading else 0
        distance = abs(at.pieces[0].index - start) / len(page.pieces) if at.pieces else 0
        is_listing = bool(page.facts) and all(fact.item is not None for fact in page.facts)
        is_aside = (page.owner(at.element) == THE_PAGE) == is_listing
        labelled = (fact for fact in page.facts if fact.basis == "label" and fact.predicate != example.name)
        has_label = any(f.object in at.text and f.xpath.startswith(page.page.xpath(at.element)) for f in labelled)
        return 0.6 * _is_constant(hits) + 0.2 * (is_part + is_unseen + has_label + distance) + 0.3 * is_aside


def _corroborated(readings: Sequence[Reading]) -> Iterator[Reading]:
    """A page often repeats its own facts, and seldom those of the things that it only mentions."""
    for reading in readings:
        others = (other for other in readings if other.rule != reading.rule and len(other.hits) > 1)
        is_repeated = any(10 * len(reading.differs_on(other)) <= len(other.hits) for other in others)
        yield replace(reading, merit=reading.merit + 0.05 * is_repeated)


def _spans(texts: Sequence[Text]) -> tuple[Hashable, ...]:
    return tuple((text.pieces[0].index, text.pieces[-1].index) if text.pieces else text.text for text in texts)


def _keys(hits: Iterable[Hit]) -> frozenset[str]:
    return frozenset(shown_key(hit.value) for hit in hits)


def _is_constant(hits: Mapping[Thing, Sequence[Hit]]) -> bool:
    return len(hits) > 2 and len({_keys(found) for found in hits.values()}) == 1


def _verdicts(hits: Mapping[Thing, Sequence[Hit]], examples: Sequence[Example]) -> Iterator[bool]:
    """For each example whose page gets a value, whether that is the right one. A link may be given in short."""
    for example in examples:
        if found := [hit for (page, _), own in hits.items() if page == example.page for hit in own]:
            keys, links = _keys(found), _keys(hit for hit in found if not hit.source.pieces)
            yield all(
                key in keys or any(link.endswith(key) for link in links) for key in map(shown_key, example.values)
            )


def _agreed(hits: Mapping[Thing, Sequence[Hit]], examples: Sequence[Example]) -> int:
    return sum(_verdicts(hits, examples))


def _balance(hits: Mapping[Thing, Sequence[Hit]], examples: Sequence[Example]) -> int:
    return sum(1 if is_right else -1 for is_right in _verdicts(hits, examples))
