"""The terms in which a cut speaks of the pieces of a text, and of the joints between them.

Of a piece: a tag, `.class` or `#id` of an element around it; `> tag` for the outermost of those; `own text`; its text
in quotes; `hidden`, `struck`, `picture`, `colon`; and its position, such as `line 2`, `part 1` or `last piece`.

Of a joint: a tag or `.class` that begins there; `new line`, `br`, `links`, `gap`, `any`; and a mark in quotes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from openceres.page.appearance import Style
from openceres.page.reader import Part, Piece
from openceres.page.strings import PUNCTUATION, stock_text

_STYLES = {"hidden": int(Style.HIDDEN | Style.SPOKEN), "struck": int(Style.STRUCK)}
_ASIDE, _SPOKEN = int(Style.HIDDEN | Style.STRUCK), int(Style.SPOKEN)
_FARTHEST = 8
_LONGEST_QUOTE = 120
_POSITION = re.compile(r"(?:piece|line|part) \d+")
_OF_LINES = frozenset({"label's line", "other line", "last line", "last piece"})
_OF_CONTENT = frozenset({"colon", "own colon", "picture"})


class Region(Struct, frozen=True, gc=False):
    """Pieces within `root`, which may follow or precede a `label`."""

    root: Part
    pieces: Sequence[Piece]
    label: Piece | None = None


class Kinds(Struct, frozen=True):
    """The kinds of a piece's traits that are worth working out."""

    markup: bool = True
    positions: bool = True
    quotes: bool = True
    lines: bool = True


_ALL_KINDS = Kinds()


def kinds_of(traits: Iterable[str]) -> Kinds:
    asked = set(traits) - _OF_CONTENT
    positions, quotes = set(filter(_POSITION.fullmatch, asked)), {trait for trait in asked if trait.startswith('"')}
    return Kinds(bool(asked - positions - quotes - _OF_LINES), bool(positions), bool(quotes), bool(asked & _OF_LINES))


def shown(region: Region, unseen: bool = False) -> Sequence[Piece]:
    """Without what is hidden or struck out on a line that shows something else. A picture counts only without text."""
    pieces, own = region.pieces, region.root.style
    for piece in pieces:
        if piece.described or piece.part.style != own:
            return _without_asides(pieces, own, unseen)
    return pieces


def _without_asides(pieces: Sequence[Piece], own: int, unseen: bool) -> Sequence[Piece]:
    pieces = [piece for piece in pieces if not piece.described] or pieces
    if unseen:
        return pieces
    ranks = [2 if (style := piece.part.style & ~own) & _ASIDE else bool(style & _SPOKEN) for piece in pieces]
    best: dict[int, int] = {}
    for piece, rank in zip(pieces, ranks, strict=True):
        best[piece.line] = min(best.get(piece.line, rank), rank)
    return [piece for piece, rank in zip(pieces, ranks, strict=True) if rank == best[piece.line]]


def piece_traits(region: Region, pieces: Sequence[Piece], kinds: Kinds = _ALL_KINDS) -> Iterator[tuple[str, ...]]:
    """A trait may be given twice."""
    root, label = region.root, region.label
    known: dict[Part, tuple[str, ...]] = {root: ("own text",)}
    number = line = part = 0
    last_line, last_top = -1, None
    for piece in pieces:
        holder = piece.part
        traits = known.get(holder) or known.setdefault(holder, _markup(holder, root)) if kinds.markup else ()
        if kinds.positions:
            top = holder
            while top is not root and top.parent is not root and top.parent:
                top = top.parent
            number, line, part = number + 1, line + (piece.line != last_line), part + (top is not last_top)
            last_line, last_top = piece.line, top
            traits += _positions(number, line, part)
        if kinds.quotes and len(piece.text) <= _LONGEST_QUOTE:
            traits += (f'"{stock_text(piece.text)}"',)
        if piece.has_colon:
            traits += ("colon", "own colon") if holder is root else ("colon",)
        if piece.described:
            traits += ("picture",)
        if kinds.lines:
            if label:
                traits += ("label's line",) if piece.line == label.line else ("other line",)
            if piece.line == pieces[-1].line:
                traits += ("last line", "last piece") if piece is pieces[-1] else ("last line",)
        yield traits


def joint_traits(before: Piece, piece: Piece) -> set[str]:
    traits, part = {"any"}, piece.part
    while part.start > before.index and part.parent:
        traits.update(_names(part.tag, part.classes))
        part = part.parent
    if before.line != piece.line:
        traits.update(("new line", "br") if before.block is piece.block else ("new line",))
    else:
        opening = piece.text[: len(piece.text) - len(piece.text.lstrip(PUNCTUATION))]
        marks = before.text[-1] + before.trail + piece.lead + opening
        for mark in marks:
            if mark != " " and mark in PUNCTUATION:
                traits.add(f'"{mark}"')
    if piece.index > before.index + 1:
        traits.add("gap")
    if "a" in traits and before.part.link is not None:
        traits.add("links")
    return traits


def _markup(part: Part, root: Part) -> tuple[str, ...]:
    traits: tuple[str, ...] = (f"{part.tag}'s text",)
    if style := part.style & ~root.style:
        traits += tuple([name for name, flags in _STYLES.items() if style & flags])
    while True:
        traits += _names(part.tag, part.classes)
        if name := part.element.get(b"id"):
            traits += (f"#{name}",)
        if part.parent is root or part.parent is None:
            return (*traits, f"> {part.tag}")
        part = part.parent


@lru_cache(maxsize=4096)
def _names(tag: str, classes: str) -> tuple[str, ...]:
    return tag, *(f".{name}" for name in classes.split())


@lru_cache(maxsize=4096)
def _positions(piece: int, line: int, part: int) -> tuple[str, ...]:
    return _position("piece", piece) + _position("line", line) + _position("part", part)


def _position(unit: str, number: int) -> tuple[str, ...]:
    return (f"{unit} {number}",) if number <= _FARTHEST else ()
