"""The Airflow plugin. Every Airflow process loads it, so the views are imported only when first asked for."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

from openceres.orchestration.names import URL_PREFIX

if TYPE_CHECKING:
    from fastapi import FastAPI
    from starlette.types import ASGIApp, Receive, Scope, Send

_ROOT = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/") + URL_PREFIX
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#d98a0b" stroke-width="2">'
    '<circle cx="12" cy="5" r="3"/><circle cx="5" cy="18" r="3"/><circle cx="19" cy="18" r="3"/>'
    '<path d="M10.5 8 6.5 15M13.5 8l4 7M8 18h8"/></svg>'
)


@asynccontextmanager
async def _on_api_server_start(_app: FastAPI) -> AsyncIterator[None]:
    """The API server is the one component that every deployment has and that may write to the database."""
    from openceres.orchestration.database import create_browser_pool

    create_browser_pool()
    yield


@cache
def _views() -> ASGIApp:
    from openceres.orchestration.views import create_app

    return create_app()


async def _serve(scope: Scope, receive: Receive, send: Send) -> None:
    from starlette.concurrency import run_in_threadpool

    # The first call imports DuckDB, which must not stall the loop that also answers the tasks' heartbeats.
    views = await run_in_threadpool(_views)
    await views(scope, receive, send)


def _view(destination: str, path: str) -> Any:
    return {
        "name": "OpenCeres",
        "destination": destination,
        "href": _ROOT + path,
        "url_route": "openceres" if destination == "nav" else f"openceres-{destination}",
        "nav_top_level": True,
        "icon": "data:image/svg+xml," + quote(_ICON),
    }


class ViewsPlugin(AirflowPlugin):
    name = "openceres"
    external_views = [  # noqa: RUF012
        _view("nav", "/"),
        _view("dag", "/dags/{DAG_ID}"),
        _view("dag_run", "/dags/{DAG_ID}?run={RUN_ID}"),
        _view("task_instance", "/dags/{DAG_ID}?run={RUN_ID}"),
    ]

    @cached_property
    def fastapi_apps(self) -> list[dict[str, Any]]:  # type: ignore[override]
        from fastapi import FastAPI

        app = FastAPI(openapi_url=None, lifespan=_on_api_server_start)
        app.mount("", _serve)
        return [{"name": "OpenCeres", "url_prefix": URL_PREFIX, "app": app}]


def __getattr__(name: str) -> type[ViewsPlugin] | None:
    """plugins/openceres_views.py imports `OpenCeresPlugin`, and must get none if the entry point provides it.

    Airflow reports a plugin that it meets twice as an error, and a task then misses the plugins that follow it.
    """
    if name != "OpenCeresPlugin":
        raise AttributeError(name)
    return None if entry_points(group="airflow.plugins", name=ViewsPlugin.name) else ViewsPlugin
