"""Which of a page's links are followed, and which are remembered for the night when it answers 304."""

from openceres.crawl.http.frontier import Frontier, Visit
from openceres.crawl.http.job import Job
from openceres.crawl.http.notes import Notes
from openceres.crawl.http.reader import ViewedPage
from openceres.crawl.http.traps import Traps, continues
from openceres.crawl.triage import is_listing


class Links:
    def __init__(self, job: Job, frontier: Frontier, following: bool) -> None:
        self.following = following
        self.traps = Traps(job.settings.max_repeats)
        self._job = job
        self._frontier = frontier

    def replay(self, url: str, visit: Visit, notes: Notes) -> None:
        if self.following:
            self._frontier.add_links(notes.links, url, visit.depth + 1)

    def follow(self, url: str, visit: Visit, reading: ViewedPage, before: Notes | None) -> tuple[str, ...]:
        """Returns the links to remember."""
        if not self.following:
            return ()
        outline = reading.outline
        self.traps.observe(url, visit.parent, outline)
        own = filter(self._frontier.is_on_site, [*outline.links, outline.canonical or ""])
        links = self._job.normalize_all(own, keep_route=reading.rendered)
        if is_listing(outline):
            # The others sort the same listing, or climb out of the folder that was asked for.
            links = [link for link in links if "?" not in link and link.startswith(url.rpartition("/")[0])]
        if before and before.repeat and before.digest == outline.digest:
            # Or a calendar would grow by `max_repeats` pages every night.
            self.traps.mark_repeat(url)
            links = [link for link in links if not continues(link, url)]
        remembered = {*self._frontier.add_links(links, url, visit.depth + 1), *(before.links if before else ())}
        repeat = self.traps.is_repeat(url)
        return tuple(
            link for link in dict.fromkeys(links) if link in remembered and not (repeat and continues(link, url))
        )
