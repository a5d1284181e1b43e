"""What Airflow knows of the sites' DAGs. Plain SQL, so that `site list` need not spend seconds importing Airflow."""

from datetime import datetime

from sqlalchemy import Boolean, Connection, DateTime, column, create_engine, func, inspect, select, table
from sqlalchemy.exc import SQLAlchemyError

from openceres._logs import get_logger
from openceres.orchestration.airflow_home import AirflowHome
from openceres.orchestration.names import DAG_PREFIX
from openceres.report.sites import DagRun, DagState
from openceres.site.home import Home
from openceres.store.base import as_utc

log = get_logger(__name__)

_DAGS = table(
    "dag",
    column("dag_id"),
    column("is_paused", Boolean),
    column("is_stale", Boolean),
    column("next_dagrun_create_after", DateTime),
)
_RUNS = table(
    "dag_run", column("id"), column("dag_id"), column("run_id"), column("state"), column("queued_at", DateTime)
)


def read_dag_states(database: Connection) -> dict[str, DagState]:
    """By site."""
    latest = select(func.max(_RUNS.c.id)).where(_RUNS.c.dag_id.startswith(DAG_PREFIX)).group_by(_RUNS.c.dag_id)
    runs = {
        row.dag_id: DagRun(row.run_id, row.state, _utc(row.queued_at))
        for row in database.execute(select(_RUNS).where(_RUNS.c.id.in_(latest)))
    }
    draining = _draining(database)
    return {
        dag_id.removeprefix(DAG_PREFIX): DagState(paused, stale, _utc(due), runs.get(dag_id), dag_id in draining)
        for dag_id, paused, stale, due in database.execute(select(_DAGS).where(_DAGS.c.dag_id.startswith(DAG_PREFIX)))
    }


def dag_states_of(home: Home) -> dict[str, DagState]:
    """From outside Airflow. A home that has never run one has none."""
    address = AirflowHome(home).database_address()
    if address is None:
        return {}
    try:
        engine = create_engine(address, connect_args={"connect_timeout": 5} if address.startswith("postgres") else {})
        with engine.connect() as database:
            states = read_dag_states(database)
        engine.dispose()
    except (SQLAlchemyError, ImportError) as error:
        # The message may quote the address, with its password.
        log.warning(
            "Airflow's database cannot be read (%s), so its view of the sites is missing.", type(error).__name__
        )
        return {}
    return states


def _draining(database: Connection) -> set[str]:
    """Airflow 3.3 has no such state."""
    if all(known["name"] != "is_draining" for known in inspect(database).get_columns(_DAGS.name)):
        return set()
    return set(database.scalars(select(_DAGS.c.dag_id).where(column("is_draining", Boolean))))


def _utc(moment: datetime | None) -> datetime | None:
    return as_utc(moment) if moment else None
