"""Puts the views behind Airflow's login and DAG permissions. A plugin's app has neither by default."""

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
from airflow.models.dag import DagModel
from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.middleware.base import RequestResponseEndpoint

from openceres.orchestration.names import dag_id_of
from openceres.report.rendering import render_message


async def require_login(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """A middleware, so that it covers every path, also one that no route declares."""
    try:
        request.state.viewer = await get_user(request, None, await bearer_scheme(request))
    except HTTPException as refusal:
        login = get_auth_manager().get_url_login()
        page = render_message("Log in first", "These views need your Airflow login.", login, "Log in")
        return HTMLResponse(page, refusal.status_code, {"WWW-Authenticate": "Bearer"})
    return await call_next(request)


def may_read(request: Request, site: str) -> bool:
    """A site's pages and facts are open to whoever may read its DAG."""
    dag_id = dag_id_of(site)
    details = DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))
    return get_auth_manager().is_authorized_dag(method="GET", details=details, user=request.state.viewer)
