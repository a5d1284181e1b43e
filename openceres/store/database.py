"""Opening DuckDB the same way everywhere, and running the queries in sql/."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from openceres._resources import shipped_folder

Connection = duckdb.DuckDBPyConnection

# DuckDB takes all the memory that it may before it spills to disk, so work that can spill is given little.
LITTLE_MEMORY, AMPLE_MEMORY = "224MB", "4GB"

_BATCH_ROWS = 20_000
# Extensions are downloaded at run time, so none may be relied on.
_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
# Files stay readable by the long-term release of DuckDB that analysts may have.
_WRITING: dict[str, Any] = _OFFLINE | {
    "storage_compatibility_version": "v1.4.0",
    "memory_limit": AMPLE_MEMORY,
    "threads": 2,
}


def connect(path: Path | None, read_only: bool = False, small_blocks: bool = False) -> Connection:
    """A connection of its own to the file as it is now, or with no path, to nothing yet.

    Opening by path would share one instance with every connection of this process, and that instance goes on reading
    the old file after a new one was renamed into place.
    """
    writing = path is not None and not read_only
    db = duckdb.connect(config=_WRITING | {"temp_directory": f"{path}.spill"} if writing else _OFFLINE)
    try:
        db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        if path:
            attach(db, "kb", path, read_only, small_blocks)
            db.execute("USE kb")
    except BaseException:
        db.close()
        raise
    return db


def attach(db: Connection, name: str, path: Path, read_only: bool = True, small_blocks: bool = False) -> None:
    # DuckDB holds a whole row group in memory as it writes, and its default one is four times as large.
    option = "READ_ONLY" if read_only else "ROW_GROUP_SIZE 30720"
    # A file takes several blocks however few rows it has, and the default ones are 256 kB.
    option += ", BLOCK_SIZE 16384" if small_blocks else ""
    db.execute(f'ATTACH {literal(str(path))} AS "{name}" ({option})')


def limit_memory(db: Connection, size: str) -> None:
    db.execute(f"SET memory_limit = {literal(size)}")


def empty_cache(db: Connection) -> None:
    """DuckDB keeps the blocks that it has written or read until it meets its limit."""
    with suppress(duckdb.OutOfMemoryException):
        limit_memory(db, "32MB")
    limit_memory(db, AMPLE_MEMORY)


def view_parquet(db: Connection, name: str, path: Path) -> None:
    pattern = "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
    db.execute(f"CREATE TEMP VIEW {name} AS FROM read_parquet({literal(pattern)}, hive_partitioning = false)")


def write_parquet(db: Connection, query: str, path: Path) -> None:
    db.execute(f"COPY ({query}) TO {literal(str(path))} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 16384)")


@cache
def script(name: str) -> str:
    return (shipped_folder("sql") / f"{name}.sql").read_text(encoding="utf-8")


def run_script(db: Connection, name: str, **variables: object) -> None:
    """The script reads each variable with `getvariable`."""
    for variable, value in variables.items():
        db.execute(f"SET VARIABLE {variable} = ?", [value])
    db.execute(script(name))


def scalar(db: Connection, query: str, parameters: Sequence[object] = ()) -> Any:
    rows = db.execute(query, parameters).fetchall()
    return rows[0][0] if rows else None


def dicts(db: Connection, query: str, parameters: Sequence[object] | Mapping[str, object] = ()) -> list[dict[str, Any]]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def schema_of(db: Connection, table: str) -> pa.Schema:
    return db.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema


def to_arrow(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    return pa.table(
        [pa.array(values, field.type) for values, field in zip(columns, schema, strict=True)], schema=schema
    )


def insert(db: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Through Arrow, which is a hundred times faster than a statement per row."""
    schema, remaining = schema_of(db, table), iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        insert_arrow(db, table, to_arrow(batch, schema))


def insert_arrow(db: Connection, table: str, rows: pa.Table) -> None:
    db.register("arrow_rows", rows)
    db.execute(f"INSERT INTO {table} BY NAME FROM arrow_rows")
    db.unregister("arrow_rows")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
