"""The heading that a block of rows stands under."""

from collections.abc import Sequence

from openceres.extract.repeats.cells import leads_away, shown_pieces
from openceres.extract.repeats.cues import RELATED, roles_of
from openceres.extract.repeats.layout import Block
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.strings import may_be_label, trim

_TITLE_TAGS = HEADING_TAGS | {"summary", "legend"}
_FARTHEST = 80


def heading_of(pieces: Sequence[Piece], block: Block) -> str:
    return heading_text(pieces, heading_part(pieces, block))


def is_related_box(pieces: Sequence[Piece], block: Block) -> bool:
    """A heading such as "Related searches" that has links of its own does not head the rows below those."""
    heading = heading_part(pieces, block)
    if not heading or heading.tag == "h1" or not RELATED.search(heading_text(pieces, heading)):
        return False
    return len({leads_away(piece.part.link) for piece in pieces[heading.end : block.start]} - {None}) < 2


def heading_part(pieces: Sequence[Piece], block: Block) -> Part | None:
    """The nearest one before it, unless that heads only a box of its own. A styled line counts if it is adjacent."""
    start = block.start
    for piece in reversed(pieces[max(0, start - _FARTHEST) : start]):
        for part in piece.part.lineage():
            if part.end > start or part.end - part.start > 8:
                break
            is_styled = start - part.end < 2 and part.block is None and "name" in roles_of(part)
            if (part.tag in _TITLE_TAGS or is_styled) and _leads_to(part, start):
                return part
    return None


def heading_text(pieces: Sequence[Piece], heading: Part | None) -> str:
    """Without the count or the button that may follow it."""
    if heading is None:
        return ""
    shown = [piece for piece in shown_pieces(pieces[heading.start : heading.end], heading) if not piece.described]
    own = [piece for piece in shown if piece.part is shown[0].part]
    text = trim(join_pieces(own)) if own else ""
    return text if may_be_label(text) else ""


def _leads_to(heading: Part, start: int) -> bool:
    box = heading
    while box.parent and box.parent.end <= start:
        box = box.parent
    return heading.tag == "h1" or box.end - heading.end <= 6
