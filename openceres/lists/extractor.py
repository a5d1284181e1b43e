"""What the pipeline calls on a page that may be a list."""

from openceres.lists.finder import find_items
from openceres.lists.items import Item, to_facts
from openceres.lists.model import SHIPPED, ListModel
from openceres.lists.settings import ListSettings
from openceres.page.document import Page
from openceres.page.fact import Fact


class ListExtractor:
    def __init__(self, settings: ListSettings | None = None) -> None:
        settings = settings or ListSettings()
        self._model = ListModel.load(settings.model or SHIPPED)
        self.model_id = f"lists-{self._model.digest}"

    def items(self, page: Page) -> list[Item]:
        return find_items(page, self._model)

    def is_list_page(self, page: Page) -> bool:
        return bool(self.items(page))

    def extract(self, page: Page) -> list[Fact]:
        """No facts for a page that is not a list, so there is no need to ask first."""
        return to_facts(page, self.items(page))
