"""The network. It is written once, for numpy's arrays in the product and for differentiable ones in training."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from openceres.extract.model.inputs import BAGS, Inputs
from openceres.extract.model.looks import CODES
from openceres.extract.model.pairs import WAY_CODES, Pairs, pairs_of
from openceres.extract.model.roles import KINDS, Role
from openceres.extract.model.words import vectors
from openceres.extract.sample.tree import Indexes

# One of numpy, or of the library that trains.
Array = Any

_NEIGHBOURS = (-2, -1, 1, 2)
LIKELY_LABEL = 0.3


class Shape(NamedTuple):
    """A leaf's `state` passes a `message` to the leaves around it in each of the `rounds`."""

    state: int = 96
    message: int = 24
    hidden: int = 144
    rounds: int = 4
    word: int = 32
    pair: int = 48


class Verdicts(NamedTuple):
    """Scores for each leaf, before any softmax.

    `owned` has two: that its row is a record if the page has a topic, and that it is an item if the page is a listing.
    `listing` has two about its page. The second rests on the measures alone, and so cannot know a site by heart.
    """

    states: Array
    roles: Array
    kinds: Array
    subject: Array
    owned: Array
    listing: Array


class Arithmetic:
    """What the network needs beyond operators. A trainer replaces it, and makes the weights that are asked for."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def linear(self, name: str, rows: Array, size: int) -> Array:
        return rows @ self.weights[name] + self.weights[f"{name}.bias"]

    def table(self, name: str, length: int, size: int) -> Array:
        return self.weights[name]

    def given(self, rows: NDArray[np.generic]) -> Array:
        return rows.astype(np.float32)

    def known(self, rows: Array) -> NDArray[np.float32]:
        return np.asarray(rows)

    def mixed(self, mixture: csr_array, rows: Array) -> Array:
        return mixture @ rows

    def joined(self, arrays: Sequence[Array], axis: int = 1) -> Array:
        return np.concatenate(arrays, axis)

    def normal(self, rows: Array) -> Array:
        return (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + 1e-5)

    def rectified(self, rows: Array) -> Array:
        return np.maximum(rows, 0)

    def squashed(self, rows: Array) -> Array:
        return np.tanh(rows)

    def thinned(self, rows: Array) -> Array:
        """Training drops some of the entries here."""
        return rows


class Network:
    def __init__(self, arithmetic: Arithmetic, shape: Shape) -> None:
        self._do, self._shape = arithmetic, shape

    def verdicts(self, inputs: Inputs) -> tuple[Verdicts, list[Array]]:
        """With the roles after each earlier round.

        A round mixes in a leaf's neighbours, its subtrees, its likely label and its like on every page.
        """
        do, shape, count = self._do, self._shape, len(inputs.numbers)
        pools, sources = _surroundings(inputs)
        states, roles = self._embedded(inputs), list[Array]()
        for number in range(shape.rounds):
            own = do.normal(states)
            message = do.linear(f"{number}.message", own, shape.message)
            pooled = do.joined([message, do.mixed(pools, message)], 0)
            heard = [own, do.mixed(sources, pooled).reshape(count, -1)]
            if roles:
                heard += self._from_labels(number, inputs, is_label(do.known(roles[-1])), message)
            hidden = do.thinned(do.rectified(do.linear(f"{number}.in", do.joined(heard), shape.hidden)))
            states = states + do.linear(f"{number}.out", hidden, shape.state)
            roles.append(do.linear("roles", do.normal(states), len(Role)))
        states = do.normal(states)
        page = do.linear("page", states, 4)
        listing = do.joined([page[:, 3:], do.linear("page.plain", do.given(inputs.numbers), 1)])
        kinds = do.linear("kinds", states, len(KINDS))
        return Verdicts(states, roles[-1], kinds, page[:, 0], page[:, 1:3], listing), roles[:-1]

    def ties(self, states: Array, pairs: Pairs) -> Array:
        """For each pair, the scores that the other leaf is the label, is in the same value, and is in the same row."""
        do, size, count = self._do, self._shape.pair, len(states)
        sides = do.linear("pair.sides", states, 3 * size).reshape(3 * count, size)
        table = do.joined([sides, do.table("pair.way", WAY_CODES, size)], 0)
        rows = np.column_stack([3 * pairs.leaf, 3 * pairs.other + 1, 3 * pairs.parting + 2, 3 * count + pairs.codes])
        return do.linear("pair.out", do.rectified(do.mixed(summing(rows, len(table)), table)), 3)

    def trust(self, signs: Array) -> Array:
        """The log odds that a value with these signs is right."""
        return self._do.linear("trust", signs, 1)[:, 0]

    def _embedded(self, inputs: Inputs) -> Array:
        do, shape = self._do, self._shape
        used, rows = np.unique(inputs.words, return_inverse=True)
        words = vectors(used)
        text, *names = (summing(bag, len(used), used[bag] > 0) for bag in np.split(rows, np.cumsum(BAGS[:-1]), 1))
        meaning = (text @ words) / np.maximum(np.diff(text.indptr), 1)[:, None] ** 0.75
        given = do.thinned(do.given(words))
        in_text, in_name = (do.rectified(do.linear(f"words.{use}", given, shape.word)) for use in ("text", "name"))
        cues = [do.mixed(text, in_text), *(do.mixed(bag, in_name) for bag in names)]
        measures = do.joined(
            [do.given(inputs.numbers), do.thinned(do.given(meaning)), do.squashed(do.joined(cues) / 4)]
        )
        codes = do.mixed(summing(inputs.codes, CODES, inputs.codes > 0), do.table("codes", CODES, shape.state))
        states = do.linear("measures", measures, shape.state) + codes
        hidden = do.thinned(do.rectified(do.linear("own.in", do.normal(states), shape.hidden)))
        return states + do.linear("own.out", hidden, shape.state)

    def _from_labels(self, number: int, inputs: Inputs, labels: NDArray[np.bool_], message: Array) -> list[Array]:
        """The last likely label before each leaf, the way from it, and all that stands between it and the next."""
        do, index = self._do, np.arange(len(labels))
        page_start = inputs.spans[:, -1, 0]
        region = np.maximum.accumulate(np.where(labels, index, page_start))
        last = np.maximum(np.roll(region, 1), page_start).clip(max=index)
        way = summing(pairs_of(inputs, index, last, labels).codes, WAY_CODES)
        means, rows = group_means(region)
        return [
            do.mixed(summing(last[:, None], len(index)), message),
            do.mixed(summing(rows[:, None], means.shape[0]), do.mixed(means, message)),
            do.mixed(way, do.table(f"{number}.way", WAY_CODES, self._shape.message)),
        ]


def is_label(scores: NDArray[np.float32]) -> NDArray[np.bool_]:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds[:, Role.LABEL] > LIKELY_LABEL * odds.sum(1))


def summing(rows: NDArray[np.integer], length: int, kept: NDArray[np.bool_] | None = None) -> csr_array:
    """The matrix that adds up these rows of a table, for each line of `rows`."""
    counts = np.full(len(rows), rows.shape[1]) if kept is None else kept.sum(1)
    chosen = rows.ravel() if kept is None else rows[kept]
    starts = np.concatenate([[0], np.cumsum(counts)])
    return csr_array((np.ones(len(chosen), np.float32), chosen, starts), (len(rows), length))


def group_means(groups: NDArray[np.integer]) -> tuple[csr_array, Indexes]:
    """The matrix that averages each group of leaves, and each leaf's row in it."""
    _, rows, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return _averaging(np.argsort(rows, kind="stable"), counts, len(groups)), rows


