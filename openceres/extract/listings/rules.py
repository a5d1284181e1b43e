"""The repeats of a sample that the network takes for listings, and their items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.learn.network import Network
from openceres.extract.listings.links import item_link, position_parameters, without_parameters
from openceres.extract.listings.names import name_column
from openceres.extract.listings.prices import settle_prices
from openceres.extract.repeats.cells import Cell, Row, leads_away
from openceres.extract.repeats.columns import RELATIONS, Columns, learn_columns
from openceres.extract.repeats.discovery import Repeat
from openceres.extract.repeats.features import link_of
from openceres.extract.repeats.headings import heading_of, is_related_box
from openceres.extract.repeats.kinds import is_money
from openceres.extract.repeats.layout import TABLE, Block, Layout, PageParts
from openceres.extract.repeats.networks import RepeatNetworks, shipped_networks
from openceres.extract.repeats.survey import Survey, likeliest
from openceres.page.document import Page
from openceres.page.fact import Basis, Fact
from openceres.page.reader import join_pieces
from openceres.page.strings import has_letter, trim

_RANK = re.compile(r"#?\d{1,4}[.)] +(?=\S)")
_ELLIPSIS = re.compile(r" ?(?:\.\.\.|…)$")
_FEW_ROWS = 10
_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")


@dataclass(frozen=True)
class Listing:
    """`name` is the key of the column that names an item, and `ranked` says that a number leads each name.

    `header` tells apart the tables at one place. `tracking` are the links' parameters that only give their position.
    Under the headings in `refused`, the same layout holds something else. The sample's pages had up to `most_rows`,
    after up to `longest_lead` pieces.
    """

    layout: Layout
    header: Sequence[str]
    name: str
    ranked: bool
    tracking: Sequence[str]
    columns: Columns
    confidence: float
    refused: Sequence[str] = ()
    most_rows: int = 0
    longest_lead: int = 0

    @classmethod
    def of(cls, repeat: Repeat, confidence: float, language: str | None, names: Network) -> "Listing | None":
        if (name := name_column(repeat, names)) is None:
            return None
        ranked = all(_RANK.match(cell.text) for cell in repeat.columns[name])
        rows = next(iter(repeat.blocks.values()))[0].rows
        tracking = position_parameters([item_link(row, row.cell(name)) or "" for row in rows])
        return cls(repeat.layout, repeat.header, name, ranked, tracking, learn_columns(repeat, language), confidence)

    def is_refused(self, parts: PageParts, blocks: Sequence[Block]) -> bool:
        """A few cards far down a page are a box beside its topic. A listing's last page has them in the usual spot."""
        if self.refused and heading_of(parts.pieces, blocks[0]) in self.refused:
            return True
        return _count_rows(blocks) <= 0.6 * self.most_rows and _lead(parts, blocks) > 1.5 * self.longest_lead + 5

    def facts(self, page: Page, row: Row, named: Cell, item: int) -> Iterator[Fact]:
        subject, rest = _name_in(named, self.layout.tag == TABLE)
        rank = _RANK.match(subject) if self.ranked else None
        subject = subject[rank.end() :] if rank else subject
        subject_xpath = page.xpath(named.part.element)

        def fact(predicate: str, value: str, element: _Element, relation: str | None, cell: Cell | None = None) -> Fact:
            label = cell.label_part if cell else None
            basis: Basis = "label" if cell and cell.label else "inferred"
            link = cell.link if cell and cell.link != href else None
            return Fact(
                *(subject, predicate, value, self.confidence, page.xpath(element)),
                section=tuple(filter(None, (row.group, *(cell.above if cell else ())))),
                object_url=value if relation in ("url", "image") else link and page.resolve(link),
                relation=relation,
                item=item,
                label_xpath=page.xpath(label.element) if label else None,
                subject_xpath=subject_xpath,
                basis=basis,
            )

        href = item_link(row, named)
        yield fact(named.label or "name", subject, named.part.element, "name", named)
        if href:
            yield fact("url", page.resolve(without_parameters(href, self.tracking)), named.part.element, "url")
        if rank:
            yield fact("position", rank[0].strip("#.) "), named.part.element, "position")
        if rest:
            yield fact("text", rest, named.part.element, None)
        values = [(cell, name) for cell, name in self.columns.values(row) if cell is not named]
        values = [(cell, name) for cell, name in values if cell.is_in_table or cell.text != subject]
        for cell, name, relation in settle_prices(values, is_table=self.layout.tag == TABLE):
            is_standard = not cell.label and name in RELATIONS
            yield fact(name, cell.text, cell.part.element, relation or (name if is_standard else None), cell)
        if self.layout.tag != TABLE and (picture := _picture(row)):
            yield fact("image", page.resolve(picture[1]), picture[0], "image")


class Item(NamedTuple):
    listing: Listing
    row: Row
    named: Cell


