"""Fetching as a member: it signs in through the site's form, and again whenever the session has ended."""

import asyncio
import re
from collections.abc import Mapping
from typing import NamedTuple

from openceres.crawl import content, urls
from openceres.crawl.browser.signing_in import sign_in_with_browser
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.client import Client
from openceres.crawl.http.credentials import LoginError, LoginForm
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import FetchError, OutOfTimeError, Reply
from openceres.crawl.live.login import Access, access_of, ways_out
from openceres.crawl.live.login_form import field_names, submission_of
from openceres.crawl.summary import PageSummary, summarize
from openceres.errors import OpenCeresError
from openceres.page.decode import encoding_and_text
from openceres.page.document import MAX_PAGE_BYTES, parse_page
from openceres.page.tree import UnreadablePageError

# An answer that was under way may bring a guest's cookie, and so undo the sign-in before it.
_TRIES = 3
# These say that the form is not sent this way, and nothing about the password.
_NOT_TAKEN = (400, 404, 405, 415)
_PASSWORD_FIELD = re.compile(rb"""type=["']?password""", re.IGNORECASE)


class _Witness(NamedTuple):
    """A page that shows whether the session lasts. A member's pages have the `way_out` in their source."""

    url: str
    access: Access
    way_out: bytes | None


class MemberFetcher(Fetcher):
    def __init__(self, job: Job, policy: AddressPolicy, client: Client, form: LoginForm) -> None:
        super().__init__(job, policy, client.request)
        self._client, self._form = client, form
        self._witness: _Witness | None = None
        self._sign_ins = 0
        self._lock = asyncio.Lock()

    async def get(self, url: str, headers: Mapping[str, str] | None = None, limit: int = MAX_PAGE_BYTES) -> Reply:
        for _ in range(_TRIES):
            sign_ins, reply = self._sign_ins, await super().get(url, headers, limit)
            if self._client.cookies.is_stranger or not self._may_be_for_a_guest(reply):
                break
            async with self._lock:
                if sign_ins == self._sign_ins:
                    if await self._lasts():
                        break
                    await self.sign_in()
        return reply

    async def sign_in(self) -> None:
        """It is never tried again after a failure, since sites lock an account after a few."""
        if not self.failure:
            try:
                with self._client.cookies.visit(keeps_all=True):
                    self._witness = await self._verified(await self._submit())
                self._sign_ins += 1
            except (FetchError, OutOfTimeError, UnreadablePageError) as error:
                reason = str(error) or "the crawl's time was up"
                self.failure = OpenCeresError(f"Could not sign in at {self._form.url}: {reason}. Nothing was changed.")
            except OpenCeresError as error:
                self.failure = error
        if self.failure:
            raise self.failure

    async def _submit(self) -> Reply:
        """Gives the page on which it ends."""
        served = await self._visit(self._form.url)
        if served.status != 200:
            raise LoginError(self._form.url, f"it answers with HTTP {served.status}. Check login.url")
        page, mode = parse_page(served.body, url=served.url, charset=served.charset), self._job.settings.javascript
        sent = submission_of(page, self._form, encoding_and_text(served.body, served.charset)[0])
        may_run_scripts = mode != "never" and page.root.find(".//script") is not None
        if sent and mode != "always":
            if not self._is_trusted(target := urls.normalize(sent.url) or ""):
                problem = f"its form would send the password to {urls.origin(target) or 'no web address'}"
                raise LoginError(self._form.url, f"{problem}. If that is right, name the host under crawl.hosts")
            reply = await self._post(target, sent.body, served.url)
            if reply.status not in _NOT_TAKEN or not may_run_scripts:
                return await self._visit(reply.location) if reply.location else reply
        elif not may_run_scripts and not sent:
            known = ", ".join(field_names(page.root)) or "none"
            raise LoginError(self._form.url, f"no form there posts all of login.fields. Its fields are: {known}")
        landing, cookies = await asyncio.to_thread(
            sign_in_with_browser, self._job, self._policy, self._form, self._is_trusted
        )
        for url, lines in cookies.items():
            self._client.cookies.receive(url, lines)
        return await self._visit(landing)

    async def _verified(self, landing: Reply) -> _Witness:
        start = await self._visit(self._job.starts[0])
        seen = [(reply, summary) for reply in (start, landing) if (summary := _summary(reply))]
        for reply, summary in seen:
            if access_of(summary) is Access.MEMBER:
                source = (target.partition("?")[0].encode() for target in ways_out(summary))
                return _Witness(reply.url, Access.MEMBER, next((own for own in source if own in reply.body), None))
        if any(reply.status in (401, 403) for reply in (start, landing)) or landing.status >= 400:
            status = landing.status if landing.status >= 400 else start.status
            raise LoginError(self._form.url, f"the site answered with HTTP {status}. Check the values of login.fields")
        if any(access_of(summary) is Access.GUEST for _, summary in seen):
            raise LoginError(self._form.url, "the site still asks to sign in. Check the values of login.fields")
        return _Witness(start.url, Access.UNCLEAR, None)

    async def _lasts(self) -> bool:
        assert self._witness
        summary = _summary(await self._visit(self._witness.url))
        return summary is not None and access_of(summary) >= self._witness.access

    def _may_be_for_a_guest(self, reply: Reply) -> bool:
        """A cheap test. Many sites hide from a guest that a page exists."""
        if not self._witness or not self._job.may_see_secrets(reply.url):
            return False
        if reply.status != 200 or not content.is_page(reply.headers.get("content-type", ""), reply.body):
            return reply.status in (302, 303, 307, 401, 403, 404)
        way_out = self._witness.way_out
        return way_out not in reply.body if way_out else _PASSWORD_FIELD.search(reply.body) is not None

    def _is_trusted(self, url: str) -> bool:
        is_downgrade = self._form.url.startswith("https:") and not url.startswith("https:")
        return not is_downgrade and (urls.origin(url) == urls.origin(self._form.url) or self._job.may_see_secrets(url))

    async def _visit(self, url: str) -> Reply:
        """robots.txt is not asked, since it keeps crawlers from a login page that the operator has named."""
        return _unless_down(await self._follow(urls.normalize(url) or url, self._get_unasked))

    async def _post(self, url: str, body: bytes, referrer: str) -> Reply:
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Referer": referrer}
        addresses = await self._addresses(url)
        async with self.pace_of(url).turn():
            reply = await self._client.request(
                url, addresses, headers | {"Origin": urls.origin(referrer)}, MAX_PAGE_BYTES, body
            )
        return _unless_down(reply)


def _unless_down(reply: Reply) -> Reply:
    if reply.is_outage:
        raise FetchError(f"HTTP {reply.status}")
    return reply


def _summary(reply: Reply) -> PageSummary | None:
    return summarize(reply.body, reply.url, reply.charset) if reply.status == 200 and reply.body.strip() else None
