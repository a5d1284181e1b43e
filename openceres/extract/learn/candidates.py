"""The candidates step: the model's facts, as pairs in slots."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import msgspec

from openceres.extract.learn.marking import ON_A_SITE_OF_TOPICS, mark_sample
from openceres.extract.learn.seeds import describe_topic
from openceres.extract.method import Candidates, CandidateSlot, Pair
from openceres.extract.template.sample import AlignedSample
from openceres.extract.wrapper.reading import PageResult
from openceres.page.fact import Fact

_POSITION = re.compile(r"\[\d+\]")


def find_candidates(sample: AlignedSample, expects_listings: bool) -> Candidates:
    """The facts of records and items are in the `template` only, since no seed is about them."""
    results = mark_sample(sample.read_pages(), 0 if expects_listings else ON_A_SITE_OF_TOPICS)
    slots: dict[tuple[str, str, str], list[tuple[str, int, Fact]]] = defaultdict(list)
    for page, result in zip(sample.pages, results, strict=True):
        for position, fact in enumerate(result.facts):
            if fact.item is fact.record is None:
                slots[fact.predicate, fact.basis, _POSITION.sub("", fact.xpath)].append((page.name, position, fact))
    pairs: list[Pair] = []
    described = []
    for number, members in enumerate(slots.values()):
        for name, position, fact in members:
            pairs.append(Pair(len(pairs), name, fact.predicate, fact.object, position, position, str(number)))
        first, score = members[0][2], fmean(fact.confidence for _, _, fact in members)
        described.append(CandidateSlot(number, first.predicate, first.basis, len({own[0] for own in members}), score))
    topics = list(map(describe_topic, sample.pages, (result.subject for result in results)))
    return Candidates(pairs, described, {"topics": topics, "marks": msgspec.to_builtins(results)})


def marks_in(candidates: Candidates) -> Sequence[PageResult]:
    """For each page of the sample. A pair's `value_field` is the position of its fact."""
    return msgspec.convert(candidates.template["marks"], list[PageResult])
