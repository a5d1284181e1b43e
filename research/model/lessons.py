"""Pages as the trainer takes them: the network's inputs beside the right answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openceres.extract.model.features import describe
from openceres.extract.model.inputs import Group, Inputs, Position
from openceres.extract.model.roles import KINDS, OF_A_TOPIC, Role
from openceres.extract.sample.outline import Branch
from research.model.truth import KnownLeaf, KnownPage

_MOST_LEAVES = 700


class Answers(NamedTuple):
    """As in `Truth`, for each leaf. `role` is that of a leaf in a run. `owned` and `label` are -1 where not known."""

    roles: NDArray[np.bool_]
    role: NDArray[np.int64]
    is_listed: NDArray[np.bool_]
    owned: NDArray[np.int64]
    kinds: NDArray[np.bool_]
    run: NDArray[np.int64]
    label: NDArray[np.int64]
    row: NDArray[np.int64]
    is_subject: NDArray[np.bool_]
    weight: NDArray[np.float32]


class Lesson(NamedTuple):
    inputs: Inputs
    answers: Answers


def lessons_of(sample: Sequence[KnownPage], rng: Random, pages: int | None = None) -> Iterator[Lesson]:
    """For the first so many pages."""
    if not sample:
        return
    for page, inputs in islice(zip(sample, describe([page.outline() for page in sample]), strict=True), pages):
        kept = _kept(page.leaves, inputs, rng)
        inputs = _only(inputs, kept)
        yield Lesson(inputs, _answers([leaf for leaf, own in zip(page.leaves, kept, strict=True) if own], inputs))


def _answers(leaves: Sequence[KnownLeaf], inputs: Inputs) -> Answers:
    truths = [leaf.truth for leaf in leaves]
    roles = np.array([_flags(own.roles, tuple(Role)) for own in truths])
    role, run = roles.argmax(1), np.array([own.run for own in truths])
    is_listing, rows = any("name" in own.kinds for own in truths), inputs.positions[:, Position.ROW]
    is_foreign = (run == 0) & ~roles[:, Role.CELL] & ~np.isin(rows, rows[(run > 0) & (rows > 0)])
    owned = np.select([is_foreign, (run > 0) & (role == Role.CELL)], [0, 1], -1)
    # Whose a row is, and whether the page has a topic, are verdicts of their own. The roles need not repeat them.
    roles[:, Role.CELL] |= is_foreign & (rows > 0)
    roles[:, OF_A_TOPIC] |= is_listing & roles[:, [Role.BOILERPLATE]]
    _, slots, counts = np.unique(inputs.groups[:, Group.SLOT], return_inverse=True, return_counts=True)
    # A long menu or table counts for less than its size.
    weight = counts[slots] ** -0.5
    return Answers(
        roles,
        role,
        np.full(len(run), is_listing),
        owned,
        np.array([_flags(own.kinds, KINDS) for own in truths]),
        run,
        np.array([-1 if own.label is None else own.label for own in truths]),
        np.array([own.row for own in truths]),
        np.array([own.is_subject for own in truths]),
        (weight / np.sqrt(weight.sum())).astype(np.float32),
    )


@cache
def _flags(allowed: frozenset[object], known: tuple[object, ...]) -> list[bool]:
    return [own in allowed for own in known]


def _kept(leaves: Sequence[KnownLeaf], inputs: Inputs, rng: Random) -> NDArray[np.bool_]:
    """Most of a page is long lists, whose later members teach nothing new and are mostly left out."""
    needed: set[Branch] = set()
    seen: Counter[object] = Counter()
    for leaf, place in zip(leaves, inputs.groups[:, Group.PLACE].tolist(), strict=True):
        truth = leaf.truth
        seen[key := (truth.roles, place, truth.label)] += 1
        if truth.is_subject or truth.roles == {Role.LABEL} or (truth.run and seen[key] < 3):
            needed.update(leaf.branch.lineage())
    is_kept: dict[Branch | None, bool] = {None: True}
    for leaf in leaves:
        new = []
        for branch in leaf.branch.lineage():
            if branch in is_kept:
                break
            new.append(branch)
        for branch in reversed(new):
            seen[like := (branch.parent, branch.tag, branch.classes.partition(" ")[0])] += 1
            is_early = seen[like] <= (3 if branch.tag not in ("div", "td", "section", "p", "span") else 7)
            is_kept[branch] = is_kept[branch.parent] and (
                branch in needed or is_early or rng.random() < 1.5 / seen[like]
            )
    kept = np.array([is_kept[leaf.branch] for leaf in leaves])
    # Mega menus nest, so that their short lists still add up.
    is_idle = np.array([leaf.truth.roles == {Role.BOILERPLATE} and leaf.branch.link is not None for leaf in leaves])
    for n, place in enumerate(inputs.groups[:, Group.PLACE].tolist()):
        if kept[n] and is_idle[n]:
            seen[place] += 1
            kept[n] = seen[place] <= 6 or rng.random() < 2 / seen[place]
    return np.asarray(kept & (np.cumsum(kept) <= _MOST_LEAVES))


def _only(inputs: Inputs, kept: NDArray[np.bool_]) -> Inputs:
    before = np.concatenate([[0], np.cumsum(kept)]).astype(np.int32)
    own = Inputs._make(array[kept] for array in inputs)
    meets = inputs.positions[: np.flatnonzero(kept)[-1] + 1, Position.MEET]
    own.positions[:, Position.MEET] = np.minimum.reduceat(meets, np.append(0, np.flatnonzero(kept)[:-1] + 1))
    itself = np.arange(len(own.spans), dtype=np.int32)[:, None]
    return own._replace(landmarks=np.where(kept[own.landmarks], before[own.landmarks], itself), spans=before[own.spans])
