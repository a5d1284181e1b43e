"""A table with its spans filled in."""

from collections.abc import Iterator

from lxml.etree import _Element

CELL_TAGS = ("th", "td")
_MOST_COLUMNS = 200


class Grid:
    """`lines` have, for each row, the cell that fills each column."""

    def __init__(self, table: _Element) -> None:
        self.lines: list[list[_Element | None]] = []
        self.numbers: dict[_Element, int] = {}
        carried: dict[int, tuple[_Element, int]] = {}
        section = None
        for row in own_rows(table):
            if row.getparent() is not section:
                section, carried = row.getparent(), {}
            squares = {column: cell for column, (cell, _) in carried.items()}
            carried = {column: (cell, left - 1) for column, (cell, left) in carried.items() if left > 1}
            column = 0
            for cell in row.iterchildren(*CELL_TAGS):
                across, down = (span_of(cell, "colspan"), span_of(cell, "rowspan")) if cell.keys() else (1, 1)
                for _ in range(min(across, _MOST_COLUMNS - column)):
                    while column in squares:
                        column += 1
                    squares[column] = cell
                    if down > 1:
                        carried[column] = cell, down - 1
            self.numbers[row] = len(self.lines)
            self.lines.append([squares.get(column) for column in range(max(squares, default=-1) + 1)])


def table_of(row: _Element) -> _Element | None:
    return next(row.iterancestors("table"), None) if row.tag in ("tr", "thead") else None


def span_of(cell: _Element, attribute: str) -> int:
    given = cell.get(attribute, "")
    return max(int(given), 1) if given.isdecimal() and len(given) < 4 else 1


def own_rows(table: _Element) -> Iterator[_Element]:
    for child in table:
        if child.tag == "tr":
            yield child
        elif child.tag in ("thead", "tbody", "tfoot", "form"):
            # A browser supplies the row that cells are missing.
            yield from [child] if len(child) and child[0].tag in CELL_TAGS else ()
            yield from child.iterchildren("tr")
