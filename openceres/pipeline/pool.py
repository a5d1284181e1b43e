"""Extraction in worker processes, where a page that crashes or hangs one costs that page alone."""

import queue
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa

from openceres.pipeline.extraction import Extracted
from openceres.pipeline.workers import Worker, WorkerDiedError
from openceres.store.packs import StoredPage

Batch = Sequence[tuple[StoredPage, bytes]]


class ExtractionPool:
    def __init__(self, start: Callable[[], Worker], size: int, schema: pa.Schema) -> None:
        self._start = start
        self._size = size
        self._schema = schema
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._started: list[Worker] = []
        self._closing = False

    def map(self, batches: Iterable[Batch]) -> Iterator[Extracted]:
        """Results in the order of the batches, only a few of which are in memory at a time."""
        threads = ThreadPoolExecutor(self._size)
        pending: deque[Future[list[Extracted]]] = deque()
        try:
            for batch in batches:
                pending.append(threads.submit(self._extract, batch))
                if len(pending) > 4 * self._size:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            self._closing = True
            for worker in self._started:
                worker.kill()
            threads.shutdown(cancel_futures=True)
            for worker in self._started:
                worker.close()

    def _extract(self, batch: Batch) -> list[Extracted]:
        if self._closing:
            return []
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = self._start()
            self._started.append(worker)
        try:
            result = worker(batch, self._schema)
        except WorkerDiedError as error:
            worker.close()
            if len(batch) == 1:
                return [Extracted(failed=[(batch[0][0]["page"], str(error))])]
            return [result for page in batch for result in self._extract([page])]
        self._idle.put(worker)
        return [result]
