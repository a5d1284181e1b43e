"""The places on a page where a label may stand."""

from collections.abc import Iterator
from typing import NamedTuple

from openceres.extract.full.layout import CELL_TAGS, EMPHASIS_TAGS, TITLE_TAGS, Layout, in_link, wrappers
from openceres.extract.full.strings import is_separator, may_be_label, split_at_colons, split_at_figure, trim, unbracket
from openceres.page.fields import Field, join_text
from openceres.page.text import COLONS

_MAX_LABEL_FIELDS = 5


class Anchor(NamedTuple):
    """A label in `fields[start:end]`. `rest` is the value's start when it shares the label's text node."""

    label: str
    start: int
    end: int
    colon: bool
    rest: str = ""
    # Another label follows in the same text node, so the value is `rest` alone.
    closed: bool = False
    # `rest` is a figure that only a space sets off from the label, on either side.
    figure: bool = False

    def splits(self, name: Field | None) -> bool:
        """Whether this takes a topic's name, such as "Route 66", for a caption and its figure."""
        return self.figure and name is not None and name.index == self.start


def anchors_at(layout: Layout, field: Field) -> Iterator[Anchor]:
    """The labels that may start at this field."""
    text, index = field.text, field.index
    parts = split_at_colons(text)
    for position, (label, rest) in enumerate(parts, 1):
        if label and may_be_label(label):
            yield Anchor(label, index, index + 1, True, rest, position < len(parts))
    if parts or not may_be_label(text):
        return
    if _may_be_captioned_figure(layout, field) and (captioned := split_at_figure(text)):
        yield Anchor(captioned[0], index, index + 1, False, captioned[1], closed=True, figure=True)
    yield Anchor(unbracket(trim(text)), index, index + 1, layout.colon_follows(field))
    if not layout.ends_line(field) and (end := _end_of_marked_up_label(layout, field)):
        fields = [f for f in layout.fields[index:end] if f is field or not _is_aside(layout, f)]
        joined = join_text(fields)
        if may_be_label(joined):
            yield Anchor(trim(joined), index, end, joined[-1] in COLONS or layout.colon_follows(fields[-1]))


def _may_be_captioned_figure(layout: Layout, field: Field) -> bool:
    """A line of its own, whose words recur while its number differs, and which is not the topic's name."""
    alone = layout.starts_line(field) and layout.ends_line(field)
    if not alone or layout.share(field.text) >= 0.9 or not layout.is_stock(field):
        return False
    return not in_link(field) and field.text not in layout.page.title


def _is_aside(layout: Layout, field: Field) -> bool:
    return layout.is_hidden(field) or field.node.tag == "sup"


def _end_of_marked_up_label(layout: Layout, field: Field) -> int | None:
    """Where a label with inline markup ends, as in `<th>Weight (<abbr>kg</abbr>)</th>`."""
    for node in reversed(wrappers(field, field.index, field.index + _MAX_LABEL_FIELDS)):
        others = layout.fields[node.start + 1 : node.end]
        if not others or others[-1].line != field.line or all(is_separator(f.text) for f in others):
            continue
        if any(c in f.text for f in others[:-1] for c in COLONS) or others[0].text[0] in COLONS:
            continue
        titled = node.tag in TITLE_TAGS or node.tag in EMPHASIS_TAGS
        constant = all(layout.is_constant(f) for f in (field, *others))
        if titled or others[-1].text[-1] in COLONS or (constant and node.tag in CELL_TAGS):
            return node.end
    return None
