"""Which addresses belong to a site."""

import re
from collections.abc import Iterable, Sequence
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
        return _matches(self._exclude, name)

    def refusal(self, name: str) -> str | None:
        if self.excludes(name):
            return "matches crawl.exclude"
        if self._include and not _matches(self._include, name):
            return "does not match crawl.include"
        return None


class Hosts:
    """A site's own hosts, each with or without `www.`, and host patterns from its settings."""

    def __init__(self, own_urls: Iterable[str], patterns: Iterable[str] = ()) -> None:
        self._own = {_authority(url) for url in own_urls}
        self._patterns = [_as_in_urls(pattern).replace("[", "[[]") for pattern in patterns]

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


def _matches(patterns: Sequence[re.Pattern[str]], name: str) -> bool:
    spellings = {name, urls.as_read(name)} if patterns else ()
    return any(pattern.search(spelling) for pattern in patterns for spelling in spellings)


def _as_in_urls(pattern: str) -> str:
    """URLs hold an international name in its ASCII form."""
    if pattern.isascii():
        return pattern
    host, colon, port = pattern.removeprefix("*.").partition(":")
    encoded = urls.origin(urls.normalize(f"http://{host}/") or "").removeprefix("http://")
    return "*." * pattern.startswith("*.") + encoded + colon + port


def _authority(url: str) -> str:
    return urls.origin(url).partition("://")[2].removeprefix("www.")
