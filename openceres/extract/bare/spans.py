"""The ways of cutting a value out of an element. Learning and running share them, so both see the same values."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from openceres.extract.bare.cues import close_cues
from openceres.extract.bare.shapes import SHAPES, Shape
from openceres.extract.declared.properties import is_category
from openceres.extract.template.labels import TITLE_TAGS
from openceres.extract.template.regions import in_sight
from openceres.page.appearance import Style
from openceres.page.currencies import is_currency
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.relations import PRICE_OR_FORMER, standard_relation
from openceres.page.strings import has_letter, trim, width
from openceres.page.text import match_key
from openceres.page.vocabulary import is_word

# `whole` is all of a small element's text, and `own` a text node of a larger one. `paragraphs` go on past the element.
Cut = Literal["whole", "own", "prose", "paragraphs", "links", "picture"]

MOST_PIECES, MOST_PROSE_PIECES, MOST_LINKS = 8, 150, 14
_LONGEST, _SHORTEST_PROSE, _WIDEST_STEP = 160, 20, 90
_HIDDEN, _STRUCK = int(Style.HIDDEN), int(Style.STRUCK)
_CENTS = re.compile(r"\d\d(?: ?\D{1,3})?")
_ARROW = re.compile("[>›»→]")
_WHOLE = re.compile(r"\D{0,4}\d[\d.,' ]*")


class Span(NamedTuple):
    """What one element offers as values of one kind. `state` tells apart elements that share a place."""

    kind: str
    state: str
    part: Part
    pieces: Sequence[Piece]
    values: Sequence[str]
    plain: bool = False
    relation: str | None = None


def spans_of(pieces: Sequence[Piece], part: Part, cut: Cut, subject: str, kind: str | None = None) -> Iterator[Span]:
    """Of one `kind`, or of any."""
    if cut == "whole":
        if part.end - part.start <= MOST_PIECES:
            yield from _short(pieces, in_sight(pieces[part.start : part.end]), part, kind)
    elif cut == "own":
        own = [piece for piece in pieces[part.start : min(part.end, part.start + 60)] if piece.part is part]
        for piece in own if part.end - part.start > 1 else ():
            yield from _short(pieces, [piece], part, kind)
    elif cut == "links":
        yield from _links(pieces, part, subject)
    else:
        yield from _prose(pieces, part, cut == "paragraphs")


def _short(page: Sequence[Piece], pieces: Sequence[Piece], part: Part, kind: str | None) -> Iterator[Span]:
    pieces = _with_currency(page, pieces)
    text, first = _joined(pieces), pieces[0]
    if len(text) > _LONGEST or pieces[-1].has_colon or (part.tag == "tr" and len(pieces) > 1):
        return
    cues = close_cues(part)
    if first.index and len(text) < 30 and standard_relation(page[first.index - 1].text[:40]) == "sku":
        cues |= {"sku"}
    state = "hidden" if first.part.style & _HIDDEN else "struck" if first.part.style & _STRUCK else ""
    is_one_line = first.line == pieces[-1].line
    for own, shape in _shapes(text, cues, kind):
        if own in PRICE_OR_FORMER:
            if not _is_cut_short(page, pieces) and (state != "struck" or own == "listPrice"):
                yield Span(own, state or "former" * ("former" in cues), part, pieces, [shape.value], shape.plain)
        elif own == "address" or (is_one_line and state != "struck" and _may_be(own, page, pieces, part)):
            yield Span(own, state, part, pieces, [shape.value], shape.plain, shape.relation)


def _may_be(kind: str, page: Sequence[Piece], pieces: Sequence[Piece], part: Part) -> bool:
    if kind == "other":
        # Elements side by side, with no words of their parent's between them, are several values.
        return (len(pieces) == 1 or any(piece.part is part for piece in pieces)) and _stands_out(page, pieces)
    if kind == "availability":
        return not pieces[0].part.style & _HIDDEN  # Templates hold every stock line, for a script to choose from.
    if kind == "category" and any(piece.part.link for piece in pieces):
        return False  # It is read with the list that it is in.
    return kind not in ("author", "category") or not pieces[0].described


def _with_currency(page: Sequence[Piece], pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A figure with the sign that stands beside it in an element of its own."""
    first, last = pieces[0], pieces[-1]
    if first.text[0].isdigit() and last.text[-1].isdigit():
        for index in (first.index - 1, last.index + 1):
            if 0 <= index < len(page) and page[index].line == first.line and is_currency(page[index].text[:8]):
                return sorted([*pieces, page[index]], key=lambda piece: piece.index)
    return pieces


