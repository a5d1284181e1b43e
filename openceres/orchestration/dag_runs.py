"""Starting and looking up a site's runs, from inside Airflow's API server."""

import json
from collections.abc import Mapping

from airflow.api.common.trigger_dag import trigger_dag
from airflow.exceptions import DagRunAlreadyExists
from airflow.models.dagrun import DagRun
from airflow.models.log import Log
from airflow.utils.session import create_session
from airflow.utils.types import DagRunTriggeredByType
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from openceres.errors import InputError
from openceres.orchestration.dag_states import read_dag_states
from openceres.orchestration.names import dag_id_of
from openceres.report.sites import DagState
from openceres.site.home import Home
from openceres.store.actions import record_action


def dag_states() -> dict[str, DagState]:
    with create_session() as session:
        return read_dag_states(session.connection())


def state_of_run(site: str, run_id: str) -> str | None:
    with create_session() as session:
        named = DagRun.dag_id == dag_id_of(site), DagRun.run_id == run_id
        state: str | None = session.scalar(select(DagRun.state).where(*named))
    return state


def start_run(site: str, run_id: str, options: Mapping[str, object], by: str) -> bool:
    """False where a run with that id exists already."""
    if (dag := dag_states().get(site)) is None or dag.stale:
        raise InputError(f"Airflow has no DAG for {site}. One appears within a minute of its site file being saved.")
    try:
        trigger_dag(
            dag_id_of(site),
            run_id=run_id,
            conf=dict(options),
            triggered_by=DagRunTriggeredByType.UI,
            triggering_user_name=by,
        )
    except (DagRunAlreadyExists, IntegrityError):
        return False
    return True


def audit(home: Home, site: str, by: str, what: str) -> None:
    """In the store, where the site's views read it, and in Airflow's own audit log."""
    record_action(home.store, site, by, what)
    with create_session() as session:
        session.add(Log(event="openceres", owner=by, dag_id=dag_id_of(site), extra=json.dumps({"action": what})))
