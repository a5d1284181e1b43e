"""Where a page's fields are and how they look: as the browser saw them, or else estimated from the DOM."""

import math
import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from openceres.extract.method import SamplePage
from openceres.page.box import Box
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS, Field, Node

_PAGE_WIDTH = 1280.0
_CHARACTER_WIDTH = 8.0
_LINE_HEIGHT = 20.0
_FONT_SIZE = 16.0
_BOLD_TAGS = HEADING_TAGS | {"b", "strong", "th", "dt"}
_CELL_TAGS = frozenset({"td", "th"})
_WORD_CHARACTER = re.compile(r"[^\W_]")


def _says_something(field: Field) -> bool:
    """Separators such as `|` and `,` are neither predicates nor objects."""
    return _WORD_CHARACTER.search(field.text) is not None


def readable_fields(page: Page) -> list[Field]:
    return [field for field in page.fields if _says_something(field) and not field.node.hidden]


def boxes_of(sampled: SamplePage) -> dict[int, Box]:
    """The boxes of the fields that are shown and say something, in page order."""
    boxes = estimate_boxes(sampled.page) if sampled.boxes is None else sampled.boxes
    fields = [field for field in sampled.page.fields if field.index in boxes and _says_something(field)]
    shown = {field.index: boxes[field.index] for field in fields}
    # The paper measures elements, not their text, and a cell reaches up to the next one in its row.
    for field, following in pairwise(fields):
        box, beside = shown[field.index], shown[following.index]
        if field.line != following.line and box.top < beside.bottom and beside.top < box.bottom:
            shown[field.index] = replace(box, left=min(box.left, beside.right), right=max(box.right, beside.left))
    return shown


def distance(predicate: Box, value: Box) -> float:
    """Euclidean, between the nearest of the top corners: a long text begins at its top, and so is near its heading."""
    across = min(abs(a - b) for a in (predicate.left, predicate.right) for b in (value.left, value.right))
    return math.hypot(across, predicate.top - value.top)


class _Frame(NamedTuple):
    left: float
    width: float
    font: str
    weight: int


def estimate_boxes(page: Page) -> dict[int, Box]:
    """A layout without style sheets: blocks go down the page, and inline text and table cells go across it."""
    frames, later_cells = _frames(page.tree)
    boxes = {}
    line, x, y = -1, 0.0, 0.0
    for field in page.fields:
        if field.node.hidden:
            continue
        frame = frames[field.node]
        if field.line != line:
            line, x = field.line, frame.left
            y += 0.0 if field.index in later_cells else 1.5 * _LINE_HEIGHT
        right = x + min(len(field.text) * _CHARACTER_WIDTH, frame.width)
        boxes[field.index] = Box(x, y, right, y + _LINE_HEIGHT, frame.font, _FONT_SIZE, frame.weight, "start")
        x = right + _CHARACTER_WIDTH
    return boxes


def _frames(root: Node) -> tuple[dict[Node, _Frame], set[int]]:
    """Each node's column and font, and the fields that open a cell to the right of another."""
    frames = {root: _Frame(0.0, _PAGE_WIDTH, "", 400)}
    later_cells = set()
    pending = [root]
    while pending:
        node = pending.pop()
        outer = frames[node]
        for position, child in enumerate(node.children):
            left, width = outer.left, outer.width
            if child.tag in _CELL_TAGS:
                width /= len(node.children)
                left += position * width
                if position:
                    later_cells.add(child.start)
            font = child.tag if child.tag in HEADING_TAGS else outer.font
            frames[child] = _Frame(left, width, font, 700 if child.tag in _BOLD_TAGS else outer.weight)
        pending.extend(node.children)
    return frames, later_cells
