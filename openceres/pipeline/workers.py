"""Helper processes.

`multiprocessing` refuses to start children inside Celery and LocalExecutor tasks, and imports the user's script again.
A plain subprocess does neither. The pipes carry pickles between our own processes only.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from openceres._processes import Child
from openceres.errors import InputError, OpenCeresError

_START = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from openceres.pipeline.workers import serve
serve()
"""
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_MOST_BY_DEFAULT = 8


class WorkerDiedError(OpenCeresError):
    pass


def worker_count() -> int:
    if given := os.environ.get("OPENCERES_WORKERS"):
        if not given.isdecimal() or int(given) < 1:
            raise InputError(f"OPENCERES_WORKERS must be a whole number from 1, not {given!r}.")
        return int(given)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


class Worker:
    """A process that makes a function with `factory(*arguments)`, and then answers calls to it, one at a time."""

    def __init__(self, factory: Callable[..., Callable[..., Any]], *arguments: object, time_limit: int = 0) -> None:
        command = [sys.executable, "-P", "-c", _START]
        self._process = Child(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD)
        self._send(sys.path)
        self._send((factory, arguments, time_limit))

    def __call__(self, *arguments: object) -> Any:
        assert self._process.stdout
        try:
            self._send(arguments)
            succeeded, result = pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = self._process.wait()
            cause = "took too long" if status == -signal.SIGALRM else f"died with status {status}, perhaps for memory"
            raise WorkerDiedError(f"a worker process {cause}") from None
        if not succeeded:
            raise result
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not land among the replies.
    os.dup2(2, 1)
    factory, arguments, time_limit = pickle.load(sys.stdin.buffer)
    # Collecting once a call, and never what the imports made, is much cheaper than Python's own schedule.
    gc.disable()
    built, function = _attempt(factory, arguments)
    gc.freeze()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            arguments = pickle.load(sys.stdin.buffer)
            signal.alarm(time_limit)
            reply = _attempt(function, arguments) if built else (False, function)
            signal.alarm(0)
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            gc.collect()
    os._exit(0)


def _attempt(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[bool, Any]:
    try:
        return True, function(*arguments)
    except OpenCeresError as error:
        return False, (InputError if isinstance(error, InputError) else OpenCeresError)(str(error))
    except Exception:
        return False, RuntimeError(f"in a worker process:\n{traceback.format_exc()}")
