"""The panel that a tab opens, which may stand far from it."""

from collections.abc import Sequence

from openceres.extract.template.labels import Label
from openceres.page.reader import Part, Piece

_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_MOST_STEPS_UP = 3
_FARTHEST = 400


def panel_name(label: Piece) -> str | None:
    """The id that the label's link or button points to."""
    for part, _ in zip(label.part.lineage(), range(_MOST_STEPS_UP), strict=False):
        for attribute in _POINTERS:
            target = part.element.get(attribute, "")
            if len(target) > 1 and (attribute != "href" or target[0] == "#"):
                return target.removeprefix("#")
    return None


def panel_of(pieces: Sequence[Piece], label: Label) -> Sequence[Piece]:
    """Only where other tabs stand between. A panel right after its label is read like any other value."""
    if name := panel_name(pieces[label.start]):
        for piece in pieces[label.end + 1 : label.end + _FARTHEST]:
            part: Part | None = piece.part
            while part and part.start == piece.index:
                if part.element.get("id") == name:
                    return pieces[part.start : part.end]
                part = part.parent
    return ()
