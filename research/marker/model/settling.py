"""Settles each leaf's chances, by letting its text, its page and its like on other pages vote."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from research.marker.model.inputs import Group, Inputs
from research.marker.model.network import LIKELY_LABEL, Network, group_means
from research.marker.model.pairs import pairs_of
from research.marker.model.roles import ON_A_LISTING, ON_A_TOPIC, Role
from research.marker.sample.tree import Indexes

Chances = NDArray[np.float32]

_LISTING_ODDS = 0
_IDLE, _ONE_TEXT_ODDS = 0.7, 2


class Settled:
    """The networks' mean verdicts, with a row for each leaf. `is_listed` says whether its page is a listing."""

    def __init__(self, networks: Sequence[Network], inputs: Inputs) -> None:
        self.inputs = inputs
        self.page_start, self.slots = inputs.spans[:, -1, 0], inputs.groups[:, Group.SLOT].astype(np.int64)
        verdicts = [network.verdicts(inputs) for network in networks]
        self._states = [(network, own.states) for network, own in zip(networks, verdicts, strict=True)]
        self.kinds = voted(np.mean([softmax(own.kinds, 1) for own in verdicts], 0), self.slots)
        self.subject = np.mean([own.subject for own in verdicts], 0)
        self.is_listed = self._listings(np.mean([own.listing for own in verdicts], 0))
        self.roles: Chances = self._by_owner(np.mean([softmax(own.roles[-1], 1) for own in verdicts], 0))
        self.roles = voted(_means(self.roles, self._texts()), 2 * self.slots + self.is_listed)

    def ties(self, leaf: Indexes, other: Indexes) -> Chances:
        """As `Network.ties`."""
        pairs = pairs_of(self.inputs, leaf, other, self.roles[:, Role.LABEL] > LIKELY_LABEL)
        return np.asarray(np.mean([network.ties(states, pairs) for network, states in self._states], 0))

    def _listings(self, scores: Chances) -> NDArray[np.bool_]:
        """Pages with the same places tend to agree."""
        of_pages = voted(_means(scores[:, None], self.page_start), self.inputs.groups[:, Group.PLACE])
        return _means(of_pages, self.page_start)[:, 0] > _LISTING_ODDS

    def _by_owner(self, chances: Chances) -> Chances:
        on_a_listing = ON_A_LISTING | {Role.VALUE: Role.ITEM}
        for leaves, moves in ((self.is_listed, on_a_listing), (~self.is_listed, ON_A_TOPIC)):
            for old, new in moves.items():
                chances[leaves, new] += chances[leaves, old]
                chances[leaves, old] = 0
        return chances

    def _texts(self) -> Indexes:
        """Numbers the runs of neighbours that are one text, whatever its role."""
        leaves = np.arange(len(self.roles))
        before = np.maximum(leaves - 1, self.page_start)
        is_marked = self.roles[:, Role.BOILERPLATE] < _IDLE
        asked = np.flatnonzero((is_marked | is_marked[before]) & (before < leaves))
        opens = np.ones(len(leaves), bool)
        opens[asked] = self.ties(asked, before[asked])[:, 1] < _ONE_TEXT_ODDS
        return np.cumsum(opens)


def voted(chances: Chances, groups: NDArray[np.integer]) -> Chances:
    """Each row meets the mean of its group halfway."""
    return (chances + _means(chances, groups)) / 2


def _means(chances: Chances, groups: NDArray[np.integer]) -> Chances:
    means, rows = group_means(groups)
    return np.asarray(means @ chances, np.float32)[rows]
