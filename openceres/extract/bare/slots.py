"""Finds the sample's bare slots: the spans of one kind at one place, seen on all pages at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from openceres.extract.bare.cues import close_cues
from openceres.extract.bare.pictures import picture_spans
from openceres.extract.bare.spans import MOST_LINKS, MOST_PIECES, MOST_PROSE_PIECES, Cut, Span, spans_of
from openceres.extract.learn.naming_places import Subject
from openceres.extract.template.sample import AlignedSample
from openceres.page.reader import PageText, Part
from openceres.page.strings import width

# The spans from this rank on are one slot, and only of a kind that has many values.
LAST_RANK = 2
# No more elements of one place are read on a page.
MOST_PARTS = 12
MANY_VALUED = frozenset({"author", "other"})

# A place with more elements than this on a page holds a menu, a table or cards.
_MOST_ALIKE = 25
_LONG_LINE, _PROSE_LEVELS = 50, 4


class BareSlot(NamedTuple):
    """`rank` counts the spans before it on the page that are alike in all else."""

    kind: str
    place: str
    cut: Cut
    state: str
    rank: int


class Sighting(NamedTuple):
    """A slot on one page, which goes by its position in the sample. `alike` spans there differ only in rank."""

    page: int
    span: Span
    alike: int


def find_bare_slots(sample: AlignedSample, subjects: Sequence[Subject]) -> dict[BareSlot, list[Sighting]]:
    cuts: dict[str, set[Cut]] = defaultdict(set)
    repeats = Counter(part.place for text in sample.texts for part in text.parts)
    rare = {place for place, count in repeats.items() if count <= _MOST_ALIKE * sample.pages_with_place[place]}
    for text in sample.texts:
        for part, cut in _promising(text, rare):
            cuts[part.place].add(cut)
    slots: dict[BareSlot, list[Sighting]] = defaultdict(list)
    for page, (text, subject) in enumerate(zip(sample.texts, subjects, strict=True)):
        alike: dict[tuple[str, str, Cut, str], list[Span]] = defaultdict(list)
        seen: Counter[str] = Counter()
        for part in text.parts:
            seen[part.place] += 1
            for cut in sorted(cuts.get(part.place, ())) if seen[part.place] <= MOST_PARTS else ():
                for span in spans_of(text.pieces, part, cut, subject.text):
                    if not covers(span, subject):
                        alike[span.kind, part.place, cut, span.state].append(span)
        for path, span in picture_spans(sample.pages[page], text):
            alike["image", path, "picture", ""].append(span)
        for key, spans in alike.items():
            for rank, span in enumerate(
                spans[: MOST_PARTS if key[0] in MANY_VALUED else 1 if key[0] == "image" else LAST_RANK]
            ):
                slots[BareSlot(*key, min(rank, LAST_RANK))].append(Sighting(page, span, len(spans)))
    return {slot: seen for slot, seen in slots.items() if slot.kind != "other" or _varies(seen)}


def covers(span: Span, subject: Subject) -> bool:
    """A name may begin with its brand and end a breadcrumb, but other values lie beside it."""
    if span.kind in ("brand", "category", "image") or subject.part is None:
        return False
    return span.pieces[0].index <= subject.part.start <= span.pieces[-1].index


def _varies(sightings: Sequence[Sighting]) -> bool:
    """Nothing else tells a value of no known kind from the template's own words."""
    if any(span.part.link and alike > 1 for _, span, alike in sightings):
        return False  # A list of links leads to other topics.
    values = defaultdict(list)
    for sighting in sightings:
        values[sighting.page].append(sighting.span.values[0])
    return len(values) > 2 and len(set(map(tuple, values.values()))) > 1


def _promising(text: PageText, rare: Collection[str]) -> Iterator[tuple[Part, Cut]]:
    """Of nested elements with the same text, only the innermost."""
    pieces, parts = text
    wrappers = {p.parent for p in parts if p.parent and (p.start, p.end) == (p.parent.start, p.parent.end)}
    for part in parts[1:]:
        size = part.end - part.start
        if part in wrappers or part.place not in rare:
            continue
        if size <= MOST_PIECES:
            yield part, "whole"
        has_links = size <= MOST_LINKS and any(piece.part.link for piece in pieces[part.start : part.end])
        if has_links and (size > 1 or not close_cues(part).isdisjoint(("category", "trail"))):
            yield part, "links"
    lines: dict[Part, int] = defaultdict(int)
    for piece in pieces:
        lines[piece.block] += 0 if piece.described else width(piece.text)
        if piece.part.end - piece.part.start > 1 and piece.part.place in rare:
            yield piece.part, "own"
    for block in (block for block, length in lines.items() if length >= _LONG_LINE):
        if block.tag == "p":
            yield block, "paragraphs"
        around = [part for part in block.lineage() if part is block or part not in wrappers][:_PROSE_LEVELS]
        for part in around:
            if part.place in rare and part.end - part.start <= MOST_PROSE_PIECES and part.depth > 1:
                yield part, "prose"
