"""Where a page shows an example's value."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import accumulate, islice

from lxml.etree import _Element

from openceres.extract.taught.cuts import cuts_for, shown_key
from openceres.extract.taught.shown import GRAINS, ShownPage, Text
from openceres.extract.template.regions import in_sight
from openceres.page.reader import Part, Piece
from openceres.page.strings import trim

_MOST_SPOTS = 10
_MOST_LOOKED_AT = 300
_LEVELS = 3

# The texts that hold one mention of a value, each with its grain, from the innermost element outwards.
Spot = list[tuple[Text, str]]


def find_spots(
    page: ShownPage, value: str, attribute: str | None = None, clicked: _Element | None = None
) -> list[Spot]:
    """What was clicked first, then the value alone. Attributes count only where no text shows it."""
    found = [] if attribute else [spot for part in _holders(page, value) if (spot := _around(page, part, value))]
    found.sort(key=lambda spot: (not is_near(spot[0][0].element, clicked), len(shown_key(spot[0][0].text))))
    return (found or list(islice(_in_attributes(page, value, attribute), _MOST_SPOTS)))[:_MOST_SPOTS]


def is_near(element: _Element, clicked: _Element | None) -> bool:
    """A value may span more than the element that was clicked, or lie in one that a drag passed over."""
    return clicked is not None and (
        element is clicked or element in clicked.iterancestors() or clicked in element.iterancestors()
    )


def similar_texts(page: ShownPage, value: str) -> list[str]:
    texts = {trim(piece.text).casefold(): trim(piece.text) for piece in page.pieces if len(piece.text) < 200}
    return [texts[close] for close in get_close_matches(value.casefold(), texts, n=3, cutoff=0.5)]


def _holders(page: ShownPage, value: str) -> list[Part]:
    seen = in_sight(page.pieces)
    mentions = (part for pieces in (seen, page.pieces) for part in islice(_mentions(pieces, value), _MOST_LOOKED_AT))
    return list(dict.fromkeys(mentions))


def _mentions(pieces: Sequence[Piece], value: str) -> Iterator[Part]:
    keys, wanted = [shown_key(piece.text) for piece in pieces], shown_key(value)
    ends, whole = list(accumulate(map(len, keys))), "".join(keys)
    at = whole.find(wanted) if wanted else -1
    while at >= 0:
        first, last = pieces[bisect_right(ends, at)], pieces[bisect_right(ends, at + len(wanted) - 1)]
        yield first.part.holding(last.index)
        at = whole.find(wanted, at + 1)


def _around(page: ShownPage, holder: Part, value: str) -> Spot:
    """Only the texts that need the least cutting. A label beside one tells more than a label inside it."""
    found = []
    for part in islice(holder.lineage(), _LEVELS):
        for grain in GRAINS:
            texts = (text for text in page.texts(part.element, grain) if _overlap(text, holder))
            holding = (text for text in texts if next(cuts_for(value, text.text, False), None) is not None)
            found += [(text, grain) for text in sorted(holding, key=lambda text: len(text.text))[:1]]
    shortest = min((len(shown_key(text.text)) for text, _ in found), default=0)
    found = [(text, grain) for text, grain in found if len(shown_key(text.text)) == shortest]
    # Where the example follows no label, a colon on another page is the value's own.
    return [(text, grain) for text, grain in found if grain != "rest" or not text.pieces[0].opens_line]


def _overlap(text: Text, part: Part) -> bool:
    return text.pieces[0].index < part.end and text.pieces[-1].index >= part.start


def _in_attributes(page: ShownPage, value: str, attribute: str | None) -> Iterator[Spot]:
    wanted = {shown_key(value), shown_key(page.page.resolve(value))}
    for element in page.page.root.iter("*"):
        for name in [attribute] if attribute else [name for name in element.attrib if name not in ("class", "id")]:
            for text in page.texts(element, f"@{name!s}"):
                if shown_key(text.text) in wanted:
                    yield [(text, f"@{name!s}")]
