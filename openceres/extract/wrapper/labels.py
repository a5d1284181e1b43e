"""Finds the labels of a keyed rule, and where the values of each may stand."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.wrapper.cutting import Value, cut_element, cut_region, region_of
from openceres.extract.wrapper.grid import CELL_TAGS, table_of
from openceres.extract.wrapper.language import Keyed
from openceres.extract.wrapper.paths import Scope, follow, whole_page
from openceres.extract.wrapper.traits import Region
from openceres.extract.wrapper.view import Headings, PageView, ancestor
from openceres.page.strings import label_text

Line = Sequence[_Element | None]


# A label's text and element, where its values stand, and the headers over a column's own.
Labelled = tuple[str, _Element, Region, tuple[str, ...]]


class _Header(NamedTuple):
    label: str
    element: _Element
    above: tuple[str, ...]


class LabelFinder:
    """For one rule on one page, so that the rows of a table share its headers."""

    def __init__(self, rule: Keyed, view: PageView) -> None:
        self._rule, self._view = rule, view
        self._headers: dict[_Element, list[_Header | None]] = {}
        if rule.side == "column":
            self._cells = set(cells := follow(rule.path, whole_page(view)))
            self._over = Headings(view, cells, rule.climb)

    def find(self, scope: Scope) -> Iterator[Labelled]:
        if self._rule.side == "column":
            return self._in_columns(scope)
        elements = follow(self._rule.path, scope)
        return self._below(elements) if self._rule.side == "below" else self._beside(elements)

    def _beside(self, elements: Sequence[_Element]) -> Iterator[Labelled]:
        rule, view = self._rule, self._view
        within: dict[_Element, list[_Element]] = {}
        for element in elements:
            within.setdefault(ancestor(element, rule.climb), []).append(element)
        for outer, own in within.items():
            reading = view.read(outer)
            pieces, parts = reading.pieces, reading.parts
            labels: list[Value] = []
            for element in own:
                if part := parts.get(element):
                    labels += cut_region(rule.label, view, Region(part, pieces[part.start : part.end]))
            for number, label in enumerate(labels):
                root, last = parts[outer], label.pieces[-1]
                if rule.side == "after":
                    start, end = last.index + 1, root.end if label is labels[-1] else labels[number + 1].pieces[0].index
                else:
                    start = labels[number - 1].pieces[-1].index + 1 if number else root.start
                    end = label.pieces[0].index
                if start < end:
                    yield label_text(label.text), label.element, Region(root, pieces[start:end], last), ()

    def _below(self, elements: Sequence[_Element]) -> Iterator[Labelled]:
        for element in elements:
            cell = cell_below(self._view, element)
            if cell is not None and (region := region_of(self._view, cell)):
                for label in cut_element(self._rule.label, self._view, element)[:1]:
                    yield label_text(label.text), label.element, region, ()

    def _in_columns(self, scope: Scope) -> Iterator[Labelled]:
        nearest = None if scope.head is None else self._over.over(scope.head)
        if scope.head is None or nearest is None:
            return
        if (top := ancestor(nearest, 1)) not in self._headers:
            self._headers[top] = self._read_headers(top)
        last = None
        for header, cell in zip(self._headers[top], line_of(self._view, scope.head), strict=False):
            # A cell that spans columns stands under the first of them.
            if header and cell is not None and cell is not last and (region := region_of(self._view, cell)):
                yield header.label, header.element, region, header.above
            last = cell

    def _read_headers(self, top: _Element) -> list[_Header | None]:
        stack = [line_of(self._view, top)]
        if (table := table_of(top)) is not None and top in (grid := self._view.grid(table)).numbers:
            for line in reversed(grid.lines[: grid.numbers[top]]):
                if len(set(line)) < 2 or not any(cell is not None and cell.tag == "th" for cell in line):
                    break
                stack.insert(0, line)
        headers: list[_Header | None] = []
        for column in range(len(stack[-1])):
            cells = (cell for line in stack if column < len(line) and (cell := line[column]) is not None)
            named = [(text, cell) for cell in dict.fromkeys(cells) if (text := self._header_text(cell))]
            headers.append(_Header(*named[-1], tuple(text for text, _ in named[:-1])) if named else None)
        return headers

    def _header_text(self, cell: _Element) -> str:
        values = cut_element(self._rule.label, self._view, cell)
        # A header of marks alone, such as `#`, is no piece of text.
        return label_text(values[0].text) if values else "#" * ((cell.text or "").strip() == "#")


def line_of(view: PageView, row: _Element) -> Line:
    """The element in each column. A row that is not a table's has its children, within any wrappers."""
    if (table := table_of(row)) is not None and row in (grid := view.grid(table)).numbers:
        return grid.lines[grid.numbers[row]]
    while len(row) == 1:
        row = row[0]
    return row[:]


def cell_below(view: PageView, label: _Element) -> _Element | None:
    cell = label if label.tag in CELL_TAGS else next(label.iterancestors(*CELL_TAGS), None)
    if cell is None or (table := table_of(row := ancestor(cell, 1))) is None:
        return None
    grid = view.grid(table)
    if row not in grid.numbers or cell not in (line := grid.lines[grid.numbers[row]]):
        return None
    column, lines = line.index(cell), grid.lines[grid.numbers[row] + 1 :]
    return next((own[column] for own in lines if column < len(own) and own[column] is not cell), None)
