"""Evidence on whether a slot states facts about the page's topic, pooled over its pages."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import copysign, log1p
from statistics import pstdev
from typing import NamedTuple

from openceres.extract.learn.cuts import Value
from openceres.extract.learn.hints import nearness_to_roles, roles_of
from openceres.extract.learn.naming_places import Subject
from openceres.extract.learn.network import FeatureTable, mean, mean_features, spread_out
from openceres.extract.learn.page_context import PageContext
from openceres.extract.template.labels import TITLE_TAGS
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Sighting, Slot
from openceres.extract.template.tables import column_of
from openceres.extract.template.tabs import panel_name
from openceres.extract.template.wording import wording
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece
from openceres.page.strings import digit_share, ends_sentence, has_digit, has_letter, width
from openceres.page.text import match_key

_EXAMPLES = 3
_NEAR = 12
_ARROW = re.compile("[→⇒➔➜⟶]|[-=]>")


class Filling(NamedTuple):
    """A sighting with the values that its slot's cuts give."""

    sighting: Sighting
    values: list[Value]


def describe_slots(
    sample: AlignedSample, filled: Mapping[Slot, Sequence[Filling]], subjects: Sequence[Subject]
) -> FeatureTable:
    contexts = [PageContext(sample, number, subject) for number, subject in enumerate(subjects)]
    topics = Counter(context.subject_key for context in contexts)
    labels_at: dict[tuple[str, str], list[Slot]] = defaultdict(list)
    pages_with_label: dict[str, set[int]] = defaultdict(set)
    for slot, fillings in filled.items():
        labels_at[slot.place, slot.side].append(slot)
        pages_with_label[slot.label].update(filling.sighting.page for filling in fillings)
    recurring = {
        key: mean(len({filling.sighting.page for filling in filled[slot]}) > 1 for slot in slots)
        for key, slots in labels_at.items()
    }
    # Where the vocabulary knows the site's language, a label that it does not know is the less likely.
    understood = min(3 * mean(any(wording(text)) for text in sample.constants), 1.0)
    described = []
    for slot, fillings in filled.items():
        examples = spread_out(fillings, _EXAMPLES)
        seen = [(contexts[filling.sighting.page], filling) for filling in examples]
        described.append(
            {
                **_wording(slot),
                **_recurrence(sample, slot, fillings, topics, contexts),
                "label_site_pages": (len(pages_with_label[slot.label]) - 1) / max(len(contexts) - 1, 1),
                "place_labels": log1p(len(labels_at[slot.place, slot.side]) - 1),
                "site_wording": understood,
                "place_recurring": recurring[slot.place, slot.side],
                **mean_features(
                    [_label(*each) | _values(*each) | _structure(*each) | _setting(*each) for each in seen]
                ),
            }
        )
    return FeatureTable.of(described)


def _wording(slot: Slot) -> dict[str, float]:
    text = slot.label
    return {
        **{f"side_{side}": slot.side == side for side in ("before", "below", "inside", "column", "panel")},
        "label_width": log1p(width(text)),
        "label_short": width(text) < 4,
        "label_long": width(text) > 35,
        "label_digit": has_digit(text),
        "label_lower": text[0].islower(),
        "label_sentence": text[-1] in "!?？！。…" or (text[-1] == "." and width(text) > 12),
        "label_comma": "," in text,
        "label_attribute": wording(text).attribute > 0,
        "label_all_attribute": wording(text).attribute == 1,
        "label_prose": wording(text).prose > 0,
        "label_grouping": wording(text).grouping > 0,
        "label_furniture": wording(text).furniture > 0,
    }


