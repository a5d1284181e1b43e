"""Turns a labelled sample into training examples for each network of the prior."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from openceres.extract.learn.cut_features import RegionView, SlotEvidence, join_features, joints_of
from openceres.extract.learn.network import Features, FeatureTable, mean
from openceres.extract.learn.slot_features import Filling
from openceres.extract.learn.subject import name_candidates
from openceres.extract.method import SamplePage
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Slot, find_slots
from openceres.lab.datasets.gold import Gold, score_key
from openceres.lab.scoring.triples import is_same_name
from openceres.lab.training.fitting import Examples
from openceres.lab.training.gold_cuts import gold_values, locate_values

# Doubtful regions are mostly reviews, cards and compound tables: not facts, but less surely so.
_DOUBTFUL_WEIGHT = 0.3

Row = tuple[Features, float, float]


class LabelledSample:
    """Its true examples weigh `weight` in all, so that a site with many facts counts as one site."""

    def __init__(self, pages: Sequence[SamplePage], gold: Gold, weight: float) -> None:
        self.aligned = AlignedSample(pages)
        self.gold = gold
        self.weight = weight
        self._gold_pages = [gold.pages[page.name] for page in self.aligned.pages]
        self.slots = find_slots(self.aligned, [page.topic or "" for page in self._gold_pages])
        self._values: dict[tuple[int, str], list[str]] = {}
        self._labels = {score_key(fact.predicate) for page in self._gold_pages for fact in page.facts}

    def _wanted(self, page: int, label: str) -> list[str]:
        if (page, label) not in self._values:
            known = score_key(label) in self._labels
            self._values[page, label] = gold_values(self._gold_pages[page], label) if known else []
        return self._values[page, label]

    @cached_property
    def cut_examples(self) -> tuple[Examples, Examples]:
        """For keeping and for joining, from the slots that have gold values."""
        keeping: list[Row] = []
        joining: list[Row] = []
        for slot, sightings in self.slots.items():
            if slot.side == "inside" or score_key(slot.label) not in self._labels:
                continue
            evidence = SlotEvidence(self.aligned, slot, sightings)
            owners = {r: locate_values(r.spots, self._wanted(r.sighting.page, slot.label)) for r in evidence.regions}
            found = {region for region, own in owners.items() if any(owner is not None for owner in own)}
            # A region whose gold value could not be found says nothing. One that has none holds a placeholder.
            told = {r for r in owners if r in found or not self._wanted(r.sighting.page, slot.label)}
            if 3 * len(found) >= len(owners):
                keeping += _keep_rows(evidence, {region: owners[region] for region in owners if region in told})
                joining += _join_rows({region: owners[region] for region in owners if region in found})
        return self._examples(keeping), self._examples(joining)

    @cached_property
    def subject_examples(self) -> Examples:
        topics = [score_key(page.topic or "") for page in self._gold_pages]
        rows = []
        for _, names, features in name_candidates(self.aligned):
            keys = [(score_key(name.text), topics[page]) for page, name in names.items() if topics[page]]
            # The title has the right name on most sites, but changes more often than the page's own heading.
            worth = 0.5 if features["is_title"] else 1.0
            rows.append((features, worth * mean(1.0 if a == b else 0.6 * is_same_name(a, b) for a, b in keys), 1.0))
        return self._examples(rows if any(topics) else [])

    def slot_examples(self, filled: Mapping[Slot, Sequence[Filling]], table: FeatureTable) -> Examples:
        """A slot's target is the share of its triples that are right."""
        targets, weights = [], []
        for slot, fillings in filled.items():
            triples = {(sighting.page, score_key(value.text)) for sighting, values in fillings for value in values}
            right = sum(value in map(score_key, self._wanted(page, slot.label)) for page, value in triples)
            targets.append(right / len(triples))
            size = (len(triples) * len({page for page, _ in triples})) ** 0.5
            weights.append(size * (_DOUBTFUL_WEIGHT if not right and self.gold.ignores(slot.label) else 1.0))
        scale = self.weight / max(float(np.dot(targets, weights)), 3.0 * len(self._gold_pages))
        return Examples(table, np.array(targets), scale * np.array(weights))

    def _examples(self, rows: Sequence[Row]) -> Examples:
        targets, weights = np.array([row[1] for row in rows]), np.array([row[2] for row in rows])
        scale = self.weight / max(weights.sum(), 3.0 * len(self._gold_pages))
        return Examples(FeatureTable.of([row[0] for row in rows]), targets, scale * weights)


Owners = Mapping[RegionView, Sequence[int | None]]


def _keep_rows(evidence: SlotEvidence, owners: Owners) -> Iterator[Row]:
    for key, members in evidence.kinds.items():
        if told := [(region, position) for region, position in members if region in owners]:
            kept = mean(owners[region][position] is not None for region, position in told)
            yield evidence.keep_features(key), kept, _weight([region for region, _ in told])


def _join_rows(owners: Owners) -> Iterator[Row]:
    owner_of = {(r, spot.piece): owner for r, own in owners.items() for spot, owner in zip(r.spots, own, strict=True)}
    kept = ((region, [spot for spot in region.spots if owner_of[region, spot.piece] is not None]) for region in owners)
    for joints in joints_of(kept).values():
        joined = mean(owner_of[r, spots[n - 1].piece] == owner_of[r, spots[n].piece] for r, spots, n in joints)
        yield join_features(joints, len(owners)), joined, _weight([region for region, _, _ in joints])


def _weight(regions: Sequence[RegionView]) -> float:
    """The many pieces of a long text weigh little more than the one piece of a short value."""
    return float(sum((count / len(region.spots)) ** 0.5 for region, count in Counter(regions).items()))
