"""Running the crawl in a process of its own, since Twisted's reactor starts only once and takes over signals."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import IO

from openceres.crawl.events import Captured, CrawlEvent, Finished
from openceres.crawl.http.job import Job
from openceres.errors import OpenCeresError

_REMEMBERED_SHEETS = 200


class EventWriter:
    """The crawl's end of the pipe. A style sheet crosses it once, however many pages use it."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._sheets: dict[bytes, int] = {}

    def write(self, event: CrawlEvent | OpenCeresError) -> None:
        numbers: list[tuple[str, int]] = []
        new: dict[int, bytes] = {}
        if isinstance(event, Captured):
            if len(self._sheets) > _REMEMBERED_SHEETS:
                self._sheets.clear()
            for href, css in event.style_sheets:
                if css not in self._sheets:
                    new[self._sheets.setdefault(css, len(self._sheets))] = css
                numbers.append((href, self._sheets[css]))
            event = replace(event, style_sheets=())
        pickle.dump((event, numbers, new), self._pipe)
        self._pipe.flush()


def crawl_in_subprocess(job: Job) -> Generator[CrawlEvent, None, None]:
    """The job goes by pipe, so no secret shows in a command line. The process ends when that pipe closes."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "openceres.crawl.http.spider"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *sys.path]))},
            process_group=0,
        )
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            yield from _read_events(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            status = process.wait()
            log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
            said = job.credentials.redact(log.read()).decode(errors="replace").strip()
            raise OpenCeresError(f"The crawler ended early (status {status}). Run again. {said}".strip()) from None
        finally:
            process.kill()
            with suppress(BrokenPipeError), process:
                pass


def _read_events(pipe: IO[bytes]) -> Generator[CrawlEvent, None, None]:
    sheets: dict[int, bytes] = {}
    while True:
        event, numbers, new = pickle.load(pipe)
        sheets.update(new)
        if isinstance(event, OpenCeresError):
            raise event
        yield replace(event, style_sheets=tuple((href, sheets[n]) for href, n in numbers)) if numbers else event
        if isinstance(event, Finished):
            return
