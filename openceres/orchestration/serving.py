"""What the plugin's routes share."""

from functools import cache
from typing import Annotated, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from openceres.orchestration.access import form_token, may_edit, may_read, may_run
from openceres.orchestration.names import dag_id_of
from openceres.report.inspection import RunView
from openceres.report.links import ServedLinks
from openceres.report.rendering import render
from openceres.report.run import open_run
from openceres.site.home import Home
from openceres.store.runs import list_runs, new_run_id

_RUNS_TO_CHOOSE = 30


@cache
def served_home() -> Home:
    return Home.locate()


def readable_site(request: Request, site: str) -> str:
    if not may_read(request, site):
        raise HTTPException(403, "You may see a site only if you may read its DAG.")
    return site


def editable_site(request: Request, site: str) -> str:
    if not (may_read(request, site) and may_edit(request, site)):
        raise HTTPException(403, "You may act on a site only if you may edit its DAG.")
    return site


def _runnable_site(request: Request, site: str) -> str:
    if not may_run(request, editable_site(request, site)):
        raise HTTPException(403, "You may start a run only if you may trigger the site's DAG in Airflow.")
    return site


RunnableSite = Annotated[str, Depends(_runnable_site)]
ReadableSite = Annotated[str, Depends(readable_site)]
EditableSite = Annotated[str, Depends(editable_site)]


def _chosen_run(site: ReadableSite, run: str | None = None) -> RunView:
    return open_run(served_home(), site, run)


ChosenRun = Annotated[RunView, Depends(_chosen_run)]


def links_of(request: Request) -> ServedLinks:
    airflow = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
    return ServedLinks(
        request.scope["root_path"], request.query_params, lambda site: f"{airflow}/dags/{dag_id_of(site)}"
    )


def respond(request: Request, template: str, **values: Any) -> Response:
    """A form's `once` is the same for two clicks on one page, so that they start one run."""
    form = {"token": form_token(request), "once": new_run_id()}
    return HTMLResponse(render(template, links=links_of(request), form=form, **values))


def respond_for_run(request: Request, template: str, run: RunView, **values: Any) -> Response:
    runs = list_runs(served_home().store, run.record.site, _RUNS_TO_CHOOSE)
    if all(other.run_id != run.record.run_id for other in runs):
        runs.append(run.record)
    rights = {"may_edit": may_edit(request, run.record.site), "may_run": may_run(request, run.record.site)}
    return respond(request, template, record=run.record, runs=runs, **rights, **values)
