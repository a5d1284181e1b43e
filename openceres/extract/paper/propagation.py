"""Section 3.3's label propagation: MultiRankWalk (Lin and Cohen, 2010) from a page's seed labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openceres.extract.method import Example, Pair, SamplePage
from openceres.extract.paper.graph import similarity_graph
from openceres.extract.paper.layout import boxes_of

# The chance of taking one more step. The paper gives none. At PageRank's usual 0.85 the walk leaves a seed's block.
DAMPING = 0.3

_STEPS = 20


def multi_rank_walk(graph: sparse.csr_array, seeds: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each vertex's PageRank in a walk that restarts at the seeds, and in one that restarts at all the others."""
    is_seed = np.zeros(graph.shape[0])
    is_seed[list(seeds)] = 1.0
    restart = np.column_stack([is_seed, 1.0 - is_seed])
    restart /= np.maximum(restart.sum(axis=0), 1.0)
    outgoing = graph.sum(axis=1)
    # A walk that has nowhere to go stays, so that the restarts remain evenly divided.
    stays = sparse.diags_array((outgoing == 0).astype(float))
    step = (sparse.diags_array(1.0 / np.where(outgoing, outgoing, 1.0)) @ graph + stays).T.tocsr()
    rank = restart
    for _ in range(_STEPS):
        rank = (1.0 - DAMPING) * restart + DAMPING * (step @ rank)
    return rank[:, 0], rank[:, 1]


class PageGraph:
    """The graph of one page's pairs, as far as the labels that may serve as seeds need it."""

    def __init__(self, sampled: SamplePage, pairs: Sequence[Pair], possible_seeds: Sequence[Example]) -> None:
        self._pairs = pairs
        self._position = {pair.id: n for n, pair in enumerate(pairs)}
        self._graph = similarity_graph(sampled.page, boxes_of(sampled), pairs, self._positions(possible_seeds))

    def propagate(self, seeds: Sequence[Example]) -> list[Example]:
        """The seeds and the pairs that the walk finds positive.

        The extractor gives a field one class, so an object that is positive with several predicates keeps the surest.
        """
        positions = self._positions(seeds)
        positive, negative = multi_rank_walk(self._graph, positions)
        shares = positive / (positive + negative)
        labels = {self._pairs[n].value_field: label for n, label in zip(positions, seeds, strict=True)}
        for n in sorted(np.flatnonzero(positive > negative).tolist(), key=lambda n: -shares[n]):
            labels.setdefault(self._pairs[n].value_field, Example(self._pairs[n].id, "propagation", float(shares[n])))
        return sorted(labels.values(), key=lambda label: label.pair)

    def _positions(self, labels: Sequence[Example]) -> list[int]:
        return [self._position[label.pair] for label in labels]
