"""Distant supervision as in Ceres: topics, then objects, one template at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openceres.extract.method import SamplePage, Topic
from openceres.extract.paper.mentions import Mentions
from openceres.extract.paper.objects import Stated, identify_objects
from openceres.extract.paper.topics import identify_topics
from openceres.extract.seed_index import SeedIndex


class Annotated(NamedTuple):
    sampled: SamplePage
    topic: Topic
    facts: list[Stated]


def by_template(sample: Sequence[SamplePage]) -> list[list[SamplePage]]:
    """In a fixed order, so that the order of the sample has no bearing on the model."""
    groups = defaultdict(list)
    for sampled in sorted(sample, key=lambda sampled: (sampled.template, sampled.page.name)):
        groups[sampled.template].append(sampled)
    return list(groups.values())


def annotate(sample: Sequence[SamplePage], seeds: SeedIndex) -> Iterator[Annotated]:
    """The pages whose topic is in the seeds."""
    for group in by_template(sample):
        mentions = [Mentions(sampled.page) for sampled in group]
        topics = identify_topics(mentions, seeds)
        known = [(sampled, m, topic) for sampled, m, topic in zip(group, mentions, topics, strict=True) if topic]
        stated = identify_objects([(m, seeds.about(topic.name)) for _, m, topic in known])
        for (sampled, _, topic), facts in zip(known, stated, strict=True):
            page = sampled.page
            yield Annotated(sampled, Topic(page.name, page.fields[topic.field].text, topic.field), facts)
