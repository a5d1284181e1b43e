"""A run's changes of values, old beside new."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from openceres.kb.changes import count_changes, note_changes
from openceres.report.inspection import RunView
from openceres.report.paging import Slice
from openceres.store.database import Connection, dicts, run_script, scalar


@dataclass(frozen=True)
class RunChanges:
    """`counts` are by kind of change. The rows come largest first."""

    counts: dict[str, int]
    slice: Slice


def changes_of(run: RunView, size: int, offset: int = 0) -> RunChanges | None:
    """What the run changed or, if it did not publish, what it would have. A site's first run has nothing to compare."""
    if run.record.ran("publish"):
        with run.connect("publish") as db:
            noted = scalar(db, "SELECT count(*) FROM duckdb_tables() WHERE table_name = 'changes'")
            return _read(db, size, offset) if noted else None
    if not (run.record.base and run.record.has_file("extract")):
        return None
    with run.attached(["crawl", "extract"], with_base=True) as db:
        run_script(db, "stages/record_names")
        run_script(db, "inspect/held_changes")
        note_changes(db)
        return _read(db, size, offset)


def _read(db: Connection, size: int, offset: int) -> RunChanges:
    query = "SELECT *, (SELECT count(*) FROM changes) AS total FROM changes ORDER BY rowid LIMIT ? OFFSET ?"
    return RunChanges(count_changes(db), Slice.fetch(lambda *page: dicts(db, query, page), size, offset))


def changes_since(kb: Connection, moment: datetime, sites: Sequence[str], size: int, offset: int) -> Slice:
    """Across runs and sites. Each row has the `id` of the fact that came or went, or of one of its whole thing's."""
    run_script(kb, "inspect/changes_since", moment=moment, sites=list(sites))
    return Slice.fetch(lambda limit, start: dicts(kb, "FROM with_fact_ids(?, ?)", [limit, start]), size, offset)
