"""Pools the features of a rule's readings over the site's pages, and adds those of its peers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from openceres.extract.full.features.context import PageContext
from openceres.extract.full.features.cues import cue_features, uses_cue_words
from openceres.extract.full.features.prototypes import prototype_features
from openceres.extract.full.features.setting import place_features, structure_features
from openceres.extract.full.features.wording import label_features, value_features
from openceres.extract.full.readings import Reading, Rule
from openceres.extract.full.survey import Sighting, Survey

# A rule's averages settle after a few readings, and measuring is most of the cost of learning.
_MEASURED_READINGS = 8
UNKNOWN = -1.0
_INLINE_TAIL = re.compile(r"(?:/(?:a|b|i|em|span|strong|label|font|small))+$")


def describe_rules(survey: Survey) -> tuple[list[str], NDArray[np.float32]]:
    """The names of the features, and a row of them for each rule of the survey."""
    by_page: list[list[Reading]] = [[] for _ in survey.layouts]
    for sightings in survey.sightings.values():
        for page, reading in sightings:
            by_page[page].append(reading)
    topics = {subject.text for subject in survey.subjects}
    contexts = [PageContext(*page, topics) for page in zip(survey.layouts, survey.subjects, by_page, strict=True)]
    site = {"cue_words": fmean(map(uses_cue_words, survey.layouts[:10])) if survey.layouts else 0.0}
    rows = []
    for sightings in survey.sightings.values():
        spread = sightings[:: math.ceil(len(sightings) / _MEASURED_READINGS)]
        measured = [_measure(contexts[page], reading) for page, reading in spread]
        averages = {name: sum(row[name] for row in measured) / len(measured) for name in measured[0]}
        pooled = _across_pages(survey, sightings) | {"action_link": _is_action_link(survey, spread)}
        rows.append(averages | pooled | site)
    rules = list(survey.sightings)
    _add_peers(rows, rules, survey, "slot", lambda rule: (rule.path, rule.style, rule.kind))
    _add_peers(rows, rules, survey, "path", lambda rule: (rule.path, rule.kind))
    _add_peers(rows, rules, survey, "block", lambda rule: _INLINE_TAIL.sub("", rule.path))
    for row in rows:
        # One page shows no variation, so the place's stands in for the rule's own.
        for name in ("path_variation", "block_variation", "slot_variation", "variation", "overlap"):
            if row[name] == UNKNOWN:
                row[name] = 0.3 if name == "overlap" else row["path_variation"] if name != "path_variation" else 0.6
        row["constant"] = row["variation"] < 0.05
        row["slot_constant"] = row["slot_variation"] < 0.05
        row |= prototype_features(row)
    if not rows:
        return [], np.zeros((0, 0), np.float32)
    return list(rows[0]), np.array([list(row.values()) for row in rows], np.float32)


def _measure(page: PageContext, reading: Reading) -> dict[str, float]:
    groups = label_features, value_features, structure_features, place_features, cue_features
    return {name: value for features in groups for name, value in features(page, reading).items()}


def _is_action_link(survey: Survey, sightings: Sequence[Sighting]) -> bool:
    """The same words on every page, leading to a page of the topic's own, as "View the gallery" does."""
    if len({value.text for _, reading in sightings for value in reading.values}) > 1:
        return False
    links = {survey.layouts[page].page.link_of(reading.values[0].fields[0]) for page, reading in sightings}
    return len(links) > 1


def _across_pages(survey: Survey, sightings: Sequence[Sighting]) -> dict[str, float]:
    by_page: dict[int, list[str]] = defaultdict(list)
    for page, reading in sightings:
        by_page[page] += [value.text for value in reading.values]
    pages, site_pages = len(by_page), len(survey.layouts)
    # Two pages of one topic agree, which does not make a value constant. At most ten count, so that a site of any size
    # gives like figures.
    compared = list({survey.subjects[page].text: texts for page, texts in by_page.items()}.values())[:10]
    comparable = len(compared) > 1
    holders = Counter(text for texts in compared for text in set(texts))
    shared = [(holders[text] - 1) / max(len(compared) - 1, 1) for texts in compared for text in set(texts)]
    return {
        "site_pages": min(site_pages, 4),
        "rule_share": pages / site_pages,
        "rule_pages": min(pages, 4),
        "per_page": math.log(len(sightings) / pages),
        "variation": (len({tuple(texts) for texts in compared}) - 1) / (len(compared) - 1) if comparable else UNKNOWN,
        # A box of headlines always has as many, where a list of facts is as long as it needs to be.
        "count_varies": (len({len(texts) for texts in compared}) - 1) / min(max(len(compared) - 1, 1), 4),
        "overlap": sum(shared) / len(shared) if comparable else UNKNOWN,
    }


def _add_peers(
    rows: list[dict[str, float]], rules: Sequence[Rule], survey: Survey, name: str, key: Callable[[Rule], Hashable]
) -> None:
    """What the rules at the same place are like: a rare label, or a constant value, is judged by its company."""
    peers: dict[Hashable, list[int]] = defaultdict(list)
    for position, rule in enumerate(rules):
        peers[key(rule)].append(position)
    for members in peers.values():
        pages = [{page for page, _ in survey.sightings[rules[member]]} for member in members]
        weights = [len(own) for own in pages]
        pooled = {f"{name}_labels": math.log(sum(weights) / len(set().union(*pages)))}
        for feature in ("colon", "label_share", "variation", "per_page", "value_link", "value_share", "value_digits"):
            known = [
                (rows[m][feature], w) for m, w in zip(members, weights, strict=True) if rows[m][feature] != UNKNOWN
            ]
            total = sum(weight for _, weight in known)
            pooled[f"{name}_{feature}"] = sum(value * weight for value, weight in known) / total if total else UNKNOWN
        for member in members:
            rows[member] |= pooled
