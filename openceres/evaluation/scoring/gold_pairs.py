"""Finds a site's gold facts among its candidate pairs, and measures how many are there (the paper's Table 4)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from openceres.evaluation.datasets.gold import Gold, GoldFact, GoldPage, score_key
from openceres.extract.method import Pair, SamplePage, Topic
from openceres.extract.paper.candidates import candidate_pairs
from openceres.extract.paper.layout import boxes_of, distance, readable_fields
from openceres.extract.paper.method import pairs_by_page
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS, Field


class CandidateRecall(NamedTuple):
    """`recall` is over all gold facts, and `expressible_recall` over those whose label and value are a field each."""

    pairs_per_page: float
    recall: float
    expressible_recall: float


def locate_facts(sampled: SamplePage, pairs: Iterable[Pair], gold: GoldPage) -> dict[GoldFact, Pair]:
    """Of the pairs that state a fact, the one with its most specific label, and then the closest."""
    boxes = boxes_of(sampled)
    stating = defaultdict(list)
    for pair in pairs:
        for fact in gold.by_object.get(score_key(pair.value), ()):
            if fact.accepts(pair.label):
                is_general = not fact.accepts(pair.label, strict=True)
                stating[fact].append((is_general, distance(boxes[pair.label_field], boxes[pair.value_field]), pair))
    return {fact: min(found, key=lambda entry: entry[:2])[2] for fact, found in stating.items()}


def locate_topic(page: Page, gold: GoldPage) -> Topic | None:
    """The field with most of the topic's name, a heading where there is a choice."""
    name = score_key(gold.topic or "")

    def merit(field: Field) -> tuple[int, bool]:
        return len(score_key(field.text)), any(node.tag in HEADING_TAGS for node in field.node.lineage())

    best = max((field for field in readable_fields(page) if score_key(field.text) in name), key=merit, default=None)
    return Topic(page.name, best.text, best.index) if best else None


def candidate_recall(sample: Sequence[SamplePage], gold: Gold, k: int) -> CandidateRecall:
    pairs = candidate_pairs(sample, k)
    pairs_of = pairs_by_page(pairs)
    found = expressible = wanted = 0
    for sampled in sample:
        if labels := gold.pages.get(sampled.page.name):
            texts = {score_key(field.text) for field in sampled.page.fields}
            found += len(locate_facts(sampled, pairs_of[sampled.page.name], labels))
            expressible += sum(score_key(f.object) in texts and not texts.isdisjoint(f.accepted) for f in labels.facts)
            wanted += len(labels.facts)
    return CandidateRecall(len(pairs) / len(sample), found / max(wanted, 1), found / max(expressible, 1))
