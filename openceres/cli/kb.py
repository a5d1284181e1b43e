"""`openceres query`, `export` and `rollback`."""

import json
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from openceres.cli.options import HomeOption, SiteOption

_TABLE_ROWS = 1_000


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="Such as: FROM current_triples LIMIT 10")],
    output: Annotated[Format, typer.Option("--format", help="How to print the rows.")] = Format.TABLE,
    home: HomeOption = None,
) -> None:
    """Run SQL on the KB, read-only."""
    from openceres.kb.reading import querying
    from openceres.site.home import Home

    with querying(Home.locate(home), sql) as reader:
        rows = (row for batch in reader for row in zip(*(column.to_pylist() for column in batch), strict=True))
        show = _print_table if output is Format.TABLE else _print_jsonl
        show(reader.schema.names, rows)


def export(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Ends in .jsonl, .csv, .tsv, .parquet, .xlsx, .nt or .ttl.")
    ],
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all sites.")] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The KB as it was at the end of a day, or at a time, in UTC.")
    ] = None,
    wide: Annotated[bool, typer.Option("--wide", help="One row per entity, and a column per predicate.")] = False,
    records: Annotated[bool, typer.Option("--records", help="The cells of tables and records instead.")] = False,
    columns: Annotated[str | None, typer.Option(metavar="A,B", help="These columns, in this order.")] = None,
    home: HomeOption = None,
) -> None:
    """Write the current triples to a file."""
    from openceres._wording import count
    from openceres.cli.terminal import messages, plain
    from openceres.kb.export.files import check_export_path, write_export
    from openceres.kb.reading import reading_facts
    from openceres.site.home import Home

    names = None if columns is None else columns.replace(",", " ").lower().split()
    check_export_path(out, wide)
    with reading_facts(Home.locate(home), "records" if records else "triples", site, as_of) as reader:
        rows = write_export(reader, out, wide, names)
    messages.print(plain(f"Wrote {count(rows, 'row')} to {out}"))


def rollback(
    site: SiteOption,
    to: Annotated[int | None, typer.Option(metavar="VERSION", help="Default: the one before the last change.")] = None,
    home: HomeOption = None,
) -> None:
    """Make an earlier version of a site current again."""
    from openceres.kb.rollback import roll_back
    from openceres.pipeline.steps import explaining_full_disk
    from openceres.site.home import Home

    located = Home.locate(home)
    with explaining_full_disk(located):
        version = roll_back(located, site, to)
    print(
        f"{site} has the facts of version {version.restores} again, as version {version.number}: "
        f"{version.added:,} restored, {version.retired:,} retired. Its next run reads the source as usual."
    )


def _print_table(columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    """Laying out a table is slow and needs all its rows, so a long or piped result comes as tab-separated lines."""
    from openceres.cli.terminal import harmless, print_table

    first = list(islice(rows, _TABLE_ROWS + 1))
    if len(first) <= _TABLE_ROWS and sys.stdout.isatty():
        print_table(columns, first)
        return
    for row in chain([columns], first, rows):
        print("\t".join(harmless(" ".join(_text(cell).split())) for cell in row))


def _print_jsonl(columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    for row in rows:
        print(json.dumps(dict(zip(columns, row, strict=True)), default=str, ensure_ascii=sys.stdout.isatty()))


def _text(cell: object) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=str, ensure_ascii=False)
    return "" if cell is None else str(cell)
