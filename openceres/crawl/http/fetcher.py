"""Fetching one URL as a guest should: within the address policy and robots.txt, at the host's pace, with retries."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import partial

from protego import Protego

from openceres.crawl import urls
from openceres.crawl.http.addresses import AddressPolicy, RefusedAddressError
from openceres.crawl.http.job import ROBOT_NAME, Job
from openceres.crawl.styles import join
from openceres.page.decode import decode
from openceres.page.document import MAX_PAGE_BYTES

MAX_REDIRECTS = 10
MAX_RETRY_AFTER_SECONDS = 600
DEFAULT_DELAY_SECONDS = 0.5
DEFAULT_CONCURRENCY = 2
# Python's own http.server queues no more connections than this.
LOOPBACK_CONCURRENCY = 6

_ROBOTS_BYTES = 512 * 2**10
_RETRIED_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_FIRST_BACK_OFF_SECONDS = 1
# Counts of fetches that failed in a row.
_STOP_RETRYING_AFTER = 10
_LEAVE_SILENT_HOST_AFTER = 50


@dataclass(frozen=True)
class Reply:
    """Header names are in lower case. `cookies` are the `Set-Cookie` lines."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    cookies: Sequence[str] = ()

    @property
    def location(self) -> str | None:
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        return join(self.url, decode(self.headers["location"].encode("latin-1")))


class FetchError(Exception):
    """`transient` failures may pass, so they are retried and never retire a fact."""

    def __init__(self, reason: str, transient: bool = True) -> None:
        super().__init__(reason)
        self.transient = transient


class ForbiddenError(FetchError):
    """No request was made, on purpose."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, transient=False)


Download = Callable[[str, Sequence[str], Mapping[str, str], int], Awaitable[Reply]]


class _Host:
    def __init__(self, delay: float, concurrency: int) -> None:
        self.delay = delay
        self.closed: str | None = None
        self.failures = 0
        self.silences = 0
        self._slots = asyncio.Semaphore(concurrency)
        self._queue = asyncio.Lock()
        self._last_start = self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        if seconds > MAX_RETRY_AFTER_SECONDS:
            self.closed = f"the server asked for a pause of {seconds / 60:,.0f} minutes"
        else:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._slots:
            async with self._queue:
                while not self.closed and (wait := self._next_start() - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                self._last_start = time.monotonic()
            if self.closed:
                raise FetchError(self.closed)
            yield

    def _next_start(self) -> float:
        return max(self._last_start + self.delay, self._paused_until)


class Fetcher:
    def __init__(self, job: Job, policy: AddressPolicy, download: Download) -> None:
        self._job = job
        self._policy = policy
        self._download = download
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[str, asyncio.Future[Protego | str]] = {}

    async def get(self, url: str, headers: Mapping[str, str] | None = None, limit: int = MAX_PAGE_BYTES) -> Reply:
        """A redirect is returned, not followed."""
        addresses = await self._addresses(url)
        if not (await self.robots(url)).can_fetch(url, ROBOT_NAME):
            raise ForbiddenError("robots.txt disallows it")
        return await self._with_retries(url, addresses, headers or {}, limit)

    async def get_resource(self, url: str, limit: int = MAX_PAGE_BYTES) -> Reply:
        """Follows redirects, also to other hosts."""
        return await self._follow(url, partial(self.get, limit=limit))

    async def robots(self, url: str) -> Protego:
        origin = urls.origin(url)
        if origin not in self._robots:
            self._robots[origin] = asyncio.ensure_future(self._read_robots(origin))
        rules = await self._robots[origin]
        if isinstance(rules, str):
            raise FetchError(f"robots.txt could not be read: {rules}")
        return rules

    async def _read_robots(self, origin: str) -> Protego | str:
        """By RFC 9309 a missing file allows everything, and an unreachable one nothing."""

        async def get(url: str) -> Reply:
            return await self._with_retries(url, await self._addresses(url), {}, MAX_PAGE_BYTES)

        try:
            reply = await self._follow(f"{origin}/robots.txt", get)
        except FetchError as error:
            return str(error) if error.transient else Protego.parse("")
        if reply.status >= 500 or reply.status == 429:
            return f"HTTP {reply.status}"
        rules = Protego.parse(decode(reply.body[:_ROBOTS_BYTES]) if reply.status < 300 else "")
        host, rate = self._host(origin), rules.request_rate(ROBOT_NAME)
        host.delay = max(
            host.delay,
            rules.crawl_delay(ROBOT_NAME) or 0,
            rate.seconds / rate.requests if rate and rate.requests else 0,
        )
        return rules

    async def _follow(self, url: str, get: Callable[[str], Awaitable[Reply]]) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = await get(url)
            if not reply.location:
                return reply
            if not (url := urls.normalize(reply.location) or ""):
                raise ForbiddenError("redirects to something that is not a web address")
        raise FetchError("too many redirects", transient=False)

    async def _addresses(self, url: str) -> Sequence[str]:
        """Where to connect: to the host or, if there is one, to the proxy."""
        try:
            return await asyncio.to_thread(self._policy.route, url, self._job.credentials.proxy)
        except RefusedAddressError as refusal:
            raise ForbiddenError(str(refusal)) from None
        except OSError:
            raise FetchError("the host name does not resolve") from None

    def _host(self, url: str) -> _Host:
        name, settings = urls.endpoint(url)[0], self._job.settings
        if name not in self._hosts:
            local = self._policy.known_as_loopback(name)
            self._hosts[name] = _Host(
                (0 if local else DEFAULT_DELAY_SECONDS) if settings.delay is None else settings.delay,
                settings.concurrency or (LOOPBACK_CONCURRENCY if local else DEFAULT_CONCURRENCY),
            )
        return self._hosts[name]

    async def _with_retries(self, url: str, addresses: Sequence[str], headers: Mapping[str, str], limit: int) -> Reply:
        host, attempt = self._host(url), 0
        while True:
            outcome = await self._attempt(host, url, addresses, headers, limit)
            failed = outcome.transient if isinstance(outcome, FetchError) else outcome.status in _RETRIED_STATUSES
            if (
                not failed
                or host.closed
                or attempt >= self._job.settings.retries
                or host.failures >= _STOP_RETRYING_AFTER
            ):
                break
            await asyncio.sleep(_FIRST_BACK_OFF_SECONDS * 2**attempt)
            attempt += 1
        host.failures = host.failures + 1 if failed else 0
        host.silences = host.silences + 1 if failed and isinstance(outcome, FetchError) else 0
        if host.silences >= _LEAVE_SILENT_HOST_AFTER:
            host.closed = host.closed or "the host stopped answering"
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    async def _attempt(
        self, host: _Host, url: str, addresses: Sequence[str], headers: Mapping[str, str], limit: int
    ) -> Reply | FetchError:
        try:
            async with host.turn():
                reply = await self._download(url, addresses, headers, limit)
                if reply.status in (429, 503):
                    unasked = _FIRST_BACK_OFF_SECONDS + 2 * host.delay if reply.status == 429 else 0
                    host.pause(retry_after(reply.headers.get("retry-after", "")) or unasked)
                return reply
        except FetchError as error:
            return error


def retry_after(header: str) -> float:
    """The header gives seconds or a date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        moment = parsedate_tz(header)
        return max(0.0, mktime_tz(moment) - time.time()) if moment else 0
    except (ValueError, OverflowError):
        return 0
