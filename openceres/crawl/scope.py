"""Which addresses belong to a site."""

import re

from openceres.crawl.settings import CrawlSettings


class Patterns:
    """The site's `include` and `exclude`, searched for in a URL or a saved page's path."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]

    def excludes(self, name: str) -> bool:
        return any(pattern.search(name) for pattern in self._exclude)

    def refusal(self, name: str) -> str | None:
        if self.excludes(name):
            return "matches crawl.exclude"
        if self._include and not any(pattern.search(name) for pattern in self._include):
            return "does not match crawl.include"
        return None
