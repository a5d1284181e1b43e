"""The table formats of an export. Each writer streams its rows and returns their number."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from lxml.etree import SerialisationError

from openceres.errors import InputError

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767

_ROWS_AT_ONCE = 10_000
_STARTS_A_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"^[+\-]?[0-9]*([.,][0-9]+)?%?$"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# In a workbook, _x0041_ stands for the letter A unless its underscore is escaped.
_READS_AS_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_LONG_VALUES = "long values"

_Conversion = Callable[[pa.Array], pa.Array]


def _write_jsonl(reader: pa.RecordBatchReader, file: BinaryIO) -> int:
    names = reader.schema.names
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    count = 0
    for row in _rows(reader, _iso_times, join_lists=False):
        line = encode(dict(zip(names, row, strict=True)))
        if not line.isascii():
            # Valid in JSON, but some readers split lines at them.
            line = line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
        file.write(f"{line}\n".encode())
        count += 1
    return count


def _write_delimited(reader: pa.RecordBatchReader, file: BinaryIO, delimiter: str) -> int:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(_defuse(pa.array(reader.schema.names, pa.string())).to_pylist())
    count = 0
    for row in _rows(reader, lambda column: _iso_times(_defuse(column)), join_lists=True):
        writer.writerow(row)
        count += 1
    text.detach()
    return count


def _write_parquet(reader: pa.RecordBatchReader, file: BinaryIO) -> int:
    count = 0
    with pq.ParquetWriter(file, reader.schema, compression="zstd") as writer:
        for batch in reader:
            writer.write_batch(batch)
            count += batch.num_rows
    return count


def _write_xlsx(reader: pa.RecordBatchReader, file: BinaryIO) -> int:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    names = reader.schema.names
    if len(names) > SHEET_COLUMNS:
        raise InputError(f"A sheet holds {SHEET_COLUMNS:,} columns, not {len(names):,}. Export one site, or to CSV.")
    book = Workbook(write_only=True)
    count, overflow = 0, list[list[str]]()

    def cell(sheet: Any, value: object) -> object:
        if isinstance(value, date) and value.year < 1900:
            value = value.isoformat()  # Excel's calendar starts in 1900.
        if not isinstance(value, str):
            return value
        if len(escaped := _escaped(value)) > CELL_CHARACTERS:
            # An escape takes seven characters, and must not be cut.
            size = CELL_CHARACTERS if escaped == value else CELL_CHARACTERS // 7
            overflow.append([value[start : start + size] for start in range(0, len(value), size)])
            note = f"… (whole in row {len(overflow)} of the sheet {_LONG_VALUES})"
            escaped = _escaped(value[: size - len(note)]) + note
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"
        return text

    def add_sheet() -> Any:
        sheet = book.create_sheet(f"facts {len(book.worksheets) + 1}" if book.worksheets else "facts")
        sheet.freeze_panes = "A2"
        sheet.append([cell(sheet, name) for name in names])
        return sheet

    try:
        sheet = add_sheet()
        for row in _rows(reader, _naive_utc, join_lists=True):
            if count and count % (SHEET_ROWS - 1) == 0:
                sheet = add_sheet()
            sheet.append([cell(sheet, value) for value in row])
            count += 1
        if overflow:
            sheet = book.create_sheet(_LONG_VALUES)
            for parts in overflow:
                sheet.append([cell(sheet, part) for part in parts])
        book.save(file)
    except SerialisationError as error:
        raise OSError(f"the temporary folder, where sheets are built, gave {error}") from error
    finally:
        # A sheet left open prints a traceback when it is collected.
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
    return count


def _escaped(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _READS_AS_AN_ESCAPE.sub("_x005F_", text))


def _rows(reader: pa.RecordBatchReader, convert: _Conversion, join_lists: bool) -> Iterator[tuple[Any, ...]]:
    for batch in reader:
        for start in range(0, batch.num_rows, _ROWS_AT_ONCE):
            columns = []
            for name, column in zip(batch.schema.names, batch.slice(start, _ROWS_AT_ONCE).columns, strict=True):
                if join_lists and (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
                    column = pc.binary_join(column.cast(pa.list_(pa.string())), " > " if name == "section" else " | ")
                if pa.types.is_float32(column.type):
                    # By way of text, 0.9 stays 0.9 and does not become 0.8999999761581421.
                    column = column.cast(pa.string()).cast(pa.float64())
                columns.append(convert(column).to_pylist())
            yield from zip(*columns, strict=True)


def _naive_utc(column: pa.Array) -> pa.Array:
    return column.cast(pa.timestamp("us"), safe=False) if pa.types.is_timestamp(column.type) else column


def _iso_times(column: pa.Array) -> pa.Array:
    if pa.types.is_date(column.type):
        return column.cast(pa.string())
    if not pa.types.is_timestamp(column.type):
        return column
    # A KB has as many distinct times as runs, so each is spelled once.
    times = _naive_utc(column).dictionary_encode()
    spelled = [f"{datetime.isoformat(time)}+00:00" for time in times.dictionary.to_pylist()]
    return pa.array(spelled, pa.string()).take(times.indices)


def _defuse(column: pa.Array) -> pa.Array:
    """An apostrophe keeps a spreadsheet from running the text as a formula. Plain numbers need none."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    text = column.cast(pa.string())
    risky = pc.and_not(pc.match_substring_regex(text, _STARTS_A_FORMULA), pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


WRITERS: dict[str, Callable[[pa.RecordBatchReader, BinaryIO], int]] = {
    ".jsonl": _write_jsonl,
    ".ndjson": _write_jsonl,
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
}
