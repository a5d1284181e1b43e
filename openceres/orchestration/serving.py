"""What the plugin's routes share."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Annotated, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from fastapi import Depends, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

from openceres.orchestration.access import form_token, may_edit, may_read, may_run
from openceres.orchestration.dag_runs import dag_states
from openceres.orchestration.names import dag_id_of
from openceres.report.inspection import RunView
from openceres.report.links import ServedLinks
from openceres.report.offer import was_withdrawn
from openceres.report.rendering import render
from openceres.report.run import open_run
from openceres.report.sites import SiteStatus, site_statuses
from openceres.site.home import Home
from openceres.store.runs import list_runs, new_run_id

_RUNS_TO_CHOOSE = 30
# No site has this name, so only a right to all DAGs covers it.
_ANY_NEW_SITE = "-"

Offset = Annotated[int, Query(ge=0, lt=2**53)]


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
    status = status_of(run.record.site)
    is_withdrawn = status is not None and was_withdrawn(run.record, status.versions)
    return respond(
        request, template, record=run.record, runs=runs, status=status, is_withdrawn=is_withdrawn, **rights, **values
    )


def respond_with_sites(request: Request, refusal: str = "", asked: Mapping[str, str] | None = None) -> Response:
    """With a `refusal`, the form that adds a site is open again, and has what was `asked`."""
    sites = site_statuses(served_home(), partial(may_read, request), dag_states())
    values = {"sites": sites, "may_add": may_edit(request, _ANY_NEW_SITE), "refusal": refusal, "asked": asked or {}}
    response = respond(request, "sites.html", **values)
    response.status_code = 409 if refusal else 200
    return response


def status_of(site: str) -> SiteStatus | None:
    """As the list of sites has it."""
    return next(iter(site_statuses(served_home(), site.__eq__, dag_states())), None)
