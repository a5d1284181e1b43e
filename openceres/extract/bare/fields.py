"""Parts a text such as `2005 · G · 128 min` into the fields that a template has joined."""

import re
from collections import Counter
from collections.abc import Sequence

from openceres.extract.bare.cues import close_cues
from openceres.extract.bare.shapes import SHAPES
from openceres.extract.bare.slots import BareSlot, Sighting
from openceres.extract.bare.spans import Span
from openceres.page.reader import join_pieces
from openceres.page.strings import has_letter, trim

_MARK = re.compile(r"([·•∙⋅|｜]|(?<= )[・/–—-](?= ))")
# One of these alone is as often part of a range, a score or a name.
_WEAK_MARKS = frozenset("/–—-")
_TIME = re.compile(r" ?\d\d?:\d\d")
_FEWEST_PAGES = 3


def split(span: Span) -> tuple[str, list[str]]:
    """The marks in its text, and the fields around them. Weak marks part nothing beside a strong one."""
    text = trim(join_pieces(span.pieces))
    # A date keeps its time of day.
    marks = [mark for mark in _MARK.finditer(text) if span.kind != "date" or not _TIME.match(text, mark.end())]
    marks = [mark for mark in marks if mark[0] not in _WEAK_MARKS] or marks * (len(marks) > 1)
    starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(text)]
    fields = [trim(text[start:end].strip()) for start, end in zip(starts, ends, strict=True)]
    written = " ".join("".join(map(str, span.part.element.itertext())).split()) if marks else text
    return ("".join(mark[0] for mark in marks), fields) if all(own in written for own in fields) else ("", [text])


def value_in(field: str, kind: str, span: Span) -> str | None:
    if kind == "other":
        return field
    shape = SHAPES[kind](field, close_cues(span.part))
    return shape.value if shape else None


def usual_fields(slot: BareSlot, sightings: Sequence[Sighting]) -> tuple[str, list[list[tuple[int, str]]]]:
    """The marks that most of a slot's texts have, and each position's texts with their pages."""
    if slot.cut not in ("whole", "own") or slot.kind == "address":
        return "", []
    texts = [(page, *split(span)) for page, span, _ in sightings]
    [(marks, count)] = Counter(own for _, own, _ in texts).most_common(1)
    rows = [[(page, field) for field in fields] for page, own, fields in texts if own == marks]
    if not marks or 2 * count <= len(texts) or len({row[0][0] for row in rows}) < _FEWEST_PAGES:
        return "", []
    columns = list(map(list, zip(*rows, strict=True)))
    positions = Counter(text for column in columns for text in {text for _, text in column if has_letter(text)})
    # The members of a list, such as genres, turn up in any position.
    return ("", []) if 5 * sum(n > 1 for n in positions.values()) > len(positions) else (marks, columns)
