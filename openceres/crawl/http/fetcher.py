"""Fetching one URL as a guest should: within the address policy and robots.txt, at the host's pace, with retries."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence

from protego import Protego

from openceres.crawl import urls
from openceres.crawl.http.addresses import AddressPolicy, RefusedAddressError
from openceres.crawl.http.job import ROBOT_NAME, Job
from openceres.crawl.http.pace import FIRST_BACK_OFF_SECONDS, MAX_PAUSES, Pace
from openceres.crawl.http.reply import FetchError, ForbiddenError, Reply
from openceres.errors import OpenCeresError
from openceres.page.decode import decode
from openceres.page.document import MAX_PAGE_BYTES

MAX_REDIRECTS = 10
DEFAULT_DELAY_SECONDS = 0.5
DEFAULT_CONCURRENCY = 2
# Python's own http.server queues no more connections than this.
LOOPBACK_CONCURRENCY = 6

_ROBOTS_BYTES = 512 * 2**10
_RETRIED_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
# Counts of fetches that failed in a row.
_STOP_RETRYING_AFTER = 10
_LEAVE_SILENT_HOST_AFTER = 50


Download = Callable[[str, Sequence[str], Mapping[str, str], int], Awaitable[Reply]]


class Fetcher:
    """A `failure` is one that ends the whole crawl."""

    def __init__(self, job: Job, policy: AddressPolicy, download: Download) -> None:
        self.failure: OpenCeresError | None = None
        self._job = job
        self._policy = policy
        self._download = download
        self._paces: dict[str, Pace] = {}
        self._robots: dict[str, asyncio.Future[Protego | str]] = {}
        self._freshest: dict[str, str] = {}

    async def get(self, url: str, headers: Mapping[str, str] | None = None, limit: int = MAX_PAGE_BYTES) -> Reply:
        """A redirect is returned, not followed."""
        addresses = await self._addresses(url)
        if not await self.robots_allow(url):
            raise ForbiddenError("robots.txt disallows it")
        return await self._with_retries(url, addresses, headers or {}, limit)

    async def get_resource(
        self, url: str, limit: int = MAX_PAGE_BYTES, refusal: Callable[[str], str | None] = lambda _: None
    ) -> Reply:
        """Follows redirects, also to other hosts, but to no URL for which `refusal` gives a reason."""

        async def get(url: str) -> Reply:
            if reason := refusal(url):
                raise ForbiddenError(f"redirects out of scope: {reason}")
            return await self.get(url, limit=limit)

        return await self._follow(url, get)

    async def robots_allow(self, url: str) -> bool:
        return bool((await self.robots(url)).can_fetch(url, ROBOT_NAME))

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
        try:
            reply = await self._follow(f"{origin}/robots.txt", self._get_unasked)
        except FetchError as error:
            return str(error) if error.transient else Protego.parse("")
        if reply.is_outage:
            return f"HTTP {reply.status}"
        rules = Protego.parse(decode(reply.body[:_ROBOTS_BYTES]) if reply.status < 300 else "")
        pace, rate = self.pace_of(origin), rules.request_rate(ROBOT_NAME)
        pace.delay = max(
            pace.delay,
            rules.crawl_delay(ROBOT_NAME) or 0,
            rate.seconds / rate.requests if rate and rate.requests else 0,
        )
        known = (url for url in reversed([*self._job.known]) if urls.origin(url) == origin)
        if freshest := next((url for url in known if rules.can_fetch(url, ROBOT_NAME)), None):
            self._freshest[origin] = freshest
        return rules

    async def _get_unasked(self, url: str) -> Reply:
        """Whatever robots.txt says."""
        return await self._with_retries(url, await self._addresses(url), {}, MAX_PAGE_BYTES)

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

    def pace_of(self, url: str) -> Pace:
        name, settings = urls.endpoint(url)[0], self._job.settings
        if name not in self._paces:
            local = self._policy.known_as_loopback(name)
            self._paces[name] = Pace(
                (0 if local else DEFAULT_DELAY_SECONDS) if settings.delay is None else settings.delay,
                settings.concurrency or (LOOPBACK_CONCURRENCY if local else DEFAULT_CONCURRENCY),
                self._job.deadline,
            )
        return self._paces[name]

    async def _with_retries(self, url: str, addresses: Sequence[str], headers: Mapping[str, str], limit: int) -> Reply:
        pace, attempt = self.pace_of(url), 0
        while True:
            outcome = await self._attempt(pace, url, addresses, headers, limit)
            failed = outcome.transient if isinstance(outcome, FetchError) else outcome.status in _RETRIED_STATUSES
            if (
                not failed
                or pace.left
                or time.monotonic() + FIRST_BACK_OFF_SECONDS * 2**attempt >= self._job.deadline
                or attempt >= self._job.settings.retries
                or pace.failures >= _STOP_RETRYING_AFTER
            ):
                break
            await asyncio.sleep(FIRST_BACK_OFF_SECONDS * 2**attempt)
            attempt += 1
        pace.failures = pace.failures + 1 if failed else 0
        pace.silences = pace.silences + 1 if failed and isinstance(outcome, FetchError) else 0
        if pace.silences >= _LEAVE_SILENT_HOST_AFTER:
            pace.left = pace.left or "the host stopped answering"
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    async def _attempt(
        self, pace: Pace, url: str, addresses: Sequence[str], headers: Mapping[str, str], limit: int
    ) -> Reply | FetchError:
        try:
            async with pace.turn() as started:
                if pace.pauses >= MAX_PAUSES:
                    # The stalest pages go first, and they may be the only ones that are refused.
                    last_try = self._freshest.get(urls.origin(url), url)
                    pace.heed(await self._download(last_try, addresses, {}, MAX_PAGE_BYTES), started)
                    if pace.pauses:
                        pace.left = "the host refuses every request and asks for a pause; try a longer crawl.delay"
                        raise FetchError(pace.left)
                reply = await self._download(url, addresses, headers, limit)
                pace.heed(reply, started)
                return reply
        except FetchError as error:
            return error
