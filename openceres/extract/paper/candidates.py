"""Section 3.1: the (predicate, object) pairs that are worth a look."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from openceres.extract.method import Pair, SamplePage
from openceres.extract.paper.layout import boxes_of
from openceres.page.box import Box
from openceres.page.document import Page
from openceres.page.fields import Node

K = 5


def site_frequencies(pages: Iterable[Page]) -> Counter[str]:
    """On how many pages each string occurs."""
    return Counter(text for page in pages for text in {field.text for field in page.fields})


def candidate_pairs(sample: Sequence[SamplePage], k: int = K) -> list[Pair]:
    frequencies = site_frequencies(sampled.page for sampled in sample)
    pairs: list[Pair] = []
    for sampled in sample:
        page = sampled.page
        for label, value in page_candidates(page, boxes_of(sampled), frequencies, k):
            pairs.append(Pair(len(pairs), page.name, page.fields[label].text, page.fields[value].text, label, value))
    return pairs


def page_candidates(
    page: Page, boxes: Mapping[int, Box], frequencies: Mapping[str, int], k: int = K
) -> list[tuple[int, int]]:
    """(predicate field, object field), ordered by object. Each object gets at most k predicates per DOM level."""
    frequency = {index: frequencies.get(page.fields[index].text, 0) for index in boxes}
    # Footnote 2: a number can be an object only.
    predicates = [index for index in boxes if any(map(str.isalpha, page.fields[index].text))]
    nearest = _nearest_higher_ranking(boxes, frequency, predicates, k)
    headers = _section_headers(page, nearest, frequency, k)
    pairs = []
    for value in sorted(nearest):
        labels = headers[page.fields[value].node].union(nearest[value])
        pairs += [(label, value) for label in sorted(labels) if frequency[label] > frequency[value]]
    return pairs


def _nearest_higher_ranking(
    boxes: Mapping[int, Box], frequency: Mapping[int, int], predicates: list[int], k: int
) -> dict[int, list[int]]:
    """One k-d tree per distinct frequency, of which there are no more than pages in the sample."""
    by_frequency = defaultdict(list)
    for index in boxes:
        by_frequency[frequency[index]].append(index)
    owners = np.repeat(np.array(predicates, dtype=int), 2)
    ranks = np.repeat([frequency[index] for index in predicates], 2)
    corners = _top_corners(boxes, predicates)
    nearest: dict[int, list[int]] = {}
    for level, values in by_frequency.items():
        higher = ranks > level
        if count := min(2 * k, int(higher.sum())):
            distances, found = KDTree(corners[higher]).query(_top_corners(boxes, values), k=count)
            distances, fields = distances.reshape(len(values), -1), owners[higher][found].reshape(len(values), -1)
            in_order = np.take_along_axis(fields, np.lexsort((fields, distances)), axis=1)
            for value, labels in zip(values, in_order.tolist(), strict=True):
                nearest[value] = list(dict.fromkeys(labels))[:k]
    return nearest


def _top_corners(boxes: Mapping[int, Box], fields: Sequence[int]) -> NDArray[np.float64]:
    """Two points a field, between which `layout.distance` is measured."""
    return np.array([(x, boxes[index].top) for index in fields for x in (boxes[index].left, boxes[index].right)])


def _section_headers(
    page: Page, nearest: Mapping[int, list[int]], frequency: Mapping[int, int], k: int
) -> dict[Node, frozenset[int]]:
    """The recursive step: for each node, the k highest-ranked predicates of its subtree and of each one around it.

    Of equally frequent predicates the earlier ranks higher, as a header comes before what it heads.
    """
    nodes = [page.tree]
    for node in nodes:
        nodes.extend(node.children)
    paired: dict[Node, set[int]] = defaultdict(set)
    for value, labels in nearest.items():
        paired[page.fields[value].node].update(labels)
    best = {}
    for node in reversed(nodes):
        best[node] = sorted(paired.pop(node, ()), key=lambda label: (-frequency[label], label))[:k]
        if node.parent:
            paired[node.parent].update(best[node])
    headers: dict[Node, frozenset[int]] = {}
    for node in nodes:
        headers[node] = (headers[node.parent] if node.parent else frozenset()).union(best[node])
    return headers
