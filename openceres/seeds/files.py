"""Reads a seed file, whatever its format and layout, into rows of subject, predicate and object."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from openceres._logs import get_logger
from openceres._tables import WORKBOOK_STARTS, TableError, text_rows
from openceres.errors import InputError
from openceres.page.decode import encoding_and_text
from openceres.seeds import formats
from openceres.seeds.columns import Triple, table_triples
from openceres.seeds.formats import MAX_SEED_BYTES

_SCHEMA = pa.schema([("subject", pa.string()), ("predicate", pa.string()), ("object", pa.string())])
_RDF_EXTENSIONS = (".nt", ".nq", ".ttl")
_INVISIBLE = r"[\x00-\x08\x0e-\x1b\x{ad}\x{200b}\x{200e}\x{200f}\x{feff}]"
_ROWS_AT_ONCE = 20_000
_FORMATS = "CSV, TSV, JSONL, Parquet, xlsx or N-Triples"

_log = get_logger(__name__)


def read_seeds(path: Path) -> pa.Table:
    """The file's distinct facts in its own order, as text with the white space collapsed."""
    notes: list[str] = []
    try:
        facts = _tidy(_triples(path, notes), notes)
    except FileNotFoundError:
        raise InputError(f"The seed file {path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name one seed file: {_FORMATS}.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"Seed file {path}: its gzip data is damaged ({error}). Fetch or save it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read the seed file {path}: {error.strerror or error}.") from None
    except TableError as error:
        raise InputError(f"Seed file {path}: {error}") from None
    if not facts.num_rows:
        raise InputError(f"Seed file {path} holds no facts. Add rows of subject, predicate, object, or run without it.")
    for note in notes:
        _log.warning("Seed file %s: %s", path, note)
    return facts


def _triples(path: Path, notes: list[str]) -> Iterator[Triple]:
    with path.open("rb") as file:
        data = _read_within_limit(file)
    if data.startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as unpacked:
            data = _read_within_limit(unpacked)
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    # The first bytes count for more than the name: many an .xls file is CSV.
    if data.startswith(b"PAR1"):
        return formats.read_parquet(data)
    if data.startswith(WORKBOOK_STARTS):
        return formats.read_workbook(data, notes)
    encoding, text = encoding_and_text(data)
    if not encoding.startswith("utf-"):
        notes.append(f"it is not UTF-8, so it was read as {encoding}. If names come out wrong, save it as UTF-8.")
    # Files that were joined have a byte-order mark in the middle too. DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    start = text[:1000].lstrip()
    if (
        len(re.findall("[\0-\x08]", start)) > 10
        or start.startswith("%PDF")
        or start.lower().startswith(("<!doctype", "<html", "<?xml"))
    ):
        raise TableError(f"it is not a table. Save it as {_FORMATS}, with any text in UTF-8.")
    if extension in _RDF_EXTENSIONS or start.startswith(("<http", "<urn:", "@prefix")):
        return formats.read_rdf(text, quads=extension == ".nq")
    if extension in (".jsonl", ".ndjson", ".json") or start.startswith(('{"', '[{"')):
        return formats.read_json(text)
    return table_triples(text_rows(text))


def _read_within_limit(file: io.BufferedIOBase) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(2**24):
        if data.write(chunk) and data.tell() > MAX_SEED_BYTES:
            raise TableError(formats.TOO_LARGE)
    return data.getvalue()


def _tidy(triples: Iterator[Triple], notes: list[str]) -> pa.Table:
    batches = []
    try:
        while rows := list(islice(triples, _ROWS_AT_ONCE)):
            batches.append(
                pa.record_batch([_clean(row[column] for row in rows) for column in range(3)], schema=_SCHEMA)
            )
    except UnicodeEncodeError as error:
        raise TableError(f"{error.object!a} holds half of a surrogate pair. Fix that value.") from None
    table = pa.Table.from_batches(batches, _SCHEMA)
    table = table.set_column(1, "predicate", _one_spelling(table["predicate"].combine_chunks()))
    complete = table.filter((pc.field("subject") != "") & (pc.field("predicate") != "") & (pc.field("object") != ""))
    if left_out := table.num_rows - complete.num_rows:
        notes.append(f"left out {left_out:,} of {table.num_rows:,} facts that lack a subject, predicate or object.")
    numbered = complete.append_column("row", pa.array(range(complete.num_rows), pa.int64()))
    distinct = numbered.group_by(_SCHEMA.names).aggregate([("row", "min")])
    return distinct.sort_by("row_min").select(_SCHEMA.names)


def _clean(values: Iterable[str]) -> pa.Array:
    composed = pa.array([unicodedata.normalize("NFC", value) for value in values], pa.string())
    visible = pc.replace_substring_regex(composed, _INVISIBLE, "")
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(visible)), " ")


def _one_spelling(predicates: pa.Array) -> pa.Array:
    """Director, director and director: are one relation, spelled in the file's commonest way."""
    counts = pc.value_counts(predicates)
    spellings = counts.field("values").take(pc.array_sort_indices(counts.field("counts"), order="descending"))
    commonest: dict[str, str] = {}
    chosen = [
        commonest.setdefault(unicodedata.normalize("NFKC", spelling).casefold().rstrip(".: "), spelling)
        for spelling in spellings.to_pylist()
    ]
    return pa.array(chosen, pa.string()).take(pc.index_in(predicates, spellings))
