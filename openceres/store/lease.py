"""Taking turns through the store, so that it works between hosts too."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from openceres.store.base import MissingObjectError, Store, StoreError

# A holder renews its lease, so one that stays the same for this long was left by a killed process.
_RENEWAL_SECONDS = 4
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
    done = threading.Event()
    renewing = threading.Thread(target=_renew, args=(store, key, token, done), daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        if _holds(store, key, token):
            store.delete(key)


def _renew(store: Store, key: str, token: bytes, done: threading.Event) -> None:
    while not done.wait(_RENEWAL_SECONDS):
        # The work itself meets the same fault, and reports it.
        with suppress(StoreError, OSError):
            if _holds(store, key, token):
                store.write(key, token + secrets.token_hex(4).encode())


def _holds(store: Store, key: str, token: bytes) -> bool:
    with suppress(MissingObjectError):
        return store.read(key).startswith(token)
    return False
