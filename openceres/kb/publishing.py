"""Making a site's next version from its current one and from what was seen."""

import secrets
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, get_args

from openceres.kb.changes import note_changes
from openceres.site.home import Home
from openceres.store.base import STORE_FORMAT, utc_now
from openceres.store.database import Connection, dicts, run_script, scalar, script, view_parquet, write_parquet
from openceres.store.keys import versions_folder
from openceres.store.version_views import follow_moves, view_version
from openceres.store.versions import Version, VersionTable, checksum, model_file_name


@dataclass(frozen=True)
class Release:
    """What a new version takes from its run, besides pages and facts. `model_json` goes with `model`."""

    site: str
    run_id: str
    extraction: str
    approach: str
    model: str | None
    model_json: bytes | None
    pages_read: int
    replay: bool = False
    restores: int | None = None
    id_name: str = ""
    taught: dict[str, dict[str, Any]] = field(default_factory=dict)
    ruled_labels: list[str] = field(default_factory=list)
    linking: dict[str, Any] | None = None


def build_version(home: Home, db: Connection, current: Version | None, release: Release) -> Version:
    """Stores the version's files, but does not make it current.

    `db` has the publish stage's tables, which this fills, and the `seen_*` views that merge.sql reads.
    """
    store, number = home.store, current.number + 1 if current else 1
    view_version(db, store, current)
    follow_moves(db, "seen_pages", "seen.decided_at > old.decided_at")
    renamed = _follow_names(db)
    # A host whose clock is behind must still come after what it builds on.
    after_current = current.published_at + timedelta(microseconds=1) if current else None
    published_at = max(filter(None, (utc_now(), after_current, scalar(db, "SELECT max(decided_at) FROM seen_pages"))))
    run_script(db, "publish/merge", replay=release.replay, published_at=published_at)
    if current and not scalar(db, "SELECT count(*) FROM windows WHERE closes IS NULL"):
        # Only the past was filled in, so the site's present model stays.
        model_json = store.read(current.model_key) if current.model else None
        release = replace(
            release,
            approach=current.approach,
            model=current.model,
            model_json=model_json,
            pages_read=current.pages_read,
            taught=current.taught,
        )
    with home.scratch() as folder:
        write_parquet(db, "FROM new_spans ORDER BY page, position, since, id", folder / "spans")
        write_parquet(db, "FROM new_pages ORDER BY page", folder / "pages")
        write_parquet(db, "FROM new_blobs", folder / "blobs")
        view_parquet(db, "spans", folder / "spans")
        run_script(db, "publish/delta")
        if current:
            note_changes(db)
        [totals] = dicts(db, script("publish/totals"))
        version = Version(
            format=STORE_FORMAT,
            site=release.site,
            number=number,
            run_id=release.run_id,
            extraction=release.extraction,
            published_at=published_at,
            folder=f"{versions_folder(release.site)}/{number:08}-{secrets.token_hex(4)}",
            model=release.model,
            model_file=model_file_name(release.model_json) if release.model_json else None,
            approach=release.approach,
            pages_read=release.pages_read,
            restores=release.restores,
            renamed=renamed,
            taught=release.taught,
            ruled_labels=release.ruled_labels,
            checksums={table: checksum(folder / table) for table in get_args(VersionTable)},
            id_name=current.id_name if current else release.id_name or release.site,
            former_names=current.former_names if current else [],
            first_published_at=current.first_published_at if current else utc_now(),
            linking=release.linking or (current.linking if current else {}),
            **totals,
        )
        for table in get_args(VersionTable):
            store.move_in(version.file_key(table), folder / table)
    if release.model_json is not None:
        store.write(version.model_key, release.model_json)
    return version


def _follow_names(db: Connection) -> int:
    """Counts the facts that a correction has given another predicate or subject."""
    run_script(db, "places")
    db.execute(
        """CREATE TEMP TABLE renamed_facts AS
        SELECT old.page, old.label, old.subject, old.predicate,
            place_of(old.label, old.section, old.item, old.record, old.page_type) AS place,
            seen.subject AS new_subject, seen.predicate AS new_predicate
        FROM old_spans AS old JOIN seen_facts AS seen USING (id)
        WHERE is_latest AND (old.subject <> seen.subject OR old.predicate <> seen.predicate)"""
    )
    if renamed := int(scalar(db, "SELECT count(*) FROM renamed_facts")):
        run_script(db, "publish/follow_names")
    return renamed
