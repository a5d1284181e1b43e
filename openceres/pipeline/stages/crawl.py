"""Crawl: from the source to stored pages, each compared with what was published."""

from collections import Counter
from contextlib import closing
from datetime import datetime, time, timedelta

from openceres._wording import count
from openceres.crawl.events import Captured, Finished, Moved, OutOfScope, PageEvent, Unchanged, Validators
from openceres.crawl.source import crawl, locate, source_kind
from openceres.errors import InputError
from openceres.pipeline.gates.checks import waivers
from openceres.pipeline.run import Run
from openceres.seeds.files import read_seeds
from openceres.store.base import as_utc, utc_now
from openceres.store.database import Connection, attach, dicts, insert, insert_arrow, run_script, scalar
from openceres.store.packs import PackWriter
from openceres.store.runs import RunRecord, StageOutcome, list_runs
from openceres.store.version_views import view_version

_BATCH_PAGES = 2_000
_RECENT_RUNS = 50
_REMEMBERED_SHEETS = 200


def run_stage(run: Run) -> StageOutcome:
    notices: list[str] = []
    # A host whose clock is behind must still come after the version that it builds on.
    began_at = max(utc_now(), run.base.published_at + timedelta(microseconds=1)) if run.base else utc_now()
    with run.write("crawl") as db:
        view_version(db, run.store, run.base)
        held = _standing_hold(run) if run.options.accept_held or run.options.reextract else None
        if run.options.accept_held:
            if not held:
                raise InputError(
                    f"{run.site.name} has no held run to accept: none was held since it was last published."
                )
            _take_held_pages(run, db, held, began_at)
            db.execute("INSERT INTO seeds FROM held.seeds")
            run.record.waived = waivers(held)
            notices.append(f"Accepting the pages of the held run {held.run_id}.")
        else:
            if run.site.seeds:
                insert_arrow(db, "seeds", read_seeds(run.home.resolve(run.site.seeds)))
            if held:
                # With the published pages the gates would pass, and the hold would end with nothing mended.
                _take_held_pages(run, db, held, began_at)
                run.record.waived = held.waived
                notices.append(f"Extracting from the pages of the held run {held.run_id}.")
            elif run.options.reextract:
                _take_stored_pages(run, db, began_at)
            else:
                notices += _fetch(run, db, began_at)
        return _outcome(db, notices)


def _fetch(run: Run, db: Connection, began_at: datetime) -> list[str]:
    source, notices = locate(run.site.source, run.home.root), []
    kind, as_of = source_kind(source), run.options.as_of
    if as_of and kind != "archive":
        notices.append(f"Only WARC files can be replayed, so this run reads the source as it is now, not on {as_of}.")
        as_of = None
    replayed_to = min(datetime.combine(as_of, time.max), began_at) if as_of else None
    stored = db.execute("SELECT page, etag, last_modified, notes FROM old_pages WHERE snapshot IS NOT NULL").fetchall()
    known = {} if as_of else {page: Validators(*validators) for page, *validators in stored}
    run_script(db, "stages/crawl_events")
    packs = PackWriter(run.store, run.site.name, (row[0] for row in db.execute("FROM old_blobs").fetchall()))
    log = _EventLog(db, packs)
    finished = Finished(exhaustive=False, cut_short="the crawl ended early")
    limit, browser = run.options.page_limit, run.site.browser
    with closing(crawl(source, run.site.crawl, known, page_limit=limit, as_of=as_of, browser=browser)) as events:
        for event in events:
            if isinstance(event, Finished):
                finished = event
            else:
                log.add(event)
                run.progress(log.pages, None)
    log.flush()
    insert(db, "blobs", packs.blobs)
    run_script(
        db,
        "stages/crawl_compare",
        began_at=began_at,
        replayed_to=replayed_to,
        exhaustive=finished.exhaustive,
        cut_short=finished.cut_short,
        last_pages_read=run.base.pages_read if run.base and not as_of else None,
    )
    if kind != "live" and not (log.pages or as_of or run.base):
        example = scalar(db, "SELECT ' (' || min(page || ': ' || reason) || ')' FROM left_out") or ""
        raise InputError(f"{source} holds no page that can be read{example}. Check the source.")
    if finished.cut_short:
        notices.append(f"The crawl was cut short: {finished.cut_short}. Pages not reached keep their facts.")
    return notices


