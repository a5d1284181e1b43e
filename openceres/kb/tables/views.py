"""The query behind `tables.NAME`. DuckDB 1.4 must be able to run it, so it has CASE and no `if`."""

from collections.abc import Iterator

from openceres.site.tables import KEY_COLUMNS, Column, Table
from openceres.store.database import identifier, literal, script

# For each type of column, its SQL type and its value in a row of sql/tables/cells.sql.
_VALUES = {
    "text": ("VARCHAR", "array_to_string(texts, ' | ')"),
    "list": ("VARCHAR[]", "texts"),
    "number": ("DOUBLE", "number"),
    "money": ("DOUBLE", "number"),
    "quantity": ("DOUBLE", "number"),
    "date": ("DATE", "date"),
    "boolean": ("BOOLEAN", "term IN ('true', 'InStock')"),
    "url": ("VARCHAR", "link"),
}


def view_name(name: str) -> str:
    return f"tables.{identifier(name)}"


def view_query(name: str, table: Table) -> str:
    columns = (own for column_name, column in table.columns.items() for own in _columns(column_name, column))
    cells = script("tables/cells").format(table=literal(name), rows=literal(table.row_kind))
    rows = "cells.site, cells.page, cells.item, cells.record"
    return f"""
        SELECT {", ".join((*KEY_COLUMNS, *columns))}
        FROM ({cells}) AS cells
        GROUP BY {rows}, cells.entity
        ORDER BY {rows}"""


def _columns(name: str, column: Column) -> Iterator[str]:
    kind, value = _VALUES[column.type]
    is_own = f"cells.column_name = {literal(name)}"
    if column.unit:
        value = f"main.in_unit(number, unit, measure, size, {literal(column.unit)})"
    cell = f"any_value(CASE WHEN {is_own} THEN {value} END)"
    if (default := column.typed_default) is not None:
        given = f"[{', '.join(map(literal, default))}]" if column.type == "list" else literal(str(default))
        # A value that is shown but cannot be read, such as "Pre-order", must not pass for the default.
        cell = f"CASE WHEN bool_or({is_own}) THEN {cell} ELSE {given}::{kind} END"
    yield f"({cell})::{kind} AS {identifier(name)}"
    if companion := column.companion(name):
        unit = "coalesce(measure, unit)" if column.type == "money" else "unit"
        yield f"any_value(CASE WHEN {is_own} THEN {unit} END) AS {identifier(companion)}"
