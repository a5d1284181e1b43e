"""Spreads evidence between the rules of a site that look alike."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openceres.extract.full.pairs import by_rule, prior_of
from openceres.extract.full.readings import Rule
from openceres.extract.method import Example, Pair
from openceres.page.box import Box

# In log odds: what agreeing with seeds adds to a rule, and to the rules that look like it.
_SEED_EVIDENCE = 3.0
_SEEDED_PEER_EVIDENCE = 1.0
# How far a rule moves up toward its peers. One seen on few pages has little evidence of its own, and moves further.
_PULL, _RARE_PULL = 0.15, 0.4
_SURE_ODDS, _RIVAL_EVIDENCE = 1.5, 1.0
_OUTSIDE_SOURCES = ("file", "kb", "markup")
# The site's own facts keep a rule alive through a redesign. They are no new evidence, so they make it no surer.
_REPUBLISHED_ODDS = 0.5
_NEARLY_AS_WELL = 0.8
KEPT_SCORE = 0.3


def propagate_labels(
    pairs: Sequence[Pair], aligned: Sequence[Example], boxes: Mapping[str, Mapping[int, Box]]
) -> list[Example]:
    """Every pair whose rule ends up plausible. `boxes` go by page, for the rendered ones."""
    rules = by_rule(pairs)
    if not rules:
        return []
    known = {label.pair: label for label in aligned}
    pages = np.array([len({pair.page for pair in members}) for members in rules.values()], float)
    seeded = _seed_strengths(rules, known, _OUTSIDE_SOURCES)
    priors = np.clip([prior_of(members[0]) for members in rules.values()], 0.01, 0.99)
    odds = np.log(priors / (1 - priors))

    groups = _peer_groups(rules, boxes)
    weight = groups @ (groups.T @ pages)
    pull = np.where(pages <= 2, _RARE_PULL, _PULL)
    odds += pull * (groups @ (groups.T @ (pages * odds)) / weight - odds)
    odds = _with_namesakes(rules, odds)
    peer_seeded = np.minimum(groups @ (groups.T @ seeded), 1.0)
    odds += np.maximum(_SEED_EVIDENCE * seeded, _SEEDED_PEER_EVIDENCE * peer_seeded)
    republished = _seed_strengths(rules, known, ("published",))
    odds = np.where(republished >= 0.4, np.maximum(odds, _REPUBLISHED_ODDS), odds)

    relations = {pairs[label.pair].label: label.relation for label in aligned if label.relation}
    return [
        Example(pair.id, known[pair.id].origin if pair.id in known else "propagation", score, relations.get(pair.label))
        for members, score in zip(rules.values(), (1 / (1 + np.exp(-odds))).round(3).tolist(), strict=True)
        if score >= KEPT_SCORE
        for pair in members
    ]


def _with_namesakes(rules: Mapping[Rule, Sequence[Pair]], odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Judges each rule by the surest one with its label, where that is sure.

    Looking the same on other pages, it is the same field in a variant of the template. Looking different on the same
    pages, and with other values, it more likely belongs to another entity.
    """
    listed = list(rules.items())
    surest: dict[str, tuple[int, set[str], set[tuple[str, str]]]] = {}
    adjusted = odds.copy()
    for row in np.argsort(-odds, kind="stable").tolist():
        rule, members = listed[row]
        pages, facts = {pair.page for pair in members}, {(pair.page, pair.value) for pair in members}
        best, its_pages, its_facts = surest.setdefault(rule.label, (row, pages, facts))
        other = listed[best][0]
        if best == row or odds[best] < _SURE_ODDS or (rule.kind, rule.colon) != (other.kind, other.colon):
            continue
        alike = rule.style == other.style
        if alike and pages.isdisjoint(its_pages):
            adjusted[row] = max(odds[row], (odds[row] + 3 * odds[best]) / 4)
        elif not alike and pages <= its_pages and 2 * len(facts & its_facts) < len(facts):
            adjusted[row] -= min(odds[best] - odds[row], _RIVAL_EVIDENCE)
    return adjusted


def _seed_strengths(
    rules: Mapping[Rule, Sequence[Pair]], known: Mapping[int, Example], sources: Sequence[str]
) -> NDArray[np.float64]:
    """Near 1 where seeds confirm a rule on several pages, and contradict it on none.

    A card may share the topic's price by chance. So a fact counts only for the rules that agree best with the seeds,
    on all the pages where those confirm the label.
    """
    confirmed = {
        rule: [pair for pair in members if pair.id in known and known[pair.id].origin in sources]
        for rule, members in rules.items()
    }
    told = {(pair.page, pair.label) for pairs in confirmed.values() for pair in pairs}
    agreement: dict[Rule, float] = {}
    best: dict[tuple[str, str, str], float] = defaultdict(float)
    for rule, pairs in confirmed.items():
        places = {(pair.page, pair.label_field) for pair in rules[rule] if (pair.page, pair.label) in told}
        agreement[rule] = len({(pair.page, pair.label_field) for pair in pairs}) / max(len(places), 1)
        for pair in pairs:
            best[pair.page, pair.label, pair.value] = max(best[pair.page, pair.label, pair.value], agreement[rule])
    strengths = []
    for rule, pairs in confirmed.items():
        pages = {p.page for p in pairs if agreement[rule] >= _NEARLY_AS_WELL * best[p.page, p.label, p.value]}
        strengths.append(len(pages) / (len(pages) + 1) * agreement[rule])
    return np.array(strengths)


def _peer_groups(rules: Mapping[Rule, Sequence[Pair]], boxes: Mapping[str, Mapping[int, Box]]) -> sparse.csr_array:
    """Rules by group. Two rules are joined as strongly as they share groups, without a matrix of all pairs of rules."""
    columns: dict[Hashable, int] = defaultdict(lambda: len(columns))
    entries = [
        (row, columns[group])
        for row, (rule, members) in enumerate(rules.items())
        for group in _looks(rule, members, boxes)
    ]
    return sparse.csr_array((np.ones(len(entries)), tuple(zip(*entries, strict=True))), (len(rules), len(columns)))


def _looks(rule: Rule, members: Sequence[Pair], boxes: Mapping[str, Mapping[int, Box]]) -> Iterator[Hashable]:
    yield rule[1:]
    for pair in members:
        rendered = boxes.get(pair.page, {})
        if (label := rendered.get(pair.label_field)) and (value := rendered.get(pair.value_field)):
            edge = label.right if label.align in ("right", "end") else label.left
            yield rule.kind, rule.colon, round(edge), label.font, label.size, label.weight, value.size, value.weight
            return
