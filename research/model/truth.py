"""Outlines whose leaves know their right marks."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple

from openceres.extract.model.roles import Role
from openceres.extract.sample.outline import Leaf, Outline

ANY_ROLE = frozenset(Role)


class Truth(NamedTuple):
    """Any of the `roles` and `kinds` is right. Leaves of one text share a `run`, and `label` is that of their label.

    Runs and rows have numbers above 0 that no other page has. A `label` of 0 says that there is none, and None that
    it is not known.
    """

    roles: frozenset[Role] = frozenset({Role.BOILERPLATE})
    kinds: frozenset[str] = frozenset()
    run: int = 0
    label: int | None = None
    row: int = 0
    is_subject: bool = False


@dataclass(eq=False, slots=True)
class KnownLeaf(Leaf):
    truth: Truth = field(default_factory=Truth)


class KnownPage(NamedTuple):
    title: str
    address: str
    leaves: list[KnownLeaf]

    @property
    def is_listing(self) -> bool:
        return any("name" in leaf.truth.kinds for leaf in self.leaves)

    def outline(self) -> Outline:
        return Outline(self.title, self.address, list(self.leaves))


def known(leaf: Leaf, truth: Truth) -> KnownLeaf:
    """Without its source, so that it outlives the page."""
    copy = KnownLeaf(*(getattr(leaf, own.name) for own in fields(Leaf)))
    copy.source, copy.truth = None, truth
    return copy
