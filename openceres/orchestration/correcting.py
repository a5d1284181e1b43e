"""The views that lead up to a correction. They show its effect across the site, and change nothing."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from openceres.errors import InputError
from openceres.hints.pointers import SUBJECT, make_pointer
from openceres.orchestration.serving import ChosenRun, EditableSite, Offset, ReadableSite, respond_for_run, served_home
from openceres.pipeline.proposals import choices, open_tutor
from openceres.report.corrections import affected_facts, yaml_to_paste
from openceres.report.inspector import inspect_page
from openceres.report.paging import Slice
from openceres.site.corrections import corrected
from openceres.site.file import load_site
from openceres.store.actions import count_actions, list_actions

_ACTIONS_SHOWN = 20

routes = APIRouter()


@routes.get("/sites/{site}/point")
def _point(
    request: Request,
    site: EditableSite,
    run: ChosenRun,
    page: str,
    value: str = "",
    name: str = "",
    role: Literal["field", "list", "subject"] = "field",
    at: str = "",
) -> Response:
    """`at` is the number of the element that was clicked."""
    home, found, problem = served_home(), [], None
    if value.strip():
        settings = corrected(home, load_site(home, site))
        try:
            if role != "subject" and not name.strip():
                raise InputError("Give the field a name.")
            pointer = make_pointer(examples={page: [value.strip()] if role == "list" else value.strip()})
            with open_tutor(home, settings, run.record.run_id) as tutor:
                taught = SUBJECT if role == "subject" else name.strip()
                found = choices(tutor, settings, taught, pointer, int(at) if at.isdecimal() else None)
        except InputError as error:
            problem = str(error)
    asked = {"value": value, "name": name, "role": role, "at": at}
    inspection = inspect_page(run, page, numbered=True)
    return respond_for_run(
        request, "point.html", run, inspection=inspection, asked=asked, choices=found, problem=problem
    )


@routes.get("/sites/{site}/predicate")
def _predicate(
    request: Request, site: EditableSite, run: ChosenRun, label: str, section: str = "", value: str = ""
) -> Response:
    """`section` and `value` are those of the fact that was chosen."""
    scopes = [("", ""), *([(section, "")] if section else ()), *([("", value)] if value else ())]
    affected = [affected_facts(run, label, *scope) for scope in scopes]
    return respond_for_run(request, "predicate.html", run, label=label, affected=affected)


@routes.get("/sites/{site}/corrections")
def _corrections(request: Request, site: ReadableSite, run: ChosenRun, actions: Offset = 0) -> Response:
    home = served_home()
    taken = [dict(action) for action in list_actions(home.store, site, _ACTIONS_SHOWN, actions)]
    return respond_for_run(
        request,
        "corrections.html",
        run,
        settings=corrected(home, load_site(home, site)) if home.site_path(site).exists() else None,
        to_paste=yaml_to_paste(home, site),
        actions_taken=Slice(taken, count_actions(home.store, site), actions, _ACTIONS_SHOWN),
    )
