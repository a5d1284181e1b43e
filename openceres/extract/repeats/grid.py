"""A table as a grid: its spans filled in, and each cell under its headers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.repeats.cells import Cell, Row, shown_pieces
from openceres.extract.repeats.cues import roles_of
from openceres.extract.wrapper.grid import Grid as Squares
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.strings import digit_share, has_digit, label_text, may_be_label, trim

_HEADER_CLASS = re.compile(r"head|hdr|title|label", re.IGNORECASE)


class Entry(NamedTuple):
    """What fills a square of the grid. An empty cell has no part."""

    element: _Element
    part: Part | None
    text: str
    pieces: Sequence[Piece]


class Header(NamedTuple):
    key: str
    text: str
    part: Part | None
    above: tuple[str, ...]


class Grid(NamedTuple):
    """The rows under one header. `caption` is what spans the table above it."""

    headers: list[Header]
    rows: list[Row]
    caption: str


def read_grids(pieces: Sequence[Piece], table: Part, parts: Mapping[_Element, Part]) -> list[Grid]:
    """None for a table with no header. `parts` has those of the table's rows and cells."""
    lines = [line for line in _lines(pieces, table, parts) if line[0] in parts and any(e.text for e in line[1])]
    width = max((len(entries) for _, entries in lines), default=0)
    caption = next((parts[own] for own in table.element.iterchildren("caption") if own in parts), None)
    title = _entry_text(pieces[caption.start : caption.end], table)[0] if caption else ""
    grids: list[Grid] = []
    stack: list[list[Entry]] = []
    group = ""
    spanning = {at for at, (_, entries) in enumerate(lines) if width > 1 and _spans_table(entries, width)}
    # A line across the table heads the rows below it, unless nearly every row has one after it, the last included.
    runs_on = len(lines) - 1 in spanning and len(spanning) >= max(2, 0.4 * len(lines))
    for at, (element, entries) in enumerate(lines):
        if runs_on and at in spanning and at - 1 not in spanning and grids and grids[-1].rows and not stack:
            _extend(grids[-1].rows[-1], parts[element], next(entry for entry in entries if entry.text))
        elif at in spanning:
            text = next(entry.text for entry in entries if entry.text)
            title, group = (title, text) if grids or stack else (title or text, "")
        elif _is_header(element, entries) or (not grids and not stack and _looks_like_header(entries, lines[at + 1 :])):
            stack.append(entries)
        elif grids or stack:
            if stack and not (grids and _repeats(stack[-1], grids[-1].headers)):
                grids.append(Grid(_headers(stack), [], title))
            stack = []
            row = parts[element]
            cells = _cells(entries, grids[-1].headers)
            if [cell.text for cell in cells] != [cell.label for cell in cells]:
                grids[-1].rows.append(Row([row], row.start, row.end, cells, group if may_be_label(group) else ""))
        elif at > 1:
            break
    return [grid for grid in grids if len(grid.rows) * len(grid.headers) > 1]


def _extend(row: Row, line: Part, entry: Entry) -> None:
    row.parts.append(line)
    row.end = line.end
    if entry.part:
        row.cells.append(Cell("below", entry.text, entry.part, entry.pieces, row_depth=entry.part.depth))


def _lines(
    pieces: Sequence[Piece], table: Part, parts: Mapping[_Element, Part]
) -> Iterator[tuple[_Element, list[Entry]]]:
    grid, entries = Squares(table.element), dict[_Element, Entry]()
    for row, line in zip(grid.numbers, grid.lines, strict=True):
        for cell in line:
            if cell is not None and cell not in entries:
                part = parts.get(cell)
                text, shown = _entry_text(pieces[part.start : part.end], parts.get(row, table)) if part else ("", ())
                entries[cell] = Entry(cell, part, text, shown)
        yield row, [Entry(row, None, "", ()) if cell is None else entries[cell] for cell in line]


def _entry_text(pieces: Sequence[Piece], within: Part) -> tuple[str, Sequence[Piece]]:
    """A picture stands for the cell only where it has no text."""
    if len(pieces) > 1 or (pieces and pieces[0].part.style):
        shown = shown_pieces(pieces, within)
        pieces = [piece for piece in shown if not piece.described] or shown
    return (trim(join_pieces(pieces)), pieces) if pieces else ("", ())


