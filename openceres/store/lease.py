"""Taking turns through the store, so that it works between hosts too."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from openceres.store.base import MissingObjectError, Store

# Work under a lease takes well under a second, so one that lasts this long was left by a killed process.
_ABANDONED_SECONDS = 20
_POLL_SECONDS = 0.05


@contextmanager
def leasing(store: Store, key: str) -> Iterator[None]:
    """Clocks differ between hosts, so a lease's age is how long this process has seen it unchanged."""
    token, holder, seen_since = secrets.token_hex(16).encode(), b"", time.monotonic()
    while not store.create(key, token):
        with suppress(MissingObjectError):
            if (now_held_by := store.read(key)) != holder:
                holder, seen_since = now_held_by, time.monotonic()
            elif time.monotonic() - seen_since > _ABANDONED_SECONDS:
                store.delete(key)
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        store.delete(key)
