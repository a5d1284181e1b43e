"""Section 5.1's upper bounds, OpenCeres-Gold and OpenCeres-GoldProp, which take their seeds from the gold labels."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import TypeVar

from openceres.evaluation.datasets.gold import Gold, GoldFact, score_key
from openceres.evaluation.scoring.gold_pairs import locate_facts, locate_topic
from openceres.evaluation.scoring.triples import Score, score_triples
from openceres.extract.method import Example, Extractor, SamplePage
from openceres.extract.paper.candidates import candidate_pairs
from openceres.extract.paper.extractor import CeresExtractor
from openceres.extract.paper.method import pairs_by_page
from openceres.extract.paper.propagation import PageGraph
from openceres.extract.paper.training import train
from openceres.page.fact import Fact

TRIPLE_SHARE = 0.25
REPEATS = 5

_T = TypeVar("_T")


class GoldExperiment:
    """The candidates of one site's sample and the gold facts among them, which all draws of seeds share."""

    def __init__(self, sample: Sequence[SamplePage], gold: Gold) -> None:
        self._sample = sample
        self.pairs = candidate_pairs(sample)
        self._pairs_of = pairs_by_page(self.pairs)
        self._labelled = {sampled.page.name: sampled for sampled in sample if sampled.page.name in gold.pages}
        self._gold = Gold({name: gold.pages[name] for name in self._labelled}, gold.doubtful)
        self._labels: dict[str, dict[GoldFact, Example]] = {}
        for name, sampled in self._labelled.items():
            located = locate_facts(sampled, self._pairs_of[name], gold.pages[name])
            self._labels[name] = {fact: Example(pair.id, "gold", 1.0) for fact, pair in located.items()}

    def gold_labels(self, random: Random) -> list[Example]:
        """OpenCeres-Gold: a quarter of each predicate's triples."""
        by_predicate = defaultdict(list)
        for labels in self._labels.values():
            for fact, label in labels.items():
                by_predicate[score_key(fact.predicate)].append(label)
        return [label for labels in by_predicate.values() for label in _draw(labels, TRIPLE_SHARE, random)]

    def propagated_labels(self, predicate_share: float, random: Random) -> list[Example]:
        """OpenCeres-GoldProp: a share of the predicates, a quarter of their triples on each page, and propagation."""
        predicates = sorted({score_key(fact.predicate) for page in self._gold.pages.values() for fact in page.facts})
        chosen = set(_draw(predicates, predicate_share, random))
        propagated = []
        for name, labels in self._labels.items():
            eligible = [label for fact, label in labels.items() if score_key(fact.predicate) in chosen]
            if eligible:
                propagated += self._graphs[name].propagate(self._one_an_object(_draw(eligible, TRIPLE_SHARE, random)))
        return propagated

    def score_labels(self, labels: Iterable[Example]) -> Score:
        """How good the labels are as training data, which is what Figure 4 shows."""
        facts = defaultdict(list)
        for label in labels:
            pair = self.pairs[label.pair]
            facts[pair.page].append(Fact("", pair.label, pair.value, label.score, ""))
        return score_triples(facts, self._gold)

    def extractor(self, labels: Sequence[Example]) -> Extractor:
        topics = (locate_topic(sampled.page, self._gold.pages[name]) for name, sampled in self._labelled.items())
        trained = train(self._sample, self.pairs, list(filter(None, topics)), labels, hold_out=False)
        return CeresExtractor(trained.model)

    def _one_an_object(self, labels: Iterable[Example]) -> list[Example]:
        return list({self.pairs[label.pair].value_field: label for label in labels}.values())

    @cached_property
    def _graphs(self) -> dict[str, PageGraph]:
        return {
            name: PageGraph(self._labelled[name], self._pairs_of[name], list(labels.values()))
            for name, labels in self._labels.items()
            if labels
        }


def draws(seed: int, site: str) -> list[Random]:
    """A generator for each of the paper's five runs. They do not depend on which other sites are scored."""
    return [Random(f"{seed} {site} {run}") for run in range(REPEATS)]


def _draw(items: Sequence[_T], share: float, random: Random) -> list[_T]:
    """Rounded up, so that something is drawn of whatever there is."""
    return random.sample(items, math.ceil(round(share * len(items), 6)))
