"""A saved wrapper, which is one JSON document."""

import json
import os
import re
from pathlib import Path
from typing import Any

import msgspec

from openceres.errors import InputError
from openceres.extract.learned import FORMAT as LEARNED_FORMAT
from openceres.extract.learned import Learned
from openceres.extract.typed.slots import Slot
from openceres.extract.wrapper.language import Cut, Node, Step

FORMAT = 1

_NAME = re.compile(r'[.#:].+|\[[a-z-]+=".*"\]', re.DOTALL)
_REMEDY = "Restore it from a copy, or learn the wrapper again and save it."


class Corrections(Node, frozen=True):
    """A site file's `predicates`, `extract` and page `type_names`, the `labels` concerned, and what was `taught`."""

    predicates: dict[str, Any] = msgspec.field(default_factory=dict)
    extract: dict[str, bool] = msgspec.field(default_factory=dict)
    labels: tuple[str, ...] = ()
    taught: dict[str, dict[str, Any]] = msgspec.field(default_factory=dict)
    type_names: dict[str, str] = msgspec.field(default_factory=dict)


class WrapperFile(Node, frozen=True, rename={"format": "openceres_wrapper"}):
    format: int
    learned: Learned
    threshold: float
    slots: tuple[Slot, ...]
    corrections: Corrections | None = None


def write_file(content: WrapperFile, path: str | os.PathLike[str]) -> None:
    """It renames a new file into place, so a crawler that starts meanwhile never reads half of one."""
    target = _as_path(path).resolve()
    draft = target.parent / f".{target.name}.{os.urandom(4).hex()}"
    try:
        try:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"The wrapper cannot be saved as {path}: {error.strerror}. Give another path.") from None


def read_file(path: str | os.PathLike[str]) -> WrapperFile:
    try:
        text = _as_path(path).read_bytes()
    except OSError as error:
        raise InputError(
            f"The wrapper {path} cannot be read: {error.strerror}. "
            "Give a file that `wrapper.save` wrote, or `site=` for a site that has run."
        ) from None
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        if b"openceres_wrapper" in text or not text.strip():
            raise damaged(path, error) from None
        data = None
    if not isinstance(data, dict) or "openceres_wrapper" not in data:
        raise InputError(f"{path} is not an OpenCeres wrapper. Give a file that `wrapper.save` wrote.")
    try:
        if data["openceres_wrapper"] > FORMAT or data["learned"]["format"] > LEARNED_FORMAT:
            raise InputError(f"The wrapper {path} was saved by a newer OpenCeres. Upgrade this one, or learn it again.")
        content = msgspec.convert(data, WrapperFile)
        _check(content.learned.wrapper)
    except KeyError as error:
        raise damaged(path, f"it lacks {error}") from None
    except (TypeError, ValueError, RecursionError, re.error, msgspec.ValidationError) as error:
        raise damaged(path, error) from None
    return content


def damaged(path: object, cause: object) -> InputError:
    return InputError(f"The wrapper {path} is damaged ({cause}). {_REMEDY}")


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A wrapper's file cannot be of the type {type(path).__name__}. Give its path.")
    return Path(path).expanduser()


def _check(node: object) -> None:
    """Raises now what a rule would raise on some later page."""
    if isinstance(node, Cut):
        if re.compile(node.pattern).groups > 1:
            raise ValueError(f"the pattern {node.pattern} has several groups")
    elif isinstance(node, Step):
        if not node.tag or not all(map(_NAME.fullmatch, (*node.names, *node.lacks))):
            raise ValueError(f"the step {node.tag}{''.join(node.names)} is no selector")
    elif isinstance(node, Node | tuple):
        for inner in node if isinstance(node, tuple) else msgspec.structs.astuple(node):
            _check(inner)
