"""A slot is a label at a place of the template, with the side that its values are on, seen on all pages at once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from openceres.extract.template.labels import LABEL_BLOCKS, Label, labels_at
from openceres.extract.template.regions import Side, Spot, region_of
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.tabs import panel_name
from openceres.extract.template.wording import wording
from openceres.page.reader import Piece
from openceres.page.strings import split_at_figure

_IN_TABLES: tuple[Side, ...] = ("below", "column")
_LABEL_TAGS = frozenset({"b", "strong", "label"})


class Slot(NamedTuple):
    label: str
    place: str
    side: Side


class Sighting(NamedTuple):
    """A slot on one page, which goes by its position in the sample."""

    page: int
    label: Label
    spots: list[Spot]


def find_slots(sample: AlignedSample, topics: Sequence[str]) -> dict[Slot, list[Sighting]]:
    slots: dict[Slot, list[Sighting]] = defaultdict(list)
    constant_places = {place for place, texts in sample.texts_at.items() if _holds_labels(sample, place, texts)}
    for page, (pieces, _) in enumerate(sample.texts):
        for piece in pieces:
            place = piece.part.place
            for label in labels_at(pieces, piece):
                for side in _sides(sample, pieces, label, place in constant_places):
                    if spots := region_of(pieces, label, side, sample.constants, topics[page]):
                        slots[Slot(label.text, place, side)].append(Sighting(page, label, spots))
            if captioned := captioned_figure(pieces, piece):
                slots[Slot(captioned[0].text, place, "inside")].append(Sighting(page, *captioned))
    least = min(2, len(sample.pages))
    return {slot: found for slot, found in slots.items() if slot.side != "inside" or len(found) >= least}


def captioned_figure(pieces: Sequence[Piece], piece: Piece) -> tuple[Label, list[Spot]] | None:
    """A text such as `66 Ratings`, which is its own label and value."""
    if piece.described or len(piece.text) > 50 or not (split := split_at_figure(piece.text)):
        return None
    figure = Piece(split[1], piece.part, piece.index, piece.line, piece.opens_line, "", piece.block)
    figure.images, figure.controls = piece.images, piece.controls
    return Label(split[0], piece.index, piece.index + 1, False, None), [Spot(figure, "", "line", 0)]


def _holds_labels(sample: AlignedSample, place: str, texts: Collection[str]) -> bool:
    """Where many texts recur, a text that is on one page only may be a rare label."""
    counts = sample.texts_at[place]
    return len(sample.pages) < 3 or 3 * sum(n for n in counts.values() if n > 1) > counts.total()


def _sides(sample: AlignedSample, pieces: Sequence[Piece], label: Label, at_constant_place: bool) -> Iterator[Side]:
    """Generous, since the judges can only choose among these. None for a text that nothing marks as a label."""
    first, frame = pieces[label.start], label.frame
    recurs = all(sample.texts_at[piece.part.place][piece.text] > 1 for piece in pieces[label.start : label.end])
    in_label_block = frame is not None and frame.tag in LABEL_BLOCKS
    if first.described and not label.colon:
        beside = pieces[label.end : label.end + 1]
        if recurs and any(piece.line == first.line and piece.text not in sample.constants for piece in beside):
            yield "after"
        return
    if label.colon:
        if recurs or first.opens_line or frame or (first.continued and len(sample.pages) == 1):
            yield "after"
            yield from _IN_TABLES
        return
    if (recurs or len(sample.pages) == 1) and panel_name(first):
        yield "panel"
    if first.part.link is not None and not (in_label_block or (recurs and first.block.tag == "td")):
        # A label may link to its definition, or to more of the same. A menu has only the template around its links.
        is_constant = first.text in sample.constants
        if is_constant and first.opens_line and _varies(sample, pieces[label.end : label.end + 2]):
            yield "after"
        if (is_constant or (recurs and not first.opens_line)) and _varies(
            sample, pieces[max(label.start - 2, 0) : label.start]
        ):
            yield "before"
        return
    marked = in_label_block or (frame is not None and first.opens_line and first.part.tag in _LABEL_TAGS)
    is_known = recurs or (frame is not None and first.opens_line and wording(label.text).attribute == 1)
    if is_known or (marked and first.part.link is None) or (at_constant_place and frame and first.opens_line):
        yield "after"
        yield from _IN_TABLES
        if recurs or not in_label_block:
            yield "before"


def _varies(sample: AlignedSample, pieces: Sequence[Piece]) -> bool:
    return any(sample.constancy(piece) < 0.9 for piece in pieces)