def _recurrence(
    sample: AlignedSample,
    slot: Slot,
    fillings: Sequence[Filling],
    topics: Counter[str],
    contexts: Sequence[PageContext],
) -> dict[str, float]:
    by_page: dict[int, list[str]] = defaultdict(list)
    for sighting, values in fillings:
        by_page[sighting.page] += (value.text for value in values)
    pages, others = len(by_page), max(len(by_page) - 1, 1)
    contents = {frozenset(texts) for texts in by_page.values()}
    pages_with = Counter(text for texts in by_page.values() for text in set(texts))
    per_page = [len(filling.values) for filling in fillings]
    known = 1 - 1 / pages
    # Cards and comments repeat a label with nothing of the template to tell them apart. Sections have titles.
    untitled = sum(
        a.page == b.page and (marks := contexts[a.page].landmarks)[a.label.start] == marks[b.label.start]
        for a, b in pairwise(filling.sighting for filling in fillings)
    )
    return {
        "sample_small": 1 / len(sample.pages),
        "slot_rare": 1 / pages,
        "slot_pages": (pages - 1) / max(len(sample.pages) - 1, 1),
        "slot_place_pages": (pages - 1) / max(sample.pages_with_place[slot.place] - 1, 1),
        "slot_repeats": log1p(min(len(fillings) / pages - 1, 10)),
        "slot_repeated": len(fillings) > 1.3 * pages,
        "slot_untitled_repeats": min(untitled / pages, 1),
        "values_most": log1p(max(per_page) - 1),
        "slot_varies": (len(contents) - 1) / others,
        "slot_varies_at_all": known * (len(contents) > 1),
        "grouping_varies": len(contents) > 1 and wording(slot.label).grouping > 0,
        "slot_constant": known * (len(contents) == 1),
        "value_recurs": sum(n * (n - 1) for n in pages_with.values()) / others / pages_with.total(),
        "value_unique": known * mean(n == 1 for n in pages_with.values()),
        "values": log1p(mean(per_page) - 1),
        "values_single": mean(count == 1 for count in per_page),
        "values_fixed_count": known * (min(per_page) > 2 and pstdev(per_page) < 0.5),
        "value_is_other_topic": mean(
            (key := match_key(text)) in topics and key != contexts[page].subject_key
            for page, texts in list(by_page.items())[:20]
            for text in texts[:10]
        ),
    }


def _label(context: PageContext, filling: Filling) -> dict[str, float]:
    label, pieces = filling.sighting.label, context.pieces
    first, frame = pieces[label.start], label.frame
    tags = {part.tag for part in first.part.lineage() if part.depth >= min(first.block.depth, first.part.depth - 1)}
    tag = frame.tag if frame else ""
    key = match_key(label.text)
    is_classed = "label" in roles_of(first.part) | roles_of(frame or first.part)
    is_marked = (
        label.colon
        or (is_classed and context.shares[label.start] > 0.5)
        or tag in ("th", "dt", "td")
        or (tag in TITLE_TAGS and context.shares[label.start] > 0.5)
    )
    return {
        "colon": label.colon,
        "label_heading": tag in TITLE_TAGS,
        "label_h1": tag == "h1",
        "label_header": tag in ("th", "dt"),
        "label_cell": tag == "td",
        "label_bold": not tags.isdisjoint(("b", "strong")),
        "label_tag": "label" in tags,
        "label_button": "button" in tags,
        "label_item": first.block.tag == "li",
        "label_link": first.part.link is not None and not is_marked,
        "label_value_one_link": first.part.link is not None
        and first.part.link == filling.values[0].pieces[0].part.link,
        "label_marked_link": first.part.link is not None and is_marked,
        "label_frameless": frame is None,
        "label_part_of_frame": frame is not None and frame.end > label.end,
        "label_own_block": (first.block.start, first.block.end) == (label.start, label.end),
        "label_pieces": label.end - label.start > 1,
        "label_opens_line": first.opens_line,
        "label_continued": first.continued,
        "label_bracketed": first.text[0] in "(（" or first.lead.endswith("("),
        "label_described": first.described,
        "label_hidden": bool(first.part.style & Style.HIDDEN),
        "label_spoken": bool(first.part.style & Style.SPOKEN),
        "label_classed": is_classed,
        "label_share": context.shares[label.start],
        "label_earlier": context.first_places.get(match_key(first.text), first.part.place) != first.part.place,
        "label_on_page": log1p(context.texts[first.text] - 1),
        "label_names_topic": len(key) > 2 and (context.subject_key in key or key in context.subject_key),
    }


