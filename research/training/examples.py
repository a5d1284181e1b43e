"""Turns a labelled sample into training examples for each network of the prior."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from openceres.evaluation.datasets.gold import Gold, score_key
from openceres.evaluation.scoring.triples import is_same_name
from openceres.extract.learn.cuts import Phrase
from openceres.extract.learn.join_features import join_features, joints_of
from openceres.extract.learn.keep_features import Kind, RegionView, line_kinds, phrase_kinds
from openceres.extract.learn.network import Features, FeatureTable, mean
from openceres.extract.learn.prior import Cutters
from openceres.extract.learn.slot_features import Filling
from openceres.extract.learn.subject import name_candidates
from openceres.extract.method import SamplePage
from openceres.extract.template.regions import Spot
from openceres.extract.template.sample import AlignedSample
from openceres.extract.template.slots import Slot, find_slots
from research.training.fitting import Examples
from research.training.gold_cuts import gold_values, locate_values

# Doubtful regions are mostly reviews, cards and compound tables: not facts, but less surely so.
_DOUBTFUL_WEIGHT = 0.3

Row = tuple[Features, float, float]


class LabelledSample:
    """Its true examples weigh `weight` in all, so that a site with many facts counts as one site.

    Its false slots and lines count `false_weight` times.
    """

    def __init__(self, pages: Sequence[SamplePage], gold: Gold, weight: float, false_weight: float = 1.0) -> None:
        self.aligned = AlignedSample(pages)
        self.gold = gold
        self.weight = weight
        self._false_weight = false_weight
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
    def cut_examples(self) -> dict[str, Examples]:
        """For each of the `Cutters`, from the slots that have gold values."""
        rows: dict[str, list[Row]] = defaultdict(list)
        for slot, sightings in self.slots.items():
            if slot.side == "inside" or score_key(slot.label) not in self._labels:
                continue
            regions = [RegionView(self.aligned, sighting) for sighting in sightings]
            owners = {r: locate_values(r.sighting.spots, self._wanted(r.sighting.page, slot.label)) for r in regions}
            if 3 * sum(map(bool, owners.values())) >= len(regions):
                # A region whose gold value could not be found says nothing. One that has none holds a placeholder.
                told = {r: own for r, own in owners.items() if own or not self._wanted(r.sighting.page, slot.label)}
                for cutter, row in _cut_rows(regions, told):
                    rows[cutter].append(row)
        examples = {cutter: self._examples(rows[cutter]) for cutter in Cutters._fields}
        return examples | {"line": self._stressing_false(examples["line"])}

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
        return self._stressing_false(Examples(table, np.array(targets), scale * np.array(weights)))

    def _stressing_false(self, examples: Examples) -> Examples:
        return examples._replace(weights=examples.weights * np.where(examples.targets, 1, self._false_weight))

    def _examples(self, rows: Sequence[Row]) -> Examples:
        targets, weights = np.array([row[1] for row in rows]), np.array([row[2] for row in rows])
        scale = self.weight / max(weights.sum(), 3.0 * len(self._gold_pages))
        return Examples(FeatureTable.of([row[0] for row in rows]), targets, scale * weights)


Owners = Mapping[RegionView, Mapping[int, int]]


def _cut_rows(regions: Sequence[RegionView], owners: Owners) -> Iterator[tuple[str, Row]]:
    def is_kept(region: RegionView, spots: Sequence[Spot]) -> bool:
        return any(spot.piece.index in owners.get(region, ()) for spot in spots)

    def keep_rows(kinds: Iterable[Kind]) -> Iterator[Row]:
        for kind in kinds:
            if kind.features and (told := [stretch for stretch in kind.members if stretch.region in owners]):
                kept = mean(is_kept(stretch.region, stretch.spots) for stretch in told)
                yield kind.features, kept, _weight([stretch.region for stretch in told])

    yield from (("line", row) for row in keep_rows(line_kinds(regions)))
    yield from (("phrase", row) for row in keep_rows(phrase_kinds(regions, lambda r, line: is_kept(r, line.spots))))
    phrases = {
        region: [Phrase(line, spots) for line in region.lines for spots in line.phrases if spots[0].piece.index in own]
        for region, own in owners.items()
    }
    for joints in joints_of(phrases).values():
        joined = mean(
            owners[region][before.spots[0].piece.index] == owners[region][after.spots[0].piece.index]
            for region, _, before, after in joints
        )
        row = join_features(joints, len(owners)), joined, _weight([joint.region for joint in joints])
        yield "phrase_joint" if joints[0].within_line else "line_joint", row


def _weight(regions: Sequence[RegionView]) -> float:
    """The many lines of a long text weigh little more than the one line of a short value."""
    return float(sum((count / len(region.lines)) ** 0.5 for region, count in Counter(regions).items()))
