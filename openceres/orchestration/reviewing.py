"""The review screen, and the one action that saves all its answers."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from openceres.errors import InputError
from openceres.orchestration.access import require_own_form, user_name
from openceres.orchestration.actions import Once, reextract
from openceres.orchestration.dag_runs import audit
from openceres.orchestration.serving import (
    ChosenRun,
    EditableSite,
    ReadableSite,
    respond,
    respond_for_run,
    served_home,
)
from openceres.page.vocabulary import word_lists
from openceres.pipeline.review.answers import BadAnswerError
from openceres.pipeline.review.session import Review, open_review, save_review, summary_of
from openceres.report.inspector import inspect_spot
from openceres.report.review import Entry, answers_of, read_entries, screen_of
from openceres.report.run import open_run
from openceres.site.editing import is_in_git

routes = APIRouter()


@routes.get("/sites/{site}/review")
def _sheet(request: Request, site: ReadableSite) -> Response:
    with open_review(served_home(), site) as review:
        return _screen(request, review, {})


@routes.get("/sites/{site}/spot")
def _spot(request: Request, run: ChosenRun, page: str, xpath: str = "", text: str = "") -> Response:
    return respond(request, "spot.html", inspection=inspect_spot(served_home(), run, page, xpath, text))


@routes.post("/sites/{site}/review", dependencies=[Depends(require_own_form)])
def _save(request: Request, site: EditableSite, once: Once, answers: Annotated[str, Form()] = "") -> Response:
    home, by, entries = served_home(), user_name(request), read_entries(answers)
    with open_review(home, site) as review:
        try:
            outcome = review.tried(answers_of(review, entries))
            if outcome.is_change:
                save_review(home, review, outcome, by, not is_in_git(home.site_path(site)))
                audit(home, site, by, summary_of(outcome))
        except InputError as error:
            return _screen(request, review, entries, error)
    return reextract(request, site, once)


def _screen(request: Request, review: Review, entries: dict[str, Entry], error: InputError | None = None) -> Response:
    """With an `error`, the screen has the `entries` that were not saved."""
    at_fault = error.part if isinstance(error, BadAnswerError) else None
    response = respond_for_run(
        request,
        "review.html",
        open_run(served_home(), review.sheet.site.name, review.run_id),
        screens=list(map(screen_of, review.sheet.types)),
        relations=sorted(word_lists("labels")),
        entries=entries,
        problem=error,
        at_fault=at_fault,
        type_at_fault=next((own.name for own in review.sheet.types if at_fault in own.parts), None),
    )
    response.status_code = 409 if error else 200
    return response
