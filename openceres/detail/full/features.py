"""Language-neutral evidence on whether a label at a place in the template states facts about the topic."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, takewhile

from openceres.detail.full.layout import (
    CELL_TAGS,
    EMPHASIS_TAGS,
    TITLE_TAGS,
    Layout,
    block_of,
    child_holding,
    common_ancestor,
    in_link,
    link_node,
    wrappers,
)
from openceres.detail.full.readings import Reading
from openceres.detail.full.regions import KINDS
from openceres.detail.full.strings import digit_share, ends_sentence, has_digit, is_separator, width
from openceres.detail.full.subjects import Subject
from openceres.detail.full.tables import next_row, sibling
from openceres.page.fields import HEADING_TAGS, Field, Node

# The words of markup, which developers write in English whatever the site's language.
_ROLE_WORDS = {
    "chrome": re.compile(r"nav|menu|footer|breadcrumb|toolbar|pagina|cookie|modal|popup|dropdown|login|masthead|share"),
    "others": re.compile(r"related|similar|recommend|comment|reviews|promo|sponsor|carousel|newsletter|nearby|teaser"),
    "facts": re.compile(r"detail|spec|info|fact|attribut|propert|meta|stat(?!ic)|feature"),
}
_ROLE_TAGS = {"nav": "chrome", "footer": "chrome", "menu": "chrome", "aside": "others"}
_LABEL_WORDS = re.compile(r"label|key|term|caption|\bname|head|title")
_VALUE_WORDS = re.compile(r"value|data|val\b")
_FAR = 99


class PageEvidence:
    """Measures each reading of one page."""

    def __init__(self, layout: Layout, subject: Subject, readings: Sequence[Reading]) -> None:
        self._layout = layout
        self._subject = subject
        self._texts = Counter(field.text for field in layout.fields)
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for anchor in sorted({reading.anchor for reading in readings}, key=lambda anchor: anchor.start):
            self._places[anchor.label, layout.path(layout.fields[anchor.start].node)].append(anchor.start)
        plain = [reading for reading in readings if self._is_plain_pair(reading)]
        self._governed = {field.index for reading in plain for field in reading.region.fields[:6]}
        self._pairs = sorted({reading.anchor.start for reading in plain if not self._is_in_card(reading)})
        # The styles of the headings that stand right above such pairs.
        above = (layout.fields[start - 1] for start in self._pairs if start and start - 1 not in self._governed)
        self._over_pairs = {layout.style(f.node) for f in above if layout.starts_line(f) and not in_link(f)}
        hosts = Counter(_host(link.get("href", "")) for link in layout.page.root.iter("a"))
        self._own_hosts = {"", _host(layout.page.base_url or ""), *(host for host, _ in hosts.most_common(1))}
        self._colons = [0]
        self._varying = [0]
        for field in layout.fields:
            self._colons.append(self._colons[-1] + layout.is_colon_label(field))
            self._varying.append(self._varying[-1] + (not layout.is_constant(field)))
        self._roles: dict[Node, tuple[int, ...]] = {}
        self._inputs: dict[Node, tuple[bool, bool]] = {}

    def of(self, reading: Reading) -> dict[str, float]:
        return self._label(reading) | self._values(reading) | self._structure(reading) | self._place(reading)

    def _is_plain_pair(self, reading: Reading) -> bool:
        """A colon or a table's row marks the pair, and its value is not a label of the same kind."""
        layout, anchor = self._layout, reading.anchor
        label, value = layout.fields[anchor.start], reading.values[0].fields[0]
        if anchor.colon:
            return not anchor.rest or layout.is_colon_label(label)
        if block_of(label.node).tag == "dt":
            return True
        return reading.region.kind == "row" and layout.style(label.node) != layout.style(value.node)

    def _label(self, reading: Reading) -> dict[str, float]:
        layout, anchor = self._layout, reading.anchor
        field = layout.fields[anchor.start]
        around = wrappers(field, anchor.start, anchor.end)
        block = block_of(field.node)
        link = link_node(field)
        last = layout.fields[anchor.end - 1]
        after = layout.fields[min(anchor.end, len(layout.fields) - 1)]
        return {
            "colon": anchor.colon,
            "shares_text_node": bool(anchor.rest),
            "label_width": math.log1p(width(anchor.label)),
            "label_fields": anchor.end - anchor.start,
            "label_digits": has_digit(anchor.label),
            "label_sentence": ends_sentence(anchor.label),
            "label_lower": anchor.label[:1].islower(),
            "label_bracketed": field.text[0] in "(（[",
            "label_share": layout.share(anchor.label if anchor.rest else field.text) or layout.share(anchor.label),
            "label_link": link is not None and link.start == anchor.start and not (anchor.colon or block.tag == "th"),
            "label_own_element": bool(around) and not anchor.rest,
            "label_heading": int(block.tag[1]) if block.tag in HEADING_TAGS else 0,
            "label_term": block.tag in ("th", "dt", "caption", "legend"),
            "label_emphasis": any(node.tag in EMPHASIS_TAGS for node in around),
            "label_class": any(_LABEL_WORDS.search(layout.mark(node)[len(node.tag) :].lower()) for node in around[:3]),
            "label_styled": layout.style(field.node) in layout.profile.label_styles,
            "label_starts_line": layout.starts_line(field),
            "label_cut_short": not anchor.rest and after.line == last.line and reading.region.kind != "inline",
            "label_hidden": layout.is_hidden(field),
            "label_in_value": anchor.start in self._governed,
            "subject_in_label": self._subject.text in anchor.label,
            "in_card": self._is_in_card(reading),
            "label_in_subject": anchor.label in self._subject.text,
        }

    def _is_in_card(self, reading: Reading) -> bool:
        """Whether the label recurs in records that each name an entity, and not under headings of the template."""
        layout, anchor = self._layout, reading.anchor
        record = layout.fields[anchor.start].node
        places = self._places[anchor.label, layout.path(record)]
        position = bisect_left(places, anchor.start)
        others = [place for place in places[max(position - 1, 0) : position + 2] if place != anchor.start]
        if not others:
            return False
        while record.parent and not any(record.parent.start <= place < record.parent.end for place in others):
            record = record.parent
        first = next((f for f in layout.fields[record.start : anchor.start + 1][:5] if not layout.is_filler(f)), None)
        if first is None or layout.is_colon_label(first) or first.index == anchor.start:
            first = layout.fields[max(record.start - 1, 0)]
        return in_link(first) or not (layout.is_constant(first) or layout.is_colon_label(first))

    def _values(self, reading: Reading) -> dict[str, float]:
        layout, values = self._layout, reading.values[:12]
        label = layout.fields[reading.anchor.start]
        first = values[0].fields[0]
        words = [field for value in values for field in value.fields[:8] if not is_separator(field.text)] or [first]
        return {
            "values": math.log(len(reading.values)),
            "value_width": _mean([math.log1p(width(value.text)) for value in values]),
            "value_fields": _mean([len(value.fields) > 1 for value in values]),
            "value_digits": _mean([digit_share(value.text[:80]) for value in values]),
            "value_sentence": _mean([ends_sentence(value.text) for value in values]),
            "value_cut_off": _mean([value.text.endswith(("...", "…", "?", "!", "？")) for value in values]),
            "value_lower": first.text[0].islower(),
            "value_follows_mark": first.text[0] in ".,)]",
            "value_link": _mean([in_link(field) for field in words]),
            "value_script_link": _mean([_is_script_link(field) for field in words]),
            "value_external": _mean([self._leaves_site(field) for field in words]),
            "value_headline": _mean([in_link(value.fields[0]) and width(value.text) > 30 for value in values]),
            "numbers_left_over": math.log1p(_numbers_left_over(reading) / len(reading.values)),
            "value_share": _mean([layout.share(field.text) for field in words]),
            "first_value_share": layout.share(first.text),
            "value_repeats": _mean([math.log(self._texts[field.text] or 1) for field in words]),
            "value_names_subject": _mean([self._subject.text in value.text for value in values]),
            "value_styled_as_label": layout.style(first.node) in layout.profile.label_styles,
            "value_like_label": layout.style(first.node) == layout.style(label.node),
            "value_emphasis": first.node.tag in EMPHASIS_TAGS,
            "value_class": any(_VALUE_WORDS.search(layout.mark(n).lower()) for n in islice(first.node.lineage(), 2)),
            "value_styles": math.log(len({layout.style(value.fields[0].node) for value in values})),
            "value_in_record": values[0].in_record,
            "value_listed": block_of(first.node).tag == "li" and block_of(first.node) is not block_of(label.node),
            "value_depth": max(-2, min(2, first.node.depth - label.node.depth)),
        }

    def _leaves_site(self, field: Field) -> bool:
        link = link_node(field)
        return link is not None and _host(link.element.get("href", "")) not in self._own_hosts

    def _structure(self, reading: Reading) -> dict[str, float]:
        layout, anchor, region = self._layout, reading.anchor, reading.region
        label = layout.fields[anchor.start]
        first, last = reading.values[0].fields[0], reading.values[-1].fields[-1]
        start, end = min(anchor.start, first.index), max(anchor.end, last.index + 1)
        container = common_ancestor(label.node, first.index)
        after = next((f for f in layout.fields[end : end + 4] if not layout.is_filler(f)), None)
        before = next((f for f in reversed(layout.fields[max(start - 4, 0) : start]) if not layout.is_filler(f)), None)
        upcoming = layout.fields[end : min(container.end, end + 12)]
        rest = list(takewhile(lambda f: not _starts_anew(layout, f, label), upcoming))
        cell = child_holding(region.container, label) if region.kind == "row" else None
        row = cell.parent if cell else None
        has_input, has_image = self._inputs_and_images(
            container if container.end - container.start < end - start + 8 else common_ancestor(first.node, last.index)
        )
        return {
            **{f"kind_{kind}": region.kind == kind for kind in KINDS},
            "climb": min(label.node.depth - container.depth, 6),
            "skipped": min(first.index - anchor.end, 5) if first.index > anchor.end else 0,
            "container_before": 0
            if _starts_anew(layout, label, None)
            else math.log1p(min(start - container.start, 12)),
            "container_after": math.log1p(sum(not (layout.is_filler(f) or layout.is_hidden(f)) for f in rest)),
            "line_goes_on": after is not None and after.line == last.line,
            "next_like_label": after is not None
            and _alike(layout, after, label if first.index >= anchor.start else first),
            "next_is_label": after is not None and layout.is_colon_label(after),
            "next_like_value": after is not None and _alike(layout, after, first),
            "previous_is_label": before is not None and before.text[-1] in ":：",
            "previous_like_label": before is not None and _alike(layout, before, label),
            "previous_share": layout.share(before.text) if before else 1.0,
            "row_cells": min(len(row.children), 8) if row else 0,
            "row_position": min(row.children[:8].index(cell), 3) if row and cell in row.children[:8] else 0,
            "row_more_values": row is not None and cell is not None and _has_more_values(layout, cell),
            "under_header_row": row is not None and _is_under_header(row),
            "has_input": has_input,
            "has_image": has_image,
        }

    def _place(self, reading: Reading) -> dict[str, float]:
        layout, index = self._layout, reading.anchor.start
        label, topic = layout.fields[index], self._subject.field
        low, high = max(index - 12, 0), min(index + 13, len(layout.fields))
        shared = common_ancestor(label.node, topic.index) if topic else layout.page.tree
        passed = self._varying[index] - self._varying[topic.index if topic else 0]
        end = max(reading.values[-1].fields[-1].index, index)
        earlier, later = bisect_left(self._pairs, index), bisect_left(self._pairs, end + 1)
        gaps_before = [index - start for start in self._pairs[max(earlier - 1, 0) : earlier]]
        gaps_after = [start - end for start in self._pairs[later : later + 1]]
        chrome, others, facts = self._distances_to_roles(label.node)
        return {
            "position": self._varying[index] / max(self._varying[-1], 1),
            "past_subject": math.copysign(math.log1p(abs(passed)), passed),
            "subject_region": (shared.end - shared.start) / len(layout.fields),
            "is_subject": topic is not None and index <= topic.index <= reading.values[-1].fields[-1].index,
            "heads_like_over_pairs": layout.style(label.node) in self._over_pairs,
            "pair_before": 1 / (1 + math.log(min(gaps_before, default=_FAR * 10))),
            "pair_after": 1 / (1 + math.log(min(gaps_after, default=_FAR * 10))),
            "colons_near": (self._colons[high] - self._colons[low]) / (high - low),
            "varying_near": (self._varying[high] - self._varying[low]) / (high - low),
            "links_near": _mean([in_link(field) for field in layout.fields[low:high:2]]),
            "in_chrome": 1 / (1 + chrome) if chrome < _FAR else 0.0,
            "in_others": 1 / (1 + others) if others < _FAR else 0.0,
            "in_facts": 1 / (1 + facts) if facts < _FAR else 0.0,
        }

    def _distances_to_roles(self, node: Node) -> tuple[int, ...]:
        """Steps up to an element named for each role. A name on most of the page says nothing of its parts."""
        pending = []
        for above in node.lineage():
            if above in self._roles or above.end - above.start > 0.6 * len(self._layout.fields):
                break
            pending.append(above)
        for below in reversed(pending):
            inherited = self._roles.get(below.parent or below, (_FAR,) * len(_ROLE_WORDS))
            element = below.element
            named = _roles_named(
                below.tag, f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
            )
            self._roles[below] = tuple(0 if own else far + 1 for own, far in zip(named, inherited, strict=True))
        return self._roles.get(node, (_FAR,) * len(_ROLE_WORDS))

    def _inputs_and_images(self, container: Node) -> tuple[bool, bool]:
        if container not in self._inputs:
            elements = list(islice(container.element.iter("input", "select", "textarea", "img"), 20))
            entries = [e for e in elements if e.tag != "img" and e.get("type") not in ("hidden", "checkbox")]
            self._inputs[container] = bool(entries), any(element.tag == "img" for element in elements)
        return self._inputs[container]


