"""A site's sample pages, read and aligned, and what recurs across them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lxml.etree import _Element

from openceres.extract.method import SamplePage
from openceres.extract.template.alignment import align_pages
from openceres.page.document import Page
from openceres.page.hiding import hiding_rules, striking_rules
from openceres.page.reader import PageText, Piece, read_text


class AlignedTexts:
    def __init__(self, texts: Sequence[PageText]) -> None:
        self.texts = texts
        align_pages(texts)
        self.pages_with_text: Counter[str] = Counter()
        self.pages_with_place: Counter[str] = Counter()
        # For each place, how many pages have each text there.
        self.texts_at: dict[str, Counter[str]] = defaultdict(Counter)
        for pieces, parts in self.texts:
            self.pages_with_text.update({piece.text for piece in pieces})
            self.pages_with_place.update({part.place for part in parts})
            for place, text in {(piece.part.place, piece.text) for piece in pieces}:
                self.texts_at[place][text] += 1

    def share(self, text: str) -> float:
        """The share of the other pages that have this text too."""
        return (self.pages_with_text[text] - 1) / max(len(self.texts) - 1, 1)

    def constancy(self, piece: Piece) -> float:
        """Of the other pages that have the piece's place, the share with the same text there."""
        place = piece.part.place
        return (self.texts_at[place][piece.text] - 1) / max(self.pages_with_place[place] - 1, 1)


class AlignedSample(AlignedTexts):
    def __init__(self, sample: Sequence[SamplePage]) -> None:
        entries = sorted(sample, key=lambda entry: entry.page.name)
        self.pages = [entry.page for entry in entries]
        self.hidden_classes = _hidden_classes(entries)
        super().__init__([read_text(page.root, self.hidden_classes) for page in self.pages])

    def read_pages(self) -> Iterator[tuple[Page, PageText]]:
        return zip(self.pages, self.texts, strict=True)


def _hidden_classes(sample: Sequence[SamplePage]) -> frozenset[str]:
    shown, hidden = [], []
    holders: dict[bool, list[_Element]] = {True: [], False: []}
    for entry in sample:
        for index, box in (entry.boxes or {}).items():
            holders[box.is_struck] += [node.element for node in entry.page.fields[index].node.lineage()]
        visible = {node for index in entry.boxes or () for node in entry.page.fields[index].node.lineage()}
        shown += [node.element for node in visible]
        hidden += [own.element for node in visible for own in node.children if own not in visible and not own.hidden]
    return frozenset([*hiding_rules(shown, hidden), *striking_rules(holders[True], holders[False])])
