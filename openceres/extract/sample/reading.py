"""Reads a sample's pages as outlines."""

from collections import Counter
from collections.abc import Iterable, Sequence

from openceres.extract.sample.outline import Leaf, Origin, Outline, outline_of
from openceres.extract.sample.splitting import split_leaves
from openceres.page.document import Page
from openceres.page.reader import PageText, Piece, join_pieces
from openceres.page.strings import trim


def read_outlines(pages: Iterable[tuple[Page, PageText]]) -> list[Outline]:
    """A picture that most pages have is the template's, and is left out."""
    outlines = [outline_of(page, text) for page, text in pages]
    pictures = Counter(
        address for own in outlines for address in {leaf.text for leaf in own.leaves if leaf.origin == Origin.PICTURE}
    )
    most = max(2, len(outlines) // 2)
    for own in outlines:
        own.leaves = [leaf for leaf in own.leaves if leaf.origin != Origin.PICTURE or pictures[leaf.text] <= most]
    split_leaves(outlines)
    return outlines


def pieces_of(leaves: Sequence[Leaf]) -> list[Piece]:
    return list(dict.fromkeys(leaf.source for leaf in leaves if isinstance(leaf.source, Piece)))


def text_of(leaves: Sequence[Leaf]) -> str:
    """As the page shows it."""
    if not (pieces := pieces_of(leaves)):
        return leaves[0].text
    text, first, last = join_pieces(pieces), leaves[0], leaves[-1]
    if rest := pieces[-1].text[last.offset + len(last.text) :].strip():
        text = text.rpartition(rest)[0] or text
    if skipped := pieces[0].text[: first.offset].strip():
        text = text.partition(skipped)[2] or text
    return trim(text.strip())
