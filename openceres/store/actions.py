"""Who did what to a site. Each action is an object of its own, so that no writer can lose another's."""

import secrets
from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel, Field, ValidationError

from openceres.store.base import MissingObjectError, Store, utc_now
from openceres.store.keys import site_folder


class Action(BaseModel):
    by: str
    what: str
    at: datetime = Field(default_factory=utc_now)


def record_action(store: Store, site: str, by: str, what: str) -> None:
    action = Action(by=by, what=what)
    key = f"{_folder(site)}/{action.at:%Y%m%dT%H%M%S%f}-{secrets.token_hex(3)}.json"
    store.write(key, action.model_dump_json().encode())


def list_actions(store: Store, site: str, limit: int, offset: int = 0) -> list[Action]:
    """Newest first."""
    actions = []
    with suppress(MissingObjectError):
        for entry in store.entries(_folder(site))[::-1][offset : offset + limit]:
            with suppress(ValidationError):
                actions.append(Action.model_validate_json(store.read(entry.key)))
    return actions


def count_actions(store: Store, site: str) -> int:
    with suppress(MissingObjectError):
        return len(store.entries(_folder(site)))
    return 0


def _folder(site: str) -> str:
    return f"{site_folder(site)}/actions"
