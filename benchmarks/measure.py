"""Clocks and memory gauges."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import lxml.html
import psutil

_OPENCERES = str(Path(sys.executable).with_name("openceres"))
_HELD_BACK = 3


@dataclass(frozen=True)
class Cost:
    """`peak_bytes` is the most resident memory that any one process held."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int = 0


def parse_cost(folder: Path) -> Cost:
    """The unit: `lxml.html` parsing every page in one thread. Reading the files is not counted."""
    seconds = cpu_seconds = 0.0
    for path in sorted(folder.iterdir()):
        if (body := path.read_bytes()).strip():
            started, cpu_started = time.perf_counter(), time.process_time()
            lxml.html.fromstring(body)
            seconds += time.perf_counter() - started
            cpu_seconds += time.process_time() - cpu_started
    return Cost(seconds, cpu_seconds)


def command_cost(*arguments: str | Path, log: Path, may_be_held: bool = False) -> Cost:
    """Runs `openceres` from start to exit. A failure ends the benchmark, since its time would mean nothing."""
    peaks = [0]
    ended = threading.Event()
    with log.open("wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen([_OPENCERES, *arguments], stdout=output, stderr=subprocess.STDOUT)
        watcher = threading.Thread(target=_watch, args=(process.pid, peaks, ended), daemon=True)
        watcher.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    ended.set()
    watcher.join()
    process.returncode = os.waitstatus_to_exitcode(status)
    was_held = may_be_held and process.returncode == _HELD_BACK
    if process.returncode and not was_held:
        sys.exit(f"openceres {arguments[0]} exited {process.returncode}:\n{log.read_text(errors='replace')[-2000:]}")
    exact_peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(exact_peak, *peaks))


def _watch(pid: int, peaks: list[int], ended: threading.Event) -> None:
    """The kernel's own figure misses the processes that nobody waits for, such as the browser's."""
    while not ended.wait(0.5):
        with suppress(psutil.Error):
            peaks.extend(child.memory_info().rss for child in psutil.Process(pid).children(recursive=True))
