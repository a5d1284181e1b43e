"""Cuts a label's region into its objects, as a reader would."""

import re
from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

from openceres.extract.full.anchors import Anchor
from openceres.extract.full.inline_lists import items_of
from openceres.extract.full.layout import CELL_TAGS, Layout, block_of, common_ancestor, in_link, wrappers
from openceres.extract.full.profile import CONSTANT_SHARE
from openceres.extract.full.regions import Region
from openceres.extract.full.strings import ends_sentence, has_letter, is_separator, trim, width
from openceres.extract.full.tables import column_of
from openceres.page.fields import Field, Node, join_text

_PROSE_WIDTH = 90
_ENUMERATOR = re.compile(r"#?\d{1,3}[.):：]|[•·▢☐*–-]")
_TALLY = re.compile(r"\(\d{1,3}\)")
_FOOTNOTE = re.compile(r"[\[\]\d*†‡ ]+")

Line = list[Field]


class Value(NamedTuple):
    text: str
    fields: Sequence[Field]
    # The value heads a record with more fields, such as a cast member with a role.
    in_record: bool = False


def values_of(layout: Layout, anchor: Anchor, region: Region) -> list[Value]:
    fields = [field for field in region.fields if not _is_footnote(field)]
    if anchor.rest:
        own = layout.fields[anchor.start]
        fields.insert(0, Field(own.index, anchor.rest, own.node, own.follows, own.line, True))
    lines = [kept for _, line in groupby(fields, key=lambda field: field.line) if (kept := _tidy(layout, list(line)))]
    heads = None
    if len(lines) < 2:
        pieces = [item for line in lines for item in items_of(layout, line)]
    else:
        lines = _without_framing(layout, lines)
        heads = _record_heads(layout, lines)
        if heads and _is_row_of_figures(layout, heads[0][0]):
            return []
        pieces = heads or _cut_lines(layout, anchor, lines)
    found = (Value(trim(join_text(piece)), piece, heads is not None) for piece in pieces)
    return [value for value in found if not is_separator(value.text)]


def _cut_lines(layout: Layout, anchor: Anchor, lines: list[Line]) -> list[Line]:
    """Paragraphs of prose are one value, and the members of a list are a value each."""
    members = [_list_member(line[0], anchor) for line in lines]
    if members[0] is None and (_is_prose(lines) or _is_broken_text(lines)):
        return [[field for line in lines for field in line]]
    if len(lines) > 1 and all(members):
        by_member = [[line for _, line in run] for _, run in groupby(zip(members, lines, strict=True), lambda p: p[0])]
        if len(by_member) > 1:
            return [[field for line in run for field in line] for run in by_member]
    return [item for line in lines for item in items_of(layout, line)]


def _list_member(field: Field, anchor: Anchor) -> Node | None:
    for node in field.node.lineage():
        if node.start < anchor.end:
            break
        if node.tag in ("li", "tr"):
            return node
    return None


def _is_broken_text(lines: list[Line]) -> bool:
    """Unlike lines of one block, such as an address. The members of a list resemble each other."""
    blocks = [block_of(line[0].node) for line in lines]
    if any(block is not blocks[0] for block in blocks) or 2 * sum(in_link(line[0]) for line in lines) > len(lines):
        return False
    shapes = {(in_link(line[0]), line[0].text[0].isdigit(), line[-1].text[-1].isdigit()) for line in lines}
    return len(shapes) > 1


def _is_prose(lines: list[Line]) -> bool:
    widths = [_width_of(line) for line in lines]
    sentences = sum(
        w for w, line in zip(widths, lines, strict=True) if w > _PROSE_WIDTH or ends_sentence(line[-1].text)
    )
    linked = sum(width(field.text) for line in lines for field in line if in_link(field))
    return 2 * sentences > sum(widths) > 2 * linked and max(widths) > 40


