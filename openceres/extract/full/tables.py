"""Neighbours in tables and grids."""

from bisect import bisect_left
from itertools import islice

from lxml.etree import _Element

from openceres.extract.full.layout import CELL_TAGS, Layout
from openceres.extract.full.strings import is_separator, may_be_label
from openceres.page.fields import Node

_MAX_COLUMNS = 40
_MAX_CONTINUATION_ROWS = 200


def sibling(node: Node, step: int) -> Node | None:
    if node.parent is None:
        return None
    siblings = node.parent.children
    position = bisect_left(siblings, node.start, key=lambda child: child.start) + step
    return siblings[position] if 0 <= position < len(siblings) else None


def column_of(cell: Node) -> int:
    return sum(_span(before, "colspan") for before in islice(cell.element.itersiblings(preceding=True), _MAX_COLUMNS))


def _span(cell: _Element, attribute: str) -> int:
    written = cell.get(attribute, "")
    return int(written) if written.isascii() and written.isdigit() and len(written) < 5 else 1


def cells_beside(layout: Layout, cell: Node) -> list[Node]:
    """The value cell of a label cell, and the cells below it in rows that have no label of their own."""
    value = sibling(cell, 1)
    if value and value.end - value.start == 1 and layout.fields[value.start].text in (":", "："):
        value = sibling(value, 1)
    if value is None or cell.parent is None or _is_next_label(layout, cell, value):
        return []
    cells, column = [value], column_of(value)
    spanned = _span(cell.element, "rowspan") - 1
    row = sibling(cell.parent, 1)
    while row and len(row.children) == 1 and len(cells) < _MAX_CONTINUATION_ROWS:
        only = row.children[0]
        if len(cells) > spanned and (column_of(only) != column or len(cell.parent.children) > 3):
            break
        cells.append(only)
        row = sibling(row, 1)
    return cells


def _is_next_label(layout: Layout, cell: Node, value: Node) -> bool:
    first = layout.fields[value.start]
    if value.end - value.start == 1 and first.text.endswith((":", "：")):
        return True
    alike = layout.style(first.node) == layout.style(layout.fields[cell.start].node)
    skips_a_cell = cell.element.getnext() is not value.element
    return alike and (value.tag == "th" or (skips_a_cell and layout.is_constant(first)))


def next_row(row: Node, step: int = 1) -> Node | None:
    """The neighbouring row, also across `thead` and `tbody`."""
    found = sibling(row, step)
    if found is None and row.parent and row.parent.tag in ("thead", "tbody"):
        found = sibling(row.parent, step)
    if found and found.tag in ("thead", "tbody", "tfoot") and found.children:
        return found.children[0 if step > 0 else -1]
    return found


def cell_below(layout: Layout, cell: Node) -> Node | None:
    """The value under a column's header, where the header row stands over one row only."""
    header = cell.parent
    if header is None or not 2 <= len(header.children) <= _MAX_COLUMNS:
        return None
    values = next_row(header)
    if values is None or not _is_header(layout, header) or any(first.tag == "th" for first in values.children[:1]):
        return None
    further = next_row(values)
    if further and len(further.element) == len(values.element) and not _is_header(layout, further):
        return None
    if len(values.element) != len(header.element) or (cell.tag not in CELL_TAGS and values.tag != header.tag):
        return None
    column = column_of(cell)
    return next((below for below in values.children if column_of(below) == column), None)


def _is_header(layout: Layout, row: Node) -> bool:
    if not row.children or row.end - row.start > 2 * len(row.children):
        return False
    if all(cell.tag == "th" for cell in row.children):
        return True
    texts = [field.text for field in layout.fields[row.start : row.end] if not is_separator(field.text)]
    shares = [layout.share(text) for text in texts]
    return all(map(may_be_label, texts)) and sum(shares) >= 0.6 * len(texts) and sum(s > 0 for s in shares) > 1
