"""How far apart two sites' values are, from 0 to 1, by the type that they share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from openceres.evaluation.systems.weir.rules import Column
from openceres.page.text import match_key
from openceres.page.values import read_typed

MIN_SHARED_ENTITIES = 3

_NUMBER_TOLERANCE = 0.02
# Each unit in the base unit of its kind.
_UNITS = {"mm": 0.001, "cm": 0.01, "km": 1000, "in": 0.0254, "ft": 0.3048, "g": 0.001, "lb": 0.4536, "oz": 0.02835}


def value_distances(first: Sequence[str], second: Sequence[str]) -> NDArray[np.float32]:
    """Two dates, numbers or measures either agree or do not. Anything else is compared as a string."""
    distances: NDArray[np.float32] = cdist(
        first, second, scorer=Indel.normalized_distance, processor=match_key, dtype=np.float32
    )
    (numbers, days), (other_numbers, other_days) = _readings(first), _readings(second)
    gap = np.abs(numbers[:, None] - other_numbers)
    allowed = _NUMBER_TOLERANCE * np.maximum(np.abs(numbers[:, None]), np.abs(other_numbers))
    np.copyto(distances, gap > allowed, where=~np.isnan(gap) & (distances > 0))
    gap = days[:, None] - other_days
    np.copyto(distances, gap != 0, where=~np.isnan(gap))
    return distances


def column_distances(first: Sequence[Column], second: Sequence[Column], entities: Sequence[str]) -> NDArray[np.float32]:
    """The mean over the entities for which either column has a value. A value that the other lacks counts as 1."""
    total, both, either = np.zeros((3, len(first), len(second)), dtype=np.float32)
    for entity in entities:
        has, other_has = (np.array([entity in c.values for c in side], dtype=bool) for side in (first, second))
        values = ([column.values[entity] for column in side if entity in column.values] for side in (first, second))
        total[np.ix_(has, other_has)] += value_distances(*values)
        both += has[:, None] & other_has
        either += has[:, None] | other_has
    return np.where(both >= MIN_SHARED_ENTITIES, (total + either - both) / np.maximum(either, 1), np.float32(1))


def _readings(values: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each value as a number and as a day, or NaN."""
    numbers, days = np.full((2, len(values)), np.nan)
    for n, (number, unit, day) in enumerate(read_typed(value, "en") for value in values):
        if number is not None:
            numbers[n] = number * _UNITS.get((unit or "").lower().rstrip("s."), 1)
        if day:
            days[n] = day.toordinal()
    return numbers, days
