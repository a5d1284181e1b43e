"""Renaming and removing a site, in the site files, the store and the KB. Either can be run again if it was cut off."""

import os
import shutil
from contextlib import suppress
from datetime import timedelta

from openceres.errors import InputError
from openceres.kb.file import held_versions
from openceres.kb.reading import repair_kb, update_kb
from openceres.site.file import load_site
from openceres.site.home import Home
from openceres.site.settings import Site
from openceres.store.base import DamagedFileError, utc_now
from openceres.store.runs import list_runs
from openceres.store.sites import copy_site, delete_site, note_removal, site_entries
from openceres.store.versions import current_version


def check_exists(home: Home, site: str) -> None:
    if not (home.site_path(site).exists() or site_entries(home.store, site) or site in held_versions(home.kb_path)):
        raise InputError(f"There is no site {site} in {home.root}. `openceres site list` shows the sites.")


def check_idle(home: Home, site: str) -> None:
    """A run that went on would write the site again."""
    limit = Site.model_fields["time_limit_minutes"].default
    with suppress(InputError):
        limit = load_site(home, site).time_limit_minutes
    for run in list_runs(home.store, site, 1):
        if run.status == "running" and utc_now() - run.updated_at < timedelta(minutes=limit):
            raise InputError(
                f"Run {run.run_id} of {site} has not ended. Wait for it or, if it was killed, add --force."
            )


def rename_site(home: Home, old: str, new: str) -> None:
    check_exists(home, old)
    _check_free(home, old, new)
    home.store.prepare_to_write()
    copy_site(home.store, old, new)
    with suppress(FileNotFoundError):
        home.site_path(old).rename(home.site_path(new))
    _delete(home, old, renamed_to=new)


def remove_site(home: Home, site: str) -> None:
    home.site_path(site).unlink(missing_ok=True)
    _delete(home, site)
    # These may hold the site's pages and facts, and nothing depends on them.
    shutil.rmtree(home.root / "cache", ignore_errors=True)
    home.kb_path.with_name(f"{home.kb_path.name}.damaged").unlink(missing_ok=True)


def _check_free(home: Home, old: str, new: str) -> None:
    moving, there = current_version(home.store, old), current_version(home.store, new)
    is_earlier_attempt = there and there.former_names[-1:] == [old] and (not moving or moving.id_name == there.id_name)
    has_two_files = home.site_path(new).exists() and (home.site_path(old).exists() or not is_earlier_attempt)
    if old == new or has_two_files or ((there or new in held_versions(home.kb_path)) and not is_earlier_attempt):
        raise InputError(f"The site {new} exists. Choose another name, or `openceres site remove {new}` first.")


def _delete(home: Home, site: str, renamed_to: str | None = None) -> None:
    repair_kb(home)
    with suppress(DamagedFileError):
        # Only a store outside the home can be shared with other homes.
        if os.environ.get("OPENCERES_STORE") and (version := current_version(home.store, site)):
            note_removal(home.store, version)
    delete_site(home.store, site, renamed_to)
    update_kb(home, removed=site)
