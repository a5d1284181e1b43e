"""The stretch of a page in which a label's values may stand. It is generous: the cuts decide what is a value."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from openceres.extract.template.labels import LABEL_BLOCKS, TITLE_TAGS, Label
from openceres.extract.template.tables import cell_below, cell_of_topic
from openceres.extract.template.tabs import panel_of
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece

Side = Literal["after", "before", "below", "column", "panel", "inside"]
MOST_PIECES = 600

_MOST_BEFORE = 5
_MOST_LEVELS = 3
_ASIDE = int(Style.HIDDEN | Style.STRUCK)
_SPOKEN = int(Style.SPOKEN)
_MARKING_TAGS = LABEL_BLOCKS | {"b", "strong", "label"}


class Spot(NamedTuple):
    """A piece of a region. `route` leads to it from the label: a `^` for each step up, then the places down.

    `zone` is `line` on the label's line, `first` on the line that starts the region, `inner` where a lesser label or
    heading has begun, and otherwise `later`. `level` counts the ancestors of the label that have added pieces before.
    """

    piece: Piece
    route: str
    zone: str
    level: int


def region_of(pieces: Sequence[Piece], label: Label, side: Side, constants: Collection[str], topic: str) -> list[Spot]:
    """`constants` are the texts that the site's template repeats, and `topic` is the page's subject."""
    if side == "after":
        found = _after(pieces, label, constants)
    elif side == "before":
        found = _before(pieces, label)
    elif side == "panel":
        found = panel_of(pieces, label)[:MOST_PIECES]
    else:
        found = cell_below(pieces, label) if side == "below" else cell_of_topic(pieces, label, topic)
    return _spots(pieces[label.start], _without_pictures(in_sight(found), label, pieces), constants) if found else []


def _after(pieces: Sequence[Piece], label: Label, constants: Collection[str]) -> Sequence[Piece]:
    """Up to the next label of its rank, within the first ancestor that the label does not open."""
    first, frame = pieces[label.start], label.frame
    opener = label.start
    while opener and label.start - opener < 2 and _is_ornament(pieces[opener - 1], constants):
        opener -= 1
    end, levels = label.end, 0
    for part in first.part.lineage():
        if part.end > end:
            end, levels = part.end, levels + 1
        if (part.start < opener and (levels or part.block is None or not label.colon)) or levels == _MOST_LEVELS:
            break
    end = min(end, label.end + MOST_PIECES)
    rank = frame.tag if frame and frame.tag in TITLE_TAGS else None
    for piece in pieces[label.end : end]:
        if frame and piece.index < frame.end:
            continue
        tag = piece.block.tag
        if piece.index == label.end and tag in HEADING_TAGS and piece.text not in constants:
            continue  # A value may be set as a heading.
        if (
            _is_peer(piece, first, label, constants)
            or (tag in HEADING_TAGS and (tag <= rank if rank in HEADING_TAGS else piece.text in constants))
            or (not rank and piece.has_colon and piece.text in constants and not _opens_value(pieces, piece, label))
        ):
            end = piece.index
            break
    return pieces[label.end : end]


def _opens_value(pieces: Sequence[Piece], piece: Piece, label: Label) -> bool:
    """Right after a label, `ISBN:123` or `Part 1: Home` in one text node is its value."""
    following = pieces[piece.index + 1 : piece.index + 2]
    return piece.index == label.end and label.frame is not None and any(other.continued for other in following)


def _is_ornament(piece: Piece, constants: Collection[str]) -> bool:
    """An icon, or a link such as "Edit", which may stand before a label."""
    is_symbol = not any(map(str.isalnum, piece.text))
    return piece.described or is_symbol or (piece.part.link is not None and piece.text in constants)


def _is_peer(piece: Piece, first: Piece, label: Label, constants: Collection[str]) -> bool:
    """Whether the piece starts another label like this one."""
    frame = label.frame
    if frame is None:
        if label.colon:
            return piece.has_colon and piece.opens_line and piece.part.tag == first.part.tag
        return piece.opens_line and piece.part.place == first.part.place and piece.text in constants
    part: Part | None = piece.part
    while part and part.depth > frame.depth and part.start == piece.index:
        part = part.parent
    if part is None or part.start != piece.index or part.depth != frame.depth or part.tag != frame.tag:
        return False
    if frame.tag in LABEL_BLOCKS or (label.colon and piece.has_colon and part.end == piece.index + 1):
        return True
    if label.colon and (piece.text not in constants or not piece.opens_line):
        return False
    if piece.index == label.end:
        # Labels and values may be dressed alike, but the links of a menu do not name each other.
        return part.classes == frame.classes and (frame.tag in _MARKING_TAGS or first.part.link is not None)
    if (part.element.getprevious() is None) != (frame.element.getprevious() is None):
        return part.classes == frame.classes and (piece.text in constants or part.parent is frame.parent)
    return part.classes == frame.classes or (piece.text in constants and piece.opens_line == first.opens_line)


def _before(pieces: Sequence[Piece], label: Label) -> Sequence[Piece]:
    """The few pieces that share a small element with a label at its end, or that precede a bracketed label."""
    first = pieces[label.start]
    if label.colon or not label.start:
        return ()
    holder = first.part.holding(label.start - 1)
    if holder.end == label.end and label.start - holder.start <= _MOST_BEFORE:
        return pieces[holder.start : label.start]
    bracketed = first.text[0] in "(（" or first.lead.endswith(("(", "（"))
    return pieces[label.start - 1 : label.start] if bracketed and not first.opens_line else ()


def in_sight(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Without what is hidden, struck out or only described on a line that shows something else."""
    if not any(piece.described or piece.part.style for piece in pieces):
        return pieces
    best: dict[int, int] = {}
    for piece in pieces:
        best[piece.line] = min(best.get(piece.line, 2), _obscurity(piece))
    return [piece for piece in pieces if _obscurity(piece) == best[piece.line]]


def _without_pictures(found: Sequence[Piece], label: Label, pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A picture is a value only where there is no text as near to the label."""
    shown = [piece for piece in found if not piece.described]
    if not shown or len(shown) == len(found):
        return found
    nearest = pieces[label.start].part.holding(found[0].index)
    return shown if shown[0].index < nearest.end else [piece for piece in found if piece.index < nearest.end]


def _obscurity(piece: Piece) -> int:
    style = piece.part.style
    return 2 if piece.described or style & _ASIDE else 1 if style & _SPOKEN else 0


def _spots(label: Piece, pieces: Sequence[Piece], constants: Collection[str]) -> list[Spot]:
    spots: list[Spot] = []
    holder, level, first_line = label.part.holding(pieces[0].index), 0, None
    inner_line, inner_block, under_heading = -1, None, False
    for piece in pieces:
        if piece.index >= holder.end:
            holder, level = holder.holding(piece.index), level + 1
        if piece.line == label.line:
            zone = "line"
        else:
            first_line = first_line or piece.line
            if piece.text in constants:
                under_heading = under_heading or piece.block.tag in HEADING_TAGS
                if piece.has_colon:
                    inner_line, inner_block = piece.line, piece.block
            elif piece.block is inner_block and spots[-1].piece.has_colon:
                inner_line = piece.line
            is_inner = under_heading or piece.line == inner_line
            zone = "inner" if is_inner else "first" if piece.line == first_line else "later"
        route = "^" * (label.part.depth - holder.depth) + piece.part.place[len(holder.place) :]
        spots.append(Spot(piece, route, zone, level))
    return spots
