"""The headings that enclose a label."""

from bisect import bisect_left
from collections.abc import Collection
from typing import NamedTuple

from openceres.extract.full.layout import EMPHASIS_TAGS, Layout, block_of, in_link
from openceres.extract.full.strings import may_be_label, trim
from openceres.page.fields import HEADING_TAGS, Field, Node, join_text

_GROUP_TITLE_TAGS = frozenset({"caption", "legend", "summary", "th"})
_GROUP_RANK = 7


class _Heading(NamedTuple):
    start: int
    rank: int
    text: str


class Sections:
    """`taken` are the fields that are the subject, a value or a label of a value, and so head no section."""

    def __init__(self, layout: Layout, subject: str, values: Collection[int], labels: Collection[int]) -> None:
        self._layout = layout
        self._subject = subject
        self._values = values
        self._labels = labels
        self._outlines: dict[Node, tuple[list[int], list[tuple[_Heading, ...]]]] = {}
        self._around: dict[Node, tuple[_Heading, ...]] = {}

    def of(self, index: int) -> tuple[str, ...]:
        node = self._layout.fields[index].node
        own = block_of(node)
        rank = int(own.tag[1]) if own.tag in HEADING_TAGS else _GROUP_RANK + 1
        return tuple(heading.text for heading in self._enclosing(own) if heading.rank < rank)

    def _enclosing(self, node: Node) -> tuple[_Heading, ...]:
        pending = []
        while node not in self._around and node.parent:
            pending.append((node, node.parent))
            node = node.parent
        headings = self._around.get(node, ())
        for below, parent in reversed(pending):
            starts, open_after = self._outline(parent)
            if (position := bisect_left(starts, below.start)) and (inner := open_after[position - 1]):
                headings = (*(h for h in headings if h.rank < inner[0].rank or h.rank == _GROUP_RANK), *inner)
            self._around[below] = headings
        return headings

    def _outline(self, parent: Node) -> tuple[list[int], list[tuple[_Heading, ...]]]:
        """Where the parent's headings start, and which are open after each."""
        if parent not in self._outlines:
            starts: list[int] = []
            open_after: list[tuple[_Heading, ...]] = []
            for child in parent.children:
                if child.end - child.start <= 5 and (heading := self._heading(child)):
                    outer = [h for h in open_after[-1] if h.rank < heading.rank] if open_after else []
                    starts.append(child.start)
                    open_after.append((*outer, heading) if heading.text else tuple(outer))
            self._outlines[parent] = starts, open_after
        return self._outlines[parent]

    def _heading(self, node: Node) -> _Heading | None:
        layout = self._layout
        words = [field for field in layout.fields[node.start : node.end] if not layout.is_filler(field)]
        if not words or words[0].line != words[-1].line or any(field.index in self._values for field in words):
            return None
        first, block = words[0], block_of(words[0].node)
        if block.tag in HEADING_TAGS:
            rank = int(block.tag[1])
        elif first.index in self._labels or not (layout.starts_line(first) and layout.ends_line(words[-1])):
            return None
        elif (block.tag in _GROUP_TITLE_TAGS and node.tag != "th") or self._is_set_off(node, first, block):
            rank = _GROUP_RANK
        else:
            return None
        text = trim(join_text(words))
        named = may_be_label(text) and self._subject not in text and not (rank < 3 and text in self._subject)
        return _Heading(node.start, rank, text if named and rank > 1 and not layout.is_hidden(first) else "")

    def _is_set_off(self, node: Node, field: Field, block: Node) -> bool:
        if not self._layout.is_constant(field) or in_link(field):
            return False
        if block.tag == "td":
            return node.tag == "tr" and block.element.get("colspan") is not None
        classes = self._layout.style(field.node).lower()
        return field.node.tag in EMPHASIS_TAGS or "title" in classes or "head" in classes
