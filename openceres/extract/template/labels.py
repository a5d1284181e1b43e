"""The texts on a page that a colon marks as labels."""

from collections.abc import Sequence

from openceres.page.reader import Piece, join_pieces
from openceres.page.strings import label_text, may_be_label

_MOST_PIECES = 4


def colon_labels(pieces: Sequence[Piece]) -> set[str]:
    """Each opens a line."""
    found = set()
    for first in pieces:
        line = [own for own in pieces[first.index : first.index + _MOST_PIECES] if own.line == first.line]
        if first.opens_line and (end := next((n for n, piece in enumerate(line, 1) if piece.has_colon), 0)):
            found.add(label_text(join_pieces([piece for piece in line[:end] if not piece.described] or [first])))
    return set(filter(may_be_label, found))
