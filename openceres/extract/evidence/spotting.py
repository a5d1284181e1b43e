"""Where a page shows an example's value, and the cuts that get it out of the elements there."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element
from msgspec.structs import replace

from openceres.extract.evidence.shown import ShownPage
from openceres.extract.induce.locating import Locator, Run, holder_of
from openceres.extract.induce.marks import SampleView
from openceres.extract.induce.patterns import literal, patterns_for
from openceres.extract.wrapper.cutting import Value
from openceres.extract.wrapper.language import Cut, Look
from openceres.extract.wrapper.traits import Region, shown
from openceres.page.reader import PageText, Part, Piece, join_pieces
from openceres.page.strings import stock_text, trim
from openceres.page.text import shown_key

_MOST_SPOTS = 10
_LEVELS = 3
_LINES = Cut(split=("new line",))
_OWN_TEXTS = Cut(only=("own text",), split=("gap", "new line"))
# A tab that is closed on one page may be open on the next.
_LOOKS: dict[Look, tuple[Look, ...]] = {"plain": ("plain",), "hidden": ("plain", "hidden"), "struck": ("struck",)}


class Source(NamedTuple):
    """A text that holds the value, and its cut. Where that or the `pattern` asks for a `label`, it is given."""

    text: Value
    cut: Cut
    label: str = ""
    pattern: str = ""


# The sources of one mention of a value, from the innermost element outwards.
Spot = list[Source]


def find_spots(
    page: ShownPage, value: str, attribute: str | None = None, clicked: _Element | None = None, of_list: bool = False
) -> list[Spot]:
    """What was clicked first, then the value alone. Attributes count only where no text shows it."""
    runs = [] if attribute else _mentions(page.view, value, clicked)
    found = [spot for run in runs if (spot := _around(page, run, value, of_list))]
    found.sort(key=lambda spot: (not is_near(spot[0].text.element, clicked), len(shown_key(spot[0].text.text))))
    return (found or list(islice(_in_attributes(page, value, attribute), _MOST_SPOTS)))[:_MOST_SPOTS]


def is_near(element: _Element, clicked: _Element | None) -> bool:
    """A value may span more than the element that was clicked, or lie in one that a drag passed over."""
    return clicked is not None and (
        element is clicked or element in clicked.iterancestors() or clicked in element.iterancestors()
    )


def similar_texts(page: ShownPage, value: str) -> list[str]:
    texts = {trim(piece.text).casefold(): trim(piece.text) for piece in page.view.pieces if len(piece.text) < 200}
    return [texts[close] for close in get_close_matches(value.casefold(), texts, n=3, cutoff=0.5)]


def _mentions(view: SampleView, value: str, clicked: _Element | None) -> list[Run]:
    """The shortest in each element. Hidden text may stand in the middle of one."""
    seen = PageText(list(shown(Region(view.parts[view.page.root], view.pieces))), [])
    everything, part = Locator(view), None if clicked is None else view.parts.get(clicked)
    found = [*Locator(SampleView(view.page, text=seen)).mentions(value), *everything.mentions(value)]
    found += everything.mentions(value, part.start, part.end) if part else ()
    runs: dict[Part, Run] = {}
    for run, _ in found:
        if _holds(text := join_pieces(run), value) and len(text) < len(
            join_pieces(runs.setdefault(holder_of(run), run))
        ):
            runs[holder_of(run)] = run
    return list(runs.values())


def _around(page: ShownPage, run: Run, value: str, of_list: bool) -> Spot:
    """Only the texts that need the least cutting. A label beside one tells more than a label inside it."""
    holder, (label, _, piece) = holder_of(run), page.caption(run, of_list)
    looks, found, captioned = _LOOKS[page.view.look(run[0].part.element)], [], []
    for part in islice(holder.lineage(), _LEVELS):
        cuts = dict.fromkeys((Cut(), _LINES, _OWN_TEXTS), "")
        if piece and piece.index < run[0].index and part is holder.holding(piece.index):
            cuts |= dict.fromkeys(_past(piece, part, holder, of_list), label)
            # The label may be in the plural on another page.
            cuts[Cut(since=("colon" if piece.has_colon else piece.part.tag,))] = ""
        for cut, named in ((replace(cut, looks=looks), named) for cut, named in cuts.items()):
            texts = (text for text in page.texts(part.element, cut) if run[0] in text.pieces)
            found += [Source(text, cut, named) for text in texts if _holds(text.text, value)]
        if piece and run[-1].index < piece.index == part.end - 1:
            cut, pattern = Cut(looks=looks), f"^(.+?) ?{literal(label)}\\W*$"
            captioned += [Source(text, cut, label, pattern) for text in page.texts(part.element, cut)]
    shortest = min((len(shown_key(source.text.text)) for source in found), default=0)
    found = [source for source in found if len(shown_key(source.text.text)) == shortest]
    return found and found + captioned[:1]


def _past(label: Piece, part: Part, holder: Part, of_list: bool) -> Iterator[Cut]:
    """What follows the label within the part, as far as the next label."""
    members = _OWN_TEXTS if holder is part else Cut(only=(holder.tag,), split=(holder.tag,))
    ends: list[tuple[str, ...]] = [(label.part.tag,)] * (label.part is not part)
    ends += [("colon",)] * label.has_colon
    for cut in (members, _LINES) if of_list else (Cut(), _LINES, members):
        yield from (replace(cut, since=(f'"{stock_text(label.text)}"',), until=end) for end in ends or [()])


def _holds(text: str, value: str) -> bool:
    return next(patterns_for(value, text, False), None) is not None


def _in_attributes(page: ShownPage, value: str, attribute: str | None) -> Iterator[Spot]:
    wanted = {shown_key(value), shown_key(page.page.resolve(value))}
    for element in page.page.root.iter("*"):
        for name in [attribute] if attribute else [name for name in element.attrib if name not in ("class", "id")]:
            cut = Cut(str(name))
            yield from ([Source(text, cut)] for text in page.texts(element, cut) if shown_key(text.text) in wanted)
