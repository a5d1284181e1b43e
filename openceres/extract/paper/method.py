"""`--method paper`: OpenCeres as section 3 of the paper describes it. docs/paper.md lists where the paper is silent."""

from collections import defaultdict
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
from openceres.extract.paper.candidates import candidate_pairs
from openceres.extract.paper.embedding import EmbeddingFilter
from openceres.extract.paper.extractor import CeresExtractor
from openceres.extract.paper.lexicon import Lexicon
from openceres.extract.paper.propagation import PageGraph
from openceres.extract.paper.seed_labels import PredicateFilter, seed_labels
from openceres.extract.paper.supervision import annotate
from openceres.extract.paper.training import train
from openceres.extract.seed_index import SeedIndex


class PaperMethod:
    def __init__(self, options: MethodOptions) -> None:
        self._options = options

    def candidates(self, sample: Sequence[SamplePage]) -> Candidates:
        return Candidates(candidate_pairs(sample))

    def align(self, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex) -> Alignment:
        model = self._options.embedding_model
        may_name: PredicateFilter = EmbeddingFilter(model) if model else Lexicon(self._options.lexicon)
        pairs_of = pairs_by_page(candidates.pairs)
        pages = list(annotate(sample, seeds))
        labels = [label for page in pages for label in seed_labels(page, pairs_of[page.topic.page], may_name)]
        return Alignment([page.topic for page in pages], labels)

    def propagate(self, sample: Sequence[SamplePage], candidates: Candidates, alignment: Alignment) -> list[Example]:
        pairs_of = pairs_by_page(candidates.pairs)
        seeds_of = defaultdict(list)
        for label in alignment.labels:
            seeds_of[candidates.pairs[label.pair].page].append(label)
        labels = []
        for sampled in sample:
            if seeds := seeds_of.get(sampled.page.name):
                labels += PageGraph(sampled, pairs_of[sampled.page.name], seeds).propagate(seeds)
        return labels

    def train(
        self,
        sample: Sequence[SamplePage],
        candidates: Candidates,
        topics: Sequence[Topic],
        labels: Sequence[Example],
        seeds: SeedIndex,
    ) -> Trained:
        return train(sample, candidates.pairs, topics, labels)

    def extractor(self, model: Mapping[str, Any]) -> Extractor:
        return CeresExtractor(model)


def pairs_by_page(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    grouped = defaultdict(list)
    for pair in pairs:
        grouped[pair.page].append(pair)
    return grouped
