"""Tells a line that lists several values from a line that is one value with inline markup."""

import re

from openceres.extract.full.layout import Layout, child_holding, common_ancestor, in_link
from openceres.extract.full.strings import has_digit, has_letter, is_separator
from openceres.page.fields import Field

_LIST_MARK = re.compile(r"[,;|/·•・、，；｜／،؛>›»→]")
_OPENING, _CLOSING = "([（【", ")]）】"

Line = list[Field]


def items_of(layout: Layout, line: Line) -> list[Line]:
    """Like elements with only marks, bracketed notes or a conjunction between them are a value each."""
    if len(line) < 2:
        return [line]
    plain = _outside_brackets(line)
    words = [field for field in plain if not is_separator(field.text)]
    words = [field for position, field in enumerate(words) if not _is_conjunction(words, position)]
    members = _by_element(words) if len(words) > 1 else []
    if len(members) < 2:
        return [line]
    leads = [member[0] for member in members]
    marked = any(_LIST_MARK.search(field.text) for field in plain if is_separator(field.text))
    alike = len({layout.style(lead.node) for lead in leads}) == 1
    if all(map(in_link, leads)) or (alike and (marked or not any(has_digit(lead.text) for lead in leads))):
        return [[field for field in line if m[0].index <= field.index <= m[-1].index] for m in members]
    return [line]


def _outside_brackets(line: Line) -> Line:
    """The line without notes such as `(uncredited)`, which may span several fields."""
    kept: Line = []
    depth = 0
    for field in line:
        opens = bool(kept) and field.text[0] in _OPENING
        if not depth and not opens:
            kept.append(field)
        if depth or opens:
            depth = max(0, depth + sum(map(field.text.count, _OPENING)) - sum(map(field.text.count, _CLOSING)))
    return kept


def _is_conjunction(words: Line, position: int) -> bool:
    """A short word between two links, such as "and" or "und"."""
    field = words[position]
    if not 0 < position < len(words) - 1 or len(field.text.strip(", ")) > 3 or not has_letter(field.text):
        return False
    return not in_link(field) and in_link(words[position - 1]) and in_link(words[position + 1])


def _by_element(words: Line) -> list[Line]:
    """The words by the element that holds them, or nothing where running text stands between the elements."""
    container = common_ancestor(words[0].node, words[-1].index)
    members: list[Line] = []
    end = -1
    for field in words:
        if field.index < end:
            members[-1].append(field)
        elif element := child_holding(container, field):
            members.append([field])
            end = element.end
        else:
            return []
    return members
