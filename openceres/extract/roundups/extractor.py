"""What the pipeline calls on a page that may be a list."""

import hashlib

from openceres.extract.roundups.classifier import MIN_ITEMS, is_list
from openceres.extract.roundups.finder import items_among, read_items
from openceres.extract.roundups.items import Item, to_facts
from openceres.extract.roundups.lines import Outline
from openceres.extract.roundups.markuplm.saved import SavedTagger
from openceres.extract.roundups.model import SHIPPED, ListModel
from openceres.extract.roundups.nodes import items_of
from openceres.extract.roundups.screen import may_be_list
from openceres.extract.roundups.segments import segment
from openceres.extract.roundups.selectors import SelectorMatcher, starts_at
from openceres.extract.roundups.starts import candidate_starts
from openceres.hints.lists import ListSettings
from openceres.page.document import Page
from openceres.page.fact import Fact


class ListExtractor:
    """`screen` turns most pages down unread, for a site on which lists are not expected."""

    def __init__(self, settings: ListSettings | None = None, *, screen: bool = True) -> None:
        settings = settings or ListSettings()
        self._screen = screen
        self._model = ListModel.load(settings.model or SHIPPED)
        self._tagger = SavedTagger(settings.markuplm) if settings.markuplm else None
        self._selectors = SelectorMatcher(settings.selectors)
        self.model_id = f"markuplm-{self._tagger.digest}" if self._tagger else f"lists-{self._model.digest}"
        if settings.selectors.model_dump(exclude_none=True):
            self.model_id += f"+css-{hashlib.sha256(settings.selectors.model_dump_json().encode()).hexdigest()[:8]}"

    def extract(self, page: Page) -> list[Fact]:
        """No facts for a page that is not a list, so there is no need to ask first."""
        return to_facts(page, self.items(page))

    def items(self, page: Page) -> list[Item]:
        if self._selectors.name:
            return self._selected_items(page)
        if self._screen and not may_be_list(page):
            return []
        outline = Outline(page)
        if self._tagger:
            items = items_of(outline, self._tagger.scores(page))
            items = items if is_list(outline, items, self._model) else []
        else:
            items = items_among(outline, candidate_starts(outline), self._model)
        return self._selectors.override(outline, items)

    def _selected_items(self, page: Page) -> list[Item]:
        """The selector also stands in for the page classifier."""
        names = self._selectors.names(page)
        if len(names) < MIN_ITEMS:
            return []
        outline = Outline(page)
        segments = segment(outline, starts_at(outline, names))
        return self._selectors.override(outline, read_items(outline, segments, self._model))
