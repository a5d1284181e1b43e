"""Scores the full method on sites that its prior was not trained on, and with each of its parts left out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from openceres.extract.full.method import FullMethod
from openceres.extract.full.pairs import prior_of
from openceres.extract.full.prior import Prior
from openceres.extract.method import Example, Extractor, SamplePage
from openceres.extract.seed_index import Seed, SeedIndex
from openceres.lab.datasets.detail import LabelledSite
from openceres.lab.datasets.sample import rendered_sample
from openceres.lab.scoring.triples import Score, judge, score_subjects, score_triples
from openceres.lab.training.prior_training import Examples, fit_prior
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


def leave_one_site_out(
    sites: Iterable[LabelledSite],
    examples: Mapping[str, Sequence[Examples]],
    made_up: Sequence[Examples],
    kin: Callable[[str], frozenset[str]],
) -> Iterator[HeldOutScore]:
    """`kin` gives the sites that are left out with a site, as they share its publisher."""
    priors: dict[frozenset[str], Prior] = {}
    for site in sites:
        left_out = kin(site.name)
        if left_out not in priors:
            others = [part for name, parts in examples.items() if name not in left_out for part in parts]
            priors[left_out] = fit_prior([*others, *made_up])
        yield from _score(site, _variants(site, FullMethod(prior=priors[left_out])))


def _variants(site: LabelledSite, method: FullMethod) -> dict[str, Extractor]:
    sample = rendered_sample(site, "full")
    seeds = SeedIndex(Seed(**row) for row in read_seeds(site.seeds).to_pylist()) if site.seeds else SeedIndex()
    return {
        "all": _learn(method, sample, seeds),
        "no seeds": _learn(method, sample, SeedIndex()),
        "no rendering": _learn(method, [replace(entry, boxes=None) for entry in sample], seeds),
        "no propagation": _learn(method, sample, seeds, propagate=False),
    }


def _learn(method: FullMethod, sample: Sequence[SamplePage], seeds: SeedIndex, propagate: bool = True) -> Extractor:
    pairs = method.candidates(sample)
    alignment = method.align(sample, pairs, seeds)
    if propagate:
        labels = method.propagate(sample, pairs, alignment)
    else:
        aligned = {label.pair: label for label in alignment.labels}
        labels = [aligned.get(pair.id) or Example(pair.id, "layout", prior_of(pair)) for pair in pairs]
    return method.extractor(method.train(sample, pairs, alignment.topics, labels).model)


def _score(site: LabelledSite, extractors: Mapping[str, Extractor]) -> Iterator[HeldOutScore]:
    extracted: dict[str, dict[str, list[Fact]]] = {variant: {} for variant in extractors}
    for page in map(site.page, site.gold.pages):
        for variant, extractor in extractors.items():
            extracted[variant][page.name] = [fact for fact in extractor.extract(page) if fact.confidence >= THRESHOLD]
    for variant, facts in extracted.items():
        sure = [verdict.match is not None for verdict in judge(facts, site.gold) if verdict.fact.confidence >= SURE]
        scores = score_triples(facts, site.gold), score_subjects(facts, site.gold)
        yield HeldOutScore(site.name, variant, *scores, len(sure), sum(sure))
