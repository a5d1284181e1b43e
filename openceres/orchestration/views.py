"""The plugin's routes. They only read, and each reads from the store or from this host's copy of the KB."""

from functools import cache, partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.middleware.base import RequestResponseEndpoint

from openceres.errors import InputError, OpenCeresError
from openceres.kb.reading import open_kb
from openceres.orchestration.access import may_read, require_login
from openceres.orchestration.names import DAG_PREFIX
from openceres.report.entity import describe_entity
from openceres.report.inspection import RunView
from openceres.report.inspector import inspect_page, inspect_source
from openceres.report.links import ServedLinks
from openceres.report.paging import Slice
from openceres.report.rendering import content_policy, render, render_message
from openceres.report.run import Offsets, open_run, summarize
from openceres.report.search import Search, SearchField, fact_history, find_facts
from openceres.report.sites import site_statuses
from openceres.site.home import Home
from openceres.store.runs import list_runs

_LIST_ROWS = 50
_RUN_TABLE_ROWS = 10
_RUNS_TO_CHOOSE = 30

Offset = Annotated[int, Query(ge=0, lt=2**53)]

_routes = APIRouter()


def create_app() -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(_routes)
    app.middleware("http")(require_login)
    app.middleware("http")(_confine)
    for kind in (OpenCeresError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


@cache
def _home() -> Home:
    return Home.locate()


def _readable_site(request: Request, site: str) -> str:
    if not may_read(request, site):
        raise HTTPException(403, "You may see a site only if you may read its DAG.")
    return site


ReadableSite = Annotated[str, Depends(_readable_site)]


def _chosen_run(site: ReadableSite, run: str | None = None) -> RunView:
    return open_run(_home(), site, run)


ChosenRun = Annotated[RunView, Depends(_chosen_run)]


@_routes.get("/")
def _sites(request: Request) -> Response:
    return _page(request, "sites.html", sites=site_statuses(_home(), partial(may_read, request)))


@_routes.get("/dags/{dag_id}")
def _from_airflow(request: Request, dag_id: str, run: str | None = None) -> Response:
    """Airflow shows the plugin's tab on every DAG, and knows only its own ids."""
    if not dag_id.startswith(DAG_PREFIX):
        raise HTTPException(404, "This DAG is not an OpenCeres site. A site's tasks in it each link to their run.")
    return RedirectResponse(_links(request).run(_readable_site(request, dag_id.removeprefix(DAG_PREFIX)), run))


@_routes.get("/sites/{site}")
def _run(
    request: Request, run: ChosenRun, left_out: Offset = 0, added: Offset = 0, retired: Offset = 0, changes: Offset = 0
) -> Response:
    summary = summarize(run, _RUN_TABLE_ROWS, Offsets(left_out, added, retired, changes))
    return _run_page(request, "run.html", run, summary=summary)


@_routes.get("/sites/{site}/predicates")
def _predicates(request: Request, run: ChosenRun) -> Response:
    return _run_page(request, "predicates.html", run, predicates=run.predicates())


@_routes.get("/sites/{site}/pages")
def _pages(request: Request, run: ChosenRun, q: str = "", offset: Offset = 0) -> Response:
    pages = Slice.fetch(partial(run.pages, matching=q.strip()), _LIST_ROWS, offset)
    return _run_page(request, "pages.html", run, pages=pages, matching=q)


@_routes.get("/sites/{site}/page")
def _inspector(request: Request, run: ChosenRun, page: str, fact: str | None = None) -> Response:
    return _run_page(request, "inspector.html", run, inspection=inspect_page(run, page), chosen=fact)


@_routes.get("/sites/{site}/facts/{fact_id}")
def _fact(request: Request, site: ReadableSite, fact_id: str) -> Response:
    with open_kb(_home()) as kb:
        history = fact_history(kb, site, fact_id)
    return _page(request, "fact.html", history=history, inspection=inspect_source(_home(), history.fact))


@_routes.get("/entities/{entity}")
def _entity(request: Request, entity: str) -> Response:
    with open_kb(_home()) as kb:
        return _page(request, "entity.html", entity=describe_entity(kb, entity, partial(may_read, request)))


@_routes.get("/search")
def _search(
    request: Request, q: str = "", field: SearchField = "any", site: str = "", retired: bool = False, offset: Offset = 0
) -> Response:
    search = Search(q, field, retired)
    with open_kb(_home()) as kb:
        sites = [
            name for (name,) in kb.execute("SELECT site FROM sites ORDER BY 1").fetchall() if may_read(request, name)
        ]
        within = [_readable_site(request, site)] if site else sites
        found = find_facts(kb, search, within, _LIST_ROWS, offset)
    return _page(request, "search.html", search=search, site=site, sites=sites, found=found)


def _run_page(request: Request, template: str, run: RunView, **values: Any) -> Response:
    runs = list_runs(_home().store, run.record.site, _RUNS_TO_CHOOSE)
    if all(other.run_id != run.record.run_id for other in runs):
        runs.append(run.record)
    return _page(request, template, record=run.record, runs=runs, **values)


def _page(request: Request, template: str, **values: Any) -> Response:
    return HTMLResponse(render(template, links=_links(request), **values))


def _links(request: Request) -> ServedLinks:
    return ServedLinks(request.scope["root_path"], request.query_params)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, text = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, text = 400, "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    else:
        status, text = 404 if isinstance(error, InputError) else 503, str(error)
    title = "Nothing to show" if status == 404 else "This cannot be shown"
    return HTMLResponse(render_message(title, text, _links(request).sites(), "All sites"), status)


async def _confine(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = await call_next(request)
    response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'self'"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
    return response
