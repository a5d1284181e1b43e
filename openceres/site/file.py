"""Reading and writing `sites/NAME.yaml`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from openceres.errors import InputError
from openceres.site.home import Home
from openceres.site.mistakes import explain, read_settings, suggest, yaml_files
from openceres.site.settings import Site, is_url
from openceres.site.yaml_text import as_yaml
from openceres.store.keys import check_site_name


def load_site(home: Home, name: str) -> Site:
    path = home.site_path(name)
    if not path.is_file():
        known = [file.stem for file in yaml_files(home.sites_dir)]
        raise InputError(
            f"There is no site {name} in {home.sites_dir}.{suggest(name, known)} "
            f"Add it with `openceres site add {name} SOURCE`."
        )
    return _load(path)


def load_sites(home: Home) -> tuple[list[Site], dict[Path, InputError]]:
    """The sound sites, and what is wrong with each of the others."""
    sites, broken = [], {}
    for path in yaml_files(home.sites_dir):
        try:
            sites.append(_load(path))
        except InputError as error:
            broken[path] = error
    return sites, broken


def make_site(name: str, settings: Mapping[str, Any], origin: str = "") -> Site:
    """`origin` names the file that the settings came from."""
    try:
        return Site.model_validate({**settings, "name": check_site_name(name)})
    except ValidationError as error:
        problems = "; ".join(explain(own, Site) for own in error.errors())
        raise InputError(f"{origin or f'Site {name}'}: {problems}") from None


def add_site(home: Home, site: Site) -> Path:
    path = home.site_path(site.name)
    settings = site.model_dump(mode="json", exclude_unset=True, exclude={"name"})
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{site.name}.{os.getpid()}")
    try:
        draft.write_text(as_yaml(settings, flow=False), encoding="utf-8")
        os.link(draft, path)
    except FileExistsError:
        raise InputError(f"The site {site.name} exists. Edit {path}, or choose another name.") from None
    finally:
        draft.unlink(missing_ok=True)
    return path


def name_for(home: Home, source: str) -> str:
    """The site that has this source already, else a free name made from the source."""
    if same := [site.name for site in load_sites(home)[0] if site.source == source]:
        return same[0]
    try:
        stem = (urlsplit(source).hostname or "") if is_url(source) else Path(source).name.partition(".")[0]
    except ValueError:
        stem = ""
    name = base = re.sub(r"[^a-z0-9]+", "-", stem.lower().removeprefix("www."))[:60].strip("-") or "site"
    number = 1
    while home.site_path(name).exists():
        number += 1
        name = f"{base}-{number}"
    return name


def _load(path: Path) -> Site:
    try:
        check_site_name(path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    settings = read_settings(path, "source")
    if str(settings.get("name", path.stem)) != path.stem:
        raise InputError(f"{path}: name: the file's name is the site's, so remove this key or rename the file")
    # A key left empty takes its default. An empty `schedule` means none.
    given = {key: value for key, value in settings.items() if value is not None or key == "schedule"}
    return make_site(path.stem, given, str(path))
