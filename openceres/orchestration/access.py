"""Puts the views behind Airflow's login and DAG permissions. A plugin's app has neither by default."""

import hashlib
import hmac
from typing import Annotated, Literal
from urllib.parse import urlencode, urlsplit, urlunsplit

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
from airflow.configuration import conf
from airflow.models.dag import DagModel
from fastapi import Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.middleware.base import RequestResponseEndpoint

from openceres.orchestration.names import VIEWS_IN_AIRFLOW, dag_id_of
from openceres.report.rendering import render_message


async def require_login(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """A middleware, so that it covers every path, also one that no route declares."""
    try:
        request.state.viewer = await get_user(request, None, await bearer_scheme(request))
    except HTTPException as refusal:
        is_action = request.method == "POST"
        back = urlsplit(request.headers.get("Referer", "") if is_action else str(request.url))
        # The way back leads to the same view, within Airflow's own page. It never leads to another host.
        airflow = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
        place = urlunsplit(("", "", f"{airflow}{VIEWS_IN_AIRFLOW}/{back.path.lstrip('/')}", back.query, ""))
        login = f"{get_auth_manager().get_url_login()}?{urlencode({'next': place})}"
        text = "Your login has ended, so nothing was done." if is_action else "These views need your Airflow login."
        page = render_message("Log in first", text, login, "Log in", leaves_frame=True)
        return HTMLResponse(page, refusal.status_code, {"WWW-Authenticate": "Bearer"})
    return await call_next(request)


def may_read(request: Request, site: str) -> bool:
    """A site's pages and facts are open to whoever may read its DAG."""
    return _is_authorized(request, "GET", site)


def may_edit(request: Request, site: str) -> bool:
    return _is_authorized(request, "PUT", site)


def may_run(request: Request, site: str) -> bool:
    """Beside the right to edit the DAG, it takes the one that Airflow's own trigger asks for."""
    return may_edit(request, site) and _is_authorized(request, "POST", site, DagAccessEntity.RUN)


def user_name(request: Request) -> str:
    return str(request.state.viewer.get_name())


def form_token(request: Request) -> str:
    """What another site can neither read nor work out, and so cannot put into a form that it makes the browser send."""
    message = f"openceres form of {request.state.viewer.get_id()}".encode()
    return hmac.new(conf.get("api", "secret_key").encode(), message, hashlib.sha256).hexdigest()


def require_own_form(request: Request, token: Annotated[str, Form()] = "") -> None:
    is_from_here = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if not (is_from_here and hmac.compare_digest(token.encode(), form_token(request).encode())):
        raise HTTPException(403, "This request did not come from one of these views. Reload the view, and try again.")


def _is_authorized(
    request: Request, method: Literal["GET", "PUT", "POST"], site: str, entity: DagAccessEntity | None = None
) -> bool:
    dag_id = dag_id_of(site)
    details = DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))
    return get_auth_manager().is_authorized_dag(
        method=method, access_entity=entity, details=details, user=request.state.viewer
    )
