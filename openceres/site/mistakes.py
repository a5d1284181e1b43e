"""Reads a YAML file that a person wrote, and words what is wrong with it."""

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from openceres.errors import InputError
from openceres.site.yaml_text import from_yaml


def yaml_files(folder: Path) -> list[Path]:
    found = (path for pattern in ("*.yaml", "*.yml") for path in folder.glob(pattern))
    return sorted(path for path in found if not path.name.startswith("."))


def read_settings(path: Path, required: str) -> dict[Any, Any]:
    """`required` is the key that the file cannot do without."""
    if path.suffix != ".yaml":
        raise InputError(f"{path}: rename it to {path.stem}.yaml")
    try:
        settings = from_yaml(path.read_bytes())
    except MarkedYAMLError as error:
        raise InputError(_explain_syntax(path, error)) from None
    except (YAMLError, OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path}: expected keys and values, at least `{required}: ...`")
    return settings


def explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    """Never with the value itself, which could be a secret put in the wrong place."""
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"{key}: unknown key.{suggest(str(error['loc'][-1]), _keys_of(model, error['loc'][:-1]))}"
    problem = "this key is required" if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
    return f"{key}: {problem}" if key else problem


def suggest(word: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""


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


def _keys_of(model: Any, section: tuple[int | str, ...]) -> list[str]:
    for key in section:
        # A key that is none of the model's own is a name or a position in a collection of that model.
        if key in model.model_fields:
            annotation = model.model_fields[key].annotation
            kinds = (kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type))
            if not (model := next((kind for kind in kinds if issubclass(kind, BaseModel)), None)):
                return []
    return [field.alias or name for name, field in model.model_fields.items()]
