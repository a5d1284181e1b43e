"""Turns facts into a table with a row per entity, or per record, and a column per predicate."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from openceres.errors import OpenCeresError

ENTITY_COLUMNS = ("subject", "site", "page", "item")
_CELLS_AT_ONCE = 1_000_000

# A predicate is named with its section only where some entity has it in two sections.
_CELLS = """
CREATE TABLE cells AS
WITH facts AS (
    SELECT * REPLACE (coalesce(array_to_string(section, ' > '), '') AS section)
    FROM read_parquet($file, file_row_number = true)
), ambiguous AS (
    SELECT DISTINCT site, predicate, true AS needs_section FROM facts
    GROUP BY {keys}, predicate HAVING min(section) <> max(section)
)
SELECT {keys},
       CASE WHEN needs_section AND section <> '' THEN section || ' > ' || predicate ELSE predicate END AS heading,
       file_row_number AS position, object
FROM facts LEFT JOIN ambiguous USING (site, predicate)
"""
_HEADINGS = """
SELECT heading, max(objects) > 1
FROM (
    SELECT heading, count(*) AS objects, min(position) AS first FROM cells GROUP BY {keys}, heading
)
GROUP BY heading ORDER BY count(*) DESC, min(first)
"""
_ENTITIES = """
SELECT {keys}, list(heading ORDER BY position), list(object ORDER BY position)
FROM cells GROUP BY ALL ORDER BY min(position)
"""


@contextmanager
def by_entity(facts: pa.RecordBatchReader) -> Iterator[pa.RecordBatchReader]:
    """The columns are known only after the last fact, so the facts wait on disk and not in memory."""
    keys = [*ENTITY_COLUMNS, "record"] if "record" in facts.schema.names else [*ENTITY_COLUMNS]
    with tempfile.TemporaryDirectory(prefix="openceres-wide-") as folder:
        spool = Path(folder, "facts.parquet")
        needed = [*keys, "section", "predicate", "object"]
        with pq.ParquetWriter(spool, pa.schema(facts.schema.field(name) for name in needed)) as writer:
            for batch in facts:
                writer.write_batch(batch.select(needed))
        try:
            with duckdb.connect(Path(folder, "wide.duckdb")) as db:
                db.execute(_CELLS.format(keys=", ".join(keys)), {"file": str(spool)})
                repeats = dict(db.execute(_HEADINGS.format(keys=", ".join(keys))).fetchall())
                types = [pa.list_(pa.string()) if repeated else pa.string() for repeated in repeats.values()]
                schema = pa.schema(
                    [
                        *(facts.schema.field(name) for name in keys),
                        *zip(_distinct_names(list(repeats), keys), types, strict=True),
                    ]
                )
                db.execute(_ENTITIES.format(keys=", ".join(keys)))
                yield pa.RecordBatchReader.from_batches(schema, _batches(db, repeats, schema))
        except duckdb.IOException as error:
            raise OpenCeresError(f"Could not arrange the wide table: {error}. Set TMPDIR to a larger disk.") from error


def _batches(db: duckdb.DuckDBPyConnection, repeats: dict[str, bool], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    while entities := db.fetchmany(max(1, _CELLS_AT_ONCE // len(schema))):
        cells: dict[str, list[list[str] | None]] = {heading: [None] * len(entities) for heading in repeats}
        for row, (*_, headings, objects) in enumerate(entities):
            for heading, value in zip(headings, objects, strict=True):
                if (values := cells[heading][row]) is None:
                    cells[heading][row] = [value]
                else:
                    values.append(value)
        keys = [[entity[index] for entity in entities] for index in range(len(schema) - len(repeats))]
        columns = [
            column if repeats[heading] else [values[0] if values else None for values in column]
            for heading, column in cells.items()
        ]
        yield pa.record_batch([*keys, *columns], schema=schema)


def _distinct_names(headings: list[str], keys: list[str]) -> list[str]:
    """Many readers ignore the case of column names, so a page's "Subject" must not meet the entity's `subject`."""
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
