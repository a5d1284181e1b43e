"""Finds the corpus's labels among the leaves of its pages."""

import json
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from openceres.extract.induce.locating import Locator
from openceres.extract.induce.marks import SampleView
from openceres.extract.model.roles import Role
from openceres.extract.sample.outline import Origin, Outline
from openceres.extract.sample.reading import read_outlines
from openceres.page.document import Page, parse_page
from openceres.page.fact import Fact
from openceres.page.reader import Piece, read_text
from openceres.page.strings import has_letter, width
from openceres.page.text import COLONS, shown_key
from openceres.page.values import day_in
from research.accuracy.induction import holder_of
from research.model.truth import ANY_ROLE, KnownLeaf, KnownPage, Truth, known

Json = Mapping[str, Any]

_KINDS = {
    "old_price": {"listPrice"},
    "rating": {"ratingValue"},
    "rating_count": {"ratingCount"},
    "date": {"date", "datePublished", "dateModified"},
    # The labels of listings tell only prices from other values.
    "value": {"other", "description", "availability", "ratingValue", "ratingCount", "address", "date", "sku", "brand"},
}
# A label makes it plain what a doubtful region's value is. Without one, the value is better left out.
_IN_A_DOUBTFUL_REGION = frozenset({Role.LABEL, Role.VALUE, Role.HEADING, Role.SUBJECT})
_QUALIFIED_AMOUNTS = frozenset({"memberPrice", "netPrice", "unitPrice", "installment"})
_LONGEST_LABEL = 30


def known_pages(folder: Path) -> list[KnownPage]:
    spots = json.loads((folder / "spots.json").read_bytes())
    pages = [parse_page((folder / "pages" / name).read_bytes(), name) for name in sorted(spots)]
    texts = [read_text(page.root) for page in pages]
    outlines = read_outlines(zip(pages, texts, strict=True))
    labels = {shown_key(fact["label"]["text"]) for own in spots.values() for fact in own["facts"]}
    found = []
    for page, text, outline in zip(pages, texts, outlines, strict=True):
        if len(outline.leaves) > 3:
            finder = _Finder(page, Locator(SampleView(page, text=text)), outline, f"{folder}/{page.name}")
            found.append(KnownPage(outline.title, outline.address, finder.leaves(spots[page.name], labels)))
    return found


def _kinds(name: str, text: str) -> frozenset[str]:
    """The labels have fewer kinds than the model."""
    kinds = frozenset(_KINDS.get(name, {name}))
    if name == "date" and (day_in(text) == text or not has_letter(text)):
        return frozenset({name})
    has_currency = any(unicodedata.category(character) == "Sc" for character in text[:80])
    return kinds | _QUALIFIED_AMOUNTS if has_currency and name in ("other", "value") else kinds


