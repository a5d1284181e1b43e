"""Pages that wait for the end of the crawl, on disk, since there may be any number."""

import pickle
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from openceres.crawl.events import Captured, Gone
from openceres.crawl.live.notes import Notes


@dataclass(frozen=True, slots=True)
class Finding:
    """What a visit found, unless the rest of the crawl shows it to be a duplicate or a stand-in.

    One that `continues` its canonical page is the next part of a list, and a duplicate only if their texts are equal.
    """

    event: Captured | Gone
    notes: Notes
    canonical: str | None = None
    continues: bool = False


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - see `close`
        self._count = 0

    def add(self, finding: Finding) -> None:
        pickle.dump(finding, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[Finding]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()
