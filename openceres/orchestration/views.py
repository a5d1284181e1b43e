"""The plugin's app, and its routes that only read: from the store or from this host's copy of the KB."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.middleware.base import RequestResponseEndpoint

from openceres.errors import InputError, OpenCeresError
from openceres.kb.file import published_sites
from openceres.kb.reading import open_kb
from openceres.orchestration import across_sites, actions, correcting, reviewing
from openceres.orchestration.access import may_read, may_run, require_login
from openceres.orchestration.dag_runs import dag_states, state_of_run
from openceres.orchestration.names import DAG_PREFIX
from openceres.orchestration.serving import (
    ChosenRun,
    Offset,
    ReadableSite,
    links_of,
    readable_site,
    respond,
    respond_for_run,
    respond_with_sites,
    served_home,
    status_of,
)
from openceres.report.corrections import yaml_to_paste
from openceres.report.entity import describe_entity
from openceres.report.inspection import RunView
from openceres.report.inspector import inspect_page, inspect_source
from openceres.report.offer import offer_for, published_run
from openceres.report.paging import Slice
from openceres.report.rendering import content_policy, render_message
from openceres.report.run import Offsets, open_run, summarize
from openceres.report.search import Search, SearchField, fact_history, find_facts
from openceres.store.keys import check_site_name

_LIST_ROWS = 50
_RUN_TABLE_ROWS = 10

_routes = APIRouter()


def create_app() -> FastAPI:
    app = FastAPI(openapi_url=None)
    for routes in (_routes, across_sites.routes, correcting.routes, reviewing.routes, actions.routes):
        app.include_router(routes)
    app.middleware("http")(require_login)
    app.middleware("http")(_confine)
    for kind in (OpenCeresError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


@_routes.get("/")
def _sites(request: Request) -> Response:
    return respond_with_sites(request)


@_routes.get("/dags/{dag_id}")
def _from_airflow(request: Request, dag_id: str, run: str | None = None) -> Response:
    """Airflow shows the plugin's tab on every DAG, and knows only its own ids."""
    if not dag_id.startswith(DAG_PREFIX):
        raise HTTPException(404, "This DAG is not an OpenCeres site. A site's tasks in it each link to their run.")
    return RedirectResponse(links_of(request).run(readable_site(request, dag_id.removeprefix(DAG_PREFIX)), run))


@_routes.get("/sites/{site}")
def _run(
    request: Request,
    site: ReadableSite,
    run: str | None = None,
    past: Offset = 0,
    left_out: Offset = 0,
    added: Offset = 0,
    retired: Offset = 0,
    changes: Offset = 0,
) -> Response:
    home = served_home()
    try:
        view = open_run(home, site, run)
    except InputError:
        if waiting := _before_it_began(request, check_site_name(site), run):
            return waiting
        raise
    summary = summarize(view, _RUN_TABLE_ROWS, Offsets(left_out, added, retired, changes, past))
    offer, to_paste = offer_for(home, view.record), yaml_to_paste(home, site)
    return respond_for_run(request, "run.html", view, summary=summary, offer=offer, to_paste=to_paste)


@_routes.get("/sites/{site}/predicates")
def _predicates(request: Request, run: ChosenRun, own: bool = False) -> Response:
    return _published_or_own(request, "predicates.html", run, own, predicates=RunView.predicates)


@_routes.get("/sites/{site}/pages")
def _pages(request: Request, run: ChosenRun, q: str = "", offset: Offset = 0, own: bool = False) -> Response:
    def pages(shown: RunView) -> Slice:
        return Slice.fetch(partial(shown.pages, matching=q.strip()), _LIST_ROWS, offset)

    return _published_or_own(request, "pages.html", run, own, pages=pages, matching=lambda _: q)


@_routes.get("/sites/{site}/page")
def _inspector(request: Request, run: ChosenRun, page: str, fact: str | None = None) -> Response:
    return respond_for_run(request, "inspector.html", run, inspection=inspect_page(run, page), chosen=fact)


@_routes.get("/sites/{site}/facts/{fact_id}")
def _fact(request: Request, site: ReadableSite, fact_id: str) -> Response:
    with open_kb(served_home()) as kb:
        history = fact_history(kb, site, fact_id)
    return respond(request, "fact.html", history=history, inspection=inspect_source(served_home(), history.fact))


@_routes.get("/entities/{entity}")
def _entity(request: Request, entity: str) -> Response:
    with open_kb(served_home()) as kb:
        return respond(request, "entity.html", entity=describe_entity(kb, entity, partial(may_read, request)))


@_routes.get("/search")
def _search(
    request: Request,
    q: str = "",
    field: SearchField = "any",
    site: str = "",
    predicate: str = "",
    retired: bool = False,
    offset: Offset = 0,
) -> Response:
    search = Search(q, field, retired, predicate)
    with open_kb(served_home()) as kb:
        sites = [name for name in published_sites(kb) if may_read(request, name)]
        within = [readable_site(request, site)] if site else sites
        found = find_facts(kb, search, within, _LIST_ROWS, offset)
    return respond(request, "search.html", search=search, site=site, sites=sites, found=found)


def _before_it_began(request: Request, site: str, run_id: str | None) -> Response | None:
    """For a run that Airflow knows, and that has no record in the store yet."""
    dag = dag_states().get(site)
    run_id = run_id or (dag.last_run.run_id if dag and dag.last_run else None)
    if run_id is None:
        state = "new" if served_home().site_path(site).exists() else None
    else:
        state = state_of_run(site, run_id)
    if state in (None, "success") or (state == "failed" and dag and dag.last_run and dag.last_run.run_id != run_id):
        return None
    values = {"site": site, "state": state, "paused": bool(dag and dag.paused), "may_run": may_run(request, site)}
    return respond(
        request, "waiting.html", status=status_of(site), to_paste=yaml_to_paste(served_home(), site), **values
    )


def _published_or_own(
    request: Request, template: str, run: RunView, own: bool, **tables: Callable[..., Any]
) -> Response:
    """A run that did not publish shows what is published, unless its `own` is asked for."""
    published = published_run(served_home(), run.record)
    shown = run if own or published is None else published
    values = {name: table(shown) for name, table in tables.items()}
    return respond_for_run(
        request, template, run, shown=shown.record, published=published and published.record, **values
    )


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, text = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, text = 400, "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    else:
        status, text = 404 if isinstance(error, InputError) else 503, str(error)
    title = "Nothing to show" if status == 404 else "This cannot be shown"
    if request.method == "POST":
        status, title = 409 if isinstance(error, InputError) else status, "This could not be done"
    return HTMLResponse(render_message(title, text, links_of(request).sites(), "All sites"), status)


async def _confine(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = await call_next(request)
    response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'self'"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
    return response
