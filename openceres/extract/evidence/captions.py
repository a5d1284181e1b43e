"""The words of a template that may be labels, and what each would label if a person said that it is one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from openceres.extract.induce.marks import SampleView
from openceres.extract.template.sample import AlignedTexts
from openceres.extract.wrapper.labels import cell_below
from openceres.extract.wrapper.traits import Region, shown
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import PageText, Part, Piece, join_pieces
from openceres.page.strings import ends_sentence, label_text, may_be_label, trim, width
from openceres.page.text import label_key

_LABEL_TAGS = HEADING_TAGS | {"caption", "legend", "summary", "th", "dt", "b", "strong", "label"}
_LABEL_CLASS = re.compile(r"label|title|head|caption|key", re.IGNORECASE)
_FURNITURE = frozenset({"nav", "footer"})
_PANEL_NAMES = ("aria-controls", "data-target", "data-bs-target", "href")
_WIDEST, _MOST_PIECES = 50, 400
# Up to three words that open a text or a clause, and the figure, amount or date after them.
_WORDED_FIGURE = re.compile(
    r"(?:^|[,;.] )[(\[]?([^\W\d_]+(?: [^\W\d_]+){0,2})[. ]+([$€£¥#]?\d(?:[^,;()\[\]]|,\d){0,30})"
)
_SEPARATOR = re.compile(r"[,;|·•、，] *(?!\d{3}\b)| / ")

Run = Sequence[Piece]


class Captioned(NamedTuple):
    """A caption `is_marked` as one by a colon or by its markup. A `figure` is the value within its own text."""

    label: str
    caption: Piece
    pieces: Run
    is_marked: bool = False
    figure: str = ""

    def values(self, split: bool | None = None) -> list[tuple[str, Run]]:
        """Each with its pieces. A text that is to be split, and has no markup to go by, is split at its commas."""
        members = members_of(self.pieces, split)
        texts = [(self.figure or trim(join_pieces(run)), run) for run in members]
        if split and len(texts) == 1:
            return [(text, self.pieces) for text in split_at_marks(texts[0][0])]
        return [own for own in texts if own[0]]


class Captions(AlignedTexts):
    def __init__(self, views: Sequence[SampleView]) -> None:
        super().__init__([PageText(view.pieces, list(view.parts.values())) for view in views])
        self.views = views
        self._figures = [[own for piece in view.pieces for own in _figures_in(piece)] for view in views]
        # How many texts at a place, on each page, have certain words before a figure.
        self._wordings: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        for page, figures in enumerate(self._figures):
            for own in figures:
                self._wordings[own.caption.part.place, own.label][page] += 1

    def on(self, page: int, label: str = "") -> dict[str, Captioned]:
        """By their `label_key`: all that the page has, or the one asked for. Of two with one text, the likelier."""
        view, found = self.views[page], defaultdict(list)
        for piece in view.pieces:
            is_wanted = label_key(piece.text) == label_key(label) if label else self._is_caption(piece)
            if is_wanted and not _is_furniture(piece) and (pieces := self._extent(view, piece)):
                found[label_key(piece.text)].append(Captioned(label_text(piece.text), piece, pieces, _is_marked(piece)))
        for own in self._figures[page]:
            is_wanted = label_key(own.label) == label_key(label) if label else self._is_worded_alike(own)
            if is_wanted and not _is_furniture(own.caption):
                found[label_key(own.label)].append(own)
        return {key: max(own, key=self._merit) for key, own in found.items()}

    def varies(self, piece: Piece) -> bool:
        return self.share(piece.text) < 0.8 or len(self.views) == 1

    def _is_worded_alike(self, own: Captioned) -> bool:
        pages = self._wordings[own.caption.part.place, own.label]
        return len(pages) >= max(2, len(self.views) / 4) and pages.total() < 2 * len(pages)

    def _merit(self, own: Captioned) -> tuple[bool, bool, bool]:
        return any(map(self.varies, own.pieces)), own.caption.part.link is None, own.is_marked

    def _is_caption(self, piece: Piece) -> bool:
        if piece.described or width(piece.text) > _WIDEST or not may_be_label(piece.text):
            return False
        recurs = self.pages_with_text[piece.text] >= min(2, len(self.views))
        if piece.has_colon or piece.block.tag in ("th", "dt"):
            return True
        if _is_marked(piece):
            return recurs
        is_tab = piece.part.link is None or piece.part.link.startswith("#")
        is_fixed = self.constancy(piece) >= 0.3 or self.share(piece.text) >= 0.5
        return recurs and is_tab and is_fixed and not ends_sentence(piece.text)

    def _extent(self, view: SampleView, caption: Piece) -> Run:
        if box := _panel(view, caption) or self._cell_below(view, caption):
            return self._values(box, view.pieces[box.start : box.end], caption)
        for outer in islice(caption.part.lineage(), 8):
            after = view.pieces[caption.index + 1 : outer.end]
            # In a box of two texts, the second is the value however it looks.
            is_pair = outer.end - outer.start == 2 and not (after and after[0].has_colon)
            own = after if is_pair else list(takewhile(lambda piece: not self._ends(caption, piece), after))
            if (values := self._values(outer, own, caption)) or len(own) < len(after):
                return values
            if before := view.pieces[outer.start : caption.index]:
                is_figure = len(before) <= 2 and not (after or caption.has_colon or caption.block.tag in HEADING_TAGS)
                if is_figure and not any(map(self._is_caption, before)):
                    return before
                if not _is_marked(caption):
                    break
        return ()

    def _cell_below(self, view: SampleView, caption: Piece) -> Part | None:
        """Where the caption is in a row of headers."""
        row = next((part for part in islice(caption.part.lineage(), 5) if part.tag == "tr"), None)
        if not row or row.end - row.start < 2 or not all(map(self._is_caption, view.pieces[row.start : row.end])):
            return None
        is_plain = any(view.pieces[n].block.tag != caption.block.tag for n in range(row.start, row.end))
        cell = None if is_plain or caption.has_colon else cell_below(view, caption.part.element)
        return None if cell is None else view.parts.get(cell)

    def _ends(self, caption: Piece, piece: Piece) -> bool:
        """Whether the piece is the next label, or the next heading that is not below this one."""
        rank, own_rank = _rank(piece), _rank(caption)
        if rank and piece.block is not caption.block and (not own_rank or rank <= own_rank):
            return piece.part.link is None or bool(own_rank) or self._is_caption(piece)
        is_alike = piece.part.place == caption.part.place and (piece.has_colon or not caption.has_colon)
        is_next = piece.has_colon and caption.has_colon and not own_rank
        return (is_alike or is_next) and self._is_caption(piece)

    def _values(self, root: Part, pieces: Run, caption: Piece) -> Run:
        """Without the template's own controls, such as "See all", which stand elsewhere than any text that varies."""
        pieces = [piece for piece in pieces if not piece.described and label_key(piece.text) != label_key(caption.text)]
        places = {piece.part.place for piece in pieces if self.varies(piece)}

        def is_value(piece: Piece) -> bool:
            is_control = piece.part.link is not None or any(own.tag == "button" for own in _nearest(piece))
            is_in_heading = bool(_rank(caption)) and piece.block is caption.block and not caption.has_colon
            return not is_in_heading and (piece.part.place in places or not (is_control and places))

        kept = list(filter(is_value, pieces))
        return shown(Region(root, kept)) if 0 < len(kept) <= _MOST_PIECES else ()