def _values(context: PageContext, filling: Filling) -> dict[str, float]:
    values = filling.values[:8]
    keys = [match_key(value.text) for value in values]
    firsts = [value.pieces[0] for value in values]
    linked = [piece.part.link for piece in firsts if piece.part.link is not None]
    own_shape = context.link_shape(context.page.base_url)
    shapes = [context.link_shape(href) for href in linked[:3]]
    sizes = [width(value.text) for value in values]
    return {
        "value_width": mean(map(log1p, sizes)),
        "value_prose": mean(size > 100 for size in sizes),
        "value_sentence": mean(ends_sentence(value.text) for value in values),
        "value_digits": mean(digit_share(value.text) for value in values),
        "value_has_digit": mean(has_digit(value.text) for value in values),
        "value_figure": mean(not has_letter(value.text) for value in values),
        "value_year": mean(re.fullmatch(r"(1[89]|20)\d\d", value.text) is not None for value in values),
        "value_lower": mean(value.text[0].islower() for value in values),
        "value_pieces": mean(log1p(len(value.pieces) - 1) for value in values),
        "value_places": log1p(len({piece.part.place for piece in firsts}) - 1),
        "value_share": mean(context.shares[piece.index] for piece in firsts),
        "value_colon": mean(piece.has_colon for piece in firsts),
        "value_has_label": mean(
            any(context.colons[p.index + 1] > context.colons[p.index] for p in v.pieces) for v in values
        ),
        "value_heading": mean(piece.block.tag in HEADING_TAGS or piece.block.tag == "th" for piece in firsts),
        "value_in_grid": mean(_is_in_grid(piece, context.pieces[filling.sighting.label.start]) for piece in firsts),
        "value_bold": mean(piece.part.tag in ("b", "strong") for piece in firsts),
        "value_item": mean(piece.block.tag == "li" for piece in firsts),
        "value_described": mean(piece.described for piece in firsts),
        "value_attribute": mean(wording(value.text).attribute == 1 for value in values),
        "value_absence": mean(wording(value.text).absence > 0.1 for value in values),
        "value_change": any(bool(_ARROW.search(value.text + value.pieces[-1].trail)) for value in values),
        "value_hidden": mean(bool(piece.part.style & Style.HIDDEN) for piece in firsts),
        "value_action": mean("action" in roles_of(piece.part) | roles_of(piece.block) for piece in firsts),
        "value_calls": mean(piece.part.link is not None and wording(piece.text).furniture > 0.25 for piece in firsts),
        "value_link": len(linked) / len(values),
        "value_dead_link": sum(href[:1] in ("", "#") or href.startswith("javascript") for href in linked) / len(values),
        "value_link_out": mean(shape[0] != own_shape[0] for shape in shapes),
        "value_link_peer": mean(shape == own_shape for shape in shapes),
        "value_declared": mean(key in context.declared for key in keys),
        "value_summarised": mean(len(key) > 3 and key[:40] in context.summary for key in keys),
        "value_is_topic": mean(key == context.subject_key for key in keys),
        "value_names_topic": mean(context.subject_key in key and len(key) < 100 for key in keys),
        "value_on_page": mean(context.texts[piece.text] > 1 for piece in firsts),
    }


def _is_in_grid(piece: Piece, label: Piece) -> bool:
    """In a row of several columns that the label only heads."""
    row, own = (next((part for part in each.part.lineage() if part.tag == "tr"), None) for each in (piece, label))
    return bool(row and row.start > label.index and len(row.element) > max(len(own.element) if own else 0, 2))


def _forks(part: Part, holder: Part) -> int:
    """How often the way up to the holder takes in more text. Mere wrappers say nothing."""
    return len({(each.start, each.end) for each in part.lineage() if each.depth >= holder.depth}) - 1


def _structure(context: PageContext, filling: Filling) -> dict[str, float]:
    (_, label, spots), pieces = filling.sighting, context.pieces
    own, first, last = pieces[label.start], filling.values[0].pieces[0], filling.values[-1].pieces[-1]
    kept = sum(len(value.pieces) for value in filling.values)
    start, end = min(label.start, first.index), max(label.end, last.index + 1)
    holder = own.part.holding(first.index)
    whole = holder.holding(last.index)
    before = pieces[start - 1] if start else None
    after = pieces[end] if end < len(pieces) else None
    region_end = max(end, spots[-1].piece.index + 1)
    beyond = pieces[region_end] if region_end < len(pieces) else None
    earlier = before or own
    in_table = _table(context, own, first)
    # The way down a column, or to a panel, passes other headers and values, which says nothing against it.
    is_down = in_table["lone_data_row"] or (first.index > label.end and panel_name(own) is not None)
    between = range(label.end, label.end if is_down else first.index)
    return {
        "same_line": own.line == first.line,
        "climb": 1 if is_down else min(_forks(own.part, holder), 4),
        "descent": min(_forks(first.part, holder), 4),
        "dressed_alike": (own.part.tag, own.part.classes) == (first.part.tag, first.part.classes),
        "skipped": log1p(len(between)),
        "skipped_varying": log1p(context.varying[first.index] - context.varying[label.end]) if between else 0,
        "kept_share": kept / len(spots),
        "region_size": log1p(len(spots)),
        "region_inner": mean(spot.zone == "inner" for spot in spots[:40]),
        "first_is_inner": next((spot.zone == "inner" for spot in spots if spot.piece is first), False),
        "left_varying": log1p(context.varying[region_end] - context.varying[end]),
        "holder_exact": (whole.start, whole.end) == (start, end),
        "holder_before": log1p(min(start - holder.start, 20)),
        "holder_after": log1p(min(whole.end - end, 20)),
        "holder_like": log1p(context.parts_at[holder.place] - 1),
        "images_each": min((last.images - earlier.images) / len(filling.values), 2),
        "has_controls": (after or last).controls > own.controls and (after or last).index < whole.end,
        "controls_between": first.controls > own.controls,
        "line_goes_on": after is not None and after.line == last.line,
        "before_colon": before is not None and before.has_colon,
        "before_on_line": before is not None and before.line == own.line,
        "before_share": context.shares[start - 1] if before else 1,
        "before_link": before is not None and before.part.link is not None,
        "before_like_value": before is not None and _alike(before, first),
        "before_like_label": before is not None and _alike(before, own),
        "before_close": before is not None and own.part.holding(before.index).end <= whole.end,
        "after_like_label": after is not None and _alike(after, own),
        "after_like_value": after is not None and _alike(after, first),
        "after_share": context.shares[end] if after else 1,
        "after_colon": after is not None and after.has_colon,
        "ends_at_peer": beyond is not None and _alike(beyond, own),
        **in_table,
    }


