"""Scores the full method on sites that its prior was not trained on, and with each of its parts left out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from openceres.extract.learn.compiling import compile_program
from openceres.extract.learn.judging import label_pairs, seed_support
from openceres.extract.learn.method import FullMethod
from openceres.extract.learn.prior import Prior
from openceres.extract.method import Candidates, Example, Extractor, SamplePage
from openceres.extract.program.running import ProgramRunner
from openceres.extract.seed_index import Seed, SeedIndex
from openceres.lab.datasets.detail import LabelledSite
from openceres.lab.datasets.sample import rendered_sample
from openceres.lab.scoring.triples import Score, judge, score_subjects, score_triples
from openceres.page.fact import Fact
from openceres.seeds.files import read_seeds

THRESHOLD, SURE = 0.5, 0.9


@dataclass(frozen=True)
class HeldOutScore:
    """Of `sure` triples with a confidence of 0.9 or more, `sure_and_right` are right."""

    site: str
    variant: str
    triples: Score
    subject: float | None
    sure: int
    sure_and_right: int


def deal_folds(
    sites: Sequence[LabelledSite], kin: Callable[[str], frozenset[str]], count: int
) -> list[list[LabelledSite]]:
    """`kin` gives the names of the sites that share a site's publisher. They go into one fold."""
    publishers = list(dict.fromkeys(kin(site.name) for site in sites))
    folds = (frozenset().union(*publishers[fold::count]) for fold in range(min(count, len(publishers))))
    return [[site for site in sites if site.name in names] for names in folds]


def score_variants(site: LabelledSite, prior: Prior) -> Iterator[HeldOutScore]:
    method, sample = FullMethod(prior=prior), rendered_sample(site, "full")
    seeds = SeedIndex(Seed(**row) for row in read_seeds(site.seeds).to_pylist()) if site.seeds else SeedIndex()
    candidates = method.candidates(sample)
    unrendered = [replace(entry, boxes=None) for entry in sample]
    extractors = {
        "all": _learn(method, sample, candidates, seeds),
        "no seeds": _learn(method, sample, candidates, SeedIndex()),
        "no propagation": _learn(method, sample, candidates, seeds, propagate=False),
        "no rendering": _learn(method, unrendered, method.candidates(unrendered), seeds),
    }
    return _score(site, extractors)


def _learn(
    method: FullMethod, sample: Sequence[SamplePage], candidates: Candidates, seeds: SeedIndex, propagate: bool = True
) -> Extractor:
    alignment = method.align(sample, candidates, seeds)
    labels = method.propagate(sample, candidates, alignment) if propagate else _alone(candidates, alignment.labels)
    return ProgramRunner(compile_program(candidates, labels))


def _alone(candidates: Candidates, aligned: Sequence[Example]) -> list[Example]:
    """Each slot is judged by its own evidence, seeds included, and hears nothing of the others."""
    chances = np.clip([slot.score for slot in candidates.slots], 1e-6, 1 - 1e-6)
    odds = np.log(chances / (1 - chances)) + seed_support(candidates, aligned)
    return label_pairs(candidates, aligned, odds)


def _score(site: LabelledSite, extractors: Mapping[str, Extractor]) -> Iterator[HeldOutScore]:
    extracted: dict[str, dict[str, list[Fact]]] = {variant: {} for variant in extractors}
    for page in map(site.page, site.gold.pages):
        for variant, extractor in extractors.items():
            extracted[variant][page.name] = [fact for fact in extractor.extract(page) if _is_scored(fact)]
    for variant, facts in extracted.items():
        sure = [verdict.match is not None for verdict in judge(facts, site.gold) if verdict.fact.confidence >= SURE]
        scores = score_triples(facts, site.gold), score_subjects(facts, site.gold)
        yield HeldOutScore(site.name, variant, *scores, len(sure), sum(sure))


def _is_scored(fact: Fact) -> bool:
    """The gold has the topic's labelled facts, and no records."""
    return fact.confidence >= THRESHOLD and fact.record is None
