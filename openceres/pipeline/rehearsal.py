"""A run that stops before publishing, and leaves nothing in the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from openceres.site.home import Home
from openceres.store.base import Store
from openceres.store.overlay import OverlayStore


@dataclass(frozen=True)
class _RehearsalHome(Home):
    changes: Path

    @cached_property
    def store(self) -> Store:
        return OverlayStore(Home(self.root).store, self.changes)


@contextmanager
def rehearsing(home: Home) -> Iterator[Home]:
    """The same home, except that what is written to its store is gone afterwards."""
    with home.scratch() as folder:
        yield _RehearsalHome(home.root, folder)
