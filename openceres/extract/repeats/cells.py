"""Cuts a row's text into cells, each with a key that the same cell has in the other rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from openceres.extract.repeats.cues import roles_of
from openceres.extract.repeats.kinds import ARROW, is_amount, is_money
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.strings import digit_share, trim

PROSE = 80

_NUMBERING = re.compile(r"\d+")
_HIDDEN, _SPOKEN, _STRUCK = int(Style.HIDDEN), int(Style.SPOKEN), int(Style.STRUCK)
_MOST_ORDINALS = 12
_MOST_FRAGMENTS = 4


@dataclass(slots=True, eq=False)
class Cell:
    """`label` is the text that names it, such as its column's header, and `above` the headers over that one."""

    key: str
    text: str
    part: Part
    pieces: Sequence[Piece]
    label: str = ""
    label_part: Part | None = None
    above: tuple[str, ...] = ()
    row_depth: int = 0

    @property
    def is_picture(self) -> bool:
        return self.pieces[0].described

    @property
    def is_in_table(self) -> bool:
        return self.part.tag in ("td", "th")

    @property
    def is_struck(self) -> bool:
        return bool(self.pieces[0].part.style & _STRUCK)

    @property
    def link(self) -> str | None:
        """Unless it stays on the page or runs a script."""
        return next((href for piece in self.pieces if (href := leads_away(piece.part.link))), None)


@dataclass(slots=True, eq=False)
class Row:
    """`pieces[start:end]` of its page, which lie in `parts` or between them. `group` is a heading within its table."""

    parts: list[Part]
    start: int
    end: int
    cells: list[Cell] = field(default_factory=list)
    group: str = ""

    def cell(self, key: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.key == key), None)


def leads_away(href: str | None) -> str | None:
    href = (href or "").strip()
    return href if href and not href.lower().startswith(("#", "javascript:", "mailto:", "tel:", "data:")) else None


@lru_cache(maxsize=8192)
def class_names(classes: str) -> frozenset[str]:
    return frozenset(_NUMBERING.sub("", classes).split())


def shown_pieces(pieces: Sequence[Piece], within: Part) -> list[Piece]:
    """A whole row may be hidden, as on a tab. Text for screen readers counts only where it gives a figure."""
    unseen = (_HIDDEN | _SPOKEN) & ~within.style
    return [
        piece
        for piece in pieces
        if not (style := piece.part.style & unseen) or (style == _SPOKEN and is_money(piece.text))
    ]


def is_control(cell: Cell) -> bool:
    """The text of a button, a tick box or a tooltip. A figure on one, such as a count of votes, is still a value."""
    if is_money(cell.text):
        return False
    for part in cell.pieces[0].part.lineage():
        if part.depth <= cell.row_depth:
            break
        roles, is_small = roles_of(part), part.end - part.start <= len(cell.pieces) + 2
        is_ticked = part.tag == "label" and (part.element.get("for") or part.element.find(".//input") is not None)
        if "overlay" in roles or is_ticked or (is_small and "action" in roles):
            return not (is_small and digit_share(cell.text) > 0.4)
    return False


