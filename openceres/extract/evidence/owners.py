"""Which item or record an element of a page belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from lxml.etree import _Element

from openceres.extract.wrapper.view import PageView
from openceres.page.document import Page
from openceres.page.fact import Fact

Scope = Literal["page", "item", "record"]


class Owner(NamedTuple):
    scope: Scope
    number: int


THE_PAGE = Owner("page", 0)


class OwnedPage:
    """`facts` are the learned ones, which tell where the page's items and records are."""

    def __init__(self, view: PageView, facts: Sequence[Fact] = ()) -> None:
        self.view, self.page, self.facts = view, view.page, facts

    @cached_property
    def frames(self) -> dict[_Element, Owner]:
        return _find_frames(self.page, self.facts)

    def owner(self, element: _Element) -> Owner:
        line = (element, *element.iterancestors()) if self.frames else ()
        return next((self.frames[each] for each in line if each in self.frames), THE_PAGE)

    def owner_in(self, scope: Scope, element: _Element) -> Owner | None:
        owner = THE_PAGE if scope == "page" else self.owner(element)
        return owner if owner.scope == scope else None


def owner_of(fact: Fact) -> Owner:
    if fact.item is not None:
        return Owner("item", fact.item)
    return THE_PAGE if fact.record is None else Owner("record", fact.record)


def _find_frames(page: Page, facts: Sequence[Fact]) -> dict[_Element, Owner]:
    """The largest elements that hold facts of one item or record and of no other, where several stand side by side."""
    holders: dict[_Element, set[Owner]] = defaultdict(set)
    spots: dict[Owner, list[_Element]] = defaultdict(list)
    for fact in facts:
        if (owner := owner_of(fact)) != THE_PAGE and (element := page.element_at(fact.xpath)) is not None:
            spots[owner].append(element)
            for holder in (element, *element.iterancestors()):
                holders[holder].add(owner)
    frames = {}
    for owner, elements in spots.items():
        lines = [
            [each for each in (element, *element.iterancestors()) if holders[each] == {owner}] for element in elements
        ]
        for line in filter(None, lines):
            tag = str(line[-1].tag)
            alike = chain(line[-1].itersiblings(tag), line[-1].itersiblings(tag, preceding=True))
            if any(len(holders.get(other, ())) == 1 for other in alike):
                frames[line[-1]] = owner
            else:
                # A list of one: what surrounds its facts is the page's.
                frames[next((each for each in line if all(each in other for other in lines)), line[-1])] = owner
    return frames
