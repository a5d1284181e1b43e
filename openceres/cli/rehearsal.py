"""What `run --dry-run` prints."""

from openceres._wording import count
from openceres.cli.progress import print_predicates
from openceres.cli.terminal import print_table
from openceres.report.changes import changes_of
from openceres.report.inspection import RunView
from openceres.site.home import Home
from openceres.store.runs import RunRecord

_SHOWN_CHANGES = 200
_COLUMNS = ("subject", "record_name", "predicate", "change", "old_object", "new_object")


def print_rehearsal(home: Home, record: RunRecord) -> None:
    run = RunView(home, record.site, record.run_id)
    if changes := changes_of(run, _SHOWN_CHANGES):
        rows = changes.slice.rows
        if rows:
            print_table(_COLUMNS, ([row[name] for name in _COLUMNS] for row in rows))
        if more := changes.slice.total - len(rows):
            print(f"and {more:,} more")
        added, retired = (sum(row["total"] for row in run.delta(change, 1)) for change in ("added", "retired"))
    elif record.ran("extract"):
        print_predicates(run)
        added, retired = record.stages["extract"].counts["triples"], 0
    else:
        return
    print(f"\n{record.site}: a run would add {count(added, 'fact')} and retire {retired:,}. Nothing was published.")
