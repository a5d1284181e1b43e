"""The headings that enclose a spot on a page."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from openceres.extract.template.labels import TITLE_TAGS
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.strings import may_be_label, trim

# A caption, a spanning header or a bold line ranks below h6.
_GROUP_RANK = 7
_MOST_PIECES = 5


class Heading(NamedTuple):
    """It holds from `start` up to the piece `until`, unless another of its rank comes first. One without text only ends
    the sections before it."""

    start: int
    until: int
    rank: int
    text: str


def find_headings(
    pieces: Sequence[Piece], subject: str, constants: Collection[str], taken: Collection[int], values: Collection[int]
) -> Iterator[Heading]:
    """A value is no heading, and a label that is `taken` is one only by its tag."""
    for piece in pieces:
        block = piece.block
        if not piece.opens_line or piece.index in values:
            continue
        if block.tag in HEADING_TAGS and block.start == piece.index:
            rank, frame = int(block.tag[1]), block
        elif piece.text in constants and piece.index not in taken and (title := _group_title(pieces, piece)):
            rank, frame = _GROUP_RANK, title
        else:
            continue
        shown = pieces[frame.start : min(frame.end, frame.start + _MOST_PIECES)]
        words = [
            p for p in shown if p is piece or not (p.described or (p.part.link is not None and p.text in constants))
        ]
        text = trim(join_pieces(words))
        named = rank > 1 and may_be_label(text) and subject not in text and not (rank < 3 and text in subject)
        scope = next((part for part in frame.lineage() if part.end > frame.end), frame)
        yield Heading(piece.index, scope.end, rank, text if named and not piece.part.style & Style.HIDDEN else "")


def _group_title(pieces: Sequence[Piece], piece: Piece) -> Part | None:
    block, following = piece.block, pieces[piece.index + 1 : piece.index + 2]
    if piece.part.link is not None or not following or following[0].line == piece.line:
        return None
    if block.tag in ("th", "td") and block.parent and block.parent.end - block.parent.start == 1:
        return block if block.tag == "th" or block.element.get("colspan") else None
    classes = piece.part.classes.lower()
    is_set_off = piece.part.tag in ("b", "strong") or "title" in classes or "head" in classes
    return piece.part if (block.tag in TITLE_TAGS or is_set_off) and block.tag not in ("th", "td") else None


def sections_at(
    pieces: Sequence[Piece], headings: Sequence[Heading], spots: Sequence[int]
) -> Iterator[tuple[str, ...]]:
    """For each of the spots, which are in page order. A heading is not within its own section."""
    holding: list[Heading] = []
    position = 0
    for spot in spots:
        while position < len(headings) and (new := headings[position]).start < spot:
            holding = [h for h in holding if h.until > new.start and (h.until != new.until or h.rank < new.rank)]
            holding.append(new)
            position += 1
        tag = pieces[spot].block.tag
        rank = int(tag[1]) if tag in HEADING_TAGS else _GROUP_RANK + 1
        enclosing = []
        for heading in reversed(holding):
            if heading.until > spot and (heading.rank < rank or heading.rank == rank == _GROUP_RANK):
                enclosing.append(heading.text)
                rank = heading.rank
        yield tuple(filter(None, reversed(enclosing)))
