"""Chooses among readings that claim the same text."""

from openceres.extract.full.anchors import Anchor
from openceres.extract.full.layout import Layout
from openceres.extract.full.objects import Value
from openceres.extract.full.readings import Reading
from openceres.page.text import match_key

Scored = tuple[float, Reading]


def without_conflicts(layout: Layout, scored: list[Scored]) -> tuple[list[Scored], set[int], set[int]]:
    """The readings that stand, with the fields of their values and of their labels.

    The surest reading takes its fields first, so that no text is both a label and a value, or two values.
    """
    accepted = []
    values: set[int] = set()
    labels: dict[int, Anchor] = {}
    for confidence, reading in sorted(_without_hidden_copies(layout, scored), key=_precedence):
        anchor = reading.anchor
        own = range(anchor.start, anchor.end)
        if any(i in values or (i in labels and not (anchor.rest and labels[i] != anchor)) for i in own):
            continue
        free = [v for v in reading.values if not any(i in values or i in labels for i in _spanned(v, anchor))]
        if free:
            accepted.append((confidence, reading._replace(values=free)))
            labels.update(dict.fromkeys(own, anchor))
            values.update(index for value in free for index in _spanned(value, anchor))
    return accepted, values, set(labels)


def _without_hidden_copies(layout: Layout, scored: list[Scored]) -> list[Scored]:
    """A hidden pair counts, as in a closed tab, unless the page also shows its label."""
    hidden = {r.anchor for _, r in scored if layout.is_hidden(layout.fields[r.anchor.start])}
    if not hidden:
        return scored
    shown = {match_key(r.anchor.label) for confidence, r in scored if confidence >= 0.5 and r.anchor not in hidden}
    return [(c, r) for c, r in scored if r.anchor not in hidden or match_key(r.anchor.label) not in shown]


def _precedence(scored: Scored) -> tuple[float, int]:
    """A likely label with an element of its own goes before a colon inside its value."""
    confidence, reading = scored
    explicit = confidence >= 0.5 and not reading.anchor.rest and (reading.anchor.colon or reading.region.kind == "row")
    return -confidence - explicit, -reading.anchor.end


def _spanned(value: Value, anchor: Anchor) -> list[int]:
    return [field.index for field in value.fields if field.index != anchor.start]
