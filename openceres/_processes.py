"""Child processes that end with their parent, however it ends, and take their own children along."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

# Its input is a pipe from the parent: first the child's group, then an end of file when the parent is gone.
_WATCHDOG = 'read group || exit; read _; kill -TERM "-$group"; sleep "$1"; kill -KILL "-$group"; rm -rf "$2"'


class Child(subprocess.Popen[bytes]):
    """Runs in a process group of its own, so Ctrl-C is for the parent to handle. Leaving `with` stops it.

    It gets `patience` seconds to end by itself before it is killed. Its `scratch` folder is removed after it.
    """

    def __init__(self, command: Sequence[str], *, patience: int = 0, scratch: str = "", **options: Any) -> None:
        self._patience = patience
        self._scratch = scratch
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "openceres-watchdog", str(patience), scratch],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            process_group=0,
        )
        try:
            super().__init__(command, process_group=0, **{"stdin": subprocess.DEVNULL, **options})
        except BaseException:
            self._watchdog.communicate()
            raise
        assert self._watchdog.stdin
        self._watchdog.stdin.write(b"%d\n" % self.pid)

    def stop(self) -> None:
        """Ends the child and its descendants, and closes its pipes."""
        if self._watchdog.returncode is not None:
            return
        if self._patience and self.poll() is None:
            self._ask_to_end()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        with suppress(BrokenPipeError):
            super().__exit__(None, None, None)
        self.wait()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
        self._watchdog.kill()
        self._watchdog.communicate()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _ask_to_end(self) -> None:
        """One by one, since a descendant may have left the group, as Airflow's tasks do."""
        child = psutil.Process(self.pid)
        family = [child, *child.children(recursive=True)]
        _signal_all(family, signal.SIGTERM)
        _signal_all(psutil.wait_procs(family, self._patience)[1], signal.SIGKILL)


def _signal_all(processes: Sequence[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
