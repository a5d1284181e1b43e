from collections import Counter
from random import Random

import pytest

from openceres.evaluation.datasets.gold import Gold, gold_page
from openceres.evaluation.scoring.gold_pairs import candidate_recall
from openceres.evaluation.scoring.triples import Score
from openceres.evaluation.systems.gold_systems import GoldExperiment, draws
from tests.support.films import LABELS, confident, film, film_html, film_sample, title

SAMPLE = film_sample(16)


def gold_with(**more):
    labels = ({"topic_entity_name": [title(n)]} | {k: [v] for k, v in film(n).items()} | more for n in range(16))
    return Gold({sampled.page.name: gold_page(page) for sampled, page in zip(SAMPLE, labels, strict=True)})


@pytest.fixture(scope="module")
def experiment():
    return GoldExperiment(SAMPLE, gold_with())


def test_gold_draws_a_quarter_of_each_predicate_and_the_seed_decides_which(experiment):
    labels, other_labels, *_ = map(experiment.gold_labels, draws(0, "site"))
    assert Counter(experiment.pairs[label.pair].label for label in labels) == dict.fromkeys(LABELS, 4)
    assert experiment.score_labels(labels) == Score(1, 0.25, 0.4)
    assert labels == experiment.gold_labels(draws(0, "site")[0]) != other_labels


def test_goldprop_recovers_four_predicates_from_one(experiment):
    labels = experiment.propagated_labels(0.25, Random(0))
    seeds = [experiment.pairs[label.pair].label for label in labels if label.origin == "gold"]
    assert (len(seeds), len(set(seeds))) == (16, 1)
    assert experiment.score_labels(labels) == Score(1, 1, 1)
    facts = confident(experiment.extractor(labels), film_html(3))
    assert [(fact.subject, fact.predicate, fact.object) for fact in facts] == [(title(3), *p) for p in film(3).items()]


def test_candidate_recall_tells_what_k_misses_from_what_no_field_expresses():
    # "Home" is on every page, so nothing outranks it, and "Affair" is only a part of a field.
    found = candidate_recall(SAMPLE, gold_with(Studio2=["Affair"], **{"All films": ["Home"]}), k=1)
    assert (found.recall, found.expressible_recall) == (4 / 6, 4 / 5)
