"""Turns facts into a table with a row per page, item, record or entity, and a column per predicate or relation."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from openceres.errors import OpenCeresError
from openceres.store.database import Connection, run_script

_CELLS_AT_ONCE = 1_000_000
_SPOOLED = pa.schema(
    {"number": pa.float64(), "date": pa.date32(), "item": pa.int32(), "record": pa.int32()}
    | {"section": pa.list_(pa.string())}
    | dict.fromkeys(
        ("entity", "subject", "site", "page", "predicate", "relation", "object", "unit", "term"), pa.string()
    )
)
# Each type of column, and how to take its value from a row of `contents`.
_TYPES: dict[str, tuple[pa.DataType, Callable[[dict[str, Any]], object]]] = {
    "text": (pa.string(), lambda cell: cell["texts"][0]),
    "texts": (pa.list_(pa.string()), lambda cell: cell["texts"]),
    "number": (pa.float64(), lambda cell: cell["number"]),
    "date": (pa.date32(), lambda cell: cell["date"]),
}
_ROWS = """
SELECT {keys}, cells FROM rows
JOIN (
    SELECT row, list({{place: place, texts: texts, number: one_number, date: one_date}}) AS cells
    FROM contents GROUP BY row
) USING (row)
ORDER BY row
"""


@contextmanager
def widened(facts: pa.RecordBatchReader, by_entity: bool, typed: bool) -> Iterator[pa.RecordBatchReader]:
    """The columns are known only after the last fact, so the facts wait on disk and not in memory."""
    if by_entity:
        keys = [_SPOOLED.field("entity"), _SPOOLED.field("subject"), pa.field("sites", pa.list_(pa.string()))]
    else:
        names = ("subject", "site", "page", "item", "record")
        keys = [facts.schema.field(name) for name in names if name in facts.schema.names]
    with tempfile.TemporaryDirectory(prefix="openceres-wide-") as folder:
        spool = Path(folder, "facts.parquet")
        with pq.ParquetWriter(spool, _SPOOLED) as writer:
            for batch in facts:
                given = (batch[name] if name in batch.schema.names else pa.nulls(len(batch)) for name in _SPOOLED.names)
                writer.write_batch(pa.record_batch(list(given), names=_SPOOLED.names).cast(_SPOOLED))
        try:
            with duckdb.connect(Path(folder, "wide.duckdb")) as db:
                db.read_parquet(str(spool), file_row_number=True).project("*, file_row_number AS position").create_view(
                    "facts"
                )
                run_script(db, "kb/readings")
                run_script(db, "export/entities" if by_entity else "export/wide")
                run_script(db, "export/columns", typed=typed, by_name=by_entity)
                yield _table(db, keys)
        except duckdb.IOException as error:
            raise OpenCeresError(f"Could not arrange the wide table: {error}. Set TMPDIR to a larger disk.") from error


def _table(db: Connection, keys: list[pa.Field]) -> pa.RecordBatchReader:
    columns = db.execute("SELECT place, name, type FROM columns ORDER BY place").fetchall()
    names = _distinct_names([name for _, name, _ in columns], [key.name for key in keys])
    schema = pa.schema([*keys, *zip(names, (_TYPES[kind][0] for *_, kind in columns), strict=True)])
    readers = {place: _TYPES[kind][1] for place, _, kind in columns}
    db.execute(_ROWS.format(keys=", ".join(key.name for key in keys)))

    def batches() -> Iterator[pa.RecordBatch]:
        while rows := db.fetchmany(max(1, _CELLS_AT_ONCE // len(schema))):
            values: dict[int, list[object]] = {place: [None] * len(rows) for place in readers}
            for number, (*_, cells) in enumerate(rows):
                for cell in cells:
                    values[cell["place"]][number] = readers[cell["place"]](cell)
            yield pa.record_batch(
                [*([row[n] for row in rows] for n in range(len(keys))), *values.values()], schema=schema
            )

    return pa.RecordBatchReader.from_batches(schema, batches())


def _distinct_names(headings: list[str], keys: list[str]) -> list[str]:
    """Many readers ignore the case of column names, so a page's "Subject" must not meet the row's `subject`."""
    taken = {*keys, "section"}
    names = []
    for heading in headings:
        name, copy = heading, 1
        while name.casefold() in taken:
            copy += 1
            name = f"{heading} ({copy})"
        taken.add(name.casefold())
        names.append(name)
    return names
