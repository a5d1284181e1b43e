"""The fields that give an example, each with what it finds on the sample."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.evidence.owners import THE_PAGE, Owner, Scope
from openceres.extract.evidence.shown import ShownPage
from openceres.extract.evidence.spotting import Source, Spot
from openceres.extract.evidence.taught import picked
from openceres.extract.induce.patterns import patterns_for
from openceres.extract.wrapper.cutting import Value, matches
from openceres.extract.wrapper.language import Field, Path, Predicate, Step
from openceres.extract.wrapper.paths import follow, whole_page
from openceres.page.strings import stock_text, trim
from openceres.page.text import shown_key

_FARTHEST_PICK = 12
_MOST_ALIKE = 150
_COMMON = 0.8
_ANCHORS = 5

# A page, by its position in the sample, or one of its items or records.
Thing = tuple[int, Owner]


class Example(NamedTuple):
    """`page` is a position in the sample, and `name` the field's. Without `values`, the page is to give none."""

    page: int
    values: Sequence[str]
    is_list: bool = False
    name: str = ""
    clicked: _Element | None = None


class Hit(NamedTuple):
    value: str
    source: Value


Hits = Mapping[Thing, Sequence[Hit]]


class Candidate(NamedTuple):
    """`texts` are all that the field reaches, before its pattern and its pick."""

    field: Field
    scope: Scope
    texts: Mapping[Thing, Sequence[Value]]
    hits: Hits
    cost: float = 0


class Candidates:
    def __init__(self, sample: Sequence[ShownPage]) -> None:
        self._sample = sample
        self._names: dict[tuple[_Element, float], tuple[str, ...]] = {}
        self._pages: Counter[tuple[object, str]] = Counter()
        self._elements: Counter[tuple[object, str]] = Counter()
        for page in sample:
            named = [(e.tag, name) for e in page.page.root.iter("*") for name in page.view.names_of(e)]
            self._elements.update(named)
            self._pages.update({(tag, name) for tag, name in named if name[0] != ":"})

    def giving(self, example: Example, spot: Spot, owner: Owner) -> Iterator[Candidate]:
        """Of those that find the same on all pages, only the first with a label and the first without."""
        page, tried = self._sample[example.page], set[Hashable]()
        for source in (source for source in spot if self.recurring(source.label) == source.label):
            level = len([*spot[0].text.element.iterancestors()]) - len([*source.text.element.iterancestors()])
            cost = 0.003 * level + 0.02 * bool(source.cut.split) + 0.01 * bool(source.cut.since)
            for path in self.paths_to(source.text.element):
                if owner == THE_PAGE and len(follow(path, whole_page(page.view))) > _MOST_ALIKE * len(example.values):
                    continue
                field = Field(Predicate(example.name, "taught"), path, source.cut)
                texts = self._texts(field, owner.scope)
                outcome = source.label, source.pattern, *((thing, *map(_span, own)) for thing, own in texts.items())
                if outcome in tried or source.text not in texts.get((example.page, owner), ()):
                    continue
                tried.add(outcome)
                wide = Candidate(field, owner.scope, texts, {}, cost + 0.06 * any(step.nth for step in path.steps))
                if labelled := self._after_label(example, source, path):
                    field = replace(field, path=labelled)
                    narrow = wide._replace(field=field, texts=self._texts(field, owner.scope))
                    yield from _picking(narrow, example, source, owner)
                yield from _picking(wide._replace(cost=wide.cost + 0.005 * (not source.label)), example, source, owner)

    def tried(self, field: Field, scope: Scope) -> Candidate:
        texts = self._texts(field, scope)
        return Candidate(field, scope, texts, _hits(field, texts))

    def recurring(self, text: str) -> str:
        """The text, if it is the template's own."""
        return text if self._pages_with[stock_text(text)] >= min(2, len(self._sample)) else ""

    def names(self, element: _Element, share: float = 0) -> tuple[str, ...]:
        """Those on many pages first, as a state such as `sold-out` is on fewer. Among equals, the more specific."""
        if (element, share) not in self._names:
            # A name of one page, such as `post-17`, is no part of a template.
            least, tag = max(min(2, len(self._sample)), share * len(self._sample)), element.tag
            names = [name for name in self._sample[0].view.names_of(element) if self._pages[tag, name] >= least]
            names.sort(key=lambda name: (-self._pages[tag, name], self._elements[tag, name], name))
            self._names[element, share] = tuple(names)
        return self._names[element, share]

    def step(self, element: _Element, share: float = 0) -> Step:
        return Step(str(element.tag), self.names(element, share)[:1])

    @cached_property
    def _pages_with(self) -> Counter[str]:
        return Counter(text for page in self._sample for text in page.view.stock_texts)

    def _texts(self, field: Field, scope: Scope) -> dict[Thing, list[Value]]:
        found: dict[Thing, list[Value]] = defaultdict(list)
        for n, page in enumerate(self._sample):
            for element in follow(field.path, whole_page(page.view)):
                if owner := page.owner_in(scope, element):
                    found[n, owner] += page.texts(element, field.cut)
        return found

    def paths_to(self, element: _Element) -> Iterable[Path]:
        """Of paths that find the same, the earlier is less likely to go astray on a page that the sample lacks."""
        root, *line = *reversed(list(element.iterancestors())), element
        top = (Step(str(root.tag)),)
        common = top + tuple(self.step(each, _COMMON) for each in line)
        named = top + tuple(map(self.step, line))
        exact = top + tuple(Step(str(each.tag), self.names(each)) for each in line)
        placed = top + tuple(replace(self.step(each, _COMMON), nth=position_of(each)) for each in line)
        found = [common[:-2] + named[-2:], common, common[:2] + named[2:]]
        found += [common[:-1] + exact[-1:], common[:-4] + exact[-4:]]
        for at in [at for at in reversed(range(len(line))) if named[at].names][:_ANCHORS]:
            anchor = replace(named[at], deep=True)
            found += [(anchor, *common[at + 1 :]), (anchor, replace(common[-1], deep=True))]
        found += [(Step(exact[-1].tag, (name,), deep=True),) for name in exact[-1].names[:4]]
        found += [common[:-count] + placed[-count:] for count in (1, 2, 3, 5, len(common))]
        found += [placed[:-1] + common[-1:], placed[:-2] + common[-2:]]
        return map(Path, dict.fromkeys(found))

    def _after_label(self, example: Example, source: Source, path: Path) -> Path | None:
        """A list's label stands before the element that holds all its members."""
        page, steps = self._sample[example.page], list(path.steps)
        label, _, piece = page.caption(source.text.pieces, example.is_list)
        if not piece or not self.recurring(label) or source.label:
            return None
        line = [part for part in page.view.parts[source.text.element].lineage() if part.start > piece.index]
        up = len(line) - 1 if example.is_list else 0
        if not line or (example.is_list and not 0 < up < len(steps)) or any(s.deep for s in steps[len(steps) - up :]):
            return None
        if not (after := page.view.text_before(line[up].element)):
            return None
        steps[~up] = replace(steps[~up], after=after)
        return Path(tuple(steps))


