"""The paper's two parameter studies: candidate recall by k (Table 4), and propagation by seed share (Figure 4)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from openceres.evaluation.datasets.detail import LabelledSite
from openceres.evaluation.datasets.sample import rendered_sample
from openceres.evaluation.scoring.gold_pairs import CandidateRecall, candidate_recall
from openceres.evaluation.scoring.triples import Score
from openceres.evaluation.systems.gold_systems import GoldExperiment, draws

GroupOf = Callable[[LabelledSite], str]


class Point(NamedTuple):
    """The parameter's value, and the means over a group of sites."""

    group: str
    figures: dict[str, float]


def candidates_by_k(sites: Iterable[LabelledSite], ks: Sequence[int], group_of: GroupOf) -> list[Point]:
    results: dict[tuple[str, int], list[CandidateRecall]] = defaultdict(list)
    for site in sites:
        sample = rendered_sample(site)
        for k in set(ks):
            results[group_of(site), k].append(candidate_recall(sample, site.gold, k))
    points = []
    for (group, k), found in sorted(results.items()):
        pairs, recall, expressible = map(fmean, zip(*found, strict=True))
        figures = {"k": k, "pairs_per_page": round(pairs), "recall": recall, "recall_of_expressible": expressible}
        points.append(Point(group, figures))
    return points


def goldprop_by_share(sites: Iterable[LabelledSite], seed: int, group_of: GroupOf) -> list[Point]:
    results: dict[tuple[str, int], list[Score]] = defaultdict(list)
    for site in sites:
        experiment = GoldExperiment(rendered_sample(site), site.gold)
        for percent in range(10, 101, 10):
            runs = (experiment.propagated_labels(percent / 100, draw) for draw in draws(seed, site.name))
            results[group_of(site), percent] += map(experiment.score_labels, runs)
    means = {key: Score.mean(scores) for key, scores in sorted(results.items())}
    return [
        Point(group, {"percent_of_predicates": percent, "precision": mean.precision, "recall": mean.recall})
        for (group, percent), mean in means.items()
    ]
