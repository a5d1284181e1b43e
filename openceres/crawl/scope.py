"""Which addresses belong to a site."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from openceres.crawl import urls
from openceres.crawl.settings import CrawlSettings

OTHER_HOST = "on another host, which crawl.hosts does not name"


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


class Hosts:
    """A site's own hosts, each with or without `www.`, and host patterns from its settings."""

    def __init__(self, own_urls: Iterable[str], patterns: Iterable[str] = ()) -> None:
        self._own = {_authority(url) for url in own_urls}
        self._patterns = [pattern.replace("[", "[[]") for pattern in patterns]

    def add(self, url: str) -> None:
        self._own.add(_authority(url))

    def __contains__(self, url: str) -> bool:
        if _authority(url) in self._own:
            return True
        if not self._patterns or not (origin := urls.origin(url)):
            return False
        port = f":{urls.endpoint(url)[1]}"
        host = origin.partition("://")[2].removesuffix(port)
        return any(fnmatchcase(name, pattern) for pattern in self._patterns for name in (host, host + port))


def _authority(url: str) -> str:
    return urls.origin(url).partition("://")[2].removeprefix("www.")
