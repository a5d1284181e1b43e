"""Every way in which a page may be read as labels with values."""

from collections.abc import Iterator
from typing import NamedTuple

from openceres.extract.full.anchors import Anchor, anchors_at
from openceres.extract.full.layout import EMPHASIS_TAGS, TITLE_TAGS, Layout, in_link, link_node, wrappers
from openceres.extract.full.objects import Value, values_of
from openceres.extract.full.regions import Kind, Region, regions_of
from openceres.extract.full.strings import is_separator
from openceres.page.fields import Field


class Reading(NamedTuple):
    anchor: Anchor
    region: Region
    values: list[Value]


class Rule(NamedTuple):
    """A label at a place in the template, with the side that its values are on."""

    label: str
    kind: Kind
    path: str
    style: str
    colon: bool


def rule_of(layout: Layout, anchor: Anchor, kind: Kind) -> Rule:
    node = layout.fields[anchor.start].node
    return Rule(anchor.label, kind, layout.path(node), layout.style(node), anchor.colon)


def readings_of(layout: Layout, anchor: Anchor) -> Iterator[Reading]:
    for region in regions_of(layout, anchor):
        if values := values_of(layout, anchor, region):
            yield Reading(anchor, region, values)


def candidate_readings(layout: Layout) -> Iterator[Reading]:
    for field in layout.fields:
        for anchor in anchors_at(layout, field):
            if is_plausible(layout, anchor, field):
                yield from readings_of(layout, anchor)


def is_plausible(layout: Layout, anchor: Anchor, field: Field) -> bool:
    """A label has a colon, recurs, or is set off as labels are. This only spares work on the hopeless."""
    if anchor.colon or anchor.figure or _is_titled(anchor, field):
        return True
    if layout.is_control(field) or _in_menu(layout, anchor, field):
        return False
    if layout.share(field.text) >= 0.1 or layout.style(field.node) in layout.profile.label_styles:
        return True
    return _leads_its_row(anchor, field)


def _is_titled(anchor: Anchor, field: Field) -> bool:
    return any(n.tag in TITLE_TAGS or n.tag in EMPHASIS_TAGS for n in wrappers(field, anchor.start, anchor.end))


def _leads_its_row(anchor: Anchor, field: Field) -> bool:
    around = wrappers(field, anchor.start, anchor.end)
    row = around[-1].parent if around else None
    return row is not None and row.start == anchor.start and len(row.children) <= 2


def _in_menu(layout: Layout, anchor: Anchor, field: Field) -> bool:
    """A link next to a link like it."""
    link = link_node(field)
    if link is None or link.end - link.start > anchor.end - anchor.start:
        return False
    before = (f for f in reversed(layout.fields[max(anchor.start - 2, 0) : anchor.start]) if not is_separator(f.text))
    after = (f for f in layout.fields[anchor.end : anchor.end + 2] if not is_separator(f.text))
    neighbours = (next(before, None), next(after, None))
    return any(f and in_link(f) and layout.style(f.node) == layout.style(field.node) for f in neighbours)