class CellReader:
    """`marks` are the class names that tell columns apart, the most telling first.

    `labels` name the cells after them, and `captions` the one before.
    """

    def __init__(self, marks: Sequence[str] = (), labels: Collection[str] = (), captions: Collection[str] = ()) -> None:
        self._rank = {mark: rank for rank, mark in enumerate(marks)}
        self._labels = frozenset(labels)
        self._captions = frozenset(captions)
        self._marks: dict[str, str] = {}

    def cells(self, pieces: Sequence[Piece], row: Row) -> list[Cell]:
        cells: list[Cell] = []
        for run in _join_fragments(list(self._runs(shown_pieces(pieces[row.start : row.end], row.parts[0])))):
            part = run[0].part.holding(run[-1].index)
            if text := _text_of(run):
                key = self._key(part, row) + "@" * run[0].described
                cells.append(Cell(key, text, part, run, row_depth=row.parts[0].depth))
        cells = self._name(_join_prose(cells, self._labels), row)
        seen: Counter[str] = Counter()
        for cell in cells:
            key = f"{cell.label}:" if cell.label else cell.key
            seen[key] += 1
            cell.key = key if seen[key] == 1 else f"{key}#{min(seen[key], _MOST_ORDINALS)}"
        return cells

    def mark_of(self, part: Part) -> str:
        if (mark := self._marks.get(part.classes)) is None:
            known = (name for name in class_names(part.classes) if name in self._rank)
            mark = self._marks[part.classes] = min(known, key=self._rank.__getitem__, default="")
        return mark

    def _key(self, part: Part, row: Row) -> str:
        """The tags up to the nearest marked element, so that an optional wrapper further up changes nothing."""
        steps, depth = [], row.parts[0].depth
        for step in part.lineage():
            if step.depth < depth or step is row.parts[0]:
                break
            # A heading is the same column whether it links or not.
            if step.tag == "a" and step.parent and step.parent.tag in HEADING_TAGS and step.parent.depth > depth:
                continue
            if mark := self.mark_of(step):
                steps.append(f".{mark}/{step.tag}" if step.tag in HEADING_TAGS else f".{mark}")
                break
            is_cell = step.tag in ("td", "th") and step.parent
            steps.append(f"td{step.parent.element.index(step.element)}" if is_cell and step.parent else step.tag)
        return "/".join(reversed(steps))

    def _runs(self, pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
        """Elements in running text belong to it. Those that only stand side by side are cells of their own."""
        for _, group in groupby(pieces, lambda piece: piece.line):
            line = list(group)
            if len(line) == 1:
                yield line
                continue
            hosts = {piece.part for piece in line if not piece.described and not self._is_label(piece)}
            worded = {piece.part for piece in line if not piece.described and piece.text.rstrip(":： ")} & hosts
            run: list[Piece] = []
            last = None
            for piece in line:
                owner = piece if piece.described or self._is_label(piece) else _owner(piece, worded)
                if run and (owner, piece.part.style & _STRUCK) != last and not ARROW.search(piece.lead):
                    yield run
                    run = []
                run.append(piece)
                last = owner, piece.part.style & _STRUCK
            yield run

    def _is_label(self, piece: Piece) -> bool:
        return piece.has_colon and trim(piece.text) in self._labels

    def _name(self, cells: list[Cell], row: Row) -> list[Cell]:
        """A label names what follows it on its line, or in the smallest element that it shares with its first value."""
        named: list[Cell] = []
        label, end = None, 0
        for cell, following in zip(cells, [*cells[1:], None], strict=False):
            if cell.text in self._captions and named and not named[-1].label:
                named[-1].label, named[-1].label_part = cell.text, cell.part
                continue
            if cell.text in self._labels:
                label, end = cell, _reach(cell, following, row) if following else 0
                continue
            if label and cell.pieces[0].index < end and not cell.is_picture:
                on_line = cell.pieces[0].line == label.pieces[0].line
                if on_line or not (named and named[-1].label_part is label.part and _shares_line(named[-1], label)):
                    cell.label, cell.label_part = label.text, label.part
                else:
                    label = None
            named.append(cell)
        return named


def _shares_line(cell: Cell, other: Cell) -> bool:
    return cell.pieces[0].line == other.pieces[0].line


def _reach(label: Cell, value: Cell, row: Row) -> int:
    shared = label.part.holding(value.pieces[0].index)
    own = next((part for part in value.part.lineage() if part.parent is shared), value.part)
    is_pair = shared.start == label.pieces[0].index and shared.depth > row.parts[0].depth
    return shared.end if is_pair or _shares_line(label, value) else own.end


def _owner(piece: Piece, hosts: Collection[Part]) -> Part:
    """A link in a heading is a cell, and so is a heading with no link."""
    owner, in_heading = piece.part, piece.block.tag in HEADING_TAGS
    for part in piece.part.lineage():
        if in_heading and (part.tag == "a" or part is piece.block):
            return part
        if part in hosts:
            owner = part
        if part is piece.block:
            break
    return owner


def _join_fragments(runs: list[list[Piece]]) -> Iterator[list[Piece]]:
    """A price or a measure may be spread over elements: its sign, its digits, its cents, its unit."""
    at = 0
    while at < len(runs):
        taken, first = 1, runs[at]
        if len(first) == 1 and len(first[0].text) < 12 and not first[0].described:
            joined = list(first)
            for count, run in enumerate(runs[at + 1 : at + _MOST_FRAGMENTS], 2):
                if len(run) > 1 or not _may_continue(joined, run[0]):
                    break
                joined += run
                if is_amount(_text_of(joined)):
                    taken = count
        yield first if taken == 1 else [piece for run in runs[at : at + taken] for piece in run]
        at += taken


def _may_continue(before: Sequence[Piece], piece: Piece) -> bool:
    last = before[-1]
    if piece.described or len(piece.text) > 12 or piece.part.style != last.part.style:
        return False
    shared = before[0].part.holding(piece.index)
    if shared.end - shared.start > 2 * _MOST_FRAGMENTS and piece.lead:
        return False
    if last.text[-1].isdigit() and piece.text[0].isdigit():
        is_cents = len(piece.text.rstrip(" €")) == 2 and not last.text[-3:-2] in (".", ",")  # noqa: E713
        return is_cents and (piece.lead.strip() in (".", ",") or _is_cents(piece))
    return piece.line == last.line or shared.end - shared.start <= _MOST_FRAGMENTS


def _is_cents(piece: Piece) -> bool:
    return piece.part.tag == "sup" or any(
        word in piece.part.classes.lower() for word in ("cent", "decimal", "fraction")
    )


def _text_of(run: Sequence[Piece]) -> str:
    if len(run) == 1 and not run[0].lead and not run[0].trail:
        return trim(run[0].text)
    for at, piece in enumerate(run[1:], 1):
        if not piece.lead.strip() and piece.text[0].isdigit() and run[at - 1].text[-1].isdigit() and _is_cents(piece):
            whole = join_pieces(run[:at])
            return trim(whole + ("," if "." in whole else ".") + join_pieces(run[at:]))
    return trim(join_pieces(run))


def _join_prose(cells: list[Cell], labels: Collection[str]) -> list[Cell]:
    """The lines and paragraphs of one text, such as a review, are one cell."""
    joined: list[Cell] = []
    for cell in cells:
        for back, earlier in enumerate(reversed(joined[-6:]), 1):
            host = earlier.part
            inside = host.start <= cell.part.start and cell.part.end <= host.end and host.parent is not None
            is_sibling = back == 1 and cell.key == earlier.key and cell.part.parent is host.parent and host.tag == "p"
            is_long = max(len(earlier.text), len(cell.text)) > PROSE
            if (is_sibling or (inside and cell.key == earlier.key)) and is_long and not cell.is_picture:
                taken = [*joined[-back:], cell]
                if any(other.text in labels for other in taken):
                    continue
                taken = [other for other in taken if not other.is_picture]
                earlier.text = " ".join(other.text for other in taken)
                earlier.pieces = [piece for other in taken for piece in other.pieces]
                del joined[len(joined) - back + 1 :]
                break
        else:
            joined.append(cell)
    return joined
