"""Judges slots together: the rows of one table stand or fall as a block, and rivals for a text exclude each other."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from openceres.extract.learn.network import FeatureTable, Numbers, probability, spread_out
from openceres.extract.learn.slot_features import Filling
from openceres.extract.template.slots import Slot

# `peers` have labels dressed alike and stand next to each other, and `rivals` read the same label or the same value.
# `inner` slots have their label among this one's values, and `outer` ones have this one's label among theirs.
RELATIONS = ("peers", "neighbours", "rivals", "inner", "outer")

_EXAMPLES = 4
_NEAR = 8
_SHARED_WITH_PEERS = """slot_varies slot_constant slot_repeated label_attribute label_furniture label_share holder_exact
    value_link value_has_digit value_summarised"""


class Ties(NamedTuple):
    """A slot's ties to others, which go by their position. `links` has a list for each of `RELATIONS`."""

    place_group: int
    label_group: int
    links: Sequence[Sequence[int]]


def tie_slots(filled: Mapping[Slot, Sequence[Filling]]) -> list[Ties]:
    labelled: dict[tuple[int, int], list[int]] = defaultdict(list)
    valued: dict[tuple[int, int], list[int]] = defaultdict(list)
    dressed: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)
    for number, (slot, fillings) in enumerate(filled.items()):
        for filling in fillings:
            page, label, _ = filling.sighting
            labelled[page, label.start].append(number)
            dressed[_dress(slot, filling)].append((label.start, number))
            for piece in (piece for value in filling.values for piece in value.pieces):
                valued[page, piece.index].append(number)
    turns = {dress: sorted(members) for dress, members in dressed.items()}
    positions = {(dress, member): n for dress, members in turns.items() for n, member in enumerate(members)}
    groups: dict[Hashable, int] = defaultdict(lambda: len(groups))
    ties = []
    for number, (slot, fillings) in enumerate(filled.items()):
        links: dict[str, Counter[int]] = {relation: Counter() for relation in RELATIONS}
        examples = spread_out(fillings, _EXAMPLES)
        for filling in examples:
            page, label, _ = filling.sighting
            indexes = [piece.index for value in filling.values for piece in value.pieces]
            start, end = min(label.start, indexes[0]), max(label.end, indexes[-1] + 1)
            dress = _dress(slot, filling)
            turn = positions[dress, (label.start, number)]
            around = [*range(start - _NEAR, start), *range(end, end + _NEAR)]
            rivals = {*labelled[page, label.start], *valued[page, indexes[0]]}
            links["peers"].update({other for _, other in turns[dress][max(turn - 2, 0) : turn + 3]})
            links["neighbours"].update({n for index in around for n in labelled.get((page, index), ())} - rivals)
            links["rivals"].update(rivals)
            links["inner"].update({n for index in indexes[:3] for n in labelled.get((page, index), ())})
            links["outer"].update(set(valued.get((page, label.start), ())))
        usual = [
            sorted(other for other, seen in counts.items() if other != number and 2 * seen >= len(examples))
            for counts in links.values()
        ]
        ties.append(Ties(groups[slot.place, slot.side], groups[slot.label], usual))
    return ties


def _dress(slot: Slot, filling: Filling) -> Hashable:
    page, label, spots = filling.sighting
    part = label.frame or spots[0].piece.part.holding(label.start)
    return page, slot.side, label.colon, part.tag, part.depth, part.classes.partition(" ")[0]


def with_peers(table: FeatureTable, ties: Sequence[Ties]) -> FeatureTable:
    """The table with more columns: a row's evidence pooled with that of the like rows around it."""
    if not ties:
        return table
    names = _SHARED_WITH_PEERS.split()
    shared = table.rows[:, [table.names.index(name) for name in names]]
    repeats = table.rows[:, table.names.index("slot_untitled_repeats")]
    pooled = [
        # Labels that repeat together, again and again, are those of cards or comments.
        [*shared[[n, *peers]].mean(axis=0), len(peers) / 4, repeats[n] * repeats[[*peers, *near]].max(initial=0)]
        for n, (_, _, (peers, near, *_)) in enumerate(ties)
    ]
    added = [f"peers_{name}" for name in (*names, "count", "repeat_together")]
    return FeatureTable([*table.names, *added], np.hstack([table.rows, np.array(pooled, np.float32)]))


def with_ties(table: FeatureTable, log_odds: Numbers, ties: Sequence[Ties]) -> FeatureTable:
    """The table with more columns: what the first judgement said of each slot, and of those that it is tied to."""
    chance = probability(log_odds)
    columns = {"own": np.clip(log_odds, -6, 6)}
    for name, groups in (("place", [t.place_group for t in ties]), ("namesakes", [t.label_group for t in ties])):
        others = np.bincount(groups)[groups] - 1
        columns[f"{name}_support"] = (np.bincount(groups, chance)[groups] - chance) / (others + 0.5)
        columns[f"{name}_doubt"] = (np.bincount(groups, 1 - chance)[groups] - (1 - chance)) / (others + 0.5)
    for position, relation in enumerate(RELATIONS):
        best = np.array([chance[list(tie.links[position])].max(initial=0) for tie in ties])
        # Of two good readings of one text, neither makes the other worse.
        columns |= {} if relation == "rivals" else {f"{relation}_best": best}
        columns[f"{relation}_ahead"] = np.maximum(best - chance, 0)
    peers = [chance[list(tie.links[0])] for tie in ties]
    columns["peers_support"] = np.array([own.sum() / (len(own) + 0.5) for own in peers])
    columns["peers_doubt"] = np.array([(1 - own).sum() / (len(own) + 0.5) for own in peers])
    added = np.column_stack(list(columns.values())).astype(np.float32)
    return FeatureTable([*table.names, *columns], np.hstack([table.rows, added]))


def lend_to_rare(table: FeatureTable, log_odds: Numbers, ties: Sequence[Ties]) -> Numbers:
    """A label of one page has little evidence of its own, so it meets the recurring labels of its place halfway."""
    is_rare, places = table.rows[:, table.names.index("slot_rare")] == 1, [tie.place_group for tie in ties]
    recurring = np.bincount(places, ~is_rare)[places]
    usual = np.bincount(places, log_odds * ~is_rare)[places] / np.maximum(recurring, 1)
    return np.where(is_rare & (recurring > 0), (log_odds + usual) / 2, log_odds)
