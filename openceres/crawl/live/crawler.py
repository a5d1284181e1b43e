"""A live crawl from its start to `Finished`: what is visited when."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from openceres.crawl import urls
from openceres.crawl.events import CrawlEvent, Finished, OutOfScope, Skipped
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.client import Client
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import FetchError, OutOfTimeError
from openceres.crawl.live import source_changes
from openceres.crawl.live.frontier import Frontier, Visit
from openceres.crawl.live.links import Links
from openceres.crawl.live.notes import Notes
from openceres.crawl.live.outcomes import Outcomes
from openceres.crawl.live.reader import PageReader
from openceres.crawl.live.session import MemberFetcher
from openceres.crawl.live.sheets import SheetFetcher
from openceres.crawl.live.side_pages import SIDE_PAGE
from openceres.crawl.live.visitor import Visitor
from openceres.crawl.scope import OTHER_HOST, Patterns
from openceres.crawl.url_lists import MAX_LIST_BYTES, is_sitemap, may_be_sitemap, read_url_list
from openceres.errors import OpenCeresError

_VISITS_AT_ONCE = 16
# Pages that are only passed through count for less against the limit, but they count.
_VISITS_PER_PAGE = 10
_SPARE_VISITS = 1000


class Crawler:
    def __init__(self, job: Job, hand_over: Callable[[Sequence[CrawlEvent]], Awaitable[None]]) -> None:
        form = job.credentials.form
        policy = AddressPolicy(
            job.starts, [*job.settings.hosts, *job.settings.allow_hosts], login=form.url if form else None
        )
        self._job = job
        self._hand_over = hand_over
        self._known = {url: Notes.of(validators) for url, validators in job.known.items() if urls.origin(url)}
        self._patterns = Patterns(job.settings)
        self._client = Client(job)
        self._member = MemberFetcher(job, policy, self._client, form) if form else None
        self._fetcher = self._member or Fetcher(job, policy, self._client.request)
        self._reader = PageReader(job, policy, self._fetcher, self._client.cookies, self._known)
        self._outcomes = Outcomes(job, self._known, SheetFetcher(self._fetcher, job.credentials.redact))
        self._frontier = Frontier(job, self._outcomes.report)
        self._links = Links(job, self._frontier)
        self._visitor = Visitor(
            job, self._known, self._fetcher, self._client.cookies, self._reader, self._links, self._outcomes
        )

    async def run(self) -> None:
        try:
            if self._member:
                await self._member.sign_in()
            if self._job.listed:
                self._begin_with_list()
            else:
                await self._begin_at_start()
            self._add_earlier_work()
            pending = await self._visit_all()
            is_complete = not (self._frontier.cut_short or self._outcomes.has_failures)
            for event in self._visitor.detours.settle(len(self._outcomes.pages), is_complete):
                self._outcomes.report(event)
            for events in self._outcomes.settle():
                await self._hand_over(events)
        finally:
            self._outcomes.close()
            await self._reader.close()
            await self._client.close()
        if self._visitor.outages and not self._visitor.answered and not self._job.already_read:
            raise OpenCeresError(_explain_outage(self._job.starts[0], self._visitor.outages.most_common(1)[0][0]))
        await self._hand_over([Finished(False, self._frontier.cut_short, pending, self._outcomes.notices())])

    def _begin_with_list(self) -> None:
        job = self._job
        self._relocate(source_changes.moves_within_list(job.known, job.starts, job.settings))
        self._frontier.note_links(job.starts)
        for url in job.starts:
            self._frontier.add(Visit(url, url))

    async def _begin_at_start(self) -> None:
        """The start goes alone, since it tells where the site really is and whether it is a sitemap."""
        start = Visit(self._job.starts[0], self._job.starts[0])
        self._frontier.claim(start.url)
        self._frontier.note_links([start.url])
        self._links.follow_by_default(not may_be_sitemap(start.url))
        if home := await self._visitor.visit_start(start):
            moves, dropped = source_changes.moves_to_home(self._job, self._known, self._frontier.hosts, home)
            self._relocate({url: twin for url, twin in moves.items() if url != start.url})
            for url in dropped:
                self._frontier.claim(url)
                self._outcomes.report(OutOfScope(url, OTHER_HOST))
        if self._links.following and (home or self._visitor.answered) and urls.place(start.url) == "/":
            with suppress(FetchError, OutOfTimeError):
                self._links.add_sitemaps((await self._fetcher.robots(home or start.url)).sitemaps, start)
                await self._try_usual_sitemap(
                    replace(start, url=f"{home or urls.origin(start.url)}/sitemap.xml", depth=1)
                )

    async def _try_usual_sitemap(self, sitemap: Visit) -> None:
        """Nothing promised that it is there, so its absence is not reported."""
        if not self._frontier.refusal(sitemap.url) and self._frontier.claim(sitemap.url):
            reply = await self._fetcher.get_resource(sitemap.url, MAX_LIST_BYTES)
            if reply.status == 200 and is_sitemap(reply.body):
                self._links.add_listed(read_url_list(reply.body).urls, sitemap)

    def _relocate(self, moves: dict[str, str]) -> None:
        """The old addresses are not the site's any more, so they are not asked. They count as redirecting."""
        self._frontier.relocate(moves)
        for url, twin in moves.items():
            self._outcomes.aliases.redirect(url, twin)
            self._frontier.add(Visit(twin, twin if self._job.listed else self._job.starts[0], self._known[url].depth))
            self._frontier.claim(url)

    def _add_earlier_work(self) -> None:
        job = self._job
        unlisted = set(source_changes.unlisted(job.known, job.starts, job.settings) if job.listed else ())
        earlier = self._known | {url: Notes.of(validators) for url, validators in job.already_read.items()}
        for url, notes in earlier.items():
            if url not in unlisted:
                self._frontier.add(Visit(url, notes.entry if job.listed else job.starts[0], notes.depth))
        # Where links are not followed, the list or sitemap names again whatever still belongs to it.
        if self._links.following:
            entries = {urls.origin(url): url for url in reversed(job.starts)}
            for url, depth in job.pending.items():
                self._frontier.add(Visit(url, entries.get(urls.origin(url), job.starts[0]), depth))

    async def _visit_all(self) -> dict[str, int]:
        """Returns the new URLs for which there was no time."""
        limit, frontier, outcomes, running = self._job.limit, self._frontier, self._outcomes, set[asyncio.Task[None]]()
        visits_left = limit * _VISITS_PER_PAGE + _SPARE_VISITS
        # A visit that waits for its turn has taken the place of a better one that is found meanwhile.
        most = min(_VISITS_AT_ONCE, max(limit // _VISITS_AT_ONCE, self._job.settings.concurrency or 2))
        while True:
            at_once = 0 if self._job.is_out_of_time() else min(most, limit - len(outcomes.pages))
            while frontier and visits_left and len(running) < at_once:
                visit = frontier.pop(outcomes.room_for_new > len(running))
                if reason := self._reason_to_pass(visit):
                    outcomes.report(Skipped(visit.url, reason))
                else:
                    running.add(asyncio.create_task(self._visitor.visit(visit)))
                    visits_left -= 1
            await self._hand_over(outcomes.take_events())
            if not running:
                break
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        if frontier and (not visits_left or len(outcomes.pages) >= limit):
            frontier.cut_short = f"stopped at the limit of {limit:,} pages"
            return {}
        return frontier.run_out_of_time()

    def _reason_to_pass(self, visit: Visit) -> str | None:
        if visit.url in self._job.already_read:
            return None
        if self._links.traps.stops(visit.url, visit.parent):
            return "part of an endless calendar or facet (crawl.max_repeats)"
        if self._frontier.is_idle_side_page(visit):
            return SIDE_PAGE
        if self._frontier.is_dead_end(visit):
            return "every page tried in its folder was missing"
        may_lead_on = self._links.following or visit.foreign_sitemap or may_be_sitemap(visit.url)
        return None if may_lead_on else self._patterns.refusal(visit.url)


def _explain_outage(start: str, reason: str) -> str:
    site = urls.origin(start)
    if "HTTP 503" in reason:
        return f"{site} is down for now, as for maintenance: {reason}. Nothing was changed. Run again later."
    return f"{site} could not be reached: {reason}. Nothing was changed. Check the address, or run again later."
