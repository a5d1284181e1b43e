"""How each site is doing, from the store's small records and from what Airflow knows."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from openceres.errors import InputError
from openceres.pipeline.gates.reasons import reasons_for_hold
from openceres.site.file import load_sites
from openceres.site.home import Home
from openceres.site.schedule import schedule_of
from openceres.site.settings import public_source
from openceres.store.base import DamagedFileError, utc_now
from openceres.store.runs import RunRecord, list_runs
from openceres.store.versions import Version, current_numbers, newest_first

_NEEDING_ATTENTION = ("damaged", "broken", "failed", "held", "overdue", "orphaned")
_WORST_FIRST = (
    *_NEEDING_ATTENTION,
    "paused",
    "draining",
    "running",
    "queued",
    "new",
    "skipped",
    "published",
    "unchanged",
)
_TREND_VERSIONS = 14
# On S3 each record is a round trip.
_READERS = 10
_LATE_ACCEPTANCES = 10
_LATE = timedelta(minutes=30)


class DagRun(NamedTuple):
    run_id: str
    state: str
    queued_at: datetime | None


class DagState(NamedTuple):
    """A DAG is `stale` once Airflow no longer finds it. One that is `draining` ends its runs, and then pauses."""

    paused: bool = False
    stale: bool = False
    next_run: datetime | None = None
    last_run: DagRun | None = None
    draining: bool = False


@dataclass(frozen=True)
class SiteStatus:
    """`versions` are the latest published ones, newest first. `dag` is None where Airflow does not know the site."""

    name: str
    status: str
    problem: str | None = None
    last_run: RunRecord | None = None
    versions: list[Version] = field(default_factory=list)
    source: str | None = None
    dag: DagState | None = None
    is_retried: bool = False

    @property
    def needs_attention(self) -> bool:
        return self.status in _NEEDING_ATTENTION

    @property
    def is_due(self) -> bool:
        return self.next_run is not None and self.next_run < utc_now()

    @property
    def next_run(self) -> datetime | None:
        if not self.dag or self.dag.paused or self.dag.draining or self.dag.stale:
            return None
        return None if self.status in ("broken", "orphaned") else self.dag.next_run


def site_statuses(
    home: Home, may_read: Callable[[str], bool], dags: Mapping[str, DagState] | None = None
) -> list[SiteStatus]:
    """The sites that have a file or published facts, worst first."""
    sites, broken = load_sites(home)
    sources = {site.name: public_source(site.source) for site in sites}
    published = current_numbers(home.store)
    problems = {path.stem: str(error) for path, error in broken.items()}
    for site in sites:
        try:
            schedule_of(home, site)
        except InputError as error:
            problems[site.name] = str(error)

    def status_of(name: str) -> SiteStatus:
        try:
            versions = list(islice(newest_first(home.store, name), _TREND_VERSIONS)) if name in published else []
        except DamagedFileError as error:
            return SiteStatus(name, "damaged", str(error))
        last = _last_run(home, name)
        status = last.status if last else "published" if versions else "new"
        site = SiteStatus(name, status, _problem(last), last, versions, sources.get(name), (dags or {}).get(name))
        if name in problems:
            return replace(site, status="broken", problem=problems[name])
        if name not in sources:
            remedy = f"Add sites/{name}.yaml again, or run `openceres site remove {name}`."
            return replace(
                site, status="orphaned", problem=f"It has no site file, so its facts are not refreshed. {remedy}"
            )
        return _as_airflow_sees_it(site, site.dag) if site.dag else site

    with ThreadPoolExecutor(_READERS) as readers:
        statuses = readers.map(status_of, filter(may_read, sources.keys() | problems.keys() | published.keys()))
    return sorted(statuses, key=lambda site: (_WORST_FIRST.index(site.status), site.name.casefold()))


def _last_run(home: Home, site: str) -> RunRecord | None:
    """An acceptance that came too late did nothing, and hides no hold."""
    for limit in (1, _LATE_ACCEPTANCES):
        for run in list_runs(home.store, site, limit):
            if not (run.options.accept_held and run.status == "skipped"):
                return run
    return None


def _problem(run: RunRecord | None) -> str | None:
    if run and run.status == "held":
        return "\n".join(reason.sentence for reason in reasons_for_hold(run)[:3]) or run.error
    return run.error if run else None


def _as_airflow_sees_it(site: SiteStatus, dag: DagState) -> SiteStatus:
    """The store knows nothing of a run that has not begun, or that died before it could leave a record."""
    record, run, now = site.last_run, dag.last_run, utc_now()
    if run and (record is None or (record.run_id != run.run_id and record.started_at < (run.queued_at or now))):
        if run.state == "failed":
            return replace(
                site, status="failed", problem="Its last run failed before it began. See its log in Airflow."
            )
        if run.state == "running" or (run.state == "queued" and not dag.paused):
            site = replace(site, status=run.state, problem=None)
    elif run and record and (record.run_id, record.status, run.state) == (run.run_id, "running", "failed"):
        return replace(site, status="failed", problem="Its last run was stopped. See its log in Airflow.")
    elif run and record and (record.run_id, record.status, run.state) == (run.run_id, "failed", "running"):
        site = replace(site, is_retried=not dag.paused)
    if dag.paused and site.status == "running":
        return replace(site, status="paused", problem="Its run goes on when the DAG is switched on again.")
    if dag.draining and not site.needs_attention:
        return replace(site, status="draining")
    if site.needs_attention or site.status == "running":
        return site
    if dag.paused:
        return replace(site, status="paused")
    due = run.queued_at if run and site.status == "queued" else dag.next_run
    if due and now - max(due, record.updated_at if record else due) > _LATE:
        cause = "Airflow no longer finds its DAG" if dag.stale else "Check that Airflow's scheduler is running"
        return replace(site, status="overdue", problem=f"A run was due at {due:%Y-%m-%d %H:%M} UTC. {cause}.")
    return site
