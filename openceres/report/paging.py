"""A slice of a long table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

Row = dict[str, Any]


@dataclass(frozen=True)
class Slice:
    rows: Sequence[Row]
    total: int
    offset: int
    size: int

    @classmethod
    def fetch(cls, rows_at: Callable[[int, int], Sequence[Row]], size: int, offset: int = 0) -> Self:
        """`rows_at(limit, offset)` gives rows that each tell the `total`. An offset past the end starts over."""
        rows = rows_at(size, offset)
        if offset and not rows:
            return cls.fetch(rows_at, size)
        return cls(rows, rows[0]["total"] if rows else 0, offset, size)

    @property
    def end(self) -> int:
        return self.offset + len(self.rows)
