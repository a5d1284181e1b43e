"""Where items end. An item needs no wrapper element, and the last one must not run on into the rest of the article."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from openceres.extract.roundups.lines import Line, Link, Outline
from openceres.extract.roundups.starts import Start
from openceres.page.fields import Node

_MAX_LINES_BEFORE_NAME = 8


@dataclass(eq=False)
class Segment:
    """`wrapper` is the largest element that holds this item's name and no other's."""

    start: Start
    wrapper: Node
    lines: Sequence[Line]
    links: Sequence[Link] = ()

    @property
    def body(self) -> list[Line]:
        """The lines after the name."""
        first = self.start.line.index + (not self.start.run_in)
        return [line for line in self.lines if line.index >= first]


def segment(outline: Outline, starts: Sequence[Start]) -> list[Segment]:
    if not starts:
        return []
    wrappers = wrappers_of([start.line.node for start in starts])
    firsts = [_first_line(outline, start, wrapper) for start, wrapper in zip(starts, wrappers, strict=True)]
    container = wrappers[-1].parent or wrappers[-1]
    ends = [*firsts[1:], outline.line_at(container.end - 1) + 1]
    segments = [
        Segment(start, wrapper, outline.lines[first:end])
        for start, wrapper, first, end in zip(starts, wrappers, firsts, ends, strict=True)
    ]
    _cut_at_wrappers(segments)
    _cut_at_headings(segments)
    _cut_at_new_furniture(segments)
    _cut_after_closing_line(segments)
    _assign_links(outline, segments)
    return segments


def wrappers_of(names: Sequence[Node]) -> list[Node]:
    """For each name, the largest element that holds it and none of the others."""
    holds = Counter(node for name in names for node in name.lineage())
    return [[name, *(node for node in name.lineage() if holds[node] == 1)][-1] for name in names]


def _first_line(outline: Outline, start: Start, wrapper: Node) -> int:
    """A photo or an award may come before the name."""
    first = start.line.index
    for node in start.line.node.lineage():
        line = outline.line_at(node.start)
        if node.depth < wrapper.depth or start.line.index - line > _MAX_LINES_BEFORE_NAME:
            break
        first = line
    return first


def _inside(line: Line, wrapper: Node) -> bool:
    return line.fields[0].index < wrapper.end


def _cut_at_wrappers(segments: Sequence[Segment]) -> None:
    """Where most wrappers hold all of their item's prose, what follows a wrapper belongs to no item."""
    whole = [all(_inside(line, each.wrapper) for line in each.body if line.is_prose) for each in segments[:-1]]
    if whole and sum(whole) >= 0.6 * len(whole):
        for each in segments:
            if any(line.is_prose and _inside(line, each.wrapper) for line in each.body):
                each.lines = [line for line in each.lines if _inside(line, each.wrapper)]


def _cut_at_headings(segments: Sequence[Segment]) -> None:
    """An item ends at a heading as high as its own, unless items have that heading in common, like "Pros"."""
    texts = Counter(text for each in segments for text in {line.text for line in each.body if line.setting.level})
    inner = Counter(kind for each in segments[:-1] for kind in _headings_within(each))
    usual = {kind for kind, count in inner.items() if count >= max(1, (len(segments) - 1) / 3)}
    for each in segments:
        own = each.start.line.setting.level or min((level for level, _ in usual), default=7) - 1
        begun = False
        for line in each.body:
            level = line.setting.level
            shared = texts[line.text] >= max(2, len(segments) / 3)
            nested = (level, line.style) in usual and line.setting.block.depth > each.start.line.setting.block.depth
            if begun and 0 < level <= own and not shared and not nested:
                each.lines = [kept for kept in each.lines if kept.index < line.index]
                break
            begun = begun or line.is_prose or bool(line.links)


def _headings_within(each: Segment) -> set[tuple[int, str]]:
    """Their levels and styles. A heading after the last prose leads into the next item."""
    last = max((line.index for line in each.body if line.is_prose), default=0)
    return {(line.setting.level, line.style) for line in each.body if line.setting.level and line.index < last}


def _cut_at_new_furniture(segments: Sequence[Segment]) -> None:
    """The last item ends at a subheading or a side box, if no other item has such a thing."""

    def furniture(line: Line) -> set[str]:
        return {*line.setting.roles & {"aside", "aside_class"}, *["heading"] * bool(line.setting.level)}

    *others, last = segments
    usual = {kind for each in others for line in each.body for kind in furniture(line)}
    usual |= furniture(last.start.line) - {"heading"}
    begun = False
    for line in last.body if others else ():
        if begun and furniture(line) - usual:
            last.lines = [kept for kept in last.lines if kept.index < line.index]
            return
        begun = begun or line.is_prose


def _cut_after_closing_line(segments: Sequence[Segment]) -> None:
    """Where every other item ends on its link, so does the last."""
    *others, last = segments
    if not others or not all(each.body and _is_link_line(each.body[-1]) for each in others):
        return
    usual = min(sum(map(_is_link_line, each.body)) for each in others)
    body, links, reviewed = last.body, 0, False
    for position, (line, following) in enumerate(pairwise(body), 1):
        links, reviewed = links + _is_link_line(line), reviewed or line.is_prose
        if _is_link_line(line) and links >= usual and reviewed and following.is_prose:
            last.lines = last.lines[: position - len(body)]
            return


def _is_link_line(line: Line) -> bool:
    return any(link.leaves or link.sells for link in line.links) and (line.linked > 0.3 or not line.is_prose)


def _assign_links(outline: Outline, segments: Sequence[Segment]) -> None:
    """A linked photo has no line of its own. It belongs to the wrapper that it is in, else to the line before it."""
    spans = [range(outline.order[each.wrapper.element], outline.last_in(each.wrapper.element) + 1) for each in segments]
    for position, each in enumerate(segments):
        if not each.lines:
            continue
        before = outline.lines[each.lines[0].index - 1].links if each.lines[0].index else []
        following = spans[position + 1] if position + 1 < len(spans) else range(0)
        photos = [link for link in before if not link.fields and link.order in spans[position]]
        each.links = photos + [link for line in each.lines for link in line.links if link.order not in following]
    # Without wrappers, a photo above a name gives itself away by leading where that item's other links do.
    for each, following_item in pairwise(segments):
        theirs = {link.href for link in following_item.links if link.fields}
        each.links = [link for link in each.links if link.fields or link.href not in theirs]
