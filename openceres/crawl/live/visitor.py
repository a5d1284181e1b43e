"""One visit: from a URL, along its redirects, to what the answer means."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from openceres.crawl import content, urls
from openceres.crawl.events import Answer, Captured, Failed, Gone, Skipped, Unchanged
from openceres.crawl.http.cookies import Cookies
from openceres.crawl.http.fetcher import MAX_REDIRECTS, Fetcher
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import FetchError, ForbiddenError, OutOfTimeError, Reply
from openceres.crawl.live.detours import Detours
from openceres.crawl.live.frontier import Visit
from openceres.crawl.live.links import Links, Remembered
from openceres.crawl.live.login import SIGNED_OUT, Login, access_of
from openceres.crawl.live.missing import MissingPages
from openceres.crawl.live.notes import Notes, conditions_for
from openceres.crawl.live.outcomes import Outcomes
from openceres.crawl.live.pagination import is_later_page
from openceres.crawl.live.reader import PageReader, ViewedPage
from openceres.crawl.live.side_pages import SIDE_PAGE
from openceres.crawl.live.spool import Finding
from openceres.crawl.live.switches import SWITCH, Switches
from openceres.crawl.scope import Hosts, Patterns
from openceres.crawl.triage import STAND_IN, Rejection, judge, no_page
from openceres.crawl.url_lists import MAX_LIST_BYTES, is_sitemap, may_be_sitemap, read_url_list
from openceres.page.document import MAX_PAGE_BYTES
from openceres.page.tree import UnreadablePageError


@dataclass(frozen=True, slots=True)
class _Redirect:
    target: str
    temporary: bool


class Visitor:
    """`answered` says that the site is up. `outages` counts the reasons of the failures that may pass."""

    def __init__(
        self,
        job: Job,
        known: Mapping[str, Notes],
        fetcher: Fetcher,
        cookies: Cookies,
        reader: PageReader,
        links: Links,
        outcomes: Outcomes,
    ) -> None:
        self.answered = False
        self.outages: Counter[str] = Counter()
        self.detours = Detours(links.frontier)
        self._job = job
        self._known = known
        self._fetcher = fetcher
        self._cookies = cookies
        self._reader = reader
        self._links = links
        self._frontier = links.frontier
        self._outcomes = outcomes
        self._missing = MissingPages(fetcher, reader.read_alike)
        self._login = Login(fetcher, reader.read_alike)
        self._switches = Switches(fetcher, cookies, links.frontier.refusal)
        self._patterns = Patterns(job.settings)
        self._start: Visit | None = None
        self._home: str | None = None

    async def visit_start(self, start: Visit) -> str | None:
        """Returns the origin on which the site is, if the start could be read."""
        self._start = start
        await self.visit(start)
        return self._home

    async def visit(self, visit: Visit) -> None:
        with self._cookies.visit(keeps_all=visit is self._start):
            await self._visit(visit)

    async def _visit(self, visit: Visit) -> None:
        url, chain = visit.url, [visit.url]
        try:
            if visit.parent and await self._is_switch(visit, visit.parent):
                return
            while redirect := await self._fetch_and_read(url, visit):
                if len(chain) > MAX_REDIRECTS:
                    raise FetchError("too many redirects", transient=False)
                if not (target := await self._next_in_chain(redirect, chain, visit)):
                    return
                url = target
                chain.append(url)
                self._outcomes.aliases.forget_redirect(url)
        except OutOfTimeError:
            self._frontier.postpone(visit)
        except ForbiddenError as refusal:
            self._outcomes.refuse(url, str(refusal))
        except (FetchError, UnreadablePageError, content.TooLargeError, OSError) as error:
            if isinstance(error, FetchError) and error.transient:
                self.outages[str(error)] += 1
            self._outcomes.report(Failed(url, str(error), error.answer if isinstance(error, FetchError) else None))
        except Exception as error:  # One odd page never fails its site. The message might quote a secret.
            if error is self._fetcher.failure:
                raise
            self._outcomes.report(Failed(url, f"could not be read ({type(error).__name__})"))

    async def _is_switch(self, visit: Visit, parent: str) -> bool:
        is_switch, leads_to = await self._switches.judge(visit.url, parent, visit.names_setting)
        if is_switch:
            self._outcomes.report(Skipped(visit.url, SWITCH))
            self._frontier.add_links(self._job.normalize_all(filter(None, [leads_to])), parent, visit)
        return is_switch

    async def _next_in_chain(self, redirect: _Redirect, chain: list[str], visit: Visit) -> str | None:
        """Where this visit goes on, unless the target has a visit of its own or the page is gone."""
        url, target, temporary = chain[-1], redirect.target, redirect.temporary
        if visit is self._start and (not temporary or self._may_be_home(target)):
            self._frontier.hosts.add(target)
        if reason := self._frontier.refusal(target, visit.foreign_sitemap):
            raise ForbiddenError(f"redirects out of scope: {reason}")
        # A site may send us away for a cookie and then back, or to another spelling of the same URL.
        again = urls.identity(target) in map(urls.identity, chain)
        if again:
            self._cookies.keep_those_of_visit()
        elif temporary and url in self._known:
            reply = await self._fetcher.get_resource(target, refusal=self._frontier.refusal)
            if reply.url == url:
                self._cookies.keep_those_of_visit()
                return url
            if not await self._is_same_page_elsewhere(url, reply, visit):
                return None
        self._outcomes.aliases.redirect(url, target, temporary and not again)
        return target if again or self._frontier.claim(target) else None

    def _may_be_home(self, target: str) -> bool:
        """A site that has been read before does not move to a waiting room on another host."""
        own = [url for url, notes in self._known.items() if notes.entry in (None, self._job.starts[0])]
        return not own or any(map(Hosts([target]).__contains__, own))

    async def _is_same_page_elsewhere(self, url: str, reply: Reply, visit: Visit) -> bool:
        """Judges where a known page's temporary redirect ends. If the page is not there, its fate is reported."""
        self.answered = True
        before = self._known[url]
        summary = await self._reader.read_alike(reply, before.rendered) if reply.status == 200 else None
        if summary and before.is_same_page(Notes.of_text(summary, reply.url)):
            return True
        await self._require_login()
        rejection = judge(summary) if summary else Rejection.UNAVAILABLE
        if reply.status in (404, 410) or rejection is Rejection.NOT_FOUND:
            self._outcomes.report(Gone(url, "redirects to a page that was not found"))
            return False
        if visit is self._start and self._links.following:
            self._frontier.add_links([reply.url], url, visit)
        is_ordinary = summary and summary.links and rejection in (None, Rejection.INDEX)
        self.detours.add(url, reply.url if is_ordinary else None, self._answer(reply))
        return False

    async def _require_login(self) -> None:
        """Before a known page is taken for gone, since many sites hide from a guest that a page exists."""
        if await self._login.has_ended():
            raise FetchError(SIGNED_OUT, transient=False)

    async def _fetch_and_read(self, url: str, visit: Visit) -> _Redirect | None:
        if url in self._job.already_read:
            self._replay(url, visit, Notes.of(self._job.already_read[url]))
            return None
        notes = self._known.get(url)
        is_current = notes and notes.can_answer_for_page(self._job.setup, visit.entry)
        conditions = conditions_for(self._job.known[url]) if is_current else {}
        limit = MAX_LIST_BYTES if visit.foreign_sitemap or may_be_sitemap(url) else MAX_PAGE_BYTES
        reply = await self._fetcher.get(url, conditions, limit)
        if reply.location:
            return _Redirect(self._target(reply.location), temporary=reply.status not in (301, 308))
        if reply.is_outage:
            raise FetchError(f"HTTP {reply.status}", answer=self._answer(reply))
        self.answered = True
        self._frontier.record(url, found=reply.status not in (404, 410))
        if reply.status == 304 and notes and conditions:
            self._replay(url, visit, notes)
            self._login.note(url, notes.access if self._job.credentials.logs_in else None, notes.rendered)
            reason = self._patterns.refusal(url)
            self._outcomes.report(Skipped(url, reason) if reason else Unchanged(url), notes)
        elif reply.status in (404, 410):
            if notes:
                await self._require_login()
            self._outcomes.report(no_page(url, f"HTTP {reply.status}", url in self._known, self._answer(reply)))
        elif reply.status not in (200, 203):
            raise FetchError(f"HTTP {reply.status}", transient=False, answer=self._answer(reply))
        else:
            return await self._read(replace(reply, body=content.gunzip(reply.body, limit)), visit)
        return None

    def _replay(self, url: str, visit: Visit, notes: Notes) -> None:
        if visit is self._start:
            self._links.follow_by_default(True)
            self._home = urls.origin(url)
        self._links.replay(url, visit, notes)

    async def _read(self, reply: Reply, visit: Visit) -> _Redirect | None:
        url, is_start = reply.url, visit is self._start
        is_page = content.is_page(reply.headers.get("content-type", ""), reply.body)
        may_be_list = not is_page and (is_start or visit.foreign_sitemap or may_be_sitemap(url))
        is_list = is_sitemap(reply.body) or (may_be_list and reply.body.find(b"://", 0, 4096) > 0)
        if is_start:
            self._links.follow_by_default(not is_list)
        if is_list:
            # A page may link to the feed of an empty blog.
            if not self._links.add_listed(read_url_list(reply.body).urls, visit) and not self._is_extra(visit):
                raise FetchError("the sitemap lists no URL", transient=False)
            self._home = urls.origin(url) if is_start else self._home
        elif visit.foreign_sitemap:
            raise FetchError("not a sitemap", transient=False)
        elif not reply.body.strip():
            raise FetchError("the response is empty", transient=False)
        elif not is_page:
            self._outcomes.report((Failed if url in self._known else Skipped)(url, content.NOT_A_PAGE))
        elif not reply.is_framed and content.breaks_off(reply.body, url in self._known and self._known[url].closed):
            raise FetchError("the response broke off", transient=False)
        else:
            viewed = await self._reader.read(reply)
            if viewed.moves_to and (target := self._target(viewed.moves_to)) != url:
                return _Redirect(target, temporary=not viewed.moves_for_good)
            await self._take_page(reply, viewed, visit)
        return None

    async def _take_page(self, reply: Reply, viewed: ViewedPage, visit: Visit) -> None:
        url, summary, before = reply.url, viewed.summary, self._known.get(reply.url)
        answer = Answer(viewed.body, viewed.charset)
        access = access_of(summary) if self._job.credentials.logs_in else None
        if access is not None and await self._login.is_lost_on(access, before.access if before else None):
            raise FetchError(SIGNED_OUT, transient=False, answer=answer)
        rejection = judge(summary) or await self._rejection_as_missing(url, viewed, visit)
        remembered = Remembered()
        if rejection in (None, Rejection.INDEX):
            self._login.note(url, access, viewed.rendered)
            remembered = self._links.follow(url, visit, viewed, before)
            self._home = urls.origin(url) if visit is self._start else self._home
            if viewed.doubt:
                self._outcomes.doubt(url, viewed.doubt)
        notes = Notes.of_text(summary, url)
        if before and rejection is Rejection.INDEX:
            await self._outcomes.weigh(Finding(Gone(url, rejection.value, answer), notes))
        elif rejection:
            self._outcomes.report(rejection.event(url, url in self._known, answer))
        elif reason := (SIDE_PAGE if visit.side_kind and url == visit.url else self._patterns.refusal(url)):
            self._outcomes.report(Skipped(url, reason))
        else:
            notes = replace(
                notes,
                setup="" if viewed.provisional else self._job.setup,
                depth=visit.depth,
                links=remembered.links,
                settings=remembered.settings,
                access=access,
                repeat=self._links.traps.is_repeat(url),
                scripts=viewed.scripts,
                rendered=viewed.rendered,
                entry=visit.entry,
                closed=content.has_end_tags(reply.body),
            )
            page = Captured(url, viewed.body, url, viewed.charset, notes.with_validators(reply.headers))
            canonical = self._job.normalize(summary.canonical or "") if "#" not in url else None
            canonical = canonical if canonical and canonical in self._frontier.hosts else None
            continues = bool(canonical and is_later_page(url, canonical, summary))
            await self._outcomes.weigh(Finding(page, notes, canonical, continues))

    async def _rejection_as_missing(self, url: str, viewed: ViewedPage, visit: Visit) -> Rejection | None:
        if visit is self._start or not await self._missing.matches(url, viewed.summary, viewed.rendered):
            return None
        if url in self._known:
            other_page = self._outcomes.last_read or next(
                (name for name in reversed([*self._known]) if name != url), None
            )
            if not await self._missing.is_only_for_missing(url, viewed.rendered, other_page):
                raise FetchError(STAND_IN, transient=False, answer=Answer(viewed.body, viewed.charset))
        return Rejection.NOT_FOUND

    def _is_extra(self, visit: Visit) -> bool:
        return visit is not self._start and bool(self._links.following) and not may_be_sitemap(visit.url)

    def _answer(self, reply: Reply) -> Answer:
        return Answer(self._job.credentials.redact(reply.body), reply.charset)

    def _target(self, location: str) -> str:
        if not (target := self._job.normalize(location)):
            raise ForbiddenError("redirects to something that is not a web address")
        return target