@lru_cache(maxsize=8192)
def _roles_named(tag: str, names: str) -> tuple[bool, ...]:
    return tuple(
        _ROLE_TAGS.get(tag) == role or bool(words.search(names.lower())) for role, words in _ROLE_WORDS.items()
    )


def _host(href: str) -> str:
    """The last two labels of the host, so that a site's subdomains count as the site."""
    return ".".join(href.partition("//")[2].partition("/")[0].split(".")[-2:])


def _numbers_left_over(reading: Reading) -> int:
    """The figures in the region that are no value's, as in a table of statistics whose first column is taken."""
    taken = {field.index for value in reading.values for field in value.fields}
    return sum(field.index not in taken and digit_share(field.text[:20]) > 0.4 for field in reading.region.fields)


def _mean(numbers: Sequence[float]) -> float:
    return sum(numbers) / len(numbers)


def _starts_anew(layout: Layout, field: Field, label: Field | None) -> bool:
    """A heading or a label, before which nothing is left unexplained."""
    if block_of(field.node).tag in TITLE_TAGS or layout.is_colon_label(field):
        return True
    return label is not None and layout.style(field.node) == layout.style(label.node)


def _alike(layout: Layout, one: Field, other: Field) -> bool:
    return layout.path(one.node) == layout.path(other.node) and layout.style(one.node) == layout.style(other.node)


def _is_script_link(field: Field) -> bool:
    link = link_node(field)
    return link is not None and link.element.get("href", "").startswith(("#", "javascript:"))


def _has_more_values(layout: Layout, cell: Node) -> bool:
    """Whether the row goes on with another value, as in a table of statistics, and not with another label."""
    value = sibling(cell, 1)
    further = sibling(value, 1) if value else None
    if value is None or further is None or is_separator(layout.fields[value.start].text):
        return False
    field = layout.fields[further.start]
    labelled = further.tag == "th" or layout.is_colon_label(field) or layout.is_constant(field)
    return not labelled or sibling(further, 1) is None


def _is_under_header(row: Node) -> bool:
    top = row.parent.children[0] if row.parent else row
    top = next_row(top, -1) or top
    return len(top.children) > 1 and all(cell.tag == "th" for cell in top.children if cell.tag in CELL_TAGS)