class _EventLog:
    """Writes a crawl's events to the tables of crawl_events.sql, a batch at a time."""

    def __init__(self, db: Connection, packs: PackWriter) -> None:
        self.pages = 0
        self._db = db
        self._packs = packs
        self._rows: dict[str, list[tuple[object, ...]]] = {"captured": [], "confirmed": [], "not_read": []}
        self._sheets: dict[bytes, str] = {}

    def add(self, event: PageEvent) -> None:
        name = _storable(event.name)
        if isinstance(event, Captured):
            self._append("captured", name, *self._store(event))
        elif isinstance(event, Unchanged):
            self._append("confirmed", name)
        elif isinstance(event, Moved):
            self._append("not_read", name, "gone", "redirects to another page")
        elif isinstance(event, OutOfScope):
            self._append("not_read", name, "skipped", event.reason)
        else:
            self._append("not_read", name, type(event).__name__.lower(), _storable(event.reason))
        self.pages += isinstance(event, Captured | Unchanged)

    def flush(self) -> None:
        self._packs.flush()
        for table, rows in self._rows.items():
            insert(self._db, table, rows)
            rows.clear()

    def _append(self, table: str, *row: object) -> None:
        rows = self._rows[table]
        rows.append(row)
        if len(rows) >= _BATCH_PAGES:
            insert(self._db, table, rows)
            rows.clear()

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


def _take_stored_pages(run: Run, db: Connection, began_at: datetime) -> None:
    if not run.base:
        raise InputError(f"{run.site.name} has no stored pages to extract from again. Run it once with fetching.")
    run_script(db, "stages/crawl_stored", began_at=began_at)


def _standing_hold(run: Run) -> RunRecord | None:
    """The run that was held back last, unless the site has been published since."""
    others = [other for other in list_runs(run.store, run.site.name, _RECENT_RUNS) if other.folder != run.record.folder]
    last = next((other for other in others if other.status in ("held", "published", "unchanged")), None)
    return last if last and last.status == "held" and last.base == run.record.base else None


def _take_held_pages(run: Run, db: Connection, held: RunRecord, began_at: datetime) -> None:
    """What gets published is what the operator looked at, whatever the site shows by now."""
    attach(db, "held", run.store.local_copy(held.file_key("crawl")))
    for table in ("pages", "blobs", "left_out", "about"):
        db.execute(f"INSERT INTO {table} BY NAME FROM held.{table}")
    db.execute("UPDATE about SET began_at = ?", [began_at])


def _outcome(db: Connection, notices: list[str]) -> StageOutcome:
    counts = Counter(dict(db.execute("SELECT change, count(*) FROM pages GROUP BY ALL ORDER BY ALL").fetchall()))
    pages = counts.total()
    counts.update(dict(db.execute("SELECT outcome, count(*) FROM left_out GROUP BY ALL ORDER BY ALL").fetchall()))
    reasons = "SELECT outcome, reason, count(*) AS n, min(page) AS page FROM left_out WHERE outcome <> 'gone'"
    for group in dicts(db, f"{reasons} GROUP BY ALL ORDER BY outcome, n DESC, reason LIMIT 8"):
        example = group["page"] if group["n"] == 1 else f"such as {group['page']}"
        notices.append(f"{group['n']:,} {group['outcome']}: {group['reason']} ({example})")
    summary = f"{count(pages, 'page')} read" + "".join(f", {n:,} {what}" for what, n in counts.items())
    replay = {"replay": 1} if scalar(db, "SELECT replayed_to FROM about") else {}
    return StageOutcome(summary=summary, counts={"pages": pages, **counts, **replay}, notices=notices)


def _storable(text: str) -> str:
    """File names need not be valid Unicode."""
    return text.encode("utf-8", "backslashreplace").decode()
