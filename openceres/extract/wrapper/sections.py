"""Tells which of a rule's headings stand over an element."""

from collections.abc import Sequence

from lxml.etree import _Element

from openceres.extract.wrapper.cutting import cut_element
from openceres.extract.wrapper.language import Cut, Heading
from openceres.extract.wrapper.paths import follow, whole_page
from openceres.extract.wrapper.view import Headings, PageView
from openceres.page.strings import may_be_label


class Sections:
    """For one page. A heading ends the sections of the lesser ones, which come later in the list."""

    def __init__(self, view: PageView, headings: Sequence[Heading]) -> None:
        self._view = view
        self._levels: list[tuple[Headings, Cut, dict[_Element, str]]] = []
        self._holders: set[_Element | None] = {None}
        self._known: dict[_Element, tuple[str, ...]] = {}
        for heading in headings:
            if elements := follow(heading.path, whole_page(view)):
                self._levels.append((Headings(view, elements, heading.climb), heading.cut, {}))
            holder: _Element | None
            for holder in elements:
                while holder is not None and holder not in self._holders:
                    self._holders.add(holder)
                    holder = holder.getparent()

    def of(self, element: _Element) -> tuple[str, ...]:
        """An element is in the section of its parent or of the one before it, unless that is or holds a heading."""
        if not self._levels:
            return ()
        known, holders, alike = self._known, self._holders, []
        while (section := known.get(element)) is None:
            alike.append(element)
            if (other := element.getparent()) in holders:
                other = element.getprevious()
            if other is None or other in holders:
                section = self._look_up(element)
                break
            element = other
        for element in alike:
            known[element] = section
        return section

    def _look_up(self, element: _Element) -> tuple[str, ...]:
        view, texts, outer = self._view, [], None
        for headings, cut, known in self._levels:
            nearest = headings.over(element)
            if nearest is not None and (outer is None or view.order(nearest) > view.order(outer)):
                if nearest not in known:
                    values = cut_element(cut, view, nearest)
                    known[nearest] = values[0].text if values and may_be_label(values[0].text) else ""
                texts.append(known[nearest])
                outer = nearest
        return tuple(filter(None, texts))
