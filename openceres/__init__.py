"""Turn websites into a knowledge base. The public API is what `__all__` names, and all subpackages are internal."""

from openceres._api import RunResult, changes, learn, load, query, records, run, table, triples
from openceres.errors import HeldBackError, InputError, OpenCeresError

__all__ = [
    "HeldBackError",
    "InputError",
    "OpenCeresError",
    "RunResult",
    "changes",
    "learn",
    "load",
    "query",
    "records",
    "run",
    "table",
    "triples",
]
