"""The files beside kb.duckdb that spare a run from reading and copying all of it.

A *stamp* tells that nobody but OpenCeres has written the file. The *spare* is the file before it, which can become
the next draft.
"""

import fcntl
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

# A smaller file is copied faster than its spare is brought up to date.
_WORTH_A_SPARE = 256 * 2**20


def is_stamped(path: Path) -> bool:
    with suppress(OSError):
        return _beside(path, "stamp").read_bytes() == _stamp_of(path)
    return False


def distrust(path: Path) -> None:
    """The next run checks the whole file, and starts from a copy."""
    for name in ("stamp", "spare"):
        with suppress(OSError):
            _beside(path, name).unlink()


def idle_spare(path: Path) -> Path | None:
    """None while a reader from its time still has it open. The system grants a lease only on a file that nobody has."""
    with suppress(OSError, AttributeError), _beside(path, "spare").open("r+b") as file:
        # The signal that ends a lease would otherwise end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        # A read-write session that was open during a publication may have written to this file.
        if os.fstat(file.fileno()).st_nlink == 1 and is_stamped(_beside(path, "spare")):
            return _beside(path, "spare")
    return None


def begin_draft(path: Path, draft: Path, spare: Path | None) -> None:
    if spare:
        shutil.copymode(path, spare.replace(draft))
    else:
        _beside(path, "spare").unlink(missing_ok=True)
        shutil.copy(path, draft)


def put_in_place(draft: Path, path: Path, may_keep_spare: bool) -> None:
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    # A log left by someone's read-write session belongs to the old file, and would corrupt the new one.
    Path(f"{path}.wal").unlink(missing_ok=True)
    _beside(path, "spare").unlink(missing_ok=True)
    if may_keep_spare and is_stamped(path) and path.stat().st_size > _WORTH_A_SPARE:
        with suppress(OSError):
            os.link(path, spare := _beside(path, "spare"))
            shutil.copyfile(_beside(path, "stamp"), _beside(spare, "stamp"))
    draft.replace(path)
    _beside(path, "stamp").write_bytes(_stamp_of(path))


def _stamp_of(path: Path) -> bytes:
    found = path.stat()
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns}".encode()


def _beside(path: Path, name: str) -> Path:
    return path.with_name(f".{path.name.removeprefix('.')}.{name}")
