"""Writes facts to a file, in the format that its extension names."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from openceres.errors import InputError, OpenCeresError

if TYPE_CHECKING:
    import pyarrow as pa

_TABLE_EXTENSIONS = (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".xlsx")
_RDF_EXTENSIONS = (".nt", ".ttl")
EXTENSIONS = _TABLE_EXTENSIONS + _RDF_EXTENSIONS


def check_export_path(out: Path, wide: bool = False) -> None:
    """Refuses at once what `write_export` would refuse only after a long run."""
    extension = out.suffix.lower()
    if extension not in EXTENSIONS:
        raise InputError(f"Cannot tell the format of {out} from its name. End it in one of {', '.join(EXTENSIONS)}.")
    if wide and extension in _RDF_EXTENSIONS:
        raise InputError(f"RDF has no wide form. End {out} in one of {', '.join(_TABLE_EXTENSIONS)}.")
    if os.path.isdir(out):  # noqa: PTH112 (Path.is_dir raises below a folder that cannot be read)
        raise InputError(f"{out} is a folder. Name a file to write.")
    nearest = next(folder for folder in out.absolute().parents if os.access(folder, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(f"Cannot write {out}: {nearest} is not a folder you may write to. Choose another place.")


def write_export(
    reader: pa.RecordBatchReader,
    out: Path,
    wide: bool = False,
    columns: Sequence[str] | None = None,
    *,
    typed: bool = False,
    by_entity: bool = False,
) -> int:
    """Streams the facts to `out` and counts the rows written. A failure leaves an earlier file as it was."""
    from openceres.kb.export.rdf import write_rdf
    from openceres.kb.export.tables import WRITERS
    from openceres.kb.export.wide import widened

    check_export_path(out, wide)
    extension = out.suffix.lower()
    if columns is not None:
        if wide or extension in _RDF_EXTENSIONS:
            raise InputError("--columns cannot go with --wide, --entities or RDF, which have columns of their own.")
        reader = with_columns(reader, columns)
    with _replacing(out) as file:
        if extension in _RDF_EXTENSIONS:
            return write_rdf(reader, file, turtle=extension == ".ttl")
        if wide:
            with widened(reader, by_entity, typed) as table:
                return WRITERS[extension](table, file)
        return WRITERS[extension](reader, file)


def write_rows(reader: pa.RecordBatchReader, out: Path, *kind: str) -> int:
    """For rows that are no facts, such as changes. RDF names their columns after their `kind`."""
    from openceres.kb.export.rdf import write_rdf_rows
    from openceres.kb.export.tables import WRITERS

    extension = out.suffix.lower()
    with _replacing(out) as file:
        if extension in _RDF_EXTENSIONS:
            return write_rdf_rows(reader, file, extension == ".ttl", kind)
        return WRITERS[extension](reader, file)


def with_columns(reader: pa.RecordBatchReader, columns: Sequence[str]) -> pa.RecordBatchReader:
    import pyarrow as pa

    known, names = reader.schema.names, list(dict.fromkeys(columns))
    if unknown := [name for name in names or [""] if name not in known]:
        raise InputError(f"There is no column {unknown[0]!r}. Choose among: {', '.join(known)}.")
    schema = pa.schema(map(reader.schema.field, names))
    return pa.RecordBatchReader.from_batches(schema, (batch.select(names) for batch in reader))


@contextmanager
def _replacing(out: Path) -> Iterator[BinaryIO]:
    target = out.resolve()
    partial = target.with_name(f".openceres-{secrets.token_hex(6)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OpenCeresError(
            f"Could not write {out}: {error.strerror or error}. Free some space, or choose another place."
        ) from error
    finally:
        partial.unlink(missing_ok=True)
