"""The propagate step: settles how sure each slot is, over all its pages and with what the seeds say of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scipy.special import expit, logit

from openceres.extract.learn.candidates import marks_in
from openceres.extract.method import Candidates, Example
from openceres.extract.wrapper.reading import PageResult

# What seeds add to a slot's log odds, when they agree with it on many pages.
_SEED_ODDS = 4.0


def judge_slots(candidates: Candidates, aligned: Sequence[Example]) -> list[Example]:
    agreeing: dict[int, set[str]] = defaultdict(set)
    for example in aligned:
        if example.origin != "layout":
            pair = candidates.pairs[example.pair]
            agreeing[int(pair.slot)].add(pair.page)
    # One agreement may be chance.
    support = [_SEED_ODDS * (len(agreeing[slot.id]) / (slot.pages + 1)) ** 2 for slot in candidates.slots]
    chances = [float(expit(logit(slot.score) + odds)) for slot, odds in zip(candidates.slots, support, strict=True)]
    origins = {example.pair: example.origin for example in aligned}
    relations = {candidates.pairs[example.pair].slot: example.relation for example in aligned if example.relation}
    return [
        Example(
            pair.id, origins.get(pair.id, "propagation"), round(chances[int(pair.slot)], 3), relations.get(pair.slot)
        )
        for pair in candidates.pairs
    ]


def judged_marks(candidates: Candidates, labels: Sequence[Example]) -> Sequence[PageResult]:
    """The model's marks, each as sure as its slot."""
    results = marks_in(candidates)
    of_page = dict(zip((topic["page"] for topic in candidates.template["topics"]), results, strict=True))
    for label in labels:
        pair = candidates.pairs[label.pair]
        facts = of_page[pair.page].facts
        fact = facts[pair.value_field]
        relation = label.relation if fact.basis == "label" else fact.relation
        facts[pair.value_field] = replace(fact, confidence=label.score, relation=relation)
    return results
