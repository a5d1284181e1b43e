"""Keeps one stage's memory from adding to the next one's."""

import ctypes
from contextlib import suppress

import pyarrow as pa


def return_freed_memory() -> None:
    """Arrow and glibc each hold on to what was freed, and neither can use the other's."""
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
