"""Many fields give an example, and the site's other pages tell which of them is meant."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.evidence.candidates import Candidate, Candidates, Example, Hit, Hits, Thing
from openceres.extract.evidence.owners import THE_PAGE, Scope
from openceres.extract.evidence.shown import ShownPage
from openceres.extract.evidence.spotting import Spot, find_spots, is_near
from openceres.extract.evidence.taught import TaughtRule
from openceres.extract.induce.locating import holder_of
from openceres.extract.wrapper.cutting import Value
from openceres.extract.wrapper.language import Cut, Path, Step
from openceres.extract.wrapper.paths import follow, whole_page
from openceres.page.strings import digit_share, has_digit, stock_text, trim
from openceres.page.text import shown_key

_EXAMPLES_SEARCHED = 3
_MOST_FIELDS = 4
# The values of one field look this much alike, and more says little.
_ALIKE = 0.65
_CLOSELY_ALIKE = 0.75
# What a second field's values must be worth.
_LEAST_GAIN = 0.65
# Slots this close in merit are both plausible.
_DOUBT = 0.2
_SELDOM = 0.2


class Reading(NamedTuple):
    """One slot that the examples may mean. `agreed` of them come out right."""

    rule: TaughtRule
    hits: Hits
    agreed: int
    merit: float
    is_pointed_at: bool = False

    def differs_on(self, other: "Reading") -> list[Thing]:
        return [thing for thing, hits in self.hits.items() if _keys(other.hits.get(thing, hits)) != _keys(hits)]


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


class ExampleReader:
    def __init__(self, sample: Sequence[ShownPage]) -> None:
        self.sample = sample
        self._candidates = Candidates(sample)
        self._kinds: dict[tuple[int, bool], _Kind] = {}

    def readings(self, examples: Sequence[Example], attribute: str | None = None) -> list[Reading]:
        """The best, then those that are nearly as good and give other values. None where no page shows its example."""
        shown = (
            (e, find_spots(self.sample[e.page], e.values[0], attribute, e.clicked, e.is_list))
            for e in examples
            if e.values
        )
        searched = islice((pair for pair in shown if pair[1]), _EXAMPLES_SEARCHED)
        spots = [(example, spot) for example, found in searched for spot in found]
        candidates = [self._in_scope(example, spot) for example, spot in spots]
        everything = [candidate for own in candidates for candidate in own]
        found = [
            self._reading(own, everything, examples, example, spot[0].text)
            for (example, spot), own in zip(spots, candidates, strict=True)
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

    def _in_scope(self, example: Example, spot: Spot) -> list[Candidate]:
        """A value inside an item or a record is still the page's where most pages have just one of its kind."""
        owner = self.sample[example.page].owner(spot[0].text.element)
        owned = [] if owner == THE_PAGE else list(self._candidates.giving(example, spot, owner))
        best = max(owned, key=lambda candidate: sum(self._gains(candidate, {}, example)), default=None)
        per_page = Counter(page for page, _ in (best.hits if best else ()))
        repeats = 2 * sum(things > 1 for things in per_page.values()) >= len(per_page) > 0
        return owned if repeats else list(self._candidates.giving(example, spot, THE_PAGE))

    def _reading(
        self,
        own: Sequence[Candidate],
        others: Sequence[Candidate],
        examples: Sequence[Example],
        first: Example,
        at: Value,
    ) -> Reading:
        things = self._things(own[0].scope)
        twins = {id(candidate): self._twin(candidate) for candidate in own if not candidate.field.cut.pattern}

        def worth(candidate: Candidate) -> tuple[int, float]:
            gain = sum(self._gains(candidate, {}, first)) / things
            if twin := twins.get(id(candidate)):
                gain += _ALIKE * len(twin.hits) / things
            elif _is_constant(candidate.hits):
                gain /= 2
            return _balance(candidate.hits, examples), gain - candidate.cost

        best = max(own, key=worth)
        fields, hits, gains = [best.field], dict(best.hits), self._gains(best, {}, first)
        if twin := twins.get(id(best)):
            fields.append(twin.field)
            hits |= twin.hits
        while (
            len(fields) < _MOST_FIELDS
            and len(hits) < things
            and (more := self._next(best, hits, others, examples, first))
        ):
            fields.append(more.field)
            gains += self._gains(more, hits, first)
            hits = {**more.hits, **hits}
        merit = fmean(gains) + 0.3 * len(hits) / things - best.cost - self._oddness(hits, first, at)
        return Reading(
            TaughtRule(fields, best.scope),
            hits,
            sum(_verdicts(hits, examples)),
            merit,
            is_near(at.element, first.clicked),
        )

    def _twin(self, best: Candidate) -> Candidate | None:
        """Other markup that stands in the field's very spot on the pages without it, as "in stock" for "sold out"."""
        *outer, last = best.field.path.steps
        cut = best.field.cut
        if best.scope != "page" or any(step.nth for step in (*outer, last)) or last.deep or not last.names:
            return None
        if cut.split or cut.attribute:
            return None
        neighbours = {self._neighbour(hits[0].source.element) for hits in best.hits.values()}
        missing = [page for n, page in enumerate(self.sample) if (n, THE_PAGE) not in best.hits]
        parents = (parent for page in missing for parent in follow(Path(tuple(outer)), whole_page(page.view)))
        children = (child for parent in parents for child in parent.iterchildren("*"))
        steps = Counter(self._candidates.step(child) for child in children if self._neighbour(child) in neighbours)
        for step, _ in steps.most_common(3):
            twin = self._candidates.tried(replace(best.field, path=Path((*outer, step))), "page")
            hits = twin.hits
            kinds = [self._kind(n, own[0].source, False) for each in (best.hits, hits) for (n, _), own in each.items()]
            if self._are_rivals(kinds[0], kinds[-1]):
                continue
            if step.names and min(len(hits), len(best.hits)) >= 2 and hits.keys().isdisjoint(best.hits):
                lengths = [fmean(len(own[0].value) for own in each.values()) for each in (hits, best.hits)]
                if step.tag == last.tag and max(lengths) < 3 * min(lengths) and 2 * len(hits) > len(missing):
                    return twin
        return None

    def _neighbour(self, element: _Element) -> Step | None:
        return None if (before := element.getprevious()) is None else self._candidates.step(before)

    def _next(
        self,
        best: Candidate,
        hits: Hits,
        candidates: Iterable[Candidate],
        examples: Sequence[Example],
        first: Example,
    ) -> Candidate | None:
        """A field for the pages that have no value yet. It never contradicts those before it."""
        chosen, most = None, (0, 0.0)
        for candidate in candidates:
            if candidate.scope != best.scope or candidate.hits.keys() <= hits.keys():
                continue
            if any(_keys(hits.get(thing, own)) != _keys(own) for thing, own in candidate.hits.items()):
                continue
            if len(candidate.hits.keys() & hits.keys()) < min(3, len(hits)) and len(examples) == 1:
                continue
            gains = self._gains(candidate, hits, first)
            taught = _balance({**candidate.hits, **hits}, examples) - _balance(hits, examples)
            if (
                min(gains) > 0
                and (taught or fmean(gains) >= _LEAST_GAIN)
                and (taught, sum(gains) - candidate.cost) > most
            ):
                chosen, most = candidate, (taught, sum(gains) - candidate.cost)
        return chosen

    def _gains(self, candidate: Candidate, settled: Hits, example: Example) -> list[float]:
        """For each value that the field adds. A text of a kind that is passed over on other pages is another field."""
        hits, is_list = {**candidate.hits, **settled}, example.is_list
        shown = [hit for (n, _), found in {**hits, **candidate.hits}.items() if n == example.page for hit in found]
        wanted = set(map(shown_key, example.values))
        shown = [hit for hit in shown if shown_key(hit.value) in wanted] or shown
        own = {self._kind(example.page, hit.source, is_list) for hit in shown}
        passed_over, missed = set(), set()
        for thing, found in hits.items():
            taken = {self._kind(thing[0], hit.source, is_list) for hit in found}
            keys = _keys(found)
            others = [text for text in candidate.texts.get(thing, ()) if shown_key(text.text) not in keys]
            kinds = {self._kind(thing[0], text, is_list) for text in others} - taken
            passed_over |= kinds - own
            if kinds & own and not taken & own:
                missed.add(thing)
        names_page = self._names_page(example.page, example.values[0])
        is_placed = any(step.nth for step in candidate.field.path.steps)

        def gain(thing: Thing, hit: Hit) -> float:
            kind = self._kind(thing[0], hit.source, is_list)
            is_rival = own and all(self._are_rivals(kind, each, is_placed) for each in own)
            if thing in missed or kind in passed_over or is_rival:
                return -1
            if not names_page and self._names_page(thing[0], hit.value):
                return 0
            like = max(_likeness(hit.value, value) for value in example.values[:3])
            # A cut can make anything look like the example, so what it cuts from must do so too.
            if candidate.field.cut.pattern and shown:
                like = min(like, _likeness(hit.source.text, shown[0].source.text))
            if kind.resembles(own):
                return 0.85 * min(like / _ALIKE, 1) + 0.15 * like
            # In other markup, only a close likeness tells the field from what stands there when it is absent.
            return like**3 if like >= _CLOSELY_ALIKE else -0.3

        added = ((thing, found) for thing, found in candidate.hits.items() if thing not in settled)
        return [fmean(gain(thing, hit) for hit in found[:20]) for thing, found in added]

    def _are_rivals(self, one: _Kind, other: _Kind, is_placed: bool = False) -> bool:
        """Two labels that one page has both of name different things, unlike "Author" and "Authors".

        Where only a position tells a text from its like, an unmarked label counts too.
        """
        labels = {stock_text(kind.label) for kind in (one, other) if kind.marked or is_placed} - {""}
        return len(labels) == 2 and any(labels <= page.view.stock_texts for page in self.sample)

    def _kind(self, page: int, text: Value, of_list: bool) -> _Kind:
        if (id(text), of_list) not in self._kinds:
            inner, shown, recurring = text.element, self.sample[page], self._candidates.recurring
            if text.pieces and text.text != shown.texts(inner, Cut())[0].text:
                inner = holder_of(text.pieces).element
            line = [inner, *inner.iterancestors()]
            tags, names = tuple(str(each.tag) for each in line), tuple(map(self._candidates.names, line[:4]))
            words = recurring(stock_text(trim(text.text))) if has_digit(text.text) and not of_list else ""
            label, marked, _ = shown.caption(text.pieces, of_list)
            label = recurring(label)
            self._kinds[id(text), of_list] = _Kind(tags, names, label, marked and bool(label), words)
        return self._kinds[id(text), of_list]

    def _names_page(self, page: int, value: str) -> bool:
        heading = self.sample[page].heading
        return heading is not None and shown_key(heading.text) == shown_key(value)

    def _things(self, scope: Scope) -> int:
        owners = [set(page.frames.values()) if scope != "page" else {THE_PAGE} for page in self.sample]
        return sum(owner.scope == scope for own in owners for owner in own)

    def _oddness(self, hits: Hits, example: Example, at: Value) -> float:
        """People point at what varies, stands alone, is in plain sight, is near the heading and has no label."""
        page = self.sample[example.page]
        is_part = len(shown_key(at.text)) > len("".join(map(shown_key, example.values)))
        is_unseen = any(p.described or page.view.look(p.part.element) != "plain" for p in at.pieces[:1])
        start = page.heading.pieces[0].index if page.heading else 0
        distance = abs(at.pieces[0].index - start) / len(page.view.pieces) if at.pieces else 0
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
        yield reading._replace(merit=reading.merit + 0.05 * is_repeated)


