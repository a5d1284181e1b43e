"""Finds everything that a site's sample repeats: runs of siblings that are built alike, and tables with a header."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeVar
from zlib import crc32

from openceres.extract.repeats.cells import Cell, CellReader, Row, class_names
from openceres.extract.repeats.labels import colon_labels, find_captions, plain_labels
from openceres.extract.repeats.layout import LOOSE_TEXT, TABLE, Block, Layout, PageParts, kind_of
from openceres.page.reader import Part

_SHAPE_BITS = 1024
_ALIKE = 0.4
_MOST_KINDS = 12
_LONGEST_ROW = 400
_MENUS = frozenset({"nav", "footer", "select", "button", "pre", "code"})
_STUDIED_ROWS, _STUDIED_PAGES = 120, 24
_Any = TypeVar("_Any")


@dataclass(eq=False)
class Repeat:
    """A layout, and what it reads on each of the sample's pages that has it, or only under one `heading`."""

    layout: Layout
    blocks: dict[int, list[Block]]
    heading: str = ""

    @cached_property
    def rows(self) -> list[Row]:
        return [row for blocks in self.blocks.values() for block in blocks for row in block.rows]

    @cached_property
    def studied(self) -> list[Row]:
        return _spread(self.rows)

    @cached_property
    def columns(self) -> dict[str, list[Cell]]:
        columns = defaultdict(list)
        for row in self.studied:
            for cell in row.cells:
                columns[cell.key].append(cell)
        return dict(columns)

    @property
    def header(self) -> tuple[str, ...]:
        return next(iter(self.blocks.values()))[0].header

    def covered(self) -> set[tuple[int, int]]:
        """The page and index of each of its pieces."""
        rows = ((page, row) for page, blocks in self.blocks.items() for block in blocks for row in block.rows)
        return {(page, index) for page, row in rows for index in range(row.start, row.end)}


@dataclass(eq=False)
class _Run:
    page: int
    members: list[Part]
    shape: int
    followers: frozenset[str] = frozenset()


def find_repeats(pages: Sequence[PageParts]) -> list[Repeat]:
    """They may overlap, as the rows of a grid do the cards in them."""
    tables = _tables(pages)
    gridded = {block.container for repeat in tables for blocks in repeat.blocks.values() for block in blocks}
    runs = [run for number, page in enumerate(pages) for run in _runs(number, page, gridded)]
    found = (_repeat(family, pages) for family in _families(runs) if not _is_constant(family, pages))
    return tables + [repeat for repeat in found if repeat]


