"""How Airflow connects to a home's SQLite file, which all its processes write to."""

import sqlite3
from typing import Any, Self


class _Cursor(sqlite3.Cursor):
    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        # Airflow reads and then writes within a savepoint, as when it creates a backfill. SQLite would fail that
        # write at once if anyone wrote in between. It waits its turn only for a lock that is asked for first.
        if sql.startswith("SAVEPOINT") and not self.connection.in_transaction:
            super().execute("BEGIN IMMEDIATE")
        return super().execute(sql, parameters)


class _SqliteConnection(sqlite3.Connection):
    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)


CONNECT_ARGS = {"factory": _SqliteConnection, "timeout": 120}
