"""What the commands that correct a site share."""

from __future__ import annotations

import getpass
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from openceres._logs import harmless

if TYPE_CHECKING:
    from openceres.site.corrections import Saved
    from openceres.site.home import Home

_CELL_WIDTH = 70


def is_confirmed() -> bool:
    """Without a terminal there is nobody to ask."""
    return not (os.isatty(0) and os.isatty(1)) or typer.confirm("Save it?", default=True)


def print_saved(home: Home, site: str, saved: Saved) -> None:
    path = home.site_path(site)
    print(f"Saved in {path}." if saved.is_written else f"{path} cannot be written, so this is saved in the store.")
    if saved.to_paste:
        print(f"To keep it, paste this into {'the other copies of ' * saved.is_written}that file:\n")
        print(harmless(saved.to_paste))
    print(f"The next run applies it. To do so now: openceres run --site {site} --reextract")


def joined(values: Sequence[str]) -> str:
    text = " | ".join(values)
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 1]}…"


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"user {os.getuid()}"
