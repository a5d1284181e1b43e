"""The folder that holds site and table files, the KB, Airflow's state and, unless it is on S3, the store."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from openceres.errors import InputError
from openceres.store.base import STORE_FORMAT, FormatMark, Store
from openceres.store.keys import check_site_name
from openceres.store.local import LocalStore

_LEFTOVER_SECONDS = 2 * 24 * 3600


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, path: str | os.PathLike[str] | None = None) -> Home:
        """The given folder, else `$OPENCERES_HOME`, else `.openceres`. Nothing is created yet."""
        root = Path(path or os.environ.get("OPENCERES_HOME") or ".openceres").expanduser().resolve()
        if root.exists() and not root.is_dir():
            raise InputError(f"The home {root} is a file. Give --home a folder.")
        if "?" in str(root):
            raise InputError(f"DuckDB cannot write below {root}, as it has a '?'. Give --home another folder.")
        return cls(root)

    @property
    def sites_dir(self) -> Path:
        return self.root / "sites"

    @property
    def tables_dir(self) -> Path:
        return self.root / "tables"

    @property
    def kb_path(self) -> Path:
        return self.root / "kb.duckdb"

    @property
    def airflow_dir(self) -> Path:
        return self.root / "airflow"

    def site_path(self, name: str) -> Path:
        return self.sites_dir / f"{check_site_name(name)}.yaml"

    def resolve(self, path: str) -> Path:
        """A path from a site file, where relative ones start at the home."""
        return self.root / Path(path).expanduser()

    @property
    def shares_store(self) -> bool:
        """Whether other hosts may use the store, each with site files of its own."""
        return bool(os.environ.get("OPENCERES_STORE"))

    @cached_property
    def store(self) -> Store:
        """In the present format, to which the first process after an upgrade brings it."""
        store = self._locate_store()
        if store.format_mark() != FormatMark(format=STORE_FORMAT):
            from openceres.store.migrations.whole_store import migrate

            migrate(store, self.scratch)
        return store

    def _locate_store(self) -> Store:
        address = os.environ.get("OPENCERES_STORE")
        if address and address.startswith("s3://"):
            from openceres.store.s3 import S3Store

            return S3Store(address, self.root / "cache")
        if address and "://" in address:
            raise InputError("OPENCERES_STORE must be s3://bucket/prefix or a folder.")
        return LocalStore(self.resolve(address or "store"))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for files in the making, on the home's disk: the system's own is often small or in memory."""
        parent = self.root / "tmp"
        parent.mkdir(parents=True, exist_ok=True)
        for left_by_a_killed_run in parent.iterdir():
            with suppress(OSError):
                if time.time() - left_by_a_killed_run.stat().st_mtime > _LEFTOVER_SECONDS:
                    shutil.rmtree(left_by_a_killed_run)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