def _stands_out(page: Sequence[Piece], pieces: Sequence[Piece]) -> bool:
    """It is shown, and is neither a label with its value nor a word of a sentence."""
    first, last = pieces[0], pieces[-1]
    if (
        first.described
        or first.bound
        or first.part.style
        or first.block.tag == "button"
        or any(piece.has_colon for piece in pieces)
    ):
        return False
    near = (*page[max(first.index - 1, 0) : first.index], *page[last.index + 1 : last.index + 2])
    return not any(
        other.line == first.line and other.part.start <= first.index < other.part.end
        for other in near
        if other.block.tag not in TITLE_TAGS
    )


@lru_cache(maxsize=32768)
def _shapes(text: str, cues: frozenset[str], kind: str | None) -> list[tuple[str, Shape]]:
    return [(own, shape) for own in ([kind] if kind else SHAPES) if (shape := SHAPES[own](text, cues))]


def _joined(pieces: Sequence[Piece]) -> str:
    """Cents that a style sheet sets off get the decimal mark that a reader imagines."""
    for position, piece in enumerate(pieces[1:], 1):
        whole = join_pieces(pieces[:position]) if _CENTS.fullmatch(piece.text) else ""
        if not _WHOLE.fullmatch(whole) or re.search(r"[.,]\d\d$", whole):
            continue
        signs = re.sub(r"[\d.,' ]", "", whole + join_pieces(pieces[position:]))
        if "price" in close_cues(piece.part) or (" " not in piece.lead and is_currency(signs)):
            mark = whole[-1] if whole[-1] in ".," else "," if "." in whole or "," in piece.lead else "."
            return whole.rstrip(".,") + mark + join_pieces(pieces[position:]).lstrip(".,")
    return join_pieces(pieces)


def _is_cut_short(page: Sequence[Piece], pieces: Sequence[Piece]) -> bool:
    """Half a price, such as the 49 or the 99 of 49⁹⁹."""
    first, last = pieces[0], pieces[-1]
    after = page[last.index + 1].text.lstrip(".,") if last.index + 1 < len(page) else ""
    lacks_cents = last.text.rstrip(".,")[-1:].isdigit() and not re.search(r"[.,]\d\d(?!\d)", last.text)
    if lacks_cents and _CENTS.fullmatch(after) and "%" not in after:
        return True
    before = page[first.index - 1].text if first.index else ""
    return _CENTS.fullmatch(first.text.lstrip(".,")) is not None and _WHOLE.fullmatch(before) is not None


def _prose(pieces: Sequence[Piece], part: Part, with_following: bool) -> Iterator[Span]:
    end = part.end
    while with_following and end < len(pieces) and end - part.start < MOST_PROSE_PIECES:
        following = next((outer for outer in pieces[end].part.lineage() if outer.parent is part.parent), None)
        if not following or following.tag not in ("p", "ul", "ol") or pieces[end].has_colon:
            break
        end = following.end
    if end - part.start > 2 * MOST_PROSE_PIECES:
        return
    own = [piece for piece in pieces[part.start : end] if not piece.described and piece.part.style == part.style]
    own = [piece for piece in own if piece.block.tag != "button"]
    while own and own[0].block.tag in TITLE_TAGS and own[0].block is not own[-1].block:
        del own[0]
    if own and not own[-1].has_colon and width(text := join_pieces(own)) >= _SHORTEST_PROSE:
        yield Span("description", "hidden" if part.style & _HIDDEN else "", part, own, [text])


def _links(pieces: Sequence[Piece], part: Part, subject: str) -> Iterator[Span]:
    """A breadcrumb or a list of tags. Its first text may introduce it, and its last name the topic."""
    if part.end - part.start > MOST_LINKS:
        return
    shown = [p for p in pieces[part.start : part.end] if has_letter(p.text) and not (p.has_colon or p.part.style)]
    steps = [piece for piece in shown if _leads_away(piece) or (piece is shown[-1] and len(shown) > 1)]
    kept = [
        piece
        for piece in steps
        if not piece.described and width(piece.text) <= _WIDEST_STEP
        if is_category(piece.text, piece.part.link or "", piece is steps[0], piece is steps[-1], subject)
    ]
    if not (kept and any(map(_leads_away, steps))):
        return
    cues = close_cues(part) | (close_cues(kept[0].part) & close_cues(kept[-1].part))
    # A slash also parts the members of a menu or any other list.
    marks = "".join(piece.trail for piece in shown[:-1])
    is_separated = _ARROW.search(marks) or ("/" in marks and is_word(steps[0].text, "home"))
    ends_in_subject = len(steps) > 2 and match_key(steps[-1].text) == match_key(subject)
    is_trail = "trail" in cues or ends_in_subject or bool(is_separated and _leads_away(steps[0]))
    if is_trail or "category" in cues:
        kept = list({trim(piece.text): piece for piece in kept if is_trail or _leads_away(piece)}.values())
        yield from [Span("category", "trail" * is_trail, part, kept, [trim(p.text) for p in kept])] if kept else ()


def _leads_away(piece: Piece) -> bool:
    return bool(piece.part.link) and not (piece.part.link or "").startswith(("#", "javascript:"))
