"""Features of what stands around a reading, and of where it is on the page."""

import math
from bisect import bisect_left
from itertools import takewhile
from statistics import fmean

from openceres.extract.full.features.context import FAR, PageContext
from openceres.extract.full.layout import (
    CELL_TAGS,
    TITLE_TAGS,
    Layout,
    block_of,
    child_holding,
    common_ancestor,
    in_link,
)
from openceres.extract.full.readings import Reading
from openceres.extract.full.regions import KINDS
from openceres.extract.full.strings import is_separator
from openceres.extract.full.tables import next_row, sibling
from openceres.page.fields import Field, Node


def structure_features(page: PageContext, reading: Reading) -> dict[str, float]:
    layout, anchor, region = page.layout, reading.anchor, reading.region
    label = layout.fields[anchor.start]
    first, last = reading.values[0].fields[0], reading.values[-1].fields[-1]
    start, end = min(anchor.start, first.index), max(anchor.end, last.index + 1)
    container = common_ancestor(label.node, first.index)
    after = next((f for f in layout.fields[end : end + 4] if not layout.is_filler(f)), None)
    before = next((f for f in reversed(layout.fields[max(start - 4, 0) : start]) if not layout.is_filler(f)), None)
    leading = layout.fields[max(start - 3, 0) : start]
    upcoming = layout.fields[end : min(container.end, end + 12)]
    rest = list(takewhile(lambda f: not _starts_anew(layout, f, label), upcoming))
    cell = child_holding(region.container, label) if region.kind == "row" else None
    row = cell.parent if cell else None
    more_values = cell is not None and _has_more_values(layout, cell)
    opens = cell is not None or _starts_anew(layout, label, None)
    has_input, has_image = page.inputs_and_images(
        container if container.end - container.start < end - start + 8 else common_ancestor(first.node, last.index)
    )
    return {
        **{f"kind_{kind}": region.kind == kind for kind in KINDS},
        "climb": min(label.node.depth - container.depth, 6),
        "skipped": min(first.index - anchor.end, 5) if first.index > anchor.end else 0,
        "container_before": 0 if opens else math.log1p(min(start - container.start, 12)),
        "container_after": 0 if cell else math.log1p(sum(_is_unexplained(layout, field) for field in rest)),
        "line_goes_on": after is not None and after.line == last.line,
        "next_like_label": after is not None and _alike(layout, after, label if first.index >= anchor.start else first),
        "next_is_label": after is not None and layout.is_colon_label(after),
        "next_like_value": after is not None and _alike(layout, after, first),
        "previous_is_label": before is not None and before.text[-1] in ":：",
        "previous_like_label": before is not None and _alike(layout, before, label),
        "link_leads_line": any(f.line == label.line and in_link(f) and layout.starts_line(f) for f in leading),
        "previous_share": layout.share(before.text) if before else 1.0,
        "row_cells": min(len(row.children), 8) if row and more_values else 0,
        "row_odd_cell": row is not None and cell in row.children[1:8:2],
        "row_more_values": more_values,
        "under_header_row": row is not None and _is_under_header(row),
        "has_input": has_input,
        "has_image": has_image,
    }


def place_features(page: PageContext, reading: Reading) -> dict[str, float]:
    layout, index = page.layout, reading.anchor.start
    label, topic = layout.fields[index], page.subject.field
    low, high = max(index - 12, 0), min(index + 13, len(layout.fields))
    shared = common_ancestor(label.node, topic.index) if topic else layout.page.tree
    passed = page.varying[index] - page.varying[topic.index if topic else 0]
    end = max(reading.values[-1].fields[-1].index, index)
    earlier, later = bisect_left(page.pairs, index), bisect_left(page.pairs, end + 1)
    gaps_before = [index - start for start in page.pairs[max(earlier - 1, 0) : earlier]]
    gaps_after = [start - end for start in page.pairs[later : later + 1]]
    chrome, others, facts = page.distances_to_roles(label.node)
    chrome = min(chrome, page.distances_to_roles(reading.values[0].fields[0].node)[0])
    return {
        "position": page.varying[index] / max(page.varying[-1], 1),
        "past_subject": math.copysign(math.log1p(abs(passed)), passed),
        "subject_region": (shared.end - shared.start) / len(layout.fields),
        "is_subject": topic is not None and index <= topic.index <= reading.values[-1].fields[-1].index,
        "heads_like_over_pairs": layout.style(label.node) in page.over_pairs,
        "pair_before": 1 / (1 + math.log(min(gaps_before, default=FAR * 10))),
        "pair_after": 1 / (1 + math.log(min(gaps_after, default=FAR * 10))),
        "colons_near": (page.colons[high] - page.colons[low]) / (high - low),
        "varying_near": (page.varying[high] - page.varying[low]) / (high - low),
        "links_near": fmean([in_link(field) for field in layout.fields[low:high:2]]),
        "in_chrome": 1 / (1 + chrome) if chrome < FAR else 0.0,
        "in_others": 1 / (1 + others) if others < FAR else 0.0,
        "in_facts": 1 / (1 + facts) if facts < FAR else 0.0,
    }


def _starts_anew(layout: Layout, field: Field, label: Field | None) -> bool:
    """A heading or a label, before which nothing is left unexplained."""
    if block_of(field.node).tag in TITLE_TAGS or layout.is_colon_label(field):
        return True
    return label is not None and layout.style(field.node) == layout.style(label.node)


def _is_unexplained(layout: Layout, field: Field) -> bool:
    return not (layout.is_template_text(field) or layout.is_filler(field) or layout.is_hidden(field))


def _alike(layout: Layout, one: Field, other: Field) -> bool:
    return layout.path(one.node) == layout.path(other.node) and layout.style(one.node) == layout.style(other.node)


def _has_more_values(layout: Layout, cell: Node) -> bool:
    """Whether the row goes on with another value, as in a table of statistics, and not with another label."""
    value = sibling(cell, 1)
    further = sibling(value, 1) if value else None
    if value is None or further is None or is_separator(layout.fields[value.start].text):
        return False
    field = layout.fields[further.start]
    labelled = further.tag == "th" or layout.is_colon_label(field) or layout.is_constant(field)
    if labelled and sibling(further, 1) is not None:
        return False
    # A table of statistics has no rows of just a label and a value.
    rows = cell.parent.parent.children[:8] if cell.parent and cell.parent.parent else []
    return sum(len(row.element) == 2 for row in rows) < 2


def _is_under_header(row: Node) -> bool:
    top = row.parent.children[0] if row.parent else row
    top = next_row(top, -1) or top
    return len(top.children) > 1 and all(cell.tag == "th" for cell in top.children if cell.tag in CELL_TAGS)
