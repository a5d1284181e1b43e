"""The arrays that the network reads, with a row for each leaf."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Landmark(IntEnum):
    """Leaves that bear on a leaf from afar. Where there is none, the leaf stands for it itself."""

    HEADING = 0
    COLUMN_HEAD = 1
    # The tab or link that opens the leaf's panel.
    OPENER = 2
    # The leaves before and after it at the same place.
    EARLIER = 3
    LATER = 4
    FIRST_OF_HOLDER = 5
    FIRST_OF_SECOND_HOLDER = 6
    FIRST_OF_THIRD_HOLDER = 7
    # The likeliest name of the page.
    TITLE = 8
    # The leaf before the first of the like rows that the leaf is in, which is often their heading.
    BEFORE_ROWS = 9
    FIRST_OF_ROW = 10


class Position(IntEnum):
    """What tells how two leaves stand to each other."""

    DEPTH = 0
    # The depth at which the leaf meets the one before it.
    MEET = 1
    LINE = 2
    COLUMN = 3
    # The number of leaves before it in its nearest holder, which is its column in a table of `div`s.
    ORDINAL = 4
    LINK = 5
    PATH = 6
    # The branch of its row, or 0.
    ROW = 7
    # Whether its page's title has its text, and no other page's has.
    IN_TITLE = 8


class Group(IntEnum):
    """Leaves that are alike, on all pages."""

    PLACE = 0
    SLOT = 1
    TEXT = 2
    # All the leaves of like rows.
    ROWS = 3


# The widths of the bags of words: the text's, and those of the nearest, the near and all class names, the link's and
# the declared names.
BAGS = (8, 6, 8, 24, 4, 4)


class Inputs(NamedTuple):
    """`spans` are runs of leaves around each, from a start up to an end. `words` has the bags side by side."""

    numbers: NDArray[np.float16]
    codes: NDArray[np.int16]
    words: NDArray[np.int32]
    landmarks: NDArray[np.int32]
    spans: NDArray[np.int32]
    positions: NDArray[np.int32]
    groups: NDArray[np.int32]


def joined(pages: Sequence[Inputs]) -> Inputs:
    """The leaves of one page after those of another."""
    sizes = [len(page.numbers) for page in pages]
    before = np.repeat(np.cumsum([0, *sizes[:-1]], dtype=np.int32), sizes)
    whole = Inputs(*map(np.concatenate, zip(*pages, strict=True)))
    return whole._replace(landmarks=whole.landmarks + before[:, None], spans=whole.spans + before[:, None, None])