class _Finder:
    def __init__(self, page: Page, locator: Locator, outline: Outline, name: str) -> None:
        self._page, self._locator, self._leaves = page, locator, outline.leaves
        self._keys = [shown_key(leaf.text) for leaf in outline.leaves]
        self._truths = [Truth() for _ in outline.leaves]
        self._numbers = count(zlib.crc32(name.encode()) << 20)
        self._of_source: dict[object, list[int]] = defaultdict(list)
        for position, leaf in enumerate(outline.leaves):
            self._of_source[leaf.source].append(position)

    def leaves(self, spots: Json, labels: set[str]) -> list[KnownLeaf]:
        for fact in spots["facts"]:
            self._fact(fact)
        for table in spots["records"]:
            self._table(table)
        for item in spots["items"]:
            self._item(item)
        self._subject(spots["subject"])
        for value in spots["bare"]:
            self._put(self._find(value), Role.BARE, kinds=_kinds(value["kind"], value["text"]))
        for heading in [*(fact["section"] for fact in spots["facts"]), *(own["heading"] for own in spots["records"])]:
            self._put(self._find(heading), Role.HEADING)
        self._allow_copies()
        # A label may have no value on this page, and the headers of a listing have no labels.
        is_listing = bool(spots["items"])
        self._allow([n for n, key in enumerate(self._keys) if key in labels or is_listing], {Role.LABEL})
        for xpath in spots["ignored"]:
            self._allow(self._within(xpath), _IN_A_DOUBTFUL_REGION)
        return list(map(known, self._leaves, self._truths))

    def _fact(self, fact: Json) -> None:
        value = self._find(fact["value"], fact["label"]["text"])
        label = self._label(fact["label"], value)
        if value and label and not set(label) & set(value):
            self._put(value, Role.VALUE, label=self._put(label, Role.LABEL))
        else:
            self._allow([*label, *value], ANY_ROLE)

    def _table(self, table: Json) -> None:
        for cells in table["rows"]:
            row = next(self._numbers)
            for cell, header in zip(cells, [*table["columns"], *[None] * len(cells)], strict=False):
                value = self._find(cell, "cell")
                label = self._label(header, value) if header else []
                self._put(value, Role.CELL, label=self._put(label, Role.LABEL) if label else 0, row=row)

    def _item(self, item: Json) -> None:
        row = next(self._numbers)
        self._put(self._find(item["name"], "cell"), Role.CELL, kinds=frozenset({"name"}), row=row)
        for kind, value in [
            ("price", item["price"]),
            ("listPrice", item["old_price"]),
            *((None, v) for v in item["values"]),
        ]:
            self._put(self._find(value, "cell"), Role.CELL, kinds=_kinds(kind or "value", value["text"]), row=row)
        pictures = [n for n in self._within(item["row"]) if self._leaves[n].origin == Origin.PICTURE]
        self._put(pictures[:1], Role.CELL, kinds=frozenset({"image"}), label=0, row=row)
        self._name_values([n for n in self._within(item["row"]) if self._truths[n].row == row])

    def _name_values(self, leaves: Sequence[int]) -> None:
        """The corpus counts a card's labels among its values. A short text before a colon is a label all the same."""
        for n, following in pairwise(leaves):
            leaf, truth = self._leaves[n], self._truths[following]
            has_colon = leaf.opens_line and (leaf.trail.strip()[:1] or leaf.text[-1]) in COLONS
            is_value = "name" not in truth.kinds | self._truths[n].kinds and following == n + 1
            if has_colon and is_value and width(leaf.text) < _LONGEST_LABEL and not self._truths[n].label:
                self._truths[n] = Truth(frozenset({Role.LABEL}), run=next(self._numbers))
                for own in (own for own in leaves if own > n and self._truths[own].run == truth.run):
                    self._truths[own] = truth._replace(label=self._truths[n].run)

    def _subject(self, spot: Json) -> None:
        found = self._find(spot, "subject")
        self._put(found, Role.SUBJECT)
        for n in found:
            self._truths[n] = self._truths[n]._replace(is_subject=True)

    def _allow_copies(self) -> None:
        """A page may say a thing twice, and its labels name only one of the places."""
        told = {
            (self._keys[n], self._keys[n - 1] * (Role.VALUE in own.roles)): own.roles
            for n, own in enumerate(self._truths)
            if own.run and len(self._keys[n]) > 2 and own.roles & {Role.VALUE, Role.BARE, Role.SUBJECT}
        }
        for n, key in enumerate(self._keys):
            self._allow([n], told.get((key, ""), frozenset()) | told.get((key, self._keys[n - 1]), frozenset()))

    def _put(self, leaves: Sequence[int], role: Role, **more: Any) -> int:
        """The run's number. A leaf keeps the first that it is given."""
        number = next(self._numbers)
        for n in leaves:
            if not self._truths[n].run:
                self._truths[n] = Truth(frozenset({role}), run=number, **more)
        return self._truths[leaves[0]].run if leaves else 0

    def _allow(self, leaves: Sequence[int], roles: set[Role] | frozenset[Role]) -> None:
        for n in leaves:
            if not (own := self._truths[n]).run:
                self._truths[n] = own._replace(roles=own.roles | roles)

    def _within(self, xpath: str) -> list[int]:
        if (element := self._page.element_at(xpath)) is None:
            return []
        part = self._locator.view.parts.get(element)
        sources = [*element.iter("img"), *(self._locator.view.pieces[part.start : part.end] if part else ())]
        return sorted(n for source in sources for n in self._of_source.get(source, ()))

    def _find(self, spot: Json, name: str = "") -> list[int]:
        if not spot["text"] or (element := self._page.element_at(holder_of(self._page, spot))) is None:
            return []
        if spot.get("kind") == "image":
            return self._of_source.get(element, [])
        if run := self._locator.within(spot["text"], element, name):
            # The locator then passes over this mention, for the next value of that name.
            self._locator.mark_at(Fact("", name, spot["text"], 1, ""), run)
            return self._of_pieces(run, spot["text"])
        self._allow(self._within(self._page.xpath(element))[:50], ANY_ROLE)
        return []

    def _label(self, spot: Json, value: Sequence[int]) -> list[int]:
        element = self._page.element_at(holder_of(self._page, spot)) if spot["text"] and value else None
        if element is None or not isinstance(source := self._leaves[value[0]].source, Piece):
            return []
        return self._of_pieces(self._locator.label_near(spot["text"], element, source.index), spot["text"])

    def _of_pieces(self, run: Sequence[Piece], text: str) -> list[int]:
        """The leaves that the text has whole, or else those that hold it."""
        leaves, key = [n for piece in run for n in self._of_source[piece]], shown_key(text)
        for start in range(len(leaves) if len(leaves) < 20 else 0):
            for end in range(start + 1, len(leaves) + 1):
                if "".join(self._keys[n] for n in leaves[start:end]) == key:
                    return leaves[start:end]
        return [n for n in leaves if key in self._keys[n]][:1] or leaves
