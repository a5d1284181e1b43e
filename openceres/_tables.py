"""Reads the rows of a table that a person saved: CSV, TSV or a workbook."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from openceres.errors import InputError
from openceres.page.decode import decode

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A row's number in its file, for messages, and its cells.
Row = tuple[int, Sequence[str]]

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r])|^=\"(.*)\"$")
_SAMPLE_LENGTH = 2**15


class TableError(Exception):
    """What is wrong with a table, and the remedy. Whoever opened the file adds its name."""


def read_table(path: Path) -> list[Row]:
    """The rows that are not blank. Of a workbook, those of its first sheet."""
    try:
        data = path.read_bytes()
        if data.startswith(WORKBOOK_STARTS):
            rows = next(map(sheet_rows, visible_sheets(data).values()), iter(()))
        else:
            rows = text_rows(decode(data))
        return [row for row in rows if "".join(row[1]).strip()]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except TableError as error:
        raise InputError(f"{path}: {error}") from None


def separator_of(text: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(text[:_SAMPLE_LENGTH].replace("\0", ""), delimiters=list("\t,;|"))
    return (dialect and dialect.delimiter) or ","


def text_rows(text: str, separator: str | None = None) -> Iterator[Row]:
    """The cells come without the marks that keep a spreadsheet from taking them for formulas."""
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    separator = separator or separator_of(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    well_quoted = '"' not in text or _is_well_quoted(text, separator)
    # TSV has no quoting of its own, so where its quotes do not pair up they belong to the values.
    literal_quotes = separator == "\t" and not well_quoted and not re.search(r'" +[\t\r\n]', text)
    quote = None if literal_quotes else '"'
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, quotechar=quote)
    guarded = '="' in text or re.search(r"'[=+\-@\t\r]", text)
    line = 1
    for cells in reader:
        if not well_quoted and reader.line_num > line:
            raise TableError(f'a double quote on line {line} is not closed. Close it, or write "" for a quote mark.')
        yield line, [_FORMULA_GUARD.sub(r"\1", cell) for cell in cells] if guarded else cells
        line = reader.line_num + 1


def _is_well_quoted(text: str, separator: str) -> bool:
    try:
        deque(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True), 0)
    except csv.Error:
        return False
    return True


def visible_sheets(workbook: bytes) -> dict[str, "CalamineSheet"]:
    """By name, without the empty ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in names}
        return {name: sheet for name, sheet in sheets.items() if sheet.start is not None}
    except CalamineError as error:
        raise TableError(f"it is not a workbook that can be read ({error}). Save it as xlsx or CSV.") from None


def sheet_rows(sheet: "CalamineSheet") -> Iterator[Row]:
    return enumerate(([cell_text(cell) for cell in cells] for cells in sheet.iter_rows()), 1)


def cell_text(value: object) -> str:
    """A typed cell as a person would have typed it: a year is 1999, not 1999.0."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case bytes():
            return value.decode(errors="replace")
        case list():
            return cell_text(value[0]) if value else ""
        case _:
            return str(value)
