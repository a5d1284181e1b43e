"""The parts of a sheet that give no fact: what a label may name, and other texts that vary."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from openceres.extract.evidence.captions import Captioned, Captions, Run, rows_in
from openceres.extract.induce.locating import Locator, holder_of
from openceres.extract.stating.naming import form_of
from openceres.extract.template.left_out import missed_places
from openceres.page.fact import Fact
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Piece, join_pieces
from openceres.page.strings import trim
from openceres.page.text import label_key
from openceres.pipeline.review.parts import Part, SheetPage, Spot

_MOST_LABELLED, _MOST_UNLABELLED = 40, 12
# What a label would name is listed when this much of its text is under no label yet.
_UNREAD = 0.25
_MOST_CELLS = 12
# Other texts than these recur on fewer pages than this by chance.
_LABEL_BLOCKS, _FEW_PAGES = HEADING_TAGS | {"th", "dt"}, 0.3


class LeftOut:
    """For pages of one type."""

    def __init__(self, pages: Sequence[SheetPage]) -> None:
        self._pages, self._sample = pages, Captions([own.shown.view for own in pages])
        self._read: dict[Piece, Fact] = {}
        for own in pages:
            locator = Locator(own.shown.view)
            for fact in own.facts:
                mark = locator.mark(fact)
                self._read.update(dict.fromkeys((*mark.pieces, *mark.label) if mark else (), fact))
        self._captioned: dict[str, dict[int, Captioned]] = defaultdict(dict)
        for page in range(len(pages)):
            for key, found in self._sample.on(page).items():
                self._captioned[key][page] = found

    def parts(self) -> list[Part]:
        listed = sorted(filter(self._promise, self._captioned.values()), key=self._promise, reverse=True)
        # A colon makes a label so likely that more such are listed.
        listed[_MOST_LABELLED:] = [
            own for own in listed[_MOST_LABELLED:] if len(own) > 1 and next(iter(own.values())).caption.has_colon
        ][:_MOST_LABELLED]
        covered = {piece for own in listed for found in own.values() for piece in found.pieces}
        return [*map(self._labelled, listed), *list(self._unlabelled(covered))[:_MOST_UNLABELLED]]

    def row_under(self, label: str) -> tuple[str, dict[str, str]] | None:
        """The shortest of the usual rows, as an example of them, where the label stands over rows on most pages."""
        own = self._captioned.get(label_key(label), {})
        rows = {page: found for page in own if (found := rows_in(own[page].pieces))}
        usual = [(page, _cells(row)) for page in rows for row in rows[page] if any(map(self._sample.varies, row))]
        if not usual or 2 * len(rows) < len(own):
            return None
        [(count, _)] = Counter(len(cells) for _, cells in usual).most_common(1)
        page, cells = min((row for row in usual if len(row[1]) == count), key=lambda row: len("".join(row[1])))
        top = rows[page][0]
        headers = _cells(top) if top[0].block.tag == "th" and top[-1].block.tag == "th" else []
        named: dict[str, str] = {}
        for stem, text in zip(headers if len(headers) == count else map(form_of, cells), cells, strict=True):
            named[f"{stem} {len(named) + 1}" if stem in named else stem] = text
        return (self._name(page), named) if 1 < count <= _MOST_CELLS else None

    def _promise(self, own: dict[int, Captioned]) -> float:
        """Higher for a likelier label, and 0 for one that is not worth a line."""
        pieces = [piece for found in own.values() for piece in found.pieces]
        first, varies = next(iter(own.values())), any(map(self._sample.varies, pieces))
        fact = self._read.get(first.caption)
        # A label may have been taken into the value before or after it.
        may_be_swallowed = fact and (first.caption.has_colon or first.figure) and not (fact.record or fact.item)
        is_value = fact and label_key(fact.predicate) != label_key(first.label) and not may_be_swallowed
        unread = sum(len(piece.text) for found in own.values() for piece in self._unread(found))
        if is_value or unread <= _UNREAD * sum(len(piece.text) for piece in pieces):
            return 0
        is_plain = not (first.caption.has_colon or first.caption.block.tag in _LABEL_BLOCKS)
        if is_plain and len(own) < _FEW_PAGES * len(self._pages):
            return 0
        if not varies and not (first.is_marked and len(first.pieces) <= 2):
            return 0
        return 1 + 2 * first.is_marked + 2 * varies + first.caption.has_colon + 2 * len(own) / len(self._pages)

    def _unread(self, found: Captioned) -> Iterator[Piece]:
        """The pieces that are published neither under this label nor under one within its reach."""
        labels = {label_key(found.label), *(label_key(piece.text) for piece in found.pieces)}
        for piece in found.pieces:
            fact = self._read.get(piece)
            names = (fact.predicate, *fact.section) if fact and (fact.basis != "inferred" or fact.record) else ()
            is_others = fact and (fact.item or (not found.is_marked and names))
            if not is_others and labels.isdisjoint(map(label_key, names)):
                yield piece

    def _labelled(self, own: dict[int, Captioned]) -> Part:
        runs = {page: found.pieces for page, found in own.items()}
        label = next(iter(own.values())).label
        part = self._part(label, runs, {page: [text for text, _ in own[page].values()] for page in own})
        part.beside, part.row, part.promise = label, self.row_under(label), self._promise(own)
        names = Counter(self._read[piece].predicate for run in runs.values() for piece in run if piece in self._read)
        remarks = [f"rows of {len(part.row[1])} cells"] if part.row else []
        remarks += [f"overlaps {', '.join(name for name, _ in names.most_common(3))}"] * bool(names)
        part.remark = ", ".join(remarks)
        return part

    def _unlabelled(self, covered: set[Piece]) -> Iterator[Part]:
        listed: set[tuple[str, ...]] = set()
        for missed in missed_places(self._sample, [own.facts for own in self._pages]):
            pieces = [piece for own in missed.pieces.values() for piece in own]
            content = tuple(piece.text for piece in pieces)
            if 2 * sum(piece in covered for piece in pieces) < len(pieces) and content not in listed:
                listed.add(content)
                texts = {page: [trim(piece.text) for piece in own] for page, own in missed.pieces.items()}
                part = self._part("", dict(missed.pieces), texts)
                part.place, part.beside = missed.place, missed.before
                yield part

    def _part(self, label: str, runs: dict[int, Run], texts: dict[int, list[str]]) -> Part:
        page, run = next(iter(runs.items()))
        spot = Spot(self._name(page), self._pages[page].shown.page.xpath(holder_of(run if label else run[:1]).element))
        values = {self._name(page): own for page, own in texts.items()}
        position = fmean(own[0].index / len(self._sample.views[page].pieces) for page, own in runs.items())
        return Part("left out", self._pages[0].page_type, label, values, spot, position=position)

    def _name(self, page: int) -> str:
        return self._pages[page].shown.page.name


def _cells(row: Run) -> list[str]:
    """A row's blocks or, where it has only one, its elements."""
    by_block = len({piece.block for piece in row}) > 1
    runs = groupby(row, lambda piece: piece.block if by_block else piece.part)
    return [text for _, own in runs if (text := trim(join_pieces(list(own))))]
