"""Trains the full method's prior on labelled sites."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from openceres.extract.full.features.pooling import describe_rules
from openceres.extract.full.placeholders import is_blank
from openceres.extract.full.prior import Prior
from openceres.extract.full.survey import Survey
from openceres.extract.method import SamplePage
from openceres.extract.template.sampling import shuffled
from openceres.lab.datasets.detail import LabelledSite
from openceres.lab.datasets.gold import Gold
from openceres.lab.training.synthetic.sites import made_up_site

# Doubtful regions are mostly reviews, cards and compound tables: not facts, but less surely so.
_DOUBTFUL_WEIGHT = 0.3
_SAMPLE_PAGES = 40
_MADE_UP_SITES, _MADE_UP_WEIGHT = 600, 0.055
# A site that is new tends to score lower than the ones trained on, which this offsets.
_TRUE_RULE_WEIGHT = 2.3
_NETWORKS, _UNITS, _DRAWS, _DECAY = 6, 32, 100_000, 1.0


class Examples(NamedTuple):
    """A row per rule. `precision` is the share of the rule's triples that are right."""

    names: list[str]
    rows: NDArray[np.float32]
    precision: NDArray[np.float64]
    weights: NDArray[np.float64]


def site_examples(site: LabelledSite) -> list[Examples]:
    """The site in samples of several sizes, so that the prior also suits a site of ten pages, or of one."""
    pages = [SamplePage(site.page(name)) for name in shuffled(site.gold.pages)[:_SAMPLE_PAGES]]
    samples = [(pages, 1.0), (pages[-3:], 0.2), (pages[4:6], 0.1), (pages[6:7], 0.15)]
    if len(pages) > 10:
        samples.append((pages[:10], 0.5))
    return [examples_of(sample, site.gold, weight) for sample, weight in samples if sample]


def made_up_examples() -> list[Examples]:
    return [examples_of(*made_up_site(seed), _MADE_UP_WEIGHT) for seed in range(_MADE_UP_SITES)]


def examples_of(sample: Sequence[SamplePage], gold: Gold, weight: float = 1.0) -> Examples:
    """The true rules of a sample weigh `weight` in all, so that a site with many facts counts as one site."""
    survey = Survey(sample)
    precision, weights = [], []
    for rule, sightings in survey.sightings.items():
        triples = {(page, v.text) for page, reading in sightings for v in reading.values if not is_blank(v.text)}
        right = sum(gold.pages[survey.layouts[page].page.name].holds(rule.label, value) for page, value in triples)
        precision.append(right / max(len(triples), 1))
        size = (len(triples) * len({page for page, _ in sightings})) ** 0.5
        weights.append(size * (_DOUBTFUL_WEIGHT if not right and gold.ignores(rule.label) else 1.0))
    scale = weight / max(float(np.dot(precision, weights)), 3.0 * len(sample))
    return Examples(*describe_rules(survey), np.array(precision), scale * np.array(weights))


def fit_prior(examples: Iterable[Examples]) -> Prior:
    """Several small networks, whose mean log odds vary less from site to site than any one's, joined into one."""
    parts = [part for part in examples if len(part.rows)]
    rows = np.vstack([part.rows for part in parts])
    precision = np.concatenate([part.precision for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    centre = np.average(rows, axis=0, weights=weights)
    spread = np.sqrt(np.average((rows - centre) ** 2, axis=0, weights=weights)) + 0.2
    networks = [_fit_network((rows - centre) / spread, precision, weights, seed) for seed in range(_NETWORKS)]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    hidden_bias = np.concatenate([network.intercepts_[0] for network in networks]) - centre @ hidden
    output = np.concatenate([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS
    return Prior(
        {
            "format": 1,
            "hidden": dict(zip(parts[0].names, hidden.round(4).tolist(), strict=True)),
            "hidden_bias": hidden_bias.round(4).tolist(),
            "output": output.round(4).tolist(),
            "output_bias": round(float(np.mean([network.intercepts_[1][0] for network in networks])), 4),
        }
    )


def _fit_network(
    rows: NDArray[np.float64], precision: NDArray[np.float64], weights: NDArray[np.float64], seed: int
) -> MLPClassifier:
    """Draws its examples by weight, each right as often as its rule is."""
    rng = np.random.default_rng(seed)
    balanced = weights * (1 + (_TRUE_RULE_WEIGHT - 1) * precision)
    drawn = rng.choice(len(rows), _DRAWS, p=balanced / balanced.sum())
    right = rng.random(_DRAWS) < (_TRUE_RULE_WEIGHT * precision * weights)[drawn] / balanced[drawn]
    network = MLPClassifier((_UNITS,), alpha=_DECAY, learning_rate_init=0.003, batch_size=400, random_state=seed)
    for _ in range(3):
        network.partial_fit(rows[drawn], right, classes=[False, True])
    return network
