"""Section 3.3's similarity graph, whose vertices are the candidate pairs of one page."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openceres.extract.method import Pair
from openceres.extract.paper.dom import path_between
from openceres.page.box import Box
from openceres.page.document import Page

EDGES_PER_VERTEX = 10

_Floats = NDArray[np.float32]
_Indices = NDArray[np.intp]

# In pixels. A shorter distance or overlap is rounding.
_TOLERANCE = 2.0
# A pair is compared with this many like-formatted ones before and after it, which keeps huge pages linear.
_REACH = 1500
_BATCH = 64


def similarity_graph(
    page: Page, boxes: Mapping[int, Box], pairs: Sequence[Pair], seeds: Collection[int]
) -> sparse.csr_array:
    """Undirected. An edge is kept when it is among the ten heaviest of either end.

    Edges join only pairs of one format, and a format without a seed stays negative whatever its edges. So only the
    formats of `seeds`, which are positions in `pairs`, get any.
    """
    formats = [(_format(boxes[pair.label_field]), _format(boxes[pair.value_field])) for pair in pairs]
    members = defaultdict(list)
    for position, key in enumerate(formats):
        members[key].append(position)
    graph = sparse.csr_array((len(pairs), len(pairs)))
    for key in {formats[seed] for seed in seeds}:
        positions = np.array(members[key])
        group = _Group(page, boxes, [pairs[position] for position in positions])
        edges = [group.heaviest_edges(start) for start in range(0, len(positions), _BATCH)]
        rows, columns, weights = map(np.concatenate, zip(*edges, strict=True))
        graph += sparse.csr_array((weights, (positions[rows], positions[columns])), shape=graph.shape)
    return graph.maximum(graph.T)


def _format(box: Box) -> tuple[str, float, int, str]:
    return box.font, box.size, box.weight, box.align


class _Group:
    """Pairs with the same predicate format and the same object format. Its arrays have a column per pair."""

    def __init__(self, page: Page, boxes: Mapping[int, Box], pairs: Sequence[Pair]) -> None:
        self._labels = _sides([boxes[pair.label_field] for pair in pairs])
        self._values = _sides([boxes[pair.value_field] for pair in pairs])
        self._across = _log_distances(self._labels[:2], self._values[:2])
        self._down = _log_distances(self._labels[2:], self._values[2:])
        paths = [path_between(page.fields[pair.label_field].node, page.fields[pair.value_field].node) for pair in pairs]
        self._paths = np.unique(paths, return_inverse=True)[1]

    def heaviest_edges(self, start: int) -> tuple[_Indices, _Indices, _Floats]:
        """For one batch of vertices. Of equally heavy edges, those to the nearer pairs are kept."""
        batch, others = slice(start, start + _BATCH), slice(max(0, start - _REACH), start + _BATCH + _REACH)
        weights = _best_ratio(self._across, batch, others) + _best_ratio(self._down, batch, others)
        weights += self._paths[batch, None] == self._paths[others]
        weights *= _aligned(self._labels, batch, others) & _aligned(self._values, batch, others)
        positions = np.arange(len(self._paths), dtype=np.int32)
        offsets = positions[others] - positions[batch, None]
        weights *= offsets != 0
        # Every edge of a vertex gets a rank of its own, so that the outcome does not depend on how numpy breaks ties.
        ranks = np.abs(4 * offsets + 1) - (100 * weights + 0.5).astype(np.int32) * 8 * (_REACH + _BATCH)
        count = min(EDGES_PER_VERTEX, ranks.shape[1])
        columns = np.argpartition(ranks, count - 1, axis=1)[:, :count].ravel()
        rows = np.repeat(np.arange(len(ranks)), count)
        kept = weights[rows, columns] > 0.005
        return rows[kept] + batch.start, columns[kept] + others.start, weights[rows, columns][kept]


def _sides(boxes: Sequence[Box]) -> _Floats:
    return np.array([(box.left, box.right, box.top, box.bottom) for box in boxes], dtype=np.float32).T.copy()


def _aligned(sides: _Floats, batch: slice, others: slice) -> NDArray[np.bool_]:
    """Whether two boxes share a column or a row."""
    left, right, top, bottom = sides
    column = (left[batch, None] < right[others]) & (left[others] < right[batch, None])
    row = (top[batch, None] < bottom[others] - _TOLERANCE) & (top[others] < bottom[batch, None] - _TOLERANCE)
    aligned: NDArray[np.bool_] = column | row
    return aligned


def _log_distances(label_sides: _Floats, value_sides: _Floats) -> _Floats:
    """Footnote 4's four distances, from either side of the predicate to either side of the object.

    They are logarithms, so that a ratio is a difference, and each direction is set so far from the others that
    the ratio between two of them is 0.
    """
    distances = (value_sides[:, None] - label_sides).reshape(4, -1)
    direction = np.sign(distances) * (np.abs(distances) >= _TOLERANCE)
    logarithms: _Floats = direction * (30 + np.log(np.maximum(np.abs(distances), 1)))
    return logarithms


def _best_ratio(log_distances: _Floats, batch: slice, others: slice) -> _Floats:
    """The shorter distance over the longer, by the measure that gives most."""
    ratios: _Floats = np.exp(-np.abs(log_distances[:, batch, None] - log_distances[:, None, others]).min(axis=0))
    return ratios
