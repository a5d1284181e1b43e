"""Storing a crawl's events as they come, in such a way that a retry of the task can go on from them."""

import time
from datetime import datetime, timedelta
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from openceres.crawl.events import Captured, Failed, Gone, Moved, OutOfScope, PageEvent, Unchanged, Validators
from openceres.pipeline.run import Run
from openceres.store.base import as_utc, utc_now
from openceres.store.database import Connection, insert, run_script
from openceres.store.model import fingerprint
from openceres.store.packs import Blob, PackWriter

_BATCH_EVENTS = 2_000
_REMEMBERED_SHEETS = 200
_MOST_ANSWERS, _ANSWER_BYTES = 12, 256 * 2**10
# A killed task loses the last seconds of its crawl, or the last tenth.
_CHECKPOINT_SECONDS, _CHECKPOINT_SHARE = 2, 0.1
_FRESH_ENOUGH = timedelta(days=1)

_Text = str | None


class _Checkpoint(BaseModel):
    """What was read since the checkpoint before, as rows of the tables of the same names."""

    setup: str
    began_at: datetime
    captured: list[tuple[str, _Text, str, _Text, _Text, _Text, _Text, datetime | None, list[dict[str, str]]]]
    confirmed: list[tuple[str]]
    blobs: list[Blob]


def checkpoints_folder(run: Run) -> str:
    return f"{run.record.folder}/checkpoints"


class EventLog:
    """Writes to the tables of crawl_events.sql. Only a `resumable` log writes checkpoints, and starts from them."""

    def __init__(self, run: Run, db: Connection, began_at: datetime, resumable: bool) -> None:
        self.pages = 0
        self.began_at = began_at
        self._run = run
        self._db = db
        self._resumable = resumable
        self._setup = fingerprint(run.site.source, run.site.crawl.model_dump(mode="json"), run.record.base)
        self._checkpoints = 0
        self._rows: dict[str, list[Any]] = {table: [] for table in ("captured", "confirmed", "moved", "not_read")}
        self._sheets: dict[bytes, str] = {}
        self._answered: set[str] = set()
        self._is_whole = True
        self._started = self._flushed = time.monotonic()
        run_script(db, "stages/crawl_events")
        if resumable:
            self._resume()
        stored = db.execute("SELECT snapshot FROM old_blobs UNION ALL SELECT snapshot FROM blobs").fetchall()
        self._packs = PackWriter(run.store, run.site.name, (snapshot for (snapshot,) in stored))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """What came before an error is kept too, unless the error struck in the middle of storing."""
        if self._is_whole:
            self._flush()

    def add(self, event: PageEvent) -> None:
        self._is_whole = False
        name = _storable(event.name)
        if isinstance(event, Captured):
            self._rows["captured"].append((name, *self._store(event)))
        elif isinstance(event, Unchanged):
            self._rows["confirmed"].append((name,))
        elif isinstance(event, Moved):
            self._rows["moved"].append((name, _storable(event.to)))
        else:
            outcome = "out of scope" if isinstance(event, OutOfScope) else type(event).__name__.lower()
            self._rows["not_read"].append((name, outcome, _storable(event.reason)))
            if isinstance(event, Failed | Gone):
                self._keep_answer(event)
        self.pages += isinstance(event, Captured | Unchanged)
        if sum(map(len, self._rows.values())) >= _BATCH_EVENTS or self._checkpoint_is_due():
            self._flush()
        self._is_whole = True

    def _keep_answer(self, event: Failed | Gone) -> None:
        answer, reason = event.answer, _storable(event.reason)
        if answer and answer.body.strip() and reason not in self._answered and len(self._answered) < _MOST_ANSWERS:
            self._answered.add(reason)
            insert(self._db, "answers", [(_storable(event.name), reason, answer.body[:_ANSWER_BYTES], answer.charset)])

    def _checkpoint_is_due(self) -> bool:
        now = time.monotonic()
        return self._resumable and now - self._flushed > max(
            _CHECKPOINT_SECONDS, _CHECKPOINT_SHARE * (now - self._started)
        )

    def _flush(self) -> None:
        self._packs.flush()
        rows = self._rows | {"blobs": self._packs.blobs}
        if self._resumable and (rows["captured"] or rows["confirmed"]):
            checkpoint = _Checkpoint.model_validate({"setup": self._setup, "began_at": self.began_at, **rows})
            key = f"{checkpoints_folder(self._run)}/{self._checkpoints:06}.json"
            self._run.store.write(key, checkpoint.model_dump_json().encode())
            self._checkpoints += 1
        for table, waiting in rows.items():
            insert(self._db, table, waiting)
            waiting.clear()
        self._flushed = time.monotonic()

    def _resume(self) -> None:
        """Each checkpoint may rely on the blobs of those before, so none is used after one that cannot be."""
        store, usable = self._run.store, True
        for entry in store.entries(checkpoints_folder(self._run)):
            if usable and (checkpoint := self._usable(store.read(entry.key))):
                for table in ("captured", "confirmed", "blobs"):
                    insert(self._db, table, getattr(checkpoint, table))
                self.began_at = checkpoint.began_at
                self.pages += len(checkpoint.captured) + len(checkpoint.confirmed)
                self._checkpoints += 1
            else:
                usable = False
                store.delete(entry.key)

    def _usable(self, stored: bytes) -> _Checkpoint | None:
        try:
            checkpoint = _Checkpoint.model_validate_json(stored)
        except ValidationError:
            return None
        is_fresh = utc_now() - checkpoint.began_at < _FRESH_ENOUGH
        return checkpoint if is_fresh and checkpoint.setup == self._setup else None

    def _store(self, page: Captured) -> tuple[object, ...]:
        snapshot = self._packs.add(page.body, page.url, page.charset)
        sheets = [{"href": _storable(href), "snapshot": self._sheet(css)} for href, css in page.style_sheets]
        given = page.validators or Validators()
        captured_at = page.captured_at and as_utc(page.captured_at)
        return page.url, snapshot, page.charset, given.etag, given.last_modified, given.notes, captured_at, sheets

    def _sheet(self, css: bytes) -> str:
        if css not in self._sheets:
            if len(self._sheets) > _REMEMBERED_SHEETS:
                self._sheets.clear()
            self._sheets[css] = self._packs.add(css)
        return self._sheets[css]


def _storable(text: str) -> str:
    """File names need not be valid Unicode."""
    return text.encode("utf-8", "backslashreplace").decode()
