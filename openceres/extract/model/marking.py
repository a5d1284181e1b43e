"""Turns the leaves' chances into the marks of each page: its subject, and its values with their labels and rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from openceres.extract.model.inputs import Group, Inputs, Position
from openceres.extract.model.network import Network
from openceres.extract.model.pairs import FARTHEST_TIE, label_candidates
from openceres.extract.model.roles import KINDS, MARKED, VALUES, Role
from openceres.extract.model.settling import Chances, Settled, means_within, voted
from openceres.extract.model.trust import SIGNS, Choices, confidences, signs_of
from openceres.extract.sample.tree import Indexes

# The least chances at which each is believed. They were chosen on one fold of the open sites.
_VALUE, _SAME_VALUE, _SAME_ROW, _KIND = 0.4, 0.3, 0.6, 0.4
_SUBJECT, _LABEL, _ITEM_NAME, _ITEM_PRICE, _SURE_NAME = 0.1, 0.02, 0.03, 0.15, 0.9
# What a title adds to the log odds of a subject, and the weight of the other pages in choosing its place.
_TITLE_ODDS, _AGREEMENT = 2, 0.8
_NAME, _PRICE, _FORMER_PRICE = map(KINDS.index, ("name", "price", "listPrice"))


@dataclass(eq=False)
class Run:
    """Leaves, by their position on the page, that make one text. Runs of one record or item have the same `row`."""

    role: Role
    leaves: list[int]
    row: int = 0
    label: "Run | None" = None
    signs: Chances = field(default_factory=lambda: np.zeros(SIGNS, np.float32))
    confidence: float = 0
    kind: str = "other"
    kind_confidence: float = 0
    place: int = 0


class PageMarks(NamedTuple):
    subject: Run | None
    runs: list[Run]
    is_listing: bool = False


def mark_pages(networks: Sequence[Network], pages: Sequence[Inputs], listing_odds: float = 0) -> list[PageMarks]:
    """`listing_odds` are added to the log odds that a page is a listing."""
    return _Marker(Settled(networks, pages, listing_odds)).marks(networks)


class _Marker:
    """Leaves go by their position in the whole sample until their runs are finished."""

    def __init__(self, settled: Settled) -> None:
        self._settled = settled
        self._bounds = np.append(np.unique(settled.page_start), len(settled.roles))
        may_be = np.isin(np.arange(len(Role)), VALUES) == (settled.roles[:, VALUES].sum(1) > _VALUE)[:, None]
        self._label_chances = np.full(len(may_be), 0.5, np.float32)
        self._roles = np.where(may_be, settled.roles, -1).argmax(1)

    def marks(self, networks: Sequence[Network]) -> list[PageMarks]:
        labels, subjects = self._labels(), list(self._subjects())
        self._roles[list(labels.values())] = Role.LABEL
        self._roles[[n for n in subjects if n is not None and self._roles[n] != Role.VALUE]] = Role.SUBJECT
        run_of = self._runs(labels)
        runs = sorted(set(run_of.values()), key=lambda run: run.leaves[0])
        names = self._likeliest_of_items(runs, _NAME, _ITEM_NAME)
        is_amount = self._settled.kinds[:, [_PRICE, _FORMER_PRICE]].sum(1) > _ITEM_PRICE
        prices = self._likeliest_of_items([run for run in runs if is_amount[run.leaves[0]]], _PRICE, 0)
        label_of = np.full(len(self._roles), -1)
        label_of[list(labels)] = list(labels.values())
        signs = signs_of(self._settled, Choices(self._roles, label_of, self._label_chances))
        sureness = self._by_records(confidences(networks, signs), run_of)
        marks = [
            PageMarks(None if n is None else run_of[n], [], bool(self._settled.is_listed[start]))
            for n, start in zip(subjects, self._bounds, strict=False)
        ]
        for run in runs:
            first, kinds = run.leaves[0], self._settled.kinds[run.leaves].mean(0)
            run.label = run_of[labels[first]] if first in labels else None
            run.signs, run.confidence = signs[run.leaves].mean(0), float(sureness[run.leaves].mean())
            run.kind_confidence = float(kinds.max())
            is_taken = kinds.argmax() == _NAME or (kinds.argmax() == _PRICE and self._settled.is_listed[first])
            is_known = run.kind_confidence > _KIND and not is_taken
            run.kind = (
                "name" if run in names else "price" if run in prices else KINDS[kinds.argmax()] if is_known else "other"
            )
            run.place = int(self._settled.inputs.groups[first, Group.PLACE])
            page = np.searchsorted(self._bounds, first, "right") - 1
            run.leaves = [int(leaf - self._bounds[page]) for leaf in run.leaves]
            if run.role != Role.VALUE or run.label:
                marks[page].runs.append(run)
        return marks

    def _by_records(self, sureness: Chances, run_of: Mapping[int, Run]) -> Chances:
        """A record without its doubtful cells would be wrong too, so columns and rows share their confidence."""
        rows = np.zeros(len(sureness), np.int64)
        rows[list(run_of)] = [run.row for run in run_of.values()]
        rows *= ~self._settled.is_listed
        of_columns = means_within(sureness, 2 * self._settled.inputs.groups[:, Group.PLACE] + (rows > 0))
        return np.where(rows > 0, voted(voted(of_columns, rows), rows), sureness)

    def _subjects(self) -> Iterator[int | None]:
        """A score of 0 stands for a page without one. The pages agree on its place where they can."""
        settled = self._settled
        scores = settled.subject + _TITLE_ODDS * settled.inputs.positions[:, Position.IN_TITLE]
        pages = np.split(scores, self._bounds[1:-1])
        chances = np.concatenate([softmax(np.append(own, 0))[:-1] for own in pages])
        agreed = (1 - _AGREEMENT) * chances + _AGREEMENT * means_within(chances, settled.inputs.groups[:, Group.PLACE])
        for start, end in pairwise(self._bounds):
            best = int(start + agreed[start:end].argmax())
            # A labelled value is more often another thing's name, such as the maker's.
            is_likely = agreed[best] > 0.5 if self._roles[best] == Role.VALUE else chances[start:end].sum() > _SUBJECT
            yield best if is_likely and not settled.is_listed[start] else None

    def _labels(self) -> dict[int, int]:
        """A vote for an earlier value is one for its label."""
        roles, settled = self._roles, self._settled
        leaves = np.flatnonzero(np.isin(roles, (Role.VALUE, Role.CELL)))
        others = label_candidates(settled.inputs, leaves)
        scores = settled.ties(np.repeat(leaves, others.shape[1]), others.ravel())[:, 0].reshape(others.shape)
        is_earlier = (roles[others] == roles[leaves, None]) & (others < leaves[:, None])
        may_be_label = np.sqrt(settled.roles[others, Role.LABEL]) * ~np.isin(roles[others], VALUES)
        may_have_none = roles[leaves, None] != Role.VALUE
        allowed = np.where(others == leaves[:, None], may_have_none, np.maximum(is_earlier, may_be_label))
        chances = softmax(scores, 1) * allowed
        labels: dict[int, int] = {}
        for leaf, candidates, own in zip(leaves.tolist(), others.tolist(), chances.tolist(), strict=True):
            votes: dict[int, float] = defaultdict(float)
            for other, chance in zip(candidates, own, strict=True):
                votes[-1 if other == leaf else labels.get(other, other)] += chance
            best = max(votes, key=votes.__getitem__)
            labels[leaf], self._label_chances[leaf] = best if votes[best] > _LABEL else -1, votes[best]
        return {leaf: label for leaf, label in labels.items() if label >= 0}

    def _runs(self, labels: Mapping[int, int]) -> dict[int, Run]:
        run_of: dict[int, Run] = {}
        row, kinds, cards = 0, self._settled.kinds.argmax(1), self._named_cards()
        card = 0
        for role in MARKED:
            for leaf, last, in_value, in_row in self._joints(np.flatnonzero(self._roles == role)):
                # Two cards that each have a name are never one item, which would then take the other's price.
                opens_row = role == Role.CELL and (in_row < _SAME_ROW or 0 < card != cards[leaf] > 0)
                row, card = row + opens_row, cards[leaf] or card * (not opens_row)
                is_like = labels.get(leaf) == labels.get(last)
                is_like &= role != Role.BARE or kinds[leaf] == kinds[last]
                if in_value > _SAME_VALUE and is_like and not opens_row:
                    run_of[leaf] = run_of[last]
                    run_of[leaf].leaves.append(leaf)
                else:
                    run_of[leaf] = Run(role, [leaf], row * (role == Role.CELL))
        return run_of

    def _named_cards(self) -> list[int]:
        """For each leaf, a number for the like row that holds it, or 0 unless that row has an item's name."""
        settled = self._settled
        rows = settled.inputs.positions[:, Position.ROW].astype(np.int64)
        cards = (rows * len(rows) + settled.page_start) * (rows > 0)
        is_name = settled.is_listed & (self._roles == Role.CELL) & (settled.kinds[:, _NAME] > _SURE_NAME)
        return list(cards * np.isin(cards, cards[is_name]))

    def _joints(self, leaves: Indexes) -> Iterator[tuple[int, int, float, float]]:
        """Each leaf, the one before it, and the chances that they share a value and a row."""
        settled, before = self._settled, np.minimum(np.roll(leaves, 1), leaves)
        is_near = (before < leaves) & (before >= np.maximum(settled.page_start[leaves], leaves - FARTHEST_TIE))
        alike = settled.slots[leaves] * (settled.slots.max() + 1) + settled.slots[before]
        ties = voted(expit(settled.ties(leaves, before)[:, 1:]), alike) * is_near[:, None]
        return zip(leaves.tolist(), before.tolist(), ties[:, 0].tolist(), ties[:, 1].tolist(), strict=True)

    def _likeliest_of_items(self, runs: Sequence[Run], kind: int, least: float) -> set[Run]:
        """An item has a name and mostly a price, so its likeliest text is that even where it is not very likely."""
        best: dict[int, tuple[float, Run]] = {}
        for run in runs:
            chance = self._settled.kinds[run.leaves, kind].mean()
            if run.row and self._settled.is_listed[run.leaves[0]] and chance > best.get(run.row, (least,))[0]:
                best[run.row] = chance, run
        return {run for _, run in best.values()}
