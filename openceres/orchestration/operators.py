"""A site's tasks. They call the steps that `openceres run` calls, and pass nothing through XCom."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from airflow.sdk import BaseOperator, BaseOperatorLink, Connection
from airflow.sdk.configuration import conf
from airflow.sdk.exceptions import (
    AirflowException,
    AirflowFailException,
    AirflowNotFoundException,
    AirflowRuntimeError,
    AirflowSkipException,
)

from openceres.crawl.settings import connection_ids
from openceres.errors import HeldBackError, InputError, OpenCeresError
from openceres.orchestration.names import URL_PREFIX, VIEWS_IN_AIRFLOW, dag_id_of, run_id_of
from openceres.orchestration.task_logs import prune_logs
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.store.runs import STAGES, RunOptions, read_run

if TYPE_CHECKING:
    from airflow.sdk import Context
    from airflow.sdk.types import TaskInstanceKey


class RunLink(BaseOperatorLink):
    name = "OpenCeres run"

    def get_link(self, operator: BaseOperator, *, ti_key: TaskInstanceKey) -> str:
        base = (conf.get("api", "base_url", fallback="") or "").rstrip("/")
        assert isinstance(operator, _StepOperator)
        query = urlencode({"run": run_id_of(operator.site, ti_key.dag_id, ti_key.run_id)})
        return f"{base}{VIEWS_IN_AIRFLOW}{URL_PREFIX}/sites/{operator.site}?{query}"


class _StepOperator(BaseOperator):
    operator_extra_links = (RunLink(),)

    def __init__(self, *, home: Home, site: str, stage: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.home = home
        self.site = site
        self.stage = stage

    def execute(self, context: Context) -> None:
        if self.dag_id != dag_id_of(self.site) and self._crawl_was_skipped(context):
            raise AirflowSkipException("The site's first task was skipped.")
        with _airflow_failures():
            self._step(context, run_id_of(self.site, self.dag_id, context["run_id"]))

    def _step(self, context: Context, run_id: str) -> None:
        raise NotImplementedError

    def _crawl_was_skipped(self, context: Context) -> bool:
        """A branch in a user's DAG skips only a group's first task, and our trigger rule would run the others."""
        group, dot, _ = self.task_id.rpartition(".")
        crawl, run_id = f"{group}{dot}{STAGES[0]}", context["run_id"]
        states = context["ti"].get_task_states(self.dag_id, task_ids=[crawl], run_ids=[run_id])
        return bool(states.get(run_id, {}).get(crawl) == "skipped")


class StageOperator(_StepOperator):
    custom_operator_name = "stage"
    ui_color = "#dbeafe"

    def _step(self, context: Context, run_id: str) -> None:
        from openceres.pipeline.steps import run_stage

        if self.stage in (STAGES[0], "extract") and self.home.site_path(self.site).exists():
            self._export_connections()
        if run_stage(self.home, self.site, run_id, self.stage, _run_options(context)).skipped:
            raise AirflowSkipException

    def on_kill(self) -> None:
        """Airflow calls this on SIGTERM and would then carry on. Unwinding closes the browser and the crawler."""
        raise SystemExit("The task was stopped.")

    def _export_connections(self) -> None:
        """A stage knows no Airflow, so it gets the connections that its site names as variables."""
        site = load_site(self.home, self.site)
        key = site.reviewer.key.connection if site.reviewer and site.reviewer.key else None
        for name in connection_ids(site.crawl, site.login) if self.stage == STAGES[0] else filter(None, [key]):
            try:
                os.environ[f"AIRFLOW_CONN_{name.upper()}"] = Connection.get(name).get_uri()
            except AirflowNotFoundException:
                # A run goes on without its reviewer, and says why.
                if self.stage == STAGES[0]:
                    raise InputError(f"Site {self.site} names the connection {name}. Add it in Airflow.") from None


class GateOperator(_StepOperator):
    custom_operator_name = "gate"
    ui_color = "#fef3c7"

    def _step(self, context: Context, run_id: str) -> None:
        from openceres.pipeline.steps import check_gate

        # It logs hundreds of lines about its own import.
        logging.getLogger("great_expectations").setLevel(logging.WARNING)
        outcome = check_gate(self.home, self.site, run_id, self.stage)
        if outcome.skipped:
            raise AirflowSkipException(f"There is nothing to check after {self.stage}.")
        for check in outcome.checks:
            self.log.info("%s: expected %s, saw %g", check.measures, check.expected, round(check.observed, 3))
        if self.outlets:
            self._describe_asset_events(context, run_id)
            with suppress(OpenCeresError):
                prune_logs(self.home, self.site, Path(conf.get("logging", "base_log_folder")))

    def _describe_asset_events(self, context: Context, run_id: str) -> None:
        counts = read_run(self.home.store, self.site, run_id).stages[self.stage].counts
        told: dict[str, Any] = {name: counts[name] for name in ("version", "facts", "added", "retired")}
        told["changes"] = {kind: counts.get(f"values_{kind}") for kind in ("added", "removed", "changed")}
        for asset in self.outlets:
            context["outlet_events"][asset].extra = {"site": self.site, **told}


class SiteFileOperator(BaseOperator):
    """Stands in for the tasks of a site whose file is broken, so that the site turns red instead of vanishing."""

    def __init__(self, *, problem: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.problem = problem

    def execute(self, context: Context) -> None:
        raise AirflowFailException(self.problem)


def _run_options(context: Context) -> RunOptions:
    """A user's DAG declares none of the trigger parameters, and may have others of its own."""
    given = {name: value for name, value in context["params"].items() if name in RunOptions.model_fields}
    return RunOptions.model_validate(given | {"as_of": _replayed_day(context)})


def _replayed_day(context: Context) -> date | None:
    """The past day that a backfill or a triggered run stands for. A scheduled run is always about the present."""
    logical_date = context.get("logical_date")
    if logical_date is None or context["dag_run"].run_type == "scheduled":
        return None
    day = logical_date.astimezone(UTC).date()
    return day if day < datetime.now(UTC).date() else None


@contextmanager
def _airflow_failures() -> Iterator[None]:
    """Retries only what a second try can fix, and makes the plain reason the end of the task's log."""
    try:
        yield
    except (HeldBackError, InputError) as error:
        raise AirflowFailException(str(error)) from None
    except OpenCeresError as error:
        raise AirflowException(str(error)) from None
    except (OSError, MemoryError, AirflowException, AirflowRuntimeError):
        raise
    except Exception as error:
        raise AirflowFailException(f"{type(error).__name__}: {error}") from error
