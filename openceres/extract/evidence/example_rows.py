"""Finds an example row on its page, marks the rows like it on the sample, and induces their rules."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.evidence.candidates import Candidates, position_of
from openceres.extract.evidence.groups import TaughtGroup
from openceres.extract.evidence.shown import ShownPage
from openceres.extract.induce.cuts import Example, learn_cut
from openceres.extract.induce.inducer import induce_rules
from openceres.extract.induce.locating import Locator, Run, holder_of
from openceres.extract.induce.marks import Mark, Marked, MarkedRow, SampleView
from openceres.extract.wrapper.cutting import cut_element, region_of
from openceres.extract.wrapper.language import Cut, Field, Path, Predicate, Rows
from openceres.extract.wrapper.paths import follow, whole_page

_MOST_WRAPPERS = 3
_STUDIED_PAGES = 12


class _Cell(NamedTuple):
    """`way` is an XPath from the row."""

    name: str
    way: str
    cut: Cut


def learn_group(sample: Sequence[ShownPage], cells: Mapping[str, str]) -> TaughtGroup:
    """The sample's first page shows the `cells`. The group has no rules where they are not in one row."""
    view = sample[0].view
    if not (runs := _nearest_mentions(view, cells)):
        return TaughtGroup()
    row = _row_of(holder_of(sorted((piece for run in runs.values() for piece in run), key=lambda p: p.index)).element)
    if (frame := row.getparent()) is None or row.tag in ("body", "main"):
        return TaughtGroup()
    shape = [_cell(view, row, name, cells[name], run) for name, run in runs.items()]
    paths = Candidates(sample).paths_to(frame)
    path = next(own for own in paths if follow(own, whole_page(view)) == [frame])
    marked = [_marked(page.view, path, str(row.tag), shape) for page in sample[:_STUDIED_PAGES]]
    return TaughtGroup([_in_order(rule, list(cells)) for rule in induce_rules(marked) if isinstance(rule, Rows)])


def _in_order(rows: Rows, names: Sequence[str]) -> Rows:
    """That of the example, whose first cell names a record."""
    fields = (rule for rule in rows.rules if isinstance(rule, Field))
    return replace(rows, rules=tuple(sorted(fields, key=lambda field: names.index(field.predicate.name))))


def _nearest_mentions(view: SampleView, cells: Mapping[str, str]) -> dict[str, Run]:
    """One for each cell, as close together as they come. A whole text goes before a part of one."""
    locator = Locator(view)
    mentions = {name: list(locator.mentions(text)) for name, text in cells.items()}
    best: tuple[tuple[int, ...], dict[str, Run]] | None = None
    for anchor, _ in min(mentions.values(), key=len):
        for part in holder_of(anchor).lineage():
            if runs := _within(mentions, part.start, part.end):
                parts = sum((run, False) in mentions[name] for name, run in runs.items())
                if not best or (parts, part.end - part.start) < best[0]:
                    best = (parts, part.end - part.start), runs
                break
    return best[1] if best else {}


def _within(mentions: Mapping[str, Sequence[tuple[Run, bool]]], start: int, end: int) -> dict[str, Run]:
    """Two cells with the same text take two mentions of it, where there are two."""
    runs: dict[str, Run] = {}
    for name, own in mentions.items():
        inside = [(run, is_whole) for run, is_whole in own if start <= run[0].index and run[-1].index < end]
        if not inside:
            return {}
        runs[name] = min(inside, key=lambda mention: (not mention[1], mention[0] in runs.values()))[0]
    return runs


def _row_of(holder: _Element) -> _Element:
    """The nearest element around the cells that has a sibling like it. A row may also be the only one of its page."""
    for element in [holder, *holder.iterancestors()][: _MOST_WRAPPERS + 1]:
        parent = element.getparent()
        alike = [own for own in (() if parent is None else parent) if _looks(own) == _looks(element)]
        if element.tag in ("tr", "li") or len(alike) > 1:
            return element
    return holder


def _looks(element: _Element) -> tuple[object, ...]:
    return element.tag, element.get("class", "").split()[:1], [own.tag for own in element[:1]]


def _cell(view: SampleView, row: _Element, name: str, text: str, run: Run) -> _Cell:
    holder = holder_of(run).element
    line = [holder, *holder.iterancestors()]
    line = line[: line.index(row)]
    # Another row's cell may lack the link or the emphasis that this one has.
    while len(line) > 1 and view.parts[line[1]].end - view.parts[line[1]].start == len(run):
        line.pop(0)
    element, steps = line[0] if line else row, (f"{own.tag!s}[{position_of(own)}]" for own in reversed(line))
    region = region_of(view, element)
    assert region
    cutting = learn_cut([Example(view, region, [Mark(Predicate(name), text, holder, run)])])
    return _Cell(name, "/".join([".", *steps]), cutting.cut)


def _marked(view: SampleView, frames: Path, tag: str, shape: Sequence[_Cell]) -> Marked:
    elements = (row for frame in follow(frames, whole_page(view)) for row in frame.iterchildren(tag))
    rows = (MarkedRow("record", marks=list(_marks(view, row, shape))) for row in elements)
    return Marked(view, whole_page(view), rows=[row for row in rows if 2 * len(row.marks) > len(shape)])


def _marks(view: SampleView, row: _Element, shape: Sequence[_Cell]) -> Iterator[Mark]:
    for name, way, cut in shape:
        for element in row.findall(way):
            for value in cut_element(cut, view, element)[:1]:
                yield Mark(Predicate(name, "taught"), value.text, value.element, value.pieces)
