"""Facts as RDF. The IRIs are made of names that do not change, so each night's graph joins with the last."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import BinaryIO
from urllib.parse import quote

import pyarrow as pa
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_LABEL = NamedNode(_RDFS + "label")
_SUBPROPERTY_OF = NamedNode(_RDFS + "subPropertyOf")
_RECORD = NamedNode("urn:openceres:record")
_DATE = NamedNode("http://www.w3.org/2001/XMLSchema#date")
_COLUMNS = ["site", "page", "item", "subject", "predicate", "relation", "object"]


def write_rdf(reader: pa.RecordBatchReader, file: BinaryIO, turtle: bool) -> int:
    count = 0

    def triples() -> Iterator[Triple]:
        nonlocal count
        properties: dict[tuple[str, str, str | None], NamedNode] = {}
        previous = previous_row = None
        for batch in reader:
            count += batch.num_rows
            columns = [column.to_pylist() for column in batch.select(_COLUMNS).columns]
            records = batch["record"].to_pylist() if "record" in batch.schema.names else [None] * batch.num_rows
            for site, page, item, subject, predicate, relation, value, record in zip(*columns, records, strict=True):
                if (site, predicate, relation) not in properties:
                    node = properties[site, predicate, relation] = _iri("predicate", site, predicate)
                    yield Triple(node, _LABEL, Literal(predicate))
                    if relation:
                        yield Triple(node, _SUBPROPERTY_OF, _iri("relation", relation))
                if (site, page, item, subject) != previous:
                    previous = (site, page, item, subject)
                    entity = _iri("entity", site, page) if item is None else _iri("entity", site, page, str(item))
                    yield Triple(entity, _LABEL, Literal(subject))
                holder = entity if record is None else _iri("record", site, page, str(record))
                if record is not None and holder != previous_row:
                    previous_row = holder
                    yield Triple(entity, _RECORD, holder)
                yield Triple(holder, properties[site, predicate, relation], Literal(value))

    serialize(triples(), file, RdfFormat.TURTLE if turtle else RdfFormat.N_TRIPLES, prefixes={"rdfs": _RDFS})
    return count


def write_rdf_rows(reader: pa.RecordBatchReader, file: BinaryIO, turtle: bool, kind: Sequence[str]) -> int:
    """A blank node for each row, with a property for each of its columns. `kind` opens the properties' names."""
    count = 0

    def triples() -> Iterator[Triple]:
        nonlocal count
        properties = {column: _iri(*kind, column) for column in reader.schema.names}
        for row in (row for batch in reader for row in batch.to_pylist()):
            count += 1
            node = BlankNode()
            for column, cell in row.items():
                for value in cell if isinstance(cell, list) else [] if cell is None else [cell]:
                    yield Triple(node, properties[column], _literal(value))

    serialize(triples(), file, RdfFormat.TURTLE if turtle else RdfFormat.N_TRIPLES)
    return count


def _literal(value: str | float | date) -> Literal:
    if isinstance(value, datetime):
        return Literal(f"{value.isoformat()}+00:00")
    return Literal(value.isoformat(), datatype=_DATE) if isinstance(value, date) else Literal(value)


def _iri(*parts: str) -> NamedNode:
    return NamedNode(":".join(["urn:openceres", *(quote(part, safe="") for part in parts)]))
