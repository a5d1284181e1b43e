"""The cell that a label in a table leads to, other than the one beside it."""

from collections.abc import Sequence
from functools import lru_cache

from lxml.etree import _Element

from openceres.extract.template.labels import Label
from openceres.extract.wrapper.grid import CELL_TAGS, span_of
from openceres.page.reader import Part, Piece, join_pieces

_LARGEST_TABLE = 2_000


def cell_below(pieces: Sequence[Piece], label: Label) -> Sequence[Piece]:
    """Where the label's row has several cells."""
    cell = _cell_of(pieces, label)
    if not cell or not cell.parent or cell.parent.end == len(pieces):
        return ()
    other = cell_holding(pieces[cell.parent.end], cell.depth)
    return _cell_at(pieces, other.parent, column_of(cell.element), cell.depth) if other and other.parent else ()


def cell_of_topic(pieces: Sequence[Piece], label: Label, topic: str) -> Sequence[Piece]:
    """In a table that compares the page's topic with others, the cell in the topic's own column or row."""
    cell = _cell_of(pieces, label)
    table = next((part for part in cell.lineage() if part.tag == "table"), None) if cell else None
    if not (cell and cell.parent and table and topic) or table.end - table.start > _LARGEST_TABLE:
        return ()
    own = _cell_naming(tuple(pieces[table.start : table.end]), topic, cell.depth)
    if not own or not own.parent or own.parent is cell.parent:
        return ()
    if own.parent.start == table.start and cell.start == cell.parent.start and len(own.parent.element) > 2:
        return _cell_at(pieces, cell.parent, column_of(own.element), cell.depth)
    if cell.parent.start == table.start and column_of(own.element) != column_of(cell.element):
        return _cell_at(pieces, own.parent, column_of(cell.element), cell.depth)
    return ()


def cell_holding(piece: Piece, depth: int) -> Part | None:
    return next((part for part in piece.part.lineage() if part.depth == depth and part.tag in CELL_TAGS), None)


def column_of(cell: _Element) -> int:
    return sum(span_of(other, "colspan") for other in cell.itersiblings(*CELL_TAGS, preceding=True))


def _cell_of(pieces: Sequence[Piece], label: Label) -> Part | None:
    """The cell that the label fills, in a row of several."""
    cell = next((part for part in pieces[label.start].part.lineage() if part.tag in CELL_TAGS), None)
    fills = cell and cell.parent and (cell.start, cell.end) == (label.start, label.end) and len(cell.parent.element) > 1
    return cell if fills else None


def _cell_at(pieces: Sequence[Piece], row: Part, column: int, depth: int) -> Sequence[Piece]:
    index = row.start
    while index < row.end and (cell := cell_holding(pieces[index], depth)):
        if column_of(cell.element) == column:
            return pieces[cell.start : cell.end]
        index = cell.end
    return ()


@lru_cache(maxsize=1)
def _cell_naming(table: tuple[Piece, ...], topic: str, depth: int) -> Part | None:
    """The shortest, since another's name may extend the topic's."""
    cells = [cell for piece in table if topic in piece.text and (cell := cell_holding(piece, depth))]
    first = table[0].index
    return min(cells, key=lambda cell: len(join_pieces(table[cell.start - first : cell.end - first])), default=None)