@dataclass(frozen=True)
class ListingRules:
    listings: Sequence[Listing] = ()

    def items(self, page: Page, parts: PageParts) -> list[Item]:
        """None for a page that is no listing."""
        found: dict[int, Item] = {}
        for listing, block in self._blocks(page, parts) if self.listings else ():
            for row in block.rows:
                if named := row.cell(listing.name):
                    found.setdefault(named.pieces[0].index, Item(listing, row, named))
        items = list(_without_copies([found[index] for index in sorted(found)]))
        # One row may be the page's own topic, shown in the same table as on the site's listings.
        if len(items) == 1 and not _links_to_own_page(*items[0]):
            return []
        return items

    def own_rows(self, parts: PageParts) -> Iterator[tuple[Block, float]]:
        """A database's front end shows one thing as a single row of its listing's table. Each with its confidence."""
        tables = [listing for listing in self.listings if listing.layout.tag == TABLE]
        places = sorted({part.place for part in parts.parts if part.tag == TABLE}) if tables else []
        for block in Layout(places, TABLE).blocks(parts):
            for listing in tables if len(block.rows) == 1 and len(block.header) > 1 else ():
                if block.container.place in listing.layout.places or set(block.header) <= set(listing.header):
                    yield block, listing.confidence
                    break

    def _blocks(self, page: Page, parts: PageParts) -> Iterator[tuple[Listing, Block]]:
        tables: dict[str, dict[tuple[str, ...], Listing]] = {}
        for listing in self.listings:
            if listing.layout.tag == TABLE:
                tables.setdefault(listing.layout.places[0], {})[tuple(listing.header)] = listing
                continue
            blocks = [block for block in listing.layout.blocks(parts) if not is_related_box(parts.pieces, block)]
            if blocks and not listing.is_refused(parts, blocks):
                yield from ((listing, block) for block in blocks)
        for known in tables.values():
            first = next(iter(known.values()))
            for block in first.layout.blocks(parts):
                if found := known.get(block.header) or _like(first, block, page, len(parts.pieces)):
                    yield found, block


def _without_copies(items: Sequence[Item]) -> Iterator[Item]:
    """A page may hold its items twice, as a grid and as a list, or feature some of them. The fuller card is kept."""
    keys = [(item.named.text, item_link(item.row, item.named)) for item in items]
    fullest: dict[tuple[str, str | None], Item] = {}
    for key, item in zip(keys, items, strict=True):
        fullest[key] = max(fullest.get(key, item), item, key=lambda own: len(own.row.cells))
    for key, item in zip(keys, items, strict=True):
        if key[1] is None or item.row.parts[0].parent is fullest[key].row.parts[0].parent:
            yield item


def item_facts(page: Page, items: Sequence[Item]) -> list[Fact]:
    return [fact for n, (listing, row, named) in enumerate(items, 1) for fact in listing.facts(page, row, named, n)]


def may_be_listing(repeat: Repeat) -> bool:
    """An item has a link, a price or several values. Without any, a row is as likely a label and its value."""
    rows = repeat.studied
    return 2 * sum(
        len(row.cells) > 2 or link_of(row) is not None or any(is_money(cell.text) for cell in row.cells) for row in rows
    ) > len(rows) or (bool(repeat.header) and len(rows) > _FEW_ROWS)


def learn_listings(survey: Survey, networks: RepeatNetworks) -> ListingRules:
    repeats = list(filter(may_be_listing, survey.by_page))
    chances = dict(likeliest(repeats, survey.describe(repeats), networks.listings))
    listings: dict[tuple[str, tuple[str, ...]], Listing] = {}
    for repeat, chance in chances.items():
        key = repr(repeat.layout), repeat.header
        if key not in listings and (listing := Listing.of(repeat, chance, survey.language, networks.names)):
            refused = {other.heading for other in repeats if other.layout is repeat.layout and other not in chances}
            pages = [page for own in chances if own.layout is repeat.layout for page in own.blocks.items()]
            listings[key] = replace(
                listing,
                refused=sorted(refused - {""}),
                most_rows=max(_count_rows(blocks) for _, blocks in pages),
                longest_lead=max(_lead(survey.pages[page], blocks) for page, blocks in pages),
            )
    return ListingRules(list(listings.values()))


def _count_rows(blocks: Sequence[Block]) -> int:
    return sum(len(block.rows) for block in blocks)


def _lead(parts: PageParts, blocks: Sequence[Block]) -> int:
    """The pieces between the main heading and the first row."""
    start = blocks[0].start
    return start - max((part.end for part in parts.parts if part.tag == "h1" and part.end <= start), default=0)


def _like(known: Listing, block: Block, page: Page, page_pieces: int) -> Listing | None:
    """A table with other columns, in the place of a listing, is one too if it is much of its page."""
    if 3 * (block.container.end - block.container.start) < page_pieces:
        return None
    return Listing.of(Repeat(known.layout, {0: [block]}), known.confidence, page.language, shipped_networks().names)


def _links_to_own_page(listing: Listing, row: Row, named: Cell) -> bool:
    return bool(named.link or row.cells[0].link) if listing.layout.tag == TABLE else item_link(row, named) is not None


def _name_in(cell: Cell, is_table: bool) -> tuple[str, str]:
    """The name in full, and what else a table's cell says."""
    pieces, name, rest = cell.pieces, cell.text, ""
    if is_table and len(pieces) > 1:
        linked = [piece for piece in pieces if leads_away(piece.part.link) and has_letter(piece.text)]
        first = linked[0] if linked else pieces[0]
        own = [p for p in pieces if p.line == first.line and (not linked or p.part.link == first.part.link)]
        others = [piece for piece in pieces if piece not in own]
        name, rest = trim(join_pieces(own)), trim(join_pieces(others)) if others else ""
    if cut := _ELLIPSIS.search(name):
        titles = (" ".join(part.element.get("title", "").split()) for part in pieces[0].part.lineage())
        name = next((title for title in titles if title.startswith(name[: cut.start()])), name)
    return name, rest


def _picture(row: Row) -> tuple[_Element, str] | None:
    """The first that is no icon or stand-in."""
    for image in (image for part in row.parts for image in part.element.iter("img")):
        source = next(filter(None, (leads_away(image.get(name)) for name in _SOURCES)), None)
        is_icon = (
            image.get("width", "").isdecimal() and len(image.get("width", "")) < 3 and int(image.get("width", "")) < 40
        )
        if source and not is_icon and not source.partition("?")[0].endswith((".svg", ".gif")):
            return image, source
    return None