def _picking(wide: Candidate, example: Example, source: Source, owner: Owner) -> Iterator[Candidate]:
    """With each pattern and pick that gives the example."""
    text, near = source.text, wide.texts.get((example.page, owner), ())
    if not example.is_list and len(near) > 2 * _FARTHEST_PICK and not source.pattern:
        return
    value = example.values[0] if text.pieces else text.text
    patterns = [source.pattern] if source.pattern else patterns_for(value, text.text, example.is_list)
    for rank, pattern in enumerate(dict.fromkeys(patterns)):
        own = _cut_out(pattern, near)
        at = [n for n, hit in enumerate(own) if hit.source is text and shown_key(hit.value) == shown_key(value)]
        for pick in [] if not at else [None] if example.is_list else [at[0], at[0] - len(own)]:
            if abs(pick or 0) <= _FARTHEST_PICK:
                field = replace(wide.field, cut=replace(wide.field.cut, pattern=pattern), pick=pick)
                crowd = math.log(len(own) / min(len(own), len(example.values)))
                extra = math.log(len(text.text) / min(len(text.text), len("".join(example.values))))
                cost = wide.cost + 0.003 * rank + 0.03 * crowd + 0.01 * bool(pick)
                cost += (0.05 + 0.03 * extra) * (pattern != source.pattern)
                yield wide._replace(field=field, hits=_hits(field, wide.texts), cost=cost)


def _hits(field: Field, texts: Mapping[Thing, Sequence[Value]]) -> Hits:
    return {key: own for key, each in texts.items() if (own := picked(_cut_out(field.cut.pattern, each), field.pick))}


def _cut_out(pattern: str, texts: Iterable[Value]) -> list[Hit]:
    found = ((text, matches(pattern, text.text) if pattern else [trim(text.text)]) for text in texts)
    return [Hit(value, text) for text, values in found for value in values if value]


def _span(text: Value) -> Hashable:
    return (text.pieces[0].index, text.pieces[-1].index) if text.pieces else text.text


def position_of(element: _Element) -> int:
    return 1 + len(list(element.itersiblings(str(element.tag), preceding=True)))
