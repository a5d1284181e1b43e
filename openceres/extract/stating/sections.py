"""The headings that enclose each leaf of a page."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from openceres.extract.model.marking import PageMarks
from openceres.extract.model.roles import Role
from openceres.extract.sample.outline import Origin, Outline
from openceres.extract.sample.reading import text_of
from openceres.extract.sample.tree import Tree
from openceres.page.appearance import Style
from openceres.page.fields import HEADING_TAGS
from openceres.page.strings import label_text, may_be_label

# A caption, a spanning header or a bold line ranks below h6.
_GROUP_RANK = 7


class Heading(NamedTuple):
    """It holds from `start` up to the leaf `until`. One without text only ends the sections before it."""

    start: int
    until: int
    rank: int
    text: str


class Sections:
    def __init__(self, outline: Outline, marks: PageMarks, subject: str) -> None:
        self._headings = sorted(_headings(Tree(outline), marks, subject))
        self._enclosing: list[list[Heading]] = []
        holding: list[Heading] = []
        for new in self._headings:
            holding = [
                own for own in holding if own.until > new.start and (own.until != new.until or own.rank < new.rank)
            ]
            holding.append(new)
            self._enclosing.append(holding)

    def at(self, leaf: int) -> tuple[str, ...]:
        """From the general to the specific. A heading is not within its own section, nor within one of its rank."""
        before = bisect_left(self._headings, (leaf,))
        rank = next((own.rank for own in self._headings[before : before + 1] if own.start == leaf), _GROUP_RANK + 1)
        texts = []
        for heading in reversed(self._enclosing[before - 1] if before else ()):
            if heading.until > leaf and (heading.rank < rank or heading.rank == rank == _GROUP_RANK):
                texts.append(heading.text)
                rank = heading.rank
        return tuple(filter(None, reversed(texts)))


def _headings(tree: Tree, marks: PageMarks, subject: str) -> Iterator[Heading]:
    """The elements h1 to h6 that hold no value, and what else the model takes for a heading."""
    taken = {leaf for run in marks.runs if run.role not in (Role.LABEL, Role.HEADING) for leaf in run.leaves}
    values = taken - set(marks.subject.leaves if marks.subject else ())
    tagged: set[int] = set()
    for n, branch in enumerate(tree.branches):
        if branch.tag in HEADING_TAGS and tree.start[n] not in values:
            leaves = range(tree.start[n], tree.end[n])
            tagged.update(leaves)
            yield _heading(tree, leaves, int(branch.tag[1]), subject, taken)
    for run in marks.runs:
        if run.role == Role.HEADING and tagged.isdisjoint(run.leaves):
            yield _heading(tree, run.leaves, _GROUP_RANK, subject, taken)


def _heading(tree: Tree, leaves: Sequence[int], rank: int, subject: str, taken: Collection[int]) -> Heading:
    first, *rest = (tree.outline.leaves[n] for n in leaves)
    words = [first, *(leaf for leaf in rest if leaf.origin == Origin.TEXT and leaf.branch.link == first.branch.link)]
    text = label_text(text_of(words)) if first.origin != Origin.PICTURE and leaves[0] not in taken else ""
    is_named = rank > 1 and may_be_label(text) and subject not in text and not first.branch.style & Style.HIDDEN
    scope = tree.own[leaves[0]]
    while scope and tree.end[scope] <= leaves[-1] + 1:
        scope = tree.parent[scope]
    return Heading(leaves[0], int(tree.end[scope]), rank, text if is_named else "")
