"""Crawl: from the source to stored pages, each compared with what was published."""

from collections import Counter
from contextlib import closing, suppress
from datetime import date, datetime, time, timedelta
from time import monotonic

from openceres._wording import count
from openceres.crawl.events import TO_ANOTHER_PAGE, Finished, Validators
from openceres.crawl.source import crawl, locate, source_kind
from openceres.errors import InputError
from openceres.pipeline.gates.checks import waivers
from openceres.pipeline.holds import hold_to_accept, standing_hold
from openceres.pipeline.run import Run
from openceres.pipeline.stages.crawl_log import EventLog, checkpoints_folder
from openceres.pipeline.stages.moves import find_moves
from openceres.seeds.files import read_seeds
from openceres.store.base import StoreError, utc_now
from openceres.store.database import (
    Connection,
    attach,
    connect,
    dicts,
    insert,
    insert_arrow,
    run_script,
    scalar,
)
from openceres.store.runs import RunRecord, StageOutcome, list_runs, read_run
from openceres.store.version_views import hide_lost_blobs, view_version

# The rest of the task's time limit is for the visits under way, and for storing the result.
_CRAWLING_SHARE = 0.75
# A temporary redirect to another of the site's pages counts as lasting once this many earlier runs have met it too.
_RUNS_OF_PATIENCE = 2
_KEEPS_REDIRECTING = "keeps redirecting to another page"


def run_stage(run: Run) -> StageOutcome:
    notices: list[str] = []
    if run.options.accept_held and run.options.held_run:
        # The site may have been published or held again while this run waited. That is no failure of the site's.
        held = standing_hold(run.store, run.site.name, run.record.base)
        if not held or held.run_id != run.options.held_run:
            summary = "nothing was accepted, as the site has been published or held again since"
            return StageOutcome(summary=summary, skipped=True, counts={"pages": 0})
    # A host whose clock is behind must still come after the version that it builds on.
    began_at = max(utc_now(), run.base.published_at + timedelta(microseconds=1)) if run.base else utc_now()
    with run.write("crawl") as db:
        view_version(db, run.store, run.base)
        if run.options.accept_held:
            accepted = hold_to_accept(run.store, run.site.name, run.record.base, run.options.held_run)
            _take_held_pages(run, db, accepted, began_at)
            db.execute("INSERT INTO seeds FROM held.seeds")
            run.record.waived = waivers(accepted)
            alike = accepted.options.model_dump(include={"relearn", "reextract"}) | {"held_run": accepted.run_id}
            run.options = run.record.options = run.options.model_copy(update=alike)
            notices.append(f"Accepting the pages of the held run {accepted.run_id}.")
        else:
            held = standing_hold(run.store, run.site.name, run.record.base) if run.options.reextract else None
            if run.site.seeds:
                insert_arrow(db, "seeds", read_seeds(run.home.resolve(run.site.seeds)))
            if held:
                # With the published pages the gates would pass, and the hold would end with nothing fixed.
                _take_held_pages(run, db, held, began_at)
                run.record.waived = held.waived
                notices.append(f"Extracting from the pages of the held run {held.run_id}.")
            elif run.options.reextract:
                _take_stored_pages(run, db, began_at)
            else:
                notices += _fetch(run, db, began_at)
        outcome = _outcome(db, notices)
    run.store.delete_folder(checkpoints_folder(run))
    return outcome


def _fetch(run: Run, db: Connection, began_at: datetime) -> list[str]:
    source, notices = locate(run.site.source, run.home.root), []
    kind, as_of = source_kind(source), run.options.as_of
    if as_of and kind != "archive":
        notices.append(f"Only WARC files can be replayed, so this run reads the source as it is now, not on {as_of}.")
        as_of = None
    replayed_to = min(datetime.combine(as_of, time.max), began_at) if as_of else None
    if lost := hide_lost_blobs(db, run.store, run.site.name):
        notices.append(f"The store's packs have lost {count(lost, 'page')}. Those that are read now are stored again.")
    known = {} if as_of else _validators(db, "old_pages WHERE snapshot IS NOT NULL ORDER BY seen_at, page")
    with EventLog(run, db, began_at, resumable=kind == "live") as log:
        if log.pages:
            notices.append(f"Went on from the {count(log.pages, 'page')} that an earlier attempt had read.")
        finished = _read_source(run, db, source, known, as_of, log)
    insert(db, "pending", finished.pending.items())
    _end_lasting_detours(run, db)
    run_script(
        db,
        "stages/crawl_compare",
        began_at=log.began_at,
        replayed_to=replayed_to,
        is_archive=kind == "archive",
        exhaustive=finished.exhaustive,
        cut_short=finished.cut_short,
        last_pages_read=run.base.pages_read if run.base and not as_of else None,
    )
    if not as_of:
        insert(db, "moved", list(find_moves(db, run.packs)))
    run_script(db, "stages/crawl_moves")
    if kind != "live" and not (log.pages or as_of or run.base):
        example = scalar(db, "SELECT ' (' || min(page || ': ' || reason) || ')' FROM left_out") or ""
        raise InputError(f"{source} holds no page that can be read{example}. Check the source.")
    if finished.cut_short:
        notices.append(f"The crawl was cut short: {finished.cut_short}. Pages not reached keep their facts.")
    if finished.pending:
        notices.append(f"The next run goes on with {count(len(finished.pending), 'URL')} not read yet.")
    return [*notices, *finished.notices]


