"""Tells which of a rule's headings stand over an element."""

from collections.abc import Iterable

from lxml.etree import _Element

from openceres.extract.wrapper.cutting import cut_element
from openceres.extract.wrapper.language import Heading
from openceres.extract.wrapper.paths import follow, whole_page
from openceres.extract.wrapper.view import Headings, PageView
from openceres.page.strings import may_be_label


class Level:
    """The places of one heading on one page. `holders` are those elements and their ancestors."""

    def __init__(self, view: PageView, heading: Heading) -> None:
        elements = follow(heading.path, whole_page(view))
        self._view, self._cut = view, heading.cut
        self._texts: dict[_Element, str] = {}
        self.over = Headings(view, elements, heading.climb).over
        self.holders: set[_Element] = set()
        holder: _Element | None
        for holder in elements:
            while holder is not None and holder not in self.holders:
                self.holders.add(holder)
                holder = holder.getparent()

    def text_of(self, element: _Element) -> str:
        if element not in self._texts:
            values = cut_element(self._cut, self._view, element)
            self._texts[element] = values[0].text if values and may_be_label(values[0].text) else ""
        return self._texts[element]


class Sections:
    """For one page. A heading ends the sections of the lesser ones, which come later in the list."""

    def __init__(self, view: PageView, levels: Iterable[Level]) -> None:
        self._order = view.order
        self._levels = [level for level in levels if level.holders]
        self._holders = {None}.union(*[level.holders for level in self._levels])
        self._known: dict[_Element, tuple[str, ...]] = {}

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
        texts, outer = [], None
        for level in self._levels:
            nearest = level.over(element)
            if nearest is not None and (outer is None or self._order(nearest) > self._order(outer)):
                texts.append(level.text_of(nearest))
                outer = nearest
        return tuple(filter(None, texts))
