"""`openceres query`, `changes`, `export` and `rollback`."""

import json
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from openceres._logs import harmless
from openceres._wording import count
from openceres.cli.options import HomeOption, SiteOption
from openceres.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

_TABLE_ROWS = 1_000
_CHANGES_ON_SCREEN = ("site", "subject", "record_name", "predicate", "change", "old_object", "new_object")


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]


def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="Such as: FROM current_triples LIMIT 10")],
    output: FormatOption = Format.TABLE,
    home: HomeOption = None,
) -> None:
    """Run SQL on the KB, read-only."""
    from openceres.kb.reading import querying
    from openceres.site.home import Home

    with querying(Home.locate(home), sql) as reader:
        _print(reader, output)


def changes(
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="Such as yesterday, 12h, 7d, 2025-06-30 or 2025-06-30T18:00, in UTC.")
    ],
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all sites.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them in any format of `export`.")] = None,
    output: FormatOption = Format.TABLE,
    home: HomeOption = None,
) -> None:
    """Show the things and values that were added, removed or changed, the largest changes first."""
    from openceres.kb.changes import reading_changes
    from openceres.kb.export.files import check_export_path, with_columns, write_rows
    from openceres.site.home import Home

    if out:
        check_export_path(out)
    with reading_changes(Home.locate(home), site, since) as reader:
        if out:
            _tell_written(write_rows(reader, out, "change"), out)
        else:
            is_on_screen = output is Format.TABLE and sys.stdout.isatty()
            _print(with_columns(reader, _CHANGES_ON_SCREEN) if is_on_screen else reader, output)


def export(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Ends in .jsonl, .csv, .tsv, .parquet, .xlsx, .nt or .ttl.")
    ],
    site: Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated. Default: all sites.")] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="The rows of tables/NAME.yaml instead.")] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The KB as it was at the end of a day, or at a time, in UTC.")
    ] = None,
    wide: Annotated[bool, typer.Option("--wide", help="A row per page or item, and a column per predicate.")] = False,
    typed: Annotated[bool, typer.Option("--typed", help="With --wide: numbers and dates as such.")] = False,
    entities: Annotated[
        bool, typer.Option("--entities", help="A row per entity, and a typed column per relation.")
    ] = False,
    records: Annotated[bool, typer.Option("--records", help="The cells of tables and records instead.")] = False,
    columns: Annotated[str | None, typer.Option(metavar="A,B", help="These columns, in this order.")] = None,
    home: HomeOption = None,
) -> None:
    """Write the current triples, or a table, to a file."""
    from openceres.kb.export.files import check_export_path, with_columns, write_export, write_rows
    from openceres.kb.reading import reading_facts
    from openceres.kb.tables.reading import reading_table
    from openceres.site.home import Home

    names = None if columns is None else columns.replace(",", " ").lower().split()
    if entities and records:
        raise InputError("--entities has a row per entity, and --records one per cell or record. Choose one.")
    if typed and not (wide or entities):
        raise InputError("--typed goes with --wide. Without it, numbers and dates are in the columns of those names.")
    wide, sites = wide or entities, " ".join(site or ()).replace(",", " ").split() or site
    check_export_path(out, wide)
    if table is not None:
        if as_of or wide or records:
            raise InputError("A table has today's facts, in the rows and columns of its file. Drop the other options.")
        with reading_table(Home.locate(home), table, sites or ()) as reader:
            chosen = reader if columns is None else with_columns(reader, list(map(str.strip, columns.split(","))))
            _tell_written(write_rows(chosen, out, "table", table), out)
        return
    with reading_facts(Home.locate(home), "records" if records else "triples", sites, as_of) as reader:
        _tell_written(write_export(reader, out, wide, names, typed=typed or entities, by_entity=entities), out)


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


def _tell_written(rows: int, out: Path) -> None:
    from openceres.cli.terminal import messages, plain

    messages.print(plain(f"Wrote {count(rows, 'row')} to {out}"))


def _print(reader: "pa.RecordBatchReader", output: Format) -> None:
    rows = (row for batch in reader for row in zip(*(column.to_pylist() for column in batch), strict=True))
    show = _print_table if output is Format.TABLE else _print_jsonl
    show(reader.schema.names, rows)


def _print_table(columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    """Laying out a table is slow and needs all its rows, so a long or piped result comes as tab-separated lines."""
    from openceres.cli.terminal import print_table

    first = list(islice(rows, _TABLE_ROWS + 1))
    if len(first) <= _TABLE_ROWS and sys.stdout.isatty():
        print_table(columns, first)
        return
    for row in chain([columns], first, rows):
        print("\t".join(harmless(" ".join(_text(cell).split())) for cell in row))


def _print_jsonl(columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    keys: list[str] = []
    for name in columns:
        # A join may give two columns one name, which an object cannot have twice.
        numbered = (f"{name}_{copy}" for copy in range(1, len(columns) + 1))
        keys.append(next(key for key in numbered if key not in (*columns, *keys)) if name in keys else name)
    for row in rows:
        print(json.dumps(dict(zip(keys, row, strict=True)), default=str, ensure_ascii=sys.stdout.isatty()))


def _text(cell: object) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=str, ensure_ascii=False)
    return "" if cell is None else str(cell)
