"""Where a slot's values begin and end: which lines of its region are kept, which phrases of those, and what joins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openceres.extract.template.lines import Line, route_to
from openceres.extract.template.regions import Spot
from openceres.extract.template.wording import is_placeholder
from openceres.page.reader import Piece, join_pieces
from openceres.page.strings import PUNCTUATION, stock_text, trim

GAPS = ("none", "space", "comma", "bar", "arrow", "dash", "bracket", "word", "break", "block")

_MARKS = {"bracket": "([（", "comma": ",;、，；،", "arrow": ">›»→", "bar": "|｜/•·・･", "dash": "-–—:"}
_LIST_GAPS = ("comma", "bar", "arrow")
# Marks for "no value" that sites use whatever their language.
BLANKS = frozenset({"n/a", "n.a.", "tba", "tbd", "null", "undefined", "unknown"})


class Value(NamedTuple):
    text: str
    pieces: Sequence[Piece]


class Phrase(NamedTuple):
    line: Line
    spots: Sequence[Spot]


@dataclass
class Cuts:
    """`keep` goes by `line_key` or `phrase_key`, alone or with a stock text, and `join` by `joint_key`."""

    keep: dict[str, bool] = field(default_factory=dict)
    join: dict[str, bool] = field(default_factory=dict)

    def values(self, label: str, lines: Sequence[Line]) -> list[Value]:
        runs: list[list[Piece]] = []
        before = None
        for phrase in self.kept_phrases(lines):
            if before is None or not self._joins(before, phrase):
                runs.append([spot.piece for spot in phrase.spots])
            else:
                # A value loses no words from the middle of a line.
                start, end = runs[-1][-1].index, phrase.spots[-1].piece.index
                added = phrase.line.spots if before.line is phrase.line else phrase.spots
                runs[-1] += (spot.piece for spot in added if start < spot.piece.index <= end)
            before = phrase
        found = (Value(trim(join_pieces(run)), run) for run in runs)
        return [v for v in found if v.text and v.text.lower() not in BLANKS and not is_placeholder(label, v.text)]

    def kept_lines(self, lines: Sequence[Line]) -> Iterator[Line]:
        """Markup that the sample never had is read as long as nothing else begins."""
        keeping = True
        for position, line in enumerate(lines):
            known = self._known(line_key(line), line.text)
            if known is not None:
                keeping = known
            elif position:
                keeping = keeping and line.first.zone != "inner" and line.first.level == lines[position - 1].last.level
            if keeping:
                yield line

    def kept_phrases(self, lines: Sequence[Line]) -> Iterator[Phrase]:
        for line in self.kept_lines(lines):
            loose = line.loose_from()
            for position, spots in enumerate(line.phrases):
                if position < loose or self._known(phrase_key(line, spots[0]), spots[0].piece.text) is not False:
                    yield Phrase(line, spots)

    def _known(self, key: str, text: str) -> bool | None:
        return self.keep.get(f"{key} {stock_text(text)}", self.keep.get(key))

    def _joins(self, before: Phrase, phrase: Phrase) -> bool:
        if (settled := settled_joint(before, phrase)) is not None:
            return settled
        known = self.join.get(joint_key(before, phrase))
        if known is not None:
            return known
        gap = gap_between(before.spots[-1].piece, phrase.spots[0].piece)
        return self.join.get(gap, gap not in ("break", "block") and before.spots[0].route != phrase.spots[0].route)


def line_key(line: Line) -> str:
    return f"{line.route} {line.first.zone}"


def phrase_key(line: Line, spot: Spot) -> str:
    return f"{spot.route} {'opens' if spot is line.first else 'within'} {'links' if line.linked else 'text'}"


def settled_joint(before: Phrase, phrase: Phrase) -> bool | None:
    """Whether they are one value, or None where that has to be learned. Within a line, only a list's members part."""
    line, one, other = phrase.line, before.spots[0], phrase.spots[0]
    if before.line is not line:
        return None
    if line.is_prose:
        return True
    gap = gap_between(before.spots[-1].piece, other.piece)
    is_alike = one.route == other.route and one.piece.part is not other.piece.part
    if is_alike and gap in _LIST_GAPS and line.linked == 1:
        return False
    return None if is_alike or gap in _LIST_GAPS or (gap == "word" and line.linked > 0) else True


def joint_key(before: Phrase, phrase: Phrase) -> str:
    """Two lines go by their blocks, so that the items of a list are treated alike whatever markup they hold."""
    last, first = before.spots[-1], phrase.spots[0]
    gap = gap_between(last.piece, first.piece)
    if before.line is phrase.line:
        return f"{before.spots[0].route} {gap} {first.route}"
    climb = last.piece.block.depth - last.piece.block.holding(first.piece.index).depth
    return f"{route_to(last, last.piece.block)} {gap} {climb} {route_to(first, first.piece.block)}"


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
