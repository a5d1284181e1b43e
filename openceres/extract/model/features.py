"""Describes each leaf of a sample by measures, none of which decides anything by itself."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from openceres.extract.model.inputs import BAGS, Inputs
from openceres.extract.model.landmarks import earlier_alike, landmarks_of
from openceres.extract.model.looks import TAGS, code, gap_code, link_look, text_look
from openceres.extract.model.readings import text_reading
from openceres.extract.model.words import rows_of
from openceres.extract.sample.outline import Origin, Outline
from openceres.extract.sample.recurrence import Recurrence, recurrences
from openceres.extract.sample.repeats import Rows, rows_of_pages
from openceres.extract.sample.tree import Indexes, Numbering, Tree
from openceres.page.fields import BLOCK_TAGS
from openceres.page.origins import origin
from openceres.page.text import COLONS, shown_key

Column = NDArray[np.generic]

_HOLDERS = (0, 1, 2, 4)
_WORDS_OF_A_BRANCH = 5


def describe(outlines: Sequence[Outline]) -> Iterator[Inputs]:
    """Each outline has a leaf."""
    trees = [Tree(outline) for outline in outlines]
    titles = [shown_key(outline.title) for outline in outlines]
    recurring = recurrences(trees)
    for n, rows in enumerate(rows_of_pages(trees, [own.branch_place for own in recurring])):
        yield _Page(trees[n], recurring[n], rows, titles[n], " ".join(titles[:n] + titles[n + 1 :])).inputs()


class _Page:
    def __init__(self, tree: Tree, recurrence: Recurrence, rows: Rows, title: str, other_titles: str) -> None:
        self.tree, self.recurrence, self.leaves = tree, recurrence, tree.outline.leaves
        self.index = np.arange(len(self.leaves))
        self.holders = tree.holders(max(_HOLDERS) + 1)
        self.row, self.first_row = rows
        self.origin = np.array([leaf.origin for leaf in self.leaves])
        self.texts = ["" if leaf.origin == Origin.PICTURE else leaf.text for leaf in self.leaves]
        self.line = np.cumsum([leaf.opens_line for leaf in self.leaves])
        self.link = Numbering().of_all([None, *(leaf.branch.link for leaf in self.leaves)])[1:]
        self.column = np.array([leaf.branch.column for leaf in self.leaves])
        self.tags = np.array([TAGS.get(branch.tag, 0) for branch in tree.branches])
        self.block, self.above = self._inherited()
        keys = [shown_key(text[:200]) for text in self.texts]
        self.in_title = np.array([len(key) / len(title) if len(key) > 2 and key in title else 0 for key in keys])
        self.in_other_title = np.array([len(key) > 4 and key in other_titles for key in keys])
        is_own = recurrence.text_share <= 0.5
        is_headline = self.above[:, TAGS["h1"]] & (self.origin != Origin.PICTURE)
        self.title = int(np.argmax(is_own * (np.sqrt(self.in_title) + is_headline) - self.index * 1e-5))

    def inputs(self) -> Inputs:
        tree, recurrence = self.tree, self.recurrence
        numbers, codes = zip(*map(text_look, self.texts), strict=True)
        readings, meanings = zip(*map(text_reading, self.texts), strict=True)
        links = [link_look(leaf.branch.link, tree.outline.address) for leaf in self.leaves]
        landmarks = landmarks_of(tree, recurrence.place, self.holders, self.tags[self.block], self.column, self.title)
        of_rows = np.maximum(tree.start[self.first_row] - 1, 0), tree.start[self.row]
        landmarks = np.column_stack([landmarks, *(np.where(self.row > 0, own, self.index) for own in of_rows)])
        rows = np.where(self.row > 0, 2 * recurrence.branch_place[self.row], 2 * recurrence.slot + 1)
        columns = [
            *self._of_leaf(),
            *self._of_place(),
            *self._of_holders(),
            *self._of_rows(),
            *(landmarks[:, :3] != self.index[:, None]).T,
        ]
        lines = np.stack([np.searchsorted(self.line, self.line, side) for side in ("left", "right")], 1)
        holders = [
            *(self.holders[level] for level in _HOLDERS),
            np.where(self.row > 0, self.row, self.holders[0]),
            self.index * 0,
        ]
        spans = [lines, *(np.stack([tree.start[own], tree.end[own]], 1) for own in holders)]
        positions = [tree.depth[tree.own], tree.depth[tree.meet], self.line, self.column, self._ordinals()]
        positions += [self.link, recurrence.path, self.row, (self.in_title > 0) & ~self.in_other_title]
        return Inputs(
            np.column_stack([self.above, *map(np.array, (numbers, readings, links)), *columns]).astype(np.float16),
            np.column_stack([*self._tag_codes(), np.array(codes), meanings, *self._gap_codes()]).astype(np.int16),
            self._words(),
            landmarks.astype(np.int32),
            np.stack(spans, 1).astype(np.int32),
            np.column_stack(positions).astype(np.int32),
            np.column_stack([recurrence.place, recurrence.slot, recurrence.text, rows]).astype(np.int32),
        )

    def _inherited(self) -> tuple[Indexes, NDArray[np.bool_]]:
        """Each leaf's block, and the tags above it."""
        blocks, tags = [0] * len(self.tags), [0] * len(self.tags)
        for n, (branch, parent) in enumerate(zip(self.tree.branches, self.tree.parent.tolist(), strict=True)):
            blocks[n] = n if branch.tag in BLOCK_TAGS else blocks[parent]
            tags[n] = tags[parent] | 1 << TAGS.get(branch.tag, 0)
        above = np.array(tags)[self.tree.own, None] >> np.arange(len(TAGS) + 1) & 1
        return np.array(blocks)[self.tree.own], above.astype(bool)

    def _of_leaf(self) -> Iterator[Column]:
        leaves, recurrence = self.leaves, self.recurrence
        yield from (recurrence.text_share, *recurrence.others, np.full(len(leaves), 1 / recurrence.pages))
        yield from (self.origin == own for own in list(Origin)[1:])
        style = np.array([leaf.branch.style for leaf in leaves])
        yield from (style >> bit & 1 for bit in range(3))
        opens, control = np.array([(leaf.opens_line, leaf.follows_control) for leaf in leaves]).T
        colon = np.array([(leaf.trail.strip()[:1] or leaf.text[-1]) in COLONS for leaf in leaves])
        yield from (opens, np.roll(opens, -1), control, np.roll(control, -1), colon, np.roll(colon, 1))
        yield from (np.log1p([leaf.width / 100 for leaf in leaves]), np.array([bool(leaf.declared) for leaf in leaves]))
        yield from (self.in_title, self.in_title > 0, self.in_other_title, _crowd(recurrence.text), _crowd(self.line))
        yield earlier_alike(recurrence.text) != self.index
        yield recurrence.text == recurrence.text[self.title]
        yield (self.link > 0) & (self.link == np.roll(self.link, 1))
        yield _crowd(self.link) * (self.link > 0)

    def _of_place(self) -> Iterator[Column]:
        tree, recurrence, index = self.tree, self.recurrence, self.index
        varying = np.cumsum(1 - recurrence.text_share)
        yield from (index == self.title, index < self.title, np.log1p(abs(varying - varying[self.title])) / 4)
        yield varying / max(varying[-1], 1)
        depth, meet = tree.depth[tree.own], tree.depth[tree.meet]
        before = np.minimum.accumulate(meet[self.title : 0 : -1])[::-1]
        with_title = np.concatenate([before, depth[[self.title]], np.minimum.accumulate(meet[self.title + 1 :])])
        yield from (np.log1p(depth - with_title), np.log1p(depth[self.title] - with_title))
        yield from (np.minimum(own - meet, 5) / 3 for own in (depth, np.roll(depth, 1)))
        yield from (tree.size[tree.own] > 1, self.column == 1, self.column == 2, self.column > 2)
        for alike in (recurrence.place, recurrence.path):
            yield from (alike == np.roll(alike, step) for step in (-2, -1, 1, 2))
        yield from (tree.own == np.roll(tree.own, step) for step in (-1, 1))
        yield from (_crowd(recurrence.place), _crowd(recurrence.slot), earlier_alike(recurrence.place) == index)
        yield _crowd(recurrence.place * len(index) + recurrence.text % len(index))

    def _of_holders(self) -> Iterator[Column]:
        tree, recurrence = self.tree, self.recurrence
        siblings = recurrence.branch_place * len(tree.parent) + tree.parent
        like_siblings, like_anywhere = _crowd(siblings), _crowd(recurrence.branch_place)
        has_earlier = earlier_alike(siblings) != np.arange(len(siblings))
        has_later = earlier_alike(siblings[::-1])[::-1] != np.arange(len(siblings))[::-1]
        is_entered = tree.entered >= 0
        yield from (is_entered, *(is_entered * own[tree.entered] for own in (has_earlier, like_siblings)))
        yield is_entered * np.log(tree.size[tree.entered]).clip(max=5) / 3
        yield from (own[tree.fork[tree.own]] for own in (like_siblings, has_earlier, has_later))
        measures = [recurrence.text_share, self.link > 0, self.origin == Origin.PICTURE]
        sums = np.pad(np.cumsum(np.column_stack(measures), 0), ((1, 0), (0, 0)))
        for holder in (*(self.holders[level] for level in _HOLDERS), self.row):
            start, end = tree.start[holder], tree.end[holder]
            stock, linked, pictures = (sums[end] - sums[start]).T
            yield from (
                np.log(end - start).clip(max=6) / 4,
                stock / (end - start),
                linked / (end - start),
                pictures > 0,
            )
            yield from (own[holder] for own in (like_siblings, like_anywhere, has_earlier, recurrence.branch_share))
            yield from (start == self.index, end == self.index + 1, (start <= self.title) & (self.title < end))

    def _of_rows(self) -> Iterator[Column]:
        """How much of the page's own text a leaf's like rows hold, and how the leaf stands out in its row."""
        recurrence, row, is_in_row = self.recurrence, self.row, self.row > 0
        like = recurrence.branch_place[row]
        length = np.sqrt([min(len(text), 300) for text in self.texts]) + 0.1
        own = length * (1.02 - recurrence.text_share)
        share = _sums(own, like) / own.sum() * is_in_row
        count = _sums(1 / _sums(np.ones(len(row)), row), like)
        main = np.flatnonzero(share == share.max())
        yield from (np.full(len(row), measure) for measure in (share.max(), np.log(count[main[0]]) / 3))
        yield from (self.index < main[0], self.index > main[-1], np.full(len(row), own[: main[0]].sum() / own.sum()))
        is_linked = (self.link > 0) & (self.origin != Origin.PICTURE)
        of_row = length / _sums(length, row)
        in_column = Numbering().of_all(zip(like.tolist(), recurrence.place.tolist(), strict=True))
        has_place = earlier_alike(in_column * len(self.tags) + row) == self.index
        measures = [
            *(1, np.sqrt(share), share == share.max(), np.log(count.clip(max=60)) / 2, row == self.first_row),
            *(_sums(own, like) / _sums(length, like), _sums(has_place, in_column) / count, has_place, of_row),
            *(_sums(own, in_column) / _sums(own, like), is_linked & (earlier_alike(2 * row + is_linked) == self.index)),
            (self.link > 0) * _sums(np.ones(len(row)), self.link * len(self.tags) + row).clip(max=4) / 2,
            _sums(self.origin == Origin.PICTURE, like).clip(max=count) / count,
        ]
        yield from (measure * is_in_row for measure in measures)

    def _ordinals(self) -> Indexes:
        """How many leaves of its nearest holder come before a leaf."""
        return np.asarray(self.index - self.tree.start[self.holders[0]])

    def _tag_codes(self) -> Iterator[Indexes]:
        tree = self.tree
        near = tree.own, tree.parent[tree.own], self.block, *self.holders[:2], tree.meet, tree.entered
        for role, branches in enumerate(near):
            yield _codes_of_tags(role)[np.where(branches < 0, 0, self.tags[branches])]

    def _gap_codes(self) -> Iterator[list[int]]:
        yield [gap_code("lead", leaf.lead) for leaf in self.leaves]
        yield [gap_code("trail", leaf.trail) for leaf in self.leaves]

    def _words(self) -> NDArray[np.int32]:
        tree = self.tree
        # The names of what holds most of the page tell no leaf from another.
        is_telling = (2 * tree.size < len(self.leaves) + 40).tolist()
        own: list[tuple[int, ...]] = []
        trails: list[tuple[int, ...]] = [()] * len(is_telling)
        parents = tree.parent.tolist()
        for n, branch in enumerate(tree.branches):
            own.append(rows_of(f"{branch.names} {branch.classes}"[:120])[:_WORDS_OF_A_BRANCH] if is_telling[n] else ())
            above = trails[parents[n]]
            trails[n] = tuple(dict.fromkeys(own[n] + above))[: max(BAGS)] if own[n] else above
        rows = []
        for leaf, text, n in zip(self.leaves, self.texts, tree.own.tolist(), strict=True):
            address = (leaf.branch.link or "") if text else leaf.text
            bags = rows_of(text[:80]), own[n] + own[parents[n]], trails[n], trails[n]
            rows.append(_padded(*bags, rows_of(address.removeprefix(origin(address))[:40]), rows_of(leaf.declared)))
        return np.array(rows, np.int32)


def _crowd(things: Indexes) -> NDArray[np.float64]:
    """The logarithm of how many are like each. Beyond a few dozen it makes no difference."""
    _, groups, counts = np.unique(things, return_inverse=True, return_counts=True)
    return np.asarray(np.log(counts[groups].clip(max=40)) / 2)


def _sums(measures: Column, groups: Indexes) -> NDArray[np.float64]:
    """For each, the sum over its group."""
    numbers = np.unique(groups, return_inverse=True)[1]
    return np.asarray(np.bincount(numbers, measures.astype(float))[numbers])


@lru_cache(maxsize=16)
def _codes_of_tags(role: int) -> Indexes:
    return np.array([code("tag", role, tag) for tag in range(len(TAGS) + 1)])


def _padded(*bags: tuple[int, ...]) -> tuple[int, ...]:
    return sum(((bag + (0,) * size)[:size] for bag, size in zip(bags, BAGS, strict=True)), ())
