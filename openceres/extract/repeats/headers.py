"""The header of a table that is built of other elements than a table's."""

import re
from collections.abc import Mapping, Sequence

from openceres.extract.repeats.cells import Row, shown_pieces
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.strings import has_digit, may_be_label, trim

_MARK = re.compile(r"head|hdr", re.IGNORECASE)
_LONGEST = 30

Children = Mapping[Part | None, Sequence[Part]]


def under_header(pieces: Sequence[Piece], children: Children, rows: list[Row]) -> list[Row]:
    """Labels the cells by the line above them, if that has a short text for each of a row's elements."""
    first = rows[0].parts[0]
    before = (part for part in pieces[first.start - 1].part.lineage() if part.end == first.start and first.start)
    for head, body in (*((part, rows) for part in before), (first, rows[1:])):
        head, frames = _frame(head, children), [_frame(row.parts[0], children) for row in body]
        if not body or len(head.element) < 2 or any(len(frame.element) != len(head.element) for frame in frames):
            continue
        names = {head.element.index(part.element): (_text(pieces, part), part) for part in children.get(head, ())}
        if _is_header(head, [text for text, _ in names.values()], body, is_a_row=body is not rows):
            for row, frame in zip(body, frames, strict=True):
                _label(row, frame, names)
            return body
    return rows


def _frame(part: Part, children: Children) -> Part:
    while len(part.element) == 1 and len(inner := children.get(part, ())) == 1:
        part = inner[0]
    return part


def _text(pieces: Sequence[Piece], part: Part) -> str:
    shown = [piece for piece in shown_pieces(pieces[part.start : part.end], part) if not piece.described]
    return trim(join_pieces(shown)) if shown else ""


def _is_header(head: Part, texts: Sequence[str], rows: Sequence[Row], is_a_row: bool) -> bool:
    texts = [text for text in texts if text]
    if len(set(texts)) < max(2, len(texts), len(head.element) - 2):
        return False
    if any(len(text) > _LONGEST or has_digit(text) for text in texts) or sum(map(may_be_label, texts)) < 2:
        return False
    marks = f"{head.classes} {head.parent.classes if head.parent else ''} {head.element[-1].get('role')}"
    is_marked = bool(_MARK.search(marks)) and head.classes != rows[0].parts[0].classes
    over_figures = len(rows) > 1 and all(any(has_digit(cell.text[:2]) for cell in row.cells) for row in rows)
    is_pictured = any(row.parts[0].element.find(".//img") is not None for row in rows[:1])
    has_no_links = head.element.find(".//a") is None
    if len(texts) == 2:
        return is_marked and over_figures and has_no_links and not is_pictured
    return (is_marked and not is_a_row and has_no_links) or (over_figures and (is_marked or has_no_links))


def _label(row: Row, frame: Part, names: Mapping[int, tuple[str, Part]]) -> None:
    for cell in row.cells:
        column = next((part for part in cell.part.lineage() if part.parent is frame), None)
        name = names.get(frame.element.index(column.element)) if column else None
        if name and name[0] and not cell.label and not cell.is_picture:
            cell.label, cell.label_part = name
