"""Which of a page's links are followed, and which are remembered for the night when it answers 304."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from openceres.crawl.http.job import Job
from openceres.crawl.live.frontier import Frontier, Visit
from openceres.crawl.live.login import ways_out
from openceres.crawl.live.notes import Notes
from openceres.crawl.live.reader import ViewedPage
from openceres.crawl.live.switches import names_a_setting
from openceres.crawl.live.traps import Traps, continues
from openceres.crawl.triage import is_listing
from openceres.crawl.url_lists import may_be_sitemap


class Remembered(NamedTuple):
    """As the fields of `Notes`."""

    links: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()


class Links:
    def __init__(self, job: Job, frontier: Frontier) -> None:
        self.following = bool(job.settings.follow_links)
        self.frontier = frontier
        self.traps = Traps(job.settings.max_repeats)
        self._job = job

    def follow_by_default(self, following: bool) -> None:
        if self._job.settings.follow_links is None:
            self.following = following

    def add_sitemaps(self, sitemaps: Iterable[str], start: Visit) -> None:
        """Those that robots.txt names, which may be on any host."""
        for url in self._job.normalize_all(sitemaps):
            self.frontier.add(Visit(url, start.entry, 1, foreign_sitemap=url not in self.frontier.hosts))

    def add_listed(self, listed: Iterable[str], sitemap: Visit) -> bool:
        """Returns whether the sitemap holds any URL."""
        entries = self._job.normalize_all(listed, keep_route=True)
        self.frontier.note_links(entries)
        for url in entries:
            foreign = url not in self.frontier.hosts and may_be_sitemap(url)
            self.frontier.add(replace(sitemap, url=url, parent=None, foreign_sitemap=foreign))
        return bool(entries)

    def replay(self, url: str, visit: Visit, notes: Notes) -> None:
        if self.following:
            self.frontier.add_links(notes.links, url, visit, notes.settings)

    def follow(self, url: str, visit: Visit, viewed: ViewedPage, before: Notes | None) -> Remembered:
        summary = viewed.summary
        if self._job.credentials.logs_in:
            self.frontier.ways_out |= set(self._job.normalize_all(map(summary.resolve, ways_out(summary)))) - {url}
        if not self.following:
            return Remembered()
        self.traps.observe(url, visit.parent, summary)
        own = filter(self.frontier.is_on_site, [*summary.links, summary.canonical or ""])
        links = self._job.normalize_all(own, keep_route=viewed.rendered)
        if is_listing(summary):
            # The others sort the same listing, or climb out of the folder that was asked for.
            links = [link for link in links if "?" not in link and link.startswith(url.rpartition("/")[0])]
        if before and before.repeat and before.digest == summary.digest:
            # Or a calendar would grow by `max_repeats` pages every night.
            self.traps.mark_repeat(url)
            links = [link for link in links if not continues(link, url)]
        named = (summary.resolve(offer.target) for offer in summary.offers if names_a_setting(offer.label))
        settings = set(self._job.normalize_all(named))
        remembered = {*self.frontier.add_links(links, url, visit, settings), *(before.links if before else ())}
        repeat = self.traps.is_repeat(url)
        remembered -= self.frontier.ways_out
        kept = [link for link in dict.fromkeys(links) if link in remembered and not (repeat and continues(link, url))]
        return Remembered(tuple(kept), tuple(link for link in kept if link in settings))
