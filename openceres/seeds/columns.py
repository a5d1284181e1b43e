"""Finds the facts in a table of seeds: where its header is, and whether a row is one fact or one entity."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from openceres._tables import Row, TableError
from openceres.page.text import match_key

Triple = tuple[str, str, str]

HEAD_ROWS = 200

# The names of the three columns, the surest first.
_ROLES = (
    ("subject", "subjekt", "sujet", "sujeto", "subj", "s", "entity", "head", "topic", "name", "title"),
    ("predicate", "prädikat", "prédicat", "predicado", "pred", "p", "relation", "property", "attribute", "field"),
    ("object", "objekt", "objet", "objeto", "obj", "o", "value", "tail"),
)
_ENTITY_NAMES = ("name", "title", "entity", "topic", "label", "subject")
_WIDE_EXPORT_START = ["subject", "site", "page", "item"]
_IDENTIFIER_HEADING = re.compile(r"(?:^|[\W_])(?:id|uuid|key|sku|slug|index|url|no)$", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"[\W\d_]*|https?://\S+")
_SUM_HEADING = re.compile(
    r"(?:(?:grand |sub[ -]?)?totals?(?: g[eé]n[eé]ral| geral)?|sum|average|count|(?:gesamt|zwischen)?summe"
    r"|gesamt(?:ergebnis)?|ergebnis|somme|suma|totale|totaal|summa|razem|celkem|итого|всего|合計|合计|总计|합계)"
    r"(?: ?\(.*\))? ?[:：]?",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"\D{0,4}\d[\d.,'\s]*\S{0,12}")
_NO_VALUE = frozenset(
    {"", "-", "N/A", "n/a", "NA", "NULL", "null", "NaN", "nan", "\\N", "#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?"}
)
_ADD_A_HEADER = "Start it with the header subject,predicate,object."


class NoTableError(TableError):
    """Nothing in the rows looks like a table."""


class TripleColumns(NamedTuple):
    subject: int
    predicate: int
    object: int
    # An OpenCeres export has the page's own label under `predicate`, and the name to learn here.
    relation: int | None = None


def triple_columns(header: Sequence[str]) -> TripleColumns | None:
    """Where subject, predicate and object stand, if the header names them."""
    keys = [match_key(cell) for cell in header]
    found = [next((keys.index(name) for name in names if name in keys), None) for names in _ROLES]
    others = [index for index, key in enumerate(keys) if key and index not in found]
    if found.count(None) == 1 and len(others) == 1 and ("predicate" in keys or found[0] is None):
        found[found.index(None)] = others[0]
    subject, predicate, value = found
    if subject is None or predicate is None or value is None:
        return None
    both = "predicate" in keys and "relation" in keys
    return TripleColumns(subject, predicate, value, keys.index("relation") if both else None)


def has_triple_header(rows: Iterable[Row]) -> bool:
    return any(triple_columns(cells) for _, cells in rows)


def table_triples(rows: Iterable[Row], unit: str = "line") -> Iterator[Triple]:
    """The facts of a table as a person typed it: titles may precede the header, and the header may be missing."""
    filled = (row for row in rows if "".join(row[1]).strip())
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        return iter(())
    start = _header_position(head)
    header = head[start][1]
    body = _fitted(chain(head[start + 1 :], filled), header, unit)
    if columns := triple_columns(header):
        return _by_fact(body, columns)
    sample = [cells for _, cells in head[start + 1 :] if cells != header]
    named = [index for index, cell in enumerate(header) if cell.strip()]
    _refuse_half_a_header(header)
    if len(named) == 3:
        subjects, predicates = ([cells[index].strip() for cells in sample if index < len(cells)] for index in named[:2])
        if header[named[1]].strip() in predicates:
            return _by_fact(chain([header], body), TripleColumns(*named))
        if len(set(subjects)) <= 0.7 * len(subjects) and match_key(header[named[0]]) not in _ENTITY_NAMES:
            raise TableError(
                f"cannot tell if the rows under {_quoted(header)} ({unit} {head[start][0]}) are facts or entities. "
                f"For facts, name the columns subject,predicate,object. For entities, call the first column name."
            )
    return _by_entity(body, header, subject_column(header, sample))


def subject_column(header: Sequence[str], sample: Sequence[Sequence[str]]) -> int:
    """The column that names the entities of a wide table: one headed so, else the first that holds names."""
    keys = [match_key(cell) for cell in header]
    if next(filter(None, keys), None) == "subject":
        return keys.index("subject")
    if known := next((name for name in _ENTITY_NAMES if name in keys), None):
        return keys.index(known)
    for index, heading in enumerate(header):
        values = [cells[index].strip() for cells in sample if index < len(cells) and cells[index].strip()]
        names = sum(not _NOT_A_NAME.fullmatch(value) for value in values)
        if keys[index] and not _IDENTIFIER_HEADING.search(heading.strip()) and 2 * names >= len(values):
            return index
    raise TableError(f"none of the columns {_quoted(header)} holds the entities' names. Call that column subject.")


def fact_columns(header: Sequence[str], subject: int) -> list[tuple[int, str]]:
    """The columns of a wide table that hold facts, with their predicates. Only in camelCase does case mean anything."""
    _refuse_half_a_header(header)
    first = len(_WIDE_EXPORT_START) if list(header[: len(_WIDE_EXPORT_START)]) == _WIDE_EXPORT_START else 0
    return [
        (index, heading if re.search("[a-z][A-Z]", heading) else heading.lower())
        for index, heading in enumerate(header)
        if index >= first and index != subject and heading.strip()
    ]


def cell_values(cell: str) -> list[str]:
    """The values in one cell of a wide table. Bars part them, and so do semicolons between short phrases."""
    parts = [cell]
    if cell.endswith(".0") and len(cell) > 4 and cell[:-2].isdigit():
        parts = [cell[:-2]]  # pandas writes 1999.0 in a column that has gaps.
    elif "|" in cell:
        parts = cell.split("|")
    elif ";" in cell and not re.search(r"&#?\w+;", cell) and all(len(p.split()) <= 5 for p in cell.split(";")):
        parts = cell.split(";")
    return [part for part in parts if part.strip() not in _NO_VALUE]


def _header_position(head: Sequence[Row]) -> int:
    widths = [sum(1 for cell in cells if cell.strip()) for _, cells in head]
    table_widths = sorted(width for width in widths if width > 1)
    if not table_widths:
        raise NoTableError(f"it has one column only. Part its cells with commas, semicolons or tabs. {_ADD_A_HEADER}")
    # Not the widest row: that may be one with a stray separator.
    usual = table_widths[(len(table_widths) - 1) * 3 // 4]
    # A table saved with its row numbers leaves their heading blank.
    fits = (i for i, (_, cells) in enumerate(head) if 1 < widths[i] >= usual - (not cells[0].strip()))
    named = (i for i, (_, cells) in enumerate(head[:20]) if widths[i] > 2 and triple_columns(cells))
    return next(chain(named, fits))


def _fitted(rows: Iterable[Row], header: Sequence[str], unit: str) -> Iterator[Sequence[str]]:
    """The rows at the header's width, without the header's repeats in files that were joined."""
    width = 1 + max(index for index, cell in enumerate(header) if cell.strip())
    header = header[:width]
    for number, cells in rows:
        if len(cells) < width:
            cells = [*cells, *[""] * (width - len(cells))]
        elif len(cells) > width:
            # A sheet's cells cannot slip, so there a cell without a heading is a remark in the margin.
            if unit == "line" and "".join(cells[width:]).strip():
                raise TableError(
                    f"line {number} has more cells than the header's {width}: {_quoted(cells)}. "
                    "Put double quotes around a value that holds the separator, or name the extra column."
                )
            cells = cells[:width]
        if cells != header:
            yield cells


def _by_fact(rows: Iterable[Sequence[str]], columns: TripleColumns) -> Iterator[Triple]:
    subject, predicate, value, relation = columns
    for cells in rows:
        yield cells[subject], (relation is not None and cells[relation].strip()) or cells[predicate], cells[value]


def _by_entity(rows: Iterable[Sequence[str]], header: Sequence[str], subject: int) -> Iterator[Triple]:
    columns = fact_columns(header, subject)
    for cells in rows:
        if _sums_up(cells, subject):
            continue
        for index, predicate in columns:
            for value in cell_values(cells[index]):
                yield cells[subject], predicate, value


def _sums_up(cells: Sequence[str], subject: int) -> bool:
    """A spreadsheet's row of totals. A film or a firm named Total has words in its other cells."""
    if not _SUM_HEADING.fullmatch(cells[subject].strip()):
        return False
    return all(
        _AMOUNT.fullmatch(cell.strip()) for cell in (*cells[:subject], *cells[subject + 1 :]) if cell_values(cell)
    )


def _refuse_half_a_header(header: Sequence[str]) -> None:
    keys = {match_key(cell) for cell in header}
    if "predicate" in keys or keys - {""} == {"subject", "object"}:
        missing = " or ".join(names[0] for names in _ROLES if keys.isdisjoint(names))
        raise TableError(f"the columns {_quoted(header)} have no {missing}. Name them subject, predicate, object.")


def _quoted(cells: Sequence[str]) -> str:
    shown = ", ".join(repr(cell[:40]) for cell in cells[:8])
    return f"{shown}, …" if len(cells) > 8 else shown
