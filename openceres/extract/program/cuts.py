"""Where a slot's values begin and end: which pieces of its region are kept, and which of those are joined."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from openceres.extract.template.regions import Spot
from openceres.page.reader import Piece, join_pieces
from openceres.page.strings import PUNCTUATION, has_letter, trim

GAPS = ("none", "space", "comma", "bar", "arrow", "dash", "bracket", "word", "break", "block")

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_MARKS = {"bracket": "([（", "comma": ",;、，；،", "arrow": ">›»→", "bar": "|｜/•·・･", "dash": "-–—:"}
_LONGEST_STOCK_TEXT = 300
# Marks for "no value" that sites use whatever their language.
_BLANKS = frozenset({"n/a", "n.a.", "tba", "tbd", "null", "undefined", "unknown"})


class Value(NamedTuple):
    text: str
    pieces: Sequence[Piece]


@dataclass
class Cuts:
    """`keep` goes by `spot_key`, or by that and a stock text, and `join` by `joint_key`."""

    keep: dict[str, bool] = field(default_factory=dict)
    join: dict[str, bool] = field(default_factory=dict)

    def values(self, spots: Sequence[Spot]) -> list[Value]:
        runs: list[list[Piece]] = []
        for before, spot in self.kept(spots):
            if before is None or not (continues(before, spot) or self._joins(before, spot)):
                runs.append([spot.piece])
            elif before.piece.line == spot.piece.line and spot.piece.index > before.piece.index + 1:
                # A sentence loses no words from its middle.
                runs[-1] += (s.piece for s in spots if before.piece.index < s.piece.index <= spot.piece.index)
            else:
                runs[-1].append(spot.piece)
        found = (Value(trim(join_pieces(run)), run) for run in runs)
        return [value for value in found if value.text and value.text.lower() not in _BLANKS]

    def kept(self, spots: Sequence[Spot]) -> Iterator[tuple[Spot | None, Spot]]:
        """Each kept spot, with the one kept before it."""
        last, keeping = None, False
        for position, spot in enumerate(spots):
            if not (position and spot.piece.bound and spots[position - 1].piece.line == spot.piece.line):
                key = spot_key(spot)
                known = self.keep.get(f"{key} {stock_text(spot.piece.text)}", self.keep.get(key))
                keeping = known if known is not None else not position or (keeping and _goes_on(last, spot))
            if keeping:
                yield last, spot
                last = spot

    def _joins(self, before: Spot, spot: Spot) -> bool:
        known = self.join.get(joint_key(before, spot))
        if known is not None:
            return known
        gap = gap_between(before.piece, spot.piece)
        return self.join.get(gap, gap not in ("break", "block") and before.route != spot.route)


def _goes_on(last: Spot | None, spot: Spot) -> bool:
    """For markup that the sample never had, such as an emphasis: it is read as long as nothing else begins."""
    return last is not None and spot.zone != "inner" and spot.level == last.level


def continues(before: Spot, spot: Spot) -> bool:
    return spot.piece.bound and spot.piece.line == before.piece.line


def spot_key(spot: Spot) -> str:
    return f"{spot.route} {spot.zone} {'start' if spot.piece.opens_line else 'on'}"


def joint_key(before: Spot, spot: Spot) -> str:
    climb = before.piece.part.depth - before.piece.part.holding(spot.piece.index).depth
    return f"{before.route} {gap_between(before.piece, spot.piece)} {climb} {spot.route}"


@lru_cache(maxsize=16384)
def stock_text(text: str) -> str:
    """The text without its numbers, so that "See all 12 tags" recurs."""
    return _NUMBER.sub("0", text[:_LONGEST_STOCK_TEXT]) if has_letter(text) else text


def gap_between(before: Piece, piece: Piece) -> str:
    """One of `GAPS`."""
    opening = piece.lead + piece.text[: len(piece.text) - len(piece.text.lstrip(PUNCTUATION))]
    if before.line != piece.line:
        return "bracket" if opening[:1] == "(" else "break" if before.block is piece.block else "block"
    marks = before.text[-1] + before.trail + opening
    for gap, own in _MARKS.items():
        if any(mark in own for mark in marks):
            return gap
    return "word" if piece.index > before.index + 1 else "space" if " " in marks else "none"


def merged_cuts(all_cuts: Sequence[Cuts]) -> Cuts:
    """What most of these slots do, for a label at their place that the sample did not have."""
    return Cuts(_majority([cuts.keep for cuts in all_cuts]), _majority([cuts.join for cuts in all_cuts]))


def _majority(tables: Sequence[Mapping[str, bool]]) -> dict[str, bool]:
    votes: dict[str, int] = {}
    for table in tables:
        for key, chosen in table.items():
            votes[key] = votes.get(key, 0) + (1 if chosen else -1)
    return {key: balance >= 0 for key, balance in votes.items()}
