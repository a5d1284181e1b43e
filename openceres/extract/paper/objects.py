"""Ceres's object identification: which field states each known fact of a page's topic."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from openceres.extract.paper.mentions import Mentions
from openceres.extract.seed_index import Seed
from openceres.page.document import Page

_POSITION = re.compile(r"\[\d+\]")


class Stated(NamedTuple):
    """A known fact and the fields that mention its object, the likeliest first."""

    seed: Seed
    fields: tuple[int, ...]


def identify_objects(pages: Sequence[tuple[Mentions, Sequence[Seed]]]) -> list[list[Stated]]:
    """For each page of one template, given its topic's facts, those that it states."""
    stated = [_mentioned(mentions, facts) for mentions, facts in pages]
    clusters: Counter[tuple[str, str]] = Counter()
    for (mentions, _), facts in zip(pages, stated, strict=True):
        clusters.update({(seed.predicate, _cluster(mentions.page, i)) for seed, fields in facts for i in fields})
    return [_rank(mentions.page, facts, clusters) for (mentions, _), facts in zip(pages, stated, strict=True)]


def _mentioned(mentions: Mentions, facts: Sequence[Seed]) -> list[Stated]:
    """Several spellings of one fact count once."""
    distinct: dict[tuple[str, tuple[int, ...]], Stated] = {}
    for seed in sorted(facts):
        if fields := mentions.of(seed.object):
            distinct.setdefault((seed.predicate, fields), Stated(seed, fields))
    return list(distinct.values())


def _rank(page: Page, facts: list[Stated], clusters: Counter[tuple[str, str]]) -> list[Stated]:
    """First the mention with most objects of the same predicate around it, then the one in the commonest place."""
    by_predicate = defaultdict(list)
    for seed, fields in facts:
        by_predicate[seed.predicate].append(fields)
    ranked = []
    for seed, fields in facts:
        merit = {
            index: (
                _objects_around(page, index, fields, by_predicate[seed.predicate]),
                clusters[seed.predicate, _cluster(page, index)],
            )
            for index in fields
        }
        ranked.append(Stated(seed, tuple(sorted(fields, key=merit.__getitem__, reverse=True))))
    return ranked


def _objects_around(page: Page, index: int, rivals: Sequence[int], objects: Sequence[Sequence[int]]) -> int:
    """How many objects lie in the mention's largest ancestor that holds no rival mention."""
    start, end = index, index + 1
    for node in page.fields[index].node.lineage():
        if _count_between(rivals, node.start, node.end) > 1:
            break
        start, end = node.start, node.end
    return sum(_count_between(fields, start, end) > 0 for fields in objects)


def _count_between(fields: Sequence[int], start: int, end: int) -> int:
    return bisect_left(fields, end) - bisect_left(fields, start)


def _cluster(page: Page, index: int) -> str:
    return _POSITION.sub("", page.xpath(page.fields[index].node.element))
