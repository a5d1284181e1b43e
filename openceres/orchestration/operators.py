"""The tasks of a site's DAG. They call the steps that `openceres run` calls, and pass nothing through XCom."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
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

from openceres.errors import HeldBackError, InputError, OpenCeresError
from openceres.orchestration.names import URL_PREFIX, VIEWS_IN_AIRFLOW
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
        return f"{base}{VIEWS_IN_AIRFLOW}{URL_PREFIX}/dags/{ti_key.dag_id}?{urlencode({'run': ti_key.run_id})}"


class _StepOperator(BaseOperator):
    operator_extra_links = (RunLink(),)

    def __init__(self, *, home: Home, site: str, stage: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.home = home
        self.site = site
        self.stage = stage


class StageOperator(_StepOperator):
    custom_operator_name = "stage"
    ui_color = "#dbeafe"

    def execute(self, context: Context) -> None:
        from openceres.pipeline.steps import run_stage

        with _airflow_failures():
            if self.stage == STAGES[0]:
                self._export_connections()
            outcome = run_stage(self.home, self.site, context["run_id"], self.stage, _run_options(context))
        if outcome.skipped:
            raise AirflowSkipException

    def on_kill(self) -> None:
        """Airflow calls this on SIGTERM and would then carry on. Unwinding closes the browser and the crawler."""
        raise SystemExit("The task was stopped.")

    def _export_connections(self) -> None:
        """The crawler knows no Airflow, so it gets the connections that its site names as variables."""
        for name in load_site(self.home, self.site).crawl.connection_ids():
            try:
                os.environ[f"AIRFLOW_CONN_{name.upper()}"] = Connection.get(name).get_uri()
            except AirflowNotFoundException:
                raise InputError(f"Site {self.site} names the connection {name}. Add it in Airflow.") from None


class GateOperator(_StepOperator):
    custom_operator_name = "gate"
    ui_color = "#fef3c7"

    def execute(self, context: Context) -> None:
        from openceres.pipeline.steps import check_gate

        # It logs hundreds of lines about its own import.
        logging.getLogger("great_expectations").setLevel(logging.WARNING)
        with _airflow_failures():
            outcome = check_gate(self.home, self.site, context["run_id"], self.stage)
            if outcome.skipped:
                raise AirflowSkipException(f"There is nothing to check after {self.stage}.")
            for check in outcome.checks:
                self.log.info("%s: expected %s, saw %g", check.measures, check.expected, round(check.observed, 3))
            if self.outlets:
                self._describe_asset_events(context)

    def _describe_asset_events(self, context: Context) -> None:
        counts = read_run(self.home.store, self.site, context["run_id"]).stages[self.stage].counts
        told: dict[str, Any] = {name: counts[name] for name in ("version", "facts", "added", "retired")}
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
    parameters = context["params"]
    return RunOptions(
        relearn=parameters["relearn"],
        reextract=parameters["reextract"],
        page_limit=parameters["page_limit"],
        accept_held=parameters["accept_held"],
        as_of=_replayed_day(context),
    )


def _replayed_day(context: Context) -> date | None:
    """The past day that a backfill or a triggered run stands for. A scheduled run is always about the present."""
    logical_date = context.get("logical_date")
    if logical_date is None or context["dag_run"].run_type == "scheduled":
        return None
    day = logical_date.astimezone(UTC).date()
    return day if day < datetime.now(UTC).date() else None


@contextmanager
def _airflow_failures() -> Iterator[None]:
    """Retries only what a second try can mend, and makes the plain reason the end of the task's log."""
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
