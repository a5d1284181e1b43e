"""Prunes the logs that Airflow keeps on this host's disk, which it never does itself."""

import shutil
import time
from contextlib import suppress
from datetime import UTC
from pathlib import Path

from openceres.orchestration.names import dag_id_of
from openceres.site.home import Home
from openceres.store.runs import list_runs

_PARSING_LOG_SECONDS = 7 * 24 * 3600


def logs_of(logs: Path, site: str) -> Path:
    return logs / f"dag_id={dag_id_of(site)}"


def prune_logs(home: Home, site: str, logs: Path) -> None:
    """A run's logs go with its record. One that failed before it had a record keeps them as long as its neighbours."""
    if runs := list_runs(home.store, site):
        kept = {f"run_id={run.run_id}" for run in runs}
        older = (folder for folder in logs_of(logs, site).glob("run_id=*") if folder.name not in kept)
        _delete_older(list(older), runs[-1].started_at.replace(tzinfo=UTC).timestamp())
    # These are about all DAGs, so they are ours to delete only in the Airflow of `up`.
    days = (home.airflow_dir / "logs" / "dag_processor").glob("????-??-??")
    _delete_older(list(days), time.time() - _PARSING_LOG_SECONDS)


def _delete_older(folders: list[Path], moment: float) -> None:
    for folder in folders:
        with suppress(OSError):
            if folder.stat().st_mtime < moment:
                shutil.rmtree(folder)
