"""Seeds saved as text: the encoding, and the separator and quoting of CSV and TSV."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from openceres.seeds.layout import HEAD_ROWS, Row, SeedFileError, Triple, has_triple_header, table_triples

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SEPARATORS = "\t,;|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])|^=\"(.*)\"$")
_SAMPLE_BYTES = 2**18


def decode_text(data: bytes, notes: list[str]) -> str:
    """A guess at the encoding is added to `notes`."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None) or _bare_utf16(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise SeedFileError(f"it is not valid {encoding} at byte {error.start:,}. Save it as UTF-8.") from None
        encoding = _legacy_encoding(data[max(0, error.start - 1000) :][:_SAMPLE_BYTES])
        notes.append(f"it is not UTF-8, so it was read as {encoding}. If names come out wrong, save it as UTF-8.")
        text = _decode_western(data) if encoding == "windows-1252" else data.decode(encoding, "replace")
    # Files that were joined have a byte-order mark in the middle too. DOS ends a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a\0")


def read_delimited(text: str) -> Iterator[Triple]:
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:_SAMPLE_BYTES], candidate))
    rows = _rows(text, separator)
    if '="' in text or re.search(r"'[=+\-@]", text):
        rows = ((line, [_FORMULA_GUARD.sub(r"\1", cell) for cell in cells]) for line, cells in rows)
    return table_triples(rows)


def _bare_utf16(data: bytes) -> str | None:
    even, odd = data[:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _legacy_encoding(sample: bytes) -> str:
    """Accents stand alone among ASCII letters, where other scripts come in runs. Only those can be told apart."""
    runs = re.findall(rb"[\x80-\xff]+", b"\n".join(line for line in sample.splitlines() if not _is_utf8(line)))
    if sum(map(len, runs)) < 1.8 * len(runs):
        return "windows-1252"
    from charset_normalizer import from_bytes

    whole_lines = b"\n".join(sample.splitlines()[1:-1]) or sample
    common = ["cp1251", "cp932", "gb18030", "cp949", "cp950", "euc_jp", "cp1253", "cp1255", "cp1256", "cp874", "cp1252"]
    best = from_bytes(whole_lines, cp_isolation=common).best()
    return best.encoding if best and best.encoding != "cp1252" else "windows-1252"


def _decode_western(data: bytes) -> str:
    """Line by line, for a UTF-8 file that an older program has added to."""
    lines = data.splitlines(keepends=True)
    return "".join([line.decode("utf-8" if _is_utf8(line) else "windows-1252", "replace") for line in lines])


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return True


def _fit(sample: str, separator: str) -> tuple[bool, int, int]:
    """A separator fits if it yields a known header, else by how many rows it gives the same number of cells."""
    rows: list[Row] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        rows.extend(enumerate(islice(reader, HEAD_ROWS)))
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    width, count = max(widths.items(), key=lambda entry: entry[::-1], default=(0, 0))
    return has_triple_header(rows[:20]), count, width


def _rows(text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    well_quoted = '"' not in text or _is_well_quoted(text, separator)
    # TSV has no quoting of its own, so where its quotes do not pair up they belong to the values.
    literal_quotes = separator == "\t" and not well_quoted and not re.search(r'" +[\t\r\n]', text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if literal_quotes else csv.QUOTE_MINIMAL,
    )
    line = 1
    for cells in reader:
        if not well_quoted and reader.line_num > line:
            raise SeedFileError(f'a double quote on line {line} is not closed. Close it, or write "" for a quote mark.')
        yield line, cells
        line = reader.line_num + 1


def _is_well_quoted(text: str, separator: str) -> bool:
    try:
        deque(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True), 0)
    except csv.Error:
        return False
    return True
