"""Tells a page's type by its address and its fields, both of which outlive a redesign."""

from collections.abc import Sequence
from typing import NamedTuple

from openceres.extract.page_types.nouns import noun_in_address
from openceres.extract.wrapper.language import Node
from openceres.page.document import Page
from openceres.page.fact import Fact

PAGE, LISTING, ROUND_UP, OTHER = "page", "listing", "round-up", "other"
_ALIKE = 0.3


class Looks(NamedTuple):
    """`noun` is the one in the page's address."""

    is_listing: bool
    noun: str
    fields: frozenset[str]

    @classmethod
    def of(cls, page: Page, facts: Sequence[Fact]) -> "Looks":
        own = [fact for fact in facts if fact.item is None]
        # Markup comes and goes with a site's plug-ins, and its names are much the same on all pages.
        shown = [fact for fact in own if fact.basis != "markup" and fact.record is None]
        fields = frozenset([fact.predicate for fact in shown or own or facts])
        return cls(not own, noun_in_address(page.url or page.name, not own), fields)


class PageType(Node, frozen=True):
    """Most of its sample pages had the `usual` fields, and some the `rare` ones. Several may share a `name`."""

    name: str
    is_listing: bool = False
    noun: str = ""
    usual: tuple[str, ...] = ()
    rare: tuple[str, ...] = ()

    def likeness(self, fields: frozenset[str]) -> float:
        """From 0 to 1."""
        usual, rare = (len(fields.intersection(own)) for own in (self.usual, self.rare))
        return (usual / max(len(self.usual), 1) + (usual + rare) / max(len(fields), 1)) / 2


def type_of(types: Sequence[PageType], looks: Looks) -> str:
    """The address decides first. A page that is like none of the sample's is named after its address if possible."""
    of_its_kind = [own for own in types if own.is_listing == looks.is_listing]
    by_address = [own for own in of_its_kind if own.noun == looks.noun]
    best = max(by_address or of_its_kind, key=lambda own: own.likeness(looks.fields), default=None)
    if best and ((by_address and looks.noun) or best.likeness(looks.fields) >= _ALIKE):
        return best.name
    return name_for(looks.noun, looks.is_listing) if looks.noun or not best else OTHER


def name_for(noun: str, is_listing: bool) -> str:
    return f"{noun} {LISTING}".lstrip() if is_listing else noun or PAGE
