"""An outline's tree as arrays, and the places at which the pages of a sample have like branches."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from openceres.extract.sample.outline import Branch, Outline

Indexes = NDArray[np.int64]

# Names for an element's position or state, which its like siblings have on another row or day.
_PASSING = re.compile(r"\d\d|odd|even|first|last|active|selected", re.IGNORECASE)


class Numbering:
    """Gives equal things equal numbers, counting from 0."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}

    def __call__(self, thing: Hashable) -> int:
        return self.numbers.setdefault(thing, len(self.numbers))

    def of_all(self, things: Iterable[Hashable]) -> Indexes:
        return np.fromiter(map(self, things), np.int64)


class Tree:
    """Branches go by number, parents first, and hold the leaves from `start` up to `end`.

    A fork is a branch that holds fewer leaves than its parent. `fork` is the nearest at or above each branch, and
    `depth` counts them. `meet` is the branch in which a leaf meets the one before it, and `entered` that branch's
    child on the way to the leaf, or -1 for its own text.
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.branches: list[Branch] = []
        numbers: dict[Branch | None, int] = {None: -1}
        start, meet, entered = [], [], []
        for position, leaf in enumerate(outline.leaves):
            new, branch = [], leaf.branch
            while branch not in numbers:
                new.append(branch)
                branch = branch.parent  # type: ignore[assignment]
            meet.append(max(numbers[branch], 0))
            entered.append(len(self.branches) if new else -1)
            for branch in reversed(new):
                numbers[branch] = len(self.branches)
                self.branches.append(branch)
                start.append(position)
        parent = [numbers[branch.parent] for branch in self.branches]
        own = [numbers[leaf.branch] for leaf in outline.leaves]
        end = [0] * len(parent)
        for position, number in enumerate(own, 1):
            end[number] = position
        for number in range(len(parent) - 1, 0, -1):
            end[parent[number]] = max(end[parent[number]], end[number])
        fork, depth = [0], [0]
        for number, above in enumerate(parent[1:], 1):
            is_fork = (start[number], end[number]) != (start[above], end[above])
            fork.append(number if is_fork else fork[above])
            depth.append(depth[above] + is_fork)
        self.parent: Indexes = np.maximum(parent, 0)
        self.own, self.start, self.end, self.fork, self.depth = map(np.array, (own, start, end, fork, depth))
        self.meet, self.entered = np.array(meet), np.array(entered)
        self.size = self.end - self.start

    def above(self, branches: Indexes) -> Indexes:
        """The next fork up."""
        return np.asarray(self.fork[self.parent[self.fork[branches]]])

    def holders(self, levels: int) -> list[Indexes]:
        """For each leaf, the forks that hold other leaves too, nearest first."""
        found = [np.where(self.size[self.own] > 1, self.fork[self.own], self.above(self.own))]
        while len(found) < levels:
            found.append(self.above(found[-1]))
        return found


def places_of(trees: Sequence[Tree]) -> tuple[list[Indexes], list[Indexes]]:
    """Each branch's place, by the tags and the first lasting class on the way to it, and by the tags alone."""
    pages = Counter(name for tree in trees for name in {n for own in tree.branches for n in _lasting(own.classes)})
    least = min(len(trees), max(2, 0.3 * len(trees)))
    number, by_class, by_tag = Numbering(), [], []
    for tree in trees:
        places, paths = [-1] * len(tree.branches), [-2] * len(tree.branches)
        for at, (branch, above) in enumerate(zip(tree.branches, tree.parent.tolist(), strict=True)):
            name = next((own for own in _lasting(branch.classes) if pages[own] >= least), "") if at > 1 else ""
            places[at], paths[at] = number((places[above], branch.tag, name)), number((paths[above], branch.tag))
        by_class.append(np.array(places))
        by_tag.append(np.array(paths))
    return by_class, by_tag


@lru_cache(maxsize=8192)
def _lasting(classes: str) -> list[str]:
    return [name for name in classes.split() if not _PASSING.search(name)]
