"""Rendering several pages at once."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import Cookie

from openceres.crawl.browser.tab import Rendered, Tab
from openceres.crawl.http.reply import Reply

# Each has a browser of its own, of some 300 MB, so that a page that hangs takes no other with it.
MOST_TABS = 4


class Tabs:
    """A further tab is opened only while all the others are busy."""

    def __init__(self, open_tab: Callable[[], Tab]) -> None:
        self._all = [open_tab() for _ in range(MOST_TABS)]
        self._idle = asyncio.LifoQueue[Tab]()
        for tab in self._all:
            self._idle.put_nowait(tab)
        self._threads = {tab: ThreadPoolExecutor(1) for tab in self._all}

    async def render(self, reply: Reply, cookies: Sequence[Cookie]) -> Rendered:
        tab = await self._idle.get()
        try:
            return await asyncio.wrap_future(self._threads[tab].submit(tab.render, reply, cookies))
        finally:
            self._idle.put_nowait(tab)

    async def close(self) -> None:
        for tab in self._all:
            tab.interrupted = True
        await asyncio.gather(*(asyncio.wrap_future(thread.submit(tab.close)) for tab, thread in self._threads.items()))
        for thread in self._threads.values():
            thread.shutdown()
