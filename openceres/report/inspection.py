"""A read-only view of a run, from the store alone, for the UI and for reports."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Literal

from openceres.errors import InputError
from openceres.page.document import Page
from openceres.site.home import Home
from openceres.store.database import Connection, attach, connect, dicts, script
from openceres.store.packs import parse_stored, read_frame, unpack
from openceres.store.runs import read_run
from openceres.store.version_views import follow_moves, view_version
from openceres.store.versions import Version, current_version, read_version

Rows = list[dict[str, Any]]


class RunView:
    """A method gives no rows where the run did not get as far as its stage. Paged rows carry their `total`."""

    def __init__(self, home: Home, site: str, run_id: str) -> None:
        self._home = home
        self.record = read_run(home.store, site, run_id)

    def connect(self, stage: str) -> Connection:
        """The stage's file. Its tables are described in sql/stages."""
        return connect(self._home.store.local_copy(self.record.file_key(stage)), read_only=True)

    def failed_pages(self, limit: int | None = None, offset: int = 0) -> Rows:
        """`page`, `stage`, `outcome` (failed, gone or skipped) and `reason`, failures first."""
        parts = {
            "crawl": "SELECT page, 'crawl' AS stage, outcome, reason FROM crawl.left_out",
            "render": "SELECT page, 'render', 'failed', problem FROM render.sample WHERE problem IS NOT NULL",
            "extract": "SELECT page, 'extract', 'failed', reason FROM extract.failed",
        }
        stages = [stage for stage in parts if self.record.ran(stage)]
        rows = " UNION ALL ".join(map(parts.__getitem__, stages))
        query = f"SELECT *, count(*) OVER () AS total FROM ({rows}) ORDER BY outcome, page LIMIT ? OFFSET ?"
        return self._rows(stages or ["crawl"], query, limit, offset)

    def delta(self, change: Literal["added", "retired"], limit: int | None = None, offset: int = 0) -> Rows:
        """What the run changed or, when a gate held it back, what it would have."""
        if self.record.ran("publish"):
            query = "SELECT *, count(*) OVER () AS total FROM publish.delta WHERE change = ? ORDER BY rowid"
            return self._rows(["publish"], f"{query} LIMIT ? OFFSET ?", change, limit, offset)
        return self._rows(["crawl", "extract"], script("inspect/held_delta"), change, limit, offset, with_base=True)

    def past(self, limit: int | None = None, offset: int = 0) -> Rows:
        """What a replay changed in history alone. `change` is backdated or ended."""
        query = "SELECT *, count(*) OVER () AS total FROM publish.delta WHERE change IN ('backdated', 'ended')"
        return self._rows(["publish"], f"{query} ORDER BY rowid LIMIT ? OFFSET ?", limit, offset)

    def answers(self) -> Rows:
        """For each reason that pages failed or were gone: how many `pages`, and the `body` that came for one `page`."""
        if not self.record.ran("crawl"):
            return []
        counted = "SELECT reason, count(*) AS pages FROM left_out WHERE outcome <> 'skipped' GROUP BY reason"
        with self.connect("crawl") as db:
            query = f"FROM answers JOIN ({counted}) USING (reason) ORDER BY pages DESC, reason"
            return dicts(db, query)

    def predicates(self) -> Rows:
        """A row per predicate, with the columns of sql/inspect/predicates.sql."""
        return self._rows(["extract"], script("inspect/predicates"), with_base=True)

    def pages(self, limit: int | None = None, offset: int = 0, matching: str = "") -> Rows:
        """`page`, `url`, `snapshot`, `change`, `kind`, `subject` and `facts`, searched by page or subject."""
        stages, rows = ["crawl", "extract"], script("inspect/pages")
        if not self.record.has_file("extract"):
            stages = ["crawl"]
            rows = (
                "SELECT page, url, snapshot, change, NULL AS kind, NULL::TEXT AS subject, 0 AS facts FROM crawl.pages"
            )
        found = f"FROM ({rows}) WHERE contains(lower(concat_ws(' ', page, subject)), lower(?))"
        query = f"SELECT *, count(*) OVER () AS total {found} ORDER BY page LIMIT ? OFFSET ?"
        return self._rows(stages, query, matching, limit, offset)

    def facts(self, page: str) -> Rows:
        """The page's rows of the extract stage's `facts`, in page order. An unchanged page has them too."""
        return self._rows(["extract"], "FROM extract.facts WHERE page = ? ORDER BY position", page)

    def stored_page(self, snapshot: str) -> Page:
        found = self._rows(["crawl"], "FROM crawl.stored_pages WHERE snapshot = ? ORDER BY page LIMIT 1", snapshot)
        site = self.record.site
        return (
            parse_stored(found[0], read_frame(self._home.store, site, found[0]))
            if found
            else stored_page(self._home, site, snapshot)
        )

    def style_sheets(self, page: str) -> list[tuple[str, bytes]]:
        """The CSS stored with the page, by the href that links it."""
        sheets = "SELECT unnest(style_sheets, recursive := true) FROM crawl.pages WHERE page = ?"
        rows = self._rows(["crawl"], f"FROM ({sheets}) JOIN crawl.blobs USING (snapshot)", page)
        return [(row["href"], unpack(row, read_frame(self._home.store, self.record.site, row))) for row in rows]

    @cached_property
    def _base(self) -> Version | None:
        with suppress(InputError):
            return read_version(self._home.store, self.record.site, self.record.base) if self.record.base else None
        return None

    def _rows(self, stages: list[str], query: str, *parameters: object, with_base: bool = False) -> Rows:
        if not all(map(self.record.has_file, stages)):
            return []
        with self.attached(stages, with_base) as db:
            return dicts(db, query, parameters)

    @contextmanager
    def attached(self, stages: list[str], with_base: bool = False) -> Iterator[Connection]:
        """The stages' files by their names and, if asked for, the views of the version that the run began with."""
        with connect(None) as db:
            for stage in stages:
                attach(db, stage, self._home.store.local_copy(self.record.file_key(stage)))
            if with_base:
                view_version(db, self._home.store, self._base)
                if "crawl" in stages:
                    follow_moves(db, "crawl.pages")
            yield db


def stored_page(home: Home, site: str, snapshot: str) -> Page:
    """Any page that is current or that a fact, retired or not, cites."""
    with connect(None) as db:
        view_version(db, home.store, current_version(home.store, site))
        found = dicts(db, "SELECT *, coalesce(url, snapshot) AS page FROM old_blobs WHERE snapshot = ?", [snapshot])
    if not found:
        raise InputError(f"{site} has no stored page with the snapshot {snapshot}.")
    return parse_stored(found[0], read_frame(home.store, site, found[0]))
