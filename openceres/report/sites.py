"""How each site is doing, from the small records alone."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from openceres.site.file import load_sites
from openceres.site.home import Home
from openceres.store.base import DamagedFileError
from openceres.store.runs import RunRecord, list_runs
from openceres.store.versions import Version, current_numbers, newest_first

_NEEDING_ATTENTION = ("broken", "failed", "held")
_WORST_FIRST = (*_NEEDING_ATTENTION, "running", "new", "published", "unchanged")
_TREND_VERSIONS = 14
# On S3 each record is a round trip.
_READERS = 10


@dataclass(frozen=True)
class SiteStatus:
    """`versions` are the latest published ones, newest first."""

    name: str
    status: str
    problem: str | None = None
    last_run: RunRecord | None = None
    versions: list[Version] = field(default_factory=list)

    @property
    def needs_attention(self) -> bool:
        return self.status in _NEEDING_ATTENTION


def site_statuses(home: Home, may_read: Callable[[str], bool]) -> list[SiteStatus]:
    """The sites that have a file or published facts, worst first."""
    sites, broken = load_sites(home)
    sound = {site.name for site in sites}
    published = current_numbers(home.store)
    problems = {path.stem: str(error) for path, error in broken.items()}

    def status_of(name: str) -> SiteStatus:
        try:
            versions = list(islice(newest_first(home.store, name), _TREND_VERSIONS)) if name in published else []
        except DamagedFileError as error:
            return SiteStatus(name, "broken", str(error))
        if name in problems:
            return SiteStatus(name, "broken", problems[name], None, versions)
        if runs := list_runs(home.store, name, 1):
            return SiteStatus(name, runs[0].status, runs[0].error, runs[0], versions)
        return SiteStatus(name, "published" if versions else "new", None, None, versions)

    with ThreadPoolExecutor(_READERS) as readers:
        statuses = readers.map(status_of, filter(may_read, sound | problems.keys() | published.keys()))
    return sorted(statuses, key=lambda site: (_WORST_FIRST.index(site.status), site.name.casefold()))
