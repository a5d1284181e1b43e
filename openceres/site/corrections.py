"""Changing `fields`, `subject` and `predicates` on a person's behalf, in the site file and for hosts that lack it."""

import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from openceres.errors import InputError
from openceres.site.editing import write_sections
from openceres.site.file import load_site, make_site
from openceres.site.home import Home
from openceres.site.reviewed import Reviewed, read_reviewed, write_reviewed
from openceres.site.settings import Site
from openceres.site.yaml_text import as_yaml
from openceres.store.base import DamagedFileError, MissingObjectError, Store, utc_now
from openceres.store.keys import site_folder
from openceres.store.lease import leasing

SECTIONS = ("fields", "subject", "predicates")
Sections = dict[str, Any]


class SharedCorrections(BaseModel):
    """They stand in for a site file that has one of the states that they `replace`, and add to an edited one.

    `written_in` names the home whose own file has them. `before` is the state of the files that do not.
    """

    sections: Sections
    replace: list[Sections]
    before: Sections | None = None
    written_in: str | None
    by: str
    at: datetime


class Saved(NamedTuple):
    """`to_paste` is the YAML for site files that could not be written."""

    is_written: bool
    to_paste: str | None


def sections_of(site: Site) -> Sections:
    given = site.model_dump(mode="json", include=set(SECTIONS), exclude_defaults=True)
    return {key: value for key, value in given.items() if value}


def with_sections(site: Site, sections: Sections) -> Site:
    return make_site(site.name, site.model_dump(exclude_unset=True, exclude={"name", *SECTIONS}) | sections)


def shared_corrections(home: Home, site: Site) -> SharedCorrections | None:
    """Those that this host's site file still lacks."""
    shared = _read(home, site.name)
    if not shared or shared.written_in == _name_of(home) or _is_overtaken(shared, home, site):
        return None
    return shared.model_copy(update={"sections": _on_top_of(sections_of(site), shared)})


def pending_corrections(home: Home, site: Site) -> SharedCorrections | None:
    """Those that this or another host's site file may still lack."""
    shared = _read(home, site.name)
    return shared_corrections(home, site) or (shared if shared and not _is_overtaken(shared, home, site) else None)


def corrected(home: Home, site: Site) -> Site:
    """With the corrections that are in the store: those of other hosts, and the reviewer's."""
    if shared := shared_corrections(home, site):
        site = with_sections(site, shared.sections)
    return with_sections(site, read_reviewed(home.store, site.name).under(sections_of(site))) if site.reviewer else site


def forget_if_overtaken(home: Home, name: str) -> None:
    """A site file that has taken the corrections has the last word from then on."""
    if (shared := _read(home, name)) and home.site_path(name).exists():
        with suppress(InputError):
            if _is_overtaken(shared, home, load_site(home, name)):
                home.store.delete(_key(name))


def save_corrections(
    home: Home, name: str, change: Callable[[Site], Sections], by: str, may_write: bool = True
) -> Saved:
    """Into the site file if it may be written, and into the store unless that file is the only one.

    `change` is given the settings as they are at that moment, so that it undoes nobody else's correction. The
    reviewer's are among them, and become the person's own.
    """
    home.store.prepare_to_write()
    with correcting(home.store, name):
        site = load_site(home, name)
        saved = _save(home, site, change(corrected(home, site)), by, may_write)
        if site.reviewer:
            reviewed = read_reviewed(home.store, name)
            write_reviewed(home.store, name, Reviewed(asked=reviewed.asked, learned=reviewed.learned))
        return saved


def correcting(store: Store, site: str) -> AbstractContextManager[object]:
    """Those who change a site's corrections take turns."""
    return leasing(store, f"{_key(site)}.lease")


def _save(home: Home, site: Site, sections: Sections, by: str, may_write: bool) -> Saved:
    name = site.name
    sections, own, shared = sections_of(with_sections(site, sections)), sections_of(site), _read(home, name)
    is_written = may_write and write_sections(home.site_path(name), {key: sections.get(key) for key in SECTIONS})
    if is_written and not home.shares_store:
        if shared:
            home.store.delete(_key(name))
        return Saved(True, None)
    earlier = [*shared.replace, shared.sections] if shared else []
    replace = [state for state in [own, *(state for state in earlier if state != own)] if state != sections]
    written_in = _name_of(home) if is_written else None
    before = shared.before if shared and own == shared.sections else own
    new = SharedCorrections(
        sections=sections, replace=replace, before=before, written_in=written_in, by=by, at=utc_now()
    )
    home.store.write(_key(name), new.model_dump_json(indent=1).encode())
    return Saved(is_written, to_paste(site, sections) if not is_written else as_yaml(sections))


def to_paste(site: Site, sections: Sections) -> str:
    """With an empty key for each section that is to go."""
    return as_yaml(dict.fromkeys(sections_of(site)) | sections)


def _is_overtaken(shared: SharedCorrections, home: Home, site: Site) -> bool:
    own = sections_of(site)
    return own != shared.sections if shared.written_in == _name_of(home) else _on_top_of(own, shared) == own


def _on_top_of(own: Sections, shared: SharedCorrections) -> Sections:
    if own in shared.replace:
        return shared.sections
    before = next(iter(shared.replace), {}) if shared.before is None else shared.before
    return dict(_merged(before, shared.sections, own, ()))


def _merged(before: Any, stored: Any, edited: Any, path: tuple[str, ...]) -> Any:
    """What was `edited` in the file goes before what is `stored`. None stands for a key that is absent."""
    if edited == before or stored == before:
        return stored if edited == before else edited
    # A pointer is one answer, and is not put together from two.
    if path == ("subject",) or (path[:1] == ("fields",) and len(path) > 1) or isinstance(stored or edited, str):
        return edited
    if isinstance(stored or edited, list):
        before, stored, edited = before or [], stored or [], edited or []
        kept = [rule for rule in edited if rule in stored or rule not in before]
        return kept + [rule for rule in stored if rule not in (*before, *edited)]
    before, stored, edited = before or {}, stored or {}, edited or {}
    merged = {key: _merged(before.get(key), stored.get(key), edited.get(key), (*path, key)) for key in edited | stored}
    return {key: own for key, own in merged.items() if own}


def _read(home: Home, site: str) -> SharedCorrections | None:
    try:
        with suppress(MissingObjectError):
            return SharedCorrections.model_validate_json(home.store.read(_key(site)))
    except ValidationError:
        raise DamagedFileError(home.store, _key(site), "Delete it, and make the corrections again.") from None
    return None


def _key(site: str) -> str:
    return f"{site_folder(site)}/corrections.json"


def _name_of(home: Home) -> str:
    return f"{socket.gethostname()}:{home.root}"
