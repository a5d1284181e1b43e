"""`--method paper`: OpenCeres as section 3 of the paper describes it. docs/paper.md lists where the paper is silent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from openceres.detail.method import Alignment, Extractor, Label, MethodOptions, Pair, SamplePage, Topic, Trained
from openceres.detail.paper.candidates import candidate_pairs
from openceres.detail.paper.embedding import EmbeddingFilter
from openceres.detail.paper.extractor import CeresExtractor
from openceres.detail.paper.lexicon import Lexicon
from openceres.detail.paper.propagation import PageGraph
from openceres.detail.paper.seed_labels import PredicateFilter, seed_labels
from openceres.detail.paper.supervision import annotate
from openceres.detail.paper.training import train
from openceres.detail.seed_index import SeedIndex


class PaperMethod:
    def __init__(self, options: MethodOptions) -> None:
        self._options = options

    def candidates(self, sample: Sequence[SamplePage]) -> list[Pair]:
        return candidate_pairs(sample)

    def align(self, sample: Sequence[SamplePage], pairs: Sequence[Pair], seeds: SeedIndex) -> Alignment:
        model = self._options.embedding_model
        may_name: PredicateFilter = EmbeddingFilter(model) if model else Lexicon(self._options.lexicon)
        pairs_of = pairs_by_page(pairs)
        pages = list(annotate(sample, seeds))
        labels = [label for page in pages for label in seed_labels(page, pairs_of[page.topic.page], may_name)]
        return Alignment([page.topic for page in pages], labels)

    def propagate(self, sample: Sequence[SamplePage], pairs: Sequence[Pair], alignment: Alignment) -> list[Label]:
        pairs_of = pairs_by_page(pairs)
        seeds_of = defaultdict(list)
        for label in alignment.labels:
            seeds_of[pairs[label.pair].page].append(label)
        labels = []
        for sampled in sample:
            if seeds := seeds_of.get(sampled.page.name):
                labels += PageGraph(sampled, pairs_of[sampled.page.name], seeds).propagate(seeds)
        return labels

    def train(
        self, sample: Sequence[SamplePage], pairs: Sequence[Pair], topics: Sequence[Topic], labels: Sequence[Label]
    ) -> Trained:
        return train(sample, pairs, topics, labels)

    def extractor(self, model: Mapping[str, Any]) -> Extractor:
        return CeresExtractor(model)


def pairs_by_page(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    grouped = defaultdict(list)
    for pair in pairs:
        grouped[pair.page].append(pair)
    return grouped