def _averaging(members: Indexes, counts: Indexes, length: int) -> csr_array:
    shares = np.repeat(1 / counts, counts).astype(np.float32)
    return csr_array((shares, members, np.concatenate([[0], np.cumsum(counts)])), (len(counts), length))


def _surroundings(inputs: Inputs) -> tuple[csr_array, csr_array]:
    """The matrix that averages each span and group, and the one that picks a leaf's sources from leaves and means."""
    count = len(inputs.spans)
    starts, ends = np.moveaxis(inputs.spans.astype(np.int64), 2, 0)
    spans, span_rows = np.unique(starts * (count + 1) + ends, return_inverse=True)
    first, sizes = spans // (count + 1), spans % (count + 1) - spans // (count + 1)
    in_spans = np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
    width = inputs.groups.shape[1]
    groups = inputs.groups.astype(np.int64) * width + np.arange(width)
    _, group_rows, counts = np.unique(groups, return_inverse=True, return_counts=True)
    in_groups = np.argsort(group_rows.ravel(), kind="stable") // width
    pools = _averaging(np.concatenate([in_spans, in_groups]), np.concatenate([sizes, counts]), count)
    neighbours = (np.arange(count)[:, None] + _NEIGHBOURS).clip(starts[:, -1:], ends[:, -1:] - 1)
    sources = np.column_stack([neighbours, inputs.landmarks, count + span_rows, count + len(spans) + group_rows])
    return pools, summing(sources.reshape(-1, 1), count + pools.shape[0])
