"""What is counted once for a page, and then serves the features of all its slots."""

from collections import Counter
from functools import cached_property
from itertools import accumulate
from urllib.parse import urlsplit

from openceres.extract.learn.naming_places import Subject
from openceres.extract.template.sample import AlignedSample
from openceres.page.fields import HEADING_TAGS
from openceres.page.markup import read_entities
from openceres.page.strings import may_be_label, stock_text
from openceres.page.text import match_key


class PageContext:
    def __init__(self, sample: AlignedSample, number: int, subject: Subject) -> None:
        self.page = sample.pages[number]
        self.pieces = pieces = sample.texts[number].pieces
        self.subject = subject
        self.subject_key = match_key(subject.text)
        self.subject_at = subject.part.start if subject.part else 0
        self.shares = [sample.share(piece.text) for piece in pieces]
        self.varying = [0, *accumulate(share < 0.5 for share in self.shares)]
        self.colons = [0, *accumulate(piece.has_colon and piece.text in sample.constants for piece in pieces)]
        self.links = [0, *accumulate(piece.part.link is not None for piece in pieces)]
        self.headings = [piece.index for piece in pieces if piece.opens_line and piece.block.tag in HEADING_TAGS]
        self.texts = Counter(piece.text for piece in pieces)
        # Texts of the template that the page shows once, such as the titles of its sections.
        is_landmark = (share >= 0.5 and self.texts[p.text] == 1 for p, share in zip(pieces, self.shares, strict=True))
        self.landmarks = [0, *accumulate(is_landmark)]
        self.parts_at = Counter(part.place for part in sample.texts[number].parts)

    @cached_property
    def first_places(self) -> dict[str, str]:
        """Where each short text first stands outside a link. A card or a change log repeats the topic's labels."""
        texts = (piece for piece in reversed(self.pieces) if may_be_label(piece.text))
        return {match_key(piece.text): piece.part.place for piece in texts if piece.part.link is None}

    @cached_property
    def declared(self) -> frozenset[str]:
        """The values that the page's markup states."""
        return frozenset(match_key(value) for entity in read_entities(self.page) for _, value in entity.facts())

    @cached_property
    def summary(self) -> str:
        texts = (self.page.meta(name) or "" for name in ("description", "og:description", "keywords"))
        return match_key(self.page.title + "".join(texts))

    def link_shape(self, href: str | None) -> tuple[str, str, int]:
        """Links to pages of one kind share their host, first folder and depth."""
        try:
            address = urlsplit(self.page.resolve(href or ""))
        except ValueError:
            return "", "", 0
        steps = address.path.strip("/").split("/")
        return address.netloc, "" if len(steps) < 2 else stock_text(steps[0]), len(steps)