def _tables(pages: Sequence[PageParts]) -> list[Repeat]:
    found: dict[tuple[str, tuple[str, ...]], dict[int, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for number, page in enumerate(pages):
        places = sorted({part.place for part in page.parts if part.tag == TABLE})
        for block in Layout(places, TABLE).blocks(page):
            found[block.container.place, block.header][number].append(block)
    return [Repeat(Layout([place], TABLE), dict(blocks)) for (place, _), blocks in found.items()]


def _runs(number: int, page: PageParts, gridded: set[Part]) -> Iterator[_Run]:
    shapes: dict[Part | None, int] = defaultdict(int)
    for part in reversed(page.parts):
        shapes[part] |= _bits(part.tag, part.classes)
        shapes[part.parent] |= shapes[part] | _bits(f"{part.parent.tag if part.parent else ''}>{part.tag}", "")
    skipped: set[Part | None] = set()
    for parent in page.parts:
        children = page.children.get(parent, ())
        if parent.tag in _MENUS or parent.parent in skipped:
            skipped.add(parent)
        elif len(children) > 1 and parent.tag != "tr" and parent not in gridded and parent.parent not in gridded:
            for members in _alike(children, shapes):
                shape = _usual([shapes[member] for member in members[:9]])
                if _is_rich(members):
                    yield _Run(number, members, shape)
                if followers := _followers(members, children):
                    yield _Run(number, members, shape, followers)


def _alike(children: Sequence[Part], shapes: dict[Part | None, int]) -> Iterator[list[Part]]:
    kinds: dict[str, list[list[Part]]] = defaultdict(list)
    for child in children:
        if child.end - child.start > _LONGEST_ROW:
            continue
        known = kinds[child.tag]
        for kind in known[-_MOST_KINDS:]:
            # One class attribute is enough, as a card may lack most of what its neighbour has.
            least = _ALIKE / 2 if child.classes and child.classes == kind[0].classes else _ALIKE
            if max(_similarity(shapes[child], shapes[other]) for other in (kind[0], kind[-1])) >= least:
                kind.append(child)
                break
        else:
            known.append([child])
    return (kind for known in kinds.values() for kind in known if len(kind) > 1)


def _is_rich(members: Sequence[Part]) -> bool:
    """Single texts are a menu or the values of one label, unless each comes with a picture."""
    several = sum(part.end - part.start > 1 for part in members)
    return 2 * several >= len(members) or all(part.element.find(".//img") is not None for part in members[:3])


def _followers(members: Sequence[Part], children: Sequence[Part]) -> frozenset[str]:
    """What stands between the members, where most of them are followed alike and nothing of that precedes them."""
    position = {child: at for at, child in enumerate(children)}
    gaps = [(children[position[one] + 1 : position[other]], other.start - one.end) for one, other in pairwise(members)]
    if sum(0 < pieces <= _LONGEST_ROW for _, pieces in gaps) < 0.8 * len(gaps):
        return frozenset()
    kinds: Counter[str] = Counter()
    for between, pieces in gaps:
        kinds.update({kind_of(part) for part in between})
        kinds[LOOSE_TEXT] += pieces > sum(part.end - part.start for part in between)
    usual = {kind for kind, count in kinds.items() if count >= 0.8 * len(gaps)}
    first, last = position[members[0]], position[members[-1]]
    after = {kind_of(part) for part in children[last + 1 : last + 4]} | {LOOSE_TEXT}
    if not usual & after or (first and kind_of(children[first - 1]) in usual and not usual <= after):
        return frozenset()
    return frozenset(kind for kind, count in kinds.items() if count >= max(1, 0.1 * len(gaps)))


def _families(runs: Iterable[_Run]) -> Iterator[list[_Run]]:
    """The runs that one template made, on any page and in any row of a grid."""
    by_path: dict[tuple[object, ...], list[list[_Run]]] = defaultdict(list)
    for run in runs:
        known = by_path[bool(run.followers), *(part.tag for part in run.members[0].lineage())]
        family = next((family for family in known if _are_related(run, family[0])), None)
        if family is None:
            known.append([run])
        else:
            family.append(run)
    return (family for known in by_path.values() for family in known)


def _are_related(run: _Run, other: _Run) -> bool:
    if _similarity(run.shape, other.shape) < _ALIKE:
        return False
    for ours, theirs in zip(run.members[0].lineage(), other.members[0].lineage(), strict=True):
        if ours.place == theirs.place:
            break
        names = class_names(ours.classes), class_names(theirs.classes)
        if ours is not run.members[0] and 2 * len(names[0] & names[1]) < max(min(map(len, names)), any(names)):
            return False
    return True


def _is_constant(family: Sequence[_Run], pages: Sequence[PageParts]) -> bool:
    """Most repeats are menus that every page has word for word. They are not worth describing."""
    texts: dict[int, list[str]] = defaultdict(list)
    for run in family:
        texts[run.page] += [piece.text for piece in pages[run.page].pieces[run.members[0].start : run.members[-1].end]]
    return len(texts) > 2 and len(set(map(tuple, texts.values()))) == 1


def _repeat(family: Sequence[_Run], pages: Sequence[PageParts]) -> Repeat | None:
    members = [member for run in family for member in run.members]
    layout = Layout(
        places=sorted({member.parent.place for member in members if member.parent}),
        tag=members[0].tag,
        classes=sorted(frozenset.intersection(*(class_names(member.classes) for member in members))),
        followers=sorted(frozenset().union(*(run.followers for run in family))),
    )
    known = set(members)
    rows = _spread(
        [
            (pages[number], row)
            for number, parent in dict.fromkeys((run.page, run.members[0].parent) for run in family)
            for row in (layout.bare_rows(parent, pages[number].children[parent]) if parent else ())
            if row.parts[0] in known
        ]
    )
    layout = replace(layout, marks=_marks(rows), labels=colon_labels(rows))
    read = _read(layout.reader, rows)
    labels = set(plain_labels(read))
    if labels | (captions := set(find_captions(read, labels))):
        layout = replace(layout, labels=sorted({*layout.labels, *labels}), captions=sorted(captions))
        read = _read(layout.reader, rows)
    keys = Counter(cell.key for cells in read for cell in cells if not cell.is_picture)
    layout = replace(layout, core=sorted(key for key, count in keys.items() if count >= 0.7 * len(rows)))
    holding = [number for number, page in enumerate(pages) if not page.at.keys().isdisjoint(layout.places)]
    studied = sorted({*_spread(holding, _STUDIED_PAGES), family[0].page})
    blocks = {number: found for number in studied if (found := layout.blocks(pages[number]))}
    repeat = Repeat(layout, blocks)
    return repeat if layout.core and len(repeat.rows) > 1 else None


def _read(reader: CellReader, rows: Sequence[tuple[PageParts, Row]]) -> list[list[Cell]]:
    return [reader.cells(page.pieces, row) for page, row in rows]


def _marks(rows: Sequence[tuple[PageParts, Row]]) -> list[str]:
    """Names in many rows first, as a state such as `sold-out` is in fewer. Among equals, the more specific."""
    in_rows: Counter[str] = Counter()
    elements: Counter[str] = Counter()
    attributes = set()
    for page, row in rows:
        inner, names = [*row.parts[1:], *page.children.get(row.parts[0], ())], list[str]()
        for part in inner:
            inner += page.children.get(part, ())
            names += class_names(part.classes)
            attributes.add(part.classes)
        in_rows.update(set(names))
        elements.update(names)
    chosen = {
        min(
            (-in_rows[name], elements[name], not name.isidentifier() and "-" not in name, -len(name), name)
            for name in own
        )
        for own in map(class_names, attributes)
        if own
    }
    return [rank[-1] for rank in sorted(chosen) if in_rows[rank[-1]] > 1]


def _spread(many: list[_Any], most: int = _STUDIED_ROWS) -> list[_Any]:
    return many[:: -(-len(many) // most)] if many else many


@lru_cache(maxsize=16384)
def _bits(tag: str, classes: str) -> int:
    return sum({1 << crc32(name.encode()) % _SHAPE_BITS for name in (tag, *sorted(class_names(classes))[:3])})


def _usual(shapes: Sequence[int]) -> int:
    """The shape that is most like the others."""
    return max(shapes, key=lambda shape: sum(_similarity(shape, other) for other in shapes))


def _similarity(a: int, b: int) -> float:
    return (a & b).bit_count() / (a | b).bit_count()
