"""The routes that change something. Each needs the right to edit the site's DAG, and a form of the views' own."""

import hashlib
import json
import threading
from itertools import count
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from openceres.errors import InputError
from openceres.hints.pointers import SUBJECT, make_pointer, title_of
from openceres.kb.rollback import roll_back
from openceres.orchestration.access import may_run, require_own_form, user_name
from openceres.orchestration.dag_runs import audit, start_run, state_of_run
from openceres.orchestration.serving import (
    EditableSite,
    RunnableSite,
    editable_site,
    links_of,
    respond,
    respond_with_sites,
    served_home,
)
from openceres.pipeline.holds import hold_to_accept
from openceres.pipeline.proposals import with_drop, with_name, with_pointer, with_relation, without_rule
from openceres.pipeline.request import check_inputs
from openceres.site.corrections import Sections, corrected, save_corrections, sections_of
from openceres.site.editing import is_in_git
from openceres.site.file import add_site, load_site, make_site, name_for
from openceres.site.schedule import schedule_of
from openceres.site.settings import Site, is_url, public_source
from openceres.site.yaml_text import as_yaml
from openceres.store.versions import current_version

Text = Annotated[str, Form(max_length=20_000)]
Once = Annotated[str, Form(pattern=r"^[\w-]{1,40}$")]
Change = Literal["teach", "forget", "rename", "unrelate", "drop", "remove"]

routes = APIRouter(dependencies=[Depends(require_own_form)])
# Each of these actions reads a state and then writes the next.
_one_at_a_time = threading.Lock()


@routes.post("/sites/{site}/run")
def _run_now(request: Request, site: RunnableSite, once: Once) -> Response:
    return _start(request, site, f"manual__{once}", {}, "Started a run")


@routes.post("/sites/{site}/accept")
def _accept(request: Request, site: RunnableSite, run: Text) -> Response:
    """The accepting run is named after the held one, so a second click finds it. Only one that failed is repeated."""
    attempts = (f"accept__{hashlib.sha256(run.encode()).hexdigest()[:12]}-{number}" for number in count(1))
    run_id = next(attempt for attempt in attempts if state_of_run(site, attempt) != "failed")
    if state_of_run(site, run_id):
        return _go(links_of(request).run(site, run_id))
    version = current_version(served_home().store, site)
    hold_to_accept(served_home().store, site, version.number if version else None, run)
    return _start(request, site, run_id, {"accept_held": True, "held_run": run}, f"Accepted the held run {run}")


@routes.post("/sites/{site}/rollback")
def _roll_back(
    request: Request, site: EditableSite, current: Annotated[int, Form()], to: Annotated[int, Form()]
) -> Response:
    """`current` is the version that was on screen."""
    home = served_home()
    with _one_at_a_time:
        version = current_version(home.store, site)
        if version and version.number == current:
            roll_back(home, site, to)
            audit(home, site, user_name(request), f"Rolled back from version {current} to version {to}")
        elif not (version and version.restores and version.number == current + 1):
            raise InputError(f"{site} has been published since you looked, so nothing was rolled back. Look again.")
    return _go(links_of(request).sites())


@routes.post("/sites/{site}/corrections")
def _correct(
    request: Request,
    site: EditableSite,
    once: Once,
    change: Annotated[Change, Form()],
    name: Text = "",
    pointer: Text = "",
    label: Text = "",
    section: Text = "",
    value: Text = "",
    rule: Text = "",
) -> Response:
    home, by = served_home(), user_name(request)

    def changed(now: Site) -> tuple[Sections, str]:
        return _changed(now, change, name.strip(), pointer or rule, label, section, value)

    with _one_at_a_time:
        settings = corrected(home, load_site(home, site))
        sections, what = changed(settings)
        if sections != sections_of(settings):
            save_corrections(home, site, lambda now: changed(now)[0], by, not is_in_git(home.site_path(site)))
            audit(home, site, by, what)
    return reextract(request, site, once)


def reextract(request: Request, site: str, once: str) -> Response:
    """Starts the run that applies a correction, and leads to it."""
    try:
        if not may_run(request, site):
            raise InputError("You may not trigger the site's DAG, so no run was started.")
        start_run(site, f"correct__{once}", {"reextract": True}, user_name(request))
    except InputError as error:
        raise InputError(f"The correction is saved, and the next run applies it. {error}") from None
    return _go(links_of(request).run(site, f"correct__{once}"))


@routes.post("/sites")
def _add_site(request: Request, source: Text, name: Text = "", schedule: Text = "nightly") -> Response:
    try:
        return _added(request, source.strip(), name, schedule)
    except InputError as error:
        return respond_with_sites(request, str(error), {"source": source, "name": name, "schedule": schedule})


def _added(request: Request, source: str, name: str, schedule: str) -> Response:
    home = served_home()
    # Whoever may edit a DAG may not therefore read every file on the workers.
    if not is_url(source) and not home.resolve(source).resolve().is_relative_to((home.root / "inputs").resolve()):
        raise InputError("Give a URL, or a path below inputs/ in the home. For other files, use `openceres site add`.")
    given = {"source": source} | ({} if schedule == "nightly" else {"schedule": schedule})
    site = make_site(editable_site(request, name.strip() or name_for(home, source)), given)
    schedule_of(home, site)
    check_inputs(home, site)
    if home.site_path(site.name).exists():
        known = load_site(home, site.name)
        # The very same form is a second click.
        if (known.source, known.schedule) != (site.source, site.schedule):
            raise InputError(f"The site {site.name} exists. Choose another name, or edit sites/{site.name}.yaml.")
        return _go(links_of(request).sites())
    is_written = not is_in_git(home.sites_dir) and _try_to_add(site)
    if is_written:
        audit(home, site.name, user_name(request), f"Added the site, with the source {public_source(source)}")
    if is_written and not home.shares_store:
        return _go(links_of(request).sites())
    return respond(request, "paste.html", site=site.name, is_written=is_written, text=as_yaml(given, flow=False))


def _try_to_add(site: Site) -> bool:
    try:
        add_site(served_home(), site)
    except OSError:
        return False
    return True


def _changed(
    site: Site, change: Change, name: str, given: str, label: str, section: str, value: str
) -> tuple[Sections, str]:
    """The site's corrections after the change, and the change in words. A pointer or a rule is `given` in JSON."""
    field = title_of(name).replace("The", "the", 1)
    if change == "forget":
        return with_pointer(site, name, None), f"Removed what was taught of {field}"
    if change == "teach":
        try:
            pointer = dict(json.loads(given))
        except (ValueError, TypeError):
            raise InputError("The form does not say where the value is. Point at it again.") from None
        return with_pointer(site, name or SUBJECT, make_pointer(**pointer)), f"Taught {field}"
    if change == "rename":
        return with_name(site, label, name or label), f'Named "{label}" "{name or label}"'
    if change == "unrelate":
        return with_relation(site, label, None), f'Removed the relation of "{label}"'
    which = " ".join(f'{words} "{text}"' for words, text in (("", label), ("in", section), ("with", value)) if text)
    if change == "drop":
        return with_drop(site, label, section, value), f"Dropped {which.strip()}"
    return without_rule(site, given), f"Removed the rule for {which.strip() or 'a group'}"


def _start(request: Request, site: str, run_id: str, options: dict[str, object], what: str) -> Response:
    if start_run(site, run_id, options, user_name(request)):
        audit(served_home(), site, user_name(request), what)
    return _go(links_of(request).run(site, run_id))


def _go(address: str) -> Response:
    return RedirectResponse(address, 303)
