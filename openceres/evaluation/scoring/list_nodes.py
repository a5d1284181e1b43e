"""The PLAtE paper's scores, which count the text nodes of list pages, and its random baseline."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from openceres.evaluation.scoring.triples import Score
from openceres.extract.roundups.items import LabelledPage
from openceres.extract.roundups.nodes import ATTRIBUTES, BEGIN, LABELS, NodeLabels, labels_of
from openceres.page.document import Page

Tagged = tuple[LabelledPage, NodeLabels]


@dataclass(frozen=True)
class NodeReport:
    """`begin` scores the starts alone. `segmentation` is the mean of that and the score of the other nodes."""

    begin: Score
    segmentation: Score
    ari: float
    nmi: float
    by_attribute: dict[str, Score]
    attributes: Score


def random_labels(page: Page, random: Random) -> NodeLabels:
    """A coin for every node and label."""
    return {label: {field.index for field in page.fields if random.random() < 0.5} for label in LABELS}


def score_nodes(tagged: Sequence[Tagged]) -> NodeReport:
    """Counts are pooled within a site, then sites are averaged. An attribute that a site lacks is left out."""
    sites: dict[str, list[tuple[NodeLabels, NodeLabels]]] = defaultdict(list)
    for page, found in tagged:
        if page.items:
            sites[page.site].append((_with_other(page.page, labels_of(page.items)), _with_other(page.page, found)))
    scores = {
        label: [score for pages in sites.values() if (score := _pooled(pages, label))] for label in (*LABELS, "other")
    }
    clusters = [[_clustering(truth, found) for truth, found in pages] for pages in sites.values()]
    return NodeReport(
        begin=Score.mean(scores[BEGIN]),
        segmentation=Score.mean([*scores[BEGIN], *scores["other"]]),
        ari=fmean(fmean(ari for ari, _ in pages) for pages in clusters),
        nmi=fmean(fmean(nmi for _, nmi in pages) for pages in clusters),
        by_attribute={label: Score.mean(scores[label]) for label in ATTRIBUTES if scores[label]},
        attributes=Score.mean(score for label in ATTRIBUTES for score in scores[label]),
    )


def _with_other(page: Page, labels: NodeLabels) -> NodeLabels:
    return {**labels, "other": set(range(len(page.fields))) - labels[BEGIN]}


def _pooled(pages: Sequence[tuple[NodeLabels, NodeLabels]], label: str) -> Score | None:
    wanted = sum(len(truth[label]) for truth, _ in pages)
    right = sum(len(truth[label] & found[label]) for truth, found in pages)
    return Score.of_counts(right, sum(len(found[label]) for _, found in pages), right, wanted) if wanted else None


def _clustering(truth: NodeLabels, found: NodeLabels) -> tuple[float, float]:
    """The nodes that truly carry an attribute, clustered by the segment that each falls in."""
    nodes = sorted({index for label in ATTRIBUTES for index in truth[label]})
    true, predicted = (
        [bisect_right(starts, node) for node in nodes] for starts in (sorted(truth[BEGIN]), sorted(found[BEGIN]))
    )
    return float(adjusted_rand_score(true, predicted)), float(normalized_mutual_info_score(true, predicted))
