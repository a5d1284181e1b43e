"""Finds a site's controls, such as "Edit" or "See more", from where they stand and with no word list."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from openceres.extract.full.layout import TITLE_TAGS, Layout, block_of, in_link, link_node
from openceres.extract.full.strings import has_digit, has_letter, is_separator
from openceres.page.fields import Field
from openceres.page.text import COLONS


def find_controls(layouts: Sequence[Layout]) -> dict[str, list[str]]:
    """Each control's text, with the styles that it has as one."""
    beside: dict[str, Counter[str]] = defaultdict(Counter)
    as_value: dict[str, Counter[str]] = defaultdict(Counter)
    for layout in layouts:
        for field in layout.fields:
            recurs = layout.share(field.text) >= 0.2 or len(layouts) == 1
            if recurs and has_letter(field.text) and (verdict := _is_control(layout, field)) is not None:
                style = layout.style(field.node)
                if verdict:
                    beside[field.text][style] += 1
                else:
                    as_value[field.text][style] += 1
    needed = max(min(2, len(layouts)), 0.2 * len(layouts))
    found = {
        text: sorted(style for style, count in styles.items() if count > 2 * as_value[text][style])
        for text, styles in sorted(beside.items())
        if styles.total() >= max(needed, as_value[text].total())
    }
    return {text: styles for text, styles in found.items() if styles}


def _is_control(layout: Layout, field: Field) -> bool | None:
    """True where the field acts as a control, False as a value, and None where nothing tells."""
    block = block_of(field.node)
    if block.tag == "button":
        return None if block.parent and block.parent.tag in TITLE_TAGS else True
    link = link_node(field)
    if link is None or sum(not is_separator(f.text) for f in layout.fields[link.start : link.end][:4]) > 1:
        return None
    nearby = layout.fields[max(field.index - 4, 0) : field.index + 5]
    line = [f for f in nearby if f is field or (f.line == field.line and not layout.is_hidden(f))]
    before = [f for f in line if f.index < field.index and not is_separator(f.text)]
    after = [f for f in line if f.index > field.index and not is_separator(f.text)]
    if any(in_link(f) and layout.style(f.node) == layout.style(field.node) for f in before[-1:] + after[:1]):
        return False
    if layout.profile.pages == 1:
        return None
    if _is_bracketed(line, field) and " " in field.text and not has_digit(field.text):
        return True
    if layout.share(field.text) < 0.3:
        return None
    if before:
        if before[-1].text[-1] in COLONS or (len(before) == 1 and _is_plain_label(layout, before[0])):
            return False
        # A link that ends a running sentence is part of it.
        return all(layout.is_template_text(f) for f in after) and not _runs_on(before[-1])
    return _stands_by_a_heading(layout, field) or None


def _runs_on(field: Field) -> bool:
    words = field.text.split()
    return len(words) > 2 and words[-1].islower() and words[-1].isalpha() and len(words[-1]) <= 4


def _is_plain_label(layout: Layout, field: Field) -> bool:
    return (
        layout.share(field.text) > 0.3
        and field.text[-1] not in ",，、"
        and block_of(field.node).tag not in ("h1", "h2")
    )


def _is_bracketed(line: Sequence[Field], field: Field) -> bool:
    position = line.index(field)
    return 0 < position < len(line) - 1 and line[position - 1].text[-1] in "([" and line[position + 1].text[0] in ")]"


def _stands_by_a_heading(layout: Layout, field: Field) -> bool:
    """In a heading's own bar, as "Edit" is. A link alone below its heading is that heading's value."""
    if not layout.is_constant(field):
        return False
    bar = next((node for node in field.node.lineage() if node.end - node.start > 1), None)
    if bar is None or bar.end - bar.start > 4:
        return False
    others = [f for f in layout.fields[bar.start : bar.end] if not in_link(f) and not is_separator(f.text)]
    if not others or any(block_of(f.node).tag not in TITLE_TAGS - {"th", "dt"} or f.text[-1] in COLONS for f in others):
        return False
    return field.index < others[0].index or layout.share(field.text) >= layout.share(others[0].text)
