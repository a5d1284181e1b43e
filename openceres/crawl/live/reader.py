"""Reading a response as a visitor would see it: as served or, where the facts need scripts, as rendered.

Pages that load the same scripts form a group. A few of each group are tried in the browser, and the outcome is kept in
the pages' notes, so a site that needs no browser starts none on later nights.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import lru_cache

from openceres.crawl import urls
from openceres.crawl.browser.script_gain import PLACEHOLDER, scripts_add_facts
from openceres.crawl.browser.tab import Rendered, Tab
from openceres.crawl.browser.tabs import Tabs
from openceres.crawl.events import Answer
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.cookies import Cookies
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import FetchError, Reply
from openceres.crawl.live.notes import Notes
from openceres.crawl.summary import PageSummary, short_hash, summarize
from openceres.crawl.triage import FEW_LABELS, Rejection, judge
from openceres.page.browser import NoBrowserError, RenderError
from openceres.page.decode import encoding_and_text
from openceres.page.document import parse_page
from openceres.page.tree import UnreadablePageError

_TRIALS_PER_GROUP = 2
_TRIALS_PER_CRAWL = 12
_MOSTLY = 0.9
_PAGER = "its page numbers are buttons, which the crawler does not turn"
_NOT_YET_TRIED = "it looks unfinished, and its scripts wait for a later crawl; `crawl.javascript: always` runs them now"
_REFUSED = "the site refused a request for the page's data; `login` in the site file can sign in"
_EMPTY_VALUE = re.compile(rb"<(dd|td)\b[^<>]{0,200}>\s*</\1>", re.IGNORECASE)
_EMPTY_SLOT = re.compile(rb""" id=["']?([A-Za-z_-]+)["']?(?: [^<>]{0,200})?>\s*</""")
_FILE_NAME = re.compile(r"[^/]*$")


@dataclass(frozen=True)
class ViewedPage:
    """`scripts` is the page's group, once that has been tried. `moves_to` is where a `meta` or a script sends it."""

    body: bytes
    charset: str | None
    summary: PageSummary
    moves_to: str | None
    scripts: str | None = None
    rendered: bool = False
    # It may need a browser and none could be had, so the next crawl must look again.
    provisional: bool = False
    moves_for_good: bool = False
    # Why the page may have more to show.
    doubt: str | None = None


class PageReader:
    def __init__(
        self, job: Job, policy: AddressPolicy, fetcher: Fetcher, cookies: Cookies, known: Mapping[str, Notes]
    ) -> None:
        self._job = job
        self._loop = asyncio.get_running_loop()
        self._mode = job.settings.javascript
        self._known = known
        self._fetcher = fetcher
        self._cookies = cookies
        self._tabs = Tabs(lambda: Tab(job, policy, self._robots_allow))
        self._in_trial = asyncio.Lock()
        self._trials: Counter[str] = Counter()
        self._no_browser: str | None = None
        self._needs_browser: dict[str, bool] = {}
        for notes in known.values():
            if notes.scripts:
                self._needs_browser[notes.scripts] = notes.rendered or self._needs_browser.get(notes.scripts, False)

    async def read(self, reply: Reply) -> ViewedPage:
        served = self._as_served(reply)
        if self._mode == "never" or served.moves_to or (self._mode == "auto" and not served.summary.scripts):
            return _untried(served)
        notes = self._known.get(reply.url)
        try:
            return await self._with_scripts_if_needed(reply, served, notes)
        except FetchError as error:
            # What the scripts gave on an earlier night must not retire because they did not run tonight.
            had_more = notes and notes.rendered and notes.digest != served.summary.digest
            if self._mode == "always" or had_more or _waits_for_scripts(served):
                raise
            return replace(served, provisional=True, doubt=f"it was read without its scripts, since {error}")

    async def _with_scripts_if_needed(self, reply: Reply, served: ViewedPage, notes: Notes | None) -> ViewedPage:
        group = _group(reply.url, served)
        if self._mode == "always" or (notes and notes.rendered and notes.scripts == group):
            return replace(await self._as_rendered(reply), scripts=group)
        if notes and notes.scripts == group and notes.digest == served.summary.digest:
            return replace(served, scripts=group)
        if group not in self._needs_browser and judge(served.summary) is not Rejection.UNAVAILABLE:
            async with self._in_trial:
                if group not in self._needs_browser:
                    return await self._try_in_browser(reply, served, group)
        if self._needs_browser.get(group):
            return replace(await self._as_rendered(reply), scripts=group)
        return replace(served, scripts=group)

    async def read_alike(self, reply: Reply, rendered: bool) -> PageSummary | None:
        """For comparison with a page that was, or was not, rendered."""
        try:
            return (await self._as_rendered(reply) if rendered else self._as_served(reply)).summary
        except UnreadablePageError:
            return None

    async def close(self) -> None:
        await self._tabs.close()

    def _robots_allow(self, url: str) -> Future[bool]:
        return asyncio.run_coroutine_threadsafe(self._fetcher.robots_allow(url), self._loop)

    def _as_served(self, reply: Reply) -> ViewedPage:
        body = self._job.credentials.redact(reply.body)
        charset = reply.charset
        summary = summarize(body, reply.url, charset)
        refreshes_to = self._job.normalize(summary.refreshes_to or "")
        moves = refreshes_to not in (None, reply.url) and summary.labels < FEW_LABELS
        return ViewedPage(
            body,
            charset,
            summary,
            refreshes_to if moves else None,
            moves_for_good=summary.refreshes_at_once,
            doubt=_PAGER if summary.controls.has_pager else None,
        )

    async def _as_rendered(self, reply: Reply) -> ViewedPage:
        return self._viewed(reply, await self._run(reply))

    async def _try_in_browser(self, reply: Reply, served: ViewedPage, group: str) -> ViewedPage:
        unfinished, blank, controls = _looks_unfinished(served), _is_blank(served.summary), served.summary.controls
        was_rendered = reply.url in self._known and self._known[reply.url].rendered
        promising = unfinished or controls.need_clicks
        if self._trials.total() >= _TRIALS_PER_CRAWL * (4 if promising else 1) and not was_rendered and not blank:
            waiting = replace(served, provisional=True, doubt=_NOT_YET_TRIED if unfinished else served.doubt)
            return _untried(waiting)
        self._trials[group] += 1
        try:
            page = await self._run(reply)
        except FetchError:
            if was_rendered or blank:
                raise
            return replace(_untried(served), provisional=unfinished or controls.has_more_button)
        if page.moves_to and blank:
            return replace(served, moves_to=page.moves_to)
        if self._gains_from(page, served):
            self._needs_browser[group] = True
            return replace(self._viewed(reply, page), scripts=group)
        if (trouble := page.trouble or page.doubt) and (was_rendered or blank):
            raise FetchError(trouble, transient=False)
        # A short list hides its button, which says nothing about the longer lists of its kind.
        if page.doubt or (controls.has_more_button and not page.clicked):
            return replace(served, doubt=page.doubt if promising else None, scripts=None if promising else group)
        if self._trials[group] >= _TRIALS_PER_GROUP * (2 if unfinished else 1):
            self._needs_browser.setdefault(group, False)
        return replace(served, scripts=group)

    def _gains_from(self, page: Rendered, served: ViewedPage) -> bool:
        if page.revealed or not set(self._job.normalize_all(page.links)) <= {
            *self._job.normalize_all(served.summary.links)
        }:
            return True
        as_rendered = parse_page(page.body, charset="utf-8")
        if _is_blank(served.summary) and any(field.text not in served.summary.lines for field in as_rendered.fields):
            return True
        return scripts_add_facts(parse_page(served.body, charset=served.charset), as_rendered)

    async def _run(self, reply: Reply) -> Rendered:
        if not self._no_browser:
            try:
                async with self._fetcher.pace_of(reply.url).turn_to_render():
                    page = await self._tabs.render(reply, self._cookies.current())
                self._cookies.receive(reply.url, page.cookies)
                return page
            except RenderError as error:
                raise FetchError(str(error), transient=False) from error
            except NoBrowserError as error:
                self._no_browser = f"its content needs JavaScript. {error}"
        raise FetchError(self._no_browser, transient=False)

    def _viewed(self, reply: Reply, page: Rendered) -> ViewedPage:
        url, body, before = reply.url, self._job.credentials.redact(page.body), self._known.get(reply.url)
        encoding, _ = encoding_and_text(reply.body, reply.charset)
        summary = summarize(body, url, "utf-8", encoding)
        # Half a page would retire the other half's facts.
        if page.trouble and (before or (summary.labels < FEW_LABELS and not page.clicked)):
            raise FetchError(page.trouble, transient=False)
        has_shrunk = before and summary.size < _MOSTLY * before.size
        if page.doubt and (_is_blank(summary) or has_shrunk):
            raise FetchError(page.doubt, transient=False)
        # Many pages ask who the visitor is, and are whole without an answer.
        if page.was_refused and (has_shrunk or _is_only_a_message(summary)):
            raise FetchError(_REFUSED, transient=False, answer=Answer(body, "utf-8"))
        moves_to = page.moves_to if summary.labels < FEW_LABELS else None
        summary = replace(summary, links=[*summary.links, *page.links])
        doubt = page.doubt or page.trouble or (_PAGER if summary.controls.has_pager else None)
        return ViewedPage(body, "utf-8", summary, moves_to, rendered=True, doubt=doubt)


def _untried(served: ViewedPage) -> ViewedPage:
    if served.summary.controls.need_clicks:
        return replace(served, doubt="it has buttons or rows that may lead further, and no browser tried them")
    return served


def _group(url: str, served: ViewedPage) -> str:
    """Bundles are renamed at every release, so only their folders count. Empty elements wait for a script."""
    folders = sorted(set(map(_folder_of, served.summary.scripts)))
    place = urls.origin(url) + urls.mask_digits(urls.path_of(urls.section(url)))
    slots = sorted(set(_EMPTY_SLOT.findall(served.body)))
    controls = served.summary.controls
    clicks = controls.need_clicks and (controls.has_more_button, controls.has_row_handlers)
    return short_hash(repr((place, folders, slots, _is_blank(served.summary), _looks_unfinished(served), clicks)))


@lru_cache(maxsize=1024)
def _folder_of(script: str) -> str:
    return urls.mask_digits(_FILE_NAME.sub("", script.partition("?")[0]))


def _is_blank(summary: PageSummary) -> bool:
    return (
        len(summary.prose) <= 3
        and sum(map(len, summary.prose)) < 100
        and not summary.labels
        and len(summary.links) < 10
    )


def _is_only_a_message(summary: PageSummary) -> bool:
    has_values = summary.labels or summary.cards or summary.shows_a_price
    return len(summary.prose) <= 4 and not has_values and judge(summary) is not Rejection.INDEX


def _waits_for_scripts(served: ViewedPage) -> bool:
    """Whether the page as served is plainly a frame. One that is merely short, such as a small index, is not."""
    summary = served.summary
    is_frame = _is_blank(summary) and (not summary.lines or _EMPTY_SLOT.search(served.body) is not None)
    return is_frame or any(map(PLACEHOLDER.fullmatch, summary.prose))


def _looks_unfinished(served: ViewedPage) -> bool:
    prose = served.summary.prose
    return _is_blank(served.summary) or any(map(PLACEHOLDER.fullmatch, prose)) or bool(_EMPTY_VALUE.search(served.body))
