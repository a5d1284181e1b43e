"""Finds a page's gold values among the pieces of a label's region, which tells how the region should be cut."""

from collections.abc import Sequence

from openceres.evaluation.datasets.gold import GoldPage, score_key
from openceres.extract.template.regions import Spot
from openceres.page.text import match_key

# A value may pass over this many pieces in a row, such as a hidden note.
_MOST_SKIPPED = 3


def gold_values(gold: GoldPage, label: str) -> list[str]:
    """The values that have this label as their most specific one."""
    key = score_key(label)
    return [fact.object for fact in gold.facts if score_key(fact.predicate) == key]


def locate_values(spots: Sequence[Spot], values: Sequence[str]) -> dict[int, int]:
    """By the index of each piece that is part of a value, a number for that value."""
    keys = [match_key(spot.piece.text) for spot in spots]
    wanted = sorted({match_key(value) for value in values}, key=lambda key: (-len(key), key))
    owners: dict[int, int] = {}
    start = 0
    while start < len(spots):
        run = next(filter(None, (_run_from(keys, start, value) for value in wanted)), [])
        for position in run:
            owners[spots[position].piece.index] = start
        start = run[-1] + 1 if run else start + 1
    return owners


def _run_from(keys: Sequence[str], start: int, value: str) -> list[int]:
    if not value.startswith(keys[start]):
        return []
    run, matched = [], 0
    for position in range(start, len(keys)):
        if value.startswith(keys[position], matched):
            run.append(position)
            if (matched := matched + len(keys[position])) == len(value):
                return run
        elif position - run[-1] > _MOST_SKIPPED:
            break
    return []
