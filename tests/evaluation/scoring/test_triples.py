import re

import pytest

from openceres.evaluation.datasets.gold import Gold, gold_page
from openceres.evaluation.scoring.triples import (
    Score,
    count_new_and_existing,
    score_predicates,
    score_subjects,
    score_triples,
)
from openceres.evaluation.systems.detail import in_gold_terms
from openceres.page.fact import Fact

TAPE = {
    "topic_entity_name": ["Tape (2001)"],
    "Crew | Director:": ["Richard Linklater"],
    "Credits | Director": ["Richard Linklater"],
    "Cast": ["Ethan Hawke", "Uma Thurman"],
    "Gross &&& USA": ["$490,475"],
    "Details | *Runtime": ["86 min"],
}
GOLD = Gold({"tape": gold_page(TAPE)}, [re.compile("reviews?", re.IGNORECASE)])


def extracted(*pairs, subject="Tape", relation=None):
    return {"tape": [Fact(subject, predicate, value, 1.0, "", relation=relation) for predicate, value in pairs]}


@pytest.mark.parametrize(
    ("predicate", "value", "lenient", "strict"),
    [
        ("DIRECTOR", "richard-linklater", True, True),
        ("Crew", "Richard Linklater", True, False),
        ("Credits", "Richard Linklater", True, False),
        ("Gross USA", "$490475", True, True),
        ("USA", "$490,475", True, False),
        ("Gross USA", "€490,475", False, False),
        ("Details", "86 min", True, True),
        ("Runtime", "86 min", False, False),
        ("Cast", "Richard Linklater", False, False),
    ],
)
def test_what_counts_as_right(predicate, value, lenient, strict):
    facts = extracted((predicate, value))
    assert [score_triples(facts, GOLD, rule).precision for rule in (False, True)] == [lenient, strict]


def test_a_case_counted_by_hand():
    facts = extracted(
        ("Director", "Richard Linklater"),
        ("Crew", "Richard Linklater"),  # Wrong: that fact is found already.
        ("Cast", "Ethan Hawke"),
        ("Cast:", "ETHAN HAWKE"),  # The same triple again.
        ("Cast", "See more"),
        ("Reviews:", "Fine"),  # In a doubtful region.
    ) | {"unlabelled": [Fact("Other", "Cast", "Nobody", 1.0, "")]}
    assert score_triples(facts, GOLD) == Score(2 / 4, 2 / 5, pytest.approx(4 / 9))
    assert score_predicates(facts, GOLD) == Score(2 / 3, 2 / 4, pytest.approx(4 / 7))


def test_nothing_extracted_scores_zero():
    assert score_triples({}, GOLD) == score_predicates({}, GOLD) == Score(0, 0, 0)


def test_only_right_predicates_count_as_new_or_existing():
    facts = extracted(("Cast", "Uma Thurman"), ("Details", "86 min"), ("Share", "Mail"))
    facts["tape"] += extracted(("Director", "Richard Linklater"), relation="director")["tape"]
    assert count_new_and_existing(facts, GOLD) == (2, 1)


@pytest.mark.parametrize(("subject", "score"), [("Tape", 1), ("Tape (2001) Film", 1), ("Ta", 0), ("Home", 0)])
def test_a_subject_may_lack_a_suffix(subject, score):
    assert score_subjects(extracted(("Cast", "x"), subject=subject), GOLD) == score


def test_a_closed_predicate_is_scored_as_the_label_of_most_of_its_objects():
    facts = extracted(*(("actor", name) for name in ("Ethan Hawke", "Uma Thurman", "Richard Linklater")))
    assert score_triples(in_gold_terms(facts, GOLD), GOLD).precision == 2 / 3
