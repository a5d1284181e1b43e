"""How the texts, places and links of each page recur on the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openceres.extract.sample.outline import Origin
from openceres.extract.sample.tree import Indexes, Numbering, Tree, places_of
from openceres.page.strings import stock_text

Shares = NDArray[np.float64]


class Recurrence(NamedTuple):
    """For each leaf of a page, but `branch_place` and `branch_share`. A share is that of the other pages.

    `text`, `place`, `path` and `slot` number like leaves across the sample. A slot is a place with the template's text
    that stands there or just before. `others` are further measures of how leaves recur and vary.
    """

    pages: int
    branch_place: Indexes
    branch_share: Shares
    text: Indexes
    place: Indexes
    path: Indexes
    slot: Indexes
    text_share: Shares
    others: list[Shares]


def recurrences(trees: Sequence[Tree]) -> list[Recurrence]:
    count, number = len(trees), Numbering()
    branch_places, branch_paths = places_of(trees)
    leaves = [leaf for tree in trees for leaf in tree.outline.leaves]
    page = np.repeat(np.arange(count), [len(tree.own) for tree in trees])
    text = number.of_all(leaf.text for leaf in leaves)
    stock = number.of_all(stock_text(leaf.text) for leaf in leaves)
    link = number.of_all(leaf.branch.link for leaf in leaves)
    is_picture = np.array([leaf.origin == Origin.PICTURE for leaf in leaves])
    place, path = (
        _paired(np.concatenate([own[tree.own] for own, tree in zip(kind, trees, strict=True)]), is_picture)
        for kind in (branch_places, branch_paths)
    )

    def share(things: Indexes, pages: Indexes = page) -> Shares:
        seen = np.bincount(np.unique(things * count + pages) // count)
        return (seen[things] - 1) / max(count - 1, 1)

    def variety(group: Indexes) -> Shares:
        distinct = np.bincount(group[np.unique(_paired(group, text), return_index=True)[1]])
        return distinct[group] / np.bincount(group)[group]

    text_share, place_share, here_share = share(text), share(place), share(_paired(path, text))
    is_stock = text_share > 0.3
    slot = _paired(place, np.where(is_stock, text + 1, np.roll(np.where(is_stock, text + 1, 0), 1)))
    following = share(_paired(text, np.roll(text, -1)))
    others = [
        *(text_share > 0, here_share, place_share, share(_paired(path, stock)), share(slot), following),
        *(np.roll(following, 1), variety(place), variety(slot), variety(np.roll(text, 1))),
        share(link) * [leaf.branch.link is not None for leaf in leaves],
        np.minimum(here_share / np.maximum(place_share, 0.01), 1),
    ]
    branch_pages = np.repeat(np.arange(count), [len(own) for own in branch_places])
    branch_share = share(np.concatenate(branch_places), branch_pages)
    return [
        Recurrence(
            count,
            branch_places[n],
            branch_share[branch_pages == n],
            *(text[page == n], place[page == n], path[page == n], slot[page == n], text_share[page == n]),
            [own[page == n] for own in others],
        )
        for n in range(count)
    ]


def _paired(one: Indexes, other: NDArray[np.generic]) -> Indexes:
    """Equal pairs get equal numbers."""
    second = other.astype(np.int64)
    return np.unique(one * (second.max() + 1) + second, return_inverse=True)[1]
