"""What `openceres run` and `openceres.run` do with their arguments."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from openceres._logs import get_logger
from openceres.crawl.source import locate, source_kind
from openceres.errors import InputError
from openceres.pipeline.runner import Watcher, run_site
from openceres.pipeline.steps import explaining_full_disk
from openceres.site.file import add_site, load_site, load_sites, make_site, name_for
from openceres.site.home import Home
from openceres.site.settings import Site
from openceres.store.runs import RunOptions, RunRecord, list_runs

log = get_logger(__name__)

PathLike = str | os.PathLike[str]


def given_settings(
    source: PathLike | None, seeds: PathLike | None, kind: str | None, method: str | None
) -> dict[str, str]:
    """The arguments as a site file would hold them."""
    settings = {
        "source": None if source is None else locate(os.fspath(source)),
        "seeds": None if seeds is None else locate(os.fspath(seeds)),
        "kind": kind,
        "method": method,
    }
    if settings["source"]:
        source_kind(settings["source"])
    return {key: str(value) for key, value in settings.items() if value is not None}


def check_inputs(home: Home, site: Site) -> None:
    """Reads what the site's settings point to on this host. The error names the key."""
    from openceres.pipeline.extraction import list_extractor
    from openceres.seeds.files import read_seeds

    checks: dict[str, Callable[[], object]] = {
        "source": lambda: source_kind(locate(site.source, home.root)),
        "seeds": lambda: site.seeds and read_seeds(home.resolve(site.seeds)),
        "lists": lambda: "lists" in site.model_fields_set and list_extractor(site, home.root),
    }
    for key, check in checks.items():
        try:
            check()
        except InputError as error:
            raise InputError(f"{key}: {error}") from None


def choose_site(home: Home, name: str | None, given: dict[str, Any]) -> Site:
    """A site file's settings, with those given now on top of them for this run alone."""
    if name is None:
        name = name_for(home, given["source"]) if "source" in given else _only_site(home)
    if "source" in given and not home.site_path(name).exists():
        return make_site(name, given)
    stored = load_site(home, name)
    site = make_site(name, stored.model_dump(exclude_unset=True) | given)
    if differing := [key for key in given if getattr(site, key) != getattr(stored, key)]:
        log.warning(
            "This run's %s differs from %s, which stays as it is.", " and ".join(differing), home.site_path(name)
        )
    return site


def run_and_remember(home: Home, site: Site, options: RunOptions, watcher: Watcher | None = None) -> RunRecord:
    """A new site gets its file, unless its input was unusable: the next try should start clean."""
    added = None
    if not home.site_path(site.name).exists():
        with suppress(InputError), explaining_full_disk(home):
            added = add_site(home, site)
    try:
        return run_site(home, site, options, watcher)
    except InputError:
        if added:
            added.unlink(missing_ok=True)
        raise


def site_of_held_run(home: Home, name: str) -> Site:
    """The settings that the site's last held run had, as it may have been given others than its file's."""
    held = next((run for run in list_runs(home.store, name) if run.status == "held"), None)
    return make_site(name, held.settings) if held else load_site(home, name)


def _only_site(home: Home) -> str:
    sites, broken = load_sites(home)
    names = [site.name for site in sites] + [path.stem for path in broken]
    if len(names) != 1:
        known = f" The sites are: {', '.join(sorted(names))}." if names else ""
        raise InputError(f"Give a SOURCE to read, or --site with the name of a site added before.{known}")
    return names[0]