def _read_source(
    run: Run, db: Connection, source: str, known: dict[str, Validators], as_of: date | None, log: EventLog
) -> Finished:
    resumed = "(FROM captured UNION ALL BY NAME FROM old_pages SEMI JOIN confirmed USING (page))"
    events = crawl(
        source,
        run.site.crawl,
        known,
        page_limit=run.options.page_limit,
        as_of=as_of,
        browser=run.site.browser,
        login=run.site.login,
        deadline=monotonic() + _CRAWLING_SHARE * 60 * run.site.time_limit_minutes,
        pending=_left_pending(run),
        already_read=_validators(db, resumed),
    )
    with closing(events):
        for event in events:
            if isinstance(event, Finished):
                return event
            log.add(event)
            run.progress(log.pages, None)
    return Finished(exhaustive=False, cut_short="the crawl ended early")


def _end_lasting_detours(run: Run, db: Connection) -> None:
    if not (pages := set(db.execute("SELECT page FROM not_read WHERE reason = ?", [TO_ANOTHER_PAGE]).fetchall())):
        return
    runs = (other for other in list_runs(run.store, run.site.name) if other.run_id != run.record.run_id)
    earlier = [
        other for other in runs if other.ran("crawl") and not (other.options.reextract or other.options.accept_held)
    ]
    if len(earlier) < _RUNS_OF_PATIENCE:
        return
    for other in earlier[:_RUNS_OF_PATIENCE]:
        with connect(run.store.local_copy(other.file_key("crawl")), read_only=True) as before:
            met = "SELECT page FROM left_out WHERE reason IN (?, ?)"
            pages &= set(before.execute(met, [TO_ANOTHER_PAGE, _KEEPS_REDIRECTING]).fetchall())
    db.execute(
        "UPDATE not_read SET outcome = 'gone', reason = ? WHERE page IN (SELECT unnest(?::VARCHAR[]))",
        [_KEEPS_REDIRECTING, [page for (page,) in pages]],
    )


def _validators(db: Connection, pages: str) -> dict[str, Validators]:
    rows = db.execute(f"SELECT page, etag, last_modified, notes FROM {pages}").fetchall()
    return {page: Validators(*validators) for page, *validators in rows}


def _left_pending(run: Run) -> dict[str, int]:
    """What the published run had no time for. Without it, the crawl finds those URLs again by their links."""
    with suppress(InputError, StoreError):
        last = read_run(run.store, run.site.name, run.base.run_id) if run.base else None
        if last and last.ran("crawl") and "pending" in last.stages["crawl"].counts:
            with connect(run.store.local_copy(last.file_key("crawl")), read_only=True) as db:
                return dict(db.execute("FROM pending ORDER BY rowid").fetchall())
    return {}


def _take_stored_pages(run: Run, db: Connection, began_at: datetime) -> None:
    if not run.base:
        raise InputError(f"{run.site.name} has no stored pages to extract from again. Run it once with fetching.")
    run_script(db, "stages/crawl_stored", began_at=began_at)
    insert(db, "pending", _left_pending(run).items())


def _take_held_pages(run: Run, db: Connection, held: RunRecord, began_at: datetime) -> None:
    """What gets published is what the operator looked at, whatever the site shows by now."""
    attach(db, "held", run.store.local_copy(held.file_key("crawl")))
    for table in ("pages", "blobs", "left_out", "about", "pending", "absent", "answers"):
        db.execute(f"INSERT INTO {table} FROM held.{table}")
    db.execute("UPDATE about SET began_at = ?", [began_at])


def _outcome(db: Connection, notices: list[str]) -> StageOutcome:
    counts = Counter(dict(db.execute("SELECT change, count(*) FROM pages GROUP BY ALL ORDER BY ALL").fetchall()))
    pages = counts.total()
    counts.update(dict(db.execute("SELECT outcome, count(*) FROM left_out GROUP BY ALL ORDER BY ALL").fetchall()))
    counts += Counter(pending=scalar(db, "SELECT count(*) FROM pending"))
    reasons = "SELECT outcome, reason, count(*) AS n, min(page) AS page FROM left_out WHERE outcome <> 'gone'"
    for group in dicts(db, f"{reasons} GROUP BY ALL ORDER BY outcome, n DESC, reason LIMIT 8"):
        example = group["page"] if group["n"] == 1 else f"such as {group['page']}"
        notices.append(f"{group['n']:,} {group['outcome']}: {group['reason']} ({example})")
    summary = f"{count(pages, 'page')} read" + "".join(f", {n:,} {what}" for what, n in counts.items())
    replayed_to = scalar(db, "SELECT replayed_to FROM about")
    retires = scalar(db, "SELECT count(*) FROM left_out SEMI JOIN old_spans USING (page) WHERE outcome = 'gone'")
    if replayed_to and not (pages or counts["failed"] or retires):
        summary = f"the archive has no page up to {replayed_to:%Y-%m-%d}"
        return StageOutcome(summary=summary, skipped=True, counts={"pages": 0, "replay": 1})
    replay = {"replay": 1} if replayed_to else {}
    return StageOutcome(summary=summary, counts={"pages": pages, **counts, **replay}, notices=notices)
