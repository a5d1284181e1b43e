"""What a migration from one format to the next is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from openceres.store.database import Connection

Json = dict[str, Any]


@dataclass
class DraftVersion:
    """A published version on its way to the present format. `db` shows its stored files by their tables' names."""

    db: Connection
    manifest: Json
    queries: dict[str, str] = field(default_factory=dict)

    def table(self, name: str) -> str:
        """For use after FROM. It has the changes that were made so far."""
        return f"({self.queries[name]})" if name in self.queries else name


@dataclass(frozen=True)
class Step:
    """`stages` has a script for each stage whose file changes. It adds a column or a table, and is safe to repeat.

    So is `model`, which changes a stored model in place.
    """

    to_format: int
    version: Callable[[DraftVersion], None]
    stages: Mapping[str, str]
    model: Callable[[Json], None] = lambda model: None
