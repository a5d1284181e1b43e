"""Checks a wrapper against evidence that no network had a say in."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from lxml.etree import _Element

from openceres.extract.induce.marks import SampleView
from openceres.extract.method import Trial
from openceres.extract.template.sample import AlignedSample
from openceres.extract.wrapper.language import ACCEPTED, Rule
from openceres.extract.wrapper.paths import whole_page
from openceres.extract.wrapper.running import Found, Hit, Runner
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Piece


def review_trial(sample: AlignedSample, withheld: Mapping[int, SampleView], rules: Sequence[Rule]) -> Trial:
    """The `withheld` pages go by their position in the sample."""
    plain = agreed = fixed = leaked = 0
    for page, view in withheld.items():
        found = Runner(view, ACCEPTED).run(rules, Found(whole_page(view)))
        read = {piece for hit in _all_hits(found) for piece in hit.value.pieces}
        values = [value for _, value in _plain_pairs(sample, view.pieces)]
        plain, agreed = plain + len(values), agreed + len(read.intersection(values))
        # Under a plain label, a link that every page has may well be a fact, such as a shop's one brand.
        unmarked = (hit for hit in found.hits if hit.label is None or not _is_marked(view, hit.label))
        texts = set(_fixed_texts(sample, page))
        fixed += len(texts)
        leaked += len(texts.intersection(piece for hit in unmarked for piece in hit.value.pieces))
    return Trial(plain, agreed, fixed, leaked)


def _all_hits(found: Found) -> Iterator[Hit]:
    yield from found.hits
    for row in found.rows:
        yield from _all_hits(row)


def _plain_pairs(sample: AlignedSample, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Piece]]:
    """A label of most pages, marked as one and shown once, right before a text that few other pages have."""
    shown = Counter(piece.text for piece in pieces)
    for label, value in pairwise(pieces):
        # A header cell that has a row to itself names a section.
        is_paired = (label.block.tag, value.block.tag) in (("th", "td"), ("dt", "dd"))
        is_marked = (is_paired and label.block.parent is value.block.parent) or label.has_colon
        is_label = is_marked and label.opens_line and shown[label.text] == 1 and sample.share(label.text) >= 0.5
        if is_label and sample.share(value.text) < 0.5 and not (value.has_colon or value.part.style or value.described):
            yield label, value


def _is_marked(view: SampleView, label: _Element) -> bool:
    part = view.parts[label]
    return any(piece.has_colon or piece.block.tag in ("th", "dt") for piece in view.pieces[part.start : part.end])


def _fixed_texts(sample: AlignedSample, page: int) -> Iterator[Piece]:
    """The links and headings that every page has at the same place."""
    for piece in sample.texts[page].pieces:
        is_furniture = piece.part.link is not None or piece.block.tag in (*HEADING_TAGS, "button")
        if is_furniture and sample.texts_at[piece.part.place][piece.text] == len(sample.pages):
            yield piece
