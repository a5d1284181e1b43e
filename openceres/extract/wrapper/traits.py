"""The terms in which a cut speaks of the pieces of a text, and of the joints between them.

Of a piece: a tag, `.class` or `#id` of an element around it; `> tag` for the outermost of those; `own text`; its text
in quotes; `hidden`, `struck`, `picture`, `colon`; and its position, such as `line 2`, `part 1` or `last piece`.

Of a joint: a tag or `.class` that begins there; `new line`, `br`, `links`, `gap`, `any`; and a mark in quotes.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from openceres.page.appearance import Style
from openceres.page.reader import Part, Piece
from openceres.page.strings import PUNCTUATION, stock_text

_STYLES = {"hidden": int(Style.HIDDEN | Style.SPOKEN), "struck": int(Style.STRUCK)}
_ASIDE, _SPOKEN = int(Style.HIDDEN | Style.STRUCK), int(Style.SPOKEN)
_FARTHEST = 8
_LONGEST_QUOTE = 120


class Region(NamedTuple):
    """Pieces within `root`, which may follow or precede a `label`."""

    root: Part
    pieces: Sequence[Piece]
    label: Piece | None = None


def shown(region: Region, unseen: bool = False) -> Sequence[Piece]:
    """Without what is hidden or struck out on a line that shows something else. A picture counts only without text."""
    pieces, own = region.pieces, region.root.style
    if len(pieces) < 2 or not [piece for piece in pieces if piece.described or piece.part.style != own]:
        return pieces
    pieces = [piece for piece in pieces if not piece.described] or pieces
    if unseen:
        return pieces
    ranks = [2 if (style := piece.part.style & ~own) & _ASIDE else bool(style & _SPOKEN) for piece in pieces]
    best: dict[int, int] = {}
    for piece, rank in zip(pieces, ranks, strict=True):
        best[piece.line] = min(best.get(piece.line, rank), rank)
    return [piece for piece, rank in zip(pieces, ranks, strict=True) if rank == best[piece.line]]


def piece_traits(region: Region, pieces: Sequence[Piece], quoted: bool = True) -> Iterator[set[str]]:
    """A piece's own text is among them only if `quoted`."""
    root, label = region.root, region.label
    known: dict[Part, tuple[Part | None, list[str]]] = {root: (None, ["own text"])}
    line = part = 0
    last_line, last_top = -1, None
    for number, piece in enumerate(pieces, 1):
        if piece.part not in known:
            known[piece.part] = _markup(piece.part, root)
        top, markup = known[piece.part]
        line, part = line + (piece.line != last_line), part + (top is not last_top or number == 1)
        last_line, last_top = piece.line, top
        traits = {*markup, *_positions(number, line, part)}
        if quoted and len(piece.text) <= _LONGEST_QUOTE:
            traits.add(f'"{stock_text(piece.text)}"')
        if piece.has_colon:
            traits.update(("colon", "own colon") if top is None else ("colon",))
        if piece.described:
            traits.add("picture")
        if label:
            traits.add("label's line" if last_line == label.line else "other line")
        if last_line == pieces[-1].line:
            traits.update(("last line", "last piece") if piece is pieces[-1] else ("last line",))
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
        traits.update(f'"{mark}"' for mark in marks if mark in PUNCTUATION and mark != " ")
    if piece.index > before.index + 1:
        traits.add("gap")
    if "a" in traits and before.part.link is not None:
        traits.add("links")
    return traits


def _markup(part: Part, root: Part) -> tuple[Part, list[str]]:
    """The outermost element below the root, and the traits."""
    style = part.style & ~root.style
    traits = [name for name, flags in _STYLES.items() if style & flags] if style else []
    traits.append(f"{part.tag}'s text")
    while True:
        traits += _names(part.tag, part.classes)
        if name := part.element.get("id"):
            traits.append(f"#{name}")
        if part.parent is root or part.parent is None:
            return part, [*traits, f"> {part.tag}"]
        part = part.parent


@lru_cache(maxsize=4096)
def _names(tag: str, classes: str) -> tuple[str, ...]:
    return tag, *(f".{name}" for name in classes.split())


@lru_cache(maxsize=4096)
def _positions(*numbers: int) -> tuple[str, ...]:
    return tuple(f"{unit} {n}" for unit, n in zip(("piece", "line", "part"), numbers, strict=True) if n <= _FARTHEST)
