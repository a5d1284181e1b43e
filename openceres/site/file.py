"""Reading and writing `sites/NAME.yaml`."""

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from openceres.errors import InputError
from openceres.site.home import Home
from openceres.site.settings import Site, is_url
from openceres.site.yaml_text import as_yaml, from_yaml
from openceres.store.keys import check_site_name


def load_site(home: Home, name: str) -> Site:
    path = home.site_path(name)
    if not path.is_file():
        known = [file.stem for file in _site_files(home)]
        raise InputError(
            f"There is no site {name} in {home.sites_dir}.{_suggest(name, known)} "
            f"Add it with `openceres site add {name} SOURCE`."
        )
    return _load(path)


def load_sites(home: Home) -> tuple[list[Site], dict[Path, InputError]]:
    """The sound sites, and what is wrong with each of the others."""
    sites, broken = [], {}
    for path in _site_files(home):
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
        problems = "; ".join(map(_explain, error.errors()))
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


def _site_files(home: Home) -> list[Path]:
    found = (path for pattern in ("*.yaml", "*.yml") for path in home.sites_dir.glob(pattern))
    return sorted(path for path in found if not path.name.startswith("."))


def _load(path: Path) -> Site:
    if path.suffix != ".yaml":
        raise InputError(f"{path}: rename it to {path.stem}.yaml")
    try:
        check_site_name(path.stem)
        settings = from_yaml(path.read_bytes())
    except MarkedYAMLError as error:
        raise InputError(_explain_syntax(path, error)) from None
    except (YAMLError, OSError, ValueError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path}: expected keys and values, at least `source: ...`")
    if str(settings.get("name", path.stem)) != path.stem:
        raise InputError(f"{path}: name: the file's name is the site's, so remove this key or rename the file")
    # A key left empty takes its default. An empty `schedule` means none.
    given = {key: value for key, value in settings.items() if value is not None or key == "schedule"}
    return make_site(path.stem, given, str(path))


def _explain_syntax(path: Path, error: MarkedYAMLError) -> str:
    """The library's own text quotes the line, which could hold a secret, and does not name the invisible causes."""
    number = error.problem_mark.line + 1 if error.problem_mark else 1
    nearby = path.read_text("utf-8", "replace").split("\n")[max(0, number - 2) : number]
    hint = ""
    if any(line.lstrip(" ").startswith("\t") for line in nearby):
        hint = ". Indent with spaces, not tabs."
    elif any("\xa0" in line for line in nearby):
        hint = ". Replace the no-break space there by a plain one."
    return f"{path}, line {number}: not valid YAML: {error.problem}{hint}"


def _explain(error: ErrorDetails) -> str:
    """Never with the value itself, which could be a secret put in the wrong place."""
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"{key}: unknown key.{_suggest(str(error['loc'][-1]), _keys_of(error['loc'][:-1]))}"
    problem = "this key is required" if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
    return f"{key}: {problem}" if key else problem


def _keys_of(section: tuple[int | str, ...]) -> list[str]:
    model: Any = Site
    for key in section:
        # A key that is none of the model's own is a name or a position in a collection of that model.
        if key in model.model_fields:
            annotation = model.model_fields[key].annotation
            kinds = (kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type))
            if not (model := next((kind for kind in kinds if issubclass(kind, BaseModel)), None)):
                return []
    return list(model.model_fields)


def _suggest(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""
