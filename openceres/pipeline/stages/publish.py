"""Publish: merge the run into the site's history, make that version current, and bring kb.duckdb up to it."""

import json

import duckdb

from openceres._wording import count
from openceres.kb.changes import count_changes
from openceres.kb.file import read_kb, writer_lock
from openceres.kb.linking.linker import unmet_settings
from openceres.kb.publishing import Release, build_version
from openceres.kb.reading import update_kb
from openceres.pipeline.run import Run
from openceres.store.database import (
    AMPLE_MEMORY,
    LITTLE_MEMORY,
    Connection,
    attach,
    limit_memory,
    run_script,
    scalar,
    script,
)
from openceres.store.runs import StageOutcome, describe_change
from openceres.store.version_views import view_version
from openceres.store.versions import Version, current_version, newest_first


def run_stage(run: Run) -> StageOutcome:
    """Sites take turns, so that changes reach the KB in the order of their dates."""
    run.home.root.mkdir(parents=True, exist_ok=True)
    with writer_lock(run.home.kb_path):
        return _publish(run)


def _publish(run: Run) -> StageOutcome:
    version, limits = _published_before(run), [LITTLE_MEMORY, "640MB", AMPLE_MEMORY]
    while version is None:
        try:
            version = _attempt(run, limits[0])
        except duckdb.OutOfMemoryException:
            if not (limits := limits[1:]):
                raise
    counts = {"version": version.number, "facts": version.facts, "added": version.added, "retired": version.retired}
    counts |= {"renamed": version.renamed} if version.renamed else {}
    with run.write("publish", "extract") as db:
        attach(db, "merged", run.store.local_copy(run.record.file_key("publish")))
        db.execute("INSERT INTO delta FROM merged.delta; INSERT INTO verification FROM merged.verification")
        if scalar(db, "SELECT version_mismatches FROM verification"):
            return StageOutcome(summary="the new version differs from what was extracted, and was not published")
        past = "SELECT change, count(*) FROM delta WHERE change IN ('backdated', 'ended') GROUP BY ALL"
        counts |= dict(db.execute(past).fetchall())
        counts |= {f"values_{kind}": number for kind, number in _changes(db, version).items()}
        update_kb(run.home, version)
        db.execute("UPDATE verification SET kb_mismatches = ?", [_kb_mismatches(run, version)])
    summary = f"version {version.number}: {count(version.facts, 'fact')}, {describe_change(counts)}"
    with read_kb(run.home.kb_path) as kb:
        notices = unmet_settings(kb, version.site, version.linking)
    return StageOutcome(summary=summary, counts=counts, notices=notices)


def _changes(db: Connection, version: Version) -> dict[str, int]:
    """Takes over the first attempt's table, and counts it. A first version has none, as all its things are added."""
    if version.number == 1:
        things = "SELECT count(DISTINCT (page, item IS NULL, subject)) FROM extract.facts"
        return {"added": scalar(db, things), "removed": 0, "changed": 0}
    db.execute("CREATE TABLE changes AS FROM merged.changes")
    return count_changes(db)


def _published_before(run: Run) -> Version | None:
    """A retry finds the version of its first attempt, so publishing twice changes nothing."""
    for version in newest_first(run.store, run.site.name):
        if version.number <= (run.record.base or 0):
            break
        if version.run_id == run.record.run_id and version.extraction == _extraction(run):
            return version
    return None


def _attempt(run: Run, memory: str) -> Version | None:
    """None when another run of the site published meanwhile. The next attempt builds on that run's version."""
    with run.write("publish", "crawl", "extract") as db:
        limit_memory(db, memory)
        run_script(db, "stages/record_names")
        run_script(db, "publish/seen_by_run")
        version = build_version(run.home, db, current_version(run.store, run.site.name), _release(run, db))
        sound = not scalar(db, "SELECT version_mismatches FROM verification")
    if sound and version.claim(run.store):
        return version
    run.store.delete_folder(version.folder)
    return None if sound else version


def _extraction(run: Run) -> str:
    """Tells apart the extractions of one run, whose extract stage may be run again."""
    return run.record.stages["extract"].finished_at.isoformat()


def _release(run: Run, db: Connection) -> Release:
    model = run.model()
    taught = db.execute("SELECT name, entry FROM extract.taught").fetchall()
    return Release(
        site=run.site.name,
        run_id=run.record.run_id,
        extraction=_extraction(run),
        approach=run.site.approach,
        model=model.id if model else None,
        model_json=model.to_json().encode() if model else None,
        # The next run's page count is held against this, so a crawl cut short must not lower it.
        pages_read=scalar(db, "SELECT (SELECT count(*) FROM crawl.pages) + unreached FROM crawl.about"),
        replay=run.record.is_replay,
        id_name=run.id_name,
        taught={name: json.loads(entry) for name, entry in taught},
        ruled_labels=[label for (label,) in db.execute("FROM extract.ruled_labels").fetchall()],
        linking=run.site.linking,
    )


def _kb_mismatches(run: Run, version: Version) -> int | None:
    with read_kb(run.home.kb_path) as db:
        if scalar(db, "SELECT version FROM sites WHERE site = ?", [version.site]) > version.number:
            return None
        view_version(db, run.store, version)
        return int(scalar(db, script("publish/compare_with_kb"), [version.site]))
