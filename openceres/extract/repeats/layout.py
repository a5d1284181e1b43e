"""Where a site's repeated rows stand, as data, and how to read them from a page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lxml.etree import _Element

from openceres.extract.repeats.cells import CellReader, Row, class_names
from openceres.extract.repeats.grid import read_grids
from openceres.extract.repeats.headers import under_header
from openceres.page.reader import PageText, Part

TABLE = "table"
LOOSE_TEXT = "#text"

_TABLE_TAGS = frozenset({"thead", "tr", "td", "th", "caption"})


@dataclass(slots=True, eq=False)
class Block:
    """The rows of one list or table. A table has its columns' keys in `header`."""

    container: Part
    rows: list[Row]
    header: tuple[str, ...] = ()
    caption: str = ""

    @property
    def start(self) -> int:
        return self.container.start if self.header else self.rows[0].start


class PageParts:
    """A page's parts, looked up by place and by parent."""

    def __init__(self, text: PageText) -> None:
        self.pieces, self.parts = text

    @cached_property
    def at(self) -> dict[str, list[Part]]:
        found = defaultdict(list)
        for part in self.parts:
            found[part.place].append(part)
        return dict(found)

    @cached_property
    def children(self) -> dict[Part | None, list[Part]]:
        found = defaultdict(list)
        for part in self.parts:
            found[part.parent].append(part)
        return dict(found)

    @cached_property
    def in_tables(self) -> dict[_Element, Part]:
        return {part.element: part for part in self.parts if part.tag in _TABLE_TAGS}


@dataclass(frozen=True)
class Layout:
    """The children with this tag and these classes of the elements at `places`, or the tables at `places`.

    A row goes on over the siblings in `followers`, as a `dt` does over its `dd`. It has at least half of the columns in
    `core`. `marks`, `labels` and `captions` are those of a `CellReader`.
    """

    places: Sequence[str]
    tag: str
    classes: Sequence[str] = ()
    followers: Sequence[str] = ()
    marks: Sequence[str] = ()
    labels: Sequence[str] = ()
    captions: Sequence[str] = ()
    core: Sequence[str] = ()

    @cached_property
    def reader(self) -> CellReader:
        return CellReader(self.marks, self.labels, self.captions)

    def blocks(self, page: PageParts) -> list[Block]:
        containers = sorted((part for place in self.places for part in page.at.get(place, ())), key=lambda p: p.start)
        if self.tag == TABLE:
            return [
                Block(table, grid.rows, tuple(header.key for header in grid.headers), grid.caption)
                for table in containers
                for grid in read_grids(page.pieces, table, page.in_tables)
            ]
        blocks = []
        for container in containers:
            rows = list(self.bare_rows(container, page.children.get(container, ())))
            for row in rows:
                row.cells = self.reader.cells(page.pieces, row)
            if rows := [row for row in rows if self.fits(row)]:
                rows = rows if self.followers else under_header(page.pieces, page.children, rows)
                blocks.append(Block(container, rows))
        return blocks

    def fits(self, row: Row) -> bool:
        keys = {cell.key for cell in row.cells}
        return bool(keys) and 2 * len(keys.intersection(self.core)) >= len(self.core)

    def bare_rows(self, container: Part, children: Sequence[Part]) -> Iterator[Row]:
        """Without their cells."""
        row, is_open = None, False
        for child in children:
            if row and is_open and LOOSE_TEXT in self.followers:
                row.end = child.start
            if child.tag == self.tag and class_names(child.classes).issuperset(self.classes):
                if row:
                    yield row
                row, is_open = Row([child], child.start, child.end), True
            elif row and is_open and (is_open := kind_of(child) in self.followers):
                row.parts.append(child)
                row.end = child.end
        if row:
            row.end = container.end if is_open and LOOSE_TEXT in self.followers else row.end
            yield row


def kind_of(part: Part) -> str:
    return ".".join([part.tag, *sorted(class_names(part.classes))[:1]])
