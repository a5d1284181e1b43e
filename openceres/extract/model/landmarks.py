"""Finds the leaves that bear on each leaf from afar."""

import numpy as np

from openceres.extract.model.looks import TAGS
from openceres.extract.sample.tree import Indexes, Tree
from openceres.page.fields import HEADING_TAGS

_HEADINGS = [TAGS[tag] for tag in HEADING_TAGS]


def landmarks_of(
    tree: Tree, place: Indexes, holders: list[Indexes], block_tags: Indexes, column: Indexes, title: int
) -> Indexes:
    """A column for each `Landmark`."""
    index = np.arange(len(place))
    is_heading = np.isin(block_tags, _HEADINGS)
    opens_heading = is_heading & (~np.roll(is_heading, 1) | [leaf.opens_line for leaf in tree.outline.leaves])
    heading = np.roll(np.maximum.accumulate(np.where(opens_heading, index, -1)), 1)
    later = index[-1] - earlier_alike(place[::-1])[::-1]
    return np.column_stack(
        [
            np.where((heading < 0) | (heading > index), index, heading),
            _column_heads(tree, column),
            _openers(tree),
            earlier_alike(place),
            later,
            *(tree.start[holder] for holder in holders[:3]),
            np.full(len(index), title),
        ]
    )


def earlier_alike(things: Indexes) -> Indexes:
    """For each, the position of the last equal one before it, or its own."""
    order, found = np.argsort(things, kind="stable"), np.arange(len(things))
    follows = things[order[1:]] == things[order[:-1]]
    found[order[1:][follows]] = order[:-1][follows]
    return found


def _column_heads(tree: Tree, column: Indexes) -> Indexes:
    """The first leaf in the column's latest header cell, or else in its first cell."""
    tables, cells = [0] * len(tree.branches), [0] * len(tree.branches)
    for n, (branch, parent) in enumerate(zip(tree.branches, tree.parent.tolist(), strict=True)):
        tables[n] = n if branch.tag == "table" else tables[parent]
        cells[n] = n if branch.tag in ("td", "th") else cells[parent]
    heads: dict[tuple[int, int], int] = {}
    found = np.arange(len(column))
    for position in np.flatnonzero(column).tolist():
        own = tree.own[position]
        key, cell = (tables[own], int(column[position])), cells[own]
        found[position] = heads.setdefault(key, position)
        if tree.branches[cell].tag == "th" and tree.start[cell] == position and key[1] > 1:
            heads[key] = position
    return found


def _openers(tree: Tree) -> Indexes:
    leaves = tree.outline.leaves
    openers = {leaf.branch.target: n for n, leaf in reversed(list(enumerate(leaves))) if leaf.branch.target}
    found = np.arange(len(leaves))
    for n, branch in enumerate(tree.branches):
        if branch.id in openers and 2 * tree.size[n] < len(leaves) + 40:
            found[tree.start[n] : tree.end[n]] = openers[branch.id]
    return found
