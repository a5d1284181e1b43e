"""The detail-page systems of the comparison, by name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from openceres.evaluation.datasets.detail import LabelledSite
from openceres.evaluation.datasets.gold import Gold, score_key
from openceres.evaluation.datasets.sample import rendered_sample
from openceres.evaluation.scoring.triples import Extractions
from openceres.evaluation.systems.gold_systems import GoldExperiment, draws
from openceres.evaluation.systems.product import run_product
from openceres.evaluation.systems.weir.system import run_weir
from openceres.extract.method import Extractor
from openceres.extract.paper.embedding import DEFAULT_MODEL
from openceres.extract.paper.training import THRESHOLD
from openceres.page.fact import Fact

GOLDPROP_PREDICATE_SHARE = 0.5


class Domain:
    """Sites about one kind of entity."""

    def __init__(self, sites: Sequence[LabelledSite]) -> None:
        self.sites = sites

    @cached_property
    def weir(self) -> dict[str, Extractions]:
        return run_weir(self.sites)


@dataclass
class Trial:
    """One site, with the slow things that several systems need of it."""

    site: LabelledSite
    domain: Domain
    seed: int = 0
    embedding_model: str = DEFAULT_MODEL

    @cached_property
    def experiment(self) -> GoldExperiment:
        return GoldExperiment(rendered_sample(self.site), self.site.gold)


@dataclass(frozen=True)
class System:
    """`run` gives the extractions of each run, whose scores are averaged, or none where the system cannot be run."""

    title: str
    run: Callable[[Trial], Sequence[Extractions]]
    needs_seeds: bool = False


def _weir(trial: Trial) -> list[Extractions]:
    found = trial.domain.weir.get(trial.site.name)
    return [] if found is None else [found]


def _ceres(trial: Trial) -> list[Extractions]:
    return [in_gold_terms(run_product(trial.site, "ceres"), trial.site.gold)]


def _gold(trial: Trial) -> Sequence[Extractions]:
    labels = trial.experiment.gold_labels(draws(trial.seed, trial.site.name)[0])
    return _extract(trial.site, [trial.experiment.extractor(labels)])


def _goldprop(trial: Trial) -> Sequence[Extractions]:
    experiment = trial.experiment
    runs = (experiment.propagated_labels(GOLDPROP_PREDICATE_SHARE, draw) for draw in draws(trial.seed, trial.site.name))
    return _extract(trial.site, [experiment.extractor(labels) for labels in runs])


def _extract(site: LabelledSite, extractors: Sequence[Extractor]) -> Sequence[Extractions]:
    runs: list[dict[str, list[Fact]]] = [{} for _ in extractors]
    for page in map(site.page, site.gold.pages):
        for facts, extractor in zip(runs, extractors, strict=True):
            facts[page.name] = [
                fact
                for fact in extractor.extract(page)
                if fact.confidence >= THRESHOLD and fact.basis == "label" and fact.record is None
            ]
    return runs


def in_gold_terms(extractions: Extractions, gold: Gold) -> Extractions:
    """Closed extraction names predicates as the seeds do. Each is scored as the gold label of most of its objects."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for page, labels in gold.pages.items():
        for fact in extractions.get(page, ()):
            votes[fact.predicate].update(match.predicate for match in labels.by_object.get(score_key(fact.object), ()))
    names = {predicate: name for predicate, count in votes.items() for name, _ in count.most_common(1)}
    return {
        page: [replace(fact, predicate=names.get(fact.predicate, fact.predicate)) for fact in facts]
        for page, facts in extractions.items()
    }


SYSTEMS = {
    "weir": System("WEIR", _weir),
    "colon": System("Colon baseline", lambda trial: [run_product(trial.site, "colon")]),
    "ceres": System("Ceres (closed)", _ceres, needs_seeds=True),
    "paper": System("OpenCeres paper", lambda trial: [run_product(trial.site, "paper")], needs_seeds=True),
    "embeddings": System(
        "OpenCeres paper, embeddings",
        lambda trial: [run_product(trial.site, "paper", trial.embedding_model)],
        needs_seeds=True,
    ),
    "gold": System("OpenCeres-Gold", _gold),
    "goldprop": System(f"OpenCeres-GoldProp, {GOLDPROP_PREDICATE_SHARE:.0%}", _goldprop),
    "full": System("OpenCeres full", lambda trial: [run_product(trial.site, "full")]),
}
