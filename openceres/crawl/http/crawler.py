"""A live crawl from its start to `Finished`."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from openceres.crawl import content, urls
from openceres.crawl.events import Captured, CrawlEvent, Failed, Finished, PageEvent, Skipped, Unchanged
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.aliases import Aliases
from openceres.crawl.http.fetcher import MAX_REDIRECTS, Download, Fetcher, FetchError, ForbiddenError, Reply
from openceres.crawl.http.frontier import Frontier, Visit
from openceres.crawl.http.job import Job
from openceres.crawl.http.links import Links
from openceres.crawl.http.notes import Notes, conditions_for
from openceres.crawl.http.reader import PageReader, ViewedPage
from openceres.crawl.http.resources import MissingPages, SheetFetcher
from openceres.crawl.scope import Patterns
from openceres.crawl.triage import Rejection, judge, no_page
from openceres.crawl.url_lists import MAX_LIST_BYTES, is_sitemap, read_url_list
from openceres.errors import OpenCeresError
from openceres.page.document import MAX_PAGE_BYTES, UnreadablePageError

_VISITS_AT_ONCE = 16
# Pages that are only passed through count for less against the limit, but they count.
_VISITS_PER_PAGE = 10
_SPARE_VISITS = 1000


class Crawler:
    def __init__(self, job: Job, download: Download, emit: Callable[[CrawlEvent], None]) -> None:
        policy = AddressPolicy(job.starts, [*job.settings.hosts, *job.settings.allow_hosts])
        self._job = job
        self._emit = emit
        self._notes = {url: Notes.of(validators) for url, validators in job.known.items() if urls.origin(url)}
        self._patterns = Patterns(job.settings)
        self._fetcher = Fetcher(job, policy, download)
        self._frontier = Frontier(job, self._report)
        self._reader = PageReader(job, policy, self._notes)
        self._sheets = SheetFetcher(self._fetcher, job.credentials.redact)
        self._missing = MissingPages(self._fetcher, self._reader.read_alike)
        self._aliases = Aliases(self._notes)
        self._links = Links(job, self._frontier, following=bool(job.settings.follow_links))
        self._start: Visit | None = None
        self._stored = self._answered = 0
        self._outages: Counter[str] = Counter()

    async def run(self) -> None:
        try:
            await self._begin()
            await self._visit_all()
        finally:
            await self._reader.close()
        for event in self._aliases.settle(lambda: self._stored < self._job.limit):
            self._report(await self._with_sheets(event) if isinstance(event, Captured) else event)
        if self._outages and not self._answered:
            raise OpenCeresError(
                f"{urls.origin(self._job.starts[0])} could not be reached: {self._outages.most_common(1)[0][0]}. "
                "Nothing was changed. Check the address, or run again later."
            )
        self._emit(Finished(exhaustive=False, cut_short=self._frontier.cut_short))

    async def _begin(self) -> None:
        """The start goes alone, since it tells where the site really is and whether it is a sitemap."""
        start = self._job.starts[0]
        if not self._job.listed:
            self._frontier.claim(start)
            self._start = Visit(False, 0, 0, start)
            self._follow_by_default(not _may_be_sitemap(start))
            await self._visit(self._start)
        for url, notes in self._notes.items():
            self._frontier.add_listed([url], notes.depth if notes else 1)
        self._frontier.add_listed(self._job.starts)
        if self._links.following and self._answered and start == urls.origin(start) + "/":
            sitemaps = self._job.normalize_all((await self._fetcher.robots(start)).sitemaps)
            self._frontier.add_listed((url for url in sitemaps if url in self._frontier.hosts), 1)

    async def _visit_all(self) -> None:
        limit, running = self._job.limit, set[asyncio.Task[None]]()
        visits_left = limit * _VISITS_PER_PAGE + _SPARE_VISITS
        while True:
            while self._frontier and visits_left and len(running) < min(_VISITS_AT_ONCE, limit - self._stored):
                visit = self._frontier.pop()
                if reason := self._reason_to_pass(visit):
                    self._report(Skipped(visit.url, reason))
                else:
                    running.add(asyncio.create_task(self._visit(visit)))
                    visits_left -= 1
            if not running:
                break
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        if self._frontier:
            self._frontier.cut_short = f"stopped at the limit of {limit:,} pages"

    def _reason_to_pass(self, visit: Visit) -> str | None:
        if self._links.traps.stops(visit.url, visit.parent):
            return "part of an endless calendar or facet (crawl.max_repeats)"
        if self._frontier.is_dead_end(visit):
            return "every page tried in its folder was missing"
        return None if self._links.following or _may_be_sitemap(visit.url) else self._patterns.refusal(visit.url)

    async def _visit(self, visit: Visit) -> None:
        url, chain = visit.url, [visit.url]
        try:
            while target := await self._fetch_and_read(url, visit):
                if len(chain) > MAX_REDIRECTS:
                    raise FetchError("too many redirects", transient=False)
                if visit is self._start:
                    self._frontier.hosts.add(target)
                if reason := self._frontier.refusal(target):
                    raise ForbiddenError(f"redirects out of scope: {reason}")
                # A site may send us away for a cookie and then back, or to another spelling of the same URL.
                again = urls.identity(target) in map(urls.identity, chain)
                self._aliases.redirect(url, target)
                if not again and not self._frontier.claim(target):
                    return
                url = target
                chain.append(url)
                self._aliases.forget_redirect(url)
        except ForbiddenError as refusal:
            self._aliases.record(Failed(url, str(refusal)))
            self._report(Skipped(url, str(refusal)))
        except (FetchError, UnreadablePageError, content.TooLargeError, OSError) as error:
            if isinstance(error, FetchError) and error.transient:
                self._outages[str(error)] += 1
            self._report(Failed(url, str(error)))
        except Exception as error:  # One odd page never fails its site. The message might quote a secret.
            self._report(Failed(url, f"could not be read ({type(error).__name__})"))

    async def _fetch_and_read(self, url: str, visit: Visit) -> str | None:
        """Returns where the URL redirects to, if it does."""
        notes = self._notes.get(url)
        conditions = (
            conditions_for(self._job.known[url]) if notes and notes.can_answer_for_page(self._job.setup) else {}
        )
        limit = MAX_LIST_BYTES if _may_be_sitemap(url) else MAX_PAGE_BYTES
        reply = await self._fetcher.get(url, conditions, limit)
        if reply.location:
            return self._target(reply.location)
        if reply.status >= 500 or reply.status == 429:
            raise FetchError(f"HTTP {reply.status}")
        self._answered += 1
        self._frontier.record(url, found=reply.status not in (404, 410))
        if reply.status == 304 and notes and conditions:
            if visit is self._start:
                self._follow_by_default(True)
            self._links.replay(url, visit, notes)
            self._report(self._unchanged(url), notes.digest)
        elif reply.status in (404, 410):
            self._report(no_page(url, f"HTTP {reply.status}", url in self._notes))
        elif reply.status not in (200, 203):
            raise FetchError(f"HTTP {reply.status}", transient=False)
        else:
            return await self._read(replace(reply, body=content.gunzip(reply.body, limit)), visit)
        return None

    async def _read(self, reply: Reply, visit: Visit) -> str | None:
        url, content_type = reply.url, reply.headers.get("content-type", "")
        is_page = content.is_page(content_type, reply.body)
        plain_list = (
            not is_page and (visit is self._start or _may_be_sitemap(url)) and reply.body.find(b"://", 0, 4096) > 0
        )
        is_list = is_sitemap(reply.body) or plain_list
        if visit is self._start:
            self._follow_by_default(not is_list)
        if is_list:
            if not (listed := self._job.normalize_all(read_url_list(reply.body).urls, keep_route=True)):
                raise FetchError("the sitemap lists no URL", transient=False)
            self._frontier.add_listed(listed, visit.depth)
        elif not reply.body.strip():
            raise FetchError("the response is empty", transient=False)
        elif not is_page:
            self._report((Failed if url in self._notes else Skipped)(url, content.NOT_A_PAGE))
        else:
            reading = await self._reader.read(reply)
            if reading.moves_to and (target := self._target(reading.moves_to)) != url:
                return target
            await self._take_page(reply, reading, visit)
        return None

    async def _take_page(self, reply: Reply, reading: ViewedPage, visit: Visit) -> None:
        url, outline = reply.url, reading.outline
        verdict = judge(outline)
        if verdict is None and visit is not self._start and await self._missing.matches(url, outline, reading.rendered):
            verdict = Rejection.NOT_FOUND
        links = (
            self._links.follow(url, visit, reading, self._notes.get(url)) if verdict in (None, Rejection.INDEX) else ()
        )
        if verdict:
            self._report(verdict.event(url, url in self._notes))
        elif reason := self._patterns.refusal(url):
            self._report(Skipped(url, reason))
        else:
            setup, repeat = "" if reading.provisional else self._job.setup, self._links.traps.is_repeat(url)
            notes = Notes(setup, visit.depth, outline.digest, links, repeat, reading.scripts, reading.rendered)
            page = Captured(url, reading.body, url, reading.charset, notes.with_validators(reply.headers))
            canonical = self._job.normalize(outline.canonical or "") if "#" not in url else None
            canonical = canonical if canonical and canonical in self._frontier.hosts else None
            if not self._aliases.hold(page, outline, canonical):
                self._report(await self._with_sheets(page), outline.digest)

    def _follow_by_default(self, following: bool) -> None:
        if self._job.settings.follow_links is None:
            self._links.following = following

    def _unchanged(self, url: str) -> Unchanged | Skipped:
        return Skipped(url, reason) if (reason := self._patterns.refusal(url)) else Unchanged(url)

    async def _with_sheets(self, page: Captured) -> Captured:
        return replace(page, style_sheets=await self._sheets.for_page(page.body, page.name))

    def _target(self, location: str) -> str:
        if not (target := self._job.normalize(location)):
            raise ForbiddenError("redirects to something that is not a web address")
        return target

    def _report(self, event: PageEvent, digest: str = "") -> None:
        self._stored += isinstance(event, Captured | Unchanged)
        self._aliases.record(event, digest)
        self._emit(self._job.credentials.redact_name(event))


def _may_be_sitemap(url: str) -> bool:
    return "sitemap" in url.lower() or content.suffix_of(urls.path_of(url)) == ".xml"
