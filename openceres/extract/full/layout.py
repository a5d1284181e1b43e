"""One page seen against its site's profile. Everything is worked out on demand, as extraction looks at few fields."""

import re
from functools import lru_cache

from openceres.extract.full.profile import CONSTANT_SHARE, SiteProfile
from openceres.extract.full.strings import MAX_LABEL_WIDTH, is_separator, may_be_label, split_at_colons, without_numbers
from openceres.page.document import Page
from openceres.page.fields import BLOCK_TAGS, HEADING_TAGS, Field, Node
from openceres.page.text import COLONS

CELL_TAGS = frozenset({"td", "th"})
TITLE_TAGS = HEADING_TAGS | {"th", "dt", "legend", "caption", "summary"}
EMPHASIS_TAGS = frozenset({"b", "strong", "label"})
_DIGITS = re.compile(r"\d+")
_STRIPING = re.compile(
    r"(?:^|[-_]|row)(?:odd|even|alt|first|last|active|selected|current)(?:$|[-_]|row)", re.IGNORECASE
)


@lru_cache(maxsize=8192)
def class_names(attribute: str) -> tuple[str, ...]:
    """Without what tells one row or page from the next: numbers and zebra stripes."""
    return tuple(sorted({_DIGITS.sub("0", name) for name in attribute.split() if not _STRIPING.search(name)}))


class Layout:
    def __init__(self, page: Page, profile: SiteProfile) -> None:
        self.page = page
        self.fields = page.fields
        self.profile = profile
        self._paths: dict[Node, str] = {page.tree: ""}
        self._styles: dict[Node, str] = {}
        self._marks: dict[Node, str] = {}

    def path(self, node: Node) -> str:
        """The tags from the root down, without positions, so that optional fields shift nothing."""
        unnamed = []
        while node not in self._paths and node.parent:
            unnamed.append(node)
            node = node.parent
        path = self._paths[node]
        for below in reversed(unnamed):
            path = self._paths[below] = f"{path}/{below.tag}"
        return path

    def mark(self, node: Node) -> str:
        """The element's tag with its recurring classes."""
        mark = self._marks.get(node)
        if mark is None:
            attribute = node.element.get("class")
            names = [name for name in class_names(attribute) if name in self.profile.classes] if attribute else ()
            mark = self._marks[node] = ".".join((node.tag, *names))
        return mark

    def style(self, node: Node) -> str:
        """The marks from the nearest block down: text of one style looks alike, whatever the style sheet."""
        style = self._styles.get(node)
        if style is None:
            marks, above = [self.mark(node)], node
            while above.tag not in BLOCK_TAGS and above.parent and len(marks) < 8:
                above = above.parent
                marks.append(self.mark(above))
            style = self._styles[node] = "/".join(reversed(marks))
        return style

    def share(self, text: str) -> float:
        return self.profile.shares.get(text, 0.0)

    def is_constant(self, field: Field) -> bool:
        return self.profile.shares.get(field.text, 0.0) >= CONSTANT_SHARE

    def is_stock(self, field: Field) -> bool:
        """Constant but for its numbers, as "See all 62 tags" is."""
        return len(field.text) <= MAX_LABEL_WIDTH and self.share(without_numbers(field.text)) >= CONSTANT_SHARE

    def is_template_text(self, field: Field) -> bool:
        """Constant, or a stock link. That needs two words and a number, or "Season 2" would count."""
        return self.is_constant(field) or (field.text.count(" ") > 1 and in_link(field) and self.is_stock(field))

    def is_hidden(self, field: Field) -> bool:
        unseen = self.profile.unseen_styles
        return field.node.hidden or (bool(unseen) and self.style(field.node) in unseen)

    def is_control(self, field: Field) -> bool:
        styles = self.profile.controls.get(field.text)
        if styles is None:
            return False
        return self.style(field.node) in styles or (self.share(field.text) > 0.9 and in_link(field))

    def is_filler(self, field: Field) -> bool:
        return is_separator(field.text) or self.is_control(field)

    def starts_line(self, field: Field) -> bool:
        return field.index == 0 or self.fields[field.index - 1].line != field.line

    def ends_line(self, field: Field) -> bool:
        return field.index + 1 == len(self.fields) or self.fields[field.index + 1].line != field.line

    def colon_follows(self, field: Field) -> bool:
        return field.index + 1 < len(self.fields) and self.fields[field.index + 1].text[0] in COLONS

    def is_colon_label(self, field: Field) -> bool:
        """Whether the field starts a pair by its colon. A colon inside a title or a sentence does not count."""
        if field.text[-1] in COLONS or self.colon_follows(field):
            return may_be_label(field.text)
        parts = split_at_colons(field.text)
        return (
            bool(parts)
            and field.text[0] not in "(["
            and self.share(parts[0][0]) >= (0.4 if self.profile.pages > 1 else 0.0)
        )


def block_of(node: Node) -> Node:
    while node.tag not in BLOCK_TAGS and node.parent:
        node = node.parent
    return node


def link_node(field: Field) -> Node | None:
    node: Node | None = field.node
    # A link may wrap a few blocks, as in a tile.
    for _ in range(5):
        if node is None or node.tag == "a":
            break
        node = node.parent
    return node if node is not None and node.tag == "a" and node.element.get("href") is not None else None


def in_link(field: Field) -> bool:
    return link_node(field) is not None


def wrappers(field: Field, start: int, end: int) -> list[Node]:
    """The elements around the field that hold no text outside `start:end`, innermost first."""
    found = []
    node: Node | None = field.node
    while node is not None and node.start >= start and node.end <= end:
        found.append(node)
        node = node.parent
    return found


def child_holding(container: Node, field: Field) -> Node | None:
    """The container's child that the field lies in, or None for the container's own text."""
    node: Node | None = field.node
    while node is not None and node.parent is not container:
        node = node.parent
    return node


def common_ancestor(node: Node, index: int) -> Node:
    while not node.start <= index < node.end and node.parent:
        node = node.parent
    return node
