"""Child processes that end with their parent, and take their own children along."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import IO

import psutil

_PR_SET_PDEATHSIG = 1


def spawn(command: Sequence[str], environment: Mapping[str, str], output: IO[bytes]) -> subprocess.Popen[bytes]:
    """Starts the command in a session of its own, so that Ctrl-C reaches it only through `stop`."""
    return subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=_end_with_parent(),
    )


def stop(process: subprocess.Popen[bytes], patience: float) -> None:
    """Asks the process and its descendants to end, and after `patience` seconds kills what is left of them."""
    family: list[psutil.Process] = []
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        family = [parent, *parent.children(recursive=True)]
    _signal_all(family, signal.SIGTERM)
    _signal_all(psutil.wait_procs(family, patience)[1], signal.SIGKILL)
    # The group also holds the children of a process that had ended before.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _signal_all(processes: Sequence[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _end_with_parent() -> Callable[[], object] | None:
    """Linux can tell a child that its parent is gone, even after SIGKILL."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
