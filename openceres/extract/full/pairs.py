"""How a rule and its evidence travel between stages, inside the rows that every method shares."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from openceres.extract.full.layout import in_link
from openceres.extract.full.readings import Rule
from openceres.extract.full.survey import Survey
from openceres.extract.method import Pair


def pairs_of(survey: Survey, priors: Iterable[float]) -> list[Pair]:
    """A pair for each value of each rule."""
    pairs: list[Pair] = []
    for (rule, sightings), prior in zip(survey.sightings.items(), priors, strict=True):
        slot = json.dumps(rule[1:], ensure_ascii=False)
        for page, reading in sightings:
            name = survey.layouts[page].page.name
            for value in reading.values:
                first = value.fields[0]
                features = (round(float(prior), 4), float(in_link(first)))
                pairs.append(
                    Pair(len(pairs), name, rule.label, value.text, reading.anchor.start, first.index, slot, features)
                )
    return pairs


def prior_of(pair: Pair) -> float:
    return pair.features[0]


def is_linked(pair: Pair) -> bool:
    return bool(pair.features[1])


def by_rule(pairs: Sequence[Pair]) -> dict[Rule, list[Pair]]:
    grouped: dict[Rule, list[Pair]] = defaultdict(list)
    for pair in pairs:
        grouped[_rule(pair.label, pair.slot)].append(pair)
    return dict(grouped)


@lru_cache(maxsize=4096)
def _rule(label: str, slot: str) -> Rule:
    return Rule(label, *json.loads(slot))