def members_of(pieces: Run, split: bool | None = None) -> list[Run]:
    """List items and links are a value each. With `split`, so are lines, or else elements."""
    ways = [lambda piece: next((own for own in piece.part.lineage() if own.tag == "li"), None), _link]
    ways += [lambda piece: piece.line + 1, lambda piece: piece.part] if split else []
    for way in ways if split is not False else ():
        members: list[Run] = [list(own) for _, own in groupby(pieces, way)]
        if len(members) > 1 and all(map(way, pieces)):
            return members
    return [pieces]


def split_at_marks(text: str) -> list[str]:
    return list(filter(None, map(trim, _SEPARATOR.split(text))))


def rows_in(pieces: Run) -> list[Run]:
    """The like boxes that hold most of the pieces, several each."""
    for siblings in _levels(pieces):
        [(place, count)] = Counter(part.place for part in siblings).most_common(1)
        rows: list[Run] = [own for part, own in siblings.items() if part.place == place]
        has_cells = 2 * sum(len({piece.part for piece in own}) > 1 for own in rows) > count
        if count > 1 and 2 * sum(map(len, rows)) > len(pieces):
            is_prose = any(part.tag == "p" for part in siblings if part.place == place)
            return rows if has_cells and not is_prose else []
    return []


def _figures_in(piece: Piece) -> Iterator[Captioned]:
    for found in _WORDED_FIGURE.finditer(piece.text) if len(piece.text) < 2 * _WIDEST and not piece.described else ():
        if piece.text[found.end() : found.end() + 1] in ",;()[]":
            yield Captioned(found[1], piece, [piece], figure=trim(found[2]))


def _levels(pieces: Run) -> Iterator[dict[Part, list[Piece]]]:
    """From the outside in, the boxes at one depth with their pieces."""
    lines = [list(piece.part.lineage())[::-1] for piece in pieces]
    for depth in range(max(map(len, lines), default=0)):
        boxes = defaultdict(list)
        for line, piece in zip(lines, pieces, strict=True):
            if depth < len(line):
                boxes[line[depth]].append(piece)
        yield boxes


def _panel(view: SampleView, caption: Piece) -> Part | None:
    """That which a tab opens."""
    for part in _nearest(caption):
        for name in _PANEL_NAMES:
            target = part.element.get(name, "")
            if len(target) > 1 and (target[0] == "#" or name == "aria-controls"):
                for element in view.page.root.xpath("//*[@id = $name]", name=target.lstrip("#"))[:1]:
                    panel = view.parts.get(element)
                    return panel if panel and not panel.start <= caption.index < panel.end else None
    return None


def _nearest(piece: Piece) -> Iterator[Part]:
    return islice(piece.part.lineage(), 3)


def _link(piece: Piece) -> Part | None:
    return next((own for own in piece.part.lineage() if own.tag == "a"), None)


def _rank(piece: Piece) -> int:
    return next((int(own.tag[1]) for own in _nearest(piece) if own.tag in HEADING_TAGS), 0)


def _is_marked(piece: Piece) -> bool:
    own = (part for part in _nearest(piece) if part.start == piece.index or part is piece.part)
    return piece.has_colon or any(
        part.tag in _LABEL_TAGS or (part.end - part.start <= 2 and _LABEL_CLASS.search(part.classes)) for part in own
    )


def _is_furniture(piece: Piece) -> bool:
    return any(part.tag in _FURNITURE for part in piece.part.lineage()) and not (piece.part.link or "").startswith("#")
