"""The texts on a page that may name a value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.strings import label_text, may_be_label

TITLE_TAGS = HEADING_TAGS | {"caption", "legend", "summary"}
LABEL_BLOCKS = TITLE_TAGS | {"th", "dt"}
_MOST_PIECES = 4


class Label(NamedTuple):
    """`pieces[start:end]` of its page. `frame` is the element that sets it off, if it has one."""

    text: str
    start: int
    end: int
    colon: bool
    frame: Part | None


def labels_at(pieces: Sequence[Piece], first: Piece) -> Iterator[Label]:
    """The piece alone, and the short runs that it opens: up to a colon, or to the end of an element."""
    start = first.index
    if not may_be_label(first.text):
        return
    ends = {start + 1}
    if not first.has_colon:
        for part in first.part.lineage():
            if part.start < start or part.end > start + _MOST_PIECES or pieces[part.end - 1].block is not first.block:
                break
            ends.add(part.end)
            if part is first.block:
                break
        following = pieces[start + 1 : start + _MOST_PIECES] if first.opens_line else ()
        colon = next((piece.index + 1 for piece in following if piece.has_colon and piece.line == first.line), None)
        if colon:
            ends = {colon, *(end for end in ends if end < colon)}
    for end in sorted(ends):
        shown = [piece for piece in pieces[start:end] if not piece.described] or [first]
        if shown[0] is first and may_be_label(text := label_text(join_pieces(shown))):
            yield Label(text, start, end, pieces[end - 1].has_colon, _frame(first, end))


def _frame(first: Piece, end: int) -> Part | None:
    block = first.block
    if block.start == first.index and block.tag in LABEL_BLOCKS:
        return block
    if block.parent and block.parent.start == first.index and block.parent.tag in LABEL_BLOCKS:
        return block.parent
    frame = None
    for part in first.part.lineage():
        if part.start < first.index or part.end > end:
            break
        frame = part
        if part is block:
            break
    return frame if frame and frame.end == end else None