@lru_cache(maxsize=65536)
def _likeness(one: str, other: str) -> float:
    """From 0 to 1, by the kinds of their characters and by their length."""
    shapes = SequenceMatcher(None, _shape(one), _shape(other)).ratio()
    lengths = (min(len(one), len(other)) + 4) / (max(len(one), len(other)) + 4)
    return 0.45 * shapes + 0.3 * (1 - abs(digit_share(one) - digit_share(other))) + 0.25 * lengths


@lru_cache(maxsize=65536)
def _shape(text: str) -> str:
    kinds = re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+(?:[.,:'\s]\d+)*", "0", text[:200]))
    return re.sub(r"(.)\1+", r"\1", "".join(kinds.split()))


def _keys(hits: Iterable[Hit]) -> frozenset[str]:
    return frozenset(shown_key(hit.value) for hit in hits)


def _is_constant(hits: Hits) -> bool:
    return len(hits) > 2 and len({_keys(found) for found in hits.values()}) == 1


def _verdicts(hits: Hits, examples: Sequence[Example]) -> Iterator[bool]:
    """For each example whose page gets a value, whether that is the right one. A link may be given in short."""
    for example in examples:
        if found := [hit for (page, _), own in hits.items() if page == example.page for hit in own]:
            keys, links = _keys(found), _keys(hit for hit in found if not hit.source.pieces)
            yield bool(example.values) and all(
                key in keys or any(link.endswith(key) for link in links) for key in map(shown_key, example.values)
            )


def _balance(hits: Hits, examples: Sequence[Example]) -> int:
    return sum(1 if is_right else -1 for is_right in _verdicts(hits, examples))
