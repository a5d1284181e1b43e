"""The stretch of a page that a label governs: after it, in the cell beside or below it, or before it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from openceres.extract.full.anchors import Anchor
from openceres.extract.full.layout import (
    CELL_TAGS,
    TITLE_TAGS,
    Layout,
    block_of,
    child_holding,
    common_ancestor,
    in_link,
    wrappers,
)
from openceres.extract.full.strings import ends_sentence, has_digit, has_letter, is_separator, may_be_label
from openceres.extract.full.tables import cell_below, cells_beside
from openceres.page.fields import BLOCK_TAGS, HEADING_TAGS, Field, Node
from openceres.page.text import COLONS

Kind = Literal["inline", "block", "row", "column", "before", "figure"]
KINDS: tuple[Kind, ...] = ("inline", "block", "row", "column", "before", "figure")
# Keeps a page linear: no label governs more fields than this.
_MAX_REGION_FIELDS = 600
_PROSE_TAGS = frozenset({"p", "ul", "ol", "blockquote"})


class Region(NamedTuple):
    kind: Kind
    fields: list[Field]
    container: Node


def regions_of(layout: Layout, anchor: Anchor) -> Iterator[Region]:
    first = layout.fields[anchor.start]
    if anchor.closed:
        yield Region("figure" if anchor.figure else "inline", [], first.node)
        return
    end = anchor.end
    if anchor.colon and not anchor.rest and end < len(layout.fields) and is_separator(layout.fields[end].text):
        end += 1
    around = [] if anchor.rest else wrappers(first, anchor.start, end) or wrappers(first, anchor.start, anchor.end)
    cell = next((node for node in around if node.tag in CELL_TAGS), None)
    if around and (below := cell_below(layout, cell or around[-1])):
        yield Region("column", _shown(layout, first, below.start, below.end), below)
    if cell and cell.parent and (cell.parent.end > cell.end or cell.element.getnext() is not None):
        beside = cells_beside(layout, cell)
        fields = [field for node in beside for field in _shown(layout, first, node.start, node.end)]
        if fields:
            yield Region("row", fields, cell.parent)
        if fields or cell.tag == "td":
            return
    if following := _following(layout, anchor, first):
        yield following
    if not anchor.colon and (preceding := _preceding(layout, anchor, first, around[-1] if around else None)):
        yield preceding


def _shown(layout: Layout, label: Field, start: int, end: int) -> list[Field]:
    """Hidden text counts only where the label is hidden with it, as in a closed tab."""
    fields = layout.fields[start : min(end, start + _MAX_REGION_FIELDS)]
    return fields if layout.is_hidden(label) else [field for field in fields if not layout.is_hidden(field)]


def _following(layout: Layout, anchor: Anchor, label: Field) -> Region | None:
    if anchor.rest:
        container = block_of(label.node)
        own = wrappers(label, anchor.start, anchor.end)
        fields = [] if own and not is_separator(anchor.rest) else _inline(layout, anchor, label, label, container)
        return Region("inline", fields, container)
    upcoming = _shown(layout, label, anchor.end, anchor.end + 12)
    value = next((field for field in upcoming if not layout.is_filler(field) and not _is_hint(layout, field)), None)
    if value is None or _leads_a_pair(layout, label, value, None):
        return None
    container = common_ancestor(label.node, value.index)
    holder = child_holding(container, label)
    if (
        holder
        and not (anchor.colon and block_of(label.node).depth <= holder.depth)
        and not _opens(layout, holder, anchor)
    ):
        return None
    if value.line == label.line:
        return Region("inline", _inline(layout, anchor, label, value, container), container)
    if holder and _is_empty_pair(layout, holder, child_holding(container, value), value):
        return None
    return Region("block", _blocks(layout, anchor, label, value, container), container)


def _is_hint(layout: Layout, field: Field) -> bool:
    """A sentence of the template between a label and its values."""
    return len(field.text) > 30 and layout.share(field.text) >= 0.7 and ends_sentence(field.text) and not in_link(field)


def _opens(layout: Layout, holder: Node, anchor: Anchor) -> bool:
    """Whether the label is all that its element says, give or take a control."""
    before = layout.fields[max(holder.start, anchor.start - 6) : anchor.start]
    return all(layout.is_filler(f) or layout.is_hidden(f) or (in_link(f) and layout.is_constant(f)) for f in before)


def _is_empty_pair(layout: Layout, holder: Node, following: Node | None, value: Field) -> bool:
    """A row with no value must not take the next row's text."""
    if following is None or layout.mark(following) != layout.mark(holder):
        return False
    label = layout.fields[holder.start]
    return (
        following.end - following.start > 1
        and layout.style(value.node) == layout.style(label.node)
        and label.node is not holder
    )


