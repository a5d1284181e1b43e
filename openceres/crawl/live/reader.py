"""Reading a response as a visitor would see it: as served or, where the facts need scripts, as rendered.

Pages that load the same scripts form a group. A few of each group are tried in the browser, and the outcome is kept in
the pages' notes, so a site that needs no browser starts none on later nights.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from openceres.crawl import content, urls
from openceres.crawl.browser.script_gain import PLACEHOLDER, scripts_add_facts
from openceres.crawl.browser.tab import Rendered, Tab
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import FetchError, OutOfTimeError, Reply
from openceres.crawl.live.notes import Notes
from openceres.crawl.summary import PageSummary, short_hash, summarize
from openceres.crawl.triage import FEW_LABELS, Rejection, judge
from openceres.page.browser import NoBrowserError, RenderError
from openceres.page.document import UnreadablePageError, parse_page

_TRIALS_PER_GROUP = 2
_TRIALS_PER_CRAWL = 12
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
    def __init__(self, job: Job, policy: AddressPolicy, fetcher: Fetcher, known: Mapping[str, Notes]) -> None:
        self._job = job
        self._mode = job.settings.javascript
        self._known = known
        self._tab = Tab(job, policy)
        self._in_browser = asyncio.Lock()
        self._trials: Counter[str] = Counter()
        self._no_browser: str | None = None
        self._needs_browser: dict[str, bool] = {}
        for notes in known.values():
            if notes.scripts:
                self._needs_browser[notes.scripts] = notes.rendered or self._needs_browser.get(notes.scripts, False)

    async def read(self, reply: Reply) -> ViewedPage:
        served = self._as_served(reply)
        if self._mode == "never" or served.moves_to or (self._mode == "auto" and not served.summary.scripts):
            return served
        group = _group(reply.url, served)
        notes = self._known.get(reply.url)
        if self._mode == "always" or (notes and notes.rendered and notes.scripts == group):
            return replace(await self._as_rendered(reply), scripts=group)
        if notes and notes.scripts == group and notes.digest == served.summary.digest:
            return replace(served, scripts=group)
        if group not in self._needs_browser and judge(served.summary) is not Rejection.UNAVAILABLE:
            async with self._in_browser:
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
        await asyncio.to_thread(self._tab.close)

    def _as_served(self, reply: Reply) -> ViewedPage:
        body = self._job.credentials.redact(reply.body)
        charset = content.charset_of(reply.headers.get("content-type", ""))
        summary = summarize(body, reply.url, charset)
        refreshes_to = self._job.normalize(summary.refreshes_to or "")
        moves = refreshes_to not in (None, reply.url) and summary.labels < FEW_LABELS
        return ViewedPage(
            body, charset, summary, refreshes_to if moves else None, moves_for_good=summary.refreshes_at_once
        )

    async def _as_rendered(self, reply: Reply) -> ViewedPage:
        async with self._in_browser:
            page = await self._run(reply)
        return self._viewed(reply.url, page)

    async def _try_in_browser(self, reply: Reply, served: ViewedPage, group: str) -> ViewedPage:
        unfinished = _looks_unfinished(served)
        before = self._known.get(reply.url)
        was_rendered = before is not None and before.rendered
        if self._trials.total() >= _TRIALS_PER_CRAWL * (4 if unfinished else 1) and not was_rendered:
            self._needs_browser[group] = _is_blank(served.summary)
            if not self._needs_browser[group]:
                return replace(served, scripts=group)
        self._trials[group] += 1
        try:
            page = await self._run(reply)
        except FetchError:
            if was_rendered or _is_blank(served.summary):
                raise
            return replace(served, provisional=unfinished)
        if page.moves_to and _is_blank(served.summary):
            return replace(served, moves_to=page.moves_to)
        as_served, as_rendered = parse_page(reply.body, charset=served.charset), parse_page(page.body, charset="utf-8")
        fills_a_blank = _is_blank(served.summary) and any(
            f.text not in served.summary.lines for f in as_rendered.fields
        )
        if fills_a_blank or scripts_add_facts(as_served, as_rendered):
            self._needs_browser[group] = True
            return replace(self._viewed(reply.url, page), scripts=group)
        if page.trouble and (was_rendered or _is_blank(served.summary)):
            raise FetchError(page.trouble, transient=False)
        if self._trials[group] >= _TRIALS_PER_GROUP * (2 if unfinished else 1):
            self._needs_browser.setdefault(group, False)
        return replace(served, scripts=group)

    async def _run(self, reply: Reply) -> Rendered:
        if self._job.is_out_of_time():
            raise OutOfTimeError
        if not self._no_browser:
            try:
                return await asyncio.to_thread(self._tab.render, reply)
            except RenderError as error:
                raise FetchError(str(error), transient=False) from error
            except NoBrowserError as error:
                self._no_browser = f"its content needs JavaScript. {error}"
        raise FetchError(self._no_browser, transient=False)

    def _viewed(self, url: str, page: Rendered) -> ViewedPage:
        body = self._job.credentials.redact(page.body)
        summary = summarize(body, url, "utf-8")
        # Half a page would retire the other half's facts.
        if page.trouble and (url in self._known or summary.labels < FEW_LABELS):
            raise FetchError(page.trouble, transient=False)
        return ViewedPage(body, "utf-8", summary, page.moves_to if summary.labels < FEW_LABELS else None, rendered=True)


def _group(url: str, served: ViewedPage) -> str:
    """Bundles are renamed at every release, so only their folders count. Empty elements wait for a script."""
    folders = sorted({urls.mask_digits(_FILE_NAME.sub("", src.partition("?")[0])) for src in served.summary.scripts})
    place = urls.origin(url) + urls.mask_digits(urls.path_of(urls.section(url)))
    slots = sorted(set(_EMPTY_SLOT.findall(served.body)))
    return short_hash(repr((place, folders, slots, _is_blank(served.summary), _looks_unfinished(served))))


def _is_blank(summary: PageSummary) -> bool:
    return (
        len(summary.prose) <= 3
        and sum(map(len, summary.prose)) < 100
        and not summary.labels
        and len(summary.links) < 10
    )


def _looks_unfinished(served: ViewedPage) -> bool:
    prose = served.summary.prose
    return _is_blank(served.summary) or any(map(PLACEHOLDER.fullmatch, prose)) or bool(_EMPTY_VALUE.search(served.body))
