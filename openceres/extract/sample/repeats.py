"""Finds the like rows of a sample's pages, such as the cards of a grid or the lines of a table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from openceres.extract.sample.tree import Indexes, Tree
from openceres.extract.wrapper.grid import CELL_TAGS

_FEW_LEAVES, _MANY_LEAVES = 4, 12


class Rows(NamedTuple):
    """For each leaf, the branch of its row and that of the first of the like rows. Both are 0 outside rows."""

    own: Indexes
    first: Indexes


def rows_of_pages(trees: Sequence[Tree], places: Sequence[Indexes]) -> Iterator[Rows]:
    """Of the rows that hold a leaf, the most regular counts. A place that repeats on one page has rows on all."""
    siblings = list(map(_like_siblings, trees, places))
    merits: dict[int, float] = defaultdict(float)
    for tree, own, groups in zip(trees, places, siblings, strict=True):
        for (_, place), rows in groups.items():
            merits[place] = max(merits[place], _merit(tree, own, rows) if len(rows) > 1 else 0)
    for tree, groups in zip(trees, siblings, strict=True):
        merit, first, best = [0.0] * len(tree.parent), [0] * len(tree.parent), [0] * len(tree.parent)
        for (_, place), rows in groups.items():
            for row in rows:
                merit[row], first[row] = merits[place], rows[0]
        for branch, parent in enumerate(tree.parent.tolist()):
            best[branch] = branch if merit[branch] > merit[best[parent]] else best[parent]
        own = np.array(best)[tree.own]
        yield Rows(own, np.array(first)[own])


def _like_siblings(tree: Tree, places: Indexes) -> dict[tuple[int, int], list[int]]:
    """Branches with several leaves, by their parent and their place."""
    groups = defaultdict(list)
    for branch in np.flatnonzero(tree.size > 1).tolist()[1:]:
        if tree.branches[branch].tag not in CELL_TAGS:
            groups[int(tree.parent[branch]), int(places[branch])].append(branch)
    return groups


def _merit(tree: Tree, places: Indexes, rows: Sequence[int]) -> float:
    """It grows with the number of rows, with the parts that each has, and with how many of these they share."""
    parts = [set(places[tree.own[tree.start[row] : tree.end[row]]].tolist()) for row in rows]
    uses, others = Counter(part for own in parts for part in own), len(rows) - 1
    total = 0.0
    for own, size in zip(parts, tree.size[rows].tolist(), strict=True):
        shared = sum(uses[part] - 1 for part in own) / len(own) / others
        total += shared**2 * len(own) * min(size, _FEW_LEAVES) / sqrt(max(size, _MANY_LEAVES))
    return sqrt(others) * total / len(rows)
