"""`--method ceres`: closed extraction, which is OpenCeres without predicate strings and without propagation."""

from collections.abc import Mapping, Sequence
from typing import Any

from openceres.extract.method import (
    Alignment,
    Candidates,
    Example,
    Extractor,
    MethodOptions,
    Pair,
    SamplePage,
    Topic,
    Trained,
)
from openceres.extract.paper.extractor import CeresExtractor
from openceres.extract.paper.layout import readable_fields
from openceres.extract.paper.supervision import annotate
from openceres.extract.paper.training import train
from openceres.extract.seed_index import SeedIndex
from openceres.page.document import Page

_NO_LABEL = -1


class CeresMethod:
    """Its predicates are those of the seeds, whatever the page calls them."""

    def __init__(self, options: MethodOptions) -> None:
        """None of the options bears on it."""

    def candidates(self, sample: Sequence[SamplePage]) -> Candidates:
        fields = ((sampled.page.name, field) for sampled in sample for field in readable_fields(sampled.page))
        return Candidates([Pair(n, page, "", f.text, _NO_LABEL, f.index) for n, (page, f) in enumerate(fields)])

    def align(self, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex) -> Alignment:
        pair_at = {(pair.page, pair.value_field): pair.id for pair in candidates.pairs}
        pages = list(annotate(sample, seeds))
        labels: dict[int, Example] = {}
        for _, topic, facts in pages:
            for seed, fields in facts:
                if fields[0] != topic.field:
                    pair = pair_at[topic.page, fields[0]]
                    labels.setdefault(pair, Example(pair, seed.source, 1.0, seed.predicate))
        return Alignment([page.topic for page in pages], list(labels.values()))

    def propagate(self, sample: Sequence[SamplePage], candidates: Candidates, alignment: Alignment) -> list[Example]:
        return list(alignment.labels)

    def train(
        self,
        sample: Sequence[SamplePage],
        candidates: Candidates,
        topics: Sequence[Topic],
        labels: Sequence[Example],
        seeds: SeedIndex,
    ) -> Trained:
        return train(sample, candidates.pairs, topics, labels, closed=True)

    def extractor(self, model: Mapping[str, Any]) -> Extractor:
        return _ClosedExtractor(model)


class _ClosedExtractor(CeresExtractor):
    def unfamiliar_labels(self, page: Page) -> set[str]:
        """A new label on the site adds nothing to the seeds' ontology."""
        return set()
