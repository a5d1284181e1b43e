"""What a live crawl is asked to do."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version

from openceres.crawl import urls
from openceres.crawl.events import Validators
from openceres.crawl.http.credentials import Credentials
from openceres.crawl.scope import Hosts
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.summary import short_hash

ROBOT_NAME = "OpenCeres"
DEFAULT_MAX_PAGES = 200_000

_SETTINGS_THAT_SHAPE_A_PAGE = {"hosts", "follow_links", "drop_parameters", "max_repeats", "javascript", "headers"}


@dataclass(frozen=True)
class Job:
    """`starts` are normalized. They are `listed` when a file of URLs named them. The rest is as in `crawl`."""

    starts: Sequence[str]
    listed: bool
    settings: CrawlSettings
    credentials: Credentials
    known: Mapping[str, Validators]
    limit: int
    browser: str | None
    deadline: float = math.inf
    pending: Mapping[str, int] = field(default_factory=dict)
    already_read: Mapping[str, Validators] = field(default_factory=dict)

    @cached_property
    def user_agent(self) -> str:
        try:
            product = f"{ROBOT_NAME}/{version('openceres')}"
        except PackageNotFoundError:
            product = ROBOT_NAME
        return f"{product} (+{self.settings.contact})" if self.settings.contact else product

    @cached_property
    def setup(self) -> str:
        """Changes with whatever would make the crawler read an unchanged page differently."""
        given = self.settings.model_dump_json(include=_SETTINGS_THAT_SHAPE_A_PAGE)
        return short_hash(repr((given, None if self.listed else self.starts[0])))

    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def may_see_secrets(self, url: str) -> bool:
        """Only the hosts that the operator named, and not over http if the source is on https."""
        return url in self._named_hosts and (url.startswith("https:") or not self.starts[0].startswith("https:"))

    def normalize(self, url: str, keep_route: bool = False) -> str | None:
        return urls.normalize(url, self._dropped_parameters, keep_route)

    def normalize_all(self, links: Iterable[str], keep_route: bool = False) -> list[str]:
        return [url for link in links if (url := self.normalize(link, keep_route))]

    @cached_property
    def _named_hosts(self) -> Hosts:
        return Hosts(self.starts, self.settings.hosts)

    @cached_property
    def _dropped_parameters(self) -> frozenset[str]:
        return frozenset(self.settings.drop_parameters)
