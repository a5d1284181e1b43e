"""Seeds in the formats that carry their own structure: JSON, Parquet, workbooks and RDF."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from openceres._tables import TableError, cell_text, sheet_rows, visible_sheets
from openceres.seeds.columns import (
    HEAD_ROWS,
    NoTableError,
    Triple,
    cell_values,
    fact_columns,
    has_triple_header,
    subject_column,
    table_triples,
    triple_columns,
)

MAX_SEED_BYTES = 2**30
TOO_LARGE = "it holds more than 1 GB of data. Keep only the facts about the kind of entity that the site has."

_BETWEEN_RECORDS = re.compile(r"(?:[\s,\x1e]|^(?:#|//).*$)*", re.MULTILINE)
_NAMING_PROPERTIES = frozenset(
    {
        "http://www.w3.org/2000/01/rdf-schema#label",
        "http://www.w3.org/2004/02/skos/core#prefLabel",
        "http://schema.org/name",
        "https://schema.org/name",
        "http://xmlns.com/foaf/0.1/name",
        "http://purl.org/dc/terms/title",
        "http://purl.org/dc/elements/1.1/title",
    }
)
_SUBPROPERTY_OF = "http://www.w3.org/2000/01/rdf-schema#subPropertyOf"


def read_json(text: str) -> Iterator[Triple]:
    records = _json_records(text)
    head = list(islice(records, HEAD_ROWS))
    return _record_triples(chain(head, records), head)


def read_parquet(data: bytes) -> Iterator[Triple]:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        if sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)) > MAX_SEED_BYTES:
            raise TableError(TOO_LARGE)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        if columns := triple_columns(names):
            names = [names[index] for index in columns if index is not None]
        records = (record for batch in file.iter_batches(columns=names) for record in batch.to_pylist())
        head = list(islice(records, HEAD_ROWS))
        yield from _record_triples(chain(head, records), head)
    except (pa.ArrowException, OSError) as error:
        raise TableError(f"it is a damaged Parquet file ({error}). Write it again.") from None


def read_workbook(data: bytes, notes: list[str]) -> Iterator[Triple]:
    """Reads the visible sheets that have a header of triples or, if none has, every visible table."""
    # Leave it to the workbook's reader to explain a damaged file.
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_SEED_BYTES:
            raise TableError(TOO_LARGE)
    sheets = visible_sheets(data)
    chosen = [name for name in sheets if has_triple_header(islice(sheet_rows(sheets[name]), HEAD_ROWS))] or sheets
    notes.extend(f"left out sheet {name!r}, which has no header of triples." for name in sheets if name not in chosen)
    for name in chosen:
        try:
            yield from table_triples(sheet_rows(sheets[name]), unit="row")
        except NoTableError:
            notes.append(f"left out sheet {name!r}, which holds no table.")
        except TableError as error:
            raise TableError(f"in sheet {name!r}, {error}") from None


def read_rdf(text: str, quads: bool) -> Iterator[Triple]:
    """A resource goes by its label, in English if it has several, or else by the end of its IRI."""
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

    names: dict[str, str] = {}
    broader: dict[str, str] = {}
    statements: list[tuple[str, str, str, bool]] = []
    # N-Triples is a subset of Turtle. Lenient parsing lets through the ill-formed IRIs that public dumps have.
    parsed = parse(text, RdfFormat.N_QUADS if quads else RdfFormat.TURTLE, base_iri="urn:seed/", lenient=True)
    try:
        for quad in parsed:
            node, predicate, value = quad.subject, quad.predicate.value, quad.object
            if not isinstance(node, NamedNode | BlankNode) or not isinstance(value, NamedNode | BlankNode | Literal):
                continue
            subject = "_:" + node.value if isinstance(node, BlankNode) else node.value
            if not isinstance(value, Literal):
                target = "_:" + value.value if isinstance(value, BlankNode) else value.value
                if predicate == _SUBPROPERTY_OF:
                    broader[subject] = target
                else:
                    statements.append((subject, predicate, target, True))
            elif predicate not in _NAMING_PROPERTIES:
                statements.append((subject, predicate, value.value, False))
            elif subject not in names or value.language == "en":
                names[subject] = value.value
    except SyntaxError as error:
        raise TableError(f"it is not valid RDF: {error.msg}. Fix that line.") from None

    @cache
    def name(resource: str) -> str:
        if resource in names or resource.startswith("_:"):
            return names.get(resource, "")
        return _local_name(resource).replace("_", " ")

    @cache
    def predicate_name(resource: str) -> str:
        relation = broader.get(resource, "")
        if relation.startswith("urn:openceres:relation:"):
            return _local_name(relation)
        return names.get(resource) or _local_name(resource)

    for subject, predicate, target, is_resource in statements:
        yield name(subject), predicate_name(predicate), name(target) if is_resource else target


def _local_name(iri: str) -> str:
    return unquote(re.split(r"[/#:]" if iri.startswith("urn:") else r"[/#]", iri)[-1]) or iri


def _json_records(text: str) -> Iterator[Mapping[str, Any]]:
    """Objects, a line each or spread over lines, alone or in an array. An array of three values is one fact."""
    # Numbers stay as they were written, so that 4.50 still matches the page's 4.50.
    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False).raw_decode
    end = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and (start := gap.end()) < len(text):
        line = partial(text.count, "\n", 0, start)
        try:
            value, end = decode(text, start)
        except json.JSONDecodeError as error:
            raise TableError(f"line {error.lineno} is not valid JSON: {error.msg}. Fix or remove it.") from None
        except RecursionError:
            raise TableError(f"the JSON on line {line() + 1} is nested too deeply. Flatten it.") from None
        if isinstance(value, dict) and len(value) == 1 and isinstance(wrapped := next(iter(value.values())), list):
            value = wrapped if wrapped and isinstance(wrapped[0], dict) else value
        for record in value if isinstance(value, list) and not _is_json_triple(value) else [value]:
            if isinstance(record, dict):
                yield record
            elif _is_json_triple(record):
                yield dict(zip(("subject", "predicate", "object"), record, strict=True))
            else:
                raise TableError(
                    f'line {line() + 1} is not a record. Write {{"subject": …, "predicate": …, "object": …}}.'
                )


def _is_json_triple(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3 and isinstance(value[0], str)


def _record_triples(records: Iterable[Mapping[str, Any]], head: Sequence[Mapping[str, Any]]) -> Iterator[Triple]:
    """Records may differ in their keys, so the first ones decide together what a missing key means."""
    usual = list(dict.fromkeys(key for record in head for key in record))
    by_fact = triple_columns(usual) is not None

    @cache
    def reader(keys: tuple[str, ...]) -> Callable[[Mapping[str, Any]], Iterable[Triple]]:
        header = list(dict.fromkeys([*keys, *usual]))
        if by_fact and (columns := triple_columns(header)):
            return partial(_one_fact, [header[index] for index in columns if index is not None])
        header = list(dict.fromkeys([*usual, *keys]))
        subject = subject_column(header, [[cell_text(record.get(key)) for key in header] for record in head])
        predicates = {header[index]: predicate for index, predicate in fact_columns(header, subject)}
        return partial(_one_entity, header[subject], predicates)

    for record in records:
        if record:
            yield from reader(tuple(record))(record)


def _one_fact(keys: Sequence[str], record: Mapping[str, Any]) -> Iterator[Triple]:
    subject, predicate, value, *relation = [record.get(key) for key in keys]
    name, label = cell_text(subject), cell_text(relation) or cell_text(predicate)
    for text in [value] if isinstance(value, str) else [text for _, text in _leaves(label, value)] or [""]:
        yield name, label, text


def _one_entity(subject: str, predicates: Mapping[str, str], record: Mapping[str, Any]) -> Iterator[Triple]:
    name = cell_text(record.get(subject))
    for key, predicate in predicates.items():
        value = record.get(key)
        for label, text in _leaves(predicate, cell_values(value) if isinstance(value, str) else value):
            yield name, label, text


def _leaves(key: str, value: object) -> Iterator[tuple[str, str]]:
    """A list gives a fact per member. A nested object gives its name or, without one, its own properties."""
    if isinstance(value, list):
        for member in value:
            yield from _leaves(key, member)
    elif isinstance(value, dict):
        for inner, member in [(key, value["name"])] if "name" in value else value.items():
            yield from _leaves(inner, member)
    elif text := cell_text(value):
        yield key, text
