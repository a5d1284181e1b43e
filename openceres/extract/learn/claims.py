"""Settles which slot gets a text that several would read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openceres.extract.learn.cuts import Value
from openceres.extract.template.labels import Label
from openceres.extract.template.slots import Slot


class Claim(NamedTuple):
    """A slot's values on one page."""

    confidence: float
    slot: Slot
    label: Label
    values: Sequence[Value]
    relation: str | None = None


def settle(claims: Sequence[Claim]) -> Iterator[Claim]:
    """The surest first. A description may hold labelled lines of its own, and then both are facts."""
    labels: set[int] = set()
    value_sizes: dict[int, int] = {}
    for claim in sorted(claims, key=lambda claim: (-claim.confidence, claim.label.start - claim.label.end)):
        label = claim.label
        is_nested = label.colon and value_sizes.get(label.start, 0) > 2 * sum(len(v.pieces) + 1 for v in claim.values)
        if label.start in labels or (label.start in value_sizes and not is_nested):
            continue
        values = [value for value in claim.values if is_nested or _is_free(value, labels, value_sizes)]
        if values:
            labels.update(range(label.start, label.end))
            value_sizes |= {piece.index: len(value.pieces) for value in values for piece in value.pieces}
            yield claim._replace(values=values)


def _is_free(value: Value, labels: set[int], values: dict[int, int]) -> bool:
    taken = sum(len(piece.text) for piece in value.pieces if piece.index in labels or piece.index in values)
    return 2 * taken < len(value.text)
