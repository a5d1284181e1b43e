"""Finds the elements at which marked rows begin."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.induce.elements import Elements
from openceres.extract.induce.marks import Mark, MarkedRow

# A row with more wrappers than this around its cells is more likely a part of the page.
_MOST_WRAPPERS = 8


class Head(NamedTuple):
    """The row goes on over so many `siblings`."""

    element: _Element
    siblings: int


def find_heads(elements: Elements, rows: Sequence[Sequence[MarkedRow]]) -> dict[MarkedRow, Head]:
    """`rows` are grouped by their page. A row of few cells, or one on its own, begins where most of its like do."""
    options = {row: own for group in rows for row, own in _options(group)}
    options = {row: kept for row, own in options.items() if (kept := [h for h in own if h.element in elements.number])}

    def route(head: Head) -> tuple[object, ...]:
        """Only the nearest tags, as a reply stands deeper than the comment that it answers."""
        return bool(head.siblings), *(own.tag for own in islice((head.element, *head.element.iterancestors()), 3))

    possible = Counter(route(head) for own in options.values() for head in own)
    crowded = {row for group in rows for row in group if len(group) > 1}
    outermost = Counter(route(own[-1]) for row, own in options.items() if row in crowded and len(own) <= _MOST_WRAPPERS)
    return {
        row: max(
            own,
            key=lambda head: (
                possible[route(head)],
                head.element.tag == "tr",
                outermost[route(head)],
                not head.siblings,
            ),
        )
        for row, own in options.items()
    }


def _options(rows: Sequence[MarkedRow]) -> Iterator[tuple[MarkedRow, list[Head]]]:
    """For each row, from the innermost outwards, the elements that hold its cells and no other row's."""
    cells = {row: {end for mark in row.all_marks() for end in _ends(mark)} for row in rows}
    uses = Counter(cell for own in cells.values() for cell in own)
    lineages, holders = {}, Counter[_Element]()
    for row, own in cells.items():
        # A cell that spans rows says nothing of where each begins.
        unshared = [cell for cell in own if uses[cell] == 1] or own
        lineages[row] = [[element, *element.iterancestors()][::-1] for element, _ in unshared]
        holders.update({outer for line in lineages[row] for outer in line})
        holders.update({outer for header in _headers(row) for outer in (header, *header.iterancestors())})
    for row, lines in lineages.items():
        if not lines:
            continue
        shared = [step[0] for step in zip(*lines, strict=False) if len(set(step)) == 1]
        whole = [Head(own, 0) for own in reversed(shared) if holders[own] == 1 and own.tag not in ("html", "body")]
        is_loose = any(len(line) == len(shared) for line in lines)
        yield row, [head for head in _spanning(shared, lines) if head.siblings or is_loose or not whole] + whole


def _headers(row: MarkedRow) -> list[_Element]:
    """Several labels that all come before the first cell head its columns, and are no part of the row."""
    labels = {mark.label[0] for mark in row.marks if mark.label}
    start = min((mark.pieces[0].index for mark in row.marks if mark.pieces), default=0)
    are_headers = len(labels) > 1 and all(label.index < start for label in labels)
    return [label.part.element for label in labels] if are_headers else []


def _ends(mark: Mark) -> list[tuple[_Element, int]]:
    """Where a cell begins and ends. The element around all of a loose text may hold other rows too."""
    return [(piece.part.element, piece.index) for piece in (*mark.pieces[:1], *mark.pieces[-1:])] or [
        (mark.element, -1)
    ]


def _spanning(shared: Sequence[_Element], lines: Sequence[Sequence[_Element]]) -> list[Head]:
    positions = [shared[-1].index(line[len(shared)]) for line in lines if len(line) > len(shared)]
    return [Head(shared[-1][min(positions)], max(positions) - min(positions))] if positions else []
