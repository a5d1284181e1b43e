"""A host's pace, and when to leave it alone."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

from openceres.crawl.http.reply import FetchError, OutOfTimeError, Reply

MAX_RETRY_AFTER_SECONDS = 600
FIRST_BACK_OFF_SECONDS = 1
MAX_PAUSES = 5


class Pace:
    """`left` says why the host gets no further request. The counts are of events in a row."""

    def __init__(self, delay: float, concurrency: int, deadline: float) -> None:
        self.delay = delay
        self.left: str | None = None
        self.failures = self.silences = self.pauses = 0
        self._deadline = deadline
        self._slots = asyncio.Semaphore(concurrency)
        # Apart from those of requests, since a page in the browser may be waiting for one.
        self._tabs = asyncio.Semaphore(concurrency)
        self._last_render = 0.0
        self._queue = asyncio.Lock()
        self._last_start = self._paused_at = self._paused_until = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[float]:
        """Waits until a request may start, and gives that time."""
        async with self._slots:
            async with self._queue:
                while not self.left and (wait := self._seconds_to_wait()) > 0:
                    await asyncio.sleep(wait)
                started = self._last_start = time.monotonic()
            if self.left:
                raise FetchError(self.left)
            yield started

    @asynccontextmanager
    async def turn_to_render(self) -> AsyncIterator[None]:
        """A page's scripts make requests too, so pages enter the browser no faster than they may be fetched."""
        async with self._tabs:
            now = time.monotonic()
            start = self._last_render = max(now, self._last_render + self.delay, self._paused_until)
            if start >= self._deadline:
                raise OutOfTimeError
            await asyncio.sleep(start - now)
            yield

    def heed(self, reply: Reply, started: float) -> None:
        """Pauses if the reply asks for it. Requests that were under way together count as one refusal."""
        seconds = retry_after(reply.headers.get("retry-after", "")) if reply.status in (429, 503) else 0
        if reply.status == 429 and not seconds:
            seconds = (FIRST_BACK_OFF_SECONDS + 2 * self.delay) * 2 ** min(self.pauses, MAX_PAUSES - 1)
            seconds = min(seconds, MAX_RETRY_AFTER_SECONDS)
        if not seconds:
            self.pauses = 0
        elif seconds > MAX_RETRY_AFTER_SECONDS:
            self.left = f"the server asked for a pause of {seconds / 60:,.0f} minutes"
        elif started > self._paused_at:
            self.pauses += 1
            self._paused_at = time.monotonic()
            self._paused_until = self._paused_at + seconds

    def _seconds_to_wait(self) -> float:
        now = time.monotonic()
        start = max(now, self._last_start + self.delay, self._paused_until)
        if start >= self._deadline:
            raise OutOfTimeError
        return start - now


def retry_after(header: str) -> float:
    """The header gives seconds or a date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        moment = parsedate_tz(header)
        return max(0.0, mktime_tz(moment) - time.time()) if moment else 0
    except (ValueError, OverflowError):
        return 0
