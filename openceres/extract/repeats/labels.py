"""The texts within repeated rows that name a value."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from openceres.extract.repeats.cells import Cell, Row, is_control, shown_pieces
from openceres.extract.repeats.kinds import is_money
from openceres.extract.repeats.layout import PageParts
from openceres.page.fields import HEADING_TAGS
from openceres.page.strings import digit_share, has_digit, may_be_label, trim
from openceres.page.terms import read_term

_LONGEST = 30


def colon_labels(rows: Sequence[tuple[PageParts, Row]]) -> list[str]:
    """A colon in a name that several rows share, as the films of a series do, makes no label."""
    found: Counter[str] = Counter()
    for page, row in rows:
        pieces = shown_pieces(page.pieces[row.start : row.end], row.parts[0])
        found.update(
            {
                trim(piece.text)
                for piece, following in pairwise(pieces)
                if piece.has_colon
                and may_be_label(piece.text)
                and not piece.described
                and not (following.continued and (piece.block.tag in HEADING_TAGS or piece.part.tag == "a"))
            }
        )
    return sorted(text for text, count in found.items() if text and count >= max(2, 0.1 * len(rows)))


def plain_labels(rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    """Words that recur, each time alone in an element with a value that varies."""
    seen: Counter[str] = Counter()
    values = defaultdict(list)
    for cells in rows:
        shown = [cell for cell in cells if not cell.is_picture]
        seen.update(cell.text for cell in shown)
        for cell, following in pairwise(shown):
            is_marked = cell.part.tag in ("dt", "th", "label") or "label" in cell.part.classes.lower()
            if not cell.label and not following.label and (_are_a_pair(cell, following, shown) or is_marked):
                values[cell.text].append((cell, following.text, is_marked))
    texts_at: dict[str, set[str]] = defaultdict(set)
    for cell in (cell for cells in rows for cell in cells):
        texts_at[cell.key].add(cell.text)
    for text, found in values.items():
        cell, _, is_marked = found[0]
        if len(found) < max(2, 0.8 * seen[text]) or not _may_name(cell):
            continue
        is_usual = len(found) >= 0.7 * len(rows) or (len(texts_at[cell.key]) == 1 and len(found) >= 0.3 * len(rows))
        # A title that several rows share stands among titles that they do not.
        is_stock = 2 * sum(seen[other] == 1 for other in texts_at[cell.key]) <= len(texts_at[cell.key])
        varies = len({value for _, value, _ in found}) > 1
        figures = all(
            digit_share(value) > 0.3 and len(value) < _LONGEST and not is_money(value) for _, value, _ in found
        )
        if (is_usual and (varies or is_marked)) or (figures and is_stock and len(found) > 2 and (varies or is_marked)):
            yield text


def find_captions(rows: Sequence[Sequence[Cell]], labels: Collection[str]) -> Iterator[str]:
    """Words that recur, each time alone in an element after a figure, as in `3` over `Rooms`."""
    seen: Counter[str] = Counter()
    figures = defaultdict(list)
    for cells in rows:
        shown = [cell for cell in cells if not cell.is_picture]
        seen.update(cell.text for cell in shown)
        for figure, cell in pairwise(shown):
            is_figure = not figure.label and len(figure.text) < _LONGEST and has_digit(figure.text[:3])
            if is_figure and _may_name(cell) and _are_a_pair(figure, cell, shown):
                figures[cell.text].append(figure.text)
    for text, found in figures.items():
        if text not in labels and len(found) >= max(2, 0.8 * seen[text], 0.2 * len(rows)):
            yield text


def _may_name(cell: Cell) -> bool:
    text = cell.text
    if len(text) > _LONGEST or not may_be_label(text) or has_digit(text) or cell.label:
        return False
    return not (read_term(text) or (cell.link and cell.part.tag == "a") or is_control(cell))


def _are_a_pair(first: Cell, second: Cell, cells: Sequence[Cell]) -> bool:
    """Whether an element of the row holds these two and no other."""
    shared = first.part.holding(second.pieces[0].index)
    if len(cells) < 3 or shared.end - shared.start > len(first.pieces) + len(second.pieces) + 2:
        return False
    return sum(shared.start <= cell.pieces[0].index < shared.end for cell in cells) == 2
