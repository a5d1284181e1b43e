"""Pairs of leaves, and how the way from one to the other runs through the tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openceres.extract.model.inputs import Group, Inputs, Landmark, Position
from openceres.extract.sample.tree import Indexes

# A label is looked for this far before and after its value. A longer list hands it on from member to member.
_BEFORE, _AFTER = 18, 3
_FAR = (Landmark.HEADING, Landmark.COLUMN_HEAD, Landmark.OPENER, Landmark.EARLIER, Landmark.FIRST_OF_THIRD_HOLDER)
_SIZES = (24, 36, 4, *(2,) * (8 + len(_FAR)))
WAY_CODES = sum(_SIZES)
# Leaves that are further apart share no value and no row.
FARTHEST_TIE = 60


class Pairs(NamedTuple):
    """`parting` is the leaf before which the way between the two is highest in the tree."""

    leaf: Indexes
    other: Indexes
    parting: Indexes
    codes: Indexes


def label_candidates(inputs: Inputs, leaves: Indexes) -> Indexes:
    """A row for each leaf. A leaf that is its own candidate has no label."""
    start, end = inputs.spans[leaves, -1].T
    near = (leaves[:, None] + np.arange(-_BEFORE, _AFTER + 1)).clip(start[:, None], end[:, None] - 1)
    return np.column_stack([near, inputs.landmarks[leaves][:, _FAR]])


def pairs_of(inputs: Inputs, leaf: Indexes, other: Indexes, is_label: NDArray[np.bool_]) -> Pairs:
    positions, count = inputs.positions, len(inputs.positions)
    low, high = np.minimum(leaf, other), np.maximum(leaf, other)
    meet, parting = np.divmod(
        _least(positions[:, Position.MEET].astype(np.int64) * count + np.arange(count), low, high), count
    )
    own, others = positions[leaf], positions[other]
    up, down = ((side[:, Position.DEPTH] - meet).clip(0, 5) for side in (others, own))
    gap = leaf - other
    far = np.where(gap < 6, gap.clip(-4) + 4, 5 + (2 * np.log2(gap.clip(1, 500))).astype(int))
    labels = np.cumsum(is_label)
    alike = [
        *((own == others)[:, [Position.LINE, Position.ORDINAL, Position.PATH]]).T,
        *(((own == others) & (own > 0))[:, [Position.COLUMN, Position.LINK, Position.ROW]]).T,
        *(inputs.groups[leaf] == inputs.groups[other])[:, [Group.PLACE, Group.ROWS]].T,
        *(inputs.landmarks[leaf][:, _FAR] == other[:, None]).T,
    ]
    codes = np.column_stack([far, 6 * up + down, (labels[high - 1] - labels[low]).clip(0, 3), *alike])
    return Pairs(leaf, other, parting, codes + np.cumsum([0, *_SIZES[:-1]]))


def _least(values: Indexes, low: Indexes, high: Indexes) -> Indexes:
    """The least of the values after each `low`, up to its `high`. Two runs of a power of two cover any range."""
    first = np.minimum(low + 1, high)
    level = np.log2(high - first + 1).astype(int)
    least = [values]
    for step in 2 ** np.arange(level.max(initial=0)):
        least.append(np.minimum(least[-1], np.roll(least[-1], -step)))
    table = np.stack(least)
    return np.asarray(np.minimum(table[level, first], table[level, high + 1 - 2**level]))
