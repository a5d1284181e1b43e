"""What became of each URL. Most is reported at once; what depends on other pages waits for the end."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from openceres._wording import count
from openceres.crawl.events import Captured, Failed, PageEvent, Skipped, Unchanged
from openceres.crawl.http.job import Job
from openceres.crawl.live.aliases import Aliases
from openceres.crawl.live.notes import Notes
from openceres.crawl.live.sheets import SheetFetcher
from openceres.crawl.live.spool import Finding, Spool
from openceres.crawl.live.stand_ins import StandIns


class Outcomes:
    """`pages` are the names that count against the limit. `last_read` is a page that was served as it should be."""

    def __init__(self, job: Job, known: Mapping[str, Notes], sheets: SheetFetcher) -> None:
        self.pages: set[str] = set()
        self.last_read: str | None = None
        self.has_failures = False
        self._job = job
        self._sheets = sheets
        self._spools = Spool(), Spool()
        self.aliases = Aliases(known, self._spools[0])
        self._stand_ins = StandIns(known, self._spools[1])
        self._new_pages = 0
        self._events: list[PageEvent] = []
        self._doubts: defaultdict[str, list[str]] = defaultdict(list)
        for url, validators in job.already_read.items():
            self._count(url)
            self.aliases.record(Unchanged(url), Notes.of(validators))

    @property
    def room_for_new(self) -> int:
        """How many more new pages the limit allows if every known one stays."""
        return self._job.limit - len(self._job.known) - self._new_pages

    def report(self, event: PageEvent, notes: Notes | None = None) -> None:
        if isinstance(event, Captured | Unchanged):
            self._count(event.name)
            self.last_read = event.name
        self.has_failures |= isinstance(event, Failed)
        self.aliases.record(event, notes)
        self._events.append(self._job.credentials.redact_names(event))

    def refuse(self, url: str, reason: str) -> None:
        """The URL was not asked for, so a page that redirects to it keeps its facts."""
        self.aliases.record(Failed(url, reason))
        self.report(Skipped(url, reason))

    async def weigh(self, finding: Finding) -> None:
        if isinstance(finding.event, Captured):
            # Fetched now, since no request may start once the time is up.
            await self._sheets.fetch_for(finding.event.body, finding.event.name)
        if self._stand_ins.hold(finding):
            self._count(finding.event.name)
        else:
            self._unless_duplicate(finding)

    def doubt(self, url: str, reason: str) -> None:
        """The page may have more to show than was read."""
        self._doubts[reason].append(url)

    def notices(self) -> tuple[str, ...]:
        said = (
            f"Items may have been missed on {count(len(pages), 'page')}, such as {min(pages)}: {reason}."
            for reason, pages in sorted(self._doubts.items())
        )
        return tuple(self._job.credentials.redact(notice.encode()).decode() for notice in said)

    def take_events(self) -> list[PageEvent]:
        events, self._events = self._events, []
        return events

    def settle(self) -> Iterator[list[PageEvent]]:
        for held in self._stand_ins.settle():
            if isinstance(held, Failed):
                self.report(held)
            else:
                self._unless_duplicate(held)
            yield self.take_events()
        for finding in self.aliases.release_duplicates():
            if finding.event.name in self._job.known or len(self.pages) < self._job.limit:
                self._accept(finding)
                yield self.take_events()
        yield [*self.take_events(), *map(self._job.credentials.redact_names, self.aliases.settle())]

    def close(self) -> None:
        for spool in self._spools:
            spool.close()

    def _unless_duplicate(self, finding: Finding) -> None:
        if not (isinstance(finding.event, Captured) and self.aliases.hold(finding)):
            self._accept(finding)

    def _accept(self, finding: Finding) -> None:
        event = finding.event
        if isinstance(event, Captured):
            event = replace(event, style_sheets=self._sheets.for_page(event.body, event.name))
        self.report(event, finding.notes)

    def _count(self, url: str) -> None:
        self._new_pages += url not in self.pages and url not in self._job.known
        self.pages.add(url)