def _leads_a_pair(layout: Layout, label: Field, field: Field, value: Field | None) -> bool:
    """Whether the field is the next label, which ends this label's value. `value` is the value's first field."""
    if not has_letter(field.text):
        return False
    if layout.is_colon_label(field):
        return True
    block = block_of(field.node)
    if field.line != label.line and block.tag in TITLE_TAGS:
        return True
    if not may_be_label(field.text):
        return False
    style = layout.style(field.node)
    if value is None:
        return style == layout.style(label.node) and style in layout.profile.label_styles and layout.is_constant(field)
    if style == layout.style(value.node):
        return style == layout.style(label.node) and layout.is_constant(field)
    if style == layout.style(label.node):
        return layout.is_constant(field) or bool(wrappers(field, field.index, field.index + 1))
    return layout.starts_line(field) and style in layout.profile.label_styles and layout.is_constant(field)


def _inline(layout: Layout, anchor: Anchor, label: Field, value: Field, container: Node) -> list[Field]:
    """The rest of the label's line, and the lines that go on after a single `br`."""
    fields: list[Field] = []
    block, line = block_of(label.node), label.line
    for index in range(anchor.end, min(container.end, anchor.end + _MAX_REGION_FIELDS)):
        field = layout.fields[index]
        if layout.is_hidden(field) and not layout.is_hidden(label):
            continue
        if field.line != line:
            if block_of(field.node) is not block or layout.style(field.node) != layout.style(value.node):
                break
            alone = block.start == anchor.start and not _has_other_label(layout, index, block)
            if (field.line > line + 1 or value is label) and not (alone and value is not label):
                break
            line = field.line
        if field is not value and _leads_a_pair(layout, label, field, value):
            break
        fields.append(field)
    return fields


def _has_other_label(layout: Layout, start: int, block: Node) -> bool:
    return any(layout.is_colon_label(field) for field in layout.fields[start : min(block.end, start + 20)])


def _blocks(layout: Layout, anchor: Anchor, label: Field, value: Field, container: Node) -> list[Field]:
    """The first block after the label, and the blocks like it that follow."""
    fields: list[Field] = []
    first = current = _block_child(container, value)
    headed = block_of(label.node).tag in HEADING_TAGS
    holder = child_holding(container, label)
    # Where label and value are blocks of one kind, nothing would tell where a second value ends.
    single = first is not None and holder is not None and layout.style(label.node) == layout.style(value.node)
    for index in range(value.index, min(container.end, value.index + _MAX_REGION_FIELDS)):
        field = layout.fields[index]
        if layout.is_hidden(field) and not layout.is_hidden(label):
            continue
        if current is None or index >= current.end:
            current = _block_child(container, field)
            if current is not first and (single or not _continues(layout, first, current, headed)):
                break
        if field is not value and _leads_a_pair(layout, label, field, value):
            if not layout.starts_line(field) and block_of(field.node).tag in TITLE_TAGS:
                fields = [kept for kept in fields if kept.line != field.line]
            break
        fields.append(field)
    return fields


def _block_child(container: Node, field: Field) -> Node | None:
    """The container's block that holds the field, or None where the field is in the container's own lines."""
    child = child_holding(container, field)
    return child if child and (child.tag in BLOCK_TAGS or block_of(field.node).depth > container.depth) else None


def _continues(layout: Layout, first: Node | None, current: Node | None, headed: bool) -> bool:
    if first is None or current is None:
        return first is None and current is not None and current.tag in _PROSE_TAGS and headed
    if layout.mark(first) == layout.mark(current):
        return True
    return first.tag == current.tag in ("dd", "li", "tr") or (headed and {first.tag, current.tag} <= _PROSE_TAGS)


def _preceding(layout: Layout, anchor: Anchor, label: Field, own: Node | None) -> Region | None:
    """A figure with its caption, as in `303 <small>kcal</small>`, or a name with its role in brackets."""
    container = own.parent if own else label.node
    if container is None or anchor.start == container.start:
        return None
    holder = child_holding(container, layout.fields[anchor.start - 1])
    start = holder.start if holder else anchor.start - 1
    fields = _shown(layout, label, start, anchor.start)
    if not fields or len(fields) > 3:
        return None
    alone = (container.start, container.end) == (start, anchor.end)
    if not (alone or label.text[0] in "(（" or any(has_digit(field.text) for field in fields)):
        return None
    if any(layout.is_colon_label(field) for field in layout.fields[_with_lead(layout, start) : anchor.start]):
        return None
    return Region("before", fields, container)


def _with_lead(layout: Layout, start: int) -> int:
    """Takes in a label just before the figure: in `Time: 15 min`, "min" labels nothing."""
    return start - 1 if start and layout.fields[start - 1].text[-1] in COLONS else start
