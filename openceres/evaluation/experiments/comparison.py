"""Runs systems over labelled sites and sums up their scores, as in the paper's Tables 2 and 3 and Figure 5."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from openceres.evaluation.datasets.detail import LabelledSite
from openceres.evaluation.scoring.triples import (
    Extractions,
    Score,
    count_new_and_existing,
    judge,
    score_predicates,
    score_subjects,
    score_triples,
)
from openceres.evaluation.systems.detail import SYSTEMS, Domain, Trial

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Scores:
    """`new` and `existing` count the right predicates that the seeds lack and have."""

    triples: Score
    strict_triples: Score
    predicates: Score
    strict_predicates: Score
    subject: float | None
    new: float
    existing: float

    @classmethod
    def mean(cls, all_scores: Sequence["Scores"]) -> "Scores":
        subjects = [scores.subject for scores in all_scores if scores.subject is not None]
        return cls(
            Score.mean(scores.triples for scores in all_scores),
            Score.mean(scores.strict_triples for scores in all_scores),
            Score.mean(scores.predicates for scores in all_scores),
            Score.mean(scores.strict_predicates for scores in all_scores),
            fmean(subjects) if subjects else None,
            fmean(scores.new for scores in all_scores),
            fmean(scores.existing for scores in all_scores),
        )


@dataclass(frozen=True)
class Outcome:
    """One system on one site. `tally` counts the triples of its first run by confidence, newness and rightness."""

    system: str
    site: LabelledSite
    scores: Scores
    tally: Counter[tuple[float, bool, bool]]


@dataclass(frozen=True)
class Summary:
    system: str
    group: str
    sites: int
    scores: Scores


def compare(
    sites: Sequence[LabelledSite], systems: Sequence[str], seed: int, embedding_model: str
) -> Iterator[Outcome]:
    """Site by site. A system has no outcome where it cannot be run, for want of seeds or of a second site."""
    for name in dict.fromkeys(site.domain for site in sites):
        domain = Domain([site for site in sites if site.domain == name])
        for site in domain.sites:
            trial = Trial(site, domain, seed, embedding_model)
            for system in systems:
                if (site.seeds or not SYSTEMS[system].needs_seeds) and (runs := SYSTEMS[system].run(trial)):
                    verdicts = judge(runs[0], site.gold)
                    tally = Counter((v.fact.confidence, not v.fact.relation, bool(v.match)) for v in verdicts)
                    yield Outcome(system, site, Scores.mean([_score(run, site) for run in runs]), tally)


def _score(extractions: Extractions, site: LabelledSite) -> Scores:
    return Scores(
        score_triples(extractions, site.gold),
        score_triples(extractions, site.gold, strict=True),
        score_predicates(extractions, site.gold),
        score_predicates(extractions, site.gold, strict=True),
        score_subjects(extractions, site.gold),
        *count_new_and_existing(extractions, site.gold),
    )


def summarise(outcomes: Iterable[Outcome], group_of: Callable[[LabelledSite], str]) -> list[Summary]:
    """Means over the sites of each group."""
    groups = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda outcome: (group_of(outcome.site), list(SYSTEMS).index(outcome.system))):
        groups[outcome.system, group_of(outcome.site)].append(outcome.scores)
    return [Summary(*key, len(scores), Scores.mean(scores)) for key, scores in groups.items()]


def precision_by_yield(outcomes: Iterable[Outcome], system: str, only_new: bool = False) -> list[tuple[int, float]]:
    """For each threshold that leaves any, the number of triples over all sites and their precision."""
    tally = sum((outcome.tally for outcome in outcomes if outcome.system == system), Counter())
    points = []
    for threshold in THRESHOLDS:
        kept: Counter[bool] = Counter()
        for (confidence, new, right), count in tally.items():
            if confidence >= threshold and (new or not only_new):
                kept[right] += count
        if kept:
            points.append((kept.total(), kept[True] / kept.total()))
    return points
