"""The weights that come with the package."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

SHIPPED = Path(__file__).parent
_folder = ContextVar("weights", default=SHIPPED)


def load_weights(name: str, build: Callable[[Any], T]) -> T:
    """`name` is a JSON file's path below this package."""
    built: T = _built(_folder.get() / name, build)
    return built


@contextmanager
def using_weights(folder: Path) -> Iterator[None]:
    """Takes the files from another folder, so that a site can be scored by weights that have not seen it."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


@cache
def _built(path: Path, build: Callable[[Any], Any]) -> Any:
    return build(json.loads(path.read_text(encoding="utf-8")))
