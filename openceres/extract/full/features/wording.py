"""Features of a reading's label and values, by themselves."""

import math
import re
from itertools import islice
from statistics import fmean

from openceres.extract.full.features.context import PageContext, words_of
from openceres.extract.full.layout import (
    EMPHASIS_TAGS,
    TITLE_TAGS,
    block_of,
    in_link,
    link_node,
    wrappers,
)
from openceres.extract.full.readings import Reading
from openceres.extract.full.strings import digit_share, ends_sentence, has_digit, is_separator, width, without_numbers
from openceres.page.fields import HEADING_TAGS, Field

# Past this, a longer text is no less likely to be a description.
_PROSE_WIDTH = 200
_LABEL_WORDS = re.compile(r"label|key|term|caption|\bname|head|title")
_VALUE_WORDS = re.compile(r"value|data|val\b")


def label_features(page: PageContext, reading: Reading) -> dict[str, float]:
    layout, anchor = page.layout, reading.anchor
    field = layout.fields[anchor.start]
    around = wrappers(field, anchor.start, anchor.end)
    block = block_of(field.node)
    link = link_node(field)
    last = layout.fields[anchor.end - 1]
    after = layout.fields[min(anchor.end, len(layout.fields) - 1)]
    recurring = without_numbers(field.text) if anchor.figure else anchor.label if anchor.rest else field.text
    return {
        "colon": anchor.colon,
        "shares_text_node": bool(anchor.rest),
        "label_width": math.log1p(width(anchor.label)),
        "label_fields": anchor.end - anchor.start,
        "label_digits": has_digit(anchor.label),
        "label_sentence": ends_sentence(anchor.label),
        "label_lower": anchor.label[:1].islower() and not (anchor.colon or block.tag in TITLE_TAGS),
        "label_bracketed": field.text[0] in "(（[",
        "label_share": layout.share(recurring) or layout.share(anchor.label),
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
        "label_in_value": anchor.start in page.governed,
        "subject_in_label": page.subject.text in anchor.label,
        "label_echoes_subject": bool(page.subject_words & words_of(anchor.label)) and not layout.is_constant(field),
        "in_card": page.is_in_card(reading),
        "label_in_subject": anchor.label in page.subject.text,
    }


def value_features(page: PageContext, reading: Reading) -> dict[str, float]:
    layout, values = page.layout, reading.values[:12]
    label = layout.fields[reading.anchor.start]
    first = values[0].fields[0]
    words = [field for value in values for field in value.fields[:8] if not is_separator(field.text)] or [first]
    return {
        "values": math.log(len(reading.values)),
        "value_width": fmean([math.log1p(min(width(value.text), _PROSE_WIDTH)) for value in values]),
        "value_fields": fmean([len(value.fields) > 1 for value in values]),
        "value_digits": fmean([digit_share(value.text[:80]) for value in values]),
        "value_sentence": fmean([ends_sentence(value.text) for value in values]),
        "value_cut_off": fmean([value.text.endswith(("...", "…", "?", "!", "？")) for value in values]),
        "value_lower": first.text[0].islower() and not (reading.anchor.colon or reading.region.kind == "row"),
        "value_follows_mark": first.text[0] in ".,)]",
        "value_link": fmean([in_link(field) for field in words]),
        "value_script_link": fmean([_is_script_link(field) for field in words]),
        "value_external": fmean([page.leaves_site(field) for field in words]),
        "value_is_topic": fmean([page.names_another_topic(value) for value in values]),
        "value_headline": fmean([in_link(value.fields[0]) and _is_headline(value.text) for value in values]),
        "numbers_left_over": math.log1p(_numbers_left_over(reading) / len(reading.values)),
        "value_share": fmean([layout.share(field.text) for field in words]),
        "first_value_share": layout.share(first.text),
        "value_repeats": fmean([math.log(page.texts[field.text] or 1) for field in words]),
        "value_names_subject": fmean([page.subject.text in value.text for value in values]),
        "links_echo_subject": fmean(
            [in_link(v.fields[0]) and not page.subject_words.isdisjoint(words_of(v.text)) for v in values]
        ),
        "value_is_subject": values[0].text.startswith(page.subject.text),
        "value_styled_as_label": layout.style(first.node) in layout.profile.label_styles,
        "value_like_label": layout.style(first.node) == layout.style(label.node),
        "value_emphasis": first.node.tag in EMPHASIS_TAGS,
        "value_class": any(_VALUE_WORDS.search(layout.mark(n).lower()) for n in islice(first.node.lineage(), 2)),
        "value_styles": math.log(len({layout.style(value.fields[0].node) for value in values})),
        "value_in_record": values[0].in_record,
        "value_listed": block_of(first.node).tag == "li" and block_of(first.node) is not block_of(label.node),
    }


def _is_headline(text: str) -> bool:
    return width(text) > 30 and (" " in text or not text.isascii())


def _numbers_left_over(reading: Reading) -> int:
    """The figures in the region that are no value's, as in a table of statistics whose first column is taken."""
    taken = {field.index for value in reading.values for field in value.fields}
    others = (field.text for field in reading.region.fields if field.index not in taken)
    # A number in brackets is a note on the value before it.
    return sum(text[0] != "(" and digit_share(text[:20]) > 0.4 for text in others)


def _is_script_link(field: Field) -> bool:
    link = link_node(field)
    return link is not None and link.element.get("href", "").startswith(("#", "javascript:"))
