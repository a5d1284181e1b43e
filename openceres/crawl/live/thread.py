"""Running the crawl's event loop in a thread, so that requests go on while the caller stores what has come."""

import asyncio
import queue
import threading
from collections.abc import Generator, Sequence

from openceres.crawl.events import CrawlEvent
from openceres.crawl.http.job import Job
from openceres.crawl.live.crawler import Crawler

# While the caller is this many batches of events behind, no further visit starts.
_BATCHES_AHEAD = 8


def crawl_live(job: Job) -> Generator[CrawlEvent, None, None]:
    batches = queue.SimpleQueue[Sequence[CrawlEvent] | None]()
    room = asyncio.Semaphore(_BATCHES_AHEAD)

    async def hand_over(batch: Sequence[CrawlEvent]) -> None:
        await room.acquire()
        batches.put(batch)

    async def run() -> None:
        await Crawler(job, hand_over).run()

    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    crawl = loop.create_task(run())
    crawl.add_done_callback(lambda _: batches.put(None))
    released = asyncio.Event()

    def work() -> None:
        # On leaving, the runner cancels whatever still runs, and waits for it to clean up.
        with runner:
            runner.run(released.wait())

    thread = threading.Thread(target=work, name="crawl", daemon=True)
    thread.start()
    try:
        while (batch := batches.get()) is not None:
            yield from batch
            loop.call_soon_threadsafe(room.release)
        crawl.result()
    finally:
        loop.call_soon_threadsafe(released.set)
        thread.join()