def _is_footnote(field: Field) -> bool:
    """A reference mark, but not the exponent of m² nor the cents of a price."""
    if not _FOOTNOTE.fullmatch(field.text):
        return False
    raised = next((n for n in wrappers(field, field.index - 2, field.index + 3) if n.tag == "sup"), None)
    if raised is None:
        return False
    if raised.end - raised.start > 1 or not field.text.isdigit() or in_link(field):
        return True
    before = raised.element.getprevious()
    parent = raised.element.getparent()
    text = (before.tail if before is not None else parent.text if parent is not None else "") or ""
    return len(field.text) == 1 and not text[-1:].isalpha()


def _tidy(layout: Layout, line: Line) -> Line:
    """Without the numbering before the value, and the controls and stock phrases after it."""
    while line and (layout.is_filler(line[0]) or (len(line) > 1 and _ENUMERATOR.fullmatch(line[0].text))):
        if line[0].text in ("(", "[", '"', "“", "-", "+", "~") and len(line) > 1 and not line[1].spaced:
            break
        line = line[1:]
    if len(line) == 2 and in_link(line[0]) and _TALLY.fullmatch(line[1].text) and line[1].follows is None:
        return line[:1]
    for position in range(1, len(line)):
        if _starts_stock_phrase(layout, line, position):
            return line[:position]
    return line


def _starts_stock_phrase(layout: Layout, line: Line, position: int) -> bool:
    field = line[position]
    if len(line) - position > 8 or not has_letter(field.text):
        return False
    if not layout.is_control(field):
        words = field.text.count(" ") + 1
        recurs = layout.share(field.text) >= (0.2 if words > 3 else CONSTANT_SHARE)
        if not recurs or in_link(field) or words < 2 or width(field.text) < 10 or layout.is_constant(line[0]):
            return False
        if any(layout.style(f.node) == layout.style(line[0].node) for f in line[position : position + 2]):
            return False
    return sum(width(f.text) for f in line[position:] if not layout.share(f.text)) < 60


def _without_framing(layout: Layout, lines: list[Line]) -> list[Line]:
    """Drops the template's own lines around the values, such as a hint before them or "Show all" after them."""
    varying = [line for line in lines if not all(layout.is_template_text(f) or is_separator(f.text) for f in line)]
    styles = {layout.style(line[0].node) for line in varying or lines[:1]}
    kept = [position for position, line in enumerate(lines) if layout.style(line[0].node) in styles]
    return lines[kept[0] : kept[-1] + 1]


def _record_heads(layout: Layout, lines: list[Line]) -> list[Line] | None:
    """The first line of each record, where the lines are records of several unlike fields that a link heads."""
    first = lines[0][0]
    if not in_link(first) or _width_of(lines[0]) > _PROSE_WIDTH:
        return None
    kind = _kind_of_line(layout, first)
    heads = [line for line in lines if _kind_of_line(layout, line[0]) == kind]
    if len(heads) == len(lines) or _are_columns_of_links(layout, lines):
        return None
    record = common_ancestor(first.node, lines[-1][0].index)
    return heads if len(heads) > 1 or (len(lines) <= 3 and record.tag in ("tr", "li", "td")) else None


def _are_columns_of_links(layout: Layout, lines: list[Line]) -> bool:
    """One list that is laid out in columns, each cell with several of its members."""
    blocks = [block_of(line[0].node) for line in lines]
    return (
        len({layout.style(line[0].node) for line in lines}) == 1
        and blocks[0].parent is blocks[1].parent
        and (blocks[0].tag not in CELL_TAGS)
    )


def _is_row_of_figures(layout: Layout, head: Field) -> bool:
    """A row of a compound table states facts of its own subject, and none of the topic."""
    row = next((node for node in islice(head.node.lineage(), 5) if node.tag == "tr"), None)
    if row is None or len(row.children) < 3:
        return False
    return sum(not has_letter(layout.fields[cell.start].text) for cell in row.children[1:]) >= 2


def _kind_of_line(layout: Layout, field: Field) -> tuple[str, str, int]:
    block = block_of(field.node)
    cell = next((node for node in islice(block.lineage(), 3) if node.tag in CELL_TAGS), None)
    return layout.path(block), layout.mark(block), column_of(cell) if cell else 0


def _width_of(line: Line) -> int:
    return sum(width(field.text) for field in line)
