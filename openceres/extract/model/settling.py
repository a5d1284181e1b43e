"""Settles each leaf's chances, by letting its text, its page and its like on other pages vote."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from openceres.extract.model.inputs import Group, Inputs, Landmark, Position, joined
from openceres.extract.model.network import LIKELY_LABEL, Network, Verdicts, group_means
from openceres.extract.model.pairs import Pairs, pairs_of
from openceres.extract.model.roles import OF_A_TOPIC, Role
from openceres.extract.sample.tree import Indexes

Chances = NDArray[np.float32]

# The weights of the two verdicts on a page, and of the logarithm of its labelled values, which a listing lacks.
_LISTING_WEIGHTS = (0.7, 0.3, -2)
_LISTING_ODDS, _OWNED_ODDS = -1.8, -4
_LEAVES_AT_ONCE, _PAIRS_AT_ONCE = 8000, 50_000
_IDLE, _ONE_TEXT_ODDS = 0.7, 2


class Settled:
    """The networks' mean verdicts, with a row for each leaf. `is_listed` says whether its page is a listing."""

    def __init__(self, networks: Sequence[Network], pages: Sequence[Inputs], listing_odds: float = 0) -> None:
        self.inputs = inputs = joined(pages)
        self.page_start, self.slots = inputs.spans[:, -1, 0], inputs.groups[:, Group.SLOT].astype(np.int64)
        verdicts = [_verdicts(network, pages) for network in networks]
        self._states = [(network, own.states) for network, own in zip(networks, verdicts, strict=True)]
        self.kinds = self._kinds(np.mean([softmax(own.kinds, 1) for own in verdicts], 0))
        self.subject = np.mean([own.subject for own in verdicts], 0)
        self.roles: Chances = np.mean([softmax(own.roles, 1) for own in verdicts], 0)
        self.is_listed = self._listings(np.mean([own.listing for own in verdicts], 0) + listing_odds)
        self._move(self.is_listed[:, None] * self.roles * np.isin(np.arange(len(Role)), OF_A_TOPIC), Role.BOILERPLATE)
        self._move(self.is_listed[:, None] * self.roles * (np.arange(len(Role)) == Role.VALUE), Role.CELL)
        self.owned = self._owners(np.mean([own.owned for own in verdicts], 0))
        self._move((self.owned < 0.5)[:, None] * self.roles * (np.arange(len(Role)) == Role.CELL), Role.BOILERPLATE)
        self.roles = voted(means_within(self.roles, self._texts()), 2 * self.slots + self.is_listed)

    def ties(self, leaf: Indexes, other: Indexes) -> Chances:
        """As `Network.ties`."""
        is_label, batches = self.roles[:, Role.LABEL] > LIKELY_LABEL, 1 + len(leaf) // _PAIRS_AT_ONCE
        ends = zip(np.array_split(leaf, batches), np.array_split(other, batches), strict=True)
        return np.concatenate([self._ties(pairs_of(self.inputs, *own, is_label)) for own in ends])

    def _ties(self, pairs: Pairs) -> Chances:
        """The networks get the states of only these pairs' leaves."""
        used, rows = np.unique(np.concatenate(pairs[:3]), return_inverse=True)
        leaf, other, parting = np.split(rows, 3)
        among_used = Pairs(leaf, other, parting, pairs.codes)
        return np.asarray(np.mean([network.ties(states[used], among_used) for network, states in self._states], 0))

    def _kinds(self, chances: Chances) -> Chances:
        """A place that a page has once is one field, so the other pages outvote a leaf. Others may hold several."""
        places = self.inputs.groups[:, Group.PLACE].astype(np.int64)
        _, alike, counts = np.unique(places * len(chances) + self.page_start, return_inverse=True, return_counts=True)
        chances, is_sole = voted(chances, self.slots), counts[alike] == 1
        return np.where(is_sole[:, None], voted(chances, 2 * places + is_sole), chances)

    def _listings(self, scores: Chances) -> NDArray[np.bool_]:
        """Pages with the same places tend to agree."""
        values = np.log1p(np.bincount(self.page_start, self.roles[:, Role.VALUE])[self.page_start])
        of_pages = voted(
            means_within(np.column_stack([scores, values]), self.page_start), self.inputs.groups[:, Group.PLACE]
        )
        return np.asarray(means_within(of_pages, self.page_start) @ _LISTING_WEIGHTS > _LISTING_ODDS)

    def _owners(self, scores: Chances) -> Chances:
        """Like rows are all the page's own or none is, so their cells decide together."""
        cells = self.roles[:, Role.CELL] + 1e-3
        votes = np.column_stack([cells * np.where(self.is_listed, scores[:, 1], scores[:, 0]), cells])
        rows = self.inputs.landmarks[:, Landmark.BEFORE_ROWS] * 2 + (self.inputs.positions[:, Position.ROW] > 0)
        odds, weight = voted(means_within(votes, rows), 2 * self.inputs.groups[:, Group.ROWS] + self.is_listed).T
        return np.asarray(expit(odds / weight - _OWNED_ODDS))

    def _move(self, chances: Chances, role: Role) -> None:
        self.roles -= chances
        self.roles[:, role] += chances.sum(1)

    def _texts(self) -> Indexes:
        """Numbers the runs of neighbours that are one text, whatever its role."""
        leaves = np.arange(len(self.roles))
        before = np.maximum(leaves - 1, self.page_start)
        is_marked = self.roles[:, Role.BOILERPLATE] < _IDLE
        asked = np.flatnonzero((is_marked | is_marked[before]) & (before < leaves))
        opens = np.ones(len(leaves), bool)
        opens[asked] = self.ties(asked, before[asked])[:, 1] < _ONE_TEXT_ODDS
        return np.cumsum(opens)


def _verdicts(network: Network, pages: Sequence[Inputs]) -> Verdicts:
    """A few pages at a time, since the network's inner layers take several kilobytes for each leaf."""
    batches = np.cumsum([len(page.numbers) for page in pages]) // _LEAVES_AT_ONCE
    parts = (joined([pages[n] for n in np.flatnonzero(batches == own).tolist()]) for own in np.unique(batches))
    return Verdicts(*map(np.concatenate, zip(*(network.verdicts(part)[0] for part in parts), strict=True)))


def voted(chances: Chances, groups: NDArray[np.integer]) -> Chances:
    """Each row meets the mean of its group halfway."""
    return (chances + means_within(chances, groups)) / 2


def means_within(chances: Chances, groups: NDArray[np.integer]) -> Chances:
    means, rows = group_means(groups)
    return np.asarray(means @ chances, np.float32)[rows]