def _alike(one: Piece, other: Piece) -> bool:
    return (one.part.tag, one.part.depth, one.part.classes) == (other.part.tag, other.part.depth, other.part.classes)


def _table(context: PageContext, label: Piece, value: Piece) -> dict[str, float]:
    """A table of statistics has more than two columns under a header row. A table of facts has not."""
    cell = next((part for part in label.part.lineage() if part.tag in ("td", "th")), None)
    row = cell.parent if cell and cell.end - cell.start < 4 else None
    table = next((part for part in row.lineage() if part.tag == "table"), None) if row else None
    if not (cell and row and table):
        names = "in_table columns odd_column row_varying rows lone_data_row header_row other_row"
        return dict.fromkeys(names.split(), 0)
    top = next((part for part in context.pieces[table.start].part.lineage() if part.tag == "tr"), row)
    rows = sum(1 for _ in table.element.iter("tr")) if table.end - table.start < 400 else 100
    is_lone = rows == 2 and top is row and value.index >= row.end
    return {
        "in_table": 1,
        "lone_data_row": is_lone,
        "columns": 0 if is_lone else log1p(max(len(row.element) - 2, 0)),
        "odd_column": column_of(cell.element) % 2,
        "row_varying": log1p(max(context.varying[row.end] - context.varying[row.start] - 1, 0)),
        "rows": log1p(rows),
        "header_row": top is not row and len(top.element) > 2 and top.element[-1].tag == "th",
        "other_row": value.index >= row.end,
    }


def _setting(context: PageContext, filling: Filling) -> dict[str, float]:
    index, pieces, count = filling.sighting.label.start, context.pieces, len(context.pieces)
    label, first = pieces[index], filling.values[0].pieces[0]
    low, high = max(index - _NEAR, 0), min(index + _NEAR, count)
    shared = label.part.holding(context.subject_at)
    passed = context.varying[index] - context.varying[context.subject_at]
    heading_number = bisect_left(context.headings, index)
    heading = pieces[context.headings[heading_number - 1]] if heading_number else label
    roles, value_roles = (nearness_to_roles(piece.part, count) for piece in (label, first))
    block = _enclosing_block(label.part.holding(first.index))
    size = block.end - block.start
    return {
        "position": context.varying[index] / max(context.varying[-1], 1),
        "before_subject": passed < 0 or index < context.subject_at,
        "past_subject": copysign(log1p(abs(passed)), passed),
        "near_subject": 1 - (shared.end - shared.start) / count,
        "steps_to_subject": log1p(_forks(label.part, shared)),
        "in_subject": context.subject.part is not None and context.subject_at <= index < context.subject.part.end,
        "headings_passed": log1p(abs(heading_number - bisect_left(context.headings, context.subject_at))),
        "heading_is_subject": heading.index == context.subject_at,
        "heading_share": context.shares[heading.index],
        "heading_link": heading.part.link is not None,
        "heading_furniture": heading.index != context.subject_at and wording(heading.text).furniture > 0,
        "heading_attribute": context.shares[heading.index] > 0 and wording(heading.text).attribute > 0,
        "colons_near": (context.colons[high] - context.colons[low]) / (high - low),
        "varying_near": (context.varying[high] - context.varying[low]) / (high - low),
        "links_near": (context.links[high] - context.links[low]) / (high - low),
        "block_size": log1p(size),
        "block_varying": (context.varying[block.end] - context.varying[block.start]) / size,
        "block_links": (context.links[block.end] - context.links[block.start]) / size,
        "block_like": log1p(context.parts_at[block.place] - 1),
        **{f"role_{role}": max(roles[role], value_roles[role]) for role in roles if role != "label"},
    }


def _enclosing_block(holder: Part) -> Part:
    """The first ancestor that holds more."""
    size = holder.end - holder.start
    return next((part for part in holder.lineage() if part.end - part.start > size), holder)
