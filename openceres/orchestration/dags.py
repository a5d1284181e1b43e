"""Builds a DAG for each site file. Airflow does this every half minute, so nothing heavy may be imported here."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from airflow.sdk import DAG, Param, chain, get_parsing_context

from openceres._logs import get_logger
from openceres.errors import InputError
from openceres.orchestration.names import DAG_PREFIX, dag_id_of
from openceres.orchestration.operators import SiteFileOperator
from openceres.orchestration.tasks import site_tasks
from openceres.site.file import load_site, load_sites
from openceres.site.home import Home
from openceres.site.schedule import schedule_of
from openceres.site.settings import Site
from openceres.site.tables import Table, load_tables

log = get_logger(__name__)

# Airflow runs nothing before a DAG's start date, and a backfill may reach back to the first web page.
_START = datetime(1991, 1, 1)
_ABOUT = """\
Keeps the facts of the site `{name}` current. Each stage is followed by its gate, and a failed gate leaves the
published facts as they were. The learning tasks are skipped while the stored model fits.

The **OpenCeres** tab shows what a run found. The settings are in `sites/{name}.yaml`.
"""


def build_dags(home: Home | None = None) -> dict[str, DAG]:
    """By DAG id. A broken site file gives a DAG that fails with the reason, and leaves the others alone."""
    home = home or Home.locate()
    sites, broken = _sites_to_build(home)
    tables, broken_tables = load_tables(home)
    for problem in broken_tables.values():
        log.warning("%s", problem)
    dags = {}
    for site in sites:
        try:
            dags[dag_id_of(site.name)] = _site_dag(home, site, tables)
        except InputError as error:
            broken[home.site_path(site.name)] = error
    for path, problem in broken.items():
        if dag_id_of(path.stem) in dags:
            log.warning("%s", problem)
        else:
            dags[dag_id_of(path.stem)] = _broken_site_dag(path.stem, problem)
    return dags


def _sites_to_build(home: Home) -> tuple[list[Site], dict[Path, InputError]]:
    """A worker needs only the DAG of its task."""
    if wanted := get_parsing_context().dag_id:
        try:
            return [load_site(home, wanted.removeprefix(DAG_PREFIX))], {}
        except InputError:
            pass
    return load_sites(home)


def _site_dag(home: Home, site: Site, tables: Mapping[str, Table]) -> DAG:
    dag = _dag(site.name, schedule_of(home, site), ["openceres"], _parameters())
    dag.doc_md = _ABOUT.format(name=site.name)
    tasks = site_tasks(home, site, tables)
    # A task that is given its DAG when it is made copies the DAG's parameters, which is half the cost of parsing.
    dag.add_tasks(tasks)
    chain(*tasks)
    return dag


def _broken_site_dag(name: str, problem: InputError) -> DAG:
    # Midnight comes before the site's own time, so this run does not use up the one that is due once it is fixed.
    dag = _dag(name, "@daily", ["openceres", "broken site file"], {})
    SiteFileOperator(task_id="read_site_file", problem=str(problem), dag=dag)
    return dag


def _dag(name: str, schedule: str | None, tags: list[str], params: dict[str, Param]) -> DAG:
    # Without catch-up, Airflow starts the last run that was due at once: a new site does not wait for the night.
    return DAG(
        dag_id_of(name),
        schedule=schedule,
        start_date=_START,
        catchup=False,
        is_paused_upon_creation=False,
        max_active_runs=1,
        tags=tags,
        params=params,
        auto_register=False,
    )


def _parameters() -> dict[str, Param]:
    return {
        "relearn": Param(False, "Learn a new model, even if the stored one fits.", type="boolean", title="Relearn"),
        "reextract": Param(False, "Extract from the stored pages, and fetch none.", type="boolean", title="Re-extract"),
        "page_limit": Param(
            None, "Read at most this many pages.", type=["null", "integer"], minimum=1, title="Page limit"
        ),
        "accept_held": Param(
            False, "Publish the run that a gate held back last.", type="boolean", title="Accept the held run"
        ),
    }
