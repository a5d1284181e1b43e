"""All the elements of a sample's pages or rows in arrays, so that a test is tried on all of them at once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from lxml.etree import _Element
from numpy.typing import NDArray

from openceres.extract.induce.marks import Marked, SampleView
from openceres.extract.wrapper.view import FIRST, LAST

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Kind = Literal["tag", "name", "lacks", "nth", "root", "after", "under", "inside", "outside", "when", "unless"]


class Test(NamedTuple):
    """Of the ancestor `level` steps up. The last four kinds are of any ancestor, or of the page."""

    kind: Kind
    level: int
    tag: str
    value: str = ""
    nth: int = 0


class Elements:
    """They go by their number, in the order of the pages. A `route` stands for the tags that lead to an element."""

    def __init__(self, sample: Sequence[Marked]) -> None:
        self.sample = sample
        self.number: dict[_Element, int] = {}
        self.nodes: list[_Element] = []
        self.names: list[list[str]] = []
        self.routes: list[int] = []
        self._named: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._arrays: dict[tuple[str, str], tuple[Numbers, Numbers]] = {}
        self._texts: dict[tuple[Kind, int], str] = {}
        rows, sizes = self._walk()
        # The last row stands for what is above a root, and passes no test.
        table = np.array([*rows, (-1, -1, 0, -1, 0, 0, 0)], np.intp).reshape(-1, 7).T
        self.parent, self.scope, self._nth, self._tag, is_shown, self._is_first, self._is_last = table
        self.is_shown = is_shown.astype(bool)
        self._nth_last = self._nth - np.array([*sizes, 0], np.intp) - 1
        ends = list(range(1, len(rows) + 2))
        for number in reversed(range(len(rows))):
            if (parent := rows[number][0]) >= 0 and ends[number] > ends[parent]:
                ends[parent] = ends[number]
        self._end = np.array(ends, np.intp)

    def _walk(self) -> tuple[list[tuple[int, ...]], list[int]]:
        number, nodes, routes, named = self.number, self.nodes, self.routes, self._named
        rows: list[tuple[int, ...]] = []
        siblings: Counter[tuple[int, object]] = Counter()
        families, known_routes = [], dict[tuple[int, str], int]()
        self._tags: dict[str, int] = {}
        for scope, marked in enumerate(self.sample):
            view = marked.view
            for root in marked.scope.roots:
                siblings[~scope, None] += root in number
                for element in () if root in number else root.iter("*"):
                    tag, own = str(element.tag), len(nodes)
                    parent = -1 if element is root else number[element.getparent()]  # type: ignore[index]
                    families.append(family := (~scope, None) if element is root else (parent, tag))
                    siblings[family] += 1
                    number[element] = own
                    nodes.append(element)
                    routes.append(known_routes.setdefault((routes[parent] if parent >= 0 else -1, tag), own))
                    self.names.append(names := view.names_of(element))
                    for name in names:
                        named[tag, name].append(own)
                    edges = element.getprevious() is None, element.getnext() is None
                    tag_number = self._tags.setdefault(tag, len(self._tags))
                    rows.append((parent, scope, siblings[family], tag_number, element in view.parts, *edges))
        return rows, [siblings[family] for family in families]

    def view_of(self, number: int) -> SampleView:
        return self.sample[int(self.scope[number])].view

    def tagged(self, tag: str) -> Numbers:
        return np.flatnonzero(self._tag == self._tags[tag])

    def lineage(self, number: int) -> list[int]:
        line = [number]
        while self.parent[line[-1]] >= 0:
            line.append(int(self.parent[line[-1]]))
        return line

    def positions(self, number: int) -> tuple[int, int]:
        return int(self._nth[number]), int(self._nth_last[number])

    def scopes_with(self, tag: str, name: str) -> Numbers:
        return np.unique(self.scope[self._holders(tag, name)[0]])

    def named(self) -> Sequence[tuple[str, str]]:
        """Each tag with each of its names, and with none."""
        return [*self._named, *((tag, "") for tag in self._tags)]

    def text(self, kind: Kind, number: int) -> str:
        if (kind, number) not in self._texts:
            view = self.view_of(number)
            read = view.text_before if kind == "after" else view.heading_before
            self._texts[kind, number] = read(self.nodes[number]) if number >= 0 else ""
        return self._texts[kind, number]

    def passes(self, test: Test, numbers: Numbers) -> Mask:
        kind = test.kind
        if kind in ("when", "unless"):
            return np.isin(self.scope[numbers], self.scopes_with(test.tag, test.value), invert=kind == "unless")
        if kind in ("inside", "outside"):
            starts, reach = self._holders(test.tag, test.value)
            before = np.searchsorted(starts, numbers) - 1
            is_inside: Mask = (before >= 0) & (reach[before] > numbers)
            return is_inside if kind == "inside" else ~is_inside
        for _ in range(test.level):
            numbers = self.parent[numbers]
        has_tag: Mask = self._tag[numbers] == self._tags[test.tag]
        if kind in ("name", "lacks"):
            return has_tag & (self._has(test, numbers) if kind == "name" else ~self._has(test, numbers))
        if kind == "nth":
            has_tag &= (self._nth if test.nth > 0 else self._nth_last)[numbers] == test.nth
        if kind in ("after", "under"):
            has_tag[has_tag] = [self.text(kind, number) == test.value for number in numbers[has_tag].tolist()]
        return has_tag & (self.parent[numbers] < 0) if kind == "root" else has_tag

    def _has(self, test: Test, numbers: Numbers) -> Mask:
        if test.value in (FIRST, LAST):
            return (self._is_first if test.value == FIRST else self._is_last)[numbers].astype(bool)
        starts, _ = self._holders(test.tag, test.value)
        if not len(starts):
            return np.zeros(len(numbers), bool)
        found: Mask = starts[np.searchsorted(starts, numbers) % len(starts)] == numbers
        return found

    def _holders(self, tag: str, name: str) -> tuple[Numbers, Numbers]:
        """The elements with this tag and any such name, and how far those up to each reach."""
        if (tag, name) not in self._arrays:
            starts = np.array(self._named.get((tag, name), ()), np.intp) if name else self.tagged(tag)
            self._arrays[tag, name] = starts, np.maximum.accumulate(self._end[starts])
        return self._arrays[tag, name]
