"""The propagate step: judges every slot again, knowing what the seeds and the first judgement said of the others."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from openceres.extract.learn.network import FeatureTable, Numbers, probability
from openceres.extract.learn.prior import Prior
from openceres.extract.learn.propagation import Ties, lend_to_rare, with_ties
from openceres.extract.method import Candidates, Example

# Slots below this are left out of the wrapper, so a site's threshold cannot usefully be lower.
KEPT = 0.3
# What seeds add to a slot's log odds, when they agree with it on many pages.
_SEED_ODDS = 4.0
# The networks are too sure of themselves on sites that they have not seen. This scales their log odds to such sites.
_CALIBRATION = 0.5
# Below even odds, but above `KEPT`: the rows of a change log are no facts, and still give records.
_LOOK_ALIKE_ODDS = -1.6
_MANY_LABELS = 20


def judge_slots(candidates: Candidates, aligned: Sequence[Example], prior: Prior) -> list[Example]:
    if not candidates.slots:
        return []
    table = FeatureTable(candidates.template["features"], np.array([s.features for s in candidates.slots], np.float32))
    support = seed_support(candidates, aligned)
    ties = [Ties(*slot.details["ties"]) for slot in candidates.slots]
    alone = prior.slot.log_odds(table) + support
    # What the seeds say of one row they also say, less surely, of the like rows around it.
    shared = np.array([support[[slot, *tie.links[0]]].max() for slot, tie in enumerate(ties)])
    together = prior.tied_slot.log_odds(with_ties(table, alone, ties)) + shared
    # On sites that neither network has seen, their mean is right more often than either.
    odds = lend_to_rare(table, (alone + together) / 2, ties)
    odds = np.where(_is_look_alike(table), np.minimum(odds, support + _LOOK_ALIKE_ODDS), odds)
    return label_pairs(candidates, aligned, odds)


def _is_look_alike(table: FeatureTable) -> NDArray[np.bool_]:
    """Labels that name no fact of the topic, in ways that too few labelled sites have for a network to be sure.

    They are those of cards and comments, a label of the topic that comes again in a change log or a menu, and the
    bold words of a place where hardly any recur, such as the names of those who comment.
    """
    column = dict(zip(table.names, table.rows.T, strict=True))
    has = {name: values > 0.6 for name, values in column.items()}
    again = has["label_earlier"] & (has["value_change"] | has["role_chrome"] | has["role_others"])
    is_free_text = (column["place_recurring"] < 0.1) & (column["place_labels"] > np.log(_MANY_LABELS)) & ~has["colon"]
    found: NDArray[np.bool_] = has["peers_repeat_together"] | again | (is_free_text & (column["sample_small"] < 0.2))
    return found


def seed_support(candidates: Candidates, aligned: Sequence[Example]) -> Numbers:
    """By how often a slot agrees with the seeds, against the best of its namesakes. One agreement may be chance."""
    pages: dict[int, set[str]] = defaultdict(set)
    for example in aligned:
        if example.origin != "layout":
            pair = candidates.pairs[example.pair]
            pages[int(pair.slot)].add(pair.page)
    best: dict[str, int] = defaultdict(int)
    for slot in candidates.slots:
        best[slot.label] = max(best[slot.label], len(pages[slot.id]))
    rates = [len(pages[slot.id]) / (min(best[slot.label], slot.pages) + 1) for slot in candidates.slots]
    return _SEED_ODDS * np.square(np.minimum(rates, 1))


def label_pairs(candidates: Candidates, aligned: Sequence[Example], odds: Numbers) -> list[Example]:
    """Each pair of a slot that is kept, with its slot's chance."""
    chances = probability(_CALIBRATION * odds)
    origins = {example.pair: example.origin for example in aligned}
    relations = {candidates.pairs[example.pair].label: example.relation for example in aligned if example.relation}
    return [
        Example(pair.id, origins.get(pair.id, "propagation"), round(chance, 3), relations.get(pair.label))
        for pair in candidates.pairs
        if (chance := float(chances[int(pair.slot)])) >= KEPT
    ]
