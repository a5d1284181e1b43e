"""The lines of a label's region. A value is most often one whole line."""

from collections.abc import Sequence
from itertools import groupby

from openceres.extract.template.regions import Spot
from openceres.page.reader import Part, Piece
from openceres.page.strings import ends_sentence, width

# A line is prose when it has this much text outside any inline element, and few links.
_PROSE_WIDTH, _PROSE_LINKED = 50, 0.35


class Line:
    """`route` leads to the smallest element that holds the line, and `linked` is the share of it within links.

    Its `phrases` are its spots, each with those that are bound to it.
    """

    __slots__ = ("first", "is_prose", "last", "linked", "phrases", "route", "spots", "text", "width")

    def __init__(self, spots: Sequence[Spot]) -> None:
        self.spots = spots
        self.first, self.last = spots[0], spots[-1]
        holder = self.first.piece.part.holding(self.last.piece.index)
        self.route = route_to(self.first, holder)
        self.text = " ".join([spot.piece.text for spot in spots])
        self.phrases: list[list[Spot]] = []
        self.width = linked = bare = 0
        for spot in spots:
            piece = spot.piece
            size = width(piece.text)
            self.width += size
            if piece.part.link is not None:
                linked += size
            elif piece.part is holder:
                bare += size
            if self.phrases and piece.bound:
                self.phrases[-1].append(spot)
            else:
                self.phrases.append([spot])
        self.linked = linked / self.width
        self.is_prose = bare >= _PROSE_WIDTH and self.linked < _PROSE_LINKED

    def loose_from(self) -> int:
        """The first phrase that may be left out while the line is kept. Prose loses only the controls at its end."""
        position = len(self.phrases)
        if not self.is_prose:
            return 0 if position > 1 else 1
        while position > 1 and is_control(self.phrases[position - 1][0].piece):
            position -= 1
        # A link that ends a sentence is part of it.
        before, last = self.phrases[position - 1][-1].piece, self.last.piece
        completes = ends_sentence(last.text + last.trail) and not ends_sentence(before.text + before.trail)
        return len(self.phrases) if completes else position


def lines_of(spots: Sequence[Spot]) -> list[Line]:
    return [Line(list(own)) for _, own in groupby(spots, key=lambda spot: spot.piece.line)]


def route_to(spot: Spot, ancestor: Part) -> str:
    """The spot's route, as far as this ancestor of its piece."""
    below = len(spot.piece.part.place) - len(ancestor.place)
    return spot.route[: max(len(spot.route) - below, spot.route.count("^"))] if below else spot.route


def is_control(piece: Piece) -> bool:
    part = piece.part
    return part.link is not None or "button" in (part.tag, part.parent.tag if part.parent else "")