def _spans_table(entries: Sequence[Entry], width: int) -> bool:
    filled = [entry.element for entry in entries if entry.text]
    return len(set(filled)) == 1 and (len(entries) == 1 or (len(filled) > 1 and len(filled) >= width - 1))


def _is_header(row: _Element, entries: Sequence[Entry]) -> bool:
    parent = row.getparent()
    if row.tag == "thead" or (parent is not None and parent.tag == "thead" and len(parent) < 6):
        return True
    own = [entry.element for entry in entries if entry.element is not row]
    marked = sum(element.tag == "th" for element in own)
    return marked >= max(2, len(own) - 1) and all(entry.element.tag == "th" for entry in entries if entry.text)


def _looks_like_header(entries: Sequence[Entry], below: Sequence[tuple[_Element, list[Entry]]]) -> bool:
    """A first row of plain cells, set off by its style or by the figures under its words."""
    filled = [entry for entry in entries if entry.text]
    if len(filled) < max(2, len(entries) - 2) or not below or any(entry.pieces[-1].has_colon for entry in filled):
        return False
    if not all(len(entry.text) < 40 for entry in filled) or 2 * sum(_is_worded(e.text) for e in filled) < len(filled):
        return False
    sample = [line for _, line in below[:8] if len(line) == len(entries)]
    if all(map(_is_stressed, filled)) and sample and not all(_is_stressed(entry) for entry in sample[0] if entry.text):
        return True
    if len(entries) < 3 or len(sample) < 2 or any(entry.text[0].isdigit() for entry in filled):
        return False
    return any(
        entry.text and not has_digit(entry.text) and all(has_digit(line[column].text) for line in sample)
        for column, entry in enumerate(entries)
    )


def _is_worded(text: str) -> bool:
    return may_be_label(text) and digit_share(text) < 0.3


def _is_stressed(entry: Entry) -> bool:
    depth = entry.part.depth - 1 if entry.part else 0
    return any(
        part.tag in ("b", "strong", "th") or _HEADER_CLASS.search(part.classes)
        for part in entry.pieces[0].part.lineage()
        if part.depth >= depth
    )


def _repeats(entries: Sequence[Entry], headers: Sequence[Header]) -> bool:
    return list(map(_header_text, entries)) == [header.text for header in headers]


def _header_text(entry: Entry) -> str:
    """Without the menu or the tooltip that a header may carry, and without a copy for another size of screen."""
    depth = entry.part.depth if entry.part else 0
    own = {
        piece.text: piece
        for piece in entry.pieces
        if not any("overlay" in roles_of(part) for part in piece.part.lineage() if part.depth > depth)
    }
    if not entry.pieces and entry.element.tag == "th" and (entry.element.text or "").strip() == "#":
        return "#"
    is_whole = len(own) in (0, len(entry.pieces))
    return label_text(entry.text if is_whole else join_pieces(list(own.values())))


def _headers(stack: Sequence[Sequence[Entry]]) -> list[Header]:
    headers: list[Header] = []
    seen: Counter[str] = Counter()
    for column in range(max(map(len, stack))):
        over = {line[column].element: line[column] for line in stack if column < len(line)}.values()
        named = [(text, entry.part) for entry in over if (text := _header_text(entry))]
        text, part = named[-1] if named else ("", None)
        key = " / ".join(text for text, _ in named) or f"column {column + 1}"
        seen[key] += 1
        above = tuple(text for text, _ in named[:-1])
        headers.append(Header(key if seen[key] == 1 else f"{key}#{seen[key]}", text, part, above))
    return headers


def _cells(entries: Sequence[Entry], headers: Sequence[Header]) -> list[Cell]:
    """A cell that spans columns stands under the first of them."""
    cells: list[Cell] = []
    for entry, header in zip(entries, headers, strict=False):
        if entry.text and entry.part and not (cells and cells[-1].part is entry.part):
            named = header.text, header.part, header.above
            cells.append(Cell(header.key, entry.text, entry.part, entry.pieces, *named, row_depth=entry.part.depth))
    return cells
