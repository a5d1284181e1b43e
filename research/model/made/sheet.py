"""A made-up page while it is written. Its HTML carries the right marks until it is read."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from random import Random

from openceres.extract.model.roles import Role
from openceres.extract.sample.outline import Origin
from openceres.extract.sample.reading import read_outlines
from openceres.page.document import parse_page
from openceres.page.reader import read_text
from openceres.page.text import shown_key
from research.model.made.topics import Topic
from research.model.truth import ANY_ROLE, KnownPage, Truth, known

_MARK_TAG = re.compile(r"</?x-mark[^>]*>")


class Sheet:
    """`others` are the topics of the site's other pages."""

    def __init__(self, rng: Random, topic: Topic, others: Sequence[Topic]) -> None:
        self.rng, self.topic, self.others = rng, topic, others
        self.is_sold_out = rng.random() < 0.2
        self.address = self.html = ""
        self.truths: list[Truth] = []
        self.pictures: dict[str, Truth] = {}

    def number(self) -> int:
        """For a run or a row."""
        return 1 + self.rng.getrandbits(60)

    def marked(
        self, html: str, role: Role, kind: str = "", label: int | None = None, row: int = 0, run: int = 0
    ) -> str:
        kinds = frozenset({kind} - {""})
        return self._tagged(
            html, Truth(frozenset({role}), kinds, run or self.number(), label, row, role == Role.SUBJECT)
        )

    def label(self, html: str) -> tuple[str, int]:
        """With the number by which its values name it."""
        run = self.number()
        return self.marked(html, Role.LABEL, run=run), run

    def value(self, html: str, label: int) -> str:
        return self.marked(html, Role.VALUE, label=label)

    def bare(self, html: str, kind: str) -> str:
        return self.marked(html, Role.BARE, kind)

    def doubtful(self, html: str) -> str:
        return self._tagged(html, Truth(ANY_ROLE))

    def picture(self, role: Role | None = None, row: int = 0, alt: str = "") -> str:
        address = f"https://site.example/{self.rng.choice(('img', 'media', 'p'))}/{self.rng.getrandbits(24)}.jpg"
        if role:
            self.pictures[address] = Truth(
                frozenset({role}), frozenset({"image"}), self.number(), 0 if row else None, row
            )
        return f'<img src="{address}" alt="{alt}">'

    def _tagged(self, html: str, truth: Truth) -> str:
        self.truths.append(truth)
        return f'<x-mark n="{len(self.truths) - 1}">{html}</x-mark>'


Block = Callable[[Sheet], str]


def read_sheets(sheets: Sequence[Sheet]) -> Iterator[KnownPage]:
    """Each page is read with its marks and without them. Both give the same letters, which carry the marks over."""
    pages = [parse_page(_MARK_TAG.sub("", sheet.html).encode(), url=sheet.address or None) for sheet in sheets]
    outlines = read_outlines((page, read_text(page.root)) for page in pages)
    for sheet, outline in zip(sheets, outlines, strict=True):
        pieces = read_text(parse_page(sheet.html.encode()).root).pieces
        ends = list(accumulate(len(shown_key(piece.text)) for piece in pieces))
        marks = [next((own for own in piece.part.lineage() if own.tag == "x-mark"), None) for piece in pieces]
        truths = [*(sheet.truths[int(own.element.attrib["n"])] if own else Truth() for own in marks), Truth()]
        # A text without letters, such as a currency's sign, is known by itself and the letters before it.
        signs = {(end, piece.text): truth for end, piece, truth in zip(ends, pieces, truths, strict=False)}
        leaves, at = [], 0
        for leaf in outline.leaves:
            if leaf.origin == Origin.PICTURE:
                leaves.append(known(leaf, sheet.pictures.get(leaf.text, Truth())))
                continue
            if not (size := len(shown_key(leaf.text))):
                leaves.append(known(leaf, signs.get((at, leaf.text), Truth(ANY_ROLE))))
                continue
            first, last = (truths[bisect_right(ends, own)] for own in (at, at + size - 1))
            leaves.append(known(leaf, first if first == last else Truth(ANY_ROLE)))
            at += size
        if len(leaves) > 3 and at == ends[-1]:
            yield KnownPage(outline.title, outline.address, leaves)
